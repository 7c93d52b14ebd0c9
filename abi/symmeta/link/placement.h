/*
 * Where SMT_LOCATION and SMT_NOINIT put sections: a plan made from a survey, the linker script that
 * carries it out, and the checks of the output. All work on the subjects as they were last traced.
 */
#pragma once

#include "abi/symmeta/link/state.h"

/* Whether an operating system loads the program, page by page. */
bool d2c_is_hosted(const struct d2c_object *object);

bool d2c_link_plan_locations(struct d2c_link *link, const struct d2c_object *survey,
			     struct d2c_error *err);
bool d2c_link_plan_noinit(struct d2c_link *link, const struct d2c_symtab *survey,
			  struct d2c_error *err);

/* Adds the linker script that the plan needs, if any, to the command. */
bool d2c_link_add_script(struct d2c_link *link, struct d2c_words *command, struct d2c_error *err);

bool d2c_link_verify_locations(const struct d2c_link *link, const struct d2c_object *output,
			       struct d2c_error *err);
bool d2c_link_verify_noinit(const struct d2c_link *link, const struct d2c_symtab *output,
			    struct d2c_error *err);
void d2c_link_warn_of_orphans(const struct d2c_object *output, struct d2c_findings *warnings);
void d2c_link_warn_of_heap(const struct d2c_link *link, const struct d2c_symtab *output,
			   struct d2c_findings *warnings);
