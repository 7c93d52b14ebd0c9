/* Kinds come in no order, so what is done for every record is done without branches. */
#include "btf/choose.h"

#include "support/hash.h"

#include <stdlib.h>

enum {
	SIEVE_BITS = 16,
	/* So many edges are followed to a name. */
	MAX_LINKS = 4,
};

/* By kind. One without a row is never shared. */
static const struct sharing {
	bool is_shared;
	bool by_any_name;
	uint8_t edge_word;  /* in the whole record; 0 if it has none but in items */
	uint8_t item_words; /* 0 unless each item starts with a name */
	bool items_have_types;
} sharing[UINT8_MAX + 1] = {
	[D2C_BTF_INT] = { true, .by_any_name = true }, /* which tells the size of a pointer */
	[D2C_BTF_PTR] = { true, .edge_word = 2 },
	[D2C_BTF_ARRAY] = { true, .edge_word = 3 },
	[D2C_BTF_STRUCT] = { true, .item_words = 3, .items_have_types = true },
	[D2C_BTF_UNION] = { true, .item_words = 3, .items_have_types = true },
	[D2C_BTF_ENUM] = { true, .item_words = 2 },
	[D2C_BTF_FWD] = { .is_shared = true },
	[D2C_BTF_TYPEDEF] = { true, .edge_word = 2 },
	[D2C_BTF_VOLATILE] = { true, .edge_word = 2 },
	[D2C_BTF_CONST] = { true, .edge_word = 2 },
	[D2C_BTF_RESTRICT] = { true, .edge_word = 2 },
	[D2C_BTF_FUNC] = { true, .edge_word = 2 },
	[D2C_BTF_FUNC_PROTO] = { true, .edge_word = 2, .item_words = 2, .items_have_types = true },
	[D2C_BTF_FLOAT] = { .is_shared = true },
	[D2C_BTF_DECL_TAG] = { true, .edge_word = 2 },
	[D2C_BTF_TYPE_TAG] = { true, .edge_word = 2 },
	[D2C_BTF_ENUM64] = { true, .item_words = 3 },
	[D2C_BTF_LOC_PARAM] = { .is_shared = true },
	[D2C_BTF_LOC_PROTO] = { .is_shared = true },
};

static uint32_t value_if(bool condition, uint32_t value)
{
	return value & -(uint32_t)condition;
}

bool d2c_btf_survey(struct d2c_btf_survey *survey, const struct d2c_btf_view *base)
{
	const struct d2c_btf_view view = *base;
	const uint32_t end = d2c_btf_end(base);
	uint32_t *names = malloc(end * sizeof(*names)), *edges = malloc(end * sizeof(*edges));

	*survey = (struct d2c_btf_survey){ .names = names, .edges = edges };
	if (!names || !edges)
		return false;
	names[0] = edges[0] = 0;
	for (uint32_t id = 1; id < end; id++) {
		const uint8_t *head = view.types.data + view.offsets[id - 1];
		const struct sharing *rule = &sharing[view.kinds[id - 1]];
		uint32_t vlen = D2C_BTF_INFO_VLEN(d2c_load32(head + 4, view.big_endian));
		uint32_t words = vlen * rule->item_words;
		uint32_t last_item = D2C_BTF_HEAD_SIZE + 4 * (words - rule->item_words);
		bool by_item = (words != 0) & (d2c_load32(head, view.big_endian) == 0);
		uint32_t edge =
			d2c_load32(head + sizeof(uint32_t) * rule->edge_word, view.big_endian);

		names[id] = d2c_load32(head + value_if(by_item, last_item), view.big_endian);
		edges[id] = D2C_MIN(value_if(rule->edge_word, edge), end);
	}
	return d2c_btf_index_strings(&survey->strings, view.strings);
}

void d2c_btf_survey_free(struct d2c_btf_survey *survey)
{
	d2c_btf_string_index_free(&survey->strings);
	free(survey->names);
	free(survey->edges);
}

struct chooser {
	const struct d2c_btf_view *base;
	const struct d2c_btf_survey *survey;
	const struct d2c_btf_string_map *strings;
	const uint32_t *offsets; /* of the child's names in the base */
	uint32_t end;
	bool *stays; /* by id, and for `end`: an edge past that is for the reader to find */
	uint32_t *ids;
	size_t count;
	uint8_t sieve[(1 << SIEVE_BITS) / 8]; /* of the child's prototypes and arrays */
	bool is_unsure;			      /* of the sketch that is being made */
};

/*
 * A kernel has thousands of prototypes and arrays that are made only of what any child has. So
 * each is sketched by its length, and by labels: the names that its edges lead to. A forward has
 * the name of its definition, so types that match have one sketch. A name counts by its offset in
 * the base, since its id depends on thread timing.
 */

/* As in a survey. */
static d2c_name name_in_child(const struct d2c_graph *child, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(child, id);

	if (type->name || !type->item_count)
		return type->name;
	return d2c_graph_items(child, id)[type->item_count - 1].name;
}

static uint32_t label_in_child(const struct chooser *c, const struct d2c_graph *child, d2c_id id)
{
	for (unsigned n = 0; n < MAX_LINKS && !name_in_child(child, id); n++)
		id = d2c_graph_type(child, id)->ref;
	return c->offsets[name_in_child(child, id)];
}

static void sketch_child(struct chooser *c, const struct d2c_graph *child)
{
	for (d2c_id id = 1; id < d2c_graph_end(child); id++) {
		const struct d2c_type *type = d2c_graph_type(child, id);
		const struct d2c_item *items = d2c_graph_items(child, id);
		uint32_t position;
		uint64_t state;

		if (type->kind != D2C_PROTO && type->kind != D2C_ARRAY)
			continue;
		state = d2c_hash_step(0, type->size << 32 | label_in_child(c, child, type->ref));
		for (uint32_t i = 0; type->kind == D2C_PROTO && i < type->item_count; i++)
			state = d2c_hash_step(state + 1,
					      (uint64_t)c->offsets[items[i].name] << 32 |
						      label_in_child(c, child, items[i].type));
		position = d2c_hash_finish(state) >> (32 - SIEVE_BITS);
		c->sieve[position / 8] |= 1 << position % 8;
	}
}

/* Producers point at the start of a string, and have one empty string. */
static inline uint32_t name_in_base(struct chooser *c, uint32_t offset)
{
	uint32_t number;
	d2c_name name =
		d2c_btf_string_number(c->strings, offset, &number) ? c->strings->names[number] : 0;

	c->is_unsure |= offset && !name;
	return name == D2C_BTF_UNKNOWN_NAME ? name : c->offsets[name];
}

static uint32_t label_in_base(struct chooser *c, uint32_t id)
{
	const struct d2c_btf_survey *survey = c->survey;

	for (unsigned n = 0; n < MAX_LINKS && id && id < c->end && !survey->names[id]; n++)
		id = survey->edges[id];
	return name_in_base(c, id < c->end ? survey->names[id] : UINT32_MAX);
}

static bool is_like_a_childs(struct chooser *c, uint32_t id, const struct d2c_btf_record *record)
{
	uint64_t length = record->kind == D2C_BTF_ARRAY ? d2c_btf_array(record).length : 0, state;
	uint32_t position;

	c->is_unsure = false;
	state = d2c_hash_step(0, length << 32 | label_in_base(c, c->survey->edges[id]));
	for (size_t i = 0; record->kind == D2C_BTF_FUNC_PROTO && i < record->vlen; i++) {
		struct d2c_btf_parameter parameter = d2c_btf_parameter(record, i);

		state = d2c_hash_step(state + 1, (uint64_t)name_in_base(c, parameter.name) << 32 |
							 label_in_base(c, parameter.type));
	}
	position = d2c_hash_finish(state) >> (32 - SIEVE_BITS);
	return c->is_unsure || c->sieve[position / 8] >> position % 8 & 1;
}

static inline bool has_known_name(const struct chooser *c, uint32_t id)
{
	const struct sharing *rule = &sharing[c->base->kinds[id - 1]];

	return rule->by_any_name |
	       (rule->is_shared & !d2c_btf_is_unknown(c->strings, c->survey->names[id]));
}

/* Gives how many stay, which no later step exceeds. */
static size_t filter_by_name(const struct chooser *c, bool *restrict stays)
{
	size_t count = 0;

	for (uint32_t id = 1; id < c->end; id++)
		count += stays[id] = has_known_name(c, id);
	return count;
}

/* Most edges of a chain lead to higher ids. What is left of others makes the choice larger. */
static void filter_by_edge(const struct chooser *c, bool *restrict stays)
{
	for (uint32_t id = c->end - 1; id > 0; id--)
		stays[id] &= stays[c->survey->edges[id]];
}

/* `end` after the last. */
static uint32_t next_that_stays(const struct chooser *c, uint32_t id)
{
	return (uint32_t)((const bool *)memchr(c->stays + id + 1, true, c->end - id) - c->stays);
}

static bool knows_item_names(const struct chooser *c, const struct d2c_btf_record *record)
{
	size_t step = sharing[record->kind].item_words;

	for (size_t i = 0; i < record->vlen * step; i += step)
		if (d2c_btf_is_unknown(c->strings, d2c_btf_word(record, i)))
			return false;
	return true;
}

static uint32_t count_typed_items(const struct d2c_btf_record *record)
{
	return value_if(sharing[record->kind].items_have_types, record->vlen);
}

static uint32_t type_of_item(const struct chooser *c, const struct d2c_btf_record *record, size_t i)
{
	return D2C_MIN(d2c_btf_word(record, i * sharing[record->kind].item_words + 1), c->end);
}

static bool item_types_stay(const struct chooser *c, const struct d2c_btf_record *record)
{
	for (uint32_t i = 0, count = count_typed_items(record); i < count; i++)
		if (!c->stays[type_of_item(c, record, i)])
			return false;
	return true;
}

/* A named definition stays in any case, since a forward may mean it. */
static bool may_share_contents(struct chooser *c, uint32_t id)
{
	unsigned kind = c->base->kinds[id - 1];
	struct d2c_btf_record record;

	if (!sharing[kind].item_words && kind != D2C_BTF_ARRAY)
		return true;
	record = d2c_btf_record(c->base, id);
	if (kind == D2C_BTF_FUNC_PROTO || kind == D2C_BTF_ARRAY)
		return item_types_stay(c, &record) && knows_item_names(c, &record) &&
		       is_like_a_childs(c, id, &record);
	return record.name || knows_item_names(c, &record);
}

/* Lists what stays, and then follows the edges of those again. */
static void filter_by_contents(struct chooser *c)
{
	for (uint32_t id = 0; (id = next_that_stays(c, id)) < c->end;) {
		c->stays[id] = c->stays[c->survey->edges[id]] && may_share_contents(c, id);
		if (c->stays[id])
			c->ids[c->count++] = id;
	}
	for (size_t i = c->count; i-- > 0;)
		c->stays[c->ids[i]] &= c->stays[c->survey->edges[c->ids[i]]];
}

static void list_what_stays(struct chooser *c)
{
	c->count = 0;
	for (uint32_t id = 0; (id = next_that_stays(c, id)) < c->end;)
		c->ids[c->count++] = id;
	c->ids[c->count] = 0;
}

static void take_back(struct chooser *c, uint32_t id)
{
	if (c->stays[id] || !has_known_name(c, id))
		return;
	c->stays[id] = true;
	c->ids[c->count++] = id;
}

/*
 * Two types are compared part by part even if one part differs, and an anonymous struct is matched
 * where it is met on that way. So the way must be there, as far as its names are the child's.
 */
static void take_back_parts(struct chooser *c)
{
	for (size_t n = 0; n < c->count; n++) {
		struct d2c_btf_record record = d2c_btf_record(c->base, c->ids[n]);

		take_back(c, c->survey->edges[c->ids[n]]);
		if (item_types_stay(c, &record) || !knows_item_names(c, &record))
			continue;
		for (uint32_t i = 0; i < record.vlen; i++)
			take_back(c, type_of_item(c, &record, i));
	}
}

uint32_t *d2c_btf_choose(const struct d2c_btf_view *base, const struct d2c_btf_survey *survey,
			 const struct d2c_btf_string_map *strings,
			 const struct d2c_btf_strings *shared, const struct d2c_graph *child)
{
	uint32_t end = d2c_btf_end(base);
	struct chooser c = {
		base, survey, strings, shared->offsets, end, .stays = malloc(end + 1)
	};

	if (c.stays)
		c.ids = malloc((filter_by_name(&c, c.stays) + 1) * sizeof(*c.ids));
	if (c.ids) {
		c.stays[0] = c.stays[end] = true;
		sketch_child(&c, child);
		filter_by_edge(&c, c.stays);
		filter_by_contents(&c);
		list_what_stays(&c);
		take_back_parts(&c);
		list_what_stays(&c);
	}
	free(c.stays);
	return c.ids;
}
