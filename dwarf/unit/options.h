/* What a scan is asked to read, and how. No option changes while it runs. */
#pragma once

#include "dwarf/unit/languages.h"

#include <stddef.h>

struct d2c_memo;
struct d2c_scan_cache;
struct d2c_stocks;
struct d2c_task;

enum d2c_dwarf_reader {
	D2C_READER_NATIVE,
	D2C_READER_LIBDWARF,
};

/* What a `btf_type_tag` annotation that is the child of a pointer applies to. */
enum d2c_pointer_tags {
	D2C_TAGS_ON_POINTEE,
	D2C_TAGS_ON_SELF,
};

/* A zeroed struct gives the defaults, on one thread. */
struct d2c_scan_options {
	unsigned threads;
	enum d2c_dwarf_reader reader;
	enum d2c_pointer_tags pointer_tags;
	struct d2c_languages excluded_languages;
	struct d2c_languages only_languages; /* empty: all */
	/* Every external function that a unit declares gets a definition without an address. */
	bool declared_functions;
	/* Also find where functions are inlined, and where their arguments are there. */
	bool inline_sites;
	/* Report for how long the lock of the shapes is held. */
	bool times_lock;
	/* Where other DWARF files are looked for: as the options of these names. May be NULL. */
	const char *root, *debug_dir;
	struct d2c_scan_cache *cache;
	/* If many files are read: their stocks, and the memo of the one that this scan adds to. */
	struct d2c_stocks *stocks;
	struct d2c_memo *memo;
	/* Hears a low estimate of the memory that the scan is about to take. May be NULL. */
	void (*expect_memory)(size_t bytes, unsigned threads);
	/* Hears, from one thread, of jobs done; last with done == count. May be NULL. */
	void (*progress)(void *context, size_t done, size_t count);
	void *progress_context;
	/* Other work, or NULL. One of the threads finishes it before it takes a unit. */
	struct d2c_task *side_task;
	/* Asked from any thread, with the side task's context, once that is done. May be NULL. */
	bool (*has_local_function)(const void *context, const char *name);
};

static inline bool d2c_language_is_excluded(const struct d2c_scan_options *options,
					    uint32_t language)
{
	return !d2c_languages_allow(&options->only_languages, &options->excluded_languages,
				    language);
}
