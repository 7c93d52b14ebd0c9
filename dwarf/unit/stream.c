#include "dwarf/unit/stream.h"

#include "dwarf/unit/codes.h"
#include "object/compression.h"
#include "support/cursor.h"
#include "support/threads.h"
#include "support/threshold.h"

#include <stdlib.h>

enum {
	/* Large enough that waking a thread for it costs little. */
	PIECE_SIZE = D2C_THRESHOLD(512 * 1024, 128),
	LEAST_STREAMED = 4 * PIECE_SIZE,
	/* A multiple of any page size. */
	RELEASE_STEP = 256 * 1024,
	/* Enough to keep inflating while other threads load the other sections. */
	MOST_AHEAD = 56,
	LEAST_AHEAD = 8,
};

/* Belongs to the thread whose turn it is to inflate. */
struct inflater {
	struct d2c_stream *section;
	struct d2c_unit next; /* only its place is known */
	uint32_t unit_count;
	struct d2c_buffer bytes; /* all that is inflated and in no piece yet */
	uint64_t start;		 /* their offset in the section */
	struct d2c_error failure;
};

struct d2c_unit_stream {
	struct inflater inflater;
	struct d2c_task head_start;
	size_t piece_count;
	struct d2c_window *window; /* may be NULL */

	pthread_mutex_t lock; /* for all that follows */
	pthread_cond_t changed;
	bool is_inflating, has_failed, is_closing;
	size_t inflated, wanted, back; /* how many pieces, from the first on */
	uint64_t released;	       /* how much of the window */
	size_t ahead;		       /* how many more than are wanted may be inflated */
	struct d2c_piece pieces[];
};

static bool may_leave_unit(uint64_t form)
{
	return form == DW_FORM_ref_addr || form == DW_FORM_ref_sig8 || form == DW_FORM_ref_sup4 ||
	       form == DW_FORM_ref_sup8 || form == DW_FORM_GNU_ref_alt || form == DW_FORM_indirect;
}

/* Whether no abbreviation has a form that leads to another unit. */
static bool units_stand_alone(const struct d2c_object *object)
{
	const struct d2c_section *section = d2c_object_debug_section(object, ".debug_abbrev", NULL);
	struct d2c_bytes abbreviations;
	struct d2c_error ignored;
	struct d2c_cursor in;

	if (!section || !d2c_object_section_bytes(object, section, &abbreviations, &ignored))
		return false;
	in = d2c_cursor_at(abbreviations, 0, false);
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
	return info && object->type != ET_REL && d2c_section_has_stream(object, info, compressed) &&
	       compressed->size >= LEAST_STREAMED && compressed->size <= SIZE_MAX / 2 &&
	       !d2c_object_debug_section(object, ".debug_info", info) &&
	       !d2c_object_debug_section(object, ".debug_types", NULL);
}

static bool inflate_up_to(struct inflater *inflater, uint64_t end, struct d2c_error *err)
{
	uint64_t have = inflater->start + inflater->bytes.size;
	uint8_t *room;

	end = D2C_MIN(end, inflater->next.section_size);
	if (end <= have)
		return true;
	room = d2c_buffer_extend(&inflater->bytes, end - have);
	return room ? d2c_stream_read(inflater->section, room, end - have, err)
		    : d2c_fail_memory(err);
}

static const uint8_t *look_ahead(void *context, const struct d2c_unit *start, size_t size,
				 struct d2c_error *err)
{
	struct inflater *inflater = context;

	if (!inflate_up_to(inflater, start->offset + size, err))
		return NULL;
	return inflater->bytes.data + (start->offset - inflater->start);
}

/* Lists the next unit, and those after it that end by `end`. */
static bool list_units(struct inflater *inflater, uint64_t end, struct d2c_piece *piece,
		       struct d2c_error *err)
{
	for (bool is_first = true; inflater->next.offset < end; is_first = false) {
		struct d2c_unit unit = { 0 };

		if (!d2c_find_unit(&inflater->next, false, look_ahead, inflater, &unit, err))
			return false;
		if (is_first) {
			/* Behind long padding, much has been looked at. It is not copied again. */
			end = D2C_MAX(end, inflater->start + inflater->bytes.size);
			end = D2C_MAX(end, unit.offset + unit.size);
			/* One read: each costs a copy of the decompressor's window. */
			if (!inflate_up_to(inflater, end + D2C_LONGEST_UNIT_HEADER, err))
				return false;
		} else if (unit.offset + unit.size > end) {
			break;
		}
		unit.lowest_in_window = UINT64_MAX;
		if (unit.version &&
		    (inflater->unit_count++ >= D2C_MAX_UNITS || !D2C_PUSH(&piece->units, unit)))
			return d2c_fail_memory(err);
		inflater->next.offset = unit.offset + unit.size;
	}
	return inflater->unit_count || inflater->next.offset < inflater->next.section_size ||
	       d2c_fail_without_dwarf(err);
}

static bool inflate_piece(struct inflater *inflater, uint64_t end, struct d2c_piece *piece,
			  struct d2c_error *err)
{
	size_t used, left;

	end = D2C_MIN(end, inflater->next.section_size);
	if (inflater->next.offset >= end)
		return true;
	piece->first_unit = inflater->unit_count;
	if (!list_units(inflater, end, piece, err))
		return false;
	piece->bytes = inflater->bytes.data;
	for (size_t i = 0; i < piece->units.count; i++)
		piece->units.at[i].streamed_bytes =
			piece->bytes + (piece->units.at[i].offset - inflater->start);

	/* The start of the next unit moves to a buffer of its own. */
	used = inflater->next.offset - inflater->start;
	left = inflater->bytes.size - used;
	inflater->start = inflater->next.offset;
	inflater->bytes = (struct d2c_buffer){ 0 };
	d2c_put_bytes(&inflater->bytes, piece->bytes + used, left);
	return !inflater->bytes.failed || d2c_fail_memory(err);
}

static void free_piece(struct d2c_piece *piece)
{
	free(piece->units.at);
	free(piece->bytes);
}

/* With the lock held, inflates one more piece. False if that is not for this thread to do now. */
static bool take_turn(struct d2c_unit_stream *stream)
{
	size_t piece = stream->inflated, end = stream->wanted + stream->ahead;
	bool ok;

	if (stream->is_inflating || stream->has_failed ||
	    piece >= D2C_MIN(end, stream->piece_count))
		return false;
	stream->is_inflating = true;
	pthread_mutex_unlock(&stream->lock);
	ok = inflate_piece(&stream->inflater, (piece + 1) * PIECE_SIZE, &stream->pieces[piece],
			   &stream->inflater.failure);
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

static void open_window(struct d2c_unit_stream *stream, struct d2c_dwarf_file *file,
			const struct d2c_object *object)
{
	static const enum d2c_debug_section lists[] = { D2C_DEBUG_LOCLISTS, D2C_DEBUG_LOC };

	for (size_t i = 0; i < D2C_COUNT_OF(lists) && !file->window; i++) {
		const char *name = d2c_debug_section_name(lists[i], file);

		file->windowed = lists[i];
		file->window =
			d2c_window_open(object, d2c_object_debug_section(object, name, NULL));
	}
	stream->window = file->window;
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
	stream = calloc(1, sizeof(*stream) + pieces * sizeof(*stream->pieces));
	if (!stream)
		return NULL;
	*stream = (struct d2c_unit_stream){
		.inflater.section = d2c_stream_open(&compressed),
		.inflater.next = { .file = file,
				   .section = info,
				   .section_size = compressed.size,
				   .big_endian = object->big_endian },
		.piece_count = pieces,
		.ahead = MOST_AHEAD,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	if (!stream->inflater.section) {
		free(stream);
		return NULL;
	}
	d2c_task_start(&stream->head_start, inflate_until_wanted, stream, threads > 1);
	if (!units_stand_alone(object)) {
		d2c_unit_stream_close(stream);
		return NULL;
	}
	file->is_streamed = true;
	open_window(stream, file, object);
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
		free_piece(&stream->pieces[i]);
	d2c_window_close(stream->window);
	d2c_stream_close(stream->inflater.section);
	d2c_buffer_free(&stream->inflater.bytes);
	pthread_cond_destroy(&stream->changed);
	pthread_mutex_destroy(&stream->lock);
	free(stream);
}

size_t d2c_unit_stream_pieces(const struct d2c_unit_stream *stream)
{
	return stream->piece_count;
}

bool d2c_unit_stream_take(struct d2c_unit_stream *stream, size_t piece, bool works_ahead,
			  struct d2c_piece *out, struct d2c_error *err)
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
	/* Where scanning is the slower part, a long lead only takes memory. */
	if (stream->inflated >= stream->wanted + stream->ahead && stream->ahead > LEAST_AHEAD)
		stream->ahead--;
	if (ok) {
		*out = stream->pieces[piece];
		stream->pieces[piece] = (struct d2c_piece){ 0 };
	} else {
		*err = stream->inflater.failure;
	}
	pthread_mutex_unlock(&stream->lock);
	return ok;
}

/* With the lock held. A linker puts the lists in the order of their units. */
static void pass_pieces_that_are_back(struct d2c_unit_stream *stream)
{
	for (; stream->back < stream->piece_count && stream->pieces[stream->back].is_back;
	     stream->back++) {
		uint64_t lowest = stream->pieces[stream->back].lowest_in_window;

		if (lowest != UINT64_MAX)
			stream->released =
				D2C_MAX(stream->released, lowest - lowest % RELEASE_STEP);
	}
}

bool d2c_unit_stream_give_back(struct d2c_unit_stream *stream, size_t number,
			       struct d2c_piece *piece)
{
	uint64_t lowest = UINT64_MAX, start, end;

	for (size_t i = 0; i < piece->units.count; i++)
		lowest = D2C_MIN(lowest, piece->units.at[i].lowest_in_window);
	free_piece(piece);
	if (!stream->window)
		return true;
	pthread_mutex_lock(&stream->lock);
	start = stream->released;
	if (lowest < start)
		d2c_window_miss(stream->window);
	stream->pieces[number].is_back = true;
	stream->pieces[number].lowest_in_window = lowest;
	pass_pieces_that_are_back(stream);
	end = stream->released;
	pthread_mutex_unlock(&stream->lock);
	if (d2c_window_is_missed(stream->window))
		return false;
	d2c_window_release(stream->window, start, end);
	return true;
}

bool d2c_unit_stream_end(struct d2c_unit_stream *stream, uint32_t *units)
{
	*units = stream->inflater.unit_count;
	if (!stream->window)
		return true;
	d2c_window_finish(stream->window);
	return !d2c_window_is_missed(stream->window);
}
