#include "abi/symmeta/link/printf_calls.h"

#include "abi/symmeta/specifiers.h"
#include "object/relocations.h"
#include "support/cursor.h"

#include <stdlib.h>

/* What is known of a section. */
struct facts {
	struct d2c_buffer specifiers; /* of code, those that it needs; of data, all that it holds */
	bool prints, has_strings, hides_format;
};

static bool is_printf(const struct d2c_symbol *symbol)
{
	return symbol->binding != STB_LOCAL && symbol->type != STT_OBJECT &&
	       strstr(symbol->name, "printf");
}

/* A string need not be a format, so a stray '%' is no fault. A lack of memory shows in the list. */
static void add_string(struct d2c_buffer *list, const char *text)
{
	struct d2c_error ignored;

	d2c_specifiers_add(list, text ? text : "", &ignored);
}

/*
 * In a section of strings that may be merged, a relocation must tell which one it is for. False
 * where only the instruction does.
 */
static bool find_string(const struct d2c_relocations *records, const struct d2c_section *code,
			struct d2c_relocation record, const struct d2c_symbol *symbol,
			uint64_t *offset)
{
	const struct d2c_object *object = records->object;
	struct d2c_cursor place = d2c_cursor_at(d2c_section_stored_bytes(object, code),
						record.offset, object->big_endian);

	if (symbol->type != STT_SECTION)
		*offset = symbol->value;
	else if (records->has_addends)
		*offset = (uint64_t)record.addend;
	else if (object->machine == EM_ARM && record.type == R_ARM_ABS32)
		*offset = d2c_take32(&place);
	else
		return false;
	return symbol->section->flags & SHF_STRINGS;
}

static const char *specifiers_of_data(struct d2c_bytes bytes, struct d2c_buffer *list)
{
	struct d2c_cursor in = d2c_cursor_at(bytes, 0, false);

	if (!list->data)
		do
			add_string(list, d2c_take_string(&in));
		while (d2c_cursor_left(&in));
	return (const char *)list->data;
}

static bool read_code(const struct d2c_meta_table *table, const struct d2c_section *relocations,
		      const struct d2c_section *code, struct facts *facts, struct d2c_error *err)
{
	struct facts *own = &facts[code->index];
	struct d2c_relocations records;

	if (!d2c_relocations_open(table->object, relocations, &records, err))
		return false;
	for (size_t i = 0; i < records.count; i++) {
		struct d2c_relocation record = d2c_relocations_get(&records, i);
		uint64_t offset;

		if (record.symbol >= table->symbols.count)
			return d2c_fail(err, "%s: relocation %zu has a symbol that does not exist",
					relocations->name, i);

		struct d2c_symbol symbol = d2c_symtab_get(&table->symbols, record.symbol);
		const struct d2c_section *data = symbol.section;

		if (is_printf(&symbol)) {
			own->prints = true;
			own->hides_format |= symbol.name[strspn(symbol.name, "_")] == 'v' ||
					     strstr(symbol.name, "wprintf");
		} else if (data && data->type == SHT_PROGBITS && !(data->flags & SHF_EXECINSTR)) {
			struct d2c_bytes bytes = d2c_section_stored_bytes(table->object, data);

			/* Merged constants that are not strings are numbers. */
			own->has_strings |= (data->flags & SHF_STRINGS) ||
					    !(data->flags & (SHF_WRITE | SHF_MERGE));
			add_string(&own->specifiers,
				   find_string(&records, code, record, &symbol, &offset)
					   ? d2c_string_at(bytes, offset)
					   : specifiers_of_data(bytes,
								&facts[data->index].specifiers));
		}
	}
	return true;
}

/* A printf itself needs only what its callers do. */
static bool add_entry(struct d2c_meta_table *table, uint32_t index, const struct facts *facts,
		      struct d2c_error *err)
{
	static const char every_specifier[] =
		"%c%s%p%n%lc%ls%d%i%o%u%x%X%hhd%hhi%hho%hhu%hhx%hhX%hd%hi%ho%hu%hx%hX"
		"%ld%li%lo%lu%lx%lX%lld%lli%llo%llu%llx%llX%jd%ji%jo%ju%jx%jX%zd%zi%zo%zu%zx%zX"
		"%td%ti%to%tu%tx%tX%a%A%e%E%f%F%g%G%La%LA%Le%LE%Lf%LF%Lg%LG";
	struct d2c_symbol symbol = d2c_symtab_get(&table->symbols, index);
	const struct facts *code = &facts[symbol.section ? symbol.section->index : 0];
	struct d2c_meta_entry entry = { index, D2C_SMT_PRINTF_FMT, .text = every_specifier };

	if (symbol.type != STT_FUNC || !code->prints || is_printf(&symbol) ||
	    d2c_meta_find(table, index, entry.kind))
		return true;
	if (code->has_strings && !code->hides_format)
		entry.text = (const char *)code->specifiers.data;
	return d2c_meta_add(table, entry, err);
}

bool d2c_find_printf_calls(struct d2c_meta_table *table, struct d2c_error *err)
{
	const struct d2c_object *object = table->object;
	struct facts *facts = calloc((size_t)object->section_count + 1, sizeof(*facts));
	bool ok = true;

	if (!facts)
		return d2c_fail_memory(err);
	for (uint32_t i = 1; ok && i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];
		const struct d2c_section *code = d2c_object_section_at(object, section->info);

		if (d2c_section_holds_relocations(section) && code && (code->flags & SHF_EXECINSTR))
			ok = read_code(table, section, code, facts, err);
	}
	for (uint32_t i = 1; ok && i < object->section_count; i++)
		ok = !facts[i].specifiers.failed || d2c_fail_memory(err);
	for (uint32_t i = 1; ok && i < table->symbols.count; i++)
		ok = add_entry(table, i, facts, err);
	for (uint32_t i = 1; i < object->section_count; i++)
		d2c_buffer_free(&facts[i].specifiers);
	free(facts);
	return ok;
}
