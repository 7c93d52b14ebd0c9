#include "graph/misfits.h"

#include "graph/chains.h"

#include <stdio.h>
#include <stdlib.h>

/* So large that any member passes the end, and so small that sums of bits do not overflow. */
#define VAST (UINT64_C(1) << 58)

/* What a member of some type embeds. */
struct extent {
	uint64_t size;
	d2c_id core; /* under aliases and arrays */
};

/* By id, for free(). NULL without memory. */
static struct extent *measure(const struct d2c_graph *graph)
{
	struct extent *extents = calloc(d2c_graph_end(graph), sizeof(*extents));
	d2c_id *links = extents ? d2c_graph_chain_order(graph) : NULL;

	if (!links) {
		free(extents);
		return NULL;
	}
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = &graph->types.at[id - 1];

		extents[id].core = id;
		extents[id].size =
			type->kind == D2C_POINTER ? graph->pointer_size : D2C_MIN(type->size, VAST);
	}
	for (const d2c_id *link = links; *link; link++) {
		const struct d2c_type *type = d2c_graph_type(graph, *link);
		struct extent *extent = &extents[*link];

		*extent = extents[type->ref];
		if (type->kind == D2C_ARRAY &&
		    (__builtin_mul_overflow(extent->size, type->size, &extent->size) ||
		     extent->size > VAST))
			extent->size = VAST;
	}
	free(links);
	return extents;
}

/* As far as its own record tells. C++ lays one anywhere. */
static bool is_empty_class(const struct d2c_type *type)
{
	return d2c_is_aggregate(type->kind) && type->size <= 1;
}

/* Whether the type is a class behind whose data, at that bit, C++ may lay another member. */
static bool may_be_tail_padding(const struct d2c_graph *graph, d2c_id id, uint64_t offset)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const struct d2c_item *last;

	if (!d2c_is_aggregate(type->kind) || !type->item_count)
		return d2c_is_aggregate(type->kind);
	last = d2c_graph_items(graph, id) + type->item_count - 1;
	return d2c_member_offset(last) < offset ||
	       is_empty_class(d2c_graph_type(graph, last->type));
}

/* `room` is the bits up to the next member. */
static bool may_overlap(const struct d2c_graph *graph, const struct extent *extents,
			const struct d2c_item *member, uint64_t room)
{
	const struct extent *own = &extents[member->type], *next = &extents[member[1].type];

	return !next->size || is_empty_class(d2c_graph_type(graph, next->core)) ||
	       (d2c_graph_type(graph, own->core)->size == own->size &&
		may_be_tail_padding(graph, own->core, room));
}

static uint64_t end_of(const struct extent *extents, const struct d2c_item *member)
{
	uint64_t width = d2c_member_width(member);

	return d2c_member_offset(member) + (width ? width : 8 * extents[member->type].size);
}

/* The bit that a member must not pass. */
static inline uint64_t limit_of(const struct d2c_graph *graph, const struct extent *extents,
				d2c_id id, const struct d2c_item *member, bool is_last)
{
	uint64_t start = d2c_member_offset(member), limit = 8 * extents[id].size;
	uint64_t next = is_last ? start : d2c_member_offset(member + 1);

	if (((start < next) & (next < end_of(extents, member))) &&
	    !may_overlap(graph, extents, member, next - start))
		return D2C_MIN(limit, next);
	return limit;
}

/* clang's __ptr32 halves a pointer without a word. Anything else gets all the room there is. */
static struct d2c_type stand_in(const struct d2c_graph *graph, d2c_id owner,
				const struct d2c_item *member, struct extent extent, uint64_t room)
{
	char name[256];

	if (d2c_graph_type(graph, extent.core)->kind == D2C_POINTER && extent.size / 2 <= room) {
		room = extent.size / 2;
		if (extent.size == graph->pointer_size)
			return d2c_odd_pointer(graph->names, room);
	}
	snprintf(name, sizeof(name), "misfit_%s_%s",
		 d2c_graph_text(graph, d2c_graph_type(graph, owner)->name),
		 d2c_graph_text(graph, member->name));
	return (struct d2c_type){ D2C_OPAQUE, .name = d2c_names_add(graph->names, name),
				  .size = room };
}

/* Stand-ins have no extents, but a member is not looked at again once it has one. */
static void fit_members(struct d2c_graph *graph, const struct extent *extents, d2c_id id)
{
	const struct d2c_type type = graph->types.at[id - 1];

	for (uint32_t i = 0; i < type.item_count; i++) {
		struct d2c_item *member = &graph->items.at[type.first_item + i];
		uint64_t start = d2c_member_offset(member), width = d2c_member_width(member);
		uint64_t limit = limit_of(graph, extents, id, member, i + 1 == type.item_count);
		struct d2c_type opaque;
		d2c_id replacement;

		if (end_of(extents, member) <= limit)
			continue;
		if (width || start > limit || start % 8) {
			graph->types.at[id - 1].item_count = i;
			graph->types.at[id - 1].flags |= D2C_PARTIAL;
			return;
		}
		opaque = stand_in(graph, id, member, extents[member->type], (limit - start) / 8);
		replacement = d2c_graph_add(graph, &opaque, NULL);
		graph->items.at[type.first_item + i].type = replacement;
	}
}

bool d2c_replace_misfits(struct d2c_graph *graph, struct d2c_error *err)
{
	struct extent *extents = measure(graph);
	d2c_id end = d2c_graph_end(graph);

	if (!extents)
		return d2c_fail_memory(err);
	for (d2c_id id = 1; id < end; id++)
		if (d2c_is_aggregate(graph->types.at[id - 1].kind))
			fit_members(graph, extents, id);
	free(extents);
	return d2c_graph_ok(graph, err);
}

/* Other tools give a base class no name, and a bare container may not tell a pointer's size. */
static bool check_members(const struct d2c_graph *graph, const struct extent *extents,
			  d2c_id first_own, bool knows_pointers, d2c_id id, struct d2c_error *err)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);

	for (uint32_t i = 0; i < type->item_count; i++) {
		const struct d2c_item *member = d2c_graph_items(graph, id) + i;
		d2c_id core = extents[member->type].core;

		if (core < first_own && member->name && !d2c_member_width(member) &&
		    (knows_pointers || d2c_graph_type(graph, core)->kind != D2C_POINTER) &&
		    end_of(extents, member) >
			    limit_of(graph, extents, id, member, i + 1 == type->item_count))
			return d2c_fail_as(
				err, D2C_ERROR_WRONG_PARENT,
				"wrong parent: %s %s: member %s is too large for its place",
				d2c_kind_name(type->kind),
				type->name ? d2c_graph_text(graph, type->name) : "{...}",
				d2c_graph_text(graph, member->name));
	}
	return true;
}

bool d2c_check_fit_of_parent(const struct d2c_graph *graph, d2c_id first_own, struct d2c_error *err)
{
	bool knows_pointers = d2c_graph_implied_pointer_size(graph) == graph->pointer_size;
	struct extent *extents = measure(graph);
	bool ok = extents || d2c_fail_memory(err);

	for (d2c_id id = first_own; ok && id < d2c_graph_end(graph); id++)
		if (d2c_is_aggregate(d2c_graph_type(graph, id)->kind))
			ok = check_members(graph, extents, first_own, knows_pointers, id, err);
	free(extents);
	return ok;
}
