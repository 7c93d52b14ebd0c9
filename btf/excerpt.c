#include "btf/excerpt.h"

#include "btf/reader.h"

#include <stdlib.h>

enum {
	/* The id of all that an excerpt leaves out. */
	LEFT_OUT = 1,
};

static bool is_unknown(struct d2c_btf_reader *reader, uint32_t offset)
{
	return d2c_btf_name_at(reader, offset) == D2C_BTF_UNKNOWN_NAME;
}

/* Rules out most of a kernel by a name or an edge, before a record is read. */
static inline bool may_be_shared(struct d2c_btf_reader *reader, const struct d2c_btf_record *record,
				 const d2c_id *new_ids, uint32_t id)
{
	switch (record->kind) {
	case D2C_BTF_INT:
		return true; /* their names tell the size of a pointer */
	case D2C_BTF_VAR:
	case D2C_BTF_DATASEC:
		return false;
	case D2C_BTF_PTR:
	case D2C_BTF_CONST:
		return record->size_or_type >= id || new_ids[record->size_or_type] != LEFT_OUT;
	case D2C_BTF_FUNC_PROTO:
		for (size_t i = record->vlen; i-- > 0;)
			if (is_unknown(reader, d2c_btf_parameter(record, i).name))
				return false;
		return true;
	default:
		return !is_unknown(reader, record->name);
	}
}

/* Gives the record's id in the excerpt, or 0 without memory. Its edges are still the base's. */
static d2c_id add_to_excerpt(struct d2c_btf_reader *reader, const struct d2c_btf_record *record)
{
	struct d2c_graph *graph = &reader->btf->graph;
	struct d2c_item *items;
	struct d2c_type type;
	bool known = true;

	if (!d2c_graph_reserve(graph, 1, (size_t)record->vlen + 1))
		return 0;
	items = graph->items.at + graph->items.count;
	d2c_btf_read_record(reader, record, &type, items);
	if (type.name == D2C_BTF_UNKNOWN_NAME)
		type.name = d2c_btf_name_by_text(reader, record->name);
	for (uint32_t i = 0; i < type.item_count; i++)
		known &= items[i].name != D2C_BTF_UNKNOWN_NAME;
	if (!known && !type.name)
		return LEFT_OUT;
	/* A child's forward may still mean this one, so it stays, unlike any other. */
	if (!known)
		type = (struct d2c_type){ type.kind, type.flags | D2C_PARTIAL, type.name,
					  .detail = d2c_graph_end(graph), .size = type.size };
	type.first_item = (uint32_t)graph->items.count;
	graph->items.count += type.item_count;
	graph->types.at[graph->types.count++] = type;
	return d2c_graph_end(graph) - 1;
}

static bool choose_records(struct d2c_btf_reader *reader, d2c_id *new_ids, struct d2c_error *err)
{
	struct d2c_btf *btf = reader->btf;
	const struct d2c_btf_view view = btf->view;

	new_ids[0] = 0;
	if (!d2c_graph_add(&btf->graph, &(struct d2c_type){ .kind = D2C_VAR }, NULL) ||
	    !D2C_EXTEND(&btf->base_ids, LEFT_OUT + 1))
		return d2c_fail_memory(err);
	for (uint32_t id = 1; id < d2c_btf_end(&view); id++) {
		struct d2c_btf_record record = d2c_btf_record(&view, id);

		new_ids[id] = may_be_shared(reader, &record, new_ids, id)
				      ? add_to_excerpt(reader, &record)
				      : LEFT_OUT;
		if (reader->bad_name)
			return d2c_btf_fail_at_name(id, err);
		if (new_ids[id] != LEFT_OUT && !(new_ids[id] && D2C_PUSH(&btf->base_ids, id)))
			return d2c_fail_memory(err);
	}
	return D2C_PUSH(&btf->base_ids, d2c_btf_end(&view)) || d2c_fail_memory(err);
}

struct renumbering {
	d2c_id *new_ids;
	uint32_t end;
};

/* An edge past the end stays one, for the graph's check to find. */
static d2c_id id_in_excerpt(const void *context, d2c_id id)
{
	const struct renumbering *base = context;

	return id < base->end ? base->new_ids[id] : UINT32_MAX;
}

static bool read_excerpt(struct d2c_btf_reader *reader, struct d2c_error *err)
{
	uint32_t end = d2c_btf_end(&reader->btf->view);
	struct renumbering base = { malloc(end * sizeof(*base.new_ids)), end };
	bool ok =
		(base.new_ids || d2c_fail_memory(err)) && choose_records(reader, base.new_ids, err);

	if (ok)
		d2c_graph_map_edges(&reader->btf->graph, id_in_excerpt, &base);
	free(base.new_ids);
	return ok;
}

bool d2c_btf_read_excerpt(struct d2c_btf *btf, const struct d2c_btf_view *base,
			  struct d2c_names *names, unsigned pointer_size, struct d2c_error *err)
{
	struct d2c_btf_reader reader = { .btf = btf, .is_excerpt = true };
	bool ok;

	*btf = (struct d2c_btf){ .view = *base };
	d2c_graph_init(&btf->graph, names, pointer_size);
	ok = (d2c_btf_read_strings(&reader) || d2c_fail_memory(err)) &&
	     read_excerpt(&reader, err) && d2c_graph_ok(&btf->graph, err) &&
	     d2c_graph_check(&btf->graph, err);
	d2c_btf_string_map_free(&reader.strings);
	btf->view = (struct d2c_btf_view){ 0 };
	return ok;
}

static d2c_id id_against_base(const void *context, d2c_id id)
{
	const struct d2c_btf *excerpt = context;
	d2c_id first_own = d2c_graph_end(&excerpt->graph);

	return id < first_own ? excerpt->base_ids.at[id]
			      : id - first_own + excerpt->base_ids.at[first_own];
}

void d2c_btf_rebase(const struct d2c_btf *excerpt, struct d2c_graph *child)
{
	d2c_graph_map_edges(child, id_against_base, excerpt);
	child->first = id_against_base(excerpt, child->first);
}
