/* The records that both CTFs have, listed and matched where they lie, since raising renumbers. */
#pragma once

#include "format/ctf_family/records.h"
#include "graph/pattern.h"
#include "inspect/dump/listing.h"

/* How a view gives its names, NULL for an invalid one, and its items. */
struct d2c_ctf_records {
	const void *view;
	const char *(*string)(const void *view, uint32_t reference);
	struct d2c_ctf_item (*item)(const void *view, const struct d2c_ctf_type *type,
				    uint32_t index);
};

void d2c_list_ctf_type(struct d2c_listing *listing, const struct d2c_ctf_records *records,
		       uint32_t id, struct d2c_ctf_type type);
/* As d2c_pattern_takes_record(). */
bool d2c_ctf_type_matches(const struct d2c_ctf_records *records, struct d2c_ctf_type type,
			  const struct d2c_pattern *pattern);
