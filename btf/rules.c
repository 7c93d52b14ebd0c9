/* The checks that the kernel makes on all BTF, each of which looks at one record. */
#include "btf/checker.h"
#include "btf/identifiers.h"

#include <stdarg.h>
#include <stdio.h>

#define INFO_BITS_IN_USE 0x9f00ffffU
#define INT_BITS_IN_USE 0x0fffffffU

void d2c_btf_complain(struct d2c_btf_checker *checker, enum d2c_btf_check check, const char *format,
		      ...)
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
	checker->complain(checker->context, check, text);
}

#define REQUIRE(checker, condition, ...) \
	((condition) ? (void)0 : d2c_btf_complain(checker, D2C_BTF_CHECK_ALWAYS, __VA_ARGS__))

static void check_header(struct d2c_btf_checker *checker)
{
	const struct d2c_btf_view *view = checker->view;
	const struct d2c_btf_header *header = &view->header;
	uint64_t after_types = (uint64_t)header->type_off + header->type_len;
	bool extended = false;

	for (size_t i = D2C_BTF_HEADER_SIZE; i < header->hdr_len; i++)
		extended |= view->bytes.data[i];
	REQUIRE(checker, !header->flags, "the header has flags");
	/* An object may well have no types; only a kernel never does. */
	if (!view->base && !view->count)
		d2c_btf_complain(checker, D2C_BTF_CHECK_STRICT, "a container without types");
	REQUIRE(checker, d2c_btf_end(view) - 1 <= D2C_BTF_MAX_TYPE, "there are more than %u types",
		D2C_BTF_MAX_TYPE);
	REQUIRE(checker,
		!header->type_off && (extended ? header->str_off >= after_types
					       : header->str_off == after_types),
		"the types and strings do not follow the header without gap or overlap");
	REQUIRE(checker,
		view->strings.data + view->strings.size == view->bytes.data + view->bytes.size,
		"the strings are not last");
	if (extended)
		d2c_btf_complain(checker, D2C_BTF_CHECK_STRICT,
				 "the header has fields that kernels before 7.1 refuse");
}

enum naming {
	NO_NAME,
	ANY_TEXT,
	SOME_TEXT,
	SECTION_NAME,
	IDENTIFIER,
	IDENTIFIER_OR_NONE,
};

static void check_name(struct d2c_btf_checker *checker, uint32_t offset, enum naming naming)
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
		REQUIRE(checker, d2c_btf_is_identifier(text, length),
			"'%.80s' is not an identifier", text);
}

static void check_edge(struct d2c_btf_checker *checker, uint32_t id, bool may_be_void)
{
	REQUIRE(checker, id || may_be_void, "void is used as the type of an object");
	REQUIRE(checker, id < d2c_btf_end(checker->view), "type %u does not exist", id);
}

static void check_integer(struct d2c_btf_checker *checker)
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

static void check_float(struct d2c_btf_checker *checker)
{
	uint32_t size = checker->record.size_or_type;

	REQUIRE(checker, size == 2 || (size && size <= 16 && size % 4 == 0),
		"the size is not 2, 4, 8, 12 or 16");
}

static void check_reference(struct d2c_btf_checker *checker)
{
	check_edge(checker, checker->record.size_or_type, true);
}

static void check_array(struct d2c_btf_checker *checker)
{
	struct d2c_btf_array array = d2c_btf_array(&checker->record);

	REQUIRE(checker, !checker->record.size_or_type, "the size is not 0");
	check_edge(checker, array.type, false);
	check_edge(checker, array.index_type, false);
}

static void check_members(struct d2c_btf_checker *checker)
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

static void check_enum(struct d2c_btf_checker *checker)
{
	uint32_t size = checker->record.size_or_type;

	REQUIRE(checker, size && size <= 8 && !(size & (size - 1)), "the size is not 1, 2, 4 or 8");
	for (unsigned i = 0; i < checker->record.vlen; i++)
		check_name(checker, d2c_btf_enumerator(&checker->record, i).name, IDENTIFIER);
}

static void check_forward(struct d2c_btf_checker *checker)
{
	REQUIRE(checker, !checker->record.size_or_type, "the type is not 0");
}

static void check_prototype(struct d2c_btf_checker *checker)
{
	check_reference(checker);
	for (unsigned i = 0; i < checker->record.vlen; i++)
		check_edge(checker, d2c_btf_parameter(&checker->record, i).type, true);
}

static void check_definition(struct d2c_btf_checker *checker)
{
	const struct d2c_btf_record *record = &checker->record;
	uint32_t linkage = record->kind == D2C_BTF_FUNC ? record->vlen : d2c_btf_word(record, 0);

	check_edge(checker, record->size_or_type, false);
	REQUIRE(checker, linkage <= D2C_BTF_GLOBAL, "the linkage is neither static nor global");
}

static void check_section(struct d2c_btf_checker *checker)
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

static void check_tag(struct d2c_btf_checker *checker)
{
	const struct d2c_btf_record *record = &checker->record;

	check_reference(checker);
	REQUIRE(checker, record->kind == D2C_BTF_TYPE_TAG || (int32_t)d2c_btf_word(record, 0) >= -1,
		"the component is below -1");
	if (record->kind_flag)
		d2c_btf_complain(checker, D2C_BTF_CHECK_STRICT,
				 "kernels that predate attributes refuse kind_flag on a tag");
}

static const struct {
	void (*check)(struct d2c_btf_checker *checker);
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
};

/* As the kernel, stops at a modifier with a lower id, which has been checked already. */
static void check_tag_order(struct d2c_btf_checker *checker)
{
	struct d2c_btf_record link = checker->record;
	uint32_t id = checker->id, length = 0;
	bool in_tags = true;

	while (d2c_btf_is_modifier(link.kind)) {
		if (++length > D2C_BTF_MAX_DEPTH) {
			REQUIRE(checker, false, "more than %u modifiers follow one another",
				D2C_BTF_MAX_DEPTH);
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

static void check_record(struct d2c_btf_checker *checker)
{
	const struct d2c_btf_record *record = &checker->record;

	REQUIRE(checker, !(record->info & ~INFO_BITS_IN_USE),
		"spare bits of the info word are set");
	REQUIRE(checker, !record->vlen || rules[record->kind].has_vlen, "vlen is not 0");
	REQUIRE(checker, !record->kind_flag || rules[record->kind].has_kind_flag,
		"this kind cannot have kind_flag");
	check_name(checker, record->name, rules[record->kind].naming);
	rules[record->kind].check(checker);
	check_tag_order(checker);
}

bool d2c_btf_check_rules(const struct d2c_btf_view *view, unsigned pointer_size,
			 d2c_btf_complaint *complain, void *context, struct d2c_error *err)
{
	struct d2c_btf_checker checker = {
		.view = view, .pointer_size = pointer_size, .complain = complain, .context = context
	};

	check_header(&checker);
	for (uint32_t id = view->first; id < d2c_btf_end(view); id++) {
		d2c_btf_check_on(&checker, id);
		check_record(&checker);
	}
	return checker.broken || d2c_btf_check_strictly(&checker) || d2c_fail_memory(err);
}
