/*
 * Records with the same key are paired, and each pair adds the pairs that it depends on. A pair
 * that differs in itself then spoils all that depend on it. What is left are counterparts, cycles
 * too.
 */
#include "converter/ctftools/counterparts.h"

#include "support/hash.h"
#include "support/map.h"

#include <stdlib.h>
#include <string.h>

enum {
	KEY_DEPTH = 8 /* how far a key sees through types without a name */
};

/* Pairs and uses are counted from 1, so that 0 is none. */
struct pair {
	d2c_id ids[2];
	uint32_t last_use;
	bool differs;
};

struct use {
	uint32_t user, earlier;
};

struct matcher {
	const struct d2c_graph *const *graphs;
	bool ignore_integer_names;
	uint64_t *keys[2]; /* by id; counterparts have the same */
	D2C_ARRAY(struct pair) pairs;
	D2C_ARRAY(struct use) uses;
	struct d2c_map numbers; /* of the pairs, by their ids */
	bool failed;
};

static const char *name_of(const struct matcher *m, unsigned side, const struct d2c_type *type)
{
	return type->kind == D2C_INT && m->ignore_integer_names
		       ? ""
		       : d2c_graph_text(m->graphs[side], type->name);
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
	return d2c_hash_finish(d2c_hash_step(seed, d2c_hash_bytes(text, strlen(text))));
}

static uint64_t key_of(const struct matcher *m, unsigned side, d2c_id id, const uint64_t *shallower)
{
	const struct d2c_graph *graph = m->graphs[side];
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const struct d2c_item *items = d2c_graph_items(graph, id);
	const char *name = name_of(m, side, type);
	uint64_t parts[] = { type->kind, type->size, shallower[type->ref], 0 };

	if (*name)
		return hash_text(name, d2c_is_declarable(type->kind) ? D2C_FORWARD : type->kind);
	for (uint32_t i = 0; i < type->item_count; i++)
		parts[3] += hash_text(d2c_graph_text(graph, items[i].name),
				      shallower[items[i].type] + items[i].value +
					      (type->kind == D2C_UNION ? 0 : i));
	return d2c_hash_bytes(parts, sizeof(parts));
}

static bool make_keys(struct matcher *m, unsigned side)
{
	d2c_id end = d2c_graph_end(m->graphs[side]);
	uint64_t *shallower = calloc(end, sizeof(uint64_t)), *keys = calloc(end, sizeof(uint64_t));
	bool ok = shallower && keys;

	for (unsigned depth = 0; ok && depth < KEY_DEPTH; depth++) {
		memcpy(shallower, keys, end * sizeof(*keys));
		for (d2c_id id = 1; id < end; id++)
			keys[id] = key_of(m, side, id, shallower);
	}
	free(shallower);
	m->keys[side] = keys;
	return ok;
}

/* `user` is the pair that depends on this one, or 0. */
static void add_pair(struct matcher *m, d2c_id first, d2c_id second, uint32_t user)
{
	uint32_t *number = d2c_map_slot(&m->numbers, (uint64_t)first << 32 | second);

	if (number && !*number && D2C_PUSH(&m->pairs, (struct pair){ .ids = { first, second } }))
		*number = (uint32_t)m->pairs.count;
	if (number && *number &&
	    D2C_PUSH(&m->uses, (struct use){ user, m->pairs.at[*number - 1].last_use }))
		m->pairs.at[*number - 1].last_use = (uint32_t)m->uses.count;
	else
		m->failed = true;
}

static bool pair_by_key(struct matcher *m)
{
	d2c_id end = d2c_graph_end(m->graphs[1]), *earlier = calloc(end, sizeof(d2c_id));
	struct d2c_map latest = { 0 };
	bool ok = earlier != NULL;

	for (d2c_id id = 1; ok && id < end; id++) {
		earlier[id] = d2c_map_get(&latest, m->keys[1][id]);
		ok = d2c_map_set(&latest, m->keys[1][id], id);
	}
	for (d2c_id id = 1; ok && id < d2c_graph_end(m->graphs[0]); id++)
		for (d2c_id other = d2c_map_get(&latest, m->keys[0][id]); other;
		     other = earlier[other])
			add_pair(m, id, other, 0);
	d2c_map_free(&latest);
	free(earlier);
	return ok;
}

static d2c_id referent(const struct d2c_graph *graph, const struct d2c_type *type)
{
	d2c_id id = type->ref;

	while (type->kind == D2C_TYPEDEF && d2c_graph_type(graph, id)->kind == D2C_TYPEDEF)
		id = d2c_graph_type(graph, id)->ref;
	return id;
}

/* The item of the second record that goes with the first's nth, or NULL. */
static const struct d2c_item *partner(const struct matcher *m, const d2c_id ids[2], uint32_t n)
{
	const struct d2c_type *type = d2c_graph_type(m->graphs[0], ids[0]);
	const struct d2c_item *item = d2c_graph_items(m->graphs[0], ids[0]) + n;
	const char *name = d2c_graph_text(m->graphs[0], item->name);

	for (uint32_t step = 0; step < (type->kind == D2C_UNION ? type->item_count : 1); step++) {
		const struct d2c_item *other =
			d2c_graph_items(m->graphs[1], ids[1]) + (n + step) % type->item_count;

		if (other->value == item->value &&
		    strcmp(name, d2c_graph_text(m->graphs[1], other->name)) == 0)
			return other;
	}
	return NULL;
}

/* Whether the pair is alike, provided that the pairs which this adds for it are. */
static bool compare(struct matcher *m, uint32_t number)
{
	const struct pair pair = m->pairs.at[number - 1];
	const struct d2c_type *a = d2c_graph_type(m->graphs[0], pair.ids[0]);
	const struct d2c_type *b = d2c_graph_type(m->graphs[1], pair.ids[1]);

	if (strcmp(name_of(m, 0, a), name_of(m, 1, b)) != 0)
		return false;
	if (a->kind == D2C_FORWARD || b->kind == D2C_FORWARD)
		return d2c_is_declarable(a->kind == D2C_FORWARD ? b->kind : a->kind) ||
		       a->kind == b->kind;
	if (a->kind != b->kind || a->size != b->size || a->item_count != b->item_count ||
	    (a->flags ^ b->flags) & (D2C_SIGNED | D2C_CHAR | D2C_BOOL) ||
	    (!d2c_is_symbol(a->kind) && a->detail != b->detail))
		return false;
	add_pair(m, referent(m->graphs[0], a), referent(m->graphs[1], b), number);
	for (uint32_t i = 0; i < a->item_count; i++) {
		const struct d2c_item *other = partner(m, pair.ids, i);

		if (!other)
			return false;
		add_pair(m, d2c_graph_items(m->graphs[0], pair.ids[0])[i].type, other->type,
			 number);
	}
	return true;
}

static bool compare_all(struct matcher *m)
{
	D2C_ARRAY(uint32_t) spoiled = { 0 };

	for (uint32_t number = 1; !m->failed && number <= m->pairs.count; number++)
		if (!compare(m, number))
			m->failed |= !D2C_PUSH(&spoiled, number);
	while (!m->failed && spoiled.count) {
		struct pair *pair = &m->pairs.at[spoiled.at[--spoiled.count] - 1];

		for (uint32_t use = pair->last_use; use; use = m->uses.at[use - 1].earlier)
			if (m->uses.at[use - 1].user)
				m->failed |= !D2C_PUSH(&spoiled, m->uses.at[use - 1].user);
		pair->differs = true;
		pair->last_use = 0;
	}
	free(spoiled.at);
	return !m->failed;
}

bool d2c_find_counterparts(const struct d2c_graph *const graphs[2], bool ignore_integer_names,
			   bool *found[2], struct d2c_error *err)
{
	struct matcher m = { .graphs = graphs, .ignore_integer_names = ignore_integer_names };
	bool ok;

	for (unsigned side = 0; side < 2; side++)
		found[side] = calloc(d2c_graph_end(graphs[side]), sizeof(bool));
	ok = found[0] && found[1] && make_keys(&m, 0) && make_keys(&m, 1) && pair_by_key(&m) &&
	     compare_all(&m);
	for (size_t i = 0; ok && i < m.pairs.count; i++)
		if (!m.pairs.at[i].differs)
			found[0][m.pairs.at[i].ids[0]] = found[1][m.pairs.at[i].ids[1]] = true;
	free(m.keys[0]);
	free(m.keys[1]);
	free(m.pairs.at);
	free(m.uses.at);
	d2c_map_free(&m.numbers);
	return ok || d2c_fail_memory(err);
}
