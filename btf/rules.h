/* The checks that Linux makes before it accepts BTF. */
#pragma once

#include "btf/view.h"

enum d2c_btf_check {
	/* Made on all BTF: a kernel or module that fails it has no usable BTF. */
	D2C_BTF_CHECK_ALWAYS,
	/* Made only by the BPF_BTF_LOAD system call. */
	D2C_BTF_CHECK_STRICT,
	/* A feature that a build asks for only if its kernel has it. */
	D2C_BTF_CHECK_FEATURE,
};

/*
 * `text` names the record and the rule: "[12] STRUCT 'a$b': the name is not an identifier".
 * `lifted` is the first version of Linux without that rule, or NULL if we know of none.
 */
typedef void d2c_btf_complaint(void *context, enum d2c_btf_check check, const char *lifted,
			       const char *text);

/*
 * Complains of each broken rule in the view's own records, which may refer to anything. As in the
 * kernel, the checks that follow edges are made only if all others pass. Fails only for want of
 * memory.
 */
bool d2c_btf_check_rules(const struct d2c_btf_view *view, unsigned pointer_size,
			 d2c_btf_complaint *hear, void *context, struct d2c_error *err);
