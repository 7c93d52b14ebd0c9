/* SMT_NOINIT: keeping the subjects, as last traced, out of what start-up code clears or copies. */
#pragma once

#include "abi/symmeta/link/state.h"

bool d2c_link_plan_noinit(struct d2c_link *link, const struct d2c_symtab *survey,
			  struct d2c_error *err);
bool d2c_link_verify_noinit(const struct d2c_link *link, const struct d2c_symtab *output,
			    struct d2c_error *err);
void d2c_link_warn_of_heap(const struct d2c_link *link, const struct d2c_symtab *output,
			   struct d2c_findings *warnings);
