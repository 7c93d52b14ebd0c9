#include "btf/view.h"

#include "graph/sites.h"
#include "support/array.h"
#include "support/prefetch.h"

#include <stdlib.h>

enum {
	READ_AHEAD = 2048,
};

static const struct {
	const char *name;
	struct d2c_btf_layout layout;
	bool names_items; /* each starts with a string offset */
} kinds[D2C_BTF_KIND_COUNT] = {
	[D2C_BTF_UNKNOWN] = { .name = "UNKNOWN" },
	[D2C_BTF_INT] = { .name = "INT", { 1, 0 } },
	[D2C_BTF_PTR] = { .name = "PTR" },
	[D2C_BTF_ARRAY] = { .name = "ARRAY", { 3, 0 } },
	[D2C_BTF_STRUCT] = { .name = "STRUCT", { 0, 3 }, true },
	[D2C_BTF_UNION] = { .name = "UNION", { 0, 3 }, true },
	[D2C_BTF_ENUM] = { .name = "ENUM", { 0, 2 }, true },
	[D2C_BTF_FWD] = { .name = "FWD" },
	[D2C_BTF_TYPEDEF] = { .name = "TYPEDEF" },
	[D2C_BTF_VOLATILE] = { .name = "VOLATILE" },
	[D2C_BTF_CONST] = { .name = "CONST" },
	[D2C_BTF_RESTRICT] = { .name = "RESTRICT" },
	[D2C_BTF_FUNC] = { .name = "FUNC" },
	[D2C_BTF_FUNC_PROTO] = { .name = "FUNC_PROTO", { 0, 2 }, true },
	[D2C_BTF_VAR] = { .name = "VAR", { 1, 0 } },
	[D2C_BTF_DATASEC] = { .name = "DATASEC", { 0, 3 } },
	[D2C_BTF_FLOAT] = { .name = "FLOAT" },
	[D2C_BTF_DECL_TAG] = { .name = "DECL_TAG", { 1, 0 } },
	[D2C_BTF_TYPE_TAG] = { .name = "TYPE_TAG" },
	[D2C_BTF_ENUM64] = { .name = "ENUM64", { 0, 3 }, true },
	[D2C_BTF_LOC_PARAM] = { .name = "LOC_PARAM", { 1, 1 } },
	[D2C_BTF_LOC_PROTO] = { .name = "LOC_PROTO", { 0, 1 } },
	[D2C_BTF_LOCSEC] = { .name = "LOCSEC", { 0, 3 } },
};

static unsigned known_or_none(unsigned kind)
{
	return kind < D2C_BTF_KIND_COUNT ? kind : D2C_BTF_UNKNOWN;
}

const char *d2c_btf_kind_name(unsigned kind)
{
	return kinds[known_or_none(kind)].name;
}

struct d2c_btf_layout d2c_btf_layout_of(enum d2c_btf_kind kind)
{
	return kinds[kind].layout;
}

static uint32_t count_items(unsigned kind, uint32_t vlen)
{
	if (kind == D2C_BTF_LOCSEC)
		return D2C_ITEMS_PER_SITE * vlen;
	return kinds[known_or_none(kind)].layout.per_item ? vlen : kind == D2C_BTF_ARRAY;
}

uint32_t d2c_btf_item_count(const struct d2c_btf_record *record)
{
	return count_items(record->kind, record->vlen);
}

bool d2c_btf_has_magic(struct d2c_bytes bytes)
{
	return d2c_has_magic(bytes, D2C_BTF_MAGIC);
}

static bool find_part(const struct d2c_btf_view *view, const char *what, uint32_t offset,
		      uint32_t size, struct d2c_bytes *part, struct d2c_error *err)
{
	uint64_t start = (uint64_t)view->header.hdr_len + offset;

	if (!d2c_in_bounds(start, size, view->bytes.size))
		return d2c_fail(err, "the BTF is truncated: its %s end past its %zu bytes", what,
				view->bytes.size);
	*part = (struct d2c_bytes){ view->bytes.data + start, size };
	return true;
}

static bool read_header(struct d2c_btf_view *view, struct d2c_error *err)
{
	const uint8_t *at = view->bytes.data;
	struct d2c_btf_header *header = &view->header;

	if (!d2c_btf_has_magic(view->bytes))
		return d2c_fail(err, "not BTF: the magic number is missing");
	if (view->bytes.size < D2C_BTF_HEADER_SIZE)
		return d2c_fail(err, "the BTF is truncated within its header");
	view->big_endian = d2c_load16(at, true) == D2C_BTF_MAGIC;
	*header = (struct d2c_btf_header){
		.version = at[2],
		.flags = at[3],
		.hdr_len = d2c_load32(at + 4, view->big_endian),
		.type_off = d2c_load32(at + 8, view->big_endian),
		.type_len = d2c_load32(at + 12, view->big_endian),
		.str_off = d2c_load32(at + 16, view->big_endian),
		.str_len = d2c_load32(at + 20, view->big_endian),
	};
	if (header->version != D2C_BTF_VERSION)
		return d2c_fail(err, "BTF version %u is not supported", header->version);
	if (header->hdr_len < D2C_BTF_HEADER_SIZE)
		return d2c_fail(err, "the BTF header claims to have only %u bytes",
				header->hdr_len);
	if (!find_part(view, "types", header->type_off, header->type_len, &view->types, err) ||
	    !find_part(view, "strings", header->str_off, header->str_len, &view->strings, err))
		return false;
	if (header->hdr_len < D2C_BTF_LAYOUT_HEADER_SIZE)
		return true;
	header->layout_off = d2c_load32(at + 24, view->big_endian);
	header->layout_len = d2c_load32(at + 28, view->big_endian);
	return !header->layout_len || find_part(view, "layouts of kinds", header->layout_off,
						header->layout_len, &view->layout, err);
}

/* Only a base has the empty string, which it holds first. */
static bool lacks_empty_string(const struct d2c_btf_view *view)
{
	return !view->strings.size || view->strings.data[0];
}

bool d2c_btf_is_split(struct d2c_bytes bytes)
{
	struct d2c_btf_view view = { .bytes = bytes };
	struct d2c_error ignored;

	return read_header(&view, &ignored) && lacks_empty_string(&view);
}

struct d2c_bytes d2c_btf_later_parts(struct d2c_bytes bytes)
{
	struct d2c_btf_view view = { .bytes = bytes };
	struct d2c_bytes rest = { 0 };
	struct d2c_error ignored;
	const uint8_t *at;

	if (!read_header(&view, &ignored))
		return rest;
	at = D2C_MAX(view.types.data + view.types.size, view.strings.data + view.strings.size);
	while (at < bytes.data + bytes.size && !*at)
		at++;
	rest = (struct d2c_bytes){ at, bytes.size - (size_t)(at - bytes.data) };
	return d2c_btf_has_magic(rest) ? rest : (struct d2c_bytes){ 0 };
}

static bool attach_base(struct d2c_btf_view *view, const struct d2c_btf_view *base,
			struct d2c_error *err)
{
	if (!base)
		return d2c_fail(err, "the BTF is split from a base; name that with --parent");
	if (base->big_endian != view->big_endian)
		return d2c_fail(err, "the BTF and its parent have different byte orders");
	view->base = base;
	if (!view->layout.size)
		view->layout = base->layout;
	view->first = d2c_btf_end(base);
	view->first_string = base->first_string + (uint32_t)base->strings.size;
	if (view->strings.size > UINT32_MAX - view->first_string)
		return d2c_fail(err, "the BTF and its parent have over 4 GiB of strings");
	return true;
}

/* False unless we know the kind, or the layout section describes it. */
static bool find_layout(const struct d2c_btf_view *view, unsigned kind,
			struct d2c_btf_layout *layout)
{
	const uint8_t *entry;

	if (kind < D2C_BTF_KIND_COUNT) {
		*layout = kinds[kind].layout;
		return kind != D2C_BTF_UNKNOWN;
	}
	if (kind >= view->layout.size / D2C_BTF_LAYOUT_ENTRY_SIZE)
		return false;
	entry = view->layout.data + (size_t)kind * D2C_BTF_LAYOUT_ENTRY_SIZE;
	*layout = (struct d2c_btf_layout){ entry[0] / 4, entry[1] / 4 };
	return entry[0] % 4 == 0 && entry[1] % 4 == 0;
}

/* What the walk needs of a kind. Each record waits for the one before, so it must be at hand. */
struct step {
	uint16_t fixed, per_item; /* in bytes; `fixed` is 0 for a kind without a layout */
	uint16_t fixed_items, items_per_item;
};

/* By the top byte of the info word. */
static void make_steps(const struct d2c_btf_view *view, struct step steps[UINT8_MAX + 1])
{
	for (uint32_t top = 0; top <= UINT8_MAX; top++) {
		unsigned kind = D2C_BTF_INFO_KIND(top << 24);
		struct d2c_btf_layout layout;

		steps[top] = (struct step){ 0 };
		if (find_layout(view, kind, &layout))
			steps[top] = (struct step){ D2C_BTF_HEAD_SIZE + 4 * layout.fixed,
						    4 * layout.per_item, count_items(kind, 0),
						    count_items(kind, 1) - count_items(kind, 0) };
	}
}

static bool index_records(struct d2c_btf_view *view, struct d2c_error *err)
{
	const struct d2c_bytes types = view->types;
	const bool big_endian = view->big_endian;
	const size_t top_byte = big_endian ? 4 : 7;
	size_t most = types.size / D2C_BTF_HEAD_SIZE + 1, at = 0;
	uint32_t *offsets = view->offsets = malloc(most * sizeof(*offsets));
	uint8_t *kind_of = view->kinds = malloc(most);
	uint32_t count = 0, item_count = 0;
	struct step steps[UINT8_MAX + 1];

	if (!offsets || !kind_of)
		return d2c_fail_memory(err);
	make_steps(view, steps);
	while (types.size - at >= D2C_BTF_HEAD_SIZE) {
		uint32_t info = d2c_load32(types.data + at + 4, big_endian);
		unsigned kind = D2C_BTF_INFO_KIND(info);
		uint32_t vlen = D2C_BTF_INFO_VLEN(info);
		const struct step *step = &steps[types.data[at + top_byte]];
		uint64_t size = step->fixed + (uint64_t)vlen * step->per_item;

		d2c_prefetch(types.data + D2C_MIN(at + READ_AHEAD, types.size));
		if (!step->fixed)
			return d2c_fail(err, "BTF type %u is of the unknown kind %u",
					view->first + count, kind);
		if (size > types.size - at)
			break;
		kind_of[count] = (uint8_t)kind;
		offsets[count++] = (uint32_t)at;
		item_count += step->fixed_items + vlen * step->items_per_item;
		at += size;
	}
	/* About half of the room is spare, and would lie in pages that are cleared all the same. */
	offsets = realloc(view->offsets, ((size_t)count + 1) * sizeof(*offsets));
	if (offsets)
		view->offsets = offsets;
	view->count = count;
	view->item_count = item_count;
	return at == types.size ||
	       d2c_fail(err, "BTF type %u runs past the end of the types", view->first + count);
}

bool d2c_btf_view_open(struct d2c_btf_view *view, struct d2c_bytes bytes,
		       const struct d2c_btf_view *base, struct d2c_error *err)
{
	*view = (struct d2c_btf_view){ .bytes = bytes, .first = 1 };
	if (!read_header(view, err))
		return false;
	if (view->strings.size && view->strings.data[view->strings.size - 1])
		return d2c_fail(err, "the last string of the BTF does not end");
	if (lacks_empty_string(view) && !attach_base(view, base, err))
		return false;
	return index_records(view, err);
}

void d2c_btf_view_close(struct d2c_btf_view *view)
{
	free(view->offsets);
	free(view->kinds);
	*view = (struct d2c_btf_view){ 0 };
}

const char *d2c_btf_string(const struct d2c_btf_view *view, uint32_t offset)
{
	while (offset < view->first_string)
		view = view->base;
	return d2c_string_at(view->strings, offset - view->first_string);
}

static bool starts_a_string(const struct d2c_btf_view *view, uint32_t offset)
{
	const char *before = offset ? d2c_btf_string(view, offset - 1) : "";

	return before && !*before;
}

bool d2c_btf_names_line_up(const struct d2c_btf_view *view)
{
	for (uint32_t id = view->first; id < d2c_btf_end(view); id++) {
		struct d2c_btf_record record = d2c_btf_record(view, id);
		unsigned kind = known_or_none(record.kind);

		if (!starts_a_string(view, record.name))
			return false;
		for (size_t i = 0; kinds[kind].names_items && i < record.vlen; i++)
			if (!starts_a_string(
				    view, d2c_btf_word(&record, i * kinds[kind].layout.per_item)))
				return false;
	}
	return true;
}

bool d2c_btf_nests_arrays(const struct d2c_btf_view *view)
{
	const uint8_t *end = view->kinds + view->count;

	for (const uint8_t *at = view->kinds; (at = memchr(at, D2C_BTF_ARRAY, (size_t)(end - at)));
	     at++) {
		struct d2c_btf_record record =
			d2c_btf_record(view, (uint32_t)(at - view->kinds) + 1);
		uint32_t element = d2c_btf_array(&record).type;

		if (element && element <= view->count && view->kinds[element - 1] == D2C_BTF_ARRAY)
			return true;
	}
	return false;
}
