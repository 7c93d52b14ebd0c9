/*
 * What the inspecting commands ask of a graph again and again, answered in constant time however
 * long its chains are.
 *
 * - The graph is complete, has no parent, and outlives the catalog.
 * - Lists of tags are in the order of their ids.
 */
#pragma once

#include "graph/graph.h"
#include "support/bytes.h"
#include "support/map.h"

struct d2c_catalog_entry {
	uint64_t size; /* as d2c_graph_size_of() */
	d2c_id bare;   /* as d2c_graph_unalias() */
	d2c_id core;   /* the same, and under arrays: what a member of this type embeds */
	d2c_id leaf;   /* where following `ref` first meets a typedef or a type without one */
	d2c_id next;   /* for a declaration tag, the next in that place; else private */
};

struct d2c_variable_place {
	d2c_id section; /* 0 if none holds it */
	uint32_t offset;
};

struct d2c_catalog {
	const struct d2c_graph *graph;
	d2c_id first_own;		   /* ids below it came from a parent container */
	struct d2c_catalog_entry *entries; /* by id */
	/* By kind. Whether any is not static: pahole calls every function that. */
	bool states_linkage[D2C_KIND_COUNT];
	D2C_ARRAY(struct d2c_variable_place) places; /* of all variables that have one */

	/* Private. */
	d2c_id *by_name; /* the first definition or forward; `next` leads to the others */
	struct d2c_map tags, place_indexes;
};

/* The caller frees the catalog, even on failure. */
bool d2c_catalog_init(struct d2c_catalog *catalog, const struct d2c_graph *graph, d2c_id first_own,
		      struct d2c_error *err);
/* Accepts a zeroed catalog. */
void d2c_catalog_free(struct d2c_catalog *catalog);

/* The first definition of what a forward declares; else the first forward that is like it. */
d2c_id d2c_catalog_resolve(const struct d2c_catalog *catalog, d2c_id forward);
/* The first declaration tag on a record (component 0) or on its nth item, or 0. */
d2c_id d2c_catalog_tag(const struct d2c_catalog *catalog, d2c_id target, uint32_t component);
struct d2c_variable_place d2c_catalog_place(const struct d2c_catalog *catalog, d2c_id variable);

/* Both saturate, so that adding a member's offset cannot overflow. */
static inline uint64_t d2c_bits_of(uint64_t bytes)
{
	return 8 * D2C_MIN(bytes, UINT64_C(1) << 58);
}

static inline uint64_t d2c_member_bits(const struct d2c_catalog *catalog,
				       const struct d2c_item *member)
{
	uint32_t width = d2c_member_width(member);

	return width ? width : d2c_bits_of(catalog->entries[member->type].size);
}

/* An enumerator's value, cut to the size of its enum. */
static inline uint64_t d2c_enumerator_bits(const struct d2c_type *type, uint64_t value)
{
	return type->size && type->size < 8 ? d2c_extend(value, type->size, false) : value;
}

/* Whether the type is an array of no stated length, or ends in one. */
bool d2c_is_flexible(const struct d2c_catalog *catalog, d2c_id id);
/* Both go by the name, which is all that a graph keeps of such a member of a C++ class. */
bool d2c_is_base_class(const struct d2c_graph *graph, const struct d2c_item *member);
bool d2c_is_vtable_pointer(const struct d2c_graph *graph, const struct d2c_item *member);

static inline const struct d2c_type *d2c_bare_type(const struct d2c_catalog *catalog, d2c_id id)
{
	return d2c_graph_type(catalog->graph, catalog->entries[id].bare);
}

/* The bare type that a record is, or is a variable of. */
static inline d2c_id d2c_type_behind(const struct d2c_catalog *catalog, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(catalog->graph, id);

	return catalog->entries[type->kind == D2C_VAR ? type->ref : id].bare;
}

static inline const char *d2c_type_name(const struct d2c_graph *graph, d2c_id id)
{
	return d2c_graph_text(graph, d2c_graph_type(graph, id)->name);
}

/* The kinds that are made from another type. */
static inline bool d2c_has_ref(unsigned kind)
{
	return d2c_is_alias(kind) || kind == D2C_POINTER || kind == D2C_ARRAY ||
	       kind == D2C_PROTO || d2c_is_symbol(kind);
}
