#include "dedup/minimise.h"

#include "dedup/classes.h"

bool d2c_minimise(struct d2c_graph *graph, struct d2c_roots roots, struct d2c_error *err)
{
	struct d2c_classes classes;
	bool ok = d2c_classes_init(&classes, graph);

	classes.resolve_forwards = true;
	ok = ok && d2c_merge_equal_types(&classes, graph);
	if (ok)
		d2c_id_map_apply(&classes.of, roots);
	d2c_classes_free(&classes);
	return ok || d2c_fail_memory(err);
}
