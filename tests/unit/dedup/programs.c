#include "programs.h"

enum {
	MAX_TAGS = 8,
	MAX_MEMBERS = 3,
	MAX_DEPTH = 3,
	MAX_TANGLE = 14,
};

struct writer {
	struct d2c_graph *graph;
	uint64_t state;
	unsigned tag_count; /* the tags are the unit's first types */
};

static unsigned below(uint64_t *state, unsigned bound)
{
	*state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (unsigned)(((*state ^ *state >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 33) % bound);
}

static d2c_name letter(const struct writer *w, unsigned index)
{
	char text = (char)('a' + index);

	return d2c_names_add_bytes(w->graph->names, &text, 1);
}

static d2c_id add(const struct writer *w, struct d2c_type type, const struct d2c_item *items)
{
	return d2c_graph_add(w->graph, &type, items);
}

static d2c_id random_type(struct writer *w, unsigned depth);

static d2c_id random_composite(struct writer *w, struct d2c_type type, unsigned depth)
{
	struct d2c_item items[MAX_MEMBERS];

	type.item_count = 1 + below(&w->state, MAX_MEMBERS);
	for (uint32_t i = 0; i < type.item_count; i++) {
		items[i] = (struct d2c_item){ .name = letter(w, below(&w->state, 2)), .value = i };
		items[i].type = random_type(w, depth + 1);
	}
	return add(w, type, items);
}

static d2c_id random_type(struct writer *w, unsigned depth)
{
	static const uint16_t kinds[] = { D2C_INT,     D2C_FORWARD, D2C_FORWARD, D2C_POINTER,
					  D2C_POINTER, D2C_TYPEDEF, D2C_STRUCT,	 D2C_PROTO };
	struct d2c_type type = {
		.kind = kinds[below(&w->state, depth < MAX_DEPTH ? D2C_COUNT_OF(kinds) : 3)]
	};

	if (type.kind == D2C_FORWARD)
		return 1 + below(&w->state, w->tag_count);
	if (type.kind == D2C_STRUCT || type.kind == D2C_PROTO)
		return random_composite(w, type, depth + 1);
	if (type.kind != D2C_POINTER)
		type.name = letter(w, below(&w->state, 2));
	if (type.kind == D2C_INT)
		type.size = 1 + below(&w->state, 2);
	else
		type.ref = random_type(w, depth + 1);
	return add(w, type, NULL);
}

/* A body is made from its own seed, so that it is the same in each unit that picks it. */
static void write_unit(struct writer *w, uint64_t seed, unsigned features, uint64_t *picks)
{
	for (unsigned tag = 0; tag < w->tag_count; tag++)
		add(w,
		    (struct d2c_type){ .kind = D2C_FORWARD,
				       .name = letter(w, tag),
				       .detail = D2C_STRUCT + tag % 2 },
		    NULL);
	for (unsigned tag = 0; tag < w->tag_count; tag++) {
		struct d2c_type *slot = &w->graph->types.at[tag];
		struct d2c_type head = { .kind = (uint16_t)slot->detail, .name = slot->name };
		unsigned bodies;

		if ((features & WITH_FORWARDS) && below(picks, 3) == 0)
			continue;
		w->state = seed * 1000 + UINT64_C(10) * tag;
		bodies = (features & WITH_CLASHES) && below(&w->state, 3) == 0 ? 3 : 1;
		w->state += below(picks, bodies);
		random_composite(w, head, 0);
		w->graph->types.at[tag] = w->graph->types.at[--w->graph->types.count];
	}
	w->state = *picks;
	random_composite(w, (struct d2c_type){ .kind = D2C_PROTO }, 0);
}

/* Structs lead anywhere, and the rest only to lower ids, so that every cycle has a member. */
static void write_tangle(struct writer *w, unsigned features)
{
	unsigned count = 2 + below(&w->state, MAX_TANGLE);

	for (unsigned id = 1; id <= count; id++) {
		unsigned choice = below(&w->state, 8);
		struct d2c_type type = { .kind = D2C_STRUCT,
					 .name = letter(w, below(&w->state, 3)) };
		struct d2c_item items[2] = { 0 };

		if (choice < 5) {
			type.name = choice < 2 ? 0 : type.name;
			type.item_count = 1 + (below(&w->state, 4) == 0);
			items[0].type = below(&w->state, count + 1);
			items[1].type = below(&w->state, count + 1);
		} else if (choice == 5 && (features & WITH_FORWARDS)) {
			type.kind = D2C_FORWARD;
			type.detail = D2C_STRUCT;
		} else {
			type = (struct d2c_type){ .kind = D2C_POINTER,
						  .ref = below(&w->state, id) };
		}
		add(w, type, items);
	}
}

void program_generate(struct program *program, uint64_t seed, unsigned features)
{
	uint64_t picks = seed;
	unsigned tag_count = 2 + below(&picks, MAX_TAGS - 1);

	d2c_names_init(&program->names, NULL);
	program->unit_count = 2 + below(&picks, MAX_UNITS - 1);
	for (size_t i = 0; i < program->unit_count; i++) {
		struct writer w = { &program->units[i], seed * 4 + below(&picks, 4), tag_count };

		d2c_graph_init(w.graph, &program->names, 8);
		if (features & TANGLED)
			write_tangle(&w, features);
		else
			write_unit(&w, seed, features, &picks);
	}
}

void program_free(struct program *program)
{
	for (size_t i = 0; i < program->unit_count; i++)
		d2c_graph_free(&program->units[i]);
	d2c_names_free(&program->names);
}

d2c_id append_graph(struct d2c_graph *to, const struct d2c_graph *from)
{
	d2c_id offset = d2c_graph_end(to) - 1;

	for (d2c_id id = 1; id < d2c_graph_end(from); id++) {
		struct d2c_type *type;

		d2c_graph_add(to, d2c_graph_type(from, id), d2c_graph_items(from, id));
		type = &to->types.at[to->types.count - 1];
		type->ref += type->ref ? offset : 0;
		for (size_t i = type->first_item; i < to->items.count; i++)
			to->items.at[i].type += to->items.at[i].type ? offset : 0;
	}
	return offset;
}
