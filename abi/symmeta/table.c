/* The table in memory. Its stored forms are in sections.c. */
#include "abi/symmeta/table.h"

#include "abi/symmeta/specifiers.h"
#include "support/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const kind_names[] = { "SMT_NONE", "SMT_RETAIN", "SMT_LOCATION", "SMT_NOINIT",
					  "SMT_PRINTF_FMT" };

const char *d2c_meta_kind_name(uint32_t kind, char room[static 16])
{
	if (kind < D2C_COUNT_OF(kind_names))
		return kind_names[kind];
	snprintf(room, 16, "%#" PRIx32, kind);
	return room;
}

bool d2c_meta_parse_kind(const char *text, uint32_t *kind, struct d2c_error *err)
{
	uint64_t number;

	for (*kind = D2C_SMT_RETAIN; *kind < D2C_COUNT_OF(kind_names); ++*kind)
		if (strcasecmp(text, kind_names[*kind]) == 0 ||
		    strcasecmp(text, kind_names[*kind] + strlen("SMT_")) == 0)
			return true;
	if (!d2c_is_number(text, D2C_SMT_HIUSER, &number) || number < D2C_SMT_LOPROC)
		return d2c_fail(
			err,
			"the kind '%s' is none of SMT_RETAIN, SMT_LOCATION, SMT_NOINIT, "
			"SMT_PRINTF_FMT, 0xc0 to 0xdf (processor) and 0xe0 to 0xff (vendor)",
			text);
	*kind = (uint32_t)number;
	return true;
}

bool d2c_meta_init(const struct d2c_object *object, struct d2c_meta_table *table,
		   struct d2c_error *err)
{
	*table = (struct d2c_meta_table){ .object = object };
	d2c_names_init(&table->names, NULL);
	return d2c_symtab_open(object, d2c_object_section_of_type(object, SHT_SYMTAB),
			       &table->symbols, err);
}

void d2c_meta_free(struct d2c_meta_table *table)
{
	free(table->entries.at);
	free(table->by_name.at);
	d2c_map_free(&table->positions);
	d2c_names_free(&table->names);
	d2c_arena_free(&table->texts);
}

static bool index_names(struct d2c_meta_table *table)
{
	for (uint32_t i = 1; i < table->symbols.count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(&table->symbols, i);
		uint32_t rank = symbol.raw_section == SHN_UNDEF ? 1
				: symbol.binding == STB_LOCAL	? 2
								: 3;

		if (symbol.type == STT_FILE || symbol.type == STT_SECTION)
			continue;

		d2c_name name = d2c_names_add(&table->names, symbol.name);

		if (table->names.failed || !D2C_EXTEND(&table->by_name, (size_t)name + 1))
			return false;
		if (rank > table->by_name.at[name].rank)
			table->by_name.at[name] = (struct d2c_meta_name){ i, rank, 0 };
		else if (rank == table->by_name.at[name].rank)
			table->by_name.at[name].rivals++;
	}
	return true;
}

bool d2c_meta_find_symbol(struct d2c_meta_table *table, const char *name, uint32_t *symbol,
			  struct d2c_error *err)
{
	if (!table->by_name.count && !index_names(table))
		return d2c_fail_memory(err);

	d2c_name id = d2c_names_find(&table->names, name, strlen(name));

	*symbol = id ? table->by_name.at[id].symbol : 0;
	if (id && table->by_name.at[id].rivals)
		return d2c_fail(err,
				"%" PRIu32 " symbols are called '%s'; name one by its index in "
				".symtab, which for the first is %" PRIu32,
				table->by_name.at[id].rivals + 1, name, *symbol);
	return true;
}

static uint64_t key_of(uint32_t symbol, uint32_t kind)
{
	return (uint64_t)symbol << 32 | kind;
}

struct d2c_meta_entry *d2c_meta_find(const struct d2c_meta_table *table, uint32_t symbol,
				     uint32_t kind)
{
	uint32_t position = d2c_map_get(&table->positions, key_of(symbol, kind));

	return position ? &table->entries.at[position - 1] : NULL;
}

bool d2c_meta_append(struct d2c_meta_table *table, struct d2c_meta_entry entry,
		     struct d2c_error *err)
{
	uint32_t *position = d2c_map_slot(&table->positions, key_of(entry.symbol, entry.kind));

	if (!position || !D2C_PUSH(&table->entries, entry))
		return d2c_fail_memory(err);
	if (!*position)
		*position = (uint32_t)table->entries.count;
	return true;
}

/* Replaces *list with a list that also has the format's specifiers. */
static bool unite(struct d2c_meta_table *table, const char **list, const char *format,
		  struct d2c_error *err)
{
	struct d2c_buffer united = { 0 };
	bool ok =
		d2c_specifiers_add(&united, *list, err) && d2c_specifiers_add(&united, format, err);
	const char *copy =
		ok ? d2c_arena_copy_text(&table->texts, (const char *)united.data, united.size)
		   : NULL;

	d2c_buffer_free(&united);
	if (copy)
		*list = copy;
	return copy || (ok && d2c_fail_memory(err));
}

bool d2c_meta_add(struct d2c_meta_table *table, struct d2c_meta_entry entry, struct d2c_error *err)
{
	struct d2c_meta_entry *old = d2c_meta_find(table, entry.symbol, entry.kind);
	const char *name = d2c_symtab_get(&table->symbols, entry.symbol).name;
	const char *format = entry.text;
	char room[16];

	if (entry.kind == D2C_SMT_PRINTF_FMT) {
		entry.text = "";
		if (!unite(table, old ? &old->text : &entry.text, format, err))
			return d2c_fail_within(err, "SMT_PRINTF_FMT of '%s'", name);
	} else if (old && old->value != entry.value) {
		return d2c_fail(
			err, "'%s' has %s 0x%" PRIx64 " already, and cannot have 0x%" PRIx64 " too",
			name, d2c_meta_kind_name(entry.kind, room), old->value, entry.value);
	} else if (!table->object->is_64_bit && entry.value > UINT32_MAX) {
		return d2c_fail(err, "the value 0x%" PRIx64 " for '%s' does not fit in ELF32",
				entry.value, name);
	}
	return old || d2c_meta_append(table, entry, err);
}
