#include "dwarf/short_cuts.h"

#include "dwarf/codes.h"
#include "dwarf/entries.h"

#define FIELD(name) D2C_FIELD_BIT(D2C_FIELD_##name)
#define ANNOTATION_FIELDS                                                          \
	(FIELD(GNU_ANNOTATION) | FIELD(ANNOTATION_TAG) | FIELD(ANNOTATION_VALUE) | \
	 FIELD(ANNOTATION))

enum {
	MAX_QUICK_SIZE = 64,
};

static bool has(const struct d2c_layout *layout, enum d2c_field field)
{
	return layout->present & D2C_FIELD_BIT(field);
}

static bool has_only(const struct d2c_layout *layout, uint64_t fields)
{
	return !(layout->present & ~fields);
}

static uint64_t mask_of(struct d2c_form form)
{
	return form.storage >= 8 ? UINT64_MAX : (UINT64_C(1) << 8 * form.storage) - 1;
}

/* Whether the field is absent, or set without taking a byte. */
static bool is_plain_flag(const struct d2c_layout *layout, enum d2c_field field)
{
	const struct d2c_place *place = &layout->places[field];

	return !has(layout, field) || (!place->form.storage && place->implicit);
}

static bool plan_name(struct d2c_plan *plan, const struct d2c_layout *layout)
{
	const struct d2c_place *place = &layout->places[D2C_FIELD_NAME];

	if (!has(layout, D2C_FIELD_NAME))
		return true;
	if (place->form.class == D2C_VALUE_TEXT) {
		plan->name_form = D2C_NAME_INLINE;
		return true;
	}
	if (!layout->string_keys || place->form.storage > 4)
		return false;
	plan->name_at = (uint8_t)place->at;
	plan->name_mask = (uint32_t)mask_of(place->form);
	plan->name_base = 1;
	if (place->form.class == D2C_VALUE_STRING_INDEX)
		plan->name_form = D2C_NAME_BY_INDEX;
	return place->form.class == D2C_VALUE_STRING_INDEX ||
	       place->form.class == D2C_VALUE_STRING_OFFSET;
}

static bool plan_type(struct d2c_plan *plan, const struct d2c_layout *layout)
{
	const struct d2c_place *place = &layout->places[D2C_FIELD_TYPE];

	if (!has(layout, D2C_FIELD_TYPE))
		return true;
	plan->type_at = (uint8_t)place->at;
	plan->type_mask = (uint32_t)mask_of(place->form);
	return place->form.class == D2C_VALUE_UNIT_REFERENCE && place->form.storage <= 4;
}

/* A constant of at most `max_size` bytes, so that it needs no test of its range. */
static bool is_small_constant(const struct d2c_place *place, unsigned max_size)
{
	return place->form.class <= D2C_VALUE_SIGNED && place->form.storage <= max_size &&
	       (max_size == 8 || place->implicit >> 8 * max_size == 0);
}

static bool plan_value(struct d2c_plan *plan, const struct d2c_layout *layout, enum d2c_field field,
		       unsigned max_size)
{
	const struct d2c_place *place = &layout->places[field];

	if (!has(layout, field))
		return true;
	plan->value_at = (uint8_t)place->at;
	plan->value_mask = mask_of(place->form);
	plan->value_base = place->implicit;
	return is_small_constant(place, max_size);
}

static bool plan_extra(struct d2c_plan *plan, const struct d2c_layout *layout, enum d2c_field field)
{
	const struct d2c_place *place = &layout->places[field];

	if (!has(layout, field))
		return true;
	plan->extra_at = (uint8_t)place->at;
	plan->extra_mask = (uint32_t)mask_of(place->form);
	plan->extra_base = (uint32_t)place->implicit;
	return is_small_constant(place, 2);
}

static bool plan_member(struct d2c_plan *plan, const struct d2c_layout *layout)
{
	bool in_bits = has(layout, D2C_FIELD_DATA_BIT_OFFSET);
	enum d2c_field offset = in_bits ? D2C_FIELD_DATA_BIT_OFFSET : D2C_FIELD_MEMBER_LOCATION;

	plan->value_shift = in_bits ? 0 : 3;
	return has_only(layout,
			FIELD(NAME) | FIELD(TYPE) | FIELD(BIT_SIZE) | D2C_FIELD_BIT(offset)) &&
	       plan_name(plan, layout) && plan_type(plan, layout) &&
	       plan_value(plan, layout, offset, 4) && plan_extra(plan, layout, D2C_FIELD_BIT_SIZE);
}

static bool plan_enumerator(struct d2c_plan *plan, const struct d2c_layout *layout)
{
	struct d2c_form form = layout->places[D2C_FIELD_CONST_VALUE].form;

	if (layout->present != (FIELD(NAME) | FIELD(CONST_VALUE)) || !plan_name(plan, layout))
		return false;
	if (form.class > D2C_VALUE_SIGNED || d2c_form_is_fixed(form))
		return plan_value(plan, layout, D2C_FIELD_CONST_VALUE, 8);
	plan->trailing_leb = form.storage;
	return true;
}

static bool plan_item(struct d2c_plan *plan, const struct d2c_layout *layout)
{
	switch (plan->tag) {
	case DW_TAG_member:
		return plan_member(plan, layout);
	case DW_TAG_enumerator:
		return plan_enumerator(plan, layout);
	default:
		return has_only(layout, FIELD(NAME) | FIELD(TYPE)) && plan_name(plan, layout) &&
		       plan_type(plan, layout);
	}
}

/* An upper bound means a length only where arrays start at 0, which the reader checks. */
static bool plan_dimension(struct d2c_plan *plan, const struct d2c_layout *layout)
{
	bool counted = has(layout, D2C_FIELD_COUNT);
	enum d2c_field length = counted ? D2C_FIELD_COUNT : D2C_FIELD_UPPER_BOUND;

	if (!has_only(layout, FIELD(TYPE) | D2C_FIELD_BIT(length)) ||
	    !plan_value(plan, layout, length, 2))
		return false;
	plan->value_base += has(layout, D2C_FIELD_UPPER_BOUND);
	return true;
}

static bool plan_quick_type(struct d2c_plan *plan, const struct d2c_layout *layout)
{
	struct d2c_type_tag described = d2c_describe_type_tag(plan->tag);
	uint64_t understood = FIELD(NAME) | FIELD(TYPE);

	plan->kind = described.kind;
	plan->item_class = described.takes;
	if ((plan->has_children && !described.takes) || plan->tag == DW_TAG_unspecified_type)
		return false;
	if (d2c_is_declarable(described.kind) && has(layout, D2C_FIELD_DECLARATION)) {
		plan->kind = D2C_FORWARD;
		plan->extra_base = described.kind;
		return !plan->has_children && has_only(layout, FIELD(NAME) | FIELD(DECLARATION)) &&
		       is_plain_flag(layout, D2C_FIELD_DECLARATION) && plan_name(plan, layout);
	}
	if (described.sized || described.kind == D2C_POINTER)
		understood |= FIELD(BYTE_SIZE);
	if (described.kind == D2C_NODE_BASE ||
	    (described.kind == D2C_ENUM && has(layout, D2C_FIELD_TYPE)))
		understood |= FIELD(ENCODING);
	if (described.kind == D2C_PROTO && has(layout, D2C_FIELD_PROTOTYPED)) {
		understood |= FIELD(PROTOTYPED);
		plan->flags = D2C_NODE_STATED;
	}
	return has_only(layout, understood) && is_plain_flag(layout, D2C_FIELD_PROTOTYPED) &&
	       (!described.named || plan_name(plan, layout)) &&
	       (described.named || !has(layout, D2C_FIELD_NAME)) &&
	       (!described.refers || plan_type(plan, layout)) &&
	       (!described.sized || plan_value(plan, layout, D2C_FIELD_BYTE_SIZE, 8)) &&
	       (described.kind != D2C_NODE_BASE || plan_extra(plan, layout, D2C_FIELD_ENCODING));
}

/* A function or variable that defines nothing, and is kept only in case a definition cites it. */
static bool plan_declaration(struct d2c_plan *plan, const struct d2c_layout *layout)
{
	bool is_function = plan->tag == DW_TAG_subprogram;
	bool external = has(layout, D2C_FIELD_EXTERNAL);
	bool only_inlined = is_function && has(layout, D2C_FIELD_INLINE) && !external;

	plan->item_class = D2C_PARAMETERS;
	plan->flags = (is_function ? D2C_DECLARES_FUNCTION : 0) | (external ? D2C_EXTERNAL : 0) |
		      (has(layout, D2C_FIELD_PROTOTYPED) ? D2C_DECLARED_PROTOTYPED : 0);
	return (only_inlined || has(layout, D2C_FIELD_DECLARATION)) &&
	       (is_function || !plan->has_children) &&
	       has_only(layout, FIELD(NAME) | FIELD(TYPE) | FIELD(DECLARATION) | FIELD(EXTERNAL) |
					FIELD(PROTOTYPED) | FIELD(INLINE)) &&
	       is_plain_flag(layout, D2C_FIELD_DECLARATION) &&
	       is_plain_flag(layout, D2C_FIELD_EXTERNAL) &&
	       is_plain_flag(layout, D2C_FIELD_PROTOTYPED) && plan_name(plan, layout) &&
	       plan_type(plan, layout);
}

static void choose_for_item(struct d2c_plan *plan, enum d2c_item_class class, bool quick,
			    enum d2c_action otherwise)
{
	plan->item_class = class;
	plan->action = quick && !plan->has_children ? D2C_QUICK_ITEM : otherwise;
	plan->quick_item = plan->action == D2C_QUICK_ITEM ? class : D2C_NO_ITEMS;
}

static enum d2c_action action_for_variable(struct d2c_plan *plan, const struct d2c_layout *layout,
					   bool may_be_quick)
{
	struct d2c_form location = layout->places[D2C_FIELD_LOCATION].form;

	if (has(layout, D2C_FIELD_DECLARATION))
		return may_be_quick && plan_declaration(plan, layout) ? D2C_QUICK_DECLARATION
								      : D2C_BUILD;
	return has(layout, D2C_FIELD_LOCATION) && location.class == D2C_VALUE_BLOCK
		       ? D2C_BUILD
		       : D2C_SKIP_LOCAL;
}

static bool is_built(uint32_t tag)
{
	switch (tag) {
	case DW_TAG_inheritance:
	case DW_TAG_variant_part:
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_imported_unit:
	case DW_TAG_GNU_formal_parameter_pack:
	case D2C_TAG_LLVM_ANNOTATION:
	case D2C_TAG_GNU_ANNOTATION:
		return true;
	default:
		return false;
	}
}

void d2c_choose_action(struct d2c_plan *plan, const struct d2c_layout *layout)
{
	bool quick =
		layout->is_regular && layout->little_endian && layout->fixed_size <= MAX_QUICK_SIZE;

	plan->size = layout->fixed_size;
	plan->is_fixed = layout->is_fixed && layout->fixed_size <= MAX_QUICK_SIZE;
	plan->action = D2C_BUILD;
	if (layout->present & ANNOTATION_FIELDS)
		return;
	switch (plan->tag) {
	case DW_TAG_member:
		choose_for_item(plan, D2C_MEMBERS, quick && plan_item(plan, layout),
				D2C_BUILD_ITEM);
		break;
	case DW_TAG_enumerator:
		choose_for_item(plan, D2C_ENUMERATORS, quick && plan_item(plan, layout),
				D2C_BUILD_ITEM);
		break;
	case DW_TAG_formal_parameter:
	case DW_TAG_unspecified_parameters:
		choose_for_item(plan, D2C_PARAMETERS, quick && plan_item(plan, layout),
				D2C_BUILD_ITEM);
		break;
	case DW_TAG_subrange_type:
		choose_for_item(plan, D2C_DIMENSIONS, quick && plan_dimension(plan, layout),
				D2C_BUILD);
		break;
	case DW_TAG_subprogram:
		if (quick && plan_declaration(plan, layout))
			plan->action = D2C_QUICK_DECLARATION;
		break;
	case DW_TAG_variable:
		plan->action = action_for_variable(plan, layout, quick);
		break;
	default:
		if (!d2c_describe_type_tag(plan->tag).kind)
			plan->action = is_built(plan->tag) ? D2C_BUILD : D2C_SKIP;
		else if (quick && plan_quick_type(plan, layout))
			plan->action = D2C_QUICK_TYPE;
	}
}
