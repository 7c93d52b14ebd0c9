/*
 * Checking the containers that a file stores: in themselves, against the kernel's rules and
 * libbpf, against the symbol table and the parent, and against the DWARF.
 *
 * The options that a container was written with are not stored; they are told from what it holds.
 */
#pragma once

#include "converter/load.h"

enum d2c_severity {
	D2C_FAULT,
	D2C_WARNING,
};

struct d2c_verify_options {
	/* Its source is the one container to check, or D2C_SOURCE_ANY for all. */
	struct d2c_load_options load;
	/* Gets each finding as one line, "BTF: ..."; of a flood, the first few and a count. */
	void (*report)(void *context, enum d2c_severity severity, const char *text);
	void *context;
};

struct d2c_verdict {
	bool is_present;
	bool has_dwarf; /* to compare with; without it the other checks are made all the same */
	uint64_t faults, warnings;
	uint64_t types;
};

/* Fails only if no check could be made: the file is unreadable, or holds no container. */
bool d2c_verify(const char *path, const struct d2c_verify_options *options,
		struct d2c_verdict verdicts[D2C_FORMAT_COUNT], struct d2c_error *err);
