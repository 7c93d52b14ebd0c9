#include "abi/symmeta/link/copy_table.h"

#include "abi/image.h"
#include "abi/symmeta/link/inputs.h"

#include <inttypes.h>

#define TABLE "__sym_meta_copy_table"
#define WALKER "__sym_meta_copy"

enum {
	ENTRY_WORDS = 3,
	/* A section that starts further than this from the image is in another memory. */
	LARGEST_GAP = 4096,
};

/*
 * A link without a table leaves its symbol 0, which the volatile read keeps out of any instruction.
 * The volatile stores keep the loop from becoming a call of memcpy().
 */
const char d2c_copy_table_walker[] =
	"extern const unsigned long table[] __asm__(\"" TABLE "\") __attribute__((weak));\n"
	"static const unsigned long *const first = table;\n"
	"void walk(void) __asm__(\"" WALKER "\") __attribute__((weak));\n"
	"void walk(void)\n"
	"{\n"
	"	const unsigned long *const volatile *at = &first, *entry;\n"
	"	unsigned long i;\n"
	"\n"
	"	for (entry = *at; entry && entry[2]; entry += 3)\n"
	"		for (i = 0; i < entry[2]; i++)\n"
	"			((volatile char *)(__UINTPTR_TYPE__)entry[0])[i] =\n"
	"				entry[1] ? ((char *)(__UINTPTR_TYPE__)entry[1])[i] : 0;\n"
	"}\n"
	"static void (*early)(void) __attribute__((used, section(\".init_array.00000\"))) = "
	"walk;\n";

/* False for a section that takes no room in the image, or that is ours. */
static bool find_load_address(const struct d2c_object *object, const struct d2c_section *section,
			      uint64_t *address)
{
	const struct d2c_segment *segment = d2c_segment_at(object, section->address, section->size);

	if (!segment || !(section->flags & SHF_ALLOC) || !section->size ||
	    d2c_section_has_prefix(section, D2C_PLACEMENT_PREFIX))
		return false;
	*address = section->address - segment->address + segment->physical_address;
	return section->type != SHT_NOBITS || *address == section->address;
}

/* The image is the largest section of code, and all that is stored close behind it. */
static uint64_t end_of_image(const struct d2c_object *object)
{
	uint64_t end = 0, largest = 0, address;

	for (uint32_t i = 1; i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];

		if ((section->flags & SHF_EXECINSTR) && section->size > largest &&
		    find_load_address(object, section, &address) && address == section->address) {
			largest = section->size;
			end = address + largest;
		}
	}
	for (uint64_t before = 0; before < end;) {
		before = end;
		for (uint32_t i = 1; i < object->section_count; i++) {
			const struct d2c_section *section = &object->sections[i];

			if (find_load_address(object, section, &address) && address >= end &&
			    address - end <= D2C_MAX(section->alignment, LARGEST_GAP))
				end = address + section->size;
		}
	}
	return end;
}

/* Takes aligned room from *next on, around what is placed in ROM. */
static uint64_t take_room(const struct d2c_link *link, uint64_t *next, uint64_t size)
{
	uint64_t start = (*next + 7) & ~UINT64_C(7);

	for (size_t i = 0; i < link->placements.count; i++) {
		const struct d2c_placement *other = &link->placements.at[i];

		if (other->start < start + size && start < other->start + other->size)
			start = (other->start + other->size + 7) & ~UINT64_C(7);
	}
	*next = start + size;
	return start;
}

static bool has_value(const struct d2c_placement *placement)
{
	return d2c_subject_section(placement->subject).type != SHT_NOBITS;
}

/* The low half of a 64-bit pointer is enough to know it by. */
static bool is_constructor(const struct d2c_symtab *symbols, uint32_t function)
{
	uint64_t at = d2c_symtab_get(symbols, d2c_symtab_find(symbols, "__init_array_start")).value;
	uint64_t end = d2c_symtab_get(symbols, d2c_symtab_find(symbols, "__init_array_end")).value;

	for (uint32_t word; at < end && d2c_image_word(symbols->object, at, &word);
	     at += sizeof(word))
		if (word == (uint32_t)d2c_symtab_get(symbols, function).value)
			return true;
	return false;
}

bool d2c_link_plan_copies(struct d2c_link *link, const struct d2c_symtab *trial,
			  struct d2c_findings *warnings, struct d2c_error *err)
{
	uint64_t next = end_of_image(trial->object), count = 0;
	uint32_t walker = d2c_symtab_find(trial, WALKER);

	for (size_t i = 0; i < link->placements.count; i++) {
		struct d2c_placement *placement = &link->placements.at[i];

		placement->is_copied = (placement->flags & SHF_WRITE) && placement->size &&
				       !placement->subject->noinit;
		count += placement->is_copied;
	}
	if (!count)
		return true;
	if (!walker)
		return d2c_fail(err, "the output has no " WALKER
				     "() to walk the copy table; link through the compiler, with a "
				     "script that keeps .init_array.*");
	if (!next)
		return d2c_fail(err,
				"no code runs where it is stored, so it is not known where ROM is");
	if (!is_constructor(trial, walker))
		d2c_findings_add(warnings, "copy-table",
				 WALKER "() is not between __init_array_start and "
					"__init_array_end, so start-up code must call it");
	link->copy_table_size = (count + 1) * ENTRY_WORDS * d2c_object_word_size(trial->object);
	link->copy_table = take_room(link, &next, link->copy_table_size);
	for (size_t i = 0; i < link->placements.count; i++) {
		struct d2c_placement *placement = &link->placements.at[i];

		if (placement->is_copied && has_value(placement))
			placement->load_address = take_room(link, &next, placement->size);
	}
	return true;
}

static void put_entry(const struct d2c_link *link, const uint64_t words[ENTRY_WORDS],
		      struct d2c_buffer *script)
{
	for (size_t i = 0; i < ENTRY_WORDS; i++)
		d2c_put_format(script, " %s(0x%" PRIx64 ")",
			       link->subjects.at->table->object->is_64_bit ? "QUAD" : "LONG",
			       words[i]);
}

void d2c_link_put_copy_table(const struct d2c_link *link, struct d2c_buffer *script)
{
	d2c_put_text(script, TABLE " = .;");
	for (size_t i = 0; i < link->placements.count; i++) {
		const struct d2c_placement *placement = &link->placements.at[i];

		if (placement->is_copied)
			put_entry(link,
				  (uint64_t[]){ placement->start,
						has_value(placement) ? placement->load_address : 0,
						placement->size },
				  script);
	}
	put_entry(link, (uint64_t[ENTRY_WORDS]){ 0 }, script);
}
