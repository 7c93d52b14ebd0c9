#include "inspect/diff/compare.h"

#include "graph/declare.h"
#include "graph/record.h"
#include "inspect/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
	MAX_DEPTH = 32,
	MAX_OPENED_MEMBERS = 1 << 16,
	MAX_STEPS = 128,
	MAX_COMPARED_TAGS = 64,
	/* So many changes to anonymous types are told again for further users. */
	MAX_RETOLD = 1 << 16,
	MAX_RETOLD_PER_SUBJECT = 8,
};

static const struct d2c_type *paired_type(const struct d2c_comparer *c, struct d2c_diff_pair pair,
					  unsigned side)
{
	return d2c_graph_type(c->sides[side].graph, pair.ids[side]);
}

/* Moves the text into the changes' arena. NULL if it is empty. */
static const char *keep(struct d2c_comparer *c, struct d2c_buffer *text)
{
	const char *kept = NULL;

	if (text->size) {
		kept = d2c_arena_copy_text(&c->changes->texts, d2c_buffer_text(text),
					   text->failed ? 0 : text->size);
		c->failed |= !kept || text->failed;
	}
	text->size = 0;
	return kept;
}

/* Either side will do, since the enumerator or the kind that was named may be new, or gone. */
static bool is_wanted(const struct d2c_comparer *c, struct d2c_diff_pair pair, bool or_reached)
{
	for (unsigned s = 0; s < 2; s++) {
		const struct d2c_twins *twins =
			d2c_twins_of(c->comparison, &c->sides[s], pair.ids[s]);

		if (twins->is_named || (or_reached && twins->is_reached))
			return true;
	}
	return false;
}

void d2c_begin_subject(struct d2c_comparer *c, unsigned kind, const char *name, const char *path)
{
	c->subject =
		(struct d2c_change){ .kind = kind, .name = d2c_changes_keep(c->changes, name) };
	c->failed |= !c->subject.name;
	c->subject_number++;
	c->shifted_members = c->shifted_enumerators = 0;
	c->path.size = 0;
	d2c_put_text(&c->path, path);
}

/* Makes two definitions the subject; one id may be 0. False if the patterns leave it out. */
static bool begin_definitions(struct d2c_comparer *c, struct d2c_diff_pair pair)
{
	unsigned s = pair.ids[0] ? 0 : 1;
	const struct d2c_diff_side *side = &c->sides[s];
	d2c_id id = pair.ids[s];
	const struct d2c_type *type = d2c_graph_type(side->graph, id);
	bool named_by_item = !type->name && type->item_count;
	d2c_name name = named_by_item ? d2c_graph_items(side->graph, id)[0].name : type->name;
	const char *text = d2c_graph_text(side->graph, name);

	if (c->comparison->options->patterns && !is_wanted(c, pair, true))
		return false;
	d2c_put_format(&c->path, type->name ? "%s" : "{%s, ...}", text);
	d2c_begin_subject(c, type->kind, d2c_buffer_text(&c->path), "");
	return c->subject.name != NULL;
}

/* Records a change, which takes the two texts. It is to `enumerator`, or else to `path`. */
static void note_change(struct d2c_comparer *c, enum d2c_verb verb, const char *enumerator)
{
	struct d2c_change change = c->subject;
	struct d2c_buffer *text = &c->texts[0];

	change.verb = verb;
	/* Unless note_effects() finds that it has moved something. */
	change.is_compatible = c->comparison->options->abi &&
			       (verb == D2C_VERB_RENAMED ||
				(verb == D2C_VERB_ADDED && (enumerator || change.only_in)));
	change.sequence = c->changes->list.count;
	change.from = keep(c, &c->texts[0]);
	change.to = keep(c, &c->texts[1]);
	if (enumerator)
		d2c_put_format(text, "enumerator %s", enumerator);
	else
		d2c_put_bytes(text, c->path.data, c->path.size);
	change.part = keep(c, text);
	c->failed |= !D2C_PUSH(&c->changes->list, change);
}

void d2c_note_figures(struct d2c_comparer *c, enum d2c_verb verb, uint64_t from, uint64_t to)
{
	if (from == to)
		return;
	d2c_put_format(&c->texts[0], "%" PRIu64, from);
	d2c_put_format(&c->texts[1], "%" PRIu64, to);
	note_change(c, verb, NULL);
}

void d2c_note_words(struct d2c_comparer *c, enum d2c_verb verb, const char *from, const char *to)
{
	if (strcmp(from, to) == 0)
		return;
	d2c_put_text(&c->texts[0], from);
	d2c_put_text(&c->texts[1], to);
	note_change(c, verb, NULL);
}

static void put_shifted(struct d2c_buffer *out, uint64_t count, const char *what)
{
	if (count)
		d2c_put_format(out, "%s%" PRIu64 " %s%s shifted", out->size ? ", " : "", count,
			       what, d2c_plural(count));
}

/* Ends a subject with what its changes, from position `first` on, did to its size and items. */
static void note_effects(struct d2c_comparer *c, struct d2c_diff_pair pair, size_t first)
{
	uint64_t from = c->sides[0].catalog.entries[pair.ids[0]].size;
	uint64_t to = c->sides[1].catalog.entries[pair.ids[1]].size;
	struct d2c_buffer *effect = &c->texts[1];
	struct d2c_change *last;

	if (c->changes->list.count == first && !c->are_compatible && is_wanted(c, pair, false) &&
	    (from != to || c->shifted_members))
		note_change(c, D2C_VERB_CHANGED_WITHIN, NULL);
	if (c->changes->list.count == first)
		return;
	last = &c->changes->list.at[c->changes->list.count - 1];
	if (from != to && (last->part || last->verb != D2C_VERB_CHANGED_SIZE))
		d2c_put_format(effect, "size %" PRIu64 " -> %" PRIu64, from, to);
	put_shifted(effect, c->shifted_members, "member");
	put_shifted(effect, c->shifted_enumerators, "enumerator");
	last->effect = keep(c, effect);
	for (size_t i = first; last->effect && i < c->changes->list.count; i++)
		if (c->changes->list.at[i].verb == D2C_VERB_ADDED)
			c->changes->list.at[i].is_compatible = false;
	last->is_compatible &= !last->effect;
}

static bool has_tag(const struct d2c_catalog *catalog, d2c_id tag, const char *text)
{
	for (unsigned n = 0; tag && n < MAX_COMPARED_TAGS; tag = catalog->entries[tag].next, n++)
		if (strcmp(d2c_type_name(catalog->graph, tag), text) == 0)
			return true;
	return false;
}

/* The declaration tags in a place on each side; see d2c_catalog_tag(). */
static void compare_tags(struct d2c_comparer *c, struct d2c_diff_pair pair,
			 const uint32_t components[2])
{
	for (unsigned s = 0; s < 2 && !c->comparison->options->ignore_declaration_tags; s++) {
		const struct d2c_catalog *own = &c->sides[s].catalog,
					 *other = &c->sides[!s].catalog;
		d2c_id others = d2c_catalog_tag(other, pair.ids[!s], components[!s]);
		d2c_id tag = d2c_catalog_tag(own, pair.ids[s], components[s]);

		for (unsigned n = 0; tag && n < MAX_COMPARED_TAGS;
		     tag = own->entries[tag].next, n++) {
			if (has_tag(other, others, d2c_type_name(own->graph, tag)))
				continue;
			d2c_put_text(&c->texts[s], d2c_type_name(own->graph, tag));
			note_change(c, s ? D2C_VERB_GAINED_TAG : D2C_VERB_LOST_TAG, NULL);
		}
	}
}

/*
 * Members and enumerators are compared by name. One that has shifted is a change of its own only
 * if the compiler would not have put it there anyway, given what now comes before it.
 */

/* A member or enumerator. The members of an anonymous member count as its owner's. */
struct entry {
	const struct d2c_item *item;
	d2c_id owner;
	uint32_t component;
	uint64_t offset, after; /* in bits: where it starts, and where what precedes it ends */
	/* These are positions plus 1, or 0 for none. */
	uint32_t partner, next_namesake, previous_in_order;
	uint32_t first_in_union; /* the outermost that it lies in */
	bool in_order;
	bool overlays; /* see mark_overlays() */
};

struct entries {
	D2C_ARRAY(struct entry) list;
	uint64_t opened;
};

/* An entry and its partner. One that a side lacks has no item. */
struct couple {
	struct entry sides[2];
};

/*
 * The items of two types, in the order in which they are told of. Comparing them leaves only the
 * couples that have something to tell, so that further users of an anonymous type cost little.
 */
struct d2c_diff_body {
	D2C_ARRAY(struct couple) couples;
	uint64_t ends[2]; /* of the members */
	bool is_paired, retyped;
	uint64_t shifted_members, shifted_enumerators; /* among the couples that were dropped */
	uint32_t last_subject;
	uint64_t last_user; /* the visit to another body that led here */
};

/* Gives where the members end. */
static uint64_t list_entries(struct d2c_comparer *c, const struct d2c_diff_side *side, d2c_id id,
			     struct entry outer, unsigned depth, struct entries *entries)
{
	const struct d2c_type *type = d2c_graph_type(side->graph, id);
	const struct d2c_item *items = d2c_graph_items(side->graph, id);
	uint64_t end = outer.after;

	if (type->kind == D2C_UNION && !outer.first_in_union)
		outer.first_in_union = (uint32_t)entries->list.count + 1;
	for (uint32_t i = 0; i < type->item_count; i++) {
		const struct d2c_catalog_entry *known = &side->catalog.entries[items[i].type];
		const struct d2c_type *bare = d2c_graph_type(side->graph, known->bare);
		struct entry entry = { &items[i],
				       id,
				       i + 1,
				       outer.offset + d2c_member_offset(&items[i]),
				       .after = type->kind == D2C_UNION ? outer.after : end,
				       .first_in_union = outer.first_in_union };

		if (!items[i].name && d2c_is_aggregate(bare->kind) && !bare->name &&
		    bare->item_count && depth < MAX_DEPTH && entries->opened < MAX_OPENED_MEMBERS) {
			entries->opened += bare->item_count;
			list_entries(c, side, known->bare, entry, depth + 1, entries);
		} else {
			c->failed |= !D2C_PUSH(&entries->list, entry);
		}
		end = D2C_MAX(type->kind == D2C_UNION ? end : 0,
			      entry.offset + d2c_member_bits(&side->catalog, &items[i]));
	}
	return end;
}

static void pair_by_name(struct d2c_comparer *c, struct entries sides[2])
{
	struct d2c_map firsts = { 0 };

	for (unsigned s = 0; s < 2; s++) {
		for (uint32_t n = 0; n < sides[s].list.count; n++) {
			/* The first side is listed backwards, so that namesakes pair in order. */
			uint32_t at = s ? n : (uint32_t)sides[s].list.count - 1 - n;
			struct entry *entry = &sides[s].list.at[at];
			uint32_t *first =
				d2c_map_slot(&firsts, d2c_common_name(c->comparison, &c->sides[s],
								      entry->item->name));

			c->failed |= !first;
			if (first && s == 0) {
				entry->next_namesake = *first;
				*first = at + 1;
			} else if (first && *first) {
				entry->partner = *first;
				sides[0].list.at[*first - 1].partner = at + 1;
				*first = sides[0].list.at[*first - 1].next_namesake;
			}
		}
	}
	d2c_map_free(&firsts);
}

static bool are_alike(const struct d2c_comparer *c, const struct entry *a, const struct entry *b)
{
	if (d2c_graph_type(c->sides[0].graph, a->owner)->kind == D2C_ENUM)
		return a->item->value == b->item->value;
	return d2c_member_shape(c->comparison, &c->sides[0], a->item) ==
		       d2c_member_shape(c->comparison, &c->sides[1], b->item) &&
	       d2c_member_width(a->item) == d2c_member_width(b->item);
}

/* One that is gone and one that is new are the same if they are alike and follow the same one. */
static void pair_renamed(const struct d2c_comparer *c, struct entries sides[2])
{
	uint32_t position = 0;

	for (uint32_t at = 0; at < sides[1].list.count; at++) {
		struct entry *entry = &sides[1].list.at[at];

		if (!entry->partner && position < sides[0].list.count &&
		    !sides[0].list.at[position].partner &&
		    are_alike(c, &sides[0].list.at[position], entry)) {
			sides[0].list.at[position].partner = at + 1;
			entry->partner = position + 1;
		}
		if (entry->partner)
			position = entry->partner;
	}
}

/* Marks the longest run of the second side's entries whose partners ascend: the others moved. */
static void mark_in_order(struct d2c_comparer *c, struct entries *second)
{
	struct entry *entries = second->list.at;
	uint32_t *run_ends = calloc(second->list.count + 1, sizeof(*run_ends)); /* by length */
	uint32_t longest = 0;

	c->failed |= !run_ends;
	for (uint32_t at = 0; run_ends && at < second->list.count; at++) {
		uint32_t low = 0, high = longest;

		if (!entries[at].partner)
			continue;
		while (low < high) {
			uint32_t middle = high - (high - low) / 2;

			if (entries[run_ends[middle] - 1].partner < entries[at].partner)
				low = middle;
			else
				high = middle - 1;
		}
		entries[at].previous_in_order = run_ends[low];
		run_ends[low + 1] = at + 1;
		longest = D2C_MAX(longest, low + 1);
	}
	for (uint32_t at = run_ends ? run_ends[longest] : 0; at;
	     at = entries[at - 1].previous_in_order)
		entries[at - 1].in_order = true;
	free(run_ends);
}

/*
 * Marks the members of each union that keeps an old one: a new one there is another view of bytes
 * that were in use. Floats do not count, since they alone are passed in other registers.
 */
static void mark_overlays(const struct d2c_diff_side *side, struct entries *second)
{
	struct entry *entries = second->list.at;

	for (size_t i = 0; i < second->list.count; i++) {
		d2c_id core = side->catalog.entries[entries[i].item->type].core;

		if (entries[i].first_in_union && entries[i].partner &&
		    d2c_graph_type(side->graph, core)->kind != D2C_FLOAT)
			entries[entries[i].first_in_union - 1].overlays = true;
	}
	for (size_t i = 0; i < second->list.count; i++)
		if (entries[i].first_in_union)
			entries[i].overlays = entries[entries[i].first_in_union - 1].overlays;
}

static void pair_entries(struct d2c_comparer *c, struct d2c_diff_pair pair,
			 struct d2c_diff_body *body)
{
	struct entries sides[2] = { 0 };

	for (unsigned s = 0; s < 2; s++)
		body->ends[s] = list_entries(c, &c->sides[s], pair.ids[s], (struct entry){ 0 }, 0,
					     &sides[s]);
	pair_by_name(c, sides);
	pair_renamed(c, sides);
	mark_in_order(c, &sides[1]);
	mark_overlays(&c->sides[1], &sides[1]);
	for (unsigned s = 0; s < 2; s++) {
		for (size_t i = 0; i < sides[s].list.count; i++) {
			const struct entry *entry = &sides[s].list.at[i];
			struct couple couple = { 0 };

			if (entry->partner && s == 0)
				continue;
			couple.sides[s] = *entry;
			if (entry->partner)
				couple.sides[0] = sides[0].list.at[entry->partner - 1];
			c->failed |= !D2C_PUSH(&body->couples, couple);
		}
	}
	body->is_paired = true;
	free(sides[0].list.at);
	free(sides[1].list.at);
}

/* Whether rounding `after` up to a power of two, of `alignment` bits at most, can give `offset`. */
static bool is_aligned_after(uint64_t after, uint64_t offset, uint64_t alignment)
{
	return after <= offset && (offset == after || offset - after < alignment);
}

static uint64_t lowest_bit(uint64_t value)
{
	return value & -value;
}

/* Whether two places differ only as they must after what precedes them, or with a new type. */
static bool follows(const struct entry *a, const struct entry *b, bool may_be_realigned)
{
	uint64_t alignment = lowest_bit(a->offset | b->offset);

	if (may_be_realigned)
		return is_aligned_after(a->after, a->offset, lowest_bit(a->offset)) &&
		       is_aligned_after(b->after, b->offset, lowest_bit(b->offset));
	if (a->offset - a->after == b->offset - b->after)
		return true;
	/* A bit-field is rounded up only where it would not fit. */
	if (a->offset == a->after && a->item && d2c_member_width(a->item))
		alignment = lowest_bit(b->offset);
	else if (b->offset == b->after && b->item && d2c_member_width(b->item))
		alignment = lowest_bit(a->offset);
	return a->after != b->after && is_aligned_after(a->after, a->offset, alignment) &&
	       is_aligned_after(b->after, b->offset, alignment);
}

static const char *name_of(const struct d2c_comparer *c, unsigned s, const struct entry *entry)
{
	return entry->item->name ? d2c_graph_text(c->sides[s].graph, entry->item->name)
				 : "(anonymous)";
}

/* Gives the length that the path had. */
static size_t enter(struct d2c_comparer *c, const char *name)
{
	size_t length = c->path.size;

	d2c_put_text(&c->path, length ? "." : "member ");
	d2c_put_text(&c->path, name);
	return length;
}

static void put_offset(struct d2c_buffer *out, uint64_t offset, bool in_bits)
{
	d2c_put_format(out, "%s%" PRIu64, in_bits ? "bit " : "", in_bits ? offset : offset / 8);
}

static void note_lone_member(struct d2c_comparer *c, unsigned s, const struct entry *entry)
{
	size_t path = enter(c, name_of(c, s, entry));
	uint32_t width = d2c_member_width(entry->item);

	d2c_put_declaration(&c->texts[s], c->sides[s].graph, entry->item->type, "");
	if (width)
		d2c_put_format(&c->texts[s], ":%u", width);
	d2c_put_text(&c->texts[s], " at ");
	put_offset(&c->texts[s], entry->offset, width || entry->offset % 8);
	note_change(c, s ? D2C_VERB_ADDED : D2C_VERB_REMOVED, NULL);
	if (c->are_compatible && entry->overlays && !c->failed)
		c->changes->list.at[c->changes->list.count - 1].is_compatible = true;
	c->path.size = path;
}

/* Gives whether the name has changed, and if so leaves both in the comparer's texts. */
static bool put_new_name(struct d2c_comparer *c, const struct entry *a, const struct entry *b)
{
	if (strcmp(name_of(c, 0, a), name_of(c, 1, b)) == 0)
		return false;
	d2c_put_text(&c->texts[0], name_of(c, 0, a));
	d2c_put_text(&c->texts[1], name_of(c, 1, b));
	return true;
}

/* Whether what a member embeds has changed, which is then told under that type's own name. */
static bool embeds_a_change(const struct d2c_comparer *c, struct d2c_diff_pair types)
{
	const struct d2c_diff_side *first = &c->sides[0], *second = &c->sides[1];
	const struct d2c_catalog_entry *a = &first->catalog.entries[types.ids[0]];
	const struct d2c_catalog_entry *b = &second->catalog.entries[types.ids[1]];

	/* Between interfaces, the change to it may be one that is taken for compatible. */
	if (c->are_compatible)
		return a->size != b->size;
	return a->size != b->size || first->records[a->core].use != second->records[b->core].use ||
	       first->records[a->core].definition != second->records[b->core].definition;
}

/* Gives whether the member's type may have another alignment now. */
static bool compare_member(struct d2c_comparer *c, const struct entry *a, const struct entry *b)
{
	struct d2c_diff_pair types = { { a->item->type, b->item->type } };
	uint32_t widths[] = { d2c_member_width(a->item), d2c_member_width(b->item) };
	size_t path = enter(c, name_of(c, 0, a));
	bool retyped = widths[0] != widths[1] || (!widths[0] && embeds_a_change(c, types));

	if (put_new_name(c, a, b))
		note_change(c, D2C_VERB_RENAMED, NULL);
	if (!c->comparison->widths_in_types || !widths[0] || !widths[1] ||
	    d2c_member_shape(c->comparison, &c->sides[0], a->item) !=
		    d2c_member_shape(c->comparison, &c->sides[1], b->item))
		d2c_compare_uses(c, types);
	if (widths[0] != widths[1]) {
		for (unsigned s = 0; s < 2; s++)
			d2c_put_format(&c->texts[s], widths[s] ? "%u" : "whole", widths[s]);
		note_change(c, D2C_VERB_CHANGED_WIDTH, NULL);
	}
	compare_tags(c, (struct d2c_diff_pair){ { a->owner, b->owner } },
		     (const uint32_t[2]){ a->component, b->component });
	if (a->offset != b->offset && b->in_order && follows(a, b, retyped)) {
		c->shifted_members++;
	} else if (a->offset != b->offset) {
		bool in_bits = widths[0] || widths[1] || (a->offset | b->offset) % 8;

		put_offset(&c->texts[0], a->offset, in_bits);
		put_offset(&c->texts[1], b->offset, in_bits);
		note_change(c, D2C_VERB_MOVED, NULL);
	}
	c->path.size = path;
	return retyped;
}

/* With equal shapes only a namesake can differ, and that needs no search for partners. */
static bool compare_if_equal(struct d2c_comparer *c, struct d2c_diff_pair pair)
{
	const struct d2c_item *a = d2c_graph_items(c->sides[0].graph, pair.ids[0]);
	const struct d2c_item *b = d2c_graph_items(c->sides[1].graph, pair.ids[1]);
	d2c_shape shape = c->sides[0].records[pair.ids[0]].definition;

	if (!shape || shape != c->sides[1].records[pair.ids[1]].definition)
		return false;
	for (uint32_t i = 0; i < paired_type(c, pair, 0)->item_count; i++) {
		size_t path = enter(c, name_of(c, 0, &(struct entry){ .item = &a[i] }));

		if (!d2c_member_width(&a[i]) ||
		    (c->are_compatible && !c->comparison->widths_in_types))
			d2c_compare_uses(c, (struct d2c_diff_pair){ { a[i].type, b[i].type } });
		c->path.size = path;
	}
	return true;
}

static void put_value(struct d2c_comparer *c, unsigned s, const struct entry *entry)
{
	d2c_put_enumerator_value(&c->texts[s], d2c_graph_type(c->sides[s].graph, entry->owner),
				 entry->item->value);
}

static bool counts_on(const struct entry *entry)
{
	return entry->item->value == (entry->component > 1 ? entry->item[-1].value + 1 : 0);
}

static void compare_enumerator(struct d2c_comparer *c, const struct entry *a, const struct entry *b)
{
	const struct d2c_type *first = d2c_graph_type(c->sides[0].graph, a->owner);
	const struct d2c_type *second = d2c_graph_type(c->sides[1].graph, b->owner);

	if (put_new_name(c, a, b))
		note_change(c, D2C_VERB_RENAMED, name_of(c, 0, a));
	if (a->item->value == b->item->value || d2c_enumerator_bits(first, a->item->value) ==
							d2c_enumerator_bits(second, b->item->value))
		return;
	if (b->in_order && counts_on(a) && counts_on(b)) {
		c->shifted_enumerators++;
		return;
	}
	put_value(c, 0, a);
	put_value(c, 1, b);
	note_change(c, D2C_VERB_CHANGED_VALUE, name_of(c, 0, a));
}

/* Gives whether a member's type may have another alignment now. */
static bool compare_couple(struct d2c_comparer *c, unsigned kind, const struct entry sides[2])
{
	bool is_lone = !sides[0].item || !sides[1].item;
	unsigned s = sides[0].item ? 0 : 1;

	if (kind != D2C_ENUM && !is_lone)
		return compare_member(c, &sides[0], &sides[1]);
	if (kind != D2C_ENUM) {
		note_lone_member(c, s, &sides[s]);
	} else if (is_lone) {
		put_value(c, s, &sides[s]);
		note_change(c, s ? D2C_VERB_ADDED : D2C_VERB_REMOVED, name_of(c, s, &sides[s]));
	} else {
		compare_enumerator(c, &sides[0], &sides[1]);
	}
	return false;
}

static void compare_couples(struct d2c_comparer *c, unsigned kind, struct d2c_diff_body *body)
{
	uint64_t outer_visit = c->visit;
	size_t kept = 0;

	c->visit = ++c->visit_count;
	c->shifted_members += body->shifted_members;
	c->shifted_enumerators += body->shifted_enumerators;
	for (size_t i = 0; i < body->couples.count; i++) {
		uint64_t members = c->shifted_members, enumerators = c->shifted_enumerators;
		uint64_t events = c->changes->list.count + c->bodies_reached;

		body->retyped |= compare_couple(c, kind, body->couples.at[i].sides);
		if (c->changes->list.count + c->bodies_reached > events) {
			body->couples.at[kept++] = body->couples.at[i];
		} else {
			body->shifted_members += c->shifted_members - members;
			body->shifted_enumerators += c->shifted_enumerators - enumerators;
		}
	}
	body->couples.count = kept;
	c->visit = outer_visit;
}

static void compare_items(struct d2c_comparer *c, struct d2c_diff_pair pair,
			  struct d2c_diff_body *body)
{
	const struct d2c_type *a = paired_type(c, pair, 0), *b = paired_type(c, pair, 1);
	size_t changes = c->changes->list.count;

	if (!body->is_paired)
		pair_entries(c, pair, body);
	compare_couples(c, a->kind, body);
	if (a->kind == D2C_ENUM ||
	    (c->changes->list.count == changes &&
	     !follows(&(struct entry){ .offset = d2c_bits_of(a->size), .after = body->ends[0] },
		      &(struct entry){ .offset = d2c_bits_of(b->size), .after = body->ends[1] },
		      body->retyped)))
		d2c_note_figures(c, D2C_VERB_CHANGED_SIZE, a->size, b->size);
}

static void compare_bodies(struct d2c_comparer *c, struct d2c_diff_pair pair,
			   struct d2c_diff_body *body)
{
	const struct d2c_type *a = paired_type(c, pair, 0), *b = paired_type(c, pair, 1);
	bool is_distilled = false;

	/* A distilled base gives only the size. */
	for (unsigned s = 0; s < 2; s++)
		is_distilled |= c->sides[s].normal.ownership[pair.ids[s]] != D2C_OWN &&
				(paired_type(c, pair, s)->flags & D2C_PARTIAL) &&
				!paired_type(c, pair, s)->item_count;
	if (a->kind != b->kind)
		d2c_note_words(c, D2C_VERB_CHANGED_KIND, d2c_kind_name(a->kind),
			       d2c_kind_name(b->kind));
	else if (is_distilled)
		d2c_note_figures(c, D2C_VERB_CHANGED_SIZE, a->size, b->size);
	else if (a->kind == D2C_ENUM || !compare_if_equal(c, pair))
		compare_items(c, pair, body);
	if (!is_distilled)
		compare_tags(c, pair, (const uint32_t[2]){ 0, 0 });
}

/* Whether two shapes are the same declarator around two anonymous types. */
static bool differ_only_in_body(const struct d2c_comparer *c, d2c_shape a, d2c_shape b)
{
	const struct d2c_graph *shapes = &c->comparison->shapes.graph;

	for (unsigned n = 0; n < MAX_STEPS && !((a ^ b) % (1u << D2C_QUALIFIER_BITS)); n++) {
		d2c_id ids[] = { a >> D2C_QUALIFIER_BITS, b >> D2C_QUALIFIER_BITS };
		struct d2c_type left = *d2c_graph_type(shapes, ids[0]);
		struct d2c_type right = *d2c_graph_type(shapes, ids[1]);

		/* Void is also where a cycle of anonymous types was closed. */
		if ((!ids[0] || d2c_is_declarable(left.kind)) &&
		    (!ids[1] || d2c_is_declarable(right.kind)))
			return true;
		a = left.ref;
		b = right.ref;
		left.ref = right.ref = 0;
		if (!d2c_records_equal(&left, d2c_graph_items(shapes, ids[0]), &right,
				       d2c_graph_items(shapes, ids[1])))
			break;
	}
	return false;
}

/* The same spelling may mean another type, where several have one name. */
static void compare_namesakes(struct d2c_comparer *c, struct d2c_diff_pair leaves)
{
	const struct d2c_twins *a = d2c_twins_of(c->comparison, &c->sides[0], leaves.ids[0]);
	const struct d2c_twins *b = d2c_twins_of(c->comparison, &c->sides[1], leaves.ids[1]);

	if (a == b || !a->ids[1] || !b->ids[0])
		return;
	for (unsigned s = 0; s < 2; s++) {
		d2c_put_text(&c->texts[s], s ? "another " : "one ");
		d2c_put_specifier(&c->texts[s], c->sides[s].graph, leaves.ids[s]);
		d2c_put_format(&c->texts[s], " of %" PRIu64 " bytes",
			       c->sides[s].catalog.entries[leaves.ids[s]].size);
	}
	note_change(c, D2C_VERB_CHANGED_TYPE, NULL);
}

/* NULL without memory. */
static struct d2c_diff_body *body_of(struct d2c_comparer *c, struct d2c_diff_pair pair)
{
	uint32_t *number = d2c_map_slot(&c->opened, d2c_pair_key(pair));

	if (number && !*number) {
		struct d2c_diff_body *body = calloc(1, sizeof(*body));

		if (body && D2C_PUSH(&c->bodies, body))
			*number = (uint32_t)c->bodies.count;
		else
			free(body);
	}
	return number && *number ? c->bodies.at[*number - 1] : NULL;
}

/* A subject tells of an anonymous type once, however many of its parts have that type. */
static void open_anonymous(struct d2c_comparer *c, struct d2c_diff_pair pair)
{
	struct d2c_diff_body *body = body_of(c, pair);

	c->failed |= !body;
	if (!body)
		return;
	c->bodies_reached += body->last_user != c->visit;
	body->last_user = c->visit;
	if (body->last_subject == c->subject_number)
		return;
	body->last_subject = c->subject_number;
	if (c->retold + body->couples.count >
	    MAX_RETOLD + (uint64_t)MAX_RETOLD_PER_SUBJECT * c->subject_number) {
		note_change(c, D2C_VERB_CHANGED_WITHIN, NULL);
		return;
	}
	c->retold += body->couples.count;
	c->depth++;
	compare_bodies(c, pair, body);
	c->depth--;
}

static struct d2c_diff_pair leaves_of(const struct d2c_comparer *c, struct d2c_diff_pair pair)
{
	return (struct d2c_diff_pair){ { c->sides[0].catalog.entries[pair.ids[0]].leaf,
					 c->sides[1].catalog.entries[pair.ids[1]].leaf } };
}

static void note_new_type(struct d2c_comparer *c, struct d2c_diff_pair pair)
{
	for (unsigned s = 0; s < 2; s++)
		d2c_declare(&(struct d2c_declarer){ .graph = c->sides[s].graph,
						    .out = &c->texts[s],
						    .flags = D2C_DECLARE_NO_PARAMETER_NAMES },
			    pair.ids[s], "");
	note_change(c, D2C_VERB_CHANGED_TYPE, NULL);
}

void d2c_compare_uses(struct d2c_comparer *c, struct d2c_diff_pair pair)
{
	d2c_shape a = c->sides[0].records[pair.ids[0]].use,
		  b = c->sides[1].records[pair.ids[1]].use;
	struct d2c_diff_pair leaves = leaves_of(c, pair);

	if (c->are_compatible) {
		if (!c->are_compatible(c, pair))
			note_new_type(c, pair);
	} else if (a == b) {
		compare_namesakes(c, leaves);
	} else if (c->depth < MAX_DEPTH && d2c_is_anonymous(paired_type(c, leaves, 0)) &&
		   d2c_is_anonymous(paired_type(c, leaves, 1)) && differ_only_in_body(c, a, b)) {
		open_anonymous(c, leaves);
	} else {
		note_new_type(c, pair);
	}
}

static void compare_parameters(struct d2c_comparer *c, struct d2c_diff_pair functions,
			       struct d2c_diff_pair prototypes)
{
	const struct d2c_graph *first = c->sides[0].graph, *second = c->sides[1].graph;
	const struct d2c_item *a = d2c_graph_items(first, prototypes.ids[0]);
	const struct d2c_item *b = d2c_graph_items(second, prototypes.ids[1]);
	uint32_t count = d2c_graph_type(first, prototypes.ids[0])->item_count;

	if (c->sides[0].records[prototypes.ids[0]].use !=
	    c->sides[1].records[prototypes.ids[1]].use)
		return;
	for (uint32_t i = 0; i < count; i++) {
		d2c_put_format(&c->path, "parameter %u", i + 1);
		if (a[i].name && b[i].name)
			d2c_note_words(c, D2C_VERB_RENAMED, d2c_graph_text(first, a[i].name),
				       d2c_graph_text(second, b[i].name));
		compare_namesakes(c,
				  leaves_of(c, (struct d2c_diff_pair){ { a[i].type, b[i].type } }));
		compare_tags(c, functions, (const uint32_t[2]){ i + 1, i + 1 });
		c->path.size = 0;
	}
}

static void compare_places(struct d2c_comparer *c, struct d2c_diff_pair pair)
{
	struct d2c_variable_place a = d2c_catalog_place(&c->sides[0].catalog, pair.ids[0]);
	struct d2c_variable_place b = d2c_catalog_place(&c->sides[1].catalog, pair.ids[1]);

	if (!a.section || !b.section)
		return;
	d2c_note_words(c, D2C_VERB_CHANGED_SECTION, d2c_type_name(c->sides[0].graph, a.section),
		       d2c_type_name(c->sides[1].graph, b.section));
	if (c->comparison->options->compare_variable_offsets)
		d2c_note_figures(c, D2C_VERB_MOVED, a.offset, b.offset);
}

/* A typedef, function or variable. */
static void compare_declarations(struct d2c_comparer *c, struct d2c_diff_pair pair)
{
	const struct d2c_type *a = paired_type(c, pair, 0), *b = paired_type(c, pair, 1);
	struct d2c_diff_pair types = { { a->ref, b->ref } };

	d2c_compare_uses(c, types);
	compare_tags(c, pair, (const uint32_t[2]){ 0, 0 });
	if (c->comparison->compare_linkage[a->kind])
		d2c_note_words(c, D2C_VERB_CHANGED_LINKAGE, d2c_linkage_name(a->detail),
			       d2c_linkage_name(b->detail));
	if (a->kind == D2C_FUNC && paired_type(c, types, 0)->kind == D2C_PROTO &&
	    paired_type(c, types, 1)->kind == D2C_PROTO)
		compare_parameters(c, pair, types);
	compare_places(c, pair);
}

/* One that nothing uses is an array's index type, which each producer makes up in its own way. */
static void compare_bases(struct d2c_comparer *c, struct d2c_diff_pair pair)
{
	const struct d2c_type *a = paired_type(c, pair, 0), *b = paired_type(c, pair, 1);

	if (!c->sides[0].normal.is_used[pair.ids[0]] && !c->sides[1].normal.is_used[pair.ids[1]])
		return;
	d2c_note_figures(c, D2C_VERB_CHANGED_SIZE, a->size, b->size);
	if (a->size == b->size && a->kind == D2C_INT && b->kind == D2C_INT)
		d2c_note_figures(c, D2C_VERB_CHANGED_WIDTH, D2C_INT_BITS(a->detail),
				 D2C_INT_BITS(b->detail));
	d2c_note_words(c, D2C_VERB_CHANGED_SIGN, a->flags & D2C_SIGNED ? "signed" : "unsigned",
		       b->flags & D2C_SIGNED ? "signed" : "unsigned");
}

void d2c_compare_layouts(struct d2c_comparer *c, struct d2c_diff_pair pair)
{
	size_t first = c->changes->list.count;
	struct d2c_diff_body body = { 0 };

	compare_bodies(c, pair, &body);
	note_effects(c, pair, first);
	free(body.couples.at);
}

void d2c_compare_definitions(struct d2c_comparer *c, struct d2c_diff_pair pair)
{
	unsigned kind = paired_type(c, pair, 0)->kind;
	size_t first = c->changes->list.count;

	/* An anonymous enum may have been compared as part of its owner. */
	if (d2c_map_get(&c->opened, d2c_pair_key(pair)) || !begin_definitions(c, pair))
		return;
	if (d2c_is_declarable(kind)) {
		d2c_compare_layouts(c, pair);
		return;
	}
	if (kind == D2C_TYPEDEF || d2c_is_symbol(kind))
		compare_declarations(c, pair);
	else
		compare_bases(c, pair);
	note_effects(c, pair, first);
}

void d2c_compare_pointer_sizes(struct d2c_comparer *c)
{
	c->subject = (struct d2c_change){ .kind = D2C_POINTER, .name = "" };
	d2c_note_figures(c, D2C_VERB_CHANGED_SIZE, c->sides[0].graph->pointer_size,
			 c->sides[1].graph->pointer_size);
}

void d2c_note_absence(struct d2c_comparer *c, unsigned s)
{
	c->subject.only_in = D2C_IN_FIRST + s;
	note_change(c, s ? D2C_VERB_ADDED : D2C_VERB_REMOVED, NULL);
}

void d2c_note_only_in(struct d2c_comparer *c, unsigned s, d2c_id id, bool has_namesake)
{
	const struct d2c_type *type = d2c_graph_type(c->sides[s].graph, id);

	if (!begin_definitions(c, (struct d2c_diff_pair){ { s ? 0 : id, s ? id : 0 } }))
		return;
	if (has_namesake) {
		d2c_put_text(&c->texts[1], "one more of that name, ");
		if (d2c_is_declarable(type->kind))
			d2c_put_format(&c->texts[1], "of %" PRIu64 " bytes", type->size);
		else
			d2c_put_declaration(&c->texts[1], c->sides[s].graph, type->ref, "");
	}
	d2c_note_absence(c, s);
}

bool d2c_comparer_finish(struct d2c_comparer *c)
{
	bool ok = !c->failed && !c->path.failed;

	d2c_buffer_free(&c->path);
	d2c_buffer_free(&c->texts[0]);
	d2c_buffer_free(&c->texts[1]);
	d2c_map_free(&c->opened);
	for (size_t i = 0; i < c->bodies.count; i++) {
		free(c->bodies.at[i]->couples.at);
		free(c->bodies.at[i]);
	}
	free((void *)c->bodies.at);
	return ok;
}
