#include "inspect/operands.h"

#include "inspect/text.h"
#include "support/texts.h"

bool d2c_is_kind_word(const char *text, size_t length)
{
	return d2c_find_choice("struct|union|enum|typedef|function|variable", '|', text, length) >=
	       0;
}

/* Saves a pass over all records, and the search for near names. */
static bool may_choose(const struct d2c_pattern *pattern, const struct d2c_graph *graph)
{
	return pattern->has_wildcards ||
	       d2c_names_find(graph->names, pattern->name, strlen(pattern->name));
}

bool d2c_chooses(struct d2c_pattern pattern, const struct d2c_graph *graph)
{
	d2c_id end = may_choose(&pattern, graph) ? d2c_graph_end(graph) : 0;

	for (d2c_id id = 1; id < end; id++)
		if (d2c_pattern_takes_record(&pattern, graph, id))
			return true;
	return false;
}

bool d2c_select_any(const struct d2c_catalog *catalog, const char *text, d2c_id_list *found,
		    struct d2c_error *err)
{
	struct d2c_pattern pattern = d2c_pattern_parse(text);

	return !may_choose(&pattern, catalog->graph) ||
	       d2c_select(catalog, (char *const *)&text, 1, false, found, err) ||
	       err->code != D2C_ERROR_NO_MEMORY;
}

bool d2c_may_be_regrouped(const char *word)
{
	return strchr(word, ',') || d2c_is_kind_word(word, strlen(word));
}

static bool stays_whole(const char *word, const struct d2c_graph *const *graphs)
{
	if (!d2c_may_be_regrouped(word))
		return true;
	while (*graphs && !d2c_chooses(d2c_pattern_parse(word), *graphs))
		graphs++;
	return *graphs;
}

bool d2c_operands_read(d2c_name_list *patterns, const struct d2c_graph *const *graphs,
		       char *const *words, size_t count, struct d2c_error *err)
{
	struct d2c_buffer text = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < count; i++) {
		if (stays_whole(words[i], graphs)) {
			ok = d2c_name_list_add(patterns, words[i], err);
			continue;
		}
		text.size = 0;
		if (i + 1 < count && d2c_is_kind_word(words[i], strlen(words[i])))
			d2c_put_format(&text, "%s ", words[i++]);
		d2c_put_text(&text, words[i]);
		ok = text.failed ? d2c_fail_memory(err)
				 : d2c_name_list_split(patterns, d2c_buffer_text(&text), err);
	}
	d2c_buffer_free(&text);
	return ok;
}
