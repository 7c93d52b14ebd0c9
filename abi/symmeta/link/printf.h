/* SMT_PRINTF_FMT: choosing the smallest printf that has every specifier that a program uses. */
#pragma once

#include "abi/symmeta/link.h"
#include "abi/symmeta/table.h"
#include "support/buffer.h"

/* Adds the specifiers that a survey's functions use to the list in `needed`. */
bool d2c_link_add_printf_needs(const struct d2c_meta_table *survey, struct d2c_buffer *needed,
			       struct d2c_error *err);
/* *chosen becomes the index of the variant, unless none is offered. */
bool d2c_link_choose_printf(const struct d2c_link_options *options, const char *needed,
			    size_t *chosen, struct d2c_error *err);
