/* The list of changes: whose they are, what is noted of each, and their order. */
#include "inspect/diff/comparison.h"
#include "inspect/select.h"
#include "inspect/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* Moves the text into the changes' arena. NULL if it is empty. */
static const char *keep(struct d2c_comparison *c, struct d2c_buffer *text)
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
static bool is_wanted(const struct d2c_comparison *c, struct d2c_pair pair)
{
	for (size_t i = 0; i < c->options->pattern_count; i++)
		for (unsigned s = 0; s < 2; s++)
			if (d2c_pattern_takes_record(c->options->patterns[i], c->sides[s].graph,
						     pair.ids[s]))
				return true;
	return !c->options->pattern_count;
}

bool d2c_begin_subject(struct d2c_comparison *c, struct d2c_pair pair)
{
	unsigned s = pair.ids[0] ? 0 : 1;
	const struct d2c_side *side = &c->sides[s];
	d2c_id id = pair.ids[s];
	const struct d2c_type *type = d2c_graph_type(side->graph, id);
	bool named_by_item = !type->name && type->item_count;
	d2c_name name = named_by_item ? d2c_graph_items(side->graph, id)[0].name : type->name;
	const char *text = d2c_graph_text(side->graph, name);

	if (!is_wanted(c, pair))
		return false;
	d2c_put_format(&c->path, type->name ? "%s" : "{%s, ...}", text);
	c->subject = (struct d2c_change){ .kind = type->kind, .name = keep(c, &c->path) };
	c->subject_number++;
	c->shifted_members = c->shifted_enumerators = 0;
	return c->subject.name != NULL;
}

void d2c_note_change(struct d2c_comparison *c, const char *verb, const char *part,
		     const char *part_name)
{
	struct d2c_change change = c->subject;
	struct d2c_buffer *text = &c->texts[0];

	change.verb = verb;
	change.sequence = c->changes->list.count;
	change.from = keep(c, &c->texts[0]);
	change.to = keep(c, &c->texts[1]);
	if (part)
		d2c_put_format(text, "%s %s", part, part_name);
	else
		d2c_put_bytes(text, c->path.data, c->path.size);
	change.part = keep(c, text);
	c->failed |= !D2C_PUSH(&c->changes->list, change);
}

void d2c_note_figures(struct d2c_comparison *c, const char *verb, uint64_t from, uint64_t to)
{
	if (from == to)
		return;
	d2c_put_format(&c->texts[0], "%" PRIu64, from);
	d2c_put_format(&c->texts[1], "%" PRIu64, to);
	d2c_note_change(c, verb, NULL, NULL);
}

void d2c_note_only_in(struct d2c_comparison *c, unsigned side)
{
	c->subject.only_in = D2C_IN_FIRST + side;
	d2c_note_change(c, NULL, NULL, NULL);
}

void d2c_note_words(struct d2c_comparison *c, const char *verb, const char *from, const char *to)
{
	if (strcmp(from, to) == 0)
		return;
	d2c_put_text(&c->texts[0], from);
	d2c_put_text(&c->texts[1], to);
	d2c_note_change(c, verb, NULL, NULL);
}

static void put_shifted(struct d2c_buffer *out, uint64_t count, const char *what)
{
	if (count)
		d2c_put_format(out, "%s%" PRIu64 " %s%s shifted", out->size ? ", " : "", count,
			       what, d2c_plural(count));
}

void d2c_note_effects(struct d2c_comparison *c, struct d2c_pair pair, size_t first)
{
	uint64_t from = c->sides[0].catalog.entries[pair.ids[0]].size;
	uint64_t to = c->sides[1].catalog.entries[pair.ids[1]].size;
	struct d2c_buffer *effect = &c->texts[1];
	struct d2c_change *last;

	if (c->changes->list.count == first && c->options->pattern_count &&
	    (from != to || c->shifted_members))
		d2c_note_change(c, "changed with a type that it embeds", NULL, NULL);
	if (c->changes->list.count == first)
		return;
	last = &c->changes->list.at[c->changes->list.count - 1];
	if (from != to && (last->part || strcmp(last->verb, "changed size") != 0))
		d2c_put_format(effect, "size %" PRIu64 " -> %" PRIu64, from, to);
	put_shifted(effect, c->shifted_members, "member");
	put_shifted(effect, c->shifted_enumerators, "enumerator");
	last->effect = keep(c, effect);
}

static int compare_changes(const void *left, const void *right)
{
	const struct d2c_change *a = left, *b = right;
	int by_name;

	if (a->only_in != b->only_in)
		return a->only_in < b->only_in ? -1 : 1;
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	by_name = strcmp(a->name, b->name);
	return by_name ? by_name : (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

void d2c_sort_changes(struct d2c_changes *changes)
{
	if (changes->list.count)
		qsort(changes->list.at, changes->list.count, sizeof(*changes->list.at),
		      compare_changes);
}

void d2c_changes_free(struct d2c_changes *changes)
{
	free(changes->list.at);
	d2c_arena_free(&changes->texts);
	*changes = (struct d2c_changes){ 0 };
}
