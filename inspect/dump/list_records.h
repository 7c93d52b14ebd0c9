/* The fields that a listing gets for the records of BTF, of CTF and of a neutral graph. */
#pragma once

#include "btf/view.h"
#include "ctf/view.h"
#include "graph/graph.h"
#include "inspect/dump/listing.h"

void d2c_list_btf_record(struct d2c_listing *listing, const struct d2c_btf_view *view, uint32_t id);
void d2c_list_graph_record(struct d2c_listing *listing, const struct d2c_graph *graph, d2c_id id);
/* JSON only. `chosen` is by position, or NULL for the header, labels, symbols and all types. */
bool d2c_list_ctf(struct d2c_listing *listing, const struct d2c_ctf_view *view, const bool *chosen,
		  struct d2c_error *err);
