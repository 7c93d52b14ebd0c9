/* The lines that d2c_show() is made of: columns, colours, and pahole's remarks on a layout. */
#pragma once

#include "inspect/show/holes.h"
#include "inspect/show/show.h"
#include "inspect/text.h"

enum {
	D2C_TAB_WIDTH = 8
};

struct d2c_printer {
	const struct d2c_catalog *catalog;
	const struct d2c_graph *graph;
	const struct d2c_show_options *options;
	FILE *out; /* NULL on the dry run that finds the widths */
	struct d2c_buffer scratch;
	size_t column, name_start;
	size_t name_column, name_width;
	bool wants_blank_line;
	unsigned depth;
	uint64_t opened_members;
	uint64_t cache_line; /* the number of the last one that was marked */
};

void d2c_printer_part(struct d2c_printer *p, enum d2c_colour colour, const char *text,
		      size_t length);
/* Prints the scratch text, and empties it. */
void d2c_printer_scratch(struct d2c_printer *p, enum d2c_colour colour);
void d2c_printer_word(struct d2c_printer *p, enum d2c_colour colour, const char *text);
void d2c_printer_control(const struct d2c_printer *p, char control);
/* Starts a line, after a blank one if that is wanted. */
void d2c_printer_indent(struct d2c_printer *p);
/* One space at least. */
void d2c_printer_spaces_to(struct d2c_printer *p, size_t column);

/* A line with a comment that holds the scratch text. */
void d2c_printer_remark(struct d2c_printer *p, enum d2c_colour colour);

void d2c_printer_gap(struct d2c_printer *p, struct d2c_gap gap, const char *what);
/* Marks the start of the cache line that an offset in bytes lies in, once. */
void d2c_printer_cache_line(struct d2c_printer *p, uint64_t offset);
/* "LABEL: VALUE" after what the scratch text holds already, unless the value is 0. */
void d2c_printer_add_figure(struct d2c_printer *p, const char *label, uint64_t value,
			    const char *unit);
/* As a remark, if there are any. */
void d2c_printer_figures(struct d2c_printer *p);
void d2c_printer_summary(struct d2c_printer *p, d2c_id id);
