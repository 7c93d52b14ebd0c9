/* DWARF's constants, with those that libdwarf's header lacks. */
#pragma once

/* The libdwarf that pkg-config names comes before an older one in the system's subfolder. */
#if __has_include(<libdwarf.h>)
#include <dwarf.h>
#else
#include <libdwarf/dwarf.h>
#endif

enum {
	D2C_TAG_LLVM_PTRAUTH_TYPE = 0x4300,
	D2C_TAG_LLVM_ANNOTATION = 0x6000,
	D2C_TAG_GNU_ANNOTATION = 0x6001,

	D2C_AT_GNU_ANNOTATION = 0x2139,
	/* The proposal assigns no codes to these three: they are ours, from the vendor range. */
	D2C_AT_ANNOTATION_TAG = 0x3f00,
	D2C_AT_ANNOTATION_VALUE = 0x3f01,
	D2C_AT_ANNOTATION = 0x3f02,

	D2C_FORM_LLVM_ADDRX_OFFSET = 0x2001,
	D2C_LLE_GNU_VIEW_PAIR = 0x09,
	D2C_CC_NOCALL = 3,

	D2C_LANG_C17 = 0x2c,
	D2C_LANG_ASSEMBLY = 0x31,
	D2C_LANG_C23 = 0x3e,
};
