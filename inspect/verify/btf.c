/* The checks that only BTF has: the kernel's rules, libbpf, and signs of a wrong base. */
#include "btf/rules.h"
#include "inspect/verify/verifier.h"

#include <bpf/btf.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static void complain(void *context, enum d2c_btf_check rule, const char *text)
{
	struct d2c_check *check = context;

	if (rule == D2C_BTF_CHECK_STRICT)
		d2c_find(check, D2C_WARNING, "BPF_BTF_LOAD would refuse %s", text);
	else if (d2c_is_bpf_object(check))
		d2c_find(check, D2C_WARNING, "until libbpf mends it, the kernel would refuse %s",
			 text);
	else
		d2c_find(check, D2C_FAULT, "the kernel would refuse %s", text);
}

/* libbpf 1.1 reads split BTF only from a file. NULL, with errno set, on failure. */
static struct btf *load_split(struct d2c_bytes bytes, struct btf *base)
{
	int fd = memfd_create("btf", MFD_CLOEXEC), cause;
	struct btf *split = NULL;
	char path[32];

	if (fd < 0)
		return NULL;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (write(fd, bytes.data, bytes.size) == (ssize_t)bytes.size)
		split = btf__parse_raw_split(path, base);
	cause = errno;
	close(fd);
	errno = cause;
	return split;
}

static void check_with_libbpf(struct d2c_check *check)
{
	const struct d2c_btf_view *view = &check->stored.btf.view;
	struct d2c_bytes bytes = view->base ? view->base->bytes : view->bytes;
	struct btf *base = btf__new(bytes.data, (uint32_t)bytes.size);
	struct btf *split = base && view->base ? load_split(view->bytes, base) : NULL;

	/* libbpf calls all bad input invalid or unsupported; anything else is this machine's. */
	if (!base || (view->base && !split))
		d2c_find(check, errno == EINVAL || errno == ENOTSUP ? D2C_FAULT : D2C_WARNING,
			 "libbpf does not load it: %s", strerror(errno));
	btf__free(split);
	btf__free(base);
}

static bool starts_a_string(const struct d2c_btf_view *view, uint32_t offset)
{
	const char *before = offset ? d2c_btf_string(view, offset - 1) : "";

	return before && !*before;
}

/*
 * Split BTF does not name its base. But its string offsets count on from the base's, so under
 * another base they point into the middle of names.
 */
static bool names_line_up(const struct d2c_btf_view *view)
{
	for (uint32_t id = view->first; id < d2c_btf_end(view); id++) {
		struct d2c_btf_record record = d2c_btf_record(view, id);
		bool has_members = record.kind == D2C_BTF_STRUCT || record.kind == D2C_BTF_UNION;

		if (!starts_a_string(view, record.name))
			return false;
		for (size_t i = 0; has_members && i < record.vlen; i++)
			if (!starts_a_string(view, d2c_btf_member(&record, i).name))
				return false;
	}
	return true;
}

/* A distilled base is there to fit other kernels than its own, so no more is asked of one. */
static bool check_relocation(const struct d2c_check *check, struct d2c_error *err)
{
	struct d2c_load_options load = { .source = D2C_SOURCE_BTF,
					 .parent = check->verifier->options->load.parent };
	struct d2c_loaded *relocated;

	if (!d2c_load_types(check->verifier->input.path, &load, &relocated, err))
		return d2c_fail_within(err, "wrong parent");
	d2c_loaded_free(relocated);
	return true;
}

bool d2c_check_btf(struct d2c_check *check, struct d2c_error *err)
{
	const struct d2c_stored *stored = &check->stored;
	const char *parent = check->verifier->options->load.parent;
	unsigned pointer_size = stored->graph->pointer_size;

	if (stored->is_child && !names_line_up(&stored->btf.view))
		return d2c_fail(err,
				"wrong parent: its names do not line up with the strings of %s",
				parent);
	if (stored->is_distilled && parent && !check_relocation(check, err))
		return false;
	if (!d2c_btf_check_rules(&stored->btf.view, pointer_size, complain, check, err))
		return false;
	d2c_end_step(check);
	check_with_libbpf(check);
	return true;
}
