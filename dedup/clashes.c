#include "dedup/clashes.h"

#include "dedup/clusters.h"

#include <stdlib.h>
#include <string.h>

enum {
	STEP_OWNED = 1, /* at which a unit's own definition settles what a name means there */
	/* Evidence from further away is slight, and following it without end would be quadratic. */
	LAST_STEP = 14,
	/* A shape that cites more becomes a hub, or each of its users would list them all again. */
	MAX_SHARED_NAMES = 64,
};

struct use {
	d2c_id user;
	uint32_t previous; /* the same shape's use before this one, or 0 */
};

struct divider {
	struct d2c_clashes *clashes;
	struct use *uses;    /* the first is unused */
	uint32_t *last_use;  /* by shape */
	d2c_id_list changed; /* definitions and hubs */
	d2c_id_list dirty;   /* divisible shapes with pending names */
	d2c_id_list reached; /* by the last walk */
	size_t admitted;     /* how many ambiguous shapes admit_new_shapes() has seen */
	uint32_t walk, round;
};

static bool index_users(struct divider *d, const struct d2c_graph *graph)
{
	d2c_id end = d2c_graph_end(graph);
	struct use *uses = malloc((end + graph->items.count) * sizeof(*uses));
	uint32_t *last_use = calloc(end, sizeof(*last_use));
	uint32_t next = 1;

	d->uses = uses;
	d->last_use = last_use;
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

static bool mark_ambiguous(struct d2c_clashes *clashes, d2c_id shape)
{
	unsigned kind = d2c_graph_type(clashes->graph, shape)->kind;
	struct d2c_ambiguous ambiguous = { .shape = shape,
					   .is_divisible =
						   d2c_is_declarable(kind) || kind == D2C_TYPEDEF };

	if (clashes->ambiguous_number[shape])
		return true;
	if (!D2C_PUSH(&clashes->ambiguous, ambiguous))
		return false;
	clashes->ambiguous_number[shape] = (uint32_t)clashes->ambiguous.count;
	return d2c_shape_units_ask(&clashes->units, shape);
}

static bool reach(struct divider *d, d2c_id shape)
{
	struct d2c_ambiguous *ambiguous;

	if (!mark_ambiguous(d->clashes, shape))
		return false;
	ambiguous = d2c_ambiguous(d->clashes, shape);
	if (ambiguous->last_walk == d->walk)
		return true;
	ambiguous->last_walk = d->walk;
	return D2C_PUSH(&d->reached, shape);
}

/* Marks as ambiguous the `count` shapes and all that reach them, up to hubs, and lists these. */
static bool walk_users(struct divider *d, const d2c_id *shapes, size_t count)
{
	d->walk++;
	d->reached.count = 0;
	for (size_t i = 0; i < count; i++)
		if (!reach(d, shapes[i]))
			return false;
	for (size_t i = 0; i < d->reached.count; i++) {
		if (i >= count && d2c_ambiguous(d->clashes, d->reached.at[i])->is_hub)
			continue;
		for (uint32_t use = d->last_use[d->reached.at[i]]; use; use = d->uses[use].previous)
			if (!reach(d, d->uses[use].user))
				return false;
	}
	return true;
}

/* An uncut edge into a definition counts too: its user may equal one that goes through the stub. */
static bool find_clashing_definitions(struct divider *d)
{
	const struct d2c_graph *graph = d->clashes->graph;

	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if (d2c_is_named_definition(type) &&
		    (d->last_use[id] ||
		     d2c_namesakes_of(&d->clashes->namesakes, type).definition_count > 1) &&
		    !D2C_PUSH(&d->changed, id))
			return false;
	}
	return walk_users(d, d->changed.at, d->changed.count);
}

static d2c_id stub_of(const struct d2c_clashes *clashes, d2c_id definition)
{
	return d2c_namesakes_of(&clashes->namesakes, d2c_graph_type(clashes->graph, definition))
		.forward;
}

static bool add_pending(struct divider *d, struct d2c_ambiguous *divisible, d2c_id stub)
{
	return (divisible->pending.count || D2C_PUSH(&d->dirty, divisible->shape)) &&
	       D2C_PUSH(&divisible->pending, stub);
}

/* A shape with one edge cites no more than its target, and so need never be a hub. */
static bool should_be_hub(const struct divider *d, const struct d2c_ambiguous *ambiguous)
{
	return ambiguous->cited.count > MAX_SHARED_NAMES && !ambiguous->is_hub &&
	       d->last_use[ambiguous->shape] &&
	       d2c_graph_type(d->clashes->graph, ambiguous->shape)->item_count;
}

/* A prototype has not been divisible, so all that it cites is pending. */
static bool make_hub(struct divider *d, struct d2c_ambiguous *hub)
{
	for (size_t i = 0; !hub->is_divisible && i < hub->cited.count; i++)
		if (!add_pending(d, hub, hub->cited.at[i]))
			return false;
	hub->is_hub = hub->is_divisible = true;
	return D2C_PUSH(&d->changed, hub->shape);
}

/* Tells the shapes that cite a name or a hub that its variants have changed. */
static bool alert_users(struct divider *d, d2c_id stub)
{
	const struct d2c_ambiguous *known = d2c_ambiguous(d->clashes, stub);
	bool is_new_clash = !known || !known->last_round;

	if (!stub || (known && known->last_round == d->round))
		return true;
	if (!walk_users(d, &stub, 1))
		return false;
	d2c_ambiguous(d->clashes, stub)->last_round = d->round;
	for (size_t i = 0; i < d->reached.count; i++) {
		struct d2c_ambiguous *user = d2c_ambiguous(d->clashes, d->reached.at[i]);

		if ((is_new_clash && !D2C_PUSH(&user->cited, stub)) ||
		    (user->is_divisible && !add_pending(d, user, stub)) ||
		    (should_be_hub(d, user) && !make_hub(d, user)))
			return false;
	}
	return true;
}

/* 0 without memory. */
static uint32_t add_variant(struct d2c_clashes *clashes, d2c_id shape)
{
	if (clashes->variants.count > D2C_MAX_VARIANTS ||
	    !D2C_PUSH(&clashes->variants, (struct d2c_variant){ .shape = shape }))
		return 0;
	return (uint32_t)clashes->variants.count - 1;
}

/* A divisible shape starts as one variant. */
static bool admit(struct d2c_clashes *clashes, d2c_id shape)
{
	struct d2c_occurrence_list units = clashes->units.of[shape];
	uint32_t variant;

	if (!units.count || units.at[0].choice.variant)
		return true;
	variant = add_variant(clashes, shape);
	for (uint32_t i = 0; i < units.count; i++)
		units.at[i].choice = (struct d2c_choice){ variant, STEP_OWNED };
	return variant != 0;
}

static bool admit_new_shapes(struct divider *d)
{
	struct d2c_clashes *clashes = d->clashes;

	for (; d->admitted < clashes->ambiguous.count; d->admitted++) {
		const struct d2c_ambiguous *ambiguous = &clashes->ambiguous.at[d->admitted];

		if (ambiguous->is_divisible && !admit(clashes, ambiguous->shape))
			return false;
	}
	/* A prototype may become a hub long after it was found to be ambiguous. */
	for (size_t i = 0; i < d->changed.count; i++)
		if (!admit(clashes, d->changed.at[i]))
			return false;
	return true;
}

/* Where a definition is held but the name has no owner, the stub is a forward for good. */
static void bind_stub(const struct d2c_clashes *clashes, d2c_id definition)
{
	struct d2c_occurrence_list units = clashes->units.of[definition];
	d2c_id stub = stub_of(clashes, definition);

	for (uint32_t i = 0; i < units.count; i++) {
		struct d2c_occurrence *bound =
			d2c_occurrence_in(&clashes->units, stub, units.at[i].unit);

		if (!bound)
			continue;
		bound->choice.step = STEP_OWNED;
		if (!units.at[i].apart)
			bound->choice.variant = units.at[i].choice.variant;
	}
}

/*
 * A row for each unit: its variant of the shape, then its meanings of the pending names. On the
 * other names the units of a variant already agree. Each occurrence is left with its row number.
 */
static bool tabulate(const struct d2c_clashes *clashes, const struct d2c_ambiguous *divisible,
		     struct d2c_rows *rows)
{
	struct d2c_occurrence_list units = clashes->units.of[divisible->shape];
	size_t width = divisible->pending.count + 1;

	for (uint32_t i = 0; i < units.count; i++) {
		uint32_t *row = d2c_rows_draft(rows, width);

		if (!row)
			return false;
		row[0] = units.at[i].choice.variant;
		for (size_t cell = 1; cell < width; cell++)
			row[cell] = d2c_meaning_in(clashes, divisible->pending.at[cell - 1],
						   units.at[i].unit);
		units.at[i].choice.variant = d2c_rows_add(rows, width);
	}
	return true;
}

/* One cluster of each old variant keeps its number. A leader's first cell takes the new one. */
static bool number_clusters(struct d2c_clashes *clashes, d2c_id shape, const struct d2c_rows *rows,
			    const uint32_t *leaders)
{
	struct d2c_map kept = { 0 };
	bool ok = true;

	for (uint32_t number = 1; ok && number <= rows->ends.count; number++) {
		uint32_t *variant = d2c_row(rows, number);

		if (leaders[number] != number)
			continue;
		if (d2c_map_get(&kept, *variant))
			ok = (*variant = add_variant(clashes, shape)) != 0;
		else
			ok = d2c_map_set(&kept, *variant, number);
	}
	d2c_map_free(&kept);
	return ok;
}

static bool divide(struct d2c_clashes *clashes, struct d2c_ambiguous *divisible)
{
	struct d2c_occurrence_list units = clashes->units.of[divisible->shape];
	uint32_t *leaders = malloc(((size_t)units.count + 1) * sizeof(*leaders));
	struct d2c_rows rows = { 0 };
	bool ok = leaders && tabulate(clashes, divisible, &rows) &&
		  d2c_cluster_rows(&rows, divisible->pending.count + 1, leaders) &&
		  number_clusters(clashes, divisible->shape, &rows, leaders);

	for (uint32_t i = 0; ok && i < units.count; i++)
		units.at[i].choice.variant = *d2c_row(&rows, leaders[units.at[i].choice.variant]);
	divisible->pending.count = 0;
	d2c_rows_free(&rows);
	free(leaders);
	return ok;
}

static bool run_round(struct divider *d)
{
	struct d2c_clashes *clashes = d->clashes;

	d->round++;
	d->dirty.count = 0;
	for (size_t i = 0; i < d->changed.count; i++) {
		d2c_id shape = d->changed.at[i];

		if (!alert_users(d, stub_of(clashes, shape)) ||
		    (d2c_ambiguous(clashes, shape)->is_hub && !alert_users(d, shape)))
			return false;
	}
	if (!d2c_shape_units_load(&clashes->units) || !admit_new_shapes(d))
		return false;
	for (size_t i = 0; i < d->changed.count; i++)
		bind_stub(clashes, d->changed.at[i]);

	d->changed.count = 0;
	for (size_t i = 0; i < d->dirty.count; i++) {
		d2c_id shape = d->dirty.at[i];
		size_t variants_before = clashes->variants.count;

		if (!divide(clashes, d2c_ambiguous(clashes, shape)))
			return false;
		if (clashes->variants.count > variants_before &&
		    (d2c_is_named_definition(d2c_graph_type(clashes->graph, shape)) ||
		     d2c_ambiguous(clashes, shape)->is_hub) &&
		    !D2C_PUSH(&d->changed, shape))
			return false;
	}
	return true;
}

/*
 * Each round takes the definitions whose variants have changed, and divides the shapes that cite
 * their names. A named one or a hub that divides starts the next round. Variants only divide,
 * so it ends.
 */
static bool find_variants(struct d2c_clashes *clashes)
{
	struct divider d = { .clashes = clashes };
	bool ok = D2C_EXTEND(&clashes->variants, 1) && index_users(&d, clashes->graph) &&
		  find_clashing_definitions(&d);

	while (ok && d.changed.count > 0)
		ok = run_round(&d);
	free(d.uses);
	free(d.last_use);
	free(d.changed.at);
	free(d.dirty.at);
	free(d.reached.at);
	return ok;
}

/* Whether the choice was still open. */
static bool propose(struct d2c_choice *choice, uint32_t variant, unsigned step)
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

static bool pass_meanings(const struct d2c_clashes *clashes, const struct d2c_ambiguous *divisible,
			  unsigned step)
{
	struct d2c_occurrence_list units = clashes->units.of[divisible->shape];
	bool to_variants = step % 2 == 0, progress = false;

	for (size_t name = 0; name < divisible->cited.count; name++) {
		for (uint32_t i = 0; i < units.count; i++) {
			struct d2c_choice *of_variant =
				&clashes->variants.at[units.at[i].choice.variant].choices[name];
			struct d2c_occurrence *stub;

			if (to_variants && of_variant->step && of_variant->step < step)
				continue;
			stub = d2c_occurrence_in(&clashes->units, divisible->cited.at[name],
						 units.at[i].unit);
			if (stub && to_variants)
				progress |= propose(of_variant, stub->choice.variant, step);
			else if (stub)
				progress |= propose(&stub->choice, of_variant->variant, step);
		}
	}
	return progress;
}

static bool open_choices(struct d2c_clashes *clashes)
{
	for (size_t i = 1; i < clashes->variants.count; i++) {
		struct d2c_variant *variant = &clashes->variants.at[i];
		size_t size = d2c_ambiguous(clashes, variant->shape)->cited.count *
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

/*
 * What a name means passes from units to the variants they hold, and from there to units that have
 * only a forward, in alternate steps. Whatever gets two meanings in one step takes neither.
 */
static bool resolve_forwards(struct d2c_clashes *clashes)
{
	bool progress = true;

	if (!open_choices(clashes))
		return false;
	for (unsigned step = STEP_OWNED + 1; progress && step <= LAST_STEP; step++) {
		progress = false;
		for (size_t i = 0; i < clashes->ambiguous.count; i++)
			if (clashes->ambiguous.at[i].is_divisible)
				progress |= pass_meanings(clashes, &clashes->ambiguous.at[i], step);
	}
	return true;
}

bool d2c_clashes_resolve(struct d2c_clashes *clashes, const struct d2c_shapes *shapes,
			 const struct d2c_id_map *new_ids, struct d2c_graph *graph)
{
	d2c_id end = d2c_graph_end(graph);

	*clashes = (struct d2c_clashes){ .graph = graph };
	clashes->ambiguous_number = calloc(end, sizeof(*clashes->ambiguous_number));
	return clashes->ambiguous_number && d2c_namesakes_add_graph(&clashes->namesakes, graph) &&
	       d2c_shape_units_init(&clashes->units, shapes, new_ids, end) &&
	       find_variants(clashes) && resolve_forwards(clashes);
}

void d2c_clashes_free(struct d2c_clashes *clashes)
{
	for (size_t i = 0; i < clashes->ambiguous.count; i++) {
		free(clashes->ambiguous.at[i].cited.at);
		free(clashes->ambiguous.at[i].pending.at);
	}
	free(clashes->ambiguous.at);
	free(clashes->ambiguous_number);
	free(clashes->variants.at);
	d2c_arena_free(&clashes->choices);
	d2c_shape_units_free(&clashes->units);
	d2c_namesake_index_free(&clashes->namesakes);
}
