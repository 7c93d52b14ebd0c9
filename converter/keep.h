/*
 * Which records a container is to keep, where the user wants only some.
 *
 * - A symbol that is chosen, by its name or as an export, stands for all at its address: only one
 *   of several aliases has a record.
 * - The cost is linear in the file, however many names there are without wildcards.
 */
#pragma once

#include "format/symbol_types.h"
#include "graph/losses.h"
#include "graph/pattern.h"
#include "support/map.h"
#include "support/name_list.h"

/* A zeroed struct keeps everything. */
struct d2c_keep_options {
	d2c_name_list names, lists;
	bool exported;
};

/* Those options, with their lists read. It is then only read, so threads may share it. */
struct d2c_keep {
	bool is_on, exported;
	/* Private. */
	d2c_name_list texts;
	size_t named_count; /* the first texts, which come from no list */
	struct d2c_patterns patterns;
};

/* `keep` is zeroed. The caller frees it, even on failure. */
bool d2c_keep_init(struct d2c_keep *keep, const struct d2c_keep_options *options,
		   struct d2c_error *err);
void d2c_keep_free(struct d2c_keep *keep);

/* What is chosen for one container. A zeroed one may be freed. */
struct d2c_choice {
	const struct d2c_keep *keep;
	/* Private. */
	bool *is_matched;	  /* by pattern */
	struct d2c_map places;	  /* the addresses of the symbols, in the object added last */
	struct d2c_names symbols; /* and their names, in all objects */
};

bool d2c_choice_init(struct d2c_choice *choice, const struct d2c_keep *keep, struct d2c_error *err);
/* Chooses among its symbols. `debug_file` may be NULL. */
bool d2c_choice_add_object(struct d2c_choice *choice, const struct d2c_object *object,
			   const struct d2c_object *debug_file, struct d2c_error *err);
/* Takes the types from the slots that are not chosen, and marks those of the others. */
void d2c_choice_mark_slots(const struct d2c_choice *choice, struct d2c_symbol_types *symbols,
			   bool *marks);
/* `marks` is by id. */
void d2c_choice_mark(struct d2c_choice *choice, const struct d2c_graph *graph, bool *marks);
/* Afterwards: fails if nothing is marked, or a name that came from no list has matched nothing. */
bool d2c_choice_check(const struct d2c_choice *choice, const struct d2c_graph *graph,
		      const bool *marks, struct d2c_error *err);
/* Counts the names that have matched nothing; those of lists only `with_lists`. */
void d2c_choice_account(const struct d2c_choice *choice, bool with_lists,
			struct d2c_losses *losses);
void d2c_choice_free(struct d2c_choice *choice);
