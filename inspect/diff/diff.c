/*
 * Both sides are normalised and interned as shapes. This file then pairs the definitions of each
 * name whose shapes have no twin on the other side, and compare.c says how a pair differs.
 * Between interfaces abi.c does the pairing, but for the types that were named.
 */
#include "inspect/diff/diff.h"

#include "graph/id_map.h"
#include "inspect/diff/abi.h"
#include "object/symtab.h"
#include "support/threads.h"

#include <stdlib.h>

/* Of the namesakes that could be a definition's partner, so many are looked at. */
enum {
	MAX_CANDIDATES = 64
};

struct pairing {
	struct d2c_comparison *c;
	struct d2c_comparer comparer;
	struct d2c_map candidates; /* by key_of(): the second side's first unpaired definition */
	struct d2c_map names[2];   /* by key_of(): whether the side defines it */
	struct d2c_names symbols[2];
	d2c_diff_pair_list *named; /* between interfaces, gets the pairs in place of the comparer */
};

/* A definition's name and name space. Those of an anonymous enum are its enumerators'. */
static uint64_t key_of(struct d2c_comparison *c, struct d2c_diff_side *side, d2c_id id,
		       uint32_t item)
{
	const struct d2c_type *type = d2c_graph_type(side->graph, id);
	const struct d2c_type *stub =
		d2c_graph_type(&c->shapes.graph, side->records[id].use >> D2C_QUALIFIER_BITS);

	if (type->kind == D2C_ENUM && !type->name && item < type->item_count)
		return d2c_common_name(c, side, d2c_graph_items(side->graph, id)[item].name);
	if (d2c_is_symbol(type->kind))
		return (uint64_t)type->kind << 32 | d2c_common_name(c, side, type->name);
	return (uint64_t)stub->kind << 32 | stub->name;
}

static uint32_t key_count(const struct d2c_diff_side *side, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(side->graph, id);

	return type->kind == D2C_ENUM && !type->name ? type->item_count : 1;
}

static void find_twins(struct pairing *p, unsigned s)
{
	struct d2c_diff_side *side = &p->c->sides[s];

	for (d2c_id id = 1; id < d2c_graph_end(side->graph); id++) {
		struct d2c_twins *twins = d2c_twins_of(p->c, side, id);
		d2c_id *best = &twins->ids[s];

		if (!side->records[id].definition)
			continue;
		twins->is_repeated |= *best != 0;
		if (!*best || side->normal.ownership[id] > side->normal.ownership[*best])
			*best = id;
		p->c->failed |= !d2c_map_set(&p->names[s], key_of(p->c, side, id, 0), true);
	}
}

/* Whether the definition stands for a shape that the other side lacks, and has no partner yet. */
static bool is_unpaired(const struct d2c_comparison *c, unsigned s, d2c_id id)
{
	const struct d2c_twins *twins = d2c_twins_of(c, &c->sides[s], id);

	return twins->ids[s] == id && !twins->ids[!s] && !c->sides[s].records[id].is_paired;
}

static void list_candidates(struct pairing *p)
{
	struct d2c_diff_side *side = &p->c->sides[1];

	for (d2c_id id = d2c_graph_end(side->graph) - 1; id > 0; id--) {
		for (uint32_t i = 0; is_unpaired(p->c, 1, id) && i < key_count(side, id); i++) {
			uint32_t *first = d2c_map_slot(&p->candidates, key_of(p->c, side, id, i));

			if (!first) {
				p->c->failed = true;
				return;
			}
			if (i == 0)
				side->records[id].next = *first;
			*first = id;
		}
	}
}

static unsigned likeness(struct d2c_comparison *c, struct d2c_diff_pair pair)
{
	const struct d2c_type *a = d2c_graph_type(c->sides[0].graph, pair.ids[0]);
	const struct d2c_type *b = d2c_graph_type(c->sides[1].graph, pair.ids[1]);
	const struct d2c_item *a_items = d2c_graph_items(c->sides[0].graph, pair.ids[0]);
	const struct d2c_item *b_items = d2c_graph_items(c->sides[1].graph, pair.ids[1]);
	unsigned first_ownership = c->sides[0].normal.ownership[pair.ids[0]];
	unsigned ownership = c->sides[1].normal.ownership[pair.ids[1]];
	unsigned score = 1 + 16 * ownership + (a->kind == b->kind) + (a->size == b->size);

	/* A child shares a function's record with its parent, but a different one is unrelated. */
	if (d2c_is_symbol(a->kind) ? !ownership || !first_ownership
				   : !ownership && !first_ownership)
		return 0;
	if (c->sides[0].records[a->ref].use == c->sides[1].records[b->ref].use)
		score++;
	for (uint32_t i = 0; i < D2C_MIN(D2C_MIN(a->item_count, b->item_count), 4); i++)
		score += 2 * (d2c_common_name(c, &c->sides[0], a_items[i].name) ==
			      d2c_common_name(c, &c->sides[1], b_items[i].name));
	return score;
}

static d2c_id find_partner(struct pairing *p, d2c_id id)
{
	struct d2c_diff_side *first = &p->c->sides[0];
	const struct d2c_compared *records = p->c->sides[1].records;
	unsigned best_score = 0;
	d2c_id best = 0;

	for (uint32_t i = 0; !best && i < key_count(first, id); i++) {
		d2c_id other = d2c_map_get(&p->candidates, key_of(p->c, first, id, i));

		for (unsigned n = 0; other && n < MAX_CANDIDATES;
		     other = records[other].next, n++) {
			unsigned score = likeness(p->c, (struct d2c_diff_pair){ { id, other } });

			if (!records[other].is_paired && score > best_score) {
				best_score = score;
				best = other;
			}
		}
	}
	return best;
}

static void pair_definition(struct pairing *p, d2c_id id)
{
	struct d2c_comparison *c = p->c;
	const struct d2c_twins *twins = d2c_twins_of(c, &c->sides[0], id);
	struct d2c_diff_pair pair = { { id, twins->is_repeated && !p->named ? 0 : twins->ids[1] } };

	if (is_unpaired(c, 0, id))
		pair.ids[1] = find_partner(p, id);
	if (!pair.ids[1])
		return;
	c->sides[0].records[id].is_paired = c->sides[1].records[pair.ids[1]].is_paired = true;
	if (!c->sides[0].normal.ownership[id] && !c->sides[1].normal.ownership[pair.ids[1]])
		return;
	if (!p->named)
		d2c_compare_definitions(&p->comparer, pair);
	else if (twins->is_named || d2c_twins_of(c, &c->sides[1], pair.ids[1])->is_named)
		c->failed |= !D2C_PUSH(p->named, pair);
}

/* A child's own types choose first. Anonymous enums come last: most are told of by their owners. */
static void pair_definitions(struct pairing *p)
{
	const struct d2c_diff_side *side = &p->c->sides[0];

	for (unsigned anonymous = 0; anonymous < 2; anonymous++)
		for (int ownership = D2C_OWN; ownership >= D2C_INHERITED; ownership--)
			for (d2c_id id = 1; id < d2c_graph_end(side->graph); id++)
				if (side->records[id].definition &&
				    side->normal.ownership[id] == ownership &&
				    anonymous == !d2c_graph_type(side->graph, id)->name)
					pair_definition(p, id);
}

static void list_symbols(struct pairing *p, unsigned s)
{
	const struct d2c_object *object = p->c->sides[s].types->object;
	struct d2c_symtab table;
	struct d2c_error ignored;

	if (!object ||
	    !d2c_symtab_open(object, d2c_object_symbol_section(object), &table, &ignored))
		return;
	for (uint32_t i = 1; i < table.count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(&table, i);

		if (symbol.raw_section != SHN_UNDEF)
			d2c_names_add_bytes(&p->symbols[s], symbol.name,
					    strcspn(symbol.name, ".@"));
	}
	p->c->failed |= p->symbols[s].failed;
}

/*
 * Slots describe symbols and records definitions: only slots have aliases, and they lack
 * thread-local variables. So between the two, a name is missing only where one file has its symbol
 * and the other not.
 */
static bool is_known_otherwise(const struct pairing *p, unsigned s, const char *name)
{
	const struct d2c_types *own = p->c->sides[s].types, *other = p->c->sides[!s].types;

	if (other->format->symbols_by_slot && !other->object)
		return true;
	if (own->format->symbols_by_slot == other->format->symbols_by_slot)
		return false;
	return strpbrk(name, ".@") || d2c_names_find(&p->symbols[!s], name, strlen(name)) ||
	       (own->object && !d2c_names_find(&p->symbols[s], name, strlen(name)));
}

static void note_unpaired(struct pairing *p, unsigned s, d2c_id id)
{
	struct d2c_comparison *c = p->c;
	struct d2c_diff_side *side = &c->sides[s];
	const struct d2c_type *type = d2c_graph_type(side->graph, id);

	/* Base types and anonymous enums that are in use show in their users. */
	if (!d2c_is_symbol(type->kind) && !d2c_is_declarable(type->kind) &&
	    type->kind != D2C_TYPEDEF)
		return;
	if (!type->name && (side->normal.is_used[id] || !type->item_count))
		return;
	if (d2c_is_symbol(type->kind) && is_known_otherwise(p, s, d2c_type_name(side->graph, id)))
		return;
	d2c_note_only_in(&p->comparer, s, id, d2c_map_get(&p->names[!s], key_of(c, side, id, 0)));
}

/* Gives whether any definition is named. Between interfaces only types are, and reach nothing yet.
 */
static bool mark_wanted(struct d2c_comparison *c, const struct d2c_diff_side *side)
{
	bool *reached = calloc(d2c_graph_end(side->graph), sizeof(*reached));
	bool any = false;

	for (d2c_id id = 1; reached && id < d2c_graph_end(side->graph); id++) {
		bool is_symbol = d2c_is_symbol(d2c_graph_type(side->graph, id)->kind);

		if ((is_symbol && c->options->abi) ||
		    !d2c_patterns_take_record(c->options->patterns, c->options->is_matched,
					      side->graph, id) ||
		    !side->records[id].definition)
			continue;
		any = d2c_twins_of(c, side, id)->is_named = true;
		reached[id] = is_symbol;
	}
	c->failed |= !reached || !d2c_graph_reach(side->graph, NULL, reached);
	for (d2c_id id = 1; reached && id < d2c_graph_end(side->graph); id++)
		if (reached[id] && side->records[id].definition)
			d2c_twins_of(c, side, id)->is_reached = true;
	free(reached);
	return any;
}

static void pair_by_name(struct d2c_comparison *c, d2c_diff_pair_list *named,
			 struct d2c_changes *changes)
{
	struct pairing p = { .c = c,
			     .comparer = { .comparison = c, .sides = c->sides, .changes = changes },
			     .named = named };

	for (unsigned s = 0; s < 2; s++) {
		d2c_names_init(&p.symbols[s], NULL);
		if (c->symbols_by_slot)
			list_symbols(&p, s);
		find_twins(&p, s);
	}
	list_candidates(&p);
	if (!named)
		d2c_compare_pointer_sizes(&p.comparer);
	pair_definitions(&p);
	for (unsigned s = 0; s < 2; s++)
		for (d2c_id id = 1; id < d2c_graph_end(c->sides[s].graph); id++)
			if (is_unpaired(c, s, id) && c->sides[s].normal.ownership[id] == D2C_OWN)
				note_unpaired(&p, s, id);
	for (unsigned s = 0; s < 2; s++) {
		d2c_names_free(&p.symbols[s]);
		d2c_map_free(&p.names[s]);
	}
	d2c_map_free(&p.candidates);
	c->failed |= !d2c_comparer_finish(&p.comparer);
}

static void compare(struct d2c_comparison *c, struct d2c_changes *changes)
{
	d2c_diff_pair_list named = { 0 };
	bool has_named = false;

	for (unsigned s = 0; s < 2 && c->options->patterns; s++)
		has_named |= mark_wanted(c, &c->sides[s]);
	if (!c->options->abi) {
		pair_by_name(c, NULL, changes);
		return;
	}
	if (has_named)
		pair_by_name(c, &named, changes);
	d2c_compare_interfaces(c, &named, changes);
	free(named.at);
}

/* One array of arrays shows that a container was not flattened. */
static bool may_be_flattened(const struct d2c_types *types)
{
	return types->format->may_flatten_arrays &&
	       !d2c_graph_nests_arrays(types->graph, types->first_own);
}

static void agree_on_terms(struct d2c_comparison *c)
{
	const struct d2c_diff_side *a = &c->sides[0], *b = &c->sides[1];

	c->flatten = may_be_flattened(a->types) || may_be_flattened(b->types);
	c->compare_sections = a->catalog.places.count && b->catalog.places.count;
	/* A slot's is the symbol's binding, which the linker may have changed. */
	for (unsigned kind = D2C_FUNC; kind <= D2C_VAR; kind++)
		c->compare_linkage[kind] =
			a->catalog.states_linkage[kind] && b->catalog.states_linkage[kind] &&
			(!c->symbols_by_slot || a->types->format == b->types->format);
}

static bool open_side(void *comparison, unsigned worker, size_t s, struct d2c_error *err)
{
	struct d2c_comparison *c = comparison;
	struct d2c_diff_side *side = &c->sides[s];
	const struct d2c_types *other = c->sides[!s].types;
	bool from_records = !side->types->object || !other->object;

	(void)worker;
	if (c->options->abi &&
	    !d2c_interface_read(side->types, from_records, s == 1 || c->options->patterns,
				&side->interface, err))
		return false;
	if (!d2c_normalise(side->types, other, &c->options->formats, &side->normal, err))
		return false;
	side->graph = side->normal.graph;
	if (c->options->abi)
		d2c_interface_follow(&side->interface, side->graph);
	return d2c_catalog_init(&side->catalog, side->graph, 1, err);
}

bool d2c_diff(const struct d2c_types *first, const struct d2c_types *second,
	      const struct d2c_diff_options *options, struct d2c_changes *changes,
	      struct d2c_error *err)
{
	struct d2c_comparison c = {
		.options = options,
		.sides = { { .types = first }, { .types = second } },
		.symbols_by_slot =
			first->format->symbols_by_slot || second->format->symbols_by_slot,
		.widths_in_types =
			first->format->widths_in_types || second->format->widths_in_types,
	};
	size_t first_change = changes->list.count;
	bool ok = (options->abi || !options->with_aliases ||
		   d2c_add_aliases((const struct d2c_types *const[]){ first, second }, err)) &&
		  d2c_run_jobs(options->threads, 2, open_side, &c, err);

	d2c_names_init(&c.names, NULL);
	d2c_shapes_init(&c.shapes, &c.names, first->graph->pointer_size);
	if (ok) {
		agree_on_terms(&c);
		d2c_intern_side(&c, &c.sides[0]);
		d2c_intern_side(&c, &c.sides[1]);
		c.failed |= !D2C_EXTEND(&c.twins, d2c_graph_end(&c.shapes.graph));
	}
	if (ok && !c.failed)
		compare(&c, changes);
	if (ok && (c.failed || c.names.failed))
		ok = d2c_fail_memory(err);
	if (ok)
		d2c_changes_sort(changes, first_change);
	for (unsigned s = 0; s < 2; s++) {
		d2c_interface_free(&c.sides[s].interface);
		free(c.sides[s].records);
		free(c.sides[s].common_names);
		d2c_catalog_free(&c.sides[s].catalog);
		d2c_normalised_free(&c.sides[s].normal);
	}
	free(c.twins.at);
	d2c_shapes_free(&c.shapes);
	d2c_names_free(&c.names);
	return ok;
}
