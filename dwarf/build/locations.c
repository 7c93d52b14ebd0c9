#include "dwarf/build/locations.h"

#include "dwarf/build/expressions.h"
#include "dwarf/build/values.h"
#include "dwarf/unit/codes.h"

enum {
	/* Lists may be shared, so reading each to its end could take quadratic time. */
	MAX_LOCATIONS_READ = 64,
};

/* The offset of the list with that index from `base`; UINT64_MAX if there is none. */
static uint64_t indexed_list(const struct d2c_unit *unit, struct d2c_bytes section, uint64_t base,
			     uint64_t index)
{
	uint64_t entry;

	return d2c_table_entry(unit, section, base, index, unit->offset_size, &entry) ? base + entry
										      : UINT64_MAX;
}

/* Reads an entry of a DWARF 4 list, of ranges or of locations. False at the list's end. */
static bool read_v4_bounds(const struct d2c_unit *unit, struct d2c_cursor *in, uint64_t *base,
			   struct d2c_location *entry)
{
	for (;;) {
		uint64_t start = d2c_take_uint(in, unit->address_size);
		uint64_t end = d2c_take_uint(in, unit->address_size);

		entry->start = *base + start;
		entry->end = *base + end;
		if (start != d2c_highest_address(unit))
			return start || end;
		*base = end;
	}
}

static bool first_range(struct d2c_builder *builder, const struct d2c_die *die,
			struct d2c_cursor *in, uint64_t *address)
{
	size_t size = builder->tree->unit->address_size;
	uint64_t base = builder->tree->root.low_pc;

	for (;;) {
		switch (d2c_take8(in)) {
		case DW_RLE_base_addressx:
			base = d2c_indexed_address(builder, die, d2c_take_uleb128(in));
			break;
		case DW_RLE_base_address:
			base = d2c_take_uint(in, size);
			break;
		case DW_RLE_startx_endx:
		case DW_RLE_startx_length:
			*address = d2c_indexed_address(builder, die, d2c_take_uleb128(in));
			return true;
		case DW_RLE_offset_pair:
			*address = base + d2c_take_uleb128(in);
			return true;
		case DW_RLE_start_end:
		case DW_RLE_start_length:
			*address = d2c_take_uint(in, size);
			return true;
		default:
			return false;
		}
	}
}

bool d2c_function_address(struct d2c_builder *builder, const struct d2c_die *die, uint64_t *address)
{
	const struct d2c_value *ranges = &die->values[D2C_FIELD_RANGES];
	const struct d2c_tree *tree = builder->tree;
	const struct d2c_unit *unit = tree->unit;
	struct d2c_cursor in;
	bool found;

	if (!d2c_has_addresses(tree))
		return false;
	if (!d2c_die_has(die, D2C_FIELD_RANGES)) {
		*address = d2c_field_address(builder, die, D2C_FIELD_LOW_PC);
		return d2c_die_has(die, D2C_FIELD_LOW_PC);
	}
	/* Compilers list the part with the entry first, and the cold part after it. */
	if (unit->version >= 5) {
		struct d2c_bytes lists = unit->file->sections[D2C_DEBUG_RNGLISTS];
		uint64_t offset = ranges->class == D2C_VALUE_LIST_INDEX
					  ? indexed_list(unit, lists, tree->root.rnglists_base,
							 ranges->number)
					  : unit->ranges_start + ranges->number;

		in = d2c_cursor_at(lists, offset, unit->big_endian);
		found = first_range(builder, die, &in, address);
	} else {
		bool split = unit->file->role == D2C_DWARF_SPLIT;
		uint64_t base = tree->root.low_pc;
		struct d2c_location range;

		in = d2c_cursor_at(tree->root.addresses->sections[D2C_DEBUG_RANGES],
				   ranges->number + (split ? tree->root.split_ranges_base : 0),
				   unit->big_endian);
		found = read_v4_bounds(unit, &in, &base, &range);
		*address = range.start;
	}
	if (in.overrun)
		d2c_builder_fail(builder, die->offset,
				 "the function's ranges run out of their section");
	return found;
}

static struct d2c_cursor open_expression(const struct d2c_builder *builder,
					 const struct d2c_value *value)
{
	return d2c_cursor_at((struct d2c_bytes){ value->bytes, value->number }, 0,
			     builder->tree->unit->big_endian);
}

static bool is_based_on_register(uint8_t operation)
{
	return operation >= DW_OP_breg0 && operation <= DW_OP_breg31;
}

/* Applies what follows the first number of a location. Gives the flags as they then are, or 0. */
static uint32_t adjust_address(const struct d2c_unit *unit, struct d2c_cursor *in, uint32_t flags,
			       uint64_t *address)
{
	while (d2c_cursor_left(in)) {
		uint64_t term = 0;
		bool has_term = d2c_take_constant(in, &term);
		uint8_t operation = d2c_take8(in);

		if (has_term) {
			if (operation != DW_OP_plus && operation != DW_OP_minus)
				return 0;
			*address += operation == DW_OP_plus ? term : -term;
		} else if (operation == DW_OP_plus_uconst) {
			*address += d2c_take_uleb128(in);
		} else if (operation == DW_OP_form_tls_address ||
			   operation == DW_OP_GNU_push_tls_address) {
			flags = D2C_HAS_ADDRESS | D2C_THREAD_LOCAL;
		} else if (operation == DW_OP_piece || operation == DW_OP_deref_size) {
			return flags ? flags | D2C_COMPUTED : 0;
		} else if (is_based_on_register(operation) && unit->file->object->type == ET_REL &&
			   !d2c_take_leb128(in, true) && d2c_take8(in) == DW_OP_plus) {
			/* The static base of -frwpi, which counts as 0 until the link. */
			flags = D2C_HAS_ADDRESS;
		} else {
			return 0;
		}
	}
	*address &= d2c_highest_address(unit);
	return flags;
}

bool d2c_variable_has_storage(const struct d2c_die *die)
{
	const struct d2c_value *location = &die->values[D2C_FIELD_LOCATION];

	return location->class == D2C_VALUE_BLOCK && location->number &&
	       location->bytes[0] != DW_OP_implicit_value &&
	       location->bytes[location->number - 1] != DW_OP_stack_value;
}

uint32_t d2c_variable_address(struct d2c_builder *builder, const struct d2c_die *die,
			      uint64_t *address)
{
	const struct d2c_value *location = &die->values[D2C_FIELD_LOCATION];
	uint32_t flags = 0;
	struct d2c_cursor in;
	uint8_t operation;

	if (!d2c_die_has(die, D2C_FIELD_LOCATION) || location->class != D2C_VALUE_BLOCK ||
	    !d2c_has_addresses(builder->tree))
		return 0;
	in = open_expression(builder, location);
	switch (operation = d2c_take8(&in)) {
	case DW_OP_addr:
		*address = d2c_take_uint(&in, builder->tree->unit->address_size);
		flags = D2C_HAS_ADDRESS;
		break;
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		flags = D2C_HAS_ADDRESS;
		/* fall through */
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
		*address = d2c_indexed_address(builder, die, d2c_take_uleb128(&in));
		break;
	case DW_OP_const4u:
	case DW_OP_const8u:
		*address = d2c_take_uint(&in, operation == DW_OP_const4u ? 4 : 8);
		break;
	default:
		return 0;
	}
	flags = adjust_address(builder->tree->unit, &in, flags, address);
	return in.overrun ? 0 : flags;
}

/* The register that the expression consists of, plus one; else 0. */
static uint64_t whole_register(struct d2c_cursor in)
{
	uint8_t operation = d2c_take8(&in);
	uint64_t number = operation - (uint64_t)DW_OP_reg0;

	if (operation == DW_OP_regx)
		number = d2c_take_uleb128(&in);
	else if (operation < DW_OP_reg0 || operation > DW_OP_reg31)
		return 0;
	return !d2c_cursor_left(&in) && number < D2C_NO_REGISTER ? number + 1 : 0;
}

/* The register of an expression that says "what it held on entry", plus one; else 0. */
static inline uint64_t entry_register(struct d2c_cursor in)
{
	uint8_t operation = d2c_take8(&in);
	struct d2c_cursor inner = in;
	uint64_t size;

	if (operation != DW_OP_entry_value && operation != DW_OP_GNU_entry_value)
		return 0;
	size = d2c_take_uleb128(&in);
	inner.at = d2c_take(&in, size);
	inner.end = in.at;
	/* Without DW_OP_stack_value, the register held the parameter's address. */
	if (!inner.at || d2c_take8(&in) != DW_OP_stack_value || d2c_cursor_left(&in))
		return 0;
	return whole_register(inner);
}

/* A constant, or what gcc says of a parameter that it removed: the caller's own value. */
static bool needs_no_argument(struct d2c_cursor in)
{
	uint8_t operation = d2c_take8(&in);

	if (operation == DW_OP_implicit_value || operation == DW_OP_GNU_parameter_ref)
		return true;
	return d2c_cursor_left(&in) && in.end[-1] == DW_OP_stack_value &&
	       (operation == DW_OP_addr || operation == DW_OP_addrx ||
		(operation >= DW_OP_const1u && operation <= DW_OP_consts) ||
		(operation >= DW_OP_lit0 && operation <= DW_OP_lit31));
}

static enum d2c_debug_section section_of_locations(const struct d2c_unit *unit)
{
	return unit->version >= 5 ? D2C_DEBUG_LOCLISTS : D2C_DEBUG_LOC;
}

static struct d2c_window *window_of(const struct d2c_unit *unit)
{
	return unit->file->windowed == section_of_locations(unit) ? unit->file->window : NULL;
}

/* Their section, or enough of it to read at the offset. */
static struct d2c_bytes locations_at(struct d2c_unit *unit, uint64_t offset)
{
	struct d2c_window *window = window_of(unit);

	if (!window)
		return unit->file->sections[section_of_locations(unit)];
	unit->lowest_in_window = D2C_MIN(unit->lowest_in_window, offset);
	return d2c_window_reach(window, offset);
}

struct d2c_location_list d2c_open_locations(const struct d2c_tree *tree, const struct d2c_die *die)
{
	const struct d2c_value *value = &die->values[D2C_FIELD_LOCATION];
	struct d2c_unit *unit = tree->unit;
	uint64_t base = tree->root.loclists_base, offset = unit->locations_start + value->number;

	if (value->class == D2C_VALUE_LIST_INDEX)
		offset = indexed_list(unit,
				      locations_at(unit, base + value->number * unit->offset_size),
				      base, value->number);
	return (struct d2c_location_list){
		tree, d2c_cursor_at(locations_at(unit, offset), offset, unit->big_endian),
		.base = tree->root.low_pc
	};
}

void d2c_open_views(struct d2c_location_list *list, const struct d2c_value *views)
{
	struct d2c_unit *unit = list->tree->unit;
	/* In a split unit, gcc counts from the end of the table's header. */
	bool is_split = unit->version >= 5 && unit->file->has_split_names;
	uint64_t offset =
		(is_split ? list->tree->root.loclists_base : unit->locations_start) + views->number;

	list->views = d2c_cursor_at(locations_at(unit, offset), offset, unit->big_endian);
}

static void read_views(struct d2c_cursor *in, struct d2c_location *entry)
{
	entry->start_view = d2c_take_uleb128(in);
	entry->end_view = d2c_take_uleb128(in);
	entry->has_views = true;
}

/* False at the list's end. Split DWARF 4 is nearly DWARF 5 here. */
static bool read_bounds(struct d2c_location_list *list, struct d2c_location *entry)
{
	const struct d2c_tree *tree = list->tree;
	size_t size = tree->unit->address_size;
	struct d2c_cursor *in = &list->in;

	for (;;) {
		switch (d2c_take8(in)) {
		case DW_LLE_base_addressx:
			list->base = d2c_take_indexed_address(tree, in);
			break;
		case DW_LLE_base_address:
			list->base = d2c_take_uint(in, size);
			break;
		case DW_LLE_GNU_view_pair:
			read_views(in, entry);
			break;
		case DW_LLE_startx_endx:
			entry->start = d2c_take_indexed_address(tree, in);
			entry->end = d2c_take_indexed_address(tree, in);
			return true;
		case DW_LLE_startx_length:
			entry->start = d2c_take_indexed_address(tree, in);
			entry->end =
				entry->start +
				(tree->unit->version < 5 ? d2c_take32(in) : d2c_take_uleb128(in));
			return true;
		case DW_LLE_offset_pair:
			entry->start = list->base + d2c_take_uleb128(in);
			entry->end = list->base + d2c_take_uleb128(in);
			return true;
		case DW_LLE_start_end:
			entry->start = d2c_take_uint(in, size);
			entry->end = d2c_take_uint(in, size);
			return true;
		case DW_LLE_start_length:
			entry->start = d2c_take_uint(in, size);
			entry->end = entry->start + d2c_take_uleb128(in);
			return true;
		case DW_LLE_default_location:
			entry->start = entry->end = 0;
			return true;
		default:
			return false;
		}
	}
}

static bool read_location(struct d2c_location_list *list, struct d2c_location *entry)
{
	const struct d2c_unit *unit = list->tree->unit;
	bool is_v4 = unit->version < 5 && !unit->file->has_split_names;
	struct d2c_cursor *in = &list->in;

	entry->has_views = false;
	if (!(is_v4 ? read_v4_bounds(unit, in, &list->base, entry) : read_bounds(list, entry)))
		return false;
	if (list->views.at)
		read_views(&list->views, entry);
	entry->expression =
		d2c_take_cursor(in, unit->version >= 5 ? d2c_take_uleb128(in) : d2c_take16(in));
	return !in->overrun && !list->views.overrun;
}

bool d2c_next_location(struct d2c_location_list *list, struct d2c_location *entry)
{
	if (read_location(list, entry))
		return true;
	/* Only the whole section shows whether the list is damaged or long. */
	if ((list->in.overrun || list->views.overrun) && window_of(list->tree->unit))
		d2c_window_miss(window_of(list->tree->unit));
	return false;
}

bool d2c_is_stack_pointer(const struct d2c_unit *unit, unsigned number)
{
	static const struct {
		uint16_t machine, number;
	} known[] = {
		{ EM_X86_64, 7 },    { EM_386, 4 },   { EM_AARCH64, 31 }, { EM_ARM, 13 },
		{ EM_LOONGARCH, 3 }, { EM_MIPS, 29 }, { EM_PPC, 1 },	  { EM_PPC64, 1 },
		{ EM_RISCV, 2 },     { EM_S390, 15 },
	};

	for (size_t i = 0; i < D2C_COUNT_OF(known); i++)
		if (known[i].machine == unit->file->object->machine)
			return known[i].number == number;
	return true;
}

/* Whether the expression follows a pointer that lies in a register or in the frame. */
static bool is_indirect(const struct d2c_unit *unit, struct d2c_cursor in)
{
	uint8_t operation = d2c_take8(&in);
	uint64_t offset;

	if (operation != DW_OP_fbreg && !is_based_on_register(operation))
		return false;
	offset = d2c_take_leb128(&in, true);
	if (d2c_cursor_left(&in))
		return d2c_take8(&in) == DW_OP_deref && !d2c_cursor_left(&in);
	return !offset && operation != DW_OP_fbreg &&
	       !d2c_is_stack_pointer(unit, operation - (unsigned)DW_OP_breg0);
}

static uint64_t flags_of_first_location(const struct d2c_unit *unit, struct d2c_cursor expression)
{
	uint64_t number = whole_register(expression);

	if (!number)
		number = entry_register(expression);
	if (!d2c_cursor_left(&expression) || needs_no_argument(expression))
		return D2C_PARAMETER_DEAD;
	if (!number && is_indirect(unit, expression))
		return D2C_PARAMETER_INDIRECT;
	return number << D2C_PARAMETER_REGISTER_SHIFT;
}

/* Whether the address is that of the function that was last given an instance. */
static bool is_entry(const struct d2c_builder *builder, uint64_t address)
{
	const struct d2c_tree *tree = builder->tree;
	const struct d2c_instance *function;

	if (!tree->instances.count)
		return false;
	function = &tree->instances.at[tree->instances.count - 1];
	return function->declaration == builder->top.owner.position &&
	       function->flags & D2C_HAS_ADDRESS && address == function->address;
}

uint64_t d2c_parameter_location(struct d2c_builder *builder, const struct d2c_die *die)
{
	const struct d2c_value *location = &die->values[D2C_FIELD_LOCATION];
	const struct d2c_unit *unit = builder->tree->unit;
	uint64_t flags = D2C_PARAMETER_DEAD;
	struct d2c_location_list list;
	struct d2c_location entry;
	uint64_t start = 0;

	if (location->class == D2C_VALUE_BLOCK)
		return flags_of_first_location(unit, open_expression(builder, location));
	list = d2c_open_locations(builder->tree, die);
	d2c_prefetch_lines(list.in.at, 8);
	/*
	 * The first location may come after a move, and then an entry value settles the matter. But
	 * that may also be another parameter's, which was assigned to this one.
	 */
	for (int i = 0; i < MAX_LOCATIONS_READ && d2c_next_location(&list, &entry); i++) {
		uint64_t on_entry = entry_register(entry.expression)
				    << D2C_PARAMETER_REGISTER_SHIFT;

		if (on_entry && on_entry != flags && flags >> D2C_PARAMETER_REGISTER_SHIFT &&
		    is_entry(builder, start))
			return flags;
		if (on_entry)
			return on_entry;
		if (i == 0) {
			flags = flags_of_first_location(unit, entry.expression);
			start = entry.start;
		}
	}
	/* Types do not depend on locations, so a damaged list only leaves the register unknown. */
	return list.in.overrun ? 0 : flags;
}
