/* What a header says to the preprocessor, before and after its declarations. */
#pragma once

#include "graph/names.h"
#include "support/buffer.h"

/* The include guard is made from `file_name`. `names` has every name that the header may use. */
void d2c_put_prologue(struct d2c_buffer *out, const struct d2c_names *names, const char *file_name);
/* Defines `__ksym`, `__weak` and `__bpf_fastcall`, and the macro by which libbpf knows a kernel. */
void d2c_put_kernel_macros(struct d2c_buffer *out, bool is_linux);
void d2c_put_epilogue(struct d2c_buffer *out, const struct d2c_names *names);
