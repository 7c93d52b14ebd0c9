#include "graph/pattern.h"

#include "support/distance.h"
#include "support/hash.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	MAX_SUGGESTIONS = 3,
};

struct suggestions {
	const char *names[MAX_SUGGESTIONS];
	unsigned count, distance;
};

struct d2c_pattern d2c_pattern_parse(const char *text)
{
	static const unsigned kinds[] = { D2C_STRUCT,  D2C_UNION, D2C_ENUM,
					  D2C_TYPEDEF, D2C_FUNC,  D2C_VAR };
	struct d2c_pattern pattern = { D2C_VOID, text, strpbrk(text, "*?[") != NULL };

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

bool d2c_pattern_takes(const struct d2c_pattern *pattern, unsigned kind, const char *name)
{
	if (!*name || (pattern->kind && pattern->kind != kind))
		return false;
	/* Other languages put brackets and stars in names, so the text itself comes first. */
	return strcmp(pattern->name, name) == 0 ||
	       (pattern->has_wildcards && fnmatch(pattern->name, name, 0) == 0);
}

static bool is_tag(unsigned kind)
{
	return kind == D2C_TYPE_TAG || kind == D2C_DECL_TAG;
}

/* How many names choose the record. */
static uint32_t choosing_name_count(const struct d2c_type *type)
{
	return type->kind == D2C_ENUM ? 1 + type->item_count : !is_tag(type->kind);
}

static const char *choosing_name(const struct d2c_graph *graph, d2c_id id, uint32_t index)
{
	return d2c_graph_text(graph, index ? d2c_graph_items(graph, id)[index - 1].name
					   : d2c_graph_type(graph, id)->name);
}

bool d2c_pattern_takes_record(const struct d2c_pattern *pattern, const struct d2c_graph *graph,
			      d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);

	for (uint32_t i = 0; i < choosing_name_count(type); i++)
		if (d2c_pattern_takes(pattern, d2c_declared_kind(type),
				      choosing_name(graph, id, i)))
			return true;
	return false;
}

static uint32_t hash_of(const char *name)
{
	return d2c_hash_bytes(name, strlen(name));
}

static bool is_repeated(const struct d2c_patterns *patterns, const struct d2c_pattern *pattern)
{
	struct d2c_probe probe = d2c_table_probe(&patterns->by_name, hash_of(pattern->name));

	for (uint32_t id; (id = d2c_probe_next(&probe));)
		if (patterns->list.at[id - 1].kind == pattern->kind &&
		    strcmp(patterns->list.at[id - 1].name, pattern->name) == 0)
			return true;
	return false;
}

bool d2c_patterns_add(struct d2c_patterns *patterns, char *const *texts, size_t count,
		      struct d2c_error *err)
{
	for (size_t i = 0; i < count; i++) {
		struct d2c_pattern pattern = d2c_pattern_parse(texts[i]);
		uint32_t index = (uint32_t)patterns->list.count;

		if (!is_repeated(patterns, &pattern) &&
		    (!D2C_PUSH(&patterns->list, pattern) ||
		     !d2c_table_add(&patterns->by_name, hash_of(pattern.name), index + 1) ||
		     (pattern.has_wildcards && !D2C_PUSH(&patterns->with_wildcards, index))))
			return d2c_fail_memory(err);
	}
	return true;
}

void d2c_patterns_free(struct d2c_patterns *patterns)
{
	d2c_table_free(&patterns->by_name);
	free(patterns->list.at);
	free(patterns->with_wildcards.at);
}

static bool try_pattern(const struct d2c_patterns *patterns, bool *is_matched, uint32_t index,
			unsigned kind, const char *name)
{
	bool takes = d2c_pattern_takes(&patterns->list.at[index], kind, name);

	is_matched[index] |= takes;
	return takes;
}

bool d2c_patterns_take(const struct d2c_patterns *patterns, bool *is_matched, unsigned kind,
		       const char *name)
{
	struct d2c_probe probe = d2c_table_probe(&patterns->by_name, hash_of(name));
	bool any = false;

	for (uint32_t id; (id = d2c_probe_next(&probe));)
		any |= try_pattern(patterns, is_matched, id - 1, kind, name);
	for (size_t i = 0; i < patterns->with_wildcards.count; i++)
		any |= try_pattern(patterns, is_matched, patterns->with_wildcards.at[i], kind,
				   name);
	return any;
}

bool d2c_patterns_take_record(const struct d2c_patterns *patterns, bool *is_matched,
			      const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);
	bool any = false;

	for (uint32_t i = 0; i < choosing_name_count(type); i++)
		any |= d2c_patterns_take(patterns, is_matched, d2c_declared_kind(type),
					 choosing_name(graph, id, i));
	return any;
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

	for (d2c_id id = 1; id < d2c_graph_end(graph); id++)
		for (uint32_t i = 0; i < choosing_name_count(d2c_graph_type(graph, id)); i++)
			consider(&best, typed, choosing_name(graph, id, i));
	return best;
}

bool d2c_fail_unmatched(const struct d2c_graph *graph, const struct d2c_pattern *pattern,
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
