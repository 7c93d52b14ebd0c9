/*
 * Which ELF symbol has which type.
 *
 * - A function gets the prototype that its symbol's code really has, or none.
 * - A definition belongs to the symbol that has its address and its name. One without an address
 *   belongs to a symbol of its name that no other has claimed: a global one if it is external, a
 *   local one if the STT_FILE symbol before that names its unit's source file.
 * - Each defined function or data symbol gets a type, or is accounted for with a reason.
 * - No result depends on the ids of names.
 *
 * Index the symbols, which needs no DWARF and so can run beside the scan; match the
 * definitions, which needs no types and so can run beside deduplication; give them their types;
 * then ask for what either format wants, or both.
 */
#pragma once

#include "graph/definitions.h"
#include "graph/graph.h"
#include "graph/losses.h"
#include "object/symtab.h"

#define D2C_PERCPU_SECTION ".data..percpu"
#define D2C_KFUNC_TAG "bpf_kfunc"
#define D2C_FASTCALL_TAG "bpf_fastcall"

struct d2c_symbols;

enum d2c_variables {
	D2C_VARIABLES_ALL,
	D2C_VARIABLES_PERCPU,
	D2C_VARIABLES_NONE,
};

/* Which functions and variables get a record. */
enum d2c_symbol_rules {
	D2C_RULES_AUTO, /* the kernel's in a Linux kernel or module, else the exact ones */
	/* All whose type is certain, each with its linkage. */
	D2C_RULES_EXACT,
	/*
	 * Those that pahole has taught Linux to expect. It finds a function by name, so no two may
	 * share one; all are static; and a prototype may be a guess where kbuild needs an id.
	 */
	D2C_RULES_KERNEL,
};

/* A zeroed struct gives the defaults. */
struct d2c_record_options {
	enum d2c_variables variables;
	enum d2c_symbol_rules rules;
	bool no_kfunc_tags;
	/* Tag the arena pointers of kfuncs, which older kernels refuse. */
	bool kfunc_attributes;
};

/* The symbols that get no type though none is lost, such as those of code without DWARF. */
struct d2c_untyped {
	uint64_t count;
	struct d2c_losses list; /* empty unless asked for: a kernel has tens of thousands */
};

/* Where to account for the symbols that get no type. Either pointer may be NULL. */
struct d2c_accounts {
	struct d2c_losses *losses;
	struct d2c_untyped *untyped;
	bool lists_untyped;
};

#define D2C_NO_ACCOUNTS ((struct d2c_accounts){ 0 })

/*
 * `debug_file` is the separate file that holds the object's DWARF, or NULL. Both must outlive
 * the index. An object without symbols is no error. On failure *out is NULL.
 */
bool d2c_symbols_index(const struct d2c_object *object, const struct d2c_object *debug_file,
		       struct d2c_symbols **out, struct d2c_error *err);
/* Accepts NULL. */
void d2c_symbols_free(struct d2c_symbols *symbols);

/* False if no local function has that name. Threads may ask at once. */
bool d2c_symbols_have_local_function(const struct d2c_symbols *symbols, const char *name);

/* Before matching: in a linked AVR file, gives addresses of 16 bits the scale of the symbols. */
bool d2c_symbols_widen_addresses(const struct d2c_symbols *symbols, d2c_definition_list *variables,
				 const struct d2c_names *names, struct d2c_error *err);
/*
 * Matches either the functions or the variables, without reading their types. Two threads may do
 * both at once.
 */
bool d2c_symbols_match(struct d2c_symbols *symbols, const struct d2c_definitions *definitions,
		       const struct d2c_names *names, bool functions, struct d2c_error *err);
/*
 * The types of the matched definitions are now ids of `graph`; both must outlive the index.
 * A matched variable that is an array of unknown length gets the length of its symbol.
 */
bool d2c_symbols_take_types(struct d2c_symbols *symbols, struct d2c_definitions *definitions,
			    struct d2c_graph *graph, struct d2c_error *err);

/*
 * For CTF: a type for each symbol of `table` that has a slot, in the table's order; 0 where it is
 * unknown. An alias gets the type of what lies at its address. `table` is any symbol table of the
 * object. `types` has room for them all.
 */
bool d2c_symbols_slot_types(const struct d2c_symbols *symbols, const struct d2c_symtab *table,
			    d2c_id *types, struct d2c_accounts accounts, struct d2c_error *err);

/* For BTF: appends FUNC, VAR, SECTION and DECL_TAG records to the graph that was matched. */
bool d2c_symbols_add_records(const struct d2c_symbols *symbols,
			     const struct d2c_record_options *options, struct d2c_graph *graph,
			     struct d2c_accounts accounts, struct d2c_error *err);
