/*
 * Names the types, then writes each after what it needs: a depth-first walk over goals, of which
 * each type has two, to be declared and to be complete. A goal that C cannot meet, such as a
 * struct inside itself, fails, and the member that wanted it gives way to padding.
 */
#include "inspect/header/header.h"

#include "graph/declare.h"
#include "inspect/header/identifiers.h"
#include "inspect/header/packing.h"
#include "inspect/header/scalars.h"
#include "support/texts.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

struct header_type {
	/* What the header calls it. An anonymous type without one is written where it is used. */
	const char *name;
	d2c_id user;	    /* the last record that refers to it */
	uint32_t use_count; /* of such edges */
	/* Of what an anonymous struct would unfold to in place. */
	uint32_t nested_members, depth;
	uint8_t states[2]; /* of its declaration and its definition */
	bool pointed_to;
};

struct writer {
	const struct d2c_catalog *catalog;
	const struct d2c_graph *graph;
	struct header_type *types; /* by id */
	/* By item of the graph: the names of the enumerators. */
	const char **enumerators;
	struct d2c_packer packer;
	struct d2c_identifiers identifiers;
	struct d2c_declarer declarer;
	uint32_t scope_count;
	unsigned indent;
};

enum {
	MAX_UNFOLDED_DEPTH = 32,
	MAX_UNFOLDED_MEMBERS = 4096,
	MAX_PADDING_FIELDS = 32, /* a longer gap is filled with an array, which needs a name */
};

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

/* A struct or union that may be written in place without making the header deep or huge. */
static bool can_unfold(const struct header_type *type)
{
	return type->depth < MAX_UNFOLDED_DEPTH && type->nested_members < MAX_UNFOLDED_MEMBERS;
}

static void note_use(struct writer *writer, d2c_id user, d2c_id used)
{
	unsigned kind = d2c_graph_type(writer->graph, user)->kind;

	writer->types[used].user = user;
	writer->types[used].use_count++;
	if (kind == D2C_POINTER || kind == D2C_PROTO)
		writer->types[writer->catalog->entries[used].leaf].pointed_to = true;
}

static void note_uses(struct writer *writer)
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

static const char *claim(struct writer *writer, uint32_t scope, d2c_name name)
{
	return d2c_claim_identifier(&writer->identifiers, scope,
				    name ? d2c_graph_text(writer->graph, name) : anonymous);
}

/* An enum can be written only once, so only a typedef that has it to itself takes it in. */
static bool enum_needs_tag(const struct writer *writer, d2c_id id)
{
	const struct header_type *own = &writer->types[id];

	return own->use_count > 1 ||
	       (own->use_count && d2c_graph_type(writer->graph, own->user)->kind != D2C_TYPEDEF);
}

static void name_definition(struct writer *writer, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const struct d2c_item *items = d2c_graph_items(writer->graph, id);
	struct header_type *own = &writer->types[id];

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
static const char *name_forward(struct writer *writer, d2c_id forward)
{
	d2c_id id = d2c_catalog_resolve(writer->catalog, forward);
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);

	if (d2c_is_aggregate(type->kind) || d2c_is_plain_enum(type))
		return writer->types[id].name;
	return claim(writer, D2C_SCOPE_TAGS, type->name);
}

/* C has no function that returns an array or a function, and none with "..." in the middle. */
static bool is_valid_prototype(const struct writer *writer, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const struct d2c_item *parameters = d2c_graph_items(writer->graph, id);
	unsigned result = d2c_bare_type(writer->catalog, type->ref)->kind;

	for (uint32_t i = 0; i + 1 < type->item_count; i++)
		if (!writer->catalog->entries[parameters[i].type].bare)
			return false;
	return result != D2C_ARRAY && result != D2C_PROTO;
}

static void put_aggregate(struct writer *writer, d2c_id id, const char *name, uint32_t scope);

static void start_line(const struct writer *writer)
{
	for (unsigned i = 0; i < writer->indent; i++)
		d2c_put_text(writer->declarer.out, "\t");
}

static void put_padding_array(struct writer *writer, uint32_t scope, uint64_t size)
{
	start_line(writer);
	d2c_put_format(writer->declarer.out, "unsigned char %s[%" PRIu64 "];\n",
		       d2c_claim_identifier(&writer->identifiers, scope, "__padding"), size);
}

/* On Arm even an unnamed bit-field aligns its struct, so none is wider than the alignment. */
static void put_padding(struct writer *writer, d2c_id id, uint32_t scope, uint64_t start,
			uint64_t end)
{
	static const char *const fillers[] = {
		[1] = "char", [2] = "short", [4] = "int", [8] = "long long"
	};
	struct d2c_packing plan = writer->packer.packings[id];
	unsigned unit = plan.packed ? 8 : D2C_MIN(plan.least, 8);

	while (start < end) {
		uint64_t bits = D2C_MIN(end - start, 8 * unit - start % (8 * unit));

		if (start % 8 == 0 && (end - start) / 8 > MAX_PADDING_FIELDS * unit) {
			bits = (end - start) / 8 * 8;
			put_padding_array(writer, scope, bits / 8);
		} else {
			start_line(writer);
			d2c_put_format(writer->declarer.out, "%s: %" PRIu64 ";\n", fillers[unit],
				       bits);
		}
		start += bits;
	}
}

static void put_member(struct writer *writer, const struct d2c_item *member, uint32_t scope)
{
	const char *name = member->name ? d2c_graph_text(writer->graph, member->name) : "__unnamed";
	d2c_id bare = writer->catalog->entries[member->type].bare;

	start_line(writer);
	if (!member->name && d2c_is_aggregate(d2c_graph_type(writer->graph, bare)->kind) &&
	    can_unfold(&writer->types[bare]))
		put_aggregate(writer, bare, NULL, scope);
	else
		d2c_declare(&writer->declarer, member->type,
			    d2c_claim_identifier(&writer->identifiers, scope, name));
	if (d2c_member_width(member))
		d2c_put_format(writer->declarer.out, ": %u", d2c_member_width(member));
	d2c_put_text(writer->declarer.out, ";\n");
}

static void put_omission(struct writer *writer, const struct d2c_item *member, uint32_t scope)
{
	if (!member->name)
		return;
	start_line(writer);
	d2c_put_format(writer->declarer.out, "/* %s, at bit %" PRIu64 ", cannot be said in C */\n",
		       d2c_claim_identifier(&writer->identifiers, scope,
					    d2c_graph_text(writer->graph, member->name)),
		       d2c_member_offset(member));
}

static void put_members(struct writer *writer, d2c_id id, uint32_t scope)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const struct d2c_item *members = d2c_graph_items(writer->graph, id);
	uint64_t end = 0;

	for (uint32_t i = 0; i < type->item_count; i++) {
		uint64_t offset = d2c_member_offset(&members[i]);

		if (writer->packer.omitted[type->first_item + i]) {
			put_omission(writer, &members[i], scope);
			continue;
		}
		if (d2c_needs_padding(&writer->packer, id, end, &members[i]))
			put_padding(writer, id, scope, end, offset);
		put_member(writer, &members[i], scope);
		end = D2C_MAX(end, offset + d2c_member_bits(writer->catalog, &members[i]));
	}
	if (!d2c_needs_padding(&writer->packer, id, end, NULL))
		return;
	if (type->kind == D2C_UNION)
		put_padding_array(writer, scope, type->size);
	else
		put_padding(writer, id, scope, end, d2c_bits_of(type->size));
}

static void open_body(struct writer *writer, unsigned kind, const char *name)
{
	d2c_put_format(writer->declarer.out, "%s %s%s{\n", d2c_kind_name(kind), name ? name : "",
		       name ? " " : "");
	writer->indent++;
}

static void close_body(struct writer *writer)
{
	writer->indent--;
	start_line(writer);
	d2c_put_text(writer->declarer.out, "}");
}

static void put_aggregate(struct writer *writer, d2c_id id, const char *name, uint32_t scope)
{
	struct d2c_packing plan = writer->packer.packings[id];

	open_body(writer, d2c_graph_type(writer->graph, id)->kind, name);
	put_members(writer, id, scope);
	close_body(writer);
	if (plan.packed && plan.least > 1)
		d2c_put_format(writer->declarer.out, " __attribute__((packed, aligned(%u)))",
			       plan.least);
	else if (plan.packed)
		d2c_put_text(writer->declarer.out, " __attribute__((packed))");
}

/* Old BTF calls every enum unsigned, so a value too large for the size shows a sign as well. */
static bool has_negative_value(const struct d2c_type *type, const struct d2c_item *items)
{
	uint64_t highest = UINT64_MAX >> (64 - 8 * type->size);

	for (uint32_t i = 0; i < type->item_count; i++)
		if (items[i].value > highest ||
		    ((type->flags & D2C_SIGNED) && (int64_t)items[i].value < 0))
			return true;
	return false;
}

/* Gives how many bytes the value needs. */
static unsigned put_value(struct d2c_buffer *out, uint64_t value, uint64_t size, bool is_signed)
{
	unsigned spare = 64 - 8 * (unsigned)size, needed = 1;
	int64_t number = (int64_t)(value << spare) >> spare;
	uint64_t magnitude = value;

	if (!is_signed)
		d2c_put_format(out, "%" PRIu64 "%s", value, value > INT64_MAX ? "ULL" : "");
	else if (number == INT64_MIN)
		d2c_put_format(out, "%" PRId64 " - 1", number + 1);
	else
		d2c_put_format(out, "%" PRId64, number);
	if (is_signed)
		magnitude = (uint64_t)(number < 0 ? ~number : number) << 1;
	while (needed < 8 && magnitude >> 8 * needed)
		needed *= 2;
	return needed;
}

static void put_enum(struct writer *writer, d2c_id id)
{
	static const char *const modes[] = { [2] = "HI", [8] = "DI" };
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const struct d2c_item *items = d2c_graph_items(writer->graph, id);
	struct d2c_buffer *out = writer->declarer.out;
	bool is_signed = has_negative_value(type, items);
	unsigned needed = 1;

	open_body(writer, D2C_ENUM, writer->types[id].name);
	for (uint32_t i = 0; i < type->item_count; i++) {
		unsigned bytes;

		start_line(writer);
		d2c_put_format(out, "%s = ", writer->enumerators[type->first_item + i]);
		bytes = put_value(out, items[i].value, type->size, is_signed);
		needed = D2C_MAX(needed, bytes);
		d2c_put_text(out, ",\n");
	}
	close_body(writer);
	if (type->size == D2C_MAX(needed, 4))
		return;
	if (type->size == needed)
		d2c_put_text(out, " __attribute__((packed))");
	else
		d2c_put_format(out, " __attribute__((mode(%s)))", modes[type->size]);
}

/* Of a struct, union or enum, without the semicolon. */
static void put_definition(struct writer *writer, d2c_id id)
{
	if (d2c_graph_type(writer->graph, id)->kind == D2C_ENUM)
		put_enum(writer, id);
	else
		put_aggregate(writer, id, writer->types[id].name,
			      D2C_SCOPE_MEMBERS + writer->scope_count++);
}

static void put_specifier(struct d2c_declarer *declarer, d2c_id id, bool derived)
{
	struct writer *writer = declarer->context;
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const char *name = writer->types[id].name;

	(void)derived;
	if (!name)
		put_definition(writer, id);
	else if (type->kind == D2C_FORWARD)
		d2c_put_format(declarer->out, "%s %s", d2c_kind_name(type->detail), name);
	else if (d2c_is_aggregate(type->kind) || d2c_is_plain_enum(type))
		d2c_put_format(declarer->out, "%s %s", d2c_kind_name(type->kind), name);
	else
		d2c_put_text(declarer->out, name);
}

static struct goal make_goal(const struct writer *writer, d2c_id id, bool complete)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);

	if (d2c_is_aggregate(type->kind))
		complete |= !type->name && !writer->types[id].pointed_to;
	else if (type->kind == D2C_ARRAY || type->kind == D2C_POINTER || type->size)
		complete = true;
	return (struct goal){ id, complete };
}

static uint8_t *state_of(const struct writer *writer, struct goal goal)
{
	return &writer->types[goal.id].states[goal.complete];
}

/* The nth goal that must be met first; false if there are no more. */
static bool prerequisite(const struct writer *writer, struct goal goal, uint32_t n,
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

static void end_declaration(const struct writer *writer)
{
	d2c_put_text(writer->declarer.out, ";\n\n");
}

static void define_aggregate(struct writer *writer, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const struct d2c_item *members = d2c_graph_items(writer->graph, id);
	struct header_type *own = &writer->types[id];

	for (uint32_t i = 0; i < type->item_count; i++) {
		d2c_id core = writer->catalog->entries[members[i].type].core;
		const struct header_type *inner = &writer->types[core];

		if (*state_of(writer, make_goal(writer, members[i].type, true)) != MET) {
			writer->packer.omitted[type->first_item + i] = true;
		} else if (d2c_is_aggregate(d2c_graph_type(writer->graph, core)->kind) &&
			   (!inner->name || !members[i].name) && can_unfold(inner)) {
			uint64_t nested = (uint64_t)own->nested_members + inner->nested_members +
					  d2c_graph_type(writer->graph, core)->item_count;

			own->nested_members = (uint32_t)D2C_MIN(nested, UINT32_MAX);
			own->depth = D2C_MAX(own->depth, inner->depth + 1);
		}
	}
	d2c_plan_packing(&writer->packer, id);
	if (!own->name && !can_unfold(own))
		own->name = claim(writer, D2C_SCOPE_TAGS, 0);
	if (own->name) {
		put_definition(writer, id);
		end_declaration(writer);
	}
}

/* A type that C does not have is a typedef of as many bytes. */
static void define_scalar(struct writer *writer, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	struct header_type *own = &writer->types[id];

	own->name = d2c_builtin_spelling(writer->graph, id);
	if (own->name)
		return;
	own->name = claim(writer, D2C_SCOPE_ORDINARY, type->name);
	d2c_put_format(writer->declarer.out,
		       "typedef struct {\n\tunsigned char bytes[%" PRIu64 "];\n} %s", type->size,
		       own->name);
	end_declaration(writer);
}

static void declare(struct writer *writer, const char *prefix, d2c_id id, const char *name)
{
	d2c_put_text(writer->declarer.out, prefix);
	d2c_declare(&writer->declarer, id, name);
	end_declaration(writer);
}

/* Writes what the goal calls for, now that its prerequisites are settled. */
static enum state meet(struct writer *writer, struct goal goal)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, goal.id);
	struct header_type *own = &writer->types[goal.id];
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
			put_definition(writer, goal.id);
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
static bool pursue(struct writer *writer, struct goal goal, struct frame *stack)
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

static void put_root(struct writer *writer, d2c_id id, struct frame *stack)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const struct header_type *own = &writer->types[id];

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
	d2c_put_format(out, "%s __", directive);
	for (const char *at = d2c_base_name(file_name); isalnum((unsigned char)*at) || *at == '_';
	     at++)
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

static void put_types(struct writer *writer, const d2c_id_list *roots, struct frame *stack)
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
	struct writer writer = {
		.catalog = catalog,
		.graph = graph,
		.types = calloc(types, sizeof(*writer.types)),
		.enumerators = (const char **)calloc(items, sizeof(*writer.enumerators)),
		.packer = { catalog, calloc(types, sizeof(struct d2c_packing)),
			    calloc(items, sizeof(bool)) },
		.declarer = { graph, out, D2C_DECLARE_NO_PARAMETER_NAMES | D2C_DECLARE_ZERO_LENGTH,
			      put_specifier, &writer, false },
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
