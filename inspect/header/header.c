/*
 * Names the types, then writes each after what it needs: a depth-first walk over goals, of which
 * each type has two, to be declared and to be complete. A goal that C cannot meet, such as a
 * struct inside itself, fails, and the member that wanted it gives way to padding.
 */
#include "inspect/header/header.h"

#include "inspect/header/header_writer.h"
#include "inspect/header/scalars.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum state {
	UNSEEN,
	OPEN,
	MET,
	FAILED,
};

struct goal {
	d2c_id id;
	bool complete;
};

struct frame {
	struct goal goal;
	uint32_t next;
};

static const char anonymous[] = "__anonymous";

static void note_use(struct d2c_header_writer *writer, d2c_id user, d2c_id used)
{
	unsigned kind = d2c_graph_type(writer->graph, user)->kind;

	writer->types[used].user = user;
	writer->types[used].use_count++;
	if (kind == D2C_POINTER || kind == D2C_PROTO)
		writer->types[writer->catalog->entries[used].leaf].pointed_to = true;
}

static void note_uses(struct d2c_header_writer *writer)
{
	for (d2c_id id = 1; id < d2c_graph_end(writer->graph); id++) {
		const struct d2c_type *type = d2c_graph_type(writer->graph, id);
		const struct d2c_item *items = d2c_graph_items(writer->graph, id);

		if (type->kind == D2C_DECL_TAG)
			continue;
		note_use(writer, id, type->ref);
		for (uint32_t i = 0; i < type->item_count; i++)
			note_use(writer, id, items[i].type);
	}
}

static const char *claim(struct d2c_header_writer *writer, uint32_t scope, d2c_name name)
{
	return d2c_claim_identifier(&writer->identifiers, scope,
				    name ? d2c_graph_text(writer->graph, name) : anonymous);
}

/* An enum can be written only once, so only a typedef that has it to itself takes it in. */
static bool enum_needs_tag(const struct d2c_header_writer *writer, d2c_id id)
{
	const struct d2c_header_type *own = &writer->types[id];

	return own->use_count > 1 ||
	       (own->use_count && d2c_graph_type(writer->graph, own->user)->kind != D2C_TYPEDEF);
}

static void name_definition(struct d2c_header_writer *writer, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const struct d2c_item *items = d2c_graph_items(writer->graph, id);
	struct d2c_header_type *own = &writer->types[id];

	if (type->kind == D2C_TYPEDEF) {
		own->name = claim(writer, D2C_SCOPE_ORDINARY, type->name);
	} else if (d2c_is_aggregate(type->kind) && (type->name || own->pointed_to)) {
		own->name = claim(writer, D2C_SCOPE_TAGS, type->name);
	} else if (d2c_is_plain_enum(type)) {
		if (type->name || enum_needs_tag(writer, id))
			own->name = claim(writer, D2C_SCOPE_TAGS, type->name);
		for (uint32_t i = 0; i < type->item_count; i++)
			writer->enumerators[type->first_item + i] =
				claim(writer, D2C_SCOPE_ORDINARY, items[i].name);
	}
}

/* A forward means the first definition of its name, if that has a tag. */
static const char *name_forward(struct d2c_header_writer *writer, d2c_id forward)
{
	d2c_id id = d2c_catalog_resolve(writer->catalog, forward);
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);

	if (d2c_is_aggregate(type->kind) || d2c_is_plain_enum(type))
		return writer->types[id].name;
	return claim(writer, D2C_SCOPE_TAGS, type->name);
}

/* C has no function that returns an array or a function, and none with "..." in the middle. */
static bool is_valid_prototype(const struct d2c_header_writer *writer, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const struct d2c_item *parameters = d2c_graph_items(writer->graph, id);
	unsigned result = d2c_bare_type(writer->catalog, type->ref)->kind;

	for (uint32_t i = 0; i + 1 < type->item_count; i++)
		if (!writer->catalog->entries[parameters[i].type].bare)
			return false;
	return result != D2C_ARRAY && result != D2C_PROTO;
}

static struct goal make_goal(const struct d2c_header_writer *writer, d2c_id id, bool complete)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);

	if (d2c_is_aggregate(type->kind))
		complete |= !type->name && !writer->types[id].pointed_to;
	else if (type->kind == D2C_ARRAY || type->kind == D2C_POINTER || type->size)
		complete = true;
	return (struct goal){ id, complete };
}

static uint8_t *state_of(const struct d2c_header_writer *writer, struct goal goal)
{
	return &writer->types[goal.id].states[goal.complete];
}

/* The nth goal that must be met first; false if there are no more. */
static bool prerequisite(const struct d2c_header_writer *writer, struct goal goal, uint32_t n,
			 struct goal *needed)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, goal.id);
	const struct d2c_item *items = d2c_graph_items(writer->graph, goal.id);

	if (d2c_is_aggregate(type->kind) && goal.complete && n < type->item_count)
		*needed = make_goal(writer, items[n].type, true);
	else if (type->kind == D2C_PROTO && n > 0 && n <= type->item_count)
		*needed = make_goal(writer, items[n - 1].type, false);
	else if (type->kind == D2C_TYPEDEF && goal.complete && n < 2)
		*needed = make_goal(writer, n ? type->ref : goal.id, n);
	else if (n == 0 && d2c_has_ref(type->kind))
		*needed = make_goal(writer, type->ref,
				    d2c_is_alias(type->kind) ? goal.complete
							     : type->kind == D2C_ARRAY);
	else
		return false;
	return true;
}

static void end_declaration(const struct d2c_header_writer *writer)
{
	d2c_put_text(writer->declarer.out, ";\n\n");
}

static void define_aggregate(struct d2c_header_writer *writer, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const struct d2c_item *members = d2c_graph_items(writer->graph, id);
	struct d2c_header_type *own = &writer->types[id];

	for (uint32_t i = 0; i < type->item_count; i++) {
		d2c_id core = writer->catalog->entries[members[i].type].core;
		const struct d2c_header_type *inner = &writer->types[core];

		if (*state_of(writer, make_goal(writer, members[i].type, true)) != MET) {
			writer->packer.omitted[type->first_item + i] = true;
		} else if (d2c_is_aggregate(d2c_graph_type(writer->graph, core)->kind) &&
			   (!inner->name || !members[i].name) && d2c_header_can_unfold(inner)) {
			uint64_t nested = (uint64_t)own->nested_members + inner->nested_members +
					  d2c_graph_type(writer->graph, core)->item_count;

			own->nested_members = (uint32_t)D2C_MIN(nested, UINT32_MAX);
			own->depth = D2C_MAX(own->depth, inner->depth + 1);
		}
	}
	d2c_plan_packing(&writer->packer, id);
	if (!own->name && !d2c_header_can_unfold(own))
		own->name = claim(writer, D2C_SCOPE_TAGS, 0);
	if (own->name) {
		d2c_header_put_definition(writer, id);
		end_declaration(writer);
	}
}

/* A type that C does not have is a typedef of as many bytes. */
static void define_scalar(struct d2c_header_writer *writer, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	struct d2c_header_type *own = &writer->types[id];

	own->name = d2c_builtin_spelling(writer->graph, id);
	if (own->name)
		return;
	own->name = claim(writer, D2C_SCOPE_ORDINARY, type->name);
	d2c_put_format(writer->declarer.out,
		       "typedef struct {\n\tunsigned char bytes[%" PRIu64 "];\n} %s", type->size,
		       own->name);
	end_declaration(writer);
}

static void declare(struct d2c_header_writer *writer, const char *prefix, d2c_id id,
		    const char *name)
{
	d2c_put_text(writer->declarer.out, prefix);
	d2c_declare(&writer->declarer, id, name);
	end_declaration(writer);
}

/* Writes what the goal calls for, now that its prerequisites are settled. */
static enum state meet(struct d2c_header_writer *writer, struct goal goal)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, goal.id);
	struct d2c_header_type *own = &writer->types[goal.id];
	struct goal needed;

	if (d2c_is_aggregate(type->kind) && goal.complete) {
		define_aggregate(writer, goal.id);
		return MET;
	}
	for (uint32_t n = 0; prerequisite(writer, goal, n, &needed); n++)
		if (*state_of(writer, needed) != MET)
			return FAILED;
	switch (type->kind) {
	case D2C_VOID:
		return goal.complete ? FAILED : MET;
	case D2C_PROTO:
		return goal.complete || !is_valid_prototype(writer, goal.id) ? FAILED : MET;
	case D2C_FORWARD:
		if (goal.complete)
			return FAILED;
		own->name = name_forward(writer, goal.id);
		declare(writer, "", goal.id, "");
		return MET;
	case D2C_STRUCT:
	case D2C_UNION:
		if (own->states[true] != MET)
			declare(writer, "", goal.id, "");
		return MET;
	case D2C_TYPEDEF:
		if (!goal.complete)
			declare(writer, "typedef ", type->ref, own->name);
		return MET;
	case D2C_ENUM:
	case D2C_INT:
	case D2C_FLOAT:
	case D2C_OPAQUE:
		if (d2c_is_plain_enum(type) && (own->name || !own->use_count)) {
			d2c_header_put_definition(writer, goal.id);
			end_declaration(writer);
		} else if (!d2c_is_plain_enum(type) && !own->name) {
			define_scalar(writer, goal.id);
		}
		return MET;
	case D2C_FUNC:
	case D2C_VAR:
	case D2C_SECTION:
	case D2C_DECL_TAG:
		return FAILED;
	default:
		return MET;
	}
}

/* `stack` has room for every goal. */
static bool pursue(struct d2c_header_writer *writer, struct goal goal, struct frame *stack)
{
	size_t depth = 0;

	if (*state_of(writer, goal) == UNSEEN)
		stack[depth++] = (struct frame){ goal, 0 };
	while (depth > 0) {
		struct frame *top = &stack[depth - 1];
		struct goal needed;

		*state_of(writer, top->goal) = OPEN;
		if (!prerequisite(writer, top->goal, top->next++, &needed)) {
			*state_of(writer, top->goal) = (uint8_t)meet(writer, top->goal);
			depth--;
		} else if (*state_of(writer, needed) == UNSEEN) {
			stack[depth++] = (struct frame){ needed, 0 };
		}
	}
	return *state_of(writer, goal) == MET;
}

static void put_root(struct d2c_header_writer *writer, d2c_id id, struct frame *stack)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const struct d2c_header_type *own = &writer->types[id];

	if (d2c_is_symbol(type->kind)) {
		pursue(writer, make_goal(writer, type->ref, true), stack);
		if (pursue(writer, make_goal(writer, type->ref, false), stack))
			declare(writer, "extern ", id,
				claim(writer, D2C_SCOPE_ORDINARY, type->name));
	} else if (d2c_is_plain_enum(type) && !own->name && own->use_count) {
		pursue(writer, make_goal(writer, own->user, false), stack);
	} else {
		pursue(writer, make_goal(writer, id, type->kind != D2C_FORWARD), stack);
	}
}

/* libbpf's macros look for __VMLINUX_H__, which is what "vmlinux-6.1" gives. */
static void put_guard(struct d2c_buffer *out, const char *directive, const char *file_name)
{
	const char *slash = strrchr(file_name, '/');

	d2c_put_format(out, "%s __", directive);
	for (const char *at = slash ? slash + 1 : file_name;
	     isalnum((unsigned char)*at) || *at == '_'; at++)
		d2c_put_format(out, "%c", toupper((unsigned char)*at));
	d2c_put_text(out, "_H__\n");
}

#define FOR_CO_RE \
	"#if defined(__bpf__) && defined(__clang__) && !defined(BPF_NO_PRESERVE_ACCESS_INDEX)\n"

static void put_prologue(const struct d2c_graph *graph, const char *file_name,
			 struct d2c_buffer *out)
{
	static const char *const predefined[] = { "i386", "linux", "mips", "sparc", "sun", "unix" };

	put_guard(out, "#ifndef", file_name);
	put_guard(out, "#define", file_name);
	for (size_t i = 0; i < D2C_COUNT_OF(predefined); i++)
		if (d2c_names_find(graph->names, predefined[i], strlen(predefined[i])))
			d2c_put_format(out, "#undef %s\n", predefined[i]);
	d2c_put_text(out, "\n#pragma GCC diagnostic push\n"
			  "#pragma GCC diagnostic ignored \"-Wattributes\"\n" FOR_CO_RE
			  "#pragma clang attribute push (__attribute__((preserve_access_index)), "
			  "apply_to = record)\n#endif\n\n");
}

static void put_types(struct d2c_header_writer *writer, const d2c_id_list *roots,
		      struct frame *stack)
{
	d2c_id end = d2c_graph_end(writer->graph);

	writer->types[0].name = "void";
	note_uses(writer);
	for (d2c_id id = 1; id < end; id++)
		name_definition(writer, id);
	for (size_t i = 0; roots && i < roots->count; i++)
		put_root(writer, roots->at[i], stack);
	for (d2c_id id = 1; !roots && id < end; id++) {
		unsigned kind = d2c_graph_type(writer->graph, id)->kind;

		if (d2c_is_declarable(kind) || kind == D2C_TYPEDEF || kind == D2C_FORWARD)
			put_root(writer, id, stack);
	}
}

bool d2c_put_header(const struct d2c_catalog *catalog, const d2c_id_list *roots,
		    const char *file_name, struct d2c_buffer *out, struct d2c_error *err)
{
	const struct d2c_graph *graph = catalog->graph;
	size_t types = d2c_graph_end(graph), items = graph->items.count + 1;
	struct frame *stack = malloc(2 * types * sizeof(*stack));
	struct d2c_header_writer writer = {
		.catalog = catalog,
		.graph = graph,
		.types = calloc(types, sizeof(*writer.types)),
		.enumerators = (const char **)calloc(items, sizeof(*writer.enumerators)),
		.packer = { catalog, calloc(types, sizeof(struct d2c_packing)),
			    calloc(items, sizeof(bool)) },
		.declarer = { graph, out, D2C_DECLARE_NO_PARAMETER_NAMES | D2C_DECLARE_ZERO_LENGTH,
			      d2c_header_put_specifier, &writer, false },
	};
	bool ok = stack && writer.types && writer.enumerators && writer.packer.packings &&
		  writer.packer.omitted;

	d2c_identifiers_init(&writer.identifiers);
	if (ok) {
		put_prologue(graph, file_name, out);
		put_types(&writer, roots, stack);
		d2c_put_text(out, FOR_CO_RE "#pragma clang attribute pop\n#endif\n"
					    "#pragma GCC diagnostic pop\n\n#endif\n");
	}
	ok = d2c_identifiers_free(&writer.identifiers) && ok && !out->failed;
	free(stack);
	free(writer.types);
	free((void *)writer.enumerators);
	free(writer.packer.packings);
	free(writer.packer.omitted);
	if (ok && writer.declarer.incomplete)
		return d2c_fail(err, "a declarator nests too deeply to be written as C");
	return ok || d2c_fail_memory(err);
}
