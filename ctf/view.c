#include "ctf/view.h"

#include "format/ctf_family/body.h"
#include "graph/integers.h"
#include "object/data_model.h"
#include "support/cursor.h"

#include <inttypes.h>
#include <stdlib.h>

#define GNU_CTF_MAGIC 0xdff2
/* Errors count their offsets from the end of the header, as the header itself does. */
#define BODY "CTF body"

static struct d2c_cursor cursor_between(const struct d2c_ctf_view *view, uint64_t start,
					uint32_t end)
{
	return d2c_cursor_at((struct d2c_bytes){ view->body.data, end }, start, view->big_endian);
}

static uint32_t take_word(const struct d2c_ctf_view *view, struct d2c_cursor *cursor)
{
	return view->layout.word_size == 2 ? d2c_take16(cursor) : d2c_take32(cursor);
}

static uint64_t take_halves(struct d2c_cursor *cursor)
{
	uint64_t high = d2c_take32(cursor);

	return high << 32 | d2c_take32(cursor);
}

static size_t item_size(const struct d2c_ctf_view *view, const struct d2c_ctf_type *type)
{
	if (type->kind == D2C_CTF_FUNCTION)
		return view->layout.word_size;
	if (type->kind == D2C_CTF_ENUM)
		return 8;
	return type->size < view->layout.long_members ? 4U + 2U * view->layout.word_size : 16;
}

static struct d2c_ctf_type take_info(const struct d2c_ctf_view *view, struct d2c_cursor *cursor)
{
	uint32_t info = take_word(view, cursor);

	return (struct d2c_ctf_type){ .kind = info >> view->layout.kind_shift,
				      .is_root = info & view->layout.root_bit,
				      .item_count = info & view->layout.max_count };
}

static void take_items(const struct d2c_ctf_view *view, struct d2c_cursor *cursor,
		       struct d2c_ctf_type *type)
{
	type->items = d2c_take(cursor, (uint64_t)type->item_count * item_size(view, type));
}

static struct d2c_ctf_type take_function(const struct d2c_ctf_view *view, struct d2c_cursor *cursor)
{
	struct d2c_ctf_type function = take_info(view, cursor);

	if (function.kind == D2C_CTF_FUNCTION) {
		function.ref = take_word(view, cursor);
		take_items(view, cursor, &function);
	}
	return function;
}

static struct d2c_ctf_type take_type(const struct d2c_ctf_view *view, struct d2c_cursor *cursor)
{
	uint32_t name = d2c_take32(cursor);
	struct d2c_ctf_type type = take_info(view, cursor);
	uint32_t word = take_word(view, cursor);
	/* Real readers look for the mark whatever the kind. */
	uint64_t size = word == view->layout.long_size ? take_halves(cursor) : word;

	type.name = name;
	switch (type.kind) {
	case D2C_CTF_STRUCT:
	case D2C_CTF_UNION:
	case D2C_CTF_ENUM:
		type.size = size;
		take_items(view, cursor, &type);
		return type;
	case D2C_CTF_FUNCTION:
		type.ref = word;
		take_items(view, cursor, &type);
		d2c_take(cursor, type.item_count * view->layout.word_size % 4);
		return type;
	case D2C_CTF_INTEGER:
	case D2C_CTF_FLOAT:
		type.size = size;
		d2c_ctf_unpack_encoding(&type, d2c_take32(cursor));
		break;
	case D2C_CTF_ARRAY:
		type.ref = take_word(view, cursor);
		type.index_type = take_word(view, cursor);
		type.element_count = d2c_take32(cursor);
		break;
	case D2C_CTF_UNKNOWN:
		break;
	default:
		type.ref = word;
	}
	type.item_count = 0; /* FreeBSD stores 1 for some of these kinds */
	return type;
}

static bool index_functions(struct d2c_ctf_view *view, struct d2c_error *err)
{
	struct d2c_cursor cursor = cursor_between(view, view->header.functions, view->header.types);

	while (d2c_cursor_left(&cursor)) {
		uint32_t offset = (uint32_t)(cursor.at - view->body.data);
		struct d2c_ctf_type function = take_function(view, &cursor);

		if (cursor.overrun)
			return d2c_fail_at(err, BODY, offset,
					   "a function runs past the end of its section");
		if (function.kind != D2C_CTF_FUNCTION && (function.kind || function.item_count))
			return d2c_fail_at(err, BODY, offset,
					   "an entry of kind %u among the functions",
					   function.kind);
		if (!D2C_PUSH(&view->function_offsets, offset))
			return d2c_fail_memory(err);
		view->function_count++;
		view->item_count += function.item_count;
	}
	return true;
}

static bool index_types(struct d2c_ctf_view *view, struct d2c_error *err)
{
	struct d2c_cursor cursor = cursor_between(view, view->header.types, view->header.strings);

	while (d2c_cursor_left(&cursor)) {
		uint32_t offset = (uint32_t)(cursor.at - view->body.data);
		struct d2c_ctf_type type = take_type(view, &cursor);

		if (cursor.overrun)
			return d2c_fail_at(err, BODY, offset,
					   "a type runs past the end of its section");
		if (type.kind >= D2C_CTF_KIND_COUNT)
			return d2c_fail_at(err, BODY, offset, "a type of unknown kind %u",
					   type.kind);
		if (++view->type_count == view->layout.child_bit)
			return d2c_fail_at(err, BODY, offset,
					   "more types than version %u has ids for",
					   view->header.version);
		if (!D2C_PUSH(&view->type_offsets, offset))
			return d2c_fail_memory(err);
		view->item_count += type.item_count;
	}
	return true;
}

struct d2c_ctf_label d2c_ctf_label_at(const struct d2c_ctf_view *view, uint32_t index)
{
	struct d2c_cursor cursor =
		cursor_between(view, view->header.labels + (uint64_t)index * D2C_CTF_LABEL_SIZE,
			       view->header.objects);
	const char *name = d2c_ctf_string(view, d2c_take32(&cursor));

	return (struct d2c_ctf_label){ name, d2c_take32(&cursor) };
}

uint32_t d2c_ctf_object_at(const struct d2c_ctf_view *view, uint32_t index)
{
	struct d2c_cursor cursor = cursor_between(
		view, view->header.objects + (uint64_t)index * view->layout.word_size,
		view->header.functions);

	return take_word(view, &cursor);
}

struct d2c_ctf_type d2c_ctf_function_at(const struct d2c_ctf_view *view, uint32_t index)
{
	struct d2c_cursor cursor =
		cursor_between(view, view->function_offsets.at[index], view->header.types);

	return take_function(view, &cursor);
}

struct d2c_ctf_type d2c_ctf_type_at(const struct d2c_ctf_view *view, uint32_t index)
{
	struct d2c_cursor cursor =
		cursor_between(view, view->type_offsets.at[index], view->header.strings);

	return take_type(view, &cursor);
}

struct d2c_ctf_item d2c_ctf_item_at(const struct d2c_ctf_view *view,
				    const struct d2c_ctf_type *type, uint32_t index)
{
	size_t size = item_size(view, type);
	struct d2c_cursor cursor = d2c_cursor_at(
		(struct d2c_bytes){ type->items + index * size, size }, 0, view->big_endian);
	struct d2c_ctf_item item = { 0 };

	if (type->kind != D2C_CTF_FUNCTION)
		item.name = d2c_take32(&cursor);
	if (type->kind == D2C_CTF_ENUM) {
		item.value = (uint64_t)(int64_t)(int32_t)d2c_take32(&cursor);
		return item;
	}
	item.type = take_word(view, &cursor);
	if (type->kind == D2C_CTF_FUNCTION)
		return item;
	if (type->size < view->layout.long_members) {
		item.value = take_word(view, &cursor);
	} else {
		d2c_take(&cursor, 4U - view->layout.word_size);
		item.value = take_halves(&cursor);
	}
	return item;
}

bool d2c_is_ctf(struct d2c_bytes bytes)
{
	return d2c_has_magic(bytes, D2C_CTF_MAGIC);
}

static bool check_offsets(const struct d2c_ctf_header *header, unsigned word_size,
			  struct d2c_error *err)
{
	if (header->labels > header->objects || header->objects > header->functions ||
	    header->functions > header->types || header->types > header->strings)
		return d2c_fail(err, "the CTF header's offsets are out of order");
	if (header->labels % 4 || header->types % 4 || header->functions % word_size ||
	    (header->objects - header->labels) % D2C_CTF_LABEL_SIZE)
		return d2c_fail(err, "the CTF header's offsets are misaligned");
	if ((uint64_t)header->strings + header->strings_size > D2C_CTF_MAX_SIZE)
		return d2c_fail(err, "the CTF header claims more than the limit of 1 GiB");
	return true;
}

static bool read_header(struct d2c_ctf_view *view, struct d2c_bytes bytes, struct d2c_error *err)
{
	struct d2c_ctf_header *header = &view->header;
	uint32_t *const words[] = { &header->parent_label, &header->parent_name, &header->labels,
				    &header->objects,	   &header->functions,	 &header->types,
				    &header->strings,	   &header->strings_size };
	struct d2c_cursor cursor;

	if (d2c_has_magic(bytes, GNU_CTF_MAGIC))
		return d2c_fail(err, "this is GNU's CTF, another format; objdump --ctf reads it");
	if (!d2c_is_ctf(bytes))
		return d2c_fail(err, "not CTF: the magic number is missing");
	view->big_endian = d2c_load16(bytes.data, true) == D2C_CTF_MAGIC;
	cursor = d2c_cursor_at(bytes, 2, view->big_endian);
	header->version = d2c_take8(&cursor);
	header->flags = d2c_take8(&cursor);
	for (size_t i = 0; i < D2C_COUNT_OF(words); i++)
		*words[i] = d2c_take32(&cursor);
	if (cursor.overrun)
		return d2c_fail(err, "the CTF header is truncated");
	if (header->version != 2 && header->version != 3)
		return d2c_fail(err, "CTF version %u is not supported, only 2 and 3",
				header->version);
	view->stored_header = bytes.data;
	view->layout = d2c_ctf_layout(header->version);
	view->is_child = header->parent_name || header->parent_label;
	view->first_id = 1 + (view->is_child ? view->layout.child_bit : 0);
	return check_offsets(header, view->layout.word_size, err);
}

static bool find_body(struct d2c_ctf_view *view, struct d2c_bytes bytes, struct d2c_error *err)
{
	struct d2c_bytes stored = { bytes.data + D2C_CTF_HEADER_SIZE,
				    bytes.size - D2C_CTF_HEADER_SIZE };
	struct d2c_ctf_body body;
	bool ok = d2c_ctf_find_body("CTF", stored,
				    (size_t)view->header.strings + view->header.strings_size,
				    view->header.flags & D2C_CTF_COMPRESSED, &body, err);

	view->inflated = body.inflated;
	if (!ok)
		return false;
	view->body = body.bytes;
	view->strings = (struct d2c_bytes){ view->body.data + view->header.strings,
					    view->header.strings_size };
	if (view->strings.size &&
	    (view->strings.data[0] || view->strings.data[view->strings.size - 1]))
		return d2c_fail(err, "the CTF strings do not start and end with a NUL");
	/* Reading only the first of several would give its types to the wrong symbols. */
	return !d2c_is_ctf(body.rest) ||
	       d2c_fail(err, "a linker has joined several CTF containers; convert the linked file, "
			     "or merge its objects with dwarf2ctf-ctfmerge");
}

static bool read_labels(struct d2c_ctf_view *view, struct d2c_error *err)
{
	view->parent_name = d2c_ctf_string(view, view->header.parent_name);
	view->parent_label = d2c_ctf_string(view, view->header.parent_label);
	if (!view->parent_name || !view->parent_label)
		return d2c_fail(err,
				"the name or label of the CTF's parent lies outside the strings");
	view->label = "";
	view->label_count = (view->header.objects - view->header.labels) / D2C_CTF_LABEL_SIZE;
	for (uint32_t i = 0; i < view->label_count; i++) {
		view->label = d2c_ctf_label_at(view, i).name;
		if (!view->label)
			return d2c_fail(err, "the name of a CTF label lies outside the strings");
	}
	return true;
}

static bool open_symtab(struct d2c_ctf_view *view, const struct d2c_object *object,
			struct d2c_error *err)
{
	const struct d2c_section *table =
		d2c_object_section_at(object, d2c_object_section(object, D2C_CTF_SECTION)->link);

	if (!table || (table->type != SHT_SYMTAB && table->type != SHT_DYNSYM))
		table = d2c_object_symbol_section(object);
	return d2c_symtab_open(object, table, &view->symtab, err);
}

bool d2c_ctf_view_open(struct d2c_ctf_view *view, struct d2c_bytes bytes,
		       const struct d2c_object *object, struct d2c_error *err)
{
	*view = (struct d2c_ctf_view){ 0 };
	if ((object && !open_symtab(view, object, err)) || !read_header(view, bytes, err) ||
	    !find_body(view, bytes, err))
		return false;
	view->object_count =
		(view->header.functions - view->header.objects) / view->layout.word_size;
	return read_labels(view, err) && index_functions(view, err) && index_types(view, err);
}

void d2c_ctf_view_close(struct d2c_ctf_view *view)
{
	free(view->function_offsets.at);
	free(view->type_offsets.at);
	free(view->inflated);
	*view = (struct d2c_ctf_view){ 0 };
}

const char *d2c_ctf_string(const struct d2c_ctf_view *view, uint32_t reference)
{
	if (reference & D2C_CTF_EXTERNAL_STRING)
		return d2c_string_at(view->symtab.strings, reference & ~D2C_CTF_EXTERNAL_STRING);
	return reference ? d2c_string_at(view->strings, reference) : "";
}

unsigned d2c_ctf_pointer_size(const struct d2c_ctf_view *view)
{
	unsigned size = 0;

	if (view->symtab.object)
		return d2c_object_pointer_size(view->symtab.object);
	for (uint32_t i = 0; i < view->type_count && size != 8; i++) {
		struct d2c_ctf_type type = d2c_ctf_type_at(view, i);
		const char *name = d2c_ctf_string(view, type.name);

		if (type.kind == D2C_CTF_INTEGER && type.bits == 8 * type.size && name)
			size = d2c_pointer_size_beside(name, type.size, size);
	}
	return size ? size : 8;
}

void d2c_ctf_put_uncompressed(const struct d2c_ctf_view *view, struct d2c_buffer *out)
{
	size_t start = out->size;

	d2c_put_bytes(out, view->stored_header, D2C_CTF_HEADER_SIZE);
	d2c_put_bytes(out, view->body.data, view->body.size);
	if (!out->failed)
		out->data[start + D2C_CTF_FLAGS_AT] &= ~D2C_CTF_COMPRESSED;
}

static bool ends_in_padding(const struct d2c_ctf_view *view)
{
	return view->layout.word_size == 2 && view->function_count &&
	       d2c_ctf_function_at(view, view->function_count - 1).kind == D2C_CTF_UNKNOWN;
}

static uint32_t count_functions(const d2c_slots *slots)
{
	uint32_t functions = 0;

	for (size_t i = 0; i < slots->count; i++)
		functions += slots->at[i].is_function;
	return functions;
}

static bool has_more_than(const struct d2c_ctf_view *view, size_t objects, size_t functions)
{
	return view->object_count > objects ||
	       view->function_count > functions + ends_in_padding(view);
}

bool d2c_ctf_has_spare_entries(const struct d2c_ctf_view *view, const d2c_slots *slots)
{
	uint32_t functions = count_functions(slots);

	return has_more_than(view, slots->count - functions, functions);
}

bool d2c_ctf_check_symbols(const struct d2c_ctf_view *view, struct d2c_error *err)
{
	uint32_t functions = 0, objects = 0;

	if (!view->symtab.object || (!view->object_count && !view->function_count))
		return true;
	for (uint32_t i = 1; i < view->symtab.count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(&view->symtab, i);

		if (d2c_has_slot(&symbol))
			++*(symbol.type == STT_FUNC ? &functions : &objects);
	}
	if (view->object_count >= objects && view->function_count >= functions &&
	    !has_more_than(view, objects, functions))
		return true;
	return d2c_fail(err,
			"the CTF describes %" PRIu32 " objects and %" PRIu32
			" functions, but %s has %" PRIu32 " and %" PRIu32
			": the symbols have changed, as by strip; convert the file again",
			view->object_count, view->function_count,
			view->symtab.section ? view->symtab.section->name : "the file", objects,
			functions);
}

static bool has_label(const struct d2c_ctf_view *view, const char *name)
{
	for (uint32_t i = 0; i < view->label_count; i++)
		if (strcmp(d2c_ctf_label_at(view, i).name, name) == 0)
			return true;
	return false;
}

bool d2c_ctf_check_parent(const struct d2c_ctf_view *child, const struct d2c_ctf_view *parent,
			  struct d2c_error *err)
{
	const struct d2c_object *ours = child->symtab.object, *theirs = parent->symtab.object;

	if (ours && theirs && ours->is_64_bit != theirs->is_64_bit)
		return d2c_fail(err, "the parent has another word size");
	if (parent->header.version != child->header.version)
		return d2c_fail(err, "the CTF is version %u, but the parent's is version %u",
				child->header.version, parent->header.version);
	if (*child->parent_label && !has_label(parent, child->parent_label))
		return d2c_fail_as(
			err, D2C_ERROR_WRONG_PARENT,
			"wrong parent: the CTF wants '%s' with label '%s', but this one's "
			"label is '%s'",
			child->parent_name, child->parent_label, parent->label);
	return true;
}
