#include "converter/analysis.h"

#include "converter/stored.h"
#include "dedup/dedup.h"
#include "object/debug_file.h"
#include "support/clock.h"
#include "support/threads.h"

bool d2c_analysis_open(struct d2c_analysis *analysis, struct d2c_object *object,
		       const char *debug_file, const struct d2c_scan_options *options,
		       struct d2c_error *err)
{
	const struct d2c_debug_search search = { debug_file, options->debug_dir, options->root };

	*analysis = (struct d2c_analysis){ .object = object };
	if (!debug_file && d2c_object_has_dwarf(object))
		return true;
	if (object->member)
		return d2c_fail_as(err, D2C_ERROR_NO_DWARF, "no DWARF");
	return d2c_open_debug_file(object, &search, &analysis->debug_file, err);
}

struct indexing {
	struct d2c_analysis *analysis;
	struct d2c_error failure;
};

static void index_symbols(void *context)
{
	struct indexing *indexing = context;
	struct d2c_analysis *analysis = indexing->analysis;

	d2c_symbols_index(analysis->object, analysis->debug_file, &analysis->symbols,
			  &indexing->failure);
}

static bool scan(struct d2c_analysis *analysis, const struct d2c_scan_options *given,
		 struct d2c_shapes *shapes, struct d2c_scan_report *report, struct d2c_error *err)
{
	struct d2c_object *separate = analysis->debug_file;
	struct indexing indexing = { .analysis = analysis };
	struct d2c_scan_options options = *given;
	struct d2c_task task;
	bool ok;

	d2c_task_start(&task, index_symbols, &indexing, options.threads > 1);
	options.side_task = &task;
	ok = d2c_dwarf_scan(separate ? separate : analysis->object, &options, shapes,
			    &analysis->definitions, report, err);
	d2c_task_end(&task);
	if (!ok)
		return separate ? d2c_fail_within(err, "debug file %s", separate->path) : false;
	if (!analysis->symbols)
		*err = indexing.failure;
	return analysis->symbols != NULL;
}

struct after_scan {
	struct d2c_analysis *analysis;
	struct d2c_shapes *shapes;
};

static bool dedup_or_look_up(void *context, unsigned worker, size_t job, struct d2c_error *err)
{
	const struct after_scan *work = context;
	struct d2c_analysis *analysis = work->analysis;

	(void)worker;
	if (job == 0)
		return d2c_dedup(work->shapes, &analysis->definitions, &analysis->graph, err);
	d2c_symbols_look_up(analysis->symbols, &analysis->names, job - 1);
	return true;
}

bool d2c_analysis_run(struct d2c_analysis *analysis, const struct d2c_scan_options *options,
		      const struct d2c_names *base_names, struct d2c_result *result,
		      struct d2c_error *err)
{
	struct d2c_shapes shapes;
	struct after_scan work = { analysis, &shapes };
	double start = d2c_now();
	size_t parts;

	d2c_names_init(&analysis->names, base_names);
	d2c_shapes_init(&shapes, &analysis->names, d2c_object_word_size(analysis->object));
	bool ok = scan(analysis, options, &shapes, &result->scan, err);

	result->shapes = shapes.graph.types.count;
	d2c_lap(&start, &result->seconds[D2C_STAGE_SCAN]);

	ok = ok &&
	     d2c_symbols_take_definitions(analysis->symbols, &analysis->definitions, &parts, err) &&
	     d2c_run_jobs(options->threads, 1 + parts, dedup_or_look_up, &work, err);
	d2c_shapes_free(&shapes);
	result->types = analysis->graph.types.count;
	d2c_lap(&start, &result->seconds[D2C_STAGE_DEDUP]);

	if (ok)
		d2c_symbols_match(analysis->symbols, &analysis->graph);
	ok = ok && d2c_symbols_bound_arrays(analysis->symbols, &analysis->definitions.variables,
					    &analysis->graph, err);
	d2c_lap(&start, &result->seconds[D2C_STAGE_SYMBOLS]);
	return ok;
}

void d2c_analysis_free(struct d2c_analysis *analysis)
{
	d2c_symbols_free(analysis->symbols);
	d2c_graph_free(&analysis->graph);
	d2c_definitions_free(&analysis->definitions);
	d2c_names_free(&analysis->names);
	d2c_object_close(analysis->debug_file);
	*analysis = (struct d2c_analysis){ 0 };
}
