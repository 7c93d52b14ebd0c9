/* GNU CTF's dictionaries with their own ids and kinds, under the keys that CTF's JSON has. */
#include "inspect/dump/ctf_records.h"
#include "inspect/dump/dumper.h"
#include "inspect/text.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *string_of(const void *dictionary, uint32_t reference)
{
	return d2c_gnu_string(dictionary, reference);
}

static struct d2c_ctf_item item_of(const void *dictionary, const struct d2c_ctf_type *type,
				   uint32_t index)
{
	return d2c_gnu_item_at(dictionary, type, index);
}

/* In the lines, what is no type is a heading like "unit 'a.c'", which stays open. */
static void print_heading(struct d2c_listing *listing, const char *word, const char *name)
{
	fprintf(listing->json.out, "%s '", word);
	d2c_print_text(listing->json.out, name);
	fputc('\'', listing->json.out);
}

static void list_header(struct d2c_listing *listing, const struct d2c_gnu_dictionary *dictionary)
{
	const char *const keys[] = { "member", "parent", "unit" };
	const char *const texts[] = { dictionary->member, dictionary->parent_name,
				      *dictionary->unit ? dictionary->unit : NULL };

	/* The object of a static archive's member is open already, and has its name. */
	bool is_open = listing->json.depth && !dictionary->member;

	if (listing->as_json) {
		if (!is_open)
			d2c_json_open_object(&listing->json, NULL);
		d2c_json_uint(&listing->json, "version", D2C_GNU_VERSION);
		d2c_json_uint(&listing->json, "flags", dictionary->flags);
	} else {
		fprintf(listing->json.out, "dictionary version=%d flags=0x%x\n", D2C_GNU_VERSION,
			dictionary->flags);
	}
	for (size_t i = is_open; i < D2C_COUNT_OF(keys); i++) {
		if (listing->as_json) {
			d2c_json_string(&listing->json, keys[i], texts[i]);
		} else if (texts[i]) {
			print_heading(listing, keys[i], texts[i]);
			fputc('\n', listing->json.out);
		}
	}
}

/* The entries that have a type; their names are null where there are no symbols to give them. */
static void list_entries(struct d2c_listing *listing, const struct d2c_gnu_dictionary *dictionary,
			 enum d2c_gnu_part part, const char *key, const char *word)
{
	struct d2c_json *json = &listing->json;

	if (listing->as_json)
		d2c_json_open_array(json, key);
	for (uint32_t i = 0; i < d2c_gnu_entry_count(dictionary, part); i++) {
		struct d2c_gnu_entry entry = d2c_gnu_entry_at(dictionary, part, i);

		if (entry.type && listing->as_json) {
			d2c_json_open_object(json, NULL);
			d2c_json_string(json, "name", entry.name);
			d2c_json_uint(json, "type_id", entry.type);
			d2c_json_close_object(json);
		} else if (entry.type) {
			print_heading(listing, word, entry.name ? entry.name : "(unknown)");
			fprintf(json->out, " type_id=%" PRIu32 "\n", entry.type);
		}
	}
	if (listing->as_json)
		d2c_json_close_array(json);
}

/* `chosen` is by position, or NULL for the symbols and all types. */
static void list_dictionary(struct d2c_listing *listing,
			    const struct d2c_gnu_dictionary *dictionary, const bool *chosen)
{
	const struct d2c_ctf_records records = { dictionary, string_of, item_of };

	list_header(listing, dictionary);
	if (!chosen) {
		list_entries(listing, dictionary, D2C_GNU_OBJECTS, "objects", "object");
		list_entries(listing, dictionary, D2C_GNU_FUNCTIONS, "functions", "function");
		list_entries(listing, dictionary, D2C_GNU_VARIABLES, "variables", "variable");
	}
	d2c_listing_begin(listing);
	for (uint32_t i = 0; i < dictionary->type_count; i++)
		if (!chosen || chosen[i])
			d2c_list_ctf_type(listing, &records, dictionary->first_id + i,
					  d2c_gnu_type_at(dictionary, i));
	d2c_listing_end(listing);
}

static bool mark_matches(const struct d2c_gnu_view *view, const char *text, bool *chosen)
{
	struct d2c_pattern pattern = d2c_pattern_parse(text);
	bool found = false;

	for (size_t n = 0; n < view->count; n++) {
		const struct d2c_gnu_dictionary *dictionary = &view->dictionaries[n];
		const struct d2c_ctf_records records = { dictionary, string_of, item_of };

		for (uint32_t i = 0; i < dictionary->type_count; i++)
			if (d2c_ctf_type_matches(&records, d2c_gnu_type_at(dictionary, i),
						 &pattern))
				found = chosen[dictionary->types_before + i] = true;
	}
	return found;
}

static void list_view(struct d2c_listing *listing, const struct d2c_gnu_view *view,
		      const bool *chosen)
{
	bool has_members = view->is_archive && listing->as_json;

	if (has_members) {
		if (!listing->json.depth)
			d2c_json_open_object(&listing->json, NULL);
		d2c_json_open_array(&listing->json, "members");
	}
	for (size_t i = 0; i < view->count; i++) {
		const struct d2c_gnu_dictionary *dictionary = &view->dictionaries[i];
		const bool *own = chosen ? chosen + dictionary->types_before : NULL;

		if (!own || memchr(own, true, dictionary->type_count))
			list_dictionary(listing, dictionary, own);
	}
	if (has_members) {
		d2c_json_close_array(&listing->json);
		d2c_json_close_object(&listing->json);
	}
}

bool d2c_dump_gnu_ctf(struct d2c_dumper *d, struct d2c_error *err)
{
	const struct d2c_gnu_view *view = d2c_gnu_view_of(d->container);
	size_t count = d->options->pattern_count;
	bool *chosen = count ? calloc((size_t)view->type_count + 1, sizeof(*chosen)) : NULL;
	bool ok = !count || chosen || d2c_fail_memory(err);

	for (size_t i = 0; ok && i < count; i++)
		ok = mark_matches(view, d->options->patterns[i], chosen) ||
		     d2c_dumper_refuse(d, d->options->patterns[i], err);
	if (ok)
		list_view(&d->listing, view, chosen);
	free(chosen);
	return ok;
}
