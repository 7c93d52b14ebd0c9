#include "object/parts.h"

#include "object/compression.h"
#include "object/derived.h"
#include "support/array.h"

#include <stdlib.h>

struct named {
	const char *name; /* the same whether or not zlib-gnu has renamed the section */
	uint32_t index;
};

typedef D2C_ARRAY(struct named) named_list;

static int compare_named(const void *left, const void *right)
{
	const struct named *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	return order ? order : (a->index > b->index) - (a->index < b->index);
}

static bool list_debug_sections(const struct d2c_object *object, named_list *list)
{
	for (uint32_t i = 1; i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];
		const char *name = d2c_after_prefix(section->name, ".zdebug");

		if (!name)
			name = d2c_after_prefix(section->name, ".debug");
		if (name && d2c_section_stored_bytes(object, section).size &&
		    !D2C_PUSH(list, ((struct named){ name, i })))
			return false;
	}
	if (list->count)
		qsort(list->at, list->count, sizeof(*list->at), compare_named);
	return true;
}

static bool place_parts(const struct d2c_object *object, struct d2c_part *parts,
			struct d2c_error *err)
{
	named_list list = { 0 };
	bool ok = list_debug_sections(object, &list) || d2c_fail_memory(err);

	memset(parts, 0, object->section_count * sizeof(*parts));
	for (size_t i = 1; ok && i < list.count; i++) {
		uint32_t before = list.at[i - 1].index, index = list.at[i].index;
		uint64_t size = 0;

		if (strcmp(list.at[i - 1].name, list.at[i].name) != 0)
			continue;
		ok = d2c_section_size(object, &object->sections[before], &size, err);
		parts[before].next = index;
		parts[index].start = parts[before].start + size;
		ok = ok && d2c_check_expansion(object->image.size, parts[index].start, err);
	}
	free(list.at);
	return ok;
}

const struct d2c_part *d2c_object_parts(const struct d2c_object *object, struct d2c_error *err)
{
	const struct d2c_derived *parts = object->state->parts;

	if (!parts) {
		struct d2c_derived *made = d2c_derived_new(
			object, object->section_count * sizeof(struct d2c_part), err);

		if (!made || !place_parts(object, (struct d2c_part *)made->words, err)) {
			free(made);
			return NULL;
		}
		parts = d2c_derived_publish(&object->state->parts, made);
	}
	return (const struct d2c_part *)parts->words;
}
