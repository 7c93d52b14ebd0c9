/* A linked file or a core file as a loader sees it: by segment and address. */
#pragma once

#include "object/symtab.h"

/* The first segment of that type, or NULL. */
const struct d2c_segment *d2c_segment_of_type(const struct d2c_object *object, uint32_t type);
/* The first loaded segment that holds all `size` bytes at the address, or NULL. */
const struct d2c_segment *d2c_segment_at(const struct d2c_object *object, uint64_t address,
					 uint64_t size);
/* "r-x" and so on. */
const char *d2c_permissions_text(uint32_t segment_flags);

/* What the file stores from that address to the end of its segment; perhaps nothing. */
struct d2c_bytes d2c_image_bytes(const struct d2c_object *object, uint64_t address);
/* The 32-bit word that is loaded at the address, before relocation. False if none is. */
bool d2c_image_word(const struct d2c_object *object, uint64_t address, uint32_t *word);
/* The low 32 bits of the first dynamic entry with that tag. False if there is none. */
bool d2c_dynamic_word(const struct d2c_object *object, uint64_t tag, uint32_t *word);
/* The same, from the entry at *index on. *index becomes that of the entry found. */
bool d2c_dynamic_entry(const struct d2c_object *object, uint64_t tag, size_t *index,
		       uint32_t *word);

/* Whether it is a shared object, and not a position-independent executable. */
bool d2c_is_library(const struct d2c_object *object);
