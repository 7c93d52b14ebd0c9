/*
 * Which C++ classes a call passes by a hidden pointer, where C would pass their bytes: those with
 * a destructor or a copy constructor that does something.
 *
 * clang says so of each class that it defines. For gcc's, and for one that is only declared, the
 * evidence is a destructor, a table of virtual functions, or where the parameter lies.
 */
#pragma once

#include "dwarf/decode/reader.h"

enum d2c_passing {
	D2C_AS_IN_C,
	D2C_BY_HIDDEN_POINTER,
	D2C_PASSING_FAILED,
};

struct d2c_passed {
	const struct d2c_tree *tree;
	d2c_handle type; /* in that tree, which has not been interned */
	enum d2c_producer producer;
};

/* `is_indirect`: the parameter's location says that it lies behind a pointer. */
enum d2c_passing d2c_passing_of_parameter(struct d2c_reader *reader, struct d2c_passed parameter,
					  bool is_indirect, struct d2c_error *err);
enum d2c_passing d2c_passing_of_result(struct d2c_reader *reader, struct d2c_passed result,
				       struct d2c_error *err);
