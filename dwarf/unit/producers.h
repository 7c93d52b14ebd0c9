/* What a unit's DW_AT_producer says that its other DIEs cannot. */
#pragma once

#include <stdbool.h>

enum d2c_producer {
	D2C_NO_PRODUCER, /* a type unit, or one of dwz's */
	D2C_BY_GCC,
	D2C_BY_GCC_LINK, /* code that LTO made, of sources that may have had other options */
	D2C_BY_CLANG,
	D2C_BY_OTHER,
};

enum d2c_producer d2c_producer_of(const char *text);
/* Whether gcc recorded options by which it describes types, unlike -g1. */
bool d2c_gcc_describes_types(const char *text);
