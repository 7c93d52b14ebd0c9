#include "converter/archive.h"

#include "converter/emit.h"

#include <stdlib.h>

enum {
	PARENT,
	KERNEL,
	FIRST_MODULE,
};

struct member {
	char *name; /* NULL for a file that was skipped */
	struct d2c_emission emission;
	struct d2c_result result;
};

struct d2c_archiver {
	size_t format;
	struct d2c_converter *converter; /* its own, which gets the parent */
	unsigned pointer_size;
	size_t count;
	struct member members[];
};

const struct d2c_format *d2c_archived_format(const struct d2c_format_options *options)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (options->requests[i].archive)
			return d2c_formats[i];
	return NULL;
}

bool d2c_archiver_new(const struct d2c_convert_options *options, size_t most_modules,
		      struct d2c_archiver **out, struct d2c_error *err)
{
	const struct d2c_format *format = d2c_archived_format(&options->formats);
	size_t count = FIRST_MODULE + most_modules;

	*out = format ? calloc(1, sizeof(**out) + count * sizeof(struct member)) : NULL;
	if (!*out)
		return !format || d2c_fail_memory(err);
	(*out)->format = d2c_format_index(format);
	(*out)->count = count;
	return d2c_converter_new(options, &(*out)->converter, err);
}

/* Takes `name`, which is NULL without memory. */
static bool add_member(struct d2c_archiver *archiver, size_t index, char *name,
		       const struct d2c_graph *graph, bool big_endian, struct d2c_error *err)
{
	struct member *member = &archiver->members[index];

	member->name = name;
	if (!name)
		return d2c_fail_memory(err);
	if (!d2c_emission_init(&member->emission, archiver->converter, archiver->format, NULL,
			       &member->result, err))
		return false;
	member->emission.target.big_endian = big_endian;
	member->emission.target.member = name;
	return d2c_emit(&member->emission, graph, err);
}

bool d2c_archiver_add_kernel(struct d2c_archiver *archiver, const struct d2c_types *types,
			     bool big_endian, const struct d2c_names *base_names,
			     struct d2c_error *err)
{
	const char *name = d2c_formats[archiver->format]->archived_parent;
	const struct d2c_buffer *parent = &archiver->members[PARENT].emission.encoded.container;
	struct d2c_graph empty;

	archiver->pointer_size = types->graph->pointer_size;
	d2c_graph_init(&empty, &archiver->converter->names, archiver->pointer_size);
	return add_member(archiver, PARENT, strdup(name), types->graph, big_endian, err) &&
	       d2c_converter_adopt_parent(archiver->converter, archiver->format, name,
					  d2c_buffer_bytes(parent), base_names, err) &&
	       add_member(archiver, KERNEL, strdup("vmlinux"), &empty, big_endian, err);
}

const struct d2c_names *d2c_archiver_names(const struct d2c_archiver *archiver)
{
	return &archiver->converter->names;
}

/* "snd_pcm" for "sound/snd-pcm.ko.xz". NULL without memory. */
static char *module_name(const char *path)
{
	const char *base = d2c_base_name(path), *suffix = strstr(base, ".ko");
	char *name = strndup(base, suffix ? (size_t)(suffix - base) : strlen(base));

	for (char *at = name; at && (at = strchr(at, '-'));)
		*at = '_';
	return name;
}

bool d2c_archiver_add_module(struct d2c_archiver *archiver, size_t index, const char *path,
			     const struct d2c_types *types, bool big_endian, struct d2c_error *err)
{
	return add_member(archiver, FIRST_MODULE + index, module_name(path), types->graph,
			  big_endian, err);
}

bool d2c_archiver_finish(struct d2c_archiver *archiver, const struct d2c_losses *losses,
			 struct d2c_buffer *archive, struct d2c_result *result,
			 struct d2c_error *err)
{
	struct d2c_archived *list = calloc(archiver->count, sizeof(*list));
	bool ok = (list &&
		   d2c_losses_append(&result->formats[archiver->format].losses, losses, NULL)) ||
		  d2c_fail_memory(err);
	size_t count = 0;

	for (size_t i = 0; ok && i < archiver->count; i++) {
		const struct member *member = &archiver->members[i];

		if (!member->name)
			continue;
		list[count++] = (struct d2c_archived){
			member->name, d2c_buffer_bytes(&member->emission.encoded.container)
		};
		ok = d2c_result_add(result, &member->result, member->name, err);
	}
	ok = ok && d2c_formats[archiver->format]->put_archive(list, count, archiver->pointer_size,
							      archive, err);
	result->formats[archiver->format].bytes = archive->size;
	free(list);
	return ok;
}

void d2c_archiver_free(struct d2c_archiver *archiver)
{
	if (!archiver)
		return;
	for (size_t i = 0; i < archiver->count; i++) {
		free(archiver->members[i].name);
		d2c_emission_free(&archiver->members[i].emission);
		d2c_result_free(&archiver->members[i].result);
	}
	d2c_converter_free(archiver->converter);
	free(archiver);
}
