#include "converter/file.h"

#include "converter/emit.h"
#include "converter/load/stored.h"
#include "graph/extract.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/threads.h"

#include <stdlib.h>
#include <string.h>

/* A slip on the command line must not replace an input with what was made from it. */
static bool check_destinations(const struct d2c_converter *converter, const char *path,
			       struct d2c_error *err)
{
	const struct d2c_convert_options *options = &converter->options;

	if (d2c_writes_object(options) &&
	    d2c_is_parent(converter, options->output ? options->output : path))
		return d2c_fail(err, "a child cannot be written into its own parent");
	if (d2c_would_overwrite(options->output, options->debug_file))
		return d2c_fail(err, "%s is an input; write to another file", options->output);
	for (int format = 0; format < D2C_FORMAT_COUNT; format++) {
		const char *bare = options->formats.requests[format].file;

		if (d2c_would_overwrite(bare, path) ||
		    d2c_would_overwrite(bare, options->debug_file) ||
		    d2c_is_parent(converter, bare))
			return d2c_fail(err, "%s is an input; write to another file", bare);
	}
	return true;
}

static bool check_parent_has_formats(const struct d2c_converter *converter, struct d2c_error *err)
{
	if (*converter->parents_lack.text)
		*err = converter->parents_lack;
	return !*converter->parents_lack.text;
}

bool d2c_open_for_conversion(const struct d2c_converter *converter, const char *path,
			     struct d2c_file **file, struct d2c_error *err)
{
	const struct d2c_convert_options *options = &converter->options;
	const struct d2c_file_options how = { .output = options->output,
					      .read_only = !d2c_writes_object(options),
					      .strip_signature = options->strip_signature,
					      .compact = options->compact };

	*file = NULL;
	return check_destinations(converter, path, err) && d2c_file_open(path, &how, file, err);
}

/* One ELF image or bare container, on the way to a container in each format that is wanted. */
struct conversion {
	const struct d2c_file_job *job;
	const struct d2c_convert_options *options;
	struct d2c_object *object; /* NULL for a bare container */
	struct d2c_source *source; /* NULL if the types come from the DWARF */
	struct d2c_result *result;
	struct d2c_dwarf_types dwarf;
	struct d2c_types *stored;
	struct d2c_graph *graph;			 /* of one of those two */
	struct d2c_emission emissions[D2C_FORMAT_COUNT]; /* of the formats that are written */
	size_t emission_count;
};

/* Fails if the object's container may not be replaced, or notes in the result that it is kept. */
static bool check_replacing(const struct conversion *conversion, size_t index,
			    struct d2c_error *err)
{
	const struct d2c_format_options *options = &conversion->options->formats;
	const struct d2c_format *format = d2c_formats[index];

	if (!format->check_replacing || options->requests[index].file ||
	    !d2c_filled_section(conversion->object, format->section))
		return true;
	return format->check_replacing(d2c_options_of(options, format), &options->requests[index],
				       conversion->object, &conversion->result->formats[index].kept,
				       err);
}

static bool prepare(struct conversion *conversion, struct d2c_error *err)
{
	const struct d2c_convert_options *options = conversion->options;

	if (!conversion->source && !d2c_dwarf_types_open(&conversion->dwarf, conversion->object,
							 options->debug_file, &options->scan, err))
		return false;
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (d2c_wants(options, i) && !check_replacing(conversion, i, err))
			return false;
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (d2c_wants(options, i) && !conversion->result->formats[i].kept &&
		    !d2c_emission_init(&conversion->emissions[conversion->emission_count++],
				       conversion->job->converter, i, conversion->object,
				       conversion->result, err))
			return false;
	return true;
}

static bool read_dwarf(struct conversion *conversion, struct d2c_error *err)
{
	const struct d2c_file_job *job = conversion->job;
	struct d2c_scan_options scan = conversion->options->scan;
	struct d2c_dwarf_types *dwarf = &conversion->dwarf;
	struct d2c_result *result = conversion->result;

	scan.threads = job->threads;
	if (!d2c_dwarf_types_read(dwarf, scan, &job->converter->names, err))
		return false;
	d2c_object_drop_dwarf(dwarf->debug_file ? dwarf->debug_file : dwarf->object);
	conversion->graph = &dwarf->graph;
	result->scan = dwarf->report;
	result->shapes = dwarf->shape_count;
	result->types = dwarf->type_count;
	result->seconds[D2C_STAGE_SCAN] = dwarf->scan_seconds;
	result->seconds[D2C_STAGE_DEDUP] = dwarf->dedup_seconds;
	result->seconds[D2C_STAGE_SYMBOLS] = dwarf->match_seconds;
	return !job->fix_up.run || job->fix_up.run(job->fix_up.context, dwarf, result, err);
}

static bool read_stored(struct conversion *conversion, struct d2c_error *err)
{
	const struct d2c_converter *converter = conversion->job->converter;
	struct d2c_source *source = conversion->source;
	struct d2c_load_options options = { conversion->options->from,
					    .formats = conversion->options->formats,
					    .records = conversion->options->formats.records };
	double start = d2c_now();

	if (!options.format)
		options.format = d2c_source_default_format(source);

	size_t index = d2c_format_index(options.format);
	const struct d2c_container *container = &source->containers[index];

	source->known_parent = d2c_converter_parent(converter, index);
	if (!d2c_own_types_of_source(source, &options, &conversion->stored, err))
		return false;
	conversion->graph = conversion->stored->graph;
	conversion->result->stored_types = container->type_count;
	for (size_t i = 0; i < conversion->emission_count; i++) {
		conversion->emissions[i].target.big_endian = container->big_endian;
		d2c_account_for_nameless(source, conversion->stored,
					 &conversion->emissions[i].result->losses);
	}
	d2c_lap(&start, &conversion->result->seconds[D2C_STAGE_OPEN]);
	return (container->parent || check_parent_has_formats(converter, err)) &&
	       d2c_source_check(source, err);
}

static struct d2c_accounts accounts_in(const struct conversion *conversion,
				       struct d2c_format_result *result)
{
	enum d2c_accounting accounting = conversion->options->accounting;

	if (accounting == D2C_NO_ACCOUNTING)
		return D2C_NO_ACCOUNTS;
	return (struct d2c_accounts){ &result->losses, &result->untyped,
				      accounting == D2C_LIST_UNTYPED };
}

static bool copy_accounts(struct d2c_format_result *to, const struct d2c_format_result *from,
			  struct d2c_error *err)
{
	to->untyped.count = from->untyped.count;
	return (d2c_losses_append(&to->losses, &from->losses, NULL) &&
		d2c_losses_append(&to->untyped.list, &from->untyped.list, NULL)) ||
	       d2c_fail_memory(err);
}

/* The records change the graph that all formats share, so they are added before any is lowered. */
static bool add_symbol_records(struct conversion *conversion, struct d2c_error *err)
{
	struct d2c_dwarf_types *dwarf = &conversion->dwarf;
	const struct d2c_format_result *first = NULL;

	for (size_t i = 0; i < conversion->emission_count; i++) {
		struct d2c_format_result *result = conversion->emissions[i].result;
		double start = d2c_now();

		if (d2c_formats[conversion->emissions[i].format]->symbols_by_slot)
			continue;
		if (first ? !copy_accounts(result, first, err)
			  : !d2c_symbols_add_records(
				    dwarf->symbols, &conversion->options->formats.records,
				    &dwarf->graph, accounts_in(conversion, result), err))
			return false;
		/* They are in the graph now, and a kernel's take much memory. */
		d2c_definitions_drop_sites(&dwarf->definitions);
		d2c_lap(&start, &result->seconds[D2C_STAGE_SYMBOLS]);
		first = result;
	}
	/* Names are looked for among the records. */
	return first || !conversion->job->converter->keep.is_on ||
	       d2c_symbols_add_records(dwarf->symbols, &conversion->options->formats.records,
				       &dwarf->graph, D2C_NO_ACCOUNTS, err);
}

static bool fill_slots(struct conversion *conversion, struct d2c_emission *emission,
		       struct d2c_error *err)
{
	struct d2c_accounts accounts = accounts_in(conversion, emission->result);
	struct d2c_symbol_types *symbols = &emission->target.symbols;
	double start = d2c_now();
	bool ok;

	if (!d2c_formats[emission->format]->symbols_by_slot)
		return true;
	ok = conversion->stored
		     ? d2c_stored_types_of_slots(conversion->stored, symbols, accounts, err)
		     : d2c_dwarf_types_of_slots(&conversion->dwarf, symbols, accounts, err);
	d2c_lap(&start, &emission->result->seconds[D2C_STAGE_SYMBOLS]);
	return ok;
}

/* Among many files, each will lack most of the names. */
static bool mark_chosen(struct conversion *conversion, struct d2c_choice *choice, bool *marks,
			struct d2c_error *err)
{
	const struct d2c_object *object = conversion->object;
	bool is_alone = !conversion->job->is_one_of_many;

	if (!object && choice->keep->exported)
		return d2c_fail(err, "a bare container does not say what is exported; list the "
				     "symbols with --keep-file");
	if (object && !d2c_choice_add_object(choice, object, conversion->dwarf.debug_file, err))
		return false;
	d2c_choice_mark(choice, conversion->graph, marks);
	for (size_t i = 0; i < conversion->emission_count; i++) {
		struct d2c_emission *emission = &conversion->emissions[i];

		if (!fill_slots(conversion, emission, err))
			return false;
		d2c_choice_mark_slots(choice, &emission->target.symbols, marks);
		d2c_choice_account(choice, is_alone, &emission->result->losses);
	}
	return !is_alone || d2c_choice_check(choice, conversion->graph, marks, err);
}

/* This changes the ids, so it fills the slots first. */
static bool keep_chosen(struct conversion *conversion, struct d2c_error *err)
{
	bool *marks = calloc(d2c_graph_end(conversion->graph), sizeof(*marks));
	struct d2c_choice choice = { 0 };
	struct d2c_id_map new_ids = { 0 };
	struct d2c_graph part = { 0 };
	bool ok = (marks || d2c_fail_memory(err)) &&
		  d2c_choice_init(&choice, &conversion->job->converter->keep, err) &&
		  mark_chosen(conversion, &choice, marks, err) &&
		  d2c_graph_extract(conversion->graph, marks, &part, &new_ids, err);

	for (size_t i = 0; ok && i < conversion->emission_count; i++)
		d2c_id_map_apply(&new_ids, conversion->emissions[i].target.symbols.types);
	d2c_graph_free(conversion->graph);
	*conversion->graph = part;
	d2c_choice_free(&choice);
	free(new_ids.to);
	free(marks);
	return ok;
}

static bool emit(void *context, unsigned worker, size_t index, struct d2c_error *err)
{
	struct conversion *conversion = context;
	struct d2c_emission *emission = &conversion->emissions[index];

	(void)worker;
	if (!conversion->job->converter->keep.is_on && !fill_slots(conversion, emission, err))
		return false;
	if (conversion->stored && d2c_formats[emission->format]->symbols_by_slot &&
	    !d2c_account_for_slotless(conversion->graph, &emission->target.symbols,
				      &emission->result->losses, err))
		return false;
	return d2c_emit(emission, conversion->graph, err);
}

static bool emit_all(struct conversion *conversion, struct d2c_error *err)
{
	bool has_slots = false;

	for (size_t i = 0; i < conversion->emission_count; i++)
		has_slots |= d2c_formats[conversion->emissions[i].format]->symbols_by_slot;
	if (!has_slots)
		d2c_dwarf_types_drop_symbols(&conversion->dwarf);
	return d2c_run_jobs(conversion->job->threads, conversion->emission_count, emit, conversion,
			    err);
}

static bool read_types(struct conversion *conversion, struct d2c_error *err)
{
	if (conversion->source)
		return read_stored(conversion, err);
	return check_parent_has_formats(conversion->job->converter, err) &&
	       read_dwarf(conversion, err) && add_symbol_records(conversion, err);
}

static bool convert(struct conversion *conversion, size_t image, struct d2c_error *err)
{
	const struct d2c_file_job *job = conversion->job;
	struct d2c_result *result = conversion->result;
	double start = d2c_now();

	if (!prepare(conversion, err))
		return false;
	d2c_lap(&start, &result->seconds[D2C_STAGE_OPEN]);
	if (!read_types(conversion, err) || !d2c_converter_await_surveys(job->converter, err) ||
	    (job->converter->keep.is_on && !keep_chosen(conversion, err)) ||
	    !emit_all(conversion, err) || (job->file && !d2c_file_check(job->file, err)) ||
	    !d2c_parents_check(&job->converter->parents, err))
		return false;

	start = d2c_now();
	for (size_t i = 0; i < conversion->emission_count; i++)
		if (!d2c_emission_deliver(&conversion->emissions[i], job->file, image, err))
			return false;
	if (conversion->options->strip_debug && job->file &&
	    !d2c_edits_remove_debug(d2c_file_edits(job->file, image), err))
		return false;
	d2c_lap(&start, &result->seconds[D2C_STAGE_WRITE]);
	result->objects = 1;
	return true;
}

static bool convert_and_free(struct conversion *conversion, size_t image, struct d2c_error *err)
{
	bool ok = convert(conversion, image, err);

	for (size_t i = 0; i < conversion->emission_count; i++)
		d2c_emission_free(&conversion->emissions[i]);
	d2c_dwarf_types_free(&conversion->dwarf);
	d2c_types_free(conversion->stored);
	return ok;
}

static bool open_source(struct conversion *conversion, const char *path, struct d2c_error *err)
{
	return d2c_source_open_on(conversion->source, path, conversion->object,
				  conversion->options->formats.requests[0].parent,
				  &conversion->job->converter->names, err);
}

/* Puts the containers into the file, or writes them bare. `result` is zeroed. */
static bool convert_image(const struct d2c_file_job *job, size_t image, struct d2c_result *result,
			  struct d2c_error *err)
{
	struct conversion conversion = { job, &job->converter->options,
					 d2c_file_image(job->file, image), .result = result };
	struct d2c_source source;
	bool ok;

	if (!d2c_reads_container(conversion.options))
		return convert_and_free(&conversion, image, err);
	conversion.source = &source;
	ok = open_source(&conversion, conversion.object->path, err) &&
	     convert_and_free(&conversion, image, err);
	d2c_source_close(&source);
	return ok;
}

static bool check_fits_bare_input(const struct d2c_convert_options *options, struct d2c_error *err)
{
	if (options->from == &d2c_dwarf_format || options->debug_file)
		return d2c_fail_as(err, D2C_ERROR_NO_DWARF, "no DWARF: this is a bare container");
	return !d2c_writes_object(options) ||
	       d2c_fail_as(err, D2C_ERROR_NOT_ELF,
			   "not an ELF file, so nothing can be added to it; write its types "
			   "with " D2C_FORMAT_FILE_KEYS);
}

bool d2c_convert_bare_file(const struct d2c_file_job *job, const char *path,
			   struct d2c_result *result, struct d2c_error *err)
{
	struct d2c_source source;
	struct conversion conversion = { job, &job->converter->options, .source = &source, result };
	struct d2c_error as_bare;
	bool ok;

	if (err->code != D2C_ERROR_NOT_ELF)
		return false;
	ok = open_source(&conversion, path, &as_bare);
	if (!ok && as_bare.code != D2C_ERROR_NOT_ELF)
		*err = as_bare;
	ok = ok && check_fits_bare_input(conversion.options, err) &&
	     convert_and_free(&conversion, 0, err);
	d2c_source_close(&source);
	return ok;
}

struct archive {
	struct d2c_file_job job;
	struct d2c_result *results; /* by member */
};

static bool convert_member(void *context, unsigned worker, size_t member, struct d2c_error *err)
{
	const struct archive *archive = context;
	struct d2c_result *result = &archive->results[member];

	(void)worker;
	if (convert_image(&archive->job, member, result, err))
		return true;
	if (!d2c_lacks_wanted_types(&archive->job.converter->options, err))
		return d2c_fail_within(err, "member %s",
				       d2c_file_image(archive->job.file, member)->member);
	d2c_result_free(result);
	*result = (struct d2c_result){ .objects_without_dwarf = 1 };
	return true;
}

static bool convert_archive(const struct d2c_file_job *job, struct d2c_result *result,
			    struct d2c_error *err)
{
	const struct d2c_convert_options *options = &job->converter->options;
	size_t count = d2c_file_image_count(job->file);
	struct archive archive = { *job, NULL };

	if (d2c_writes_bare_file(options))
		return d2c_fail(err, "an archive gets a container in each member, not a bare one; "
				     "link the members first");
	if (options->debug_file)
		return d2c_fail(err, "an archive cannot have a separate debug file");
	archive.job.is_one_of_many = true;
	if (count > 1)
		archive.job.threads = 1;
	archive.results = calloc(count + 1, sizeof(*archive.results));
	if (!archive.results)
		return d2c_fail_memory(err);

	bool ok = d2c_run_jobs(job->threads, count, convert_member, &archive, err);

	for (size_t member = 0; member < count; member++) {
		ok = ok && d2c_result_add(result, &archive.results[member],
					  d2c_file_image(job->file, member)->member, err);
		d2c_result_free(&archive.results[member]);
	}
	free(archive.results);
	if (ok && !result->objects && d2c_reads_container(options))
		return d2c_fail_as(err, D2C_ERROR_NO_CONTAINER, "no %s in any member",
				   options->from->name);
	if (ok && !result->objects)
		return d2c_fail_as(err, D2C_ERROR_NO_DWARF,
				   "no DWARF in any member; compile them with -g");
	return ok;
}

bool d2c_convert_open_file(const struct d2c_file_job *job, struct d2c_result *result,
			   struct d2c_error *err)
{
	if (d2c_file_is_archive(job->file) ? !convert_archive(job, result, err)
					   : !convert_image(job, 0, result, err))
		return false;

	double start = d2c_now();
	bool ok = !d2c_writes_object(&job->converter->options) || d2c_file_commit(job->file, err);

	d2c_lap(&start, &result->seconds[D2C_STAGE_WRITE]);
	return ok;
}

bool d2c_convert_file(const struct d2c_converter *converter, const char *path,
		      struct d2c_result *result, struct d2c_error *err)
{
	struct d2c_file_job job = { converter, .threads = converter->options.threads };

	*result = (struct d2c_result){ 0 };
	bool ok = d2c_open_for_conversion(converter, path, &job.file, err)
			  ? d2c_convert_open_file(&job, result, err)
			  : d2c_convert_bare_file(&job, path, result, err);

	d2c_file_close(job.file);
	return ok;
}
