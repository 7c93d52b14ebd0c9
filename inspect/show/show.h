/*
 * Layouts for people to read, in the manner of pahole: as C with comments, or as a picture.
 * Each function fails only for want of memory; write errors stay in the stream.
 */
#pragma once

#include "inspect/select.h"

#include <stdio.h>

/* A damaged struct may embed itself, or unfold to a text of exponential length. */
enum {
	D2C_MAX_OPENED_DEPTH = 32,
	D2C_MAX_OPENED_MEMBERS = 1 << 15,
};

enum d2c_size_order {
	D2C_BY_SIZE,
	D2C_BY_WASTE,
	D2C_BY_SAVING,
};

struct d2c_show_options {
	unsigned cache_line; /* in bytes; not 0 */
	bool expand;	     /* open embedded structs and unions that have a name, too */
	bool hex, colour;
	enum d2c_size_order order;
};

/* Takes any records that d2c_select() gives. */
bool d2c_show(const struct d2c_catalog *catalog, const d2c_id_list *records,
	      const struct d2c_show_options *options, FILE *out, struct d2c_error *err);
/* Takes records with a layout behind them. */
bool d2c_show_svg(const struct d2c_catalog *catalog, const d2c_id_list *records,
		  const struct d2c_show_options *options, FILE *out, struct d2c_error *err);
