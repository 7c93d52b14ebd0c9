/*
 * Dropping sections from the table. Their indexes are held by section headers, groups and symbols.
 *
 * No symbol moves, so relocations, CTF's symbol sections and whatever else counts symbols stay
 * right: a symbol of a dropped section becomes an absolute one.
 */
#include "object/fields.h"
#include "object/state.h"
#include "object/write/edits.h"

enum {
	WORD = sizeof(Elf32_Word)
};

struct renumbering {
	struct d2c_edits *edits;
	uint32_t *to; /* by old index; 0 for a removed section */
};

static bool is_removed(const struct d2c_edits *edits, uint32_t index)
{
	return index < edits->sections.count && edits->sections.at[index].removed;
}

static uint32_t renumbered(const struct renumbering *renumbering, uint32_t index)
{
	return index < renumbering->edits->sections.count ? renumbering->to[index] : index;
}

static bool info_is_index(const struct d2c_section *header)
{
	return d2c_section_holds_relocations(header) || (header->flags & SHF_INFO_LINK);
}

/* A group is a word of flags, then its members. */
static bool has_only_removed_members(const struct d2c_edits *edits,
				     const struct d2c_planned_section *group)
{
	struct d2c_bytes words = d2c_planned_bytes(edits, group);

	for (size_t at = WORD; at + WORD <= words.size; at += WORD)
		if (!is_removed(edits, d2c_load32(words.data + at, edits->object->big_endian)))
			return false;
	return words.size > WORD;
}

static bool remove_dependents(struct d2c_edits *edits, struct d2c_error *err)
{
	for (size_t i = 1; i < edits->sections.count; i++) {
		struct d2c_planned_section *section = &edits->sections.at[i];

		if (d2c_section_holds_relocations(&section->header) && i != edits->names_index &&
		    !(section->header.flags & SHF_ALLOC) && is_removed(edits, section->header.info))
			section->removed = true;
	}
	for (size_t i = 1; i < edits->sections.count; i++) {
		struct d2c_planned_section *section = &edits->sections.at[i];

		if (section->header.type != SHT_GROUP || i == edits->names_index)
			continue;
		if (!d2c_object_charge(edits->object, section->header.size, err))
			return false;
		if (has_only_removed_members(edits, section))
			section->removed = true;
	}
	return true;
}

/* .dynsym is loaded and so cannot change: sections up to the last loaded one keep their indexes. */
static size_t first_movable_index(const struct d2c_edits *edits)
{
	if (!d2c_object_section_of_type(edits->object, SHT_DYNSYM))
		return 1;
	for (size_t i = edits->sections.count; i-- > 1;)
		if (edits->sections.at[i].header.flags & SHF_ALLOC)
			return i + 1;
	return 1;
}

static bool renumber_group(const struct renumbering *renumbering, struct d2c_planned_section *group)
{
	bool big_endian = renumbering->edits->object->big_endian;
	uint8_t *words = d2c_planned_copy(renumbering->edits, group, 0);
	size_t kept = D2C_MIN(group->header.size, WORD);

	if (!words)
		return false;
	for (size_t at = WORD; at + WORD <= group->header.size; at += WORD) {
		uint32_t member = renumbered(renumbering, d2c_load32(words + at, big_endian));

		if (member) {
			d2c_store32(words + kept, member, big_endian);
			kept += WORD;
		}
	}
	group->header.size = kept;
	return true;
}

/* `extended` is the symbol's word in the SHT_SYMTAB_SHNDX section, or NULL. */
static void renumber_symbol(const struct renumbering *renumbering, uint8_t *symbol,
			    uint8_t *extended)
{
	const struct d2c_object *object = renumbering->edits->object;
	uint32_t index = (uint32_t)D2C_ELF_GET(object, symbol, Sym, st_shndx);
	uint32_t binding = ELF64_ST_BIND(D2C_ELF_GET(object, symbol, Sym, st_info));
	bool fits;

	if (index == SHN_XINDEX && extended)
		index = d2c_load32(extended, object->big_endian);
	else if (index == SHN_UNDEF || index >= SHN_LORESERVE)
		return;
	index = renumbered(renumbering, index);
	fits = index < SHN_LORESERVE;
	if (extended)
		d2c_store32(extended, fits ? 0 : index, object->big_endian);
	if (index) {
		D2C_ELF_SET(object, symbol, Sym, st_shndx, fits ? index : SHN_XINDEX);
		return;
	}
	D2C_ELF_SET(object, symbol, Sym, st_shndx, SHN_ABS);
	if (ELF64_ST_TYPE(D2C_ELF_GET(object, symbol, Sym, st_info)) == STT_SECTION)
		D2C_ELF_SET(object, symbol, Sym, st_info, ELF64_ST_INFO(binding, STT_NOTYPE));
}

static bool renumber_symbols(const struct renumbering *renumbering,
			     struct d2c_planned_section *table)
{
	struct d2c_edits *edits = renumbering->edits;
	const struct d2c_object *object = edits->object;
	size_t size = D2C_ELF_SIZE(object, Sym), extended_count = 0;
	uint8_t *symbols = d2c_planned_copy(edits, table, 0), *extended = NULL;
	uint32_t extended_index =
		table->header.index < object->section_count
			? object->state->sections[table->header.index].extended_indexes
			: 0;

	if (!symbols)
		return false;
	if (extended_index) {
		extended = d2c_planned_copy(edits, &edits->sections.at[extended_index], 0);
		extended_count = edits->sections.at[extended_index].header.size / WORD;
		if (!extended)
			return false;
	}
	for (size_t i = 0; i < table->header.size / size; i++)
		renumber_symbol(renumbering, symbols + i * size,
				i < extended_count ? extended + i * WORD : NULL);
	return true;
}

static bool renumber_contents(const struct renumbering *renumbering, struct d2c_error *err)
{
	struct d2c_edits *edits = renumbering->edits;

	for (size_t i = 1; i < edits->sections.count; i++) {
		struct d2c_planned_section *section = &edits->sections.at[i];
		struct d2c_planned_section before = *section;
		uint32_t type = section->header.type;

		if (section->removed || (type != SHT_GROUP && type != SHT_SYMTAB))
			continue;
		if (section->header.flags & SHF_COMPRESSED)
			return d2c_fail(err, "%s is compressed, so no section can be removed",
					section->header.name);
		if (!d2c_object_charge(edits->object, section->header.size, err))
			return false;
		if (!(type == SHT_GROUP ? renumber_group(renumbering, section)
					: renumber_symbols(renumbering, section)))
			return d2c_fail_memory(err);
		/* What did not change need not move. */
		if (d2c_same_bytes(d2c_planned_bytes(edits, section),
				   d2c_planned_bytes(edits, &before)))
			*section = before;
	}
	return true;
}

static void renumber_headers(const struct renumbering *renumbering, size_t first_movable)
{
	struct d2c_edits *edits = renumbering->edits;
	size_t kept = 1;

	for (size_t i = 1; i < edits->sections.count; i++) {
		struct d2c_planned_section section = edits->sections.at[i];

		if (section.removed && i >= first_movable)
			continue;
		if (section.removed)
			section = (struct d2c_planned_section){ .header.name = "" };
		section.header.link = renumbered(renumbering, section.header.link);
		if (info_is_index(&section.header))
			section.header.info = renumbered(renumbering, section.header.info);
		section.header.index = (uint32_t)kept;
		edits->sections.at[kept++] = section;
	}
	edits->names_index = renumbered(renumbering, edits->names_index);
	edits->sections.count = kept;
}

static bool removes_any(const struct d2c_edits *edits)
{
	for (size_t i = 1; i < edits->sections.count; i++)
		if (edits->sections.at[i].removed)
			return true;
	return false;
}

bool d2c_edits_renumber(struct d2c_edits *edits, struct d2c_error *err)
{
	struct renumbering renumbering = { edits, NULL };
	size_t first_movable;

	if (!removes_any(edits))
		return true;
	if (!remove_dependents(edits, err))
		return false;
	first_movable = first_movable_index(edits);
	renumbering.to = d2c_arena_alloc(&edits->arena, edits->sections.count * sizeof(uint32_t));
	if (!renumbering.to)
		return d2c_fail_memory(err);
	for (uint32_t i = 0, next = 0; i < edits->sections.count; i++) {
		renumbering.to[i] = is_removed(edits, i) ? 0 : next;
		next += !is_removed(edits, i) || i < first_movable;
	}
	if (!renumber_contents(&renumbering, err))
		return false;
	renumber_headers(&renumbering, first_movable);
	return true;
}
