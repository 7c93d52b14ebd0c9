/*
 * Carrying types from the symbols of a linker's inputs to the symbols of its output.
 *
 * - A global symbol matches by name, a strong definition before a weak one. A local one matches
 *   by name and the base name of its source file, or else a global that the linker made local.
 * - A variable never takes the type of one of another size.
 * - A symbol that matches nothing takes the type of one at its address.
 * - Where namesakes of different types cannot be told apart, the symbol gets none.
 */
#pragma once

#include "ctf/read.h"
#include "graph/losses.h"
#include "support/map.h"

struct d2c_offer {
	uint64_t size;
	uint32_t earlier; /* the offer before it of the same name and file, plus 1; or 0 */
	bool is_weak;
};

/* The symbols of the inputs. Set `names`, and zero the rest. */
struct d2c_offers {
	struct d2c_names *names;
	D2C_ARRAY(struct d2c_offer) list;
	d2c_id_list types;     /* by offer */
	struct d2c_map latest; /* by name and file: the last offer, plus 1 */
};

/* Appends an offer for each slot of `symbols`, which are those of `table`. */
bool d2c_offers_add(struct d2c_offers *offers, const struct d2c_symtab *table,
		    const struct d2c_ctf_symbols *symbols, struct d2c_error *err);
/* Fills `symbols`, which is zeroed, for a table of the output. The caller frees it. */
bool d2c_offers_take(struct d2c_offers *offers, const struct d2c_object *output,
		     const struct d2c_symtab *table, struct d2c_ctf_symbols *symbols,
		     struct d2c_losses *losses, struct d2c_error *err);
void d2c_offers_free(struct d2c_offers *offers);
