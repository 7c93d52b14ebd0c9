/*
 * A declarator is a chain of steps from the declared name down to the specifier. What stands left
 * of the name is written from the specifier up, and what stands right of it from the name down.
 */
#include "graph/declare.h"

#include "support/utf8.h"

#include <ctype.h>

enum {
	MAX_STEPS = 128,
	MAX_PROTOTYPE_DEPTH = 32,
	/* Prototypes that share parameter types can spell out to a text of exponential length. */
	MAX_PROTOTYPES = 1024,
};

struct chain {
	d2c_id steps[MAX_STEPS];
	unsigned count;
	d2c_id specifier;
	bool derived;
	bool too_long;
};

struct declaration {
	struct d2c_declarer *declarer;
	unsigned prototypes, depth;
};

static void declare(struct declaration *declaration, d2c_id id, const char *name, bool derived);

static bool is_step(unsigned kind)
{
	return kind == D2C_POINTER || kind == D2C_ARRAY || kind == D2C_PROTO ||
	       kind == D2C_TYPE_TAG || d2c_is_qualifier(kind);
}

static void read_chain(const struct d2c_declarer *declarer, d2c_id id, struct chain *chain)
{
	const struct d2c_type *type = d2c_graph_type(declarer->graph, id);
	bool by_value = chain->derived; /* so far, only a parameter is */

	while (is_step(type->kind) && chain->count < MAX_STEPS) {
		if (type->kind == D2C_ARRAY && by_value && declarer->is_vector &&
		    declarer->is_vector(declarer, id))
			break;
		by_value = type->kind == D2C_PROTO || (by_value && d2c_is_alias(type->kind));
		chain->derived |= type->kind == D2C_POINTER || type->kind == D2C_PROTO;
		chain->steps[chain->count++] = id;
		id = type->ref;
		type = d2c_graph_type(declarer->graph, id);
	}
	chain->specifier = id;
	chain->too_long = is_step(type->kind) && chain->count == MAX_STEPS;
}

/* Starts a token, with a space unless it follows `*` or an opening bracket. */
static void put_token(struct d2c_buffer *out, const char *token)
{
	int last = out->size ? out->data[out->size - 1] : '(';

	if (last != '(' && last != '*')
		d2c_put_text(out, " ");
	d2c_put_text(out, token);
}

/* The qualifiers, as bits by kind, of what lies under the first `count` steps. */
static unsigned qualifiers_above(const struct d2c_graph *graph, const struct chain *chain,
				 unsigned count)
{
	unsigned qualifiers = 0;

	/* C qualifies the elements of an array, never the array. */
	while (count-- > 0) {
		unsigned kind = d2c_graph_type(graph, chain->steps[count])->kind;

		if (kind == D2C_POINTER || kind == D2C_PROTO)
			break;
		if (d2c_is_qualifier(kind))
			qualifiers |= 1u << kind;
	}
	return qualifiers;
}

/* Whether an array or function at `step` is what a pointer points to. */
static bool needs_brackets(const struct d2c_graph *graph, const struct chain *chain, unsigned step)
{
	while (step-- > 0) {
		unsigned kind = d2c_graph_type(graph, chain->steps[step])->kind;

		if (!d2c_is_alias(kind))
			return kind == D2C_POINTER;
	}
	return false;
}

static void put_chain_specifier(struct d2c_declarer *declarer, const struct chain *chain)
{
	unsigned qualifiers = qualifiers_above(declarer->graph, chain, chain->count);

	for (unsigned kind = D2C_CONST; kind <= D2C_RESTRICT; kind++)
		if (qualifiers >> kind & 1)
			d2c_put_format(declarer->out, "%s ", d2c_kind_name(kind));
	if (chain->too_long) {
		d2c_put_text(declarer->out, "...");
		declarer->incomplete = true;
	} else if (declarer->put_specifier) {
		declarer->put_specifier(declarer, chain->specifier, chain->derived);
	} else {
		d2c_put_specifier(declarer->out, declarer->graph, chain->specifier);
	}
}

static void put_left_part(const struct d2c_declarer *declarer, const struct chain *chain,
			  unsigned step)
{
	const struct d2c_graph *graph = declarer->graph;
	unsigned kind = d2c_graph_type(graph, chain->steps[step])->kind;

	if (kind == D2C_POINTER) {
		unsigned qualifiers = qualifiers_above(graph, chain, step);

		put_token(declarer->out, "*");
		for (unsigned qualifier = D2C_CONST; qualifier <= D2C_RESTRICT; qualifier++)
			if (qualifiers >> qualifier & 1)
				put_token(declarer->out, d2c_kind_name(qualifier));
	} else if (kind == D2C_TYPE_TAG) {
		put_token(declarer->out, "");
		d2c_put_tag_attribute(declarer->out, graph, chain->steps[step]);
	} else if (!d2c_is_alias(kind) && needs_brackets(graph, chain, step)) {
		put_token(declarer->out, "(");
	}
}

static void put_parameters(struct declaration *declaration, d2c_id prototype)
{
	struct d2c_declarer *declarer = declaration->declarer;
	const struct d2c_item *parameters = d2c_graph_items(declarer->graph, prototype);
	uint32_t count = d2c_graph_type(declarer->graph, prototype)->item_count;
	bool named = !(declarer->flags & D2C_DECLARE_NO_PARAMETER_NAMES);

	if (declaration->depth == MAX_PROTOTYPE_DEPTH ||
	    ++declaration->prototypes > MAX_PROTOTYPES) {
		d2c_put_text(declarer->out, "...");
		declarer->incomplete = true;
		return;
	}
	if (!count)
		d2c_put_text(declarer->out, "void");
	declaration->depth++;
	for (uint32_t i = 0; i < count; i++) {
		const char *name = d2c_graph_text(declarer->graph, named ? parameters[i].name : 0);

		if (*name && declarer->name_parameter)
			name = declarer->name_parameter(declarer, parameters[i].name);
		d2c_put_text(declarer->out, i ? ", " : "");
		if (parameters[i].type)
			declare(declaration, parameters[i].type, name, true);
		else if (i) /* alone, it marks a function without a prototype */
			d2c_put_text(declarer->out, "...");
	}
	declaration->depth--;
}

static void put_right_part(struct declaration *declaration, const struct chain *chain,
			   unsigned step)
{
	const struct d2c_declarer *declarer = declaration->declarer;
	const struct d2c_type *type = d2c_graph_type(declarer->graph, chain->steps[step]);
	struct d2c_buffer *out = declarer->out;

	if (type->kind != D2C_ARRAY && type->kind != D2C_PROTO)
		return;
	if (needs_brackets(declarer->graph, chain, step))
		d2c_put_text(out, ")");
	if (type->kind == D2C_PROTO) {
		d2c_put_text(out, "(");
		put_parameters(declaration, chain->steps[step]);
		d2c_put_text(out, ")");
	} else if (type->size || (declarer->flags & D2C_DECLARE_ZERO_LENGTH) ||
		   (out->size && out->data[out->size - 1] == ']')) {
		d2c_put_format(out, "[%llu]", (unsigned long long)type->size);
	} else {
		d2c_put_text(out, "[]");
	}
}

static void declare(struct declaration *declaration, d2c_id id, const char *name, bool derived)
{
	struct d2c_declarer *declarer = declaration->declarer;
	struct chain chain;

	chain.count = 0;
	chain.derived = derived;
	read_chain(declarer, id, &chain);
	put_chain_specifier(declarer, &chain);
	for (unsigned step = chain.count; step-- > 0;)
		put_left_part(declarer, &chain, step);
	if (*name)
		put_token(declarer->out, name);
	for (unsigned step = 0; step < chain.count; step++)
		put_right_part(declaration, &chain, step);
}

void d2c_declare(struct d2c_declarer *declarer, d2c_id id, const char *name)
{
	const struct d2c_type *type = d2c_graph_type(declarer->graph, id);
	bool is_symbol = d2c_is_symbol(type->kind);
	struct declaration declaration = { .declarer = declarer };

	if (!name)
		name = d2c_graph_text(declarer->graph, is_symbol ? type->name : 0);
	declare(&declaration, is_symbol ? type->ref : id, name, false);
}

void d2c_put_declaration(struct d2c_buffer *out, const struct d2c_graph *graph, d2c_id id,
			 const char *name)
{
	d2c_declare(&(struct d2c_declarer){ .graph = graph, .out = out }, id, name);
}

void d2c_put_specifier(struct d2c_buffer *out, const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const char *name = d2c_graph_text(graph, type->name);
	unsigned kind = d2c_declared_kind(type);

	if (d2c_is_declarable(kind))
		d2c_put_format(out, "%s %s", d2c_kind_name(kind), *name ? name : "{...}");
	else
		d2c_put_text(out, *name ? name : d2c_kind_name(kind));
}

static void put_string_contents(struct d2c_buffer *out, const char *text)
{
	static const char escaped[] = "\a\b\f\n\r\t\v\"\\", letters[] = "abfnrtv\"\\";

	for (const char *at = text; *at;) {
		const char *escape = strchr(escaped, *at);
		size_t length = (unsigned char)*at < 0x80
					? 1
					: d2c_utf8_length((const uint8_t *)at, strnlen(at, 4));

		if (escape)
			d2c_put_format(out, "\\%c", letters[escape - escaped]);
		else if (!length || iscntrl((unsigned char)*at))
			d2c_put_format(out, "\\\\%03o", (unsigned char)*at);
		else if (*at == '?' && at > text && at[-1] == '?') /* a trigraph */
			d2c_put_text(out, "\\?");
		else
			d2c_put_format(out, "%.*s", (int)length, at);
		at += D2C_MAX(length, 1);
	}
}

/* Whether it is a word with at most a list of words, which cannot reach out of its brackets. */
static bool is_plain_attribute(const char *text)
{
	while (isalnum((unsigned char)*text) || *text == '_')
		text++;
	if (*text != '(')
		return !*text;
	do
		text++;
	while (isalnum((unsigned char)*text) || (*text && strchr("_, ", *text)));
	return strcmp(text, ")") == 0;
}

void d2c_put_tag_attribute(struct d2c_buffer *out, const struct d2c_graph *graph, d2c_id tag)
{
	const struct d2c_type *type = d2c_graph_type(graph, tag);
	const char *text = d2c_graph_text(graph, type->name);
	bool on_type = type->kind == D2C_TYPE_TAG;

	/* Only type tags get into headers. */
	if ((type->flags & D2C_ATTRIBUTE) && (!on_type || is_plain_attribute(text))) {
		d2c_put_format(out, "__attribute__((%s))", text);
		return;
	}
	d2c_put_format(out, "__attribute__((btf_%s_tag(\"", on_type ? "type" : "decl");
	put_string_contents(out, text);
	d2c_put_text(out, "\")))");
}
