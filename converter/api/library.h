/* What the files behind <dwarf2ctf/dwarf2ctf.h> share. */
#pragma once

#include "converter/options.h"

#include <dwarf2ctf/dwarf2ctf.h>

/* A zeroed struct gives the defaults. */
struct dwarf2ctf_options {
	struct d2c_convert_options convert;
	bool dwarf;		/* read types from the DWARF */
	struct d2c_arena texts; /* that `convert` borrows */
};

/* `from` may be NULL, and `to` is zeroed. The caller frees its `texts`, even on failure. */
bool d2c_copy_options(struct dwarf2ctf_options *to, const struct dwarf2ctf_options *from,
		      struct d2c_error *err);

/* Hands an error to the library's caller. `subject`, a file or an option, may be NULL. */
void d2c_export_error(struct dwarf2ctf_error **error, const char *subject,
		      const struct d2c_error *err);
