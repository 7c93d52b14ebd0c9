#include "btf/distill.h"

#include "btf/encode.h"
#include "graph/chains.h"
#include "graph/id_map.h"

#include <stdlib.h>
#include <string.h>

struct distiller {
	const struct d2c_graph *child;
	bool *used; /* by id: the child reaches it, and the base has not taken it */
	struct d2c_id_map ids;
	struct d2c_graph base, split;
};

/* The types that a loader finds again by name. Any other is copied into the module. */
static bool is_found_by_name(const struct d2c_type *type)
{
	return type->name && (d2c_is_declarable(type->kind) || type->kind == D2C_INT ||
			      type->kind == D2C_FLOAT || type->kind == D2C_FORWARD);
}

static void fill_base(struct distiller *distiller)
{
	for (d2c_id id = 1; id < distiller->child->first; id++) {
		struct d2c_type type;

		if (!distiller->used[id] || !is_found_by_name(d2c_graph_type(distiller->child, id)))
			continue;
		type = *d2c_graph_type(distiller->child, id);
		if (d2c_is_declarable(type.kind)) {
			type.flags = 0;
			type.item_count = 0;
		}
		d2c_id_map_set(&distiller->ids, id, d2c_graph_add(&distiller->base, &type, NULL));
		distiller->used[id] = false;
	}
}

/* The child's own types come first, then those of the parent's that the base did not take. */
static void fill_split(struct distiller *distiller)
{
	const struct d2c_graph *child = distiller->child;
	d2c_id next = distiller->split.first;

	for (d2c_id id = child->first; id < d2c_graph_end(child); id++)
		d2c_id_map_set(&distiller->ids, id, next++);
	for (d2c_id id = 1; id < child->first; id++)
		if (distiller->used[id])
			d2c_id_map_set(&distiller->ids, id, next++);
	for (d2c_id id = child->first; id < d2c_graph_end(child); id++)
		d2c_graph_copy(child, id, &distiller->ids, &distiller->split);
	for (d2c_id id = 1; id < child->first; id++)
		if (distiller->used[id])
			d2c_graph_copy(child, id, &distiller->ids, &distiller->split);
}

static bool divide(struct distiller *distiller)
{
	const struct d2c_graph *child = distiller->child;

	distiller->used = calloc(d2c_graph_end(child), sizeof(*distiller->used));
	if (!distiller->used || !d2c_id_map_init(&distiller->ids, 1, d2c_graph_end(child)))
		return false;
	memset(distiller->used + child->first, true, child->types.count);
	if (!d2c_graph_reach(child, is_found_by_name, distiller->used))
		return false;
	d2c_graph_init(&distiller->base, child->names, child->pointer_size);
	fill_base(distiller);
	d2c_graph_init_child(&distiller->split, child->names, &distiller->base);
	fill_split(distiller);
	return true;
}

bool d2c_btf_distill(const struct d2c_graph *child, struct d2c_buffer *base,
		     struct d2c_buffer *split, struct d2c_error *err)
{
	struct distiller distiller = { .child = child };
	struct d2c_btf_strings strings = { 0 };
	bool ok = (divide(&distiller) || d2c_fail_memory(err)) &&
		  d2c_graph_ok(&distiller.base, err) && d2c_graph_ok(&distiller.split, err) &&
		  d2c_btf_encode_base(&distiller.base, &strings, base, err) &&
		  d2c_btf_encode(&distiller.split, &strings, split, err);

	free(strings.offsets);
	d2c_graph_free(&distiller.split);
	d2c_graph_free(&distiller.base);
	free(distiller.ids.to);
	free(distiller.used);
	return ok;
}

/* A distilled type while its counterpart in the kernel is sought. */
struct wanted {
	d2c_id next;	/* another of the same name */
	bool embedded;	/* by value in a struct or union of the module */
	bool ambiguous; /* it has several counterparts */
};

struct relocator {
	const struct d2c_graph *module, *kernel;
	struct wanted *wanted; /* by distilled id */
	d2c_id *found;	       /* by the module's id: the one that it has on the kernel */
	d2c_id *first_wanted;  /* by name */
	uint8_t *aggregates;   /* by name: how many the kernel has, up to two */
};

static bool mark_embedded(struct relocator *relocator)
{
	const struct d2c_graph *module = relocator->module;
	d2c_id *order = d2c_graph_chain_order(module);
	bool *embedded = calloc(d2c_graph_end(module), sizeof(*embedded));
	bool ok = order && embedded;
	size_t count = 0;

	for (d2c_id id = module->first; ok && id < d2c_graph_end(module); id++) {
		const struct d2c_type *type = d2c_graph_type(module, id);

		for (uint32_t i = 0; d2c_is_aggregate(type->kind) && i < type->item_count; i++)
			embedded[d2c_graph_items(module, id)[i].type] = true;
	}
	while (ok && order[count])
		count++;
	for (; count > 0; count--)
		embedded[d2c_graph_type(module, order[count - 1])->ref] |=
			embedded[order[count - 1]];
	for (d2c_id id = 1; ok && id < module->first; id++)
		relocator->wanted[id].embedded = embedded[id];
	free(order);
	free(embedded);
	return ok;
}

static bool matches(const struct relocator *relocator, d2c_id id, const struct d2c_type *offered)
{
	const struct d2c_type *type = d2c_graph_type(relocator->module, id);

	switch (type->kind) {
	case D2C_FORWARD:
		return type->detail == d2c_declared_kind(offered);
	case D2C_STRUCT:
	case D2C_UNION:
		return offered->kind == type->kind &&
		       (offered->size == type->size ||
			(!relocator->wanted[id].embedded && relocator->aggregates[type->name] < 2));
	case D2C_ENUM:
		if (offered->kind == D2C_FORWARD)
			return offered->detail == D2C_ENUM && type->size == 4;
		return offered->kind == D2C_ENUM && offered->size == type->size;
	default:
		return offered->kind == type->kind && offered->size == type->size &&
		       offered->flags == type->flags;
	}
}

static void find_counterparts(struct relocator *relocator)
{
	const struct d2c_graph *kernel = relocator->kernel;

	for (d2c_id id = 1; id < relocator->module->first; id++) {
		const struct d2c_type *type = d2c_graph_type(relocator->module, id);

		if (is_found_by_name(type)) {
			relocator->wanted[id].next = relocator->first_wanted[type->name];
			relocator->first_wanted[type->name] = id;
		}
	}
	for (d2c_id id = 1; id < d2c_graph_end(kernel); id++) {
		const struct d2c_type *type = d2c_graph_type(kernel, id);

		if (d2c_is_aggregate(type->kind) && relocator->aggregates[type->name] < 2)
			relocator->aggregates[type->name]++;
	}
	for (d2c_id offer = 1; offer < d2c_graph_end(kernel); offer++) {
		const struct d2c_type *offered = d2c_graph_type(kernel, offer);

		for (d2c_id id = relocator->first_wanted[offered->name]; id;
		     id = relocator->wanted[id].next) {
			if (matches(relocator, id, offered)) {
				relocator->wanted[id].ambiguous = relocator->found[id];
				relocator->found[id] = offer;
			}
		}
	}
}

static bool check_counterparts(const struct relocator *relocator, struct d2c_error *err)
{
	for (d2c_id id = 1; id < relocator->module->first; id++) {
		const struct d2c_type *type = d2c_graph_type(relocator->module, id);

		if (!relocator->found[id] || relocator->wanted[id].ambiguous)
			return d2c_fail_as(err, D2C_ERROR_WRONG_PARENT,
					   "wrong parent: %s: %s '%s' has %s in the parent; "
					   "rebuild the module "
					   "for this kernel",
					   D2C_BTF_BASE_SECTION, d2c_kind_name(type->kind),
					   d2c_graph_text(relocator->module, type->name),
					   relocator->found[id] ? "several matches" : "no match");
	}
	return true;
}

bool d2c_btf_relocate(const struct d2c_graph *module, const struct d2c_graph *kernel,
		      struct d2c_graph *relocated, struct d2c_error *err)
{
	size_t names = d2c_names_end(module->names);
	struct relocator relocator = {
		.module = module,
		.kernel = kernel,
		.wanted = calloc(module->first, sizeof(*relocator.wanted)),
		.found = calloc(d2c_graph_end(module), sizeof(*relocator.found)),
		.first_wanted = calloc(names, sizeof(*relocator.first_wanted)),
		.aggregates = calloc(names, sizeof(*relocator.aggregates)),
	};
	bool ok = (relocator.wanted && relocator.found && relocator.first_wanted &&
		   relocator.aggregates && mark_embedded(&relocator)) ||
		  d2c_fail_memory(err);

	d2c_graph_init_child(relocated, module->names, kernel);
	if (ok)
		find_counterparts(&relocator);
	ok = ok && check_counterparts(&relocator, err);
	for (d2c_id id = module->first; ok && id < d2c_graph_end(module); id++)
		relocator.found[id] = id - module->first + relocated->first;
	for (d2c_id id = module->first; ok && id < d2c_graph_end(module); id++)
		d2c_graph_copy(module, id, &(struct d2c_id_map){ .to = relocator.found },
			       relocated);
	free(relocator.wanted);
	free(relocator.found);
	free(relocator.first_wanted);
	free(relocator.aggregates);
	return ok && d2c_graph_ok(relocated, err);
}
