/* The changes that d2c_diff() finds, and their report as text or JSON. */
#pragma once

#include "graph/type.h"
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
	D2C_VERB_CHANGED_STORAGE,
	D2C_VERB_CHANGED_MACHINE,
	D2C_VERB_CHANGED_SONAME,
	D2C_VERB_CHANGED_WITHIN,
	D2C_VERB_GAINED_TAG,
	D2C_VERB_LOST_TAG,
};

/* Subjects that are no records. */
enum {
	D2C_SUBJECT_SYMBOL = D2C_VOID, /* of which nothing tells the kind */
	D2C_SUBJECT_FILE = D2C_KIND_COUNT,
};

/* So many of a long list of names are printed, unless all are asked for. */
enum {
	D2C_FEW_NAMES = 5
};

/* The exports that lead to a change. */
struct d2c_reach {
	size_t count;
	const char **names; /* of the first few */
	size_t listed;
};

/* What a comparison of interfaces cannot see. */
enum d2c_blind_spot {
	D2C_UNSEEN_SYMBOLS, /* without a type on some side */
	D2C_UNSEEN_VIRTUAL_TABLES,
	D2C_UNSEEN_DEFINITIONS, /* that are forwards in the second file */
	D2C_UNSEEN_PARTS,	/* that the graph leaves out, or that nest too deep */
	D2C_BLIND_SPOT_COUNT,
};

struct d2c_change {
	const char *file; /* its path in a directory that is compared; else NULL */
	/* The subject: a struct, union, enum, typedef, base type, function or variable. */
	unsigned kind;
	const char *name; /* for an anonymous enum, "{FIRST, ...}" */
	/* If only one file has the subject, it was added or removed, and `to` may say more. */
	enum d2c_presence only_in;
	const char *part; /* "member a.b", "enumerator A", "parameter 2"; NULL for the whole */
	enum d2c_verb verb;
	const char *from, *to; /* either may be NULL */
	const char *effect;    /* of the subject's changes together, on the last of them; or NULL */
	/* Between interfaces. */
	bool is_compatible;	       /* the first file's users keep working */
	const struct d2c_reach *reach; /* may be NULL */
	size_t sequence;	       /* private */
};

/*
 * For each two files, changes come first, then what only the first has, then the second; each by
 * kind and name. Between interfaces, all that break come before all that do not.
 */
struct d2c_changes {
	D2C_ARRAY(struct d2c_change) list;
	struct d2c_arena texts;
	/* Between interfaces. */
	size_t root_count; /* the exports and types that were followed */
	D2C_ARRAY(const char *) unseen[D2C_BLIND_SPOT_COUNT]; /* their names */
};

/* A copy that lasts as long as the changes. NULL without memory. */
const char *d2c_changes_keep(struct d2c_changes *changes, const char *text);
/* Sorts those from position `first` on. */
void d2c_changes_sort(struct d2c_changes *changes, size_t first);
void d2c_changes_free(struct d2c_changes *changes);

/* "struct page: member flags moved from 0 to 8". `files` are what to call the two sides. */
void d2c_put_change(struct d2c_buffer *out, const struct d2c_change *change,
		    const char *const files[2]);

struct d2c_report_options {
	const char *files[2];
	bool all; /* give each change a line, even where many subjects have the same */
	bool abi; /* give verdicts, and say what was not seen */
	bool colour;
};

/* These fail only for want of memory. Write errors stay in the stream. */
bool d2c_report_changes(const struct d2c_changes *changes, const struct d2c_report_options *options,
			FILE *out, struct d2c_error *err);
bool d2c_report_changes_as_json(const struct d2c_changes *changes,
				const struct d2c_report_options *options, FILE *out,
				struct d2c_error *err);
