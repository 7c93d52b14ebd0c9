/* The bodies of structs, unions and enums in a header. */
#include "inspect/header/header_writer.h"
#include "inspect/header/scalars.h"

#include <inttypes.h>

/* A longer gap is filled with an array, which has to have a name. */
enum {
	MAX_PADDING_FIELDS = 32
};

static void put_aggregate(struct d2c_header_writer *writer, d2c_id id, const char *name,
			  uint32_t scope);

static void start_line(const struct d2c_header_writer *writer)
{
	for (unsigned i = 0; i < writer->indent; i++)
		d2c_put_text(writer->declarer.out, "\t");
}

static void put_padding_array(struct d2c_header_writer *writer, uint32_t scope, uint64_t size)
{
	start_line(writer);
	d2c_put_format(writer->declarer.out, "unsigned char %s[%" PRIu64 "];\n",
		       d2c_claim_identifier(&writer->identifiers, scope, "__padding"), size);
}

/* On Arm even an unnamed bit-field aligns its struct, so none is wider than the alignment. */
static void put_padding(struct d2c_header_writer *writer, d2c_id id, uint32_t scope, uint64_t start,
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

static void put_member(struct d2c_header_writer *writer, const struct d2c_item *member,
		       uint32_t scope)
{
	const char *name = member->name ? d2c_graph_text(writer->graph, member->name) : "__unnamed";
	d2c_id bare = writer->catalog->entries[member->type].bare;

	start_line(writer);
	if (!member->name && d2c_is_aggregate(d2c_graph_type(writer->graph, bare)->kind) &&
	    d2c_header_can_unfold(&writer->types[bare]))
		put_aggregate(writer, bare, NULL, scope);
	else
		d2c_declare(&writer->declarer, member->type,
			    d2c_claim_identifier(&writer->identifiers, scope, name));
	if (d2c_member_width(member))
		d2c_put_format(writer->declarer.out, ": %u", d2c_member_width(member));
	d2c_put_text(writer->declarer.out, ";\n");
}

static void put_omission(struct d2c_header_writer *writer, const struct d2c_item *member,
			 uint32_t scope)
{
	if (!member->name)
		return;
	start_line(writer);
	d2c_put_format(writer->declarer.out, "/* %s, at bit %" PRIu64 ", cannot be said in C */\n",
		       d2c_claim_identifier(&writer->identifiers, scope,
					    d2c_graph_text(writer->graph, member->name)),
		       d2c_member_offset(member));
}

static void put_members(struct d2c_header_writer *writer, d2c_id id, uint32_t scope)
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

static void open_body(struct d2c_header_writer *writer, unsigned kind, const char *name)
{
	d2c_put_format(writer->declarer.out, "%s %s%s{\n", d2c_kind_name(kind), name ? name : "",
		       name ? " " : "");
	writer->indent++;
}

static void close_body(struct d2c_header_writer *writer)
{
	writer->indent--;
	start_line(writer);
	d2c_put_text(writer->declarer.out, "}");
}

static void put_aggregate(struct d2c_header_writer *writer, d2c_id id, const char *name,
			  uint32_t scope)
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

static void put_enum(struct d2c_header_writer *writer, d2c_id id)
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

void d2c_header_put_definition(struct d2c_header_writer *writer, d2c_id id)
{
	if (d2c_graph_type(writer->graph, id)->kind == D2C_ENUM)
		put_enum(writer, id);
	else
		put_aggregate(writer, id, writer->types[id].name,
			      D2C_SCOPE_MEMBERS + writer->scope_count++);
}

void d2c_header_put_specifier(struct d2c_declarer *declarer, d2c_id id, bool derived)
{
	struct d2c_header_writer *writer = declarer->context;
	const struct d2c_type *type = d2c_graph_type(writer->graph, id);
	const char *name = writer->types[id].name;

	(void)derived;
	if (!name)
		d2c_header_put_definition(writer, id);
	else if (type->kind == D2C_FORWARD)
		d2c_put_format(declarer->out, "%s %s", d2c_kind_name(type->detail), name);
	else if (d2c_is_aggregate(type->kind) || d2c_is_plain_enum(type))
		d2c_put_format(declarer->out, "%s %s", d2c_kind_name(type->kind), name);
	else
		d2c_put_text(declarer->out, name);
}
