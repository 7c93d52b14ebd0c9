/*
 * Giving a child's base types its parent's spelling. Nearly every struct reaches one, so a child
 * that differs from its parent there shares next to nothing.
 *
 * - Only a name changes, to another for the same C type with the same size and encoding. Void has
 *   no bits to encode, and takes the parent's record whole.
 */
#pragma once

#include "graph/graph.h"

/*
 * The name pool of `whole` extends the parent's. Sets *unshared to the parent's name for a base
 * type that both have and that still cannot be shared, or else to 0.
 */
bool d2c_respell_base_types(struct d2c_graph *whole, const struct d2c_graph *parent,
			    d2c_name *unshared, struct d2c_error *err);
