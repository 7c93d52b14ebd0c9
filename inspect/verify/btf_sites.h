/* Comparing the inline sites of stored BTF with those of the DWARF, which `diff` passes over. */
#pragma once

#include "inspect/verify/check.h"

/* As the `compare_sites` of struct d2c_inferred_options. It may add to either graph's names. */
bool d2c_compare_btf_sites(const struct d2c_graph *dwarf, const struct d2c_graph *stored,
			   d2c_id first_own, struct d2c_site_differences *out,
			   struct d2c_error *err);
