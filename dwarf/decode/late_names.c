#include "dwarf/decode/late_names.h"

#include "dwarf/unit/codes.h"
#include "support/hash.h"

#include <inttypes.h>

enum {
	MAX_DEPTH = 256,
	/* A name may double with each level of arguments. A longer one ends in its hash. */
	MAX_LENGTH = 4 * 1024,
	MAX_HASHED_LENGTH = 64 * 1024,
};

/* One name is written at the end of `text`, and the names that it needs behind it in turn. */
struct speller {
	struct d2c_reader *reader;
	const struct d2c_keys *keys;
	struct d2c_buffer text;
	size_t start; /* of the innermost name */
	unsigned depth;
	struct d2c_error *err;
	bool failed;
};

struct place {
	const struct d2c_tree *tree;
	struct d2c_node node; /* of kind 0 for void */
	uint32_t position;
};

/* A type under its qualifiers, of which each has the bit of its kind. */
struct qualified {
	struct place bare;
	unsigned qualifiers;
};

static struct place place_of(const struct d2c_tree *tree, d2c_handle handle)
{
	struct place place = { .tree = tree };

	place.position = d2c_tree_copy_node(tree, handle, &place.node);
	return place;
}

static d2c_key name_of(struct speller *s, struct place place);
static void put_type(struct speller *s, struct place place);

static bool descend(struct speller *s, const struct d2c_tree *tree)
{
	if (!s->failed && s->depth == MAX_DEPTH) {
		d2c_fail_in_unit(s->err, tree->unit, 0,
				 "scopes and template arguments nest past the limit of %d",
				 MAX_DEPTH);
		s->failed = true;
	}
	s->depth += !s->failed;
	return !s->failed;
}

/* What lies at the handle, past stubs and other nodes that only stand for another. */
static struct place place_at(struct speller *s, const struct d2c_tree *tree, d2c_handle handle)
{
	for (int i = 0; i < MAX_DEPTH && !s->failed; i++) {
		const struct d2c_foreign *foreign = d2c_tree_foreign(tree, handle);
		struct place place = place_of(tree, handle);

		if (foreign) {
			const struct d2c_tree *other =
				d2c_shared_tree(s->reader, foreign->unit, s->err);

			s->failed = !other;
			tree = other ? other : tree;
			handle = foreign->there;
		} else if (place.node.type.kind == D2C_NODE_ALIAS ||
			   place.node.type.kind == D2C_TYPE_TAG) {
			handle = place.node.type.ref;
		} else {
			return place;
		}
	}
	return (struct place){ .tree = tree };
}

static void put_key(struct speller *s, d2c_key key, size_t skipped)
{
	struct d2c_pending_name scratch;
	const char *text = d2c_key_text(s->keys, key, &scratch);

	d2c_put_text(&s->text, text + strnlen(text, skipped));
}

static bool ends_in(const struct speller *s, char last)
{
	return s->text.size && s->text.data[s->text.size - 1] == (uint8_t)last;
}

static bool has_room(const struct speller *s)
{
	return s->text.size - s->start < MAX_HASHED_LENGTH && !s->text.failed;
}

static struct d2c_spelling spelling_of(struct place place)
{
	return d2c_tree_spelling(place.tree, place.node.handle);
}

/* Of a type that has a declarator; D2C_VOID for one that is a name. */
static unsigned derivation_of(struct place place)
{
	const struct d2c_type *type = &place.node.type;

	if (type->name || d2c_is_declarable(type->kind) ||
	    (type->kind == D2C_POINTER && !type->ref && spelling_of(place).is_nullptr))
		return D2C_VOID;
	return type->kind;
}

static struct qualified unqualify(struct speller *s, struct place place)
{
	struct qualified type = { place, 0 };

	for (int i = 0; i < MAX_DEPTH && d2c_is_qualifier(derivation_of(type.bare)); i++) {
		type.qualifiers |= 1U << type.bare.node.type.kind;
		type.bare = place_at(s, type.bare.tree, type.bare.node.type.ref);
	}
	return type;
}

/* What the type is made from. An array's qualifiers are those of its elements. */
static struct qualified under(struct speller *s, struct qualified type)
{
	const struct d2c_type *record = &type.bare.node.type;
	struct qualified inner = unqualify(s, place_at(s, type.bare.tree, record->ref));

	inner.qualifiers |= record->kind == D2C_ARRAY ? type.qualifiers : 0;
	return inner;
}

static void put_space(struct speller *s)
{
	if (!ends_in(s, '*') && !ends_in(s, '&') && !ends_in(s, ' '))
		d2c_put_text(&s->text, " ");
}

/* Each but the first follows a space, and that one follows `lead`. */
static void put_qualifiers(struct speller *s, unsigned qualifiers, const char *lead)
{
	static const struct {
		unsigned kind;
		const char *word;
	} words[] = { { D2C_CONST, "const" },
		      { D2C_VOLATILE, "volatile" },
		      { D2C_RESTRICT, "__restrict" } };

	for (size_t i = 0; i < D2C_COUNT_OF(words); i++) {
		if (qualifiers >> words[i].kind & 1) {
			d2c_put_format(&s->text, "%s%s", lead, words[i].word);
			lead = " ";
		}
	}
}

/* clang calls each of them "complex". */
static const char *complex_part(const struct d2c_type *type)
{
	static const char *const floats[] = { [4] = "_Float16", [8] = "float", [16] = "double" };
	static const char *const integers[] = { [2] = "char", [4] = "short", [8] = "int" };

	if (D2C_BASE_ENCODING(type->detail) == DW_ATE_complex_float)
		return type->size < D2C_COUNT_OF(floats) && floats[type->size] ? floats[type->size]
									       : "long double";
	return type->size < D2C_COUNT_OF(integers) && integers[type->size] ? integers[type->size]
									   : "long";
}

static void put_type_name(struct speller *s, struct place place)
{
	struct d2c_spelling spelling = spelling_of(place);
	struct d2c_pending_name scratch;

	if (!place.node.type.kind) {
		d2c_put_text(&s->text, "void");
	} else if (spelling.is_nullptr) {
		d2c_put_text(&s->text, "std::nullptr_t");
	} else if (place.node.type.kind == D2C_NODE_BASE &&
		   strcmp(d2c_key_text(s->keys, place.node.type.name, &scratch), "complex") == 0) {
		d2c_put_format(&s->text, "_Complex %s", complex_part(&place.node.type));
	} else {
		put_key(s, spelling.prefix, 0);
		put_key(s, name_of(s, place), spelling.prefix_length);
	}
}

static void put_pointer_sign(struct speller *s, struct place pointer)
{
	const struct d2c_type *type = &pointer.node.type;
	struct d2c_spelling spelling = spelling_of(pointer);
	const struct d2c_tree *tree = pointer.tree;

	if (type->kind == D2C_POINTER &&
	    type->flags & (D2C_NODE_REFERENCE | D2C_NODE_RVALUE_REFERENCE)) {
		d2c_put_text(&s->text, type->flags & D2C_NODE_REFERENCE ? "&" : "&&");
		return;
	}
	if (spelling.class_unit && spelling.class_unit != tree->unit && !s->failed) {
		tree = d2c_shared_tree(s->reader, spelling.class_unit, s->err);
		s->failed = !tree;
	}
	if (spelling.class_unit && !s->failed)
		put_type(s, place_at(s, tree, spelling.class_offset));
	d2c_put_text(&s->text, type->kind == D2C_NODE_MEMBER_POINTER ? "::*" : "*");
}

static bool is_pointer(unsigned kind)
{
	return kind == D2C_POINTER || kind == D2C_NODE_MEMBER_POINTER;
}

static bool needs_parentheses(struct qualified pointee)
{
	return derivation_of(pointee.bare) == D2C_ARRAY || derivation_of(pointee.bare) == D2C_PROTO;
}

/* What a declaration has before the name that it declares. */
static void put_prefix(struct speller *s, struct qualified type)
{
	unsigned kind = derivation_of(type.bare);

	if (!has_room(s) || !descend(s, type.bare.tree))
		return;
	if (!kind) {
		put_qualifiers(s, type.qualifiers, "");
		d2c_put_text(&s->text, type.qualifiers ? " " : "");
		put_type_name(s, type.bare);
	} else {
		struct qualified inner = under(s, type);

		put_prefix(s, inner);
		if (kind != D2C_ARRAY)
			put_space(s);
		if (is_pointer(kind)) {
			d2c_put_text(&s->text, needs_parentheses(inner) ? "(" : "");
			put_pointer_sign(s, type.bare);
			put_qualifiers(s, type.qualifiers, "");
		}
	}
	s->depth--;
}

static void put_convention(struct speller *s, unsigned convention)
{
	static const struct {
		uint8_t code;
		const char *attribute;
	} known[] = {
		{ 0xb1, "stdcall" },
		{ 0xb2, "pascal" },
		{ 0xb3, "fastcall" },
		{ 0xb5, "thiscall" },
		{ 0xc0, "vectorcall" },
		{ 0xc1, "ms_abi" },
		{ 0xc2, "sysv_abi" },
		{ 0xc3, "pcs(\"aapcs\")" },
		{ 0xc4, "pcs(\"aapcs-vfp\")" },
		{ 0xc5, "intel_ocl_bicc" },
		{ 0xc8, "swiftcall" },
		{ 0xc9, "preserve_most" },
		{ 0xca, "preserve_all" },
		{ 0xcb, "regcall" },
		{ 0xcd, "preserve_none" },
	};

	for (size_t i = 0; i < D2C_COUNT_OF(known); i++) {
		if (known[i].code == convention) {
			d2c_put_format(&s->text, " __attribute__((%s))", known[i].attribute);
			return;
		}
	}
	if (convention > DW_CC_normal)
		d2c_put_format(&s->text, " __attribute__((convention_%u))", convention);
}

/* A member function lists `this` first, and has the qualifiers of what that points to. */
static void put_parameters(struct speller *s, struct qualified function, bool is_member)
{
	const struct d2c_tree *tree = function.bare.tree;
	const struct d2c_type *type = &function.bare.node.type;
	struct d2c_spelling spelling = spelling_of(function.bare);

	d2c_put_text(&s->text, "(");
	for (uint32_t i = 0; i < type->item_count && has_room(s); i++) {
		struct place parameter =
			place_at(s, tree, tree->items.at[type->first_item + i].type);

		d2c_put_text(&s->text, i > is_member ? ", " : "");
		if (!parameter.node.type.kind)
			d2c_put_text(&s->text, "...");
		else if (is_member && !i)
			function.qualifiers |=
				under(s, (struct qualified){ parameter, 0 }).qualifiers;
		else
			put_type(s, parameter);
	}
	d2c_put_text(&s->text, ")");
	put_convention(s, spelling.convention);
	put_qualifiers(s, function.qualifiers, " ");
	if (spelling.ampersands)
		d2c_put_text(&s->text, spelling.ampersands == 1 ? " &" : " &&");
}

/* What it has after that name. `outer` is the kind of the type that is made from this one. */
static void put_suffix(struct speller *s, struct qualified type, unsigned outer)
{
	unsigned kind = derivation_of(type.bare);

	if (!kind || !has_room(s) || !descend(s, type.bare.tree))
		return;
	if (is_pointer(outer) && needs_parentheses(type))
		d2c_put_text(&s->text, ")");
	if (kind == D2C_PROTO)
		put_parameters(s, type, outer == D2C_NODE_MEMBER_POINTER);
	else if (kind == D2C_ARRAY && spelling_of(type.bare).is_unbounded)
		d2c_put_text(&s->text, "[]");
	else if (kind == D2C_ARRAY)
		d2c_put_format(&s->text, "[%" PRIu64 "]", type.bare.node.type.size);
	put_suffix(s, under(s, type), kind);
	s->depth--;
}

static void put_type(struct speller *s, struct place place)
{
	struct qualified type = unqualify(s, place);

	put_prefix(s, type);
	put_suffix(s, type, D2C_VOID);
}

/* False if no type of that name holds characters. */
static bool put_character(struct speller *s, const char *type, uint64_t value)
{
	static const struct {
		const char *type, *prefix;
		uint32_t mask;
	} types[] = {
		{ "char", "", UINT8_MAX },
		{ "signed char", "(signed char)", UINT8_MAX },
		{ "unsigned char", "(unsigned char)", UINT8_MAX },
		{ "char8_t", "u8", UINT8_MAX },
		{ "char16_t", "u", UINT16_MAX },
		{ "char32_t", "U", UINT32_MAX },
		{ "wchar_t", "L", UINT32_MAX },
	};
	static const char escaped[] = "\\'\a\b\f\n\r\t\v", letters[] = "\\'abfnrtv";
	const char *escape;
	size_t i = 0;
	uint32_t code;

	while (strcmp(type, types[i].type) != 0)
		if (++i == D2C_COUNT_OF(types))
			return false;
	code = (uint32_t)value & types[i].mask;
	escape = code && code <= '~' ? strchr(escaped, (int)code) : NULL;
	d2c_put_text(&s->text, types[i].prefix);
	if (escape)
		d2c_put_format(&s->text, "'\\%c'", letters[escape - escaped]);
	else if (code >= ' ' && code <= '~')
		d2c_put_format(&s->text, "'%c'", (int)code);
	else if (code <= UINT8_MAX)
		d2c_put_format(&s->text, "'\\x%02" PRIx32 "'", code);
	else
		d2c_put_format(&s->text,
			       code <= UINT16_MAX ? "'\\u%04" PRIx32 "'" : "'\\U%08" PRIx32 "'",
			       code);
	return true;
}

static void put_value(struct speller *s, struct place type,
		      const struct d2c_template_argument *argument)
{
	static const struct {
		const char *type, *suffix;
	} literals[] = {
		{ "int", "" },	 { "unsigned int", "U" },   { "long long", "LL" },
		{ "long", "L" }, { "unsigned long", "UL" }, { "unsigned long long", "ULL" },
	};
	struct d2c_pending_name scratch;
	const char *name = d2c_key_text(s->keys, type.node.type.name, &scratch);
	const char *suffix = NULL;

	if (strcmp(name, "bool") == 0) {
		d2c_put_text(&s->text, argument->value ? "true" : "false");
		return;
	}
	if (put_character(s, name, argument->value))
		return;
	for (size_t i = 0; i < D2C_COUNT_OF(literals); i++)
		if (strcmp(name, literals[i].type) == 0)
			suffix = literals[i].suffix;
	if (!suffix) {
		d2c_put_text(&s->text, "(");
		put_type(s, type);
		d2c_put_text(&s->text, ")");
	}
	d2c_put_format(&s->text,
		       argument->kind == D2C_SIGNED_ARGUMENT ? "%" PRId64 "%s" : "%" PRIu64 "%s",
		       argument->value, suffix ? suffix : "");
}

static void put_arguments(struct speller *s, const struct d2c_tree *tree, uint32_t next)
{
	const char *separator = "";

	d2c_put_text(&s->text, "<");
	for (; next && has_room(s); next = tree->arguments.at[next - 1].next) {
		const struct d2c_template_argument *argument = &tree->arguments.at[next - 1];

		if (argument->kind == D2C_ARGUMENT_PACK)
			continue;
		d2c_put_text(&s->text, separator);
		separator = ", ";
		if (argument->kind == D2C_TEMPLATE_ARGUMENT)
			put_key(s, (d2c_key)argument->value, 0);
		else if (argument->kind == D2C_TYPE_ARGUMENT)
			put_type(s, place_at(s, tree, argument->type));
		else
			put_value(s, place_at(s, tree, argument->type), argument);
	}
	d2c_put_text(&s->text, ends_in(s, '>') ? " >" : ">");
}

static void put_name(struct speller *s, struct place place, const struct d2c_late_name *late)
{
	d2c_key scope = name_of(s, place_at(s, place.tree, late->scope));

	put_key(s, scope, 0);
	if (scope && late->scope_length != D2C_WHOLE_NAME)
		d2c_put_text(&s->text, "::");
	put_key(s, place.node.type.name, scope ? late->scope_length : 0);
	if (late->first_argument)
		put_arguments(s, place.tree, late->first_argument);
	if (s->text.size - s->start > MAX_LENGTH) {
		uint64_t hash = XXH3_64bits(s->text.data + s->start, s->text.size - s->start);

		s->text.size = s->start + MAX_LENGTH / 2;
		d2c_put_format(&s->text, "...%016" PRIx64, hash);
	}
}

static d2c_key name_of(struct speller *s, struct place place)
{
	size_t outer_start = s->start;
	struct d2c_late_name *late;
	d2c_key name;

	if (!(place.node.marks & D2C_MARK_LATE_NAME))
		return place.node.type.name;
	late = d2c_tree_late_name(place.tree, place.position);
	name = atomic_load(&late->whole);
	if (name || !descend(s, place.tree))
		return name;
	s->start = s->text.size;
	put_name(s, place, late);
	if (!s->failed && s->text.failed)
		s->failed = !d2c_fail_memory(s->err);
	if (!s->failed && s->text.size > s->start) {
		name = d2c_key_of_text(s->keys, (const char *)s->text.data + s->start,
				       s->text.size - s->start);
		atomic_store(&late->whole, name);
	}
	s->text.size = s->start;
	s->start = outer_start;
	s->depth--;
	return name;
}

bool d2c_whole_name(struct d2c_reader *reader, const struct d2c_tree *tree, d2c_handle handle,
		    d2c_key *name, struct d2c_error *err)
{
	struct speller s = { reader, reader->builder.keys, .err = err };

	*name = name_of(&s, place_of(tree, handle));
	d2c_buffer_free(&s.text);
	return !s.failed;
}

bool d2c_complete_names(struct d2c_reader *reader, struct d2c_tree *tree, struct d2c_error *err)
{
	for (size_t i = 0; i < tree->late_names.count; i++) {
		struct d2c_node *node = &tree->nodes.at[tree->late_names.at[i].node];

		if (!d2c_whole_name(reader, tree, node->handle, &node->type.name, err))
			return false;
	}
	return true;
}
