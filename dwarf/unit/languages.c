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
};

/* A language is asked for by its own name, which is pahole's, or by its family's. */
static const struct {
	const char *name, *family;
	unsigned traits;
} languages[] = {
	[DW_LANG_C89] = { "c89", "c", LIKE_C },
	[DW_LANG_C] = { "c", "c", LIKE_C },
	[DW_LANG_C99] = { "c99", "c", LIKE_C },
	[DW_LANG_C11] = { "c11", "c", LIKE_C },
	[D2C_LANG_C17] = { "c17", "c", LIKE_C },
	[D2C_LANG_C23] = { "c23", "c", LIKE_C },
	[DW_LANG_C_plus_plus] = { "c++", "c++", CALLS_LIKE_C },
	[DW_LANG_C_plus_plus_03] = { "c++03", "c++", CALLS_LIKE_C },
	[DW_LANG_C_plus_plus_11] = { "c++11", "c++", CALLS_LIKE_C },
	[DW_LANG_C_plus_plus_14] = { "c++14", "c++", CALLS_LIKE_C },
	[0x2a] = { "c++17", "c++", CALLS_LIKE_C },
	[0x2b] = { "c++20", "c++", CALLS_LIKE_C },
	[0x3a] = { "c++23", "c++", CALLS_LIKE_C },
	[DW_LANG_Ada83] = { "ada83", "ada", LOWER_BOUND_ONE },
	[DW_LANG_Ada95] = { "ada95", "ada", LOWER_BOUND_ONE },
	[0x2e] = { "ada2005", "ada", LOWER_BOUND_ONE },
	[0x2f] = { "ada2012", "ada", LOWER_BOUND_ONE },
	[DW_LANG_Cobol74] = { "cobol74", "cobol", LOWER_BOUND_ONE },
	[DW_LANG_Cobol85] = { "cobol85", "cobol", LOWER_BOUND_ONE },
	[DW_LANG_Fortran77] = { "fortran77", "fortran", LOWER_BOUND_ONE },
	[DW_LANG_Fortran90] = { "fortran90", "fortran", LOWER_BOUND_ONE },
	[DW_LANG_Fortran95] = { "fortran95", "fortran", LOWER_BOUND_ONE },
	[DW_LANG_Fortran03] = { "fortran03", "fortran", LOWER_BOUND_ONE },
	[DW_LANG_Fortran08] = { "fortran08", "fortran", LOWER_BOUND_ONE },
	[0x2d] = { "fortran18", "fortran", LOWER_BOUND_ONE },
	[DW_LANG_Pascal83] = { "pascal83", "pascal", LOWER_BOUND_ONE },
	[DW_LANG_Modula2] = { "modula2", "modula", LOWER_BOUND_ONE },
	[DW_LANG_Modula3] = { "modula3", "modula", LOWER_BOUND_ONE },
	[DW_LANG_PLI] = { "pli", "pl1", LOWER_BOUND_ONE },
	[DW_LANG_Julia] = { "julia", "julia", LOWER_BOUND_ONE },
	[DW_LANG_Java] = { "java", "java", 0 },
	[DW_LANG_ObjC] = { "objc", "objc", LIKE_C },
	[DW_LANG_ObjC_plus_plus] = { "objc++", "objc++", CALLS_LIKE_C },
	[DW_LANG_UPC] = { "upc", "upc", LIKE_C },
	[DW_LANG_OpenCL] = { "opencl", "opencl", LIKE_C },
	[DW_LANG_D] = { "d", "d", 0 },
	[DW_LANG_Python] = { "python", "python", 0 },
	[DW_LANG_Go] = { "go", "go", 0 },
	[0x18] = { "haskell", "haskell", 0 },
	[DW_LANG_OCaml] = { "ocaml", "ocaml", 0 },
	[DW_LANG_Rust] = { "rust", "rust", CALLS_LIKE_C },
	[DW_LANG_Swift] = { "swift", "swift", 0 },
	[DW_LANG_Dylan] = { "dylan", "dylan", 0 },
	[DW_LANG_RenderScript] = { "renderscript", "renderscript", CALLS_LIKE_C },
	[DW_LANG_BLISS] = { "bliss", "bliss", 0 },
	[0x26] = { "kotlin", "kotlin", 0 },
	[0x27] = { "zig", "zig", 0 },
	[0x28] = { "crystal", "crystal", 0 },
	[0x30] = { "hip", "hip", CALLS_LIKE_C },
	[D2C_LANG_ASSEMBLY] = { "asm", "assembly", CALLS_LIKE_C },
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
		language = D2C_LANG_ASSEMBLY;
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

bool d2c_language_is_assembly(uint32_t language)
{
	return language == D2C_LANG_ASSEMBLY || language == DW_LANG_Mips_Assembler ||
	       language == DW_LANG_SUN_Assembler;
}

uint64_t d2c_language_lower_bound(uint32_t language)
{
	return traits(language) & LOWER_BOUND_ONE ? 1 : 0;
}
