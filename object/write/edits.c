/* Adding, replacing and removing the sections of one image, in memory. */
#include "object/write/edits.h"

#include "object/derived.h"
#include "object/fields.h"

#include <stdlib.h>

/* The `name_offset` of a section whose name is not in the table of names yet. */
#define UNNAMED UINT32_MAX

enum {
	WORD = sizeof(Elf32_Word)
};

struct d2c_bytes d2c_planned_bytes(const struct d2c_edits *edits,
				   const struct d2c_planned_section *section)
{
	if (section->contents)
		return (struct d2c_bytes){ section->contents, section->header.size };
	return d2c_section_stored_bytes(edits->object, &section->header);
}

/* Gives the section contents of its own, `extra` bytes longer. NULL without memory. */
static uint8_t *copy_contents(struct d2c_edits *edits, struct d2c_planned_section *section,
			      size_t extra)
{
	struct d2c_bytes old = d2c_planned_bytes(edits, section);
	uint8_t *copy = d2c_arena_alloc(&edits->arena, old.size + extra);

	if (!copy)
		return NULL;
	memcpy(copy, old.data, old.size);
	section->contents = copy;
	section->header.size = old.size + extra;
	return copy;
}

static bool add_table_of_names(struct d2c_edits *edits)
{
	struct d2c_planned_section names = {
		.header = { .name = ".shstrtab",
			    .name_offset = UNNAMED,
			    .type = SHT_STRTAB,
			    .size = 1,
			    .alignment = 1 },
		.contents = (const uint8_t *)"",
	};

	for (size_t i = 0; i < edits->sections.count; i++)
		edits->sections.at[i].header.name_offset = 0;
	edits->names_index = names.header.index = (uint32_t)edits->sections.count;
	return D2C_PUSH(&edits->sections, names);
}

static bool begin(struct d2c_edits *edits, struct d2c_error *err)
{
	const struct d2c_object *object = edits->object;

	if (edits->sections.count)
		return true;
	if (!D2C_EXTEND(&edits->sections, D2C_MAX(object->section_count, 1)))
		return d2c_fail_memory(err);
	edits->sections.at[0].header.name = "";
	for (uint32_t i = 0; i < object->section_count; i++)
		edits->sections.at[i].header = object->sections[i];
	edits->names_index = object->state->names_index;
	return edits->names_index || add_table_of_names(edits) || d2c_fail_memory(err);
}

static bool is_live(const struct d2c_planned_section *section, const char *name)
{
	return !section->removed && strcmp(section->header.name, name) == 0;
}

static void mark_removed(struct d2c_edits *edits, struct d2c_planned_section *section)
{
	section->removed = true;
	edits->changed = true;
}

static bool check_changeable(const struct d2c_edits *edits,
			     const struct d2c_planned_section *section, struct d2c_error *err)
{
	const struct d2c_section *header = &section->header;

	if (header->index == edits->names_index)
		return d2c_fail(err, "%s names the sections, and cannot be changed", header->name);
	if (!section->contents && d2c_section_is_loaded(edits->object, header))
		return d2c_fail(err, "%s is loaded with the program, and cannot be changed",
				header->name);
	return true;
}

static bool remove_from(struct d2c_edits *edits, size_t first, const char *name,
			struct d2c_error *err)
{
	for (size_t i = first; i < edits->sections.count; i++) {
		if (!is_live(&edits->sections.at[i], name))
			continue;
		if (!check_changeable(edits, &edits->sections.at[i], err))
			return false;
		mark_removed(edits, &edits->sections.at[i]);
	}
	return true;
}

static struct d2c_planned_section *find_or_add(struct d2c_edits *edits, const char *name)
{
	struct d2c_planned_section added = { .header = { .index = (uint32_t)edits->sections.count,
							 .name_offset = UNNAMED } };

	for (size_t i = 1; i < edits->sections.count; i++)
		if (is_live(&edits->sections.at[i], name))
			return &edits->sections.at[i];
	added.header.name = d2c_arena_copy_text(&edits->arena, name, strlen(name));
	if (!added.header.name || !D2C_PUSH(&edits->sections, added))
		return NULL;
	return &edits->sections.at[added.header.index];
}

/* They were meant for the old contents. */
static void remove_relocations_of(struct d2c_edits *edits, uint32_t index)
{
	const struct d2c_section_state *states = edits->object->state->sections;

	if (index >= edits->object->section_count)
		return;
	for (uint32_t i = states[index].relocations; i; i = states[i].next_relocations)
		if (!(edits->sections.at[i].header.flags & SHF_ALLOC) && i != edits->names_index)
			mark_removed(edits, &edits->sections.at[i]);
}

bool d2c_edits_put(struct d2c_edits *edits, const struct d2c_new_section *section, uint32_t *index,
		   struct d2c_error *err)
{
	struct d2c_planned_section *planned;
	struct d2c_section *header;
	uint8_t *contents;

	if (!begin(edits, err))
		return false;
	planned = find_or_add(edits, section->name);
	contents = d2c_arena_alloc(&edits->arena, section->contents.size);
	if (!planned || !contents)
		return d2c_fail_memory(err);
	header = &planned->header;
	if (!check_changeable(edits, planned, err) ||
	    !remove_from(edits, header->index + 1, section->name, err))
		return false;
	remove_relocations_of(edits, header->index);
	if (section->contents.size)
		memcpy(contents, section->contents.data, section->contents.size);
	planned->contents = contents;
	header->size = section->contents.size;
	header->type = section->type;
	header->flags = section->flags | (header->flags & (SHF_ALLOC | SHF_GROUP));
	header->link = section->link;
	header->info = section->info;
	header->alignment = section->alignment;
	header->entry_size = section->entry_size;
	edits->changed = true;
	if (index)
		*index = header->index;
	return true;
}

bool d2c_edits_amend(struct d2c_edits *edits, const struct d2c_section *header,
		     struct d2c_bytes contents, struct d2c_error *err)
{
	struct d2c_planned_section *planned;
	struct d2c_section amended = *header;
	uint8_t *copy;

	if (!begin(edits, err))
		return false;
	amended.name = d2c_arena_copy_text(&edits->arena, header->name, strlen(header->name));
	copy = d2c_arena_alloc(&edits->arena, contents.size);
	if (!amended.name || !copy || !D2C_EXTEND(&edits->sections, (size_t)header->index + 1))
		return d2c_fail_memory(err);
	planned = &edits->sections.at[header->index];
	amended.name_offset = planned->header.name && is_live(planned, header->name)
				      ? planned->header.name_offset
				      : UNNAMED;
	if (contents.data) {
		planned->contents = memcpy(copy, contents.data, contents.size);
		amended.size = contents.size;
		edits->repack = true;
	}
	planned->header = amended;
	edits->changed = true;
	return true;
}

bool d2c_edits_remove(struct d2c_edits *edits, const char *name, struct d2c_error *err)
{
	return begin(edits, err) && remove_from(edits, 1, name, err);
}

/* gcc's link-time optimiser cannot do without its own DWARF. */
static bool is_debug_only(const struct d2c_section *section)
{
	return !(section->flags & SHF_ALLOC) &&
	       !d2c_section_has_prefix(section, ".gnu.debuglto_") &&
	       (d2c_section_is_dwarf(section) || d2c_section_has_prefix(section, ".stab") ||
		strcmp(section->name, ".gdb_index") == 0 ||
		strcmp(section->name, ".gnu_debugaltlink") == 0);
}

bool d2c_edits_remove_debug(struct d2c_edits *edits, struct d2c_error *err)
{
	if (!begin(edits, err))
		return false;
	for (size_t i = 1; i < edits->sections.count; i++) {
		if (i != edits->names_index && is_debug_only(&edits->sections.at[i].header)) {
			mark_removed(edits, &edits->sections.at[i]);
			edits->repack = true;
		}
	}
	return true;
}

/*
 * Dropping sections from the table. Their indexes are held by section headers, groups and symbols.
 *
 * No symbol moves, so relocations, CTF's symbol sections and whatever else counts symbols stay
 * right: a symbol of a dropped section becomes an absolute one.
 */

static bool is_removed(const struct d2c_edits *edits, uint32_t index)
{
	return index < edits->sections.count && edits->sections.at[index].removed;
}

static uint32_t renumbered(const struct d2c_edits *edits, uint32_t index)
{
	return index < edits->sections.count ? edits->sections.at[index].new_index : index;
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

static bool renumber_group(struct d2c_edits *edits, struct d2c_planned_section *group)
{
	bool big_endian = edits->object->big_endian;
	uint8_t *words = copy_contents(edits, group, 0);
	size_t kept = D2C_MIN(group->header.size, WORD);

	if (!words)
		return false;
	for (size_t at = WORD; at + WORD <= group->header.size; at += WORD) {
		uint32_t member = renumbered(edits, d2c_load32(words + at, big_endian));

		if (member) {
			d2c_store32(words + kept, member, big_endian);
			kept += WORD;
		}
	}
	group->header.size = kept;
	return true;
}

/* `extended` is the symbol's word in the SHT_SYMTAB_SHNDX section, or NULL. */
static void renumber_symbol(const struct d2c_edits *edits, uint8_t *symbol, uint8_t *extended)
{
	const struct d2c_object *object = edits->object;
	uint32_t index = (uint32_t)D2C_ELF_GET(object, symbol, Sym, st_shndx);
	uint32_t binding = ELF64_ST_BIND(D2C_ELF_GET(object, symbol, Sym, st_info));
	bool fits;

	if (index == SHN_XINDEX && extended)
		index = d2c_load32(extended, object->big_endian);
	else if (index == SHN_UNDEF || index >= SHN_LORESERVE)
		return;
	index = renumbered(edits, index);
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

static bool renumber_symbols(struct d2c_edits *edits, struct d2c_planned_section *table)
{
	const struct d2c_object *object = edits->object;
	size_t size = D2C_ELF_SIZE(object, Sym), extended_count = 0;
	uint8_t *symbols = copy_contents(edits, table, 0), *extended = NULL;
	uint32_t extended_index =
		table->header.index < object->section_count
			? object->state->sections[table->header.index].extended_indexes
			: 0;

	if (!symbols)
		return false;
	if (extended_index) {
		extended = copy_contents(edits, &edits->sections.at[extended_index], 0);
		extended_count = edits->sections.at[extended_index].header.size / WORD;
		if (!extended)
			return false;
	}
	for (size_t i = 0; i < table->header.size / size; i++)
		renumber_symbol(edits, symbols + i * size,
				i < extended_count ? extended + i * WORD : NULL);
	return true;
}

static bool renumber_contents(struct d2c_edits *edits, struct d2c_error *err)
{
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
		if (!(type == SHT_GROUP ? renumber_group(edits, section)
					: renumber_symbols(edits, section)))
			return d2c_fail_memory(err);
		/* What did not change need not move. */
		if (d2c_same_bytes(d2c_planned_bytes(edits, section),
				   d2c_planned_bytes(edits, &before)))
			*section = before;
	}
	return true;
}

static void renumber_headers(struct d2c_edits *edits, size_t first_movable)
{
	size_t kept = 1;

	for (size_t i = 1; i < edits->sections.count; i++) {
		struct d2c_section *header = &edits->sections.at[i].header;

		header->link = renumbered(edits, header->link);
		if (d2c_section_holds_relocations(header) || (header->flags & SHF_INFO_LINK))
			header->info = renumbered(edits, header->info);
	}
	edits->names_index = renumbered(edits, edits->names_index);
	for (size_t i = 1; i < edits->sections.count; i++) {
		struct d2c_planned_section section = edits->sections.at[i];

		if (section.removed && i >= first_movable)
			continue;
		if (section.removed)
			section = (struct d2c_planned_section){ .header.name = "" };
		section.header.index = (uint32_t)kept;
		edits->sections.at[kept++] = section;
	}
	edits->sections.count = kept;
}

static bool removes_any(const struct d2c_edits *edits)
{
	for (size_t i = 1; i < edits->sections.count; i++)
		if (edits->sections.at[i].removed)
			return true;
	return false;
}

static bool drop_removed(struct d2c_edits *edits, struct d2c_error *err)
{
	size_t first_movable;

	if (!removes_any(edits))
		return true;
	if (!remove_dependents(edits, err))
		return false;
	first_movable = first_movable_index(edits);
	for (uint32_t i = 0, next = 0; i < edits->sections.count; i++) {
		edits->sections.at[i].new_index = is_removed(edits, i) ? 0 : next;
		next += !is_removed(edits, i) || i < first_movable;
	}
	if (!renumber_contents(edits, err))
		return false;
	renumber_headers(edits, first_movable);
	return true;
}

/* A name that is there already is used again, so that adding and removing does not add up. */
static bool name_section(struct d2c_edits *edits, struct d2c_section *header, struct d2c_error *err)
{
	struct d2c_planned_section *table = &edits->sections.at[edits->names_index];
	struct d2c_bytes names = d2c_planned_bytes(edits, table);
	size_t size = strlen(header->name) + 1;
	const uint8_t *found = memmem(names.data, names.size, header->name, size);
	size_t gap = !names.size || names.data[names.size - 1];
	uint8_t *grown;

	if (names.size >= UNNAMED - 1 || (table->header.flags & SHF_COMPRESSED))
		return d2c_fail(err, "its table of section names cannot be added to");
	if (found) {
		header->name_offset = (uint32_t)(found - names.data);
		return true;
	}
	grown = copy_contents(edits, table, gap + size);
	if (!grown)
		return d2c_fail_memory(err);
	grown[names.size] = '\0';
	memcpy(grown + names.size + gap, header->name, size);
	header->name_offset = (uint32_t)(names.size + gap);
	return true;
}

bool d2c_edits_finish(struct d2c_edits *edits, struct d2c_error *err)
{
	if (!drop_removed(edits, err))
		return false;
	for (size_t i = 1; i < edits->sections.count; i++) {
		struct d2c_section *header = &edits->sections.at[i].header;

		if (header->name_offset == UNNAMED && !name_section(edits, header, err))
			return false;
	}
	return true;
}

void d2c_edits_free(struct d2c_edits *edits)
{
	free(edits->sections.at);
	d2c_arena_free(&edits->arena);
}
