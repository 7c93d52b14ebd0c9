/*
 * C++ classes with a virtual base, whose bytes no member describes. The DWARF flags only the class
 * that names the base, and a container keeps no flag at all.
 */
#pragma once

#include "inspect/catalog.h"

/* Only then can some class have a virtual base. */
bool d2c_has_vtables(const struct d2c_graph *graph);
/*
 * Flags as partial each class that derives from a partial one; and with `by_gaps`, each that has
 * a gap which only a virtual base explains. The catalog is that of the graph.
 */
bool d2c_flag_virtual_bases(struct d2c_graph *graph, const struct d2c_catalog *catalog,
			    bool by_gaps, struct d2c_error *err);
