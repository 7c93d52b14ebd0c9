/* Reads all of an object, archive or compressed module, changes it, and checks the result. */
#include "fuzz.h"

#include "object/contents.h"
#include "object/debug_file.h"
#include "object/relocations.h"
#include "object/symtab.h"
#include "object/write/file.h"
#include "support/hash.h"

#include <stdlib.h>

const char *const favourite_sections[] = { ".rel",  ".sym",	  ".group",	 ".note",
					   ".gnu_", ".debug_sup", ".debug_info", NULL };

/* Sanitizers check only the bytes that are read. */
static volatile uint32_t sink;

static void read_section(const struct d2c_object *object, const struct d2c_section *section)
{
	struct d2c_relocations relocations;
	struct d2c_symtab symbols;
	struct d2c_bytes bytes;
	struct d2c_error err;

	if (d2c_object_section_bytes(object, section, &bytes, &err))
		sink = d2c_hash_bytes(bytes.data, bytes.size);
	if (d2c_symtab_open(object, section, &symbols, &err))
		for (uint32_t i = 0; i < symbols.count; i++)
			sink = (uint8_t)*d2c_symtab_get(&symbols, i).name;
	if (d2c_relocations_open(object, section, &relocations, &err))
		for (size_t i = 0; i < relocations.count; i++)
			sink = d2c_relocations_get(&relocations, i).type;
}

static void read_object(const struct d2c_object *object)
{
	const struct d2c_debug_search places = { .root = object->path };
	struct d2c_object *other;
	struct d2c_error err;

	for (uint32_t i = 0; i < object->section_count; i++)
		read_section(object, &object->sections[i]);
	sink = d2c_object_is_linux(object) + d2c_object_has_dwarf(object);
	d2c_open_debug_file(object, &places, &other, &err);
	d2c_object_close(other);
	d2c_open_shared_debug_file(object, places.root, NULL, &other, &err);
	d2c_object_close(other);
}

static bool edit(struct d2c_file *file, struct d2c_bytes contents, bool strip)
{
	const struct d2c_new_section section = {
		.name = ".BTF", .type = SHT_PROGBITS, .alignment = 4, .contents = contents
	};
	struct d2c_error err;

	for (size_t i = 0; i < d2c_file_image_count(file); i++)
		if (!d2c_edits_put(d2c_file_edits(file, i), &section, NULL, &err) ||
		    (strip && !d2c_edits_remove_debug(d2c_file_edits(file, i), &err)))
			return false;
	return d2c_file_commit(file, &err);
}

static void check_result(const char *path, struct d2c_bytes contents)
{
	struct d2c_file *file;
	struct d2c_error err;

	if (!d2c_file_open(path, &(struct d2c_file_options){ .read_only = true }, &file, &err))
		abort();
	for (size_t i = 0; i < d2c_file_image_count(file); i++) {
		const struct d2c_object *object = d2c_file_image(file, i);
		const struct d2c_section *section = d2c_object_section(object, ".BTF");

		if (!section ||
		    !d2c_same_bytes(d2c_section_stored_bytes(object, section), contents))
			abort();
	}
	d2c_file_close(file);
}

static void check_unchanged(const char *path, struct d2c_bytes input)
{
	struct d2c_contents contents;
	struct d2c_error err;

	if (!d2c_contents_read(path, &contents, &err) || !d2c_same_bytes(contents.bytes, input))
		abort();
	d2c_contents_free(&contents);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct d2c_bytes input = { data, size }, contents = { data, size / 16 };
	const struct d2c_file_options options = { .strip_signature = true };
	const char *path = store_input(input);
	struct d2c_object *object;
	struct d2c_file *file;
	struct d2c_error err;
	bool written;

	/* A sanitizer sees the end of the fuzzer's own buffer, but not that of a mapping. */
	if (d2c_object_from_memory(input, path, NULL, &object, &err))
		read_object(object);
	d2c_object_close(object);
	if (!d2c_file_open(path, &options, &file, &err))
		return 0;
	written = edit(file, contents, d2c_hash_bytes(data, size) & 1);
	d2c_file_close(file);
	if (written)
		check_result(path, contents);
	else
		check_unchanged(path, input);
	return 0;
}
