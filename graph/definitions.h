/*
 * The functions and variables that the debug information defines, as facts. Which symbol each
 * belongs to, and whether its type can be trusted, is decided in symbols/.
 */
#pragma once

#include "graph/sites.h"

enum d2c_definition_flag {
	D2C_EXTERNAL = 1 << 0,
	/* Without it the code was folded, inlined or dropped, and only the name is left. */
	D2C_HAS_ADDRESS = 1 << 1,
	D2C_ARTIFICIAL = 1 << 2,
	/* A static variable inside a function. */
	D2C_FUNCTION_LOCAL = 1 << 3,
	/* Only a thread-local symbol can be its own. `address` is an offset into that storage. */
	D2C_THREAD_LOCAL = 1 << 4,
	/* The compiler says that the function does not follow the calling convention. */
	D2C_NO_CALL = 1 << 5,
	/* Some parameter has no location, or a constant one. */
	D2C_DEAD_PARAMETER = 1 << 6,
	/* The code lists its parameters at other positions than the source. */
	D2C_REORDERED_PARAMETERS = 1 << 7,
	/* From an assembler's unit, which states no types: the prototype is a guess. */
	D2C_ASSEMBLY = 1 << 8,
	/* From a unit with little more than line tables, where all look like `void f(void)`. */
	D2C_UNTYPED = 1 << 9,
	/* Its language passes arguments unlike C, as Go and Fortran do. */
	D2C_FOREIGN_CALL = 1 << 10,
	/* Rust's own convention, which is C's only for numbers and pointers. */
	D2C_RUST_CALL = 1 << 11,
	/* Defined in C without a prototype, so callers promote the arguments. */
	D2C_OLD_STYLE = 1 << 12,
	/* A variable whose value is computed from what lies at `address`, or lies there in part. */
	D2C_COMPUTED = 1 << 13,
	/* It stands for a unit's inline sites of the function. `address` is that unit's number. */
	D2C_INLINED = 1 << 14,
};

enum {
	D2C_TRACKED_PARAMETERS = 8,
	D2C_NO_REGISTER = 0xff,
};

struct d2c_definition {
	uint64_t address; /* on the scale of d2c_symbol.address */
	d2c_name name;
	d2c_name linkage_name; /* 0 unless the symbol is spelled otherwise */
	d2c_id type;	       /* for a function, a prototype flagged D2C_SIGNATURE */
	uint32_t unit;	       /* index of the unit in whose scope `type` was read */
	uint32_t flags;
	uint32_t first_tag, tag_count;
	/* The DWARF number of the register that each parameter arrives in, where one is stated. */
	uint8_t registers[D2C_TRACKED_PARAMETERS];
};

struct d2c_definition_tag {
	d2c_name text;
	uint32_t component; /* 0: the definition itself; n: its nth parameter */
};

enum d2c_argument_form {
	D2C_ARGUMENT_UNKNOWN,
	D2C_ARGUMENT_INEXPRESSIBLE, /* known, but of none of these forms */
	D2C_ARGUMENT_DOUBTFUL,	    /* in memory that may not hold it yet */
	D2C_ARGUMENT_CONSTANT,	    /* `number` */
	D2C_ARGUMENT_ADDRESS,	    /* `number`, on the scale of d2c_symbol.address */
	D2C_ARGUMENT_SUM,	    /* the register `base`, plus `number` */
	D2C_ARGUMENT_MEMORY,	    /* it lies at that sum */
	D2C_ARGUMENT_PAIR,	    /* the registers `base` and `number` */
};

/* In place of a register, until frames are resolved: DWARF's canonical frame address. */
#define D2C_CALL_FRAME (D2C_FRAME_BASE - 1)
/* The address of a site whose code the linker has dropped. */
#define D2C_DISCARDED UINT64_MAX
#define D2C_MAX_SITE_ARGUMENTS 256

/* Where an argument is at an inline site. */
struct d2c_argument {
	uint64_t number;
	uint32_t base;
	uint8_t form;
	uint8_t smallest, largest; /* it holds only for a parameter of such a size */
};

static inline struct d2c_argument d2c_constant_argument(uint64_t number)
{
	return (struct d2c_argument){ number, .form = D2C_ARGUMENT_CONSTANT,
				      .largest = sizeof(number) };
}

/* It has an argument for each parameter, or none if there are too many. */
struct d2c_found_site {
	uint64_t address;
	uint32_t function; /* among the inlined ones */
	uint32_t first_argument;
};

typedef D2C_ARRAY(struct d2c_definition) d2c_definition_list;

/* In the order of the debug information, whatever the number of threads. */
struct d2c_definitions {
	d2c_definition_list functions, variables;
	D2C_ARRAY(struct d2c_definition_tag) tags;
	/* By unit: the name of its source file as the compiler gave it, or 0. */
	D2C_ARRAY(d2c_name) unit_names;
	/* These are empty unless inline sites were asked for. */
	d2c_definition_list inlined;
	D2C_ARRAY(struct d2c_found_site) sites;
	D2C_ARRAY(struct d2c_argument) arguments;
};

void d2c_definitions_drop_sites(struct d2c_definitions *definitions);
void d2c_definitions_free(struct d2c_definitions *definitions);

static inline uint32_t d2c_argument_count(const struct d2c_definitions *all, size_t site)
{
	size_t end = site + 1 < all->sites.count ? all->sites.at[site + 1].first_argument
						 : all->arguments.count;

	return (uint32_t)end - all->sites.at[site].first_argument;
}
