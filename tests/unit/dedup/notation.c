#include "notation.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const struct {
	const char *word;
	struct d2c_type type;
} kinds[] = {
	{ "int", { .kind = D2C_INT } },
	{ "int'", { .kind = D2C_INT, .flags = D2C_FORMAT_FLAG } },
	{ "ptr", { .kind = D2C_POINTER } },
	{ "struct", { .kind = D2C_STRUCT } },
	{ "union", { .kind = D2C_UNION } },
	{ "enum", { .kind = D2C_ENUM } },
	{ "fwd", { .kind = D2C_FORWARD, .detail = D2C_STRUCT } },
	{ "fwd-union", { .kind = D2C_FORWARD, .detail = D2C_UNION } },
	{ "fwd-enum", { .kind = D2C_FORWARD, .detail = D2C_ENUM } },
	{ "typedef", { .kind = D2C_TYPEDEF } },
	{ "proto", { .kind = D2C_PROTO } },
	{ "sig", { .kind = D2C_PROTO, .flags = D2C_SIGNATURE } },
	{ "tag", { .kind = D2C_DECL_TAG } },
	{ "func", { .kind = D2C_FUNC } },
	{ "var", { .kind = D2C_VAR } },
};

static void parse_type(struct d2c_graph *graph, char *text)
{
	struct d2c_item items[8] = { 0 };
	char *word = strtok_r(text, " ", &text);
	struct d2c_type type;
	size_t kind = 0;

	while (strcmp(kinds[kind].word, word) != 0)
		if (++kind == D2C_COUNT_OF(kinds))
			abort();
	type = kinds[kind].type;
	while ((word = strtok_r(NULL, " ", &text))) {
		if (!isdigit((unsigned char)*word))
			type.name = d2c_names_add(graph->names, word);
		else if (d2c_is_aggregate(type.kind))
			items[type.item_count++].type = (d2c_id)strtoul(word, NULL, 10);
		else
			type.ref = (d2c_id)strtoul(word, NULL, 10);
	}
	d2c_graph_add(graph, &type, items);
}

void graph_parse(struct d2c_graph *graph, const char *text)
{
	char *copy = strdup(text), *rest = NULL;

	if (!copy)
		abort();
	for (char *type = strtok_r(copy, ",", &rest); type; type = strtok_r(NULL, ",", &rest))
		parse_type(graph, type);
	free(copy);
}

static const char *word_for(const struct d2c_type *type)
{
	for (size_t i = 0; i < D2C_COUNT_OF(kinds); i++)
		if (kinds[i].type.kind == type->kind && kinds[i].type.flags == type->flags &&
		    kinds[i].type.detail == type->detail)
			return kinds[i].word;
	return "?";
}

void graph_print(const struct d2c_graph *graph, struct d2c_buffer *out)
{
	for (d2c_id id = graph->first; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		d2c_put_format(out, "%s%s", id > graph->first ? ", " : "", word_for(type));
		if (type->name)
			d2c_put_format(out, " %s", d2c_graph_text(graph, type->name));
		if (type->ref)
			d2c_put_format(out, " %u", type->ref);
		for (uint32_t i = 0; i < type->item_count; i++)
			d2c_put_format(out, " %u", d2c_graph_items(graph, id)[i].type);
	}
}
