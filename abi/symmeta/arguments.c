/* Reading a linker's command: its output, its scripts, and which of its words name inputs. */
#include "abi/symmeta/link_state.h"
#include "support/texts.h"

#include <unistd.h>

/* The options whose value may be the name of an object that is not linked in. */
static const char not_input_options[] =
	"-R --just-symbols -just-symbols -Map --Map -h -soname --soname -e --entry -u --undefined "
	"-y --out-implib --in-implib --dependency-file -plugin -plugin-opt -b --format";

/* These look like -T with the name of a script. */
static const char address_options[] =
	"-Ttext -Tdata -Tbss -Trodata -Tldata "
	"-Ttext-segment -Tdata-segment -Tbss-segment -Trodata-segment -Tldata-segment";

/* The value of the option at *position, which is moved onto a value that is a word of its own. */
static const char *option_value(const struct d2c_words *words, size_t *position, const char *letter,
				const char *name)
{
	const char *word = words->list.at[*position];
	const char *rest = d2c_after_prefix(word, name);

	if (strcmp(word, letter) == 0 || strcmp(word, name) == 0)
		return *position + 1 < words->list.count ? words->list.at[++*position] : NULL;
	if (rest && *rest == '=')
		return rest + 1;
	return d2c_after_prefix(word, letter);
}

/* NULL if no directory of the command has it. */
static const char *search(struct d2c_link *link, const struct d2c_words *directories,
			  const char *first_name, const char *second_name)
{
	for (size_t i = 0; i < 2 * directories->list.count; i++) {
		const char *path =
			d2c_scratch_text(&link->scratch, "%s/%s", directories->list.at[i / 2],
					 i % 2 ? second_name : first_name);

		if (access(path, R_OK) == 0)
			return path;
	}
	return NULL;
}

static const char *find_library(struct d2c_link *link, const struct d2c_words *directories,
				const char *name, bool only_static)
{
	const char *archive = d2c_scratch_text(&link->scratch, "lib%s.a", name);

	if (*name == ':')
		return search(link, directories, name + 1, name + 1);
	return search(link, directories,
		      only_static ? archive : d2c_scratch_text(&link->scratch, "lib%s.so", name),
		      archive);
}

/* Such a script leaves the linker's own layout in force. */
static bool only_inserts(struct d2c_link *link, const struct d2c_words *directories,
			 const char *name)
{
	const char *path = access(name, R_OK) == 0 ? name : search(link, directories, name, name);

	return path && (d2c_file_mentions(path, "INSERT AFTER") ||
			d2c_file_mentions(path, "INSERT BEFORE"));
}

static void read_options(struct d2c_link *link, struct d2c_words *directories)
{
	const struct d2c_words *command = &link->command;

	for (size_t i = 1; i < command->list.count; i++) {
		const char *word = command->list.at[i], *value;

		if (d2c_find_choice(address_options, ' ', word, strcspn(word, "=")) >= 0)
			continue;
		if ((value = option_value(command, &i, "-o", "--output")))
			link->output = value;
		else if ((value = option_value(command, &i, "-L", "--library-path")))
			d2c_words_add(directories, value);
		else if ((value = option_value(command, &i, "-T", "--script")))
			link->has_script |= !only_inserts(link, directories, value);
	}
}

/* Rebuilds the command, since "-l NAME" may become one word. */
static bool replace_inputs(struct d2c_link *link, const struct d2c_words *given,
			   const struct d2c_words *directories, struct d2c_error *err)
{
	bool only_static = link->is_relocatable, outer_only_static = only_static;

	d2c_words_add(&link->command, given->list.at[0]);
	for (size_t i = 1; i < given->list.count; i++) {
		const char *word = given->list.at[i], *path = NULL, *library;

		if (d2c_word_is(word, "-static --static -Bstatic -dn -non_shared"))
			only_static = true;
		else if (d2c_word_is(word, "-Bdynamic -dy -call_shared"))
			only_static = false;
		else if (d2c_word_is(word, "--push-state"))
			outer_only_static = only_static;
		else if (d2c_word_is(word, "--pop-state"))
			only_static = outer_only_static;
		else if ((library = option_value(given, &i, "-l", "--library"))) {
			word = d2c_scratch_text(&link->scratch, "-l%s", library);
			path = find_library(link, directories, library, only_static);
		} else if (*word != '-' && !d2c_word_is(given->list.at[i - 1], "-o --output") &&
			   !d2c_word_is(given->list.at[i - 1], not_input_options)) {
			path = word;
		}
		if (path && !d2c_link_take_input(link, path, false, &word, err))
			return false;
		d2c_words_add(&link->command, word);
	}
	return true;
}

bool d2c_link_collect(struct d2c_link *link, struct d2c_error *err)
{
	struct d2c_words given = link->command, directories = { 0 };
	bool ok;

	link->output = "a.out";
	link->is_relocatable = d2c_words_include(&given, "-r -i --relocatable -Ur");
	read_options(link, &directories);
	link->command = (struct d2c_words){ .failed = directories.failed };
	ok = replace_inputs(link, &given, &directories, err);
	for (size_t i = 0; ok && i < link->options->variant_count; i++) {
		const char *path = link->options->variants[i].path;

		ok = d2c_link_take_input(link, path, true, &path, err);
		d2c_words_add(&link->variants, path);
	}
	d2c_words_free(&given);
	d2c_words_free(&directories);
	return ok && (!(link->command.failed || link->variants.failed || link->scratch.failed) ||
		      d2c_fail_memory(err));
}
