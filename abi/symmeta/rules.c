#include "abi/symmeta/rules.h"

#include "abi/image.h"
#include "abi/symmeta/specifiers.h"

#include <inttypes.h>

enum {
	FUNCTIONS = 1 << STT_FUNC,
	DATA = 1 << STT_OBJECT | 1 << STT_COMMON,
};

static const struct {
	unsigned types;
	const char *text;
} permitted[] = {
	[D2C_SMT_RETAIN] = { FUNCTIONS | DATA, "STT_FUNC, STT_OBJECT or STT_COMMON" },
	[D2C_SMT_LOCATION] = { FUNCTIONS | DATA, "STT_FUNC, STT_OBJECT or STT_COMMON" },
	[D2C_SMT_NOINIT] = { DATA, "STT_OBJECT or STT_COMMON" },
	[D2C_SMT_PRINTF_FMT] = { FUNCTIONS, "STT_FUNC" },
};

static const char *type_name(unsigned type)
{
	static const char *const names[] = { "STT_NOTYPE", "STT_OBJECT", "STT_FUNC", "STT_SECTION",
					     "STT_FILE",   "STT_COMMON", "STT_TLS" };

	return type < D2C_COUNT_OF(names) ? names[type] : "of a special type";
}

void d2c_meta_check_entry(const struct d2c_meta_table *table, const struct d2c_meta_entry *entry,
			  struct d2c_findings *findings)
{
	struct d2c_symbol symbol = d2c_symtab_get(&table->symbols, entry->symbol);
	char room[16];
	const char *kind = d2c_meta_kind_name(entry->kind, room);

	/* TI has one of these for each call, on the function that is called. */
	if (table->form == D2C_META_TI && entry->text)
		return;
	if (d2c_meta_find(table, entry->symbol, entry->kind) != entry)
		d2c_findings_add(findings, "duplicate", "'%s' has a second %s entry", symbol.name,
				 kind);
	if (entry->kind >= D2C_SMT_LOPROC && entry->kind <= D2C_SMT_HIUSER)
		return;
	if (entry->kind == D2C_SMT_NONE || entry->kind >= D2C_COUNT_OF(permitted)) {
		d2c_findings_add(findings, "kind", "'%s' has an entry of the invalid kind %s",
				 symbol.name, kind);
		return;
	}
	if (symbol.binding >= STB_LOOS)
		d2c_findings_add(findings, "binding",
				 "%s needs a binding below STB_LOOS; '%s' has %u", kind,
				 symbol.name, symbol.binding);
	if (!(permitted[entry->kind].types >> symbol.type & 1))
		d2c_findings_add(findings, "type", "%s is for %s symbols; '%s' is %s", kind,
				 permitted[entry->kind].text, symbol.name, type_name(symbol.type));
	if (entry->text && !d2c_specifiers_are_distinct(entry->text))
		d2c_findings_add(findings, "specifiers",
				 "\"%.80s\", of '%s', is not a list of distinct printf specifiers",
				 entry->text, symbol.name);
}

uint32_t d2c_meta_needed_permissions(uint64_t section_flags)
{
	return (section_flags & SHF_WRITE ? PF_W : 0) |
	       (section_flags & SHF_EXECINSTR ? PF_X : PF_R);
}

uint64_t d2c_meta_first_byte(const struct d2c_object *object, const struct d2c_symbol *symbol,
			     uint64_t address)
{
	bool is_thumb =
		object->machine == EM_ARM && symbol->type == STT_FUNC && (symbol->value & 1);

	return is_thumb ? address & ~UINT64_C(1) : address;
}

static void check_location(const struct d2c_meta_table *table, const struct d2c_meta_entry *entry,
			   struct d2c_findings *findings)
{
	const struct d2c_object *object = table->object;
	struct d2c_symbol symbol = d2c_symtab_get(&table->symbols, entry->symbol);
	uint64_t address = d2c_meta_first_byte(object, &symbol, symbol.value);
	const struct d2c_segment *segment = d2c_segment_at(object, address, symbol.size);
	uint32_t needed = symbol.section ? d2c_meta_needed_permissions(symbol.section->flags) : 0;

	if (address != d2c_meta_first_byte(object, &symbol, entry->value))
		d2c_findings_add(findings, "location",
				 "'%s' is at 0x%" PRIx64 ", but its SMT_LOCATION is 0x%" PRIx64,
				 symbol.name, address, entry->value);
	else if (segment && (needed & ~segment->flags))
		d2c_findings_add(findings, "permissions",
				 "'%s' needs %s, but the segment at 0x%" PRIx64 " has %s",
				 symbol.name, d2c_permissions_text(needed), address,
				 d2c_permissions_text(segment->flags));
}

void d2c_meta_check(const struct d2c_meta_table *table, struct d2c_findings *findings)
{
	for (size_t i = 0; i < table->entries.count; i++) {
		const struct d2c_meta_entry *entry = &table->entries.at[i];

		d2c_meta_check_entry(table, entry, findings);
		if (entry->kind == D2C_SMT_LOCATION && table->object->type != ET_REL)
			check_location(table, entry, findings);
	}
}

bool d2c_meta_validate(const struct d2c_meta_table *table, struct d2c_error *err)
{
	struct d2c_findings findings = { 0 };
	bool ok;

	d2c_meta_check(table, &findings);
	ok = d2c_findings_none(&findings, err);
	d2c_findings_free(&findings);
	return ok;
}
