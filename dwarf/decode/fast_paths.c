#include "dwarf/decode/fast_paths.h"

#include "dwarf/unit/codes.h"

#define FIELD(name) D2C_FIELD_BIT(D2C_FIELD_##name)
#define IN_ITEM(field) offsetof(struct d2c_item, field)
#define IN_TYPE(field) offsetof(struct d2c_type, field)
#define IN_DECLARATION(field) offsetof(struct d2c_declaration, field)
#define ANNOTATION_FIELDS                                                          \
	(FIELD(GNU_ANNOTATION) | FIELD(ANNOTATION_TAG) | FIELD(ANNOTATION_VALUE) | \
	 FIELD(ANNOTATION))

enum {
	MAX_FAST_SIZE = 64,
	MAX_FAST_BLOCK = 31,
};

static bool has(const struct d2c_abbrev_layout *layout, enum d2c_field field)
{
	return layout->present & D2C_FIELD_BIT(field);
}

static bool has_only(const struct d2c_abbrev_layout *layout, uint64_t fields)
{
	return !(layout->present & ~fields);
}

/* Whether the field is absent, or set without taking a byte. */
static bool is_plain_flag(const struct d2c_abbrev_layout *layout, enum d2c_field field)
{
	const struct d2c_field_place *place = &layout->places[field];

	return !has(layout, field) || (!place->form.storage && place->implicit);
}

static void add_constant(struct d2c_plan *plan, size_t at, size_t size, uint64_t constant)
{
	d2c_store(plan->record.add + at, size,
		  d2c_load(plan->record.add + at, size, false) + constant, false);
}

static bool is_declaration(const struct d2c_plan *plan)
{
	return plan->tag == DW_TAG_subprogram || plan->tag == DW_TAG_variable;
}

/* Gathers a field into `size` bytes at `at` in the record. False if it does not fit. */
static bool plan_field(struct d2c_plan *plan, const struct d2c_field_place *place, size_t at,
		       size_t size)
{
	size_t window = sizeof(plan->record.from) * (is_declaration(plan) ? 2 : 1);

	if (place->form.storage > size || place->at + place->form.storage > window ||
	    (size < 8 && place->implicit >> 8 * size))
		return false;
	for (size_t i = 0; i < place->form.storage; i++)
		plan->record.from[at + i] = (uint8_t)(place->at + i);
	add_constant(plan, at, size, place->implicit);
	return true;
}

/* A string that is given by its offset, or by the index of that. */
static bool plan_string(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout,
			const struct d2c_field_place *place, size_t at)
{
	add_constant(plan, at, sizeof(d2c_key), 1);
	return (place->form.class == D2C_VALUE_STRING_OFFSET ||
		place->form.class == D2C_VALUE_STRING_INDEX) &&
	       layout->string_keys && plan_field(plan, place, at, sizeof(d2c_key));
}

static bool plan_name(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout, size_t at)
{
	const struct d2c_field_place *place = &layout->places[D2C_FIELD_NAME];

	if (!has(layout, D2C_FIELD_NAME))
		return true;
	if (place->form.class == D2C_VALUE_TEXT) {
		plan->name_form = D2C_NAME_INLINE;
		return true;
	}
	if (place->form.class == D2C_VALUE_STRING_INDEX)
		plan->name_form = D2C_NAME_BY_INDEX;
	return plan_string(plan, layout, place, at);
}

static bool plan_linkage_name(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout)
{
	const struct d2c_field_place *place = &layout->places[D2C_FIELD_LINKAGE_NAME];

	if (!has(layout, D2C_FIELD_LINKAGE_NAME))
		return true;
	plan->has_indexed_linkage_name = place->form.class == D2C_VALUE_STRING_INDEX;
	return plan_string(plan, layout, place, IN_DECLARATION(linkage_name));
}

static bool plan_type(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout, size_t at)
{
	const struct d2c_field_place *place = &layout->places[D2C_FIELD_TYPE];

	return !has(layout, D2C_FIELD_TYPE) || (place->form.class == D2C_VALUE_UNIT_REFERENCE &&
						plan_field(plan, place, at, sizeof(d2c_handle)));
}

static bool plan_constant(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout,
			  enum d2c_field field, size_t at, size_t size)
{
	const struct d2c_field_place *place = &layout->places[field];

	return !has(layout, field) ||
	       (place->form.class <= D2C_VALUE_SIGNED && plan_field(plan, place, at, size));
}

static bool plan_parameter(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout)
{
	add_constant(plan, IN_ITEM(value), 8,
		     has(layout, D2C_FIELD_ARTIFICIAL) ? D2C_PARAMETER_ARTIFICIAL : 0);
	return has_only(layout, FIELD(NAME) | FIELD(TYPE) | FIELD(ARTIFICIAL)) &&
	       is_plain_flag(layout, D2C_FIELD_ARTIFICIAL) &&
	       plan_name(plan, layout, IN_ITEM(name)) && plan_type(plan, layout, IN_ITEM(type));
}

static bool plan_member(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout)
{
	bool in_bits = has(layout, D2C_FIELD_DATA_BIT_OFFSET);
	enum d2c_field offset = in_bits ? D2C_FIELD_DATA_BIT_OFFSET : D2C_FIELD_MEMBER_LOCATION;

	add_constant(plan, IN_ITEM(value), 8, in_bits ? 0 : D2C_OFFSET_IN_BYTES);
	/* The width is the top two bytes of the value. */
	return has_only(layout,
			FIELD(NAME) | FIELD(TYPE) | FIELD(BIT_SIZE) | D2C_FIELD_BIT(offset)) &&
	       plan_name(plan, layout, IN_ITEM(name)) && plan_type(plan, layout, IN_ITEM(type)) &&
	       plan_constant(plan, layout, offset, IN_ITEM(value), 4) &&
	       plan_constant(plan, layout, D2C_FIELD_BIT_SIZE, IN_ITEM(value) + 6, 2);
}

static bool plan_enumerator(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout)
{
	struct d2c_form form = layout->places[D2C_FIELD_CONST_VALUE].form;

	/* The builder notes the sign of a value that fills 64 bits. */
	if (layout->present != (FIELD(NAME) | FIELD(CONST_VALUE)) || form.storage == 8 ||
	    !plan_name(plan, layout, IN_ITEM(name)))
		return false;
	if (form.class > D2C_VALUE_SIGNED || d2c_form_is_fixed(form))
		return plan_constant(plan, layout, D2C_FIELD_CONST_VALUE, IN_ITEM(value), 8);
	plan->trailing_leb = form.storage;
	return true;
}

/* An upper bound means a length only where arrays start at 0, which the reader checks. */
static bool plan_dimension(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout)
{
	enum d2c_field length =
		has(layout, D2C_FIELD_COUNT) ? D2C_FIELD_COUNT : D2C_FIELD_UPPER_BOUND;

	if (!has(layout, length) || !has_only(layout, FIELD(TYPE) | D2C_FIELD_BIT(length)) ||
	    !plan_constant(plan, layout, length, IN_ITEM(value), 2))
		return false;
	add_constant(plan, IN_ITEM(value), 4, has(layout, D2C_FIELD_UPPER_BOUND));
	return true;
}

static bool plan_extra(struct d2c_plan *plan, const struct d2c_field_place *place)
{
	if (place->form.storage > 4 || place->implicit > UINT32_MAX)
		return false;
	plan->extra_at = (uint8_t)place->at;
	plan->extra_mask = (uint32_t)((UINT64_C(1) << 8 * place->form.storage) - 1);
	plan->extra_base = (uint32_t)place->implicit;
	return true;
}

static bool plan_size(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout)
{
	const struct d2c_field_place *place = &layout->places[D2C_FIELD_BYTE_SIZE];

	return !has(layout, D2C_FIELD_BYTE_SIZE) ||
	       (place->form.class <= D2C_VALUE_SIGNED && plan_extra(plan, place));
}

static void plan_kind(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout, unsigned kind)
{
	add_constant(plan, IN_TYPE(kind), 2, kind);
	plan->is_qualified = has(layout, D2C_FIELD_NAME) && kind != D2C_NODE_BASE;
	plan->node_class = d2c_class_of_node(kind, has(layout, D2C_FIELD_NAME));
}

static bool plan_forward(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout,
			 unsigned kind)
{
	plan_kind(plan, layout, D2C_FORWARD);
	add_constant(plan, IN_TYPE(detail), 4, kind);
	return !plan->has_children && has_only(layout, FIELD(NAME) | FIELD(DECLARATION)) &&
	       is_plain_flag(layout, D2C_FIELD_DECLARATION) &&
	       plan_name(plan, layout, IN_TYPE(name));
}

static bool plan_fast_type(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout)
{
	struct d2c_tag_traits traits = d2c_traits_of_tag(plan->tag);
	uint64_t understood = FIELD(NAME) | FIELD(TYPE);

	plan->item_class = traits.takes;
	if (plan->tag == DW_TAG_unspecified_type || plan->tag == DW_TAG_atomic_type)
		return false;
	if (d2c_is_declarable(traits.kind) && has(layout, D2C_FIELD_DECLARATION))
		return plan_forward(plan, layout, traits.kind);
	if (d2c_is_aggregate(traits.kind)) {
		understood = FIELD(NAME) | FIELD(CALLING_CONVENTION);
		plan->states_passing = has(layout, D2C_FIELD_CALLING_CONVENTION);
		if (!has(layout, D2C_FIELD_BYTE_SIZE) ||
		    !plan_constant(plan, layout, D2C_FIELD_CALLING_CONVENTION, IN_TYPE(detail), 4))
			return false;
	}
	plan_kind(plan, layout, traits.kind);
	add_constant(plan, IN_TYPE(flags), 2, traits.flags);
	if (traits.sized)
		understood |= FIELD(BYTE_SIZE);
	if (traits.kind == D2C_NODE_BASE ||
	    (traits.kind == D2C_ENUM && has(layout, D2C_FIELD_TYPE)))
		understood |= FIELD(ENCODING);
	if (traits.kind == D2C_PROTO && has(layout, D2C_FIELD_PROTOTYPED)) {
		understood |= FIELD(PROTOTYPED);
		add_constant(plan, IN_TYPE(flags), 2, D2C_NODE_STATED);
	}
	return has_only(layout, understood) && is_plain_flag(layout, D2C_FIELD_PROTOTYPED) &&
	       (traits.named || !has(layout, D2C_FIELD_NAME)) &&
	       plan_name(plan, layout, IN_TYPE(name)) &&
	       (!traits.refers || plan_type(plan, layout, IN_TYPE(ref))) &&
	       (!traits.sized || plan_size(plan, layout)) &&
	       (traits.kind != D2C_NODE_BASE ||
		plan_constant(plan, layout, D2C_FIELD_ENCODING, IN_TYPE(detail), 4));
}

static bool plan_declared_name_and_type(struct d2c_plan *plan,
					const struct d2c_abbrev_layout *layout)
{
	return plan_name(plan, layout, IN_DECLARATION(name)) && plan_linkage_name(plan, layout) &&
	       plan_type(plan, layout, IN_DECLARATION(type));
}

static bool plan_specification(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout)
{
	const struct d2c_field_place *place = &layout->places[D2C_FIELD_SPECIFICATION];

	return !has(layout, D2C_FIELD_SPECIFICATION) ||
	       (place->form.class == D2C_VALUE_UNIT_REFERENCE && plan_extra(plan, place));
}

/* False unless each flag that the DIE has is set by the abbreviation. */
static bool plan_declaration_flags(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout)
{
	static const struct {
		enum d2c_field field;
		uint32_t flag;
	} flags[] = {
		{ D2C_FIELD_DECLARATION, 0 },
		{ D2C_FIELD_DEFAULTED, 0 },
		{ D2C_FIELD_EXTERNAL, D2C_EXTERNAL },
		{ D2C_FIELD_ARTIFICIAL, D2C_ARTIFICIAL },
		{ D2C_FIELD_PROTOTYPED, D2C_DECLARED_PROTOTYPED },
	};

	for (size_t i = 0; i < D2C_COUNT_OF(flags); i++) {
		if (!is_plain_flag(layout, flags[i].field))
			return false;
		if (has(layout, flags[i].field))
			add_constant(plan, IN_DECLARATION(flags), 4, flags[i].flag);
	}
	return true;
}

/* A function or variable that defines nothing, and is kept only in case a definition cites it. */
static bool plan_declaration(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout)
{
	const uint64_t understood = FIELD(NAME) | FIELD(LINKAGE_NAME) | FIELD(TYPE) |
				    FIELD(SPECIFICATION) | FIELD(DECLARATION) | FIELD(DEFAULTED) |
				    FIELD(EXTERNAL) | FIELD(ARTIFICIAL) | FIELD(PROTOTYPED) |
				    FIELD(INLINE) | FIELD(CONST_VALUE);
	bool is_function = plan->tag == DW_TAG_subprogram;
	bool only_inlined =
		is_function && has(layout, D2C_FIELD_INLINE) && !has(layout, D2C_FIELD_EXTERNAL);
	bool is_defaulted = has(layout, D2C_FIELD_DEFAULTED) &&
			    layout->places[D2C_FIELD_DEFAULTED].implicit == DW_DEFAULTED_in_class;

	plan->item_class = D2C_PARAMETERS;
	plan->may_be_destructor =
		is_function && !is_defaulted && !has(layout, D2C_FIELD_ARTIFICIAL);
	add_constant(plan, IN_DECLARATION(flags), 4, is_function ? D2C_DECLARES_FUNCTION : 0);
	return (only_inlined || has(layout, D2C_FIELD_DECLARATION)) &&
	       (is_function || !plan->has_children) && has_only(layout, understood) &&
	       !layout->has_trailing_leb && plan_declaration_flags(plan, layout) &&
	       plan_constant(plan, layout, D2C_FIELD_INLINE,
			     IN_DECLARATION(flags) + D2C_DECLARED_INLINE_SHIFT / 8, 1) &&
	       plan_specification(plan, layout) && plan_declared_name_and_type(plan, layout);
}

/* A header's `static const`, which has no symbol either. */
static bool plan_constant_variable(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout)
{
	return !plan->has_children && !layout->has_trailing_leb &&
	       has_only(layout,
			FIELD(NAME) | FIELD(LINKAGE_NAME) | FIELD(TYPE) | FIELD(CONST_VALUE)) &&
	       plan_declared_name_and_type(plan, layout);
}

static void choose_for_item(struct d2c_plan *plan, enum d2c_item_class class, bool fast,
			    enum d2c_action otherwise)
{
	plan->item_class = class;
	plan->action = fast && !plan->has_children ? D2C_FAST_ITEM : otherwise;
}

static enum d2c_action action_for_variable(struct d2c_plan *plan,
					   const struct d2c_abbrev_layout *layout, bool may_be_fast)
{
	struct d2c_form location = layout->places[D2C_FIELD_LOCATION].form;

	if (has(layout, D2C_FIELD_DECLARATION))
		return may_be_fast && plan_declaration(plan, layout) ? D2C_FAST_DECLARATION
								     : D2C_BUILD;
	if (has(layout, D2C_FIELD_LOCATION) && location.class == D2C_VALUE_BLOCK)
		return D2C_BUILD;
	return may_be_fast && plan_constant_variable(plan, layout) ? D2C_FAST_CONSTANT
								   : D2C_SKIP_LOCAL;
}

void d2c_choose_action(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout)
{
	bool fast = layout->is_regular && layout->can_gather &&
		    layout->fixed_size <= MAX_FAST_SIZE &&
		    (!layout->ignores_block || is_declaration(plan));

	memset(plan->record.from, D2C_GATHER_ZERO, sizeof(plan->record.from));
	plan->size = (uint8_t)layout->fixed_size;
	plan->is_fixed = layout->is_fixed && layout->fixed_size <= MAX_FAST_SIZE;
	if (layout->ignored_leb_end) {
		plan->leb_at = (uint8_t)(layout->ignored_leb_end - 1);
		plan->leb_mask = layout->ignores_block ? UINT8_MAX - MAX_FAST_BLOCK : 0x80;
		plan->ignores_block = layout->ignores_block;
	}
	plan->action = D2C_BUILD;
	if (layout->present & ANNOTATION_FIELDS)
		return;
	switch (plan->tag) {
	case DW_TAG_member:
		choose_for_item(plan, D2C_MEMBERS, fast && plan_member(plan, layout),
				D2C_BUILD_ITEM);
		break;
	case DW_TAG_enumerator:
		choose_for_item(plan, D2C_ENUMERATORS, fast && plan_enumerator(plan, layout),
				D2C_BUILD_ITEM);
		break;
	case DW_TAG_formal_parameter:
	case DW_TAG_unspecified_parameters:
		choose_for_item(plan, D2C_PARAMETERS, fast && plan_parameter(plan, layout),
				D2C_BUILD_ITEM);
		break;
	case DW_TAG_subrange_type:
		choose_for_item(plan, D2C_DIMENSIONS, fast && plan_dimension(plan, layout),
				D2C_BUILD);
		break;
	case DW_TAG_subprogram:
		if (fast && plan_declaration(plan, layout))
			plan->action = D2C_FAST_DECLARATION;
		break;
	case DW_TAG_variable:
		plan->action = action_for_variable(plan, layout, fast);
		break;
	case DW_TAG_template_type_parameter:
	case DW_TAG_template_value_parameter:
	case DW_TAG_GNU_template_template_param:
	case DW_TAG_GNU_template_parameter_pack:
		plan->action = D2C_BUILD_ARGUMENT;
		break;
	case DW_TAG_inlined_subroutine:
		plan->action = D2C_SKIP_SITE;
		break;
	case DW_TAG_inheritance:
	case DW_TAG_variant_part:
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_imported_unit:
	case DW_TAG_GNU_formal_parameter_pack:
	case DW_TAG_LLVM_annotation:
	case DW_TAG_GNU_annotation:
		break;
	default:
		if (!d2c_traits_of_tag(plan->tag).kind)
			plan->action = d2c_may_be_vendor_type(plan->tag, layout->present)
					       ? D2C_BUILD
					       : D2C_SKIP;
		else if (fast && plan_fast_type(plan, layout))
			plan->action = D2C_FAST_TYPE;
	}
	plan->is_plain =
		plan->name_form == D2C_NAME_AT_OFFSET && !plan->trailing_leb && !plan->leb_mask;
	plan->is_simple =
		!plan->trailing_leb && !plan->states_passing && !has(layout, D2C_FIELD_ARTIFICIAL);
}
