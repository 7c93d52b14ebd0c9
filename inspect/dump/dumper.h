/* One dump in progress, and the steps that all formats share. */
#pragma once

#include "converter/load/types.h"
#include "inspect/dump/listing.h"
#include "inspect/select.h"

enum d2c_dump_format {
	/* A container as its format's own tools print it; DWARF's types in bpftool's style. */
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

struct d2c_dumper {
	const struct d2c_dump_options *options;
	struct d2c_listing listing;
	struct d2c_source *source;
	struct d2c_container *container; /* indexed; NULL for DWARF */
	struct d2c_buffer field;	 /* for a text that is made up to be listed */

	/* Only where the records are needed as a graph. */
	struct d2c_types *types;
	struct d2c_catalog catalog;
	d2c_id_list selected;
};

/* Reads the types, of the container if there is one, unless that has been done. */
bool d2c_dumper_load(struct d2c_dumper *d, struct d2c_error *err);
/* Loads them, and selects those that the patterns name. */
bool d2c_dumper_select(struct d2c_dumper *d, struct d2c_error *err);
/* Fails for a pattern that takes none of the container's own types. */
bool d2c_dumper_refuse(struct d2c_dumper *d, const char *pattern, struct d2c_error *err);
/* Writes the text if `ok`, frees it, and returns `ok`. */
bool d2c_dumper_write(struct d2c_dumper *d, struct d2c_buffer *text, bool ok);
/* Has `list` list each record that was selected, or without patterns all from `first` to `end`. */
void d2c_dumper_list(struct d2c_dumper *d, d2c_id first, d2c_id end,
		     void (*list)(struct d2c_dumper *d, d2c_id id));

/* How each format, and DWARF, is dumped. Each has the file of its name. */
bool d2c_dump_ctf(struct d2c_dumper *d, struct d2c_error *err);
bool d2c_dump_btf(struct d2c_dumper *d, struct d2c_error *err);
bool d2c_dump_gnu_ctf(struct d2c_dumper *d, struct d2c_error *err);
bool d2c_dump_dwarf(struct d2c_dumper *d, struct d2c_error *err);
