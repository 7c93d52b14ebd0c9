#include "inspect/diff/symbols.h"

#include "converter/load/by_symbol.h"
#include "inspect/catalog.h"
#include "symbols/abi_check.h"

#include <stdio.h>
#include <stdlib.h>

/* An export's record is named by its position, since a format may not keep its name. */
#define EXPORT_PREFIX "__dwarf2ctf_export_"
/* In place of a record or a symbol, where several would do. */
#define DISPUTED UINT32_MAX

struct claim {
	d2c_id record; /* the global one of that name */
	uint32_t global_symbols;
	bool has_records;
};

/* A file's symbols with their types, by name and by place. */
struct index {
	const struct d2c_graph *graph;
	struct d2c_symtab table;
	d2c_id *by_symbol;
	struct claim *claims; /* by name, for as many as the pool had at first */
	d2c_name name_count;
	struct d2c_map places; /* by place_of(): a symbol that has a type */
	bool states_linkage[D2C_KIND_COUNT];
};

static uint64_t place_of(const struct d2c_symbol *symbol)
{
	return symbol->address << 4 | symbol->type;
}

static struct claim *claim_of(const struct index *index, const char *name, size_t length)
{
	d2c_name found = d2c_names_find(index->graph->names, name, length);

	return &index->claims[found < index->name_count ? found : 0];
}

static d2c_id type_of_claim(const struct index *index, const struct claim *claim)
{
	return claim->record == DISPUTED ? 0 : d2c_graph_type(index->graph, claim->record)->ref;
}

static void claim_records(struct index *index, d2c_id first_own)
{
	for (d2c_id id = first_own; id < d2c_graph_end(index->graph); id++) {
		const struct d2c_type *type = d2c_graph_type(index->graph, id);

		index->states_linkage[type->kind] |= type->detail != D2C_STATIC;
	}
	for (d2c_id id = first_own; id < d2c_graph_end(index->graph); id++) {
		const struct d2c_type *type = d2c_graph_type(index->graph, id);
		struct claim *claim = &index->claims[type->name];

		if (!d2c_is_symbol(type->kind) || !type->name)
			continue;
		claim->has_records = true;
		if (type->detail == D2C_GLOBAL || !index->states_linkage[type->kind])
			claim->record = claim->record ? DISPUTED : id;
	}
}

static bool claim_places(struct index *index)
{
	for (uint32_t i = 1; i < index->table.count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(&index->table, i);

		if (d2c_is_function_or_variable(&symbol) && symbol.binding != STB_LOCAL)
			claim_of(index, symbol.name, strlen(symbol.name))->global_symbols++;
	}
	for (uint32_t i = 1; i < index->table.count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(&index->table, i);
		d2c_id *type = &index->by_symbol[i];
		uint32_t *holder;

		if (!d2c_is_function_or_variable(&symbol))
			continue;
		if (!*type && symbol.binding != STB_LOCAL) {
			const struct claim *claim =
				claim_of(index, symbol.name, strlen(symbol.name));

			*type = claim->global_symbols == 1 ? type_of_claim(index, claim) : 0;
		}
		if (!*type)
			continue;
		holder = d2c_map_slot(&index->places, place_of(&symbol));
		if (!holder)
			return false;
		if (!*holder)
			*holder = i;
		else if (*holder != DISPUTED &&
			 !d2c_types_agree(index->graph, index->by_symbol[*holder], *type))
			*holder = DISPUTED;
	}
	return true;
}

/* `index` is zeroed; the caller closes it, even on failure. */
static bool open_index(struct index *index, const struct d2c_types *types, struct d2c_error *err)
{
	index->graph = types->graph;
	index->name_count = d2c_names_end(types->graph->names);
	index->claims = calloc(index->name_count, sizeof(*index->claims));
	if (!index->claims)
		return d2c_fail_memory(err);
	claim_records(index, types->first_own);
	/* A file without types has nothing to ask. */
	return !types->object || d2c_graph_end(types->graph) == 1 ||
	       (d2c_symtab_open(types->object, d2c_object_symbol_section(types->object),
				&index->table, err) &&
		d2c_types_by_symbol(types, &index->by_symbol, err) &&
		(claim_places(index) || d2c_fail_memory(err)));
}

static void close_index(struct index *index)
{
	free(index->by_symbol);
	free(index->claims);
	d2c_map_free(&index->places);
}

/* `table` is any symbol table of the file. */
static d2c_id type_of_symbol(const struct index *index, const struct d2c_symtab *table, uint32_t at)
{
	struct d2c_symbol symbol = d2c_symtab_get(table, at);
	uint32_t holder = d2c_map_get(&index->places, place_of(&symbol));

	if (table->section == index->table.section && index->by_symbol[at])
		return index->by_symbol[at];
	if (!holder || holder == DISPUTED ||
	    (symbol.type != STT_FUNC && symbol.size != d2c_symtab_get(&index->table, holder).size))
		return 0;
	return index->by_symbol[holder];
}

static struct d2c_type record_for(const struct d2c_graph *graph, const char *name, d2c_id type)
{
	bool is_function = d2c_graph_type(graph, type)->kind == D2C_PROTO;

	return (struct d2c_type){ .kind = is_function ? D2C_FUNC : D2C_VAR,
				  .name = d2c_names_add(graph->names, name),
				  .ref = type };
}

/* A global symbol that has no record, on each side. */
struct alias {
	d2c_id types[2];
	bool is_listed[2];
};

struct aliases {
	struct d2c_names names;
	D2C_ARRAY(struct alias) by_name;
};

/* A plain name means the default version, which .symtab spells name@@VERSION. */
static bool list_alias(struct aliases *aliases, const struct index *index, unsigned s, uint32_t at,
		       struct d2c_error *err)
{
	struct d2c_symbol symbol = d2c_symtab_get(&index->table, at);
	struct alias *alias;
	size_t length;
	d2c_name name;
	d2c_id type;

	if (symbol.raw_section == SHN_UNDEF || symbol.binding == STB_LOCAL)
		return true;
	length = d2c_unversioned_length(symbol.name);
	if (!length || (symbol.name[length] && symbol.name[length + 1] != '@') ||
	    claim_of(index, symbol.name, length)->has_records)
		return true;
	name = d2c_names_add_bytes(&aliases->names, symbol.name, length);
	if (!name || !D2C_EXTEND(&aliases->by_name, name + 1))
		return d2c_fail_memory(err);
	alias = &aliases->by_name.at[name];
	type = type_of_symbol(index, &index->table, at);
	alias->types[s] = !alias->is_listed[s] || alias->types[s] == type ? type : 0;
	alias->is_listed[s] = true;
	return true;
}

static bool list_aliases(struct aliases *aliases, const struct index *index, unsigned s,
			 struct d2c_error *err)
{
	struct d2c_exports exports;
	bool ok = true;

	if (!index->table.section || index->table.section->type != SHT_DYNSYM) {
		for (uint32_t i = 1; ok && i < index->table.count; i++)
			ok = list_alias(aliases, index, s, i, err);
		return ok;
	}
	ok = d2c_exports_read(index->table.object, &exports, err);
	for (size_t i = 0; ok && i < exports.list.count; i++)
		if (!exports.list.at[i].is_old_version)
			ok = list_alias(aliases, index, s, exports.list.at[i].index, err);
	free(exports.list.at);
	return ok;
}

/* Whether side `s` gives the name a type too, or surely lacks it. */
static bool can_answer(const struct index indexes[2], unsigned s, const struct alias *alias,
		       const char *name)
{
	const struct d2c_section *table = indexes[s].table.section;

	if (alias->is_listed[s])
		return alias->types[s];
	return claim_of(&indexes[s], name, strlen(name))->has_records ||
	       (table &&
		(table->type == SHT_SYMTAB || table->type == indexes[!s].table.section->type));
}

bool d2c_add_aliases(const struct d2c_types *const types[2], struct d2c_error *err)
{
	struct index indexes[2] = { 0 };
	struct aliases aliases = { 0 };
	bool ok = true;

	d2c_names_init(&aliases.names, NULL);
	for (unsigned s = 0; ok && s < 2; s++)
		ok = open_index(&indexes[s], types[s], err) &&
		     list_aliases(&aliases, &indexes[s], s, err);
	for (d2c_name name = 1; ok && name < aliases.by_name.count; name++) {
		const struct alias *alias = &aliases.by_name.at[name];
		const char *text = d2c_names_text(&aliases.names, name);

		for (unsigned s = 0; s < 2; s++) {
			struct d2c_type record;

			if (!alias->types[s] || !can_answer(indexes, !s, alias, text))
				continue;
			record = record_for(types[s]->graph, text, alias->types[s]);
			record.detail =
				indexes[s].states_linkage[record.kind] ? D2C_GLOBAL : D2C_STATIC;
			d2c_graph_add(types[s]->graph, &record, NULL);
		}
	}
	for (unsigned s = 0; s < 2; s++) {
		ok = ok && d2c_graph_ok(types[s]->graph, err);
		close_index(&indexes[s]);
	}
	d2c_names_free(&aliases.names);
	free(aliases.by_name.at);
	return ok;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct d2c_export *)a)->name, ((const struct d2c_export *)b)->name);
}

static bool export_records(const struct index *index, bool takes_static,
			   struct d2c_exports *exports, struct d2c_error *err)
{
	if (!takes_static && !index->states_linkage[D2C_FUNC])
		return true;
	for (d2c_name name = 1; name < index->name_count; name++) {
		struct d2c_export export = { d2c_graph_text(index->graph, name), .version = "" };

		if (index->claims[name].record && !D2C_PUSH(&exports->list, export))
			return d2c_fail_memory(err);
	}
	if (exports->list.count)
		qsort(exports->list.at, exports->list.count, sizeof(*exports->list.at),
		      compare_names);
	return true;
}

static d2c_id type_of_export(const struct index *index, const struct d2c_exports *exports,
			     size_t position)
{
	const struct d2c_export *export = &exports->list.at[position];
	d2c_id type = export->index ? type_of_symbol(index, &exports->table, export->index) : 0;

	/* A name does not say which version it is. */
	if (type || (position && compare_names(export - 1, export) == 0) ||
	    (position + 1 < exports->list.count && compare_names(export + 1, export) == 0))
		return type;
	return type_of_claim(index, claim_of(index, export->name, strlen(export->name)));
}

bool d2c_interface_read(const struct d2c_types *types, bool from_records, bool takes_static,
			struct d2c_interface *interface, struct d2c_error *err)
{
	struct d2c_exports *exports = &interface->exports;
	struct index index = { 0 };
	bool ok = open_index(&index, types, err) &&
		  (from_records ? export_records(&index, takes_static, exports, err)
				: d2c_exports_read(types->object, exports, err));

	interface->types = calloc(exports->list.count + 1, sizeof(*interface->types));
	ok = ok && (interface->types || d2c_fail_memory(err));
	for (size_t i = 0; ok && i < exports->list.count; i++)
		interface->types[i] = type_of_export(&index, exports, i);
	close_index(&index);
	for (size_t i = 0; ok && i < exports->list.count; i++) {
		char name[sizeof(EXPORT_PREFIX) + 20];
		struct d2c_type record;

		if (!interface->types[i])
			continue;
		snprintf(name, sizeof(name), EXPORT_PREFIX "%zu", i);
		record = record_for(types->graph, name, interface->types[i]);
		d2c_graph_add(types->graph, &record, NULL);
	}
	return ok && d2c_graph_ok(types->graph, err);
}

void d2c_interface_follow(struct d2c_interface *interface, const struct d2c_graph *graph)
{
	memset(interface->types, 0, interface->exports.list.count * sizeof(*interface->types));
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);
		const char *number =
			d2c_is_symbol(type->kind)
				? d2c_after_prefix(d2c_type_name(graph, id), EXPORT_PREFIX)
				: NULL;
		size_t position = number ? strtoul(number, NULL, 10) : SIZE_MAX;

		if (position < interface->exports.list.count)
			interface->types[position] = type->ref;
	}
}

void d2c_interface_free(struct d2c_interface *interface)
{
	free(interface->exports.list.at);
	free(interface->types);
}
