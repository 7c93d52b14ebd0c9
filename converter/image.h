/* The pipeline for one ELF image: from its DWARF to a container in each format that is wanted. */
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
};

/* Puts the containers into the file, or writes them bare. `result` is zeroed. */
bool d2c_convert_image(const struct d2c_file_job *job, size_t image, struct d2c_result *result,
		       struct d2c_error *err);
