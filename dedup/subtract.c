/*
 * Definitions are matched by comparing them with the parent's of the same outline. That cuts every
 * cycle, and all other types are then looked up bottom-up among the parent's classes.
 */
#include "dedup/subtract.h"

#include "dedup/classes.h"
#include "dedup/outline.h"
#include "graph/record.h"

#include <stdlib.h>

/*
 * Two cycles of look-alike structs pair each with each. So that time and memory stay linear, a
 * struct is compared this often at most in a batch, and then counts as different: the child grows.
 */
#define MAX_COMPARISONS 64

/*
 * Comparing each with each would be quadratic in the definitions that share a name, a size and all
 * their members' names and offsets. Those beyond this many are found only bottom-up.
 */
#define MAX_CANDIDATES (MAX_COMPARISONS / 2)

/* A batch of comparisons starts from as many records and items as the child has, and these. */
#define BATCH_SLACK (1 << 16)

/* The parent's records are far apart, so each is asked for this many turns before its own. */
#define PREFETCH_DISTANCE 8

struct d2c_parent_index {
	struct d2c_classes classes;
	/* One of each class of named definitions, and of anonymous ones that may lie on a cycle. */
	struct d2c_table by_outline;
	struct d2c_map has_several_definitions; /* by declared name */
};

struct subtraction {
	const struct d2c_parent_index *index;
	const struct d2c_graph *whole;
	/* To the parent's id, or D2C_UNDECIDED for a type that stays in the child. */
	struct d2c_id_map new_ids;
	d2c_id *guesses; /* by own id: a class that the type has been seen to match */
};

static uint32_t hash_outline(const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const struct d2c_item *items = d2c_graph_items(graph, id);
	uint64_t state = d2c_hash_fields(type, D2C_FORMAT_FLAG);

	for (uint32_t i = 0; i < type->item_count; i++)
		state = d2c_hash_item(state,
				      &(struct d2c_item){ items[i].name, 0, items[i].value });
	return d2c_hash_finish(state);
}

/* The parent's next definition with the outline of the type that the probe is for; else 0. */
static d2c_id next_candidate(const struct d2c_parent_index *index, struct d2c_probe *probe,
			     const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_graph *parent = index->classes.graph;
	d2c_id candidate;

	while ((candidate = d2c_probe_next(probe)))
		if (d2c_outlines_equal(d2c_graph_type(graph, id), d2c_graph_items(graph, id),
				       d2c_graph_type(parent, candidate),
				       d2c_graph_items(parent, candidate), D2C_FORMAT_FLAG))
			break;
	return candidate;
}

static void index_outline(struct d2c_parent_index *index, d2c_id id)
{
	const struct d2c_graph *parent = index->classes.graph;
	struct d2c_probe probe = d2c_table_probe(&index->by_outline, hash_outline(parent, id));
	size_t count = 0;

	while (next_candidate(index, &probe, parent, id))
		count++;
	if (count < MAX_CANDIDATES)
		d2c_table_insert(&index->by_outline, &probe, id);
}

static bool index_definitions(struct d2c_parent_index *index)
{
	const struct d2c_classes *classes = &index->classes;
	bool ok = d2c_table_reserve(&index->by_outline,
				    classes->namesakes.list.count + classes->refined.count);

	for (size_t i = 0; ok && i < classes->namesakes.list.count; i++)
		if (classes->namesakes.list.at[i].definition_count == 1)
			index_outline(index, classes->namesakes.list.at[i].definition);
	for (size_t i = 0; ok && i < classes->refined.count; i++) {
		d2c_id id = classes->refined.at[i];
		const struct d2c_type *type = d2c_graph_type(classes->graph, id);

		if (!d2c_is_declarable(type->kind) || d2c_mapped(&classes->of, id) != id)
			continue;
		index_outline(index, id);
		if (type->name && d2c_namesakes_of(&classes->namesakes, type).definition != id)
			ok = d2c_map_set(&index->has_several_definitions, d2c_declared_name(type),
					 true);
	}
	return ok;
}

bool d2c_parent_index_new(const struct d2c_graph *parent, struct d2c_parent_index **index,
			  struct d2c_error *err)
{
	struct d2c_parent_index *made = calloc(1, sizeof(*made));

	*index = NULL;
	if (made && d2c_classes_init(&made->classes, parent)) {
		made->classes.ignored_flags = D2C_FORMAT_FLAG;
		made->classes.searchable = true;
		if (d2c_classify(&made->classes) && index_definitions(made)) {
			*index = made;
			return true;
		}
	}
	d2c_parent_index_free(made);
	return d2c_fail_memory(err);
}

void d2c_parent_index_free(struct d2c_parent_index *index)
{
	if (!index)
		return;
	d2c_classes_free(&index->classes);
	d2c_table_free(&index->by_outline);
	d2c_map_free(&index->has_several_definitions);
	free(index);
}

enum quality {
	DIFFERENT,
	COMPATIBLE, /* but somewhere a forward stands against a definition */
	IDENTICAL,
};

/* A type of the whole graph against a class of the parent. */
struct parent_match {
	d2c_id own, in_parent;
	enum quality quality;
	uint32_t last_dependent;
};

/* Says that a match's quality is at most that of the match in whose list this is. */
struct dependent {
	uint32_t match, previous;
};

/*
 * A batch of comparisons is made at once. Each pair of types is looked at a single time, however
 * many lead to it, and cycles count as equal unless something differs. Numbers start at 1.
 */
struct matches {
	const struct d2c_graph *graph;
	const struct d2c_classes *parent;
	D2C_ARRAY(struct parent_match) list;
	D2C_ARRAY(struct dependent) dependents;
	uint32_t *first_with; /* by own id; most types are in one match only */
	struct d2c_map others;
	uint8_t *comparisons; /* by own id */
};

static bool init_matches(struct matches *matches, const struct d2c_graph *graph,
			 const struct d2c_classes *parent)
{
	*matches = (struct matches){ .graph = graph, .parent = parent };
	matches->first_with = calloc(d2c_graph_end(graph), sizeof(*matches->first_with));
	matches->comparisons = calloc(d2c_graph_end(graph), sizeof(*matches->comparisons));
	return matches->first_with && matches->comparisons &&
	       D2C_RESERVE(&matches->list, graph->types.count) &&
	       D2C_RESERVE(&matches->dependents, graph->types.count + graph->items.count);
}

static void free_matches(struct matches *matches)
{
	free(matches->list.at);
	free(matches->dependents.at);
	free(matches->first_with);
	free(matches->comparisons);
	d2c_map_free(&matches->others);
}

/* The match's number; 0 without memory. */
static inline uint32_t add_match(struct matches *matches, d2c_id own, d2c_id in_parent)
{
	uint32_t *number = &matches->first_with[own];

	if (*number && matches->list.at[*number - 1].in_parent != in_parent)
		number = d2c_map_slot(&matches->others, (uint64_t)own << 32 | in_parent);
	if (!number)
		return 0;
	if (!*number &&
	    D2C_PUSH(&matches->list, (struct parent_match){ own, in_parent, IDENTICAL, 0 }))
		*number = (uint32_t)matches->list.count;
	return *number;
}

static bool depend_on(struct matches *matches, uint32_t number, d2c_id own, d2c_id in_parent)
{
	uint32_t target = add_match(matches, own, d2c_mapped(&matches->parent->of, in_parent));
	uint32_t *last;

	if (!target)
		return false;
	last = &matches->list.at[target - 1].last_dependent;
	if (!D2C_PUSH(&matches->dependents, (struct dependent){ number, *last }))
		return false;
	*last = (uint32_t)matches->dependents.count;
	return true;
}

/* Judges a match by its own records, and adds the matches that it depends on. */
static bool examine(struct matches *matches, uint32_t number)
{
	struct parent_match *match = &matches->list.at[number - 1];
	const struct d2c_graph *parent = matches->parent->graph;
	const struct d2c_type *a = d2c_graph_type(matches->graph, match->own);
	const struct d2c_type *b = d2c_graph_type(parent, match->in_parent);
	const struct d2c_item *a_items = d2c_graph_items(matches->graph, match->own);
	const struct d2c_item *b_items = d2c_graph_items(parent, match->in_parent);

	if (!d2c_outlines_equal(a, a_items, b, b_items, matches->parent->ignored_flags)) {
		bool declared = (a->kind == D2C_FORWARD || b->kind == D2C_FORWARD) && a->name &&
				!(a->flags & D2C_PRIVATE) &&
				d2c_declared_name(a) == d2c_declared_name(b);

		match->quality = declared ? COMPATIBLE : DIFFERENT;
		return true;
	}
	if (matches->comparisons[match->own] == MAX_COMPARISONS) {
		match->quality = DIFFERENT;
		return true;
	}
	matches->comparisons[match->own] += d2c_is_aggregate(a->kind);
	for (uint32_t edge = 0; edge <= a->item_count; edge++) {
		d2c_id own = d2c_edge(a, a_items, edge), in_parent = d2c_edge(b, b_items, edge);

		if ((own || in_parent) && !depend_on(matches, number, own, in_parent))
			return false;
	}
	return true;
}

/* Lowers every match that leads to one of this quality. `stack` has room for all matches. */
static void spread(struct matches *matches, enum quality quality, uint32_t *stack)
{
	struct parent_match *list = matches->list.at;
	size_t depth = 0;

	for (uint32_t i = 0; i < matches->list.count; i++)
		if (list[i].quality == quality)
			stack[depth++] = list[i].last_dependent;
	while (depth > 0) {
		for (uint32_t next = stack[--depth]; next;
		     next = matches->dependents.at[next - 1].previous) {
			struct parent_match *match =
				&list[matches->dependents.at[next - 1].match - 1];

			if (match->quality > quality) {
				match->quality = quality;
				stack[depth++] = match->last_dependent;
			}
		}
	}
}

/* Adds all matches that those added lead to, and finds each one's quality. */
static bool judge_matches(struct matches *matches)
{
	const struct d2c_graph *parent = matches->parent->graph;
	uint32_t *stack;

	for (uint32_t number = 1; number <= matches->list.count; number++) {
		const struct parent_match *list = matches->list.at;
		size_t last = matches->list.count - 1;

		D2C_PREFETCH_WHOLE(d2c_graph_type(
			parent, list[D2C_MIN(number + 2 * PREFETCH_DISTANCE, last)].in_parent));
		d2c_prefetch(d2c_graph_items(
			parent, list[D2C_MIN(number + PREFETCH_DISTANCE, last)].in_parent));
		if (!examine(matches, number))
			return false;
	}
	stack = malloc((matches->list.count + 1) * sizeof(*stack));
	if (!stack)
		return false;
	spread(matches, DIFFERENT, stack);
	spread(matches, COMPATIBLE, stack);
	free(stack);
	return true;
}

/* A definition, and where its next candidate is looked for. */
struct search {
	d2c_id id;
	struct d2c_probe probe;
};

typedef D2C_ARRAY(struct search) search_list;

static bool start_searches(const struct subtraction *s, search_list *searches)
{
	const struct d2c_table *table = &s->index->by_outline;
	const struct d2c_graph *parent = s->index->classes.graph;

	for (d2c_id id = 1; id < s->new_ids.end; id++) {
		uint32_t hash;

		if (!d2c_is_declarable(d2c_graph_type(s->whole, id)->kind))
			continue;
		hash = hash_outline(s->whole, id);
		d2c_table_prefetch(table, hash);
		if (!D2C_PUSH(searches, (struct search){ id, d2c_table_probe(table, hash) }))
			return false;
	}
	for (size_t i = 0; i < searches->count; i++)
		D2C_PREFETCH_WHOLE(
			d2c_graph_type(parent, d2c_table_guess(table, searches->at[i].probe.hash)));
	for (size_t i = 0; i < searches->count; i++)
		d2c_prefetch_lines(
			d2c_graph_items(parent, d2c_table_guess(table, searches->at[i].probe.hash)),
			3);
	return true;
}

/* Gives each definition its next candidate in turn, and drops the searches that have ended. */
static bool fill_batch(const struct subtraction *s, search_list *searches, struct matches *matches)
{
	size_t full = s->whole->types.count + s->whole->items.count + BATCH_SLACK;

	for (size_t size = 0; searches->count && size < full;) {
		size_t kept = 0;

		for (size_t i = 0; i < searches->count; i++) {
			struct search search = searches->at[i];
			d2c_id candidate =
				next_candidate(s->index, &search.probe, s->whole, search.id);

			if (!candidate)
				continue;
			if (!add_match(matches, search.id, candidate))
				return false;
			size += 1 + d2c_graph_type(s->whole, search.id)->item_count;
			searches->at[kept++] = search;
		}
		searches->count = kept;
	}
	return true;
}

/* Each definition takes the parent's first of the best quality. `accepted` has that so far. */
static void accept_matches(struct subtraction *s, const struct matches *matches, uint8_t *accepted)
{
	for (size_t i = 0; i < matches->list.count; i++) {
		struct parent_match match = matches->list.at[i];
		unsigned kind;

		if (match.quality == DIFFERENT || accepted[match.own] > match.quality)
			continue;
		kind = d2c_graph_type(s->whole, match.own)->kind;
		if (!d2c_is_declarable(kind)) {
			s->guesses[match.own] =
				kind == D2C_FORWARD || d2c_is_storage(kind) ? 0 : match.in_parent;
			continue;
		}
		if (kind != d2c_graph_type(s->index->classes.graph, match.in_parent)->kind)
			continue;
		if (accepted[match.own] < match.quality ||
		    match.in_parent < d2c_mapped(&s->new_ids, match.own))
			d2c_id_map_set(&s->new_ids, match.own, match.in_parent);
		accepted[match.own] = (uint8_t)match.quality;
	}
}

/* One batch is enough unless there are many namesakes, whose pairs would not fit in memory. */
static bool match_definitions(struct subtraction *s)
{
	uint8_t *accepted = calloc(s->new_ids.end, sizeof(*accepted));
	search_list searches = { 0 };
	bool ok = accepted && start_searches(s, &searches);

	while (ok && searches.count) {
		struct matches matches;

		ok = init_matches(&matches, s->whole, &s->index->classes) &&
		     fill_batch(s, &searches, &matches) && judge_matches(&matches);
		if (ok)
			accept_matches(s, &matches, accepted);
		free_matches(&matches);
	}
	free(searches.at);
	free(accepted);
	return ok;
}

static d2c_id match_forward(const struct d2c_parent_index *index, const struct d2c_type *forward,
			    bool defined_in_child)
{
	struct d2c_namesakes parents = d2c_namesakes_of(&index->classes.namesakes, forward);

	if (parents.definition && !defined_in_child && !(forward->flags & D2C_PRIVATE) &&
	    !d2c_map_get(&index->has_several_definitions, d2c_declared_name(forward)))
		return parents.definition;
	return parents.forward ? parents.forward : D2C_UNDECIDED;
}

/* Beside a definition that stays in the child, a forward may mean either, and so stays one. */
static bool match_forwards(struct subtraction *s)
{
	struct d2c_map defined_in_child = { 0 };
	bool ok = true;

	for (d2c_id id = 1; ok && id < s->new_ids.end; id++) {
		const struct d2c_type *type = d2c_graph_type(s->whole, id);

		if (d2c_is_named_definition(type) && d2c_mapped(&s->new_ids, id) == D2C_UNVISITED)
			ok = d2c_map_set(&defined_in_child, d2c_declared_name(type), true);
	}
	for (d2c_id id = 1; ok && id < s->new_ids.end; id++) {
		const struct d2c_type *type = d2c_graph_type(s->whole, id);

		if (type->kind == D2C_FORWARD && type->name)
			d2c_id_map_set(&s->new_ids, id,
				       match_forward(s->index, type,
						     d2c_map_get(&defined_in_child,
								 d2c_declared_name(type))));
	}
	d2c_map_free(&defined_in_child);
	return ok;
}

static d2c_id look_up(void *context, d2c_id id)
{
	const struct subtraction *s = context;
	d2c_id match = 0;

	if (!(d2c_graph_type(s->whole, id)->flags & D2C_SIGNATURE))
		match = d2c_classes_find(&s->index->classes, s->whole, id, &s->new_ids,
					 s->guesses[id]);
	return match ? match : D2C_UNDECIDED;
}

static bool copy_unmatched(struct subtraction *s, struct d2c_graph *child)
{
	for (d2c_id id = 1; id < s->new_ids.end; id++)
		if (d2c_mapped(&s->new_ids, id) == D2C_UNDECIDED)
			d2c_id_map_set(&s->new_ids, id,
				       d2c_graph_add(child, d2c_graph_type(s->whole, id),
						     d2c_graph_items(s->whole, id)));
	if (!child->failed)
		d2c_id_map_apply_to_edges(&s->new_ids, child);
	return !child->failed;
}

bool d2c_subtract(const struct d2c_parent_index *index, const struct d2c_graph *whole,
		  struct d2c_graph *child, struct d2c_roots roots, struct d2c_error *err)
{
	struct subtraction s = { .index = index, .whole = whole };
	struct d2c_classes classes = { 0 };
	bool ok;

	d2c_graph_init_child(child, whole->names, index->classes.graph);
	s.guesses = calloc(d2c_graph_end(whole), sizeof(*s.guesses));
	ok = s.guesses && d2c_id_map_init(&s.new_ids, 1, d2c_graph_end(whole)) &&
	     match_definitions(&s) && match_forwards(&s) &&
	     d2c_decide_bottom_up(whole, &s.new_ids, look_up, &s) && copy_unmatched(&s, child);
	/* Types that differed in a forward against its definition may now be equal. */
	ok = ok && d2c_classes_init(&classes, child) && d2c_merge_equal_types(&classes, child);
	if (ok) {
		d2c_id_map_apply(&s.new_ids, roots);
		d2c_id_map_apply(&classes.of, roots);
	}
	d2c_classes_free(&classes);
	free(s.new_ids.to);
	free(s.guesses);
	return ok || d2c_fail_memory(err);
}
