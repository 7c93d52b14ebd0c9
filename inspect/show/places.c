#include "inspect/show/places.h"

#include "inspect/show/parts.h"
#include "support/number.h"

#include <dirent.h>
#include <stdlib.h>

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

struct d2c_operand_state {
	bool is_found;
	bool is_settled; /* it is not looked for in the next graph */
	bool is_final;	 /* nor in any other */
	bool has_type;	 /* but not the part that is asked for */
	struct d2c_error why_not;
};

/* One operand, put to one graph. */
struct query {
	struct d2c_place *place;
	const struct d2c_source *source;
	d2c_id first; /* lower ids do not count */
	struct d2c_operand_state *state;
	d2c_id_list records;
	bool *is_listed; /* by id, as a whole */
	bool is_found;
	struct d2c_error *err;
};

/* A struct often shares its name with a typedef or a variable of it, and so its parts too. */
static bool repeats_last_subject(const struct d2c_place *place, d2c_id id, const char *part)
{
	const struct d2c_catalog *catalog = &place->catalog;
	const struct d2c_subject *last =
		place->subjects.count ? &place->subjects.at[place->subjects.count - 1] : NULL;

	return last && last->part == part &&
	       d2c_type_behind(catalog, last->id) == d2c_type_behind(catalog, id) &&
	       d2c_graph_type(catalog->graph, last->id)->name ==
		       d2c_graph_type(catalog->graph, id)->name;
}

static bool add_subject(struct query *q, d2c_id id, const char *part)
{
	struct d2c_error why_not;

	if (id < q->first)
		return true;
	if (*part && !d2c_has_part(&q->place->catalog, id, part, &why_not)) {
		/* Of a struct and a function of one name, the struct has more to say. */
		if (!q->state->has_type ||
		    d2c_is_declarable(d2c_graph_type(q->place->types->graph, id)->kind))
			q->state->why_not = why_not;
		return q->state->has_type = true;
	}
	q->is_found = true;
	if (*part ? repeats_last_subject(q->place, id, part) : q->is_listed[id])
		return true;
	q->is_listed[id] |= !*part;
	return D2C_PUSH(&q->place->subjects, (struct d2c_subject){ id, part }) ||
	       d2c_fail_memory(q->err);
}

/* Raising may renumber a container's types, and says how only for those that it is handed. */
static bool select_by_id(struct query *q, d2c_id id)
{
	const struct d2c_types *types = q->place->types;
	const struct d2c_format *format = types->format;
	const struct d2c_container *container =
		format == &d2c_dwarf_format ? NULL
					    : &q->source->containers[d2c_format_index(format)];
	const struct d2c_graph *stored = container ? container->graph : types->graph;
	struct d2c_graph raised = { 0 };
	d2c_id first_own, end = d2c_graph_end(stored);
	bool ok;

	/* Where symbols have slots, a child's ids do not go on from its parent's. */
	if (container && container->is_child && format->symbols_by_slot)
		end = stored->first;
	if (!id || id >= end || (container && container->is_joined))
		return true;
	ok = !container || !format->symbols_by_slot ||
	     format->raise(stored, (struct d2c_roots){ &id, 1 }, &raised, &first_own, q->err);
	d2c_graph_free(&raised);
	return ok && (D2C_PUSH(&q->records, id) || d2c_fail_memory(q->err));
}

static bool select_head(struct query *q, const char *head)
{
	uint64_t id;

	return d2c_select_any(&q->place->catalog, head, &q->records, q->err) &&
	       (q->records.count || *head != '#' || q->place->is_second ||
		!d2c_is_number(head + 1, UINT32_MAX, &id) || select_by_id(q, (d2c_id)id));
}

/* The longest start of the operand that chooses something is the name, and the rest is a part. */
static bool ask(struct query *q, const char *operand)
{
	char *head = strdup(operand);
	size_t length = strlen(operand);
	bool ok = head || d2c_fail_memory(q->err);

	q->records.count = 0;
	for (; ok && length; length--) {
		if (!strchr(D2C_PART_STARTS, operand[length]))
			continue;
		head[length] = '\0';
		ok = select_head(q, head);
		if (q->records.count)
			break;
	}
	for (size_t i = 0; ok && i < q->records.count; i++)
		ok = add_subject(q, q->records.at[i], operand + length);
	free(head);
	return ok;
}

static bool ask_all(struct d2c_places *places, struct query *q)
{
	struct d2c_catalog *catalog = &q->place->catalog;
	const struct d2c_graph *graphs[] = { catalog->graph, NULL };
	bool ok = true;

	if (!places->word_count) {
		ok = d2c_select_layouts(catalog, &q->records, q->err);
		for (size_t i = 0; ok && i < q->records.count; i++)
			ok = add_subject(q, q->records.at[i], "");
	} else if (!places->states.count) {
		ok = d2c_operands_read(&places->operands, graphs, places->words, places->word_count,
				       q->err) &&
		     (D2C_EXTEND(&places->states, places->operands.count) ||
		      d2c_fail_memory(q->err));
	}
	for (size_t i = 0; ok && i < places->states.count; i++) {
		q->state = &places->states.at[i];
		q->is_found = false;
		ok = q->state->is_settled || ask(q, places->operands.at[i]);
		q->state->is_found |= q->is_found;
		q->state->is_settled |= q->is_found;
	}
	return ok;
}

/* The first operand that is still looked for, or their count. */
static size_t first_open(const struct d2c_places *places)
{
	size_t i = 0;

	while (i < places->states.count && places->states.at[i].is_settled)
		i++;
	return i;
}

/* The search for near names is slow, so it is made for one operand in one graph. */
static bool explain_miss(struct d2c_places *places, const struct d2c_place *place,
			 struct d2c_error *err)
{
	size_t open = first_open(places);
	struct d2c_operand_state *state =
		open < places->states.count ? &places->states.at[open] : NULL;
	d2c_id_list none = { 0 };
	char *name;

	if (!state || state->is_found || *state->why_not.text)
		return true;
	name = strdup(places->operands.at[open]);
	if (!name)
		return d2c_fail_memory(err);
	if (*name && !strpbrk(name, "*?"))
		name[1 + strcspn(name + 1, ".+=")] = '\0';
	if (*name == '#')
		d2c_fail(&state->why_not, "its %s has no type of the id %s",
			 place->types->format->name, name + 1);
	else
		d2c_select(&place->catalog, &name, 1, false, &none, &state->why_not);
	free(none.at);
	free(name);
	return state->why_not.code != D2C_ERROR_NO_MEMORY || d2c_fail_memory(err);
}

static void free_place(struct d2c_place *place)
{
	free(place->subjects.at);
	d2c_catalog_free(&place->catalog);
	d2c_types_free(place->types);
}

/* Keeps the place if anything is asked of it. `format` is NULL for the one that the user chose. */
static bool look_in_format(struct d2c_places *places, struct d2c_source *source,
			   const struct d2c_format *format, struct d2c_place place,
			   struct d2c_error *err)
{
	struct d2c_load_options load = *places->load;
	struct query q = { &place, source, .err = err };
	bool ok;

	load.format = format ? format : load.format;
	place.is_second = format;
	place.is_unexpected |= place.is_second;
	ok = d2c_types_of_source(source, &load, &place.types, err) &&
	     d2c_catalog_init(&place.catalog, place.types->graph, place.types->first_own, err) &&
	     ((q.is_listed = calloc(d2c_graph_end(place.types->graph), sizeof(bool))) ||
	      d2c_fail_memory(err));
	q.first = place.is_module ? place.catalog.first_own : 1;
	ok = ok && ask_all(places, &q) && explain_miss(places, &place, err);
	free(q.is_listed);
	free(q.records.at);
	if (ok && (place.subjects.count || !(places->word_count || place.member))) {
		if (D2C_PUSH(&places->found, place))
			return true;
		ok = d2c_fail_memory(err);
	}
	free_place(&place);
	return ok;
}

/* A child without its parent cannot be read, but the DWARF beside it can. */
static bool fail_with_advice(const struct d2c_source *source, const struct d2c_format *format,
			     struct d2c_error *err)
{
	const struct d2c_object *object = source->input.object;
	struct d2c_error cause = *err;

	if (format != &d2c_dwarf_format && source->containers[d2c_format_index(format)].is_child &&
	    !source->parent_path && object && d2c_object_has_dwarf(object))
		d2c_fail_as(err, cause.code, "%s, or read the DWARF with --dwarf", cause.text);
	return false;
}

/* A second format that cannot be read merely lacks the name. */
static bool look_in_source(struct d2c_places *places, struct d2c_source *source,
			   struct d2c_place place, struct d2c_error *err)
{
	const struct d2c_format *first = d2c_choose_format(source, places->load);

	place.file = source->input.path;
	place.member = d2c_member_name(source);
	if (!look_in_format(places, source, NULL, place, err))
		return fail_with_advice(source, first, err);
	for (size_t i = 0; !places->load->format && i < D2C_COUNT_OF(d2c_preferred_formats); i++) {
		const struct d2c_format *format = d2c_preferred_formats[i];

		if (format != first && first_open(places) < places->states.count &&
		    (format == &d2c_dwarf_format || d2c_input_holds(&source->input, format)) &&
		    !look_in_format(places, source, format, place, err) &&
		    err->code == D2C_ERROR_NO_MEMORY)
			return false;
	}
	return true;
}

/* Each member and each module answers for itself, since two may define one name differently. */
static void reopen(struct d2c_places *places)
{
	for (size_t i = 0; !places->wants_only_one && i < places->states.count; i++)
		places->states.at[i].is_settled = places->states.at[i].is_final;
}

static bool look_in_sources(struct d2c_places *places, struct d2c_sources *sources,
			    struct d2c_place place, struct d2c_error *err)
{
	bool any_types = false;

	place.is_unexpected |= sources->is_archive;
	for (struct d2c_source *source = sources->at; source < sources->at + sources->count;
	     source++) {
		size_t before = places->found.count;

		if (look_in_source(places, source, place, err))
			any_types = true;
		else if (!sources->is_archive || !d2c_lacks_types(err))
			return d2c_fail_in_source(source, err);
		if (!sources->is_archive && !place.is_module)
			continue;
		if (places->found.count == before)
			d2c_sources_drop(source);
		reopen(places);
	}
	return any_types || d2c_fail_within(err, "each member of the archive");
}

/* NULL on failure. */
static struct d2c_sources *open_file(struct d2c_places *places, const char *path,
				     const struct d2c_load_options *load, struct d2c_error *err)
{
	struct d2c_sources *sources;

	if (!D2C_EXTEND(&places->files, places->files.count + 1)) {
		d2c_fail_memory(err);
		return NULL;
	}
	sources = &places->files.at[places->files.count - 1];
	return d2c_sources_open(sources, path, load, err) ? sources : NULL;
}

static bool check_all_found(const struct d2c_places *places, struct d2c_error *err)
{
	for (size_t i = 0; i < places->states.count; i++) {
		const struct d2c_operand_state *state = &places->states.at[i];

		if (!state->is_found && *state->why_not.text)
			return d2c_fail(err, "%s", state->why_not.text);
		if (!state->is_found)
			return d2c_fail(err, "no type or symbol is named '%s'",
					places->operands.at[i]);
	}
	return true;
}

static bool has_child(const struct d2c_source *source)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (source->containers[i].is_child || source->containers[i].is_distilled)
			return true;
	return false;
}

bool d2c_places_in_file(struct d2c_places *places, const char *path, struct d2c_error *err)
{
	struct d2c_sources *sources = open_file(places, path, places->load, err);

	if (!sources || !look_in_sources(places, sources, (struct d2c_place){ 0 }, err))
		return false;
	return check_all_found(places, err) ||
	       (places->load->parent && !sources->is_archive && !has_child(sources->at) &&
		d2c_fail_within(err, "it is no child (are it and its --parent swapped?)"));
}

/* To read a module is to read the kernel again, so first its bytes must hold a word that is asked.
 */
static bool may_hold(struct d2c_bytes bytes, const char *operand)
{
	if (strpbrk(operand, "[#") || !operand[strcspn(operand, WORD_CHARACTERS)])
		return true;
	for (size_t length; *(operand += strcspn(operand, WORD_CHARACTERS)); operand += length) {
		length = strspn(operand, WORD_CHARACTERS);
		if (operand[length] != ' ' || !d2c_is_kind_word(operand, length))
			return memmem(bytes.data, bytes.size, operand, length);
	}
	return true;
}

static const char *kernel_path(struct d2c_places *places, const char *name)
{
	const char *root = places->load->scan.root;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s" D2C_KERNEL_DIRECTORY "/%s", root ? root : "", name);
	return d2c_arena_copy_text(&places->paths, path, strlen(path));
}

static bool look_in_module(struct d2c_places *places, const char *name,
			   const struct d2c_load_options *load, struct d2c_error *err)
{
	const char *path = kernel_path(places, name);
	struct d2c_sources *sources;

	if (!path)
		return d2c_fail_memory(err);
	sources = open_file(places, path, load, err);
	if (!sources)
		return d2c_fail_within(err, "%s", path);
	for (size_t i = 0; i < places->states.count; i++)
		if (!places->states.at[i].is_settled &&
		    may_hold(sources->at->input.bare.bytes, places->operands.at[i]))
			return look_in_sources(places, sources,
					       (struct d2c_place){ .is_unexpected = true,
								   .is_module = true },
					       err) ||
			       d2c_fail_within(err, "%s", path);
	d2c_sources_close(sources);
	return true;
}

/* A name with a dot is that of inline sites. */
static int is_module(const struct dirent *entry)
{
	return !strchr(entry->d_name, '.') && strcmp(entry->d_name, "vmlinux") != 0;
}

static bool look_in_modules(struct d2c_places *places, const char *kernel, struct d2c_error *err)
{
	const struct d2c_load_options load = { .parent = kernel };
	const char *directory = kernel_path(places, "");
	struct dirent **entries = NULL;
	int count = directory ? scandir(directory, &entries, is_module, alphasort) : -1;
	bool ok = count >= 0 || d2c_fail_errno(err, "cannot list the modules");

	for (size_t i = 0; i < places->states.count; i++)
		places->states.at[i].is_final = places->states.at[i].is_settled;
	for (int i = 0; i < count; i++) {
		ok = ok && look_in_module(places, entries[i]->d_name, &load, err);
		free(entries[i]);
	}
	free((void *)entries);
	return ok;
}

bool d2c_places_in_kernel(struct d2c_places *places, struct d2c_error *err)
{
	const char *kernel = kernel_path(places, "vmlinux");
	struct d2c_sources *sources;

	if (!kernel)
		return d2c_fail_memory(err);
	sources = open_file(places, kernel, places->load, err);
	if (!sources ||
	    !look_in_sources(places, sources, (struct d2c_place){ .is_unexpected = true }, err))
		return d2c_fail_within(err, "%s", kernel);
	return (first_open(places) == places->states.count ||
		look_in_modules(places, kernel, err)) &&
	       check_all_found(places, err);
}

bool d2c_places_check(const struct d2c_places *places, struct d2c_error *err)
{
	for (size_t i = 0; i < places->files.count; i++)
		if (!d2c_sources_check(&places->files.at[i], err))
			return false;
	return true;
}

void d2c_places_free(struct d2c_places *places)
{
	for (size_t i = 0; i < places->found.count; i++)
		free_place(&places->found.at[i]);
	for (size_t i = 0; i < places->files.count; i++)
		d2c_sources_close(&places->files.at[i]);
	free(places->found.at);
	free(places->files.at);
	free(places->states.at);
	d2c_name_list_free(&places->operands);
	d2c_arena_free(&places->paths);
}
