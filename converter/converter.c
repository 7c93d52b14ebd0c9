#include "converter/converter.h"

#include "dwarf/stock.h"
#include "support/files.h"
#include "support/threads.h"

#include <stdlib.h>
#include <string.h>

/* Runs on a thread of its own while the first child is scanned, or for the first who needs it. */
struct d2c_indexer {
	struct d2c_container *parent; /* NULL if the format has none */
	struct d2c_task task;
	struct d2c_parent_index *index; /* unless only an excerpt is read */
	bool failed;
	struct d2c_error failure;
};

static void make_index(void *context)
{
	struct d2c_indexer *indexer = context;
	struct d2c_container *parent = indexer->parent;

	indexer->failed = parent->graph ? !d2c_parent_index_new(parent->graph, &indexer->index,
								&indexer->failure)
					: !d2c_container_survey(parent, &indexer->failure);
}

static bool await_index(struct d2c_indexer *indexer, struct d2c_error *err)
{
	d2c_task_finish(&indexer->task);
	if (indexer->failed)
		*err = indexer->failure;
	return !indexer->failed;
}

const struct d2c_parent_index *d2c_converter_parent_index(const struct d2c_converter *converter,
							  size_t format, struct d2c_error *err)
{
	struct d2c_indexer *indexer = &converter->indexers[format];

	return await_index(indexer, err) ? indexer->index : NULL;
}

bool d2c_converter_await_surveys(const struct d2c_converter *converter, struct d2c_error *err)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++) {
		struct d2c_indexer *indexer = &converter->indexers[i];

		if (indexer->parent && !indexer->parent->graph && !await_index(indexer, err))
			return false;
	}
	return true;
}

const struct d2c_container *d2c_converter_parent(const struct d2c_converter *converter,
						 size_t format)
{
	const struct d2c_container *parent = &converter->parents.containers[format];

	return parent->state ? parent : NULL;
}

bool d2c_is_parent(const struct d2c_converter *converter, const char *path)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (d2c_would_overwrite(path, converter->parents.inputs[i].path))
			return true;
	return false;
}

static bool fail_without_container(const struct d2c_converter *converter,
				   const struct d2c_container *parent, struct d2c_error *err)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (d2c_input_holds(parent->input, d2c_formats[i]) &&
		    d2c_wants(&converter->options, i))
			return d2c_fail_as(err, D2C_ERROR_NO_CONTAINER,
					   "parent %s holds no %s; give --%s to write only %s",
					   parent->input->path, parent->format->name,
					   d2c_formats[i]->key, d2c_formats[i]->name);
	return d2c_fail_as(err, D2C_ERROR_NO_CONTAINER, "parent %s holds no %s; convert it first",
			   parent->input->path, parent->format->name);
}

/* A parent may have been named only for reading a child, which shows once the file is open. */
static bool do_without(struct d2c_converter *converter, size_t index, struct d2c_error *err)
{
	const struct d2c_convert_options *options = &converter->options;
	struct d2c_container *parent = &converter->parents.containers[index];

	if (!d2c_wants(options, index))
		return true;
	fail_without_container(converter, parent, err);
	converter->parents_lack = *err;
	return options->from ? d2c_reads_container(options) : !d2c_writes_object(options);
}

static bool read_parent(struct d2c_converter *converter, const struct d2c_format *format,
			struct d2c_error *err)
{
	const struct d2c_convert_options *options = &converter->options;
	size_t index = d2c_format_index(format);
	const struct d2c_container *parent = &converter->parents.containers[index];
	const char *path = options->formats.requests[index].parent;
	bool by_excerpt = format->read_excerpt && options->one_file && format != options->from;

	if (!path || !(d2c_wants(options, index) || format == options->from))
		return true;
	if (!d2c_parents_read(&converter->parents, format, path,
			      by_excerpt ? NULL : &converter->names, err))
		return err->code == D2C_ERROR_NO_CONTAINER && do_without(converter, index, err);
	return !format->check_parent || !d2c_wants(options, index) ||
	       format->check_parent(d2c_options_of(&options->formats, format), parent, err);
}

/* A bare container is known for a kernel's by the type through which modules take parameters. */
static bool is_linux(const struct d2c_input *parent, const struct d2c_names *names)
{
	static const char telltale[] = "kernel_param_ops";

	if (parent->object)
		return d2c_object_is_linux(parent->object);
	return d2c_names_find(names, telltale, strlen(telltale)) != 0;
}

static bool load_parents(struct d2c_converter *converter, struct d2c_error *err)
{
	for (size_t i = 0; i < D2C_COUNT_OF(d2c_preferred_formats); i++)
		if (d2c_preferred_formats[i] != &d2c_dwarf_format &&
		    !read_parent(converter, d2c_preferred_formats[i], err))
			return false;
	converter->indexers = calloc(D2C_FORMAT_COUNT, sizeof(*converter->indexers));
	if (!converter->indexers)
		return d2c_fail_memory(err);
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++) {
		struct d2c_container *parent = &converter->parents.containers[i];
		struct d2c_indexer *indexer = &converter->indexers[i];

		if (!parent->state)
			continue;
		indexer->parent = parent;
		d2c_task_start(&indexer->task, make_index, indexer,
			       converter->options.threads > 1 && d2c_wants(&converter->options, i));
		converter->parent_is_linux |=
			parent->graph && is_linux(parent->input, &converter->names);
	}
	return true;
}

bool d2c_converter_adopt_parent(struct d2c_converter *converter, size_t format, const char *name,
				struct d2c_bytes bytes, const struct d2c_names *base_names,
				struct d2c_error *err)
{
	struct d2c_input *input = &converter->parents.inputs[format];
	struct d2c_container *parent = &converter->parents.containers[format];
	struct d2c_indexer *indexer = &converter->indexers[format];
	struct d2c_buffer copy = { 0 };

	input->path = name;
	d2c_names_init(&converter->names, base_names);
	d2c_put_bytes(&copy, bytes.data, bytes.size);
	if (!d2c_contents_replace(&input->bare, &copy, !copy.failed || d2c_fail_memory(err), err) ||
	    !d2c_container_open(parent, input, d2c_formats[format], err) ||
	    !d2c_container_read(parent, &converter->names, NULL, err))
		return false;
	indexer->parent = parent;
	d2c_task_start(&indexer->task, make_index, indexer, false);
	return true;
}

bool d2c_converter_new(const struct d2c_convert_options *options, struct d2c_converter **out,
		       struct d2c_error *err)
{
	const char *conflict = d2c_find_option_conflict(options);

	*out = NULL;
	if (conflict)
		return d2c_fail(err, "%s", conflict);

	struct d2c_converter *converter = calloc(1, sizeof(*converter));

	if (!converter)
		return d2c_fail_memory(err);
	converter->options = *options;
	if (!options->threads)
		converter->options.threads = d2c_cpu_count();
	converter->options.scan.cache = d2c_scan_cache_new();
	converter->options.scan.stocks = options->one_file ? NULL : d2c_stocks_new();
	d2c_names_init(&converter->names, NULL);
	if (d2c_keep_init(&converter->keep, &options->keep, err) && load_parents(converter, err))
		*out = converter;
	else
		d2c_converter_free(converter);
	return *out != NULL;
}

void d2c_converter_free(struct d2c_converter *converter)
{
	if (!converter)
		return;
	for (size_t i = 0; converter->indexers && i < D2C_FORMAT_COUNT; i++) {
		if (converter->indexers[i].parent)
			d2c_task_end(&converter->indexers[i].task);
		d2c_parent_index_free(converter->indexers[i].index);
	}
	free(converter->indexers);
	d2c_keep_free(&converter->keep);
	d2c_parents_close(&converter->parents);
	d2c_scan_cache_free(converter->options.scan.cache);
	d2c_stocks_free(converter->options.scan.stocks);
	d2c_names_free(&converter->names);
	free(converter);
}
