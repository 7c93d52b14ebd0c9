/* One container under check, the report of its findings, and the steps that all formats share. */
#pragma once

#include "inspect/diff/diff.h"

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
	unsigned named; /* a bit for the index of each format that the user named */
	bool subset;	/* it is no fault that a container lacks part of the DWARF */
};

struct d2c_verdict {
	bool is_present;
	bool has_dwarf; /* to compare with; without it the other checks are made all the same */
	uint64_t faults, warnings;
	uint64_t types;
};

enum d2c_ambiguity {
	/* No function is global: the kernel's rules, or a file whose typed ones are all static. */
	D2C_AMBIGUOUS_RULES = 1 << 0,
	/* Only the per-CPU section is listed, but some variable is not in it. */
	D2C_AMBIGUOUS_VARIABLES = 1 << 1,
	/* Only the parent has the attribute of arena pointers, which a child may share. */
	D2C_AMBIGUOUS_KFUNC_ATTRIBUTES = 1 << 2,
};

/* A site counts on both sides if its arguments differ. */
struct d2c_site_differences {
	uint64_t missing, unfounded; /* only in the DWARF; only in the container */
	char first[224];
};

/*
 * What a container shows of the options that wrote it, since they are not stored. Where the records
 * fit two settings of an option, `diff` has the likelier one and `ambiguities` names the option. A
 * zeroed struct has the defaults, and nothing ambiguous.
 */
struct d2c_inferred_options {
	struct d2c_diff_options diff;
	bool has_type_tags;
	unsigned ambiguities;
	/* NULL unless it has inline sites. */
	bool (*compare_sites)(const struct d2c_graph *dwarf, const struct d2c_graph *stored,
			      d2c_id first_own, struct d2c_site_differences *out,
			      struct d2c_error *err);
};

/* A file's DWARF, which serves all its containers. */
struct d2c_dwarf_reading {
	struct d2c_dwarf_types types;
	struct d2c_scan_options options; /* that they were read with */
	bool is_read;
};

struct d2c_check {
	const struct d2c_verify_options *options;
	struct d2c_source *source;
	const struct d2c_format *format;
	struct d2c_container *container;
	struct d2c_types *types; /* the container's; a distilled one is not relocated */
	struct d2c_inferred_options inferred;
	struct d2c_dwarf_reading *dwarf;
	struct d2c_site_differences sites; /* of the comparison that found the fewest */
	bool has_compared_sites;
	struct d2c_verdict *verdict;
	uint64_t reported[2]; /* by severity, in the present step */
};

void d2c_report_finding(struct d2c_check *check, enum d2c_severity severity, const char *format,
			...) D2C_PRINTF(3);
/* Ends a step, and says how many of its findings were not reported. */
void d2c_end_step(struct d2c_check *check);

/* Whether the members of the container's own structs end within them. */
bool d2c_check_members_fit(struct d2c_check *check, struct d2c_error *err);

/* Compares with the DWARF, as the container's writer would have read it. */
bool d2c_check_against_dwarf(struct d2c_check *check, struct d2c_error *err);

/*
 * The checks that each format has for itself, in the file of its name. They report what they find,
 * and fail only where they cannot go on. They may fill in `inferred`.
 */
typedef bool d2c_format_check(struct d2c_check *check, struct d2c_error *err);

d2c_format_check d2c_check_ctf, d2c_check_btf, d2c_check_gnu_ctf;

/* The compiler leaves part of the types of a BPF object for libbpf to fill in. */
static inline bool d2c_is_bpf_object(const struct d2c_check *check)
{
	const struct d2c_object *object = check->source->input.object;

	return object && object->machine == EM_BPF;
}
