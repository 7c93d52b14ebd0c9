#include "sample.h"

static size_t word_of(const struct sample *sample)
{
	return sample->is_64_bit ? 8 : 4;
}

static uint32_t put_name(struct d2c_buffer *strings, const char *name)
{
	if (!strings->size)
		d2c_put_zeros(strings, 1);
	d2c_put_bytes(strings, name, strlen(name) + 1);
	return *name ? (uint32_t)(strings->size - strlen(name) - 1) : 0;
}

struct sample_section *add_section(struct sample *sample, const char *name, uint32_t type,
				   uint64_t flags)
{
	struct sample_section *section = &sample->sections[++sample->count];

	*section = (struct sample_section){ .name = name, .type = type, .flags = flags };
	section->contents.big_endian = sample->big_endian;
	return section;
}

struct sample_section *add_symtab(struct sample *sample)
{
	struct sample_section *symtab = add_section(sample, ".symtab", SHT_SYMTAB, 0);

	add_section(sample, ".strtab", SHT_STRTAB, 0);
	symtab->link = sample->count;
	add_symbol(sample, symtab, "", 0, SHN_UNDEF, 0);
	return symtab;
}

void add_symbol(const struct sample *sample, struct sample_section *symtab, const char *name,
		uint8_t info, uint16_t section, uint64_t value)
{
	struct d2c_buffer *out = &symtab->contents;

	d2c_put_uint(out, 4, put_name(&symtab[1].contents, name));
	if (!sample->is_64_bit) {
		d2c_put_uint(out, 4, value);
		d2c_put_zeros(out, 4);
	}
	d2c_put_uint(out, 1, info);
	d2c_put_zeros(out, 1);
	d2c_put_uint(out, 2, section);
	if (sample->is_64_bit) {
		d2c_put_uint(out, 8, value);
		d2c_put_zeros(out, 8);
	}
}

void add_relocation(const struct sample *sample, struct sample_section *section, uint64_t offset,
		    uint32_t symbol, uint32_t type, int64_t addend)
{
	struct d2c_buffer *out = &section->contents;

	d2c_put_uint(out, word_of(sample), offset);
	if (!sample->is_64_bit) {
		d2c_put_uint(out, 4, symbol << 8 | type);
	} else if (sample->machine == EM_MIPS) {
		d2c_put_uint(out, 4, symbol);
		d2c_put_zeros(out, 3);
		d2c_put_uint(out, 1, type);
	} else {
		d2c_put_uint(out, 8, (uint64_t)symbol << 32 | type);
	}
	if (section->type == SHT_RELA)
		d2c_put_uint(out, word_of(sample), (uint64_t)addend);
}

static void put_header(struct sample *sample, size_t size, size_t table)
{
	struct d2c_buffer *out = &sample->image;

	d2c_put_bytes(out, ELFMAG, SELFMAG);
	d2c_put_uint(out, 1, sample->is_64_bit ? ELFCLASS64 : ELFCLASS32);
	d2c_put_uint(out, 1, sample->big_endian ? ELFDATA2MSB : ELFDATA2LSB);
	d2c_put_uint(out, 1, EV_CURRENT);
	d2c_put_zeros(out, EI_NIDENT - out->size);
	d2c_put_uint(out, 2, sample->type);
	d2c_put_uint(out, 2, sample->machine);
	d2c_put_uint(out, 4, EV_CURRENT);
	d2c_put_zeros(out, 2 * word_of(sample));
	d2c_put_uint(out, word_of(sample), table);
	d2c_put_zeros(out, 4);
	d2c_put_uint(out, 2, size);
	d2c_put_zeros(out, 4);
	d2c_put_uint(out, 2, sample->is_64_bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr));
	d2c_put_uint(out, 2, sample->count + 1);
	d2c_put_uint(out, 2, sample->count);
}

struct d2c_bytes finish_sample(struct sample *sample)
{
	struct d2c_buffer *names = &add_section(sample, ".shstrtab", SHT_STRTAB, 0)->contents;
	struct d2c_buffer *out = &sample->image;
	size_t offset = sample->is_64_bit ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
	size_t table = offset, word = word_of(sample);
	uint32_t name_offsets[MAX_SAMPLE_SECTIONS] = { 0 };

	for (uint32_t i = 1; i <= sample->count; i++) {
		name_offsets[i] = put_name(names, sample->sections[i].name);
		table += sample->sections[i].contents.size;
	}
	out->big_endian = sample->big_endian;
	put_header(sample, offset, table);
	for (uint32_t i = 1; i <= sample->count; i++)
		d2c_put_bytes(out, sample->sections[i].contents.data,
			      sample->sections[i].contents.size);
	for (uint32_t i = 0; i <= sample->count; i++) {
		const struct sample_section *section = &sample->sections[i];

		d2c_put_uint(out, 4, name_offsets[i]);
		d2c_put_uint(out, 4, section->type);
		d2c_put_uint(out, word, section->flags);
		d2c_put_uint(out, word, section->address);
		d2c_put_uint(out, word, i ? offset : 0);
		d2c_put_uint(out, word, section->contents.size);
		d2c_put_uint(out, 4, section->link);
		d2c_put_uint(out, 4, section->info);
		d2c_put_zeros(out, 2 * word);
		offset += section->contents.size;
	}
	return d2c_buffer_bytes(out);
}

struct d2c_object *open_sample(struct sample *sample)
{
	struct d2c_object *object;
	struct d2c_error err;

	if (!d2c_object_from_memory(finish_sample(sample), "sample", NULL, &object, &err))
		fail_msg("%s", err.text);
	return object;
}

void free_sample(struct sample *sample)
{
	for (uint32_t i = 1; i <= sample->count; i++)
		d2c_buffer_free(&sample->sections[i].contents);
	d2c_buffer_free(&sample->image);
}

void assert_error_has(const struct d2c_error *err, const char *text)
{
	if (!strstr(err->text, text))
		fail_msg("\"%s\" lacks \"%s\"", err->text, text);
}

struct d2c_bytes load_first_section(const struct d2c_object *object, const char *error)
{
	struct d2c_error err = { 0 };
	struct d2c_bytes bytes = { 0 };
	bool ok = d2c_object_section_bytes(object, &object->sections[1], &bytes, &err);

	if (ok != !error)
		fail_msg("%s", ok ? "the section loads" : err.text);
	if (error)
		assert_error_has(&err, error);
	return bytes;
}
