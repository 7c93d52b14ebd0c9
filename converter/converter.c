/* A converter: its options, and the parents that all its files share. */
#include "converter/emit.h"
#include "converter/internal.h"
#include "object/write/output.h"
#include "support/files.h"
#include "support/threads.h"

#include <stdlib.h>
#include <string.h>

static enum d2c_format other_format(enum d2c_format format)
{
	return format == D2C_FORMAT_CTF ? D2C_FORMAT_BTF : D2C_FORMAT_CTF;
}

bool d2c_is_parent(const struct d2c_converter *converter, const char *path)
{
	return d2c_is_same_file(converter->parents[D2C_FORMAT_CTF].input.path, path) ||
	       d2c_is_same_file(converter->parents[D2C_FORMAT_BTF].input.path, path);
}

bool d2c_asks_for(const struct d2c_convert_options *options, enum d2c_format format)
{
	return options->formats[format].wanted || options->formats[format].file;
}

bool d2c_wants(const struct d2c_convert_options *options, enum d2c_format format)
{
	return d2c_asks_for(options, format) || !d2c_asks_for(options, other_format(format));
}

bool d2c_writes_object(const struct d2c_convert_options *options)
{
	for (int format = 0; format < D2C_FORMAT_COUNT; format++)
		if (d2c_wants(options, format) && !options->formats[format].file)
			return true;
	return false;
}

const struct d2c_names *d2c_converter_names(const struct d2c_converter *converter)
{
	return &converter->names;
}

static bool read_parent(struct d2c_converter *converter, enum d2c_format format,
			struct d2c_error *err)
{
	const char *path = converter->options.formats[format].parent;
	enum d2c_format other = other_format(format);
	struct d2c_parent *parent = &converter->parents[format];
	bool by_excerpt = format == D2C_FORMAT_BTF && converter->options.one_file;

	if (!path || !d2c_wants(&converter->options, format) ||
	    d2c_parent_read(parent, path, format, by_excerpt ? NULL : &converter->names, err))
		return true;
	if (err->code != D2C_ERROR_NO_CONTAINER)
		return false;

	const char *advice = "convert it first";

	if (d2c_input_holds(&parent->input, other) && d2c_wants(&converter->options, other))
		advice = other == D2C_FORMAT_BTF ? "give --btf to write only BTF"
						 : "give --ctf to write only CTF";
	return d2c_fail_as(err, D2C_ERROR_NO_CONTAINER, "parent %s holds no %s; %s", path,
			   d2c_format_name(format), advice);
}

/* A bare container is known for a kernel's by the type through which modules take parameters. */
static bool is_linux(const struct d2c_parent *parent, const struct d2c_names *names)
{
	static const char telltale[] = "kernel_param_ops";

	if (parent->input.object)
		return d2c_object_is_linux(parent->input.object);
	return d2c_names_find(names, telltale, strlen(telltale)) != 0;
}

static bool study_parent(struct d2c_converter *converter, enum d2c_format format)
{
	const struct d2c_parent *parent = &converter->parents[format];
	const struct d2c_graph *graph = parent->stored.graph;

	if (format == D2C_FORMAT_BTF)
		converter->parent_nests_arrays = d2c_btf_nests_arrays(&parent->stored.btf.view);
	if (!graph)
		return true;
	converter->indexers[format] = d2c_indexer_new(graph, converter->options.threads > 1);
	converter->parent_is_linux |= is_linux(parent, &converter->names);

	return converter->indexers[format] != NULL;
}

static bool load_parents(struct d2c_converter *converter, struct d2c_error *err)
{
	const struct d2c_stored *ctf = &converter->parents[D2C_FORMAT_CTF].stored;
	unsigned version = converter->options.ctf_version;

	/* BTF goes first, since the pool can borrow its names. */
	if (!read_parent(converter, D2C_FORMAT_BTF, err) ||
	    !read_parent(converter, D2C_FORMAT_CTF, err))
		return false;
	if (ctf->graph && version && version != ctf->ctf.header.version)
		return d2c_fail(err, "parent %s has CTF version %u, so its child cannot have %u",
				ctf->input->path, ctf->ctf.header.version, version);
	return (study_parent(converter, D2C_FORMAT_BTF) &&
		study_parent(converter, D2C_FORMAT_CTF)) ||
	       d2c_fail_memory(err);
}

const char *d2c_find_option_conflict(const struct d2c_convert_options *options)
{
	const struct d2c_format_options *ctf = &options->formats[D2C_FORMAT_CTF];
	const struct d2c_format_options *btf = &options->formats[D2C_FORMAT_BTF];

	if (options->ctf_version == 1 || options->ctf_version > 3)
		return "the CTF version is 2 or 3";
	if (options->label && !*options->label)
		return "--label cannot be empty";
	if (d2c_outputs_collide(ctf->file, btf->file) ||
	    d2c_outputs_collide(ctf->file, options->output) ||
	    d2c_outputs_collide(btf->file, options->output))
		return "two outputs cannot go to the same file";
	if (options->distill_base && !btf->parent)
		return "--distill-base needs --parent";
	if (options->distill_base && (!d2c_wants(options, D2C_FORMAT_BTF) || btf->file))
		return "--distill-base needs BTF that is written into the object";
	if (options->output && !d2c_writes_object(options))
		return "-o has nothing to write, since only bare containers were asked for";
	return NULL;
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
	d2c_names_init(&converter->names, NULL);
	if (load_parents(converter, err))
		*out = converter;
	else
		d2c_converter_free(converter);
	return *out != NULL;
}

void d2c_converter_free(struct d2c_converter *converter)
{
	if (!converter)
		return;
	for (int format = 0; format < D2C_FORMAT_COUNT; format++) {
		d2c_indexer_free(converter->indexers[format]);
		d2c_parent_free(&converter->parents[format]);
	}
	d2c_scan_cache_free(converter->options.scan.cache);
	d2c_names_free(&converter->names);
	free(converter);
}
