#include "inspect/dump/ctf_statistics.h"

#include <inttypes.h>

struct tally {
	uint64_t count, total, maximum;
};

static void add_to_tally(struct tally *tally, uint64_t value)
{
	tally->count++;
	tally->total += value;
	tally->maximum = D2C_MAX(tally->maximum, value);
}

/* The caption is `start` and `end` joined. */
static void put_caption(struct d2c_buffer *out, const char *start, const char *end)
{
	d2c_put_format(out, "  %s%-*s= ", start, 36 - (int)strlen(start), end);
}

static void put_number(struct d2c_buffer *out, const char *start, const char *end, uint64_t value)
{
	put_caption(out, start, end);
	d2c_put_format(out, "%" PRIu64 "\n", value);
}

static void put_total(struct d2c_buffer *out, const char *what, uint64_t value)
{
	put_number(out, "total number of ", what, value);
}

static void put_average(struct d2c_buffer *out, const char *start, const char *end,
			const struct tally *tally)
{
	if (!tally->count)
		return;
	put_caption(out, start, end);
	/* In single precision, to round as the originals do. */
	d2c_put_format(out, "%.2f\n", (double)((float)tally->total / (float)tally->count));
}

static void put_symbol_statistics(struct d2c_buffer *out, const struct d2c_ctf_view *view,
				  bool as_freebsd)
{
	struct tally arguments = { 0 };

	for (uint32_t i = 0; i < view->function_count; i++) {
		struct d2c_ctf_type function = d2c_ctf_function_at(view, i);

		if (function.kind == D2C_CTF_FUNCTION)
			add_to_tally(&arguments,
				     function.item_count -
					     (!as_freebsd && d2c_ctf_is_variadic(view, &function)));
	}
	put_total(out, "data objects", view->object_count);
	d2c_put_format(out, "\n");
	put_total(out, "functions", arguments.count);
	put_total(out, "function arguments", arguments.total);
	put_number(out, "maximum ", "argument list length", arguments.maximum);
	put_average(out, "average ", "argument list length", &arguments);
	d2c_put_format(out, "\n");
}

static void put_type_statistics(struct d2c_buffer *out, const struct d2c_ctf_view *view)
{
	static const char *const plurals[D2C_CTF_KIND_COUNT] = {
		"unknowns (holes)", "integers",	      "floats",
		"pointers",	    "arrays",	      "func types",
		"structs",	    "unions",	      "enums",
		"forward tags",	    "typedefs",	      "volatile types",
		"const types",	    "restrict types",
	};
	static const char *const member_words[] = { "struct members", "union members",
						    "enum members" };
	struct tally items[D2C_CTF_KIND_COUNT] = { 0 }, sizes[D2C_CTF_KIND_COUNT] = { 0 };

	for (uint32_t i = 0; i < view->type_count; i++) {
		struct d2c_ctf_type type = d2c_ctf_type_at(view, i);

		add_to_tally(&items[type.kind], type.item_count);
		add_to_tally(&sizes[type.kind], type.size);
	}
	put_total(out, "types", view->type_count);
	for (unsigned kind = D2C_CTF_INTEGER; kind < D2C_CTF_KIND_COUNT; kind++)
		put_total(out, plurals[kind], items[kind].count);
	put_total(out, plurals[D2C_CTF_UNKNOWN], items[D2C_CTF_UNKNOWN].count);
	d2c_put_format(out, "\n");
	for (unsigned kind = D2C_CTF_STRUCT; kind <= D2C_CTF_ENUM; kind++) {
		const char *members = member_words[kind - D2C_CTF_STRUCT];
		const char *singular = kind == D2C_CTF_STRUCT ? "struct" : "union";

		put_total(out, members, items[kind].total);
		put_number(out, "maximum number of ", members, items[kind].maximum);
		if (kind != D2C_CTF_ENUM) {
			put_number(out, "total size of all ", plurals[kind], sizes[kind].total);
			put_number(out, "maximum size of a ", singular, sizes[kind].maximum);
		}
		put_average(out, "average number of ", members, &items[kind]);
		if (kind != D2C_CTF_ENUM)
			put_average(out, "average size of a ", singular, &sizes[kind]);
		d2c_put_format(out, "\n");
	}
}

static void put_string_statistics(struct d2c_buffer *out, const struct d2c_ctf_view *view,
				  bool as_freebsd)
{
	struct tally lengths = { 0 };

	while (lengths.total < view->strings.size)
		add_to_tally(&lengths,
			     strlen((const char *)view->strings.data + lengths.total) + 1);
	put_total(out, as_freebsd ? "unique strings" : "strings", lengths.count);
	put_number(out, "bytes of ", "string data", lengths.total);
	put_number(out, "maximum ", "string length", lengths.maximum);
	put_average(out, "average ", "string length", &lengths);
	d2c_put_format(out, "\n");
}

void d2c_put_ctf_statistics(struct d2c_buffer *out, const struct d2c_ctf_view *view,
			    bool as_freebsd)
{
	put_symbol_statistics(out, view, as_freebsd);
	put_type_statistics(out, view);
	put_string_statistics(out, view, as_freebsd);
}
