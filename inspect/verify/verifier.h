/* What the parts of d2c_verify() share. */
#pragma once

#include "converter/analysis.h"
#include "converter/stored.h"
#include "inspect/verify/verify.h"

/* The file, and its DWARF once a container has asked for it. */
struct d2c_verifier {
	const struct d2c_verify_options *options;
	struct d2c_input input;
	struct d2c_analysis analysis;
	struct d2c_scan_options scanned; /* what `analysis` was made with */
	bool has_analysis;
};

/* One container under check. */
struct d2c_check {
	struct d2c_verifier *verifier;
	struct d2c_verdict *verdict;
	struct d2c_names names;
	struct d2c_parent parent;
	struct d2c_stored stored;
	struct d2c_loaded *loaded;
	uint64_t reported[2]; /* by severity, in the present step */
};

void d2c_find(struct d2c_check *check, enum d2c_severity severity, const char *format, ...)
	D2C_PRINTF(3);
/* Ends a step, and says how many of its findings were not reported. */
void d2c_end_step(struct d2c_check *check);

/* Each of these reports what it finds, and fails only where it cannot go on. */
bool d2c_check_btf(struct d2c_check *check, struct d2c_error *err);
bool d2c_check_against_dwarf(struct d2c_check *check, struct d2c_error *err);

/* The compiler leaves part of the BTF of a BPF object for libbpf to fill in. */
static inline bool d2c_is_bpf_object(const struct d2c_check *check)
{
	const struct d2c_object *object = check->verifier->input.object;

	return object && object->machine == EM_BPF;
}
