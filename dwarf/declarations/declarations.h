/*
 * What the DWARF says of a definition that no graph keeps: where it stands in the source, what
 * alignment it states, and whether it has a virtual base.
 *
 * This is a pass of its own, so that a conversion does not pay for it. It follows no edge between
 * types, and reports a definition once for each unit that has it.
 */
#pragma once

#include "dwarf/declarations/file_names.h"
#include "dwarf/unit/options.h"
#include "graph/type.h"

/* A member, with "_base" for a base class; or an enumerator. */
struct d2c_declared_item {
	const char *name;
	uint64_t alignment; /* 0 unless it is stated */
};

/* Valid only during the visit. */
struct d2c_declared_entry {
	unsigned kind;	  /* of a struct, union, enum, typedef, function or variable */
	const char *name; /* with its scope; or that of a function's or variable's symbol */
	const char *plain_name;
	uint64_t size, alignment;
	bool has_virtual_base;
	const struct d2c_declared_item *items;
	size_t item_count;
	const char *compilation_directory;
	struct d2c_file_name file; /* its name is "" if it is not known */
	uint64_t line;
};

/* False without memory. */
typedef bool d2c_declaration_visitor(void *context, const struct d2c_declared_entry *declaration);

/* `object` holds the DWARF. Of the options, only the directories count. */
bool d2c_visit_declarations(struct d2c_object *object, const struct d2c_scan_options *options,
			    d2c_declaration_visitor *visit, void *context, struct d2c_error *err);
