/*
 * The units of a large compressed .debug_info, inflated while earlier ones are being scanned.
 *
 * - A file is streamed only if none of its units can refer to another. It then lists no units.
 * - The section is cut into pieces of one size. A unit belongs to the piece in which it starts.
 * - The threads that take pieces also inflate them, one at a time and a bounded way ahead.
 * - The checksum comes last, so the units are known to be sound only once all pieces are taken.
 */
#pragma once

#include "dwarf/unit/file.h"

struct d2c_unit_stream;

struct d2c_streamed_unit {
	struct d2c_streamed_unit *next; /* in its piece */
	uint32_t position;		/* among the section's units */
	struct d2c_unit unit;
	uint8_t bytes[];
};

/*
 * Starts on the units of a zeroed file, which the caller then opens. NULL if they cannot be
 * streamed, for whatever reason.
 */
struct d2c_unit_stream *d2c_unit_stream_open(struct d2c_dwarf_file *file, struct d2c_object *object,
					     unsigned threads);
/* Accepts NULL. */
void d2c_unit_stream_close(struct d2c_unit_stream *stream);

size_t d2c_unit_stream_pieces(const struct d2c_unit_stream *stream);
/* How many units it had, once all pieces are taken. */
uint32_t d2c_unit_stream_count(const struct d2c_unit_stream *stream);
/*
 * Each piece may be taken once, from any thread; the caller frees its units, which may be none.
 * With `works_ahead` the call may inflate for as long as other threads keep up.
 */
bool d2c_unit_stream_take(struct d2c_unit_stream *stream, size_t piece, bool works_ahead,
			  struct d2c_streamed_unit **units, struct d2c_error *err);
void d2c_streamed_units_free(struct d2c_streamed_unit *units);
