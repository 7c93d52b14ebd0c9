#include "inspect/dump/ctf_names.h"

#include "ctf/kinds.h"
#include "graph/graph.h"

#include <inttypes.h>

/* Far more than any real declaration has; a cycle ends here too. */
#define MAX_LINKS 64

/* The pointers, arrays, functions and qualifiers that lead to a named type, outermost first. */
struct chain {
	struct {
		unsigned kind; /* the graph's */
		uint32_t element_count;
	} links[MAX_LINKS];
	size_t count;
	const char *keyword, *name;
};

const char *d2c_ctf_kind_name(enum d2c_ctf_kind kind)
{
	static const char *const names[D2C_CTF_KIND_COUNT] = {
		"UNKNOWN", "INTEGER", "FLOAT",	 "POINTER", "ARRAY",	"FUNCTION", "STRUCT",
		"UNION",   "ENUM",    "FORWARD", "TYPEDEF", "VOLATILE", "CONST",    "RESTRICT",
	};

	return names[kind];
}

const char *d2c_ctf_printable(const struct d2c_ctf_view *view, uint32_t reference)
{
	const char *text = d2c_ctf_string(view, reference);

	return text ? text : "<< name outside the strings >>";
}

static bool holds(const struct d2c_ctf_view *view, uint32_t id)
{
	return view && id >= view->first_id && id - view->first_id < view->type_count;
}

static bool is_derived(unsigned kind)
{
	return kind == D2C_POINTER || kind == D2C_ARRAY || kind == D2C_PROTO ||
	       d2c_is_qualifier(kind);
}

static bool follow(const struct d2c_ctf_view *view, const struct d2c_ctf_view *parent, uint32_t id,
		   struct chain *chain)
{
	for (chain->count = 0; chain->count < MAX_LINKS; chain->count++) {
		const struct d2c_ctf_view *owner = holds(view, id) ? view : parent;
		struct d2c_ctf_type type;
		unsigned kind;

		if (!holds(owner, id))
			return false;
		type = d2c_ctf_type_at(owner, id - owner->first_id);
		kind = d2c_ctf_kind_to_graph(type.kind);
		if (!is_derived(kind)) {
			kind = kind == D2C_FORWARD ? d2c_ctf_declared_kind(type.ref) : kind;
			chain->keyword = d2c_is_declarable(kind) ? d2c_kind_name(kind) : "";
			chain->name = d2c_ctf_printable(owner, type.name);
			return true;
		}
		chain->links[chain->count].kind = kind;
		chain->links[chain->count].element_count = type.element_count;
		id = type.ref;
	}
	return false;
}

/* Whether link `at` is a pointer that needs parentheses, as one to an array or function does. */
static bool is_enclosed(const struct chain *chain, size_t at)
{
	if (chain->links[at].kind != D2C_POINTER)
		return false;
	while (++at < chain->count && d2c_is_qualifier(chain->links[at].kind))
		continue;
	return at < chain->count && chain->links[at].kind != D2C_POINTER;
}

static void put_chain(struct d2c_buffer *out, const struct chain *chain)
{
	size_t past_pointers = chain->count;
	const char *gap = " ";

	while (past_pointers && chain->links[past_pointers - 1].kind != D2C_POINTER)
		past_pointers--;
	for (size_t i = past_pointers; i < chain->count; i++)
		if (d2c_is_qualifier(chain->links[i].kind))
			d2c_put_format(out, "%s ", d2c_kind_name(chain->links[i].kind));
	d2c_put_format(out, "%s%s%s", chain->keyword, *chain->keyword ? " " : "", chain->name);
	for (size_t i = past_pointers; i-- > 0;) {
		if (chain->links[i].kind == D2C_POINTER) {
			d2c_put_format(out, "%s%s*", gap, is_enclosed(chain, i) ? "(" : "");
			gap = "";
		} else if (d2c_is_qualifier(chain->links[i].kind)) {
			d2c_put_format(out, "%s%s", gap, d2c_kind_name(chain->links[i].kind));
			gap = " ";
		}
	}
	for (size_t i = 0; i < chain->count; i++) {
		if (is_enclosed(chain, i))
			d2c_put_format(out, ")");
		else if (chain->links[i].kind == D2C_ARRAY)
			d2c_put_format(out, "%s[%" PRIu32 "]", gap, chain->links[i].element_count);
		else if (chain->links[i].kind == D2C_PROTO)
			d2c_put_format(out, "%s()", gap);
		else
			continue;
		gap = "";
	}
}

void d2c_put_ctf_type_name(struct d2c_buffer *out, const struct d2c_ctf_view *view,
			   const struct d2c_ctf_view *parent, uint32_t index)
{
	unsigned kind = d2c_ctf_kind_to_graph(d2c_ctf_type_at(view, index).kind);
	struct chain chain;

	if (follow(view, view->is_child ? parent : NULL, view->first_id + index, &chain))
		put_chain(out, &chain);
	else
		d2c_put_format(out, "(unknown %s)",
			       kind == D2C_PROTO ? "function" : d2c_kind_name(kind));
}

bool d2c_list_matching_slots(const struct d2c_ctf_view *view, d2c_slots *slots,
			     struct d2c_error *err)
{
	struct d2c_error stale;

	return !d2c_ctf_check_symbols(view, &stale) || d2c_list_slots(&view->symtab, slots, err);
}

uint32_t d2c_next_ctf_symbol(const d2c_slots *slots, size_t *position, bool is_function)
{
	while (*position < slots->count) {
		struct d2c_slot slot = slots->at[(*position)++];

		if (slot.is_function == is_function)
			return slot.symbol;
	}
	return 0;
}
