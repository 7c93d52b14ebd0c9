/* The first half of the pipeline: from an object's DWARF to a neutral graph and typed symbols. */
#pragma once

#include "converter/converter.h"

/* A zeroed one may be freed. Once it has run, it must not move. */
struct d2c_analysis {
	struct d2c_object *object;
	struct d2c_object *debug_file; /* NULL if the object has its own DWARF */
	struct d2c_names names;
	struct d2c_definitions definitions;
	struct d2c_graph graph;
	struct d2c_symbols *symbols;
};

/*
 * Finds the object's DWARF: in `debug_file` unless that is NULL, else in the object, else by a
 * search. The caller frees the analysis, even on failure.
 */
bool d2c_analysis_open(struct d2c_analysis *analysis, struct d2c_object *object,
		       const char *debug_file, const struct d2c_scan_options *options,
		       struct d2c_error *err);
/* The graph's pool extends `base_names`, unless NULL. Counts and times go to `result`. */
bool d2c_analysis_run(struct d2c_analysis *analysis, const struct d2c_scan_options *options,
		      const struct d2c_names *base_names, struct d2c_result *result,
		      struct d2c_error *err);
void d2c_analysis_free(struct d2c_analysis *analysis);
