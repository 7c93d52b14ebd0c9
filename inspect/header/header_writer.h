/* What the two halves of the header writer share: header.c orders, header_text.c spells. */
#pragma once

#include "graph/declare.h"
#include "inspect/header/identifiers.h"
#include "inspect/header/packing.h"

struct d2c_header_type {
	/* What the header calls it. An anonymous type without one is written where it is used. */
	const char *name;
	d2c_id user;	    /* the last record that refers to it */
	uint32_t use_count; /* of such edges */
	/* Of what an anonymous struct would unfold to in place. */
	uint32_t nested_members, depth;
	uint8_t states[2]; /* of its declaration and its definition; see header.c */
	bool pointed_to;
};

struct d2c_header_writer {
	const struct d2c_catalog *catalog;
	const struct d2c_graph *graph;
	struct d2c_header_type *types; /* by id */
	/* By item of the graph: the names of the enumerators. */
	const char **enumerators;
	struct d2c_packer packer;
	struct d2c_identifiers identifiers;
	struct d2c_declarer declarer;
	uint32_t scope_count;
	unsigned indent;
};

enum {
	D2C_MAX_UNFOLDED_DEPTH = 32,
	D2C_MAX_UNFOLDED_MEMBERS = 4096,
};

/* A struct or union that may be written in place without making the header deep or huge. */
static inline bool d2c_header_can_unfold(const struct d2c_header_type *type)
{
	return type->depth < D2C_MAX_UNFOLDED_DEPTH &&
	       type->nested_members < D2C_MAX_UNFOLDED_MEMBERS;
}

/* The put_specifier of the writer's declarer. */
void d2c_header_put_specifier(struct d2c_declarer *declarer, d2c_id id, bool derived);
/* Of a struct, union or enum, without the semicolon. */
void d2c_header_put_definition(struct d2c_header_writer *writer, d2c_id id);
