#include "inspect/show/parts.h"

#include "support/number.h"
#include "support/texts.h"

#include <inttypes.h>

enum {
	/* A damaged struct may embed itself, and unions may unfold to exponentially many paths. */
	MAX_DEPTH = 256,
	MAX_STEPS = 1 << 20,
	NUMBER_SIZE = 24,
};

#define MAX_OFFSET (D2C_MAX_MEMBER_OFFSET / 8)

/* A member or an element. The offset is in bits, from the start of the outermost type. */
struct spot {
	d2c_id type;
	uint64_t offset;
	uint32_t width; /* of a bit-field */
};

struct search {
	const struct d2c_catalog *catalog;
	d2c_id record;
	struct spot spot; /* where the path ends */
	size_t path_length;
	bool has_offset, is_hex;
	uint64_t byte; /* that is asked for, from the start of the outermost type */
	uint64_t steps;
	/* Only while the answer is printed. */
	struct d2c_report *report;
	struct d2c_buffer path;
};

static struct spot spot_of(struct spot owner, const struct d2c_item *member)
{
	return (struct spot){ member->type, owner.offset + d2c_member_offset(member),
			      d2c_member_width(member) };
}

/* As in C and C++, the members of an anonymous member or a base count as their owner's. */
static bool find_member(struct search *s, struct spot owner, const char *name, size_t length,
			unsigned depth)
{
	const struct d2c_graph *graph = s->catalog->graph;
	const struct d2c_type *type = d2c_bare_type(s->catalog, owner.type);
	const struct d2c_item *members =
		d2c_graph_items(graph, s->catalog->entries[owner.type].bare);
	uint32_t count = d2c_is_aggregate(type->kind) && depth < MAX_DEPTH ? type->item_count : 0;

	for (uint32_t i = 0; length && i < count; i++) {
		if (d2c_spells(name, length, d2c_graph_text(graph, members[i].name))) {
			s->spot = spot_of(owner, &members[i]);
			return true;
		}
	}
	for (uint32_t i = 0; i < count && s->steps++ < MAX_STEPS; i++)
		if ((!members[i].name || d2c_is_base_class(graph, &members[i])) &&
		    find_member(s, spot_of(owner, &members[i]), name, length, depth + 1))
			return true;
	return false;
}

/* Gives what follows the bracket, or NULL. */
static const char *find_element(struct search *s, const char *text)
{
	const struct d2c_type *array = d2c_bare_type(s->catalog, s->spot.type);
	uint64_t index, size = s->catalog->entries[array->ref].size;
	const char *end = d2c_scan_number(text, &index);

	if (!end || *end != ']' || array->kind != D2C_ARRAY ||
	    (array->size && index >= array->size) || (size && index > MAX_OFFSET / size))
		return NULL;
	s->spot = (struct spot){ array->ref, s->spot.offset + 8 * index * size, 0 };
	return end + 1;
}

static bool follow(struct search *s, const char *part, struct d2c_error *err)
{
	const struct d2c_type *record = d2c_graph_type(s->catalog->graph, s->record);
	const char *name = d2c_type_name(s->catalog->graph, s->record), *at = part;
	uint64_t size, offset;

	s->spot.type = record->kind == D2C_VAR ? record->ref : s->record;
	while (*at == '.' || *at == '[') {
		size_t length = strcspn(at + 1, *at == '.' ? D2C_PART_STARTS : "]");
		bool is_pointer = d2c_bare_type(s->catalog, s->spot.type)->kind == D2C_POINTER;
		const char *next = at + 1 + length;

		if (*at == '[' ? !(next = find_element(s, at + 1))
			       : !find_member(s, s->spot, at + 1, length, 0))
			return d2c_fail(err, "%s%.*s %shas no %s '%.*s'", name, (int)(at - part),
					part, is_pointer ? "is a pointer, and " : "",
					*at == '.' ? "member" : "element", (int)length, at + 1);
		at = next;
	}
	s->path_length = (size_t)(at - part);
	if (!*at)
		return true;
	if (*at != '+' || !d2c_is_number(at + 1, MAX_OFFSET, &offset))
		return d2c_fail(err, "'%s' is no offset; write it as in +40 or +0x28", at);
	s->has_offset = true;
	s->is_hex = strpbrk(at, "xX");
	s->byte = s->spot.offset / 8 + offset;
	size = s->catalog->entries[s->spot.type].size;
	return offset < size || d2c_is_flexible(s->catalog, s->spot.type) ||
	       d2c_fail(err,
			"%s is past the end of %s%.*s, which has %" PRIu64 " (%#" PRIx64 ") bytes",
			at + 1, name, (int)s->path_length, part, size, size);
}

static const char *spell_number(const struct search *s, uint64_t number, char text[NUMBER_SIZE])
{
	snprintf(text, NUMBER_SIZE, s->is_hex ? "%#" PRIx64 : "%" PRIu64, number);
	return text;
}

static void print_spot(struct search *s, struct spot spot)
{
	struct d2c_report *report = s->report;
	const char *path = d2c_buffer_text(&s->path);
	char offset[NUMBER_SIZE], size[NUMBER_SIZE], more[2 * NUMBER_SIZE] = "";
	uint64_t within = s->has_offset ? s->byte - spot.offset / 8 : 0;

	if (report->json) {
		d2c_open_answer(report, "member", s->record);
		d2c_json_string(report->json, "path", path);
		d2c_json_place(report, spot.type, spot.offset, spot.width);
		if (s->has_offset)
			d2c_json_uint(report->json, "byte", s->byte);
		d2c_json_close_object(report->json);
		return;
	}
	if (spot.width)
		snprintf(more, sizeof(more), "bit %u, width %u", (unsigned)(spot.offset % 8),
			 spot.width);
	else
		snprintf(more, sizeof(more), "size %s",
			 spell_number(s, s->catalog->entries[spot.type].size, size));
	d2c_print_line(report, D2C_PLAIN, "%s%s%s: %s, offset %s, %s", path, within ? "+" : "",
		       within ? spell_number(s, within, size) : "",
		       d2c_spell_type(report, spot.type), spell_number(s, spot.offset / 8, offset),
		       more);
}

/* The byte lies between `start` and `end`, in bits, and in no member. */
static void print_gap(struct search *s, const char *sort, uint64_t start, uint64_t end)
{
	struct d2c_report *report = s->report;
	char offset[NUMBER_SIZE], size[NUMBER_SIZE];

	start = (start + 7) / 8;
	end = D2C_MAX(end / 8, s->byte + 1);
	d2c_print_line(report, D2C_RED, "%s: %s, offset %s, size %s", d2c_buffer_text(&s->path),
		       sort, spell_number(s, start, offset), spell_number(s, end - start, size));
	if (!report->json)
		return;
	d2c_open_answer(report, sort, s->record);
	d2c_json_string(report->json, "path", d2c_buffer_text(&s->path));
	d2c_json_uint(report->json, "offset", start);
	d2c_json_uint(report->json, "size", end - start);
	d2c_json_uint(report->json, "byte", s->byte);
	d2c_json_close_object(report->json);
}

static bool descend(struct search *s, struct spot spot, unsigned depth, bool with_gaps);

static bool descend_to_members(struct search *s, struct spot owner, unsigned depth, bool with_gaps)
{
	const struct d2c_graph *graph = s->catalog->graph;
	const struct d2c_type *type = d2c_bare_type(s->catalog, owner.type);
	const struct d2c_item *members =
		d2c_graph_items(graph, s->catalog->entries[owner.type].bare);
	uint64_t bit = 8 * s->byte, end = owner.offset + d2c_bits_of(type->size);
	uint64_t before = owner.offset, after = end;
	size_t length = s->path.size;
	bool any = false;

	for (uint32_t i = 0; i < type->item_count && s->steps++ < MAX_STEPS; i++) {
		struct spot spot = spot_of(owner, &members[i]);
		uint64_t past = spot.offset + d2c_member_bits(s->catalog, &members[i]);
		bool is_last = i + 1 == type->item_count || type->kind == D2C_UNION;

		if (spot.offset >= bit + 8) {
			after = D2C_MIN(after, spot.offset);
		} else if (past <= bit && !(is_last && d2c_is_flexible(s->catalog, spot.type))) {
			before = D2C_MAX(before, past);
		} else {
			if (members[i].name)
				d2c_put_format(&s->path, ".%s",
					       d2c_graph_text(graph, members[i].name));
			any |= descend(s, spot, depth + 1, with_gaps);
			s->path.size = length;
		}
	}
	if (any || !with_gaps)
		return any;
	print_gap(s,
		  type->flags & D2C_PARTIAL ? "not described"
		  : after < end		    ? "hole"
					    : "padding",
		  before, after);
	return true;
}

/* Prints all within the spot that has a bit in the byte, and says whether there was any. */
static bool descend(struct search *s, struct spot spot, unsigned depth, bool with_gaps)
{
	const struct d2c_type *type = d2c_bare_type(s->catalog, spot.type);
	uint64_t index, size = s->catalog->entries[type->ref].size;

	if (depth < MAX_DEPTH && d2c_is_aggregate(type->kind))
		return descend_to_members(s, spot, depth, with_gaps);
	if (depth >= MAX_DEPTH || type->kind != D2C_ARRAY || !size) {
		print_spot(s, spot);
		return true;
	}
	index = (s->byte - spot.offset / 8) / size;
	d2c_put_format(&s->path, "[%" PRIu64 "]", index);
	return descend(s, (struct spot){ type->ref, spot.offset + 8 * index * size, 0 }, depth + 1,
		       with_gaps);
}

struct choice {
	const struct d2c_type *type;
	const struct d2c_item *enumerators;
	uint64_t value; /* as bits, since a register or a log may show it with either sign */
	bool is_union_of_flags; /* no one enumerator has the value */
};

static bool is_chosen(const struct choice *choice, uint32_t index)
{
	uint64_t value = d2c_enumerator_bits(choice->type, choice->enumerators[index].value);

	return choice->is_union_of_flags ? value & choice->value : value == choice->value;
}

static bool choose(const struct d2c_catalog *catalog, d2c_id id, const char *text,
		   struct choice *choice, struct d2c_error *err)
{
	d2c_id bare = d2c_type_behind(catalog, id);
	const struct d2c_type *type = d2c_graph_type(catalog->graph, bare);
	bool is_negative = *text == '-', are_flags = true;
	uint64_t number, all = 0;

	*choice = (struct choice){ .type = type, d2c_graph_items(catalog->graph, bare) };
	if (type->kind != D2C_ENUM)
		return d2c_fail(err, "%s is no enum", d2c_type_name(catalog->graph, id));
	if (!d2c_is_number(text + is_negative, d2c_enumerator_bits(type, UINT64_MAX), &number))
		return d2c_fail(err, "'%s' is no number that %s can hold", text,
				d2c_type_name(catalog->graph, id));
	choice->value = d2c_enumerator_bits(type, is_negative ? -number : number);
	for (uint32_t i = 0; i < type->item_count; i++) {
		uint64_t value = d2c_enumerator_bits(type, choice->enumerators[i].value);

		if (is_chosen(choice, i))
			return true;
		are_flags &= !(value & (value - 1));
		all |= value;
	}
	/* Up to 2, an enum that counts looks like one of flags. */
	choice->is_union_of_flags = are_flags && all > 3 && number && !(choice->value & ~all);
	return choice->is_union_of_flags || d2c_fail(err, "%s has no enumerator of the value %s",
						     d2c_type_name(catalog->graph, id), text);
}

static void print_choice(struct d2c_report *report, d2c_id id, const struct choice *choice)
{
	for (uint32_t i = 0; i < choice->type->item_count; i++) {
		const char *name =
			d2c_graph_text(report->catalog->graph, choice->enumerators[i].name);
		uint64_t value = choice->enumerators[i].value;
		bool is_negative = choice->type->flags & D2C_SIGNED && (int64_t)value < 0;

		if (!is_chosen(choice, i))
			continue;
		d2c_print_line(report, D2C_PLAIN,
			       report->options->hex ? "%s = %s%#" PRIx64 : "%s = %s%" PRIu64, name,
			       is_negative ? "-" : "", is_negative ? -value : value);
		if (!report->json)
			continue;
		d2c_open_answer(report, "enumerator", id);
		d2c_json_string(report->json, "enumerator", name);
		if (is_negative)
			d2c_json_int(report->json, "value", (int64_t)value);
		else
			d2c_json_uint(report->json, "value", value);
		d2c_json_close_object(report->json);
	}
}

bool d2c_has_part(const struct d2c_catalog *catalog, d2c_id id, const char *part,
		  struct d2c_error *err)
{
	struct search s = { .catalog = catalog, .record = id };
	struct choice choice;

	return *part == '=' ? choose(catalog, id, part + 1, &choice, err) : follow(&s, part, err);
}

bool d2c_show_part(struct d2c_report *report, d2c_id id, const char *part, struct d2c_error *err)
{
	struct search s = { .catalog = report->catalog, .record = id, .report = report };
	struct choice choice;
	size_t length;
	bool ok;

	if (*part == '=') {
		ok = choose(report->catalog, id, part + 1, &choice, err);
		if (ok)
			print_choice(report, id, &choice);
		return ok;
	}
	if (!follow(&s, part, err))
		return false;
	s.is_hex |= report->options->hex;
	d2c_put_format(&s.path, "%s%.*s", d2c_type_name(s.catalog->graph, id), (int)s.path_length,
		       part);
	length = s.path.size;
	/* A gap in one arm of a union, or in a base class, is none if something else lies there. */
	if (!s.has_offset) {
		print_spot(&s, s.spot);
	} else if (!descend(&s, s.spot, 0, false)) {
		s.path.size = length;
		descend(&s, s.spot, 0, true);
	}
	ok = !s.path.failed || d2c_fail_memory(err);
	d2c_buffer_free(&s.path);
	return ok && (s.steps < MAX_STEPS ||
		      d2c_fail(err, "the search passed its limit of %d members", MAX_STEPS));
}
