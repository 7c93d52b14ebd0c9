/*
 * Which version of CTF a lowered graph is written in.
 *
 * Version 2, which every reader knows, is chosen whenever all fits it. Once a version is chosen,
 * no count, id or offset of the graph is too large for its field.
 */
#pragma once

#include "format/format.h"

/*
 * `asked` is 2, 3, or 0 for either. `report` is zeroed but for `type_count`, the number of the
 * graph's own types that get an id, and gets the version and perhaps why it is not 2: "40213 types,
 * where version 2 holds 32767". The error names what does not fit.
 */
bool d2c_ctf_choose_version(const struct d2c_graph *graph, unsigned asked,
			    struct d2c_encoded *report, struct d2c_error *err);
