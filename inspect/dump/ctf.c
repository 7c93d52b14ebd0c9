/* CTF as ctfdump prints it, or as JSON: its own ids and kinds, under bpftool's keys. */
#include "inspect/dump/ctf_dump.h"
#include "inspect/dump/ctf_records.h"
#include "inspect/dump/dumper.h"

#include <stdlib.h>

static const char *string_of(const void *view, uint32_t reference)
{
	return d2c_ctf_string(view, reference);
}

static struct d2c_ctf_item item_of(const void *view, const struct d2c_ctf_type *type,
				   uint32_t index)
{
	return d2c_ctf_item_at(view, type, index);
}

static void list_header(struct d2c_json *json, const struct d2c_ctf_view *view)
{
	d2c_json_uint(json, "version", view->header.version);
	d2c_json_bool(json, "compressed", view->header.flags & D2C_CTF_COMPRESSED);
	d2c_json_string(json, "parent", view->is_child ? view->parent_name : NULL);
	d2c_json_string(json, "parent_label", view->is_child ? view->parent_label : NULL);
	d2c_json_open_array(json, "labels");
	for (uint32_t i = 0; i < view->label_count; i++) {
		struct d2c_ctf_label label = d2c_ctf_label_at(view, i);

		d2c_json_open_object(json, NULL);
		d2c_json_string(json, "name", label.name);
		d2c_json_uint(json, "last_id", label.last_id);
		d2c_json_close_object(json);
	}
	d2c_json_close_array(json);
}

static void list_function(struct d2c_json *json, const struct d2c_ctf_view *view,
			  const struct d2c_ctf_type *function)
{
	d2c_json_uint(json, "ret_type_id", function->ref);
	d2c_json_open_array(json, "params");
	for (uint32_t i = 0; i < function->item_count; i++) {
		d2c_json_open_object(json, NULL);
		d2c_json_uint(json, "type_id", d2c_ctf_item_at(view, function, i).type);
		d2c_json_close_object(json);
	}
	d2c_json_close_array(json);
}

/* The entries that have a type; their names are null where there are no symbols to give them. */
static void list_symbols(struct d2c_json *json, const struct d2c_ctf_view *view,
			 const d2c_slots *slots, bool functions)
{
	size_t position = 0;

	d2c_json_open_array(json, functions ? "functions" : "objects");
	for (uint32_t i = 0; i < (functions ? view->function_count : view->object_count); i++) {
		uint32_t symbol = d2c_next_ctf_symbol(slots, &position, functions);
		struct d2c_ctf_type function =
			functions ? d2c_ctf_function_at(view, i) : (struct d2c_ctf_type){ 0 };

		if (functions ? function.kind == D2C_CTF_UNKNOWN : !d2c_ctf_object_at(view, i))
			continue;
		d2c_json_open_object(json, NULL);
		d2c_json_uint(json, "index", i);
		d2c_json_string(json, "name",
				symbol ? d2c_symtab_get(&view->symtab, symbol).name : NULL);
		if (functions)
			list_function(json, view, &function);
		else
			d2c_json_uint(json, "type_id", d2c_ctf_object_at(view, i));
		d2c_json_close_object(json);
	}
	d2c_json_close_array(json);
}

/* `chosen` is by position, or NULL for the header, labels, symbols and all types. */
static bool list_container(struct d2c_listing *listing, const struct d2c_ctf_view *view,
			   const bool *chosen, struct d2c_error *err)
{
	const struct d2c_ctf_records records = { view, string_of, item_of };
	d2c_slots slots = { 0 };

	if (!d2c_list_matching_slots(view, &slots, err))
		return false;
	if (!chosen) {
		if (!listing->json.depth)
			d2c_json_open_object(&listing->json, NULL);
		list_header(&listing->json, view);
		list_symbols(&listing->json, view, &slots, false);
		list_symbols(&listing->json, view, &slots, true);
	}
	free(slots.at);
	d2c_listing_begin(listing);
	for (uint32_t i = 0; i < view->type_count; i++)
		if (!chosen || chosen[i])
			d2c_list_ctf_type(listing, &records, view->first_id + i,
					  d2c_ctf_type_at(view, i));
	d2c_listing_end(listing);
	return true;
}

static bool choose_types(struct d2c_dumper *d, bool *chosen, struct d2c_error *err)
{
	const struct d2c_ctf_view *view = d2c_ctf_view_of(d->container);
	const struct d2c_ctf_records records = { view, string_of, item_of };

	for (size_t n = 0; n < d->options->pattern_count; n++) {
		struct d2c_pattern pattern = d2c_pattern_parse(d->options->patterns[n]);
		bool found = false;

		for (uint32_t i = 0; i < view->type_count; i++)
			if (d2c_ctf_type_matches(&records, d2c_ctf_type_at(view, i), &pattern))
				found = chosen[i] = true;
		if (!found)
			return d2c_dumper_refuse(d, d->options->patterns[n], err);
	}
	return true;
}

bool d2c_dump_ctf(struct d2c_dumper *d, struct d2c_error *err)
{
	const struct d2c_ctf_view *view = d2c_ctf_view_of(d->container);
	struct d2c_ctf_dump_options options = { .on_terminal = d->options->on_terminal };
	struct d2c_buffer text = { 0 };
	bool *chosen = NULL, ok = true;

	if (d->container->parent)
		options.parent = d2c_ctf_view_of(d->container->parent);
	if (d->options->pattern_count) {
		options.chosen = chosen = calloc(view->type_count + 1, sizeof(*chosen));
		ok = chosen ? choose_types(d, chosen, err) : d2c_fail_memory(err);
	}
	if (ok && d->listing.as_json)
		ok = list_container(&d->listing, view, chosen, err);
	else if (ok)
		ok = d2c_dumper_write(d, &text, d2c_ctf_dump(view, &options, &text, err));
	free(chosen);
	return ok;
}
