/*
 * What a name means passes from units to the variants they hold, and from there to units that have
 * only a forward, in alternate steps. Whatever is offered two meanings in one step takes neither.
 */
#include "dedup/clashes.h"

#include <string.h>

/* Evidence from further away is slight, and following it without end would be quadratic. */
#define LAST_STEP 14

/* Whether the choice was still open. */
static bool offer(struct d2c_choice *choice, uint32_t variant, unsigned step)
{
	if (!variant)
		return false;
	if (!choice->step) {
		*choice = (struct d2c_choice){ variant, step };
		return true;
	}
	if (choice->step == step && choice->variant != variant)
		choice->variant = 0;
	return false;
}

static bool pass_meanings(const struct d2c_clashes *clashes, const struct d2c_suspect *holder,
			  unsigned step)
{
	struct d2c_holding_list units = clashes->holdings.of[holder->shape];
	bool to_variants = step % 2 == 0, progress = false;

	for (size_t name = 0; name < holder->cited.count; name++) {
		for (uint32_t i = 0; i < units.count; i++) {
			struct d2c_choice *of_variant =
				&clashes->variants.at[units.at[i].choice.variant].choices[name];
			struct d2c_holding *stub;

			if (to_variants && of_variant->step && of_variant->step < step)
				continue;
			stub = d2c_holding_in(&clashes->holdings, holder->cited.at[name],
					      units.at[i].unit);
			if (stub && to_variants)
				progress |= offer(of_variant, stub->choice.variant, step);
			else if (stub)
				progress |= offer(&stub->choice, of_variant->variant, step);
		}
	}
	return progress;
}

static bool open_choices(struct d2c_clashes *clashes)
{
	for (size_t i = 1; i < clashes->variants.count; i++) {
		struct d2c_variant *variant = &clashes->variants.at[i];
		size_t size = d2c_suspect(clashes, variant->holder)->cited.count *
			      sizeof(*variant->choices);

		if (!size)
			continue;
		variant->choices = d2c_arena_alloc(&clashes->choices, size);
		if (!variant->choices)
			return false;
		memset(variant->choices, 0, size);
	}
	return true;
}

bool d2c_adopt_meanings(struct d2c_clashes *clashes)
{
	bool progress = true;

	if (!open_choices(clashes))
		return false;
	for (unsigned step = D2C_STEP_OWNED + 1; progress && step <= LAST_STEP; step++) {
		progress = false;
		for (size_t i = 0; i < clashes->suspects.count; i++)
			if (clashes->suspects.at[i].is_holder)
				progress |= pass_meanings(clashes, &clashes->suspects.at[i], step);
	}
	return true;
}
