/* The DIEs of types, and of their members, enumerators and dimensions. */
#include "dwarf/build/entries.h"
#include "dwarf/build/values.h"
#include "dwarf/unit/codes.h"
#include "dwarf/unit/languages.h"
#include "support/cursor.h"

#include <stdio.h>

struct d2c_type_tag d2c_describe_type_tag(uint32_t tag)
{
	static const struct d2c_type_tag tags[] = {
		[DW_TAG_base_type] = { D2C_NODE_BASE, .named = true, .sized = true },
		[DW_TAG_structure_type] = { D2C_STRUCT, D2C_MEMBERS, .named = true, .sized = true },
		[DW_TAG_class_type] = { D2C_STRUCT, D2C_MEMBERS, .named = true, .sized = true },
		[DW_TAG_interface_type] = { D2C_STRUCT, D2C_MEMBERS, .named = true, .sized = true },
		[DW_TAG_union_type] = { D2C_UNION, D2C_MEMBERS, .named = true, .sized = true },
		[DW_TAG_enumeration_type] = { D2C_ENUM, D2C_ENUMERATORS, true, true, true },
		[DW_TAG_array_type] = { D2C_ARRAY, D2C_DIMENSIONS, .refers = true },
		[DW_TAG_subroutine_type] = { D2C_PROTO, D2C_PARAMETERS, .refers = true },
		[DW_TAG_typedef] = { D2C_TYPEDEF, .named = true, .refers = true },
		[DW_TAG_template_alias] = { D2C_TYPEDEF, .named = true, .refers = true },
		[DW_TAG_pointer_type] = { D2C_POINTER, .refers = true },
		[DW_TAG_reference_type] = { D2C_POINTER, .refers = true },
		[DW_TAG_rvalue_reference_type] = { D2C_POINTER, .refers = true },
		[DW_TAG_ptr_to_member_type] = { D2C_NODE_MEMBER_POINTER, .refers = true },
		[DW_TAG_const_type] = { D2C_CONST, .refers = true },
		[DW_TAG_immutable_type] = { D2C_CONST, .refers = true },
		[DW_TAG_volatile_type] = { D2C_VOLATILE, .refers = true },
		[DW_TAG_restrict_type] = { D2C_RESTRICT, .refers = true },
		[DW_TAG_atomic_type] = { D2C_NODE_ALIAS, .refers = true },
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

	if (tag == D2C_TAG_LLVM_PTRAUTH_TYPE)
		tag = DW_TAG_atomic_type;
	return tag < D2C_COUNT_OF(tags) ? tags[tag] : (struct d2c_type_tag){ 0 };
}

static d2c_key qualified_name(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_buffer *scope = &builder->scope;
	size_t scope_length = scope->size;
	const char *name;
	d2c_key key;

	/* A class defined outside its scope takes the name of its declaration there. */
	if (d2c_die_has(die, D2C_FIELD_SPECIFICATION)) {
		d2c_handle declared = d2c_field_handle(builder, die, D2C_FIELD_SPECIFICATION);
		const struct d2c_node *declaration = d2c_tree_node(builder->tree, declared);

		if (declaration)
			return declaration->type.name;
	}
	if (!scope_length || die->tag == DW_TAG_base_type || !d2c_die_has(die, D2C_FIELD_NAME))
		return d2c_field_key(builder, die, D2C_FIELD_NAME);
	name = d2c_value_text(builder, die, &die->values[D2C_FIELD_NAME]);
	d2c_put_bytes(scope, name, strlen(name));
	key = *name ? d2c_key_of_text(builder->keys, (const char *)scope->data, scope->size) : 0;
	scope->size = scope_length;
	return key;
}

static bool is_nullptr_type(struct d2c_builder *builder, const struct d2c_die *die)
{
	return die->tag == DW_TAG_unspecified_type && d2c_die_has(die, D2C_FIELD_NAME) &&
	       strstr(d2c_value_text(builder, die, &die->values[D2C_FIELD_NAME]), "nullptr");
}

static bool has_other_byte_order(const struct d2c_builder *builder, const struct d2c_die *die)
{
	bool big_endian = builder->tree->unit->source->object->big_endian;

	return d2c_die_constant(die, D2C_FIELD_ENDIANITY) ==
	       (big_endian ? DW_END_little : DW_END_big);
}

/* The name of a stand-in for a type that C would misread; else NULL. */
static const char *stand_in_for(const struct d2c_builder *builder, const struct d2c_die *die)
{
	if (has_other_byte_order(builder, die))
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
	const char *stand_in = stand_in_for(builder, die);

	if (d2c_die_has(die, D2C_FIELD_SIGNATURE)) {
		/* The name stays, for the scope of the declarations inside. */
		*type = (struct d2c_type){ .kind = D2C_NODE_ALIAS, .name = type->name };
		type->ref = d2c_field_handle(builder, die, D2C_FIELD_SIGNATURE);
	} else if (stand_in) {
		*type = (struct d2c_type){ D2C_OPAQUE, .size = size };
		type->name = d2c_key_of_text(builder->keys, stand_in, strlen(stand_in));
	} else if (is_forward(die, type->kind, size)) {
		*type = (struct d2c_type){ D2C_FORWARD, .name = type->name, .detail = type->kind };
	} else if (type->kind == D2C_NODE_BASE) {
		type->detail = (uint32_t)encoding;
		if (!size)
			type->size = (d2c_die_constant(die, D2C_FIELD_BIT_SIZE) + 7) / 8;
	} else if (type->kind == D2C_ENUM && encoding && !type->ref) {
		type->flags = D2C_NODE_STATED;
		if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
			type->flags |= D2C_SIGNED;
	} else if (type->kind == D2C_PROTO && d2c_die_constant(die, D2C_FIELD_PROTOTYPED)) {
		type->flags = D2C_NODE_STATED;
	} else if (type->kind == D2C_ARRAY) {
		type->detail = size <= UINT32_MAX ? (uint32_t)size : 0;
		if (d2c_die_constant(die, D2C_FIELD_ORDERING) == DW_ORD_col_major)
			type->flags = D2C_NODE_COLUMN_MAJOR;
	} else if (is_nullptr_type(builder, die)) {
		type->kind = D2C_POINTER;
	}
}

struct d2c_owner d2c_build_type(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_type_tag described = d2c_describe_type_tag(die->tag);
	struct d2c_type type = { .kind = described.kind };
	struct d2c_tree *tree = builder->tree;
	d2c_handle handle = die->offset;
	struct d2c_node *node;

	if (!described.kind)
		return (struct d2c_owner){ 0 };
	if (described.named)
		type.name = qualified_name(builder, die);
	if (described.sized)
		type.size = d2c_die_constant(die, D2C_FIELD_BYTE_SIZE);
	if (described.refers)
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
		return (struct d2c_owner){ 0 };
	node->marks = builder->open_functions ? D2C_MARK_IN_FUNCTION : 0;
	return (struct d2c_owner){ D2C_OWNER_NODE, (uint32_t)(node - tree->nodes.at), 0 };
}

static struct d2c_type *open_type(const struct d2c_builder *builder)
{
	return &builder->tree->nodes.at[builder->top.owner.position].type;
}

void d2c_mark_partial(struct d2c_builder *builder)
{
	open_type(builder)->flags |= D2C_PARTIAL;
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

/* DW_AT_bit_offset counts from the most significant bit of a storage unit, and may be negative. */
static uint64_t bits_into_storage_unit(struct d2c_builder *builder, const struct d2c_die *die,
				       uint64_t width)
{
	uint64_t from_top = d2c_die_constant(die, D2C_FIELD_BIT_OFFSET);

	if (builder->tree->unit->source->object->big_endian)
		return from_top;
	if (!d2c_die_has_constant(die, D2C_FIELD_BYTE_SIZE))
		d2c_builder_fail(builder, die->offset, "the bit-field states no storage size");
	return 8 * d2c_die_constant(die, D2C_FIELD_BYTE_SIZE) - from_top - width;
}

static d2c_key base_class_name(struct d2c_builder *builder)
{
	char name[24] = "_base";

	if (builder->top.bases++)
		snprintf(name, sizeof(name), "_base%u", builder->top.bases);
	return d2c_key_of_text(builder->keys, name, strlen(name));
}

struct d2c_owner d2c_build_member(struct d2c_builder *builder, const struct d2c_die *die)
{
	uint64_t width = d2c_die_constant(die, D2C_FIELD_BIT_SIZE);
	struct d2c_item member;
	uint64_t bytes, bits;

	/* A static member of a class, before DWARF 5. */
	if (d2c_die_constant(die, D2C_FIELD_DECLARATION) ||
	    d2c_die_constant(die, D2C_FIELD_EXTERNAL))
		return d2c_build_variable(builder, die);
	if (!member_byte_offset(die, &bytes) || width > D2C_MAX_MEMBER_WIDTH) {
		d2c_mark_partial(builder);
		return (struct d2c_owner){ 0 };
	}
	bits = 8 * bytes + d2c_die_constant(die, D2C_FIELD_DATA_BIT_OFFSET);
	if (d2c_die_has_constant(die, D2C_FIELD_BIT_OFFSET))
		bits += bits_into_storage_unit(builder, die, width);
	if (bits >= D2C_OFFSET_IN_BYTES) {
		d2c_mark_partial(builder);
		return (struct d2c_owner){ 0 };
	}
	member.name = die->tag == DW_TAG_inheritance ? base_class_name(builder)
						     : d2c_field_key(builder, die, D2C_FIELD_NAME);
	member.type = d2c_field_handle(builder, die, D2C_FIELD_TYPE);
	member.value = d2c_member_value(bits, (uint32_t)width);
	return d2c_builder_add_item(builder, &member);
}

struct d2c_owner d2c_build_enumerator(struct d2c_builder *builder, const struct d2c_die *die)
{
	const struct d2c_value *value = &die->values[D2C_FIELD_CONST_VALUE];
	struct d2c_item enumerator = { .name = d2c_field_key(builder, die, D2C_FIELD_NAME),
				       .value = d2c_die_constant(die, D2C_FIELD_CONST_VALUE) };

	/* A value of 128 bits keeps its low half; the enum's size tells the formats of the loss. */
	if (d2c_die_has(die, D2C_FIELD_CONST_VALUE) && value->class == D2C_VALUE_BLOCK) {
		bool big_endian = builder->tree->unit->source->object->big_endian;
		size_t kept = D2C_MIN(value->number, 8);

		enumerator.value = d2c_load(value->bytes + (big_endian ? value->number - kept : 0),
					    kept, big_endian);
	}
	d2c_builder_add_item(builder, &enumerator);
	return (struct d2c_owner){ 0 };
}

/* 0 where the length is unknown, or known only at run time. */
static uint64_t dimension_length(const struct d2c_builder *builder, const struct d2c_die *die)
{
	const struct d2c_tree *tree = builder->tree;
	uint64_t highest = d2c_highest_address(tree->unit);
	uint64_t lower = d2c_language_lower_bound(tree->facts.language);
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

struct d2c_owner d2c_build_dimension(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_item dimension = { .value = dimension_length(builder, die) };

	/* dwz's units state no language, so only the index's type tells where the array starts. */
	if (!builder->tree->facts.language && d2c_die_has_constant(die, D2C_FIELD_UPPER_BOUND) &&
	    !d2c_die_has(die, D2C_FIELD_LOWER_BOUND))
		dimension.type = d2c_field_handle(builder, die, D2C_FIELD_TYPE);
	d2c_builder_add_item(builder, &dimension);
	return (struct d2c_owner){ 0 };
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
