#include "object/write/tail.h"

#include "object/fields.h"
#include "object/state.h"
#include "object/write/attributes.h"

#include <errno.h>
#include <unistd.h>

/* A mark is these 16 bytes, then its own offset and the body's size, both 64-bit little-endian. */
#define MAGIC "\322\307dwarf2ctf-tail"

enum {
	MAGIC_SIZE = 16,
	OWN_OFFSET_AT = 16,
	BODY_SIZE_AT = 24,
	TABLE_ALIGNMENT = 8,
	MAX_ALIGNMENT = 64,
};

static void write_mark(uint8_t *mark, uint64_t offset, uint64_t body_size)
{
	memcpy(mark, MAGIC, MAGIC_SIZE);
	d2c_store64(mark + OWN_OFFSET_AT, offset, false);
	d2c_store64(mark + BODY_SIZE_AT, body_size, false);
}

/* Whether a mark starts at `offset`. A full disk may have cut it short. */
static bool is_mark(struct d2c_bytes image, uint64_t offset)
{
	uint8_t mark[D2C_MARK_SIZE];

	write_mark(mark, offset, 0);
	return memcmp(image.data + offset, mark,
		      D2C_MIN(image.size - offset, (size_t)BODY_SIZE_AT)) == 0;
}

/* Where an abandoned tail starts, at or after `from`; else the end of the image. */
static uint64_t find_abandoned_tail(struct d2c_bytes image, uint64_t from)
{
	while (!is_mark(image, from)) {
		const uint8_t *next =
			memmem(image.data + from + 1, image.size - from - 1, MAGIC, MAGIC_SIZE);

		from = next ? (uint64_t)(next - image.data) : image.size;
	}
	return from;
}

static bool has_fixed_place(const struct d2c_object *object, const struct d2c_section *section)
{
	return object->type != ET_REL && (section->flags & SHF_ALLOC);
}

/* The end of the headers and segments. A debug file keeps segments, but not their contents. */
static uint64_t end_of_segments(const struct d2c_object *object)
{
	uint64_t end = D2C_MAX(D2C_ELF_SIZE(object, Ehdr),
			       object->state->segment_table +
				       object->segment_count * D2C_ELF_SIZE(object, Phdr));

	if (d2c_object_is_debug_file(object))
		return end;
	for (uint32_t i = 0; i < object->segment_count; i++) {
		struct d2c_bytes bytes = d2c_segment_bytes(object, &object->segments[i]);

		if (bytes.size)
			end = D2C_MAX(end, object->segments[i].offset + bytes.size);
	}
	return end;
}

static uint64_t end_of_sections(const struct d2c_object *object)
{
	uint64_t end =
		object->state->section_table + object->section_count * D2C_ELF_SIZE(object, Shdr);

	for (uint32_t i = 1; i < object->section_count; i++)
		if (d2c_section_has_contents(&object->sections[i]))
			end = D2C_MAX(end, object->sections[i].offset + object->sections[i].size);
	return end;
}

/* The size of the body, by the mark of the tail in use; 0 if there is no such tail. */
static uint64_t marked_body_size(const struct d2c_object *object)
{
	uint64_t table = object->state->section_table, size;

	if (table < D2C_MARK_SIZE || !is_mark(object->image, table - D2C_MARK_SIZE))
		return 0;
	size = d2c_load64(object->image.data + table - D2C_MARK_SIZE + BODY_SIZE_AT, false);
	return size < table && size >= end_of_segments(object) ? size : 0;
}

static bool is_padding(struct d2c_bytes bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		if (bytes.data[i] && bytes.data[i] != '\n')
			return false;
	return true;
}

struct d2c_extent d2c_find_extent(const struct d2c_object *object)
{
	uint64_t end = D2C_MAX(end_of_segments(object), end_of_sections(object));
	uint64_t used = find_abandoned_tail(object->image, end), body = marked_body_size(object);
	struct d2c_bytes payload = { object->image.data + end, used - end };

	if (is_padding(payload))
		payload.size = 0;
	/* A payload that was appended after our tail has no copy in the body yet. */
	if (!body || payload.size > body ||
	    memcmp(object->image.data + body - payload.size, payload.data, payload.size) != 0)
		body = used;
	return (struct d2c_extent){ body, used, payload };
}

static uint64_t body_size(const struct d2c_edits *edits, const struct d2c_extent *extent)
{
	const struct d2c_object *object = edits->object;
	uint64_t end;

	if (!edits->repack)
		return extent->body_size;
	end = end_of_segments(object);
	for (uint32_t i = 1; i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];

		if (has_fixed_place(object, section) && d2c_section_has_contents(section))
			end = D2C_MAX(end, section->offset + section->size);
	}
	return D2C_MIN(end, extent->body_size);
}

static uint64_t end_of(const struct d2c_tail *tail)
{
	return tail->offset + tail->bytes.size;
}

static void pad(struct d2c_tail *tail, uint64_t alignment)
{
	alignment = D2C_MAX(D2C_MIN(alignment, (uint64_t)MAX_ALIGNMENT), 1);
	d2c_put_zeros(&tail->bytes, (alignment - end_of(tail) % alignment) % alignment);
}

static void put_mark(struct d2c_tail *tail, uint64_t body)
{
	uint64_t offset = end_of(tail);
	uint8_t *mark = d2c_buffer_extend(&tail->bytes, D2C_MARK_SIZE);

	if (mark)
		write_mark(mark, offset, body);
}

static bool goes_in_tail(const struct d2c_edits *edits, const struct d2c_planned_section *section,
			 uint64_t body)
{
	const struct d2c_section *header = &section->header;

	if (section->contents)
		return true;
	if (header->type == SHT_NOBITS)
		return !has_fixed_place(edits->object, header) && header->offset > body;
	if (!header->size && has_fixed_place(edits->object, header))
		return false;
	return header->type != SHT_NULL && header->offset + header->size > body;
}

static void write_section_header(const struct d2c_object *object, uint8_t *at,
				 const struct d2c_section *header)
{
	D2C_ELF_SET(object, at, Shdr, sh_name, header->name_offset);
	D2C_ELF_SET(object, at, Shdr, sh_type, header->type);
	D2C_ELF_SET(object, at, Shdr, sh_flags, header->flags);
	D2C_ELF_SET(object, at, Shdr, sh_addr, header->raw_address);
	D2C_ELF_SET(object, at, Shdr, sh_offset, header->offset);
	D2C_ELF_SET(object, at, Shdr, sh_size, header->size);
	D2C_ELF_SET(object, at, Shdr, sh_link, header->link);
	D2C_ELF_SET(object, at, Shdr, sh_info, header->info);
	D2C_ELF_SET(object, at, Shdr, sh_addralign, header->alignment);
	D2C_ELF_SET(object, at, Shdr, sh_entsize, header->entry_size);
}

/* Numbers too large for the ELF header go in section 0. */
static void write_elf_header(const struct d2c_edits *edits, uint64_t table, uint8_t *first_section,
			     struct d2c_tail *tail)
{
	const struct d2c_object *object = edits->object;
	size_t count = edits->sections.count;
	bool many = count >= SHN_LORESERVE, far = edits->names_index >= SHN_LORESERVE;

	tail->header_size = D2C_ELF_SIZE(object, Ehdr);
	memcpy(tail->header, object->image.data, tail->header_size);
	D2C_ELF_SET(object, tail->header, Ehdr, e_shoff, table);
	D2C_ELF_SET(object, tail->header, Ehdr, e_shentsize, D2C_ELF_SIZE(object, Shdr));
	D2C_ELF_SET(object, tail->header, Ehdr, e_shnum, many ? 0 : count);
	D2C_ELF_SET(object, tail->header, Ehdr, e_shstrndx, far ? SHN_XINDEX : edits->names_index);
	D2C_ELF_SET(object, first_section, Shdr, sh_size, many ? count : 0);
	D2C_ELF_SET(object, first_section, Shdr, sh_link, far ? edits->names_index : 0);
}

static bool reserve(const struct d2c_edits *edits, uint64_t body, struct d2c_tail *tail,
		    struct d2c_error *err)
{
	uint64_t moved = 0, added = 0;

	for (size_t i = 1; i < edits->sections.count; i++) {
		const struct d2c_planned_section *section = &edits->sections.at[i];

		if (goes_in_tail(edits, section, body))
			*(section->contents ? &added : &moved) +=
				d2c_planned_bytes(edits, section).size;
	}
	if (moved > edits->object->image.size)
		return d2c_fail(err, "damaged section table: its sections overlap");
	return d2c_buffer_reserve(&tail->bytes,
				  moved + added + tail->extent.payload.size +
					  (edits->sections.count + 2) *
						  (MAX_ALIGNMENT + sizeof(Elf64_Shdr))) ||
	       d2c_fail_memory(err);
}

/* Fills `table`, which has room for every section's header. */
static void put_sections(const struct d2c_edits *edits, uint64_t body, uint8_t *table,
			 struct d2c_tail *tail)
{
	for (size_t i = 0; i < edits->sections.count; i++) {
		const struct d2c_planned_section *section = &edits->sections.at[i];
		struct d2c_section header = section->header;

		if (goes_in_tail(edits, section, body)) {
			struct d2c_bytes bytes = d2c_planned_bytes(edits, section);

			pad(tail, header.alignment);
			header.offset = end_of(tail);
			d2c_put_bytes(&tail->bytes, bytes.data, bytes.size);
		}
		write_section_header(edits->object, table + i * D2C_ELF_SIZE(edits->object, Shdr),
				     &header);
	}
}

/* The tail starts at tail->offset, but has nothing of use before `clear_until`. */
static bool build(const struct d2c_edits *edits, uint64_t body, uint64_t clear_until,
		  struct d2c_tail *tail, struct d2c_error *err)
{
	size_t table_size = edits->sections.count * D2C_ELF_SIZE(edits->object, Shdr);
	struct d2c_buffer table = { 0 };

	if (!reserve(edits, body, tail, err))
		return false;
	if (!d2c_buffer_extend(&table, table_size))
		return d2c_fail_memory(err);
	put_mark(tail, body);
	d2c_put_zeros(&tail->bytes, clear_until - D2C_MIN(clear_until, end_of(tail)));
	put_sections(edits, body, table.data, tail);
	pad(tail, TABLE_ALIGNMENT);
	put_mark(tail, body);
	write_elf_header(edits, end_of(tail), table.data, tail);
	d2c_put_bytes(&tail->bytes, table.data, table_size);
	d2c_buffer_free(&table);
	/* Some readers of a payload count from the start of the file, and some from its end. */
	d2c_put_bytes(&tail->bytes, tail->extent.payload.data, tail->extent.payload.size);
	if (tail->bytes.failed)
		return d2c_fail_memory(err);
	return edits->object->is_64_bit || end_of(tail) <= UINT32_MAX ||
	       d2c_fail(err, "a 32-bit ELF file cannot grow past 4 GiB; write a bare container");
}

bool d2c_build_tail(const struct d2c_edits *edits, struct d2c_tail *out, struct d2c_error *err)
{
	*out = (struct d2c_tail){ .extent = d2c_find_extent(edits->object) };
	out->offset = body_size(edits, &out->extent);
	return build(edits, out->offset, 0, out, err);
}

static bool write_at(int fd, const uint8_t *bytes, size_t size, uint64_t offset,
		     struct d2c_error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = pwrite(fd, bytes + done, size - done, (off_t)(offset + done));

		if (written >= 0)
			done += (size_t)written;
		else if (errno != EINTR)
			return d2c_fail_errno(err, "cannot write");
	}
	return true;
}

static bool cut(int fd, uint64_t size, struct d2c_error *err)
{
	return ftruncate(fd, (off_t)size) == 0 || d2c_fail_errno(err, "cannot truncate");
}

static bool switch_to(int fd, const struct d2c_tail *tail, struct d2c_error *err)
{
	return write_at(fd, tail->bytes.data, tail->bytes.size, tail->offset, err) &&
	       write_at(fd, tail->header, tail->header_size, 0, err);
}

/* The tail starts where the bytes in use end. On failure the file is cut back to those. */
static bool append(int fd, const struct d2c_edits *edits, const struct d2c_tail *tail,
		   struct d2c_error *err)
{
	struct d2c_error ignored;

	if (edits->object->image.size > tail->offset && !cut(fd, tail->offset, err))
		return false;
	if (switch_to(fd, tail, err))
		return true;
	cut(fd, tail->offset, &ignored);
	return false;
}

/* The tail's place is in use, so an interim tail further on stands in while it is written. */
static bool overwrite(int fd, const struct d2c_edits *edits, struct d2c_tail *tail,
		      struct d2c_error *err)
{
	uint64_t end = end_of(tail);
	/* It has the same sections, and is clear of the tail in use, the new one and its mark. */
	struct d2c_tail interim = { .extent = tail->extent, .offset = tail->extent.used_size };
	bool ok = build(edits, tail->offset, end + D2C_MARK_SIZE, &interim, err);

	/* This mark says that whatever follows the tail in the file is abandoned. */
	put_mark(tail, tail->offset);
	ok = ok && (!tail->bytes.failed || d2c_fail_memory(err)) &&
	     append(fd, edits, &interim, err);
	d2c_buffer_free(&interim.bytes);
	return ok && ((switch_to(fd, tail, err) && cut(fd, end, err)) ||
		      d2c_fail_within(err, "changed, but larger than it need be; run again"));
}

static bool is_written(struct d2c_bytes image, const struct d2c_tail *tail)
{
	return image.size == end_of(tail) &&
	       memcmp(image.data, tail->header, tail->header_size) == 0 &&
	       memcmp(image.data + tail->offset, tail->bytes.data, tail->bytes.size) == 0;
}

bool d2c_is_written(const struct d2c_edits *edits)
{
	struct d2c_error ignored;
	struct d2c_tail tail;
	bool same =
		d2c_build_tail(edits, &tail, &ignored) && is_written(edits->object->image, &tail);

	d2c_buffer_free(&tail.bytes);
	return same;
}

static bool write_tail(int fd, const struct d2c_edits *edits, struct d2c_tail *tail,
		       struct d2c_error *err)
{
	struct d2c_privileges privileges;
	struct d2c_error later;
	bool ok;

	if (!d2c_save_privileges(fd, &privileges, err))
		return false;
	ok = tail->offset == tail->extent.used_size ? append(fd, edits, tail, err)
						    : overwrite(fd, edits, tail, err);
	return d2c_restore_privileges(fd, &privileges, ok ? err : &later) && ok;
}

bool d2c_write_in_place(int fd, const struct d2c_edits *edits, struct d2c_error *err)
{
	struct d2c_tail tail;
	bool ok = d2c_build_tail(edits, &tail, err) &&
		  (is_written(edits->object->image, &tail) || write_tail(fd, edits, &tail, err));

	d2c_buffer_free(&tail.bytes);
	return ok;
}
