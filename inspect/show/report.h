/*
 * Where the answers about one catalog go: lines of text, or objects in an open JSON array.
 *
 * Write errors stay in the stream, and a want of memory in the buffers.
 */
#pragma once

#include "inspect/show/show.h"
#include "inspect/text.h"
#include "support/json.h"

struct d2c_report {
	const struct d2c_catalog *catalog;
	const struct d2c_show_options *options;
	FILE *out;
	struct d2c_json *json;		    /* NULL for text */
	const char *file, *member, *format; /* where the types are from; `member` may be NULL */
	struct d2c_buffer line, spelling;
};

/* Does nothing in JSON. */
void d2c_print_line(struct d2c_report *report, enum d2c_colour colour, const char *format, ...)
	D2C_PRINTF(3);
/* A plain line, for the text answers that have so many that formatting them would be slow. */
void d2c_print_words(struct d2c_report *report, const char *const *words, size_t count);
/* Opens an object, and says what sort of answer it is, about which record, and from where. */
void d2c_open_answer(const struct d2c_report *report, const char *sort, d2c_id id);
/* The type as in a cast. Valid until the next call. */
const char *d2c_spell_type(struct d2c_report *report, d2c_id type);
/* Into an open object: a member's type and place. `offset` is in bits, and `width` may be 0. */
void d2c_json_place(struct d2c_report *report, d2c_id type, uint64_t offset, uint32_t width);
/* Into an open object: what d2c_show() prints of a record. */
void d2c_json_record(struct d2c_report *report, d2c_id id);
