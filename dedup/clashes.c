/*
 * Each round takes the definitions whose variants have changed, and divides the holders that cite
 * their names. A named holder that divides starts the next round. Variants only divide, so it ends.
 */
#include "dedup/clashes.h"
#include "dedup/clusters.h"

#include <stdlib.h>
#include <string.h>

struct use {
	d2c_id user;
	uint32_t previous; /* the same shape's use before this one, or 0 */
};

struct user_index {
	struct use *uses;   /* the first is unused */
	uint32_t *last_use; /* by shape */
};

struct splitter {
	struct d2c_clashes *clashes;
	struct user_index index;
	d2c_id_list changed; /* definitions */
	d2c_id_list dirty;   /* holders with pending names */
	d2c_id_list reached; /* by the last walk */
	size_t known_suspects;
	uint32_t walk, round;
};

static bool index_users(const struct d2c_graph *graph, struct user_index *index)
{
	d2c_id end = d2c_graph_end(graph);
	struct use *uses = malloc((end + graph->items.count) * sizeof(*uses));
	uint32_t *last_use = calloc(end, sizeof(*last_use));
	uint32_t next = 1;

	*index = (struct user_index){ uses, last_use };
	if (!uses || !last_use)
		return false;
	for (d2c_id id = 1; id < end; id++) {
		const struct d2c_type type = *d2c_graph_type(graph, id);
		const struct d2c_item *items = d2c_graph_items(graph, id);

		for (uint32_t edge = 0; edge <= type.item_count; edge++) {
			d2c_id target = d2c_edge(&type, items, edge);

			uses[next] = (struct use){ id, last_use[target] };
			last_use[target] = next++;
		}
	}
	return true;
}

static bool make_suspect(struct d2c_clashes *clashes, d2c_id shape)
{
	unsigned kind = d2c_graph_type(clashes->graph, shape)->kind;
	struct d2c_suspect suspect = { .shape = shape,
				       .is_holder =
					       d2c_is_declarable(kind) || kind == D2C_TYPEDEF };

	if (clashes->suspect_number[shape])
		return true;
	if (!D2C_PUSH(&clashes->suspects, suspect))
		return false;
	clashes->suspect_number[shape] = (uint32_t)clashes->suspects.count;
	return d2c_holdings_ask(&clashes->holdings, shape);
}

static bool reach(struct splitter *s, d2c_id shape)
{
	struct d2c_suspect *suspect;

	if (!make_suspect(s->clashes, shape))
		return false;
	suspect = d2c_suspect(s->clashes, shape);
	if (suspect->last_walk == s->walk)
		return true;
	suspect->last_walk = s->walk;
	return D2C_PUSH(&s->reached, shape);
}

/* Makes suspects of the `count` shapes and of all that reach them, and lists these. */
static bool walk_users(struct splitter *s, const d2c_id *shapes, size_t count)
{
	s->walk++;
	s->reached.count = 0;
	for (size_t i = 0; i < count; i++)
		if (!reach(s, shapes[i]))
			return false;
	for (size_t i = 0; i < s->reached.count; i++)
		for (uint32_t use = s->index.last_use[s->reached.at[i]]; use;
		     use = s->index.uses[use].previous)
			if (!reach(s, s->index.uses[use].user))
				return false;
	return true;
}

/* An uncut edge into a definition counts too: its user may equal one that goes through the stub. */
static bool find_clashing_definitions(struct splitter *s)
{
	const struct d2c_graph *graph = s->clashes->graph;

	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if (d2c_is_named_definition(type) &&
		    (s->index.last_use[id] ||
		     d2c_namesakes_of(&s->clashes->namesakes, type).definition_count > 1) &&
		    !D2C_PUSH(&s->changed, id))
			return false;
	}
	return walk_users(s, s->changed.at, s->changed.count);
}

static d2c_id stub_of(const struct d2c_clashes *clashes, d2c_id definition)
{
	return d2c_namesakes_of(&clashes->namesakes, d2c_graph_type(clashes->graph, definition))
		.forward;
}

/* Tells the shapes that cite a name that its variants have changed. */
static bool alert_users(struct splitter *s, d2c_id stub)
{
	const struct d2c_suspect *known = d2c_suspect(s->clashes, stub);
	bool newly_split = !known;

	if (!stub || (known && known->last_round == s->round))
		return true;
	if (!walk_users(s, &stub, 1))
		return false;
	d2c_suspect(s->clashes, stub)->last_round = s->round;
	for (size_t i = 0; i < s->reached.count; i++) {
		struct d2c_suspect *user = d2c_suspect(s->clashes, s->reached.at[i]);

		if (newly_split && !D2C_PUSH(&user->cited, stub))
			return false;
		if (user->is_holder &&
		    ((!user->pending.count && !D2C_PUSH(&s->dirty, user->shape)) ||
		     !D2C_PUSH(&user->pending, stub)))
			return false;
	}
	return true;
}

/* 0 without memory. */
static uint32_t add_variant(struct d2c_clashes *clashes, d2c_id holder)
{
	if (clashes->variants.count > D2C_MAX_VARIANTS ||
	    !D2C_PUSH(&clashes->variants, (struct d2c_variant){ .holder = holder }))
		return 0;
	return (uint32_t)clashes->variants.count - 1;
}

/* A holder starts as one variant. */
static bool admit_new_holders(struct splitter *s)
{
	struct d2c_clashes *clashes = s->clashes;

	for (; s->known_suspects < clashes->suspects.count; s->known_suspects++) {
		const struct d2c_suspect *suspect = &clashes->suspects.at[s->known_suspects];
		struct d2c_holding_list units = clashes->holdings.of[suspect->shape];
		uint32_t variant;

		if (!suspect->is_holder)
			continue;
		variant = add_variant(clashes, suspect->shape);
		if (!variant)
			return false;
		for (uint32_t i = 0; i < units.count; i++)
			units.at[i].choice.variant = variant;
	}
	return true;
}

/* Where a definition is held but the name has no owner, the stub is a forward for good. */
static void bind_stub(const struct d2c_clashes *clashes, d2c_id definition)
{
	struct d2c_holding_list units = clashes->holdings.of[definition];
	d2c_id stub = stub_of(clashes, definition);

	for (uint32_t i = 0; i < units.count; i++) {
		struct d2c_holding *bound =
			d2c_holding_in(&clashes->holdings, stub, units.at[i].unit);

		if (!bound)
			continue;
		bound->choice.step = D2C_STEP_OWNED;
		if (!units.at[i].apart)
			bound->choice.variant = units.at[i].choice.variant;
	}
}

/*
 * A row for each unit: its variant of the holder, then its meanings of the pending names. On the
 * other names the units of a variant already agree. Each holding is left with its row's number.
 */
static bool tabulate(const struct d2c_clashes *clashes, const struct d2c_suspect *holder,
		     struct d2c_rows *rows)
{
	struct d2c_holding_list units = clashes->holdings.of[holder->shape];
	size_t width = holder->pending.count + 1;

	for (uint32_t i = 0; i < units.count; i++) {
		uint32_t *row = d2c_rows_draft(rows, width);

		if (!row)
			return false;
		row[0] = units.at[i].choice.variant;
		for (size_t cell = 1; cell < width; cell++)
			row[cell] = d2c_meaning_in(clashes, holder->pending.at[cell - 1],
						   units.at[i].unit);
		units.at[i].choice.variant = d2c_rows_add(rows, width);
	}
	return true;
}

/* One cluster of each old variant keeps its number. A founder's first cell takes the new one. */
static bool number_clusters(struct d2c_clashes *clashes, d2c_id holder, const struct d2c_rows *rows,
			    const uint32_t *founders)
{
	struct d2c_map kept = { 0 };
	bool ok = true;

	for (uint32_t number = 1; ok && number <= rows->ends.count; number++) {
		uint32_t *variant = d2c_row(rows, number);

		if (founders[number] != number)
			continue;
		if (d2c_map_get(&kept, *variant))
			ok = (*variant = add_variant(clashes, holder)) != 0;
		else
			ok = d2c_map_set(&kept, *variant, number);
	}
	d2c_map_free(&kept);
	return ok;
}

static bool divide(struct d2c_clashes *clashes, struct d2c_suspect *holder)
{
	struct d2c_holding_list units = clashes->holdings.of[holder->shape];
	uint32_t *founders = malloc(((size_t)units.count + 1) * sizeof(*founders));
	struct d2c_rows rows = { 0 };
	bool ok = founders && tabulate(clashes, holder, &rows) &&
		  d2c_cluster_rows(&rows, holder->pending.count + 1, founders) &&
		  number_clusters(clashes, holder->shape, &rows, founders);

	for (uint32_t i = 0; ok && i < units.count; i++)
		units.at[i].choice.variant = *d2c_row(&rows, founders[units.at[i].choice.variant]);
	holder->pending.count = 0;
	d2c_rows_free(&rows);
	free(founders);
	return ok;
}

static bool run_round(struct splitter *s)
{
	struct d2c_clashes *clashes = s->clashes;

	s->round++;
	s->dirty.count = 0;
	for (size_t i = 0; i < s->changed.count; i++)
		if (!alert_users(s, stub_of(clashes, s->changed.at[i])))
			return false;
	if (!d2c_holdings_load(&clashes->holdings) || !admit_new_holders(s))
		return false;
	for (size_t i = 0; i < s->changed.count; i++)
		bind_stub(clashes, s->changed.at[i]);

	s->changed.count = 0;
	for (size_t i = 0; i < s->dirty.count; i++) {
		d2c_id holder = s->dirty.at[i];
		size_t variants_before = clashes->variants.count;

		if (!divide(clashes, d2c_suspect(clashes, holder)))
			return false;
		if (clashes->variants.count > variants_before &&
		    d2c_is_named_definition(d2c_graph_type(clashes->graph, holder)) &&
		    !D2C_PUSH(&s->changed, holder))
			return false;
	}
	return true;
}

bool d2c_split_on_evidence(struct d2c_clashes *clashes)
{
	struct splitter s = { .clashes = clashes };
	bool ok = D2C_EXTEND(&clashes->variants, 1) && index_users(clashes->graph, &s.index) &&
		  find_clashing_definitions(&s);

	while (ok && s.changed.count > 0)
		ok = run_round(&s);
	free(s.index.uses);
	free(s.index.last_use);
	free(s.changed.at);
	free(s.dirty.at);
	free(s.reached.at);
	return ok;
}

/*
 * What a name means passes from units to the variants they hold, and from there to units that have
 * only a forward, in alternate steps. Whatever is offered two meanings in one step takes neither.
 */

/* Evidence from further away is slight, and following it without end would be quadratic. */
#define LAST_STEP 14

/* Whether the choice was still open. */
static bool offer(struct d2c_choice *choice, uint32_t variant, unsigned step)
{
	if (!variant)
		return false;
	if (!choice->step) {
		*choice = (struct d2c_choice){ variant, step };
		return true;
	}
	if (choice->step == step && choice->variant != variant)
		choice->variant = 0;
	return false;
}

static bool pass_meanings(const struct d2c_clashes *clashes, const struct d2c_suspect *holder,
			  unsigned step)
{
	struct d2c_holding_list units = clashes->holdings.of[holder->shape];
	bool to_variants = step % 2 == 0, progress = false;

	for (size_t name = 0; name < holder->cited.count; name++) {
		for (uint32_t i = 0; i < units.count; i++) {
			struct d2c_choice *of_variant =
				&clashes->variants.at[units.at[i].choice.variant].choices[name];
			struct d2c_holding *stub;

			if (to_variants && of_variant->step && of_variant->step < step)
				continue;
			stub = d2c_holding_in(&clashes->holdings, holder->cited.at[name],
					      units.at[i].unit);
			if (stub && to_variants)
				progress |= offer(of_variant, stub->choice.variant, step);
			else if (stub)
				progress |= offer(&stub->choice, of_variant->variant, step);
		}
	}
	return progress;
}

static bool open_choices(struct d2c_clashes *clashes)
{
	for (size_t i = 1; i < clashes->variants.count; i++) {
		struct d2c_variant *variant = &clashes->variants.at[i];
		size_t size = d2c_suspect(clashes, variant->holder)->cited.count *
			      sizeof(*variant->choices);

		if (!size)
			continue;
		variant->choices = d2c_arena_alloc(&clashes->choices, size);
		if (!variant->choices)
			return false;
		memset(variant->choices, 0, size);
	}
	return true;
}

bool d2c_adopt_meanings(struct d2c_clashes *clashes)
{
	bool progress = true;

	if (!open_choices(clashes))
		return false;
	for (unsigned step = D2C_STEP_OWNED + 1; progress && step <= LAST_STEP; step++) {
		progress = false;
		for (size_t i = 0; i < clashes->suspects.count; i++)
			if (clashes->suspects.at[i].is_holder)
				progress |= pass_meanings(clashes, &clashes->suspects.at[i], step);
	}
	return true;
}
