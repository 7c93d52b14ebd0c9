/*
 * The units of a large compressed .debug_info, inflated while earlier ones are being scanned.
 *
 * - A file is streamed only if none of its units can refer to another. It then lists no units.
 * - Its location lists may lie in a window. If that is missed, the scan has to do without a stream.
 * - The units come in pieces, whose number is known from the start.
 * - The threads that take pieces also inflate them, one at a time and a bounded way ahead.
 * - The checksum comes last, so the units are known to be sound only once the stream has ended.
 */
#pragma once

#include "dwarf/unit/file.h"

struct d2c_unit_stream;

struct d2c_piece {
	D2C_ARRAY(struct d2c_unit) units; /* may be none */
	uint32_t first_unit;		  /* how many the earlier pieces have */
	uint8_t *bytes;
	bool is_back;
	uint64_t lowest_in_window; /* of its units, once it is back */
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
/*
 * Each piece may be taken once, from any thread, and is then to be given back.
 * With `works_ahead` the call may inflate for as long as other threads keep up.
 */
bool d2c_unit_stream_take(struct d2c_unit_stream *stream, size_t piece, bool works_ahead,
			  struct d2c_piece *out, struct d2c_error *err);
/* Frees it. False if the window has been missed. */
bool d2c_unit_stream_give_back(struct d2c_unit_stream *stream, size_t number,
			       struct d2c_piece *piece);
/* Once all pieces are back: gives how many units there were. False as above. */
bool d2c_unit_stream_end(struct d2c_unit_stream *stream, uint32_t *units);
