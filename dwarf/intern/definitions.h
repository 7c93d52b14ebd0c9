/* From a tree's instances to definitions: names, types and tags come through their origins. */
#pragma once

#include "dwarf/decode/reader.h"

/* Whether the object has thread-local variables to which compilers give no location. */
bool d2c_hides_thread_locals(const struct d2c_object *object);
/* Adds an instance for each static variable that has none, in case it is one of those. */
bool d2c_add_thread_local_instances(struct d2c_tree *tree);

/*
 * The compile unit that holds all that the source says of the instance, if that is not the
 * instance's own, as under LTO. Its types are then read in that unit's scope.
 */
bool d2c_foreign_origin_unit(struct d2c_reader *reader, const struct d2c_tree *tree,
			     const struct d2c_instance *instance, struct d2c_unit **origin_unit,
			     struct d2c_error *err);

/*
 * Appends the definition of an instance of `tree`, if it has one, with keys for its names and
 * for its type a handle in `scope`, which may be `tree`.
 */
bool d2c_define_instance(struct d2c_reader *reader, const struct d2c_tree *tree,
			 const struct d2c_instance *instance, struct d2c_tree *scope,
			 struct d2c_definitions *out, struct d2c_error *err);

/* The items of a declaration in that unit. They last until its tree next changes. */
struct d2c_parameters {
	const struct d2c_unit *unit;
	uint32_t count;
	const struct d2c_item *at;
};

/* Those from which the prototype of a function without code is made. */
bool d2c_source_parameters(struct d2c_reader *reader, struct d2c_tree *tree,
			   const struct d2c_declaration *function, struct d2c_parameters *out,
			   struct d2c_error *err);
