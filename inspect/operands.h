/*
 * Names as people type them: `struct page` without quotes, and `page,folio`.
 *
 * Real names hold commas, and one may be `variable`. So a word that chooses something stays whole.
 */
#pragma once

#include "inspect/select.h"

/* A zeroed one is empty. */
struct d2c_operands {
	D2C_ARRAY(char *) patterns; /* as for d2c_select() */
	struct d2c_arena texts;
};

/* As d2c_select(), but a pattern that takes nothing is no error. */
bool d2c_select_any(const struct d2c_catalog *catalog, const char *pattern, d2c_id_list *found,
		    struct d2c_error *err);
/* The caller frees the operands, even on failure. */
bool d2c_operands_read(struct d2c_operands *operands, const struct d2c_catalog *catalog,
		       char *const *words, size_t count, struct d2c_error *err);
void d2c_operands_free(struct d2c_operands *operands);
/* Whether the `length` characters are a word that may stand before a name. */
bool d2c_is_kind_word(const char *text, size_t length);
