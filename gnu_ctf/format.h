/* GNU's CTF as a format: .ctf, as libctf, ld, libabigail and Linux's DTrace read it. */
#pragma once

#include "format/format.h"
#include "gnu_ctf/view.h"

/* How `int a[2][3]` nests. */
enum d2c_gnu_arrays {
	D2C_GNU_PLAIN,	  /* as in C: 2 arrays of 3 */
	D2C_GNU_FLAGGED,  /* likewise, and the header says so */
	D2C_GNU_REVERSED, /* as gcc 12 has it */
};

/* A zeroed struct gives the defaults. */
struct d2c_gnu_ctf_options {
	enum d2c_gnu_arrays arrays;
	bool no_compress;
};

extern const struct d2c_format d2c_gnu_ctf_format;
/* They serve for reading too. */
extern const struct d2c_option d2c_gnu_ctf_rows[];

/* The records of an open container. */
const struct d2c_gnu_view *d2c_gnu_view_of(const struct d2c_container *container);
