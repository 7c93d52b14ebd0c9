/* SMT_LOCATION: where the subjects, as last traced, are to go, and whether they can lie there. */
#pragma once

#include "abi/symmeta/link/state.h"

/* Whether an operating system loads the program, page by page. */
bool d2c_is_hosted(const struct d2c_object *object);

bool d2c_link_plan_locations(struct d2c_link *link, const struct d2c_object *survey,
			     struct d2c_error *err);
bool d2c_link_verify_locations(const struct d2c_link *link, const struct d2c_object *output,
			       struct d2c_error *err);
void d2c_link_warn_of_orphans(const struct d2c_object *output, struct d2c_findings *warnings);
