/* What a struct d2c_loaded owns, and its fields borrow. */
#pragma once

#include "converter/analysis.h"
#include "converter/load.h"
#include "converter/stored.h"

struct d2c_loaded_state {
	struct d2c_loaded loaded;
	char *path;
	struct d2c_input input;

	struct d2c_analysis analysis; /* for DWARF; the rest is for a container */
	struct d2c_names names;
	struct d2c_parent parent;
	struct d2c_stored stored;
	struct d2c_graph raised;
	struct d2c_ctf_symbols ctf_symbols;
};
