#include "dwarf/plans.h"

#include "dwarf/codes.h"
#include "dwarf/short_cuts.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
	DIRECT_CODES = 256,
	/* A DIE of no bytes costs a step for each attribute, so their number needs a bound. */
	MAX_ATTRIBUTES = 1024,
};

struct compiler {
	struct d2c_plans *plans;
	const struct d2c_unit *unit;
	struct d2c_cursor in;
	struct d2c_layout layout;
	struct d2c_error *err;
};

static bool fail(const struct compiler *compiler, const char *cause)
{
	const struct d2c_source *source = compiler->unit->source;

	return d2c_fail_at(compiler->err, d2c_debug_section_name(D2C_DEBUG_ABBREV, source->role),
			   compiler->unit->abbrev_start, "%s", cause);
}

/* Keeps the layout regular only for a leading inline name and a trailing enumerator value. */
static void place_field(struct d2c_layout *layout, struct d2c_step step, bool is_first,
			bool *must_be_last)
{
	bool is_leb = step.form.storage == D2C_STORED_ULEB || step.form.storage == D2C_STORED_SLEB;

	if (*must_be_last)
		layout->is_regular = false;
	layout->present |= D2C_FIELD_BIT(step.field) & ~D2C_FIELD_BIT(D2C_FIELD_NONE);
	layout->places[step.field] =
		(struct d2c_place){ step.implicit, layout->fixed_size, step.form };
	layout->is_fixed &= d2c_form_is_fixed(step.form);
	if (d2c_form_is_fixed(step.form))
		layout->fixed_size += step.form.storage;
	else if (is_leb && step.field == D2C_FIELD_CONST_VALUE)
		*must_be_last = true;
	else if (!is_first || step.field != D2C_FIELD_NAME || step.form.storage != D2C_STORED_TEXT)
		layout->is_regular = false;
}

static bool compile_attributes(struct compiler *compiler, struct d2c_plan *plan)
{
	struct d2c_layout *layout = &compiler->layout;
	struct d2c_plans *plans = compiler->plans;
	bool must_be_last = false;

	layout->present = layout->fixed_size = 0;
	layout->is_regular = layout->is_fixed = true;
	plan->first_step = (uint32_t)plans->steps.count;
	for (unsigned count = 0; count < MAX_ATTRIBUTES; count++) {
		uint64_t attribute = d2c_take_uleb128(&compiler->in);
		uint64_t form = d2c_take_uleb128(&compiler->in);
		struct d2c_step step = { form == DW_FORM_flag_present, plan->skip_after,
					 d2c_describe_form(form, compiler->unit),
					 d2c_field_of_attribute(attribute) };

		if (!attribute && !form)
			return true;
		if (form == DW_FORM_implicit_const)
			step.implicit = (uint64_t)d2c_take_sleb128(&compiler->in);
		if (step.field && layout->present & D2C_FIELD_BIT(step.field))
			layout->is_regular = false;
		place_field(layout, step, count == 0, &must_be_last);
		if (!step.field && d2c_form_is_fixed(step.form)) {
			plan->skip_after += step.form.storage;
			continue;
		}
		if (!D2C_PUSH(&plans->steps, step))
			return d2c_fail_memory(compiler->err);
		plan->step_count++;
		plan->skip_after = 0;
	}
	return fail(compiler, "an abbreviation has more attributes than the limit of 1024");
}

/* Where the plan for a code goes, zeroed. NULL without memory. */
static struct d2c_plan *new_plan(struct d2c_plans *plans, uint64_t code, size_t compiled)
{
	if (code < 2 * compiled + DIRECT_CODES)
		return D2C_EXTEND(&plans->by_code, (size_t)code + 1) ? &plans->by_code.at[code]
								     : NULL;
	if (!D2C_EXTEND(&plans->sparse, plans->sparse.count + 1) ||
	    !d2c_map_set(&plans->sparse_by_code, code, (uint32_t)plans->sparse.count))
		return NULL;
	return &plans->sparse.at[plans->sparse.count - 1];
}

static bool compile_table(struct compiler *compiler)
{
	struct d2c_cursor *in = &compiler->in;
	uint64_t code;

	for (size_t compiled = 0; d2c_cursor_left(in) && (code = d2c_take_uleb128(in));
	     compiled++) {
		struct d2c_plan *plan;
		uint64_t tag;

		if (d2c_plan_for(compiler->plans, code))
			return fail(compiler, "two abbreviations have the same code");
		plan = new_plan(compiler->plans, code, compiled);
		if (!plan)
			return d2c_fail_memory(compiler->err);
		tag = d2c_take_uleb128(in);
		plan->tag = (uint32_t)D2C_MIN(tag, UINT32_MAX);
		plan->has_children = d2c_take8(in) != DW_CHILDREN_no;
		if (!compile_attributes(compiler, plan))
			return false;
		d2c_choose_action(plan, &compiler->layout);
	}
	return !in->overrun || fail(compiler, "the abbreviations run past the end of the section");
}

bool d2c_plans_compile(struct d2c_plans *plans, const struct d2c_unit *unit, bool string_keys,
		       struct d2c_error *err)
{
	const struct d2c_source *source = unit->source;
	struct compiler compiler = { .plans = plans, .unit = unit, .err = err };
	uint32_t dialect = (uint32_t)unit->version << 16 | (uint32_t)unit->offset_size << 8 |
			   unit->address_size;
	const uint8_t *start;

	compiler.in = d2c_cursor_at(source->sections[D2C_DEBUG_ABBREV], unit->abbrev_start, false);
	start = compiler.in.at;
	if (start == plans->compiled_from && dialect == plans->dialect && !compiler.in.overrun)
		return true;
	compiler.layout.string_keys = string_keys;
	compiler.layout.little_endian = !source->object->big_endian;
	d2c_plans_forget(plans);
	if (!D2C_EXTEND(&plans->by_code, DIRECT_CODES))
		return d2c_fail_memory(err);
	if (!compile_table(&compiler))
		return false;
	plans->compiled_from = start;
	plans->dialect = dialect;
	return true;
}

void d2c_plans_forget(struct d2c_plans *plans)
{
	plans->compiled_from = NULL;
	plans->by_code.count = plans->sparse.count = plans->steps.count = 0;
	d2c_map_free(&plans->sparse_by_code);
}

void d2c_plans_free(struct d2c_plans *plans)
{
	d2c_plans_forget(plans);
	free(plans->by_code.at);
	free(plans->sparse.at);
	free(plans->steps.at);
}
