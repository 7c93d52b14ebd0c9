#include "object/symtab.h"

#include "object/derived.h"
#include "object/fields.h"
#include "object/relocations.h"
#include "support/prefetch.h"

#include <inttypes.h>

enum {
	/* Fewer bytes are not worth the call, and the faults if they are read again. */
	LEAST_RELEASED = 1 << 20,
	SHN_X86_64_LARGE_COMMON = 0xff02,
	SHN_HEXAGON_FIRST_COMMON = 0xff00,
	SHN_HEXAGON_LAST_COMMON = 0xff04,
	DESCRIPTOR_ENTRY_SIZE = 8,
	TAG_SHIFT = 56,
};

/* Without its unterminated end, if it has one, so that no lookup has to search. */
static struct d2c_bytes terminated(struct d2c_bytes strings)
{
	while (strings.size && strings.data[strings.size - 1])
		strings.size--;
	return strings;
}

bool d2c_symtab_open(const struct d2c_object *object, const struct d2c_section *section,
		     struct d2c_symtab *out, struct d2c_error *err)
{
	const struct d2c_section *strings, *indexes;
	struct d2c_bytes entries;

	*out = (struct d2c_symtab){ .object = object };
	if (!section)
		return true;
	if (section->type != SHT_SYMTAB && section->type != SHT_DYNSYM)
		return d2c_fail(err, "section %" PRIu32 " (%s) is not a symbol table",
				section->index, section->name);
	strings = d2c_object_section_at(object, section->link);
	if (!strings || strings->type != SHT_STRTAB)
		return d2c_fail(err, "%s: damaged: it links to no string table", section->name);
	if (!d2c_section_decompress(object, section, &entries, err) ||
	    !d2c_section_decompress(object, strings, &out->strings, err))
		return false;
	if (entries.size % D2C_ELF_SIZE(object, Sym) ||
	    entries.size / D2C_ELF_SIZE(object, Sym) > INT32_MAX)
		return d2c_fail(err, "%s: damaged: %zu bytes are no whole number of symbols",
				section->name, entries.size);
	indexes = d2c_object_section_at(object,
					object->state->sections[section->index].extended_indexes);
	if (indexes)
		out->extended_indexes = d2c_section_stored_bytes(object, indexes);
	out->section = section;
	out->entries = entries.data;
	out->count = (uint32_t)(entries.size / D2C_ELF_SIZE(object, Sym));
	out->strings = terminated(out->strings);
	return true;
}

const struct d2c_section *d2c_object_symbol_section(const struct d2c_object *object)
{
	const struct d2c_section *section = d2c_object_section_of_type(object, SHT_SYMTAB);

	return section ? section : d2c_object_section_of_type(object, SHT_DYNSYM);
}

static const struct d2c_section *section_of(const struct d2c_symtab *table, uint32_t index,
					    uint16_t raw_section)
{
	const struct d2c_bytes *indexes = &table->extended_indexes;

	if (raw_section < SHN_LORESERVE)
		return d2c_object_section_at(table->object, raw_section);
	if (raw_section != SHN_XINDEX || index >= indexes->size / sizeof(Elf32_Word))
		return NULL;
	return d2c_object_section_at(
		table->object,
		d2c_load32(indexes->data + index * sizeof(Elf32_Word), table->object->big_endian));
}

static bool is_common(const struct d2c_object *object, uint16_t raw_section)
{
	return raw_section == SHN_COMMON ||
	       (object->machine == EM_MIPS && raw_section == SHN_MIPS_SCOMMON) ||
	       (object->machine == EM_QDSP6 && raw_section >= SHN_HEXAGON_FIRST_COMMON &&
		raw_section <= SHN_HEXAGON_LAST_COMMON) ||
	       (object->machine == EM_X86_64 && raw_section == SHN_X86_64_LARGE_COMMON);
}

static uint64_t address_of(const struct d2c_object *object, const struct d2c_symbol *symbol,
			   uint32_t index)
{
	if (symbol->raw_section == SHN_UNDEF)
		return 0;
	if (object->type != ET_REL)
		return symbol->value;
	if (symbol->section)
		return symbol->section->address + symbol->value;
	if (is_common(object, symbol->raw_section))
		return object->state->commons_address + index;
	return symbol->value;
}

static const uint8_t *entry_at(const struct d2c_symtab *table, uint32_t index)
{
	return table->entries + index * D2C_ELF_SIZE(table->object, Sym);
}

/* Inlined, since copying a struct that was just stored field by field stalls the processor. */
__attribute__((always_inline)) static inline struct d2c_symbol
decode(const struct d2c_symtab *table, uint32_t index)
{
	const struct d2c_object *object = table->object;
	const uint8_t *entry = entry_at(table, index);
	uint8_t info = (uint8_t)D2C_ELF_GET(object, entry, Sym, st_info);
	struct d2c_symbol symbol = {
		.value = D2C_ELF_GET(object, entry, Sym, st_value),
		.size = D2C_ELF_GET(object, entry, Sym, st_size),
		.name_offset = (uint32_t)D2C_ELF_GET(object, entry, Sym, st_name),
		.raw_section = (uint16_t)D2C_ELF_GET(object, entry, Sym, st_shndx),
		.type = ELF64_ST_TYPE(info),
		.binding = ELF64_ST_BIND(info),
	};

	symbol.name = symbol.name_offset < table->strings.size
			      ? (const char *)table->strings.data + symbol.name_offset
			      : "";
	symbol.section = section_of(table, index, symbol.raw_section);
	symbol.address = address_of(object, &symbol, index);
	return symbol;
}

/* Before linking only a relocation says where a descriptor leads. They are in order of offset. */
static uint64_t follow_unlinked_descriptor(const struct d2c_symtab *table,
					   const struct d2c_symbol *symbol)
{
	const struct d2c_object *object = table->object;
	const struct d2c_section *section = d2c_object_section_at(
		object, object->state->sections[object->state->descriptors->index].relocations);
	struct d2c_relocations records;
	struct d2c_error ignored;

	if (!section || !d2c_relocations_open(object, section, &records, &ignored))
		return symbol->address;
	for (size_t low = 0, high = records.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		struct d2c_relocation record = d2c_relocations_get(&records, middle);

		if (record.offset == symbol->value && record.symbol < table->count)
			return decode(table, record.symbol).address + (uint64_t)record.addend;
		if (record.offset < symbol->value)
			low = middle + 1;
		else
			high = middle;
	}
	return symbol->address;
}

static uint64_t follow_descriptor(const struct d2c_symtab *table, struct d2c_symbol symbol)
{
	const struct d2c_object *object = table->object;
	uint64_t offset = symbol.value - symbol.section->address;
	struct d2c_bytes descriptors;

	if (!object->state->descriptors)
		return symbol.address;
	if (object->type == ET_REL)
		return follow_unlinked_descriptor(table, &symbol);
	descriptors = d2c_section_stored_bytes(object, object->state->descriptors);
	if (!d2c_in_bounds(offset, DESCRIPTOR_ENTRY_SIZE, descriptors.size))
		return symbol.address;
	return d2c_load64(descriptors.data + offset, object->big_endian);
}

/* HWASan keeps a tag in the top byte of a variable's address. */
static uint64_t untagged(const struct d2c_symbol *symbol)
{
	uint64_t offset = symbol->address - symbol->section->address;
	uint64_t tag = offset >> TAG_SHIFT << TAG_SHIFT;

	return offset - tag < symbol->section->size ? symbol->address - tag : symbol->address;
}

struct d2c_symbol d2c_symtab_get(const struct d2c_symtab *table, uint32_t index)
{
	const struct d2c_object *object = table->object;
	struct d2c_symbol symbol = decode(table, index);

	if (symbol.section && symbol.type == STT_OBJECT)
		symbol.address = untagged(&symbol);
	if (!symbol.section || (symbol.type != STT_FUNC && symbol.type != STT_GNU_IFUNC))
		return symbol;
	if (object->machine == EM_ARM || object->machine == EM_MIPS)
		symbol.address &= ~UINT64_C(1);
	else if (symbol.section == object->state->descriptors)
		symbol.address = follow_descriptor(
			table->with_descriptors ? table->with_descriptors : table, symbol);
	return symbol;
}

void d2c_symtab_prefetch(const struct d2c_symtab *table, uint32_t index)
{
	if (index < table->count)
		d2c_prefetch(entry_at(table, index));
}

void d2c_symtab_prefetch_name(const struct d2c_symtab *table, uint32_t index)
{
	uint64_t offset = index < table->count
				  ? D2C_ELF_GET(table->object, entry_at(table, index), Sym, st_name)
				  : UINT64_MAX;

	if (offset < table->strings.size)
		d2c_prefetch(table->strings.data + offset);
}

void d2c_symtab_release_pages(const struct d2c_symtab *table)
{
	size_t size = table->count ? table->count * D2C_ELF_SIZE(table->object, Sym) : 0;

	if (size < LEAST_RELEASED)
		return;
	d2c_object_release_pages(table->object, (struct d2c_bytes){ table->entries, size });
	d2c_object_release_pages(table->object, table->strings);
}

uint32_t d2c_symtab_find(const struct d2c_symtab *table, const char *name)
{
	uint32_t local = 0;

	for (uint32_t i = 1; i < table->count; i++) {
		struct d2c_symbol symbol = decode(table, i);

		if (symbol.raw_section == SHN_UNDEF || symbol.type == STT_FILE ||
		    strcmp(symbol.name, name) != 0)
			continue;
		if (symbol.binding != STB_LOCAL)
			return i;
		if (!local)
			local = i;
	}
	return local;
}
