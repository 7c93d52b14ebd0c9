/*
 * Checking the containers that a file stores: in themselves, against the kernel's rules and
 * libbpf, against the symbol table and the parent, and against the DWARF.
 *
 * The options that a container was written with are not stored; they are told from what it holds.
 */
#pragma once

#include "inspect/verify/check.h"

/* Fails only if no check could be made: the file has changed, or holds no container. */
bool d2c_verify(struct d2c_source *source, const struct d2c_verify_options *options,
		struct d2c_verdict verdicts[D2C_FORMAT_COUNT], struct d2c_error *err);
