#include "inspect/show/alignment.h"

#include <stdlib.h>

enum {
	MAX_DEPTH = 256,
};

static uint32_t lowest_bit(uint64_t number)
{
	return (uint32_t)((number | D2C_MAX_ALIGNMENT) & -(number | D2C_MAX_ALIGNMENT));
}

static uint32_t largest_natural_alignment(const struct d2c_object *object, unsigned pointer_size)
{
	switch (object ? object->machine : EM_NONE) {
	case EM_AVR:
		return 1;
	case EM_68K:
	case EM_MSP430:
		return 2;
	case EM_386:
	case EM_SH:
		return 4;
	case EM_ARM:
	case EM_S390:
		return 8;
	default:
		return pointer_size == 2 ? 2 : 16;
	}
}

bool d2c_alignments_init(struct d2c_alignments *alignments, const struct d2c_catalog *catalog,
			 const struct d2c_declared *declared, const struct d2c_object *object,
			 struct d2c_error *err)
{
	const struct d2c_graph *graph = catalog->graph;

	*alignments = (struct d2c_alignments){
		catalog,
		declared,
		largest_natural_alignment(object, graph->pointer_size),
		calloc(d2c_graph_end(graph), sizeof(*alignments->of_type)),
		calloc(graph->items.count + 1, sizeof(*alignments->of_item)),
	};
	return (alignments->of_type && alignments->of_item) || d2c_fail_memory(err);
}

void d2c_alignments_free(struct d2c_alignments *alignments)
{
	free(alignments->of_type);
	free(alignments->of_item);
}

static struct d2c_alignment measure(const struct d2c_alignments *a, d2c_id id, unsigned depth);

/* 0 if there is none. */
static uint32_t stated_alignment(const struct d2c_alignments *a, d2c_id id)
{
	return a->declared ? a->declared->records[id].alignment : 0;
}

static void raise_to(struct d2c_alignment *alignment, uint32_t bytes)
{
	alignment->is_raised |= bytes > alignment->bytes;
	alignment->bytes = D2C_MAX(alignment->bytes, bytes);
}

/* Says whether the member lies where its type could not, as in a packed struct. */
static bool measure_member(const struct d2c_alignments *a, const struct d2c_type *owner,
			   uint32_t item, uint64_t end, unsigned depth)
{
	const struct d2c_item *member = &a->catalog->graph->items.at[item];
	uint64_t offset = d2c_member_offset(member);
	uint32_t most = lowest_bit(owner->size | offset / 8), by_type;
	struct d2c_alignment *own = &a->of_item[item];

	*own = measure(a, member->type, depth + 1);
	by_type = own->bytes;
	own->is_raised = own->is_fixed = false;
	own->bytes = D2C_MIN(by_type, d2c_member_width(member) ? lowest_bit(owner->size) : most);
	if (a->declared)
		raise_to(own, D2C_MIN(a->declared->item_alignments[item], most));
	if (d2c_place_after(end, d2c_extent_of(a, member)) < offset) {
		raise_to(own, most);
		own->is_guessed = true;
	}
	return own->bytes < by_type;
}

static struct d2c_alignment measure_members(const struct d2c_alignments *a, d2c_id id,
					    unsigned depth)
{
	const struct d2c_type *type = d2c_graph_type(a->catalog->graph, id);
	const struct d2c_item *members = d2c_graph_items(a->catalog->graph, id);
	struct d2c_alignment all = { 1, .is_fixed = type->kind == D2C_UNION ||
						    type->flags & D2C_PARTIAL };
	uint64_t end = 0, used = 0, size = d2c_bits_of(type->size);
	bool is_packed = false;

	for (uint32_t i = 0; i < type->item_count; i++) {
		const struct d2c_alignment *own = &a->of_item[type->first_item + i];
		uint64_t offset = d2c_member_offset(&members[i]);
		struct d2c_extent extent;

		is_packed |= measure_member(a, type, type->first_item + i, end, depth);
		extent = d2c_extent_of(a, &members[i]);
		all.is_fixed |=
			d2c_place_after(end, extent) != offset || offset + extent.bits > size;
		all.is_guessed |= own->is_guessed;
		all.bytes = D2C_MAX(all.bytes, own->bytes);
		end = D2C_MAX(end, offset + extent.bits);
		used += extent.bits;
	}
	if (is_packed && type->kind == D2C_STRUCT && used == size)
		all.bytes = 1;
	raise_to(&all, D2C_MIN(stated_alignment(a, id), lowest_bit(type->size)));
	if (type->item_count && d2c_align_up(end, 8 * (uint64_t)all.bytes) < size) {
		raise_to(&all, lowest_bit(type->size));
		all.is_guessed = true;
		all.is_fixed |= d2c_align_up(end, 8 * (uint64_t)all.bytes) < size;
	}
	return all;
}

static struct d2c_alignment measure(const struct d2c_alignments *a, d2c_id id, unsigned depth)
{
	const struct d2c_type *type = d2c_graph_type(a->catalog->graph, id);
	uint64_t size = a->catalog->entries[id].size;
	struct d2c_alignment *own = &a->of_type[id];
	uint32_t stated = stated_alignment(a, id);

	if (own->bytes)
		return *own;
	/* This stands for a type that embeds itself, or nests without end. */
	*own = (struct d2c_alignment){ lowest_bit(size), .is_guessed = true, .is_fixed = true };
	if (depth > MAX_DEPTH)
		return *own;
	if (d2c_is_aggregate(type->kind))
		return *own = measure_members(a, id, depth);
	if (type->kind == D2C_FLOAT && type->detail == D2C_FLOAT_COMPLEX)
		size /= 2;
	if (d2c_is_alias(type->kind) || type->kind == D2C_ARRAY)
		*own = measure(a, type->ref, depth + 1);
	else
		*own = (struct d2c_alignment){ .bytes = size ? D2C_MIN(lowest_bit(size), a->most)
							     : 1 };
	own->bytes = stated ? stated : own->bytes;
	return *own;
}

struct d2c_alignment d2c_alignment_of(const struct d2c_alignments *alignments, d2c_id id)
{
	return measure(alignments, id, 0);
}
