#include "sample.h"

#include "object/symtab.h"

#include <stdio.h>
#include <zlib.h>

#define GLOBAL(type) ELF64_ST_INFO(STB_GLOBAL, type)

static struct d2c_symbol symbol_named(const struct d2c_object *object, const char *name)
{
	struct d2c_symtab table;
	struct d2c_error err;

	assert_true(d2c_symtab_open(object, d2c_object_symbol_section(object), &table, &err));
	return d2c_symtab_get(&table, d2c_symtab_find(&table, name));
}

static void every_class_and_order_opens_and_no_shorter_image_does(void **state)
{
	(void)state;
	for (int form = 0; form < 4; form++) {
		struct sample sample = { .is_64_bit = form & 1,
					 .big_endian = form & 2,
					 .type = ET_DYN,
					 .machine = EM_PPC };
		struct d2c_object *object;
		struct d2c_error err;

		add_section(&sample, ".data", SHT_PROGBITS, SHF_ALLOC)->address = 0x1000;
		add_symbol(&sample, add_symtab(&sample), "x", GLOBAL(STT_OBJECT), 1, 0x1004);
		object = open_sample(&sample);
		assert_int_equal(object->machine, EM_PPC);
		assert_ptr_equal(symbol_named(object, "x").section,
				 d2c_object_section(object, ".data"));
		assert_int_equal(symbol_named(object, "x").address, 0x1004);
		d2c_object_close(object);
		for (size_t size = 0; size < sample.image.size; size++) {
			assert_false(d2c_object_from_memory(
				(struct d2c_bytes){ sample.image.data, size }, "", NULL, &object,
				&err));
			assert_error_has(&err, size < SELFMAG ? "not an ELF file" : "truncated");
		}
		free_sample(&sample);
	}
}

/* Writing changes the ELF header and appends to the names, which would rename such sections. */
static void names_must_lie_within_their_own_table(void **state)
{
	static const struct {
		size_t field;
		uint32_t value;
		const char *error;
	} rows[] = {
		{ offsetof(Elf32_Shdr, sh_name), sizeof("\0.shstrtab"),
		  "outside the table of names" },
		{ offsetof(Elf32_Shdr, sh_offset), sizeof(Elf32_Ehdr) - 1, "holds no names" },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct sample sample = { .type = ET_REL };
		struct d2c_bytes image = finish_sample(&sample);
		struct d2c_object *object;
		struct d2c_error err;

		d2c_store32(sample.image.data + image.size - sizeof(Elf32_Shdr) + rows[i].field,
			    rows[i].value, false);
		assert_false(d2c_object_from_memory(image, "", NULL, &object, &err));
		assert_error_has(&err, rows[i].error);
		free_sample(&sample);
	}
}

static void unlinked_symbols_have_distinct_addresses(void **state)
{
	static const char *const names[] = { "empty", "start", "end", "next", "c1", "c2" };
	struct sample sample = { .type = ET_REL, .machine = EM_ARM };
	struct sample_section *symtab;
	struct d2c_object *object;

	(void)state;
	add_section(&sample, ".empty", SHT_PROGBITS, SHF_ALLOC);
	d2c_put_zeros(&add_section(&sample, ".text", SHT_PROGBITS, SHF_ALLOC)->contents, 16);
	add_section(&sample, ".bss", SHT_NOBITS, SHF_ALLOC);
	symtab = add_symtab(&sample);
	add_symbol(&sample, symtab, "empty", GLOBAL(STT_OBJECT), 1, 0);
	add_symbol(&sample, symtab, "start", GLOBAL(STT_NOTYPE), 2, 0);
	add_symbol(&sample, symtab, "thumb", GLOBAL(STT_FUNC), 2, 1);
	add_symbol(&sample, symtab, "end", GLOBAL(STT_NOTYPE), 2, 16);
	add_symbol(&sample, symtab, "next", GLOBAL(STT_OBJECT), 3, 0);
	add_symbol(&sample, symtab, "c1", GLOBAL(STT_OBJECT), SHN_COMMON, 4);
	add_symbol(&sample, symtab, "c2", GLOBAL(STT_OBJECT), SHN_COMMON, 4);
	object = open_sample(&sample);
	for (size_t i = 0; i < D2C_COUNT_OF(names); i++)
		assert_true(symbol_named(object, names[i]).address >
			    (i ? symbol_named(object, names[i - 1]).address : 0));
	assert_int_equal(symbol_named(object, "thumb").address,
			 symbol_named(object, "start").address);
	assert_int_equal(symbol_named(object, "thumb").value, 1);
	d2c_object_close(object);
	free_sample(&sample);
}

static void a_linked_descriptor_leads_to_the_code(void **state)
{
	struct sample sample = {
		.is_64_bit = true, .big_endian = true, .type = ET_EXEC, .machine = EM_PPC64
	};
	struct sample_section *descriptors = add_section(&sample, ".opd", SHT_PROGBITS, SHF_ALLOC);
	struct sample_section *symtab = add_symtab(&sample);
	struct d2c_object *object;

	(void)state;
	descriptors->address = 0x2000;
	d2c_put_zeros(&descriptors->contents, 24);
	d2c_put_uint(&descriptors->contents, 8, 0x1234);
	add_symbol(&sample, symtab, "f", GLOBAL(STT_FUNC), 1, 0x2018);
	add_symbol(&sample, symtab, "outside", GLOBAL(STT_FUNC), 1, 0x2019);
	object = open_sample(&sample);
	assert_int_equal(symbol_named(object, "f").address, 0x1234);
	assert_int_equal(symbol_named(object, "outside").address, 0x2019);
	d2c_object_close(object);
	free_sample(&sample);
}

static void a_compressed_section_gives_what_it_declares_or_fails(void **state)
{
	static const char text[] = "some contents";
	static const struct {
		uint32_t type;
		uint64_t size;
		const char *error;
	} rows[] = {
		{ ELFCOMPRESS_ZLIB, sizeof(text), NULL },
		{ ELFCOMPRESS_ZLIB, sizeof(text) - 1, "damaged" },
		{ ELFCOMPRESS_ZLIB, sizeof(text) + 1, "damaged" },
		{ ELFCOMPRESS_ZLIB, 1 << 25, "past the limit" },
		{ ELFCOMPRESS_ZLIB, UINT64_MAX, "past the limit" },
		{ 2, sizeof(text), "zstd stream" },
		{ 3, sizeof(text), "unknown compression type 3" },
	};
	uint8_t stream[64];
	uLongf stream_size = sizeof(stream);

	(void)state;
	assert_int_equal(compress(stream, &stream_size, (const Bytef *)text, sizeof(text)), Z_OK);
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct sample sample = { .is_64_bit = true, .type = ET_EXEC };
		struct d2c_buffer *stored =
			&add_section(&sample, ".debug_str", SHT_PROGBITS, SHF_COMPRESSED)->contents;
		struct d2c_object *object;
		struct d2c_bytes bytes;

		d2c_put_uint(stored, 8, rows[i].type);
		d2c_put_uint(stored, 8, rows[i].size);
		d2c_put_uint(stored, 8, 1);
		d2c_put_bytes(stored, stream, stream_size);
		object = open_sample(&sample);
		bytes = load_first_section(object, rows[i].error);
		if (!rows[i].error) {
			assert_string_equal((const char *)bytes.data, text);
			assert_memory_equal(
				d2c_section_read(object, &object->sections[1], 2, 3, NULL, NULL),
				text + 2, 3);
		}
		d2c_object_close(object);
		free_sample(&sample);
	}
}

static void part_of_a_section_is_read_from_its_file_or_given_in_place(void **state)
{
	struct sample sample = { .type = ET_EXEC };
	struct d2c_object *object;
	const uint8_t *in_place;
	FILE *file = tmpfile();
	struct d2c_buffer room = { 0 };
	struct d2c_error err;

	(void)state;
	d2c_put_text(&add_section(&sample, ".debug_info", SHT_PROGBITS, 0)->contents, "abcdef");
	object = open_sample(&sample);
	in_place = load_first_section(object, NULL).data + 2;
	assert_ptr_equal(d2c_section_read(object, &object->sections[1], 2, 3, &room, &err),
			 in_place);

	assert_non_null(file);
	assert_int_equal(fwrite(object->image.data, object->image.size, 1, file), 1);
	assert_int_equal(fflush(file), 0);
	object->fd = fileno(file);
	assert_memory_equal(d2c_section_read(object, &object->sections[1], 2, 3, &room, &err),
			    "cde", 3);
	assert_memory_equal(room.data, "cde", 3);
	d2c_buffer_free(&room);
	d2c_object_close(object);
	fclose(file);
	free_sample(&sample);
}

static void the_build_id_is_found_among_other_notes(void **state)
{
	static const char notes[] = "\6\0\0\0\1\0\0\0\3\0\0\0Linux\0\0\0x\0\0\0"
				    "\4\0\0\0\3\0\0\0\3\0\0\0GNU\0abc";

	(void)state;
	for (size_t size = 0; size < sizeof(notes); size++) {
		struct sample sample = { .type = ET_EXEC };
		struct d2c_object *object;
		struct d2c_bytes id;

		d2c_put_bytes(&add_section(&sample, ".notes", SHT_NOTE, 0)->contents, notes, size);
		object = open_sample(&sample);
		id = d2c_object_build_id(object);
		assert_int_equal(id.size, size == sizeof(notes) - 1 ? 3 : 0);
		assert_memory_equal(id.data, "abc", id.size);
		d2c_object_close(object);
		free_sample(&sample);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_class_and_order_opens_and_no_shorter_image_does),
		cmocka_unit_test(names_must_lie_within_their_own_table),
		cmocka_unit_test(unlinked_symbols_have_distinct_addresses),
		cmocka_unit_test(a_linked_descriptor_leads_to_the_code),
		cmocka_unit_test(a_compressed_section_gives_what_it_declares_or_fails),
		cmocka_unit_test(part_of_a_section_is_read_from_its_file_or_given_in_place),
		cmocka_unit_test(the_build_id_is_found_among_other_notes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
