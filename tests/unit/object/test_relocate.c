/* Type numbers and results are those of each machine's ELF ABI. */
#include "sample.h"

#include "support/threads.h"

enum {
	SYMBOL_VALUE = 0x9000,
	PLACE = 8,
	SECTION_SIZE = 32
};
enum form {
	REL32,
	RELA32,
	REL64,
	RELA64
};

struct row {
	const char *name;
	uint16_t machine;
	enum form form;
	bool big_endian;
	uint32_t type;
	unsigned size;
	uint64_t before;
	int64_t addend;
	uint64_t after;
};

/* Symbol 1 lies in another debug section. Returns the section for the relocations. */
static struct sample_section *begin(struct sample *sample, const struct row *row)
{
	struct sample_section *info, *relocations;

	*sample = (struct sample){ .is_64_bit = row->form >= REL64,
				   .big_endian = row->big_endian,
				   .type = ET_REL,
				   .machine = row->machine };
	info = add_section(sample, ".debug_info", SHT_PROGBITS, 0);
	d2c_put_zeros(&info->contents, PLACE);
	d2c_put_uint(&info->contents, row->size, row->before);
	d2c_put_zeros(&info->contents, SECTION_SIZE - info->contents.size);
	add_section(sample, ".debug_str", SHT_PROGBITS, 0)->address = 0x7000;
	add_symbol(sample, add_symtab(sample), "s", 0, 2, SYMBOL_VALUE);
	relocations = add_section(sample, ".relocations",
				  row->form == REL32 || row->form == REL64 ? SHT_REL : SHT_RELA, 0);
	relocations->link = 3;
	relocations->info = 1;
	return relocations;
}

static void each_kind_is_applied(void **state)
{
	static const struct row rows[] = {
		{ "x86-64 32", EM_X86_64, RELA64, false, 10, 4, 0xffff, 5, 0x9005 },
		{ "x86-64 64", EM_X86_64, RELA64, false, 1, 8, 7, -0x9001, UINT64_MAX },
		{ "x86-64 PC32", EM_X86_64, RELA64, false, 2, 4, 0, 0, 0x9000 - PLACE },
		{ "x86-64 DTPOFF32", EM_X86_64, RELA64, false, 21, 4, 0, 0, 0x9000 },
		{ "x86-64 NONE", EM_X86_64, RELA64, false, 0, 4, 77, 0, 77 },
		{ "x32, negative", EM_X86_64, RELA32, false, 1, 8, 0, -1, 0x8fff },
		{ "i386 32", EM_386, REL32, false, 1, 4, 5, 0, 0x9005 },
		{ "i386 TLS_LDO_32", EM_386, REL32, false, 32, 4, 0, 0, 0x9000 },
		{ "armeb ABS32", EM_ARM, REL32, true, 2, 4, 5, 0, 0x9005 },
		{ "arm TLS_LDO32", EM_ARM, REL32, false, 106, 4, 0, 0, 0x9000 },
		{ "aarch64 ABS32", EM_AARCH64, RELA64, false, 258, 4, 0, 5, 0x9005 },
		{ "riscv ADD32", EM_RISCV, RELA64, false, 35, 4, 1, 1, 0x9002 },
		{ "riscv SUB16", EM_RISCV, RELA64, false, 38, 2, 0x9010, 1, 0xf },
		{ "riscv SET6", EM_RISCV, RELA32, false, 53, 1, 0x7f, 0x42, 0x42 },
		{ "riscv SUB6", EM_RISCV, RELA64, false, 52, 1, 0x40, 1, 0x7f },
		{ "riscv SET_ULEB128", EM_RISCV, RELA64, false, 60, 3, 0x8080, 1, 0x02a081 },
		{ "riscv SUB_ULEB128", EM_RISCV, RELA64, false, 61, 2, 0x2085, 1, 0x0084 },
		{ "powerpc DTPREL32", EM_PPC, RELA32, true, 78, 4, 0, 0x8000, 0x9000 },
		{ "ppc64 ADDR64", EM_PPC64, RELA64, true, 38, 8, 0, 5, 0x9005 },
		{ "s390x TLS_LDO64", EM_S390, RELA64, true, 53, 8, 0, 0, 0x9000 },
		{ "mips DTPREL32", EM_MIPS, REL32, true, 39, 4, 0x8000, 0, 0x9000 },
		{ "mips64 32", EM_MIPS, RELA64, true, 2, 4, 0, 5, 0x9005 },
		{ "mips64el 64", EM_MIPS, RELA64, false, 18, 8, 0, 5, 0x9005 },
		{ "loongarch ADD24", 258, RELA64, false, 49, 3, 0xffffff, 0, 0x8fff },
		{ "loongarch ADD_ULEB128", 258, RELA64, false, 107, 1, 0x7f, 3, 2 },
		{ "bpf ABS32", EM_BPF, REL64, false, 3, 4, 5, 0, 0x9005 },
		{ "sparc64 UA64", EM_SPARCV9, RELA64, true, 54, 8, 0, 5, 0x9005 },
		{ "csky ADDR32", 252, RELA32, false, 1, 4, 7, 5, 0x9005 },
		{ "m68k TLS_LDO32", EM_68K, RELA32, true, 31, 4, 0, 0x8000, 0x9000 },
		{ "microblaze 32", 189, RELA32, true, 1, 4, 7, 5, 0x9005 },
		{ "nios2 BFD_RELOC_32", 113, RELA32, false, 12, 4, 7, 5, 0x9005 },
		{ "nios2 TLS_DTPREL", 113, RELA32, false, 34, 4, 0, 0, 0x9000 },
		{ "sh DIR32", EM_SH, RELA32, false, 1, 4, 5, 0, 0x9005 },
		{ "xtensa 32", EM_XTENSA, RELA32, false, 1, 4, 2, 3, 0x9005 },
		{ "xtensa PDIFF32", EM_XTENSA, RELA32, false, 59, 4, 12, 5, 12 },
		{ "avr DIFF16", EM_AVR, RELA32, false, 31, 2, 12, 5, 12 },
		{ "msp430x ABS16", EM_MSP430, REL32, false, 2, 2, 5, 0, 0x9005 },
	};

	(void)state;
	for (const struct row *row = rows; row < rows + D2C_COUNT_OF(rows); row++) {
		uint8_t expected[SECTION_SIZE] = { 0 };
		struct sample sample;
		struct sample_section *relocations = begin(&sample, row);
		struct d2c_object *object;
		struct d2c_bytes bytes;
		struct d2c_error err;

		add_relocation(&sample, relocations, PLACE, 1, row->type, row->addend);
		object = open_sample(&sample);
		d2c_store(expected + PLACE, row->size, row->after, row->big_endian);
		if (!d2c_object_section_bytes(object, &object->sections[1], &bytes, &err))
			fail_msg("%s: %s", row->name, err.text);
		if (memcmp(bytes.data, expected, SECTION_SIZE) != 0)
			fail_msg("%s: wrong contents", row->name);
		d2c_object_close(object);
		free_sample(&sample);
	}
}

static void msp430_differences_take_two_records(void **state)
{
	enum {
		ABS32 = 1,
		SYM_DIFF = 21,
		SET_ULEB128 = 22,
		SUB_ULEB128 = 23
	};
	struct row row = { .machine = EM_MSP430, .form = RELA32 };
	struct sample sample;
	struct sample_section *relocations = begin(&sample, &row);
	struct d2c_object *object;
	struct d2c_bytes bytes;

	(void)state;
	add_relocation(&sample, relocations, 0, 1, SYM_DIFF, 12);
	add_relocation(&sample, relocations, 0, 1, ABS32, 12);
	add_relocation(&sample, relocations, 4, 1, ABS32, 0);
	add_relocation(&sample, relocations, 8, 1, SUB_ULEB128, 2);
	add_relocation(&sample, relocations, 8, 1, SET_ULEB128, 7);
	object = open_sample(&sample);
	bytes = load_first_section(object, NULL);
	assert_int_equal(d2c_load32(bytes.data, false), 12);
	assert_int_equal(d2c_load32(bytes.data + 4, false), SYMBOL_VALUE);
	assert_int_equal(bytes.data[8], 5);
	d2c_object_close(object);
	free_sample(&sample);
}

/* clang always writes addends. Here the count is 2, and the offsets are in units of 4. */
static void compact_records_may_leave_addends_in_place(void **state)
{
	static const uint8_t records[] = { 2 << 3 | 2, 2 << 2 | 3, 1, R_386_32, 1 << 2 };
	struct row row = { .machine = EM_386, .form = REL32, .size = 4, .before = 5 };
	struct sample sample;
	struct sample_section *relocations = begin(&sample, &row);
	struct d2c_object *object;
	struct d2c_bytes bytes;

	(void)state;
	relocations->type = SHT_CREL;
	d2c_put_bytes(&relocations->contents, records, sizeof(records));
	object = open_sample(&sample);
	bytes = load_first_section(object, NULL);
	assert_int_equal(d2c_load32(bytes.data + PLACE, false), SYMBOL_VALUE + 5);
	assert_int_equal(d2c_load32(bytes.data + PLACE + 4, false), SYMBOL_VALUE);
	d2c_object_close(object);
	free_sample(&sample);
}

static void bad_records_are_named(void **state)
{
	static const struct {
		uint16_t machine;
		uint64_t offset;
		uint32_t symbol, type;
		const char *error; /* NULL: it is fine */
	} rows[] = {
		{ EM_X86_64, SECTION_SIZE - 4, 1, R_X86_64_32, NULL },
		{ EM_X86_64, SECTION_SIZE - 3, 1, R_X86_64_32, "outside the section" },
		{ EM_X86_64, SECTION_SIZE - 7, 1, R_X86_64_64, "outside the section" },
		{ EM_X86_64, UINT64_MAX - 1, 1, R_X86_64_32, "outside the section" },
		{ EM_RISCV, SECTION_SIZE, 1, 60, "outside the section" },
		{ EM_X86_64, 0, 2, R_X86_64_32, "symbol 2 of 2" },
		{ EM_X86_64, 4, 1, 9, ".debug_info+0x4: unknown x86-64 relocation type 9" },
		{ EM_VAX, 0, 1, 1, "relocation type 1 of ELF machine 75" },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct row row = { .machine = rows[i].machine, .form = RELA64 };
		struct sample sample;
		struct sample_section *relocations = begin(&sample, &row);
		struct d2c_object *object;

		add_relocation(&sample, relocations, rows[i].offset, rows[i].symbol, rows[i].type,
			       0);
		object = open_sample(&sample);
		load_first_section(object, rows[i].error);
		d2c_object_close(object);
		free_sample(&sample);
	}
}

/* Relocating needs the symbols, so relocating them or their names would never end. */
static void a_symbol_table_named_like_dwarf_is_read_unrelocated(void **state)
{
	(void)state;
	for (uint32_t table = 3; table <= 4; table++) {
		struct row row = { .machine = EM_X86_64, .form = RELA64 };
		struct sample sample;
		struct sample_section *of_info = begin(&sample, &row), *of_table;
		struct d2c_object *object;

		add_relocation(&sample, of_info, PLACE, 1, R_X86_64_32, 0);
		sample.sections[table].name = ".debug_symbols";
		of_table = add_section(&sample, ".more", SHT_RELA, 0);
		of_table->link = 3;
		of_table->info = table;
		add_relocation(&sample, of_table, 0, 1, R_X86_64_8, 0);
		object = open_sample(&sample);
		assert_int_equal(d2c_load32(load_first_section(object, NULL).data + PLACE, false),
				 SYMBOL_VALUE);
		d2c_object_close(object);
		free_sample(&sample);
	}
}

enum {
	LOADERS = 8,
	MANY = 5000
};

struct loading {
	struct d2c_object *object;
	struct d2c_bytes results[LOADERS];
};

static bool load(void *context, unsigned worker, size_t index, struct d2c_error *err)
{
	struct loading *loading = context;

	(void)worker;
	return d2c_object_section_bytes(loading->object, &loading->object->sections[1],
					&loading->results[index], err);
}

static void threads_share_one_copy_with_every_record_applied_once(void **state)
{
	struct row row = { .machine = EM_RISCV, .form = RELA64 };
	struct sample sample;
	struct sample_section *relocations = begin(&sample, &row);
	struct loading loading;
	struct d2c_error err;

	(void)state;
	for (int i = 0; i < MANY; i++) {
		add_relocation(&sample, relocations, 0, 0, R_RISCV_32, i);
		add_relocation(&sample, relocations, PLACE, 0, R_RISCV_ADD32, 1);
	}
	loading.object = open_sample(&sample);
	assert_true(d2c_run_jobs(LOADERS, LOADERS, load, &loading, &err));
	for (size_t i = 0; i < LOADERS; i++)
		assert_ptr_equal(loading.results[i].data, loading.results[0].data);
	assert_int_equal(d2c_load32(loading.results[0].data, false), MANY - 1);
	assert_int_equal(d2c_load32(loading.results[0].data + PLACE, false), MANY);
	d2c_object_close(loading.object);
	free_sample(&sample);
}

/* Fields of 4 and 8 bytes in turn, end to end. Record i is for field i ^ shuffle. */
static void check_parts(size_t shuffle)
{
	const size_t fields = 1 << 18;
	struct row row = { .machine = EM_X86_64, .form = RELA64 };
	struct sample sample;
	struct sample_section *relocations = begin(&sample, &row);
	struct d2c_buffer expected = { 0 }, room = { 0 };
	const struct d2c_section *section;
	struct d2c_object *object;
	struct d2c_error err;
	size_t size;

	d2c_put_zeros(&expected, SECTION_SIZE);
	for (size_t i = 0; i < fields; i++) {
		size_t field = i ^ shuffle;

		d2c_put_uint(&expected, i % 2 ? 8 : 4, SYMBOL_VALUE + i * 0x01010101);
		add_relocation(&sample, relocations, SECTION_SIZE + field * 6 - field % 2 * 2, 1,
			       field % 2 ? R_X86_64_64 : R_X86_64_32, (int64_t)field * 0x01010101);
	}
	d2c_put_zeros(&sample.sections[1].contents, expected.size - SECTION_SIZE);
	object = open_sample(&sample);
	section = &object->sections[1];
	assert_true(d2c_section_prepare(object, section, 2, &err));
	assert_true(d2c_section_open(object, section, &size, &err));
	assert_int_equal(size, expected.size);
	for (size_t at = 0, length = 1; at < size; at += length, length = length * 7 % 30011) {
		length = D2C_MIN(length, size - at);
		assert_memory_equal(d2c_section_read(object, section, at, length, &room, &err),
				    expected.data + at, length);
	}
	d2c_buffer_free(&expected);
	d2c_buffer_free(&room);
	d2c_object_close(object);
	free_sample(&sample);
}

static void any_part_is_relocated_whatever_the_order_of_the_records(void **state)
{
	(void)state;
	check_parts(0);
	check_parts(0x1ff);
	check_parts(0xffff);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kind_is_applied),
		cmocka_unit_test(msp430_differences_take_two_records),
		cmocka_unit_test(compact_records_may_leave_addends_in_place),
		cmocka_unit_test(bad_records_are_named),
		cmocka_unit_test(a_symbol_table_named_like_dwarf_is_read_unrelocated),
		cmocka_unit_test(threads_share_one_copy_with_every_record_applied_once),
		cmocka_unit_test(any_part_is_relocated_whatever_the_order_of_the_records),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
