/* What a dump calls a container's kinds, types and symbols. Damage gives a remark, not an error. */
#pragma once

#include "ctf/view.h"

/* "INTEGER", "TYPEDEF". */
const char *d2c_ctf_kind_name(enum d2c_ctf_kind kind);
/* The string, or a remark in its place if the reference leads nowhere. */
const char *d2c_ctf_printable(const struct d2c_ctf_view *view, uint32_t reference);

/*
 * Appends the name of the view's `index`th type as illumos gives it: `char [8]`, `int (*)()`. Where
 * that needs a type that is not at hand, as without `parent`, it is "(unknown pointer)" or so.
 */
void d2c_put_ctf_type_name(struct d2c_buffer *out, const struct d2c_ctf_view *view,
			   const struct d2c_ctf_view *parent, uint32_t index);

/* The slots that name the entries: none if the symbols have changed. The caller frees slots->at. */
bool d2c_list_matching_slots(const struct d2c_ctf_view *view, d2c_slots *slots,
			     struct d2c_error *err);
/* The index of the next function or object symbol from slot *position on; 0 if none is left. */
uint32_t d2c_next_ctf_symbol(const d2c_slots *slots, size_t *position, bool is_function);
