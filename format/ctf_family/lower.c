#include "format/ctf_family/lower.h"

#include "format/ctf_family/kinds.h"
#include "graph/chains.h"
#include "graph/integers.h"
#include "support/buffer.h"
#include "support/map.h"

#include <inttypes.h>
#include <stdlib.h>

/* Of two types of one name, readers find the first integer or float, but the last of the rest. */
enum turn {
	NEVER,
	EARLY, /* C's own integers, to be found; incomplete structs, to be hidden */
	IN_ORDER,
};

/* What a neutral type comes to, looking along its chain of typedefs, qualifiers and arrays. */
struct form {
	uint64_t size;
	d2c_id written; /* the neutral type that is written for it: itself, unless it is dropped */
	d2c_id base;	/* the neutral type under its aliases */
	d2c_id id;	/* in the lowered graph, if it is written */
	uint8_t qualifiers; /* that it or its elements carry: a bit for each kind */
	uint8_t turn;
};

struct lowering {
	const struct d2c_graph *neutral;
	struct d2c_graph *lowered;
	struct d2c_losses *losses;
	struct form *forms; /* by neutral id */
	bool is_gnu;
	bool char_is_unsigned;

	/* Types that only CTF needs. They follow all others, from `first_extra` on. */
	D2C_ARRAY(struct d2c_type) extras;
	d2c_id first_extra;
	d2c_id void_id, index_id;
	struct d2c_map bit_fields; /* by neutral base type and width */
	struct d2c_buffer spelling;
};

static const char *text_of(const struct lowering *l, d2c_name name)
{
	return name ? d2c_graph_text(l->neutral, name) : "(anonymous)";
}

static enum turn turn_of(const struct lowering *l, const struct d2c_type *type)
{
	if (type->kind == D2C_INT)
		return d2c_usual_integer_size(text_of(l, type->name), l->neutral->pointer_size) ==
				       type->size
			       ? EARLY
			       : IN_ORDER;
	if (type->flags & D2C_PARTIAL)
		return EARLY;
	if (type->kind == D2C_OPAQUE)
		return IN_ORDER;
	return d2c_ctf_kind_from_graph(type->kind) && !(type->flags & D2C_SIGNATURE) ? IN_ORDER
										     : NEVER;
}

/* As far as the type's own record tells. */
static struct form own_form(const struct lowering *l, d2c_id id, const struct d2c_type *type)
{
	return (struct form){
		.size = type->kind == D2C_POINTER ? l->neutral->pointer_size : type->size,
		.written = id,
		.base = id,
		.turn = turn_of(l, type),
	};
}

/* Adds what a link takes from its target, whose form is complete by now. */
static void follow_link(struct lowering *l, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(l->neutral, id);
	const struct form *target = &l->forms[type->ref];
	struct form *form = &l->forms[id];
	uint8_t qualifier = d2c_is_qualifier(type->kind) ? 1 << (type->kind - D2C_CONST) : 0;

	if (type->kind != D2C_TYPEDEF)
		form->qualifiers = target->qualifiers | qualifier;
	if (type->kind == D2C_ARRAY) {
		if (__builtin_mul_overflow(type->size, target->size, &form->size))
			form->size = UINT64_MAX;
		return;
	}
	form->size = target->size;
	form->base = target->base;
	if (type->kind == D2C_TYPE_TAG || target->qualifiers & qualifier) {
		form->written = target->written;
		form->turn = NEVER;
	}
}

static bool find_forms(struct lowering *l)
{
	d2c_id *links = d2c_graph_chain_order(l->neutral);

	if (!links)
		return false;
	for (d2c_id id = 1; id < d2c_graph_end(l->neutral); id++) {
		const struct d2c_type *type = d2c_graph_type(l->neutral, id);

		l->forms[id] = own_form(l, id, type);
		if (type->kind == D2C_INT && type->size == 1 && !(type->flags & D2C_SIGNED))
			l->char_is_unsigned |= strcmp(text_of(l, type->name), "char") == 0;
	}
	for (const d2c_id *link = links; *link; link++)
		follow_link(l, *link);
	free(links);
	return true;
}

static d2c_id add_extra(struct lowering *l, struct d2c_type type)
{
	if (!D2C_PUSH(&l->extras, type))
		l->lowered->failed = true;
	return l->first_extra + (d2c_id)l->extras.count - 1;
}

static d2c_id add_integer(struct lowering *l, d2c_name name, unsigned flags, uint32_t bits)
{
	struct d2c_type type = { .kind = D2C_INT,
				 .flags = (uint16_t)flags,
				 .name = name,
				 .detail = bits,
				 .size = (bits + 7) / 8 };

	return add_extra(l, type);
}

static d2c_id lower_id(struct lowering *l, d2c_id neutral_id)
{
	d2c_id id = l->forms[l->forms[neutral_id].written].id;

	if (!id && !l->void_id)
		l->void_id =
			add_integer(l, d2c_names_add(l->lowered->names, "void"), D2C_SIGNED, 0);
	return id ? id : l->void_id;
}

static d2c_id index_type(struct lowering *l)
{
	const char *name = l->neutral->pointer_size == 2 ? "int" : "long";

	if (!l->index_id)
		l->index_id = add_integer(l, d2c_names_add(l->lowered->names, name), D2C_SIGNED,
					  8U * l->neutral->pointer_size);
	return l->index_id;
}

static const char *integer_name(const struct lowering *l, const struct d2c_type *integer)
{
	const char *name = d2c_graph_text(l->neutral, integer->name);
	const char *usual = d2c_usual_integer_name(name);

	/* Calling it "char" too would give that name two meanings. */
	if (l->char_is_unsigned && integer->flags & D2C_SIGNED && usual &&
	    strcmp(usual, "char") == 0)
		return "signed char";
	return usual ? usual : name;
}

static const char *bit_field_base_name(const struct lowering *l, const struct d2c_type *base,
				       uint32_t width)
{
	if (base->kind == D2C_INT && base->name)
		return integer_name(l, base);
	if (base->kind == D2C_ENUM && base->name)
		return text_of(l, base->name);
	if (width > 32)
		return base->flags & D2C_SIGNED ? "long long" : "unsigned long long";
	if (width > 8U * l->neutral->pointer_size)
		return base->flags & D2C_SIGNED ? "long" : "unsigned long";
	return base->flags & D2C_SIGNED ? "int" : "unsigned int";
}

static d2c_id bit_field_type(struct lowering *l, d2c_id declared, uint32_t width)
{
	d2c_id base_id = l->forms[declared].base;
	const struct d2c_type *base = d2c_graph_type(l->neutral, base_id);
	uint32_t *id = d2c_map_slot(&l->bit_fields, (uint64_t)base_id << 32 | width);

	if (id && *id)
		return *id;
	l->spelling.size = 0;
	d2c_put_format(&l->spelling, "%s:%" PRIu32, bit_field_base_name(l, base, width), width);
	if (!id || l->spelling.failed) {
		l->lowered->failed = true;
		return 0;
	}
	*id = add_integer(l, d2c_names_add(l->lowered->names, (const char *)l->spelling.data),
			  base->flags & D2C_CTF_INTEGER_FLAGS, width);
	return *id;
}

static d2c_id slice_type(struct lowering *l, d2c_id declared, uint32_t width)
{
	d2c_id base = lower_id(l, declared);

	return add_extra(l, (struct d2c_type){ .kind = D2C_TYPEDEF, .ref = base, .detail = width });
}

/* A record that says only the name and the size: raw bits, or a struct without members. */
static struct d2c_type stand_in(d2c_name name, uint64_t size)
{
	if (name && size && size <= 16)
		return (struct d2c_type){
			.kind = D2C_INT, .name = name, .detail = 8 * (uint32_t)size, .size = size
		};
	return (struct d2c_type){ .kind = D2C_STRUCT, .name = name, .size = size };
}

/* clang calls every complex type "complex", so that no reader could ask for one of them. */
static void name_complex(struct lowering *l, struct d2c_type *type)
{
	unsigned encoding = d2c_ctf_float_encoding(type->detail, type->size);
	const char *name = "complex long double";

	if (type->detail != D2C_FLOAT_COMPLEX || strcmp(text_of(l, type->name), "complex") != 0)
		return;
	if (encoding != D2C_CTF_LONG_COMPLEX)
		name = encoding == D2C_CTF_COMPLEX ? "complex float" : "complex double";
	type->name = d2c_names_add(l->lowered->names, name);
}

/* The record without its edges and items. */
static struct d2c_type lower_fields(struct lowering *l, d2c_id id)
{
	struct d2c_type type = *d2c_graph_type(l->neutral, id);
	unsigned flags = type.flags;

	type.flags &= D2C_UNBOUND | D2C_PRIVATE;
	switch (type.kind) {
	case D2C_INT:
		type.flags = flags & D2C_CTF_INTEGER_FLAGS;
		if (l->is_gnu)
			break;
		type.flags |= flags & D2C_BOOL ? D2C_SIGNED : 0;
		type.name = d2c_names_add(l->lowered->names, integer_name(l, &type));
		break;
	case D2C_FLOAT:
		if (!d2c_ctf_float_encoding(type.detail, type.size)) {
			d2c_losses_add(l->losses, "floats without an encoding, written as raw bits",
				       "%s", text_of(l, type.name));
			return stand_in(type.name, type.size);
		}
		name_complex(l, &type);
		break;
	case D2C_OPAQUE:
		d2c_losses_add(l->losses, "types written as only a name and a size", "%s",
			       text_of(l, type.name));
		return stand_in(type.name, type.size);
	case D2C_ARRAY:
		if (type.size > UINT32_MAX) {
			d2c_losses_add(l->losses,
				       "arrays too long to count, written as only a size",
				       "%" PRIu64 " elements", type.size);
			return stand_in(0, l->forms[id].size);
		}
		type.item_count = 1;
		break;
	case D2C_ENUM:
		if (flags & D2C_PARTIAL)
			d2c_losses_add(l->losses, "enums with enumerators over 64 bits left out",
				       "enum %s", text_of(l, type.name));
		type.flags = D2C_SIGNED;
		if (!l->is_gnu)
			d2c_ctf_recognise_declared_enum(&type);
		break;
	case D2C_PROTO:
		type.flags = l->is_gnu ? 0 : flags & D2C_SIGNATURE;
		if (flags & D2C_UNPROTOTYPED)
			type.item_count = 0;
		break;
	default:
		if (flags & D2C_PARTIAL)
			d2c_losses_add(l->losses, "structs and unions with members left out",
				       "%s %s", d2c_kind_name(type.kind), text_of(l, type.name));
	}
	return type;
}

static void lower_members(struct lowering *l, const struct d2c_item *members, uint32_t count,
			  struct d2c_item *out)
{
	for (uint32_t i = 0; i < count; i++) {
		uint32_t width = d2c_member_width(&members[i]);
		d2c_id type = !width	  ? lower_id(l, members[i].type)
			      : l->is_gnu ? slice_type(l, members[i].type, width)
					  : bit_field_type(l, members[i].type, width);

		out[i] = (struct d2c_item){ members[i].name, type, d2c_member_offset(&members[i]) };
	}
}

static void lower_enumerators(struct lowering *l, const struct d2c_type *type,
			      const struct d2c_item *enumerators, struct d2c_item *out)
{
	for (uint32_t i = 0; i < type->item_count; i++) {
		uint64_t value = enumerators[i].value;
		uint64_t stored = (uint64_t)(int64_t)(int32_t)value;
		bool same = type->flags & D2C_SIGNED ? stored == value : value <= INT32_MAX;

		out[i] = (struct d2c_item){ .name = enumerators[i].name, .value = stored };
		if (!same)
			d2c_losses_add(l->losses,
				       type->size > 4 ? "enumerators cut to 32 bits"
						      : "unsigned enumerators written as negative",
				       "enum %s: %s", text_of(l, type->name),
				       text_of(l, enumerators[i].name));
	}
}

static void lower_parameters(struct lowering *l, const struct d2c_item *parameters, uint32_t count,
			     struct d2c_item *out)
{
	for (uint32_t i = 0; i < count; i++) {
		bool is_ellipsis = !parameters[i].type && i + 1 == count;

		out[i].type = is_ellipsis ? 0 : lower_id(l, parameters[i].type);
	}
}

static void lower_type(struct lowering *l, d2c_id id)
{
	const struct d2c_item *items = d2c_graph_items(l->neutral, id);
	struct d2c_type type = lower_fields(l, id);
	struct d2c_item *out;

	if (d2c_is_link(type.kind) || type.kind == D2C_POINTER || type.kind == D2C_PROTO)
		type.ref = lower_id(l, type.ref);
	if (!d2c_graph_add(l->lowered, &type, NULL) || !type.item_count)
		return;
	out = l->lowered->items.at + l->lowered->items.count - type.item_count;
	if (type.kind == D2C_ARRAY)
		out->type = index_type(l);
	else if (type.kind == D2C_ENUM)
		lower_enumerators(l, d2c_graph_type(l->neutral, id), items, out);
	else if (type.kind == D2C_PROTO)
		lower_parameters(l, items, type.item_count, out);
	else
		lower_members(l, items, type.item_count, out);
}

/* Gives each type that is written its id, and makes room for them all. */
static void number_types(struct lowering *l)
{
	enum {
		USUAL_EXTRAS = 256
	};
	size_t items = 0;
	d2c_id next = 1;

	for (unsigned turn = EARLY; turn <= IN_ORDER; turn++) {
		for (d2c_id id = 1; id < d2c_graph_end(l->neutral); id++) {
			const struct d2c_type *type = d2c_graph_type(l->neutral, id);

			if (l->forms[id].turn != turn)
				continue;
			l->forms[id].id = next++;
			items += type->item_count + (type->kind == D2C_ARRAY);
		}
	}
	l->first_extra = next;
	d2c_graph_reserve(l->lowered, next + USUAL_EXTRAS, items);
}

static void lower_graph(struct lowering *l, struct d2c_roots roots)
{
	for (size_t i = 0; i < roots.count; i++)
		if (d2c_graph_type(l->neutral, roots.at[i])->flags & D2C_SIGNATURE)
			l->forms[roots.at[i]].turn = IN_ORDER;
	number_types(l);
	for (unsigned turn = EARLY; turn <= IN_ORDER; turn++)
		for (d2c_id id = 1; id < d2c_graph_end(l->neutral); id++)
			if (l->forms[id].turn == turn)
				lower_type(l, id);
	for (size_t i = 0; i < roots.count; i++)
		roots.at[i] = roots.at[i] ? lower_id(l, roots.at[i]) : 0;
	for (size_t i = 0; i < l->extras.count; i++)
		d2c_graph_add(l->lowered, &l->extras.at[i], NULL);
}

bool d2c_ctf_lower(enum d2c_ctf_dialect dialect, const struct d2c_graph *neutral,
		   struct d2c_roots roots, struct d2c_graph *lowered, struct d2c_losses *losses,
		   struct d2c_error *err)
{
	struct lowering l = { .neutral = neutral,
			      .lowered = lowered,
			      .losses = losses,
			      .is_gnu = dialect == D2C_CTF_OF_GNU };

	l.forms = calloc(d2c_graph_end(neutral), sizeof(*l.forms));
	if (l.forms && find_forms(&l))
		lower_graph(&l, roots);
	else
		lowered->failed = true;
	free(l.forms);
	free(l.extras.at);
	d2c_map_free(&l.bit_fields);
	d2c_buffer_free(&l.spelling);
	return d2c_graph_ok(lowered, err);
}
