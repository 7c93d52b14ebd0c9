#include "dwarf/intern/canonical.h"

#include "dwarf/unit/codes.h"

enum {
	/* Shapes may form cycles until they are checked, and real chains are short. */
	MAX_ALIASES_FOLLOWED = 64,
};

static const struct d2c_type *under_aliases(const struct d2c_shapes *shapes, d2c_id id)
{
	const struct d2c_type *type = d2c_shapes_type(shapes, id);

	for (int i = 0; i < MAX_ALIASES_FOLLOWED && d2c_is_alias(type->kind); i++)
		type = d2c_shapes_type(shapes, type->ref);
	return type;
}

static void make_base_type(struct d2c_type *type)
{
	static const struct {
		uint8_t kind, flags, float_class;
	} encodings[] = {
		[DW_ATE_address] = { .kind = D2C_INT },
		[DW_ATE_boolean] = { D2C_INT, .flags = D2C_BOOL },
		[DW_ATE_signed] = { D2C_INT, .flags = D2C_SIGNED },
		[DW_ATE_signed_char] = { D2C_INT, .flags = D2C_SIGNED | D2C_CHAR },
		[DW_ATE_unsigned] = { .kind = D2C_INT },
		[DW_ATE_unsigned_char] = { D2C_INT, .flags = D2C_CHAR },
		[DW_ATE_UTF] = { .kind = D2C_INT },
		[DW_ATE_UCS] = { .kind = D2C_INT },
		[DW_ATE_ASCII] = { .kind = D2C_INT },
		[DW_ATE_float] = { D2C_FLOAT, .float_class = D2C_FLOAT_REAL },
		[DW_ATE_complex_float] = { D2C_FLOAT, .float_class = D2C_FLOAT_COMPLEX },
		[DW_ATE_imaginary_float] = { D2C_FLOAT, .float_class = D2C_FLOAT_IMAGINARY },
	};
	uint32_t encoding = D2C_BASE_ENCODING(type->detail);

	encoding = encoding < D2C_COUNT_OF(encodings) ? encoding : 0;
	type->kind = encodings[encoding].kind;
	type->flags = encodings[encoding].flags;
	type->detail = type->kind == D2C_INT ? D2C_INT_DETAIL(8 * type->size, 0)
					     : encodings[encoding].float_class;
	if (!type->kind || !type->size || type->size > D2C_MAX_MEMBER_WIDTH / 8)
		*type = (struct d2c_type){ D2C_OPAQUE, .name = type->name, .size = type->size };
}

/* In an enum of 128 bits, the low 64 of these would be read with the wrong sign. */
static void leave_out_high_values(struct d2c_type *type, struct d2c_item *items)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < type->item_count; i++)
		if (items[i].value <= INT64_MAX)
			items[kept++] = items[i];
	type->item_count = kept;
	type->flags |= D2C_PARTIAL;
}

/* The data forms carry no sign, so a value is read at the width of its enum. */
static void make_enum(const struct d2c_shapes *shapes, struct d2c_type *type,
		      struct d2c_item *items)
{
	const struct d2c_type *underlying = under_aliases(shapes, type->ref);
	bool is_signed = type->flags & D2C_SIGNED;
	unsigned spare_bits;

	if (underlying->kind == D2C_INT) {
		is_signed = underlying->flags & D2C_SIGNED;
		type->size = type->size ? type->size : underlying->size;
	} else if (!(type->flags & (D2C_NODE_STATED | D2C_NODE_HIGH_VALUE))) {
		for (uint32_t i = 0; i < type->item_count; i++)
			is_signed |= items[i].value > INT64_MAX;
	}
	if (type->size > 8 &&
	    type->flags & (is_signed ? D2C_NODE_HIGH_VALUE : D2C_NODE_WIDE_NEGATIVE))
		leave_out_high_values(type, items);
	spare_bits = type->size && type->size < 8 ? 64 - 8 * (unsigned)type->size : 0;
	for (uint32_t i = 0; i < type->item_count; i++) {
		uint64_t raised = items[i].value << spare_bits;

		items[i].value = is_signed ? (uint64_t)((int64_t)raised >> spare_bits)
					   : raised >> spare_bits;
	}
	type->flags = (type->flags & (D2C_LOCAL | D2C_PARTIAL)) | (is_signed ? D2C_SIGNED : 0);
	type->ref = 0;
}

static bool takes_room(const struct d2c_shapes *shapes, const struct d2c_item *member)
{
	const struct d2c_type *type = under_aliases(shapes, member->type);

	return member->value || (type->size && type->kind != D2C_ARRAY) ||
	       type->kind == D2C_POINTER;
}

static void make_members(const struct d2c_shapes *shapes, struct d2c_type *type,
			 struct d2c_item *members)
{
	for (struct d2c_item *member = members; member < members + type->item_count; member++)
		if (member->value & D2C_OFFSET_IN_BYTES)
			member->value = d2c_member_value(8 * (uint64_t)(uint32_t)member->value,
							 d2c_member_width(member));
	/* A size that is known only at run time reads as 0, which leaves no room for members. */
	for (uint32_t i = 0; !type->size && i < type->item_count; i++) {
		if (takes_room(shapes, &members[i])) {
			type->flags |= D2C_PARTIAL;
			type->item_count = 0;
		}
	}
}

static void make_array(const struct d2c_shapes *shapes, struct d2c_type *type,
		       const struct d2c_item *index)
{
	const struct d2c_type *element = under_aliases(shapes, type->ref);
	bool is_number = element->kind == D2C_INT || element->kind == D2C_FLOAT;

	/* An index is kept only if no language is stated. C's is unsigned; Fortran's is from 1. */
	if (type->item_count && type->size &&
	    under_aliases(shapes, index->type)->flags & D2C_SIGNED)
		type->size--;
	/* A vector of three may take the room of four. */
	if (type->detail && is_number && type->detail % element->size == 0)
		type->size = type->detail / element->size;
	type->detail = type->item_count = type->flags = 0;
}

static void make_pointer(struct d2c_shapes *shapes, struct d2c_type *type)
{
	if (!type->size || type->size == shapes->graph.pointer_size) {
		type->size = type->flags = 0;
		return;
	}
	d2c_shapes_lock(shapes);
	*type = d2c_odd_pointer(shapes->graph.names, type->size);
	d2c_shapes_unlock(shapes);
}

static void make_member_pointer(struct d2c_shapes *shapes, struct d2c_type *type)
{
	bool to_function = under_aliases(shapes, type->ref)->kind == D2C_PROTO;
	const char *name = to_function ? "member_function_pointer" : "member_pointer";
	uint64_t usual = (to_function ? 2 : 1) * (uint64_t)shapes->graph.pointer_size;

	*type = (struct d2c_type){ D2C_OPAQUE, .size = type->size ? type->size : usual };
	d2c_shapes_lock(shapes);
	type->name = d2c_names_add(shapes->graph.names, name);
	d2c_shapes_unlock(shapes);
}

void d2c_make_canonical(struct d2c_shapes *shapes, struct d2c_type *type, struct d2c_item *items)
{
	if (!type->name)
		type->flags &= ~D2C_LOCAL;
	switch (type->kind) {
	case D2C_NODE_BASE:
		make_base_type(type);
		break;
	case D2C_STRUCT:
	case D2C_UNION:
		make_members(shapes, type, items);
		break;
	case D2C_ENUM:
		make_enum(shapes, type, items);
		break;
	case D2C_ARRAY:
		make_array(shapes, type, items);
		break;
	case D2C_POINTER:
		make_pointer(shapes, type);
		break;
	case D2C_NODE_MEMBER_POINTER:
		make_member_pointer(shapes, type);
		break;
	case D2C_PROTO:
		if (!(type->flags & D2C_NODE_STATED) && type->item_count == 1 && !items[0].type)
			type->flags |= D2C_UNPROTOTYPED;
		type->flags &= ~D2C_NODE_STATED;
		break;
	case D2C_FORWARD:
		/* Reduced debug information declares even structs that have no name. */
		if (!type->name)
			*type = (struct d2c_type){
				.kind = type->detail == D2C_UNION ? D2C_UNION : D2C_STRUCT,
				.flags = D2C_PARTIAL,
			};
		break;
	default:
		break;
	}
}
