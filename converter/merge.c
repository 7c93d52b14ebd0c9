#include "converter/merge.h"

#include "converter/archive.h"
#include "converter/emit.h"
#include "converter/load/stored.h"
#include "dedup/common.h"
#include "dedup/dedup.h"
#include "dedup/merge.h"
#include "graph/extract.h"
#include "object/write/output.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/threads.h"

#include <stdlib.h>

/* The parent comes first, and for --shared twice, so that all its types count as shared. */
enum {
	FIRST_FILE_UNIT = 2,
};

/* What the images of all inputs must agree on. */
struct machine {
	const char *path; /* NULL until something has been read */
	bool big_endian, is_linux;
	unsigned pointer_size; /* 0 if nothing tells */
};

/* A file, with all its members. */
struct input {
	struct machine machine;
	struct d2c_losses losses; /* in reading it */
};

struct merger {
	struct d2c_batch *batch;
	const struct d2c_converter *converter;
	const struct d2c_merge_options *options;
	struct d2c_result *result;
	struct d2c_source parent;
	const struct d2c_container *parent_container; /* NULL unless its types came from one */
	struct input *inputs;			      /* by unit */
	struct d2c_archiver *archiver;		      /* NULL unless an archive is written */

	/* The lock of `shapes` also guards `names` and `choice`. */
	struct d2c_names names;
	struct d2c_shapes shapes;
	struct d2c_choice choice;

	struct d2c_graph merged;
	struct d2c_losses losses;
};

static bool join_machines(struct machine *all, const struct machine *one, struct d2c_error *err)
{
	if (!all->path)
		*all = *one;
	if (!all->pointer_size)
		all->pointer_size = one->pointer_size;
	if (one->path && all->big_endian != one->big_endian)
		return d2c_fail(err, "it is %s, but %s is %s", d2c_byte_order_name(one->big_endian),
				all->path, d2c_byte_order_name(all->big_endian));
	if (one->pointer_size && all->pointer_size != one->pointer_size)
		return d2c_fail(err, "it is %u-bit, but %s is %u-bit", 8 * one->pointer_size,
				all->path, 8 * all->pointer_size);
	return true;
}

static struct machine machine_of(const struct d2c_source *source, const struct d2c_types *types)
{
	const struct d2c_object *object = types->object;

	if (object)
		return (struct machine){ source->input.path, object->big_endian,
					 d2c_object_is_linux(object), types->graph->pointer_size };
	return (struct machine){ source->input.path,
				 source->containers[d2c_format_index(types->format)].big_endian,
				 .pointer_size = d2c_graph_implied_pointer_size(types->graph) };
}

/* Reads an open source of `from`, and makes it that unit of `shapes`. */
static bool add_source(struct merger *m, struct d2c_source *source, struct d2c_shapes *shapes,
		       uint32_t unit, struct input *from, struct d2c_error *err)
{
	const struct d2c_convert_options *given = &m->converter->options;
	struct d2c_load_options options = { given->from, .formats = given->formats,
					    .scan = given->scan,
					    .records = given->formats.records };
	bool is_parent = source == &m->parent;
	struct d2c_types *types;
	bool ok;

	options.scan.threads = is_parent || m->batch->files.count == 1 ? given->threads : 1;
	source->is_parent = is_parent;
	source->known_parent = m->parent_container;
	ok = d2c_own_types_of_source(source, &options, &types, err);
	if (ok) {
		struct d2c_merge_input input = { .graph = types->graph };
		struct machine own = machine_of(source, types);

		if (is_parent && types->format != &d2c_dwarf_format) {
			m->parent_container = &source->containers[d2c_format_index(types->format)];
			/* Most names of the children then need not be looked up. */
			d2c_names_init(&m->names, &source->names);
		}
		d2c_account_for_nameless(source, types, &from->losses);
		pthread_mutex_lock(&m->shapes.lock);
		ok = join_machines(&from->machine, &own, err) &&
		     (!d2c_writes_bare_file(given) ||
		      (d2c_add_as_unit(shapes, unit, &input) &&
		       (!is_parent || !m->options->shared ||
			d2c_add_as_unit(shapes, unit + 1, &input))) ||
		      d2c_fail_memory(err)) &&
		     (!m->converter->keep.is_on || !types->object ||
		      d2c_choice_add_object(&m->choice, types->object, types->dwarf.debug_file,
					    err));
		pthread_mutex_unlock(&m->shapes.lock);
		if (ok && m->archiver)
			ok = is_parent ? d2c_archiver_add_kernel(m->archiver, types, own.big_endian,
								 &source->names, err)
				       : d2c_archiver_add_module(m->archiver,
								 unit - FIRST_FILE_UNIT, own.path,
								 types, own.big_endian, err);
	}
	d2c_types_free(types);
	return ok && d2c_source_check(source, err);
}

/* `object` is NULL for a bare container. */
static bool add_image(struct merger *m, const char *path, struct d2c_object *object,
		      struct d2c_shapes *shapes, uint32_t unit, struct input *from,
		      struct d2c_error *err)
{
	struct d2c_source source;
	bool ok = d2c_source_open_on(
			  &source, path, object, m->options->parent,
			  m->archiver ? d2c_archiver_names(m->archiver) : &m->parent.names, err) &&
		  add_source(m, &source, shapes, unit, from, err);

	d2c_source_close(&source);
	return ok;
}

/* The members are merged first, so that the archive counts as one input. */
static bool add_archive(struct merger *m, const char *path, const struct d2c_file *file,
			uint32_t unit, struct d2c_error *err)
{
	struct d2c_definitions none = { 0 };
	struct d2c_graph graph = { 0 };
	struct d2c_shapes members;
	struct d2c_names names;
	bool ok = true;

	d2c_names_init(&names, NULL);
	d2c_shapes_init(&members, &names, 0);
	for (size_t i = 0; ok && i < d2c_file_image_count(file); i++)
		ok = add_image(m, path, d2c_file_image(file, i), &members,
			       (uint32_t)members.units.count, &m->inputs[unit], err) ||
		     d2c_lacks_types(err) ||
		     d2c_fail_within(err, "member %s", d2c_file_image(file, i)->member);
	ok = ok && (members.units.count || d2c_fail(err, "no member has types")) &&
	     d2c_dedup(&members, &none, &graph, err);
	pthread_mutex_lock(&m->shapes.lock);
	ok = ok &&
	     (d2c_add_as_unit(&m->shapes, unit, &(struct d2c_merge_input){ .graph = &graph }) ||
	      d2c_fail_memory(err));
	pthread_mutex_unlock(&m->shapes.lock);
	d2c_graph_free(&graph);
	d2c_shapes_free(&members);
	d2c_names_free(&names);
	return ok;
}

static bool is_output(const struct merger *m, const char *path)
{
	const struct d2c_request *requests = m->converter->options.formats.requests;

	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (d2c_would_overwrite(requests[i].file, path) ||
		    d2c_would_overwrite(requests[i].archive, path))
			return true;
	return false;
}

static bool add_file(struct merger *m, struct d2c_batch_file *entry, uint32_t unit,
		     struct d2c_error *err)
{
	const struct d2c_file_options how = { .read_only = true };
	struct d2c_file *file;
	bool ok;

	if (!d2c_file_open(entry->path, &how, &file, err))
		return err->code == D2C_ERROR_NOT_ELF &&
		       add_image(m, entry->path, NULL, &m->shapes, unit, &m->inputs[unit], err);
	if (!entry->named)
		entry->skipped = d2c_reason_to_skip(file, m->inputs[0].machine.is_linux);
	if (entry->skipped)
		ok = true;
	else if (d2c_file_is_archive(file) && m->archiver)
		ok = d2c_fail(err,
			      "a member of the output is one module; link these objects first");
	else if (d2c_file_is_archive(file))
		ok = add_archive(m, entry->path, file, unit, err);
	else
		ok = add_image(m, entry->path, d2c_file_image(file, 0), &m->shapes, unit,
			       &m->inputs[unit], err);
	ok = ok && d2c_file_check(file, err);
	d2c_file_close(file);
	return ok;
}

static bool try_entry(struct merger *m, struct d2c_batch_file *entry, uint32_t unit,
		      struct d2c_error *err)
{
	if (entry->error) {
		*err = *entry->error;
		return false;
	}
	if (is_output(m, entry->path) && entry->named)
		return d2c_fail(err, "it is an input; write to another file");
	if (is_output(m, entry->path))
		entry->skipped = "an output";
	else if (d2c_is_same_file(entry->path, m->options->parent))
		entry->skipped = "the parent";
	if (entry->skipped || add_file(m, entry, unit, err))
		return true;
	if (entry->named || (err->code != D2C_ERROR_NOT_ELF && !d2c_lacks_types(err)))
		return false;
	entry->skipped = d2c_lacks_types(err) ? "no types" : "not an ELF file or a container";
	return true;
}

static bool add_entry(void *context, unsigned worker, size_t index, struct d2c_error *err)
{
	struct merger *m = context;
	struct d2c_batch_file *entry = &m->batch->files.at[index];

	(void)worker;
	if (!try_entry(m, entry, FIRST_FILE_UNIT + (uint32_t)index, err))
		return d2c_fail_within(err, "%s", entry->path);
	if (!entry->skipped)
		entry->result = calloc(1, sizeof(*entry->result));
	return entry->skipped || entry->result || d2c_fail_memory(err);
}

static bool add_parent(struct merger *m, struct d2c_error *err)
{
	const char *path = m->options->parent;

	if (!path)
		return true;
	if (is_output(m, path))
		return d2c_fail(err, "%s: it is an input; write to another file", path);
	return (d2c_source_open(&m->parent, path, NULL, NULL, err) &&
		add_source(m, &m->parent, &m->shapes, 0, &m->inputs[0], err)) ||
	       d2c_fail_within(err, "parent %s", path);
}

static bool add_inputs(struct merger *m, struct machine *machine, struct d2c_error *err)
{
	size_t count = m->batch->files.count;

	m->inputs = calloc(FIRST_FILE_UNIT + count, sizeof(*m->inputs));
	if (!m->inputs)
		return d2c_fail_memory(err);
	if (!add_parent(m, err) ||
	    !d2c_run_jobs(m->converter->options.threads, count, add_entry, m, err) ||
	    !d2c_source_check(&m->parent, err))
		return false;
	for (size_t unit = 0; unit < FIRST_FILE_UNIT + count; unit++) {
		const struct input *input = &m->inputs[unit];

		if (!join_machines(machine, &input->machine, err))
			return d2c_fail_within(err, "%s", input->machine.path);
		if (!d2c_losses_append(&m->losses, &input->losses, input->machine.path))
			return d2c_fail_memory(err);
		m->result->objects += input->machine.path != NULL;
	}
	if (m->result->objects == 1 && m->options->shared)
		return d2c_fail(err, "--shared needs two or more inputs that have types");
	return machine->path || d2c_fail(err, "no input has types");
}

static bool keep_chosen(struct merger *m, struct d2c_error *err)
{
	bool *marks = calloc(d2c_graph_end(&m->merged), sizeof(*marks));
	bool ok;

	if (!marks)
		return d2c_fail_memory(err);
	d2c_choice_mark(&m->choice, &m->merged, marks);
	d2c_choice_account(&m->choice, true, &m->losses);
	ok = d2c_choice_check(&m->choice, &m->merged, marks, err) &&
	     d2c_graph_prune(&m->merged, marks, (struct d2c_roots){ 0 }, err);
	free(marks);
	return ok;
}

static bool make_graph(struct merger *m, struct d2c_error *err)
{
	struct d2c_definitions none = { 0 };
	bool *is_shared = NULL;
	bool ok;

	m->result->shapes = m->shapes.graph.types.count;
	if (m->options->shared)
		ok = d2c_dedup_finding_shared(&m->shapes, &m->merged, &is_shared, err) &&
		     d2c_keep_shared(&m->merged, is_shared, err);
	else
		ok = d2c_dedup(&m->shapes, &none, &m->merged, err);
	free(is_shared);
	ok = ok && (!m->converter->keep.is_on || keep_chosen(m, err)) &&
	     d2c_forget_places(&m->merged, &m->losses, err);
	m->result->types = m->merged.types.count;
	return ok;
}

/* A format may have rules for Linux's types. For those `model`, unless NULL, stands for all. */
static bool emit(struct merger *m, struct d2c_emission *emission, size_t format,
		 const struct machine *machine, const struct d2c_object *model,
		 struct d2c_error *err)
{
	struct d2c_losses *losses = &m->result->formats[format].losses;

	if (!d2c_emission_init(emission, m->converter, format, NULL, m->result, err))
		return false;
	emission->target.object = model;
	emission->target.big_endian = machine->big_endian;
	return (d2c_losses_append(losses, &m->losses, NULL) || d2c_fail_memory(err)) &&
	       (!d2c_formats[format]->symbols_by_slot ||
		d2c_account_for_slotless(&m->merged, &emission->target.symbols, losses, err)) &&
	       d2c_emit(emission, &m->merged, err);
}

static bool write_all(struct merger *m, const struct machine *machine, struct d2c_error *err)
{
	struct d2c_emission emissions[D2C_FORMAT_COUNT] = { 0 };
	struct d2c_object *model = NULL;
	bool ok = !machine->is_linux || d2c_object_open(machine->path, &model, err) ||
		  err->code == D2C_ERROR_NOT_ELF;

	for (size_t i = 0; ok && i < D2C_FORMAT_COUNT; i++)
		ok = !d2c_wants(&m->converter->options, i) ||
		     emit(m, &emissions[i], i, machine, model, err);
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++) {
		if (ok && emissions[i].converter)
			ok = d2c_emission_deliver(&emissions[i], NULL, 0, err);
		d2c_emission_free(&emissions[i]);
	}
	d2c_object_close(model);
	return ok;
}

bool d2c_merge_batch(struct d2c_batch *batch, const struct d2c_converter *converter,
		     const struct d2c_merge_options *options, struct d2c_result *result,
		     struct d2c_error *err)
{
	struct merger m = { batch, converter, options, .result = result };
	const struct d2c_format *archived = d2c_archived_format(&converter->options.formats);
	bool merges = d2c_writes_bare_file(&converter->options);
	struct d2c_buffer archive = { 0 };
	struct machine machine = { 0 };
	double start = d2c_now();
	bool ok;

	*result = (struct d2c_result){ 0 };
	d2c_names_init(&m.parent.names, NULL);
	d2c_names_init(&m.names, NULL);
	d2c_shapes_init(&m.shapes, &m.names, 0);
	ok = d2c_batch_drop_twins(batch, err) &&
	     d2c_choice_init(&m.choice, &converter->keep, err) &&
	     d2c_archiver_new(&converter->options, batch->files.count, &m.archiver, err) &&
	     add_inputs(&m, &machine, err) &&
	     (!m.archiver || d2c_archiver_finish(m.archiver, &m.losses, &archive, result, err));
	d2c_archiver_free(m.archiver);
	d2c_lap(&start, &result->seconds[D2C_STAGE_OPEN]);
	m.shapes.graph.pointer_size =
		machine.pointer_size ? machine.pointer_size : sizeof(uint64_t);
	ok = ok && (!merges || make_graph(&m, err));
	d2c_shapes_free(&m.shapes);
	d2c_lap(&start, &result->seconds[D2C_STAGE_DEDUP]);
	ok = ok && (!merges || write_all(&m, &machine, err)) &&
	     (!archived ||
	      d2c_write_bare_file(
		      converter->options.formats.requests[d2c_format_index(archived)].archive,
		      d2c_buffer_bytes(&archive), err));

	d2c_buffer_free(&archive);
	d2c_losses_free(&m.losses);
	d2c_graph_free(&m.merged);
	d2c_choice_free(&m.choice);
	d2c_names_free(&m.names);
	d2c_source_close(&m.parent);
	for (size_t unit = 0; m.inputs && unit < FIRST_FILE_UNIT + batch->files.count; unit++)
		d2c_losses_free(&m.inputs[unit].losses);
	free(m.inputs);
	return ok;
}
