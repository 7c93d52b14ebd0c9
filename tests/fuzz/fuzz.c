#include "fuzz.h"

#include "object/object.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	MAX_ARGUMENTS = 16,
	WHOLE_FILE_ONE_IN = 4,
	SECTION_DRAWS = 32
};

static char directory[PATH_MAX / 2], input_path[PATH_MAX], parent_path[PATH_MAX];

static void remove_directory(void)
{
	unlink(input_path);
	unlink(parent_path);
	rmdir(directory);
}

static void make_directory(void)
{
	const char *temporary = getenv("TMPDIR");

	snprintf(directory, sizeof(directory), "%s/d2c-fuzz-XXXXXX",
		 temporary ? temporary : "/tmp");
	if (!mkdtemp(directory))
		abort();
	snprintf(input_path, sizeof(input_path), "%s/input", directory);
	snprintf(parent_path, sizeof(parent_path), "%s/parent", directory);
	atexit(remove_directory);
}

static const char *store(const char *path, struct d2c_bytes bytes)
{
	FILE *file;

	if (!*directory)
		make_directory();
	file = fopen(path, "wb");
	if (!file || fwrite(bytes.data, 1, bytes.size, file) != bytes.size || fclose(file) != 0)
		abort();
	return path;
}

const char *store_input(struct d2c_bytes bytes)
{
	return store(input_path, bytes);
}

const char *store_parent(struct d2c_bytes bytes)
{
	return store(parent_path, bytes);
}

int run_command(const struct d2c_command *command, ...)
{
	const struct d2c_command *const commands[] = { command, NULL };
	char *words[MAX_ARGUMENTS] = { (char *)command->name };
	va_list arguments;
	int count = 1;

	va_start(arguments, command);
	while ((words[count] = va_arg(arguments, char *)))
		count++;
	va_end(arguments);
	return command->run(
		&(struct d2c_call){ command, count, words, command->name, .commands = commands });
}

static bool is_favourite(const struct d2c_section *section)
{
	for (const char *const *prefix = favourite_sections; *prefix; prefix++)
		if (strncmp(section->name, *prefix, strlen(*prefix)) == 0)
			return true;
	return false;
}

/* All of an input that is not ELF; nothing of one without a favourite section. */
static struct d2c_bytes pick_section(struct d2c_bytes input, unsigned *seed)
{
	struct d2c_bytes picked = { 0 };
	struct d2c_object *object;
	struct d2c_error err;

	if (!d2c_object_from_memory(input, "", NULL, &object, &err))
		return input;
	for (int draw = 0; draw < SECTION_DRAWS && object->section_count && !picked.size; draw++) {
		const struct d2c_section *section =
			&object->sections[(unsigned)rand_r(seed) % object->section_count];

		if (is_favourite(section))
			picked = d2c_section_stored_bytes(object, section);
	}
	d2c_object_close(object);
	return picked;
}

/* Most changes keep the size, since any other breaks the offsets of ELF, CTF and BTF. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	struct d2c_bytes section = { 0 };

	if (rand_r(&seed) % WHOLE_FILE_ONE_IN)
		section = pick_section((struct d2c_bytes){ data, size }, &seed);
	if (!section.size)
		return LLVMFuzzerMutate(data, size, max_size);
	LLVMFuzzerMutate(data + (section.data - data), section.size, section.size);
	return size;
}
