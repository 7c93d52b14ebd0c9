#include "inspect/show/inlined.h"

#include "graph/declare.h"
#include "graph/sites.h"
#include "inspect/select.h"
#include "inspect/text.h"
#include "support/json.h"
#include "support/sort.h"

#include <inttypes.h>
#include <stdlib.h>

enum function_flag {
	HAS_SITES = 1 << 0,
	CHOSEN = 1 << 1,
};

struct row {
	struct d2c_site site;
	const char *section_name;
	const struct d2c_section *section; /* NULL unless the object has just one of that name */
};

struct listing {
	const struct d2c_graph *graph;
	FILE *out;
	struct d2c_json *json; /* NULL for text */
	uint8_t *flags;	       /* by id */
	D2C_ARRAY(struct row) rows;
	D2C_ARRAY(struct d2c_keyed) order; /* of the chosen rows, by function */
	struct d2c_symtab symbols;
	D2C_ARRAY(struct d2c_keyed) hosts; /* the functions among them, by address */
	struct d2c_buffer text;
};

bool d2c_has_sites(const struct d2c_types *types)
{
	for (d2c_id id = types->first_own; id < d2c_graph_end(types->graph); id++)
		if (d2c_graph_type(types->graph, id)->kind == D2C_SITES)
			return true;
	return false;
}

static const struct d2c_section *only_section(const struct d2c_object *object, const char *name)
{
	const struct d2c_section *first = object ? d2c_object_section(object, name) : NULL;

	for (uint32_t i = first ? first->index + 1 : 0; first && i < object->section_count; i++)
		if (strcmp(object->sections[i].name, name) == 0)
			return NULL;
	return first;
}

static bool list_rows(struct listing *listing, const struct d2c_types *types)
{
	const struct d2c_graph *graph = listing->graph;

	for (d2c_id id = types->first_own; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);
		const char *name = d2c_type_name(graph, id);
		struct row row = { .section_name = d2c_after_prefix(name, D2C_SITES_PREFIX) };

		if (type->kind != D2C_SITES)
			continue;
		row.section_name = row.section_name ? row.section_name : name;
		row.section = only_section(types->object, row.section_name);
		for (uint32_t i = 0; i < d2c_site_count(type); i++) {
			row.site = d2c_site_at(d2c_graph_items(graph, id), i);
			listing->flags[row.site.function] |= HAS_SITES;
			if (!D2C_PUSH(&listing->rows, row))
				return false;
		}
	}
	return true;
}

static bool choose(struct listing *listing, const struct d2c_catalog *catalog, char *const *pattern,
		   struct d2c_error *err)
{
	d2c_id_list records = { 0 };
	bool ok = d2c_select(catalog, pattern, 1, false, &records, err), any = false;

	for (size_t i = 0; ok && i < records.count; i++) {
		any |= listing->flags[records.at[i]] & HAS_SITES;
		listing->flags[records.at[i]] |= CHOSEN;
	}
	free(records.at);
	return ok && (any || d2c_fail(err, "'%s' is not inlined anywhere", *pattern));
}

static bool sort_rows(struct listing *listing, bool takes_all)
{
	for (uint32_t i = 0; i < listing->rows.count; i++) {
		d2c_id function = listing->rows.at[i].site.function;

		if ((takes_all || listing->flags[function] & CHOSEN) &&
		    !D2C_PUSH(&listing->order, (struct d2c_keyed){ function, i }))
			return false;
	}
	return d2c_sort_keyed(listing->order.at, listing->order.count);
}

static bool list_hosts(struct listing *listing, const struct d2c_object *object,
		       struct d2c_error *err)
{
	if (object &&
	    !d2c_symtab_open(object, d2c_object_symbol_section(object), &listing->symbols, err))
		return false;
	for (uint32_t i = 1; i < listing->symbols.count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(&listing->symbols, i);

		if (symbol.type == STT_FUNC && symbol.size &&
		    !D2C_PUSH(&listing->hosts, (struct d2c_keyed){ symbol.address, i }))
			return d2c_fail_memory(err);
	}
	return d2c_sort_keyed(listing->hosts.at, listing->hosts.count) || d2c_fail_memory(err);
}

/* The name of the function that holds the site, or NULL. */
static const char *find_host(const struct listing *listing, const struct row *row, uint64_t *offset)
{
	uint64_t address = row->section ? row->section->address + row->site.offset : 0;
	size_t after = d2c_first_keyed_from(listing->hosts.at, listing->hosts.count, address + 1);
	struct d2c_symbol symbol;

	if (!row->section || !after)
		return NULL;
	symbol = d2c_symtab_get(&listing->symbols, listing->hosts.at[after - 1].value);
	*offset = address - symbol.address;
	return *offset < symbol.size ? symbol.name : NULL;
}

/* Stored sites are not to be trusted, so neither list is taken to have the other's length. */
static void print_argument(const struct listing *listing, struct d2c_site site, uint32_t position)
{
	const struct d2c_graph *graph = listing->graph;
	d2c_id prototype = d2c_graph_type(graph, site.function)->ref;
	d2c_id id = d2c_graph_items(graph, site.arguments)[position].type;
	bool is_known = d2c_graph_type(graph, id)->kind == D2C_LOCATION;
	char location[D2C_LOCATION_TEXT_SIZE] = "?";
	const char *name = "";

	if (position < d2c_graph_type(graph, prototype)->item_count)
		name = d2c_graph_text(graph, d2c_graph_items(graph, prototype)[position].name);
	if (is_known)
		d2c_location_text(d2c_graph_type(graph, id), d2c_graph_items(graph, id), location);
	if (listing->json) {
		d2c_json_open_object(listing->json, NULL);
		d2c_json_string(listing->json, "name", name);
		d2c_json_string(listing->json, "location", is_known ? location : NULL);
		d2c_json_close_object(listing->json);
		return;
	}
	fputs(position ? "; " : ": ", listing->out);
	d2c_print_text(listing->out, name);
	fprintf(listing->out, "%s%s", *name ? " = " : "", location);
}

static void print_site(const struct listing *listing, const struct row *row)
{
	struct d2c_json *json = listing->json;
	uint64_t offset = 0;
	const char *host = find_host(listing, row, &offset);

	if (json) {
		d2c_json_open_object(json, NULL);
		d2c_json_string(json, "section", row->section_name);
		d2c_json_uint(json, "offset", row->site.offset);
		d2c_json_string(json, "symbol", host);
		if (host)
			d2c_json_uint(json, "symbol_offset", offset);
		d2c_json_open_array(json, "arguments");
	} else {
		fputc('\t', listing->out);
		d2c_print_text(listing->out, row->section_name);
		fprintf(listing->out, "+0x%" PRIx32 "%s", row->site.offset, host ? " <" : "");
		if (host) {
			d2c_print_text(listing->out, host);
			fprintf(listing->out, "+0x%" PRIx64 ">", offset);
		}
	}
	for (uint32_t i = 0; i < d2c_graph_type(listing->graph, row->site.arguments)->item_count;
	     i++)
		print_argument(listing, row->site, i);
	if (json) {
		d2c_json_close_array(json);
		d2c_json_close_object(json);
	} else {
		fputc('\n', listing->out);
	}
}

static void print_function(struct listing *listing, const struct d2c_keyed *order, size_t count)
{
	struct d2c_json *json = listing->json;
	d2c_id function = (d2c_id)order->key;

	listing->text.size = 0;
	d2c_put_declaration(&listing->text, listing->graph, function, NULL);
	if (json) {
		d2c_json_open_object(json, NULL);
		d2c_json_string(json, "name", d2c_type_name(listing->graph, function));
		d2c_json_string(json, "declaration", d2c_buffer_text(&listing->text));
		d2c_json_open_array(json, "sites");
	} else {
		fputs(order == listing->order.at ? "" : "\n", listing->out);
		d2c_print_text(listing->out, d2c_buffer_text(&listing->text));
		fprintf(listing->out, "; /* %zu site%s */\n", count, d2c_plural(count));
	}
	for (size_t i = 0; i < count; i++)
		print_site(listing, &listing->rows.at[order[i].value]);
	if (json) {
		d2c_json_close_array(json);
		d2c_json_close_object(json);
	}
}

static void print_functions(struct listing *listing)
{
	const struct d2c_keyed *order = listing->order.at;

	if (listing->json) {
		d2c_json_open_object(listing->json, NULL);
		d2c_json_open_array(listing->json, "functions");
	}
	for (size_t start = 0, end = 0; start < listing->order.count; start = end) {
		end = d2c_first_keyed_from(order, listing->order.count, order[start].key + 1);
		print_function(listing, order + start, end - start);
	}
	if (listing->json) {
		d2c_json_close_array(listing->json);
		d2c_json_close_object(listing->json);
	}
}

bool d2c_show_inlined(const struct d2c_types *types, const struct d2c_catalog *catalog,
		      char *const *patterns, size_t count, bool as_json, FILE *out,
		      struct d2c_error *err)
{
	struct d2c_json json = { .out = out };
	struct listing listing = { types->graph, out, as_json ? &json : NULL,
				   .flags = calloc(d2c_graph_end(types->graph), 1) };
	bool ok = (listing.flags && list_rows(&listing, types)) || d2c_fail_memory(err);

	if (ok && !listing.rows.count)
		ok = d2c_fail(err, "its %s has no inline sites", types->format->name);
	for (size_t i = 0; ok && i < count; i++)
		ok = choose(&listing, catalog, patterns + i, err);
	ok = ok && (sort_rows(&listing, !count) || d2c_fail_memory(err)) &&
	     list_hosts(&listing, types->object, err);
	if (ok)
		print_functions(&listing);
	ok = ok && (!listing.text.failed || d2c_fail_memory(err));
	free(listing.flags);
	free(listing.rows.at);
	free(listing.order.at);
	free(listing.hosts.at);
	d2c_buffer_free(&listing.text);
	return ok;
}
