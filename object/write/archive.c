#include "object/write/archive.h"

#include "support/map.h"

#include <ar.h>
#include <inttypes.h>
#include <stdlib.h>

#define THIN_MAGIC "!<thin>\n"
#define BSD_NAME "#1/"
#define FIELD(header, field) \
	(const char *)(header) + offsetof(struct ar_hdr, field), sizeof(((struct ar_hdr *)0)->field)

enum {
	HEADER_SIZE = sizeof(struct ar_hdr),
	LONGEST_NAME = 255
};

static bool starts_with(struct d2c_bytes bytes, const char *magic)
{
	return bytes.size >= SARMAG && memcmp(bytes.data, magic, SARMAG) == 0;
}

bool d2c_is_archive(struct d2c_bytes bytes)
{
	return starts_with(bytes, ARMAG) || starts_with(bytes, THIN_MAGIC);
}

/* Digits, then spaces. No field is wide enough to overflow. */
static bool read_number(const char *field, size_t width, uint64_t *out)
{
	size_t i = 0;

	for (*out = 0; i < width && field[i] >= '0' && field[i] <= '9'; i++)
		*out = *out * 10 + (uint64_t)(field[i] - '0');
	return i && (i == width || field[i] == ' ');
}

/* Names are only for messages and for knowing the special members, so a long one is cut. */
static const char *copy_name(struct d2c_archive *archive, const char *text, size_t room)
{
	size_t length = 0;

	while (length < D2C_MIN(room, (size_t)LONGEST_NAME) && (uint8_t)text[length] >= ' ')
		length++;
	while (length && text[length - 1] == ' ')
		length--;
	if (length && *text != '/' && text[length - 1] == '/')
		length--;
	return d2c_arena_copy_text(&archive->names, text, length);
}

static const char *read_name(struct d2c_archive *archive, struct d2c_bytes long_names,
			     struct d2c_member *member)
{
	const char *field = (const char *)archive->bytes.data + member->offset;
	const size_t width = sizeof(((struct ar_hdr *)0)->ar_name), prefix = strlen(BSD_NAME);
	uint64_t number;

	if (memcmp(field, BSD_NAME, prefix) == 0 &&
	    read_number(field + prefix, width - prefix, &number) &&
	    number <= member->contents.size) {
		member->name_size = number;
		member->contents.data += number;
		member->contents.size -= number;
		return copy_name(archive, field + HEADER_SIZE, number);
	}
	if (*field == '/' && read_number(field + 1, width - 1, &number) && number < long_names.size)
		return copy_name(archive, (const char *)long_names.data + number,
				 long_names.size - number);
	return copy_name(archive, field, width);
}

bool d2c_archive_read(struct d2c_bytes bytes, struct d2c_archive *out, struct d2c_error *err)
{
	struct d2c_bytes long_names = { 0 };

	out->bytes = bytes;
	if (starts_with(bytes, THIN_MAGIC))
		return d2c_fail(err, "a thin archive holds only the names of its members; convert "
				     "those files, then run ranlib");
	for (uint64_t offset = SARMAG, size; offset < bytes.size;
	     offset += HEADER_SIZE + size + size % 2) {
		const uint8_t *header = bytes.data + offset;
		struct d2c_member member = { .offset = offset };

		if (!d2c_in_bounds(offset, HEADER_SIZE, bytes.size) ||
		    memcmp(header + offsetof(struct ar_hdr, ar_fmag), ARFMAG, strlen(ARFMAG)) !=
			    0 ||
		    !read_number(FIELD(header, ar_size), &size) ||
		    !d2c_in_bounds(offset + HEADER_SIZE, size, bytes.size))
			return d2c_fail(
				err, "truncated or damaged archive: bad member at offset %" PRIu64,
				offset);
		member.contents = (struct d2c_bytes){ header + HEADER_SIZE, size };
		member.name = read_name(out, long_names, &member);
		if (!member.name || !D2C_PUSH(&out->members, member))
			return d2c_fail_memory(err);
		if (strcmp(member.name, "//") == 0)
			long_names = member.contents;
	}
	return true;
}

/* A symbol index starts with a number that gives its length; a list of entries follows. */
static const struct index_form {
	const char *name;
	uint8_t word;
	bool bsd; /* the length is in bytes; an entry has a name's offset before the member's */
} index_forms[] = {
	{ "/", 4, false },	     { "/SYM64/", 8, false },
	{ "__.SYMDEF", 4, true },    { "__.SYMDEF SORTED", 4, true },
	{ "__.SYMDEF_64", 8, true },
};

static const struct index_form *index_form_of(const char *name)
{
	for (size_t i = 0; i < D2C_COUNT_OF(index_forms); i++)
		if (strcmp(name, index_forms[i].name) == 0)
			return &index_forms[i];
	return NULL;
}

static bool fail_index(struct d2c_error *err)
{
	return d2c_fail(err, "the archive's symbol index is damaged; run ranlib on it");
}

/* `moves` maps each member's old offset to its new one. */
static bool update_index(const struct index_form *form, uint8_t *index, size_t size,
			 const struct d2c_map *moves, struct d2c_error *err)
{
	size_t word = form->word, entry_size = form->bsd ? 2 * word : word;
	bool big_endian;
	uint64_t count;

	if (size < word)
		return !size || fail_index(err);
	/* BSD's is in the byte order of the machine that made it. */
	big_endian = !form->bsd || d2c_load(index, word, false) > size;
	count = d2c_load(index, word, big_endian) / (form->bsd ? entry_size : 1);
	if (count > (size - word) / entry_size)
		return fail_index(err);
	for (size_t i = 1; i <= count; i++) {
		uint8_t *at = index + i * entry_size;
		uint32_t moved = d2c_map_get(moves, d2c_load(at, word, big_endian));

		if (!moved)
			return fail_index(err);
		d2c_store(at, word, moved, big_endian);
	}
	return true;
}

static void put_member(const struct d2c_archive *archive, const struct d2c_member *member,
		       struct d2c_buffer *out)
{
	const uint8_t *header = archive->bytes.data + member->offset;
	const size_t after_size = offsetof(struct ar_hdr, ar_fmag);
	uint64_t size = member->name_size + member->contents.size;

	d2c_put_bytes(out, header, offsetof(struct ar_hdr, ar_size));
	d2c_put_format(out, "%-10" PRIu64, size);
	d2c_put_bytes(out, header + after_size, HEADER_SIZE - after_size + member->name_size);
	d2c_put_bytes(out, member->contents.data, member->contents.size);
	d2c_put_bytes(out, "\n", size % 2);
}

static bool put_members(const struct d2c_archive *archive, struct d2c_map *moves,
			struct d2c_buffer *out, struct d2c_error *err)
{
	d2c_put_bytes(out, ARMAG, SARMAG);
	for (size_t i = 0; i < archive->members.count; i++) {
		if (!d2c_map_set(moves, archive->members.at[i].offset, (uint32_t)out->size))
			return d2c_fail_memory(err);
		put_member(archive, &archive->members.at[i], out);
		if (out->size > UINT32_MAX)
			return d2c_fail(err,
					"an archive cannot grow past 4 GiB; convert its members");
	}
	return !out->failed || d2c_fail_memory(err);
}

bool d2c_archive_write(const struct d2c_archive *archive, struct d2c_buffer *out,
		       struct d2c_error *err)
{
	const struct d2c_member *first = archive->members.at;
	const struct index_form *form = archive->members.count ? index_form_of(first->name) : NULL;
	struct d2c_map moves = { 0 };
	bool ok = put_members(archive, &moves, out, err) &&
		  (!form || update_index(form, out->data + SARMAG + HEADER_SIZE + first->name_size,
					 first->contents.size, &moves, err));

	d2c_map_free(&moves);
	return ok;
}

void d2c_archive_free(struct d2c_archive *archive)
{
	free(archive->members.at);
	d2c_arena_free(&archive->names);
}
