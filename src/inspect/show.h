/*
 * Layouts for people to read, in the manner of pahole: as C with comments, as a table of sizes,
 * or as a picture. Each function fails only for want of memory; write errors stay in the stream.
 */
#pragma once

#include "inspect/select.h"

#include <stdio.h>

enum d2c_size_order {
	D2C_BY_SIZE,
	D2C_BY_WASTE,
};

struct d2c_show_options {
	unsigned cache_line; /* in bytes; not 0 */
	bool expand;	     /* open embedded structs and unions that have a name, too */
	bool hex, colour;
	enum d2c_size_order order;
};

/* The struct or union that a record is, or is a typedef or a variable of; else 0. */
d2c_id d2c_layout_behind(const struct d2c_catalog *catalog, d2c_id id);
/* Appends the file's own named structs and unions, and the typedefs of its anonymous ones. */
bool d2c_select_layouts(const struct d2c_catalog *catalog, d2c_id_list *found,
			struct d2c_error *err);

/* Takes any records that d2c_select() gives. */
bool d2c_show(const struct d2c_catalog *catalog, const d2c_id_list *records,
	      const struct d2c_show_options *options, FILE *out, struct d2c_error *err);
/* These two take records with a layout behind them. */
bool d2c_show_sizes(const struct d2c_catalog *catalog, const d2c_id_list *records,
		    const struct d2c_show_options *options, FILE *out, struct d2c_error *err);
bool d2c_show_svg(const struct d2c_catalog *catalog, const d2c_id_list *records,
		  const struct d2c_show_options *options, FILE *out, struct d2c_error *err);
