#include "dwarf/plans.h"

#include "dwarf/codes.h"
#include "dwarf/short_cuts.h"
#include "support/hash.h"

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
	struct d2c_layout layout;
	struct d2c_error *err;
};

static bool fail(const struct compiler *compiler, const char *cause)
{
	const struct d2c_source *source = compiler->unit->source;

	return d2c_fail_at(compiler->err, d2c_debug_section_name(D2C_DEBUG_ABBREV, source),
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

/* `words` are as read_abbreviation() gives them. False without memory. */
static bool compile_plan(struct compiler *compiler, const uint64_t *words, size_t count,
			 struct d2c_plan *plan)
{
	struct d2c_layout *layout = &compiler->layout;
	struct d2c_plans *plans = compiler->plans;
	bool must_be_last = false;

	layout->present = layout->fixed_size = 0;
	layout->is_regular = layout->is_fixed = true;
	*plan = (struct d2c_plan){ .tag = (uint32_t)words[0],
				   .has_children = words[0] >> 32,
				   .first_step = (uint32_t)plans->steps.count };
	for (size_t i = 1; i < count; i++) {
		bool is_first = i == 1;
		uint32_t form = (uint32_t)words[i];
		struct d2c_step step = { form == DW_FORM_flag_present, plan->skip_after,
					 d2c_describe_form(form, compiler->unit),
					 d2c_field_of_attribute(words[i] >> 32) };

		if (form == DW_FORM_implicit_const && step.field)
			step.implicit = words[++i];
		if (step.field && layout->present & D2C_FIELD_BIT(step.field))
			layout->is_regular = false;
		place_field(layout, step, is_first, &must_be_last);
		if (!step.field && d2c_form_is_fixed(step.form)) {
			plan->skip_after += step.form.storage;
			continue;
		}
		if (!D2C_PUSH(&plans->steps, step))
			return false;
		plan->step_count++;
		plan->skip_after = 0;
	}
	d2c_choose_action(plan, layout);
	return true;
}

/* Two numbers as one word. No code that we know comes near 32 bits. */
static inline uint64_t take_pair(struct d2c_cursor *in)
{
	uint64_t first, second;

	if (d2c_cursor_left(in) >= 2 && (in->at[0] | in->at[1]) < 0x80) {
		in->at += 2;
		return (uint64_t)in->at[-2] << 32 | in->at[-1];
	}
	first = d2c_take_uleb128(in);
	second = d2c_take_uleb128(in);

	return D2C_MIN(first, UINT32_MAX) << 32 | D2C_MIN(second, UINT32_MAX);
}

/*
 * Gives a word for the tag and one for each attribute, with its implicit constant after it unless
 * that is of no use to us, as a file's number is. 0 if there are too many.
 */
static inline size_t read_abbreviation(struct d2c_cursor *in, uint64_t *words, uint32_t *hash)
{
	uint64_t tag = d2c_take_uleb128(in), state, word;
	size_t count = 1;

	state = words[0] =
		(uint64_t)(d2c_take8(in) != DW_CHILDREN_no) << 32 | D2C_MIN(tag, UINT32_MAX);
	while ((word = take_pair(in))) {
		if (count > MAX_ATTRIBUTES)
			return 0;
		state = d2c_hash_step(state, words[count++] = word);
		if ((uint32_t)word != DW_FORM_implicit_const)
			continue;
		words[count] = (uint64_t)d2c_take_sleb128(in);
		if (d2c_field_of_attribute(word >> 32))
			state = d2c_hash_step(state, words[count++]);
	}
	*hash = d2c_hash_finish(state);
	return count;
}

/* The abbreviation lies just behind the known ones' words. NULL without memory. */
static const struct d2c_plan *find_or_compile(struct compiler *compiler, size_t count,
					      uint32_t hash)
{
	struct d2c_plans *plans = compiler->plans;
	const uint64_t *words = plans->words.at + plans->words.count;
	struct d2c_probe probe = d2c_table_probe(&plans->known_index, hash);
	struct d2c_known_plan *known;
	uint32_t position;

	while ((position = d2c_probe_next(&probe))) {
		known = &plans->known.at[position - 1];
		if (known->word_count == count &&
		    memcmp(plans->words.at + known->first_word, words, count * sizeof(*words)) == 0)
			return &known->plan;
	}
	if (plans->words.count > UINT32_MAX / 2 ||
	    !D2C_RESERVE(&plans->known, plans->known.count + 1))
		return NULL;
	known = &plans->known.at[plans->known.count];
	known->first_word = (uint32_t)plans->words.count;
	known->word_count = (uint32_t)count;
	if (!compile_plan(compiler, words, count, &known->plan) ||
	    !d2c_table_add(&plans->known_index, hash, (uint32_t)plans->known.count + 1))
		return NULL;
	plans->known.count++;
	plans->words.count += count;
	return &known->plan;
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

static bool compile_table(struct compiler *compiler, struct d2c_cursor in)
{
	struct d2c_plans *plans = compiler->plans;
	uint64_t code;

	for (size_t compiled = 0; d2c_cursor_left(&in) && (code = d2c_take_uleb128(&in));
	     compiled++) {
		const struct d2c_plan *known;
		struct d2c_plan *plan;
		uint32_t hash;
		size_t count;

		if (!D2C_RESERVE(&plans->words, plans->words.count + MAX_ATTRIBUTES + 2))
			return d2c_fail_memory(compiler->err);
		count = read_abbreviation(&in, plans->words.at + plans->words.count, &hash);
		if (!count)
			return fail(compiler,
				    "an abbreviation has more attributes than the limit of 1024");
		if (d2c_plan_for(plans, code))
			return fail(compiler, "two abbreviations have the same code");
		known = find_or_compile(compiler, count, hash);
		plan = known ? new_plan(plans, code, compiled) : NULL;
		if (!plan)
			return d2c_fail_memory(compiler->err);
		*plan = *known;
		if (code < 0x80 && plan->action == D2C_QUICK_ITEM)
			plans->item_sizes[plan->item_class][code] = (uint8_t)(1 + plan->size);
	}
	return !in.overrun || fail(compiler, "the abbreviations run past the end of the section");
}

bool d2c_plans_compile(struct d2c_plans *plans, const struct d2c_unit *unit, bool string_keys,
		       struct d2c_error *err)
{
	bool big_endian = unit->source->object->big_endian;
	struct compiler compiler = { plans,
				     unit,
				     { .string_keys = string_keys,
				       .can_gather = !big_endian && d2c_can_gather() },
				     err };
	struct d2c_cursor in =
		d2c_cursor_at(unit->source->sections[D2C_DEBUG_ABBREV], unit->abbrev_start, false);
	uint32_t dialect = (uint32_t)string_keys << 25 | (uint32_t)big_endian << 24 |
			   (uint32_t)(unit->version == 2) << 16 | (uint32_t)unit->offset_size << 8 |
			   unit->address_size;

	if (in.at == plans->compiled_from && dialect == plans->dialect && !in.overrun)
		return true;
	d2c_plans_forget(plans);
	if (dialect != plans->dialect) {
		plans->dialect = dialect;
		plans->known.count = plans->words.count = plans->steps.count = 0;
		d2c_table_free(&plans->known_index);
	}
	if (!D2C_EXTEND(&plans->by_code, DIRECT_CODES))
		return d2c_fail_memory(err);
	if (!compile_table(&compiler, in))
		return false;
	plans->compiled_from = in.at;
	return true;
}

void d2c_plans_forget(struct d2c_plans *plans)
{
	plans->compiled_from = NULL;
	memset(plans->item_sizes, 0, sizeof(plans->item_sizes));
	plans->by_code.count = plans->sparse.count = 0;
	d2c_map_free(&plans->sparse_by_code);
}

void d2c_plans_free(struct d2c_plans *plans)
{
	d2c_plans_forget(plans);
	free(plans->by_code.at);
	free(plans->sparse.at);
	free(plans->known.at);
	d2c_table_free(&plans->known_index);
	free(plans->words.at);
	free(plans->steps.at);
}
