#include "converter/load/dwarf.h"

#include "dedup/dedup.h"
#include "dwarf/frames.h"
#include "dwarf/stock.h"
#include "graph/misfits.h"
#include "object/data_model.h"
#include "object/debug_file.h"
#include "support/clock.h"
#include "support/threads.h"

bool d2c_dwarf_types_open(struct d2c_dwarf_types *dwarf, struct d2c_object *object,
			  const char *debug_file, const struct d2c_scan_options *options,
			  struct d2c_error *err)
{
	const struct d2c_debug_search search = { debug_file, options->debug_dir, options->root };

	*dwarf = (struct d2c_dwarf_types){ .object = object };
	if (!object)
		return d2c_fail_as(err, D2C_ERROR_NO_DWARF, "no DWARF: this is a bare container");
	if (!debug_file && d2c_object_has_dwarf(object))
		return true;
	if (object->member)
		return d2c_fail_as(err, D2C_ERROR_NO_DWARF, "no DWARF");
	return d2c_open_debug_file(object, &search, &dwarf->debug_file, err);
}

/* What the threads of one reading share. */
struct reading {
	struct d2c_dwarf_types *dwarf;
	struct d2c_shapes own_shapes, *shapes; /* those, or the stock's */
	struct d2c_error index_failure;
};

static void index_symbols(void *context)
{
	struct reading *reading = context;
	struct d2c_dwarf_types *dwarf = reading->dwarf;

	d2c_symbols_index(dwarf->object, dwarf->debug_file, &dwarf->symbols,
			  &reading->index_failure);
}

static bool has_local_function(const void *context, const char *name)
{
	const struct d2c_symbols *symbols = ((const struct reading *)context)->dwarf->symbols;

	return symbols && d2c_symbols_have_local_function(symbols, name);
}

static bool scan(struct reading *reading, struct d2c_scan_options options, struct d2c_error *err)
{
	struct d2c_dwarf_types *dwarf = reading->dwarf;
	struct d2c_object *separate = dwarf->debug_file;
	struct d2c_task task;
	bool ok;

	d2c_task_start(&task, index_symbols, reading, options.threads > 1);
	options.side_task = &task;
	options.memo = dwarf->stock ? dwarf->stock->memo : NULL;
	options.has_local_function = has_local_function;
	ok = d2c_dwarf_scan(separate ? separate : dwarf->object, &options, reading->shapes,
			    &dwarf->definitions, &dwarf->report, err);
	d2c_task_end(&task);
	if (dwarf->stock)
		d2c_names_init(&dwarf->names, &dwarf->stock->names);
	if (!ok)
		return separate ? d2c_fail_within(err, "debug file %s", separate->path) : false;
	if (!dwarf->symbols)
		*err = reading->index_failure;
	return dwarf->symbols != NULL;
}

static bool dedup_or_match(void *context, unsigned worker, size_t job, struct d2c_error *err)
{
	struct reading *reading = context;
	struct d2c_dwarf_types *dwarf = reading->dwarf;

	(void)worker;
	if (job == 0)
		return d2c_dedup(reading->shapes, &dwarf->definitions, &dwarf->graph, err);
	return d2c_symbols_match(dwarf->symbols, &dwarf->definitions, &dwarf->names, job == 1, err);
}

bool d2c_dwarf_types_read(struct d2c_dwarf_types *dwarf, struct d2c_scan_options options,
			  const struct d2c_names *base_names, struct d2c_error *err)
{
	struct reading reading = { .dwarf = dwarf };
	unsigned pointer_size = d2c_object_pointer_size(dwarf->object);
	double start = d2c_now();

	if (!options.threads)
		options.threads = d2c_cpu_count();
	d2c_names_init(&dwarf->names, base_names);
	d2c_shapes_init(&reading.own_shapes, &dwarf->names, pointer_size);
	/* Only a relocatable object's keys are pooled. A file that is given threads is large. */
	if (dwarf->object->type == ET_REL && options.threads == 1)
		dwarf->stock = d2c_stock_take(options.stocks, base_names, pointer_size);
	reading.shapes = dwarf->stock ? &dwarf->stock->shapes : &reading.own_shapes;

	bool ok = scan(&reading, options, err) &&
		  d2c_resolve_call_frames(dwarf->object, dwarf->debug_file, &dwarf->definitions,
					  err) &&
		  d2c_symbols_widen_addresses(dwarf->symbols, &dwarf->definitions.variables,
					      &dwarf->names, err);

	dwarf->shape_count = d2c_shapes_count_seen(reading.shapes);
	d2c_lap(&start, &dwarf->scan_seconds);

	ok = ok && d2c_run_jobs(options.threads, 3, dedup_or_match, &reading, err);
	d2c_shapes_free(&reading.own_shapes);
	dwarf->graph.names = &dwarf->names;
	ok = ok && d2c_replace_misfits(&dwarf->graph, err);
	dwarf->type_count = dwarf->graph.types.count;
	d2c_lap(&start, &dwarf->dedup_seconds);

	ok = ok && d2c_symbols_take_types(dwarf->symbols, &dwarf->definitions, &dwarf->graph, err);
	d2c_lap(&start, &dwarf->match_seconds);
	return ok;
}

bool d2c_dwarf_types_of_slots(const struct d2c_dwarf_types *dwarf, struct d2c_symbol_types *symbols,
			      struct d2c_accounts accounts, struct d2c_error *err)
{
	return d2c_symbol_types_list(symbols, err) &&
	       d2c_symbols_slot_types(dwarf->symbols, &symbols->table, symbols->types.at, accounts,
				      err);
}

void d2c_dwarf_types_drop_symbols(struct d2c_dwarf_types *dwarf)
{
	d2c_symbols_free(dwarf->symbols);
	dwarf->symbols = NULL;
	d2c_definitions_free(&dwarf->definitions);
}

void d2c_dwarf_types_free(struct d2c_dwarf_types *dwarf)
{
	d2c_dwarf_types_drop_symbols(dwarf);
	d2c_graph_free(&dwarf->graph);
	d2c_names_free(&dwarf->names);
	d2c_stock_give_back(dwarf->stock);
	d2c_object_close(dwarf->debug_file);
	*dwarf = (struct d2c_dwarf_types){ 0 };
}
