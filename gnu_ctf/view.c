#include "gnu_ctf/view.h"

#include "format/ctf_family/body.h"
#include "gnu_ctf/archive.h"
#include "support/cursor.h"

#include <inttypes.h>
#include <stdlib.h>

#define TYPES "GNU CTF types"

static size_t item_size(const struct d2c_ctf_type *type)
{
	if (type->kind == D2C_CTF_FUNCTION)
		return 4;
	if (type->kind == D2C_CTF_ENUM)
		return 8;
	return type->size < D2C_GNU_LONG_MEMBERS ? 12 : 16;
}

static struct d2c_ctf_type take_type(struct d2c_cursor *cursor)
{
	uint32_t name = d2c_take32(cursor), info = d2c_take32(cursor), word = d2c_take32(cursor);
	struct d2c_ctf_type type = { .kind = info >> D2C_GNU_KIND_SHIFT,
				     .is_root = info & D2C_GNU_ROOT,
				     .name = name };
	uint64_t size = word;

	if (word == D2C_GNU_LONG_SIZE) {
		size = (uint64_t)d2c_take32(cursor) << 32;
		size |= d2c_take32(cursor);
	}
	if (type.kind == D2C_CTF_INTEGER || type.kind == D2C_CTF_FLOAT) {
		type.size = size;
		d2c_ctf_unpack_encoding(&type, d2c_take32(cursor));
	} else if (type.kind == D2C_CTF_SLICE) {
		type.size = size;
		type.ref = d2c_take32(cursor);
		type.bit_offset = d2c_take16(cursor);
		type.bits = d2c_take16(cursor);
	} else if (type.kind == D2C_CTF_ARRAY) {
		type.ref = d2c_take32(cursor);
		type.index_type = d2c_take32(cursor);
		type.element_count = d2c_take32(cursor);
	} else if (type.kind == D2C_CTF_FUNCTION) {
		type.ref = word;
		type.item_count = info & D2C_GNU_MAX_COUNT;
		type.items = d2c_take(cursor, d2c_align_up(type.item_count, 2) * item_size(&type));
	} else if (type.kind >= D2C_CTF_STRUCT && type.kind <= D2C_CTF_ENUM) {
		type.size = size;
		type.item_count = info & D2C_GNU_MAX_COUNT;
		type.items = d2c_take(cursor, (uint64_t)type.item_count * item_size(&type));
	} else if (type.kind != D2C_CTF_UNKNOWN) {
		type.ref = word;
	}
	return type;
}

struct d2c_ctf_type d2c_gnu_type_at(const struct d2c_gnu_dictionary *dictionary, uint32_t index)
{
	struct d2c_cursor cursor =
		d2c_cursor_at(dictionary->parts[D2C_GNU_TYPES], dictionary->type_offsets.at[index],
			      dictionary->big_endian);

	return take_type(&cursor);
}

struct d2c_ctf_item d2c_gnu_item_at(const struct d2c_gnu_dictionary *dictionary,
				    const struct d2c_ctf_type *type, uint32_t index)
{
	size_t size = item_size(type);
	uint32_t words[4] = { 0 };

	for (size_t i = 0; i < size / 4; i++)
		words[i] = d2c_load32(type->items + index * size + 4 * i, dictionary->big_endian);
	if (type->kind == D2C_CTF_FUNCTION)
		return (struct d2c_ctf_item){ .type = words[0] };
	if (type->kind == D2C_CTF_ENUM)
		return (struct d2c_ctf_item){ words[0], 0, (uint64_t)(int64_t)(int32_t)words[1] };
	return (struct d2c_ctf_item){ words[0], words[2],
				      size == 12 ? words[1] : (uint64_t)words[1] << 32 | words[3] };
}

const char *d2c_gnu_string(const struct d2c_gnu_dictionary *dictionary, uint32_t reference)
{
	if (reference & D2C_GNU_EXTERNAL)
		return d2c_string_at(dictionary->symbols->table.strings,
				     reference & ~D2C_GNU_EXTERNAL);
	return reference ? d2c_string_at(dictionary->parts[D2C_GNU_STRINGS], reference) : "";
}

static uint32_t word_at(const struct d2c_gnu_dictionary *dictionary, enum d2c_gnu_part part,
			size_t index)
{
	return d2c_load32(dictionary->parts[part].data + 4 * index, dictionary->big_endian);
}

static enum d2c_gnu_part index_of(enum d2c_gnu_part part)
{
	return part == D2C_GNU_OBJECTS ? D2C_GNU_OBJECT_INDEX : D2C_GNU_FUNCTION_INDEX;
}

bool d2c_gnu_is_positional(const struct d2c_gnu_dictionary *dictionary, enum d2c_gnu_part part)
{
	return part != D2C_GNU_VARIABLES && !dictionary->parts[index_of(part)].size;
}

uint32_t d2c_gnu_entry_count(const struct d2c_gnu_dictionary *dictionary, enum d2c_gnu_part part)
{
	/* Without the flag they are in an older form, which libctf passes over too. */
	if (part == D2C_GNU_FUNCTIONS && !(dictionary->flags & D2C_GNU_FUNCTIONS_ARE_IDS))
		return 0;
	return (uint32_t)dictionary->parts[part].size / (part == D2C_GNU_VARIABLES ? 8 : 4);
}

struct d2c_gnu_entry d2c_gnu_entry_at(const struct d2c_gnu_dictionary *dictionary,
				      enum d2c_gnu_part part, uint32_t index)
{
	const struct d2c_gnu_symbols *symbols = dictionary->symbols;
	bool is_function = part == D2C_GNU_FUNCTIONS;
	const char *name = NULL;

	if (part == D2C_GNU_VARIABLES)
		return (struct d2c_gnu_entry){
			d2c_gnu_string(dictionary, word_at(dictionary, part, 2 * (size_t)index)),
			word_at(dictionary, part, 2 * (size_t)index + 1)
		};
	if (!d2c_gnu_is_positional(dictionary, part))
		name = d2c_gnu_string(dictionary, word_at(dictionary, index_of(part), index));
	else if (index < symbols->by_position[is_function].count)
		name = d2c_symtab_get(&symbols->table, symbols->by_position[is_function].at[index])
			       .name;
	return (struct d2c_gnu_entry){ name, word_at(dictionary, part, index) };
}

bool d2c_is_gnu_ctf(struct d2c_bytes bytes)
{
	return d2c_has_magic(bytes, D2C_GNU_MAGIC) || d2c_is_gnu_archive(bytes);
}

struct header {
	uint32_t parent_name, unit;
	uint64_t starts[D2C_GNU_PART_COUNT + 1]; /* of each part, and then the end */
};

static bool read_header(struct d2c_gnu_dictionary *dictionary, struct d2c_bytes bytes,
			struct header *header, struct d2c_error *err)
{
	struct d2c_cursor cursor;
	unsigned version;

	if (!d2c_has_magic(bytes, D2C_GNU_MAGIC))
		return d2c_fail(err, "not GNU CTF: the magic number is missing");
	dictionary->big_endian = d2c_load16(bytes.data, true) == D2C_GNU_MAGIC;
	cursor = d2c_cursor_at(bytes, 2, dictionary->big_endian);
	version = d2c_take8(&cursor);
	dictionary->flags = d2c_take8(&cursor);
	d2c_take32(&cursor); /* the parent's label, which nothing uses */
	header->parent_name = d2c_take32(&cursor);
	header->unit = d2c_take32(&cursor);
	for (size_t i = 0; i < D2C_COUNT_OF(header->starts); i++)
		header->starts[i] = d2c_take32(&cursor);
	header->starts[D2C_GNU_PART_COUNT] += header->starts[D2C_GNU_STRINGS];
	if (cursor.overrun)
		return d2c_fail(err, "the GNU CTF header is truncated");
	if (version != D2C_GNU_VERSION_BYTE)
		return d2c_fail(err, "GNU CTF with version byte %u is not supported, only with %d",
				version, D2C_GNU_VERSION_BYTE);
	if (dictionary->flags & ~D2C_GNU_KNOWN_FLAGS)
		return d2c_fail(err, "the GNU CTF header has unknown flags: 0x%x",
				dictionary->flags);
	for (size_t i = 0; i < D2C_GNU_PART_COUNT; i++)
		if (header->starts[i] > header->starts[i + 1] || header->starts[i] % 4)
			return d2c_fail(
				err, "the GNU CTF header's offsets are misaligned or out of order");
	return header->starts[D2C_GNU_PART_COUNT] <= D2C_GNU_MAX_SIZE ||
	       d2c_fail(err, "the GNU CTF header claims more than the limit of 1 GiB");
}

static bool find_parts(struct d2c_gnu_dictionary *dictionary, struct d2c_bytes stored,
		       const struct header *header, struct d2c_error *err)
{
	struct d2c_ctf_body body;
	bool ok = d2c_ctf_find_body("GNU CTF", stored, header->starts[D2C_GNU_PART_COUNT],
				    dictionary->flags & D2C_GNU_COMPRESSED, &body, err);

	dictionary->inflated = body.inflated;
	if (!ok)
		return false;
	for (size_t i = 0; i < D2C_GNU_PART_COUNT; i++)
		dictionary->parts[i] =
			(struct d2c_bytes){ body.bytes.data + header->starts[i],
					    header->starts[i + 1] - header->starts[i] };
	/* lld and gold only join the sections, and libctf would then show the first unit alone. */
	return !d2c_is_gnu_ctf(body.rest) ||
	       d2c_fail(err, "a linker has joined several GNU CTF dictionaries; convert the linked "
			     "file, or link with GNU ld");
}

static bool check_parts(const struct d2c_gnu_dictionary *dictionary, struct d2c_error *err)
{
	struct d2c_bytes strings = dictionary->parts[D2C_GNU_STRINGS];

	if (strings.size && (strings.data[0] || strings.data[strings.size - 1]))
		return d2c_fail(err, "the GNU CTF strings do not start and end with a NUL");
	for (enum d2c_gnu_part part = D2C_GNU_OBJECTS; part <= D2C_GNU_FUNCTIONS; part++)
		if (!d2c_gnu_is_positional(dictionary, part) &&
		    dictionary->parts[index_of(part)].size != dictionary->parts[part].size)
			return d2c_fail(err, "a GNU CTF index is not as long as what it indexes");
	return dictionary->parts[D2C_GNU_VARIABLES].size % 8 == 0 ||
	       d2c_fail(err, "the last GNU CTF variable is truncated");
}

static bool index_types(struct d2c_gnu_dictionary *dictionary, struct d2c_error *err)
{
	struct d2c_bytes types = dictionary->parts[D2C_GNU_TYPES];
	struct d2c_cursor cursor = d2c_cursor_at(types, 0, dictionary->big_endian);

	while (d2c_cursor_left(&cursor)) {
		uint32_t offset = (uint32_t)(cursor.at - types.data);
		struct d2c_ctf_type type = take_type(&cursor);

		if (cursor.overrun)
			return d2c_fail_at(err, TYPES, offset, "a type runs past the end");
		if (type.kind > D2C_CTF_SLICE)
			return d2c_fail_at(err, TYPES, offset, "a type of unknown kind %u",
					   type.kind);
		if (!D2C_PUSH(&dictionary->type_offsets, offset))
			return d2c_fail_memory(err);
		dictionary->type_count++;
		dictionary->item_count += type.item_count;
	}
	return true;
}

static bool open_symbols(struct d2c_gnu_view *view, struct d2c_gnu_dictionary *dictionary,
			 const struct d2c_object *object, struct d2c_error *err)
{
	bool is_dynamic = dictionary->flags & D2C_GNU_DYNAMIC;
	struct d2c_gnu_symbols *symbols = &view->symbols[is_dynamic];

	dictionary->symbols = symbols;
	if (!object || symbols->table.object)
		return true;
	if (!d2c_symtab_open(
		    object,
		    d2c_object_section_of_type(object, is_dynamic ? SHT_DYNSYM : SHT_SYMTAB),
		    &symbols->table, err))
		return false;
	for (uint32_t i = 1; i < symbols->table.count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(&symbols->table, i);

		if (d2c_has_slot(&symbol) &&
		    !D2C_PUSH(&symbols->by_position[symbol.type == STT_FUNC], i))
			return d2c_fail_memory(err);
	}
	return true;
}

static bool open_dictionary(struct d2c_gnu_view *view, struct d2c_archived member,
			    const struct d2c_object *object, struct d2c_error *err)
{
	struct d2c_gnu_dictionary *dictionary = &view->dictionaries[view->count++];
	struct d2c_bytes bytes = member.bytes;
	struct header header;

	dictionary->member = member.name;
	if (!read_header(dictionary, bytes, &header, err) ||
	    !find_parts(dictionary,
			(struct d2c_bytes){ bytes.data + D2C_GNU_HEADER_SIZE,
					    bytes.size - D2C_GNU_HEADER_SIZE },
			&header, err) ||
	    !check_parts(dictionary, err) || !index_types(dictionary, err) ||
	    !open_symbols(view, dictionary, object, err))
		return false;
	if (dictionary->big_endian != view->dictionaries->big_endian)
		return d2c_fail(err, "it has another byte order than the rest");
	dictionary->unit = d2c_gnu_string(dictionary, header.unit);
	if (header.parent_name)
		dictionary->parent_name = d2c_gnu_string(dictionary, header.parent_name);
	if (!dictionary->unit || (header.parent_name && !dictionary->parent_name))
		return d2c_fail(
			err, "the name of the GNU CTF's unit or parent lies outside the strings");
	dictionary->first_id = 1 + (header.parent_name ? D2C_GNU_CHILD : 0);
	dictionary->types_before = view->type_count;
	view->type_count += dictionary->type_count;
	view->size += header.starts[D2C_GNU_PART_COUNT];
	return view->size <= D2C_GNU_MAX_SIZE ||
	       d2c_fail(err, "the archive's dictionaries are over the limit of 1 GiB");
}

static bool is_child(struct d2c_bytes bytes)
{
	enum {
		PARENT_NAME_AT = 8
	};

	return bytes.size >= D2C_GNU_HEADER_SIZE && d2c_load32(bytes.data + PARENT_NAME_AT, false);
}

static int by_member(const void *name, const void *dictionary)
{
	return strcmp(name, ((const struct d2c_gnu_dictionary *)dictionary)->member);
}

/* The parents are the first `parents` dictionaries, in the order of their names. */
static bool find_parent(struct d2c_gnu_view *view, size_t parents, struct d2c_error *err)
{
	struct d2c_gnu_dictionary *child = &view->dictionaries[view->count - 1];

	child->parent =
		bsearch(child->parent_name, view->dictionaries, parents, sizeof(*child), by_member);
	return child->parent ||
	       d2c_fail(err, "the archive lacks its parent, '%s'", child->parent_name);
}

static bool open_members(struct d2c_gnu_view *view, const d2c_gnu_members *members,
			 const struct d2c_object *object, struct d2c_error *err)
{
	for (unsigned children = 0; children < 2; children++) {
		size_t parents = view->count;

		for (size_t i = 0; i < members->count; i++) {
			struct d2c_archived member = members->at[i];

			if (i && strcmp(members->at[i - 1].name, member.name) > 0)
				return d2c_fail(
					err, "the members of the GNU CTF archive are not sorted");
			if (is_child(member.bytes) == children &&
			    (!open_dictionary(view, member, object, err) ||
			     (children && !find_parent(view, parents, err))))
				return d2c_fail_within(err, "member %.200s", member.name);
		}
	}
	return true;
}

bool d2c_gnu_view_open(struct d2c_gnu_view *view, struct d2c_bytes bytes,
		       const struct d2c_object *object, struct d2c_error *err)
{
	d2c_gnu_members members = { 0 };
	bool ok;

	*view = (struct d2c_gnu_view){ .is_archive = d2c_is_gnu_archive(bytes) };
	ok = !view->is_archive || d2c_gnu_list_archive(bytes, &members, err);
	view->is_ilp32 = ok && view->is_archive &&
			 d2c_load64(bytes.data + D2C_GNU_MODEL_AT, false) == D2C_GNU_ILP32;
	if (ok)
		view->dictionaries = calloc(members.count + 1, sizeof(*view->dictionaries));
	ok = ok && (view->dictionaries || d2c_fail_memory(err)) &&
	     (view->is_archive ? open_members(view, &members, object, err)
			       : open_dictionary(view, (struct d2c_archived){ .bytes = bytes },
						 object, err));
	free(members.at);
	return ok;
}

void d2c_gnu_view_close(struct d2c_gnu_view *view)
{
	for (size_t i = 0; i < view->count; i++) {
		free(view->dictionaries[i].type_offsets.at);
		free(view->dictionaries[i].inflated);
	}
	for (size_t i = 0; i < D2C_COUNT_OF(view->symbols); i++) {
		free(view->symbols[i].by_position[0].at);
		free(view->symbols[i].by_position[1].at);
	}
	free(view->dictionaries);
	*view = (struct d2c_gnu_view){ 0 };
}
