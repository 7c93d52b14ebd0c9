/*
 * A tree is one unit, decoded into flat arrays that are reused from unit to unit.
 *
 * - Nodes and items are graph records whose names are keys and whose edges are handles.
 * - A handle below the unit's size is the offset of a DIE, and 0 is void. The higher ones are
 *   given out for nodes that have no DIE and for references into other units.
 * - Every handle in a record is a valid position in `index`, which says what lies there.
 * - A frozen tree is a small copy for all threads to read. Its nodes are packed, and its `index`
 *   has only the handles from the unit's size on.
 */
#pragma once

#include "dwarf/unit/file.h"
#include "dwarf/unit/keys.h"
#include "dwarf/unit/producers.h"
#include "graph/definitions.h"

typedef uint32_t d2c_handle;

/* An entry of the index is 0 for nothing, or one of these and a number. */
#define D2C_INDEX_SHAPE (UINT32_C(1) << 31)
#define D2C_INDEX_NODE (UINT32_C(1) << 30)
#define D2C_INDEX_FOREIGN (UINT32_C(1) << 29)
#define D2C_INDEX_NUMBER(entry) ((entry) & (D2C_INDEX_FOREIGN - 1))

/* Kinds that only nodes have. */
enum {
	/* Stands for its `ref`: _Atomic, or the stub of a type unit's type. */
	D2C_NODE_ALIAS = D2C_KIND_COUNT,
	/* An integer or a float; `detail` has its DW_AT_encoding and any DW_AT_bit_size. */
	D2C_NODE_BASE,
	/* A C++ pointer to a member of type `ref`. */
	D2C_NODE_MEMBER_POINTER,
};

/* Flags that only nodes have. */
enum {
	/* An enum's or a prototype's DIE says whether it is signed, or prototyped. */
	D2C_NODE_STATED = 1 << 15,
	/* An array whose first dimension is the innermost. */
	D2C_NODE_COLUMN_MAJOR = 1 << 14,
	/* An enumerator with bit 63 set is positive; one is negative, and has over 64 bits. */
	D2C_NODE_HIGH_VALUE = 1 << 13,
	D2C_NODE_WIDE_NEGATIVE = 1 << 12,
	/* An alias: _Atomic; or the type of a bit-field that starts `size` bits below its top. */
	D2C_NODE_ATOMIC = 1 << 11,
	D2C_NODE_STORAGE_UNIT = 1 << 10,
	/* A pointer that C++ writes as & or &&. Its shape is that of any other. */
	D2C_NODE_REFERENCE = 1 << 13,
	D2C_NODE_RVALUE_REFERENCE = 1 << 12,
};

#define D2C_BASE_ENCODING(detail) ((detail) & 0xffff)
#define D2C_BASE_BITS(detail) ((detail) >> 16)

/* In a member's value: the offset counts bytes, so that a fast path need not multiply it. */
#define D2C_OFFSET_IN_BYTES (UINT64_C(1) << 47)

/* Nodes are listed by how they are interned, so that each loop's branches are predictable. */
enum d2c_node_class {
	D2C_NAMED_NODES,   /* structs, unions, enums and forwards that have a name */
	D2C_DERIVED_NODES, /* pointers and consts */
	D2C_OTHER_NODES,
	D2C_NODE_CLASSES,
};

static inline enum d2c_node_class d2c_class_of_node(unsigned kind, bool has_name)
{
	if (kind == D2C_POINTER || kind == D2C_CONST)
		return D2C_DERIVED_NODES;
	return has_name && (d2c_is_declarable(kind) || kind == D2C_FORWARD) ? D2C_NAMED_NODES
									    : D2C_OTHER_NODES;
}

typedef D2C_ARRAY(uint32_t) d2c_node_list;

enum d2c_node_mark {
	/* Inside a function or an anonymous namespace. */
	D2C_MARK_LOCAL = 1 << 0,
	/* No type of its own, unless something refers to it. */
	D2C_MARK_ON_DEMAND = 1 << 1,
	/* A named definition that does not own its name in this unit. */
	D2C_MARK_APART = 1 << 2,
	D2C_MARK_LATE_NAME = 1 << 3,
	/* A class whose own DIEs show that it cannot be copied or dropped as mere bytes. */
	D2C_MARK_NONTRIVIAL = 1 << 4,
};

struct d2c_node {
	/* An enum's or a packed struct's `ref` is its underlying type, an array's `detail` its
	 * size, and a pointer's `size` the stated one or 0. */
	struct d2c_type type;
	d2c_handle handle;
	uint32_t marks : 5;
	uint32_t open_depth : 27; /* while it is being interned: its place on the stack, from 1 */
};

/* Beside the d2c_definition_flag bits. */
enum d2c_declaration_flag {
	D2C_DECLARES_FUNCTION = 1 << 16,
	D2C_DECLARED_PROTOTYPED = 1 << 17,
	/* Its origin is an abstract instance, which lists the parameters. */
	D2C_DECLARED_CONCRETE = 1 << 18,
	/* It is the origin of a function with code in this unit. */
	D2C_DECLARED_WITH_CODE = 1 << 23,
	/* The top byte is its DW_AT_inline. */
	D2C_DECLARED_INLINE_SHIFT = 24,
};

/* The DIE of a function or variable. Its items are its parameters. */
struct d2c_declaration {
	/* The first three lie as a type's kind, name and edge do, to be gathered alike. */
	uint32_t flags;
	d2c_key name;
	d2c_handle type;
	d2c_key linkage_name;
	uint32_t offset;
	d2c_handle origin; /* DW_AT_abstract_origin or DW_AT_specification */
	uint32_t first_item, item_count;
	uint32_t first_tag; /* position in `tags`, from 1 */
};

/* The value of a declaration's parameter: its DIE's offset, and these above it. */
#define D2C_PARAMETER_ARTIFICIAL (UINT64_C(1) << 32)
#define D2C_PARAMETER_DEAD (UINT64_C(1) << 33)
#define D2C_PARAMETER_CONCRETE (UINT64_C(1) << 34) /* its `type` is its origin */
#define D2C_PARAMETER_INDIRECT (UINT64_C(1) << 35) /* it lies behind a pointer */
#define D2C_PARAMETER_REGISTER_SHIFT 40		   /* the register's number, plus one */

/* A declaration that may be what a symbol stands for. */
struct d2c_instance {
	uint64_t address;
	uint32_t declaration;
	uint32_t flags; /* enum d2c_definition_flag */
};

struct d2c_declaration_tag {
	d2c_key text;
	uint32_t component;
	uint32_t next; /* position in `tags`, from 1 */
};

enum d2c_argument_kind {
	D2C_TYPE_ARGUMENT,
	D2C_SIGNED_ARGUMENT,
	D2C_UNSIGNED_ARGUMENT,
	D2C_TEMPLATE_ARGUMENT, /* `value` is the key of its name */
	D2C_ARGUMENT_PACK,     /* no argument itself; those in it follow */
};

struct d2c_template_argument {
	enum d2c_argument_kind kind;
	d2c_handle type;
	uint64_t value;
	uint32_t next; /* position in `arguments`, from 1 */
};

#define D2C_WHOLE_NAME UINT32_MAX

/* What a node's name lacks until other DIEs are known: see decode/late_names.h. */
struct d2c_late_name {
	uint32_t node;
	/* A class whose whole name replaces so much of this one, or 0. */
	d2c_handle scope;
	uint32_t scope_length;
	uint32_t first_argument, last_argument; /* positions in `arguments`, from 1 */
	_Atomic d2c_key whole; /* once known: all that ever changes in a shared tree */
};

/* What a type's name as a template argument says, and its node does not. */
struct d2c_spelling {
	d2c_handle handle;
	/* In an anonymous namespace: the text that stands for so much of the name. */
	d2c_key prefix;
	uint32_t prefix_length;
	/* A member pointer's class. It is not a handle, since it must not be imported. */
	uint32_t class_offset;
	struct d2c_unit *class_unit;
	uint8_t convention; /* a function type's DW_AT_calling_convention */
	uint8_t ampersands; /* of its ref-qualifier */
	bool is_nullptr, is_unbounded;
};

/* A function with code, into which others may have been inlined. */
struct d2c_host {
	struct d2c_argument frame_base;
	bool is_discarded;
};

struct d2c_site_entry {
	uint64_t address;
	uint32_t view;
	bool has_view;
	uint32_t host; /* position in `hosts`, from 1 */
	d2c_handle origin;
	uint32_t callee; /* the tree's number for that origin, once it has an instance */
};

struct d2c_argument_entry {
	struct d2c_argument argument;
	uint32_t site;
	d2c_handle origin;
};

struct d2c_foreign {
	struct d2c_unit *unit;
	d2c_handle there, here;
};

/* What the root DIE says, and in a split unit what its skeleton's does. */
struct d2c_unit_root {
	uint32_t tag, language;
	enum d2c_producer compiler;
	d2c_key name, producer, directory, dwo_name;
	uint64_t dwo_id;
	uint64_t low_pc;
	uint64_t str_offsets_base, addr_base, loclists_base, rnglists_base;
	uint64_t split_ranges_base;		/* for the split unit of a DWARF 4 skeleton */
	const struct d2c_dwarf_file *addresses; /* the file with .debug_addr and .debug_ranges */
};

/* Most nodes differ from many others only in these fields. */
struct d2c_packed_node {
	d2c_handle handle, ref;
	d2c_key name;
	uint32_t first_item;
	uint32_t rest; /* position among the tree's `nodes`, where `open_depth` is the class */
};

struct d2c_tree {
	struct d2c_unit *unit; /* NULL in a tree that holds only what it imports */
	struct d2c_unit_root root;
	D2C_ARRAY(struct d2c_node) nodes;
	d2c_node_list classes[D2C_NODE_CLASSES];
	D2C_ARRAY(struct d2c_item) items;
	D2C_ARRAY(struct d2c_declaration) declarations; /* in order of offset */
	D2C_ARRAY(struct d2c_instance) instances;
	D2C_ARRAY(struct d2c_declaration_tag) tags;
	D2C_ARRAY(struct d2c_late_name) late_names;
	struct d2c_map late_name_numbers; /* a node's position, to that among them; both from 1 */
	D2C_ARRAY(struct d2c_template_argument) arguments;
	D2C_ARRAY(struct d2c_spelling) spellings; /* in order of handle */
	D2C_ARRAY(struct d2c_host) hosts;
	D2C_ARRAY(struct d2c_site_entry) sites;
	D2C_ARRAY(struct d2c_argument_entry) site_arguments;
	D2C_ARRAY(struct d2c_foreign) foreign;
	struct d2c_table foreign_positions; /* from 1 */
	D2C_ARRAY(struct d2c_unit *) imported_units;
	D2C_ARRAY(uint32_t) index; /* zero from `count` to `capacity` */
	/* Only a frozen tree has these four. */
	uint32_t first_indexed; /* the handle of index.at[0], which is the unit's size */
	D2C_ARRAY(struct d2c_packed_node) packed;
	d2c_node_list block_starts; /* in `packed`, of the DIEs of each block of bytes */
	struct d2c_map strays;	    /* the entries of the DIEs' nodes that are out of that order */
	/* It was read for the unit's own scan, and then most declarations were dropped. */
	bool is_abridged;
	unsigned small_units; /* in a row, which needed little of the index */
	bool has_types;	      /* the unit describes types, or would if its source had any */
	bool has_open_sizes;  /* for d2c_settle_sizes() */
	bool failed;	      /* for want of memory; stays set until the next start */
};

/* Empties the tree for another unit, which may be NULL. False without memory. */
bool d2c_tree_start(struct d2c_tree *tree, struct d2c_unit *unit);
void d2c_tree_free(struct d2c_tree *tree);

/* Copies into a zeroed tree, which the caller frees in any case. False without memory. */
bool d2c_tree_freeze(struct d2c_tree *frozen, const struct d2c_tree *tree);
/* Copies back into a tree that has just been started for the same unit. False without memory. */
bool d2c_tree_thaw(struct d2c_tree *tree, const struct d2c_tree *frozen);

/* These give 0 or NULL without memory. Adding a node moves the others. */
d2c_handle d2c_tree_new_handle(struct d2c_tree *tree);
struct d2c_node *d2c_tree_add_node(struct d2c_tree *tree, d2c_handle handle,
				   const struct d2c_type *type);
/* Adds a node under a new handle. */
d2c_handle d2c_tree_synthesise(struct d2c_tree *tree, const struct d2c_type *type);
/* The handle here of what has the handle `there` in the unit. */
d2c_handle d2c_tree_refer(struct d2c_tree *tree, struct d2c_unit *unit, d2c_handle there);
/* The same for a handle of `from`, which may be `tree` itself. */
d2c_handle d2c_tree_import_handle(struct d2c_tree *tree, const struct d2c_tree *from,
				  d2c_handle there);
/* Appends a run of another tree's items, and gives where it starts. */
uint32_t d2c_tree_import_items(struct d2c_tree *tree, const struct d2c_tree *from, uint32_t first,
			       uint32_t count);

/* Serves a frozen tree too, and gives the node's position. Where there is none, the kind is 0. */
uint32_t d2c_tree_copy_node(const struct d2c_tree *tree, d2c_handle handle, struct d2c_node *node);

/* Until the tree is interned: what lies at the handle, or NULL. Only the second may be frozen. */
static inline struct d2c_node *d2c_tree_node(const struct d2c_tree *tree, d2c_handle handle)
{
	uint32_t entry = tree->index.at[handle];

	return entry & D2C_INDEX_NODE ? &tree->nodes.at[D2C_INDEX_NUMBER(entry)] : NULL;
}

static inline const struct d2c_foreign *d2c_tree_foreign(const struct d2c_tree *tree,
							 d2c_handle handle)
{
	uint32_t entry =
		handle < tree->first_indexed ? 0 : tree->index.at[handle - tree->first_indexed];

	return entry & D2C_INDEX_FOREIGN ? &tree->foreign.at[D2C_INDEX_NUMBER(entry)] : NULL;
}

/* The node at that position has D2C_MARK_LATE_NAME. */
static inline struct d2c_late_name *d2c_tree_late_name(const struct d2c_tree *tree,
						       uint32_t position)
{
	return &tree->late_names.at[d2c_map_get(&tree->late_name_numbers, position + 1) - 1];
}

/* Zeroed if the node has none. */
struct d2c_spelling d2c_tree_spelling(const struct d2c_tree *tree, d2c_handle handle);
struct d2c_declaration *d2c_tree_declaration(const struct d2c_tree *tree, uint32_t offset);
