/*
 * From the neutral graph to the records of a dictionary: the types of format/ctf_family/lower.h,
 * and then the functions and variables.
 *
 * A dictionary gives a name one type. That is the global's, else the static's. Where equals
 * disagree the name gets none, which is reported.
 */
#pragma once

#include "graph/graph.h"
#include "graph/losses.h"

/* As a format's lower(). */
bool d2c_gnu_lower(const struct d2c_graph *neutral, struct d2c_graph *lowered,
		   struct d2c_losses *losses, struct d2c_error *err);
