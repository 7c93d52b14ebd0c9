#include "gnu_ctf/archive.h"

#include "gnu_ctf/wire.h"
#include "support/cursor.h"

#include <inttypes.h>
#include <stdlib.h>

/* Of a member's length, which counts itself; also the members' alignment. */
#define WORD 8

bool d2c_is_gnu_archive(struct d2c_bytes bytes)
{
	return bytes.size >= WORD && d2c_load64(bytes.data, false) == D2C_GNU_ARCHIVE_MAGIC;
}

/* Takes an offset, and gives the bytes from there on: none if it lies outside. */
static struct d2c_bytes take_place(struct d2c_cursor *cursor, struct d2c_bytes within)
{
	uint64_t offset = d2c_take_uint(cursor, WORD);

	offset = D2C_MIN(offset, within.size);
	return (struct d2c_bytes){ within.data + offset, within.size - offset };
}

bool d2c_gnu_list_archive(struct d2c_bytes bytes, d2c_gnu_members *members, struct d2c_error *err)
{
	struct d2c_cursor cursor = d2c_cursor_at(bytes, 2 * WORD, false);
	uint64_t count = d2c_take_uint(&cursor, WORD);
	struct d2c_bytes names = take_place(&cursor, bytes);
	struct d2c_bytes dictionaries = take_place(&cursor, bytes);
	size_t unclaimed = bytes.size;

	if (cursor.overrun || count > d2c_cursor_left(&cursor) / D2C_GNU_ARCHIVE_ENTRY_SIZE)
		return d2c_fail(err, "the GNU CTF archive is truncated");
	if (!count)
		return d2c_fail(err, "the GNU CTF archive has no members");
	for (uint64_t i = 0; i < count; i++) {
		const char *name = d2c_string_at(take_place(&cursor, names), 0);
		struct d2c_bytes rest = take_place(&cursor, dictionaries);
		uint64_t length = rest.size >= WORD ? d2c_load64(rest.data, false) : 0;

		if (!name || length < WORD || length > rest.size)
			return d2c_fail(err, "member %" PRIu64 " lies outside the GNU CTF archive",
					i);
		if (length + strlen(name) > unclaimed)
			return d2c_fail(err, "the members of the GNU CTF archive overlap");
		unclaimed -= length + strlen(name);
		if (!D2C_PUSH(members,
			      (struct d2c_archived){ name, { rest.data + WORD, length - WORD } }))
			return d2c_fail_memory(err);
	}
	return true;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct d2c_archived *)a)->name,
		      ((const struct d2c_archived *)b)->name);
}

static uint64_t room_for(const struct d2c_archived *member)
{
	return d2c_align_up(WORD + member->bytes.size, WORD);
}

bool d2c_gnu_put_archive(struct d2c_archived *members, size_t count, unsigned pointer_size,
			 struct d2c_buffer *out, struct d2c_error *err)
{
	uint64_t start = D2C_GNU_ARCHIVE_HEADER_SIZE + D2C_GNU_ARCHIVE_ENTRY_SIZE * count;
	uint64_t size = 0, name_at = 0, member_at = 0;

	qsort(members, count, sizeof(*members), by_name);
	for (size_t i = 0; i < count; i++) {
		if (i && by_name(&members[i - 1], &members[i]) == 0)
			return d2c_fail(err, "two members would be named '%s'; leave one out",
					members[i].name);
		size += room_for(&members[i]);
	}
	d2c_put_uint(out, WORD, D2C_GNU_ARCHIVE_MAGIC);
	d2c_put_uint(out, WORD, pointer_size == 8 ? D2C_GNU_LP64 : D2C_GNU_ILP32);
	d2c_put_uint(out, WORD, count);
	d2c_put_uint(out, WORD, start + size);
	d2c_put_uint(out, WORD, start);
	for (size_t i = 0; i < count; i++) {
		d2c_put_uint(out, WORD, name_at);
		d2c_put_uint(out, WORD, member_at);
		name_at += strlen(members[i].name) + 1;
		member_at += room_for(&members[i]);
	}
	for (size_t i = 0; i < count; i++) {
		d2c_put_uint(out, WORD, WORD + members[i].bytes.size);
		d2c_put_bytes(out, members[i].bytes.data, members[i].bytes.size);
		d2c_put_zeros(out, room_for(&members[i]) - WORD - members[i].bytes.size);
	}
	for (size_t i = 0; i < count; i++)
		d2c_put_bytes(out, members[i].name, strlen(members[i].name) + 1);
	return !out->failed || d2c_fail_memory(err);
}
