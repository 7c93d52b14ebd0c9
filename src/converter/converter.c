#include "converter/emit.h"
#include "converter/internal.h"
#include "support/clock.h"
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

static bool writes_object(const struct d2c_convert_options *options)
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
	const struct d2c_format_options *btf = &options->formats[D2C_FORMAT_BTF];

	if (options->ctf_version == 1 || options->ctf_version > 3)
		return "the CTF version is 2 or 3";
	if (options->distill_base && !btf->parent)
		return "--distill-base needs --parent";
	if (options->distill_base && (!d2c_wants(options, D2C_FORMAT_BTF) || btf->file))
		return "--distill-base needs BTF that is written into the object";
	if (options->output && !writes_object(options))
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

/* A slip on the command line must not replace an input with what was made from it. */
static bool check_destinations(const struct d2c_converter *converter, const char *path,
			       struct d2c_error *err)
{
	const struct d2c_convert_options *options = &converter->options;

	if (writes_object(options) &&
	    d2c_is_parent(converter, options->output ? options->output : path))
		return d2c_fail(err, "a child cannot be written into its own parent");
	if (d2c_is_same_file(options->output, options->debug_file))
		return d2c_fail(err, "%s is an input; write to another file", options->output);
	for (int format = 0; format < D2C_FORMAT_COUNT; format++) {
		const char *bare = options->formats[format].file;

		if (!bare || strcmp(bare, "-") == 0)
			continue;
		if (d2c_is_same_file(bare, path) || d2c_is_same_file(bare, options->debug_file) ||
		    d2c_is_parent(converter, bare))
			return d2c_fail(err, "%s is an input; write to another file", bare);
	}
	return true;
}

bool d2c_open_for_conversion(const struct d2c_converter *converter, const char *path,
			     struct d2c_file **file, struct d2c_error *err)
{
	const struct d2c_convert_options *options = &converter->options;
	const struct d2c_file_options how = { .output = options->output,
					      .read_only = !writes_object(options),
					      .strip_signature = options->strip_signature };

	*file = NULL;
	return check_destinations(converter, path, err) && d2c_file_open(path, &how, file, err);
}

struct archive {
	const struct d2c_converter *converter;
	struct d2c_file *file;
	unsigned threads_each;
	struct d2c_result *results; /* by member */
};

static bool convert_member(void *context, unsigned worker, size_t member, struct d2c_error *err)
{
	const struct archive *archive = context;
	struct d2c_result *result = &archive->results[member];

	(void)worker;
	if (d2c_convert_image(archive->converter, archive->file, member, archive->threads_each,
			      result, err))
		return true;
	if (err->code != D2C_ERROR_NO_DWARF)
		return d2c_fail_within(err, "member %s",
				       d2c_file_image(archive->file, member)->member);
	*result = (struct d2c_result){ .objects_without_dwarf = 1 };
	return true;
}

static bool convert_archive(const struct d2c_converter *converter, struct d2c_file *file,
			    unsigned threads, struct d2c_result *result, struct d2c_error *err)
{
	const struct d2c_format_options *formats = converter->options.formats;
	size_t count = d2c_file_image_count(file);
	struct archive archive = { converter, file, count == 1 ? threads : 1, NULL };

	if (formats[D2C_FORMAT_CTF].file || formats[D2C_FORMAT_BTF].file)
		return d2c_fail(err, "an archive gets a container in each member, not a bare one; "
				     "link the members first");
	if (converter->options.debug_file)
		return d2c_fail(err, "an archive cannot have a separate debug file");
	archive.results = calloc(count + 1, sizeof(*archive.results));
	if (!archive.results)
		return d2c_fail_memory(err);

	bool ok = d2c_run_jobs(threads, count, convert_member, &archive, err);

	for (size_t member = 0; member < count; member++) {
		ok = ok && d2c_result_add(result, &archive.results[member],
					  d2c_file_image(file, member)->member, err);
		d2c_result_free(&archive.results[member]);
	}
	free(archive.results);
	if (ok && !result->objects)
		return d2c_fail_as(err, D2C_ERROR_NO_DWARF,
				   "no DWARF in any member; compile them with -g");
	return ok;
}

bool d2c_convert_open_file(const struct d2c_converter *converter, struct d2c_file *file,
			   unsigned threads, struct d2c_result *result, struct d2c_error *err)
{
	if (d2c_file_is_archive(file)
		    ? !convert_archive(converter, file, threads, result, err)
		    : !d2c_convert_image(converter, file, 0, threads, result, err))
		return false;

	double start = d2c_now();
	bool ok = !writes_object(&converter->options) || d2c_file_commit(file, err);

	d2c_lap(&start, &result->seconds[D2C_STAGE_WRITE]);
	return ok;
}

bool d2c_convert_file(const struct d2c_converter *converter, const char *path,
		      struct d2c_result *result, struct d2c_error *err)
{
	struct d2c_file *file;

	*result = (struct d2c_result){ 0 };
	bool ok = d2c_open_for_conversion(converter, path, &file, err) &&
		  d2c_convert_open_file(converter, file, converter->options.threads, result, err);

	d2c_file_close(file);
	return ok;
}
