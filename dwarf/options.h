/* The options of the DWARF reader, as rows for a struct d2c_scan_options. */
#pragma once

#include "support/options.h"

extern const struct d2c_option d2c_scan_rows[];

/* For a struct d2c_languages. */
d2c_setter d2c_add_languages;
#define D2C_LANGUAGE_CHOICES "asm|c|c++|go|rust|NAME"
