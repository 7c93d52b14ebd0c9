/* CTF as a format: .SUNW_ctf, as illumos and FreeBSD read it. */
#pragma once

#include "ctf/view.h"
#include "format/format.h"

/* A zeroed struct gives the defaults. */
struct d2c_ctf_options {
	unsigned version;  /* 0: the parent's, else 2 if all fits, else 3 */
	const char *label; /* NULL: the parent's, else our name */
	bool no_compress;
	bool dynsym;
};

extern const struct d2c_format d2c_ctf_format;
extern const struct d2c_option d2c_ctf_rows[];

/* The records of an open container. */
const struct d2c_ctf_view *d2c_ctf_view_of(const struct d2c_container *container);
