/* What each DIE adds to its unit's tree. A build_ function says what its DIE became. */
#include "dwarf/build/builder.h"

#include "dwarf/build/annotations.h"
#include "dwarf/build/locations.h"
#include "dwarf/build/scopes.h"
#include "dwarf/build/sites.h"
#include "dwarf/build/values.h"
#include "dwarf/unit/codes.h"
#include "dwarf/unit/languages.h"
#include "support/cursor.h"
#include "support/texts.h"

#include <stdio.h>
#include <stdlib.h>

#define NOTHING ((struct d2c_owner){ 0 })

void d2c_builder_free(struct d2c_builder *builder)
{
	free(builder->annotations.owned.at);
	free(builder->annotations.referable.at);
	d2c_map_free(&builder->annotations.referable_by_offset);
	free(builder->annotations.node_offsets.at);
	free(builder->outer.at);
	d2c_qualified_names_free(&builder->names);
	free(builder->methods.at);
}

void d2c_builder_start(struct d2c_builder *builder, struct d2c_tree *tree, bool for_others,
		       struct d2c_error *err)
{
	builder->tree = tree;
	builder->tree_serial++;
	builder->err = err;
	builder->for_others = for_others;
	builder->wants_sites = builder->options->inline_sites && !for_others;
	builder->stopped = builder->failed = builder->excluded = false;
	builder->depth = builder->open_functions = 0;
	builder->top = (struct d2c_frame){ .child_depth = UINT32_MAX };
	builder->outer.count = builder->methods.count = 0;
	builder->repeated_bytes = 0;
	builder->annotations.owned.count = builder->annotations.referable.count = 0;
	builder->annotations.has_chained_declaration_tags = false;
	d2c_map_free(&builder->annotations.referable_by_offset);
}

/* The open DIEs, and their items. */

static bool is_function(const struct d2c_builder *builder, const struct d2c_frame *frame)
{
	return frame->owner.kind == D2C_OWNER_DECLARATION && !frame->owner.component &&
	       builder->tree->declarations.at[frame->owner.position].flags & D2C_DECLARES_FUNCTION;
}

void d2c_builder_open(struct d2c_builder *builder, struct d2c_owner owner,
		      enum d2c_item_class takes)
{
	if (!D2C_PUSH(&builder->outer, builder->top)) {
		builder->tree->failed = builder->stopped = true;
		return;
	}
	builder->top = (struct d2c_frame){ .child_depth = builder->depth,
					   .takes = takes,
					   .owner = owner,
					   .scope = builder->top.scope,
					   .late_scope = builder->top.late_scope,
					   .late_scope_length = builder->top.late_scope_length,
					   .private_prefix = builder->top.private_prefix,
					   .private_length = builder->top.private_length,
					   .is_private = builder->top.is_private };
	builder->open_functions += is_function(builder, &builder->top);
}

void d2c_builder_close(struct d2c_builder *builder)
{
	struct d2c_frame closed = builder->top;

	builder->top = builder->outer.at[--builder->outer.count];
	builder->open_functions -= is_function(builder, &closed);
	if (closed.shares_items)
		builder->top.spare_items = closed.spare_items;
	else if (closed.takes == D2C_DIMENSIONS)
		d2c_builder_finish_array(builder, closed.owner.position);
}

/* An owner's items lie together, so they move when a nested DIE's have come behind them. */
static bool join_items(struct d2c_builder *builder, uint32_t *first, uint32_t count, uint32_t added)
{
	struct d2c_tree *tree = builder->tree;
	size_t run = tree->items.count - added, total = (size_t)count + added;

	if (!count || (size_t)*first + count == run) {
		*first = (uint32_t)run - count;
		builder->top.spare_items = 0;
	} else if (added <= builder->top.spare_items) {
		memcpy(tree->items.at + *first + count, tree->items.at + run,
		       added * sizeof(*tree->items.at));
		builder->top.spare_items -= added;
		tree->items.count = run;
	} else {
		if (run + 2 * total > UINT32_MAX || !D2C_RESERVE(&tree->items, run + 2 * total))
			return false;
		memmove(tree->items.at + run + count, tree->items.at + run,
			added * sizeof(*tree->items.at));
		memcpy(tree->items.at + run, tree->items.at + *first,
		       count * sizeof(*tree->items.at));
		*first = (uint32_t)run;
		builder->top.spare_items = (uint32_t)total;
		tree->items.count = run + 2 * total;
	}
	return true;
}

struct d2c_owner d2c_builder_claim_items(struct d2c_builder *builder, uint32_t added)
{
	struct d2c_tree *tree = builder->tree;
	struct d2c_owner owner = builder->top.owner;
	uint32_t *first, *count;

	if (owner.kind == D2C_OWNER_NODE) {
		first = &tree->nodes.at[owner.position].type.first_item;
		count = &tree->nodes.at[owner.position].type.item_count;
	} else {
		first = &tree->declarations.at[owner.position].first_item;
		count = &tree->declarations.at[owner.position].item_count;
	}
	if (!join_items(builder, first, *count, added)) {
		tree->failed = true;
		return NOTHING;
	}
	owner.component = *count += added;
	return owner;
}

static struct d2c_owner add_item(struct d2c_builder *builder, const struct d2c_item *item)
{
	struct d2c_tree *tree = builder->tree;

	if (tree->items.count < UINT32_MAX && D2C_PUSH(&tree->items, *item))
		return d2c_builder_claim_items(builder, 1);
	tree->failed = true;
	return NOTHING;
}

/* Functions, their parameters, and variables. */

static struct d2c_owner add_declaration(struct d2c_builder *builder, const struct d2c_die *die,
					uint32_t flags)
{
	struct d2c_tree *tree = builder->tree;
	bool concrete = d2c_die_has(die, D2C_FIELD_ABSTRACT_ORIGIN);
	struct d2c_declaration declaration = { .offset = die->offset, .flags = flags };

	declaration.name = d2c_field_key(builder, die, D2C_FIELD_NAME);
	declaration.linkage_name = d2c_field_key(builder, die, D2C_FIELD_LINKAGE_NAME);
	declaration.type = d2c_field_handle(builder, die, D2C_FIELD_TYPE);
	declaration.origin = d2c_field_handle(
		builder, die, concrete ? D2C_FIELD_ABSTRACT_ORIGIN : D2C_FIELD_SPECIFICATION);
	if (concrete)
		declaration.flags |= D2C_DECLARED_CONCRETE;
	if (d2c_die_constant(die, D2C_FIELD_EXTERNAL))
		declaration.flags |= D2C_EXTERNAL;
	if (d2c_die_constant(die, D2C_FIELD_ARTIFICIAL))
		declaration.flags |= D2C_ARTIFICIAL;
	if (!D2C_PUSH(&tree->declarations, declaration)) {
		tree->failed = true;
		return NOTHING;
	}
	return (struct d2c_owner){ D2C_OWNER_DECLARATION, (uint32_t)tree->declarations.count - 1,
				   0 };
}

static void add_instance(struct d2c_builder *builder, struct d2c_owner owner,
			 struct d2c_instance instance)
{
	instance.declaration = owner.position;
	if (owner.kind && !builder->for_others && !D2C_PUSH(&builder->tree->instances, instance))
		builder->tree->failed = true;
}

static struct d2c_owner build_function(struct d2c_builder *builder, const struct d2c_die *die)
{
	uint32_t flags = D2C_DECLARES_FUNCTION;
	struct d2c_instance instance = { 0 };
	struct d2c_owner owner;
	bool only_inlined;

	if (d2c_die_constant(die, D2C_FIELD_PROTOTYPED))
		flags |= D2C_DECLARED_PROTOTYPED;
	if (d2c_die_constant(die, D2C_FIELD_CALLING_CONVENTION) == DW_CC_nocall)
		flags |= D2C_NO_CALL;
	flags |= (uint32_t)d2c_die_constant(die, D2C_FIELD_INLINE) << D2C_DECLARED_INLINE_SHIFT;
	owner = add_declaration(builder, die, flags);
	if (owner.kind && !d2c_die_constant(die, D2C_FIELD_ARTIFICIAL) &&
	    d2c_die_constant(die, D2C_FIELD_DEFAULTED) != DW_DEFAULTED_in_class)
		d2c_builder_note_method(builder,
					builder->tree->declarations.at[owner.position].name);
	if (builder->for_others || d2c_die_constant(die, D2C_FIELD_DECLARATION))
		return owner;
	if (d2c_function_address(builder, die, &instance.address))
		instance.flags = D2C_HAS_ADDRESS;
	/* A function that was folded into its equal keeps its symbol and loses its address. */
	only_inlined =
		d2c_die_has(die, D2C_FIELD_INLINE) && !d2c_die_constant(die, D2C_FIELD_EXTERNAL);
	if (instance.flags || !only_inlined)
		add_instance(builder, owner, instance);
	return owner;
}

/* gcc gives no location to an alias, and says `external` only on its earlier declaration. */
static bool may_have_symbol(const struct d2c_builder *builder, const struct d2c_die *die)
{
	if (d2c_die_has(die, D2C_FIELD_LOCATION))
		return d2c_variable_has_storage(die);
	return d2c_die_constant(die, D2C_FIELD_EXTERNAL) ||
	       (d2c_die_has(die, D2C_FIELD_SPECIFICATION) &&
		d2c_language_is_c(builder->tree->root.language));
}

static struct d2c_owner build_variable(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_instance instance = { 0 };
	bool local = builder->open_functions > 0;
	bool declared = d2c_die_constant(die, D2C_FIELD_DECLARATION);
	struct d2c_owner owner;

	if (!builder->for_others)
		instance.flags = d2c_variable_address(builder, die, &instance.address);
	/* Another unit may give a function's static variable its address, as under LTO. */
	if (local && !instance.flags && !declared && !builder->for_others)
		return NOTHING;
	owner = add_declaration(builder, die, local && !declared ? D2C_FUNCTION_LOCAL : 0);
	if (instance.flags || (!declared && may_have_symbol(builder, die)))
		add_instance(builder, owner, instance);
	return owner;
}

/* What the value of a declaration's parameter says of it. */
static uint64_t parameter_flags(struct d2c_builder *builder, const struct d2c_die *die)
{
	uint64_t flags = die->offset;

	if (d2c_die_constant(die, D2C_FIELD_ARTIFICIAL))
		flags |= D2C_PARAMETER_ARTIFICIAL;
	if (!builder->top.has_code || builder->for_others || die->tag != DW_TAG_formal_parameter)
		return flags;
	if (!d2c_die_has(die, D2C_FIELD_LOCATION))
		return flags | D2C_PARAMETER_DEAD;
	return flags | d2c_parameter_location(builder, die);
}

static struct d2c_owner build_parameter(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_item parameter = { .name = d2c_field_key(builder, die, D2C_FIELD_NAME) };
	enum d2c_field edge = D2C_FIELD_TYPE;

	if (builder->top.site) {
		d2c_add_argument(builder, die);
		return NOTHING;
	}
	if (builder->top.owner.kind == D2C_OWNER_DECLARATION) {
		parameter.value = parameter_flags(builder, die);
		if (d2c_die_has(die, D2C_FIELD_ABSTRACT_ORIGIN)) {
			parameter.value |= D2C_PARAMETER_CONCRETE;
			edge = D2C_FIELD_ABSTRACT_ORIGIN;
		}
	}
	parameter.type = d2c_field_handle(builder, die, edge);
	return add_item(builder, &parameter);
}

/* Types, and their members, enumerators and dimensions. */

struct d2c_tag_traits d2c_traits_of_tag(uint32_t tag)
{
	static const struct d2c_tag_traits tags[] = {
		[DW_TAG_base_type] = { D2C_NODE_BASE, .named = true, .sized = true },
		[DW_TAG_structure_type] = { D2C_STRUCT, D2C_MEMBERS, .named = true, .sized = true },
		[DW_TAG_class_type] = { D2C_STRUCT, D2C_MEMBERS, .named = true, .sized = true },
		[DW_TAG_interface_type] = { D2C_STRUCT, D2C_MEMBERS, .named = true, .sized = true },
		[DW_TAG_union_type] = { D2C_UNION, D2C_MEMBERS, .named = true, .sized = true },
		[DW_TAG_enumeration_type] = { D2C_ENUM, D2C_ENUMERATORS, .named = true,
					      .sized = true, .refers = true },
		[DW_TAG_array_type] = { D2C_ARRAY, D2C_DIMENSIONS, .refers = true },
		[DW_TAG_subroutine_type] = { D2C_PROTO, D2C_PARAMETERS, .refers = true },
		[DW_TAG_typedef] = { D2C_TYPEDEF, .named = true, .refers = true },
		[DW_TAG_template_alias] = { D2C_TYPEDEF, .named = true, .refers = true },
		[DW_TAG_pointer_type] = { D2C_POINTER, .sized = true, .refers = true },
		[DW_TAG_reference_type] = { D2C_POINTER, .sized = true, .refers = true,
					    .flags = D2C_NODE_REFERENCE },
		[DW_TAG_rvalue_reference_type] = { D2C_POINTER, .sized = true, .refers = true,
						   .flags = D2C_NODE_RVALUE_REFERENCE },
		[DW_TAG_ptr_to_member_type] = { D2C_NODE_MEMBER_POINTER, .sized = true,
						.refers = true },
		[DW_TAG_const_type] = { D2C_CONST, .refers = true },
		[DW_TAG_immutable_type] = { D2C_CONST, .refers = true },
		[DW_TAG_volatile_type] = { D2C_VOLATILE, .refers = true },
		[DW_TAG_restrict_type] = { D2C_RESTRICT, .refers = true },
		[DW_TAG_atomic_type] = { D2C_NODE_ALIAS, .refers = true, .flags = D2C_NODE_ATOMIC },
		[DW_TAG_packed_type] = { D2C_NODE_ALIAS, .refers = true },
		[DW_TAG_shared_type] = { D2C_NODE_ALIAS, .refers = true },
		[DW_TAG_dynamic_type] = { D2C_NODE_ALIAS, .refers = true },
		[DW_TAG_subrange_type] = { D2C_NODE_ALIAS, .refers = true },
		[DW_TAG_unspecified_type] = { .kind = D2C_NODE_ALIAS },
		[DW_TAG_string_type] = { D2C_OPAQUE, .named = true, .sized = true },
		[DW_TAG_set_type] = { D2C_OPAQUE, .named = true, .sized = true },
		[DW_TAG_file_type] = { D2C_OPAQUE, .named = true, .sized = true },
		[DW_TAG_coarray_type] = { D2C_OPAQUE, .named = true, .sized = true },
	};

	if (tag == DW_TAG_LLVM_ptrauth_type)
		tag = DW_TAG_shared_type;
	return tag < D2C_COUNT_OF(tags) ? tags[tag] : (struct d2c_tag_traits){ 0 };
}

bool d2c_may_be_vendor_type(uint32_t tag, uint64_t fields)
{
	return tag > DW_TAG_immutable_type &&
	       fields & (D2C_FIELD_BIT(D2C_FIELD_TYPE) | D2C_FIELD_BIT(D2C_FIELD_BYTE_SIZE));
}

/* One that says nothing but its type is a qualifier, as TI's `far`. Most are never referred to. */
static void build_vendor_type(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_type type = { D2C_OPAQUE, .size = d2c_die_constant(die, D2C_FIELD_BYTE_SIZE) };
	struct d2c_node *node;

	if ((die->present & ~D2C_FIELD_BIT(D2C_FIELD_NONE)) == D2C_FIELD_BIT(D2C_FIELD_TYPE) &&
	    !die->has_children)
		type = (struct d2c_type){ D2C_NODE_ALIAS,
					  .ref = d2c_field_handle(builder, die, D2C_FIELD_TYPE) };
	else if (d2c_die_has(die, D2C_FIELD_NAME))
		type.name = d2c_field_key(builder, die, D2C_FIELD_NAME);
	else
		type.name = d2c_key_of_text(builder->keys, "vendor_type", strlen("vendor_type"));
	node = d2c_tree_add_node(builder->tree, die->offset, &type);
	if (node)
		node->marks = D2C_MARK_ON_DEMAND;
}

/* The name of a placeholder for a type that C would misread; else NULL. */
static const char *placeholder_for(const struct d2c_builder *builder, const struct d2c_die *die)
{
	unsigned other_order = builder->tree->unit->big_endian ? DW_END_little : DW_END_big;

	if (d2c_die_constant(die, D2C_FIELD_ENDIANITY) == other_order)
		return "byte_swapped";
	if (die->tag != DW_TAG_array_type)
		return NULL;
	if (d2c_die_has(die, D2C_FIELD_DATA_LOCATION))
		return "array_descriptor";
	return d2c_die_has(die, D2C_FIELD_STRIDE) ? "packed_array" : NULL;
}

/* A forward is written with an int's size, so the declaration of any other enum is not one. */
static bool is_forward(const struct d2c_die *die, unsigned kind, uint64_t size)
{
	return d2c_is_declarable(kind) && d2c_die_constant(die, D2C_FIELD_DECLARATION) &&
	       (kind != D2C_ENUM || !size || size == 4);
}

/* Applies the attributes that make a DIE something else than its tag says. */
static void refine(struct d2c_builder *builder, const struct d2c_die *die, struct d2c_type *type)
{
	uint64_t encoding = d2c_die_constant(die, D2C_FIELD_ENCODING);
	uint64_t size = d2c_die_constant(die, D2C_FIELD_BYTE_SIZE);
	const char *placeholder = placeholder_for(builder, die);

	if (d2c_die_has(die, D2C_FIELD_SIGNATURE)) {
		/* The name stays, for the scope of the declarations inside. */
		*type = (struct d2c_type){ .kind = D2C_NODE_ALIAS, .name = type->name };
		type->ref = d2c_field_handle(builder, die, D2C_FIELD_SIGNATURE);
	} else if (placeholder) {
		*type = (struct d2c_type){ D2C_OPAQUE, .size = size };
		type->name = d2c_key_of_text(builder->keys, placeholder, strlen(placeholder));
	} else if (is_forward(die, type->kind, size)) {
		*type = (struct d2c_type){ D2C_FORWARD, .name = type->name, .detail = type->kind };
		if (d2c_is_private_forward(builder, type->name))
			type->flags = D2C_LOCAL | D2C_PRIVATE;
	} else if (type->kind == D2C_NODE_BASE) {
		uint64_t bits = d2c_die_constant(die, D2C_FIELD_BIT_SIZE);

		type->detail = (uint32_t)(encoding | bits << 16);
		type->size = size ? size : (bits + 7) / 8;
	} else if (d2c_is_aggregate(type->kind) && !d2c_die_has(die, D2C_FIELD_BYTE_SIZE)) {
		/* Zig's packed struct names the integer that holds it. */
		type->ref = d2c_field_handle(builder, die, D2C_FIELD_TYPE);
		builder->tree->has_open_sizes = true;
	} else if (die->tag == DW_TAG_atomic_type) {
		builder->tree->has_open_sizes = true;
	} else if (type->kind == D2C_ENUM && encoding && !type->ref) {
		type->flags = D2C_NODE_STATED;
		if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
			type->flags |= D2C_SIGNED;
	} else if (type->kind == D2C_POINTER && !size && d2c_has_short_addresses(builder)) {
		type->size = builder->tree->unit->address_size;
	} else if (type->kind == D2C_PROTO && d2c_die_constant(die, D2C_FIELD_PROTOTYPED)) {
		type->flags = D2C_NODE_STATED;
	} else if (type->kind == D2C_ARRAY) {
		type->detail = size <= UINT32_MAX ? (uint32_t)size : 0;
		if (d2c_die_constant(die, D2C_FIELD_ORDERING) == DW_ORD_col_major)
			type->flags = D2C_NODE_COLUMN_MAJOR;
	} else if (die->tag == DW_TAG_unspecified_type &&
		   strstr(d2c_die_name(builder, die), "nullptr")) {
		type->kind = D2C_POINTER;
	}
}

static struct d2c_owner build_type(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_tag_traits traits = d2c_traits_of_tag(die->tag);
	struct d2c_type type = { .kind = traits.kind, .flags = traits.flags };
	struct d2c_tree *tree = builder->tree;
	d2c_handle handle = die->offset;
	struct d2c_node *node;

	if (!traits.kind) {
		if (d2c_may_be_vendor_type(die->tag, die->present))
			build_vendor_type(builder, die);
		return NOTHING;
	}
	if (traits.named)
		type.name = d2c_qualified_name(builder, die);
	if (traits.sized)
		type.size = d2c_die_constant(die, D2C_FIELD_BYTE_SIZE);
	if (traits.refers)
		type.ref = d2c_field_handle(builder, die, D2C_FIELD_TYPE);
	refine(builder, die, &type);
	/* In Go a function type has a size: a value of it is a pointer. */
	if (type.kind == D2C_PROTO && d2c_die_has(die, D2C_FIELD_BYTE_SIZE)) {
		handle = d2c_tree_new_handle(tree);
		d2c_tree_add_node(tree, die->offset,
				  &(struct d2c_type){ D2C_POINTER, .ref = handle });
	}
	node = d2c_tree_add_node(tree, handle, &type);
	if (!node)
		return NOTHING;
	if (d2c_die_constant(die, D2C_FIELD_CALLING_CONVENTION) == DW_CC_pass_by_reference)
		node->marks |= D2C_MARK_NONTRIVIAL;
	d2c_place_in_scope(builder, die, (uint32_t)(node - tree->nodes.at));
	return (struct d2c_owner){ D2C_OWNER_NODE, (uint32_t)(node - tree->nodes.at), 0 };
}

static struct d2c_owner leave_out_member(struct d2c_builder *builder)
{
	builder->tree->nodes.at[builder->top.owner.position].type.flags |= D2C_PARTIAL;
	return NOTHING;
}

/* False if the offset is computed at run time, as that of a virtual base is. */
static bool member_byte_offset(const struct d2c_die *die, uint64_t *offset)
{
	const struct d2c_value *value = &die->values[D2C_FIELD_MEMBER_LOCATION];
	struct d2c_cursor in;
	uint8_t operation;

	*offset = d2c_die_constant(die, D2C_FIELD_MEMBER_LOCATION);
	if (!d2c_die_has(die, D2C_FIELD_MEMBER_LOCATION) ||
	    d2c_die_has_constant(die, D2C_FIELD_MEMBER_LOCATION))
		return true;
	if (value->class != D2C_VALUE_BLOCK)
		return false;
	in = d2c_cursor_at((struct d2c_bytes){ value->bytes, value->number }, 0, false);
	operation = d2c_take8(&in);
	*offset = d2c_take_uleb128(&in);
	return (operation == DW_OP_plus_uconst || operation == DW_OP_constu) && !in.overrun &&
	       !d2c_cursor_left(&in);
}

/*
 * DW_AT_bit_offset counts from the most significant bit of a storage unit, and may be negative.
 * A unit of no stated size is as large as the member's type, which may come later.
 */
static uint64_t bits_into_storage_unit(struct d2c_builder *builder, const struct d2c_die *die,
				       uint64_t width, d2c_handle *type)
{
	uint64_t from_top = d2c_die_constant(die, D2C_FIELD_BIT_OFFSET);
	struct d2c_type unit = { D2C_NODE_ALIAS, D2C_NODE_STORAGE_UNIT, .ref = *type,
				 .size = from_top + width };

	if (builder->tree->unit->big_endian)
		return from_top;
	if (d2c_die_has_constant(die, D2C_FIELD_BYTE_SIZE))
		return 8 * d2c_die_constant(die, D2C_FIELD_BYTE_SIZE) - unit.size;
	builder->tree->has_open_sizes = true;
	*type = d2c_tree_synthesise(builder->tree, &unit);
	return 0;
}

static d2c_key base_class_name(struct d2c_builder *builder)
{
	char name[24] = "_base";

	if (builder->top.bases++)
		snprintf(name, sizeof(name), "_base%u", builder->top.bases);
	return d2c_key_of_text(builder->keys, name, strlen(name));
}

static struct d2c_owner build_member(struct d2c_builder *builder, const struct d2c_die *die)
{
	uint64_t width = d2c_die_constant(die, D2C_FIELD_BIT_SIZE);
	struct d2c_item member;
	uint64_t bytes, bits;

	/* A static member of a class, before DWARF 5. */
	if (d2c_die_constant(die, D2C_FIELD_DECLARATION) ||
	    d2c_die_constant(die, D2C_FIELD_EXTERNAL))
		return build_variable(builder, die);
	if (d2c_die_constant(die, D2C_FIELD_ARTIFICIAL) && !builder->top.states_passing &&
	    d2c_after_prefix(d2c_die_name(builder, die), "_vptr"))
		builder->tree->nodes.at[builder->top.owner.position].marks |= D2C_MARK_NONTRIVIAL;
	if (!member_byte_offset(die, &bytes) || width > D2C_MAX_MEMBER_WIDTH)
		return leave_out_member(builder);
	member.type = d2c_field_handle(builder, die, D2C_FIELD_TYPE);
	bits = 8 * bytes + d2c_die_constant(die, D2C_FIELD_DATA_BIT_OFFSET);
	if (d2c_die_has_constant(die, D2C_FIELD_BIT_OFFSET))
		bits += bits_into_storage_unit(builder, die, width, &member.type);
	if (bits >= D2C_OFFSET_IN_BYTES)
		return leave_out_member(builder);
	member.name = die->tag == DW_TAG_inheritance ? base_class_name(builder)
						     : d2c_field_key(builder, die, D2C_FIELD_NAME);
	member.value = d2c_member_value(bits, (uint32_t)width);
	return add_item(builder, &member);
}

/* The low 64 bits of a constant that is a block. Returns the flags that it gives its enum. */
static unsigned read_wide_value(const struct d2c_value *block, bool big_endian, uint64_t *low)
{
	size_t kept = D2C_MIN(block->number, 8), more = block->number - kept;
	const uint8_t *high = block->bytes + (big_endian ? 0 : kept);
	bool zeros = true, ones = true;

	*low = d2c_load(block->bytes + (big_endian ? more : 0), kept, big_endian);
	for (size_t i = 0; i < more; i++) {
		zeros &= high[i] == 0;
		ones &= high[i] == UINT8_MAX;
	}
	if (zeros)
		return more && *low > INT64_MAX ? D2C_NODE_HIGH_VALUE : 0;
	return ones && *low > INT64_MAX ? D2C_NODE_WIDE_NEGATIVE : D2C_PARTIAL;
}

static struct d2c_owner build_enumerator(struct d2c_builder *builder, const struct d2c_die *die)
{
	const struct d2c_value *value = &die->values[D2C_FIELD_CONST_VALUE];
	struct d2c_item enumerator = { .name = d2c_field_key(builder, die, D2C_FIELD_NAME),
				       .value = d2c_die_constant(die, D2C_FIELD_CONST_VALUE) };
	unsigned flags = 0;

	if (d2c_die_has(die, D2C_FIELD_CONST_VALUE) && value->class == D2C_VALUE_BLOCK)
		flags = read_wide_value(value, builder->tree->unit->big_endian, &enumerator.value);
	else if (enumerator.value > INT64_MAX && value->class == D2C_VALUE_UNSIGNED)
		flags = D2C_NODE_HIGH_VALUE;
	builder->tree->nodes.at[builder->top.owner.position].type.flags |= flags;
	if (flags != D2C_PARTIAL)
		add_item(builder, &enumerator);
	return NOTHING;
}

/* 0 where the length is unknown, or known only at run time. */
static uint64_t dimension_length(const struct d2c_builder *builder, const struct d2c_die *die)
{
	const struct d2c_tree *tree = builder->tree;
	uint64_t highest = d2c_highest_address(tree->unit);
	uint64_t lower = d2c_language_lower_bound(tree->root.language);
	uint64_t length = d2c_die_constant(die, D2C_FIELD_COUNT);

	if (d2c_die_has_constant(die, D2C_FIELD_UPPER_BOUND)) {
		if (d2c_die_has(die, D2C_FIELD_LOWER_BOUND)) {
			if (!d2c_die_has_constant(die, D2C_FIELD_LOWER_BOUND))
				return 0;
			lower = d2c_die_constant(die, D2C_FIELD_LOWER_BOUND);
		}
		/* An empty array's bound is -1, written at the width of an address. */
		length = (d2c_die_constant(die, D2C_FIELD_UPPER_BOUND) - lower + 1) & highest;
	}
	return length > INT64_MAX ? 0 : length;
}

static struct d2c_owner build_dimension(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_item dimension = { .value = dimension_length(builder, die) };

	/* dwz's units state no language, so only the index's type tells where the array starts. */
	if (!builder->tree->root.language && d2c_die_has_constant(die, D2C_FIELD_UPPER_BOUND) &&
	    !d2c_die_has(die, D2C_FIELD_LOWER_BOUND))
		dimension.type = d2c_field_handle(builder, die, D2C_FIELD_TYPE);
	if (add_item(builder, &dimension).component == 1)
		d2c_note_bound(builder, die);
	return NOTHING;
}

/* Gives the array the length of the item at that position, and keeps an item that has a type. */
static void take_dimension(const struct d2c_tree *tree, struct d2c_type *array, uint32_t position)
{
	array->size = tree->items.at[position].value;
	array->first_item = position;
	array->item_count = tree->items.at[position].type != 0;
}

void d2c_builder_finish_array(struct d2c_builder *builder, uint32_t position)
{
	struct d2c_tree *tree = builder->tree;
	struct d2c_type array = tree->nodes.at[position].type;
	bool reversed = array.flags & D2C_NODE_COLUMN_MAJOR;
	uint32_t first = array.first_item, last = first + array.item_count - 1;

	for (uint32_t i = 0; i + 1 < array.item_count; i++) {
		struct d2c_type inner = { D2C_ARRAY, .ref = array.ref };

		take_dimension(tree, &inner, reversed ? first + i : last - i);
		array.ref = d2c_tree_synthesise(tree, &inner);
		if (array.ref)
			d2c_tree_node(tree, array.ref)->marks = D2C_MARK_ON_DEMAND;
	}
	if (array.item_count)
		take_dimension(tree, &array, reversed ? last : first);
	tree->nodes.at[position].type = array;
}

/* The unit as a whole: its root, its scopes, and where each DIE goes. */

static uint64_t number_or(const struct d2c_die *die, enum d2c_field field, uint64_t otherwise)
{
	return d2c_die_has(die, field) ? die->values[field].number : otherwise;
}

static void read_root(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_unit_root *root = &builder->tree->root;
	const struct d2c_unit *unit = builder->tree->unit;
	/* A split unit states no bases: its tables start just behind their headers. */
	uint64_t length_size = unit->offset_size == 8 ? 12 : 4;
	uint64_t strings_header = unit->version >= 5 ? length_size + 4 : 0;
	uint64_t lists_header = length_size + 8;
	struct d2c_pending_name scratch;

	root->tag = die->tag;
	root->str_offsets_base = unit->str_offsets_start +
				 number_or(die, D2C_FIELD_STR_OFFSETS_BASE, strings_header);
	root->loclists_base =
		unit->locations_start + number_or(die, D2C_FIELD_LOCLISTS_BASE, lists_header);
	root->rnglists_base =
		unit->ranges_start + number_or(die, D2C_FIELD_RNGLISTS_BASE, lists_header);
	root->addr_base = number_or(die, D2C_FIELD_ADDR_BASE, root->addr_base);
	root->split_ranges_base =
		number_or(die, D2C_FIELD_GNU_RANGES_BASE, root->split_ranges_base);
	root->dwo_id = number_or(die, D2C_FIELD_DWO_ID, unit->signature);
	root->language = (uint32_t)d2c_die_constant(die, D2C_FIELD_LANGUAGE);
	root->producer = d2c_field_key(builder, die, D2C_FIELD_PRODUCER);
	root->compiler = d2c_producer_of(d2c_key_text(builder->keys, root->producer, &scratch));
	root->name = d2c_field_key(builder, die, D2C_FIELD_NAME);
	if (builder->for_others)
		return;
	if (d2c_die_has(die, D2C_FIELD_LOW_PC) && d2c_has_addresses(builder->tree))
		root->low_pc = d2c_field_address(builder, die, D2C_FIELD_LOW_PC);
	if (d2c_die_has(die, D2C_FIELD_DWO_NAME) && unit->file->role == D2C_DWARF_MAIN &&
	    !unit->file->has_split_names) {
		root->dwo_name = d2c_field_key(builder, die, D2C_FIELD_DWO_NAME);
		root->directory = d2c_field_key(builder, die, D2C_FIELD_COMP_DIR);
	}
	if (d2c_language_is_excluded(builder->options, root->language))
		builder->excluded = builder->stopped = true;
}

static void note_imported_unit(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_unit *unit;
	uint32_t offset;

	if (builder->for_others || !d2c_die_has(die, D2C_FIELD_IMPORT))
		return;
	unit = d2c_value_target(builder, die->offset, &die->values[D2C_FIELD_IMPORT], &offset);
	if (unit && !D2C_PUSH(&builder->tree->imported_units, unit))
		builder->tree->failed = true;
}

static struct d2c_owner build(struct d2c_builder *builder, const struct d2c_die *die)
{
	switch (die->tag) {
	case DW_TAG_member:
	case DW_TAG_inheritance:
		return d2c_builder_takes(builder, D2C_MEMBERS) ? build_member(builder, die)
							       : NOTHING;
	case DW_TAG_variant_part:
		return d2c_builder_takes(builder, D2C_MEMBERS) ? leave_out_member(builder)
							       : NOTHING;
	case DW_TAG_enumerator:
		return d2c_builder_takes(builder, D2C_ENUMERATORS) ? build_enumerator(builder, die)
								   : NOTHING;
	case DW_TAG_formal_parameter:
	case DW_TAG_unspecified_parameters:
		return d2c_builder_takes(builder, D2C_PARAMETERS) ? build_parameter(builder, die)
								  : NOTHING;
	case DW_TAG_subrange_type:
		return d2c_builder_takes(builder, D2C_DIMENSIONS) ? build_dimension(builder, die)
								  : build_type(builder, die);
	case DW_TAG_subprogram:
		return build_function(builder, die);
	case DW_TAG_variable:
		return build_variable(builder, die);
	case DW_TAG_template_type_parameter:
	case DW_TAG_template_value_parameter:
	case DW_TAG_GNU_template_template_param:
	case DW_TAG_GNU_template_parameter_pack:
		if (builder->top.takes_arguments)
			d2c_add_template_argument(builder, die);
		return NOTHING;
	case DW_TAG_imported_unit:
		note_imported_unit(builder, die);
		return NOTHING;
	case DW_TAG_inlined_subroutine:
		return (struct d2c_owner){ .position = d2c_add_site(builder, die) };
	case DW_TAG_LLVM_annotation:
	case DW_TAG_GNU_annotation:
		d2c_annotations_add_entry(builder, die);
		return NOTHING;
	default:
		return build_type(builder, die);
	}
}

static void open_children(struct d2c_builder *builder, const struct d2c_die *die,
			  struct d2c_owner owner)
{
	const struct d2c_tree *tree = builder->tree;
	bool is_pack = die->tag == DW_TAG_GNU_formal_parameter_pack &&
		       d2c_builder_takes(builder, D2C_PARAMETERS);
	bool has_scopes = !d2c_language_is_c(tree->root.language);
	enum d2c_item_class takes = D2C_NO_ITEMS;

	builder->depth++;
	if (is_pack) {
		struct d2c_frame enclosing = builder->top;

		d2c_builder_open(builder, enclosing.owner, D2C_PARAMETERS);
		builder->top.shares_items = true;
		builder->top.spare_items = enclosing.spare_items;
		builder->top.has_code = enclosing.has_code;
		builder->top.site = enclosing.site;
	} else if (has_scopes && (die->tag == DW_TAG_namespace || die->tag == DW_TAG_module)) {
		d2c_builder_open(builder, owner, takes);
		d2c_enter_namespace(builder, die);
	} else if (die->tag == DW_TAG_subprogram && owner.kind) {
		d2c_builder_open(builder, owner, D2C_PARAMETERS);
		builder->top.has_code =
			d2c_die_has(die, D2C_FIELD_LOW_PC) || d2c_die_has(die, D2C_FIELD_RANGES);
		if (builder->wants_sites)
			builder->top.host = d2c_add_host(builder, die);
	} else if (die->tag == DW_TAG_inlined_subroutine && owner.position) {
		d2c_builder_open(builder, NOTHING, D2C_PARAMETERS);
		builder->top.site = owner.position;
		builder->top.host = tree->sites.at[owner.position - 1].host;
	} else if (owner.kind) {
		struct d2c_tag_traits traits = d2c_traits_of_tag(die->tag);

		/* A forward or a stub may have children too, but they are not its members. */
		if (traits.kind && owner.kind == D2C_OWNER_NODE &&
		    tree->nodes.at[owner.position].type.kind == traits.kind)
			takes = traits.takes;
		d2c_builder_open(builder, owner, takes);
		builder->top.states_passing = d2c_die_has(die, D2C_FIELD_CALLING_CONVENTION);
		if (d2c_is_aggregate(traits.kind) && has_scopes && owner.kind == D2C_OWNER_NODE)
			d2c_enter_class(builder, die->offset);
	}
}

void d2c_builder_add(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_owner owner = { 0 };

	if (die->offset == builder->tree->unit->header_size)
		read_root(builder, die);
	else
		owner = build(builder, die);
	if (die->annotation_count && die->tag != DW_TAG_GNU_annotation)
		d2c_annotations_add_attributes(builder, die, owner);
	if (die->has_children)
		open_children(builder, die, owner);
	builder->stopped |= builder->tree->failed;
}

/*
 * A reference into another unit is not enough: it may be a function's origin. A unit of only
 * `void f()` has no type either. gcc's options tell it from one with only line tables, and in
 * those clang calls none of its own functions external.
 */
static bool has_types(const struct d2c_tree *tree, const char *producer)
{
	if (tree->nodes.count || tree->items.count)
		return true;
	for (size_t i = 0; i < tree->declarations.count; i++)
		if (tree->declarations.at[i].type)
			return true;
	for (size_t i = 0; tree->root.compiler == D2C_BY_CLANG && i < tree->instances.count; i++)
		if (tree->declarations.at[tree->instances.at[i].declaration].flags & D2C_EXTERNAL)
			return true;
	return tree->root.compiler == D2C_BY_GCC && d2c_gcc_describes_types(producer);
}

/* The names are read in one loop, so that their cache misses overlap. */
static void mark_classes_with_destructors(struct d2c_builder *builder)
{
	const size_t ahead = 16, count = builder->methods.count;
	const struct d2c_method *methods = builder->methods.at;
	struct d2c_bytes strings = builder->keys->strings;
	struct d2c_pending_name scratch;

	for (size_t i = 0; i < count; i++) {
		if (i + ahead < count && methods[i + ahead].name - 1 < strings.size)
			d2c_prefetch(strings.data + methods[i + ahead].name - 1);
		if (*d2c_key_text(builder->keys, methods[i].name, &scratch) == '~')
			builder->tree->nodes.at[methods[i].class].marks |= D2C_MARK_NONTRIVIAL;
	}
}

bool d2c_builder_finish(struct d2c_builder *builder)
{
	struct d2c_pending_name scratch;
	const char *producer = d2c_key_text(builder->keys, builder->tree->root.producer, &scratch);

	/* Some producers leave out the null entries at the end of a unit. */
	while (builder->outer.count)
		d2c_builder_close(builder);
	builder->tree->has_types = has_types(builder->tree, producer);
	if (!builder->stopped) {
		mark_classes_with_destructors(builder);
		d2c_annotations_apply(builder);
	}
	if (builder->failed)
		return false;
	return !builder->tree->failed || d2c_fail_memory(builder->err);
}
