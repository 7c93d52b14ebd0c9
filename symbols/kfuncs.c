/*
 * A symbol __BTF_ID__set8__SET covers pairs of 32-bit words: first a count and the set's flags,
 * then an id and flags for each member. A symbol __BTF_ID__func__NAME__NUMBER marks NAME's pair.
 */
#include "symbols/kfuncs.h"

#include "support/map.h"
#include "support/texts.h"

#include <string.h>

enum {
	PAIR_SIZE = 8,
	SET_OF_KFUNCS = 1 << 0,
	MARKED_FLAGS = D2C_KFUNC_FASTCALL | D2C_KFUNC_ARENA,
};

struct id_section {
	struct d2c_bytes bytes;
	bool big_endian;
	d2c_kfunc_list *kfuncs;
	struct d2c_map markers; /* by offset of a pair: the index of its function, plus 1 */
};

static uint64_t offset_of(const struct d2c_symbol *symbol)
{
	return symbol->address - symbol->section->address;
}

struct d2c_kfunc d2c_marked_function(const char *symbol_name)
{
	const char *name = d2c_after_prefix(symbol_name, "__BTF_ID__func__");
	const char *last = name ? strrchr(name, '_') : NULL;

	if (!last || last == name || last[-1] != '_')
		return (struct d2c_kfunc){ 0 };
	return (struct d2c_kfunc){ name, (size_t)(last - 1 - name), 0 };
}

static bool note_marker(struct id_section *ids, const struct d2c_symbol *symbol)
{
	struct d2c_kfunc function = d2c_marked_function(symbol->name);

	if (!function.name)
		return true;
	return D2C_PUSH(ids->kfuncs, function) &&
	       d2c_map_set(&ids->markers, offset_of(symbol), (uint32_t)ids->kfuncs->count);
}

static uint32_t word_at(const struct id_section *ids, uint64_t offset)
{
	return d2c_load32(ids->bytes.data + offset, ids->big_endian);
}

/*
 * resolve_btfids fills in the ids and sorts the pairs by them, but does not move the symbols.
 * After that, only the flags that all members have are certain.
 */
static void add_set(const struct id_section *ids, uint64_t start, uint64_t end)
{
	uint32_t in_all = MARKED_FLAGS, in_any = 0;
	bool is_sorted = false;

	for (uint64_t pair = start; pair + PAIR_SIZE <= end; pair += PAIR_SIZE) {
		is_sorted |= word_at(ids, pair) != 0;
		in_all &= word_at(ids, pair + 4);
		in_any |= word_at(ids, pair + 4) & MARKED_FLAGS;
	}
	for (uint64_t pair = start; pair + PAIR_SIZE <= end; pair += PAIR_SIZE) {
		uint32_t marker = d2c_map_get(&ids->markers, pair);
		uint32_t flags = word_at(ids, pair + 4) & MARKED_FLAGS;

		if (is_sorted)
			flags = in_all | (in_all != in_any ? D2C_KFUNC_FLAGS_LOST : 0);
		if (marker)
			ids->kfuncs->at[marker - 1].flags |= D2C_KFUNC | flags;
	}
}

static bool read_sets(struct id_section *ids, const d2c_symbol_list *id_symbols,
		      struct d2c_error *err)
{
	for (size_t i = 0; i < id_symbols->count; i++)
		if (!note_marker(ids, &id_symbols->at[i]))
			return d2c_fail_memory(err);
	for (size_t i = 0; i < id_symbols->count; i++) {
		const struct d2c_symbol *set = &id_symbols->at[i];
		uint64_t offset = offset_of(set);

		if (!d2c_after_prefix(set->name, "__BTF_ID__set8__") || set->size < PAIR_SIZE)
			continue;
		if (!d2c_in_bounds(offset, set->size, ids->bytes.size))
			return d2c_fail_at(err, D2C_BTF_IDS_SECTION, offset,
					   "%s runs past the end of the section", set->name);
		if (word_at(ids, offset + 4) & SET_OF_KFUNCS)
			add_set(ids, offset + PAIR_SIZE, offset + set->size);
	}
	return true;
}

bool d2c_list_kfuncs(const struct d2c_object *object, const d2c_symbol_list *id_symbols,
		     d2c_kfunc_list *kfuncs, struct d2c_error *err)
{
	const struct d2c_section *section = d2c_object_section(object, D2C_BTF_IDS_SECTION);
	struct id_section ids = { .big_endian = object->big_endian, .kfuncs = kfuncs };
	bool ok;

	/* A debug file has the section's symbols, but not its contents. */
	if (!section || section->type == SHT_NOBITS)
		return true;
	ok = d2c_object_section_bytes(object, section, &ids.bytes, err) &&
	     read_sets(&ids, id_symbols, err);
	d2c_map_free(&ids.markers);
	return ok;
}
