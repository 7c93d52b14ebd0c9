#include "dwarf/decode/plans.h"

#include "dwarf/unit/codes.h"
#include "support/hash.h"
#include "support/prefetch.h"

#include <stdlib.h>

enum {
	DIRECT_CODES = 256,
	/* A DIE of no bytes costs a step for each attribute, so their number needs a bound. */
	MAX_ATTRIBUTES = 1024,
	/* The last unit has pushed the known plans out of the cache, so their misses overlap. */
	BATCH_SIZE = 32,
	MAX_LISTED = 256 * 1024,
};

struct known_plan {
	struct d2c_plan plan;
	uint64_t word_count;
	uint64_t words[]; /* its abbreviation */
};

/* A table's list starts with the size of its `by_code`, in `code`, and ends at code 0. */
struct d2c_listed_plan {
	uint64_t code;
	uint32_t position; /* in `known` */
};

struct abbreviation {
	uint64_t code;
	uint32_t first_word, word_count, hash;
};

struct batch {
	struct abbreviation at[BATCH_SIZE];
	size_t count;
};

struct compiler {
	struct d2c_plans *plans;
	const struct d2c_unit *unit;
	struct d2c_abbrev_layout layout;
	struct d2c_error *err;
	size_t installed;
	bool is_listing;
};

static bool fail(const struct compiler *compiler, const char *cause)
{
	const struct d2c_dwarf_file *file = compiler->unit->file;

	return d2c_fail_at(compiler->err, d2c_debug_section_name(D2C_DEBUG_ABBREV, file),
			   compiler->unit->abbrev_start, "%s", cause);
}

static void place_field(struct d2c_abbrev_layout *layout, struct d2c_step step)
{
	bool is_leb = d2c_form_is_leb(step.form);
	bool is_block = step.form.storage == D2C_STORED_BLOCK_ULEB ||
			step.form.storage == D2C_STORED_BLOCK1;
	bool is_first = layout->is_fixed && !layout->fixed_size;

	if (layout->has_trailing_leb || (step.field && layout->present & D2C_FIELD_BIT(step.field)))
		layout->is_regular = false;
	if (layout->ignores_block && step.field && step.form.storage)
		layout->is_regular = false;
	layout->present |= D2C_FIELD_BIT(step.field) & ~D2C_FIELD_BIT(D2C_FIELD_NONE);
	layout->places[step.field] =
		(struct d2c_field_place){ step.implicit, layout->fixed_size, step.form };
	layout->is_fixed &= d2c_form_is_fixed(step.form);
	if (d2c_form_is_fixed(step.form)) {
		layout->fixed_size += step.form.storage;
	} else if (is_leb && step.field == D2C_FIELD_CONST_VALUE) {
		layout->has_trailing_leb = true;
	} else if ((is_leb || is_block) && !step.field && !layout->ignored_leb_end) {
		layout->ignored_leb_end = ++layout->fixed_size;
		layout->ignores_block = is_block;
	} else if (!is_first || step.field != D2C_FIELD_NAME ||
		   step.form.storage != D2C_STORED_TEXT) {
		layout->is_regular = false;
	}
}

static void start_layout(struct d2c_abbrev_layout *layout)
{
	layout->present = layout->fixed_size = layout->ignored_leb_end = 0;
	layout->has_trailing_leb = layout->ignores_block = false;
	layout->is_regular = layout->is_fixed = true;
}

/* Only a type may be foreign, so that handles are given out in the builder's order. */
static enum d2c_unpacking unpacking_of(struct d2c_step step, uint32_t tag)
{
	bool is_small = step.form.storage <= 4;
	bool is_edge = step.field == D2C_FIELD_TYPE &&
		       (!d2c_traits_of_tag(tag).kind || d2c_traits_of_tag(tag).refers);

	if (!step.field && step.form.storage == D2C_STORED_BLOCK_ULEB)
		return D2C_UNPACK_IGNORED_BLOCK;
	if (!step.field)
		return d2c_form_is_leb(step.form) ? D2C_UNPACK_IGNORED_LEB : D2C_UNPACK_NOTHING;
	switch (step.form.class) {
	case D2C_VALUE_UNSIGNED:
	case D2C_VALUE_SIGNED:
		return is_small ? D2C_UNPACK_CONSTANT : D2C_UNPACK_NOTHING;
	case D2C_VALUE_UNIT_REFERENCE:
		if (step.form.storage == D2C_STORED_ULEB)
			return D2C_UNPACK_LEB_REFERENCE;
		return is_small ? D2C_UNPACK_REFERENCE : D2C_UNPACK_NOTHING;
	case D2C_VALUE_SECTION_REFERENCE:
	case D2C_VALUE_SHARED_REFERENCE:
	case D2C_VALUE_SIGNATURE:
		return is_edge ? D2C_UNPACK_FOREIGN_REFERENCE : D2C_UNPACK_NOTHING;
	case D2C_VALUE_STRING_OFFSET:
		return is_small ? D2C_UNPACK_STRING : D2C_UNPACK_NOTHING;
	case D2C_VALUE_SHARED_STRING_OFFSET:
		return is_small ? D2C_UNPACK_SHARED_STRING : D2C_UNPACK_NOTHING;
	case D2C_VALUE_TEXT:
		return D2C_UNPACK_TEXT;
	default:
		return D2C_UNPACK_NOTHING;
	}
}

static size_t longest_unpacked(struct d2c_step step)
{
	if (d2c_form_is_fixed(step.form))
		return step.form.storage;
	if (d2c_form_is_leb(step.form))
		return D2C_LONGEST_UNPACKED_LEB;
	return step.form.storage == D2C_STORED_TEXT ? D2C_LONGEST_FAST_NAME
						    : D2C_LONGEST_UNPACKED_BLOCK;
}

/* The fast path is planned as if each field had 4 bytes, and none led out of the unit. */
static void place_unpacked(struct d2c_abbrev_layout *layout, struct d2c_step step)
{
	if (step.unpacking >= D2C_UNPACK_STRING)
		step.form = (struct d2c_form){ 4, D2C_VALUE_STRING_OFFSET };
	else if (step.unpacking >= D2C_UNPACK_REFERENCE)
		step.form = (struct d2c_form){ 4, D2C_VALUE_UNIT_REFERENCE };
	place_field(layout, step);
	layout->fixed_size = (uint32_t)d2c_align_up(layout->fixed_size, 4);
}

/* Where the plan would gather the field to. */
static uint8_t place_of(const struct d2c_plan *plan, const struct d2c_field_place *field)
{
	const uint8_t *from = memchr(plan->record.from, (int)field->at, sizeof(plan->record.from));

	if (from)
		return (uint8_t)(from - plan->record.from);
	return plan->extra_mask && plan->extra_at == field->at ? D2C_PLACE_OF_EXTRA : D2C_NO_PLACE;
}

/* Gives the plan a fast path if its DIEs have one once unpacked. The steps have room for that. */
static void try_unpacking(struct d2c_plans *plans, struct d2c_plan *plan)
{
	struct d2c_abbrev_layout layout = { .string_keys = true, .can_gather = true };
	struct d2c_step *next = plans->steps.at + plans->steps.count;
	struct d2c_plan unpacked = { .tag = plan->tag,
				     .has_children = plan->has_children,
				     .first_step = plan->first_step,
				     .step_count = plan->step_count,
				     .skip_after = plan->skip_after };
	size_t reach = plan->skip_after;
	uint16_t skipped = 0;

	start_layout(&layout);
	for (uint32_t i = 0; i < plan->step_count; i++) {
		struct d2c_step step = plans->steps.at[plan->first_step + i];

		step.unpacking = unpacking_of(step, plan->tag);
		if (!step.unpacking)
			return;
		reach += step.skip_before + longest_unpacked(step);
		skipped = step.skip_before += skipped;
		if (step.field)
			place_unpacked(&layout, step);
		if (step.form.storage) {
			*next++ = step;
			skipped = 0;
		}
	}
	*next++ = (struct d2c_step){ .skip_before = skipped + plan->skip_after,
				     .unpacking = D2C_UNPACK_END };
	d2c_choose_action(&unpacked, &layout);
	if (unpacked.action < D2C_FAST_ITEM || reach + 16 > D2C_FAST_REACH ||
	    plan->tag == DW_TAG_subrange_type)
		return;
	for (struct d2c_step *step = plans->steps.at + plans->steps.count; step < next; step++)
		step->place = step->field ? place_of(&unpacked, &layout.places[step->field])
					  : D2C_NO_PLACE;
	unpacked.is_unpacked = true;
	unpacked.is_plain = unpacked.is_simple = false;
	unpacked.is_fixed = plan->is_fixed;
	unpacked.size = plan->is_fixed ? plan->size : 0;
	*plan = unpacked;
	plans->steps.count = (size_t)(next - plans->steps.at);
}

/* `words` are as read_abbreviation() gives them. False without memory. */
static bool compile_plan(struct compiler *compiler, const uint64_t *words, size_t count,
			 struct d2c_plan *plan)
{
	struct d2c_abbrev_layout *layout = &compiler->layout;
	struct d2c_plans *plans = compiler->plans;

	start_layout(layout);
	*plan = (struct d2c_plan){ .tag = (uint32_t)words[0],
				   .has_children = words[0] >> 32,
				   .first_step = (uint32_t)plans->steps.count };
	for (size_t i = 1; i < count; i++) {
		uint32_t form = (uint32_t)words[i];
		struct d2c_step step = { form == DW_FORM_flag_present,
					 plan->skip_after,
					 d2c_describe_form(form, compiler->unit),
					 d2c_field_of_attribute(plan->tag, words[i] >> 32),
					 D2C_UNPACK_NOTHING,
					 0 };

		if (form == DW_FORM_implicit_const && step.field)
			step.implicit = words[++i];
		place_field(layout, step);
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
	if (!D2C_RESERVE(&plans->steps, plans->steps.count + plan->step_count + 1))
		return false;
	if (plan->action < D2C_FAST_ITEM && plan->action != D2C_SKIP && layout->can_gather)
		try_unpacking(plans, plan);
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
static inline uint32_t read_abbreviation(struct d2c_cursor *in, uint64_t *words, uint32_t *hash)
{
	uint64_t tag = d2c_take_uleb128(in), state, word;
	uint32_t count = 1;

	state = words[0] =
		(uint64_t)(d2c_take8(in) != DW_CHILDREN_no) << 32 | D2C_MIN(tag, UINT32_MAX);
	while ((word = take_pair(in))) {
		if (count > MAX_ATTRIBUTES)
			return 0;
		state = d2c_hash_step(state, words[count++] = word);
		if ((uint32_t)word != DW_FORM_implicit_const)
			continue;
		words[count] = (uint64_t)d2c_take_sleb128(in);
		if (d2c_field_of_attribute((uint32_t)words[0], word >> 32))
			state = d2c_hash_step(state, words[count++]);
	}
	*hash = d2c_hash_finish(state);
	return count;
}

static struct known_plan *known_at(const struct d2c_plans *plans, size_t position)
{
	return (struct known_plan *)(plans->known.at + position);
}

/* NULL without memory. */
static const struct known_plan *find_or_compile(struct compiler *compiler,
						const struct abbreviation *abbreviation)
{
	struct d2c_plans *plans = compiler->plans;
	const uint64_t *words = plans->words.at + abbreviation->first_word;
	size_t count = abbreviation->word_count;
	size_t end = plans->known.count + sizeof(struct known_plan) / sizeof(*words) + count;
	struct d2c_probe probe = d2c_table_probe(&plans->known_index, abbreviation->hash);
	struct known_plan *known;
	uint32_t position;

	while ((position = d2c_probe_next(&probe))) {
		known = known_at(plans, position - 1);
		if (known->word_count == count &&
		    memcmp(known->words, words, count * sizeof(*words)) == 0)
			return known;
	}
	if (end >= UINT32_MAX || !D2C_RESERVE(&plans->known, end))
		return NULL;
	known = known_at(plans, plans->known.count);
	known->word_count = count;
	memcpy(known->words, words, count * sizeof(*words));
	if (!compile_plan(compiler, words, count, &known->plan) ||
	    !d2c_table_add(&plans->known_index, abbreviation->hash,
			   (uint32_t)plans->known.count + 1))
		return NULL;
	plans->known.count = end;
	return known;
}

/* Where the plan for a code goes, zeroed. NULL without memory. */
static struct d2c_plan *new_plan(struct d2c_plans *plans, uint64_t code, size_t installed)
{
	if (code < 2 * installed + DIRECT_CODES)
		return D2C_EXTEND(&plans->by_code, (size_t)code + 1) ? &plans->by_code.at[code]
								     : NULL;
	if (!D2C_EXTEND(&plans->sparse, plans->sparse.count + 1) ||
	    !d2c_map_set(&plans->sparse_by_code, code, (uint32_t)plans->sparse.count))
		return NULL;
	return &plans->sparse.at[plans->sparse.count - 1];
}

/* Reads as many as the batch holds; fewer at the table's end. */
static bool read_batch(const struct compiler *compiler, struct d2c_cursor *in, struct batch *batch)
{
	struct d2c_plans *plans = compiler->plans;
	uint32_t used = 0;

	for (batch->count = 0; batch->count < BATCH_SIZE && d2c_cursor_left(in); batch->count++) {
		struct abbreviation *next = &batch->at[batch->count];

		next->code = d2c_take_uleb128(in);
		if (!next->code)
			break;
		if (!D2C_RESERVE(&plans->words, (size_t)used + MAX_ATTRIBUTES + 2))
			return d2c_fail_memory(compiler->err);
		next->first_word = used;
		next->word_count = read_abbreviation(in, plans->words.at + used, &next->hash);
		if (!next->word_count)
			return fail(compiler,
				    "an abbreviation has more attributes than the limit of 1024");
		used += next->word_count;
		d2c_table_prefetch(&plans->known_index, next->hash);
	}
	return !in->overrun || fail(compiler, "the abbreviations run past the end of the section");
}

static void prefetch_known(const struct d2c_plans *plans, const struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		uint32_t position = d2c_table_guess(&plans->known_index, batch->at[i].hash);

		if (position)
			d2c_prefetch_lines(known_at(plans, position - 1), 3);
	}
}

static inline uint8_t simple_size(const struct d2c_plan *plan)
{
	return plan->is_simple ? 1 + plan->size : 0;
}

static inline bool install(struct compiler *compiler, uint64_t code, const struct known_plan *known)
{
	struct d2c_plans *plans = compiler->plans;
	struct d2c_plan *plan = known ? new_plan(plans, code, compiler->installed++) : NULL;

	if (!plan)
		return d2c_fail_memory(compiler->err);
	*plan = known->plan;
	plans->fast_count += plan->action >= D2C_FAST_ITEM;
	plans->unpacked_count += plan->is_unpacked;
	if (code >= 0x80)
		return true;
	if (plan->action == D2C_FAST_ITEM) {
		plans->item_sizes[plan->item_class][code] = (uint8_t)(1 + plan->size);
		plans->simple_item_sizes[plan->item_class][code] = simple_size(plan);
	}
	if (plan->action == D2C_FAST_TYPE)
		plans->simple_type_sizes[code] = simple_size(plan);
	if (d2c_is_skipped_in_code(plan))
		plans->skips[code] = (struct d2c_skip){
			.size = plan->is_fixed ? 1 + plan->size : 0,
			.depth_change = plan->has_children,
			.is_skipped = true,
			.only_nested =
				plan->action == D2C_FAST_ITEM || plan->action == D2C_BUILD_ITEM,
		};
	return true;
}

static bool add_abbreviation(struct compiler *compiler, const struct abbreviation *abbreviation)
{
	struct d2c_plans *plans = compiler->plans;
	struct d2c_listed_plan listed = { .code = abbreviation->code };
	const struct known_plan *known;

	if (d2c_plan_for(plans, listed.code))
		return fail(compiler, "two abbreviations have the same code");
	known = find_or_compile(compiler, abbreviation);
	if (!install(compiler, listed.code, known))
		return false;
	listed.position = (uint32_t)((const uint64_t *)known - plans->known.at);
	return !compiler->is_listing || D2C_PUSH(&plans->lists, listed) ||
	       d2c_fail_memory(compiler->err);
}

static bool compile_table(struct compiler *compiler, struct d2c_cursor in)
{
	struct batch batch;

	do {
		if (!read_batch(compiler, &in, &batch))
			return false;
		prefetch_known(compiler->plans, &batch);
		for (size_t i = 0; i < batch.count; i++)
			if (!add_abbreviation(compiler, &batch.at[i]))
				return false;
	} while (batch.count == BATCH_SIZE);
	return true;
}

static bool install_list(struct compiler *compiler, const struct d2c_listed_plan *list)
{
	if (!D2C_EXTEND(&compiler->plans->by_code, list->code))
		return d2c_fail_memory(compiler->err);
	for (list++; list->code; list++)
		if (!install(compiler, list->code, known_at(compiler->plans, list->position)))
			return false;
	return true;
}

static bool install_table(struct compiler *compiler, struct d2c_cursor in)
{
	struct d2c_plans *plans = compiler->plans;
	uint32_t *state = d2c_map_slot(&plans->tables, (uintptr_t)in.at);
	size_t start = plans->lists.count;

	if (!state)
		return d2c_fail_memory(compiler->err);
	if (*state > 1 && !in.overrun)
		return install_list(compiler, &plans->lists.at[*state - 2]);
	compiler->is_listing = *state && start < MAX_LISTED;
	*state = 1;
	if (!compiler->is_listing)
		return compile_table(compiler, in);
	if (!D2C_EXTEND(&plans->lists, start + 1))
		return d2c_fail_memory(compiler->err);
	if (!compile_table(compiler, in))
		return false;
	if (!D2C_EXTEND(&plans->lists, plans->lists.count + 1))
		return d2c_fail_memory(compiler->err);
	plans->lists.at[start].code = plans->by_code.count;
	*state = (uint32_t)start + 2;
	return true;
}

static void forget_current(struct d2c_plans *plans)
{
	plans->compiled_from = NULL;
	memset(plans->item_sizes, 0, sizeof(plans->item_sizes));
	memset(plans->simple_item_sizes, 0, sizeof(plans->simple_item_sizes));
	memset(plans->simple_type_sizes, 0, sizeof(plans->simple_type_sizes));
	plans->fast_count = plans->unpacked_count = 0;
	memset(plans->skips, 0, sizeof(plans->skips));
	plans->skips[0] = (struct d2c_skip){
		.size = 1, .depth_change = -1, .is_skipped = true, .only_nested = true
	};
	plans->by_code.count = plans->sparse.count = 0;
	d2c_map_free(&plans->sparse_by_code);
}

bool d2c_plans_compile(struct d2c_plans *plans, const struct d2c_unit *unit, bool string_keys,
		       struct d2c_error *err)
{
	bool big_endian = unit->big_endian;
	struct compiler compiler = { plans,
				     unit,
				     { .string_keys = string_keys,
				       .can_gather = !big_endian && d2c_can_gather() },
				     .err = err };
	struct d2c_cursor in =
		d2c_cursor_at(unit->file->sections[D2C_DEBUG_ABBREV], unit->abbrev_start, false);
	uint32_t unit_format = (uint32_t)string_keys << 25 | (uint32_t)big_endian << 24 |
			       (uint32_t)(unit->version == 2) << 16 |
			       (uint32_t)unit->offset_size << 8 | unit->address_size;

	if (in.at == plans->compiled_from && unit_format == plans->unit_format && !in.overrun)
		return true;
	forget_current(plans);
	if (unit_format != plans->unit_format) {
		d2c_plans_forget(plans);
		plans->unit_format = unit_format;
		plans->known.count = plans->steps.count = 0;
		d2c_table_free(&plans->known_index);
	}
	if (!D2C_EXTEND(&plans->by_code, DIRECT_CODES))
		return d2c_fail_memory(err);
	if (!install_table(&compiler, in))
		return false;
	plans->compiled_from = in.at;
	return true;
}

void d2c_plans_forget(struct d2c_plans *plans)
{
	forget_current(plans);
	d2c_map_free(&plans->tables);
	plans->lists.count = 0;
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
	free(plans->lists.at);
}
