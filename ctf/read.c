#include "ctf/read.h"

#include "format/ctf_family/kinds.h"

#include <inttypes.h>
#include <stdlib.h>

/* Names may overlap, so a small container could otherwise spell out gigabytes of them. */
#define NAME_BYTES_PER_STORED_BYTE 64

struct reader {
	const struct d2c_ctf_view *view;
	struct d2c_graph *graph;
	d2c_id parent_end; /* one more than the highest id that the parent stores; else 1 */
	uint64_t name_budget;
	struct d2c_error *err;
};

static bool read_name(struct reader *r, uint32_t reference, d2c_name *name)
{
	const char *text = d2c_ctf_string(r->view, reference);
	size_t length;

	if (!text && reference & D2C_CTF_EXTERNAL_STRING && !r->view->symtab.section)
		return d2c_fail(
			r->err,
			"a name lies among the ELF symbols' strings, which are not at hand");
	if (!text)
		return d2c_fail(r->err, "name 0x%" PRIx32 " lies outside the strings", reference);
	length = strlen(text);
	if (length > r->name_budget)
		return d2c_fail(r->err, "the names are over %d times as long as the container",
				NAME_BYTES_PER_STORED_BYTE);
	r->name_budget -= length;
	*name = length ? d2c_names_add_bytes(r->graph->names, text, length) : 0;
	return true;
}

static bool read_id(const struct reader *r, uint32_t stored, d2c_id *id)
{
	const struct d2c_ctf_view *view = r->view;

	if (stored < r->parent_end)
		*id = stored;
	else if (stored >= view->first_id && stored - view->first_id < view->type_count)
		*id = r->graph->first + (stored - view->first_id);
	else if (view->is_child && stored < view->layout.child_bit)
		return d2c_fail(r->err, "the parent has no type %" PRIu32 "; is it the right one?",
				stored);
	else
		return d2c_fail(r->err, "refers to type %" PRIu32 ", which does not exist", stored);
	return true;
}

static bool read_fields(struct reader *r, const struct d2c_ctf_type *stored, struct d2c_type *type)
{
	d2c_name name = 0;

	if (stored->kind != D2C_CTF_UNKNOWN && !read_name(r, stored->name, &name))
		return false;
	*type = d2c_ctf_fields_to_graph(stored);
	type->name = d2c_ctf_is_named(stored->kind) ? name : 0;
	d2c_ctf_recognise_declared_enum(type);
	return type->kind == D2C_FORWARD || read_id(r, stored->ref, &type->ref);
}

static bool read_items(struct reader *r, const struct d2c_ctf_type *stored, struct d2c_item *items)
{
	if (stored->kind == D2C_CTF_ARRAY)
		return read_id(r, stored->index_type, &items->type);
	for (uint32_t i = 0; i < stored->item_count; i++) {
		struct d2c_ctf_item item = d2c_ctf_item_at(r->view, stored, i);

		if (stored->kind != D2C_CTF_ENUM && item.value > D2C_MAX_MEMBER_OFFSET)
			return d2c_fail(r->err,
					"a member lies at bit %" PRIu64 ", past the limit of 2^48",
					item.value);
		items[i].value = item.value;
		if (!read_name(r, item.name, &items[i].name) ||
		    !read_id(r, item.type, &items[i].type))
			return false;
	}
	return true;
}

static bool read_record(struct reader *r, const struct d2c_ctf_type *stored, unsigned flags)
{
	struct d2c_graph *graph = r->graph;
	struct d2c_type type;

	if (!read_fields(r, stored, &type))
		return false;
	type.flags |= flags;
	if (!d2c_graph_add(graph, &type, NULL))
		return d2c_fail_memory(r->err);
	return !type.item_count ||
	       read_items(r, stored, graph->items.at + graph->items.count - type.item_count);
}

static bool read_types(struct reader *r)
{
	for (uint32_t i = 0; i < r->view->type_count; i++) {
		struct d2c_ctf_type stored = d2c_ctf_type_at(r->view, i);

		if (!read_record(r, &stored, 0))
			return d2c_fail_within(r->err, "CTF type %" PRIu32, r->view->first_id + i);
	}
	return true;
}

/* A section may end before the symbols do. */
static bool read_object(struct reader *r, uint32_t index, d2c_id *root)
{
	return index >= r->view->object_count ||
	       read_id(r, d2c_ctf_object_at(r->view, index), root) ||
	       d2c_fail_within(r->err, "CTF object %" PRIu32, index);
}

static bool read_function(struct reader *r, uint32_t index, d2c_id *root)
{
	struct d2c_ctf_type stored;

	if (index >= r->view->function_count)
		return true;
	stored = d2c_ctf_function_at(r->view, index);
	if (stored.kind == D2C_CTF_UNKNOWN)
		return true;
	*root = d2c_graph_end(r->graph);
	return read_record(r, &stored, D2C_SIGNATURE) ||
	       d2c_fail_within(r->err, "CTF function %" PRIu32, index);
}

static bool read_symbols(struct reader *r, struct d2c_symbol_types *symbols)
{
	uint32_t objects = 0, functions = 0;

	symbols->table = r->view->symtab;
	if (!d2c_symbol_types_list(symbols, r->err))
		return false;
	for (size_t i = 0; i < symbols->slots.count; i++)
		if (symbols->slots.at[i].is_function
			    ? !read_function(r, functions++, &symbols->types.at[i])
			    : !read_object(r, objects++, &symbols->types.at[i]))
			return false;
	return !d2c_ctf_has_spare_entries(r->view, &symbols->slots) ||
	       d2c_ctf_check_symbols(r->view, r->err);
}

static d2c_id stored_end(const struct d2c_graph *parent)
{
	d2c_id end = parent ? d2c_graph_end(parent) : 1;

	while (end > 1 && d2c_graph_type(parent, end - 1)->flags & D2C_SIGNATURE)
		end--;
	return end;
}

bool d2c_ctf_read(const struct d2c_ctf_view *view, struct d2c_graph *graph,
		  struct d2c_symbol_types *symbols, struct d2c_error *err)
{
	struct reader r = {
		.view = view,
		.graph = graph,
		.parent_end = view->is_child ? stored_end(graph->parent) : 1,
		.name_budget = NAME_BYTES_PER_STORED_BYTE *
			       ((uint64_t)view->body.size + view->symtab.strings.size),
		.err = err,
	};

	if (view->is_child && !graph->parent)
		return d2c_fail(err, "the CTF is a child of '%s'; name that file as the parent",
				view->parent_name);
	d2c_graph_reserve(graph, (size_t)view->type_count + (symbols ? view->function_count : 0),
			  (size_t)view->item_count + view->type_count);
	return read_types(&r) && (!symbols || read_symbols(&r, symbols)) &&
	       d2c_graph_ok(graph, err) && d2c_graph_check(graph, err);
}
