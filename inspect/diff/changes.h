/* The changes that d2c_diff() finds, and their report as text or JSON. */
#pragma once

#include "support/arena.h"
#include "support/array.h"
#include "support/buffer.h"
#include "support/error.h"

#include <stdio.h>

enum d2c_presence {
	D2C_IN_BOTH,
	D2C_IN_FIRST,
	D2C_IN_SECOND,
};

enum d2c_verb {
	D2C_VERB_ADDED,
	D2C_VERB_REMOVED,
	D2C_VERB_RENAMED,
	D2C_VERB_MOVED,
	D2C_VERB_CHANGED_KIND,
	D2C_VERB_CHANGED_TYPE,
	D2C_VERB_CHANGED_SIZE,
	D2C_VERB_CHANGED_WIDTH,
	D2C_VERB_CHANGED_SIGN,
	D2C_VERB_CHANGED_VALUE,
	D2C_VERB_CHANGED_LINKAGE,
	D2C_VERB_CHANGED_SECTION,
	D2C_VERB_CHANGED_WITHIN,
	D2C_VERB_GAINED_TAG,
	D2C_VERB_LOST_TAG,
};

struct d2c_change {
	/* The subject: a struct, union, enum, typedef, base type, function or variable. */
	unsigned kind;
	const char *name; /* for an anonymous enum, "{FIRST, ...}" */
	/* If only one file has the subject, it was added or removed, and `to` may say more. */
	enum d2c_presence only_in;
	const char *part; /* "member a.b", "enumerator A", "parameter 2"; NULL for the whole */
	enum d2c_verb verb;
	const char *from, *to; /* either may be NULL */
	const char *effect;    /* of the subject's changes together, on the last of them; or NULL */
	size_t sequence;       /* private */
};

/* Changes come first, then what only the first file has, then the second; each by kind and name. */
struct d2c_changes {
	D2C_ARRAY(struct d2c_change) list;
	struct d2c_arena texts;
};

void d2c_changes_sort(struct d2c_changes *changes);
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
