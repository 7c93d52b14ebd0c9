#include "abi/symmeta/link/noinit.h"

#include "abi/image.h"

struct range {
	const char *first, *last;
	uint64_t start, end;
};

/* The symbols by which common start-up code knows what to clear and what to copy. */
static const char *const bounds[][2] = {
	{ "__bss_start__", "__bss_end__" },   { "__bss_start", "__bss_end" },
	{ "_bss_start", "_bss_end" },	      { "_sbss", "_ebss" },
	{ "__data_start__", "__data_end__" }, { "__data_start", "__data_end" },
	{ "_data_start", "_data_end" },	      { "_sdata", "_edata" },
	{ "__data_start", "_edata" },
};

struct ranges {
	struct range at[D2C_COUNT_OF(bounds) + 1];
	size_t count;
};

static void add_range(struct ranges *ranges, const struct d2c_symtab *symbols, const char *first,
		      const char *last)
{
	uint32_t start = d2c_symtab_find(symbols, first);
	uint32_t end = start ? d2c_symtab_find(symbols, last) : 0;

	if (end)
		ranges->at[ranges->count++] =
			(struct range){ first, last, d2c_symtab_get(symbols, start).value,
					d2c_symtab_get(symbols, end).value };
}

/* Under the linker's own script, .bss ends only at _end unless the script names another end. */
static struct ranges find_ranges(const struct d2c_link *link, const struct d2c_symtab *symbols)
{
	struct ranges ranges = { .count = 0 };

	for (size_t i = 0; i < D2C_COUNT_OF(bounds); i++)
		add_range(&ranges, symbols, bounds[i][0], bounds[i][1]);
	if (!link->has_script && !d2c_symtab_find(symbols, "__bss_end__"))
		add_range(&ranges, symbols, "__bss_start", "_end");
	return ranges;
}

static const struct range *range_around(const struct ranges *ranges, uint64_t address)
{
	for (size_t i = 0; i < ranges->count; i++)
		if (address >= ranges->at[i].start && address < ranges->at[i].end)
			return &ranges->at[i];
	return NULL;
}

/* A section moves as a whole, and whatever else is in it would go uninitialised too. */
static bool check_neighbours(const struct d2c_link *link, const struct d2c_member_entries *member,
			     struct d2c_error *err)
{
	const struct d2c_symtab *symbols = &member->table.symbols;
	struct d2c_map moved = { 0 }; /* from a section's index to a subject's, plus 1 */
	bool ok = true;

	for (uint32_t i = member->first_subject; ok && i < member->end_subject; i++) {
		const struct d2c_subject *subject = &link->subjects.at[i];

		if (subject->noinit && subject->output_symbol && subject->symbol.section)
			ok = d2c_map_set(&moved, subject->symbol.section->index, i + 1) ||
			     d2c_fail_memory(err);
	}
	for (uint32_t i = 1; ok && moved.entries.count && i < symbols->count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(symbols, i);
		uint32_t mover = symbol.section ? d2c_map_get(&moved, symbol.section->index) : 0;
		uint32_t own = d2c_map_get(&member->subjects, i);

		if (!mover || !symbol.size || (own && link->subjects.at[own - 1].noinit))
			continue;

		const struct d2c_subject *subject = &link->subjects.at[mover - 1];

		if (symbol.value != subject->symbol.value)
			ok = d2c_fail(err,
				      "%s: '%s' has SMT_NOINIT, but shares %s with '%s'; compile "
				      "with -fdata-sections",
				      subject->file, subject->symbol.name, symbol.section->name,
				      symbol.name);
	}
	d2c_map_free(&moved);
	return ok;
}

bool d2c_link_plan_noinit(struct d2c_link *link, const struct d2c_symtab *survey,
			  struct d2c_error *err)
{
	struct ranges ranges = find_ranges(link, survey);
	/* lld knows only the sections that are not empty. */
	const char *anchor =
		link->is_lld && !d2c_object_section(survey->object, ".data") ? ".bss" : ".data";

	for (size_t i = 0; i < link->inputs.count; i++)
		for (size_t k = 0; k < link->inputs.at[i].member_count; k++)
			if (!check_neighbours(link, &link->inputs.at[i].members[k], err))
				return false;
	for (size_t i = 0; !link->has_script && i < link->subjects.count; i++) {
		const struct d2c_subject *subject = &link->subjects.at[i];

		if (subject->noinit && !subject->locate && subject->output_symbol &&
		    range_around(&ranges, d2c_symtab_get(survey, subject->output_symbol).value))
			link->noinit_anchor = anchor;
	}
	return true;
}

static bool verify_noinit(const struct d2c_subject *subject, const struct d2c_symtab *output,
			  const struct ranges *ranges, struct d2c_error *err)
{
	struct d2c_symbol symbol = d2c_symtab_get(output, subject->output_symbol);
	const struct range *range = range_around(ranges, symbol.value);
	const struct d2c_segment *segment = d2c_segment_at(output->object, symbol.value, 1);
	bool has_value = subject->symbol.section && subject->symbol.section->type != SHT_NOBITS;
	const char *home = has_value ? ".persistent" : ".noinit";

	if (range)
		return d2c_fail(
			err,
			"'%s' has SMT_NOINIT, but lies between %s and %s, which start-up "
			"code initialises; give the linker script a %s section outside them",
			symbol.name, range->first, range->last, home);
	if (!symbol.section || d2c_word_is(symbol.section->name, ".bss .data"))
		return d2c_fail(err,
				"'%s' has SMT_NOINIT, but is in .bss or .data; give the linker "
				"script a %s section, and compile with -fno-common",
				symbol.name, home);
	if (has_value && segment && segment->physical_address != segment->address)
		return d2c_fail(err,
				"'%s' has SMT_NOINIT and a value, which is not loaded where it is "
				"used; give the linker script a .persistent section without AT",
				symbol.name);
	return true;
}

bool d2c_link_verify_noinit(const struct d2c_link *link, const struct d2c_symtab *output,
			    struct d2c_error *err)
{
	struct ranges ranges = find_ranges(link, output);

	for (size_t i = 0; i < link->subjects.count; i++) {
		const struct d2c_subject *subject = &link->subjects.at[i];

		if (subject->noinit && subject->output_symbol &&
		    !verify_noinit(subject, output, &ranges, err))
			return d2c_fail_within(err, "%s", subject->file);
	}
	return true;
}

/* C libraries for bare metal start their heap at `end`. */
void d2c_link_warn_of_heap(const struct d2c_link *link, const struct d2c_symtab *output,
			   struct d2c_findings *warnings)
{
	uint32_t end = d2c_symtab_find(output, "end");

	end = end ? end : d2c_symtab_find(output, "_end");
	for (size_t i = 0; end && link->has_script && i < link->subjects.count; i++) {
		const struct d2c_subject *subject = &link->subjects.at[i];
		const struct d2c_section *home =
			d2c_symtab_get(output, subject->output_symbol).section;

		if (subject->noinit && !subject->locate && home &&
		    home->address - d2c_symtab_get(output, end).value < D2C_MAX(home->alignment, 1))
			d2c_findings_add(warnings, "heap",
					 "'%s' lies where a heap would start; give the linker "
					 "script a %s section before its end",
					 subject->symbol.name, home->name);
	}
}
