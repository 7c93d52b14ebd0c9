#include "converter/load/sources.h"

#include <stdlib.h>

void d2c_sources_drop(struct d2c_source *source)
{
	d2c_source_close(source);
	*source = (struct d2c_source){ 0 };
}

static bool open_members(struct d2c_sources *sources, const char *path,
			 const struct d2c_load_options *options, struct d2c_error *err)
{
	const struct d2c_archive *archive = &sources->archive;

	if (!d2c_archive_read(sources->contents.bytes, &sources->archive, err))
		return false;
	sources->at = calloc(archive->members.count + 1, sizeof(*sources->at));
	if (!sources->at)
		return d2c_fail_memory(err);
	for (size_t i = 0; i < archive->members.count; i++) {
		const struct d2c_member *member = &archive->members.at[i];
		struct d2c_source *source = &sources->at[sources->count];

		if (!d2c_is_elf(member->contents))
			continue;
		sources->count++;
		source->input.path = path;
		source->parent_path = options->parent;
		source->grandparent_path = options->grandparent;
		d2c_names_init(&source->names, NULL);
		if (!d2c_object_from_memory(member->contents, path, member->name,
					    &source->input.object, err))
			return d2c_fail_within(err, "member %s", member->name);
	}
	return sources->count || d2c_fail(err, "no member of the archive is an ELF file");
}

bool d2c_sources_open(struct d2c_sources *sources, const char *path,
		      const struct d2c_load_options *options, struct d2c_error *err)
{
	struct d2c_source *file = malloc(sizeof(*file));

	*sources = (struct d2c_sources){ .at = file, .count = file != NULL };
	if (!file)
		return d2c_fail_memory(err);
	if (d2c_source_open(file, path, options->parent, options->grandparent, err))
		return true;
	if (err->code != D2C_ERROR_NOT_ELF || !d2c_is_archive(file->input.bare.bytes))
		return false;
	*sources = (struct d2c_sources){ .is_archive = true, .contents = file->input.bare };
	file->input.bare = (struct d2c_contents){ 0 };
	d2c_source_close(file);
	free(file);
	if (options->debug_file)
		return d2c_fail(err, "an archive cannot have a separate debug file");
	return open_members(sources, path, options, err);
}

bool d2c_sources_check(const struct d2c_sources *sources, struct d2c_error *err)
{
	for (size_t i = 0; i < sources->count; i++)
		if (!d2c_source_check(&sources->at[i], err))
			return false;
	return d2c_contents_check(&sources->contents, err);
}

void d2c_sources_close(struct d2c_sources *sources)
{
	for (size_t i = 0; i < sources->count; i++)
		d2c_sources_drop(&sources->at[i]);
	free(sources->at);
	d2c_archive_free(&sources->archive);
	d2c_contents_free(&sources->contents);
	*sources = (struct d2c_sources){ 0 };
}

bool d2c_fail_in_source(const struct d2c_source *source, struct d2c_error *err)
{
	const char *member = d2c_member_name(source);

	return member && d2c_fail_within(err, "member %s", member);
}
