#include "format/ctf_family/raise.h"

#include "format/ctf_family/kinds.h"
#include "graph/chains.h"
#include "graph/integers.h"
#include "support/map.h"

#include <stdlib.h>
#include <string.h>

#define FREEBSD_SUFFIX " bitfield"

struct fate {
	d2c_id id;	   /* in the raised graph; for a bit-field, that of its base type */
	bool is_target;	   /* some record's `ref` leads to it */
	bool is_bit_field; /* and so has no record of its own */
	bool is_kept;
};

struct raising {
	const struct d2c_graph *stored;
	struct d2c_graph *raised;
	struct fate *fates;   /* by stored id */
	struct d2c_map bases; /* the raised ids of integers and enums, by base_key() */
	/* Base types that only bit-fields had. They follow all others, from `first_extra` on. */
	D2C_ARRAY(struct d2c_type) extras;
	d2c_id first_extra;
	d2c_id *bare; /* by stored id: the type under its aliases, once that is needed */
};

/* CTF has a signed _Bool. */
static uint16_t integer_flags(const struct d2c_type *integer)
{
	return integer->flags & D2C_BOOL ? integer->flags & ~D2C_SIGNED : integer->flags;
}

static uint64_t base_key(unsigned kind, unsigned flags, d2c_name name)
{
	return (uint64_t)name << 32 | kind << 16 | (flags & D2C_SIGNED);
}

/* illumos says so in the name; FreeBSD only by a width that is not the size. */
static bool looks_like_bit_field(const struct d2c_type *integer, const char *name)
{
	if (!D2C_INT_BITS(integer->detail))
		return false;
	return d2c_ctf_width_suffix(name) || strstr(name, FREEBSD_SUFFIX) ||
	       (integer->detail != 8 * integer->size && !strstr(name, "_BitInt"));
}

static void remember_base(struct raising *r, const struct d2c_type *type, d2c_id id)
{
	uint32_t *base = d2c_map_slot(
		&r->bases,
		base_key(type->kind, type->kind == D2C_INT ? integer_flags(type) : 0, type->name));

	/* As a lookup by name would: the first integer, the last enum. */
	if (!base)
		r->raised->failed = true;
	else if (!*base || type->kind == D2C_ENUM)
		*base = id;
}

static void number_types(struct raising *r, d2c_id *first_own)
{
	d2c_id end = d2c_graph_end(r->stored), next = 1;

	for (d2c_id id = 1; id < end; id++)
		r->fates[d2c_graph_type(r->stored, id)->ref].is_target = true;
	*first_own = 1;
	for (d2c_id id = 1; id < end; id++) {
		const struct d2c_type *type = d2c_graph_type(r->stored, id);
		const char *name =
			type->kind == D2C_INT ? d2c_graph_text(r->stored, type->name) : "";
		struct fate *fate = &r->fates[id];

		if ((type->kind == D2C_OPAQUE && !type->name) || strcmp(name, "void") == 0)
			continue;
		/* A member's width can stand in for a narrow integer, but not under a typedef. */
		fate->is_bit_field = !fate->is_target &&
				     (type->kind == D2C_INT ? looks_like_bit_field(type, name)
							    : d2c_ctf_is_slice(type));
		fate->is_kept = !fate->is_bit_field;
		if (!fate->is_kept)
			continue;
		fate->id = next++;
		if (id < r->stored->first)
			*first_own = next;
		if (type->kind == D2C_ENUM ||
		    (type->kind == D2C_INT && type->detail == 8 * type->size))
			remember_base(r, type, fate->id);
	}
	r->first_extra = next;
}

static d2c_id make_base(struct raising *r, const struct d2c_type *field, d2c_name name)
{
	struct d2c_type base = { .kind = D2C_INT, .flags = integer_flags(field), .name = name };
	d2c_id id = r->first_extra + (d2c_id)r->extras.count;

	base.size =
		d2c_usual_integer_size(d2c_graph_text(r->raised, name), r->raised->pointer_size);
	base.size = D2C_MAX(base.size, 1);
	while (base.size < 16 &&
	       (base.size < field->size || 8 * base.size < D2C_INT_BITS(field->detail)))
		base.size *= 2;
	base.detail = 8 * (uint32_t)base.size;
	if (!D2C_PUSH(&r->extras, base))
		r->raised->failed = true;
	remember_base(r, &base, id);
	return id;
}

static d2c_id find_base(struct raising *r, const struct d2c_type *field)
{
	const char *text = d2c_graph_text(r->stored, field->name);
	const char *suffix = d2c_ctf_width_suffix(text);
	d2c_name name = field->name;
	d2c_id id;

	if (d2c_ctf_is_slice(field))
		return r->fates[field->ref].id;
	if (!suffix)
		suffix = strstr(text, FREEBSD_SUFFIX);
	if (suffix)
		name = d2c_names_add_bytes(r->raised->names, text, (size_t)(suffix - text));
	id = d2c_map_get(&r->bases, base_key(D2C_INT, integer_flags(field), name));
	if (!id)
		id = d2c_map_get(&r->bases, base_key(D2C_ENUM, 0, name));
	return id ? id : make_base(r, field, name);
}

static void raise_items(const struct raising *r, unsigned kind, struct d2c_item *items,
			uint32_t count)
{
	for (struct d2c_item *item = items; item < items + count; item++) {
		const struct fate *fate = &r->fates[item->type];

		if (fate->is_bit_field && d2c_is_aggregate(kind)) {
			uint32_t detail = d2c_graph_type(r->stored, item->type)->detail;

			item->value = d2c_member_value((item->value + D2C_INT_SHIFT(detail)) &
							       D2C_MAX_MEMBER_OFFSET,
						       D2C_INT_BITS(detail));
		}
		item->type = fate->id;
	}
}

static bool has_negative(const struct d2c_item *enumerators, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if ((int64_t)enumerators[i].value < 0)
			return true;
	return false;
}

/* For a slice that no member's width can stand in for. */
static struct d2c_type narrow_integer(struct raising *r, const struct d2c_type *slice)
{
	const struct d2c_type *base;

	if (!r->bare)
		r->bare = d2c_graph_unalias_all(r->stored);
	r->raised->failed |= !r->bare;
	base = d2c_graph_type(r->stored, r->bare ? r->bare[slice->ref] : 0);
	return (struct d2c_type){ .kind = D2C_INT,
				  .flags = base->flags,
				  .name = base->name,
				  .detail = slice->detail,
				  .size = base->size };
}

static void raise_type(struct raising *r, d2c_id id)
{
	struct d2c_type type = *d2c_graph_type(r->stored, id);
	const struct d2c_item *items = d2c_graph_items(r->stored, id);
	struct d2c_graph *raised = r->raised;

	if (d2c_ctf_is_slice(&type))
		type = narrow_integer(r, &type);
	type.ref = r->fates[type.ref].id;
	if (type.kind == D2C_INT)
		type.flags = integer_flags(&type);
	else if (type.kind == D2C_ENUM && !has_negative(items, type.item_count))
		type.flags = 0;
	else if (type.kind == D2C_ARRAY)
		type.item_count = 0;
	/* A last parameter of type void would come to mean "...". */
	if (type.kind == D2C_PROTO && type.item_count && items[type.item_count - 1].type &&
	    !r->fates[items[type.item_count - 1].type].id)
		type.item_count--;
	if (d2c_graph_add(raised, &type, items) && type.item_count)
		raise_items(r, type.kind, raised->items.at + raised->items.count - type.item_count,
			    type.item_count);
}

bool d2c_ctf_raise(const struct d2c_graph *stored, struct d2c_roots roots, struct d2c_graph *raised,
		   d2c_id *first_own, struct d2c_error *err)
{
	d2c_id end = d2c_graph_end(stored);
	struct raising r = { .stored = stored,
			     .raised = raised,
			     .fates = calloc(end, sizeof(*r.fates)) };

	d2c_graph_init(raised, stored->names, stored->pointer_size);
	if (!r.fates)
		return d2c_fail_memory(err);
	number_types(&r, first_own);
	for (d2c_id id = 1; id < end; id++)
		if (r.fates[id].is_bit_field)
			r.fates[id].id = find_base(&r, d2c_graph_type(stored, id));
	d2c_graph_reserve(raised, r.first_extra + r.extras.count,
			  stored->items.count + (stored->parent ? stored->parent->items.count : 0));
	for (d2c_id id = 1; id < end; id++)
		if (r.fates[id].is_kept)
			raise_type(&r, id);
	for (size_t i = 0; i < r.extras.count; i++)
		d2c_graph_add(raised, &r.extras.at[i], NULL);
	for (size_t i = 0; i < roots.count; i++)
		roots.at[i] = r.fates[roots.at[i]].id;
	free(r.fates);
	free(r.bare);
	free(r.extras.at);
	d2c_map_free(&r.bases);
	return d2c_graph_ok(raised, err);
}
