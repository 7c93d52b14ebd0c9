/*
 * Sorts and names the types, then writes each after what it needs: a depth-first walk over goals,
 * of which each type has two, to be declared and to be complete. A goal that C cannot meet, such as
 * a struct inside itself, fails, and the member that wanted it gives way to padding.
 */
#include "inspect/header/header.h"

#include "graph/declare.h"
#include "inspect/header/directives.h"
#include "inspect/header/identifiers.h"
#include "inspect/header/order.h"
#include "inspect/header/packing.h"
#include "inspect/header/scalars.h"
#include "object/object.h"
#include "support/hash.h"
#include "symbols/symbols.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct header_type {
	/* What the header calls it. An anonymous type without one is written where it is used. */
	const char *name;
	d2c_id user;	    /* the last record that refers to it */
	uint32_t use_count; /* of such edges */
	/* Of what an anonymous struct would unfold to in place. */
	uint32_t nested_members, depth;
	uint8_t states[2]; /* of its declaration and its definition */
	bool pointed_to;
	bool is_root;
	bool passed;	/* a typedef by which a vector is passed or returned */
	bool is_vector; /* the last of such a chain, which then declares one */
};

struct writer {
	const struct d2c_catalog *catalog;
	const struct d2c_graph *graph;
	struct header_type *types; /* by id */
	d2c_id_list order;	   /* of all types, and the symbols that are roots */
	struct d2c_map first_tags; /* by kind and name: the type that forwards stand for */
	d2c_id_list prototypes;	   /* those written so far */
	/* By item of the graph: the names of the enumerators. */
	const char **enumerators;
	struct d2c_packer packer;
	struct d2c_identifiers identifiers;
	struct d2c_declarer declarer;
	uint32_t scope_count, parameter_scope;
	unsigned indent;
	bool has_anonymous_tag;
	bool failed;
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

static void note_passed(struct writer *writer, d2c_id id)
{
	d2c_id bare = writer->catalog->entries[id].bare, last_typedef = 0;

	if (!d2c_vector_element(writer->catalog, bare))
		return;
	for (; id != bare; id = d2c_graph_type(writer->graph, id)->ref) {
		if (writer->types[id].passed)
			return;
		if (d2c_graph_type(writer->graph, id)->kind == D2C_TYPEDEF) {
			writer->types[id].passed = true;
			last_typedef = id;
		}
	}
	if (last_typedef)
		writer->types[last_typedef].is_vector = true;
}

static void note_use(struct writer *writer, d2c_id user, d2c_id used)
{
	unsigned kind = d2c_graph_type(writer->graph, user)->kind;

	writer->types[used].user = user;
	writer->types[used].use_count++;
	if (kind == D2C_POINTER || kind == D2C_PROTO)
		writer->types[writer->catalog->entries[used].leaf].pointed_to = true;
	if (kind == D2C_PROTO)
		note_passed(writer, used);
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

/* Anonymous types are numbered by their first item: in sequence, a new one would rename the rest.
 */
static const char *claim_tag(struct writer *writer, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const char *item;
	char tag[sizeof(anonymous) + sizeof("___65535")];

	if (type->name || !writer->has_anonymous_tag) {
		writer->has_anonymous_tag |= !type->name;
		return claim(writer, D2C_SCOPE_TAGS, type->name);
	}
	item = d2c_graph_text(writer->graph,
			      type->item_count ? d2c_graph_items(writer->graph, id)->name : 0);
	snprintf(tag, sizeof(tag), "%s___%u", anonymous, (uint16_t)XXH3_64bits(item, strlen(item)));
	return d2c_claim_identifier(&writer->identifiers, D2C_SCOPE_TAGS, tag);
}

/* The first type to come here with that kind and name. */
static d2c_id first_of_tag(struct writer *writer, d2c_id id, unsigned kind)
{
	d2c_name name = d2c_graph_type(writer->graph, id)->name;
	uint32_t *first =
		name ? d2c_map_slot(&writer->first_tags, (uint64_t)kind << 32 | name) : &id;

	writer->failed |= !first;
	if (first && !*first)
		*first = id;
	return first ? *first : id;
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
		own->name = claim_tag(writer, id);
		first_of_tag(writer, id, type->kind);
	} else if (d2c_is_plain_enum(type)) {
		if (type->name || enum_needs_tag(writer, id))
			own->name = claim_tag(writer, id);
		first_of_tag(writer, id, type->kind);
		for (uint32_t i = 0; i < type->item_count; i++)
			writer->enumerators[type->first_item + i] =
				claim(writer, D2C_SCOPE_ORDINARY, items[i].name);
	}
}

/* A parent's types keep the names that they have in its own header. */
static void name_definitions(struct writer *writer)
{
	const d2c_id_list *order = &writer->order;

	writer->types[0].name = "void";
	for (size_t i = 0; i < order->count; i++)
		if (order->at[i] < writer->catalog->first_own)
			name_definition(writer, order->at[i]);
	for (size_t i = 0; i < order->count; i++)
		if (order->at[i] >= writer->catalog->first_own)
			name_definition(writer, order->at[i]);
}

/* A forward means the first definition of its name, if that has a tag. */
static const char *name_forward(struct writer *writer, d2c_id forward)
{
	d2c_id first =
		first_of_tag(writer, forward, d2c_graph_type(writer->graph, forward)->detail);

	return first == forward ? claim_tag(writer, forward) : writer->types[first].name;
}

/* C has no function that returns an array or a function, and none with "..." in the middle. */
static bool is_valid_prototype(const struct writer *writer, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const struct d2c_item *parameters = d2c_graph_items(writer->graph, id);
	d2c_id result = writer->catalog->entries[type->ref].bare;
	unsigned kind = d2c_graph_type(writer->graph, result)->kind;

	for (uint32_t i = 0; i + 1 < type->item_count; i++)
		if (!writer->catalog->entries[parameters[i].type].bare)
			return false;
	return kind == D2C_ARRAY ? d2c_vector_element(writer->catalog, result) != NULL
				 : kind != D2C_PROTO;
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
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	struct d2c_packing plan = writer->packer.packings[id];

	if (!name && !type->item_count && !type->size) {
		d2c_put_format(writer->declarer.out, "%s {}", d2c_kind_name(type->kind));
		return;
	}
	open_body(writer, type->kind, name);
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

static bool is_vector(const struct d2c_declarer *declarer, d2c_id array)
{
	const struct writer *writer = declarer->context;

	return d2c_vector_element(writer->catalog, array) != NULL;
}

static const char *name_parameter(struct d2c_declarer *declarer, d2c_name name)
{
	struct writer *writer = declarer->context;

	return claim(writer, writer->parameter_scope, name);
}

static void put_vector(const struct writer *writer, d2c_id array)
{
	d2c_put_format(writer->declarer.out, "%s __attribute__((vector_size(%" PRIu64 ")))",
		       d2c_vector_element(writer->catalog, array),
		       writer->catalog->entries[array].size);
}

static void put_specifier(struct d2c_declarer *declarer, d2c_id id, bool derived)
{
	struct writer *writer = declarer->context;
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const char *name = writer->types[id].name;

	(void)derived;
	if (type->kind == D2C_ARRAY)
		put_vector(writer, id);
	else if (!name)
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
		own->name = claim_tag(writer, id);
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

/* It is aligned as the array that it stands for, which the plans of structs count on. */
static void define_vector(struct writer *writer, d2c_id id)
{
	d2c_id array = writer->catalog->entries[id].bare;

	d2c_put_text(writer->declarer.out, "typedef ");
	put_vector(writer, array);
	d2c_put_format(writer->declarer.out, " %s __attribute__((aligned(__alignof__(%s))))",
		       writer->types[id].name, d2c_vector_element(writer->catalog, array));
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
		if (goal.complete || !is_valid_prototype(writer, goal.id))
			return FAILED;
		writer->failed |= !D2C_PUSH(&writer->prototypes, goal.id);
		return MET;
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
		if (!goal.complete && own->is_vector)
			define_vector(writer, goal.id);
		else if (!goal.complete)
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

static bool function_has_tag(const struct writer *writer, d2c_id id, const char *text)
{
	if (d2c_graph_type(writer->graph, id)->kind != D2C_FUNC)
		return false;
	for (d2c_id tag = d2c_catalog_tag(writer->catalog, id, 0); tag;
	     tag = writer->catalog->entries[tag].next)
		if (strcmp(d2c_type_name(writer->graph, tag), text) == 0)
			return true;
	return false;
}

static bool is_kfunc(const struct writer *writer, d2c_id id)
{
	return function_has_tag(writer, id, D2C_KFUNC_TAG);
}

/* Of a kfunc, it writes only the types. */
static void put_root(struct writer *writer, d2c_id id, struct frame *stack)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const struct header_type *own = &writer->types[id];

	if (d2c_is_symbol(type->kind)) {
		pursue(writer, make_goal(writer, type->ref, true), stack);
		if (pursue(writer, make_goal(writer, type->ref, false), stack) &&
		    !is_kfunc(writer, id))
			declare(writer, "extern ", id,
				claim(writer, D2C_SCOPE_ORDINARY, type->name));
	} else if (d2c_is_plain_enum(type) && !own->name && own->use_count) {
		pursue(writer, make_goal(writer, own->user, false), stack);
	} else {
		pursue(writer, make_goal(writer, id, type->kind != D2C_FORWARD), stack);
	}
}

/* A prototype can do with a struct's tag, but a call needs all of what it passes by value. */
static void complete_prototypes(struct writer *writer, struct frame *stack)
{
	for (size_t i = 0; i < writer->prototypes.count; i++) {
		struct goal prototype = { writer->prototypes.at[i], false }, needed;

		for (uint32_t n = 0; prerequisite(writer, prototype, n, &needed); n++)
			pursue(writer, make_goal(writer, needed.id, true), stack);
	}
}

static void put_kfunc(struct writer *writer, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	struct d2c_declarer *declarer = &writer->declarer;

	if (*state_of(writer, make_goal(writer, type->ref, false)) != MET)
		return;
	writer->parameter_scope = D2C_SCOPE_MEMBERS + writer->scope_count++;
	d2c_put_text(declarer->out, "extern ");
	if (function_has_tag(writer, id, D2C_FASTCALL_TAG))
		d2c_put_text(declarer->out, "__bpf_fastcall ");
	d2c_declare(declarer, id, claim(writer, D2C_SCOPE_ORDINARY, type->name));
	d2c_put_text(declarer->out, " __weak __ksym;\n");
}

static void put_kernel_part(struct writer *writer, bool is_linux)
{
	const d2c_id_list *order = &writer->order;
	size_t first = 0;

	while (first < order->count && !is_kfunc(writer, order->at[first]))
		first++;
	if (is_linux || first < order->count)
		d2c_put_kernel_macros(writer->declarer.out, is_linux);
	if (first == order->count)
		return;
	/* The verifier reads meaning into the names of parameters, such as `size__k`. */
	writer->declarer.flags &= ~(unsigned)D2C_DECLARE_NO_PARAMETER_NAMES;
	d2c_put_text(writer->declarer.out, "#ifndef BPF_NO_KFUNC_PROTOTYPES\n");
	for (size_t i = first; i < order->count; i++)
		if (is_kfunc(writer, order->at[i]))
			put_kfunc(writer, order->at[i]);
	d2c_put_text(writer->declarer.out, "#endif\n\n");
}

/* Marks the roots, and lists in order all that may be written. */
static bool choose_records(struct writer *writer, const d2c_id_list *roots)
{
	for (size_t i = 0; roots && i < roots->count; i++)
		writer->types[roots->at[i]].is_root = true;
	for (d2c_id id = 1; id < d2c_graph_end(writer->graph); id++) {
		unsigned kind = d2c_graph_type(writer->graph, id)->kind;
		bool is_type = !d2c_is_symbol(kind) && kind != D2C_SECTION && kind != D2C_DECL_TAG;

		if (!roots)
			writer->types[id].is_root = d2c_is_declarable(kind) ||
						    kind == D2C_TYPEDEF || kind == D2C_FORWARD ||
						    is_kfunc(writer, id);
		if ((is_type || writer->types[id].is_root) && !D2C_PUSH(&writer->order, id))
			return false;
	}
	return d2c_sort_for_header(writer->graph, &writer->order);
}

static void put_types(struct writer *writer, struct frame *stack)
{
	note_uses(writer);
	name_definitions(writer);
	for (size_t i = 0; i < writer->order.count; i++)
		if (writer->types[writer->order.at[i]].is_root)
			put_root(writer, writer->order.at[i], stack);
	complete_prototypes(writer, stack);
}

/* A program may well have one of these names, but hardly two. */
static bool is_from_linux(const struct d2c_input *input, const struct d2c_names *names)
{
	static const char *const telltales[] = { "task_struct",	     "pt_regs",
						 "mm_struct",	     "linux_banner",
						 "kernel_param_ops", "module_kobject" };
	unsigned found = 0;

	for (size_t i = 0; i < D2C_COUNT_OF(telltales); i++)
		found += d2c_names_find(names, telltales[i], strlen(telltales[i])) != 0;
	return found > 1 || (input->object && d2c_object_is_linux(input->object));
}

bool d2c_put_header(const struct d2c_catalog *catalog, const d2c_id_list *roots,
		    const struct d2c_input *input, struct d2c_buffer *out, struct d2c_error *err)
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
			      put_specifier, is_vector, name_parameter, &writer, false },
	};
	bool is_linux = is_from_linux(input, graph->names);
	bool ok = stack && writer.types && writer.enumerators && writer.packer.packings &&
		  writer.packer.omitted && choose_records(&writer, roots);

	d2c_identifiers_init(&writer.identifiers);
	if (ok) {
		/* Excerpts keep their own guards, so that those of two modules can be included. */
		d2c_put_prologue(out, graph->names, is_linux && !roots ? "vmlinux" : input->path);
		put_types(&writer, stack);
		put_kernel_part(&writer, is_linux);
		d2c_put_epilogue(out, graph->names);
	}
	ok = d2c_identifiers_free(&writer.identifiers) && ok && !writer.failed && !out->failed;
	free(stack);
	free(writer.types);
	free(writer.order.at);
	d2c_map_free(&writer.first_tags);
	free(writer.prototypes.at);
	free((void *)writer.enumerators);
	free(writer.packer.packings);
	free(writer.packer.omitted);
	if (ok && writer.declarer.incomplete)
		return d2c_fail(err, "a declarator nests too deeply to be written as C");
	return ok || d2c_fail_memory(err);
}
