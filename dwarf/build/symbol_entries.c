/* The DIEs of functions, their parameters, and variables. */
#include "dwarf/build/entries.h"
#include "dwarf/build/locations.h"
#include "dwarf/build/values.h"
#include "dwarf/unit/codes.h"
#include "dwarf/unit/languages.h"

static struct d2c_owner add_declaration(struct d2c_builder *builder, const struct d2c_die *die,
					uint32_t flags)
{
	struct d2c_tree *tree = builder->tree;
	bool concrete = d2c_die_has(die, D2C_FIELD_ABSTRACT_ORIGIN);
	struct d2c_declaration declaration = { .offset = die->offset, .flags = flags };

	declaration.name = d2c_field_key(builder, die, D2C_FIELD_NAME);
	declaration.linkage_name = d2c_field_key(builder, die, D2C_FIELD_LINKAGE_NAME);
	declaration.type = d2c_field_handle(builder, die, D2C_FIELD_TYPE);
	declaration.origin = d2c_field_handle(
		builder, die, concrete ? D2C_FIELD_ABSTRACT_ORIGIN : D2C_FIELD_SPECIFICATION);
	if (concrete)
		declaration.flags |= D2C_DECLARED_CONCRETE;
	if (d2c_die_constant(die, D2C_FIELD_EXTERNAL))
		declaration.flags |= D2C_EXTERNAL;
	if (d2c_die_constant(die, D2C_FIELD_ARTIFICIAL))
		declaration.flags |= D2C_ARTIFICIAL;
	if (!D2C_PUSH(&tree->declarations, declaration)) {
		tree->failed = true;
		return (struct d2c_owner){ 0 };
	}
	return (struct d2c_owner){ D2C_OWNER_DECLARATION, (uint32_t)tree->declarations.count - 1,
				   0 };
}

static void add_instance(struct d2c_builder *builder, struct d2c_owner owner,
			 struct d2c_instance instance)
{
	instance.declaration = owner.position;
	if (owner.kind && !builder->for_others && !D2C_PUSH(&builder->tree->instances, instance))
		builder->tree->failed = true;
}

struct d2c_owner d2c_build_function(struct d2c_builder *builder, const struct d2c_die *die)
{
	uint32_t flags = D2C_DECLARES_FUNCTION;
	struct d2c_instance instance = { 0 };
	struct d2c_owner owner;
	bool only_inlined;

	if (d2c_die_constant(die, D2C_FIELD_PROTOTYPED))
		flags |= D2C_DECLARED_PROTOTYPED;
	if (d2c_die_constant(die, D2C_FIELD_CALLING_CONVENTION) == D2C_CC_NOCALL)
		flags |= D2C_NO_CALL;
	owner = add_declaration(builder, die, flags);
	if (builder->for_others || d2c_die_constant(die, D2C_FIELD_DECLARATION))
		return owner;
	if (d2c_function_address(builder, die, &instance.address))
		instance.flags = D2C_HAS_ADDRESS;
	/* A function that was folded into its equal keeps its symbol and loses its address. */
	only_inlined =
		d2c_die_has(die, D2C_FIELD_INLINE) && !d2c_die_constant(die, D2C_FIELD_EXTERNAL);
	if (instance.flags || !only_inlined)
		add_instance(builder, owner, instance);
	return owner;
}

/* gcc gives no location to an alias, and says `external` only on its earlier declaration. */
static bool may_have_symbol(const struct d2c_builder *builder, const struct d2c_die *die)
{
	return !d2c_die_has(die, D2C_FIELD_LOCATION) &&
	       (d2c_die_constant(die, D2C_FIELD_EXTERNAL) ||
		(d2c_die_has(die, D2C_FIELD_SPECIFICATION) &&
		 d2c_language_is_c(builder->tree->facts.language)));
}

struct d2c_owner d2c_build_variable(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_instance instance = { 0 };
	bool local = builder->open_functions > 0;
	bool declared = d2c_die_constant(die, D2C_FIELD_DECLARATION);
	struct d2c_owner owner;

	if (!builder->for_others)
		instance.flags = d2c_variable_address(builder, die, &instance.address);
	/* Another unit may give a function's static variable its address, as under LTO. */
	if (local && !instance.flags && !declared && !builder->for_others)
		return (struct d2c_owner){ 0 };
	owner = add_declaration(builder, die, local && !declared ? D2C_FUNCTION_LOCAL : 0);
	if (instance.flags || (!declared && may_have_symbol(builder, die)))
		add_instance(builder, owner, instance);
	return owner;
}

/* What the value of a declaration's parameter says of it. */
static uint64_t parameter_facts(struct d2c_builder *builder, const struct d2c_die *die)
{
	uint64_t facts = die->offset;

	if (d2c_die_constant(die, D2C_FIELD_ARTIFICIAL))
		facts |= D2C_PARAMETER_ARTIFICIAL;
	if (!builder->top.has_code || builder->for_others || die->tag != DW_TAG_formal_parameter)
		return facts;
	if (!d2c_die_has(die, D2C_FIELD_LOCATION))
		return facts | D2C_PARAMETER_DEAD;
	return facts | d2c_parameter_location(builder, die);
}

struct d2c_owner d2c_build_parameter(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_item parameter = { .name = d2c_field_key(builder, die, D2C_FIELD_NAME) };
	enum d2c_field edge = D2C_FIELD_TYPE;

	if (builder->top.owner.kind == D2C_OWNER_DECLARATION) {
		parameter.value = parameter_facts(builder, die);
		if (d2c_die_has(die, D2C_FIELD_ABSTRACT_ORIGIN)) {
			parameter.value |= D2C_PARAMETER_CONCRETE;
			edge = D2C_FIELD_ABSTRACT_ORIGIN;
		}
	}
	parameter.type = d2c_field_handle(builder, die, edge);
	return d2c_builder_add_item(builder, &parameter);
}
