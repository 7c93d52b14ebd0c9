/* The kernel functions that BPF programs may call, which Linux lists in .BTF_ids. */
#pragma once

#include "object/symtab.h"
#include "support/array.h"

#define D2C_BTF_IDS_SECTION ".BTF_ids"

enum d2c_kfunc_flag {
	/* These two are ours. */
	D2C_KFUNC = 1 << 0,
	D2C_KFUNC_FLAGS_LOST = 1 << 1,
	/* These are the kernel's KF_ flags that leave a mark in BTF. */
	D2C_KFUNC_FASTCALL = 1 << 12,
	D2C_KFUNC_ARENA_RESULT = 1 << 13,
	D2C_KFUNC_ARENA_FIRST = 1 << 14,
	D2C_KFUNC_ARENA_SECOND = 1 << 15,
	D2C_KFUNC_ARENA = D2C_KFUNC_ARENA_RESULT | D2C_KFUNC_ARENA_FIRST | D2C_KFUNC_ARENA_SECOND,
};

struct d2c_kfunc {
	const char *name; /* part of a symbol's name, and so not terminated */
	size_t length;
	uint32_t flags; /* 0 if it is in no set of kfuncs */
};

typedef D2C_ARRAY(struct d2c_kfunc) d2c_kfunc_list;
typedef D2C_ARRAY(struct d2c_symbol) d2c_symbol_list;

/* The function whose id a symbol of .BTF_ids stands for. For any other, it has no name. */
struct d2c_kfunc d2c_marked_function(const char *symbol_name);
/* Appends each function that one of the symbols of .BTF_ids names. */
bool d2c_list_kfuncs(const struct d2c_object *object, const d2c_symbol_list *id_symbols,
		     d2c_kfunc_list *kfuncs, struct d2c_error *err);
