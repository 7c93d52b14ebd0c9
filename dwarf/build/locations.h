/* Where functions, variables and parameters lie: expressions, range lists and location lists. */
#pragma once

#include "dwarf/build/state.h"

/* The function's entry. False if it has no code. */
bool d2c_function_address(struct d2c_builder *builder, const struct d2c_die *die,
			  uint64_t *address);
/* D2C_HAS_ADDRESS, and D2C_THREAD_LOCAL or D2C_COMPUTED as they apply; 0 without an address. */
uint32_t d2c_variable_address(struct d2c_builder *builder, const struct d2c_die *die,
			      uint64_t *address);
/* Whether its location is an expression that gives a place, and not just a value. */
bool d2c_variable_has_storage(const struct d2c_die *die);
/* The D2C_PARAMETER_ bits that the parameter's location gives. */
uint64_t d2c_parameter_location(struct d2c_builder *builder, const struct d2c_die *die);
