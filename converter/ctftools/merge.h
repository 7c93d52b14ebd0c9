/*
 * Merging the CTF of a linker's inputs into its output, which needs no DWARF.
 *
 * - The output is changed only if all succeeded. Whatever CTF it had is replaced, never read.
 * - The same inputs in the same order give the same bytes.
 */
#pragma once

#include "converter/converter.h"
#include "converter/ctftools/c_files.h"
#include "converter/result.h"

struct d2c_merge_request {
	const char *output;	   /* an object that exists */
	const char *const *inputs; /* objects, or archives of them */
	size_t input_count;
	struct d2c_excused_sources excused; /* the C files whose objects may lack CTF */
	bool needs_parents_label;	    /* a label that is given must be the parent's */
	bool skips_bitcode;
};

/*
 * The converter gives the parent, label, version, `dynsym` and `strip_debug`. An error names the
 * file. If no input has CTF, it succeeds and writes nothing. The caller frees the result.
 */
bool d2c_merge_files(const struct d2c_converter *converter, const struct d2c_merge_request *request,
		     struct d2c_result *result, struct d2c_error *err);
