/*
 * Spelling a type or a declaration as C: `int (*handler[2])(int a, ...)`, `int add(int a, int b)`.
 *
 * - Text is appended to a buffer, with no semicolon. A NUL follows it, but is not counted.
 * - The work for one declaration is bounded: what nests deeper than any real type is left out.
 */
#pragma once

#include "graph/graph.h"
#include "support/buffer.h"

enum d2c_declare_flag {
	D2C_DECLARE_NO_PARAMETER_NAMES = 1 << 0,
	/* `[0]`, which GNU C takes anywhere, for `[]`. */
	D2C_DECLARE_ZERO_LENGTH = 1 << 1,
};

/* Set `graph` and `out`; the rest may be zero. */
struct d2c_declarer {
	const struct d2c_graph *graph;
	struct d2c_buffer *out;
	unsigned flags;
	/*
	 * Replaces d2c_put_specifier(), to rename a type or to write its body in place. It may call
	 * d2c_declare() again. `derived` says that a pointer or a function lies between the type
	 * and the name being declared.
	 */
	void (*put_specifier)(struct d2c_declarer *declarer, d2c_id id, bool derived);
	/* Makes a specifier, which `put_specifier` must write, of an array passed or returned. */
	bool (*is_vector)(const struct d2c_declarer *declarer, d2c_id array);
	/* Replaces a parameter's name. */
	const char *(*name_parameter)(struct d2c_declarer *declarer, d2c_name name);
	void *context;
	/* Set when something was left out, and "..." stands in its place. */
	bool incomplete;
};

/*
 * Declares `name` as having type `id`; with "" the type stands alone, as in a cast. A function or
 * variable record stands for its type, and gives its own name if `name` is NULL.
 */
void d2c_declare(struct d2c_declarer *declarer, d2c_id id, const char *name);
/* The same, with a declarer that has no flags. */
void d2c_put_declaration(struct d2c_buffer *out, const struct d2c_graph *graph, d2c_id id,
			 const char *name);

/* What a declaration starts with: `void`, `int`, `size_t`, `struct page`, `union {...}`. */
void d2c_put_specifier(struct d2c_buffer *out, const struct d2c_graph *graph, d2c_id id);
/*
 * A type tag or a declaration tag, as the attribute that makes it. clang takes no numeric escape
 * there, so a byte that would need one becomes the text of it: `\\033`.
 */
void d2c_put_tag_attribute(struct d2c_buffer *out, const struct d2c_graph *graph, d2c_id tag);
