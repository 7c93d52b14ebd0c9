#include "object/write/attributes.h"

#include "support/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CAPABILITY "security.capability"
#define ACCESS_LIST "system.posix_acl_access"

enum {
	MODE_BITS = 07777
};

struct scratch {
	char names[D2C_MAX_XATTR_SIZE];
	char value[D2C_MAX_XATTR_SIZE];
	char present[D2C_MAX_XATTR_SIZE];
};

/* A security label may not be settable, and yet be right already. */
static bool copy_extended_attribute(int from, int to, const char *name, struct scratch *scratch)
{
	ssize_t size = d2c_os_get_xattr(from, name, scratch->value, sizeof(scratch->value));

	if (size < 0)
		return false;
	if (d2c_os_get_xattr(to, name, scratch->present, sizeof(scratch->present)) == size &&
	    memcmp(scratch->value, scratch->present, (size_t)size) == 0)
		return true;
	return d2c_os_set_xattr(to, name, scratch->value, (size_t)size);
}

static bool is_forbidden(void)
{
	return errno == EPERM || errno == EACCES || errno == ENOTSUP || errno == EINVAL;
}

/* The access list goes last, as it may take away the right to set the others. */
static bool copy_extended_attributes(int from, int to, bool exact, struct scratch *scratch,
				     struct d2c_error *err)
{
	ssize_t size = d2c_os_list_xattrs(from, scratch->names, sizeof(scratch->names));

	if (size < 0)
		return errno == ENOTSUP || d2c_fail_errno(err, "cannot list extended attributes");
	d2c_os_remove_xattr(to, ACCESS_LIST); /* one inherited from the directory */
	for (int last = 0; last <= 1; last++)
		for (const char *name = scratch->names; name < scratch->names + size;
		     name += strlen(name) + 1)
			if ((strcmp(name, ACCESS_LIST) == 0) == last &&
			    !copy_extended_attribute(from, to, name, scratch) &&
			    (exact || !is_forbidden()))
				return d2c_fail_errno(err, "cannot keep its attribute %s", name);
	return true;
}

bool d2c_copy_attributes(int from, int to, bool exact, struct d2c_error *err)
{
	struct stat old, made;
	struct scratch *scratch;
	bool ok;

	if (fstat(from, &old) != 0 || fstat(to, &made) != 0)
		return d2c_fail_errno(err, "cannot read its mode");
	if ((old.st_uid != made.st_uid || old.st_gid != made.st_gid) &&
	    fchown(to, old.st_uid, old.st_gid) != 0) {
		if (exact || !is_forbidden())
			return d2c_fail_errno(err, "use -o: a new file cannot be given its owner");
		old.st_mode &= ~(mode_t)(S_ISUID | S_ISGID);
	}
	scratch = malloc(sizeof(*scratch));
	ok = scratch ? copy_extended_attributes(from, to, exact, scratch, err)
		     : d2c_fail_memory(err);
	free(scratch);
	if (ok && fchmod(to, old.st_mode & MODE_BITS) != 0 && (exact || !is_forbidden()))
		return d2c_fail_errno(err, "cannot keep its mode");
	return ok;
}

static bool is_in_group(gid_t group)
{
	int count = getgroups(0, NULL);
	gid_t *groups = count > 0 ? calloc((size_t)count, sizeof(*groups)) : NULL;
	bool found = getegid() == group;

	count = groups ? getgroups(count, groups) : 0;
	for (int i = 0; i < count; i++)
		found = found || groups[i] == group;
	free(groups);
	return found;
}

bool d2c_save_privileges(int fd, struct d2c_privileges *out, struct d2c_error *err)
{
	struct stat status;

	if (fstat(fd, &status) != 0)
		return d2c_fail_errno(err, "cannot read its mode");
	out->mode = status.st_mode & MODE_BITS;
	out->capability_size =
		d2c_os_get_xattr(fd, CAPABILITY, out->capability, sizeof(out->capability));
	/* For others than the group's members, chmod() drops this bit without a word. */
	if ((out->mode & S_ISGID) && geteuid() != 0 && !is_in_group(status.st_gid))
		return d2c_fail(err,
				"writing would clear its set-group-id bit; run as root or use -o");
	return d2c_restore_privileges(fd, out, err) ||
	       d2c_fail_within(err, "left unchanged; run as root or use -o");
}

bool d2c_restore_privileges(int fd, const struct d2c_privileges *privileges, struct d2c_error *err)
{
	if ((privileges->mode & (S_ISUID | S_ISGID)) && fchmod(fd, privileges->mode) != 0)
		return d2c_fail_errno(err, "cannot restore its set-id bits");
	if (privileges->capability_size >= 0 &&
	    !d2c_os_set_xattr(fd, CAPABILITY, privileges->capability,
			      (size_t)privileges->capability_size))
		return d2c_fail_errno(err, "cannot restore its capabilities");
	return true;
}
