#include "dwarf/build/scopes.h"

#include "dwarf/build/values.h"
#include "dwarf/unit/codes.h"

/* Each name repeats its scope, so without these a unit could cost memory by its size squared. */
enum {
	MAX_SCOPE_LENGTH = 16 * 1024,
	MAX_SCOPE_DEPTH = 1024,
	NAME_BYTES_PER_UNIT_BYTE = 128,
	SPARE_NAME_BYTES = 4 * 1024 * 1024,
};

/* A class defined outside its scope takes the name of its declaration there. */
static const struct d2c_node *declaration_of(struct d2c_builder *builder, const struct d2c_die *die)
{
	if (!d2c_die_has(die, D2C_FIELD_SPECIFICATION))
		return NULL;
	return d2c_tree_node(builder->tree,
			     d2c_field_handle(builder, die, D2C_FIELD_SPECIFICATION));
}

d2c_key d2c_qualified_name(struct d2c_builder *builder, const struct d2c_die *die)
{
	const struct d2c_node *declaration = declaration_of(builder, die);
	struct d2c_buffer *scope = &builder->scope;
	size_t scope_length = scope->size;
	const char *name;
	d2c_key key;

	if (declaration)
		return declaration->type.name;
	if (!scope_length || die->tag == DW_TAG_base_type || !d2c_die_has(die, D2C_FIELD_NAME))
		return d2c_field_key(builder, die, D2C_FIELD_NAME);
	name = d2c_die_name(builder, die);
	d2c_put_bytes(scope, name, strlen(name));
	key = *name ? d2c_key_of_text(builder->keys, (const char *)scope->data, scope->size) : 0;
	scope->size = scope_length;
	builder->repeated_bytes += scope_length;
	if (builder->repeated_bytes >
	    NAME_BYTES_PER_UNIT_BYTE * (uint64_t)builder->tree->unit->size + SPARE_NAME_BYTES)
		d2c_builder_fail(builder, die->offset,
				 "qualified names pass the limit of %d times the unit's size",
				 NAME_BYTES_PER_UNIT_BYTE);
	return key;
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

void d2c_note_late_scope(struct d2c_builder *builder, const struct d2c_die *die, uint32_t position)
{
	const struct d2c_node *declaration = declaration_of(builder, die);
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

/* The names inside the top frame will start with the whole name of its node. */
static void make_scope_late(struct d2c_builder *builder)
{
	builder->top.late_scope = builder->tree->nodes.at[builder->top.owner.position].handle;
	builder->top.late_scope_length = (uint32_t)builder->scope.size;
}

static void extend_scope(struct d2c_builder *builder, const char *name)
{
	if (!*name || builder->scope.size > MAX_SCOPE_LENGTH)
		return;
	d2c_put_bytes(&builder->scope, name, strlen(name));
	d2c_put_bytes(&builder->scope, "::", 2);
}

/* Rust's variants have the arguments of their enum, and dwz's units state no language. */
static bool may_lack_arguments(uint32_t language, const char *name, const char *own_part)
{
	if (!language)
		return *name && !strchr(name, '<');
	return d2c_language_has_templates(language) && *own_part && !strchr(own_part, '<');
}

static void enter_class(struct d2c_builder *builder)
{
	const struct d2c_node *node = &builder->tree->nodes.at[builder->top.owner.position];
	struct d2c_pending_name scratch;
	const char *name = d2c_key_text(builder->keys, node->type.name, &scratch), *own_part = name;

	if (builder->scope.size &&
	    strncmp(name, (const char *)builder->scope.data, builder->scope.size) == 0)
		own_part += builder->scope.size;
	extend_scope(builder, own_part);
	builder->top.takes_arguments =
		may_lack_arguments(builder->tree->root.language, name, own_part);
	if (node->marks & D2C_MARK_LATE_NAME || (!*name && node->type.kind == D2C_NODE_ALIAS))
		make_scope_late(builder);
}

void d2c_enter_scope(struct d2c_builder *builder, const struct d2c_die *die)
{
	if (builder->outer.count > MAX_SCOPE_DEPTH)
		d2c_builder_fail(builder, die->offset,
				 "namespaces and classes nest past the limit of %d",
				 MAX_SCOPE_DEPTH);
	else if (builder->top.owner.kind == D2C_OWNER_NODE)
		enter_class(builder);
	else if (d2c_die_has(die, D2C_FIELD_NAME))
		extend_scope(builder, d2c_die_name(builder, die));
	else
		builder->top.is_private = true;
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
