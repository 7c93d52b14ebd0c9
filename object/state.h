/*
 * The private part of an open object, for the files of this folder.
 *
 * Once the object is open only the atomic fields change, so what they hold is read with no lock.
 */
#pragma once

#include "object/contents.h"
#include "support/arena.h"

#include <pthread.h>
#include <stdatomic.h>

struct d2c_section_state {
	_Atomic(struct d2c_derived *) decompressed, relocated;
	_Atomic(struct d2c_derived *) relocation_spans; /* if it can be relocated in parts */
	_Atomic(struct d2c_derived *) symbol_addresses; /* of a symbol table */
	_Atomic(struct d2c_derived *) decoded;		/* of compact relocations */
	/* Section indexes, or 0. */
	uint32_t relocations;	   /* the first section that relocates this one */
	uint32_t next_relocations; /* the next that relocates the same one as this */
	uint32_t extended_indexes; /* the SHT_SYMTAB_SHNDX of a symbol table */
};

struct d2c_object_state {
	struct d2c_arena arena;
	struct d2c_contents contents; /* empty if borrowed */
	struct d2c_section_state *sections;
	uint32_t names_index;		       /* of the section that names the sections, or 0 */
	uint64_t section_table, segment_table; /* offsets */
	uint64_t commons_address;
	const struct d2c_section *descriptors; /* ppc64's .opd, or NULL */
	_Atomic(struct d2c_derived *) parts;
	_Atomic uint64_t derived_size;
	pthread_mutex_t relocating; /* held to make a whole copy of a section that has spans */
};
