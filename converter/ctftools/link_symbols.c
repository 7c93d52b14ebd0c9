#include "converter/ctftools/link_symbols.h"

#include "support/texts.h"

#include <stdlib.h>

/* Stands for the file of a local symbol that has none: no base name is spelled so. */
#define NO_FILE "/"

/* Visits the symbols that have a slot. Set the first two fields, and zero the rest. */
struct walk {
	const struct d2c_symtab *table;
	struct d2c_names *names;
	uint32_t index;
	d2c_name file;
	struct d2c_symbol symbol;
	uint64_t global_key, key; /* by name alone; with the file too, if the symbol is local */
};

struct taking {
	struct d2c_offers *offers;
	struct d2c_losses *losses;
	struct d2c_symtab full;	  /* the output's .symtab, if it has one */
	d2c_id *types;		  /* by symbol of that table */
	struct d2c_map globals;	  /* its global symbols, by key */
	struct d2c_map places[2]; /* its typed objects, then functions, by address */
};

static bool next_slot(struct walk *walk)
{
	const struct d2c_symbol *symbol = &walk->symbol;

	while (++walk->index < walk->table->count) {
		walk->symbol = d2c_symtab_get(walk->table, walk->index);
		if (symbol->type == STT_FILE)
			walk->file = d2c_names_add(walk->names, d2c_base_name(symbol->name));
		if (!d2c_has_ctf_slot(symbol))
			continue;
		if (!walk->file)
			walk->file = d2c_names_add(walk->names, NO_FILE);
		walk->global_key = (uint64_t)d2c_names_add(walk->names, symbol->name) << 32 |
				   (symbol->type == STT_FUNC);
		walk->key = walk->global_key | (symbol->binding == STB_LOCAL ? walk->file << 1 : 0);
		return true;
	}
	return false;
}

bool d2c_offers_add(struct d2c_offers *offers, const struct d2c_symtab *table,
		    const struct d2c_ctf_symbols *symbols, struct d2c_error *err)
{
	struct walk walk = { .table = table, .names = offers->names };

	for (size_t slot = 0; next_slot(&walk); slot++) {
		uint32_t *latest = d2c_map_slot(&offers->latest, walk.key);

		if (!latest || !D2C_PUSH(&offers->types, symbols->roots[slot]) ||
		    !D2C_PUSH(&offers->list, (struct d2c_offer){ walk.symbol.size, *latest,
								 walk.symbol.binding == STB_WEAK }))
			return d2c_fail_memory(err);
		*latest = (uint32_t)offers->list.count;
	}
	return true;
}

/*
 * 0 if the offer cannot be the symbol's: a linker may shorten a function, but not a variable.
 * Otherwise a strong definition ranks above a weak one, and then one of the same size.
 */
static unsigned fitness(const struct d2c_offer *offer, const struct d2c_symbol *symbol)
{
	bool same_size = offer->size == symbol->size;

	if (!same_size && symbol->type != STT_FUNC)
		return 0;
	return 1U + 2U * !offer->is_weak + same_size;
}

static d2c_id type_by_name(const struct taking *t, const struct walk *walk)
{
	const struct d2c_offers *offers = t->offers;
	uint32_t next = d2c_map_get(&offers->latest, walk->key);
	bool by_file = next && walk->key != walk->global_key, disputed = false;
	unsigned best = 1;
	d2c_id type = 0;

	/* A local symbol that no file offers may be a global that the linker made local. */
	if (!next && !d2c_map_get(&t->globals, walk->global_key))
		next = d2c_map_get(&offers->latest, walk->global_key);
	/* From the last to the first, which is the one that a linker takes among equals. */
	for (bool found = false; next; next = offers->list.at[next - 1].earlier) {
		unsigned fit = fitness(&offers->list.at[next - 1], &walk->symbol);

		if (fit < best)
			continue;
		disputed = by_file && found && fit == best &&
			   (disputed || type != offers->types.at[next - 1]);
		type = offers->types.at[next - 1];
		best = fit;
		found = true;
	}
	if (disputed)
		d2c_losses_add(
			t->losses, "symbols without a type, since several files have one base name",
			"%s in %s", walk->symbol.name, d2c_names_text(offers->names, walk->file));
	return disputed ? 0 : type;
}

static d2c_id type_by_place(const struct taking *t, const struct d2c_symbol *symbol)
{
	uint32_t index = d2c_map_get(&t->places[symbol->type == STT_FUNC], symbol->address);

	if (!t->types[index] || symbol->type == STT_FUNC)
		return t->types[index];
	return d2c_symtab_get(&t->full, index).size == symbol->size ? t->types[index] : 0;
}

/* Where symbols of different types were folded, the index past the last stands for none. */
static bool note_place(struct taking *t, const struct walk *walk)
{
	uint32_t *index =
		d2c_map_slot(&t->places[walk->symbol.type == STT_FUNC], walk->symbol.address);

	if (index)
		*index = !*index || t->types[*index] == t->types[walk->index] ? walk->index
									      : t->full.count;
	return index != NULL;
}

static bool type_full_table(struct taking *t)
{
	struct walk walk = { .table = &t->full, .names = t->offers->names };

	while (next_slot(&walk))
		if (walk.key == walk.global_key && !d2c_map_set(&t->globals, walk.key, walk.index))
			return false;
	for (walk.index = walk.file = 0; next_slot(&walk);) {
		t->types[walk.index] = type_by_name(t, &walk);
		if (t->types[walk.index] && walk.symbol.size && !note_place(t, &walk))
			return false;
	}
	return true;
}

/*
 * The symbol's index in the full table, or 0. .dynsym may have a name once for each of its
 * versions, so the address must agree too.
 */
static uint32_t counterpart(const struct taking *t, const struct walk *walk)
{
	uint32_t index = d2c_map_get(&t->globals, walk->key);

	if (walk->table->section == t->full.section)
		return walk->index;
	return index && d2c_symtab_get(&t->full, index).address == walk->symbol.address ? index : 0;
}

static bool take(struct taking *t, const struct d2c_symtab *table, struct d2c_ctf_symbols *symbols)
{
	struct walk walk = { .table = table, .names = t->offers->names };

	t->types = calloc((size_t)t->full.count + 1, sizeof(*t->types));
	symbols->roots = calloc(symbols->slots.count + 1, sizeof(*symbols->roots));
	if (!t->types || !symbols->roots || !type_full_table(t))
		return false;
	for (size_t slot = 0; next_slot(&walk); slot++) {
		d2c_id type = t->types[counterpart(t, &walk)];

		symbols->roots[slot] = type ? type : type_by_place(t, &walk.symbol);
	}
	return !t->offers->names->failed;
}

bool d2c_offers_take(struct d2c_offers *offers, const struct d2c_object *output,
		     const struct d2c_symtab *table, struct d2c_ctf_symbols *symbols,
		     struct d2c_losses *losses, struct d2c_error *err)
{
	struct taking t = { .offers = offers, .losses = losses };
	bool ok = d2c_symtab_open(output, d2c_object_symbol_section(output), &t.full, err) &&
		  d2c_list_ctf_slots(table, &symbols->slots, err) &&
		  (take(&t, table, symbols) || d2c_fail_memory(err));

	free(t.types);
	d2c_map_free(&t.globals);
	d2c_map_free(&t.places[0]);
	d2c_map_free(&t.places[1]);
	return ok;
}

void d2c_offers_free(struct d2c_offers *offers)
{
	free(offers->list.at);
	free(offers->types.at);
	d2c_map_free(&offers->latest);
}
