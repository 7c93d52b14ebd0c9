/* The kernel functions that BPF programs may call, which Linux lists in .BTF_ids. */
#pragma once

#include "symbols/index.h"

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

typedef D2C_ARRAY(struct d2c_symbol) d2c_symbol_list;

/* Fills symbols->kfuncs, given the symbols of .BTF_ids. */
bool d2c_find_kfuncs(struct d2c_symbols *symbols, const d2c_symbol_list *id_symbols,
		     struct d2c_error *err);
