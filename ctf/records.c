#include "ctf/records.h"

#include "support/cursor.h"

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
		word = d2c_take32(cursor);
		type.size = size;
		type.encoding = word >> 24;
		type.bit_offset = word >> 16 & 0xff;
		type.bits = word & 0xffff;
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
			return d2c_fail_at(err, D2C_CTF_BODY, offset,
					   "a function runs past the end of its section");
		if (function.kind != D2C_CTF_FUNCTION && (function.kind || function.item_count))
			return d2c_fail_at(err, D2C_CTF_BODY, offset,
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
			return d2c_fail_at(err, D2C_CTF_BODY, offset,
					   "a type runs past the end of its section");
		if (type.kind >= D2C_CTF_KIND_COUNT)
			return d2c_fail_at(err, D2C_CTF_BODY, offset, "a type of unknown kind %u",
					   type.kind);
		if (++view->type_count == view->layout.child_bit)
			return d2c_fail_at(err, D2C_CTF_BODY, offset,
					   "more types than version %u has ids for",
					   view->header.version);
		if (!D2C_PUSH(&view->type_offsets, offset))
			return d2c_fail_memory(err);
		view->item_count += type.item_count;
	}
	return true;
}

bool d2c_ctf_index_records(struct d2c_ctf_view *view, struct d2c_error *err)
{
	return index_functions(view, err) && index_types(view, err);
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
