/* Where functions, variables and parameters lie: expressions, range lists and location lists. */
#pragma once

#include "dwarf/build/state.h"
#include "support/cursor.h"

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

/* By its DWARF number. On a machine that we do not know, any register may be. */
bool d2c_is_stack_pointer(const struct d2c_unit *unit, unsigned number);

struct d2c_location_list {
	const struct d2c_tree *tree;
	struct d2c_cursor in, views;
	uint64_t base;
};

/* An entry of a list. The default one covers no address. */
struct d2c_location {
	uint64_t start, end;
	uint64_t start_view, end_view;
	bool has_views;
	struct d2c_cursor expression;
};

/* For a DIE whose location is no single expression. */
struct d2c_location_list d2c_open_locations(const struct d2c_tree *tree, const struct d2c_die *die);
/* Makes the list's entries come with the views that gcc keeps apart from them. */
void d2c_open_views(struct d2c_location_list *list, const struct d2c_value *views);
/* False at the list's end, and where it is damaged. */
bool d2c_next_location(struct d2c_location_list *list, struct d2c_location *entry);
