#include "btf/identifiers.h"
#include "btf/lowering.h"

#include <stdio.h>
#include <stdlib.h>

void d2c_btf_lose(struct d2c_btf_lowering *lowering, const char *reason, d2c_id id, d2c_name item)
{
	const struct d2c_graph *neutral = lowering->neutral;
	const struct d2c_type *type = d2c_graph_type(neutral, id);

	d2c_losses_add(lowering->losses, reason, "%s %s%s%s", d2c_kind_name(type->kind),
		       type->name ? d2c_graph_text(neutral, type->name) : "(anonymous)",
		       item ? ": " : "", d2c_graph_text(neutral, item));
}

uint32_t d2c_btf_limit_items(struct d2c_btf_lowering *lowering, d2c_id id, uint32_t count)
{
	if (count > D2C_BTF_MAX_VLEN)
		d2c_btf_lose(lowering, "types cut to 65535 members, enumerators or parameters", id,
			     0);
	return D2C_MIN(count, D2C_BTF_MAX_VLEN);
}

d2c_name d2c_btf_check_name(struct d2c_btf_lowering *lowering, d2c_name name)
{
	struct d2c_names *pool = lowering->lowered->names;
	struct d2c_name_entry entry = d2c_names_entry(pool, name);
	d2c_name identifier = d2c_map_get(&lowering->renamed, name);

	if (identifier)
		return identifier;
	if (!name || d2c_btf_is_identifier(entry.text, entry.length)) {
		lowering->name_is_identifier[name] = true;
		return name;
	}
	d2c_losses_add(lowering->losses, "names changed to identifiers", "%s", entry.text);
	identifier = d2c_btf_add_identifier(pool, entry.text, entry.length);
	lowering->extras.failed |= !d2c_map_set(&lowering->renamed, name, identifier);
	return identifier;
}

/* Nearly all of the graph's own names are needed, and in order their texts lie together. */
static void check_own_names(struct d2c_btf_lowering *lowering)
{
	const struct d2c_names *pool = lowering->neutral->names;

	for (size_t i = 0; i < pool->entries.count; i++)
		lowering->name_is_identifier[pool->first + i] =
			d2c_btf_is_identifier(pool->entries.at[i].text, pool->entries.at[i].length);
}

d2c_name d2c_btf_required_name(struct d2c_btf_lowering *lowering, d2c_name name)
{
	return name ? d2c_btf_name(lowering, name)
		    : d2c_names_add(lowering->lowered->names, "__anonymous");
}

/* The type of a variable or an element, which the kernel does not allow to be void. */
static d2c_id object_edge(struct d2c_btf_lowering *lowering, d2c_id owner, d2c_id id)
{
	if (d2c_btf_unalias(lowering, id))
		return d2c_btf_edge(lowering, id);
	d2c_btf_lose(lowering, "void objects written as bytes", owner, 0);
	return d2c_btf_add_integer(lowering, 1, false);
}

static void lower_array(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			struct d2c_item *items)
{
	struct d2c_btf_extent extent = d2c_btf_extent(lowering, id);

	if (extent.length > UINT32_MAX)
		d2c_btf_lose(lowering, "sizes cut to 32 bits", id, 0);
	d2c_btf_make_array(lowering, object_edge(lowering, id, extent.element),
			   (uint32_t)D2C_MIN(extent.length, UINT32_MAX), type, items);
}

/* The kernel wants a name for every parameter of a function. */
static d2c_name name_parameter(struct d2c_btf_lowering *lowering, uint32_t index)
{
	char text[16];

	snprintf(text, sizeof(text), "__arg%u", index);
	return d2c_names_add(lowering->lowered->names, text);
}

static void lower_prototype(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			    struct d2c_item *items)
{
	const struct d2c_item *parameters = d2c_graph_items(lowering->neutral, id);

	type->ref = d2c_btf_edge(lowering, type->ref);
	type->item_count = d2c_btf_limit_items(lowering, id, type->item_count);
	for (uint32_t i = 0; i < type->item_count; i++) {
		items[i] = (struct d2c_item){ d2c_btf_name(lowering, parameters[i].name),
					      d2c_btf_edge(lowering, parameters[i].type), 0 };
		if (type->flags & D2C_SIGNATURE && !items[i].name && items[i].type)
			items[i].name = name_parameter(lowering, i);
	}
	type->flags = 0;
}

/* Entries that one record cannot hold go into more records of the same name. */
static void lower_section(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			  struct d2c_item *items)
{
	const struct d2c_item *entries = d2c_graph_items(lowering->neutral, id);
	struct d2c_name_entry name = d2c_names_entry(lowering->neutral->names, type->name);
	uint32_t count = type->item_count;

	if (!d2c_btf_is_section_name(name.text, name.length))
		type->name = d2c_btf_required_name(lowering, type->name);
	type->size = D2C_MIN(type->size, UINT32_MAX);
	for (uint32_t i = 0; i < count; i++)
		items[i] = (struct d2c_item){ 0, lowering->untagged[entries[i].type],
					      entries[i].value };
	for (uint32_t done = D2C_BTF_MAX_VLEN; done < count; done += type->item_count) {
		type->item_count = D2C_MIN(count - done, D2C_BTF_MAX_VLEN);
		d2c_graph_add(&lowering->extras, type, items + done);
	}
	type->item_count = D2C_MIN(count, D2C_BTF_MAX_VLEN);
}

static void lower_type(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
		       struct d2c_item *items)
{
	switch (type->kind) {
	case D2C_INT:
	case D2C_FLOAT:
	case D2C_OPAQUE:
		d2c_btf_lower_base(lowering, id, type, items);
		break;
	case D2C_ENUM:
		d2c_btf_lower_enum(lowering, id, type, items);
		break;
	case D2C_STRUCT:
	case D2C_UNION:
		d2c_btf_lower_aggregate(lowering, id, type, items);
		break;
	case D2C_ARRAY:
		lower_array(lowering, id, type, items);
		break;
	case D2C_PROTO:
		lower_prototype(lowering, id, type, items);
		break;
	case D2C_SECTION:
		lower_section(lowering, id, type, items);
		break;
	case D2C_POINTER:
		type->name = 0;
		type->ref = d2c_btf_edge(lowering, type->ref);
		break;
	case D2C_VAR:
		type->name = d2c_btf_required_name(lowering, type->name);
		type->ref = object_edge(lowering, id, type->ref);
		break;
	default:
		/* The tags under a qualifier or typedef go before it, at each of its uses. */
		type->name = d2c_is_qualifier(type->kind)
				     ? 0
				     : d2c_btf_required_name(lowering, type->name);
		type->ref = lowering->untagged[type->ref];
	}
}

/* Room is made beforehand, and nothing else is added to the graph meanwhile. */
static void lower_kept_types(struct d2c_btf_lowering *lowering)
{
	struct d2c_graph *lowered = lowering->lowered;

	for (d2c_id id = 1; id < d2c_graph_end(lowering->neutral); id++) {
		struct d2c_type *type = &lowered->types.at[lowered->types.count];

		if (!(lowering->roles[id] & D2C_BTF_KEPT))
			continue;
		*type = *d2c_graph_type(lowering->neutral, id);
		lower_type(lowering, id, type, lowered->items.at + lowered->items.count);
		type->first_item = (uint32_t)lowered->items.count;
		lowered->items.count += type->item_count;
		lowered->types.count++;
	}
}

static bool can_be_tagged(const struct d2c_graph *lowered, d2c_id id, uint32_t component)
{
	const struct d2c_type *type = d2c_graph_type(lowered, id);

	if (type->kind == D2C_FUNC)
		return component <= d2c_graph_type(lowered, type->ref)->item_count;
	return (d2c_is_aggregate(type->kind) || type->kind == D2C_VAR ||
		type->kind == D2C_TYPEDEF) &&
	       component <= type->item_count;
}

static void lower_declaration_tag(struct d2c_btf_lowering *lowering, d2c_id id)
{
	struct d2c_type tag = *d2c_graph_type(lowering->neutral, id);
	bool has_target = true;

	if (tag.detail && lowering->roles[tag.ref] & D2C_BTF_REARRANGED) {
		tag.detail = d2c_map_get(&lowering->moved, d2c_btf_moved_key(tag.ref, tag.detail));
		has_target = tag.detail;
	}
	tag.ref = lowering->untagged[tag.ref];
	if (has_target && tag.name && can_be_tagged(lowering->lowered, tag.ref, tag.detail))
		d2c_graph_add(&lowering->extras, &tag, NULL);
	else
		d2c_btf_lose(lowering, "declaration tags left out", id, 0);
}

static void lower_types(struct d2c_btf_lowering *lowering)
{
	const struct d2c_graph *neutral = lowering->neutral, *extras = &lowering->extras;

	check_own_names(lowering);
	lower_kept_types(lowering);
	for (d2c_id id = 1; !lowering->options->no_decl_tags && id < d2c_graph_end(neutral); id++)
		if (!(lowering->roles[id] & D2C_BTF_KEPT) &&
		    d2c_graph_type(neutral, id)->kind == D2C_DECL_TAG)
			lower_declaration_tag(lowering, id);
	for (d2c_id id = extras->first; id < d2c_graph_end(extras); id++)
		d2c_graph_add(lowering->lowered, d2c_graph_type(extras, id),
			      d2c_graph_items(extras, id));
}

bool d2c_btf_lower(const struct d2c_graph *neutral, const struct d2c_btf_options *options,
		   struct d2c_graph *lowered, struct d2c_losses *losses, struct d2c_error *err)
{
	struct d2c_btf_lowering lowering = {
		.neutral = neutral,
		.options = options,
		.lowered = lowered,
		.losses = losses,
		.name_is_identifier = calloc(d2c_names_end(neutral->names), 1),
	};
	size_t types = neutral->types.count + 1;
	bool ok;

	d2c_graph_init(&lowering.extras, lowered->names, neutral->pointer_size);
	ok = lowering.name_is_identifier && d2c_btf_plan(&lowering) &&
	     d2c_graph_reserve(lowered, types + types / 8,
			       neutral->items.count + D2C_BTF_SPARE_ITEMS * types);
	if (ok)
		lower_types(&lowering);
	ok = (ok || d2c_fail_memory(err)) && d2c_graph_ok(&lowering.extras, err) &&
	     d2c_graph_ok(lowered, err);
	d2c_graph_free(&lowering.extras);
	d2c_map_free(&lowering.renamed);
	d2c_map_free(&lowering.moved);
	free(lowering.name_is_identifier);
	d2c_btf_free_plan(&lowering);
	return ok;
}
