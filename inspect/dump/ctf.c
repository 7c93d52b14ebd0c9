/* CTF as ctfdump prints it, or as JSON: its own ids and kinds, under bpftool's keys. */
#include "ctf/kinds.h"
#include "inspect/dump/ctf_dump.h"
#include "inspect/dump/dumper.h"

#include <stdlib.h>

static const char *name_at(const struct d2c_ctf_view *view, uint32_t reference)
{
	const char *name = d2c_ctf_string(view, reference);

	if (!name)
		return "(invalid)";
	return *name ? name : "(anon)";
}

static void list_items(struct d2c_listing *listing, const struct d2c_ctf_view *view,
		       const struct d2c_ctf_type *type, const char *key)
{
	d2c_list_items(listing, key, type->item_count);
	for (uint32_t i = 0; i < type->item_count; i++) {
		struct d2c_ctf_item item = d2c_ctf_item_at(view, type, i);

		d2c_list_item(listing,
			      type->kind == D2C_CTF_FUNCTION ? NULL : name_at(view, item.name));
		if (type->kind == D2C_CTF_ENUM)
			d2c_list_integer(listing, "val", item.value, true);
		else
			d2c_list_number(listing, "type_id", item.type);
		if (type->kind == D2C_CTF_STRUCT || type->kind == D2C_CTF_UNION)
			d2c_list_number(listing, "bits_offset", item.value);
	}
}

static void list_type(struct d2c_listing *listing, const struct d2c_ctf_view *view, uint32_t index)
{
	struct d2c_ctf_type type = d2c_ctf_type_at(view, index);

	d2c_list_record(listing, view->first_id + index, d2c_ctf_kind_name(type.kind),
			name_at(view, type.name));
	d2c_json_bool(&listing->json, "root", type.is_root);
	switch (type.kind) {
	case D2C_CTF_UNKNOWN:
		break;
	case D2C_CTF_INTEGER:
	case D2C_CTF_FLOAT:
		d2c_list_number(listing, "size", type.size);
		d2c_list_number(listing, "bits_offset", type.bit_offset);
		d2c_list_number(listing, "nr_bits", type.bits);
		d2c_list_number(listing, "encoding", type.encoding);
		break;
	case D2C_CTF_ARRAY:
		d2c_list_number(listing, "type_id", type.ref);
		d2c_list_number(listing, "index_type_id", type.index_type);
		d2c_list_number(listing, "nr_elems", type.element_count);
		break;
	case D2C_CTF_FUNCTION:
		d2c_list_number(listing, "ret_type_id", type.ref);
		list_items(listing, view, &type, "params");
		break;
	case D2C_CTF_STRUCT:
	case D2C_CTF_UNION:
	case D2C_CTF_ENUM:
		d2c_list_number(listing, "size", type.size);
		list_items(listing, view, &type, type.kind == D2C_CTF_ENUM ? "values" : "members");
		break;
	case D2C_CTF_FORWARD:
		d2c_list_word(listing, "fwd_kind", d2c_kind_name(d2c_ctf_declared_kind(type.ref)));
		break;
	default:
		d2c_list_number(listing, "type_id", type.ref);
	}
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
			list_type(listing, view, i);
	d2c_listing_end(listing);
	return true;
}

static bool type_matches(const struct d2c_ctf_view *view, uint32_t index, const char *pattern)
{
	struct d2c_ctf_type type = d2c_ctf_type_at(view, index);
	unsigned kind = d2c_ctf_kind_to_graph(type.kind);

	if (type.kind == D2C_CTF_FORWARD)
		kind = d2c_ctf_declared_kind(type.ref);
	for (uint32_t i = 0; i <= (type.kind == D2C_CTF_ENUM ? type.item_count : 0); i++) {
		const char *name = d2c_ctf_string(view, i ? d2c_ctf_item_at(view, &type, i - 1).name
							  : type.name);

		if (name && d2c_pattern_matches(pattern, kind, name))
			return true;
	}
	return false;
}

/* Raising renumbers CTF, so its records are matched where they lie. */
static bool choose_types(struct d2c_dumper *d, bool *chosen, struct d2c_error *err)
{
	const struct d2c_ctf_view *view = d2c_ctf_view_of(d->container);

	for (size_t n = 0; n < d->options->pattern_count; n++) {
		const char *pattern = d->options->patterns[n];
		bool found = false;

		for (uint32_t i = 0; i < view->type_count; i++)
			if (type_matches(view, i, pattern))
				found = chosen[i] = true;
		/* The graph suggests near names, unless a symbol or the parent has this one. */
		if (!found)
			return d2c_dumper_select(d, err) &&
			       d2c_fail(err, "'%s' is none of the CTF's own types; try 'show'",
					pattern);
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
