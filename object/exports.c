#include "object/exports.h"

#include "object/fields.h"
#include "object/relocations.h"

#include <stdlib.h>

enum {
	OLD_VERSION = 0x8000, /* a flag beside a version's number */
};

typedef D2C_ARRAY(const char *) version_names;

static bool add(struct d2c_exports *exports, const char *name, struct d2c_error *err)
{
	return D2C_PUSH(&exports->list, (struct d2c_export){ .name = name, "" }) ||
	       d2c_fail_memory(err);
}

static int compare(const void *first, const void *second)
{
	const struct d2c_export *a = first, *b = second;
	int order = strcmp(a->name, b->name);

	return order ? order : strcmp(a->version, b->version);
}

static void sort(struct d2c_exports *exports)
{
	if (exports->list.count)
		qsort(exports->list.at, exports->list.count, sizeof(*exports->list.at), compare);
}

const struct d2c_export *d2c_exports_find(const struct d2c_exports *exports, const char *name)
{
	size_t low = 0;

	for (size_t high = exports->list.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(exports->list.at[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == exports->list.count || strcmp(exports->list.at[low].name, name) != 0)
		return NULL;
	return &exports->list.at[low];
}

static struct d2c_bytes contents_of_type(const struct d2c_object *object, uint32_t type)
{
	const struct d2c_section *section = d2c_object_section_of_type(object, type);

	return section ? d2c_section_stored_bytes(object, section) : (struct d2c_bytes){ 0 };
}

const char *d2c_object_soname(const struct d2c_object *object)
{
	const struct d2c_section *section = d2c_object_section_of_type(object, SHT_DYNAMIC);
	const struct d2c_section *strings =
		section ? d2c_object_section_at(object, section->link) : NULL;
	struct d2c_bytes entries = contents_of_type(object, SHT_DYNAMIC);
	size_t size = D2C_ELF_SIZE(object, Dyn);

	for (size_t at = 0; strings && d2c_in_bounds(at, size, entries.size); at += size)
		if (D2C_ELF_GET(object, entries.data + at, Dyn, d_tag) == DT_SONAME)
			return d2c_string_at(d2c_section_stored_bytes(object, strings),
					     D2C_ELF_GET(object, entries.data + at, Dyn, d_un));
	return NULL;
}

/* By number. The version that stands for the file itself is none. */
static bool read_versions(const struct d2c_symtab *table, version_names *names,
			  struct d2c_error *err)
{
	const struct d2c_object *object = table->object;
	struct d2c_bytes records = contents_of_type(object, SHT_GNU_verdef);

	for (uint64_t at = 0, step = records.size; step; at += step) {
		const char *name = NULL;
		uint64_t aux, number;

		if (!d2c_in_bounds(at, sizeof(Elf32_Verdef), records.size))
			return d2c_fail_at(err, ".gnu.version_d", at, "damaged: cut short");
		aux = at + D2C_ELF_GET(object, records.data + at, Verdef, vd_aux);
		number = D2C_ELF_GET(object, records.data + at, Verdef, vd_ndx);
		step = D2C_ELF_GET(object, records.data + at, Verdef, vd_next);
		if (d2c_in_bounds(aux, sizeof(Elf32_Verdaux), records.size))
			name = d2c_string_at(table->strings, D2C_ELF_GET(object, records.data + aux,
									 Verdaux, vda_name));
		if (!name)
			return d2c_fail_at(err, ".gnu.version_d", at, "damaged: it has no name");
		if (!D2C_EXTEND(names, number + 1))
			return d2c_fail_memory(err);
		names->at[number] = number > VER_NDX_GLOBAL ? name : NULL;
	}
	return true;
}

static bool is_visible(const struct d2c_symtab *table, uint32_t index)
{
	const uint8_t *entry = table->entries + index * D2C_ELF_SIZE(table->object, Sym);
	uint64_t visibility = ELF64_ST_VISIBILITY(D2C_ELF_GET(table->object, entry, Sym, st_other));

	return visibility == STV_DEFAULT || visibility == STV_PROTECTED;
}

static bool add_visible(struct d2c_exports *exports, struct d2c_error *err)
{
	const struct d2c_symtab *table = &exports->table;
	struct d2c_bytes numbers = contents_of_type(table->object, SHT_GNU_versym);
	version_names versions = { 0 };
	bool ok = read_versions(table, &versions, err);

	for (uint32_t i = 1; ok && i < table->count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(table, i);
		unsigned word = i < numbers.size / 2 ? d2c_load16(numbers.data + 2 * (size_t)i,
								  table->object->big_endian)
						     : 0;
		unsigned number = word & ~(unsigned)OLD_VERSION;
		const char *version = number < versions.count ? versions.at[number] : NULL;
		struct d2c_export export = { symbol.name, version ? version : "",
					     word & OLD_VERSION, (uint16_t)number, i };

		/* A linker adds a symbol for the name of each version. */
		if (symbol.raw_section == SHN_UNDEF || symbol.binding == STB_LOCAL ||
		    !is_visible(table, i) || strcmp(export.name, export.version) == 0)
			continue;
		ok = D2C_PUSH(&exports->list, export) || d2c_fail_memory(err);
	}
	free((void *)versions.at);
	return ok;
}

static bool is_export_table(const struct d2c_section *section)
{
	return section && strcmp(section->name, "__ksymtab_strings") != 0 &&
	       (d2c_section_has_prefix(section, "__ksymtab") ||
		d2c_section_has_prefix(section, "___ksymtab"));
}

/* Each entry of the tables has a label, which a debug file keeps too. */
static bool add_labelled(struct d2c_exports *exports, struct d2c_error *err)
{
	for (uint32_t i = 1; i < exports->table.count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(&exports->table, i);
		const char *name = d2c_after_prefix(symbol.name, "__ksymtab_");

		if (name && symbol.type != STT_SECTION && is_export_table(symbol.section) &&
		    !add(exports, name, err))
			return false;
	}
	return true;
}

/* In a module only the entries' values are relocated against global symbols. */
static bool add_relocated(struct d2c_exports *exports, const struct d2c_section *section,
			  struct d2c_error *err)
{
	struct d2c_relocations records;

	if (!d2c_relocations_open(exports->table.object, section, &records, err))
		return false;
	for (size_t i = 0; i < records.count; i++) {
		uint32_t index = d2c_relocations_get(&records, i).symbol;
		struct d2c_symbol symbol = { 0 };

		if (index < exports->table.count)
			symbol = d2c_symtab_get(&exports->table, index);
		if (symbol.binding != STB_LOCAL && !add(exports, symbol.name, err))
			return false;
	}
	return true;
}

/*
 * An entry is a value, a name and perhaps a namespace: all addresses, or all 32-bit distances. So
 * in any layout a name is a field that leads into the strings, after one that does not.
 */
static bool add_linked(struct d2c_exports *exports, const struct d2c_section *section,
		       struct d2c_error *err)
{
	const struct d2c_object *object = exports->table.object;
	const struct d2c_section *strings = d2c_object_section(object, "__ksymtab_strings");
	struct d2c_bytes fields = d2c_section_stored_bytes(object, section);
	size_t before = exports->list.count;

	for (int relative = 0; strings && relative < 2 && exports->list.count == before;
	     relative++) {
		size_t size = relative ? sizeof(int32_t) : d2c_object_word_size(object);
		bool after_value = false;

		for (size_t at = 0; d2c_in_bounds(at, size, fields.size); at += size) {
			uint64_t field = d2c_load(fields.data + at, size, object->big_endian);
			uint64_t address =
				relative ? section->address + at + (uint64_t)(int32_t)field : field;
			const char *name = d2c_string_at(d2c_section_stored_bytes(object, strings),
							 address - strings->address);

			if (name && after_value && !add(exports, name, err))
				return false;
			after_value = !name;
		}
	}
	return true;
}

static bool add_unlabelled(struct d2c_exports *exports, struct d2c_error *err)
{
	const struct d2c_object *object = exports->table.object;

	for (uint32_t i = 1; i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];

		if (object->type != ET_REL) {
			if (is_export_table(section) && !add_linked(exports, section, err))
				return false;
		} else if (d2c_section_holds_relocations(section) &&
			   is_export_table(d2c_object_section_at(object, section->info)) &&
			   !add_relocated(exports, section, err)) {
			return false;
		}
	}
	return true;
}

static bool add_linux(struct d2c_exports *exports, struct d2c_error *err)
{
	if (!add_labelled(exports, err) || (!exports->list.count && !add_unlabelled(exports, err)))
		return false;
	sort(exports);
	for (uint32_t i = 1; i < exports->table.count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(&exports->table, i);
		const struct d2c_export *found;

		if (symbol.raw_section == SHN_UNDEF || symbol.type == STT_FILE)
			continue;
		found = d2c_exports_find(exports, symbol.name);
		if (found && (!found->index || symbol.binding != STB_LOCAL))
			exports->list.at[found - exports->list.at].index = i;
	}
	return true;
}

bool d2c_exports_read(const struct d2c_object *object, struct d2c_exports *exports,
		      struct d2c_error *err)
{
	bool is_linux = d2c_object_is_linux(object);
	uint32_t type = is_linux || object->type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM;

	*exports = (struct d2c_exports){ 0 };
	if (!d2c_symtab_open(object, d2c_object_section_of_type(object, type), &exports->table,
			     err))
		return false;
	if (is_linux)
		return add_linux(exports, err);
	if (!add_visible(exports, err))
		return false;
	sort(exports);
	return true;
}
