#include "abi/symmeta/link/output.h"

#include "object/fields.h"
#include "support/buffer.h"
#include "support/hash.h"
#include "support/number.h"
#include "support/texts.h"

#include <stdlib.h>

/* One more than the index of the subject that the symbol marks; 0 if it is no marker. */
static uint32_t marked_subject(const struct d2c_link *link, const struct d2c_symbol *symbol)
{
	const char *digits = d2c_after_prefix(symbol->name, D2C_MARKER_PREFIX);
	uint64_t number;

	if (!digits || !d2c_is_number(digits, UINT32_MAX, &number) ||
	    number >= link->subjects.count)
		return 0;
	return (uint32_t)number + 1;
}

static uint32_t hash_place(const char *name, uint64_t value)
{
	return d2c_hash_finish(
		d2c_hash_step(d2c_hash_bytes(name, d2c_unversioned_length(name)), value));
}

static bool index_places(const struct d2c_symtab *symbols, struct d2c_table *places)
{
	for (uint32_t i = 1; i < symbols->count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(symbols, i);

		if (symbol.section && *symbol.name &&
		    !d2c_table_add(places, hash_place(symbol.name, symbol.value), i))
			return false;
	}
	return true;
}

/* The symbol of that name where the marker is. A definition that was overridden has none. */
static uint32_t symbol_at(const struct d2c_symtab *symbols, const struct d2c_table *places,
			  const char *name, const struct d2c_symbol *marker)
{
	struct d2c_probe probe = d2c_table_probe(places, hash_place(name, marker->value));
	size_t length = d2c_unversioned_length(name);

	for (uint32_t index; (index = d2c_probe_next(&probe));) {
		struct d2c_symbol symbol = d2c_symtab_get(symbols, index);

		if (symbol.section == marker->section && symbol.value == marker->value &&
		    d2c_unversioned_length(symbol.name) == length &&
		    memcmp(symbol.name, name, length) == 0)
			return index;
	}
	return 0;
}

bool d2c_link_trace(struct d2c_link *link, struct d2c_meta_table *output, struct d2c_error *err)
{
	struct d2c_table places = { 0 };
	bool ok = index_places(&output->symbols, &places) || d2c_fail_memory(err);

	/* What lies in no section has no marker, and goes by its name. */
	for (size_t i = 0; ok && i < link->subjects.count; i++) {
		struct d2c_subject *subject = &link->subjects.at[i];

		subject->output_symbol = 0;
		if (!subject->symbol.section && !subject->allocate)
			ok = d2c_meta_find_symbol(output, subject->symbol.name,
						  &subject->output_symbol, err);
	}
	for (uint32_t i = 1; ok && i < output->symbols.count; i++) {
		struct d2c_symbol marker = d2c_symtab_get(&output->symbols, i);
		uint32_t number = marked_subject(link, &marker);

		if (number && marker.section) {
			struct d2c_subject *subject = &link->subjects.at[number - 1];

			subject->output_symbol =
				symbol_at(&output->symbols, &places, subject->symbol.name, &marker);
		}
	}
	d2c_table_free(&places);
	return ok;
}

static bool merge_member(const struct d2c_link *link, const struct d2c_member_entries *member,
			 struct d2c_meta_table *output, struct d2c_error *err)
{
	if (member->table.form == D2C_META_MSP430)
		output->form = D2C_META_MSP430;
	for (size_t i = 0; i < member->table.entries.count; i++) {
		struct d2c_meta_entry entry = member->table.entries.at[i];
		const struct d2c_subject *subject =
			&link->subjects.at[d2c_map_get(&member->subjects, entry.symbol) - 1];

		entry.symbol = subject->output_symbol;
		if (entry.symbol && !d2c_meta_add(output, entry, err))
			return d2c_fail_within(err, "%s", subject->file);
	}
	return true;
}

bool d2c_link_merge(const struct d2c_link *link, struct d2c_meta_table *output,
		    struct d2c_error *err)
{
	for (size_t i = 0; i < link->inputs.count; i++)
		for (size_t k = 0; k < link->inputs.at[i].member_count; k++)
			if (!merge_member(link, &link->inputs.at[i].members[k], output, err))
				return false;
	if (!d2c_meta_suits_msp430(output))
		output->form = D2C_META_PROPOSAL;
	return true;
}

/* `to` has each symbol's new index, and one more element with the new count. */
struct renumbering {
	const struct d2c_symtab *symbols;
	uint32_t *to;
};

static uint32_t renumbered(const struct renumbering *renumbering, uint64_t symbol)
{
	return renumbering->to[D2C_MIN(symbol, renumbering->symbols->count)];
}

/* For a section that has a record of `size` bytes for each symbol. */
static void drop_records(const struct renumbering *renumbering, struct d2c_bytes records,
			 size_t size, struct d2c_buffer *out)
{
	for (uint32_t i = 0; i < renumbering->symbols->count && i < records.size / size; i++)
		if (renumbering->to[i] != renumbering->to[i + 1])
			d2c_put_bytes(out, records.data + i * size, size);
}

static void renumber_relocations(const struct renumbering *renumbering, uint32_t type,
				 struct d2c_bytes records, struct d2c_buffer *out)
{
	const struct d2c_object *object = renumbering->symbols->object;
	size_t size = type == SHT_REL ? D2C_ELF_SIZE(object, Rel) : D2C_ELF_SIZE(object, Rela);
	/* The symbol is the high end of r_info, except that MIPS64 always stores it first. */
	size_t word = d2c_object_word_size(object), width = object->is_64_bit ? 4 : 3;
	bool is_first = object->big_endian || (object->is_64_bit && object->machine == EM_MIPS);

	d2c_put_bytes(out, records.data, records.size);
	for (size_t at = 0; !out->failed && at + size <= out->size; at += size) {
		uint8_t *symbol = out->data + at + (is_first ? word : 2 * word - width);
		uint64_t old = d2c_load(symbol, width, object->big_endian);

		d2c_store(symbol, width, renumbered(renumbering, old), object->big_endian);
	}
}

static bool renumber_section(const struct renumbering *renumbering, struct d2c_section section,
			     struct d2c_file *file, struct d2c_error *err)
{
	const struct d2c_object *object = renumbering->symbols->object;
	struct d2c_bytes records = d2c_section_stored_bytes(object, &section);
	struct d2c_buffer out = { 0 };
	bool ok;

	if (section.type == SHT_CREL)
		return d2c_fail(err,
				"%s: cannot renumber the symbols of compact relocations; "
				"compile without --crel",
				section.name);
	if (section.type == SHT_SYMTAB || section.type == SHT_GROUP)
		section.info = renumbered(renumbering, section.info);
	if (section.type == SHT_SYMTAB)
		drop_records(renumbering, records, D2C_ELF_SIZE(object, Sym), &out);
	else if (section.type == SHT_SYMTAB_SHNDX)
		drop_records(renumbering, records, sizeof(Elf32_Word), &out);
	else if (d2c_section_holds_relocations(&section))
		renumber_relocations(renumbering, section.type, records, &out);
	ok = (!out.failed || d2c_fail_memory(err)) &&
	     d2c_edits_amend(d2c_file_edits(file, 0), &section, d2c_buffer_bytes(&out), err);
	d2c_buffer_free(&out);
	return ok;
}

static bool remove_markers(struct d2c_link *link, const struct d2c_symtab *symbols,
			   struct d2c_file *file, struct d2c_error *err)
{
	const struct d2c_object *object = symbols->object;
	struct renumbering renumbering = { symbols,
					   calloc((size_t)symbols->count + 1, sizeof(uint32_t)) };
	bool ok = true;

	if (!renumbering.to)
		return d2c_fail_memory(err);
	for (uint32_t i = 0; i < symbols->count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(symbols, i);

		renumbering.to[i + 1] = renumbering.to[i] + !marked_subject(link, &symbol);
	}
	for (size_t i = 0; i < link->subjects.count; i++)
		link->subjects.at[i].output_symbol =
			renumbered(&renumbering, link->subjects.at[i].output_symbol);
	for (uint32_t i = 1; ok && symbols->section && i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];

		if (section == symbols->section ||
		    (section->link == symbols->section->index && !(section->flags & SHF_ALLOC)))
			ok = renumber_section(&renumbering, *section, file, err);
	}
	free(renumbering.to);
	return ok;
}

/* Two rounds, since the table holds a hash of the symbols as they finally are. */
bool d2c_link_finish(struct d2c_link *link, size_t *entries, struct d2c_error *err)
{
	static const struct d2c_file_options in_place = { 0 };
	bool ok = true;

	for (int round = 0; ok && round < 2; round++) {
		struct d2c_meta_table table = { 0 };
		struct d2c_file *file;

		ok = d2c_file_open(link->output, &in_place, &file, err) &&
		     d2c_meta_init(d2c_file_image(file, 0), &table, err);
		if (round == 0)
			ok = ok && d2c_link_trace(link, &table, err) &&
			     remove_markers(link, &table.symbols, file, err);
		else
			ok = ok && d2c_link_merge(link, &table, err) &&
			     d2c_meta_write(&table, file, 0, err);
		ok = ok && d2c_file_commit(file, err);
		*entries = table.entries.count;
		d2c_meta_free(&table);
		d2c_file_close(file);
	}
	return ok || d2c_fail_within(err, "%s", link->output);
}
