#include "dwarf/build/sites.h"

#include "dwarf/build/expressions.h"
#include "dwarf/build/locations.h"
#include "dwarf/build/values.h"

enum {
	/* Lists may be shared, so reading each to its end could take quadratic time. */
	MAX_ENTRIES_READ = 1024,
};

/* Empty unless the field is a single expression. */
static struct d2c_cursor expression_of(const struct d2c_tree *tree, const struct d2c_die *die,
				       enum d2c_field field)
{
	struct d2c_bytes bytes = { 0 };

	if (d2c_die_has(die, field) && die->values[field].class == D2C_VALUE_BLOCK)
		bytes = (struct d2c_bytes){ die->values[field].bytes, die->values[field].number };
	return d2c_cursor_at(bytes, 0, tree->unit->big_endian);
}

uint32_t d2c_add_host(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_tree *tree = builder->tree;
	struct d2c_host host = { 0 };
	uint64_t address;

	if (!d2c_function_address(builder, die, &address))
		return 0;
	/* Linkers put what they discard at one of these, from where it may reach into real code. */
	host.is_discarded = address <= 1 || address >= d2c_highest_address(tree->unit) - 1;
	host.frame_base = d2c_reduce_frame_base(expression_of(tree, die, D2C_FIELD_FRAME_BASE));
	tree->failed |= !D2C_PUSH(&tree->hosts, host);
	return (uint32_t)tree->hosts.count;
}

static bool find_entry(struct d2c_builder *builder, const struct d2c_die *die, uint64_t *address)
{
	if (d2c_die_has(die, D2C_FIELD_ENTRY_PC) &&
	    !d2c_die_has_constant(die, D2C_FIELD_ENTRY_PC)) {
		*address = d2c_field_address(builder, die, D2C_FIELD_ENTRY_PC);
		return true;
	}
	if (!d2c_function_address(builder, die, address))
		return false;
	*address += d2c_die_constant(die, D2C_FIELD_ENTRY_PC);
	return true;
}

uint32_t d2c_add_site(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_tree *tree = builder->tree;
	struct d2c_site_entry site = { .host = builder->top.host };

	if (!site.host || !find_entry(builder, die, &site.address))
		return 0;
	if (tree->hosts.at[site.host - 1].is_discarded)
		site.address = D2C_DISCARDED;
	site.origin = d2c_field_handle(builder, die, D2C_FIELD_ABSTRACT_ORIGIN);
	site.has_view = d2c_die_has(die, D2C_FIELD_ENTRY_PC);
	site.view = (uint32_t)d2c_die_constant(die, D2C_FIELD_ENTRY_VIEW);
	if (D2C_PUSH(&tree->sites, site))
		return (uint32_t)tree->sites.count;
	tree->failed = true;
	return 0;
}

/*
 * gcc numbers the *views* of one address: the steps of the source that take no instruction. A
 * parameter may change from one to the next, so only the site's own view shows the argument.
 */
static bool holds_at(const struct d2c_location *location, const struct d2c_site_entry *site)
{
	uint64_t address = site->address;

	if (address < location->start || address > location->end)
		return false;
	if (!location->has_views || !site->has_view)
		return address < location->end || address == location->start;
	return (address > location->start || site->view >= location->start_view) &&
	       (address < location->end || site->view < location->end_view);
}

/* A parameter that a clone has lost is bound one view later, still before the first statement. */
static bool is_bound_late(const struct d2c_location *location, const struct d2c_site_entry *site)
{
	return location->has_views && site->has_view && location->start == site->address &&
	       location->start_view == site->view + UINT64_C(1);
}

/* Empty if the list says nothing of the site. */
static struct d2c_cursor search_list(const struct d2c_tree *tree, const struct d2c_die *die,
				     const struct d2c_site_entry *site)
{
	struct d2c_cursor found = d2c_cursor_at((struct d2c_bytes){ 0 }, 0, false);
	struct d2c_location_list list = d2c_open_locations(tree, die);
	struct d2c_location location;

	if (d2c_die_has(die, D2C_FIELD_VIEWS))
		d2c_open_views(&list, &die->values[D2C_FIELD_VIEWS]);
	for (int i = 0; i < MAX_ENTRIES_READ && d2c_next_location(&list, &location); i++) {
		if (is_bound_late(&location, site))
			return location.expression;
		if (d2c_cursor_left(&found))
			break;
		if (holds_at(&location, site))
			found = location.expression;
	}
	return found;
}

/* gcc's scheduler moves the store that spills a value past the note that says where it lies. */
static bool may_be_spilled_later(const struct d2c_tree *tree, uint32_t base)
{
	return tree->root.compiler != D2C_BY_CLANG &&
	       (base >= D2C_CALL_FRAME || d2c_is_stack_pointer(tree->unit, base));
}

static struct d2c_argument locate(const struct d2c_tree *tree, const struct d2c_die *die,
				  const struct d2c_site_entry *site)
{
	struct d2c_argument argument;
	bool is_single;

	if (d2c_die_has_constant(die, D2C_FIELD_CONST_VALUE))
		return d2c_constant_argument(d2c_die_constant(die, D2C_FIELD_CONST_VALUE));
	if (d2c_die_has(die, D2C_FIELD_CONST_VALUE))
		return d2c_reduce_bytes(expression_of(tree, die, D2C_FIELD_CONST_VALUE));
	if (!d2c_die_has(die, D2C_FIELD_LOCATION))
		return (struct d2c_argument){ 0 };
	is_single = die->values[D2C_FIELD_LOCATION].class == D2C_VALUE_BLOCK;
	argument = d2c_reduce_location(tree, tree->hosts.at[site->host - 1].frame_base,
				       is_single ? expression_of(tree, die, D2C_FIELD_LOCATION)
						 : search_list(tree, die, site));
	/* One slot for the parameter's whole life is filled by the inlined code itself. */
	if (argument.form == D2C_ARGUMENT_MEMORY &&
	    (is_single || may_be_spilled_later(tree, argument.base)))
		return (struct d2c_argument){ .form = D2C_ARGUMENT_DOUBTFUL };
	return argument;
}

void d2c_add_argument(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_tree *tree = builder->tree;
	struct d2c_argument_entry entry = { .site = builder->top.site - 1 };

	entry.argument = locate(tree, die, &tree->sites.at[entry.site]);
	entry.origin = d2c_field_handle(builder, die, D2C_FIELD_ABSTRACT_ORIGIN);
	if (entry.argument.form && !D2C_PUSH(&tree->site_arguments, entry))
		tree->failed = true;
}
