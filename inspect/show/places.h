/*
 * Finds what each operand asks about: in a file's formats in turn, in each member of an archive, or
 * in the running kernel and then its modules. Nothing is printed until all are found.
 */
#pragma once

#include "converter/load/sources.h"
#include "inspect/operands.h"

#define D2C_KERNEL_DIRECTORY "/sys/kernel/btf"

struct d2c_subject {
	d2c_id id;
	const char *part; /* as parts.h has it; "" for the whole record */
};

/* One graph, and what is asked of it. */
struct d2c_place {
	const char *file, *member; /* `member` is NULL outside an archive */
	bool is_unexpected;	   /* the command line does not say that the types are from here */
	bool is_second;		   /* the format is not the first that was read */
	bool is_module;		   /* of the running kernel, whose own types were asked already */
	struct d2c_types *types;
	struct d2c_catalog catalog;
	D2C_ARRAY(struct d2c_subject) subjects;
};

/* Set the first fields, and zero the rest. It is to be freed, even after a failure. */
struct d2c_places {
	const struct d2c_load_options *load;
	char *const *words; /* without any, each source is asked for all its layouts */
	size_t word_count;
	bool wants_only_one; /* place for each operand */

	D2C_ARRAY(struct d2c_place) found;

	/* Private. */
	d2c_name_list operands;
	struct d2c_arena paths;
	D2C_ARRAY(struct d2c_operand_state) states;
	D2C_ARRAY(struct d2c_sources) files;
};

bool d2c_places_in_file(struct d2c_places *places, const char *path, struct d2c_error *err);
/* The root of the options, if any, goes before the kernel's directory. */
bool d2c_places_in_kernel(struct d2c_places *places, struct d2c_error *err);
/* Fails if another program has written to one of the files. */
bool d2c_places_check(const struct d2c_places *places, struct d2c_error *err);
void d2c_places_free(struct d2c_places *places);
