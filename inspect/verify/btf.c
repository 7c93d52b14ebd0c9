/*
 * The checks that only BTF has: the kernel's rules, libbpf, and a distilled base; and what its
 * records show of the options that wrote them.
 */
#include "btf/rules.h"
#include "inspect/catalog.h"
#include "inspect/verify/btf_sites.h"
#include "inspect/verify/libbpf.h"

#include <stdio.h>

static void complain(void *context, enum d2c_btf_check rule, const char *lifted, const char *text)
{
	struct d2c_check *check = context;
	bool is_mended = rule == D2C_BTF_CHECK_ALWAYS && d2c_is_bpf_object(check);
	char when[32] = "";

	if (lifted)
		snprintf(when, sizeof(when), "before Linux %s, ", lifted);
	d2c_report_finding(
		check, rule == D2C_BTF_CHECK_ALWAYS && !is_mended ? D2C_FAULT : D2C_WARNING,
		"%s%s%s would refuse %s", when, is_mended ? "until libbpf mends it, " : "",
		rule == D2C_BTF_CHECK_STRICT ? "BPF_BTF_LOAD" : "the kernel", text);
}

/* A distilled base is there to fit other kernels than its own, so no more is asked of one. */
static bool check_relocation(const struct d2c_check *check, struct d2c_error *err)
{
	const struct d2c_container *kernel;

	return d2c_source_parent(check->source, check->format, &kernel, err) &&
	       d2c_btf_check_relocation(check->container, kernel, err);
}

/* What the container holds: by itself, or where it says `any`, together with its parent. */
struct signs {
	bool floats_as_integers, narrow_enums;
	bool type_tag, attribute, any_plain_type_tag, any_attribute;
	bool declaration_tag, kfunc_tag;
	bool function, global_function;
	bool percpu_section, other_section, sites;
	uint64_t variables, listed_variables;
};

static bool names_a_float(const char *name)
{
	return strstr(name, "float") || strstr(name, "double") || strstr(name, "_Float");
}

/* A child's own records come last, so they have the last word on floats and enums. */
static void note_record(struct signs *signs, const struct d2c_type *type, const char *name)
{
	if (type->kind == D2C_FLOAT || (type->kind == D2C_INT && names_a_float(name)))
		signs->floats_as_integers = type->kind == D2C_INT;
	else if (type->kind == D2C_ENUM && type->size == 8 && type->item_count)
		signs->narrow_enums = !(type->flags & D2C_FORMAT_FLAG);
	else if (type->kind == D2C_TYPE_TAG && (type->flags & D2C_ATTRIBUTE))
		signs->any_attribute = true;
	else if (type->kind == D2C_TYPE_TAG)
		signs->any_plain_type_tag = true;
}

static void note_own_record(struct signs *signs, const struct d2c_type *type, const char *name)
{
	switch (type->kind) {
	case D2C_TYPE_TAG:
		signs->type_tag = true;
		signs->attribute |= type->flags & D2C_ATTRIBUTE;
		break;
	case D2C_DECL_TAG:
		signs->declaration_tag = true;
		signs->kfunc_tag |= strcmp(name, D2C_KFUNC_TAG) == 0;
		break;
	case D2C_FUNC:
		signs->function = true;
		signs->global_function |= type->detail == D2C_GLOBAL;
		break;
	case D2C_SITES:
		signs->sites = true;
		break;
	case D2C_VAR:
		signs->variables++;
		break;
	case D2C_SECTION:
		if (strcmp(name, D2C_PERCPU_SECTION) == 0)
			signs->percpu_section = true;
		else
			signs->other_section = true;
		signs->listed_variables += type->item_count;
		break;
	}
}

static enum d2c_symbol_rules likely_rules(const struct signs *signs,
					  const struct d2c_object *object)
{
	if (signs->global_function)
		return D2C_RULES_EXACT;
	return signs->function || d2c_object_is_linux(object) ? D2C_RULES_KERNEL : D2C_RULES_EXACT;
}

static enum d2c_variables likely_variables(const struct signs *signs)
{
	if (signs->percpu_section && !signs->other_section)
		return D2C_VARIABLES_PERCPU;
	/* Common symbols and variables of no bytes lie in no section. */
	return signs->other_section || signs->variables ? D2C_VARIABLES_ALL : D2C_VARIABLES_NONE;
}

static unsigned ambiguities_of(const struct signs *signs)
{
	unsigned ambiguities = 0;

	if (!signs->global_function)
		ambiguities |= D2C_AMBIGUOUS_RULES;
	if (likely_variables(signs) == D2C_VARIABLES_PERCPU &&
	    signs->variables > signs->listed_variables)
		ambiguities |= D2C_AMBIGUOUS_VARIABLES;
	if (signs->any_attribute && !signs->attribute)
		ambiguities |= D2C_AMBIGUOUS_KFUNC_ATTRIBUTES;
	return ambiguities;
}

/* `stored` is the container's graph as it was read, and `object` the file that holds it. */
static struct d2c_inferred_options infer_options(const struct d2c_graph *stored,
						 const struct d2c_object *object)
{
	struct signs signs = { 0 };

	for (d2c_id id = 1; id < d2c_graph_end(stored); id++) {
		const struct d2c_type *type = d2c_graph_type(stored, id);

		note_record(&signs, type, d2c_type_name(stored, id));
		if (id >= stored->first)
			note_own_record(&signs, type, d2c_type_name(stored, id));
	}
	return (struct d2c_inferred_options){
		.diff = {
			.formats.btf.no_floats = signs.floats_as_integers,
			.formats.btf.no_enum64 = signs.narrow_enums,
			/* Attributes are written even where other type tags are not. */
			.formats.btf.no_type_tags = signs.attribute && !signs.any_plain_type_tag,
			.ignore_type_tags = !signs.type_tag,
			.ignore_declaration_tags = !signs.declaration_tag,
			.compare_variable_offsets = object->machine != EM_BPF,
			.formats.records = {
				.variables = likely_variables(&signs),
				.rules = likely_rules(&signs, object),
				/* Without declaration tags, a kfunc may still have attributes. */
				.no_kfunc_tags = signs.declaration_tag && !signs.kfunc_tag,
				.kfunc_attributes = signs.attribute,
			},
		},
		.has_type_tags = signs.type_tag,
		.ambiguities = ambiguities_of(&signs),
		.compare_sites = signs.sites ? d2c_compare_btf_sites : NULL,
	};
}

bool d2c_check_btf(struct d2c_check *check, struct d2c_error *err)
{
	const struct d2c_container *container = check->container;
	const struct d2c_btf_view *view = d2c_btf_view_of(container);
	const char *parent = check->source->parent_path;

	if (container->is_joined)
		return d2c_fail(err,
				"a linker joined several containers, of which libbpf reads only "
				"the first and the kernel none; convert the linked file");
	if (container->is_distilled && parent && !check_relocation(check, err))
		return false;
	if (!d2c_btf_check_rules(view, container->graph->pointer_size, complain, check, err))
		return false;
	d2c_end_step(check);
	d2c_check_with_libbpf(check, view);
	if (container->input->object)
		check->inferred = infer_options(container->graph, container->input->object);
	return !container->is_child || d2c_check_members_fit(check, err);
}
