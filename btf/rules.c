#include "btf/rules.h"

#include "btf/identifiers.h"
#include "graph/sites.h"
#include "support/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define INT_BITS_IN_USE 0x0fffffffU
#define MAX_CONTAINER_SIZE (16 << 20)
#define NO_SIZE UINT64_MAX
/* How far the kernel follows types that depend on one another. */
#define MAX_DEPTH 32U

/* The first versions of Linux that accept these. */
#define ATTRIBUTES_SINCE "6.15"
#define LAYOUT_SINCE "7.1"
#define WIDE_VLEN_SINCE "7.2"
#define SITES_SINCE "7.4"
#define RUST_SINCE "7.4" /* any printable name, and unnamed parameters of a static function */

struct checker {
	const struct d2c_btf_view *view;
	unsigned pointer_size;
	d2c_btf_complaint *hear;
	void *context;
	uint32_t id; /* of the record under check; 0 for the container as a whole */
	struct d2c_btf_record record;
	bool broken;		  /* a check that is always made has failed */
	bool reported[UINT8_MAX]; /* by kind: that old kernels lack it */
};

static void check_on(struct checker *checker, uint32_t id)
{
	checker->id = id;
	checker->record = d2c_btf_record(checker->view, id);
}

static bool is_modifier(unsigned kind)
{
	return kind == D2C_BTF_TYPEDEF || kind == D2C_BTF_VOLATILE || kind == D2C_BTF_CONST ||
	       kind == D2C_BTF_RESTRICT || kind == D2C_BTF_TYPE_TAG;
}

D2C_PRINTF(4)
static void complain(struct checker *checker, enum d2c_btf_check check, const char *lifted,
		     const char *format, ...)
{
	const char *name = d2c_btf_string(checker->view, checker->record.name);
	va_list arguments;
	char text[384];
	int used = 0;

	if (checker->id)
		used = snprintf(text, sizeof(text), "[%u] %s '%.160s': ", checker->id,
				d2c_btf_kind_name(checker->record.kind),
				name && *name ? name : "(anon)");
	va_start(arguments, format);
	vsnprintf(text + used, sizeof(text) - (size_t)used, format, arguments);
	va_end(arguments);
	checker->broken |= check == D2C_BTF_CHECK_ALWAYS;
	checker->hear(checker->context, check, lifted, text);
}

/* The checks that the kernel makes on all BTF, each of which looks at one record. */

#define REQUIRE(checker, condition, ...) \
	((condition) ? (void)0 : complain(checker, D2C_BTF_CHECK_ALWAYS, NULL, __VA_ARGS__))

static void check_header(struct checker *checker)
{
	const struct d2c_btf_view *view = checker->view;
	const struct d2c_btf_header *header = &view->header;
	uint64_t after_types = (uint64_t)header->type_off + header->type_len;
	size_t known = header->layout_len ? D2C_BTF_LAYOUT_HEADER_SIZE : D2C_BTF_HEADER_SIZE;
	bool extended = false;

	for (size_t i = known; i < header->hdr_len; i++)
		extended |= view->bytes.data[i];
	REQUIRE(checker, !header->flags, "the header has flags");
	/* An object may well have no types; only a kernel never does. */
	if (!view->base && !view->count)
		complain(checker, D2C_BTF_CHECK_STRICT, NULL, "a container without types");
	REQUIRE(checker, d2c_btf_end(view) - 1 <= D2C_BTF_MAX_TYPE, "there are more than %u types",
		D2C_BTF_MAX_TYPE);
	REQUIRE(checker, header->str_len <= D2C_BTF_MAX_NAME_OFFSET + 1,
		"there are more than 16 MiB of names");
	if (header->layout_len) {
		complain(checker, D2C_BTF_CHECK_FEATURE, LAYOUT_SINCE, "its layout section");
		REQUIRE(checker,
			header->layout_off == after_types &&
				header->layout_len % D2C_BTF_LAYOUT_ENTRY_SIZE == 0,
			"the layout section is not whole entries that follow the types");
		after_types += header->layout_len;
	}
	REQUIRE(checker,
		!header->type_off && (extended ? header->str_off >= after_types
					       : header->str_off == after_types),
		"the types and strings do not follow the header without gap or overlap");
	REQUIRE(checker,
		view->strings.data + view->strings.size == view->bytes.data + view->bytes.size,
		"the strings are not last");
	if (extended)
		complain(checker, D2C_BTF_CHECK_FEATURE, NULL,
			 "the header's later fields, unless it is newer than " SITES_SINCE);
}

enum naming {
	NO_NAME,
	ANY_TEXT,
	SOME_TEXT,
	SECTION_NAME,
	IDENTIFIER,
	IDENTIFIER_OR_NONE,
};

static void check_identifier(struct checker *checker, enum d2c_btf_check check, const char *text)
{
	size_t length = strnlen(text, D2C_BTF_MAX_NAME_LENGTH + 1);

	if (!d2c_btf_is_identifier(text, length))
		complain(checker, check, d2c_btf_is_section_name(text, length) ? RUST_SINCE : NULL,
			 "'%.80s' is not an identifier", text);
}

static void check_name(struct checker *checker, uint32_t offset, enum naming naming)
{
	const char *text = d2c_btf_string(checker->view, offset);
	size_t length = text ? strnlen(text, D2C_BTF_MAX_NAME_LENGTH + 1) : 0;

	if (!text || offset > D2C_BTF_MAX_NAME_OFFSET)
		REQUIRE(checker, false, "the name offset %u is out of range", offset);
	else if (naming == NO_NAME)
		REQUIRE(checker, !offset, "this kind cannot have a name");
	else if (!length)
		REQUIRE(checker, naming == ANY_TEXT || (naming == IDENTIFIER_OR_NONE && !offset),
			"a name is missing");
	else if (naming == SECTION_NAME)
		REQUIRE(checker, d2c_btf_is_section_name(text, length),
			"the name is not printable");
	else if (naming == IDENTIFIER || naming == IDENTIFIER_OR_NONE)
		check_identifier(checker, D2C_BTF_CHECK_ALWAYS, text);
}

static void check_edge(struct checker *checker, uint32_t id, bool may_be_void)
{
	REQUIRE(checker, id || may_be_void, "void is used as the type of an object");
	REQUIRE(checker, id < d2c_btf_end(checker->view), "type %u does not exist", id);
}

static void check_integer(struct checker *checker)
{
	uint32_t word = d2c_btf_word(&checker->record, 0), encoding = D2C_BTF_INT_ENCODING(word);
	uint32_t bits = D2C_BTF_INT_BITS(word) + D2C_BTF_INT_OFFSET(word);

	REQUIRE(checker,
		!(word & ~INT_BITS_IN_USE) && encoding <= D2C_BTF_BOOL &&
			!(encoding & (encoding - 1)),
		"the encoding 0x%x is not allowed", word >> 24);
	REQUIRE(checker, bits <= 128 && (bits + 7) / 8 <= checker->record.size_or_type,
		"%u bits do not fit", bits);
}

static void check_float(struct checker *checker)
{
	uint32_t size = checker->record.size_or_type;

	REQUIRE(checker, size == 2 || (size && size <= 16 && size % 4 == 0),
		"the size is not 2, 4, 8, 12 or 16");
}

static void check_reference(struct checker *checker)
{
	check_edge(checker, checker->record.size_or_type, true);
}

static void check_array(struct checker *checker)
{
	struct d2c_btf_array array = d2c_btf_array(&checker->record);

	REQUIRE(checker, !checker->record.size_or_type, "the size is not 0");
	check_edge(checker, array.type, false);
	check_edge(checker, array.index_type, false);
}

static void check_members(struct checker *checker)
{
	const struct d2c_btf_record *record = &checker->record;
	uint32_t previous = 0;

	for (unsigned i = 0; i < record->vlen; i++) {
		struct d2c_btf_member member = d2c_btf_member(record, i);

		check_name(checker, member.name, IDENTIFIER_OR_NONE);
		check_edge(checker, member.type, false);
		REQUIRE(checker, record->kind == D2C_BTF_STRUCT || !member.offset,
			"member %u is not at offset 0", i);
		REQUIRE(checker, member.offset >= previous, "member %u lies before member %u", i,
			i - 1);
		REQUIRE(checker, member.offset <= record->size_or_type * UINT64_C(8),
			"member %u starts past the end", i);
		previous = member.offset;
	}
}

static void check_enum(struct checker *checker)
{
	uint32_t size = checker->record.size_or_type;

	REQUIRE(checker, size && size <= 8 && !(size & (size - 1)), "the size is not 1, 2, 4 or 8");
	for (unsigned i = 0; i < checker->record.vlen; i++)
		check_name(checker, d2c_btf_enumerator(&checker->record, i).name, IDENTIFIER);
}

static void check_forward(struct checker *checker)
{
	REQUIRE(checker, !checker->record.size_or_type, "the type is not 0");
}

static void check_prototype(struct checker *checker)
{
	check_reference(checker);
	for (unsigned i = 0; i < checker->record.vlen; i++)
		check_edge(checker, d2c_btf_parameter(&checker->record, i).type, true);
}

static void check_definition(struct checker *checker)
{
	const struct d2c_btf_record *record = &checker->record;
	uint32_t linkage = record->kind == D2C_BTF_FUNC ? record->vlen : d2c_btf_word(record, 0);

	check_edge(checker, record->size_or_type, false);
	REQUIRE(checker, linkage <= D2C_BTF_GLOBAL, "the linkage is neither static nor global");
}

static void check_section(struct checker *checker)
{
	const struct d2c_btf_record *record = &checker->record;
	uint64_t end = 0;

	REQUIRE(checker, record->size_or_type, "the size is 0");
	for (unsigned i = 0; i < record->vlen; i++) {
		struct d2c_btf_entry entry = d2c_btf_entry(record, i);

		check_edge(checker, entry.type, false);
		REQUIRE(checker, entry.offset >= end, "entry %u starts before entry %u ends", i,
			i - 1);
		end = (uint64_t)entry.offset + entry.size;
		REQUIRE(checker, entry.size && end <= record->size_or_type,
			"entry %u is empty or ends past the section", i);
	}
}

static void check_tag(struct checker *checker)
{
	const struct d2c_btf_record *record = &checker->record;

	check_reference(checker);
	REQUIRE(checker, record->kind == D2C_BTF_TYPE_TAG || (int32_t)d2c_btf_word(record, 0) >= -1,
		"the component is below -1");
	if (record->kind_flag)
		complain(checker, D2C_BTF_CHECK_FEATURE, ATTRIBUTES_SINCE, "kind_flag on a tag");
}

/* Whether the flags go together, and with that many words for an argument of that size. */
static bool is_location(uint32_t flags, uint32_t words, uint32_t size)
{
	bool is_signed = flags & D2C_LOCATION_SIGNED;

	switch (flags & ~(uint32_t)D2C_LOCATION_SIGNED) {
	case D2C_LOCATION_CONSTANT:
	case D2C_LOCATION_CONSTANT | D2C_LOCATION_ADDRESS:
		return size <= 8 && words == (size + 3) / 4;
	case D2C_LOCATION_REGISTER:
		return !is_signed && (words == 1 || words == 2);
	case D2C_LOCATION_REGISTER | D2C_LOCATION_MEMORY:
		return !is_signed && words == 1;
	case D2C_LOCATION_REGISTER | D2C_LOCATION_OFFSET:
	case D2C_LOCATION_REGISTER | D2C_LOCATION_OFFSET | D2C_LOCATION_MEMORY:
		return words == 2 || words == 3;
	default:
		return false;
	}
}

static void check_location(struct checker *checker)
{
	uint32_t size = checker->record.size_or_type, flags = d2c_btf_word(&checker->record, 0);

	REQUIRE(checker, size && size <= D2C_MAX_ARGUMENT_SIZE, "the size is not 1 to 16");
	REQUIRE(checker, is_location(flags, checker->record.vlen, size),
		"the flags 0x%x do not go with vlen %u and size %u", flags, checker->record.vlen,
		size);
}

static void check_arguments(struct checker *checker)
{
	check_forward(checker);
	for (unsigned i = 0; i < checker->record.vlen; i++)
		check_edge(checker, d2c_btf_word(&checker->record, i), true);
}

/* What the ids must lead to is checked by the reader, which relies on it. */
static void check_sites(struct checker *checker)
{
	check_forward(checker);
	for (unsigned i = 0; i < checker->record.vlen; i++) {
		check_edge(checker, d2c_btf_site(&checker->record, i).func, false);
		check_edge(checker, d2c_btf_site(&checker->record, i).loc_proto, false);
	}
}

static const struct {
	void (*check)(struct checker *checker);
	enum naming naming;
	bool has_vlen, has_kind_flag;
} rules[] = {
	[D2C_BTF_INT] = { check_integer, ANY_TEXT, false, false },
	[D2C_BTF_PTR] = { check_reference, NO_NAME, false, false },
	[D2C_BTF_ARRAY] = { check_array, NO_NAME, false, false },
	[D2C_BTF_STRUCT] = { check_members, IDENTIFIER_OR_NONE, true, true },
	[D2C_BTF_UNION] = { check_members, IDENTIFIER_OR_NONE, true, true },
	[D2C_BTF_ENUM] = { check_enum, IDENTIFIER_OR_NONE, true, true },
	[D2C_BTF_FWD] = { check_forward, IDENTIFIER, false, true },
	[D2C_BTF_TYPEDEF] = { check_reference, IDENTIFIER, false, false },
	[D2C_BTF_VOLATILE] = { check_reference, NO_NAME, false, false },
	[D2C_BTF_CONST] = { check_reference, NO_NAME, false, false },
	[D2C_BTF_RESTRICT] = { check_reference, NO_NAME, false, false },
	[D2C_BTF_FUNC] = { check_definition, IDENTIFIER, true, false },
	[D2C_BTF_FUNC_PROTO] = { check_prototype, NO_NAME, true, false },
	[D2C_BTF_VAR] = { check_definition, IDENTIFIER, false, false },
	[D2C_BTF_DATASEC] = { check_section, SECTION_NAME, true, false },
	[D2C_BTF_FLOAT] = { check_float, ANY_TEXT, false, false },
	[D2C_BTF_DECL_TAG] = { check_tag, SOME_TEXT, false, true },
	[D2C_BTF_TYPE_TAG] = { check_tag, SOME_TEXT, false, true },
	[D2C_BTF_ENUM64] = { check_enum, IDENTIFIER_OR_NONE, true, true },
	[D2C_BTF_LOC_PARAM] = { check_location, NO_NAME, true, false },
	[D2C_BTF_LOC_PROTO] = { check_arguments, NO_NAME, true, false },
	[D2C_BTF_LOCSEC] = { check_sites, SECTION_NAME, true, false },
};

/* As the kernel, stops at a modifier with a lower id, which has been checked already. */
static void check_tag_order(struct checker *checker)
{
	struct d2c_btf_record link = checker->record;
	uint32_t id = checker->id, length = 0;
	bool in_tags = true;

	while (is_modifier(link.kind)) {
		if (++length > MAX_DEPTH) {
			REQUIRE(checker, false, "more than %u modifiers follow one another",
				MAX_DEPTH);
			return;
		}
		if (link.kind == D2C_BTF_TYPE_TAG && !in_tags) {
			REQUIRE(checker, false, "type tag %u comes after a qualifier or typedef",
				id);
			return;
		}
		in_tags = link.kind == D2C_BTF_TYPE_TAG;
		if (id < checker->id || link.size_or_type >= d2c_btf_end(checker->view))
			return;
		id = link.size_or_type;
		link = d2c_btf_record(checker->view, id);
	}
}

/* Complains once of each kind that is newer than ENUM64, and once of all three for sites. */
static void check_age(struct checker *checker)
{
	const struct d2c_btf_record *record = &checker->record;
	bool is_known = record->kind < D2C_BTF_KIND_COUNT;
	bool *reported = &checker->reported[is_known ? D2C_BTF_LOCSEC : record->kind];

	if (record->kind <= D2C_BTF_ENUM64) {
		if (record->vlen > D2C_BTF_MAX_VLEN && d2c_btf_item_count(record) == record->vlen)
			complain(checker, D2C_BTF_CHECK_FEATURE, WIDE_VLEN_SINCE, "a vlen above %u",
				 D2C_BTF_MAX_VLEN);
		return;
	}
	if (*reported)
		return;
	*reported = true;
	if (is_known)
		complain(checker, D2C_BTF_CHECK_FEATURE, SITES_SINCE, "records of inline sites");
	else
		complain(checker, D2C_BTF_CHECK_FEATURE, NULL,
			 "kind %u, unless it is newer than " SITES_SINCE
			 "; such records are not checked",
			 record->kind);
}

static void check_record(struct checker *checker)
{
	const struct d2c_btf_record *record = &checker->record;

	check_age(checker);
	if (record->kind >= D2C_BTF_KIND_COUNT)
		return;
	REQUIRE(checker, !record->vlen || rules[record->kind].has_vlen, "vlen is not 0");
	REQUIRE(checker, !record->kind_flag || rules[record->kind].has_kind_flag,
		"this kind cannot have kind_flag");
	check_name(checker, record->name, rules[record->kind].naming);
	rules[record->kind].check(checker);
	check_tag_order(checker);
}

/* The checks that BPF_BTF_LOAD adds, which resolve edges to learn sizes. */

#define REQUIRE_TO_LOAD(checker, condition, ...) \
	((condition) ? (void)0 : complain(checker, D2C_BTF_CHECK_STRICT, NULL, __VA_ARGS__))

/* A base's edges have not been checked: one that leads nowhere leads to void. */
static struct d2c_btf_record record_at(const struct checker *checker, uint32_t id)
{
	return d2c_btf_record(checker->view, id < d2c_btf_end(checker->view) ? id : 0);
}

static bool is_aggregate(unsigned kind)
{
	return kind == D2C_BTF_STRUCT || kind == D2C_BTF_UNION;
}

struct resolved {
	struct d2c_btf_record record; /* under the modifiers */
	uint64_t size;		      /* NO_SIZE if it has none; above UINT32_MAX if too large */
};

static uint64_t own_size(const struct checker *checker, const struct d2c_btf_record *record)
{
	switch (record->kind) {
	case D2C_BTF_PTR:
		return checker->pointer_size;
	case D2C_BTF_INT:
	case D2C_BTF_FLOAT:
	case D2C_BTF_STRUCT:
	case D2C_BTF_UNION:
	case D2C_BTF_ENUM:
	case D2C_BTF_ENUM64:
		return record->size_or_type;
	default:
		return NO_SIZE;
	}
}

/* Gives up on a chain that is far longer than any that the kernel follows. */
static struct resolved resolve(const struct checker *checker, uint32_t id)
{
	struct d2c_btf_record link = record_at(checker, id);
	struct resolved resolved = { link, NO_SIZE };
	uint64_t elements = 1, too_large = UINT64_C(1) << 32;
	bool in_array = false;

	for (unsigned steps = 0; steps < 8 * MAX_DEPTH; steps++) {
		if (!in_array)
			resolved.record = link;
		if (link.kind == D2C_BTF_ARRAY) {
			in_array = true;
			elements = D2C_MIN(elements * d2c_btf_array(&link).length, too_large);
			link = record_at(checker, d2c_btf_array(&link).type);
		} else if (is_modifier(link.kind)) {
			link = record_at(checker, link.size_or_type);
		} else {
			if (own_size(checker, &link) != NO_SIZE)
				resolved.size = elements * own_size(checker, &link);
			break;
		}
	}
	return resolved;
}

static bool is_regular_integer(const struct d2c_btf_record *record)
{
	uint32_t word = d2c_btf_word(record, 0), bits = D2C_BTF_INT_BITS(word);

	return !D2C_BTF_INT_OFFSET(word) && bits >= 8 && !(bits & (bits - 1));
}

static void resolve_array(struct checker *checker)
{
	struct d2c_btf_array array = d2c_btf_array(&checker->record);
	struct resolved index = resolve(checker, array.index_type);
	struct resolved element = resolve(checker, array.type);

	REQUIRE_TO_LOAD(checker,
			index.record.kind == D2C_BTF_INT && is_regular_integer(&index.record),
			"the index type is not a plain integer");
	REQUIRE_TO_LOAD(checker,
			element.record.kind != D2C_BTF_INT || is_regular_integer(&element.record),
			"the element is a bit-field integer");
	if (element.size == NO_SIZE)
		REQUIRE_TO_LOAD(checker, false, "the element has no size");
	else
		REQUIRE_TO_LOAD(checker, resolve(checker, checker->id).size <= UINT32_MAX,
				"the size is 4 GiB or more");
}

static void resolve_member(struct checker *checker, unsigned index)
{
	struct d2c_btf_member member = d2c_btf_member(&checker->record, index);
	struct resolved type = resolve(checker, member.type);
	uint64_t start = member.offset, bits = D2C_MIN(type.size, UINT32_MAX) * 8, widest = 0;
	unsigned kind = type.record.kind;

	if (type.size == NO_SIZE) {
		REQUIRE_TO_LOAD(checker, false, "member %u has a type without a size", index);
		return;
	}
	if (kind == D2C_BTF_INT) {
		widest = bits = D2C_BTF_INT_BITS(d2c_btf_word(&type.record, 0));
		start += D2C_BTF_INT_OFFSET(d2c_btf_word(&type.record, 0));
		REQUIRE_TO_LOAD(
			checker, !checker->record.kind_flag || is_regular_integer(&type.record),
			"member %u has a bit-field integer as its type, despite kind_flag", index);
	} else if (kind == D2C_BTF_ENUM || kind == D2C_BTF_ENUM64) {
		/* With kind_flag the kernel takes every enum for an int. */
		widest = 32;
		bits = checker->record.kind_flag ? widest : bits;
	} else if (kind == D2C_BTF_FLOAT) {
		uint64_t alignment = D2C_MIN(type.size, checker->pointer_size) * 8;

		REQUIRE_TO_LOAD(checker, !alignment || start % alignment == 0,
				"member %u is a float that is not aligned", index);
	}
	REQUIRE_TO_LOAD(checker, member.width <= widest, "member %u is wider than its type allows",
			index);
	REQUIRE_TO_LOAD(checker,
			member.width || start % 8 == 0 ||
				(kind == D2C_BTF_INT && !checker->record.kind_flag),
			"member %u does not start on a byte", index);
	REQUIRE_TO_LOAD(checker,
			start + (member.width ? member.width : bits) <=
				checker->record.size_or_type * UINT64_C(8),
			"member %u ends past the end", index);
}

static void resolve_prototype(struct checker *checker)
{
	const struct d2c_btf_record *record = &checker->record;

	REQUIRE_TO_LOAD(checker,
			!record->size_or_type ||
				resolve(checker, record->size_or_type).size != NO_SIZE,
			"the result has a type without a size");
	for (unsigned i = 0; i < record->vlen; i++) {
		struct d2c_btf_parameter parameter = d2c_btf_parameter(record, i);
		const char *name = d2c_btf_string(checker->view, parameter.name);

		if (!parameter.type && !parameter.name && i + 1 == record->vlen)
			break;
		REQUIRE_TO_LOAD(checker, resolve(checker, parameter.type).size != NO_SIZE,
				"parameter %u has a type without a size", i);
		REQUIRE_TO_LOAD(checker, name, "the name of parameter %u is out of range", i);
		if (name && parameter.name)
			check_identifier(checker, D2C_BTF_CHECK_STRICT, name);
	}
}

static void resolve_function(struct checker *checker)
{
	struct d2c_btf_record prototype = record_at(checker, checker->record.size_or_type);

	REQUIRE_TO_LOAD(checker, prototype.kind == D2C_BTF_FUNC_PROTO,
			"the type is not a FUNC_PROTO");
	for (unsigned i = 0; prototype.kind == D2C_BTF_FUNC_PROTO && i < prototype.vlen; i++) {
		struct d2c_btf_parameter parameter = d2c_btf_parameter(&prototype, i);

		if (parameter.type && !parameter.name) {
			complain(checker, D2C_BTF_CHECK_STRICT,
				 checker->record.vlen == D2C_BTF_STATIC ? RUST_SINCE : NULL,
				 "parameter %u has no name", i);
			break;
		}
	}
}

static void resolve_section(struct checker *checker)
{
	for (unsigned i = 0; i < checker->record.vlen; i++) {
		struct d2c_btf_entry entry = d2c_btf_entry(&checker->record, i);
		struct d2c_btf_record variable = record_at(checker, entry.type);
		uint64_t size = resolve(checker, variable.size_or_type).size;

		if (variable.kind != D2C_BTF_VAR)
			REQUIRE_TO_LOAD(checker, false, "entry %u is not a VAR", i);
		else
			REQUIRE_TO_LOAD(checker, size == NO_SIZE || size <= entry.size,
					"entry %u is smaller than its type", i);
	}
}

static void resolve_declaration_tag(struct checker *checker)
{
	struct d2c_btf_record target = record_at(checker, checker->record.size_or_type);
	int32_t component = (int32_t)d2c_btf_word(&checker->record, 0), count = 0;

	if (target.kind == D2C_BTF_FUNC)
		count = (int32_t)record_at(checker, target.size_or_type).vlen;
	else if (is_aggregate(target.kind))
		count = (int32_t)target.vlen;
	else
		REQUIRE_TO_LOAD(checker,
				target.kind == D2C_BTF_VAR || target.kind == D2C_BTF_TYPEDEF,
				"a %s cannot be tagged", d2c_btf_kind_name(target.kind));
	REQUIRE_TO_LOAD(checker, component < count, "component %d does not exist", component);
}

static void resolve_reference(struct checker *checker)
{
	unsigned kind = record_at(checker, checker->record.size_or_type).kind;

	REQUIRE_TO_LOAD(checker,
			kind != D2C_BTF_VAR && kind != D2C_BTF_DATASEC &&
				kind != D2C_BTF_DECL_TAG && kind != D2C_BTF_FUNC &&
				(kind < D2C_BTF_LOC_PARAM || kind > D2C_BTF_LOCSEC),
			"a %s is not a type", d2c_btf_kind_name(kind));
}

static void resolve_record(struct checker *checker)
{
	switch (checker->record.kind) {
	case D2C_BTF_ARRAY:
		resolve_array(checker);
		break;
	case D2C_BTF_STRUCT:
	case D2C_BTF_UNION:
		for (unsigned i = 0; i < checker->record.vlen; i++)
			resolve_member(checker, i);
		break;
	case D2C_BTF_FUNC_PROTO:
		resolve_prototype(checker);
		break;
	case D2C_BTF_FUNC:
		resolve_function(checker);
		break;
	case D2C_BTF_VAR:
		REQUIRE_TO_LOAD(checker,
				resolve(checker, checker->record.size_or_type).size != NO_SIZE,
				"the type has no size");
		break;
	case D2C_BTF_DATASEC:
		resolve_section(checker);
		break;
	case D2C_BTF_DECL_TAG:
		resolve_declaration_tag(checker);
		break;
	default:
		if (checker->record.kind == D2C_BTF_PTR || is_modifier(checker->record.kind))
			resolve_reference(checker);
	}
}

enum visit {
	UNSEEN,
	OPEN,
	DONE,
};

/* The first pointer, or struct or array, on a path decides where the kernel stops following it. */
enum path {
	UNDECIDED,
	THROUGH_POINTER,
	THROUGH_LAYOUT,
};

static bool is_followed(unsigned kind, enum path path)
{
	if (kind == D2C_BTF_PTR)
		return path != THROUGH_LAYOUT;
	if (is_aggregate(kind) || kind == D2C_BTF_ARRAY)
		return path != THROUGH_POINTER;
	return is_modifier(kind) || (kind == D2C_BTF_VAR && path == UNDECIDED);
}

/* Whether the types under `id` end within `depth` more steps; the recursion is no deeper. */
static bool ends_within(const struct checker *checker, uint8_t *visits, uint32_t id, enum path path,
			unsigned depth)
{
	struct d2c_btf_record record = d2c_btf_record(checker->view, id);
	bool is_layout = is_aggregate(record.kind) || record.kind == D2C_BTF_ARRAY;
	bool ok = true;

	if (id < checker->view->first || visits[id] == DONE || !is_followed(record.kind, path))
		return true;
	if (visits[id] == OPEN || !depth)
		return false;
	visits[id] = OPEN;
	if (is_layout || record.kind == D2C_BTF_PTR)
		path = is_layout ? THROUGH_LAYOUT : THROUGH_POINTER;
	if (record.kind == D2C_BTF_ARRAY)
		ok = ends_within(checker, visits, d2c_btf_array(&record).type, path, depth - 1);
	else if (!is_layout)
		ok = ends_within(checker, visits, record.size_or_type, path, depth - 1);
	for (unsigned i = 0; ok && is_aggregate(record.kind) && i < record.vlen; i++)
		ok = ends_within(checker, visits, d2c_btf_member(&record, i).type, path, depth - 1);
	visits[id] = DONE;
	return ok;
}

/* For a container that is not broken. False without memory. */
static bool check_strictly(struct checker *checker)
{
	const struct d2c_btf_view *view = checker->view;
	uint8_t *visits = calloc(d2c_btf_end(view), sizeof(*visits));

	if (!visits)
		return false;
	check_on(checker, 0);
	REQUIRE_TO_LOAD(checker, view->bytes.size <= MAX_CONTAINER_SIZE,
			"the BTF is larger than 16 MiB");
	for (uint32_t id = view->first; id < d2c_btf_end(view); id++) {
		check_on(checker, id);
		REQUIRE_TO_LOAD(checker, ends_within(checker, visits, id, UNDECIDED, MAX_DEPTH),
				"it contains itself, or nests more than %u deep", MAX_DEPTH);
		resolve_record(checker);
	}
	free(visits);
	return true;
}

bool d2c_btf_check_rules(const struct d2c_btf_view *view, unsigned pointer_size,
			 d2c_btf_complaint *hear, void *context, struct d2c_error *err)
{
	struct checker checker = {
		.view = view, .pointer_size = pointer_size, .hear = hear, .context = context
	};

	check_header(&checker);
	for (uint32_t id = view->first; id < d2c_btf_end(view); id++) {
		check_on(&checker, id);
		check_record(&checker);
	}
	return checker.broken || check_strictly(&checker) || d2c_fail_memory(err);
}
