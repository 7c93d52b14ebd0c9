/*
 * The units of a large compressed .debug_info, inflated while earlier ones are being scanned.
 *
 * - A file is streamed only if none of its units can refer to another. It then lists no units.
 * - The units come in pieces, whose number is known from the start.
 * - The threads that take pieces also inflate them, one at a time and a bounded way ahead.
 * - The checksum comes last, so the units are known to be sound only once all pieces are taken.
 */
#pragma once

#include "dwarf/unit/file.h"

struct d2c_unit_stream;

struct d2c_piece {
	D2C_ARRAY(struct d2c_unit) units; /* may be none */
	uint32_t first_unit;		  /* how many the earlier pieces have */
	uint8_t *bytes;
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
 * Each piece may be taken once, from any thread, and is then the caller's to free.
 * With `works_ahead` the call may inflate for as long as other threads keep up.
 */
bool d2c_unit_stream_take(struct d2c_unit_stream *stream, size_t piece, bool works_ahead,
			  struct d2c_piece *out, struct d2c_error *err);
void d2c_piece_free(struct d2c_piece *piece);
