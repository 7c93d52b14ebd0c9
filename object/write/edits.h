/*
 * An image's section table as it is to become.
 *
 * - The image itself never changes: new contents are copies, which live as long as the edits.
 * - A section keeps its index, even if it is removed, until d2c_edits_finish().
 */
#pragma once

#include "object/object.h"
#include "support/arena.h"
#include "support/array.h"

struct d2c_new_section {
	const char *name;
	uint32_t type;
	uint32_t link, info;
	uint64_t flags;
	uint64_t alignment; /* 0 or a power of two */
	uint64_t entry_size;
	struct d2c_bytes contents;
};

struct d2c_planned_section {
	struct d2c_section header;
	const uint8_t *contents; /* header.size new bytes; NULL while they are the image's */
	bool removed;
	uint32_t new_index; /* while sections are dropped; 0 for a removed one */
};

/* Zeroed but for `object` before the first edit. */
struct d2c_edits {
	struct d2c_object *object;
	D2C_ARRAY(struct d2c_planned_section) sections;
	uint32_t names_index;
	bool changed;
	bool repack; /* close the gaps that removed sections leave */
	struct d2c_arena arena;
};

/*
 * Adds a section, or replaces the one of that name. The name and the contents are copied.
 * One that d2c_section_is_loaded cannot be replaced.
 * *index, unless NULL, gets the section's index, for the `link` or `info` of a later one.
 */
bool d2c_edits_put(struct d2c_edits *edits, const struct d2c_new_section *section, uint32_t *index,
		   struct d2c_error *err);
/*
 * Gives the section at header->index that header, and new contents unless their `data` is NULL.
 * The index after the last adds a section. What refers to the section stays as it is. Only for
 * sections that no segment holds; a string table may only grow. The name and contents are copied.
 */
bool d2c_edits_amend(struct d2c_edits *edits, const struct d2c_section *header,
		     struct d2c_bytes contents, struct d2c_error *err);
/*
 * Removes the sections of that name, if any, with their relocations. Later sections are
 * renumbered wherever ELF itself holds their indexes; every symbol keeps its index.
 */
bool d2c_edits_remove(struct d2c_edits *edits, const char *name, struct d2c_error *err);
/* Removes DWARF and stabs in the same way, and gives their space back. */
bool d2c_edits_remove_debug(struct d2c_edits *edits, struct d2c_error *err);

/* After the last edit: names the new sections, and drops the removed ones from the table. */
bool d2c_edits_finish(struct d2c_edits *edits, struct d2c_error *err);
/* Leaves the object open. */
void d2c_edits_free(struct d2c_edits *edits);

struct d2c_bytes d2c_planned_bytes(const struct d2c_edits *edits,
				   const struct d2c_planned_section *section);
