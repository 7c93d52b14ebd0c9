/*
 * Files from which containers are read. Each is opened once, whatever is asked of it.
 *
 * The structs must not move. They are to be closed even after a failure, and may then be zeroed.
 */
#pragma once

#include "converter/load/formats.h"
#include "format/container.h"

#include <limits.h>

/*
 * Opens an object or a bare container, either perhaps compressed. A Linux boot image counts as the
 * bare container in it. Fails with D2C_ERROR_NOT_ELF on anything else. Borrows `path`.
 */
bool d2c_input_open(struct d2c_input *input, const char *path, struct d2c_error *err);
void d2c_input_close(struct d2c_input *input);

/* A parent for each format. A zeroed struct has none; a container has a format once it is open. */
struct d2c_parents {
	struct d2c_input inputs[D2C_FORMAT_COUNT];
	struct d2c_container containers[D2C_FORMAT_COUNT];
};

/*
 * Reads the format's parent into `names`; with `names` NULL only opens it. An error names the
 * parent. Call it once for each format.
 */
bool d2c_parents_read(struct d2c_parents *parents, const struct d2c_format *format,
		      const char *path, struct d2c_names *names, struct d2c_error *err);
/* Fails if another program has written to one of their files since it was opened. */
bool d2c_parents_check(const struct d2c_parents *parents, struct d2c_error *err);
void d2c_parents_close(struct d2c_parents *parents);

/* A file whose types are wanted, with the parent that the user named for it. */
struct d2c_source {
	struct d2c_input input;
	const char *parent_path;		  /* may be NULL */
	const char *grandparent_path;		  /* likewise */
	const struct d2c_format_options *options; /* may be set until its containers are read */
	bool borrows_object;
	bool is_parent; /* may be set: children will be read against its container */
	/* May be set to a parent that was read into the base of `names`, to save reading it. */
	const struct d2c_container *known_parent;
	char sysfs_parent[PATH_MAX];
	struct d2c_names names; /* of all its containers and their parents */
	struct d2c_parents parents, grandparents;
	struct d2c_container containers[D2C_FORMAT_COUNT];
};

/* Borrows the paths. A file in /sys/kernel/btf has its parents there, unless others are named. */
bool d2c_source_open(struct d2c_source *source, const char *path, const char *parent_path,
		     const char *grandparent_path, struct d2c_error *err);
/*
 * The same for `object`, which is open and is borrowed; or for the file, if that is NULL. The pool
 * extends `base_names`.
 */
bool d2c_source_open_on(struct d2c_source *source, const char *path, struct d2c_object *object,
			const char *parent_path, const struct d2c_names *base_names,
			struct d2c_error *err);
/* The first format that the file itself holds, else DWARF. */
const struct d2c_format *d2c_source_default_format(const struct d2c_source *source);
/* Opens a container, once. If it is a child and a parent was named, that is read and set. */
bool d2c_source_container(struct d2c_source *source, const struct d2c_format *format,
			  struct d2c_container **out, struct d2c_error *err);
/* Reads the format's container in the named parent, and in its parent if it has one, once. */
bool d2c_source_parent(struct d2c_source *source, const struct d2c_format *format,
		       const struct d2c_container **out, struct d2c_error *err);
/* Fails if another program has written to the file or its parent since it was opened. */
bool d2c_source_check(const struct d2c_source *source, struct d2c_error *err);
void d2c_source_close(struct d2c_source *source);
