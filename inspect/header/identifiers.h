/*
 * Names for a C header. Each one given out is an identifier, no keyword, and the only one of its
 * spelling in its scope: a name that is taken gets a suffix, "list___2", which CO-RE ignores.
 */
#pragma once

#include "graph/names.h"
#include "support/buffer.h"
#include "support/map.h"

enum d2c_scope {
	D2C_SCOPE_TAGS,
	D2C_SCOPE_ORDINARY,
	D2C_SCOPE_MEMBERS, /* each struct takes a number of its own from here on */
};

struct d2c_identifiers {
	struct d2c_names names;
	struct d2c_map uses; /* by scope and name */
	struct d2c_buffer scratch;
	d2c_name keywords_end;
	bool failed;
};

void d2c_identifiers_init(struct d2c_identifiers *identifiers);
/* False if memory ran out at any time. */
bool d2c_identifiers_free(struct d2c_identifiers *identifiers);
/* Valid until the set is freed. */
const char *d2c_claim_identifier(struct d2c_identifiers *identifiers, uint32_t scope,
				 const char *wanted);
