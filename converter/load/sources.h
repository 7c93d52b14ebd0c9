/*
 * A file as the sources in it: itself or, in an archive, each member that is an object.
 *
 * A zeroed struct may be closed, and so may one that failed to open.
 */
#pragma once

#include "converter/load/types.h"
#include "object/write/archive.h"

struct d2c_sources {
	struct d2c_source *at;
	size_t count;
	bool is_archive;

	/* Private. */
	struct d2c_contents contents;
	struct d2c_archive archive;
};

/* Borrows the path, and those of the parents. */
bool d2c_sources_open(struct d2c_sources *sources, const char *path,
		      const struct d2c_load_options *options, struct d2c_error *err);
/* Closes one that is of no more use. */
void d2c_sources_drop(struct d2c_source *source);
/* Fails if another program has written to the file, or to the parent of a source that is open. */
bool d2c_sources_check(const struct d2c_sources *sources, struct d2c_error *err);
void d2c_sources_close(struct d2c_sources *sources);

/* Its name in an archive, or NULL. */
static inline const char *d2c_member_name(const struct d2c_source *source)
{
	return source->input.object ? source->input.object->member : NULL;
}

/* Makes an error name the member, if the source is one. Gives false. */
bool d2c_fail_in_source(const struct d2c_source *source, struct d2c_error *err);
