#include "object/debug_file.h"

#include "support/cursor.h"
#include "support/files.h"

#include <libdeflate.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

enum {
	LONGEST_BUILD_ID = 64,
	DEBUG_SUP_VERSION = 5
};

/* A search for one file, which tries place after place until `found` is set. */
struct search {
	const struct d2c_object *object;
	const char *root, *debug_dir;
	char directory[PATH_MAX]; /* where the object really lies; "" for "/" */
	const char *link;	  /* the name that the object gives the file, or NULL */
	struct d2c_bytes id;	  /* its build id, or the checksum in .debug_sup */
	uint32_t crc;
	bool (*matches)(const struct search *search, const struct d2c_object *candidate,
			struct d2c_error *err);

	struct d2c_object *found;
	bool refused; /* a file was there but would not do; `refusal` says why */
	struct d2c_error refusal;
};

static void begin(struct search *search, const char *root, const char *debug_dir)
{
	char *slash;

	search->root = root ? root : "";
	search->debug_dir = debug_dir ? debug_dir : SYSTEM_DEBUG_DIR;
	if (realpath(search->object->path, search->directory) &&
	    (slash = strrchr(search->directory, '/')))
		*slash = '\0';
	else
		memcpy(search->directory, ".", sizeof("."));
}

static bool open_matching(const struct search *search, const char *path, struct d2c_object **out,
			  struct d2c_error *err)
{
	if (d2c_object_open(path, out, err) && search->matches(search, *out, err)) {
		(*out)->stripped_path = search->object->path;
		return true;
	}
	d2c_object_close(*out);
	*out = NULL;
	/* The object itself is fine, so nobody may pass this over as "not ELF". */
	err->code = D2C_ERROR_OTHER;
	return d2c_fail_within(err, "debug file %s", path);
}

D2C_PRINTF(2) static void try_path(struct search *search, const char *format, ...)
{
	char path[PATH_MAX];
	struct d2c_error err;
	va_list arguments;
	int length;

	if (search->found)
		return;
	va_start(arguments, format);
	length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (length < 0 || (size_t)length >= sizeof(path) || access(path, F_OK) != 0 ||
	    d2c_is_same_file(path, search->object->path))
		return;
	if (!open_matching(search, path, &search->found, &err) && !search->refused) {
		search->refused = true;
		search->refusal = err;
	}
}

/* What goes between the root and the debug directory, which may be relative. */
static const char *joint(const struct search *search)
{
	return *search->root && *search->debug_dir != '/' ? "/" : "";
}

static void try_in_debug_dir(struct search *search, const char *directory, const char *name)
{
	try_path(search, "%s%s%s%s/%s", search->root, joint(search), search->debug_dir, directory,
		 name);
}

static void try_build_id(struct search *search)
{
	char name[LONGEST_BUILD_ID * (sizeof("00") - 1) + sizeof("/.debug")];
	size_t used = 0;

	if (search->id.size < 2 || search->id.size > LONGEST_BUILD_ID)
		return;
	for (size_t i = 0; i < search->id.size; i++)
		used += (size_t)snprintf(name + used, sizeof(name) - used, "%s%02x",
					 i == 1 ? "/" : "", search->id.data[i]);
	memcpy(name + used, ".debug", sizeof(".debug"));
	try_in_debug_dir(search, "/.build-id", name);
}

/* The object's directory as it will be called once the root is installed. */
static const char *installed_directory(const struct search *search)
{
	char root[PATH_MAX];
	size_t length;

	if (!realpath(search->root, root))
		return search->directory;
	length = strlen(root);
	if (strncmp(search->directory, root, length) == 0 &&
	    (search->directory[length] == '/' || !search->directory[length]))
		return search->directory + length;
	return search->directory;
}

/* The places that gdb looks in, and the debug directory itself. */
static void try_debug_link(struct search *search)
{
	if (!search->link)
		return;
	try_path(search, "%s/%s", search->directory, search->link);
	try_path(search, "%s/.debug/%s", search->directory, search->link);
	try_in_debug_dir(search, installed_directory(search), search->link);
	try_in_debug_dir(search, "", search->link);
}

static struct d2c_cursor section_cursor(const struct d2c_object *object,
					const struct d2c_section *section)
{
	return d2c_cursor_at(d2c_section_stored_bytes(object, section), 0, object->big_endian);
}

static void read_debug_link(struct search *search)
{
	const struct d2c_section *section = d2c_object_section(search->object, ".gnu_debuglink");
	struct d2c_cursor cursor;
	const char *name;

	if (!section)
		return;
	cursor = section_cursor(search->object, section);
	name = d2c_take_string(&cursor);
	d2c_take(&cursor, -(strlen(name) + 1) % sizeof(search->crc));
	search->crc = d2c_take32(&cursor);
	if (!cursor.overrun && *name)
		search->link = name;
}

static const struct d2c_section *next_allocated(const struct d2c_object *object, uint32_t *index)
{
	while (++*index < object->section_count)
		if (object->sections[*index].flags & SHF_ALLOC)
			return &object->sections[*index];
	return NULL;
}

/* All that can be compared without a build id or a debug link. */
static bool has_same_layout(const struct d2c_object *object, const struct d2c_object *candidate)
{
	for (uint32_t i = 0, j = 0;;) {
		const struct d2c_section *own = next_allocated(object, &i);
		const struct d2c_section *other = next_allocated(candidate, &j);

		if (!own || !other)
			return !own && (!other || !object->section_count);
		if (own->address != other->address || own->size != other->size)
			return false;
	}
}

/* The build id comes first: dwz and compression change a debug file's CRC after it is taken. */
static bool is_debug_file_of(const struct search *search, const struct d2c_object *candidate,
			     struct d2c_error *err)
{
	const struct d2c_object *object = search->object;
	struct d2c_bytes id = d2c_object_build_id(candidate);

	if (candidate->machine != object->machine || candidate->type != object->type ||
	    candidate->is_64_bit != object->is_64_bit ||
	    candidate->big_endian != object->big_endian)
		return d2c_fail(err, "does not match: it is for another machine or kind of file");
	if (search->id.size && !d2c_same_bytes(id, search->id))
		return d2c_fail(err, "does not match: its build id differs; use the one from the "
				     "same build");
	if (!search->id.size && search->link &&
	    libdeflate_crc32(0, candidate->image.data, candidate->image.size) != search->crc)
		return d2c_fail(err, "does not match the checksum in .gnu_debuglink; use the one "
				     "from the same build");
	if (!search->id.size && !search->link && !has_same_layout(object, candidate))
		return d2c_fail(err, "does not match: its code and data lie elsewhere; use the one "
				     "from the same build");
	return true;
}

static bool end(const struct search *search, struct d2c_object **out, struct d2c_error *err)
{
	*out = search->found;
	if (!search->found && search->refused)
		*err = search->refusal;
	return search->found != NULL;
}

bool d2c_open_debug_file(const struct d2c_object *object, const struct d2c_debug_search *places,
			 struct d2c_object **out, struct d2c_error *err)
{
	struct search search = { .object = object,
				 .id = d2c_object_build_id(object),
				 .matches = is_debug_file_of };

	read_debug_link(&search);
	if (places->debug_file)
		return open_matching(&search, places->debug_file, out, err);
	if (search.id.size || search.link) {
		begin(&search, places->root, places->debug_dir);
		try_build_id(&search);
		try_debug_link(&search);
	}
	if (search.link)
		d2c_fail_as(err, D2C_ERROR_NO_DWARF,
			    "no DWARF, and its debug file %s is not under %s%s%s; install it, or "
			    "name it with --debug-file",
			    search.link, search.root, joint(&search), search.debug_dir);
	else
		d2c_fail_as(err, D2C_ERROR_NO_DWARF,
			    "no DWARF; compile with -g, or name its debug file with --debug-file");
	return end(&search, out, err);
}

struct shared_link {
	const char *name; /* NULL if there is none */
	struct d2c_bytes id;
	bool is_shared_file;
};

static bool read_debug_sup(const struct d2c_object *object, struct shared_link *link,
			   struct d2c_error *err)
{
	const struct d2c_section *section = d2c_object_debug_section(object, ".debug_sup", NULL);
	struct d2c_cursor cursor;
	struct d2c_bytes bytes;
	uint16_t version;

	if (!section)
		return true;
	if (!d2c_object_section_bytes(object, section, &bytes, err))
		return false;
	cursor = d2c_cursor_at(bytes, 0, object->big_endian);
	version = d2c_take16(&cursor);
	link->is_shared_file = d2c_take8(&cursor);
	link->name = d2c_take_string(&cursor);
	link->id.size = d2c_take_uleb128(&cursor);
	link->id.data = d2c_take(&cursor, link->id.size);
	if (cursor.overrun || version != DEBUG_SUP_VERSION)
		return d2c_fail(err, ".debug_sup is damaged");
	return true;
}

static bool read_shared_link(const struct d2c_object *object, struct shared_link *link,
			     struct d2c_error *err)
{
	const struct d2c_section *section = d2c_object_section(object, ".gnu_debugaltlink");
	struct d2c_cursor cursor;

	if (!section || section->type == SHT_NOBITS)
		return read_debug_sup(object, link, err);
	cursor = section_cursor(object, section);
	link->name = d2c_take_string(&cursor);
	link->id = (struct d2c_bytes){ cursor.at, d2c_cursor_left(&cursor) };
	return !cursor.overrun || d2c_fail(err, ".gnu_debugaltlink is damaged");
}

static bool is_shared_file_of(const struct search *search, const struct d2c_object *candidate,
			      struct d2c_error *err)
{
	struct shared_link own = { 0 };

	if (!read_debug_sup(candidate, &own, err))
		return false;
	if (!d2c_same_bytes(own.is_shared_file ? own.id : d2c_object_build_id(candidate),
			    search->id) ||
	    candidate->big_endian != search->object->big_endian)
		return d2c_fail(err, "does not match: it comes from another run of dwz");
	return true;
}

static void try_shared_link(struct search *search)
{
	const char *link = search->link, *base = d2c_base_name(link);

	if (*link == '/')
		try_path(search, "%s%s", search->root, link);
	else
		try_path(search, "%s/%s", search->directory, link);
	if (d2c_after_prefix(link, SYSTEM_DEBUG_DIR "/"))
		try_in_debug_dir(search, "", link + sizeof(SYSTEM_DEBUG_DIR));
	try_build_id(search);
	/* The id tells the right file from a wrong one, so the object may have been moved. */
	try_in_debug_dir(search, "/.dwz", base);
	try_path(search, "%s/%s", search->directory, base);
	try_path(search, "%s", link);
}

bool d2c_open_shared_debug_file(const struct d2c_object *object, const char *root,
				const char *debug_dir, struct d2c_object **out,
				struct d2c_error *err)
{
	struct search search = { .object = object, .matches = is_shared_file_of };
	struct shared_link link = { 0 };

	*out = NULL;
	if (!read_shared_link(object, &link, err))
		return false;
	if (!link.name || link.is_shared_file)
		return true;
	search.link = link.name;
	search.id = link.id;
	begin(&search, root, debug_dir);
	try_shared_link(&search);
	d2c_fail(
		err,
		"part of its DWARF is in %s, which is missing; install it, or say where it is with "
		"--root or --debug-dir",
		link.name);
	return end(&search, out, err);
}
