#include "inspect/select.h"

#include "support/distance.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	MAX_SUGGESTIONS = 3,
};

struct pattern {
	unsigned kind; /* D2C_VOID: any */
	const char *name;
	bool has_wildcards;
};

struct suggestions {
	const char *names[MAX_SUGGESTIONS];
	unsigned count, distance;
};

static struct pattern parse_pattern(const char *text)
{
	static const unsigned kinds[] = { D2C_STRUCT,  D2C_UNION, D2C_ENUM,
					  D2C_TYPEDEF, D2C_FUNC,  D2C_VAR };
	struct pattern pattern = { D2C_VOID, text, strpbrk(text, "*?[") != NULL };

	for (size_t i = 0; i < D2C_COUNT_OF(kinds); i++) {
		const char *word = d2c_kind_name(kinds[i]);
		size_t length = strlen(word);

		if (strncmp(text, word, length) == 0 && text[length] == ' ') {
			pattern.kind = kinds[i];
			pattern.name = text + length + strspn(text + length, " ");
		}
	}
	return pattern;
}

static bool takes(const struct pattern *pattern, unsigned kind, const char *name)
{
	if (!*name || (pattern->kind && pattern->kind != kind))
		return false;
	/* Other languages put brackets and stars in names, so the text itself comes first. */
	return strcmp(pattern->name, name) == 0 ||
	       (pattern->has_wildcards && fnmatch(pattern->name, name, 0) == 0);
}

bool d2c_pattern_matches(const char *pattern, unsigned kind, const char *name)
{
	struct pattern parsed = parse_pattern(pattern);

	return takes(&parsed, kind, name);
}

static bool is_tag(unsigned kind)
{
	return kind == D2C_TYPE_TAG || kind == D2C_DECL_TAG;
}

static bool takes_record(const struct d2c_graph *graph, const struct pattern *pattern, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const struct d2c_item *items = d2c_graph_items(graph, id);
	unsigned kind = type->kind == D2C_FORWARD ? type->detail : type->kind;

	if (!is_tag(kind) && takes(pattern, kind, d2c_graph_text(graph, type->name)))
		return true;
	for (uint32_t i = 0; kind == D2C_ENUM && i < type->item_count; i++)
		if (takes(pattern, kind, d2c_graph_text(graph, items[i].name)))
			return true;
	return false;
}

bool d2c_pattern_takes_record(const char *pattern, const struct d2c_graph *graph, d2c_id id)
{
	struct pattern parsed = parse_pattern(pattern);

	return takes_record(graph, &parsed, id);
}

/* Keeps the nearest names. One that starts with what was typed counts as just near enough. */
static void consider(struct suggestions *best, const char *typed, const char *name)
{
	size_t typed_length = strlen(typed), length = strlen(name);
	unsigned limit = 1 + (typed_length > 3) + (typed_length > 11), distance = limit + 1;

	if (!length || D2C_MAX(length, typed_length) > D2C_MAX_COMPARED_LENGTH)
		return;
	if (length <= typed_length + limit && typed_length <= length + limit)
		distance = d2c_edit_distance(typed, name);
	if (distance > limit && (typed_length < 3 || strncmp(name, typed, typed_length) != 0))
		return;
	if (!best->count || distance < best->distance)
		*best = (struct suggestions){ .distance = distance };
	for (unsigned i = 0; i < best->count; i++)
		if (best->names[i] == name)
			return;
	if (distance == best->distance && best->count < MAX_SUGGESTIONS)
		best->names[best->count++] = name;
}

static struct suggestions suggest(const struct d2c_graph *graph, const char *typed)
{
	struct suggestions best = { 0 };

	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);
		const struct d2c_item *items = d2c_graph_items(graph, id);

		if (!is_tag(type->kind))
			consider(&best, typed, d2c_graph_text(graph, type->name));
		for (uint32_t i = 0; type->kind == D2C_ENUM && i < type->item_count; i++)
			consider(&best, typed, d2c_graph_text(graph, items[i].name));
	}
	return best;
}

static bool fail_unknown(const struct d2c_graph *graph, const struct pattern *pattern,
			 struct d2c_error *err)
{
	const char *what = pattern->kind ? d2c_kind_name(pattern->kind) : "type or symbol";
	char advice[MAX_SUGGESTIONS * (D2C_MAX_COMPARED_LENGTH + 20)] = "";
	struct suggestions best;
	int length = 0;

	if (pattern->has_wildcards)
		return d2c_fail(err, "no %s matches '%s'", what, pattern->name);
	best = suggest(graph, pattern->name);
	for (unsigned i = 0; i < best.count; i++) {
		bool last = i + 1 == best.count;
		const char *lead = last ? " or" : ",";

		length += sprintf(advice + length, "%s '%s'%s", i ? lead : "; did you mean",
				  best.names[i], last ? "?" : "");
	}
	return d2c_fail(err, "no %s is named '%s'%s", what, pattern->name, advice);
}

static bool select_by(const struct d2c_catalog *catalog, struct pattern pattern, bool with_forwards,
		      bool *taken, d2c_id_list *found, struct d2c_error *err)
{
	const struct d2c_graph *graph = catalog->graph;
	bool any = false;

	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		if (!takes_record(graph, &pattern, id))
			continue;
		any = true;
		if (taken[id] ||
		    (!with_forwards && d2c_graph_type(graph, id)->kind == D2C_FORWARD &&
		     d2c_catalog_resolve(catalog, id) != id))
			continue;
		taken[id] = true;
		if (!D2C_PUSH(found, id))
			return d2c_fail_memory(err);
	}
	return any || fail_unknown(graph, &pattern, err);
}

bool d2c_select(const struct d2c_catalog *catalog, char *const *patterns, size_t count,
		bool with_forwards, d2c_id_list *found, struct d2c_error *err)
{
	bool *taken = calloc(d2c_graph_end(catalog->graph), sizeof(*taken));
	bool ok = taken || d2c_fail_memory(err);

	for (size_t i = 0; ok && i < count; i++)
		ok = select_by(catalog, parse_pattern(patterns[i]), with_forwards, taken, found,
			       err);
	free(taken);
	return ok;
}

d2c_id d2c_layout_behind(const struct d2c_catalog *catalog, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(catalog->graph, id);
	d2c_id bare = catalog->entries[type->kind == D2C_VAR ? type->ref : id].bare;

	return d2c_is_aggregate(d2c_graph_type(catalog->graph, bare)->kind) ? bare : 0;
}

static bool names_a_layout(const struct d2c_catalog *catalog, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(catalog->graph, id);

	if (type->kind == D2C_TYPEDEF)
		return d2c_layout_behind(catalog, id) &&
		       !d2c_graph_type(catalog->graph, catalog->entries[type->ref].leaf)->name;
	return d2c_is_aggregate(type->kind) && type->name;
}

bool d2c_select_layouts(const struct d2c_catalog *catalog, d2c_id_list *found,
			struct d2c_error *err)
{
	for (d2c_id id = catalog->first_own; id < d2c_graph_end(catalog->graph); id++)
		if (names_a_layout(catalog, id) && !D2C_PUSH(found, id))
			return d2c_fail_memory(err);
	return true;
}

bool d2c_keep_layouts(const struct d2c_catalog *catalog, d2c_id_list *records,
		      struct d2c_error *err)
{
	size_t kept = 0;

	for (size_t i = 0; i < records->count; i++)
		if (d2c_layout_behind(catalog, records->at[i]))
			records->at[kept++] = records->at[i];
	records->count = kept;
	return kept || d2c_fail(err, "none of these is a struct or union that the file defines");
}
