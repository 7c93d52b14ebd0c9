/* What embeds a type, points to it, takes it or returns it. */
#pragma once

#include "inspect/show/report.h"

/* Users are found through typedefs, qualifiers and arrays, and in prototypes that are pointed to.
 */
bool d2c_show_users(struct d2c_report *report, d2c_id id, struct d2c_error *err);
