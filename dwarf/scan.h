/* Reads an object's DWARF into interned shapes and a list of definitions. */
#pragma once

#include "graph/definitions.h"
#include "graph/shapes.h"

struct d2c_object;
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

/* A set of DW_AT_language codes. A zeroed one is empty. */
struct d2c_languages {
	uint64_t codes[2];
};

/* Adds a comma-separated list of names, such as "rust,c++". Fails on a name it does not know. */
bool d2c_languages_add(struct d2c_languages *set, const char *list, struct d2c_error *err);

/*
 * Keeps the buffers and caches of finished scans for later ones.
 * Threads may share it. All its scans' name pools must have one base.
 */
struct d2c_scan_cache;

/* NULL without memory, which scans accept too. */
struct d2c_scan_cache *d2c_scan_cache_new(void);
void d2c_scan_cache_free(struct d2c_scan_cache *cache);

/* A zeroed struct gives the defaults, on one thread. */
struct d2c_scan_options {
	unsigned threads;
	enum d2c_dwarf_reader reader;
	enum d2c_pointer_tags pointer_tags;
	struct d2c_languages excluded_languages;
	struct d2c_languages only_languages; /* empty: all */
	/* Every external function that a unit declares gets a definition without an address. */
	bool declared_functions;
	/* Where dwz's shared file is looked for: as the options of these names. May be NULL. */
	const char *root, *debug_dir;
	struct d2c_scan_cache *cache;
	/* Hears a low estimate of the memory that the scan is about to take. May be NULL. */
	void (*expect_memory)(size_t bytes, unsigned threads);
	/* Other work, or NULL. One of the threads finishes it before it takes a unit. */
	struct d2c_task *side_task;
};

struct d2c_scan_report {
	uint64_t units;		 /* that were read */
	uint64_t excluded_units; /* by language */
	uint64_t dwarf_bytes;
	/* Tags under pointers were read as clang's, though the file also has Solution 2 tags. */
	bool ambiguous_pointer_tags;
};

/*
 * `shapes` is initialised and empty, and `definitions` is zeroed; the caller frees both, even on
 * failure. The definitions' types are shape ids. Nothing in the results borrows from the object.
 * An object without DWARF fails with D2C_ERROR_NO_DWARF.
 */
bool d2c_dwarf_scan(struct d2c_object *object, const struct d2c_scan_options *options,
		    struct d2c_shapes *shapes, struct d2c_definitions *definitions,
		    struct d2c_scan_report *report, struct d2c_error *err);
