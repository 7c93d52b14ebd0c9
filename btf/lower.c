/*
 * Each neutral type that is kept becomes one record, and these are numbered beforehand. All other
 * records, such as the tags at a type's uses, are extras: they are numbered after the kept ones.
 *
 * A lower_KIND() function is given a copy of the neutral record, and rewrites it. It has room at
 * `items` for as many as the neutral record has, and most_added_items() more.
 */
#include "btf/lower.h"

#include "btf/identifiers.h"
#include "btf/wire.h"
#include "graph/chains.h"
#include "graph/integers.h"
#include "graph/sites.h"
#include "support/map.h"
#include "support/texts.h"

#include <stdio.h>
#include <stdlib.h>

/* The kernel follows no longer run of tags, qualifiers and typedefs. */
#define MAX_TAGS 32
/* In bits, for an enum that is only declared. */
#define WIDEST_ENUM 64

enum role {
	USED = 1 << 0,	  /* by any edge but that from an array to its element */
	ELEMENT = 1 << 1, /* of an array */
	KEPT = 1 << 2,
	REARRANGED = 1 << 3, /* its members are not those of the neutral record, in order */
};

struct extent {
	d2c_id element;
	uint64_t length;
};

struct lowering {
	const struct d2c_graph *neutral;
	const struct d2c_btf_options *options;
	struct d2c_graph *lowered;
	struct d2c_graph extras;
	struct d2c_losses *losses;

	/* By neutral id. */
	uint8_t *roles;
	d2c_id *unaliased; /* only for aliases */
	d2c_id *untagged;  /* the lowered type, without the tags in its chain of aliases */
	d2c_id *tagged;	   /* the same with the tags before it; 0 until they are first needed */
	d2c_id *first_tag; /* the first neutral tag in that chain; NULL in a graph without tags */

	/* Of the arrays that are flattened: their extents, and each one's place there, from 1. */
	D2C_ARRAY(struct extent) extents;
	struct d2c_map extent_numbers;

	bool *name_is_identifier; /* by name id, once known */
	struct d2c_map renamed;	  /* name to identifier */
	struct d2c_map moved;	  /* a rearranged type and a member's number, to its new number */
	d2c_id index_type;
	size_t spare_items; /* that the kept records may need beyond their own */
};

static inline uint64_t moved_key(d2c_id id, uint32_t member_number)
{
	return (uint64_t)id << 32 | member_number;
}

/* Reports a loss in a neutral type, or in its item of that name if `item` is not 0. */
static void lose(struct lowering *lowering, const char *reason, d2c_id id, d2c_name item)
{
	const struct d2c_graph *neutral = lowering->neutral;
	const struct d2c_type *type = d2c_graph_type(neutral, id);

	d2c_losses_add(lowering->losses, reason, "%s %s%s%s", d2c_kind_name(type->kind),
		       type->name ? d2c_graph_text(neutral, type->name) : "(anonymous)",
		       item ? ": " : "", d2c_graph_text(neutral, item));
}

/* As many of a neutral type's items as a record can hold. */
static uint32_t limit_items(struct lowering *lowering, d2c_id id, uint32_t count)
{
	if (count > D2C_BTF_MAX_VLEN)
		lose(lowering, "types cut to 65535 members, enumerators or parameters", id, 0);
	return D2C_MIN(count, D2C_BTF_MAX_VLEN);
}

static d2c_name check_name(struct lowering *lowering, d2c_name name)
{
	struct d2c_names *pool = lowering->lowered->names;
	struct d2c_name_entry entry = d2c_names_entry(pool, name);
	d2c_name identifier = d2c_map_get(&lowering->renamed, name);

	if (identifier)
		return identifier;
	if (!name || d2c_btf_is_identifier(entry.text, entry.length)) {
		lowering->name_is_identifier[name] = true;
		return name;
	}
	d2c_losses_add(lowering->losses, "names changed to identifiers", "%s", entry.text);
	identifier = d2c_btf_add_identifier(pool, entry.text, entry.length);
	lowering->extras.failed |= !d2c_map_set(&lowering->renamed, name, identifier);
	return identifier;
}

/* The name as an identifier; 0 stays 0. */
static inline d2c_name lower_name(struct lowering *lowering, d2c_name name)
{
	return lowering->name_is_identifier[name] ? name : check_name(lowering, name);
}

/* Nearly all of a pool's own names are needed, and in order their texts lie together. */
static void check_own_names(const struct d2c_names *pool, bool *is_identifier)
{
	for (size_t i = 0; i < pool->entries.count; i++)
		is_identifier[pool->first + i] =
			d2c_btf_is_identifier(pool->entries.at[i].text, pool->entries.at[i].length);
}

struct d2c_btf_checked_names *d2c_btf_check_names(const struct d2c_names *pool)
{
	struct d2c_btf_checked_names *checked = calloc(1, sizeof(*checked) + d2c_names_end(pool));

	if (checked) {
		checked->end = d2c_names_end(pool);
		check_own_names(pool, checked->is_identifier);
	}
	return checked;
}

static d2c_name add_name(struct lowering *lowering, const char *text)
{
	return d2c_names_add(lowering->lowered->names, text);
}

/* For a record that must have a name. */
static d2c_name required_name(struct lowering *lowering, d2c_name name)
{
	return name ? lower_name(lowering, name) : add_name(lowering, "__anonymous");
}

/* d2c_graph_unalias() in one step. */
static inline d2c_id unalias(const struct lowering *lowering, d2c_id id)
{
	return d2c_is_alias(d2c_graph_type(lowering->neutral, id)->kind) ? lowering->unaliased[id]
									 : id;
}

/* The plan: which neutral types get a record, and where their type tags go. */

/* Returns whether the graph has type tags. */
static bool find_uses(const struct d2c_graph *neutral, uint8_t *roles)
{
	bool has_tags = false;

	for (d2c_id id = 1; id < d2c_graph_end(neutral); id++) {
		const struct d2c_type *type = d2c_graph_type(neutral, id);

		roles[type->ref] |= type->kind == D2C_ARRAY ? ELEMENT : USED;
		has_tags |= type->kind == D2C_TYPE_TAG;
		for (uint32_t i = 0; i < type->item_count; i++)
			roles[neutral->items.at[type->first_item + i].type] |= USED;
	}
	return has_tags;
}

static bool is_kept(const struct lowering *lowering, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(lowering->neutral, id);

	switch (type->kind) {
	case D2C_TYPE_TAG:
	case D2C_DECL_TAG:
		return false;
	case D2C_PROTO:
		return !(type->flags & D2C_SIGNATURE) || lowering->roles[id];
	case D2C_ARRAY:
		return lowering->options->flattening != D2C_FLATTEN_ALWAYS ||
		       lowering->roles[id] != ELEMENT;
	default:
		return true;
	}
}

/* An array gets its index type, and the others may become structs: of bytes, or of two parts. */
static unsigned most_added_items(unsigned kind)
{
	return kind == D2C_ARRAY || kind == D2C_INT || kind == D2C_FLOAT || kind == D2C_OPAQUE ||
			       kind == D2C_ENUM
		       ? 2
		       : 0;
}

static bool is_written_tag(const struct lowering *lowering, const struct d2c_type *type)
{
	return type->kind == D2C_TYPE_TAG && type->name &&
	       (!lowering->options->no_type_tags || type->flags & D2C_ATTRIBUTE);
}

static void follow_alias(struct lowering *lowering, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(lowering->neutral, id);

	lowering->unaliased[id] = unalias(lowering, type->ref);
	if (!lowering->first_tag)
		return;
	lowering->first_tag[id] =
		is_written_tag(lowering, type) ? id : lowering->first_tag[type->ref];
	if (type->kind == D2C_TYPE_TAG)
		lowering->untagged[id] = lowering->untagged[type->ref];
}

/* A neutral array's element and length, flattened if that is asked for. */
static struct extent extent_of(const struct lowering *lowering, d2c_id id)
{
	const struct d2c_type *array = d2c_graph_type(lowering->neutral, id);
	uint32_t number = d2c_map_get(&lowering->extent_numbers, id);

	return number ? lowering->extents.at[number - 1]
		      : (struct extent){ array->ref, array->size };
}

static bool flatten(struct lowering *lowering, d2c_id id)
{
	const struct d2c_type *array = d2c_graph_type(lowering->neutral, id);
	struct extent extent;

	if (d2c_graph_type(lowering->neutral, array->ref)->kind != D2C_ARRAY)
		return true;
	extent = extent_of(lowering, array->ref);
	if (__builtin_mul_overflow(extent.length, array->size, &extent.length))
		extent.length = UINT64_MAX;
	return D2C_PUSH(&lowering->extents, extent) &&
	       d2c_map_set(&lowering->extent_numbers, id, (uint32_t)lowering->extents.count);
}

static bool follow_chains(struct lowering *lowering)
{
	d2c_id *order = d2c_graph_chain_order(lowering->neutral);
	bool ok = order;

	for (size_t i = 0; ok && order[i]; i++) {
		bool is_array = d2c_graph_type(lowering->neutral, order[i])->kind == D2C_ARRAY;

		if (is_array && lowering->options->flattening == D2C_FLATTEN_ALWAYS)
			ok = flatten(lowering, order[i]);
		else if (!is_array)
			follow_alias(lowering, order[i]);
	}
	free(order);
	return ok;
}

/* Fills the arrays by neutral id, and numbers the kept records. False without memory. */
static bool plan(struct lowering *lowering)
{
	const struct d2c_graph *neutral = lowering->neutral;
	d2c_id end = d2c_graph_end(neutral), next = 1;

	lowering->roles = calloc(end, sizeof(*lowering->roles));
	lowering->untagged = calloc(end, sizeof(*lowering->untagged));
	lowering->unaliased = calloc(end, sizeof(*lowering->unaliased));
	if (!lowering->roles || !lowering->untagged || !lowering->unaliased)
		return false;
	if (find_uses(neutral, lowering->roles)) {
		lowering->first_tag = calloc(end, sizeof(*lowering->first_tag));
		lowering->tagged = calloc(end, sizeof(*lowering->tagged));
		if (!lowering->first_tag || !lowering->tagged)
			return false;
	}
	for (d2c_id id = 1; id < end; id++) {
		if (is_kept(lowering, id)) {
			lowering->roles[id] |= KEPT;
			lowering->untagged[id] = next++;
			lowering->spare_items +=
				most_added_items(d2c_graph_type(neutral, id)->kind);
		}
	}
	lowering->extras.first = next;
	return follow_chains(lowering);
}

static void free_plan(struct lowering *lowering)
{
	free(lowering->roles);
	free(lowering->unaliased);
	free(lowering->untagged);
	free(lowering->tagged);
	free(lowering->first_tag);
	free(lowering->extents.at);
	d2c_map_free(&lowering->extent_numbers);
}

static d2c_id add_tags(struct lowering *lowering, d2c_id id)
{
	const struct d2c_type *tags[MAX_TAGS];
	d2c_id tag = lowering->first_tag[id], result = lowering->untagged[id];
	size_t count = 0;

	if (lowering->tagged[id])
		return lowering->tagged[id];
	for (; tag && count < MAX_TAGS; tag = lowering->first_tag[tags[count++]->ref])
		tags[count] = d2c_graph_type(lowering->neutral, tag);
	if (tag)
		lose(lowering, "types cut to 32 type tags", tag, 0);
	while (count > 0) {
		struct d2c_type record = *tags[--count];

		record.ref = result;
		result = d2c_graph_add(&lowering->extras, &record, NULL);
	}
	return lowering->tagged[id] = result;
}

/* What an edge to a neutral type leads to. */
static inline d2c_id lower_edge(struct lowering *lowering, d2c_id id)
{
	if (lowering->first_tag && lowering->first_tag[id])
		return add_tags(lowering, id);
	return lowering->untagged[id];
}

/* Integers, floats and enums as pahole writes them, and stand-ins for those that BTF lacks. */

static bool is_integer_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8 || size == 16;
}

static bool is_float_size(uint64_t size)
{
	return size == 2 || size == 4 || size == 8 || size == 12 || size == 16;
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

static struct d2c_type usual_integer(struct lowering *lowering, uint64_t size, bool is_signed)
{
	return integer(add_name(lowering, d2c_integer_name(size, is_signed)), size,
		       is_signed ? D2C_SIGNED : 0);
}

/* An extra integer of 1, 2, 4, 8 or 16 bytes under its usual name. */
static d2c_id add_integer(struct lowering *lowering, uint64_t size, bool is_signed)
{
	struct d2c_type type = usual_integer(lowering, size, is_signed);

	return d2c_graph_add(&lowering->extras, &type, NULL);
}

/* Whether a neutral type, under no alias, becomes one that a bit-field can have. */
static bool holds_bit_fields(const struct d2c_type *type)
{
	return ((type->kind == D2C_INT || type->kind == D2C_ENUM) && is_integer_size(type->size)) ||
	       (type->kind == D2C_FORWARD && type->detail == D2C_ENUM);
}

/* The lowered record for a bit-field of such a type, where the struct cannot state its width. */
static d2c_id add_narrow_integer(struct lowering *lowering, const struct d2c_type *type,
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
static d2c_id find_index_type(struct lowering *lowering)
{
	const struct d2c_graph *neutral = lowering->neutral;
	d2c_name name = add_name(lowering, "int");

	for (d2c_id id = 1; id < d2c_graph_end(neutral); id++) {
		const struct d2c_type *type = d2c_graph_type(neutral, id);

		if (type->kind == D2C_INT && type->name == name && is_integer_size(type->size))
			return lowering->untagged[id];
	}
	return add_integer(lowering, 4, true);
}

/* Makes `array` an array of that length of a lowered type. */
static void make_array(struct lowering *lowering, d2c_id element, uint32_t length,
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
static void lower_to_bytes(struct lowering *lowering, d2c_id id, struct d2c_type *type,
			   struct d2c_item *items)
{
	struct d2c_name_entry name = d2c_names_entry(lowering->lowered->names, type->name);
	uint32_t size = (uint32_t)D2C_MIN(type->size, UINT32_MAX);
	struct d2c_type array;
	struct d2c_item index;

	lose(lowering, "types written as structs of bytes", id, 0);
	*type = (struct d2c_type){
		.kind = D2C_STRUCT,
		.name = d2c_btf_add_identifier(lowering->lowered->names, name.text, name.length),
		.size = size,
	};
	if (!size)
		return;
	make_array(lowering, add_integer(lowering, 1, false), size, &array, &index);
	items[type->item_count++] =
		(struct d2c_item){ add_name(lowering, "bytes"),
				   d2c_graph_add(&lowering->extras, &array, &index), 0 };
}

static void lower_integer(struct lowering *lowering, d2c_id id, struct d2c_type *type,
			  struct d2c_item *items)
{
	if (is_integer_size(type->size)) {
		if (D2C_INT_BITS(type->detail) < type->size * 8 && !(type->flags & D2C_BOOL))
			lose(lowering, "integers widened to whole bytes", id, 0);
		*type = integer(type->name, type->size, type->flags);
	} else if (lowering->roles[id] & (USED | ELEMENT)) {
		lower_to_bytes(lowering, id, type, items);
	} else {
		/* clang makes these for location expressions. This is what pahole calls them. */
		*type = integer(add_name(lowering, "__SANITIZED_FAKE_INT__"), 4, type->flags);
	}
}

static bool can_write_float(const struct lowering *lowering, uint64_t size)
{
	return lowering->options->no_floats ? is_integer_size(size) : is_float_size(size);
}

static struct d2c_type real_float(const struct lowering *lowering, d2c_name name, uint64_t size)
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
static void lower_complex(struct lowering *lowering, d2c_id id, struct d2c_type *type,
			  struct d2c_item *items)
{
	uint64_t half = type->size / 2;
	const char *part_name =
		complex_part_name(d2c_graph_text(lowering->neutral, type->name), half);
	struct d2c_type part = real_float(lowering, add_name(lowering, part_name), half);
	d2c_id part_id = d2c_graph_add(&lowering->extras, &part, NULL);
	char name[64];

	lose(lowering, "complex types written as structs", id, 0);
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

/* An integer, a float or an opaque type. */
static void lower_base(struct lowering *lowering, d2c_id id, struct d2c_type *type,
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
static void lower_enum_to_integer(struct lowering *lowering, d2c_id id, struct d2c_type *type)
{
	bool is_signed = type->flags & D2C_SIGNED;

	lose(lowering, "enums written as integers", id, 0);
	if (type->name)
		*type = (struct d2c_type){
			.kind = D2C_TYPEDEF,
			.name = lower_name(lowering, type->name),
			.ref = add_integer(lowering, type->size, is_signed),
		};
	else
		*type = usual_integer(lowering, type->size, is_signed);
}

/* An ENUM is signed only if it has a negative value, whatever its underlying type. */
static void narrow_enumerators(struct lowering *lowering, d2c_id id, struct d2c_type *type,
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
			lose(lowering, "enumerators cut to 32 bits", id, originals[i].name);
		items[i].value = type->flags ? extended : low;
	}
}

static void lower_enum(struct lowering *lowering, d2c_id id, struct d2c_type *type,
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
	type->name = lower_name(lowering, type->name);
	type->item_count = limit_items(lowering, id, type->item_count);
	for (uint32_t i = 0; i < type->item_count; i++)
		items[i] = (struct d2c_item){ required_name(lowering, enumerators[i].name), 0,
					      enumerators[i].value };
	if (type->size == 8 && !lowering->options->no_enum64)
		type->flags = (type->flags & D2C_SIGNED) | D2C_FORMAT_FLAG;
	else
		narrow_enumerators(lowering, id, type, items);
}

/* Structs and unions. A member that BTF cannot hold is left out; the others keep their places. */

struct place {
	uint64_t offset;
	uint32_t index;
};

static const struct d2c_type *base_type(const struct lowering *lowering,
					const struct d2c_item *member)
{
	return d2c_graph_type(lowering->neutral, unalias(lowering, member->type));
}

static inline bool can_hold(const struct lowering *lowering, const struct d2c_type *type,
			    const struct d2c_item *member)
{
	uint64_t last = type->kind == D2C_UNION ? 0 : D2C_MIN(type->size * 8, UINT32_MAX);

	return d2c_member_offset(member) <= last && lowering->untagged[member->type] &&
	       (!d2c_member_width(member) || holds_bit_fields(base_type(lowering, member)));
}

/* C++ lets a bit-field be wider than its type; the rest is padding. */
static uint32_t value_width(const struct lowering *lowering, const struct d2c_item *member)
{
	uint64_t size = base_type(lowering, member)->size;

	return (uint32_t)D2C_MIN(d2c_member_width(member), size ? size * 8 : WIDEST_ENUM);
}

static bool is_regular(const struct lowering *lowering, const struct d2c_type *type,
		       const struct d2c_item *members)
{
	uint64_t previous = 0;

	for (uint32_t i = 0; i < type->item_count; i++) {
		if (d2c_member_offset(&members[i]) < previous ||
		    !can_hold(lowering, type, &members[i]))
			return false;
		previous = d2c_member_offset(&members[i]);
	}
	return type->item_count <= D2C_BTF_MAX_VLEN;
}

static int compare_places(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	return a->index < b->index ? -1 : a->index > b->index;
}

/* Lists the members that can be held, in order of offset, and returns their number. */
static uint32_t choose_members(struct lowering *lowering, d2c_id id, const struct d2c_type *type,
			       struct place *places)
{
	const struct d2c_item *members = d2c_graph_items(lowering->neutral, id);
	uint32_t count = 0;
	bool ordered = true;

	for (uint32_t i = 0; i < type->item_count; i++) {
		struct place place = { d2c_member_offset(&members[i]), i };

		if (!can_hold(lowering, type, &members[i])) {
			lose(lowering, "members left out", id, members[i].name);
			continue;
		}
		ordered &= !count || places[count - 1].offset <= place.offset;
		places[count++] = place;
	}
	if (!ordered) {
		lose(lowering, "structs with members sorted by offset", id, 0);
		qsort(places, count, sizeof(*places), compare_places);
	}
	return limit_items(lowering, id, count);
}

static void rearrange(struct lowering *lowering, d2c_id id, struct d2c_type *type,
		      struct d2c_item *items)
{
	const struct d2c_item *members = d2c_graph_items(lowering->neutral, id);
	struct place *places = malloc(type->item_count * sizeof(*places));
	bool ok = places;

	lowering->roles[id] |= REARRANGED;
	type->item_count = places ? choose_members(lowering, id, type, places) : 0;
	for (uint32_t i = 0; i < type->item_count; i++) {
		items[i] = members[places[i].index];
		ok &= d2c_map_set(&lowering->moved, moved_key(id, places[i].index + 1), i + 1);
	}
	lowering->extras.failed |= !ok;
	free(places);
}

/* The older way to state a bit-field, which leaves all 32 bits for the offset. */
static struct d2c_item with_width_in_type(struct lowering *lowering, d2c_id id,
					  const struct d2c_item *member)
{
	lose(lowering, "bit-fields given an integer type of their width", id, member->name);
	return (struct d2c_item){ lower_name(lowering, member->name),
				  add_narrow_integer(lowering, base_type(lowering, member),
						     d2c_member_width(member)),
				  d2c_member_offset(member) };
}

static void lower_aggregate(struct lowering *lowering, d2c_id id, struct d2c_type *type,
			    struct d2c_item *items)
{
	const struct d2c_item *members = d2c_graph_items(lowering->neutral, id);
	bool is_vast;

	if (type->flags & D2C_PARTIAL)
		lose(lowering, "structs without the members that C cannot say", id, 0);
	if (type->size > UINT32_MAX) {
		lose(lowering, "sizes cut to 32 bits", id, 0);
		type->size = UINT32_MAX;
	}
	if (!is_regular(lowering, type, members)) {
		rearrange(lowering, id, type, items);
		members = items;
	}
	is_vast = type->item_count &&
		  d2c_member_offset(&members[type->item_count - 1]) > D2C_BTF_MAX_FLAGGED_OFFSET;
	type->name = lower_name(lowering, type->name);
	type->flags = 0;
	for (uint32_t i = 0; i < type->item_count; i++) {
		struct d2c_item member = members[i];

		if (is_vast && d2c_member_width(&member)) {
			items[i] = with_width_in_type(lowering, id, &member);
			continue;
		}
		if (d2c_member_width(&member)) {
			type->flags = D2C_FORMAT_FLAG;
			member.value = d2c_member_value(d2c_member_offset(&member),
							value_width(lowering, &member));
		}
		items[i] = (struct d2c_item){ lower_name(lowering, member.name),
					      lower_edge(lowering, member.type), member.value };
	}
}

/* The other kinds, and the whole graph. */

/* The type of a variable or an element, which the kernel does not allow to be void. */
static d2c_id object_edge(struct lowering *lowering, d2c_id owner, d2c_id id)
{
	if (unalias(lowering, id))
		return lower_edge(lowering, id);
	lose(lowering, "void objects written as bytes", owner, 0);
	return add_integer(lowering, 1, false);
}

static void lower_array(struct lowering *lowering, d2c_id id, struct d2c_type *type,
			struct d2c_item *items)
{
	struct extent extent = extent_of(lowering, id);

	if (extent.length > UINT32_MAX)
		lose(lowering, "sizes cut to 32 bits", id, 0);
	make_array(lowering, object_edge(lowering, id, extent.element),
		   (uint32_t)D2C_MIN(extent.length, UINT32_MAX), type, items);
}

/* The kernel wants a name for every parameter of a function. */
static d2c_name name_parameter(struct lowering *lowering, uint32_t index)
{
	char text[16];

	snprintf(text, sizeof(text), "__arg%u", index);
	return add_name(lowering, text);
}

static void lower_prototype(struct lowering *lowering, d2c_id id, struct d2c_type *type,
			    struct d2c_item *items)
{
	const struct d2c_item *parameters = d2c_graph_items(lowering->neutral, id);

	type->ref = lower_edge(lowering, type->ref);
	type->item_count = limit_items(lowering, id, type->item_count);
	for (uint32_t i = 0; i < type->item_count; i++) {
		items[i] = (struct d2c_item){ lower_name(lowering, parameters[i].name),
					      lower_edge(lowering, parameters[i].type), 0 };
		if (type->flags & D2C_SIGNATURE && !items[i].name && items[i].type)
			items[i].name = name_parameter(lowering, i);
	}
	type->flags = 0;
}

/* For the kinds whose items have no names, and lead to records that have no tags. */
static void copy_items(struct lowering *lowering, d2c_id id, uint32_t count, struct d2c_item *items)
{
	const struct d2c_item *originals = d2c_graph_items(lowering->neutral, id);

	for (uint32_t i = 0; i < count; i++)
		items[i] = (struct d2c_item){ 0, lowering->untagged[originals[i].type],
					      originals[i].value };
}

/* Variables or sites that one record cannot hold go into more records of the same name. */
static void lower_section(struct lowering *lowering, d2c_id id, struct d2c_type *type,
			  struct d2c_item *items)
{
	struct d2c_name_entry name = d2c_names_entry(lowering->neutral->names, type->name);
	uint32_t most = type->kind == D2C_SITES ? D2C_ITEMS_PER_SITE * D2C_BTF_MAX_WIDE_VLEN
						: D2C_BTF_MAX_VLEN;
	uint32_t count = type->item_count;

	if (!d2c_btf_is_section_name(name.text, name.length))
		type->name = required_name(lowering, type->name);
	type->size = D2C_MIN(type->size, UINT32_MAX);
	copy_items(lowering, id, count, items);
	for (uint32_t done = most; done < count; done += type->item_count) {
		type->item_count = D2C_MIN(count - done, most);
		d2c_graph_add(&lowering->extras, type, items + done);
	}
	type->item_count = D2C_MIN(count, most);
}

static void lower_type(struct lowering *lowering, d2c_id id, struct d2c_type *type,
		       struct d2c_item *items)
{
	switch (type->kind) {
	case D2C_INT:
	case D2C_FLOAT:
	case D2C_OPAQUE:
		lower_base(lowering, id, type, items);
		break;
	case D2C_ENUM:
		lower_enum(lowering, id, type, items);
		break;
	case D2C_STRUCT:
	case D2C_UNION:
		lower_aggregate(lowering, id, type, items);
		break;
	case D2C_ARRAY:
		lower_array(lowering, id, type, items);
		break;
	case D2C_PROTO:
		lower_prototype(lowering, id, type, items);
		break;
	case D2C_SECTION:
	case D2C_SITES:
		lower_section(lowering, id, type, items);
		break;
	case D2C_LOCATION:
	case D2C_ARGUMENTS:
		type->item_count =
			D2C_MIN(type->item_count, D2C_BTF_MAX_VLEN); /* as its prototype */
		copy_items(lowering, id, type->item_count, items);
		break;
	case D2C_POINTER:
		type->name = 0;
		type->ref = lower_edge(lowering, type->ref);
		break;
	case D2C_VAR:
		type->name = required_name(lowering, type->name);
		type->ref = object_edge(lowering, id, type->ref);
		break;
	default:
		/* The tags under a qualifier or typedef go before it, at each of its uses. */
		type->name = d2c_is_qualifier(type->kind) ? 0 : required_name(lowering, type->name);
		type->ref = lowering->untagged[type->ref];
	}
}

/* Room is made beforehand, and nothing else is added to the graph meanwhile. */
static void lower_kept_types(struct lowering *lowering)
{
	struct d2c_graph *lowered = lowering->lowered;

	for (d2c_id id = 1; id < d2c_graph_end(lowering->neutral); id++) {
		struct d2c_type *type = &lowered->types.at[lowered->types.count];

		if (!(lowering->roles[id] & KEPT))
			continue;
		*type = *d2c_graph_type(lowering->neutral, id);
		lower_type(lowering, id, type, lowered->items.at + lowered->items.count);
		type->first_item = (uint32_t)lowered->items.count;
		lowered->items.count += type->item_count;
		lowered->types.count++;
	}
}

static bool can_be_tagged(const struct d2c_graph *lowered, d2c_id id, uint32_t component)
{
	const struct d2c_type *type = d2c_graph_type(lowered, id);

	if (type->kind == D2C_FUNC)
		return component <= d2c_graph_type(lowered, type->ref)->item_count;
	return (d2c_is_aggregate(type->kind) || type->kind == D2C_VAR ||
		type->kind == D2C_TYPEDEF) &&
	       component <= type->item_count;
}

static void lower_declaration_tag(struct lowering *lowering, d2c_id id)
{
	struct d2c_type tag = *d2c_graph_type(lowering->neutral, id);
	bool has_target = true;

	if (tag.detail && lowering->roles[tag.ref] & REARRANGED) {
		tag.detail = d2c_map_get(&lowering->moved, moved_key(tag.ref, tag.detail));
		has_target = tag.detail;
	}
	tag.ref = lowering->untagged[tag.ref];
	if (has_target && tag.name && can_be_tagged(lowering->lowered, tag.ref, tag.detail))
		d2c_graph_add(&lowering->extras, &tag, NULL);
	else
		lose(lowering, "declaration tags left out", id, 0);
}

static void lower_types(struct lowering *lowering)
{
	const struct d2c_graph *neutral = lowering->neutral, *extras = &lowering->extras;

	check_own_names(neutral->names, lowering->name_is_identifier);
	lower_kept_types(lowering);
	for (d2c_id id = 1; !lowering->options->no_decl_tags && id < d2c_graph_end(neutral); id++)
		if (!(lowering->roles[id] & KEPT) &&
		    d2c_graph_type(neutral, id)->kind == D2C_DECL_TAG)
			lower_declaration_tag(lowering, id);
	for (d2c_id id = extras->first; id < d2c_graph_end(extras); id++)
		d2c_graph_add(lowering->lowered, d2c_graph_type(extras, id),
			      d2c_graph_items(extras, id));
}

bool d2c_btf_lower(const struct d2c_graph *neutral, const struct d2c_btf_options *options,
		   const struct d2c_btf_checked_names *checked, struct d2c_graph *lowered,
		   struct d2c_losses *losses, struct d2c_error *err)
{
	struct lowering lowering = {
		.neutral = neutral,
		.options = options,
		.lowered = lowered,
		.losses = losses,
		.spare_items = neutral->types.count / 8 + 1, /* for the extras */
		.name_is_identifier = calloc(d2c_names_end(neutral->names), 1),
	};
	size_t types = neutral->types.count + 1;
	bool ok;

	d2c_graph_init(&lowering.extras, lowered->names, neutral->pointer_size);
	ok = lowering.name_is_identifier && plan(&lowering) &&
	     d2c_graph_reserve(lowered, types + types / 8,
			       neutral->items.count + lowering.spare_items);
	if (ok && checked)
		memcpy(lowering.name_is_identifier, checked->is_identifier, checked->end);
	if (ok)
		lower_types(&lowering);
	ok = (ok || d2c_fail_memory(err)) && d2c_graph_ok(&lowering.extras, err) &&
	     d2c_graph_ok(lowered, err);
	d2c_graph_free(&lowering.extras);
	d2c_map_free(&lowering.renamed);
	d2c_map_free(&lowering.moved);
	free(lowering.name_is_identifier);
	free_plan(&lowering);
	return ok;
}
