/*
 * What differs between the types of two files.
 *
 * - Things are matched by name, never by id, and compared only in what both formats can say.
 * - A change is reported where it was made. What merely follows from it, in the same type or in
 *   those that use it, is not a change of its own.
 * - If any layout differs, at least one change is reported.
 */
#pragma once

#include "converter/load.h"
#include "support/buffer.h"

#include <stdio.h>

enum d2c_presence {
	D2C_IN_BOTH,
	D2C_IN_FIRST,
	D2C_IN_SECOND,
};

struct d2c_change {
	/* The subject: a struct, union, enum, typedef, base type, function or variable. */
	unsigned kind;
	const char *name; /* for an anonymous enum, "{FIRST, ...}" */
	/* If only one file has the subject, then of the rest only `to` may be set. */
	enum d2c_presence only_in;
	const char *part;      /* "member a.b", "enumerator A", "parameter 2"; NULL for the whole */
	const char *verb;      /* "moved", "added", "changed type", ... */
	const char *from, *to; /* either may be NULL */
	const char *effect;    /* of the subject's changes together, on the last of them; or NULL */
	size_t sequence;       /* private */
};

/* Changes come first, then what only the first file has, then the second; each by kind and name. */
struct d2c_changes {
	D2C_ARRAY(struct d2c_change) list;
	struct d2c_arena texts;
};

/* A zeroed struct gives the defaults. */
struct d2c_diff_options {
	/* As for d2c_select(). With any, only these subjects count, and so do effects on them. */
	char *const *patterns;
	size_t pattern_count;
	/* How the BTF was written, where the other side is DWARF or CTF. */
	struct d2c_btf_options btf;
	bool ignore_type_tags, ignore_declaration_tags;
	bool compare_variable_offsets;
};

/* `changes` is zeroed; the caller frees it, even on failure. It borrows nothing. */
bool d2c_diff(const struct d2c_loaded *first, const struct d2c_loaded *second,
	      const struct d2c_diff_options *options, struct d2c_changes *changes,
	      struct d2c_error *err);
void d2c_changes_free(struct d2c_changes *changes);

/* "struct page: member flags moved from 0 to 8". `files` are what to call the two sides. */
void d2c_put_change(struct d2c_buffer *out, const struct d2c_change *change,
		    const char *const files[2]);

struct d2c_report_options {
	const char *files[2];
	bool all; /* give each change a line, even where many subjects have the same */
	bool colour;
};

/* These fail only for want of memory. Write errors stay in the stream. */
bool d2c_report_changes(const struct d2c_changes *changes, const struct d2c_report_options *options,
			FILE *out, struct d2c_error *err);
bool d2c_report_changes_as_json(const struct d2c_changes *changes,
				const struct d2c_report_options *options, FILE *out,
				struct d2c_error *err);
