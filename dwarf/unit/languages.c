#include "dwarf/unit/languages.h"

#include "dwarf/unit/codes.h"
#include "support/array.h"

#include <string.h>
#include <strings.h>

enum {
	STANDARD_CODES = 128,
	LOWER_BOUND_ONE = 1 << 0,
	LIKE_C = 1 << 1,
	CALLS_LIKE_C = 1 << 2, /* implied by LIKE_C */
	TEMPLATES = 1 << 3,
};

/* By DW_LANG_ code. One is asked for by its own name, which is pahole's, or by its family's. */
static const struct {
	const char *name, *family;
	unsigned traits;
} languages[] = {
	[0x01] = { "c89", "c", LIKE_C },
	[0x02] = { "c", "c", LIKE_C },
	[0x03] = { "ada83", "ada", LOWER_BOUND_ONE },
	[0x04] = { "c++", "c++", CALLS_LIKE_C | TEMPLATES },
	[0x05] = { "cobol74", "cobol", LOWER_BOUND_ONE },
	[0x06] = { "cobol85", "cobol", LOWER_BOUND_ONE },
	[0x07] = { "fortran77", "fortran", LOWER_BOUND_ONE },
	[0x08] = { "fortran90", "fortran", LOWER_BOUND_ONE },
	[0x09] = { "pascal83", "pascal", LOWER_BOUND_ONE },
	[0x0a] = { "modula2", "modula", LOWER_BOUND_ONE },
	[0x0b] = { "java", "java", 0 },
	[0x0c] = { "c99", "c", LIKE_C },
	[0x0d] = { "ada95", "ada", LOWER_BOUND_ONE },
	[0x0e] = { "fortran95", "fortran", LOWER_BOUND_ONE },
	[0x0f] = { "pli", "pl1", LOWER_BOUND_ONE },
	[0x10] = { "objc", "objc", LIKE_C },
	[0x11] = { "objc++", "objc++", CALLS_LIKE_C | TEMPLATES },
	[0x12] = { "upc", "upc", LIKE_C },
	[0x13] = { "d", "d", 0 },
	[0x14] = { "python", "python", 0 },
	[0x15] = { "opencl", "opencl", LIKE_C },
	[DW_LANG_Go] = { "go", "go", 0 },
	[0x17] = { "modula3", "modula", LOWER_BOUND_ONE },
	[0x18] = { "haskell", "haskell", 0 },
	[0x19] = { "c++03", "c++", CALLS_LIKE_C | TEMPLATES },
	[0x1a] = { "c++11", "c++", CALLS_LIKE_C | TEMPLATES },
	[0x1b] = { "ocaml", "ocaml", 0 },
	[DW_LANG_Rust] = { "rust", "rust", CALLS_LIKE_C },
	[0x1d] = { "c11", "c", LIKE_C },
	[0x1e] = { "swift", "swift", 0 },
	[0x1f] = { "julia", "julia", LOWER_BOUND_ONE },
	[0x20] = { "dylan", "dylan", 0 },
	[0x21] = { "c++14", "c++", CALLS_LIKE_C | TEMPLATES },
	[0x22] = { "fortran03", "fortran", LOWER_BOUND_ONE },
	[0x23] = { "fortran08", "fortran", LOWER_BOUND_ONE },
	[0x24] = { "renderscript", "renderscript", CALLS_LIKE_C },
	[0x25] = { "bliss", "bliss", 0 },
	[0x26] = { "kotlin", "kotlin", 0 },
	[0x27] = { "zig", "zig", 0 },
	[0x28] = { "crystal", "crystal", 0 },
	[0x2a] = { "c++17", "c++", CALLS_LIKE_C | TEMPLATES },
	[0x2b] = { "c++20", "c++", CALLS_LIKE_C | TEMPLATES },
	[0x2c] = { "c17", "c", LIKE_C },
	[0x2d] = { "fortran18", "fortran", LOWER_BOUND_ONE },
	[0x2e] = { "ada2005", "ada", LOWER_BOUND_ONE },
	[0x2f] = { "ada2012", "ada", LOWER_BOUND_ONE },
	[0x30] = { "hip", "hip", CALLS_LIKE_C | TEMPLATES },
	[DW_LANG_Assembly] = { "asm", "assembly", CALLS_LIKE_C },
	[0x3a] = { "c++23", "c++", CALLS_LIKE_C | TEMPLATES },
	[0x3e] = { "c23", "c", LIKE_C },
	[0x3f] = { "fortran23", "fortran", LOWER_BOUND_ONE },
};

static unsigned traits(uint32_t language)
{
	return language < D2C_COUNT_OF(languages) ? languages[language].traits : 0;
}

static bool is_called(const char *name, const char *text, size_t length)
{
	return name && strlen(name) == length && strncasecmp(name, text, length) == 0;
}

static bool add_language(struct d2c_languages *set, const char *text, size_t length)
{
	bool known = false;

	for (unsigned code = 0; code < D2C_COUNT_OF(languages); code++) {
		if (is_called(languages[code].name, text, length) ||
		    is_called(languages[code].family, text, length)) {
			set->codes[code / 64] |= UINT64_C(1) << code % 64;
			known = true;
		}
	}
	return known;
}

bool d2c_languages_add(struct d2c_languages *set, const char *list, struct d2c_error *err)
{
	do {
		size_t length = strcspn(list, ",");

		if (!add_language(set, list, length))
			return d2c_fail(err, "unknown language '%.*s'; try c, c++, rust, go or asm",
					(int)length, list);
		list += length;
	} while (*list++);
	return true;
}

static bool contains(const struct d2c_languages *set, uint32_t language)
{
	if (d2c_language_is_assembly(language))
		language = DW_LANG_Assembly;
	return language < STANDARD_CODES && set->codes[language / 64] >> language % 64 & 1;
}

bool d2c_languages_allow(const struct d2c_languages *only, const struct d2c_languages *excluded,
			 uint32_t language)
{
	bool all = !only->codes[0] && !only->codes[1];

	return !language || (!contains(excluded, language) && (all || contains(only, language)));
}

bool d2c_language_is_c(uint32_t language)
{
	return traits(language) & LIKE_C;
}

bool d2c_language_calls_like_c(uint32_t language)
{
	return language >= D2C_COUNT_OF(languages) || !languages[language].name ||
	       traits(language) & (LIKE_C | CALLS_LIKE_C);
}

bool d2c_language_has_templates(uint32_t language)
{
	return traits(language) & TEMPLATES;
}

bool d2c_language_is_assembly(uint32_t language)
{
	return language == DW_LANG_Assembly || language == DW_LANG_Mips_Assembler ||
	       language == DW_LANG_SUN_Assembler;
}

uint64_t d2c_language_lower_bound(uint32_t language)
{
	return traits(language) & LOWER_BOUND_ONE ? 1 : 0;
}
