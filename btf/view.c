#include "btf/view.h"

#include "support/array.h"
#include "support/prefetch.h"

#include <stdlib.h>

enum {
	READ_AHEAD = 2048,
};

/* What follows a record's head, in words. */
static const struct {
	const char *name;
	uint8_t fixed, per_item;
} kinds[] = {
	[D2C_BTF_UNKNOWN] = { "UNKNOWN", 0, 0 },   [D2C_BTF_INT] = { "INT", 1, 0 },
	[D2C_BTF_PTR] = { "PTR", 0, 0 },	   [D2C_BTF_ARRAY] = { "ARRAY", 3, 0 },
	[D2C_BTF_STRUCT] = { "STRUCT", 0, 3 },	   [D2C_BTF_UNION] = { "UNION", 0, 3 },
	[D2C_BTF_ENUM] = { "ENUM", 0, 2 },	   [D2C_BTF_FWD] = { "FWD", 0, 0 },
	[D2C_BTF_TYPEDEF] = { "TYPEDEF", 0, 0 },   [D2C_BTF_VOLATILE] = { "VOLATILE", 0, 0 },
	[D2C_BTF_CONST] = { "CONST", 0, 0 },	   [D2C_BTF_RESTRICT] = { "RESTRICT", 0, 0 },
	[D2C_BTF_FUNC] = { "FUNC", 0, 0 },	   [D2C_BTF_FUNC_PROTO] = { "FUNC_PROTO", 0, 2 },
	[D2C_BTF_VAR] = { "VAR", 1, 0 },	   [D2C_BTF_DATASEC] = { "DATASEC", 0, 3 },
	[D2C_BTF_FLOAT] = { "FLOAT", 0, 0 },	   [D2C_BTF_DECL_TAG] = { "DECL_TAG", 1, 0 },
	[D2C_BTF_TYPE_TAG] = { "TYPE_TAG", 0, 0 }, [D2C_BTF_ENUM64] = { "ENUM64", 0, 3 },
};

const char *d2c_btf_kind_name(unsigned kind)
{
	return kinds[kind < D2C_COUNT_OF(kinds) ? kind : D2C_BTF_UNKNOWN].name;
}

bool d2c_btf_has_magic(struct d2c_bytes bytes)
{
	return bytes.size >= 2 && (d2c_load16(bytes.data, false) == D2C_BTF_MAGIC ||
				   d2c_load16(bytes.data, true) == D2C_BTF_MAGIC);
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
	return find_part(view, "types", header->type_off, header->type_len, &view->types, err) &&
	       find_part(view, "strings", header->str_off, header->str_len, &view->strings, err);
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

static bool attach_base(struct d2c_btf_view *view, const struct d2c_btf_view *base,
			struct d2c_error *err)
{
	if (!base)
		return d2c_fail(err, "the BTF is split from a base; name that with --parent");
	if (base->big_endian != view->big_endian)
		return d2c_fail(err, "the BTF and its parent have different byte orders");
	view->base = base;
	view->first = d2c_btf_end(base);
	view->first_string = base->first_string + (uint32_t)base->strings.size;
	if (view->strings.size > UINT32_MAX - view->first_string)
		return d2c_fail(err, "the BTF and its parent have over 4 GiB of strings");
	return true;
}

static bool index_records(struct d2c_btf_view *view, struct d2c_error *err)
{
	struct d2c_bytes types = view->types;
	uint32_t count = 0, item_count = 0;
	size_t at = 0;

	view->offsets = malloc((types.size / D2C_BTF_HEAD_SIZE + 1) * sizeof(*view->offsets));
	if (!view->offsets)
		return d2c_fail_memory(err);
	while (types.size - at >= D2C_BTF_HEAD_SIZE) {
		uint32_t info = d2c_load32(types.data + at + 4, view->big_endian);
		unsigned kind = D2C_BTF_INFO_KIND(info);
		size_t items, size;

		d2c_prefetch(types.data + D2C_MIN(at + READ_AHEAD, types.size));
		if (kind == D2C_BTF_UNKNOWN || kind >= D2C_COUNT_OF(kinds))
			return d2c_fail(err, "BTF type %u is of the unknown kind %u",
					view->first + count, kind);
		items = kinds[kind].per_item ? D2C_BTF_INFO_VLEN(info) : kind == D2C_BTF_ARRAY;
		size = D2C_BTF_HEAD_SIZE + 4 * (kinds[kind].fixed + items * kinds[kind].per_item);
		if (size > types.size - at)
			break;
		view->offsets[count++] = (uint32_t)at;
		item_count += (uint32_t)items;
		at += size;
	}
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
	*view = (struct d2c_btf_view){ 0 };
}

const char *d2c_btf_string(const struct d2c_btf_view *view, uint32_t offset)
{
	while (offset < view->first_string)
		view = view->base;
	return d2c_string_at(view->strings, offset - view->first_string);
}

bool d2c_btf_nests_arrays(const struct d2c_btf_view *view)
{
	for (uint32_t id = view->first; id < d2c_btf_end(view); id++) {
		struct d2c_btf_record record = d2c_btf_record(view, id);
		uint32_t element = record.kind == D2C_BTF_ARRAY ? d2c_btf_array(&record).type : 0;

		if (element && element < d2c_btf_end(view) &&
		    d2c_btf_record(view, element).kind == D2C_BTF_ARRAY)
			return true;
	}
	return false;
}
