/* The checks that BPF_BTF_LOAD adds, which follow edges to learn sizes. */
#include "btf/checker.h"
#include "btf/identifiers.h"
#include "support/array.h"

#include <stdlib.h>

#define MAX_CONTAINER_SIZE (16 << 20)
#define NO_SIZE UINT64_MAX

#define REQUIRE(checker, condition, ...) \
	((condition) ? (void)0 : d2c_btf_complain(checker, D2C_BTF_CHECK_STRICT, __VA_ARGS__))

/* A base's edges have not been checked: one that leads nowhere leads to void. */
static struct d2c_btf_record record_at(const struct d2c_btf_checker *checker, uint32_t id)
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

static uint64_t own_size(const struct d2c_btf_checker *checker, const struct d2c_btf_record *record)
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
static struct resolved resolve(const struct d2c_btf_checker *checker, uint32_t id)
{
	struct d2c_btf_record link = record_at(checker, id);
	struct resolved resolved = { link, NO_SIZE };
	uint64_t elements = 1, too_large = UINT64_C(1) << 32;
	bool in_array = false;

	for (unsigned steps = 0; steps < 8 * D2C_BTF_MAX_DEPTH; steps++) {
		if (!in_array)
			resolved.record = link;
		if (link.kind == D2C_BTF_ARRAY) {
			in_array = true;
			elements = D2C_MIN(elements * d2c_btf_array(&link).length, too_large);
			link = record_at(checker, d2c_btf_array(&link).type);
		} else if (d2c_btf_is_modifier(link.kind)) {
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

static void check_array(struct d2c_btf_checker *checker)
{
	struct d2c_btf_array array = d2c_btf_array(&checker->record);
	struct resolved index = resolve(checker, array.index_type);
	struct resolved element = resolve(checker, array.type);

	REQUIRE(checker, index.record.kind == D2C_BTF_INT && is_regular_integer(&index.record),
		"the index type is not a plain integer");
	REQUIRE(checker, element.record.kind != D2C_BTF_INT || is_regular_integer(&element.record),
		"the element is a bit-field integer");
	if (element.size == NO_SIZE)
		REQUIRE(checker, false, "the element has no size");
	else
		REQUIRE(checker, resolve(checker, checker->id).size <= UINT32_MAX,
			"the size is 4 GiB or more");
}

static void check_member(struct d2c_btf_checker *checker, unsigned index)
{
	struct d2c_btf_member member = d2c_btf_member(&checker->record, index);
	struct resolved type = resolve(checker, member.type);
	uint64_t start = member.offset, bits = D2C_MIN(type.size, UINT32_MAX) * 8, widest = 0;
	unsigned kind = type.record.kind;

	if (type.size == NO_SIZE) {
		REQUIRE(checker, false, "member %u has a type without a size", index);
		return;
	}
	if (kind == D2C_BTF_INT) {
		widest = bits = D2C_BTF_INT_BITS(d2c_btf_word(&type.record, 0));
		start += D2C_BTF_INT_OFFSET(d2c_btf_word(&type.record, 0));
		REQUIRE(checker, !checker->record.kind_flag || is_regular_integer(&type.record),
			"member %u has a bit-field integer as its type, despite kind_flag", index);
	} else if (kind == D2C_BTF_ENUM || kind == D2C_BTF_ENUM64) {
		/* With kind_flag the kernel takes every enum for an int. */
		widest = 32;
		bits = checker->record.kind_flag ? widest : bits;
	} else if (kind == D2C_BTF_FLOAT) {
		uint64_t alignment = D2C_MIN(type.size, checker->pointer_size) * 8;

		REQUIRE(checker, !alignment || start % alignment == 0,
			"member %u is a float that is not aligned", index);
	}
	REQUIRE(checker, member.width <= widest, "member %u is wider than its type allows", index);
	REQUIRE(checker,
		member.width || start % 8 == 0 ||
			(kind == D2C_BTF_INT && !checker->record.kind_flag),
		"member %u does not start on a byte", index);
	REQUIRE(checker,
		start + (member.width ? member.width : bits) <=
			checker->record.size_or_type * UINT64_C(8),
		"member %u ends past the end", index);
}

static void check_prototype(struct d2c_btf_checker *checker)
{
	const struct d2c_btf_record *record = &checker->record;

	REQUIRE(checker,
		!record->size_or_type || resolve(checker, record->size_or_type).size != NO_SIZE,
		"the result has a type without a size");
	for (unsigned i = 0; i < record->vlen; i++) {
		struct d2c_btf_parameter parameter = d2c_btf_parameter(record, i);
		const char *name = d2c_btf_string(checker->view, parameter.name);

		if (!parameter.type && !parameter.name && i + 1 == record->vlen)
			break;
		REQUIRE(checker, resolve(checker, parameter.type).size != NO_SIZE,
			"parameter %u has a type without a size", i);
		REQUIRE(checker,
			!parameter.name ||
				(name && d2c_btf_is_identifier(
						 name, strnlen(name, D2C_BTF_MAX_NAME_LENGTH + 1))),
			"the name of parameter %u is not an identifier", i);
	}
}

static void check_function(struct d2c_btf_checker *checker)
{
	struct d2c_btf_record prototype = record_at(checker, checker->record.size_or_type);

	REQUIRE(checker, prototype.kind == D2C_BTF_FUNC_PROTO, "the type is not a FUNC_PROTO");
	for (unsigned i = 0; prototype.kind == D2C_BTF_FUNC_PROTO && i < prototype.vlen; i++) {
		struct d2c_btf_parameter parameter = d2c_btf_parameter(&prototype, i);

		if (parameter.type && !parameter.name) {
			REQUIRE(checker, false, "parameter %u has no name", i);
			break;
		}
	}
}

static void check_section(struct d2c_btf_checker *checker)
{
	for (unsigned i = 0; i < checker->record.vlen; i++) {
		struct d2c_btf_entry entry = d2c_btf_entry(&checker->record, i);
		struct d2c_btf_record variable = record_at(checker, entry.type);
		uint64_t size = resolve(checker, variable.size_or_type).size;

		if (variable.kind != D2C_BTF_VAR)
			REQUIRE(checker, false, "entry %u is not a VAR", i);
		else
			REQUIRE(checker, size == NO_SIZE || size <= entry.size,
				"entry %u is smaller than its type", i);
	}
}

static void check_declaration_tag(struct d2c_btf_checker *checker)
{
	struct d2c_btf_record target = record_at(checker, checker->record.size_or_type);
	int32_t component = (int32_t)d2c_btf_word(&checker->record, 0), count = 0;

	if (target.kind == D2C_BTF_FUNC)
		count = record_at(checker, target.size_or_type).vlen;
	else if (is_aggregate(target.kind))
		count = target.vlen;
	else
		REQUIRE(checker, target.kind == D2C_BTF_VAR || target.kind == D2C_BTF_TYPEDEF,
			"a %s cannot be tagged", d2c_btf_kind_name(target.kind));
	REQUIRE(checker, component < count, "component %d does not exist", component);
}

static void check_reference(struct d2c_btf_checker *checker)
{
	unsigned kind = record_at(checker, checker->record.size_or_type).kind;

	REQUIRE(checker,
		kind != D2C_BTF_VAR && kind != D2C_BTF_DATASEC && kind != D2C_BTF_DECL_TAG &&
			kind != D2C_BTF_FUNC,
		"a %s is not a type", d2c_btf_kind_name(kind));
}

static void check_record(struct d2c_btf_checker *checker)
{
	switch (checker->record.kind) {
	case D2C_BTF_ARRAY:
		check_array(checker);
		break;
	case D2C_BTF_STRUCT:
	case D2C_BTF_UNION:
		for (unsigned i = 0; i < checker->record.vlen; i++)
			check_member(checker, i);
		break;
	case D2C_BTF_FUNC_PROTO:
		check_prototype(checker);
		break;
	case D2C_BTF_FUNC:
		check_function(checker);
		break;
	case D2C_BTF_VAR:
		REQUIRE(checker, resolve(checker, checker->record.size_or_type).size != NO_SIZE,
			"the type has no size");
		break;
	case D2C_BTF_DATASEC:
		check_section(checker);
		break;
	case D2C_BTF_DECL_TAG:
		check_declaration_tag(checker);
		break;
	default:
		if (checker->record.kind == D2C_BTF_PTR ||
		    d2c_btf_is_modifier(checker->record.kind))
			check_reference(checker);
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
	return d2c_btf_is_modifier(kind) || (kind == D2C_BTF_VAR && path == UNDECIDED);
}

/* Whether the types under `id` end within `depth` more steps; the recursion is no deeper. */
static bool ends_within(const struct d2c_btf_checker *checker, uint8_t *visits, uint32_t id,
			enum path path, unsigned depth)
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

bool d2c_btf_check_strictly(struct d2c_btf_checker *checker)
{
	const struct d2c_btf_view *view = checker->view;
	uint8_t *visits = calloc(d2c_btf_end(view), sizeof(*visits));

	if (!visits)
		return false;
	d2c_btf_check_on(checker, 0);
	REQUIRE(checker, view->bytes.size <= MAX_CONTAINER_SIZE, "the BTF is larger than 16 MiB");
	for (uint32_t id = view->first; id < d2c_btf_end(view); id++) {
		d2c_btf_check_on(checker, id);
		REQUIRE(checker, ends_within(checker, visits, id, UNDECIDED, D2C_BTF_MAX_DEPTH),
			"it contains itself, or nests more than %u deep", D2C_BTF_MAX_DEPTH);
		check_record(checker);
	}
	free(visits);
	return true;
}
