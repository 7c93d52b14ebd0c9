/*
 * What a format is. All code above the formats' folders reads and writes containers through these
 * hooks.
 *
 * Reading is open, index, read and raise. Writing is lower, then the converter's passes, then
 * encode. A graph that was read compares record for record with one that was lowered.
 */
#pragma once

#include "format/symbol_types.h"
#include "graph/losses.h"
#include "object/contents.h"
#include "support/buffer.h"
#include "support/options.h"

#define D2C_WHY_NEWER_SIZE 192
#define D2C_WARNING_SIZE 128
#define D2C_NAMELESS "functions and variables left out for want of a name"

struct d2c_format;

/* A file that may hold containers: an object, or one bare container. */
struct d2c_input {
	const char *path;
	struct d2c_object *object; /* NULL if it is bare */
	struct d2c_contents bare;
	bool copies_containers; /* as they are opened, out of reach of other programs */
};

/* One format's types as a file stores them. It must not move; see container.h. */
struct d2c_container {
	const struct d2c_format *format;
	const struct d2c_input *input;
	const struct d2c_container *parent;
	struct d2c_bytes bytes;
	struct d2c_buffer copy; /* of those, if the input asks for one */
	const void *options;	/* the format's own, for reading; NULL for the defaults */
	void *state;		/* the format's own, at first zeroed */

	/* Once it is open. */
	bool big_endian;
	bool is_child;	   /* it cannot be read without its parent */
	bool is_distilled; /* it can, by outlines of the parent's types; with one, is relocated */
	bool is_joined;	   /* a linker left several, and `bytes` is one that we made of them */
	bool is_archive;   /* it holds parents with their children, which are read as one */
	struct d2c_symtab symtab; /* that its slots follow; else one without symbols */

	bool is_indexed;
	uint32_t type_count;	       /* of its own, once it is indexed */
	const struct d2c_graph *graph; /* in the format's terms, once it is read */
	bool reverses_arrays;	       /* that graph has [3][2] for C's [2][3] */
};

/* What a container is written for. */
struct d2c_target {
	const void *options;		    /* the format's own */
	const struct d2c_object *object;    /* NULL if there is none */
	const struct d2c_container *parent; /* or NULL */
	struct d2c_symbol_types symbols;    /* empty unless the format has symbols by slot */
	bool big_endian;
	const char *member; /* its name in an archive, or NULL */
	bool has_sites;	    /* inline sites were asked for */
};

/* A zeroed one is empty. */
struct d2c_encoded {
	struct d2c_buffer container;
	struct d2c_buffer companion; /* for the format's second section; may stay empty */
	uint32_t type_count;
	unsigned version;
	char why_newer[D2C_WHY_NEWER_SIZE]; /* "" unless the version before is too small */
	char warning[D2C_WARNING_SIZE];	    /* "" unless its main reader would refuse it */
};

/* A container in an archive. */
struct d2c_archived {
	const char *name;
	struct d2c_bytes bytes;
};

/* What the user asked of one format. A zeroed struct asks nothing. */
struct d2c_request {
	bool named;	     /* implied by `file` */
	const char *file;    /* write the bare container here ("-": stdout), not into the object */
	const char *parent;  /* write a child of the container in this object or bare file */
	const char *archive; /* for `merge`: write a kernel and its modules here, each apart */
};

struct d2c_format {
	const char *name;	       /* "CTF" */
	const char *key;	       /* "ctf", in options and JSON */
	const char *section;	       /* ".SUNW_ctf" */
	const char *companion_section; /* or NULL */
	bool by_default;	       /* it is written when no format is named */
	bool has_versions;	       /* among which a user chooses */
	bool symbols_by_slot;	       /* else as FUNC and VAR records */
	bool lists_some_symbols;       /* by name, as each producer sees fit */
	bool raising_renumbers;	       /* and may need types that no edge leads to */
	bool widths_in_types;	       /* a bit-field has an integer of its own, and no typedef */
	bool respells_integers;	       /* so a child may take its parent's names for them */
	bool may_flatten_arrays;       /* and does not say whether it did */
	bool has_grandchildren;	       /* which are read, but never written */
	size_t state_size;

	bool (*has_magic)(struct d2c_bytes bytes);
	/* Checks as much as needs no parent. */
	bool (*open)(struct d2c_container *container, struct d2c_error *err);
	/* Checks the rest of the layout, and that the parent, if any, is the right one. */
	bool (*index)(struct d2c_container *container, struct d2c_error *err);
	/* Once indexed. `names` is the parent's pool or extends it. `symbols` is zeroed or NULL. */
	bool (*read)(struct d2c_container *container, struct d2c_names *names,
		     struct d2c_symbol_types *symbols, struct d2c_error *err);
	/* Frees what the state holds, after any of the above. */
	void (*close)(struct d2c_container *container);
	/*
	 * Initialises `neutral`, in the same pool and without a parent: it gets the parent's types
	 * too, below *first_own. The caller frees it, even on failure.
	 */
	bool (*raise)(const struct d2c_graph *lowered, struct d2c_roots roots,
		      struct d2c_graph *neutral, d2c_id *first_own, struct d2c_error *err);
	/*
	 * Fills `lowered`, which is empty and has a pool that extends the neutral one, and rewrites
	 * the types of the target's symbols. `losses` may be NULL.
	 */
	bool (*lower)(const struct d2c_target *target, unsigned way,
		      const struct d2c_graph *neutral, struct d2c_graph *lowered,
		      struct d2c_losses *losses, struct d2c_error *err);
	/* `lowered` is minimal, less the target's parent. Afterwards it is only fit to be freed. */
	bool (*encode)(const struct d2c_target *target, struct d2c_graph *lowered,
		       struct d2c_encoded *out, struct d2c_error *err);

	/* With symbols by slot: the table to follow, and whether a container still does. */
	bool (*choose_symtab)(const struct d2c_target *target, struct d2c_symtab *table,
			      struct d2c_error *err);
	bool (*fits_symtab)(const struct d2c_container *container);

	/* The rest may be NULL. */

	/*
	 * As raise(), for a container that was read without a parent and is of no further use: its
	 * own graph becomes the neutral one, with the same ids. NULL on failure.
	 */
	struct d2c_graph *(*raise_in_place)(struct d2c_container *container, struct d2c_error *err);
	/* Counts the entries that have a type, but no symbol table to give them a name. */
	void (*account_for_nameless)(const struct d2c_container *container,
				     struct d2c_losses *losses);
	/* For a format that Linux loads with itself: its container in a kernel's memory, or empty.
	 */
	struct d2c_bytes (*find_embedded)(struct d2c_bytes memory);
	/* Whether a compiler or linker wrote it, so that `verify` is not meant unless it is named.
	 */
	bool (*is_foreign)(struct d2c_bytes bytes);
	/* Fills the empty `out`, and may reorder the members. One is the parent, of that name. */
	bool (*put_archive)(struct d2c_archived *members, size_t count, unsigned pointer_size,
			    struct d2c_buffer *out, struct d2c_error *err);
	const char *archived_parent;
	/* Why the options cannot be used, or NULL. */
	const char *(*find_conflict)(const void *options, const struct d2c_request *request,
				     bool is_written);
	/* Fails if no child can be written for that parent with these options. */
	bool (*check_parent)(const void *options, const struct d2c_container *parent,
			     struct d2c_error *err);
	/* Whether to replace the container that an object has: fails, or may set *keep. */
	bool (*check_replacing)(const void *options, const struct d2c_request *request,
				const struct d2c_object *object, bool *keep, struct d2c_error *err);
	/* Whether way 1 of lowering may share more with the parent. Not with symbols by slot. */
	bool (*has_second_way)(const struct d2c_target *target, const struct d2c_graph *neutral);
	/* For an indexed parent: the part of read_excerpt() that needs no child. */
	bool (*survey)(struct d2c_container *parent, struct d2c_error *err);
	/* Reads of a surveyed parent only what the lowered child could share, into its pool. */
	bool (*read_excerpt)(const struct d2c_container *parent, const struct d2c_graph *child,
			     struct d2c_container *excerpt, struct d2c_error *err);
};
