/*
 * What an ARM FDPIC file says of itself. Addresses are those of the file, before loading.
 *
 * - Dynamic relocations are found as a loader finds them, so section headers are not needed.
 * - Nothing is checked against the ABI here: see check.h.
 * - All that a module gives out is borrowed until it is closed.
 */
#pragma once

#include "abi/fdpic/symbols.h"
#include "abi/image.h"

/* The loader's pointer to r_debug. */
#define D2C_DEBUG_POINTER "_dl_debug_addr"

enum {
	D2C_OSABI_ARM_FDPIC = 65,
	D2C_FDPIC_WORD = 4,
	D2C_DESCRIPTOR_SIZE = 8,
	/* The resolver's descriptor, then a pointer to the link_map. */
	D2C_GOT_RESERVED_WORDS = 3,
	D2C_GOT_LINK_MAP_AT = 8,
};

/* <elf.h> lacks these. */
enum d2c_fdpic_relocation_type {
	D2C_R_GOTFUNCDESC = 161,
	D2C_R_GOTOFFFUNCDESC,
	D2C_R_FUNCDESC,
	D2C_R_FUNCDESC_VALUE,
	D2C_R_TLS_GD32_FDPIC,
	D2C_R_TLS_LDM32_FDPIC,
	D2C_R_TLS_IE32_FDPIC,
};

struct d2c_fdpic_relocation {
	uint32_t offset, type;
	struct d2c_symbol symbol; /* a dynamic one has no `section`, and its `address` is `value` */
	/* The section that a relocation for the linker applies to; NULL for a dynamic one. */
	const struct d2c_section *target;
	bool is_plt; /* in DT_JMPREL */
};

enum d2c_descriptor_kind {
	D2C_DESCRIPTOR_LOCAL,	 /* of a function in the file, filled in by a relocation */
	D2C_DESCRIPTOR_FIXUP,	 /* the same, by two rofixups */
	D2C_DESCRIPTOR_BOUND,	 /* of a symbol that is looked up at load time */
	D2C_DESCRIPTOR_LAZY,	 /* the same, at the first call */
	D2C_DESCRIPTOR_OFFICIAL, /* made by the loader, which stores a pointer to it at `address` */
};

struct d2c_descriptor {
	enum d2c_descriptor_kind kind;
	uint32_t address;
	const char *symbol; /* that is looked up; else NULL */
	bool has_entry;	    /* the function is in this file */
	uint32_t entry;	    /* with the Thumb bit */
	uint32_t stub;	    /* of a lazy one: the code that calls the resolver */
};

struct d2c_fdpic_module {
	struct d2c_object *object;
	struct d2c_fdpic_symbols symbols;
	bool has_got;
	uint32_t got;
	bool has_fixups;
	uint32_t fixups_address, fixups_size;
	D2C_ARRAY(uint32_t) fixups; /* the last is the GOT's address, not a place to fix */
	D2C_ARRAY(struct d2c_fdpic_relocation) relocations;
	D2C_ARRAY(struct d2c_descriptor) descriptors; /* by address */
};

/* Fails with D2C_ERROR_OTHER_ABI unless it is marked as ARM FDPIC. On failure *out is NULL. */
bool d2c_fdpic_open(const char *path, struct d2c_fdpic_module **out, struct d2c_error *err);
/* Accepts NULL. */
void d2c_fdpic_close(struct d2c_fdpic_module *module);

/* The descriptor that lies at the address, or NULL. */
const struct d2c_descriptor *d2c_fdpic_descriptor_at(const struct d2c_fdpic_module *module,
						     uint32_t address);
/* Whether the file defines the symbol, and with which value. */
bool d2c_fdpic_value_of(const struct d2c_fdpic_module *module, const char *name, uint32_t *value);
/* The name of an FDPIC or TLS relocation type; NULL for any other. */
const char *d2c_fdpic_relocation_name(uint32_t type);
/* "lazy" and so on. */
const char *d2c_descriptor_kind_name(enum d2c_descriptor_kind kind);
