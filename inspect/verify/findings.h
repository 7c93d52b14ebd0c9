/* One container under check, and how what is found in it gets reported. */
#pragma once

#include "converter/load/types.h"

enum d2c_severity {
	D2C_FAULT,
	D2C_WARNING,
};

struct d2c_verify_options {
	/* Its format is that of the one container to check, or NULL for all. */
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

struct d2c_check {
	const struct d2c_verify_options *options;
	struct d2c_source *source;
	const struct d2c_format *format;
	struct d2c_container *container;
	struct d2c_types *types; /* the container's; a distilled one is not relocated */
	struct d2c_verdict *verdict;
	uint64_t reported[2]; /* by severity, in the present step */
};

void d2c_report_finding(struct d2c_check *check, enum d2c_severity severity, const char *format,
			...) D2C_PRINTF(3);
/* Ends a step, and says how many of its findings were not reported. */
void d2c_end_step(struct d2c_check *check);

/* The compiler leaves part of the types of a BPF object for libbpf to fill in. */
static inline bool d2c_is_bpf_object(const struct d2c_check *check)
{
	const struct d2c_object *object = check->source->input.object;

	return object && object->machine == EM_BPF;
}
