/*
 * Converting one file: an object, a compressed one, an archive of many, or a bare container.
 *
 * - A file is changed only if all that was asked of it succeeded.
 * - The bytes written depend on the input and the options, but never on `threads`.
 */
#pragma once

#include "converter/converter.h"
#include "converter/load/dwarf.h"
#include "converter/result.h"
#include "object/write/file.h"

/* A caller's own pass over the deduplicated graph, before any format gets it. */
struct d2c_fix_up {
	bool (*run)(const void *context, struct d2c_dwarf_types *dwarf, struct d2c_result *result,
		    struct d2c_error *err);
	const void *context;
};

/* An open file, and how each of its images is converted. */
struct d2c_file_job {
	const struct d2c_converter *converter;
	struct d2c_file *file;
	unsigned threads;
	struct d2c_fix_up fix_up; /* may be zeroed */
	bool is_one_of_many;	  /* so it need not have the names that are to be kept */
};

/*
 * Without DWARF it fails with D2C_ERROR_NO_DWARF, but DWARF whose units are all excluded is no
 * error. The caller frees the result, even on failure.
 */
bool d2c_convert_file(const struct d2c_converter *converter, const char *path,
		      struct d2c_result *result, struct d2c_error *err);

/* Its two steps, for a caller that looks at the file between them. The caller closes the file. */
bool d2c_open_for_conversion(const struct d2c_converter *converter, const char *path,
			     struct d2c_file **file, struct d2c_error *err);
/* Converts every image, and commits the file. Adds to `result`. */
bool d2c_convert_open_file(const struct d2c_file_job *job, struct d2c_result *result,
			   struct d2c_error *err);
/* In place of that, after opening has failed with `err`, which stays unless the file is bare. */
bool d2c_convert_bare_file(const struct d2c_file_job *job, const char *path,
			   struct d2c_result *result, struct d2c_error *err);

/* Whether a conversion failed because the file has nothing of what the options ask to read. */
static inline bool d2c_lacks_wanted_types(const struct d2c_convert_options *options,
					  const struct d2c_error *err)
{
	return err->code ==
	       (d2c_reads_container(options) ? D2C_ERROR_NO_CONTAINER : D2C_ERROR_NO_DWARF);
}
