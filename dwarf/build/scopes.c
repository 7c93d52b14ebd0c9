#include "dwarf/build/scopes.h"

#include "dwarf/build/values.h"
#include "dwarf/unit/codes.h"
#include "support/hash.h"
#include "support/texts.h"

#include <stdlib.h>

#define ANONYMOUS "(anonymous namespace)::"

/* Each name repeats its scope, so without these a unit could cost memory by its size squared. */
enum {
	MAX_SCOPE_LENGTH = 16 * 1024,
	MAX_SCOPE_DEPTH = 1024,
	NAME_BYTES_PER_UNIT_BYTE = 128,
	SPARE_NAME_BYTES = 4 * 1024 * 1024,
};

struct d2c_qualified_name {
	d2c_key scope, own;
	d2c_key whole;
	uint32_t own_length : 30;
	bool own_has_arguments : 1;
	bool names_anonymous : 1; /* one of its template arguments is in such a namespace */
};

void d2c_qualified_names_free(struct d2c_qualified_names *names)
{
	free(names->list.at);
	d2c_table_free(&names->index);
	d2c_buffer_free(&names->text);
	*names = (struct d2c_qualified_names){ 0 };
}

static struct d2c_qualified_name put_together(struct d2c_builder *builder, d2c_key own)
{
	struct d2c_scope scope = builder->top.scope;
	struct d2c_buffer *text = &builder->names.text;
	struct d2c_pending_name scratch;
	const char *own_text = d2c_key_text(builder->keys, own, &scratch), *whole_text = own_text;
	size_t length = strlen(own_text);
	struct d2c_qualified_name name = { scope.name, own, length ? own : 0, (uint32_t)length,
					   .own_has_arguments = memchr(own_text, '<', length) };

	if (scope.length && length) {
		name.whole = d2c_key_in_scope(builder->keys, scope.name, own, text);
		whole_text = text->failed ? "" : (const char *)text->data;
	}
	name.names_anonymous = strstr(whole_text, ANONYMOUS);
	return name;
}

static bool is_listed_at(const struct d2c_builder *builder, size_t position, d2c_key own)
{
	const struct d2c_qualified_name *name = &builder->names.list.at[position];

	return name->own == own && name->scope == builder->top.scope.name;
}

static struct d2c_qualified_name find_or_add(struct d2c_builder *builder, d2c_key own)
{
	struct d2c_qualified_names *names = &builder->names;
	uint32_t hash =
		d2c_hash_finish(d2c_hash_step(builder->top.scope.name, (uint64_t)own << 32));
	struct d2c_probe probe = d2c_table_probe(&names->index, hash);
	struct d2c_qualified_name name;

	while ((names->last = d2c_probe_next(&probe)))
		if (is_listed_at(builder, names->last - 1, own))
			return names->list.at[names->last - 1];
	name = put_together(builder, own);
	/* The pool gives a key with no name in it when it has no memory. */
	if (names->text.failed || name.whole == D2C_KEY_POOLED || !D2C_PUSH(&names->list, name) ||
	    !d2c_table_add(&names->index, hash, (uint32_t)names->list.count)) {
		builder->tree->failed = builder->stopped = true;
		return (struct d2c_qualified_name){ 0 };
	}
	names->last = (uint32_t)names->list.count;
	return name;
}

/* Units include the same headers, so the next in the list is a good guess. */
static inline struct d2c_qualified_name qualify(struct d2c_builder *builder, d2c_key own)
{
	struct d2c_qualified_names *names = &builder->names;

	if (names->last < names->list.count && is_listed_at(builder, names->last, own))
		return names->list.at[names->last++];
	return find_or_add(builder, own);
}

d2c_key d2c_name_in_scope(struct d2c_builder *builder, d2c_key own_name, uint32_t offset)
{
	if (!builder->top.scope.length || !own_name)
		return own_name;
	builder->repeated_bytes += builder->top.scope.length;
	if (builder->repeated_bytes >
	    NAME_BYTES_PER_UNIT_BYTE * (uint64_t)builder->tree->unit->size + SPARE_NAME_BYTES)
		d2c_builder_fail(builder, offset,
				 "qualified names pass the limit of %d times the unit's size",
				 NAME_BYTES_PER_UNIT_BYTE);
	return qualify(builder, own_name).whole;
}

/* A class defined outside its scope takes the name of its declaration there. */
static struct d2c_node *declaration_of(struct d2c_builder *builder, const struct d2c_die *die)
{
	d2c_handle handle = d2c_field_handle(builder, die, D2C_FIELD_SPECIFICATION);
	struct d2c_node *node = d2c_tree_node(builder->tree, handle);

	/* A base type has no scope, so a fast path has yet to check its name. */
	return node && node->type.kind != D2C_NODE_BASE ? node : NULL;
}

d2c_key d2c_qualified_name(struct d2c_builder *builder, const struct d2c_die *die)
{
	const struct d2c_node *declaration = declaration_of(builder, die);
	d2c_key name;

	if (declaration)
		return declaration->type.name;
	name = d2c_field_key(builder, die, D2C_FIELD_NAME);
	return die->tag == DW_TAG_base_type ? name : d2c_name_in_scope(builder, name, die->offset);
}

/* NULL without memory. */
static struct d2c_late_name *make_late(struct d2c_tree *tree, uint32_t position)
{
	struct d2c_node *node = &tree->nodes.at[position];

	if (!(node->marks & D2C_MARK_LATE_NAME)) {
		if (!D2C_EXTEND(&tree->late_names, tree->late_names.count + 1) ||
		    !d2c_map_set(&tree->late_name_numbers, position + 1,
				 (uint32_t)tree->late_names.count)) {
			tree->failed = true;
			return NULL;
		}
		node->marks |= D2C_MARK_LATE_NAME;
		d2c_tree_late_name(tree, position)->node = position;
	}
	return d2c_tree_late_name(tree, position);
}

static void note_late_scope(struct d2c_builder *builder, const struct d2c_node *declaration,
			    uint32_t position)
{
	const struct d2c_type *type = &builder->tree->nodes.at[position].type;
	struct d2c_late_name *late;

	if (!type->name || type->kind == D2C_NODE_BASE || type->kind == D2C_OPAQUE ||
	    !(declaration ? declaration->marks & D2C_MARK_LATE_NAME : builder->top.late_scope))
		return;
	late = make_late(builder->tree, position);
	if (late) {
		late->scope = declaration ? declaration->handle : builder->top.late_scope;
		late->scope_length = declaration ? D2C_WHOLE_NAME : builder->top.late_scope_length;
	}
}

static void add_spelling(struct d2c_tree *tree, struct d2c_spelling spelling)
{
	/* dwz's units state no language. */
	if (!tree->root.language || d2c_language_has_templates(tree->root.language))
		tree->failed |= !D2C_PUSH(&tree->spellings, spelling);
}

static void note_spelling(struct d2c_builder *builder, const struct d2c_die *die,
			  const struct d2c_node *node)
{
	struct d2c_spelling spelling = { .handle = node->handle };

	if (node->type.kind == D2C_PROTO) {
		spelling.convention = (uint8_t)d2c_die_constant(die, D2C_FIELD_CALLING_CONVENTION);
		spelling.ampersands = d2c_die_constant(die, D2C_FIELD_RVALUE_REFERENCE)
					      ? 2
					      : !!d2c_die_constant(die, D2C_FIELD_REFERENCE);
	} else if (d2c_die_has(die, D2C_FIELD_CONTAINING_TYPE)) {
		spelling.class_unit = d2c_value_target(builder, die->offset,
						       &die->values[D2C_FIELD_CONTAINING_TYPE],
						       &spelling.class_offset);
	} else if (node->type.name && node->type.kind != D2C_NODE_BASE) {
		spelling.prefix = builder->top.private_prefix;
		spelling.prefix_length = builder->top.private_length;
	}
	spelling.is_nullptr = die->tag == DW_TAG_unspecified_type && node->type.kind == D2C_POINTER;
	if (spelling.convention || spelling.ampersands || spelling.class_unit || spelling.prefix ||
	    spelling.is_nullptr)
		add_spelling(builder->tree, spelling);
}

void d2c_note_bound(struct d2c_builder *builder, const struct d2c_die *die)
{
	d2c_handle array = builder->tree->nodes.at[builder->top.owner.position].handle;

	if (!d2c_die_has(die, D2C_FIELD_COUNT) && !d2c_die_has(die, D2C_FIELD_UPPER_BOUND))
		add_spelling(builder->tree, (struct d2c_spelling){ array, .is_unbounded = true });
}

/* The entry of the name that was last put behind the top frame's scope, if that gave `whole`. */
static const struct d2c_qualified_name *just_joined(const struct d2c_builder *builder,
						    d2c_key whole)
{
	const struct d2c_qualified_names *names = &builder->names;
	const struct d2c_qualified_name *last =
		names->last ? &names->list.at[names->last - 1] : NULL;

	return last && last->whole == whole && last->scope == builder->top.scope.name ? last : NULL;
}

/* In C, a struct of any scope is compatible with another unit's of the same name. */
bool d2c_is_private_forward(const struct d2c_builder *builder, d2c_key name)
{
	uint32_t language = builder->tree->root.language;
	const struct d2c_qualified_name *joined = just_joined(builder, name);
	struct d2c_pending_name scratch;

	if (!name || d2c_language_is_c(language))
		return false;
	return builder->top.is_private ||
	       (builder->open_functions && d2c_language_has_templates(language)) ||
	       (joined ? joined->names_anonymous
		       : strstr(d2c_key_text(builder->keys, name, &scratch), ANONYMOUS) != NULL);
}

/* The forward turns out to have a definition, which lies in its scope wherever its DIE does. */
static void define_private_forward(struct d2c_node *forward, struct d2c_node *definition)
{
	definition->marks |= forward->marks & D2C_MARK_LOCAL;
	forward->type.flags = definition->marks & D2C_MARK_LOCAL ? D2C_LOCAL : 0;
}

void d2c_place_in_scope(struct d2c_builder *builder, const struct d2c_die *die, uint32_t position)
{
	struct d2c_node *node = &builder->tree->nodes.at[position];
	struct d2c_node *declaration = declaration_of(builder, die);

	node->marks |= d2c_scope_marks(builder);
	if (declaration && declaration->type.kind == D2C_FORWARD &&
	    declaration->type.flags & D2C_PRIVATE && d2c_is_declarable(node->type.kind))
		define_private_forward(declaration, node);
	note_late_scope(builder, declaration, position);
	note_spelling(builder, die, node);
}

/* The names inside the top frame will start with the whole name of its node. */
static void make_scope_late(struct d2c_builder *builder)
{
	builder->top.late_scope = builder->tree->nodes.at[builder->top.owner.position].handle;
	builder->top.late_scope_length = builder->top.scope.length;
}

static void extend_scope(struct d2c_scope *scope, struct d2c_qualified_name name)
{
	if (name.own_length && scope->length <= MAX_SCOPE_LENGTH)
		*scope = (struct d2c_scope){ name.whole, scope->length + name.own_length + 2,
					     scope->has_arguments || name.own_has_arguments };
}

static bool may_enter(struct d2c_builder *builder, uint32_t offset)
{
	if (builder->outer.count > MAX_SCOPE_DEPTH)
		d2c_builder_fail(builder, offset,
				 "namespaces and classes nest past the limit of %d",
				 MAX_SCOPE_DEPTH);
	return !builder->stopped;
}

static void enter_anonymous_namespace(struct d2c_builder *builder)
{
	struct d2c_frame *top = &builder->top;
	struct d2c_buffer *text = &builder->names.text;
	struct d2c_pending_name scratch;

	top->is_private = true;
	text->size = 0;
	d2c_put_text(text, d2c_key_text(builder->keys, top->private_prefix, &scratch));
	if (text->size > MAX_SCOPE_LENGTH)
		return;
	if (top->scope.length > top->private_length) {
		const char *scope = d2c_key_text(builder->keys, top->scope.name, &scratch);

		d2c_put_format(text, "%s::", scope + strnlen(scope, top->private_length));
	}
	d2c_put_text(text, ANONYMOUS);
	top->private_length = top->scope.length;
	if (text->failed)
		builder->tree->failed = true;
	else
		top->private_prefix =
			d2c_key_of_text(builder->keys, (const char *)text->data, text->size);
}

void d2c_enter_namespace(struct d2c_builder *builder, const struct d2c_die *die)
{
	if (!may_enter(builder, die->offset))
		return;
	if (d2c_die_has(die, D2C_FIELD_NAME))
		extend_scope(&builder->top.scope,
			     qualify(builder, d2c_field_key(builder, die, D2C_FIELD_NAME)));
	else
		enter_anonymous_namespace(builder);
}

/* Parts a class's name into the top frame's scope and the rest. */
static struct d2c_qualified_name take_apart(struct d2c_builder *builder, d2c_key name)
{
	const struct d2c_qualified_name *joined = just_joined(builder, name);
	struct d2c_scope scope = builder->top.scope;
	struct d2c_pending_name scratch[2];
	const char *text, *prefix;

	if (!name)
		return (struct d2c_qualified_name){ 0 };
	if (!scope.length)
		return qualify(builder, name);
	if (joined)
		return *joined;
	text = d2c_key_text(builder->keys, name, &scratch[0]);
	prefix = d2c_key_text(builder->keys, scope.name, &scratch[1]);
	text = d2c_after_prefix(text, prefix);
	text = text ? d2c_after_prefix(text, "::") : NULL;
	return qualify(builder, text ? d2c_key_of_text(builder->keys, text, strlen(text)) : name);
}

/* Rust's variants have the arguments of their enum, and dwz's units state no language. */
static bool may_lack_arguments(const struct d2c_builder *builder, struct d2c_qualified_name name)
{
	uint32_t language = builder->tree->root.language;

	return name.own_length && !name.own_has_arguments &&
	       (language ? d2c_language_has_templates(language)
			 : !builder->top.scope.has_arguments);
}

void d2c_enter_class(struct d2c_builder *builder, uint32_t offset)
{
	const struct d2c_node *node;
	struct d2c_qualified_name name;

	if (!may_enter(builder, offset))
		return;
	node = &builder->tree->nodes.at[builder->top.owner.position];
	builder->top.is_private |= node->marks & D2C_MARK_LOCAL && !builder->open_functions;
	name = take_apart(builder, node->type.name);
	builder->top.takes_arguments = may_lack_arguments(builder, name);
	extend_scope(&builder->top.scope, name);
	if (node->marks & D2C_MARK_LATE_NAME ||
	    (!name.own_length && node->type.kind == D2C_NODE_ALIAS))
		make_scope_late(builder);
}

static struct d2c_template_argument read_argument(struct d2c_builder *builder,
						  const struct d2c_die *die)
{
	struct d2c_template_argument argument = { .kind = D2C_TYPE_ARGUMENT };

	argument.type = d2c_field_handle(builder, die, D2C_FIELD_TYPE);
	if (die->tag == DW_TAG_GNU_template_parameter_pack) {
		argument.kind = D2C_ARGUMENT_PACK;
	} else if (die->tag == DW_TAG_GNU_template_template_param) {
		argument.kind = D2C_TEMPLATE_ARGUMENT;
		argument.value = d2c_field_key(builder, die, D2C_FIELD_TEMPLATE_NAME);
	} else if (d2c_die_has_constant(die, D2C_FIELD_CONST_VALUE)) {
		const struct d2c_value *value = &die->values[D2C_FIELD_CONST_VALUE];

		argument.kind = value->class == D2C_VALUE_SIGNED ? D2C_SIGNED_ARGUMENT
								 : D2C_UNSIGNED_ARGUMENT;
		argument.value = value->number;
	}
	return argument;
}

void d2c_add_template_argument(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_template_argument argument = read_argument(builder, die);
	struct d2c_tree *tree = builder->tree;
	struct d2c_late_name *late = make_late(tree, builder->top.owner.position);

	if (!late || !D2C_PUSH(&tree->arguments, argument)) {
		tree->failed = true;
		return;
	}
	if (late->last_argument)
		tree->arguments.at[late->last_argument - 1].next = (uint32_t)tree->arguments.count;
	else
		late->first_argument = (uint32_t)tree->arguments.count;
	late->last_argument = (uint32_t)tree->arguments.count;
	make_scope_late(builder);
}
