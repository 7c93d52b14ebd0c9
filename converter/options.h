/* The options of a conversion, as the commands and the library both take them. */
#pragma once

#include "converter/converter.h"
#include "support/options.h"

/* For a struct d2c_convert_options. */
extern const struct d2c_option_group d2c_convert_groups[];
/* Those among them that are for a struct d2c_scan_options. */
extern const struct d2c_option d2c_scan_rows[];

/* For a struct d2c_languages. */
d2c_setter d2c_add_languages;
#define D2C_LANGUAGE_CHOICES "asm|c|c++|go|rust|NAME"

/* The value that `options` borrows for this option; NULL if it borrows none. */
const char *d2c_option_text(const struct d2c_convert_options *options,
			    const struct d2c_listed_option *option);
