#include "inspect/show/reorder.h"

#include "inspect/select.h"

#include <stdio.h>
#include <stdlib.h>

enum {
	MAX_SEARCHED_MEMBERS = 12,
	/* So far ahead a member is looked for that fills a gap, which keeps the time linear. */
	LOOKAHEAD = 512,
	MAX_COPIES = 256,
};

static uint64_t end_after(uint64_t end, const struct d2c_placed_member *member)
{
	return d2c_place_after(end, member->extent) + member->extent.bits;
}

static uint64_t place_all(struct d2c_placed_member *members, size_t count, uint64_t end)
{
	for (size_t i = 0; i < count; i++) {
		members[i].offset = d2c_place_after(end, members[i].extent);
		end = members[i].offset + members[i].extent.bits;
	}
	return end;
}

static uint64_t sum_of_bits(const struct d2c_placed_member *members, size_t count)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += members[i].extent.bits;
	return sum;
}

/* The most aligned first, and bit-fields last. */
static int compare_members(const void *left, const void *right)
{
	const struct d2c_placed_member *a = left, *b = right;
	uint64_t first = a->extent.unit ? 0 : a->extent.alignment;
	uint64_t second = b->extent.unit ? 0 : b->extent.alignment;

	if (first != second)
		return first > second ? -1 : 1;
	return (a->index > b->index) - (a->index < b->index);
}

static int compare_indexes(const void *left, const void *right)
{
	const struct d2c_placed_member *a = left, *b = right;

	return (a->index > b->index) - (a->index < b->index);
}

/* Before a member that would leave a gap goes the first later one that fits in it. */
static void fill_gaps(struct d2c_placed_member *members, size_t count, uint64_t end)
{
	for (size_t i = 0; i < count; end = end_after(end, &members[i++])) {
		uint64_t start = d2c_place_after(end, members[i].extent), least_gap = start - end;
		struct d2c_placed_member filler;
		size_t best = i;

		for (size_t j = i + 1; least_gap && j < D2C_MIN(count, i + LOOKAHEAD); j++) {
			uint64_t gap = d2c_place_after(end, members[j].extent) - end;

			if (gap < least_gap && end_after(end, &members[j]) <= start) {
				least_gap = gap;
				best = j;
			}
		}
		filler = members[best];
		memmove(members + i + 1, members + i, (best - i) * sizeof(*members));
		members[i] = filler;
	}
}

/* An earlier end never hurts what follows, so the best end of each subset is all that counts. */
static void search(struct d2c_placed_member *members, size_t count, uint64_t start)
{
	struct d2c_placed_member old[MAX_SEARCHED_MEMBERS];
	uint64_t ends[1 << MAX_SEARCHED_MEMBERS];
	uint8_t last[1 << MAX_SEARCHED_MEMBERS] = { 0 };
	unsigned all = (1U << count) - 1;

	memcpy(old, members, count * sizeof(*members));
	ends[0] = start;
	for (unsigned set = 1; set <= all; set++) {
		ends[set] = UINT64_MAX;
		for (unsigned rest = set; rest; rest &= rest - 1) {
			int i = __builtin_ctz(rest);
			uint64_t end = end_after(ends[set ^ 1U << i], &old[i]);

			if (end <= ends[set]) {
				ends[set] = end;
				last[set] = (uint8_t)i;
			}
		}
	}
	for (unsigned set = all; set; set ^= 1U << last[set])
		members[--count] = old[last[set]];
}

/* Gives the end of the run. No order is searched for that cannot save a `step` of bits. */
static uint64_t order_run(struct d2c_placed_member *members, size_t count, uint64_t start,
			  uint64_t step)
{
	uint64_t old_end = place_all(members, count, start), end;
	uint64_t least = d2c_align_up(start + sum_of_bits(members, count), step);

	if (old_end <= least)
		return old_end;
	qsort(members, count, sizeof(*members), compare_members);
	fill_gaps(members, count, start);
	if (count <= MAX_SEARCHED_MEMBERS && place_all(members, count, start) > least)
		search(members, count, start);
	end = place_all(members, count, start);
	if (end >= old_end)
		qsort(members, count, sizeof(*members), compare_indexes);
	return place_all(members, count, start);
}

static bool stays(const struct d2c_reordering *r, const struct d2c_item *member, bool is_last)
{
	const struct d2c_catalog *catalog = r->alignments.catalog;
	struct d2c_extent extent = d2c_extent_of(&r->alignments, member);

	return d2c_is_base_class(catalog->graph, member) ||
	       d2c_is_vtable_pointer(catalog->graph, member) ||
	       (is_last && d2c_is_flexible(catalog, member->type)) ||
	       (!extent.bits &&
		(extent.alignment > 8 || d2c_bare_type(catalog, member->type)->kind == D2C_ARRAY));
}

static bool keep_order(struct d2c_reordering *r, d2c_id layout)
{
	const struct d2c_type *type = d2c_graph_type(r->alignments.catalog->graph, layout);
	const struct d2c_item *members = d2c_graph_items(r->alignments.catalog->graph, layout);

	r->size = type->size;
	r->members.count = 0;
	for (uint32_t i = 0; i < type->item_count; i++)
		if (!D2C_PUSH(&r->members, (struct d2c_placed_member){
						   d2c_extent_of(&r->alignments, &members[i]),
						   d2c_member_offset(&members[i]), i }))
			return false;
	return true;
}

bool d2c_reorder(struct d2c_reordering *r, d2c_id layout, struct d2c_error *err)
{
	const struct d2c_item *members = d2c_graph_items(r->alignments.catalog->graph, layout);
	struct d2c_alignment alignment = d2c_alignment_of(&r->alignments, layout);
	uint64_t end = 0, step = 8 * (uint64_t)alignment.bytes;
	size_t count, first = 0;

	r->is_guessed = alignment.is_guessed;
	if (!keep_order(r, layout))
		return d2c_fail_memory(err);
	count = r->members.count;
	if (alignment.is_fixed || !count ||
	    d2c_align_up(sum_of_bits(r->members.at, count), step) / 8 >= r->size)
		return true;
	for (size_t i = 0; i < count; i++) {
		if (!stays(r, &members[i], i + 1 == count))
			continue;
		end = order_run(r->members.at + first, i - first, end,
				r->members.at[i].extent.alignment);
		end = place_all(r->members.at + i, 1, end);
		first = i + 1;
	}
	end = d2c_align_up(order_run(r->members.at + first, count - first, end, step), step);
	if (end / 8 >= r->size)
		return keep_order(r, layout) || d2c_fail_memory(err);
	r->size = end / 8;
	return true;
}

static void add_attribute(struct d2c_graph *graph, d2c_id target, uint32_t component,
			  struct d2c_alignment alignment)
{
	struct d2c_type tag = { D2C_DECL_TAG, D2C_ATTRIBUTE, .ref = target, .detail = component };
	char text[32];

	if (!alignment.is_raised)
		return;
	snprintf(text, sizeof(text), "aligned(%u)", alignment.bytes);
	tag.name = d2c_names_add(graph->names, text);
	d2c_graph_add(graph, &tag, NULL);
}

static void copy_tags(const struct d2c_catalog *catalog, struct d2c_graph *graph, d2c_id from,
		      uint32_t old_component, d2c_id to, uint32_t component)
{
	for (d2c_id id = d2c_catalog_tag(catalog, from, old_component); id;
	     id = catalog->entries[id].next) {
		struct d2c_type tag = *d2c_graph_type(graph, id);

		tag.ref = to;
		tag.detail = component;
		d2c_graph_add(graph, &tag, NULL);
	}
}

/*
 * Anonymous members are printed in place, so they too are copied, to get their attributes. `order`
 * is NULL for them.
 */
static d2c_id copy_layout(const struct d2c_alignments *a, struct d2c_graph *graph, d2c_id layout,
			  const struct d2c_reordering *order, unsigned *copies)
{
	struct d2c_type type = *d2c_graph_type(graph, layout);
	uint32_t first_item = type.first_item;
	d2c_id copy;

	type.size = order ? order->size : type.size;
	copy = d2c_graph_add(graph, &type, NULL);
	for (uint32_t i = 0; copy && i < type.item_count; i++) {
		uint32_t index = order ? order->members.at[i].index : i;
		struct d2c_item member = graph->items.at[first_item + index];
		const struct d2c_type *inner = d2c_graph_type(graph, member.type);

		if (order)
			member.value = d2c_member_value(order->members.at[i].offset,
							d2c_member_width(&member));
		if (d2c_is_aggregate(inner->kind) && !inner->name && ++*copies < MAX_COPIES)
			member.type = copy_layout(a, graph, member.type, NULL, copies);
		graph->items.at[d2c_graph_type(graph, copy)->first_item + i] = member;
		copy_tags(a->catalog, graph, layout, index + 1, copy, i + 1);
		add_attribute(graph, copy, i + 1, a->of_item[first_item + index]);
	}
	copy_tags(a->catalog, graph, layout, 0, copy, 0);
	add_attribute(graph, copy, 0, a->of_type[layout]);
	return copy;
}

d2c_id d2c_add_reordered(const struct d2c_reordering *reordering, struct d2c_graph *graph,
			 d2c_id record)
{
	d2c_id layout = d2c_layout_behind(reordering->alignments.catalog, record);
	struct d2c_type outer = *d2c_graph_type(graph, record);
	unsigned copies = 0;

	outer.ref = copy_layout(&reordering->alignments, graph, layout, reordering, &copies);
	return d2c_graph_type(graph, layout)->name || record == layout
		       ? outer.ref
		       : d2c_graph_add(graph, &outer, NULL);
}

void d2c_reordering_free(struct d2c_reordering *reordering)
{
	d2c_alignments_free(&reordering->alignments);
	free(reordering->members.at);
}
