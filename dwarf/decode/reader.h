/*
 * A reader decodes one unit at a time into a tree. It belongs to one thread.
 *
 * A unit that others refer to has a shared tree, which is frozen. Most are abridged: such a tree
 * serves the unit's own scan too, and lacks the functions that are only declared, of which few are
 * ever cited. Those are recalled, which is to read one DIE again.
 */
#pragma once

#include "dwarf/decode/libdwarf.h"
#include "dwarf/decode/native.h"
#include "support/arena.h"

/* The declarations that were recalled for the current unit. */
struct d2c_recalled {
	struct d2c_tree tree;	/* has their items; its handles are all foreign */
	struct d2c_map numbers; /* by unit and offset: the position in `list`, from 1 */
	D2C_ARRAY(const struct d2c_declaration *) list; /* NULL where a DIE declares nothing */
	struct d2c_arena memory;
};

struct d2c_reader {
	struct d2c_builder builder;
	struct d2c_native_reader native[D2C_DWARF_ROLES]; /* each keeps its file's plans */
	struct d2c_libdwarf *libdwarf[D2C_DWARF_ROLES];
	struct d2c_tree scratch; /* for what is read of other units */
	struct d2c_recalled recalled;
};

/* Readies a zeroed reader for a scan, or a used one for another. */
void d2c_reader_start(struct d2c_reader *reader, const struct d2c_scan_options *options,
		      const struct d2c_keys *keys);
void d2c_reader_free(struct d2c_reader *reader);
/* Call before a file is closed. */
void d2c_reader_forget(struct d2c_reader *reader);

/* Fills the tree for the scan of the unit that it was started for. */
bool d2c_read_unit(struct d2c_reader *reader, struct d2c_tree *tree, struct d2c_error *err);

/* The unit's shared tree, decoded by `reader` if this is the first call. NULL on failure. */
const struct d2c_tree *d2c_shared_tree(struct d2c_reader *reader, struct d2c_unit *unit,
				       struct d2c_error *err);
/* Decodes the units that the tree refers to, but for those that another thread is at. */
void d2c_share_ahead(struct d2c_reader *reader, const struct d2c_tree *tree);
void d2c_free_shared_trees(struct d2c_dwarf_file *file);

/* A declaration on the way from an instance to its origins. Lasts until the next unit is read. */
struct d2c_link {
	const struct d2c_tree *unit_tree; /* for what is known of the unit */
	const struct d2c_tree *tree;	  /* that has its items, and gives its handles meaning */
	const struct d2c_declaration *declaration; /* NULL if there is none */
};

/* The declaration at that offset of the tree's unit. False on failure. */
bool d2c_find_declaration(struct d2c_reader *reader, const struct d2c_tree *tree, uint32_t offset,
			  struct d2c_link *found, struct d2c_error *err);
