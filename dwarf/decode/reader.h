/* A reader decodes one unit at a time into a tree. It belongs to one thread. */
#pragma once

#include "dwarf/build/builder.h"
#include "dwarf/decode/plans.h"

struct d2c_reader {
	struct d2c_builder builder; /* first, so that the builder leads back to its reader */
	struct d2c_reader *inner;   /* reads another unit in the middle of one; made when needed */
	unsigned nesting;
	struct d2c_die die;
	/* The native reader's. */
	struct d2c_plans plans;
	struct d2c_buffer unit_copy;
	/* The other's. */
	struct d2c_libdwarf *libdwarf[D2C_SOURCE_ROLES];
};

/* False without memory. Free the reader even then. */
bool d2c_reader_init(struct d2c_reader *reader, const struct d2c_scan_options *options,
		     const struct d2c_keys *keys);
void d2c_reader_free(struct d2c_reader *reader);
/* For another scan. */
void d2c_reader_restart(struct d2c_reader *reader, const struct d2c_scan_options *options,
			const struct d2c_keys *keys);
/* Call before a source is closed. */
void d2c_reader_forget(struct d2c_reader *reader);

/* Decodes the unit that the tree was started for, by the reader that the options name. */
bool d2c_read_unit(struct d2c_reader *reader, struct d2c_tree *tree, bool for_others,
		   struct d2c_error *err);

/* The two readers. Each feeds the started builder, and leaves any failure in it. */
void d2c_read_natively(struct d2c_reader *reader);
void d2c_read_with_libdwarf(struct d2c_reader *reader);
void d2c_libdwarf_free(struct d2c_libdwarf *libdwarf);
