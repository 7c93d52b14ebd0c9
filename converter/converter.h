/*
 * The pipeline from a file's DWARF to its CTF and BTF, for one file or many.
 *
 * - A file is changed only if all that was asked of it succeeded.
 * - The bytes written depend on the input and the options, but never on `threads`.
 * - A converter loads its parents once, and is then only read: threads may share it.
 */
#pragma once

#include "btf/lower.h"
#include "dwarf/scan.h"
#include "graph/losses.h"
#include "symbols/symbols.h"

struct d2c_analysis;

enum d2c_format {
	D2C_FORMAT_CTF,
	D2C_FORMAT_BTF,
	D2C_FORMAT_COUNT,
};

enum d2c_flattening {
	D2C_FLATTEN_AUTO, /* in a Linux kernel or module */
	D2C_FLATTEN_ALWAYS,
	D2C_FLATTEN_NEVER,
};

struct d2c_format_options {
	bool wanted;	    /* implied by `file` */
	const char *file;   /* write the bare container here ("-": stdout), not into the object */
	const char *parent; /* write a child of the container in this object or bare file */
};

/* A zeroed struct gives the defaults: both formats, in place. Texts are borrowed. */
struct d2c_convert_options {
	/* With neither wanted, both are written, except that a .BTF in use is kept. */
	struct d2c_format_options formats[D2C_FORMAT_COUNT];
	const char *output; /* write a changed copy here */
	unsigned threads;   /* 0: as many as the process has CPUs */

	bool one_file; /* a promise, by which only a part of a BTF parent need be read */

	struct d2c_scan_options scan; /* its `threads` and `cache` are ignored */
	const char *debug_file;
	bool strip_signature;
	bool strip_debug; /* remove the debug sections while writing */

	const char *label;
	unsigned ctf_version; /* 0: the parent's, else 2 if all fits, else 3 */
	bool no_compress;
	bool dynsym;

	struct d2c_btf_options btf; /* its `flatten_arrays` is ignored */
	enum d2c_flattening flattening;
	struct d2c_record_options records;
	bool replace_btf;
	bool distill_base;

	/* Called, unless NULL, on each deduplicated graph before it is lowered. */
	bool (*amend)(const void *context, struct d2c_analysis *analysis,
		      struct d2c_losses *ctf_losses, struct d2c_error *err);
	const void *amend_context;
};

/* Why the options cannot be used together, or NULL. */
const char *d2c_find_option_conflict(const struct d2c_convert_options *options);

enum d2c_stage {
	D2C_STAGE_OPEN,
	D2C_STAGE_SCAN,
	D2C_STAGE_DEDUP,
	D2C_STAGE_SYMBOLS,
	D2C_STAGE_LOWER,
	D2C_STAGE_MINIMISE,
	D2C_STAGE_SUBTRACT,
	D2C_STAGE_ENCODE,
	D2C_STAGE_WRITE,
	D2C_STAGE_COUNT,
};

struct d2c_format_result {
	bool written;
	unsigned version;
	char why_not_ctf2[192]; /* "" unless version 3 was chosen because 2 is too small */
	uint64_t types, bytes;
	uint64_t functions, variables; /* that have a type in the container */
	struct d2c_losses losses;
	double seconds[D2C_STAGE_COUNT]; /* in the stages that each format has for itself */
};

/* For an archive, the sums over its members. A zeroed one may be freed. */
struct d2c_result {
	bool kept_btf; /* a .BTF that is in use was left as it is */
	uint64_t objects, objects_without_dwarf;
	struct d2c_scan_report scan;
	uint64_t shapes, types; /* before and after deduplication */
	struct d2c_format_result formats[D2C_FORMAT_COUNT];
	double seconds[D2C_STAGE_COUNT]; /* in the stages that the formats share */
};

/* Adds one result to another. The subjects of its losses get `origin`, unless NULL, in front. */
bool d2c_result_add(struct d2c_result *total, const struct d2c_result *part, const char *origin,
		    struct d2c_error *err);
void d2c_result_free(struct d2c_result *result);
/* "CTF" or "BTF". */
const char *d2c_format_name(enum d2c_format format);

struct d2c_converter;

/* Copies the options and loads the parents. An error names the parent. On failure *out is NULL. */
bool d2c_converter_new(const struct d2c_convert_options *options, struct d2c_converter **out,
		       struct d2c_error *err);
/* Accepts NULL. */
void d2c_converter_free(struct d2c_converter *converter);

/*
 * Converts an object, a compressed one or an archive. Without DWARF it fails with
 * D2C_ERROR_NO_DWARF, but DWARF whose units are all excluded is no error. The caller frees the
 * result, even on failure.
 */
bool d2c_convert_file(const struct d2c_converter *converter, const char *path,
		      struct d2c_result *result, struct d2c_error *err);
