#include "gnu_ctf/lower.h"

#include "format/ctf_family/lower.h"
#include "support/map.h"

#include <stdlib.h>

/* Who has a name. */
struct claim {
	d2c_id record;
	bool is_disputed;
};

struct claims {
	D2C_ARRAY(struct claim) list;
	struct d2c_map by_name; /* positions in the list, plus 1 */
};

/* The neutral graph keeps prototypes apart that differ only in the names of their parameters. */
static bool have_one_type(const struct d2c_graph *graph, d2c_id first, d2c_id second)
{
	const struct d2c_type *a = d2c_graph_type(graph, first), *b = d2c_graph_type(graph, second);

	if (first == second)
		return true;
	if (a->kind != D2C_PROTO || b->kind != D2C_PROTO || a->ref != b->ref ||
	    a->item_count != b->item_count)
		return false;
	for (uint32_t i = 0; i < a->item_count; i++)
		if (d2c_graph_items(graph, first)[i].type != d2c_graph_items(graph, second)[i].type)
			return false;
	return true;
}

static unsigned rank_of(const struct d2c_type *symbol)
{
	return symbol->detail == D2C_GLOBAL ? 2 : symbol->detail == D2C_EXTERN;
}

static bool stake_claim(struct claims *claims, const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *symbol = d2c_graph_type(graph, id), *holder;
	uint32_t *position = d2c_map_slot(&claims->by_name, symbol->name);
	struct claim *claim;

	if (!position)
		return false;
	if (!*position) {
		*position = (uint32_t)claims->list.count + 1;
		return D2C_PUSH(&claims->list, (struct claim){ .record = id });
	}
	claim = &claims->list.at[*position - 1];
	holder = d2c_graph_type(graph, claim->record);
	if (rank_of(symbol) > rank_of(holder))
		*claim = (struct claim){ .record = id };
	else if (rank_of(symbol) == rank_of(holder))
		claim->is_disputed |= !have_one_type(graph, symbol->ref, holder->ref);
	return true;
}

static bool is_named_symbol(const struct d2c_type *type)
{
	return d2c_is_symbol(type->kind) && type->name && type->ref;
}

static void report_losers(const struct claims *claims, const struct d2c_graph *graph,
			  struct d2c_losses *losses)
{
	for (d2c_id id = 1; losses && id < d2c_graph_end(graph); id++) {
		const struct d2c_type *symbol = d2c_graph_type(graph, id);
		struct claim claim;

		if (!is_named_symbol(symbol))
			continue;
		claim = claims->list.at[d2c_map_get(&claims->by_name, symbol->name) - 1];
		if (claim.is_disputed ||
		    !have_one_type(graph, symbol->ref, d2c_graph_type(graph, claim.record)->ref))
			d2c_losses_add(losses,
				       "symbols left out because a name can have only one type",
				       "%s", d2c_graph_text(graph, symbol->name));
	}
}

static bool lower_with(const struct claims *claims, const struct d2c_graph *neutral,
		       struct d2c_graph *lowered, struct d2c_losses *losses, struct d2c_error *err)
{
	struct d2c_roots types = { calloc(claims->list.count + 1, sizeof(d2c_id)),
				   claims->list.count };
	bool ok;

	if (!types.at)
		return d2c_fail_memory(err);
	for (size_t i = 0; i < types.count; i++)
		if (!claims->list.at[i].is_disputed)
			types.at[i] = d2c_graph_type(neutral, claims->list.at[i].record)->ref;
	ok = d2c_ctf_lower(D2C_CTF_OF_GNU, neutral, types, lowered, losses, err);
	for (size_t i = 0; ok && i < types.count; i++) {
		const struct d2c_type *symbol = d2c_graph_type(neutral, claims->list.at[i].record);
		struct d2c_type record = { symbol->kind, .name = symbol->name, .ref = types.at[i] };

		if (record.ref)
			d2c_graph_add(lowered, &record, NULL);
	}
	free(types.at);
	report_losers(claims, neutral, losses);
	return ok && d2c_graph_ok(lowered, err);
}

bool d2c_gnu_lower(const struct d2c_graph *neutral, struct d2c_graph *lowered,
		   struct d2c_losses *losses, struct d2c_error *err)
{
	struct claims claims = { 0 };
	bool ok = true;

	for (d2c_id id = 1; ok && id < d2c_graph_end(neutral); id++)
		if (is_named_symbol(d2c_graph_type(neutral, id)))
			ok = stake_claim(&claims, neutral, id) || d2c_fail_memory(err);
	ok = ok && lower_with(&claims, neutral, lowered, losses, err);
	free(claims.list.at);
	d2c_map_free(&claims.by_name);
	return ok;
}
