#include "abi/symmeta/link/inputs.h"

#include "abi/symmeta/link/printf_calls.h"
#include "abi/symmeta/rules.h"
#include "object/contents.h"
#include "support/texts.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where a file comes from. */
enum source {
	PROGRAM,
	C_LIBRARY,
	VARIANT,
};

struct d2c_section d2c_subject_section(const struct d2c_subject *subject)
{
	if (!subject->allocate)
		return *subject->symbol.section;
	return (struct d2c_section){ .type = SHT_NOBITS,
				     .flags = SHF_ALLOC | SHF_WRITE,
				     .size = subject->symbol.size,
				     .alignment = subject->symbol.value };
}

/* A buffer for memory of its own may not fit where the linker would put it, so it is cut down. */
uint64_t d2c_subject_survey_size(const struct d2c_subject *subject)
{
	struct d2c_section section = d2c_subject_section(subject);

	return section.type == SHT_NOBITS ? D2C_MIN(section.size, 1) : section.size;
}

static bool is_set(const struct d2c_meta_table *table, uint32_t symbol, uint32_t kind)
{
	const struct d2c_meta_entry *entry = d2c_meta_find(table, symbol, kind);

	return entry && entry->value == 1;
}

/* Of common symbols of one name, the first that asks for anything becomes the definition. */
static bool read_requests(struct d2c_link *link, struct d2c_subject *subject, struct d2c_error *err)
{
	const struct d2c_meta_entry *location =
		d2c_meta_find(subject->table, subject->index, D2C_SMT_LOCATION);
	const struct d2c_symbol *symbol = &subject->symbol;

	subject->retain = is_set(subject->table, subject->index, D2C_SMT_RETAIN);
	subject->noinit = is_set(subject->table, subject->index, D2C_SMT_NOINIT);
	subject->locate = location;
	if (location)
		subject->address =
			d2c_meta_first_byte(subject->table->object, symbol, location->value);
	if (!subject->retain && !subject->noinit && !subject->locate)
		return true;
	if (symbol->raw_section == SHN_COMMON) {
		uint32_t known = d2c_names_end(&link->allocated);

		subject->allocate = d2c_names_add(&link->allocated, symbol->name) >= known;
		return !link->allocated.failed || d2c_fail_memory(err);
	}
	if (!symbol->section || !(symbol->section->flags & SHF_ALLOC))
		return d2c_fail(err,
				"'%s' cannot be retained or placed from here; put its entries in "
				"the object whose code or data it is",
				symbol->name);
	return !subject->noinit || (symbol->section->flags & SHF_WRITE) ||
	       d2c_fail(err, "'%s' has SMT_NOINIT, but is read-only", symbol->name);
}

static bool add_subject(struct d2c_link *link, struct d2c_member_entries *member, uint32_t index,
			const char *file, bool is_optional, struct d2c_error *err)
{
	struct d2c_subject subject = { &member->table, file, index,
				       .symbol = d2c_symtab_get(&member->table.symbols, index) };
	const struct d2c_symbol *symbol = &subject.symbol;

	if (!*symbol->name || symbol->type == STT_FILE || symbol->type == STT_SECTION)
		return d2c_fail(err, "symbol %u stands for a file or section, so no link keeps it",
				index);
	subject.is_optional = is_optional || symbol->binding == STB_WEAK ||
			      (symbol->section && (symbol->section->flags & SHF_GROUP));
	if (!link->is_relocatable && !read_requests(link, &subject, err))
		return false;
	return (D2C_PUSH(&link->subjects, subject) &&
		d2c_map_set(&member->subjects, index, (uint32_t)link->subjects.count)) ||
	       d2c_fail_memory(err);
}

static bool finds_printf(const struct d2c_link *link, enum source source)
{
	return link->options->find_printf && source == PROGRAM;
}

/* TI's entries with a text are on callees, and say less than the relocations do. */
static bool convert_ti_table(const struct d2c_link *link, struct d2c_meta_table *table,
			     struct d2c_error *err)
{
	struct d2c_meta_table own;
	bool ok = d2c_meta_init(table->object, &own, err);

	for (size_t i = 0; ok && i < table->entries.count; i++)
		ok = table->entries.at[i].text || d2c_meta_add(&own, table->entries.at[i], err);
	d2c_meta_free(table);
	*table = own;
	return ok && (!link->options->variant_count || d2c_find_printf_calls(table, err));
}

static bool read_member(struct d2c_link *link, const struct d2c_object *object,
			struct d2c_member_entries *member, enum source source,
			struct d2c_error *err)
{
	const char *file = object->member ? d2c_scratch_text(&link->scratch, "%s(%s)", object->path,
							     object->member)
					  : object->path;
	bool ok = d2c_meta_read_sound(object, &member->table, err) &&
		  d2c_meta_validate(&member->table, err) &&
		  (member->table.form != D2C_META_TI ||
		   convert_ti_table(link, &member->table, err)) &&
		  (!finds_printf(link, source) || d2c_find_printf_calls(&member->table, err));

	member->first_subject = (uint32_t)link->subjects.count;
	for (size_t i = 0; ok && i < member->table.entries.count; i++) {
		uint32_t symbol = member->table.entries.at[i].symbol;

		ok = d2c_map_get(&member->subjects, symbol) ||
		     add_subject(link, member, symbol, file, source == VARIANT || object->member,
				 err);
	}
	member->end_subject = (uint32_t)link->subjects.count;
	return ok || d2c_fail_within(err, "%s", file);
}

static bool may_have_entries(const struct d2c_link *link, const struct d2c_object *object,
			     enum source source)
{
	return object->type == ET_REL &&
	       (d2c_meta_is_present(object) ||
		(finds_printf(link, source) &&
		 memmem(object->image.data, object->image.size, "printf", strlen("printf"))));
}

/* Takes over the file. The copy keeps its name, which the patterns of a linker script match. */
static bool add_input(struct d2c_link *link, const char *path, struct d2c_file *file,
		      size_t member_count, enum source source, struct d2c_error *err)
{
	const char *directory = d2c_scratch_text(&link->scratch, "%s/%zu", link->scratch.directory,
						 link->inputs.count);
	const char *copy =
		d2c_scratch_text(&link->scratch, "%s/%s", directory, d2c_base_name(path));
	struct d2c_link_input *input;

	if (!D2C_PUSH(&link->inputs, (struct d2c_link_input){ path, copy, .file = file })) {
		d2c_file_close(file);
		return d2c_fail_memory(err);
	}
	input = &link->inputs.at[link->inputs.count - 1];
	input->members = calloc(member_count, sizeof(*input->members));
	if (!input->members)
		return d2c_fail_memory(err);
	if (mkdir(directory, S_IRWXU) != 0)
		return d2c_fail_errno(err, "cannot make %s", directory);
	for (size_t i = 0; i < d2c_file_image_count(file); i++) {
		struct d2c_member_entries *member = &input->members[input->member_count];

		if (!may_have_entries(link, d2c_file_image(file, i), source))
			continue;
		input->member_count++;
		member->image = i;
		if (!read_member(link, d2c_file_image(file, i), member, source, err))
			return false;
	}
	return true;
}

/* False too for a file that cannot be read. */
static bool mentions(const char *path, const char *text)
{
	struct d2c_contents contents;
	struct d2c_error ignored;
	struct stat status;
	bool found;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size ||
	    !d2c_contents_read(path, &contents, &ignored))
		return false;
	found = memmem(contents.bytes.data, contents.bytes.size, text, strlen(text));
	d2c_contents_free(&contents);
	return found;
}

/*
 * If the file has entries, it joins the inputs and *word becomes the path of its copy.
 * What cannot hold any, or cannot be read at all, is the linker's business.
 */
static bool take_input(struct d2c_link *link, const char *path, enum source source,
		       const char **word, struct d2c_error *err)
{
	struct d2c_file_options options = { .read_only = true };
	struct d2c_file *file;
	size_t members = 0;

	for (size_t i = 0; i < link->inputs.count; i++) {
		if (strcmp(link->inputs.at[i].path, path) == 0) {
			*word = link->inputs.at[i].copy;
			return true;
		}
	}
	if (!mentions(path, "_meta") && !(finds_printf(link, source) && mentions(path, "printf")))
		return true;
	if (!d2c_file_open(path, &options, &file, err))
		return !(mentions(path, D2C_META_TABLE) && mentions(path, ELFMAG)) ||
		       d2c_fail_within(err, "%s", path);
	for (size_t i = 0; i < d2c_file_image_count(file); i++)
		members += may_have_entries(link, d2c_file_image(file, i), source);
	if (!members) {
		d2c_file_close(file);
		return true;
	}
	if (!add_input(link, path, file, members, source, err))
		return false;
	*word = link->inputs.at[link->inputs.count - 1].copy;
	return true;
}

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

	return path && (mentions(path, "INSERT AFTER") || mentions(path, "INSERT BEFORE"));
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
		if (path && !take_input(link, path,
					d2c_word_is(word, D2C_C_LIBRARIES) ? C_LIBRARY : PROGRAM,
					&word, err))
			return false;
		d2c_words_add(&link->command, word);
	}
	return true;
}

bool d2c_link_read_inputs(struct d2c_link *link, struct d2c_error *err)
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

		ok = take_input(link, path, VARIANT, &path, err);
		d2c_words_add(&link->variants, path);
	}
	d2c_words_free(&given);
	d2c_words_free(&directories);
	return ok && (!(link->command.failed || link->variants.failed || link->scratch.failed) ||
		      d2c_fail_memory(err));
}

void d2c_link_free_inputs(struct d2c_link *link)
{
	for (size_t i = 0; i < link->inputs.count; i++) {
		struct d2c_link_input *input = &link->inputs.at[i];

		for (size_t k = 0; k < input->member_count; k++) {
			d2c_meta_free(&input->members[k].table);
			d2c_map_free(&input->members[k].subjects);
		}
		free(input->members);
		d2c_file_close(input->file);
	}
	free(link->inputs.at);
	free(link->subjects.at);
	d2c_words_free(&link->variants);
}
