#include "abi/fdpic/symbols.h"

#include "graph/declare.h"
#include "support/hash.h"

#include <stdlib.h>

/* Mapping symbols ($a, $t, $d) and the compiler's own labels name nothing. */
static bool names_something(const struct d2c_symbol *symbol)
{
	if (!symbol->section || !(symbol->section->flags & SHF_ALLOC) ||
	    (symbol->section->flags & SHF_TLS))
		return false;
	if (symbol->type == STT_NOTYPE)
		return *symbol->name && *symbol->name != '$' && *symbol->name != '.';
	return symbol->type == STT_FUNC || symbol->type == STT_OBJECT;
}

static int compare_spans(const void *left, const void *right)
{
	const struct d2c_symbol_span *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return a->index > b->index ? -1 : 1;
}

bool d2c_fdpic_symbols_open(const struct d2c_object *object, struct d2c_fdpic_symbols *symbols,
			    struct d2c_error *err)
{
	*symbols = (struct d2c_fdpic_symbols){ 0 };
	if (!d2c_symtab_open(object, d2c_object_symbol_section(object), &symbols->table, err))
		return false;
	for (uint32_t i = 1; i < symbols->table.count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(&symbols->table, i);
		struct d2c_symbol_span span = { (uint32_t)symbol.address, (uint32_t)symbol.size, i,
						4U * (symbol.size > 0) +
							2U * (symbol.type != STT_NOTYPE) +
							(symbol.binding == STB_GLOBAL) };
		uint32_t hash = d2c_hash_bytes(symbol.name, d2c_unversioned_length(symbol.name));

		if (symbol.binding != STB_LOCAL && *symbol.name &&
		    !d2c_table_add(&symbols->globals, hash, i))
			return d2c_fail_memory(err);
		if (names_something(&symbol) && !D2C_PUSH(&symbols->spans, span))
			return d2c_fail_memory(err);
	}
	if (symbols->spans.count)
		qsort(symbols->spans.at, symbols->spans.count, sizeof(*symbols->spans.at),
		      compare_spans);
	return true;
}

bool d2c_fdpic_symbols_load_types(struct d2c_fdpic_symbols *symbols, struct d2c_object *object,
				  struct d2c_error *err)
{
	/* Only DWARF has the types of imports. */
	static const struct d2c_format *const formats[] = { &d2c_dwarf_format, NULL };

	for (size_t i = 0; i < D2C_COUNT_OF(formats); i++) {
		struct d2c_load_options options = { formats[i], .scan.declared_functions = true };

		if (d2c_types_of_object(object, &options, &symbols->loaded, err))
			return d2c_types_by_symbol(symbols->loaded, &symbols->types, err);
		if (!d2c_lacks_types(err))
			return false;
	}
	return true;
}

void d2c_fdpic_symbols_free(struct d2c_fdpic_symbols *symbols)
{
	free(symbols->spans.at);
	free(symbols->types);
	d2c_table_free(&symbols->globals);
	d2c_types_free(symbols->loaded);
}

uint32_t d2c_fdpic_symbol_at(const struct d2c_fdpic_symbols *symbols, uint32_t address)
{
	/* How many labels may lie within a symbol, before the address. */
	enum {
		MOST_NESTED = 256
	};
	size_t low = 0, high = symbols->spans.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->spans.at[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t back = 1; back <= D2C_MIN(low, (size_t)MOST_NESTED); back++) {
		const struct d2c_symbol_span *span = &symbols->spans.at[low - back];

		if (address - span->address < D2C_MAX(span->size, 1))
			return span->index;
	}
	return 0;
}

uint32_t d2c_fdpic_function_at(const struct d2c_fdpic_symbols *symbols, uint32_t entry)
{
	uint32_t index = d2c_fdpic_symbol_at(symbols, entry & ~1U);
	struct d2c_symbol symbol;

	if (!index)
		return 0;
	symbol = d2c_symtab_get(&symbols->table, index);
	return symbol.address == (entry & ~1U) && (symbol.section->flags & SHF_EXECINSTR) ? index
											  : 0;
}

uint32_t d2c_fdpic_global(const struct d2c_fdpic_symbols *symbols, const char *name)
{
	size_t length = strlen(name);
	struct d2c_probe probe = d2c_table_probe(&symbols->globals, d2c_hash_bytes(name, length));

	for (uint32_t index; (index = d2c_probe_next(&probe));) {
		const char *other = d2c_symtab_get(&symbols->table, index).name;

		if (d2c_unversioned_length(other) == length && memcmp(other, name, length) == 0)
			return index;
	}
	return 0;
}

uint32_t d2c_fdpic_export(const struct d2c_fdpic_symbols *symbols, const char *name)
{
	uint32_t index = d2c_fdpic_global(symbols, name);

	return index && d2c_symtab_get(&symbols->table, index).section ? index : 0;
}

const char *d2c_fdpic_declaration(const struct d2c_fdpic_symbols *symbols, uint32_t index,
				  const char *name, struct d2c_buffer *text)
{
	if (!symbols->types || !index || !symbols->types[index])
		return NULL;
	text->size = 0;
	d2c_put_declaration(text, symbols->loaded->graph, symbols->types[index], name);
	return text->failed ? NULL : (const char *)text->data;
}
