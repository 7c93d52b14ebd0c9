#include "symbols/index.h"

#include "support/hash.h"
#include "support/texts.h"
#include "symbols/kfuncs.h"

#include <stdlib.h>
#include <string.h>

struct d2c_stem d2c_stem_of(const char *name, bool is_function)
{
	return d2c_make_stem(name, strcspn(name, ".@"), is_function);
}

static enum d2c_symbol_role role_of_suffix(const char *suffix, size_t length)
{
	static const struct {
		const char *suffix;
		enum d2c_symbol_role role;
	} known[] = {
		{ "__part", D2C_ROLE_FRAGMENT },     { "__uniq", D2C_ROLE_RENAMED },
		{ "_omp_cpyfn", D2C_ROLE_FRAGMENT }, { "_omp_fn", D2C_ROLE_FRAGMENT },
		{ "cfi", D2C_ROLE_RENAMED },	     { "cfi_jt", D2C_ROLE_FRAGMENT },
		{ "cold", D2C_ROLE_FRAGMENT },	     { "llvm", D2C_ROLE_RENAMED },
		{ "localalias", D2C_ROLE_RENAMED },  { "lto_priv", D2C_ROLE_RENAMED },
		{ "part", D2C_ROLE_FRAGMENT },	     { "resolver", D2C_ROLE_FRAGMENT },
	};

	if (strspn(suffix, "0123456789") >= length)
		return D2C_ROLE_RENAMED;
	for (size_t i = 0; i < D2C_COUNT_OF(known); i++)
		if (d2c_spells(suffix, length, known[i].suffix))
			return known[i].role;
	/* isra, constprop, specialized, and whatever comes next. */
	return D2C_ROLE_CLONE;
}

enum d2c_symbol_role d2c_symbol_role(const struct d2c_stem *stem)
{
	const char *rest = stem->text + stem->length;
	enum d2c_symbol_role role = D2C_ROLE_RENAMED;

	/* "@@" marks the version that the bare name means. */
	if (!rest[0] || (rest[0] == '@' && rest[1] == '@'))
		return D2C_ROLE_PLAIN;
	while (stem->is_function && *rest == '.') {
		size_t length = strcspn(++rest, ".@");
		enum d2c_symbol_role next = role_of_suffix(rest, length);

		role = D2C_MAX(role, next);
		rest += length;
	}
	return role;
}

static uint32_t probe_families(const struct d2c_symbols *symbols, const struct d2c_stem *stem,
			       struct d2c_probe *probe)
{
	uint32_t id;

	*probe = d2c_table_probe(&symbols->families, stem->hash);
	while ((id = d2c_probe_next(probe))) {
		const struct d2c_symbol_entry *entry = &symbols->entries.at[id];
		const char *name = d2c_entry_name(symbols, entry);

		if (entry->is_function == stem->is_function &&
		    strncmp(name, stem->text, stem->length) == 0 &&
		    (!name[stem->length] || name[stem->length] == '.' || name[stem->length] == '@'))
			return id;
	}
	return 0;
}

uint32_t d2c_find_family(const struct d2c_symbols *symbols, const struct d2c_stem *stem)
{
	struct d2c_probe probe;

	return probe_families(symbols, stem, &probe);
}

static uint32_t hash_in_family(uint32_t family, uint64_t key)
{
	return d2c_hash_finish(d2c_hash_step(d2c_hash_step(0, family), key));
}

uint32_t d2c_find_at_address(const struct d2c_symbols *symbols, uint32_t family, uint64_t address)
{
	const struct d2c_symbol_entry *entries = symbols->entries.at;
	struct d2c_probe probe;
	uint32_t id;

	if (!family || entries[family].address == address)
		return family;
	probe = d2c_table_probe(&symbols->by_address, hash_in_family(family, address));
	while ((id = d2c_probe_next(&probe)))
		if (entries[id].family == family && entries[id].address == address)
			return id;
	return 0;
}

static uint32_t hash_of_file(uint32_t family, const char *file)
{
	return hash_in_family(family, d2c_hash_bytes(file, strlen(file)));
}

static uint32_t first_in_file(const struct d2c_symbols *symbols, uint32_t family, const char *file)
{
	const struct d2c_symbol_entry *entries = symbols->entries.at;
	struct d2c_probe probe;
	uint32_t id;

	if (!entries[family].has_namesakes)
		return strcmp(d2c_entry_file(symbols, &entries[family]), file) == 0 ? family : 0;
	probe = d2c_table_probe(&symbols->by_file, hash_of_file(family, file));
	while ((id = d2c_probe_next(&probe)))
		if (entries[id].family == family &&
		    strcmp(d2c_entry_file(symbols, &entries[id]), file) == 0)
			return id;
	return 0;
}

uint32_t d2c_find_in_file(const struct d2c_symbols *symbols, uint32_t family, const char *file)
{
	uint32_t id = first_in_file(symbols, family, file);
	const struct d2c_symbol_entry *entry = &symbols->entries.at[id];

	return entry->role == D2C_ROLE_PLAIN && !entry->shares_file ? id : 0;
}

static bool index_by_file(struct d2c_symbols *symbols)
{
	for (uint32_t id = 1; id < symbols->entries.count; id++) {
		const struct d2c_symbol_entry *entry = &symbols->entries.at[id];
		const char *file = d2c_entry_file(symbols, entry);
		uint32_t first;

		if (!entry->has_namesakes || entry->role != D2C_ROLE_PLAIN)
			continue;
		first = first_in_file(symbols, entry->family, file);
		if (first)
			symbols->entries.at[first].shares_file = true;
		else if (!d2c_table_add(&symbols->by_file, hash_of_file(entry->family, file), id))
			return false;
	}
	return true;
}

/* Room for the entry, and for a new family, has been reserved. */
static bool add_entry(struct d2c_symbols *symbols, const struct d2c_stem *stem,
		      struct d2c_symbol_entry *entry)
{
	struct d2c_probe probe;
	uint32_t family = probe_families(symbols, stem, &probe);
	uint32_t duplicate = d2c_find_at_address(symbols, family, entry->address);
	uint32_t id = duplicate ? duplicate : (uint32_t)symbols->entries.count++;
	struct d2c_symbol_entry *entries = symbols->entries.at;

	symbols->entry_of_symbol[entry->symbol] = id;
	entry->family = family ? family : id;
	entry->has_namesakes = duplicate ? entries[duplicate].has_namesakes : family != 0;
	if (!duplicate || entry->role < entries[duplicate].role)
		entries[id] = *entry;
	if (duplicate)
		return true;
	if (!family) {
		d2c_table_insert(&symbols->families, &probe, id);
		return true;
	}
	entries[family].has_namesakes = true;
	return d2c_table_add(&symbols->by_address, hash_in_family(family, entry->address), id);
}

struct batch {
	struct d2c_stem stems[D2C_LOOKUP_BATCH];
	struct d2c_symbol_entry entries[D2C_LOOKUP_BATCH];
	size_t count;
};

static bool add_batch(struct d2c_symbols *symbols, struct batch *batch)
{
	if (!d2c_table_reserve(&symbols->families, symbols->families.count + batch->count))
		return false;
	for (size_t i = 0; i < batch->count; i++)
		if (!add_entry(symbols, &batch->stems[i], &batch->entries[i]))
			return false;
	batch->count = 0;
	return true;
}

static bool queue_symbol(struct d2c_symbols *symbols, struct batch *batch,
			 const struct d2c_symbol *symbol, uint32_t index, uint32_t file)
{
	struct d2c_stem stem = d2c_stem_of(symbol->name, symbol->type == STT_FUNC);
	enum d2c_symbol_role role = d2c_symbol_role(&stem);
	bool is_local = symbol->binding == STB_LOCAL;

	if (!stem.length || role == D2C_ROLE_FRAGMENT)
		return true;
	d2c_table_prefetch(&symbols->families, stem.hash);
	d2c_prefetch(&symbols->entries.at[symbols->entries.count + batch->count]);
	batch->stems[batch->count] = stem;
	batch->entries[batch->count++] = (struct d2c_symbol_entry){
		.address = symbol->address,
		.symbol = index,
		.name = symbol->name_offset,
		.file = is_local ? file : 0,
		.role = (uint8_t)role,
		.is_function = stem.is_function,
		.is_local = is_local,
	};
	return batch->count < D2C_LOOKUP_BATCH || add_batch(symbols, batch);
}

/* The sanitizer's runtime is in the file, or the file calls it. */
static bool registers_red_zones(const struct d2c_symbol *symbol)
{
	return symbol->binding != STB_LOCAL && symbol->name[0] == '_' &&
	       d2c_after_prefix(symbol->name, "__asan_register_");
}

static uint32_t base_name_offset(const struct d2c_symbol *file)
{
	return *file->name ? file->name_offset + (uint32_t)(d2c_base_name(file->name) - file->name)
			   : 0;
}

/* Gives back the room of the symbols that got no entry. */
static void trim_entries(struct d2c_symbols *symbols)
{
	size_t count = symbols->entries.count;
	void *trimmed = reallocarray(symbols->entries.at, count, sizeof(*symbols->entries.at));

	if (trimmed) {
		symbols->entries.at = trimmed;
		symbols->entries.capacity = count;
	}
}

/* Also lists the symbols that lie in `id_section`, to save another pass over the table. */
static bool add_symbols(struct d2c_symbols *symbols, const struct d2c_section *id_section,
			d2c_symbol_list *id_symbols)
{
	size_t count = symbols->table.count;
	struct batch batch = { 0 };
	uint32_t file = 0;

	symbols->entry_of_symbol = calloc(count + 1, sizeof(*symbols->entry_of_symbol));
	/* Labels, files and undefined symbols start no family, and the table can still grow. */
	if (!symbols->entry_of_symbol || !D2C_RESERVE(&symbols->entries, count + 1) ||
	    !D2C_EXTEND(&symbols->entries, 1) ||
	    !d2c_table_reserve(&symbols->families, count / 4 * 3))
		return false;
	for (uint32_t index = 1; index < count; index++) {
		struct d2c_symbol symbol = d2c_symtab_get(&symbols->table, index);

		d2c_symtab_prefetch_name(&symbols->table, index + D2C_LOOKUP_BATCH);
		symbols->code_and_data_count += d2c_is_code_or_data(&symbol);
		symbols->has_red_zones |= registers_red_zones(&symbol);
		if (symbol.type == STT_FILE) {
			file = base_name_offset(&symbol);
			symbols->has_file_symbols = true;
		} else if (id_section && symbol.section == id_section) {
			if (!D2C_PUSH(id_symbols, symbol))
				return false;
		} else if (d2c_is_code_or_data(&symbol) && symbol.type != STT_GNU_IFUNC &&
			   !queue_symbol(symbols, &batch, &symbol, index, file)) {
			return false;
		}
	}
	if (!add_batch(symbols, &batch))
		return false;
	trim_entries(symbols);
	return index_by_file(symbols);
}

static bool mark_kfuncs(struct d2c_symbols *symbols, const d2c_kfunc_list *kfuncs)
{
	for (size_t i = 0; i < kfuncs->count; i++) {
		struct d2c_kfunc kfunc = kfuncs->at[i];
		size_t length = D2C_MIN(kfunc.length, strcspn(kfunc.name, ".@"));
		struct d2c_stem stem = d2c_make_stem(kfunc.name, length, true);
		uint32_t family = d2c_find_family(symbols, &stem);
		uint32_t *flags = d2c_map_slot(&symbols->kfuncs, family);

		if (!flags)
			return false;
		*flags |= kfunc.flags;
		symbols->entries.at[family].is_in_kfuncs = true;
	}
	return true;
}

static bool build(struct d2c_symbols *symbols, const struct d2c_object *debug_file,
		  struct d2c_error *err)
{
	/* Stripping drops local and STT_FILE symbols, which the debug file keeps. */
	const struct d2c_object *source =
		debug_file && d2c_object_section_of_type(debug_file, SHT_SYMTAB) ? debug_file
										 : symbols->object;
	d2c_symbol_list id_symbols = { 0 };
	d2c_kfunc_list kfuncs = { 0 };
	bool ok;

	if (!d2c_symtab_open(source, d2c_object_symbol_section(source), &symbols->table, err))
		return false;
	if (source != symbols->object && source->machine == EM_PPC64) {
		if (!d2c_symtab_open(symbols->object, d2c_object_symbol_section(symbols->object),
				     &symbols->own_table, err))
			return false;
		symbols->table.with_descriptors = &symbols->own_table;
	}
	ok = (add_symbols(symbols, d2c_object_section(source, D2C_BTF_IDS_SECTION), &id_symbols) ||
	      d2c_fail_memory(err)) &&
	     d2c_list_kfuncs(symbols->object, &id_symbols, &kfuncs, err) &&
	     (mark_kfuncs(symbols, &kfuncs) || d2c_fail_memory(err));
	free(id_symbols.at);
	free(kfuncs.at);
	d2c_symtab_release_pages(&symbols->table);
	return ok;
}

bool d2c_symbols_index(const struct d2c_object *object, const struct d2c_object *debug_file,
		       struct d2c_symbols **out, struct d2c_error *err)
{
	*out = calloc(1, sizeof(**out));
	if (!*out)
		return d2c_fail_memory(err);
	(*out)->object = object;
	if (build(*out, debug_file, err))
		return true;
	d2c_symbols_free(*out);
	*out = NULL;
	return false;
}

void d2c_symbols_free(struct d2c_symbols *symbols)
{
	if (!symbols)
		return;
	d2c_symtab_release_pages(&symbols->table);
	free(symbols->entries.at);
	free(symbols->entry_of_symbol);
	d2c_table_free(&symbols->families);
	d2c_table_free(&symbols->by_address);
	d2c_table_free(&symbols->by_file);
	d2c_map_free(&symbols->kfuncs);
	free(symbols->ties[0].at);
	free(symbols->ties[1].at);
	free(symbols->function_entries);
	free(symbols->variable_entries);
	free(symbols);
}

bool d2c_symbols_have_local_function(const struct d2c_symbols *symbols, const char *name)
{
	struct d2c_stem stem = d2c_stem_of(name, true);
	const struct d2c_symbol_entry *first =
		&symbols->entries.at[d2c_find_family(symbols, &stem)];

	return first->is_local || first->has_namesakes;
}
