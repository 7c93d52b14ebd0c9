/* Integers, floats and enums as pahole writes them, and stand-ins for those that BTF lacks. */
#include "btf/identifiers.h"
#include "btf/lowering.h"
#include "support/texts.h"

#include <stdio.h>
#include <string.h>

static bool is_integer_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8 || size == 16;
}

static bool is_float_size(uint64_t size)
{
	return size == 2 || size == 4 || size == 8 || size == 12 || size == 16;
}

static d2c_name add_name(struct d2c_btf_lowering *lowering, const char *text)
{
	return d2c_names_add(lowering->lowered->names, text);
}

/* pahole never sets CHAR. */
static struct d2c_type integer(d2c_name name, uint64_t size, unsigned flags)
{
	return (struct d2c_type){ .kind = D2C_INT,
				  .flags = flags & D2C_SIGNED ? D2C_SIGNED : flags & D2C_BOOL,
				  .name = name,
				  .detail = (uint32_t)size * 8,
				  .size = size };
}

static struct d2c_type usual_integer(struct d2c_btf_lowering *lowering, uint64_t size,
				     bool is_signed)
{
	return integer(add_name(lowering, d2c_integer_name(size, is_signed)), size,
		       is_signed ? D2C_SIGNED : 0);
}

d2c_id d2c_btf_add_integer(struct d2c_btf_lowering *lowering, uint64_t size, bool is_signed)
{
	struct d2c_type type = usual_integer(lowering, size, is_signed);

	return d2c_graph_add(&lowering->extras, &type, NULL);
}

bool d2c_btf_holds_bit_fields(const struct d2c_type *type)
{
	return ((type->kind == D2C_INT || type->kind == D2C_ENUM) && is_integer_size(type->size)) ||
	       (type->kind == D2C_FORWARD && type->detail == D2C_ENUM);
}

d2c_id d2c_btf_add_narrow_integer(struct d2c_btf_lowering *lowering, const struct d2c_type *type,
				  uint32_t width)
{
	struct d2c_type narrow = type->kind == D2C_INT
					 ? integer(type->name, type->size, type->flags)
					 : usual_integer(lowering, type->size ? type->size : 4,
							 type->flags & D2C_SIGNED);

	narrow.detail = D2C_MIN(width, narrow.detail);
	return d2c_graph_add(&lowering->extras, &narrow, NULL);
}

/* The program's own int, whatever its size, or else one of 4 bytes. */
static d2c_id find_index_type(struct d2c_btf_lowering *lowering)
{
	const struct d2c_graph *neutral = lowering->neutral;
	d2c_name name = add_name(lowering, "int");

	for (d2c_id id = 1; id < d2c_graph_end(neutral); id++) {
		const struct d2c_type *type = d2c_graph_type(neutral, id);

		if (type->kind == D2C_INT && type->name == name && is_integer_size(type->size))
			return lowering->untagged[id];
	}
	return d2c_btf_add_integer(lowering, 4, true);
}

void d2c_btf_make_array(struct d2c_btf_lowering *lowering, d2c_id element, uint32_t length,
			struct d2c_type *array, struct d2c_item *items)
{
	if (!lowering->index_type)
		lowering->index_type = find_index_type(lowering);
	*array = (struct d2c_type){
		.kind = D2C_ARRAY, .ref = element, .size = length, .item_count = 1
	};
	items[0] = (struct d2c_item){ .type = lowering->index_type };
}

/* struct NAME { unsigned char bytes[SIZE]; } */
static void lower_to_bytes(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			   struct d2c_item *items)
{
	struct d2c_name_entry name = d2c_names_entry(lowering->lowered->names, type->name);
	uint32_t size = (uint32_t)D2C_MIN(type->size, UINT32_MAX);
	struct d2c_type array;
	struct d2c_item index;

	d2c_btf_lose(lowering, "types written as structs of bytes", id, 0);
	*type = (struct d2c_type){
		.kind = D2C_STRUCT,
		.name = d2c_btf_add_identifier(lowering->lowered->names, name.text, name.length),
		.size = size,
	};
	if (!size)
		return;
	d2c_btf_make_array(lowering, d2c_btf_add_integer(lowering, 1, false), size, &array, &index);
	items[type->item_count++] =
		(struct d2c_item){ add_name(lowering, "bytes"),
				   d2c_graph_add(&lowering->extras, &array, &index), 0 };
}

static void lower_integer(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			  struct d2c_item *items)
{
	if (is_integer_size(type->size)) {
		if (D2C_INT_BITS(type->detail) < type->size * 8 && !(type->flags & D2C_BOOL))
			d2c_btf_lose(lowering, "integers widened to whole bytes", id, 0);
		*type = integer(type->name, type->size, type->flags);
	} else if (lowering->roles[id] & (D2C_BTF_USED | D2C_BTF_ELEMENT)) {
		lower_to_bytes(lowering, id, type, items);
	} else {
		/* clang makes these for location expressions. This is what pahole calls them. */
		*type = integer(add_name(lowering, "__SANITIZED_FAKE_INT__"), 4, type->flags);
	}
}

static bool can_write_float(const struct d2c_btf_lowering *lowering, uint64_t size)
{
	return lowering->options->no_floats ? is_integer_size(size) : is_float_size(size);
}

static struct d2c_type real_float(const struct d2c_btf_lowering *lowering, d2c_name name,
				  uint64_t size)
{
	if (lowering->options->no_floats)
		return integer(name, size, 0);
	return (struct d2c_type){ .kind = D2C_FLOAT, .name = name, .size = size };
}

/* gcc names a complex type after its parts; clang calls them all "complex". */
static const char *complex_part_name(const char *name, uint64_t part_size)
{
	const char *rest = d2c_after_prefix(name, "complex ");

	if (rest)
		return rest;
	if (part_size <= 4)
		return part_size == 4 ? "float" : "_Float16";
	return part_size == 8 ? "double" : "long double";
}

/* struct __complex_PART { PART real, imag; } */
static void lower_complex(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			  struct d2c_item *items)
{
	uint64_t half = type->size / 2;
	const char *part_name =
		complex_part_name(d2c_graph_text(lowering->neutral, type->name), half);
	struct d2c_type part = real_float(lowering, add_name(lowering, part_name), half);
	d2c_id part_id = d2c_graph_add(&lowering->extras, &part, NULL);
	char name[64];

	d2c_btf_lose(lowering, "complex types written as structs", id, 0);
	snprintf(name, sizeof(name), "__complex_%s", part_name);
	*type = (struct d2c_type){
		.kind = D2C_STRUCT,
		.name = d2c_btf_add_identifier(lowering->lowered->names, name, strlen(name)),
		.size = type->size,
		.item_count = 2,
	};
	items[0] = (struct d2c_item){ add_name(lowering, "real"), part_id, 0 };
	items[1] = (struct d2c_item){ add_name(lowering, "imag"), part_id, half * 8 };
}

void d2c_btf_lower_base(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			struct d2c_item *items)
{
	bool is_float = type->kind == D2C_FLOAT;

	if (type->kind == D2C_INT)
		lower_integer(lowering, id, type, items);
	else if (is_float && type->detail == D2C_FLOAT_REAL &&
		 can_write_float(lowering, type->size))
		*type = real_float(lowering, type->name, type->size);
	else if (is_float && type->detail == D2C_FLOAT_COMPLEX && type->size % 2 == 0 &&
		 can_write_float(lowering, type->size / 2))
		lower_complex(lowering, id, type, items);
	else
		lower_to_bytes(lowering, id, type, items);
}

/* Readers would take an enum without enumerators for a declaration, which has no size. */
static void lower_enum_to_integer(struct d2c_btf_lowering *lowering, d2c_id id,
				  struct d2c_type *type)
{
	bool is_signed = type->flags & D2C_SIGNED;

	d2c_btf_lose(lowering, "enums written as integers", id, 0);
	if (type->name)
		*type = (struct d2c_type){
			.kind = D2C_TYPEDEF,
			.name = d2c_btf_name(lowering, type->name),
			.ref = d2c_btf_add_integer(lowering, type->size, is_signed),
		};
	else
		*type = usual_integer(lowering, type->size, is_signed);
}

/* An ENUM is signed only if it has a negative value, whatever its underlying type. */
static void narrow_enumerators(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			       struct d2c_item *items)
{
	const struct d2c_item *originals = d2c_graph_items(lowering->neutral, id);
	bool is_signed = false;

	for (uint32_t i = 0; type->flags & D2C_SIGNED && i < type->item_count; i++)
		is_signed |= (int64_t)items[i].value < 0;
	type->flags = is_signed && !lowering->options->no_enum64 ? D2C_SIGNED : 0;
	for (uint32_t i = 0; i < type->item_count; i++) {
		uint64_t low = (uint32_t)items[i].value, extended = (uint64_t)(int64_t)(int32_t)low;

		if (items[i].value != (is_signed ? extended : low))
			d2c_btf_lose(lowering, "enumerators cut to 32 bits", id, originals[i].name);
		items[i].value = type->flags ? extended : low;
	}
}

void d2c_btf_lower_enum(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			struct d2c_item *items)
{
	const struct d2c_item *enumerators = d2c_graph_items(lowering->neutral, id);

	if (!is_integer_size(type->size)) {
		lower_to_bytes(lowering, id, type, items);
		return;
	}
	if (!type->item_count || type->size > 8) {
		lower_enum_to_integer(lowering, id, type);
		return;
	}
	type->name = d2c_btf_name(lowering, type->name);
	type->item_count = d2c_btf_limit_items(lowering, id, type->item_count);
	for (uint32_t i = 0; i < type->item_count; i++)
		items[i] = (struct d2c_item){ d2c_btf_required_name(lowering, enumerators[i].name),
					      0, enumerators[i].value };
	if (type->size == 8 && !lowering->options->no_enum64)
		type->flags = (type->flags & D2C_SIGNED) | D2C_FORMAT_FLAG;
	else
		narrow_enumerators(lowering, id, type, items);
}
