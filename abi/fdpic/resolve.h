/* From an address of a process to a symbol, and from a function pointer to its function. */
#pragma once

#include "abi/fdpic/process.h"

struct d2c_place {
	uint32_t address;
	const struct d2c_loaded_module *module; /* NULL if it lies in none */
	uint32_t file_address;
	uint32_t symbol, offset; /* an index in the table of the module's file, or 0 */
};

struct d2c_resolution {
	struct d2c_place place;
	bool is_descriptor;
	/* The rest is for a descriptor. */
	const char *name;	   /* of the function; NULL if it is not known */
	struct d2c_place function; /* without an address if that is not known */
	uint32_t got;		   /* 0 if it is not known */
	bool is_unbound;	   /* lazy, and `function` is where the loader would find it */
	bool has_foreign_got;	   /* not that of the function's module: torn or overwritten */
};

/*
 * An address is taken for a descriptor if the file has one there, if it holds the entry point and
 * the GOT of a function, or with `is_pointer`. Fails if nothing is known of it.
 */
bool d2c_resolve(const struct d2c_process *process, uint32_t address, bool is_pointer,
		 struct d2c_resolution *resolution, struct d2c_error *err);
/* NULL if the place has no symbol. */
const char *d2c_place_name(const struct d2c_place *place);
