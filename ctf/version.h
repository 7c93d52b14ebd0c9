/*
 * Which version of CTF a lowered graph is written in.
 *
 * Version 2, which every reader knows, is chosen whenever all fits it. Once a version is chosen,
 * no count, id or offset of the graph is too large for its field.
 */
#pragma once

#include "graph/graph.h"

struct d2c_ctf_report {
	unsigned version;
	uint32_t type_count;
	/* If version 3 was chosen, why: "40213 types, where version 2 holds 32767". Else "". */
	char why_not_2[192];
};

/*
 * `asked` is 2, 3, or 0 for either. `report` is zeroed but for `type_count`, the number of the
 * graph's own types that get an id, and gets the rest. The error names what does not fit.
 */
bool d2c_ctf_choose_version(const struct d2c_graph *graph, unsigned asked,
			    struct d2c_ctf_report *report, struct d2c_error *err);
