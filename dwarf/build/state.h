/*
 * Where the building of a tree stands: all that the code for one DIE may read and change.
 *
 * A failure is recorded in `err` and sets `stopped`; later calls are harmless, and the first
 * error stays.
 */
#pragma once

#include "dwarf/unit/die.h"
#include "dwarf/unit/options.h"
#include "dwarf/unit/tree.h"
#include "support/buffer.h"

enum d2c_owner_kind {
	D2C_OWNER_NONE,
	D2C_OWNER_NODE,
	D2C_OWNER_DECLARATION,
};

/* What a DIE became. */
struct d2c_owner {
	enum d2c_owner_kind kind;
	uint32_t position;  /* among the tree's nodes or declarations */
	uint32_t component; /* 0: that itself; n: its nth item */
};

/* Which DIEs are the items of an owner. */
enum d2c_item_class {
	D2C_NO_ITEMS,
	D2C_MEMBERS,
	D2C_ENUMERATORS,
	D2C_DIMENSIONS,
	D2C_PARAMETERS,
	D2C_ITEM_CLASSES,
};

/* What the names inside a namespace or class start with. Outside all, it is zeroed. */
struct d2c_scope {
	d2c_key name;	      /* "space::Class" */
	uint32_t length : 31; /* of that and the "::" after it */
	bool has_arguments : 1;
};

/* The whole names that a thread has put together, so that it reads no text for one that repeats. */
struct d2c_qualified_names {
	D2C_ARRAY(struct d2c_qualified_name) list;
	struct d2c_table index;
	uint32_t last; /* the one last asked for: its position in the list, from 1 */
	struct d2c_buffer text;
};

/* A member function that is its class's destructor if its name says so. */
struct d2c_method {
	d2c_key name;
	uint32_t class; /* position among the tree's nodes */
};

/* An open DIE whose children matter. */
struct d2c_frame {
	uint32_t child_depth;
	enum d2c_item_class takes;
	struct d2c_owner owner;
	uint32_t spare_items; /* room left behind the owner's items */
	struct d2c_scope scope;
	uint32_t bases; /* base classes so far */
	/* The innermost class whose name is late, or 0, and how much of the scope is that name. */
	d2c_handle late_scope;
	uint32_t late_scope_length;
	/* The scope as far as the innermost anonymous namespace, in a template argument's words. */
	d2c_key private_prefix;
	uint32_t private_length;
	bool is_private;      /* inside an anonymous namespace */
	bool takes_arguments; /* a class whose name has no template arguments */
	uint32_t host, site;  /* positions among the tree's, from 1; or 0 */
	bool shares_items;    /* a parameter pack: the items are the enclosing frame's */
	bool states_passing;  /* a class that says how calls pass it */
	bool has_code;	      /* a function with an address */
};

/* What is noted while a unit is read, to be applied when it ends. */
struct d2c_annotations {
	D2C_ARRAY(struct d2c_annotation) owned; /* innermost first */
	/* Annotation DIEs that others may refer to, and where each lies in that list, from 1. */
	D2C_ARRAY(struct d2c_annotation) referable;
	struct d2c_map referable_by_offset;
	bool has_chained_declaration_tags;
	D2C_ARRAY(uint32_t) node_offsets; /* each node's handle before any tag took it over */
};

/* Evidence, over all units so far, of how a file means a tag that is the child of a pointer. */
enum d2c_placement_seen {
	D2C_SEEN_UNDER_POINTER = 1 << 0,
	D2C_SEEN_UNDER_OTHER_TYPE = 1 << 1,
};

/* A reference into another unit that was followed lately. */
struct d2c_followed_reference {
	uint64_t number;
	uint64_t tree_serial;
	enum d2c_value_class class;
	d2c_handle handle;
};

#define D2C_FOLLOWED_REFERENCES 512

/* A zeroed builder needs only its first two fields set. */
struct d2c_builder {
	const struct d2c_scan_options *options;
	const struct d2c_keys *keys;
	struct d2c_tree *tree;
	struct d2c_error *err;
	/* The tree is for units that refer to this one: all declarations, and no instances. */
	bool for_others;
	bool wants_sites;
	bool stopped, failed;
	unsigned placements_seen; /* in all units so far: enum d2c_placement_seen */
	bool excluded;		  /* by its language */

	uint32_t depth; /* of the next DIE */
	uint32_t open_functions;
	struct d2c_frame top; /* at first one that no depth matches */
	D2C_ARRAY(struct d2c_frame) outer;
	struct d2c_qualified_names names;
	uint64_t repeated_bytes; /* of scopes, in all the unit's names */
	D2C_ARRAY(struct d2c_method) methods;
	struct d2c_annotations annotations;
	uint64_t tree_serial; /* counts the trees that were started */
	struct d2c_followed_reference followed[D2C_FOLLOWED_REFERENCES];
};

/* (builder, offset in the unit, format, ...) */
#define d2c_builder_fail(builder, ...)                                                         \
	((builder)->failed                                                                     \
		 ? (void)0                                                                     \
		 : (void)d2c_fail_in_unit((builder)->err, (builder)->tree->unit, __VA_ARGS__), \
	 (void)((builder)->failed = (builder)->stopped = true))
