#include "abi/symmeta/link/printf.h"

#include "abi/symmeta/specifiers.h"

/* The bytes of code and data in an object, or in all the members of an archive. */
static bool measure(const char *path, uint64_t *size, struct d2c_error *err)
{
	struct d2c_file_options options = { .read_only = true };
	struct d2c_file *file;

	if (!d2c_file_open(path, &options, &file, err))
		return d2c_fail_within(err, "%s", path);
	*size = 0;
	for (size_t i = 0; i < d2c_file_image_count(file); i++) {
		const struct d2c_object *object = d2c_file_image(file, i);

		for (uint32_t k = 0; k < object->section_count; k++)
			if (object->sections[k].flags & SHF_ALLOC)
				*size += object->sections[k].size;
	}
	d2c_file_close(file);
	return true;
}

bool d2c_link_choose_printf(const struct d2c_link_options *options, const char *needed,
			    size_t *chosen, struct d2c_error *err)
{
	uint64_t smallest = UINT64_MAX;

	for (size_t i = 0; i < options->variant_count; i++) {
		const struct d2c_printf_variant *variant = &options->variants[i];
		struct d2c_buffer offered = { 0 };
		uint64_t size;
		bool ok = measure(variant->path, &size, err) &&
			  (!variant->specifiers ||
			   d2c_specifiers_add(&offered, variant->specifiers, err) ||
			   d2c_fail_within(err, "%s", variant->path));

		if (ok && size < smallest &&
		    (!offered.data || d2c_specifiers_cover((const char *)offered.data, needed))) {
			smallest = size;
			*chosen = i;
		}
		d2c_buffer_free(&offered);
		if (!ok)
			return false;
	}
	return !options->variant_count || smallest != UINT64_MAX ||
	       d2c_fail(err, "the program needs %s, which no printf variant supports in full",
			needed);
}

bool d2c_link_add_printf_needs(const struct d2c_meta_table *survey, struct d2c_buffer *needed,
			       struct d2c_error *err)
{
	for (size_t i = 0; i < survey->entries.count; i++)
		if (survey->entries.at[i].text &&
		    !d2c_specifiers_add(needed, survey->entries.at[i].text, err))
			return false;
	return true;
}
