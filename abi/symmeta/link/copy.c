#include "abi/symmeta/link/copy.h"

#include "abi/symmeta/link/inputs.h"
#include "object/fields.h"
#include "support/buffer.h"

#include <stdlib.h>

/* The offset of a section whose contents are yet to be made. */
#define ALL_ZEROS UINT64_MAX

struct copy {
	struct d2c_link *link;
	const struct d2c_object *object;
	const struct d2c_symtab *original;
	bool is_survey;
	D2C_ARRAY(struct d2c_section) sections;
	/* The symbols, their names, and their section indexes if the object has that table. */
	struct d2c_buffer symbols, strings, indexes;
	const struct d2c_section *index_section;
};

static void set_section(struct copy *copy, uint32_t symbol, uint32_t section)
{
	const struct d2c_object *object = copy->object;
	uint8_t *at = copy->symbols.data + symbol * D2C_ELF_SIZE(object, Sym);

	D2C_ELF_SET(object, at, Sym, st_shndx, section < SHN_LORESERVE ? section : SHN_XINDEX);
	if (copy->index_section)
		d2c_store32(copy->indexes.data + symbol * sizeof(Elf32_Word),
			    section < SHN_LORESERVE ? 0 : section, object->big_endian);
}

static bool allocate(struct copy *copy, const struct d2c_subject *subject, struct d2c_error *err)
{
	const struct d2c_object *object = copy->object;
	uint8_t *at = copy->symbols.data + subject->index * D2C_ELF_SIZE(object, Sym);
	struct d2c_section section = d2c_subject_section(subject);

	section.name = d2c_scratch_text(&copy->link->scratch, ".bss.%s", subject->symbol.name);
	section.index = (uint32_t)copy->sections.count;
	if (section.index >= SHN_LORESERVE && !copy->index_section)
		return d2c_fail(err, "no section is left for '%s'; compile with -fno-common",
				subject->symbol.name);
	D2C_ELF_SET(object, at, Sym, st_value, 0);
	D2C_ELF_SET(object, at, Sym, st_info, ELF64_ST_INFO(subject->symbol.binding, STT_OBJECT));
	set_section(copy, subject->index, section.index);
	return D2C_PUSH(&copy->sections, section) || d2c_fail_memory(err);
}

/* The marker is the symbol again, but for its name, binding and visibility. */
static bool add_marker(struct copy *copy, uint32_t number, uint32_t symbol, uint32_t section)
{
	const struct d2c_object *object = copy->object;
	size_t size = D2C_ELF_SIZE(object, Sym);
	uint8_t *marker = d2c_buffer_extend(&copy->symbols, size);

	d2c_put_zeros(&copy->indexes, sizeof(Elf32_Word));
	if (!marker || copy->indexes.failed)
		return false;
	memcpy(marker, copy->symbols.data + symbol * size, size);

	uint64_t type = ELF64_ST_TYPE(D2C_ELF_GET(object, marker, Sym, st_info));
	uint64_t other = D2C_ELF_GET(object, marker, Sym, st_other);

	D2C_ELF_SET(object, marker, Sym, st_name, copy->strings.size);
	D2C_ELF_SET(object, marker, Sym, st_info, ELF64_ST_INFO(STB_WEAK, type));
	D2C_ELF_SET(object, marker, Sym, st_other, other - ELF64_ST_VISIBILITY(other) + STV_HIDDEN);
	set_section(copy, (uint32_t)(copy->symbols.size / size - 1), section);
	d2c_put_format(&copy->strings, D2C_MARKER_PREFIX "%u%c", number, '\0');
	return !copy->strings.failed;
}

/* .noinit and .persistent are what GCC's attributes of those names use, so scripts know them. */
static void adapt_section(struct copy *copy, const struct d2c_subject *subject,
			  struct d2c_section *section)
{
	const char *original = subject->allocate ? section->name : subject->symbol.section->name;
	const char *prefix = d2c_meta_ordinary_prefix(section);

	if (prefix)
		section->name =
			d2c_scratch_text(&copy->link->scratch, "%s%s", prefix, section->name);
	if (subject->retain && copy->link->is_lld)
		section->flags |= SHF_GNU_RETAIN;
	if (subject->locate && copy->is_survey)
		section->size = d2c_subject_survey_size(subject);
	if (subject->placement) {
		section->name = d2c_scratch_text(&copy->link->scratch, D2C_PLACEMENT_PREFIX "%u",
						 subject->placement);
		section->flags &= ~(uint64_t)(SHF_MERGE | SHF_STRINGS);
		if (section->type == SHT_NOBITS &&
		    copy->link->placements.at[subject->placement - 1].is_stored) {
			section->type = SHT_PROGBITS;
			section->offset = ALL_ZEROS;
		}
	} else if (subject->noinit && !subject->locate && section->name == original &&
		   (copy->is_survey || subject->output_symbol)) {
		section->name = section->type == SHT_NOBITS ? ".noinit" : ".persistent";
	}
}

static bool apply(struct copy *copy, uint32_t number, struct d2c_error *err)
{
	const struct d2c_subject *subject = &copy->link->subjects.at[number];
	uint32_t section = subject->symbol.section ? subject->symbol.section->index : 0;

	if (subject->allocate) {
		section = (uint32_t)copy->sections.count;
		if (!allocate(copy, subject, err))
			return false;
	}
	if (!section)
		return true;
	adapt_section(copy, subject, &copy->sections.at[section]);
	return add_marker(copy, number, subject->index, section) || d2c_fail_memory(err);
}

static bool begin(struct copy *copy)
{
	const struct d2c_object *object = copy->object;
	size_t count = copy->original->count, index_bytes = count * sizeof(Elf32_Word);

	copy->index_section = d2c_object_section_of_type(object, SHT_SYMTAB_SHNDX);
	if (copy->index_section) {
		struct d2c_bytes stored = d2c_section_stored_bytes(object, copy->index_section);

		d2c_put_bytes(&copy->indexes, stored.data, D2C_MIN(stored.size, index_bytes));
	}
	d2c_put_zeros(&copy->indexes, index_bytes - copy->indexes.size);
	d2c_put_bytes(&copy->symbols,
		      d2c_section_stored_bytes(object, copy->original->section).data,
		      count * D2C_ELF_SIZE(object, Sym));
	d2c_put_bytes(&copy->strings, copy->original->strings.data, copy->original->strings.size);
	if (!D2C_EXTEND(&copy->sections, object->section_count))
		return false;
	memcpy(copy->sections.at, object->sections,
	       object->section_count * sizeof(*object->sections));
	return !copy->symbols.failed && !copy->strings.failed && !copy->indexes.failed;
}

static bool store_section(const struct copy *copy, const struct d2c_section *section,
			  struct d2c_file *file, size_t image, struct d2c_error *err)
{
	const struct d2c_section *symbols = copy->original->section;
	struct d2c_buffer zeros = { 0 };
	const struct d2c_buffer *contents = &zeros;
	bool ok;

	if (section->index == symbols->index)
		contents = &copy->symbols;
	else if (section->index == symbols->link)
		contents = &copy->strings;
	else if (copy->index_section && section->index == copy->index_section->index)
		contents = &copy->indexes;
	else if (section->offset == ALL_ZEROS)
		d2c_put_zeros(&zeros, section->size);
	ok = (!zeros.failed || d2c_fail_memory(err)) &&
	     d2c_edits_amend(d2c_file_edits(file, image), section, d2c_buffer_bytes(contents), err);
	d2c_buffer_free(&zeros);
	return ok;
}

static bool edit_member(struct d2c_link *link, const struct d2c_member_entries *member,
			bool is_survey, struct d2c_file *file, struct d2c_error *err)
{
	struct d2c_edits *edits = d2c_file_edits(file, member->image);
	struct copy copy = { link, member->table.object, &member->table.symbols,
			     .is_survey = is_survey };
	bool ok = true;

	if (member->first_subject < member->end_subject) {
		ok = begin(&copy) || d2c_fail_memory(err);
		for (uint32_t i = member->first_subject; ok && i < member->end_subject; i++)
			ok = apply(&copy, i, err);
		for (size_t i = 1; ok && i < copy.sections.count; i++)
			ok = store_section(&copy, &copy.sections.at[i], file, member->image, err);
	}
	free(copy.sections.at);
	d2c_buffer_free(&copy.symbols);
	d2c_buffer_free(&copy.strings);
	d2c_buffer_free(&copy.indexes);
	return ok && d2c_meta_remove_table(edits, err) &&
	       d2c_edits_remove(edits, D2C_META_STAGING, err);
}

static bool is_same_image(const struct d2c_file *file, const struct d2c_member_entries *member)
{
	return member->image < d2c_file_image_count(file) &&
	       d2c_same_bytes(d2c_file_image(file, member->image)->image,
			      member->table.object->image);
}

bool d2c_link_write_copies(struct d2c_link *link, bool is_survey, struct d2c_error *err)
{
	for (size_t i = 0; i < link->inputs.count; i++) {
		const struct d2c_link_input *input = &link->inputs.at[i];
		struct d2c_file_options options = { .output = input->copy };
		struct d2c_file *file;
		bool ok = d2c_file_open(input->path, &options, &file, err);

		for (size_t k = 0; ok && k < input->member_count; k++)
			ok = is_same_image(file, &input->members[k])
				     ? edit_member(link, &input->members[k], is_survey, file, err)
				     : d2c_fail(err, "it changed during the link; run again");
		ok = ok && d2c_file_commit(file, err);
		d2c_file_close(file);
		if (!ok)
			return d2c_fail_within(err, "%s", input->path);
	}
	return true;
}
