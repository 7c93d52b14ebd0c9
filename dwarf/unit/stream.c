#include "dwarf/unit/stream.h"

#include "dwarf/unit/codes.h"
#include "object/compression.h"
#include "support/cursor.h"
#include "support/threads.h"

#include <stdlib.h>

enum {
	/* Large enough that waking a thread for it costs little. */
	PIECE_SIZE = 512 * 1024,
	LEAST_STREAMED = 4 * PIECE_SIZE,
	/* Enough to keep inflating while other threads load the other sections. */
	PIECES_AHEAD = 48,
};

/* Belongs to the thread whose turn it is to inflate. */
struct inflater {
	struct d2c_stream *section;
	struct d2c_unit next; /* only its place is known */
	uint32_t unit_count;
	struct d2c_buffer peeked; /* from `peeked_used` on: the first bytes at that place */
	size_t peeked_used;
	struct d2c_error failure;
};

struct d2c_unit_stream {
	struct inflater inflater;
	struct d2c_task head_start;
	size_t piece_count;

	pthread_mutex_t lock; /* for all that follows */
	pthread_cond_t changed;
	bool is_inflating, has_failed, is_closing;
	size_t inflated, wanted; /* how many pieces, from the first on */
	struct d2c_streamed_unit *pieces[];
};

static bool may_leave_unit(uint64_t form)
{
	return form == DW_FORM_ref_addr || form == DW_FORM_ref_sig8 || form == DW_FORM_ref_sup4 ||
	       form == DW_FORM_ref_sup8 || form == DW_FORM_GNU_ref_alt || form == DW_FORM_indirect;
}

/* Whether no abbreviation has a form that leads to another unit. */
static bool units_stand_alone(struct d2c_bytes abbreviations)
{
	struct d2c_cursor in = d2c_cursor_at(abbreviations, 0, false);

	while (d2c_cursor_left(&in)) {
		uint64_t attribute, form;

		if (!d2c_take_uleb128(&in))
			continue;
		d2c_take_uleb128(&in); /* the tag */
		d2c_take8(&in);	       /* whether it has children */
		do {
			attribute = d2c_take_uleb128(&in);
			form = d2c_take_uleb128(&in);
			if (may_leave_unit(form))
				return false;
			if (form == DW_FORM_implicit_const)
				d2c_take_uleb128(&in);
		} while (attribute || form);
	}
	return !in.overrun;
}

static bool is_worth_streaming(const struct d2c_object *object, const struct d2c_section *info,
			       struct d2c_compressed *compressed)
{
	const struct d2c_section *abbrev;
	struct d2c_bytes abbreviations;
	struct d2c_error ignored;

	if (!info || object->type == ET_REL || !d2c_section_has_stream(object, info, compressed) ||
	    compressed->size < LEAST_STREAMED || compressed->size > SIZE_MAX / 2 ||
	    d2c_object_debug_section(object, ".debug_info", info) ||
	    d2c_object_debug_section(object, ".debug_types", NULL))
		return false;
	abbrev = d2c_object_debug_section(object, ".debug_abbrev", NULL);
	return abbrev && d2c_object_section_bytes(object, abbrev, &abbreviations, &ignored) &&
	       units_stand_alone(abbreviations);
}

static const uint8_t *peek(void *context, const struct d2c_unit *start, size_t size,
			   struct d2c_error *err)
{
	struct inflater *inflater = context;
	struct d2c_buffer *peeked = &inflater->peeked;
	size_t kept = peeked->size - inflater->peeked_used;

	(void)start;
	if (kept < size) {
		if (!d2c_buffer_reserve(peeked, size)) {
			d2c_fail_memory(err);
			return NULL;
		}
		memmove(peeked->data, peeked->data + inflater->peeked_used, kept);
		peeked->size = size;
		inflater->peeked_used = 0;
		if (!d2c_stream_read(inflater->section, peeked->data + kept, size - kept, err))
			return NULL;
	}
	return peeked->data + inflater->peeked_used;
}

/* Leaves *out NULL if only padding was left. */
static bool inflate_unit(struct inflater *inflater, struct d2c_streamed_unit **out,
			 struct d2c_error *err)
{
	struct d2c_streamed_unit *streamed;
	struct d2c_unit unit = { 0 };
	size_t head;

	if (!d2c_find_unit(&inflater->next, false, peek, inflater, &unit, err))
		return false;
	inflater->peeked_used += unit.offset - inflater->next.offset;
	inflater->next.offset = unit.offset + unit.size;
	head = D2C_MIN(inflater->peeked.size - inflater->peeked_used, unit.size);
	inflater->peeked_used += head;
	if (!unit.version)
		return true;
	streamed =
		inflater->unit_count < D2C_MAX_UNITS ? malloc(sizeof(*streamed) + unit.size) : NULL;
	if (!streamed)
		return d2c_fail_memory(err);
	unit.streamed_bytes = streamed->bytes;
	*streamed = (struct d2c_streamed_unit){ .position = inflater->unit_count++, .unit = unit };
	*out = streamed;
	memcpy(streamed->bytes, inflater->peeked.data + inflater->peeked_used - head, head);
	return d2c_stream_read(inflater->section, streamed->bytes + head, unit.size - head, err);
}

static bool inflate_piece(struct inflater *inflater, size_t piece, struct d2c_streamed_unit **units)
{
	uint64_t end = D2C_MIN((piece + 1) * PIECE_SIZE, inflater->next.section_size);

	while (inflater->next.offset < end) {
		if (!inflate_unit(inflater, units, &inflater->failure))
			return false;
		if (*units)
			units = &(*units)->next;
	}
	return inflater->unit_count || d2c_fail_without_dwarf(&inflater->failure);
}

/* With the lock held, inflates one more piece. False if that is not for this thread to do now. */
static bool take_turn(struct d2c_unit_stream *stream)
{
	size_t piece = stream->inflated, end = stream->wanted + PIECES_AHEAD;
	bool ok;

	if (stream->is_inflating || stream->has_failed ||
	    piece >= D2C_MIN(end, stream->piece_count))
		return false;
	stream->is_inflating = true;
	pthread_mutex_unlock(&stream->lock);
	ok = inflate_piece(&stream->inflater, piece, &stream->pieces[piece]);
	pthread_mutex_lock(&stream->lock);
	stream->is_inflating = false;
	stream->has_failed = !ok;
	stream->inflated += ok;
	pthread_cond_broadcast(&stream->changed);
	return true;
}

static void inflate_until_wanted(void *context)
{
	struct d2c_unit_stream *stream = context;

	pthread_mutex_lock(&stream->lock);
	while (!stream->wanted && !stream->is_closing && take_turn(stream))
		;
	pthread_mutex_unlock(&stream->lock);
}

struct d2c_unit_stream *d2c_unit_stream_open(struct d2c_dwarf_file *file, struct d2c_object *object,
					     unsigned threads)
{
	const struct d2c_section *info = d2c_object_debug_section(object, ".debug_info", NULL);
	struct d2c_compressed compressed;
	struct d2c_unit_stream *stream;
	size_t pieces;

	if (!is_worth_streaming(object, info, &compressed))
		return NULL;
	pieces = (compressed.size + PIECE_SIZE - 1) / PIECE_SIZE;
	stream = calloc(1, sizeof(*stream) + pieces * sizeof(struct d2c_streamed_unit *));
	if (!stream)
		return NULL;
	*stream = (struct d2c_unit_stream){
		.inflater.section = d2c_stream_open(&compressed),
		.inflater.next = { .file = file,
				   .section = info,
				   .section_size = compressed.size,
				   .big_endian = object->big_endian },
		.piece_count = pieces,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	if (!stream->inflater.section) {
		free(stream);
		return NULL;
	}
	file->streamed_size = compressed.size;
	d2c_task_start(&stream->head_start, inflate_until_wanted, stream, threads > 1);
	return stream;
}

void d2c_unit_stream_close(struct d2c_unit_stream *stream)
{
	if (!stream)
		return;
	pthread_mutex_lock(&stream->lock);
	stream->is_closing = true;
	pthread_mutex_unlock(&stream->lock);
	d2c_task_end(&stream->head_start);
	for (size_t i = 0; i < stream->piece_count; i++)
		d2c_streamed_units_free(stream->pieces[i]);
	d2c_stream_close(stream->inflater.section);
	d2c_buffer_free(&stream->inflater.peeked);
	pthread_cond_destroy(&stream->changed);
	pthread_mutex_destroy(&stream->lock);
	free(stream);
}

size_t d2c_unit_stream_pieces(const struct d2c_unit_stream *stream)
{
	return stream->piece_count;
}

uint32_t d2c_unit_stream_count(const struct d2c_unit_stream *stream)
{
	return stream->inflater.unit_count;
}

bool d2c_unit_stream_take(struct d2c_unit_stream *stream, size_t piece, bool works_ahead,
			  struct d2c_streamed_unit **units, struct d2c_error *err)
{
	bool ok;

	pthread_mutex_lock(&stream->lock);
	stream->wanted = D2C_MAX(stream->wanted, piece + 1);
	/* Inflating is serial, so it goes before this thread's own piece. */
	for (;;) {
		ok = piece < stream->inflated;
		if ((works_ahead || !ok) && take_turn(stream))
			continue;
		if (ok || stream->has_failed)
			break;
		pthread_cond_wait(&stream->changed, &stream->lock);
	}
	if (ok) {
		*units = stream->pieces[piece];
		stream->pieces[piece] = NULL;
	} else {
		*err = stream->inflater.failure;
	}
	pthread_mutex_unlock(&stream->lock);
	return ok;
}

void d2c_streamed_units_free(struct d2c_streamed_unit *units)
{
	for (struct d2c_streamed_unit *next; units; units = next) {
		next = units->next;
		free(units);
	}
}
