/* Reading the objects and archives of a link: which have entries, and what those ask for. */
#include "abi/symmeta/link_state.h"
#include "abi/symmeta/rules.h"
#include "object/contents.h"
#include "support/texts.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool is_set(const struct d2c_meta_table *table, uint32_t symbol, uint32_t kind)
{
	const struct d2c_meta_entry *entry = d2c_meta_find(table, symbol, kind);

	return entry && entry->value == 1;
}

/* Of common symbols of one name, the first that asks for anything becomes the definition. */
static bool read_wishes(struct d2c_link *link, struct d2c_subject *subject, struct d2c_error *err)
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
	if (!link->is_relocatable && !read_wishes(link, &subject, err))
		return false;
	return (D2C_PUSH(&link->subjects, subject) &&
		d2c_map_set(&member->subjects, index, (uint32_t)link->subjects.count)) ||
	       d2c_fail_memory(err);
}

static bool read_member(struct d2c_link *link, const struct d2c_object *object,
			struct d2c_member_entries *member, bool is_optional, struct d2c_error *err)
{
	const char *file = object->member ? d2c_scratch_text(&link->scratch, "%s(%s)", object->path,
							     object->member)
					  : object->path;
	bool ok = d2c_meta_read_sound(object, &member->table, err) &&
		  d2c_meta_insist(&member->table, err);

	member->first_subject = (uint32_t)link->subjects.count;
	for (size_t i = 0; ok && i < member->table.entries.count; i++) {
		uint32_t symbol = member->table.entries.at[i].symbol;

		ok = d2c_map_get(&member->subjects, symbol) ||
		     add_subject(link, member, symbol, file, is_optional || object->member, err);
	}
	member->end_subject = (uint32_t)link->subjects.count;
	return ok || d2c_fail_within(err, "%s", file);
}

static bool has_entries(const struct d2c_object *object)
{
	return object->type == ET_REL && d2c_meta_is_present(object);
}

/* Takes over the file. The copy keeps its name, which the patterns of a linker script match. */
static bool add_input(struct d2c_link *link, const char *path, struct d2c_file *file,
		      size_t member_count, bool is_optional, struct d2c_error *err)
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

		if (!has_entries(d2c_file_image(file, i)))
			continue;
		input->member_count++;
		member->image = i;
		if (!read_member(link, d2c_file_image(file, i), member, is_optional, err))
			return false;
	}
	return true;
}

bool d2c_file_mentions(const char *path, const char *text)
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

bool d2c_link_take_input(struct d2c_link *link, const char *path, bool is_optional,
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
	if (!d2c_file_mentions(path, "_meta"))
		return true;
	if (!d2c_file_open(path, &options, &file, err))
		return !(d2c_file_mentions(path, D2C_META_TABLE) &&
			 d2c_file_mentions(path, ELFMAG)) ||
		       d2c_fail_within(err, "%s", path);
	for (size_t i = 0; i < d2c_file_image_count(file); i++)
		members += has_entries(d2c_file_image(file, i));
	if (!members) {
		d2c_file_close(file);
		return true;
	}
	if (!add_input(link, path, file, members, is_optional, err))
		return false;
	*word = link->inputs.at[link->inputs.count - 1].copy;
	return true;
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
