/* The records of a neutral graph, under the names that bpftool has for BTF's. */
#include "inspect/dump/dumper.h"

static const char *const kind_names[D2C_KIND_COUNT] = {
	[D2C_VOID] = "VOID",	     [D2C_INT] = "INT",		  [D2C_FLOAT] = "FLOAT",
	[D2C_OPAQUE] = "OPAQUE",     [D2C_POINTER] = "PTR",	  [D2C_ARRAY] = "ARRAY",
	[D2C_STRUCT] = "STRUCT",     [D2C_UNION] = "UNION",	  [D2C_ENUM] = "ENUM",
	[D2C_FORWARD] = "FWD",	     [D2C_TYPEDEF] = "TYPEDEF",	  [D2C_CONST] = "CONST",
	[D2C_VOLATILE] = "VOLATILE", [D2C_RESTRICT] = "RESTRICT", [D2C_PROTO] = "FUNC_PROTO",
	[D2C_TYPE_TAG] = "TYPE_TAG", [D2C_DECL_TAG] = "DECL_TAG", [D2C_FUNC] = "FUNC",
	[D2C_VAR] = "VAR",	     [D2C_SECTION] = "DATASEC",
};

static const char *text_of(const struct d2c_graph *graph, d2c_name name)
{
	return name ? d2c_graph_text(graph, name) : "(anon)";
}

static void list_item(struct d2c_listing *listing, const struct d2c_graph *graph,
		      const struct d2c_type *owner, const struct d2c_item *item)
{
	const struct d2c_type *target = d2c_graph_type(graph, item->type);

	d2c_list_item(listing, owner->kind == D2C_SECTION ? NULL : text_of(graph, item->name));
	if (owner->kind == D2C_ENUM)
		d2c_list_integer(listing, "val", item->value, owner->flags & D2C_SIGNED);
	else
		d2c_list_number(listing, "type_id", item->type);
	if (d2c_is_aggregate(owner->kind)) {
		d2c_list_number(listing, "bits_offset", d2c_member_offset(item));
		if (d2c_member_width(item))
			d2c_list_number(listing, "bitfield_size", d2c_member_width(item));
	} else if (owner->kind == D2C_SECTION) {
		d2c_list_number(listing, "offset", d2c_entry_offset(item));
		d2c_list_number(listing, "size", d2c_entry_size(item));
		d2c_list_target(listing, kind_names[target->kind], text_of(graph, target->name));
	}
}

static void list_sized(struct d2c_listing *listing, const struct d2c_type *type)
{
	static const char *const classes[] = { "REAL", "COMPLEX", "IMAGINARY", "INTERVAL" };
	const char *sign = type->flags & D2C_SIGNED ? "SIGNED" : "UNSIGNED";

	d2c_list_number(listing, "size", type->size);
	if (type->kind == D2C_INT)
		d2c_list_number(listing, "nr_bits", D2C_INT_BITS(type->detail));
	if (type->kind == D2C_INT || type->kind == D2C_ENUM)
		d2c_list_word(listing, "encoding", type->flags & D2C_BOOL ? "BOOL" : sign);
	else if (type->kind == D2C_FLOAT && type->detail < D2C_COUNT_OF(classes))
		d2c_list_word(listing, "encoding", classes[type->detail]);
	else if (type->flags & D2C_PARTIAL)
		d2c_list_word(listing, "described", "partly");
}

static void list_record(struct d2c_dumper *d, d2c_id id)
{
	const struct d2c_graph *graph = d->types->graph;
	struct d2c_listing *listing = &d->listing;
	static const char *const item_keys[D2C_KIND_COUNT] = {
		[D2C_STRUCT] = "members", [D2C_UNION] = "members", [D2C_ENUM] = "values",
		[D2C_PROTO] = "params",	  [D2C_SECTION] = "vars",
	};
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const struct d2c_item *items = d2c_graph_items(graph, id);

	d2c_list_record(listing, id, kind_names[type->kind], text_of(graph, type->name));
	if (type->kind == D2C_FORWARD)
		d2c_list_word(listing, "fwd_kind", d2c_kind_name(type->detail));
	else if (type->kind <= D2C_OPAQUE || d2c_is_declarable(type->kind) ||
		 type->kind == D2C_SECTION)
		list_sized(listing, type);
	else
		d2c_list_number(listing, type->kind == D2C_PROTO ? "ret_type_id" : "type_id",
				type->ref);

	if (type->kind == D2C_ARRAY)
		d2c_list_number(listing, "nr_elems", type->size);
	else if (d2c_is_symbol(type->kind))
		d2c_list_linkage(listing, type->detail);
	else if (type->kind == D2C_DECL_TAG)
		d2c_list_integer(listing, "component_idx", (uint64_t)type->detail - 1, true);
	if (!item_keys[type->kind])
		return;
	d2c_list_items(listing, item_keys[type->kind], type->item_count);
	for (uint32_t i = 0; i < type->item_count; i++)
		list_item(listing, graph, type, &items[i]);
}

bool d2c_dump_dwarf(struct d2c_dumper *d, struct d2c_error *err)
{
	if (!d2c_dumper_select(d, err))
		return false;
	d2c_dumper_list(d, 1, d2c_graph_end(d->types->graph), list_record);
	return true;
}
