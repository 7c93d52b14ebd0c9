/* A file's records, one by one. Write errors stay in the stream. */
#pragma once

#include "btf/view.h"
#include "converter/load.h"
#include "ctf/view.h"
#include "inspect/listing.h"

enum d2c_dump_format {
	/* BTF as bpftool prints it, DWARF's types in the same style, CTF as ctfdump prints it. */
	D2C_DUMP_RAW,
	D2C_DUMP_JSON,
	D2C_DUMP_C,
};

struct d2c_dump_options {
	struct d2c_load_options load;
	enum d2c_dump_format format;
	bool pretty, on_terminal;
	/* As for d2c_select(). Without any, all records are dumped; of a child, its own. */
	char *const *patterns;
	size_t pattern_count;
};

/* Whole containers are dumped as they lie, even where their records make no sense together. */
bool d2c_dump(const char *path, const struct d2c_dump_options *options, FILE *out,
	      struct d2c_error *err);

/* The parts of d2c_dump(). */
void d2c_list_btf_record(struct d2c_listing *listing, const struct d2c_btf_view *view, uint32_t id);
void d2c_list_graph_record(struct d2c_listing *listing, const struct d2c_graph *graph, d2c_id id);
/* `chosen` is by position, or NULL for all types after the header, labels and symbols. */
bool d2c_list_ctf(struct d2c_listing *listing, const struct d2c_ctf_view *view, const bool *chosen,
		  struct d2c_error *err);
