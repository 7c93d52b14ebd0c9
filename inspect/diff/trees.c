#include "inspect/diff/trees.h"

#include "converter/load/source.h"
#include "object/exports.h"

#include <stdlib.h>

static bool is_program(const struct d2c_object *object)
{
	for (uint32_t i = 0; i < object->segment_count; i++)
		if (object->segments[i].type == PT_INTERP)
			return !d2c_object_soname(object);
	return false;
}

static bool describe(const struct d2c_object *object, struct d2c_tree_file *file,
		     struct d2c_arena *memory, struct d2c_error *err)
{
	const char *soname = d2c_object_soname(object);
	struct d2c_exports exports;
	bool ok = d2c_exports_read(object, &exports, err);

	file->exports_nothing = !exports.list.count;
	file->is_program = is_program(object);
	free(exports.list.at);
	if (soname)
		file->soname = d2c_arena_copy_text(memory, soname, strlen(soname));
	return ok && (!soname || file->soname || d2c_fail_memory(err));
}

static bool add_file(struct d2c_trees *trees, unsigned s, struct d2c_tree_file file,
		     struct d2c_error *err)
{
	struct d2c_input input;
	bool ok = d2c_input_open(&input, file.path, err);

	if (!ok)
		ok = err->code == D2C_ERROR_NOT_ELF;
	else if (!input.object || !d2c_object_is_debug_file(input.object))
		ok = (!input.object ||
		      describe(input.object, &file, &trees->batches[s].memory, err)) &&
		     (D2C_PUSH(&trees->files[s], file) || d2c_fail_memory(err));
	d2c_input_close(&input);
	return ok;
}

static bool list_files(struct d2c_trees *trees, unsigned s, const char *directory,
		       struct d2c_error *err)
{
	if (!d2c_batch_add(&trees->batches[s], directory, err))
		return false;
	for (size_t i = 0; i < trees->batches[s].files.count; i++) {
		const struct d2c_batch_file *met = &trees->batches[s].files.at[i];
		const char *rest = met->path + strnlen(met->path, strlen(directory));
		struct d2c_tree_file file = { met->path, .name = rest + strspn(rest, "/") };

		if (met->error)
			*err = *met->error;
		if (met->error || (!met->skipped && !add_file(trees, s, file, err)))
			return d2c_fail_within(err, "%s", met->path);
	}
	return true;
}

/* Of several files with one key, the first in each tree pair. False without memory. */
static bool pair_by(struct d2c_trees *trees, bool by_soname)
{
	D2C_ARRAY(struct d2c_tree_file *) waiting = { 0 }; /* by key */
	struct d2c_names keys;
	bool ok = true;

	d2c_names_init(&keys, NULL);
	for (unsigned s = 0; s < 2; s++) {
		for (size_t i = 0; ok && i < trees->files[s].count; i++) {
			struct d2c_tree_file *file = &trees->files[s].at[i];
			const char *text = by_soname ? file->soname : file->name;
			d2c_name key = text && !file->partner ? d2c_names_add(&keys, text) : 0;

			ok = !keys.failed && D2C_EXTEND(&waiting, key + 1);
			if (!ok || !key)
				continue;
			if (s == 0 && !waiting.at[key]) {
				waiting.at[key] = file;
			} else if (s == 1 && waiting.at[key] && !waiting.at[key]->partner) {
				waiting.at[key]->partner = file;
				file->partner = waiting.at[key];
			}
		}
	}
	free((void *)waiting.at);
	d2c_names_free(&keys);
	return ok;
}

bool d2c_trees_pair(struct d2c_trees *trees, const char *const directories[2],
		    struct d2c_error *err)
{
	return list_files(trees, 0, directories[0], err) &&
	       list_files(trees, 1, directories[1], err) &&
	       ((pair_by(trees, false) && pair_by(trees, true)) || d2c_fail_memory(err));
}

void d2c_trees_free(struct d2c_trees *trees)
{
	for (unsigned s = 0; s < 2; s++) {
		free(trees->files[s].at);
		d2c_batch_free(&trees->batches[s]);
	}
}
