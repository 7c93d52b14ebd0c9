/*
 * The containers that a file stores, in their own terms: the sections of an object, or a bare file.
 *
 * The structs may be freed when zeroed, are to be freed even after a failure, and must not move.
 */
#pragma once

#include "btf/read.h"
#include "converter/converter.h"
#include "ctf/read.h"
#include "object/contents.h"

/* The section of that name if it has contents, else NULL. `object` may be NULL. */
const struct d2c_section *d2c_filled_section(const struct d2c_object *object, const char *name);

struct d2c_input {
	const char *path;
	struct d2c_object *object; /* NULL for a bare container */
	struct d2c_contents bare;
};

/* Fails with D2C_ERROR_NOT_ELF on what is neither an object nor a container. Borrows `path`. */
bool d2c_input_open(struct d2c_input *input, const char *path, struct d2c_error *err);
void d2c_input_close(struct d2c_input *input);
bool d2c_input_holds(const struct d2c_input *input, enum d2c_format format);

struct d2c_stored {
	enum d2c_format format;
	const struct d2c_input *input;
	struct d2c_bytes bytes;
	bool big_endian;
	bool is_child; /* of another file's container; BTF with a distilled base is not */
	const struct d2c_graph *graph; /* NULL until it is read */

	struct d2c_btf btf, distilled_base;
	bool is_distilled;

	struct d2c_ctf_view ctf;
	struct d2c_graph ctf_graph;
};

/* Finds the container, or fails with D2C_ERROR_NO_CONTAINER. `input` must outlive it. */
bool d2c_stored_open(struct d2c_stored *stored, const struct d2c_input *input,
		     enum d2c_format format, struct d2c_error *err);
/*
 * Reads an open container into its graph. `parent` has been read into `names` or its base; it is
 * needed for a child, and otherwise ignored. `symbols` is for CTF, and may be NULL.
 */
bool d2c_stored_read(struct d2c_stored *stored, const struct d2c_stored *parent,
		     struct d2c_names *names, struct d2c_ctf_symbols *symbols,
		     struct d2c_error *err);
void d2c_stored_free(struct d2c_stored *stored);

/* A container that is fit to be a parent, with its file. */
struct d2c_parent {
	struct d2c_input input;
	struct d2c_stored stored;
};

/* An error names the parent. With `names` NULL, a BTF parent is only opened, for excerpts. */
bool d2c_parent_read(struct d2c_parent *parent, const char *path, enum d2c_format format,
		     struct d2c_names *names, struct d2c_error *err);
/* See d2c_btf_read_excerpt(). The caller frees the excerpt, even on failure. */
bool d2c_parent_excerpt(const struct d2c_stored *parent, struct d2c_names *names,
			struct d2c_stored *excerpt, struct d2c_error *err);
void d2c_parent_free(struct d2c_parent *parent);
/* Fails if the parent is for another byte order or word size. `child` may be NULL, if bare. */
bool d2c_parent_check(const struct d2c_stored *parent, const struct d2c_object *child,
		      bool big_endian, struct d2c_error *err);
