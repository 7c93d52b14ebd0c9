#include "abi/symmeta/link/placement.h"

#include "abi/image.h"
#include "abi/symmeta/link/inputs.h"
#include "abi/symmeta/rules.h"

#include <inttypes.h>
#include <stdlib.h>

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
