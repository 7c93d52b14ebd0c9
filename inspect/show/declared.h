/*
 * What a file's DWARF says of the records of a graph, which may come from one of its containers.
 *
 * A record takes the facts of each definition that has its kind and name and, for a struct, union
 * or enum, its size and the names of its items. So static functions of one name share their places.
 */
#pragma once

#include "converter/load/types.h"
#include "inspect/catalog.h"

#define D2C_MAX_ALIGNMENT (1 << 28)

struct d2c_declared_record {
	bool wants_places; /* private */
	bool is_found;
	uint32_t alignment;   /* that it states, or 0 */
	uint32_t first_place; /* index + 1, or 0 */
	d2c_id next_with_key; /* private */
};

struct d2c_source_place {
	const char *file;
	uint64_t line;
	uint32_t next; /* as first_place */
};

/* A zeroed one may be freed. */
struct d2c_declared {
	struct d2c_declared_record *records; /* by id */
	uint32_t *item_alignments;	     /* by item of the graph */
	D2C_ARRAY(struct d2c_source_place) places;
	struct d2c_names paths;
};

/*
 * Fills a zeroed struct, which the caller frees even on failure. Only the records `to_place` get
 * places. Also flags the classes with a virtual base as partial. Fails with D2C_ERROR_NO_DWARF if
 * the file has none.
 */
bool d2c_declared_read(struct d2c_declared *declared, const struct d2c_types *types,
		       const d2c_id_list *to_place, const struct d2c_load_options *options,
		       struct d2c_error *err);
void d2c_declared_free(struct d2c_declared *declared);
