/*
 * The scan runs in rounds: first the main file's units, then those of other files that a unit
 * turned out to want. The units' results are collected in that order, whichever thread read them.
 */
#include "dwarf/scan.h"

#include "dwarf/split.h"
#include "dwarf/unit/codes.h"
#include "dwarf/unit/stream.h"
#include "dwarf/worker.h"
#include "support/threads.h"

#include <stdlib.h>

enum {
	MAX_BYTES_OF_KEPT_WORKER = 4 * 1024 * 1024,
	UNITS_BETWEEN_RELEASES = 64,
};

/* A unit, a piece of the stream, or else the side task, which has no results. */
struct job {
	struct d2c_unit *unit;
	size_t piece; /* + 1 */
	const struct d2c_job_results *results;
};

struct scan {
	struct d2c_scan_context context;
	struct d2c_memo memo; /* unless a stock has one */
	unsigned threads;
	D2C_ARRAY(struct d2c_worker *) workers;
	D2C_ARRAY(struct job) jobs;
	size_t round_start;
	struct d2c_unit_stream *stream; /* of the main file's units, or NULL */
	uint32_t streamed_units;	/* in earlier rounds */
};

struct d2c_scan_cache {
	pthread_mutex_t lock;
	D2C_ARRAY(struct d2c_worker *) idle;
};

struct d2c_scan_cache *d2c_scan_cache_new(void)
{
	struct d2c_scan_cache *cache = malloc(sizeof(*cache));

	if (cache)
		*cache = (struct d2c_scan_cache){ .lock = PTHREAD_MUTEX_INITIALIZER };
	return cache;
}

void d2c_scan_cache_free(struct d2c_scan_cache *cache)
{
	if (!cache)
		return;
	for (size_t i = 0; i < cache->idle.count; i++)
		d2c_worker_free(cache->idle.at[i]);
	free((void *)cache->idle.at);
	free(cache);
}

static struct d2c_worker *acquire_worker(const struct d2c_scan_context *context)
{
	struct d2c_scan_cache *cache = context->options->cache;
	struct d2c_worker *worker = NULL;

	if (cache) {
		pthread_mutex_lock(&cache->lock);
		worker = cache->idle.count ? cache->idle.at[--cache->idle.count] : NULL;
		pthread_mutex_unlock(&cache->lock);
	}
	if (!worker)
		worker = calloc(1, sizeof(*worker));
	if (worker && d2c_worker_start(worker, context))
		return worker;
	d2c_worker_free(worker);
	return NULL;
}

/* The memory of a large scan is of more use to the stages that follow it. */
static void release_worker(struct d2c_worker *worker, struct d2c_scan_cache *cache)
{
	bool kept = false;

	if (cache && worker->report.dwarf_bytes < MAX_BYTES_OF_KEPT_WORKER) {
		d2c_reader_forget(&worker->reader);
		pthread_mutex_lock(&cache->lock);
		kept = D2C_PUSH(&cache->idle, worker);
		pthread_mutex_unlock(&cache->lock);
	}
	if (!kept)
		d2c_worker_free(worker);
}

/* These sections are read once from start to end, so their pages need not stay mapped. */
static void release_pages(const struct d2c_dwarf_file *file)
{
	static const enum d2c_debug_section read_once[] = { D2C_DEBUG_ABBREV, D2C_DEBUG_LOC,
							    D2C_DEBUG_LOCLISTS, D2C_DEBUG_RANGES,
							    D2C_DEBUG_RNGLISTS };

	for (size_t i = 0; i < D2C_COUNT_OF(read_once); i++)
		d2c_object_release_pages(file->object, file->sections[read_once[i]]);
}

static void report_progress(const struct scan *scan, size_t done)
{
	const struct d2c_scan_options *options = scan->context.options;

	if (options->progress)
		options->progress(options->progress_context, done, scan->jobs.count);
}

/* No user sees this, since the scan is run again. */
static bool fail_to_stream(struct d2c_error *err)
{
	return d2c_fail(err, "the location lists cannot be streamed");
}

static bool scan_piece(const struct scan *scan, unsigned worker, size_t index, uint32_t sequence,
		       struct d2c_error *err)
{
	struct d2c_piece piece;
	bool ok = true;

	/* The first worker has to come back, to report progress. */
	if (!d2c_unit_stream_take(scan->stream, index, worker != 0, &piece, err))
		return false;
	for (uint32_t i = 0; ok && i < piece.units.count; i++)
		ok = d2c_worker_scan(scan->workers.at[worker], &piece.units.at[i],
				     sequence + piece.first_unit + i, err);
	return (d2c_unit_stream_give_back(scan->stream, index, &piece) || fail_to_stream(err)) &&
	       ok;
}

static bool run_job(void *context, unsigned worker_number, size_t index, struct d2c_error *err)
{
	struct scan *scan = context;
	struct d2c_worker **worker = &scan->workers.at[worker_number];
	size_t sequence = scan->round_start + index;
	struct job *job = &scan->jobs.at[sequence];

	if (!worker_number)
		report_progress(scan, sequence);
	if (!job->unit && !job->piece) {
		d2c_task_finish(scan->context.options->side_task);
		return true;
	}
	if (sequence % UNITS_BETWEEN_RELEASES == 0)
		release_pages(&scan->context.main);
	if (!*worker && !(*worker = acquire_worker(&scan->context)))
		return d2c_fail_memory(err);
	sequence += scan->streamed_units;
	if (!(job->unit ? d2c_worker_scan(*worker, job->unit, (uint32_t)sequence, err)
			: scan_piece(scan, worker_number, job->piece - 1, (uint32_t)sequence, err)))
		return false;
	job->results = d2c_results_set_aside(&(*worker)->results);
	return job->results || d2c_fail_memory(err);
}

static bool queue_units(struct scan *scan, struct d2c_dwarf_file *file)
{
	for (size_t i = 0; i < file->units.count; i++) {
		struct d2c_unit *unit = &file->units.at[i];
		bool has_skeleton = file->role == D2C_DWARF_SPLIT && unit->type != DW_UT_type;

		if (unit->queued || has_skeleton ||
		    (file->role != D2C_DWARF_MAIN && !atomic_load(&unit->wanted)))
			continue;
		unit->queued = true;
		if (!D2C_PUSH(&scan->jobs, (struct job){ .unit = unit }))
			return false;
	}
	return true;
}

static bool run_rounds(struct scan *scan, struct d2c_error *err)
{
	struct d2c_scan_context *context = &scan->context;

	if (context->options->side_task && !D2C_EXTEND(&scan->jobs, 1))
		return d2c_fail_memory(err);
	for (size_t i = 0; scan->stream && i < d2c_unit_stream_pieces(scan->stream); i++)
		if (!D2C_PUSH(&scan->jobs, (struct job){ .piece = i + 1 }))
			return d2c_fail_memory(err);
	for (;; scan->round_start = scan->jobs.count) {
		if (!queue_units(scan, &context->main) || !queue_units(scan, &context->shared) ||
		    !queue_units(scan, &context->package) ||
		    !D2C_EXTEND(&scan->workers, D2C_MIN(scan->threads, scan->jobs.count)))
			return d2c_fail_memory(err);
		if (scan->round_start == scan->jobs.count)
			return true;
		if (!d2c_run_jobs(scan->threads, scan->jobs.count - scan->round_start, run_job,
				  scan, err))
			return false;
		if (scan->stream && !d2c_unit_stream_end(scan->stream, &scan->streamed_units))
			return fail_to_stream(err);
		/* The other files do not refer to the main one. */
		d2c_free_shared_trees(&context->main);
	}
}

/* The workers go first, so that the results can have their memory. */
static bool collect(struct scan *scan, struct d2c_shapes *shapes,
		    struct d2c_definitions *definitions, struct d2c_scan_report *report)
{
	const struct d2c_scan_options *options = scan->context.options;
	struct d2c_results_mark total = { 0 };
	struct d2c_arena job_memory = { 0 };
	unsigned placements = 0;
	bool ok;

	for (size_t i = 0; i < scan->workers.count; i++) {
		struct d2c_worker *worker = scan->workers.at[i];

		if (!worker)
			continue;
		report->units += worker->report.units;
		report->excluded_units += worker->report.excluded_units;
		report->dwarf_bytes += worker->report.dwarf_bytes;
		placements |= worker->reader.builder.placements_seen;
		d2c_arena_absorb(&shapes->unit_memory, &worker->results.unit_memory);
		d2c_arena_absorb(&job_memory, &worker->results.job_memory);
		release_worker(worker, options->cache);
	}
	scan->workers.count = 0;
	report->ambiguous_pointer_tags =
		options->pointer_tags == D2C_TAGS_ON_POINTEE &&
		placements == (D2C_SEEN_UNDER_POINTER | D2C_SEEN_UNDER_OTHER_TYPE);
	for (size_t i = 0; i < scan->jobs.count; i++)
		if (scan->jobs.at[i].results)
			d2c_results_count(scan->jobs.at[i].results, &total);
	ok = d2c_results_reserve(total, shapes, definitions);
	for (size_t i = 0; ok && i < scan->jobs.count; i++)
		if (scan->jobs.at[i].results)
			d2c_results_collect(scan->jobs.at[i].results, shapes, definitions);
	d2c_arena_free(&job_memory);
	return ok;
}

/* Tables that grow under the lock hold up every thread, so they start near their final size. */
static void presize(const struct scan *scan, struct d2c_shapes *shapes)
{
	const struct d2c_scan_options *options = scan->context.options;
	const size_t bytes_per_name = 32, memory_per_name = 256;
	const struct d2c_dwarf_file *file = &scan->context.main;
	const struct d2c_keys *keys = &scan->context.keys;
	size_t bytes = keys->strings.size + keys->shared_strings.size;
	size_t mean = D2C_MAX(d2c_mean_string_size(keys), bytes_per_name);
	/* They have more types for each name, and many linkage names that are never pooled. */
	bool has_templates = mean >= 2 * bytes_per_name;
	/* A relocatable object's strings repeat in each unit, so their size says little. */
	size_t most = file->object->type == ET_REL ? 5000 : 1 << 20;
	size_t names = D2C_MIN(bytes / mean + 2000, most);

	/* A stream frees its first pieces in time for the tables to take their place. */
	if (options->expect_memory && !scan->stream)
		options->expect_memory(
			D2C_MIN(names * memory_per_name, file->units.at[0].section_size),
			scan->threads);
	d2c_names_reserve(shapes->graph.names, has_templates ? names / 2 : names);
	/* The texts outlive the scan. In many blocks they would cut up the memory that it frees. */
	d2c_arena_reserve(&shapes->graph.names->copies, names * bytes_per_name / 8 * 7);
	d2c_shapes_reserve(shapes, has_templates ? names : names / 2);
}

static void release(struct scan *scan)
{
	struct d2c_dwarf_file *files[] = { &scan->context.main, &scan->context.shared,
					   &scan->context.package };

	if (scan->jobs.count > UNITS_BETWEEN_RELEASES) {
		release_pages(files[0]);
		d2c_object_release_pages(files[0]->object, files[0]->sections[D2C_DEBUG_STR]);
	}
	for (size_t i = 0; i < scan->workers.count; i++)
		d2c_worker_free(scan->workers.at[i]);
	free((void *)scan->workers.at);
	free(scan->jobs.at);
	d2c_unit_stream_close(scan->stream);
	for (size_t i = 0; i < D2C_COUNT_OF(files); i++) {
		d2c_free_shared_trees(files[i]);
		d2c_dwarf_file_close(files[i]);
	}
}

static bool open_and_run(struct scan *scan, struct d2c_object *object, struct d2c_shapes *shapes,
			 struct d2c_error *err)
{
	struct d2c_scan_context *context = &scan->context;
	unsigned threads = D2C_MAX(scan->threads - (scan->stream != NULL), 1);
	bool ok;

	if (!d2c_open_dwarf_files(object, context->options, threads, &context->main,
				  &context->shared, &context->package, err))
		return false;
	d2c_keys_init(&context->keys, shapes, context->main.sections[D2C_DEBUG_STR],
		      context->shared.sections[D2C_DEBUG_STR]);
	if (!shapes->graph.types.count)
		presize(scan, shapes);
	context->memo = context->options->memo ? context->options->memo : &scan->memo;
	shapes->has_one_thread = scan->threads == 1;
	shapes->is_timed = context->options->times_lock;
	ok = (d2c_memo_init(context->memo, &context->keys) || d2c_fail_memory(err)) &&
	     run_rounds(scan, err);
	shapes->is_kept &= ok && !shapes->has_knots;
	if (shapes->is_kept)
		d2c_memo_stop(context->memo);
	else
		d2c_memo_free(context->memo);
	return ok;
}

/* Undoes a scan that failed. Its names may stay. */
static void start_over(struct scan *scan, struct d2c_shapes *shapes)
{
	d2c_names_spell_all(shapes->graph.names);
	release(scan);
	d2c_shapes_free(shapes);
	*scan = (struct scan){ .context.options = scan->context.options, .threads = scan->threads };
}

bool d2c_dwarf_scan(struct d2c_object *object, const struct d2c_scan_options *options,
		    struct d2c_shapes *shapes, struct d2c_definitions *definitions,
		    struct d2c_scan_report *report, struct d2c_error *err)
{
	struct scan scan = { .context.options = options, .threads = D2C_MAX(options->threads, 1) };
	bool ok;

	/* libdwarf reads only whole sections. */
	if (options->reader == D2C_READER_NATIVE)
		scan.stream = d2c_unit_stream_open(&scan.context.main, object, scan.threads);
	ok = open_and_run(&scan, object, shapes, err);
	/* This also finds the best reason: a stream meets a bad checksum late or never. */
	if (!ok && scan.stream) {
		start_over(&scan, shapes);
		ok = open_and_run(&scan, object, shapes, err);
	}
	*report = (struct d2c_scan_report){ .locked_seconds = shapes->locked_seconds };
	ok = ok && (collect(&scan, shapes, definitions, report) || d2c_fail_memory(err));
	d2c_names_spell_all(shapes->graph.names);
	ok = ok && d2c_graph_ok(&shapes->graph, err) &&
	     (!shapes->has_knots || d2c_graph_check(&shapes->graph, err));
	shapes->is_kept &= ok;
	report_progress(&scan, scan.jobs.count);
	release(&scan);
	return ok;
}
