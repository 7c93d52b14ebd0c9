#include "abi/symmeta/link/placement.h"

#include "abi/image.h"
#include "abi/symmeta/link/copy_table.h"
#include "abi/symmeta/link/inputs.h"
#include "abi/symmeta/rules.h"
#include "support/buffer.h"

#include <inttypes.h>
#include <stdlib.h>

/* SMT_LOCATION: where sections are to go, and whether they can be loaded there. */

/* The least that an operating system maps and protects at a time. */
enum {
	PAGE = 4096
};

static bool overlap(uint64_t start, uint64_t size, uint64_t other_start, uint64_t other_size)
{
	return size && other_size &&
	       (start < other_start ? other_start - start < size
				    : start - other_start < other_size);
}

static bool share_page(uint64_t start, uint64_t size, const struct d2c_segment *segment)
{
	return overlap(start - start % PAGE, size + start % PAGE,
		       segment->address - segment->address % PAGE,
		       segment->memory_size + segment->address % PAGE);
}

bool d2c_is_hosted(const struct d2c_object *object)
{
	return d2c_segment_of_type(object, PT_INTERP) ||
	       d2c_object_section(object, ".note.ABI-tag");
}

static bool is_in_section(const struct d2c_subject *subject)
{
	return subject->output_symbol && (subject->symbol.section || subject->allocate);
}

static bool add_placement(struct d2c_link *link, const struct d2c_subject *subject,
			  struct d2c_error *err)
{
	const struct d2c_object *object = subject->table->object;
	const struct d2c_symbol *symbol = &subject->symbol;
	struct d2c_section section = d2c_subject_section(subject);
	uint64_t offset =
		subject->allocate ? 0 : d2c_meta_first_byte(object, symbol, symbol->value);
	uint64_t last = object->is_64_bit ? UINT64_MAX : UINT32_MAX;
	struct d2c_placement placement = { subject, subject->address - offset, section.size,
					   .flags = section.flags,
					   .load_address = subject->address - offset };

	if (subject->address < offset ||
	    (section.size && section.size - 1 > last - placement.start))
		return d2c_fail(err, "%s: '%s' does not fit at 0x%" PRIx64, subject->file,
				symbol->name, subject->address);
	if (section.alignment > 1 && placement.start % section.alignment)
		return d2c_fail(err,
				"%s: '%s' cannot be at 0x%" PRIx64
				": its section is aligned to %" PRIu64 "%s",
				subject->file, symbol->name, subject->address, section.alignment,
				section.size > symbol->size ? "; compile with -fdata-sections "
							      "-ffunction-sections"
							    : "");
	return D2C_PUSH(&link->placements, placement) || d2c_fail_memory(err);
}

static int compare_placements(const void *left, const void *right)
{
	const struct d2c_placement *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->subject > b->subject) - (a->subject < b->subject);
}

/* Subjects that share a section share its placement, if their addresses agree. */
static bool number_placements(struct d2c_link *link, struct d2c_error *err)
{
	struct d2c_placement *at = link->placements.at;
	uint32_t kept = 0;

	if (link->placements.count)
		qsort(at, link->placements.count, sizeof(*at), compare_placements);
	for (size_t i = 0; i < link->placements.count; i++) {
		struct d2c_subject *subject = &link->subjects.at[at[i].subject - link->subjects.at];
		const struct d2c_placement *previous = kept ? &at[kept - 1] : NULL;

		if (!previous || subject->allocate ||
		    previous->subject->symbol.section != subject->symbol.section) {
			if (previous &&
			    overlap(previous->start, previous->size, at[i].start, at[i].size))
				return d2c_fail(err,
						"%s: '%s' at 0x%" PRIx64
						" would overlap the %" PRIu64 " bytes at 0x%" PRIx64
						" that hold '%s'",
						subject->file, subject->symbol.name,
						subject->address, previous->size, previous->start,
						previous->subject->symbol.name);
			at[kept++] = at[i];
		}
		subject->placement = kept;
	}
	link->placements.count = kept;
	return true;
}

/* A section moves as a whole, so it cannot be wanted in two places. */
static bool check_shared_sections(const struct d2c_link *link, struct d2c_error *err)
{
	const struct d2c_placement *placements = link->placements.at;
	struct d2c_map placed = { 0 }; /* from a section, to its placement */
	bool ok = true;

	for (uint32_t i = 0; ok && i < link->placements.count; i++) {
		const struct d2c_subject *subject = placements[i].subject;
		uint32_t *first = d2c_map_slot(&placed, (uintptr_t)subject->symbol.section);

		if (!first)
			ok = d2c_fail_memory(err);
		else if (*first && !subject->allocate &&
			 placements[*first - 1].start != placements[i].start)
			ok = d2c_fail(err,
				      "%s: '%s' and '%s' share %s, so they cannot be placed apart; "
				      "compile with -fdata-sections -ffunction-sections",
				      subject->file, placements[*first - 1].subject->symbol.name,
				      subject->symbol.name, subject->symbol.section->name);
		else
			*first = i + 1;
	}
	d2c_map_free(&placed);
	return ok;
}

/* `moved` bytes of the survey will lie elsewhere, so any section may be that much shorter. */
static bool check_room(const struct d2c_placement *placement, const struct d2c_object *survey,
		       uint64_t moved, struct d2c_error *err)
{
	const struct d2c_subject *subject = placement->subject;
	uint32_t needed = d2c_meta_needed_permissions(placement->flags);

	for (uint32_t i = 0; i < survey->segment_count; i++) {
		const struct d2c_segment *segment = &survey->segments[i];

		if (segment->type == PT_LOAD && (needed & ~segment->flags) &&
		    (d2c_is_hosted(survey) ? share_page(placement->start, placement->size, segment)
					   : overlap(placement->start, placement->size,
						     segment->address, segment->memory_size)))
			return d2c_fail(
				err,
				"%s: '%s' needs the permissions %s, but the segment at 0x%" PRIx64
				" has %s",
				subject->file, subject->symbol.name, d2c_permissions_text(needed),
				subject->address, d2c_permissions_text(segment->flags));
	}
	for (uint32_t i = 0; i < survey->section_count; i++) {
		const struct d2c_section *section = &survey->sections[i];

		if ((section->flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC &&
		    section->size > moved &&
		    overlap(placement->start, placement->size, section->address,
			    section->size - moved))
			return d2c_fail(err, "%s: '%s' at 0x%" PRIx64 " would overlap %s",
					subject->file, subject->symbol.name, subject->address,
					section->name);
	}
	return true;
}

/* Zeros that are not stored are mapped a page at a time, over any neighbour on that page. */
static void store_zeros_on_shared_pages(struct d2c_link *link)
{
	for (size_t i = 1; i < link->placements.count; i++) {
		struct d2c_placement *lower = &link->placements.at[i - 1], *upper = lower + 1;

		if ((lower->start + lower->size - 1) / PAGE == upper->start / PAGE)
			lower->is_stored = upper->is_stored = true;
	}
}

bool d2c_link_plan_locations(struct d2c_link *link, const struct d2c_object *survey,
			     struct d2c_error *err)
{
	uint64_t moved = 0;

	for (size_t i = 0; i < link->subjects.count; i++) {
		const struct d2c_subject *subject = &link->subjects.at[i];

		if (subject->locate && is_in_section(subject) && !add_placement(link, subject, err))
			return false;
	}
	if (!check_shared_sections(link, err) || !number_placements(link, err))
		return false;
	if (d2c_is_hosted(survey))
		store_zeros_on_shared_pages(link);
	for (size_t i = 0; i < link->placements.count; i++)
		moved += d2c_subject_survey_size(link->placements.at[i].subject);
	for (size_t i = 0; i < link->placements.count; i++)
		if (!check_room(&link->placements.at[i], survey, moved, err))
			return false;
	return true;
}

/* A later segment replaces the whole of a page that it shares, so the two must agree on it. */
static bool can_share_page(const struct d2c_segment *a, const struct d2c_segment *b)
{
	return a->flags == b->flags && a->address - a->offset == b->address - b->offset &&
	       a->file_size == a->memory_size && b->file_size == b->memory_size;
}

static bool check_pages(const struct d2c_placement *placement, const struct d2c_object *output,
			struct d2c_error *err)
{
	const struct d2c_segment *own = d2c_segment_at(output, placement->start, placement->size);
	const struct d2c_subject *subject = placement->subject;

	if (own && (own->flags & PF_W) && (own->flags & PF_X) &&
	    (~placement->flags & (SHF_WRITE | SHF_EXECINSTR)))
		return d2c_fail(err,
				"%s: '%s' at 0x%" PRIx64 " would need a page with the permissions "
				"rwx; keep code and variables on pages of their own",
				subject->file, subject->symbol.name, subject->address);
	for (uint32_t i = 0; own && i < output->segment_count; i++) {
		const struct d2c_segment *other = &output->segments[i];

		if (other != own && other->type == PT_LOAD &&
		    share_page(own->address, own->memory_size, other) &&
		    !can_share_page(own, other))
			return d2c_fail(err,
					"%s: '%s' at 0x%" PRIx64 " would share a page with the %s "
					"segment at 0x%" PRIx64 ", whose permissions or contents "
					"differ; give it a page of its own",
					subject->file, subject->symbol.name, subject->address,
					d2c_permissions_text(other->flags), other->address);
	}
	return true;
}

bool d2c_link_verify_locations(const struct d2c_link *link, const struct d2c_object *output,
			       struct d2c_error *err)
{
	for (size_t i = 0; d2c_is_hosted(output) && i < link->placements.count; i++)
		if (!check_pages(&link->placements.at[i], output, err))
			return false;
	return true;
}

void d2c_link_warn_of_orphans(const struct d2c_object *output, struct d2c_findings *warnings)
{
	for (uint32_t i = 2; i < output->section_count; i++) {
		const struct d2c_section *section = &output->sections[i], *before = section - 1;

		if ((section->flags & SHF_ALLOC) && section->size &&
		    d2c_section_has_prefix(before, D2C_PLACEMENT_PREFIX) &&
		    !d2c_section_has_prefix(section, D2C_PLACEMENT_PREFIX) &&
		    section->address - (before->address + before->size) <
			    D2C_MAX(section->alignment, 1))
			d2c_findings_add(warnings, "orphan",
					 "%s has followed a symbol to 0x%" PRIx64
					 "; give it a place in the linker script",
					 section->name, section->address);
	}
}

/* SMT_NOINIT: keeping data out of what start-up code clears or copies. */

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

/* The linker script that carries out a plan. It adds to the script in force, and moves nothing. */

static void put_regions(const struct d2c_link *link, struct d2c_buffer *script)
{
	d2c_put_text(script, "MEMORY {\n");
	for (size_t i = 0; i < link->placements.count; i++)
		d2c_put_format(script,
			       "location_%zu : ORIGIN = 0x%" PRIx64 ", LENGTH = %" PRIu64 "\n",
			       i + 1, link->placements.at[i].start, link->placements.at[i].size);
	if (link->copy_table_size)
		d2c_put_format(script,
			       "location_table : ORIGIN = 0x%" PRIx64 ", LENGTH = %" PRIu64 "\n",
			       link->copy_table, link->copy_table_size);
	d2c_put_text(script, "}\n");
}

static void put_locations(const struct d2c_link *link, struct d2c_buffer *script)
{
	d2c_put_text(script, "SECTIONS {\n");
	if (link->copy_table_size) {
		d2c_put_format(script,
			       D2C_PLACEMENT_PREFIX "table 0x%" PRIx64 " : AT(0x%" PRIx64 ") { ",
			       link->copy_table, link->copy_table);
		d2c_link_put_copy_table(link, script);
		d2c_put_text(script, link->declares_regions ? " } > location_table\n" : " }\n");
	}
	for (size_t i = 0; i < link->placements.count; i++) {
		uint64_t start = link->placements.at[i].start;

		/* AT() also makes lld begin a new segment, where it would span the gap. */
		d2c_put_format(script,
			       D2C_PLACEMENT_PREFIX "%zu 0x%" PRIx64 " : AT(0x%" PRIx64
						    ") { KEEP(*(" D2C_PLACEMENT_PREFIX "%zu)) }",
			       i + 1, start, link->placements.at[i].load_address, i + 1);
		if (link->declares_regions)
			d2c_put_format(script, " > location_%zu", i + 1);
		d2c_put_text(script, "\n");
	}
	/* After all that is loaded, so that nothing follows them to their addresses. */
	d2c_put_text(script, link->has_script ? "}\n" : "} INSERT AFTER .comment;\n");
}

/* Below the data is the one place that is neither initialised nor taken for the heap. */
static void put_noinit(const struct d2c_link *link, struct d2c_buffer *script)
{
	d2c_put_format(script,
		       "SECTIONS {\n"
		       ".noinit : { *(.noinit) }\n"
		       ".persistent : { *(.persistent) }\n"
		       "} INSERT BEFORE %s;\n",
		       link->noinit_anchor);
}

/* lld puts a section that no script names behind one like it, unless that has --section-start. */
static void add_options(struct d2c_link *link, const char *path, struct d2c_words *command)
{
	d2c_words_add(command, "-T");
	d2c_words_add(command, path);
	for (size_t i = 0; link->has_script && link->is_lld && i < link->placements.count; i++)
		d2c_words_add(command, d2c_scratch_text(&link->scratch,
							"--section-start=" D2C_PLACEMENT_PREFIX
							"%zu=0x%" PRIx64,
							i + 1, link->placements.at[i].start));
	if (link->has_script && link->is_lld && link->copy_table_size)
		d2c_words_add(command, d2c_scratch_text(&link->scratch,
							"--section-start=" D2C_PLACEMENT_PREFIX
							"table=0x%" PRIx64,
							link->copy_table));
}

bool d2c_link_add_script(struct d2c_link *link, struct d2c_words *command, struct d2c_error *err)
{
	const char *path = d2c_scratch_path(&link->scratch, "symmeta.ld");
	struct d2c_buffer script = { 0 };

	if (!link->placements.count && !link->noinit_anchor)
		return true;
	if (link->noinit_anchor)
		put_noinit(link, &script);
	if (link->declares_regions)
		put_regions(link, &script);
	if (link->placements.count)
		put_locations(link, &script);
	add_options(link, path, command);
	return d2c_scratch_write(&link->scratch, path, &script, err);
}
