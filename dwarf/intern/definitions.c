#include "dwarf/intern/definitions.h"

#include "dwarf/intern/passing.h"
#include "dwarf/unit/codes.h"
#include "dwarf/unit/languages.h"

#define INHERITED_FLAGS (D2C_EXTERNAL | D2C_ARTIFICIAL | D2C_FUNCTION_LOCAL | D2C_NO_CALL)

enum {
	/* A clone of a member function has three. */
	MAX_ORIGINS = 8,
};

/* An instance's own declaration, then its origin, and so on. */
struct chain {
	struct d2c_link links[MAX_ORIGINS];
	size_t length;
	struct d2c_reader *reader;
	struct d2c_tree *scope;
	struct d2c_error *err;
	bool has_classes; /* its language may pass one unlike C */
	bool failed;
};

/* The DIE that a handle in `*tree` leads to. False on failure. */
static bool follow(const struct chain *chain, const struct d2c_tree **tree, d2c_handle *handle)
{
	const struct d2c_foreign *foreign = d2c_tree_foreign(*tree, *handle);

	if (!foreign)
		return true;
	*handle = foreign->there;
	*tree = foreign->unit == chain->scope->unit
			? chain->scope
			: d2c_shared_tree(chain->reader, foreign->unit, chain->err);
	return *tree != NULL;
}

/* An origin that was not kept, such as a local variable's, simply ends the chain. */
static bool follow_origins(struct chain *chain, struct d2c_link link)
{
	while (link.declaration && chain->length < MAX_ORIGINS) {
		d2c_handle origin = link.declaration->origin;

		chain->links[chain->length++] = link;
		if (!origin)
			break;
		if (!follow(chain, &link.tree, &origin) ||
		    !d2c_find_declaration(chain->reader, link.tree, origin, &link, chain->err))
			return false;
	}
	return true;
}

static struct d2c_item parameter_of(struct d2c_link link, uint32_t position)
{
	return link.tree->items.at[link.declaration->first_item + position];
}

/* For a constructor's or destructor's variant that is only called, gcc states them all anew. */
static bool restates_this(struct d2c_link link)
{
	return (parameter_of(link, 0).value &
		(D2C_PARAMETER_ARTIFICIAL | D2C_PARAMETER_CONCRETE)) == D2C_PARAMETER_ARTIFICIAL;
}

/* The link whose parameters are the source's: the first that is no concrete copy of another. */
static struct d2c_link source_of_parameters(const struct chain *chain)
{
	for (size_t i = 0; i + 1 < chain->length; i++) {
		const struct d2c_declaration *declaration = chain->links[i].declaration;

		if (declaration->item_count && (!(declaration->flags & D2C_DECLARED_CONCRETE) ||
						restates_this(chain->links[i])))
			return chain->links[i];
	}
	return chain->links[chain->length - 1];
}

/* The offset of the DIE that first declared a parameter of the chain's link; 0 if unknown. */
static uint32_t original_parameter(const struct chain *chain, size_t link,
				   struct d2c_item parameter)
{
	for (; parameter.value & D2C_PARAMETER_CONCRETE && link + 1 < chain->length; link++) {
		const struct d2c_foreign *foreign =
			d2c_tree_foreign(chain->links[link].tree, parameter.type);
		uint32_t offset = foreign ? foreign->there : parameter.type;
		struct d2c_link origin = chain->links[link + 1];

		if (!(origin.declaration->flags & D2C_DECLARED_CONCRETE))
			return offset;
		for (uint32_t i = 0; i < D2C_MIN(origin.declaration->item_count, 256); i++)
			if ((uint32_t)parameter_of(origin, i).value == offset)
				parameter = parameter_of(origin, i);
	}
	return (uint32_t)parameter.value;
}

/* Notes what the code's own parameter says: where it arrives, and whether it does. */
static void note_location(struct d2c_definition *definition, uint32_t position, uint64_t flags)
{
	unsigned number = (uint8_t)(flags >> D2C_PARAMETER_REGISTER_SHIFT);

	if (flags & D2C_PARAMETER_DEAD)
		definition->flags |= D2C_DEAD_PARAMETER;
	if (number && position < D2C_TRACKED_PARAMETERS)
		definition->registers[position] = (uint8_t)(number - 1);
}

/* dwz moves declarations to units that state no language, and gcc's LTO code to ones in C. */
static uint32_t language_of(const struct chain *chain)
{
	for (size_t i = chain->length; i-- > 0;)
		if (chain->links[i].unit_tree->root.language)
			return chain->links[i].unit_tree->root.language;
	return 0;
}

/* The unit that the source was compiled into, which a unit of dwz's is not. */
static const struct d2c_tree *compiled_unit(const struct chain *chain)
{
	size_t i = chain->length - 1;

	while (i && chain->links[i].unit_tree->root.compiler == D2C_NO_PRODUCER)
		i--;
	return chain->links[i].unit_tree;
}

/* The type that a parameter arrives as, in the scope. `location` has D2C_PARAMETER_ bits. */
static d2c_handle type_as_passed(struct chain *chain, const struct d2c_tree *tree, d2c_handle type,
				 uint64_t location)
{
	struct d2c_type pointer = { D2C_POINTER,
				    .ref = d2c_tree_import_handle(chain->scope, tree, type) };
	enum d2c_passing passing;

	if (!chain->has_classes)
		return pointer.ref;
	passing = d2c_passing_of_parameter(
		chain->reader,
		(struct d2c_passed){ tree, type, compiled_unit(chain)->root.compiler },
		location & D2C_PARAMETER_INDIRECT, chain->err);
	chain->failed |= passing == D2C_PASSING_FAILED;
	return passing == D2C_BY_HIDDEN_POINTER ? d2c_tree_synthesise(chain->scope, &pointer)
						: pointer.ref;
}

/* A hidden pointer to the result has no place in a prototype: each ABI puts it elsewhere. */
static void check_result(struct chain *chain, struct d2c_definition *definition)
{
	struct d2c_passed result = { chain->scope, definition->type,
				     compiled_unit(chain)->root.compiler };
	enum d2c_passing passing = d2c_passing_of_result(chain->reader, result, chain->err);

	chain->failed |= passing == D2C_PASSING_FAILED;
	if (passing == D2C_BY_HIDDEN_POINTER)
		definition->flags |= D2C_FOREIGN_CALL;
}

/* Copies the source's parameters into the scope, checking the code's own list against them. */
static uint32_t copy_parameters(struct chain *chain, struct d2c_definition *definition)
{
	struct d2c_link code = chain->links[0], source = source_of_parameters(chain);
	bool has_code = definition->flags & D2C_HAS_ADDRESS;
	uint32_t count = 0, matched = 0;

	for (uint32_t i = 0; i < source.declaration->item_count; i++) {
		struct d2c_item parameter = parameter_of(source, i);
		bool is_left = matched < code.declaration->item_count;
		uint64_t location = 0;

		if (is_left && original_parameter(chain, 0, parameter_of(code, matched)) ==
				       (uint32_t)parameter.value) {
			location = parameter_of(code, matched++).value;
			note_location(definition, count, location);
		} else if (has_code && i > 0 && parameter.value & D2C_PARAMETER_ARTIFICIAL) {
			continue; /* not every variant of a constructor takes all hidden ones */
		} else if (has_code && parameter.type) {
			definition->flags |= D2C_DEAD_PARAMETER;
		}
		parameter.type =
			parameter.value & D2C_PARAMETER_CONCRETE
				? 0
				: type_as_passed(chain, source.tree, parameter.type, location);
		parameter.value = 0;
		chain->scope->items.at[chain->scope->items.count + count++] = parameter;
	}
	for (; matched < code.declaration->item_count; matched++)
		if (parameter_of(code, matched).type)
			definition->flags |= D2C_REORDERED_PARAMETERS;
	return count;
}

/* clang states "..." only on the concrete copy of a function that it also inlined. */
static bool code_is_variadic(const struct chain *chain)
{
	struct d2c_link code = chain->links[0];
	uint32_t count = code.declaration->item_count;

	return count && !parameter_of(code, count - 1).type;
}

static d2c_handle add_signature(struct chain *chain, struct d2c_definition *definition)
{
	struct d2c_tree *scope = chain->scope;
	struct d2c_type signature = { D2C_PROTO, .flags = D2C_SIGNATURE | D2C_NODE_STATED };

	if (!D2C_RESERVE(&scope->items,
			 scope->items.count + source_of_parameters(chain).declaration->item_count +
				 1)) {
		scope->failed = true;
		return 0;
	}
	signature.ref = definition->type;
	signature.first_item = (uint32_t)scope->items.count;
	signature.item_count = copy_parameters(chain, definition);
	scope->items.count += signature.item_count;
	if (code_is_variadic(chain) &&
	    (!signature.item_count || scope->items.at[scope->items.count - 1].type)) {
		scope->items.at[scope->items.count++] = (struct d2c_item){ 0 };
		signature.item_count++;
	}
	return d2c_tree_synthesise(scope, &signature);
}

static bool add_tags(const struct chain *chain, struct d2c_definition *definition,
		     struct d2c_definitions *out)
{
	definition->first_tag = (uint32_t)out->tags.count;
	/* A concrete instance repeats its origin's tags, if it has any. */
	for (size_t i = chain->length; i-- > 0 && !definition->tag_count;) {
		struct d2c_link link = chain->links[i];

		for (uint32_t at = link.declaration->first_tag; at;
		     at = link.tree->tags.at[at - 1].next)
			definition->tag_count++;
		if (!D2C_EXTEND(&out->tags, out->tags.count + definition->tag_count))
			return false;
		/* The list runs from the last tag to the first. */
		for (size_t at = link.declaration->first_tag, end = out->tags.count; at;) {
			struct d2c_declaration_tag tag = link.tree->tags.at[at - 1];

			out->tags.at[--end] =
				(struct d2c_definition_tag){ tag.text, tag.component };
			at = tag.next;
		}
	}
	return true;
}

/* Whether its DWARF would list parameters and a result, if it had any. */
static bool states_types(const struct chain *chain)
{
	const struct d2c_tree *compiled = compiled_unit(chain);

	return source_of_parameters(chain).unit_tree->has_types ||
	       (compiled->has_types && compiled->root.compiler != D2C_BY_GCC_LINK);
}

/* The flags that say how far the source's parameters are those that the code takes. */
static uint32_t convention_of(const struct chain *chain, const struct d2c_definition *definition)
{
	struct d2c_link source = source_of_parameters(chain);
	bool prototyped = source.declaration->flags & D2C_DECLARED_PROTOTYPED;
	uint32_t language = language_of(chain);

	if (d2c_language_is_assembly(language))
		return D2C_ASSEMBLY;
	if (!d2c_language_calls_like_c(language))
		return D2C_FOREIGN_CALL;
	if (prototyped)
		return 0;
	if (!definition->type && !source.declaration->item_count && !states_types(chain))
		return D2C_UNTYPED;
	/* What Rust exports to C has a plain name. */
	if (language == DW_LANG_Rust)
		return definition->linkage_name ? D2C_RUST_CALL : 0;
	return d2c_language_is_c(language) ? D2C_OLD_STYLE : 0;
}

static void inherit(const struct chain *chain, struct d2c_definition *definition)
{
	for (size_t i = 0; i < chain->length; i++) {
		const struct d2c_declaration *declaration = chain->links[i].declaration;

		definition->flags |= declaration->flags & INHERITED_FLAGS;
		if (!definition->name)
			definition->name = declaration->name;
		if (!definition->linkage_name)
			definition->linkage_name = declaration->linkage_name;
		if (!definition->type)
			definition->type = d2c_tree_import_handle(
				chain->scope, chain->links[i].tree, declaration->type);
	}
}

bool d2c_define_instance(struct d2c_reader *reader, const struct d2c_tree *tree,
			 const struct d2c_instance *instance, struct d2c_tree *scope,
			 struct d2c_definitions *out, struct d2c_error *err)
{
	struct d2c_link own = { tree, tree, &tree->declarations.at[instance->declaration] };
	struct d2c_definition definition = { .address = instance->address,
					     .flags = instance->flags };
	bool is_function = own.declaration->flags & D2C_DECLARES_FUNCTION;
	d2c_definition_list *list = is_function ? &out->functions : &out->variables;
	struct chain chain = { .reader = reader, .scope = scope, .err = err };

	memset(definition.registers, D2C_NO_REGISTER, sizeof(definition.registers));
	if (!follow_origins(&chain, own))
		return false;
	inherit(&chain, &definition);
	if (definition.flags & D2C_INLINED)
		list = &out->inlined;
	else if ((!definition.name && !definition.linkage_name) ||
		 (!is_function && !definition.type))
		return true;
	if (is_function) {
		/* Inlined code is not called, so nothing is passed to it by a hidden pointer. */
		chain.has_classes = d2c_language_has_templates(language_of(&chain)) &&
				    !(definition.flags & D2C_INLINED);
		definition.flags |= convention_of(&chain, &definition);
		if (chain.has_classes)
			check_result(&chain, &definition);
		definition.type = add_signature(&chain, &definition);
		if (chain.failed)
			return false;
	} else {
		/* A node makes sure that the type is interned, and checked to be one. */
		struct d2c_type alias = { D2C_NODE_ALIAS, .ref = definition.type };

		definition.type = d2c_tree_synthesise(scope, &alias);
	}
	return (!scope->failed && add_tags(&chain, &definition, out) &&
		D2C_PUSH(list, definition)) ||
	       d2c_fail_memory(err);
}

static bool has_thread_local_data(const struct d2c_object *object)
{
	for (uint32_t i = 0; i < object->section_count; i++)
		if (object->sections[i].flags & SHF_TLS)
			return true;
	return false;
}

bool d2c_hides_thread_locals(const struct d2c_object *object)
{
	return object->machine == EM_AARCH64 && has_thread_local_data(object);
}

bool d2c_add_thread_local_instances(struct d2c_tree *tree)
{
	const uint32_t other = D2C_DECLARES_FUNCTION | D2C_EXTERNAL | D2C_FUNCTION_LOCAL;
	size_t placed = tree->instances.count, next = 0;

	for (uint32_t i = 0; i < tree->declarations.count; i++) {
		struct d2c_instance instance = { .declaration = i, .flags = D2C_THREAD_LOCAL };

		if (next < placed && tree->instances.at[next].declaration == i)
			next++;
		else if (!(tree->declarations.at[i].flags & other) &&
			 !D2C_PUSH(&tree->instances, instance))
			return false;
	}
	return true;
}

bool d2c_source_parameters(struct d2c_reader *reader, struct d2c_tree *tree,
			   const struct d2c_declaration *function, struct d2c_parameters *out,
			   struct d2c_error *err)
{
	struct chain chain = { .reader = reader, .scope = tree, .err = err };
	struct d2c_link source;

	if (!follow_origins(&chain, (struct d2c_link){ tree, tree, function }))
		return false;
	source = source_of_parameters(&chain);
	*out = (struct d2c_parameters){ source.unit_tree->unit, source.declaration->item_count,
					NULL };
	if (out->count)
		out->at = source.tree->items.at + source.declaration->first_item;
	return true;
}

bool d2c_foreign_origin_unit(struct d2c_reader *reader, const struct d2c_tree *tree,
			     const struct d2c_instance *instance, struct d2c_unit **origin_unit,
			     struct d2c_error *err)
{
	const struct d2c_declaration *declaration = &tree->declarations.at[instance->declaration];
	const struct d2c_foreign *origin = d2c_tree_foreign(tree, declaration->origin);
	const struct d2c_tree *origin_tree;
	struct d2c_link found;

	*origin_unit = NULL;
	if (!origin || declaration->type || !(declaration->flags & D2C_DECLARED_CONCRETE))
		return true;
	origin_tree = d2c_shared_tree(reader, origin->unit, err);
	if (!origin_tree || origin_tree->root.tag != DW_TAG_compile_unit)
		return origin_tree != NULL;
	if (!d2c_find_declaration(reader, origin_tree, origin->there, &found, err))
		return false;
	/* Only a declaration there keeps the instance's own handles out of the other scope. */
	*origin_unit = found.declaration ? origin->unit : NULL;
	return true;
}
