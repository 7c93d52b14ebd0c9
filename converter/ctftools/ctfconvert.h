/* What ctfconvert asks of a conversion beyond the usual: checks of the sources, and fix-ups. */
#pragma once

#include "converter/converter.h"
#include "converter/ctftools/c_files.h"
#include "converter/result.h"

/* What becomes of an object that names no C source. */
enum d2c_foreign_sources {
	D2C_FOREIGN_REFUSED, /* unless the rules are lenient */
	D2C_FOREIGN_SKIPPED,
	D2C_FOREIGN_CONVERTED,
};

struct d2c_ctfconvert_rules {
	enum d2c_foreign_sources foreign;
	struct d2c_excused_sources excused;
	/*
	 * A BSD's build hands over every object, and may delete it afterwards. So nothing needs
	 * DWARF, and a file that is skipped is still copied to the output.
	 */
	bool lenient;
	bool truncate_enums; /* to what version 2 holds */
	bool fix_struct_cpu; /* of the illumos kernel */
};

/* Skipping the file is a success, perhaps with a warning. The caller frees the result. */
bool d2c_ctfconvert(const struct d2c_convert_options *options,
		    const struct d2c_ctfconvert_rules *rules, const char *path,
		    struct d2c_result *result, const char **warning, struct d2c_error *err);
