#include "sample.h"

#include "object/contents.h"
#include "object/symtab.h"
#include "object/write/file.h"

#include <stdio.h>
#include <unistd.h>

static char path[] = "/tmp/d2c-write-XXXXXX";

static void store(struct d2c_bytes bytes)
{
	FILE *file = fopen(path, "wb");

	assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
	assert_int_equal(fclose(file), 0);
}

static struct d2c_buffer fetch(void)
{
	struct d2c_buffer copy = { 0 };
	struct d2c_contents contents;
	struct d2c_error err;

	assert_true(d2c_contents_read(path, &contents, &err));
	d2c_put_bytes(&copy, contents.bytes.data, contents.bytes.size);
	d2c_contents_free(&contents);
	return copy;
}

static void assert_file_holds(const struct d2c_buffer *expected)
{
	struct d2c_buffer actual = fetch();

	assert_int_equal(actual.size, expected->size);
	assert_memory_equal(actual.data, expected->data, actual.size);
	d2c_buffer_free(&actual);
}

static struct d2c_file *open_file(void)
{
	struct d2c_file *file;
	struct d2c_error err;

	if (!d2c_file_open(path, &(struct d2c_file_options){ 0 }, &file, &err))
		fail_msg("%s", err.text);
	return file;
}

static void commit(struct d2c_file *file)
{
	struct d2c_error err;

	if (!d2c_file_commit(file, &err))
		fail_msg("%s", err.text);
	d2c_file_close(file);
}

static uint32_t put(struct d2c_file *file, const char *name, const char *text, uint32_t link)
{
	struct d2c_new_section section = { .name = name,
					   .type = SHT_PROGBITS,
					   .link = link,
					   .alignment = 4,
					   .contents = { (const uint8_t *)text,
							 strlen(text) + 1 } };
	struct d2c_error err;
	uint32_t index;

	assert_true(d2c_edits_put(d2c_file_edits(file, 0), &section, &index, &err));
	return index;
}

static void put_and_commit(const char *name, const char *text)
{
	struct d2c_file *file = open_file();

	put(file, name, text, 0);
	commit(file);
}

static void assert_section_holds(const struct d2c_object *object, const char *name,
				 const char *text)
{
	const struct d2c_section *section = d2c_object_section(object, name);

	assert_non_null(section);
	assert_string_equal((const char *)d2c_section_stored_bytes(object, section).data, text);
}

/* Sections: 1 .group, 2 .debug_info, 3 its relocations, 4 .data, 5 .symtab, 6 .strtab. */
static void store_sample(int form, uint16_t type)
{
	struct sample sample = { .is_64_bit = form & 1, .big_endian = form & 2, .type = type };
	struct sample_section *group = add_section(&sample, ".group", SHT_GROUP, 0), *section;

	group->link = 5;
	for (uint32_t word = 1; word <= 4; word++)
		d2c_put_uint(&group->contents, 4, word);
	d2c_put_zeros(&add_section(&sample, ".debug_info", SHT_PROGBITS, 0)->contents, 1000);
	section = add_section(&sample, ".rel.debug_info", SHT_REL, 0);
	section->link = 5;
	section->info = 2;
	d2c_put_bytes(&add_section(&sample, ".data", SHT_PROGBITS, SHF_ALLOC)->contents, "data", 5);
	section = add_symtab(&sample);
	add_symbol(&sample, section, "", STT_SECTION, 2, 0);
	add_symbol(&sample, section, "x", STT_OBJECT, 4, 0);
	store(finish_sample(&sample));
	free_sample(&sample);
}

static void sections_link_to_each_other_and_outlast_later_runs(void **state)
{
	(void)state;
	for (int form = 0; form < 4; form++) {
		struct d2c_object *object;
		struct d2c_file *file;

		store_sample(form, ET_REL);
		file = open_file();
		put(file, ".b", "second", put(file, ".a", "first", 0));
		commit(file);
		put_and_commit(".a", "a longer text, which moves what follows");
		file = open_file();
		object = d2c_file_image(file, 0);
		assert_section_holds(object, ".a", "a longer text, which moves what follows");
		assert_section_holds(object, ".b", "second");
		assert_section_holds(object, ".data", "data");
		assert_int_equal(d2c_object_section(object, ".b")->offset % 4, 0);
		assert_int_equal(d2c_object_section(object, ".b")->link,
				 d2c_object_section(object, ".a")->index);
		d2c_file_close(file);
	}
}

static void a_tail_abandoned_at_any_length_is_reclaimed(void **state)
{
	struct d2c_buffer before, after;
	size_t old_size;

	(void)state;
	store_sample(0, ET_EXEC);
	before = fetch();
	old_size = before.size;
	put_and_commit(".a", "text");
	after = fetch();
	d2c_put_bytes(&before, after.data + old_size, after.size - old_size);
	for (size_t size = old_size; size <= after.size; size++) {
		store((struct d2c_bytes){ before.data, size });
		put_and_commit(".a", "text");
		assert_file_holds(&after);
	}
	d2c_buffer_free(&before);
	d2c_buffer_free(&after);
}

static void removal_renumbers_sections_but_not_symbols(void **state)
{
	(void)state;
	for (int form = 0; form < 4; form++) {
		struct d2c_object *object;
		struct d2c_symtab symbols;
		struct d2c_file *file;
		struct d2c_bytes group;
		struct d2c_error err;
		size_t old_size;

		store_sample(form, ET_REL);
		file = open_file();
		old_size = d2c_file_image(file, 0)->image.size;
		put(file, ".a", "text", 5);
		assert_true(d2c_edits_remove_debug(d2c_file_edits(file, 0), &err));
		commit(file);
		file = open_file();
		object = d2c_file_image(file, 0);
		assert_true(object->image.size < old_size - 900);
		assert_null(d2c_object_section(object, ".rel.debug_info"));
		assert_section_holds(object, ".data", "data");
		assert_true(d2c_symtab_open(
			object,
			d2c_object_section_at(object, d2c_object_section(object, ".a")->link),
			&symbols, &err));
		assert_int_equal(d2c_symtab_get(&symbols, 1).raw_section, SHN_ABS);
		assert_string_equal(d2c_symtab_get(&symbols, 2).section->name, ".data");
		group = d2c_section_stored_bytes(object, &object->sections[1]);
		assert_int_equal(group.size, 8);
		assert_int_equal(d2c_load32(group.data + 4, object->big_endian), 2);
		d2c_file_close(file);
	}
}

static void adding_and_removing_does_not_add_up(void **state)
{
	struct d2c_buffer once;

	(void)state;
	store_sample(1, ET_EXEC);
	put_and_commit(".a", "text");
	once = fetch();
	for (int round = 0; round < 2; round++) {
		struct d2c_file *file = open_file();
		struct d2c_error err;

		assert_true(d2c_edits_remove(d2c_file_edits(file, 0), ".a", &err));
		commit(file);
		put_and_commit(".a", "text");
		assert_file_holds(&once);
	}
	d2c_buffer_free(&once);
}

static void a_change_by_another_program_is_noticed(void **state)
{
	struct d2c_file *file;
	struct d2c_error err;

	(void)state;
	store_sample(1, ET_EXEC);
	file = open_file();
	put(file, ".a", "text", 0);
	assert_int_equal(truncate(path, 1 << 16), 0);
	assert_false(d2c_file_commit(file, &err));
	assert_error_has(&err, "another program");
	d2c_file_close(file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sections_link_to_each_other_and_outlast_later_runs),
		cmocka_unit_test(a_tail_abandoned_at_any_length_is_reclaimed),
		cmocka_unit_test(removal_renumbers_sections_but_not_symbols),
		cmocka_unit_test(adding_and_removing_does_not_add_up),
		cmocka_unit_test(a_change_by_another_program_is_noticed),
	};
	int failures;

	close(mkstemp(path));
	failures = cmocka_run_group_tests(tests, NULL, NULL);
	unlink(path);
	return failures;
}
