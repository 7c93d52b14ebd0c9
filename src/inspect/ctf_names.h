/* The names of a container's types as illumos's ctfdump gives them: `char [8]`, `int (*)()`. */
#pragma once

#include "ctf/view.h"

/* "INTEGER", "TYPEDEF". */
const char *d2c_ctf_kind_name(enum d2c_ctf_kind kind);
/* The string, or a remark in its place if the reference leads nowhere. */
const char *d2c_ctf_printable(const struct d2c_ctf_view *view, uint32_t reference);

/*
 * Appends the name of the view's `index`th type. Where that needs a type that is not at hand, as
 * without `parent`, it is "(unknown pointer)" or the like.
 */
void d2c_put_ctf_type_name(struct d2c_buffer *out, const struct d2c_ctf_view *view,
			   const struct d2c_ctf_view *parent, uint32_t index);
