/*
 * Sorting the types of a graph into classes that unfold alike.
 *
 * The only definition or function of a name is alone in its class, and that cuts nearly every
 * cycle. The rest are hashed bottom-up. Only those that reach a cycle, or a name with several
 * definitions, without passing such a cut are left undecided, and go through partition refinement.
 */
#pragma once

#include "dedup/namesakes.h"
#include "graph/id_map.h"

struct d2c_classes {
	const struct d2c_graph *graph;
	/* By id: a member of its class. Entries that the caller sets beforehand are kept, and are
	 * taken to differ from all that it leaves unvisited. */
	struct d2c_id_map of;

	unsigned ignored_flags;
	/* A forward joins the definitions of its name if they are all of one class. */
	bool resolve_forwards;
	/* Prepare for d2c_classes_find(). */
	bool searchable;

	struct d2c_namesake_index namesakes;
	d2c_id_list functions; /* by name */
	struct d2c_table index;
	d2c_id_list refined; /* the types that were left undecided */
};

/* The caller then sets the options. False without memory, and `classes` is fit to be freed. */
bool d2c_classes_init(struct d2c_classes *classes, const struct d2c_graph *graph);
/* False without memory. */
bool d2c_classify(struct d2c_classes *classes);
/*
 * The class that a type of another graph belongs to, if `edges` maps its targets to classes; else
 * 0. Not for forwards. Storage is never found, nor the only definition of a name.
 * `guess` is 0, or a class that could be found and is tried first.
 */
d2c_id d2c_classes_find(const struct d2c_classes *classes, const struct d2c_graph *graph, d2c_id id,
			const struct d2c_id_map *edges, d2c_id guess);
void d2c_classes_free(struct d2c_classes *classes);

/* Classifies, then collapses the graph that the classes are of: `of` gives the new ids. */
static inline bool d2c_merge_equal_types(struct d2c_classes *classes, struct d2c_graph *graph)
{
	return d2c_classify(classes) && d2c_collapse(graph, &classes->of);
}

/* Each of these stands for one piece of storage, however much it looks like another. */
static inline bool d2c_is_storage(unsigned kind)
{
	return kind == D2C_VAR || kind == D2C_SECTION || kind == D2C_SITES;
}
