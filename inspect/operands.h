/*
 * Names as people type them: `struct page` without quotes, and `page,folio`.
 *
 * Real names hold commas, and one may be `variable`. So a word that chooses something stays whole.
 */
#pragma once

#include "graph/pattern.h"
#include "inspect/select.h"
#include "support/name_list.h"

/* Whether the `length` characters are a word that may stand before a name. */
bool d2c_is_kind_word(const char *text, size_t length);
/* If not, the word is one pattern in any graph. */
bool d2c_may_be_regrouped(const char *word);
/* Appends the patterns that the words mean in the graphs, of which a NULL follows the last. */
bool d2c_operands_read(d2c_name_list *patterns, const struct d2c_graph *const *graphs,
		       char *const *words, size_t count, struct d2c_error *err);

/* Whether the pattern takes any record. */
bool d2c_chooses(struct d2c_pattern pattern, const struct d2c_graph *graph);
/* As d2c_select(), but a pattern that takes nothing is no error. */
bool d2c_select_any(const struct d2c_catalog *catalog, const char *text, d2c_id_list *found,
		    struct d2c_error *err);
