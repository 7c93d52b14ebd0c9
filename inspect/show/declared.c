#include "inspect/show/declared.h"

#include "btf/identifiers.h"
#include "dwarf/declarations/declarations.h"
#include "inspect/text.h"

#include <stdlib.h>

enum {
	/* So many are kept for one key, which keeps the time linear. */
	MAX_NAMESAKES = 256,
};

struct matcher {
	struct d2c_declared *declared;
	struct d2c_graph *graph;
	struct d2c_names keys;
	d2c_id_list first_by_key;
	struct d2c_buffer text;
};

/* A container may have its names in BTF's spelling, so a key has every name in that. */
static void put_name(struct d2c_buffer *key, const char *name)
{
	char identifier[D2C_BTF_IDENTIFIER_ROOM];

	d2c_put_bytes(key, identifier, d2c_btf_spell_identifier(name, strlen(name), identifier));
	d2c_put_bytes(key, " ", 1);
}

static void start_key(struct matcher *m, unsigned kind, const char *name, uint64_t size)
{
	m->text.size = 0;
	d2c_put_uint(&m->text, 1, kind);
	d2c_put_uint(&m->text, 8, d2c_is_declarable(kind) ? size : 0);
	put_name(&m->text, name);
}

static void put_item_name(struct matcher *m, const char *name)
{
	put_name(&m->text, d2c_after_prefix(name, "_base") ? "_base" : name);
}

static bool list_record(struct matcher *m, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(m->graph, id);
	const struct d2c_item *items = d2c_graph_items(m->graph, id);
	d2c_name key;

	if (!d2c_is_declarable(type->kind) && !d2c_is_symbol(type->kind) &&
	    type->kind != D2C_TYPEDEF)
		return true;
	start_key(m, type->kind, d2c_type_name(m->graph, id), type->size);
	for (uint32_t i = 0; i < type->item_count; i++)
		put_item_name(m, d2c_graph_text(m->graph, items[i].name));
	if (m->text.failed)
		return false;
	key = d2c_names_add_bytes(&m->keys, (const char *)m->text.data, m->text.size);
	if (!key || !D2C_EXTEND(&m->first_by_key, key + 1))
		return false;
	m->declared->records[id].next_with_key = m->first_by_key.at[key];
	m->first_by_key.at[key] = id;
	return true;
}

static void raise_alignment(uint32_t *known, uint64_t stated)
{
	if (stated <= D2C_MAX_ALIGNMENT && !(stated & (stated - 1)))
		*known = D2C_MAX(*known, (uint32_t)stated);
}

/* Drops each `.`, and each `..` with the step before it, since units spell one file in many ways.
 */
static void put_steps(struct d2c_buffer *path, const char *steps)
{
	if (*steps == '/') {
		path->size = 0;
		d2c_put_text(path, "/");
	}
	for (size_t length; *(steps += strspn(steps, "/")); steps += length) {
		const char *text = d2c_buffer_text(path), *last = d2c_base_name(text);

		length = strcspn(steps, "/");
		if (d2c_spells(steps, length, "..") && *last && strcmp(last, "..") != 0)
			path->size = (size_t)(last - text) - (last > text + 1);
		else if (!d2c_spells(steps, length, "."))
			d2c_put_format(path, "%s%.*s", *last ? "/" : "", (int)length, steps);
	}
}

/* The pool's copy; NULL without memory. */
static const char *path_of(struct matcher *m, const struct d2c_declared_entry *found)
{
	d2c_name path;

	m->text.size = 0;
	put_steps(&m->text, found->compilation_directory);
	put_steps(&m->text, found->file.directory);
	put_steps(&m->text, found->file.name);
	path = d2c_names_add(&m->declared->paths, d2c_buffer_text(&m->text));
	return m->text.failed || m->declared->paths.failed
		       ? NULL
		       : d2c_names_text(&m->declared->paths, path);
}

static bool add_place(struct d2c_declared *declared, d2c_id id, struct d2c_source_place place)
{
	uint32_t *link = &declared->records[id].first_place;

	if (!D2C_RESERVE(&declared->places, declared->places.count + 1))
		return false;
	for (unsigned n = 0; *link; link = &declared->places.at[*link - 1].next) {
		const struct d2c_source_place *known = &declared->places.at[*link - 1];

		if ((known->file == place.file && known->line == place.line) ||
		    ++n == MAX_NAMESAKES)
			return true;
	}
	declared->places.at[declared->places.count++] = place;
	*link = (uint32_t)declared->places.count;
	return true;
}

static bool apply(struct matcher *m, d2c_id id, const struct d2c_declared_entry *found)
{
	struct d2c_declared *declared = m->declared;
	struct d2c_type *type = &m->graph->types.at[id - m->graph->first];
	struct d2c_source_place place = { .line = found->line };

	declared->records[id].is_found = true;
	raise_alignment(&declared->records[id].alignment, found->alignment);
	for (size_t i = 0; i < found->item_count; i++)
		raise_alignment(&declared->item_alignments[type->first_item + i],
				found->items[i].alignment);
	type->flags |= found->has_virtual_base ? D2C_PARTIAL : 0;
	if (!declared->records[id].wants_places || !*found->file.name)
		return true;
	place.file = path_of(m, found);
	return place.file && add_place(declared, id, place);
}

static d2c_id first_match(struct matcher *m, const struct d2c_declared_entry *found,
			  const char *name)
{
	d2c_name key;

	start_key(m, found->kind, name, found->size);
	for (size_t i = 0; i < found->item_count; i++)
		put_item_name(m, found->items[i].name);
	key = m->text.failed ? 0
			     : d2c_names_find(&m->keys, (const char *)m->text.data, m->text.size);
	return key ? m->first_by_key.at[key] : 0;
}

static bool match(void *context, const struct d2c_declared_entry *found)
{
	struct matcher *m = context;
	d2c_id id = first_match(m, found, found->name);

	/* A symbol that asm() has renamed may be stored under its name in the source. */
	if (!id && d2c_is_symbol(found->kind) && !d2c_after_prefix(found->name, "_Z") &&
	    strcmp(found->name, found->plain_name) != 0)
		id = first_match(m, found, found->plain_name);
	for (unsigned n = 0; id && n < MAX_NAMESAKES;
	     id = m->declared->records[id].next_with_key, n++)
		if (!apply(m, id, found))
			return false;
	return !m->text.failed;
}

static bool match_all(struct matcher *m, struct d2c_object *object,
		      const struct d2c_scan_options *options, struct d2c_error *err)
{
	for (d2c_id id = 1; id < d2c_graph_end(m->graph); id++)
		if (!list_record(m, id))
			return d2c_fail_memory(err);
	return d2c_visit_declarations(object, options, match, m, err);
}

static bool make_records(struct d2c_declared *declared, const struct d2c_graph *graph,
			 const d2c_id_list *to_place, struct d2c_error *err)
{
	declared->records = calloc(d2c_graph_end(graph), sizeof(*declared->records));
	declared->item_alignments =
		calloc(graph->items.count + 1, sizeof(*declared->item_alignments));
	if (!declared->records || !declared->item_alignments)
		return d2c_fail_memory(err);
	for (size_t i = 0; i < to_place->count; i++)
		declared->records[to_place->at[i]].wants_places = true;
	return true;
}

bool d2c_declared_read(struct d2c_declared *declared, const struct d2c_types *types,
		       const d2c_id_list *to_place, const struct d2c_load_options *options,
		       struct d2c_error *err)
{
	struct matcher m = { .declared = declared, .graph = types->graph };
	struct d2c_dwarf_types dwarf;
	bool ok;

	d2c_names_init(&declared->paths, NULL);
	d2c_names_init(&m.keys, NULL);
	ok = d2c_dwarf_types_open(&dwarf, types->object, options->debug_file, &options->scan,
				  err) &&
	     make_records(declared, types->graph, to_place, err) &&
	     match_all(&m, dwarf.debug_file ? dwarf.debug_file : dwarf.object, &options->scan, err);
	d2c_dwarf_types_free(&dwarf);
	d2c_names_free(&m.keys);
	free(m.first_by_key.at);
	d2c_buffer_free(&m.text);
	return ok;
}

void d2c_declared_free(struct d2c_declared *declared)
{
	free(declared->records);
	free(declared->item_alignments);
	free(declared->places.at);
	d2c_names_free(&declared->paths);
}
