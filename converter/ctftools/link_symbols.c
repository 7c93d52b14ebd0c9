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

struct linking {
	struct d2c_input_symbols *inputs;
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
		if (!d2c_has_slot(symbol))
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

bool d2c_input_symbols_add(struct d2c_input_symbols *inputs, const struct d2c_symbol_types *symbols,
			   struct d2c_error *err)
{
	struct walk walk = { .table = &symbols->table, .names = inputs->names };

	for (size_t slot = 0; next_slot(&walk); slot++) {
		uint32_t *latest = d2c_map_slot(&inputs->latest, walk.key);

		if (!latest || !D2C_PUSH(&inputs->types, symbols->types.at[slot]) ||
		    !D2C_PUSH(&inputs->list,
			      (struct d2c_input_symbol){ walk.symbol.size, *latest,
							 walk.symbol.binding == STB_WEAK }))
			return d2c_fail_memory(err);
		*latest = (uint32_t)inputs->list.count;
	}
	return true;
}

/*
 * 0 if the input's symbol cannot be this one: a linker may shorten a function, but not a variable.
 * Otherwise a strong definition ranks above a weak one, and then one of the same size.
 */
static unsigned fitness(const struct d2c_input_symbol *input, const struct d2c_symbol *symbol)
{
	bool same_size = input->size == symbol->size;

	if (!same_size && symbol->type != STT_FUNC)
		return 0;
	return 1U + 2U * !input->is_weak + same_size;
}

static d2c_id type_by_name(const struct linking *l, const struct walk *walk)
{
	const struct d2c_input_symbols *inputs = l->inputs;
	uint32_t next = d2c_map_get(&inputs->latest, walk->key);
	bool by_file = next && walk->key != walk->global_key, disputed = false;
	unsigned best = 1;
	d2c_id type = 0;

	/* A local symbol that no file has may be a global that the linker made local. */
	if (!next && !d2c_map_get(&l->globals, walk->global_key))
		next = d2c_map_get(&inputs->latest, walk->global_key);
	/* From the last to the first, which is the one that a linker takes among equals. */
	for (bool found = false; next; next = inputs->list.at[next - 1].earlier) {
		unsigned fit = fitness(&inputs->list.at[next - 1], &walk->symbol);

		if (fit < best)
			continue;
		disputed = by_file && found && fit == best &&
			   (disputed || type != inputs->types.at[next - 1]);
		type = inputs->types.at[next - 1];
		best = fit;
		found = true;
	}
	if (disputed)
		d2c_losses_add(
			l->losses, "symbols without a type, since several files have one base name",
			"%s in %s", walk->symbol.name, d2c_names_text(inputs->names, walk->file));
	return disputed ? 0 : type;
}

static d2c_id type_by_place(const struct linking *l, const struct d2c_symbol *symbol)
{
	uint32_t index = d2c_map_get(&l->places[symbol->type == STT_FUNC], symbol->address);

	if (!l->types[index] || symbol->type == STT_FUNC)
		return l->types[index];
	return d2c_symtab_get(&l->full, index).size == symbol->size ? l->types[index] : 0;
}

/* Where symbols of different types were folded, the index past the last stands for none. */
static bool note_place(struct linking *l, const struct walk *walk)
{
	uint32_t *index =
		d2c_map_slot(&l->places[walk->symbol.type == STT_FUNC], walk->symbol.address);

	if (index)
		*index = !*index || l->types[*index] == l->types[walk->index] ? walk->index
									      : l->full.count;
	return index != NULL;
}

static bool type_full_table(struct linking *l)
{
	struct walk walk = { .table = &l->full, .names = l->inputs->names };

	while (next_slot(&walk))
		if (walk.key == walk.global_key && !d2c_map_set(&l->globals, walk.key, walk.index))
			return false;
	for (walk.index = walk.file = 0; next_slot(&walk);) {
		l->types[walk.index] = type_by_name(l, &walk);
		if (l->types[walk.index] && walk.symbol.size && !note_place(l, &walk))
			return false;
	}
	return true;
}

/*
 * The symbol's index in the full table, or 0. .dynsym may have a name once for each of its
 * versions, so the address must agree too.
 */
static uint32_t counterpart(const struct linking *l, const struct walk *walk)
{
	uint32_t index = d2c_map_get(&l->globals, walk->key);

	if (walk->table->section == l->full.section)
		return walk->index;
	return index && d2c_symtab_get(&l->full, index).address == walk->symbol.address ? index : 0;
}

static bool type_slots(struct linking *l, struct d2c_symbol_types *symbols)
{
	struct walk walk = { .table = &symbols->table, .names = l->inputs->names };

	l->types = calloc((size_t)l->full.count + 1, sizeof(*l->types));
	if (!l->types || !type_full_table(l))
		return false;
	for (size_t slot = 0; next_slot(&walk); slot++) {
		d2c_id type = l->types[counterpart(l, &walk)];

		symbols->types.at[slot] = type ? type : type_by_place(l, &walk.symbol);
	}
	return !l->inputs->names->failed;
}

bool d2c_link_symbols(struct d2c_input_symbols *inputs, const struct d2c_object *output,
		      struct d2c_symbol_types *symbols, struct d2c_losses *losses,
		      struct d2c_error *err)
{
	struct linking l = { .inputs = inputs, .losses = losses };
	bool ok = d2c_symtab_open(output, d2c_object_symbol_section(output), &l.full, err) &&
		  d2c_symbol_types_list(symbols, err) &&
		  (type_slots(&l, symbols) || d2c_fail_memory(err));

	free(l.types);
	d2c_map_free(&l.globals);
	d2c_map_free(&l.places[0]);
	d2c_map_free(&l.places[1]);
	return ok;
}

void d2c_input_symbols_free(struct d2c_input_symbols *inputs)
{
	free(inputs->list.at);
	free(inputs->types.at);
	d2c_map_free(&inputs->latest);
}
