/*
 * The records of a BTF container, in place and in either byte order.
 *
 * - Once a view is open, every record lies whole within the container, and the strings end in NUL.
 *   Type ids and string offsets inside the records are not checked.
 * - A record's kind is known to us, or else to the layout section, which gives only its length.
 * - A view borrows the container's bytes and its base, which must outlive it.
 */
#pragma once

#include "btf/wire.h"
#include "support/bytes.h"
#include "support/error.h"

/* The fields have the kernel's names. */
struct d2c_btf_header {
	uint8_t version, flags;
	uint32_t hdr_len;
	uint32_t type_off, type_len, str_off, str_len; /* offsets count from the header's end */
	uint32_t layout_off, layout_len;	       /* 0 in a short header */
};

/* What follows the head of a record, in words. */
struct d2c_btf_layout {
	uint8_t fixed, per_item;
};

struct d2c_btf_view {
	const struct d2c_btf_view *base; /* NULL unless the container is split */
	struct d2c_bytes bytes;		 /* the whole container */
	struct d2c_bytes types, strings;
	struct d2c_bytes layout; /* its own or else its base's; may be empty */
	struct d2c_btf_header header;
	bool big_endian;
	uint32_t first, count; /* the container's own ids */
	uint32_t first_string; /* the offset by which records name strings.data[0] */
	uint32_t item_count;   /* the sum of d2c_btf_item_count() */
	uint32_t *offsets;     /* of each own record in `types` */
	uint8_t *kinds;	       /* of each own record */
};

struct d2c_btf_record {
	uint32_t name; /* a string offset */
	uint8_t kind;  /* an enum d2c_btf_kind, or a later one */
	bool kind_flag;
	uint32_t vlen;
	uint32_t size_or_type;
	const uint8_t *rest; /* what follows the three words that every record has */
	bool big_endian;
};

/* Whether the bytes start with BTF's magic number, in either byte order. */
bool d2c_btf_has_magic(struct d2c_bytes bytes);
/* Whether the bytes are split BTF, which cannot be read without its base. */
bool d2c_btf_is_split(struct d2c_bytes bytes);
/* The containers after the first, where a linker has joined several; else nothing. */
struct d2c_bytes d2c_btf_later_parts(struct d2c_bytes bytes);

/*
 * `base` may be NULL, and is ignored unless the container is split. The view is to be closed
 * even on failure.
 */
bool d2c_btf_view_open(struct d2c_btf_view *view, struct d2c_bytes bytes,
		       const struct d2c_btf_view *base, struct d2c_error *err);
/* Accepts a zeroed view. */
void d2c_btf_view_close(struct d2c_btf_view *view);

/* The string at an offset, in this container or its base; NULL if there is none. */
const char *d2c_btf_string(const struct d2c_btf_view *view, uint32_t offset);
/* As bpftool spells it: "INT", "FUNC_PROTO". */
const char *d2c_btf_kind_name(unsigned kind);
/* For a kind that we know. */
struct d2c_btf_layout d2c_btf_layout_of(enum d2c_btf_kind kind);
/* How many items the record has in a graph. */
uint32_t d2c_btf_item_count(const struct d2c_btf_record *record);

/*
 * Split BTF does not name its base. But its string offsets count on from the base's, so under
 * another base they point into the middle of names.
 */
bool d2c_btf_names_line_up(const struct d2c_btf_view *view);

/* Whether some array's elements are arrays, with no typedef between. Not for split BTF. */
bool d2c_btf_nests_arrays(const struct d2c_btf_view *view);

/* One more than the highest id. */
static inline uint32_t d2c_btf_end(const struct d2c_btf_view *view)
{
	return view->first + view->count;
}

/* `id` is below d2c_btf_end(), and may be the base's. Void, id 0, is a zeroed record. */
static inline struct d2c_btf_record d2c_btf_record(const struct d2c_btf_view *view, uint32_t id)
{
	const uint8_t *at;
	uint32_t info;

	if (!id)
		return (struct d2c_btf_record){ .rest = view->types.data };
	while (id < view->first)
		view = view->base;
	at = view->types.data + view->offsets[id - view->first];
	info = d2c_load32(at + 4, view->big_endian);
	return (struct d2c_btf_record){
		.name = d2c_load32(at, view->big_endian),
		.kind = D2C_BTF_INFO_KIND(info),
		.kind_flag = D2C_BTF_INFO_KIND_FLAG(info),
		.vlen = D2C_BTF_INFO_VLEN(info),
		.size_or_type = d2c_load32(at + 8, view->big_endian),
		.rest = at + D2C_BTF_HEAD_SIZE,
		.big_endian = view->big_endian,
	};
}

/* A word after the common three: word 0 is an INT's encoding, a VAR's linkage or a component. */
static inline uint32_t d2c_btf_word(const struct d2c_btf_record *record, size_t index)
{
	return d2c_load32(record->rest + 4 * index, record->big_endian);
}

struct d2c_btf_array {
	uint32_t type, index_type, length;
};

static inline struct d2c_btf_array d2c_btf_array(const struct d2c_btf_record *record)
{
	return (struct d2c_btf_array){ d2c_btf_word(record, 0), d2c_btf_word(record, 1),
				       d2c_btf_word(record, 2) };
}

struct d2c_btf_member {
	uint32_t name, type;
	uint32_t offset; /* in bits */
	uint32_t width;	 /* 0 unless the struct has kind_flag and the member is a bit-field */
};

static inline struct d2c_btf_member d2c_btf_member(const struct d2c_btf_record *record,
						   size_t index)
{
	uint32_t place = d2c_btf_word(record, 3 * index + 2);

	return (struct d2c_btf_member){
		.name = d2c_btf_word(record, 3 * index),
		.type = d2c_btf_word(record, 3 * index + 1),
		.offset = record->kind_flag ? place & D2C_BTF_MAX_FLAGGED_OFFSET : place,
		.width = record->kind_flag ? place >> 24 : 0,
	};
}

struct d2c_btf_enumerator {
	uint32_t name;
	uint64_t value; /* sign-extended if the enum has kind_flag */
};

/* Of an ENUM or an ENUM64. */
static inline struct d2c_btf_enumerator d2c_btf_enumerator(const struct d2c_btf_record *record,
							   size_t index)
{
	size_t at = index * (record->kind == D2C_BTF_ENUM64 ? 3 : 2);
	uint64_t value = d2c_btf_word(record, at + 1);

	if (record->kind == D2C_BTF_ENUM64)
		value |= (uint64_t)d2c_btf_word(record, at + 2) << 32;
	else if (record->kind_flag)
		value = (uint64_t)(int64_t)(int32_t)value;
	return (struct d2c_btf_enumerator){ d2c_btf_word(record, at), value };
}

struct d2c_btf_parameter {
	uint32_t name, type;
};

static inline struct d2c_btf_parameter d2c_btf_parameter(const struct d2c_btf_record *record,
							 size_t index)
{
	return (struct d2c_btf_parameter){ d2c_btf_word(record, 2 * index),
					   d2c_btf_word(record, 2 * index + 1) };
}

/* Of a DATASEC. */
struct d2c_btf_entry {
	uint32_t type, offset, size;
};

static inline struct d2c_btf_entry d2c_btf_entry(const struct d2c_btf_record *record, size_t index)
{
	return (struct d2c_btf_entry){ d2c_btf_word(record, 3 * index),
				       d2c_btf_word(record, 3 * index + 1),
				       d2c_btf_word(record, 3 * index + 2) };
}

/* Of a LOCSEC. */
struct d2c_btf_site {
	uint32_t func, loc_proto, offset;
};

static inline struct d2c_btf_site d2c_btf_site(const struct d2c_btf_record *record, size_t index)
{
	return (struct d2c_btf_site){ d2c_btf_word(record, 3 * index),
				      d2c_btf_word(record, 3 * index + 1),
				      d2c_btf_word(record, 3 * index + 2) };
}
