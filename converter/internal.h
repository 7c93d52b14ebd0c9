/* What the files of the converter share, and nobody else needs. */
#pragma once

#include "converter/indexer.h"
#include "converter/stored.h"
#include "object/write/file.h"

struct d2c_converter {
	struct d2c_convert_options options; /* with `threads` filled in */
	struct d2c_names names;
	struct d2c_parent parents[D2C_FORMAT_COUNT];
	struct d2c_indexer
		*indexers[D2C_FORMAT_COUNT]; /* NULL unless a parent has been read whole */
	bool parent_nests_arrays;
	bool parent_is_linux;
};

bool d2c_is_parent(const struct d2c_converter *converter, const char *path);
/* Whether the options name the format, and whether it is to be written, by name or by default. */
bool d2c_asks_for(const struct d2c_convert_options *options, enum d2c_format format);
bool d2c_wants(const struct d2c_convert_options *options, enum d2c_format format);
/* Whether some container goes into the object, rather than a bare file. */
bool d2c_writes_object(const struct d2c_convert_options *options);

/* Opens the file as the options ask. The caller closes it. */
bool d2c_open_for_conversion(const struct d2c_converter *converter, const char *path,
			     struct d2c_file **file, struct d2c_error *err);
/* Converts every image of an open file, and commits it. Adds to `result`. */
bool d2c_convert_open_file(const struct d2c_converter *converter, struct d2c_file *file,
			   unsigned threads, struct d2c_result *result, struct d2c_error *err);
/* Puts one image's containers into the file, or writes them bare. `result` is zeroed. */
bool d2c_convert_image(const struct d2c_converter *converter, struct d2c_file *file, size_t image,
		       unsigned threads, struct d2c_result *result, struct d2c_error *err);
