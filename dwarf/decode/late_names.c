#include "dwarf/decode/late_names.h"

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

static void put_parameters(struct speller *s, struct place prototype)
{
	const struct d2c_type *type = &prototype.node.type;

	d2c_put_text(&s->text, " (");
	for (uint32_t i = 0; i < type->item_count && has_room(s); i++) {
		d2c_handle parameter = prototype.tree->items.at[type->first_item + i].type;

		d2c_put_text(&s->text, i ? ", " : "");
		if (parameter)
			put_type(s, place_at(s, prototype.tree, parameter));
		else
			d2c_put_text(&s->text, "...");
	}
	d2c_put_text(&s->text, ")");
}

static const char *pointer_sign(unsigned flags)
{
	if (flags & D2C_NODE_RVALUE_REFERENCE)
		return "&&";
	return flags & D2C_NODE_REFERENCE ? "&" : "*";
}

/* Each step of a declarator follows what it is made from, which needs no parentheses. */
static void put_derived_type(struct speller *s, struct place place)
{
	const struct d2c_type *type = &place.node.type;
	struct place under = place_at(s, place.tree, type->ref);
	bool qualifies = d2c_is_qualifier(type->kind);
	bool leads = qualifies && (!under.node.type.kind || under.node.type.name);

	if (leads)
		d2c_put_format(&s->text, "%s ", d2c_kind_name(type->kind));
	put_type(s, under);
	if (type->kind == D2C_ARRAY)
		d2c_put_format(&s->text, "[%" PRIu64 "]", type->size);
	else if (type->kind == D2C_PROTO)
		put_parameters(s, place);
	else if (type->kind == D2C_NODE_MEMBER_POINTER)
		d2c_put_text(&s->text, " ::*");
	else if (!leads)
		d2c_put_format(&s->text, "%s%s", ends_in(s, '*') ? "" : " ",
			       qualifies ? d2c_kind_name(type->kind) : pointer_sign(type->flags));
}

static void put_type(struct speller *s, struct place place)
{
	if (!has_room(s) || !descend(s, place.tree))
		return;
	if (!place.node.type.kind)
		d2c_put_text(&s->text, "void");
	else if (place.node.type.name || d2c_is_declarable(place.node.type.kind))
		put_key(s, name_of(s, place), 0);
	else
		put_derived_type(s, place);
	s->depth--;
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
