/* The walk that interns a node's targets before the node, on a stack of its own, cycles and all. */
#pragma once

#include "dwarf/intern/intern.h"

/* Interns all that the node at that position reaches, and with `itself` the node too. */
bool d2c_descend(struct d2c_interner *interner, uint32_t position, bool itself);
