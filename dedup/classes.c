#include "dedup/classes.h"

#include "dedup/outline.h"
#include "dedup/partition.h"
#include "graph/record.h"

#include <stdlib.h>

/* During refinement, an undecided type maps to its node number with this bit set. */
#define NODE_BIT (UINT32_C(1) << 31)

#define SEVERAL UINT32_MAX
/* With more than this, an array by name costs more to clear than it saves. */
#define NAMES_PER_TYPE 8

/* A record whose edges are read through a map. */
struct key {
	const struct d2c_type *type;
	const struct d2c_item *items;
	const struct d2c_id_map *edges;
};

static inline struct key key_of(const struct d2c_graph *graph, d2c_id id,
				const struct d2c_id_map *edges)
{
	return (struct key){ d2c_graph_type(graph, id), d2c_graph_items(graph, id), edges };
}

static inline uint32_t hash_key(const struct d2c_classes *classes, const struct key *key)
{
	uint64_t state = d2c_hash_step(d2c_hash_fields(key->type, classes->ignored_flags),
				       d2c_mapped(key->edges, key->type->ref));

	for (uint32_t i = 0; i < key->type->item_count; i++) {
		struct d2c_item item = key->items[i];

		item.type = d2c_mapped(key->edges, item.type);
		state = d2c_hash_item(state, &item);
	}
	return d2c_hash_finish(state);
}

static inline bool keys_equal(const struct d2c_classes *classes, const struct key *a,
			      const struct key *b)
{
	if (!d2c_outlines_equal(a->type, a->items, b->type, b->items, classes->ignored_flags) ||
	    d2c_mapped(a->edges, a->type->ref) != d2c_mapped(b->edges, b->type->ref))
		return false;
	for (uint32_t i = 0; i < a->type->item_count; i++)
		if (d2c_mapped(a->edges, a->items[i].type) !=
		    d2c_mapped(b->edges, b->items[i].type))
			return false;
	return true;
}

static d2c_id search(const struct d2c_classes *classes, const struct key *key,
		     struct d2c_probe *probe)
{
	d2c_id id;

	*probe = d2c_table_probe(&classes->index, hash_key(classes, key));
	while ((id = d2c_probe_next(probe))) {
		struct key held = key_of(classes->graph, id, &classes->of);

		if (keys_equal(classes, key, &held))
			break;
	}
	return id;
}

/* The first type with this one's key. The index has room for it. */
static d2c_id intern(void *context, d2c_id id)
{
	struct d2c_classes *classes = context;
	struct key key = key_of(classes->graph, id, &classes->of);
	struct d2c_probe probe;
	d2c_id equal = search(classes, &key, &probe);

	if (equal)
		return equal;
	d2c_table_insert(&classes->index, &probe, id);
	return id;
}

/* If the type is a function, and the graph has just one of that name: its id. Else 0. */
static d2c_id only_function(const struct d2c_classes *classes, const struct d2c_type *type)
{
	if (type->kind != D2C_FUNC || type->name >= classes->functions.count ||
	    classes->functions.at[type->name] == SEVERAL)
		return 0;
	return classes->functions.at[type->name];
}

d2c_id d2c_classes_find(const struct d2c_classes *classes, const struct d2c_graph *graph, d2c_id id,
			const struct d2c_id_map *edges, d2c_id guess)
{
	struct key key = key_of(graph, id, edges);
	d2c_id function = only_function(classes, key.type);
	struct d2c_probe probe;

	if (function || guess) {
		d2c_id likely = function ? function : guess;
		struct key held = key_of(classes->graph, likely, &classes->of);

		if (keys_equal(classes, &key, &held))
			return likely;
	}
	return function ? 0 : d2c_mapped(&classes->of, search(classes, &key, &probe));
}

static bool add_function(struct d2c_classes *classes, d2c_name name, d2c_id id)
{
	if (!classes->functions.count &&
	    !D2C_EXTEND(&classes->functions, d2c_names_end(classes->graph->names)))
		return false;
	classes->functions.at[name] = classes->functions.at[name] ? SEVERAL : id;
	return true;
}

static bool index_names(struct d2c_classes *classes)
{
	/* A child has few of its pool's names. Its functions are hashed like any other type. */
	bool by_name = d2c_names_end(classes->graph->names) / NAMES_PER_TYPE <=
		       classes->graph->types.count;

	for (d2c_id id = classes->of.first; id < classes->of.end; id++) {
		const struct d2c_type *type = d2c_graph_type(classes->graph, id);

		if (d2c_mapped(&classes->of, id) != D2C_UNVISITED)
			continue;
		if (by_name && type->kind == D2C_FUNC && !add_function(classes, type->name, id))
			return false;
		if (d2c_declared_name(type) && !d2c_namesakes_add(&classes->namesakes, type, id))
			return false;
	}
	return true;
}

static d2c_id class_by_declared_name(const struct d2c_classes *classes, const struct d2c_type *type)
{
	struct d2c_namesakes namesakes = d2c_namesakes_of(&classes->namesakes, type);

	if (type->flags & D2C_UNBOUND)
		return namesakes.forward;
	if (namesakes.definition_count > 1)
		return D2C_UNDECIDED;
	if (type->kind == D2C_FORWARD && !(classes->resolve_forwards && namesakes.definition))
		return namesakes.forward;
	return namesakes.definition;
}

/* Decides what names alone can, and makes room in the index for the rest. */
static bool classify_by_name(struct d2c_classes *classes)
{
	size_t left = 0;

	for (d2c_id id = classes->of.first; id < classes->of.end; id++) {
		const struct d2c_type *type = d2c_graph_type(classes->graph, id);

		if (d2c_mapped(&classes->of, id) != D2C_UNVISITED)
			continue;
		if (d2c_declared_name(type))
			d2c_id_map_set(&classes->of, id, class_by_declared_name(classes, type));
		else if (d2c_is_storage(type->kind) || only_function(classes, type))
			d2c_id_map_set(&classes->of, id, id);
		else
			left++;
	}
	return d2c_table_reserve(&classes->index, left);
}

static bool list_undecided(struct d2c_classes *classes)
{
	for (d2c_id id = classes->of.first; id < classes->of.end; id++)
		if (d2c_mapped(&classes->of, id) == D2C_UNDECIDED &&
		    !D2C_PUSH(&classes->refined, id))
			return false;
	return true;
}

static uint32_t node_of(const struct d2c_classes *classes, d2c_id id)
{
	return d2c_mapped(&classes->of, id) & ~NODE_BIT;
}

/* Types start in one block if they differ at most in which undecided types they lead to. */
static void form_blocks(struct d2c_classes *classes, struct d2c_partition *partition)
{
	uint32_t *block_of = partition->block_of;

	/* Until the nodes have numbers, `block_of` holds the id of each block's first type. */
	for (uint32_t node = 0; node < partition->node_count; node++) {
		d2c_id id = classes->refined.at[node];
		const struct d2c_type *type = d2c_graph_type(classes->graph, id);

		block_of[node] = type->kind == D2C_FORWARD
					 ? d2c_namesakes_of(&classes->namesakes, type).forward
					 : intern(classes, id);
	}
	for (uint32_t node = 0; node < partition->node_count; node++) {
		uint32_t first;

		d2c_id_map_set(&classes->of, classes->refined.at[node], NODE_BIT | node);
		first = node_of(classes, block_of[node]);
		block_of[node] = first == node ? ++partition->block_count : block_of[first];
	}
}

/* A forward follows the definitions of its name if they all start in one block. */
static void appoint_followers(const struct d2c_classes *classes, struct d2c_partition *partition)
{
	const uint32_t *block_of = partition->block_of;

	for (uint32_t node = 0; node < partition->node_count; node++) {
		d2c_id id = classes->refined.at[node];
		const struct d2c_type *type = d2c_graph_type(classes->graph, id);
		struct d2c_namesakes namesakes;
		uint32_t leader;

		if (!d2c_is_named_definition(type))
			continue;
		namesakes = d2c_namesakes_of(&classes->namesakes, type);
		leader = block_of[node_of(classes, namesakes.definition)];
		if (id == namesakes.definition && namesakes.forward &&
		    !(d2c_graph_type(classes->graph, namesakes.forward)->flags & D2C_UNBOUND))
			partition->follower[leader] = block_of[node_of(classes, namesakes.forward)];
		else if (block_of[node] != leader)
			partition->follower[leader] = 0;
	}
}

static bool add_arcs(const struct d2c_classes *classes, struct d2c_partition *partition)
{
	for (uint32_t node = 0; node < partition->node_count; node++) {
		struct key key = key_of(classes->graph, classes->refined.at[node], &classes->of);

		for (uint32_t edge = 0; edge <= key.type->item_count; edge++) {
			d2c_id to = d2c_mapped(key.edges, d2c_edge(key.type, key.items, edge));

			if ((to & NODE_BIT) &&
			    !D2C_PUSH(&partition->arcs,
				      (struct d2c_arc){ node, edge, to & ~NODE_BIT }))
				return false;
		}
	}
	return true;
}

static bool adopt_blocks(struct d2c_classes *classes, const struct d2c_partition *partition)
{
	d2c_id *first_of = calloc((size_t)partition->block_count + 1, sizeof(*first_of));

	if (!first_of)
		return false;
	for (uint32_t node = partition->node_count; node-- > 0;)
		first_of[partition->block_of[node]] = classes->refined.at[node];
	for (uint32_t block = 1; block <= partition->block_count; block++)
		if (partition->follower[block])
			first_of[partition->follower[block]] = first_of[block];
	for (uint32_t node = 0; node < partition->node_count; node++)
		d2c_id_map_set(&classes->of, classes->refined.at[node],
			       first_of[partition->block_of[node]]);
	free(first_of);
	return true;
}

static bool refine(struct d2c_classes *classes)
{
	struct d2c_partition partition;
	bool ok = d2c_partition_init(&partition, (uint32_t)classes->refined.count) &&
		  d2c_table_reserve(&classes->index, classes->index.count + classes->refined.count);

	if (ok) {
		form_blocks(classes, &partition);
		if (classes->resolve_forwards)
			appoint_followers(classes, &partition);
		ok = add_arcs(classes, &partition) && d2c_partition_refine(&partition) &&
		     adopt_blocks(classes, &partition);
	}
	d2c_partition_free(&partition);
	return ok;
}

/* Refinement has changed the keys of these types. */
static bool index_refined(struct d2c_classes *classes)
{
	for (size_t i = 0; i < classes->refined.count; i++) {
		d2c_id id = classes->refined.at[i];
		struct key key = key_of(classes->graph, id, &classes->of);

		if (d2c_mapped(&classes->of, id) == id &&
		    !d2c_table_add(&classes->index, hash_key(classes, &key), id))
			return false;
	}
	return true;
}

bool d2c_classes_init(struct d2c_classes *classes, const struct d2c_graph *graph)
{
	*classes = (struct d2c_classes){ .graph = graph };
	return d2c_id_map_init(&classes->of, graph->first, d2c_graph_end(graph));
}

bool d2c_classify(struct d2c_classes *classes)
{
	return index_names(classes) && classify_by_name(classes) &&
	       d2c_decide_bottom_up(classes->graph, &classes->of, intern, classes) &&
	       list_undecided(classes) && refine(classes) &&
	       (!classes->searchable || index_refined(classes));
}

void d2c_classes_free(struct d2c_classes *classes)
{
	free(classes->of.to);
	free(classes->refined.at);
	free(classes->functions.at);
	d2c_namesake_index_free(&classes->namesakes);
	d2c_table_free(&classes->index);
}
