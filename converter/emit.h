/* From a neutral graph to a container's bytes: lower, minimise, subtract the parent, encode. */
#pragma once

#include "converter/converter.h"
#include "ctf/read.h"
#include "object/write/file.h"

/* The parents' names. A graph given to the functions below has a pool that extends this one. */
const struct d2c_names *d2c_converter_names(const struct d2c_converter *converter);

/* One container on its way into an object. Set the first three fields, and zero the rest. */
struct d2c_emission {
	const struct d2c_converter *converter;
	const struct d2c_object *object;
	const struct d2c_graph *neutral; /* only read, so two threads may share it */

	struct d2c_buffer container, distilled_base;
	struct d2c_format_result result;
};

void d2c_emission_free(struct d2c_emission *emission);

/* The symbol table that the object's CTF is to follow; it may be one without symbols. */
bool d2c_open_ctf_symtab(const struct d2c_object *object, bool dynsym, struct d2c_symtab *table,
			 struct d2c_error *err);
/* The roots of `symbols` are ids of the neutral graph, and are overwritten. */
bool d2c_emit_ctf(struct d2c_emission *emission, struct d2c_ctf_symbols *symbols,
		  struct d2c_error *err);
bool d2c_put_ctf(struct d2c_file *file, size_t image, const struct d2c_emission *emission,
		 const struct d2c_symtab *table, struct d2c_error *err);

bool d2c_emit_btf(struct d2c_emission *emission, struct d2c_error *err);
bool d2c_put_btf(struct d2c_file *file, size_t image, const struct d2c_emission *emission,
		 struct d2c_error *err);
