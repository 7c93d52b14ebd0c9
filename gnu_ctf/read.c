#include "gnu_ctf/read.h"

#include "format/ctf_family/kinds.h"
#include "support/map.h"

#include <inttypes.h>

/* Names may overlap, so a small dictionary could otherwise spell out gigabytes of them. */
#define NAME_BYTES_PER_STORED_BYTE 64

struct reader {
	const struct d2c_gnu_dictionary *dictionary; /* the one being read */
	struct d2c_graph *graph;
	uint32_t parent_types; /* of a parent outside the archive */
	uint64_t name_budget;
	struct d2c_map symbols; /* those that have a record, by name and type */
	struct d2c_error *err;
};

static bool add_name(struct reader *r, const char *text, d2c_name *name)
{
	size_t length = text ? strlen(text) : 0;

	if (!text && r->dictionary->flags & D2C_GNU_DYNAMIC && !r->dictionary->symbols->table.count)
		return d2c_fail(r->err, "a name lies in .dynstr, which is not at hand");
	if (!text)
		return d2c_fail(r->err, "a name lies outside the strings");
	if (length > r->name_budget)
		return d2c_fail(r->err, "the names are over %d times as long as what stores them",
				NAME_BYTES_PER_STORED_BYTE);
	r->name_budget -= length;
	*name = length ? d2c_names_add_bytes(r->graph->names, text, length) : 0;
	return true;
}

static bool read_name(struct reader *r, uint32_t reference, d2c_name *name)
{
	return add_name(r, d2c_gnu_string(r->dictionary, reference), name);
}

static bool has_id(const struct d2c_gnu_dictionary *dictionary, uint32_t stored)
{
	return dictionary && stored - dictionary->first_id < dictionary->type_count;
}

static bool read_id(const struct reader *r, uint32_t stored, d2c_id *id)
{
	const struct d2c_gnu_dictionary *owner =
		has_id(r->dictionary, stored) ? r->dictionary : r->dictionary->parent;

	if (has_id(owner, stored))
		*id = r->graph->first + owner->types_before + (stored - owner->first_id);
	else if (stored <= r->parent_types)
		*id = stored;
	else
		return d2c_fail(r->err, "refers to type 0x%" PRIx32 ", which does not exist",
				stored);
	return true;
}

static bool read_item(struct reader *r, const struct d2c_ctf_type *owner, uint32_t index,
		      struct d2c_item *item)
{
	struct d2c_ctf_item stored;

	if (owner->kind == D2C_CTF_ARRAY)
		return read_id(r, owner->index_type, &item->type);
	stored = d2c_gnu_item_at(r->dictionary, owner, index);
	item->value = stored.value;
	if (owner->kind != D2C_CTF_ENUM && stored.value > D2C_MAX_MEMBER_OFFSET)
		return d2c_fail(r->err, "a member lies past the limit of 2^48 bits");
	return read_name(r, stored.name, &item->name) && read_id(r, stored.type, &item->type);
}

static bool read_type(struct reader *r, uint32_t index)
{
	struct d2c_ctf_type stored = d2c_gnu_type_at(r->dictionary, index);
	struct d2c_type type = d2c_ctf_fields_to_graph(&stored);
	struct d2c_graph *graph = r->graph;

	/* Without a name it would be raised to void. */
	if (stored.kind == D2C_CTF_UNKNOWN)
		type.name = d2c_names_add(graph->names, "unknown");
	if (stored.kind == D2C_CTF_SLICE && !stored.bits)
		return d2c_fail(r->err, "a slice has no bits");
	if ((d2c_ctf_is_named(stored.kind) && !read_name(r, stored.name, &type.name)) ||
	    (type.kind != D2C_FORWARD && !read_id(r, stored.ref, &type.ref)))
		return false;
	if (!d2c_graph_add(graph, &type, NULL))
		return d2c_fail_memory(r->err);
	for (uint32_t i = 0; i < type.item_count; i++)
		if (!read_item(r, &stored, i,
			       &graph->items.at[graph->items.count - type.item_count + i]))
			return false;
	return true;
}

static bool read_types(struct reader *r)
{
	const struct d2c_gnu_dictionary *dictionary = r->dictionary;

	for (uint32_t i = 0; i < dictionary->type_count; i++)
		if (!read_type(r, i))
			return d2c_fail_within(r->err, "GNU CTF type 0x%" PRIx32,
					       dictionary->first_id + i);
	return true;
}

static bool read_symbol(struct reader *r, struct d2c_gnu_entry entry)
{
	struct d2c_type record = { 0 };
	uint32_t *id;

	if (!add_name(r, entry.name, &record.name) || !read_id(r, entry.type, &record.ref))
		return false;
	record.kind = d2c_graph_type(r->graph, record.ref)->kind == D2C_PROTO ? D2C_FUNC : D2C_VAR;
	id = d2c_map_slot(&r->symbols, (uint64_t)record.name << 32 | record.ref);
	if (id && !*id && record.name)
		*id = d2c_graph_add(r->graph, &record, NULL);
	return id || d2c_fail_memory(r->err);
}

static bool read_symbols(struct reader *r)
{
	static const enum d2c_gnu_part parts[] = { D2C_GNU_OBJECTS, D2C_GNU_FUNCTIONS,
						   D2C_GNU_VARIABLES };

	for (size_t p = 0; p < D2C_COUNT_OF(parts); p++) {
		/* Positions mean nothing without the table; `verify` says if it has changed. */
		bool by_position = d2c_gnu_is_positional(r->dictionary, parts[p]);

		for (uint32_t i = 0; i < d2c_gnu_entry_count(r->dictionary, parts[p]); i++) {
			struct d2c_gnu_entry entry = d2c_gnu_entry_at(r->dictionary, parts[p], i);

			if (entry.type && (entry.name || !by_position) && !read_symbol(r, entry))
				return d2c_fail_within(r->err, "GNU CTF symbol %" PRIu32, i);
		}
	}
	return true;
}

static bool read_each(struct reader *r, const struct d2c_gnu_view *view,
		      bool (*read)(struct reader *r))
{
	for (size_t i = 0; i < view->count; i++) {
		r->dictionary = &view->dictionaries[i];
		if (!read(r))
			return view->is_archive &&
			       d2c_fail_within(r->err, "member %.200s", r->dictionary->member);
	}
	return true;
}

bool d2c_gnu_read(const struct d2c_gnu_view *view, uint32_t parent_types, struct d2c_graph *graph,
		  struct d2c_error *err)
{
	uint64_t stored = view->size + view->symbols[0].table.strings.size +
			  view->symbols[1].table.strings.size;
	struct reader r = { .graph = graph,
			    .parent_types = parent_types,
			    .name_budget = NAME_BYTES_PER_STORED_BYTE * stored,
			    .err = err };
	bool ok;

	d2c_graph_reserve(graph, view->type_count, view->dictionaries->item_count);
	ok = read_each(&r, view, read_types) && read_each(&r, view, read_symbols) &&
	     d2c_graph_ok(graph, err) && d2c_graph_check(graph, err);
	d2c_map_free(&r.symbols);
	return ok;
}
