/* Taking the markers out of the linker's output again, and leaving a table in their place. */
#include "abi/symmeta/link_state.h"
#include "object/fields.h"

#include <stdlib.h>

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

	if (section.type == SHT_SYMTAB || section.type == SHT_GROUP)
		section.info = renumbered(renumbering, section.info);
	if (section.type == SHT_SYMTAB)
		drop_records(renumbering, records, D2C_ELF_SIZE(object, Sym), &out);
	else if (section.type == SHT_SYMTAB_SHNDX)
		drop_records(renumbering, records, sizeof(Elf32_Word), &out);
	else if (d2c_section_holds_relocations(&section))
		renumber_relocations(renumbering, section.type, records, &out);
	ok = (!out.failed || d2c_fail_memory(err)) &&
	     d2c_file_amend_section(file, 0, &section, d2c_buffer_bytes(&out), err);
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

		renumbering.to[i + 1] = renumbering.to[i] + !d2c_link_marked_subject(link, &symbol);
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
