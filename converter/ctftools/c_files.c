#include "converter/ctftools/c_files.h"

#include "object/contents.h"
#include "support/texts.h"
#include "support/utf8.h"

#include <ctype.h>
#include <string.h>

static void add_line(struct d2c_names *names, const char *start, const char *end)
{
	const char *comment = memchr(start, '#', (size_t)(end - start));

	if (comment)
		end = comment;
	for (const char *at = start; at < end; at++)
		if (*at == '/')
			start = at + 1;
	while (start < end && isspace((unsigned char)*start))
		start++;
	while (start < end && isspace((unsigned char)end[-1]))
		end--;
	d2c_names_add_bytes(names, start, (size_t)(end - start));
}

static bool add_lines(struct d2c_names *names, const char *text, const char *end,
		      struct d2c_error *err)
{
	if (memchr(text, 0, (size_t)(end - text)))
		return d2c_fail(err,
				"not a list of file names: it holds NUL bytes; save it as UTF-8");
	if (end - text >= 3 && memcmp(text, D2C_UTF8_BOM, 3) == 0)
		text += 3;
	for (const char *at = text; at < end; at++) {
		if (*at == '\n' || *at == '\r') {
			add_line(names, text, at);
			text = at + 1;
		}
	}
	add_line(names, text, end);
	return !names->failed || d2c_fail_memory(err);
}

bool d2c_read_excused_sources(struct d2c_excused_sources *excused, const char *path,
			      struct d2c_error *err)
{
	struct d2c_contents list = { 0 };
	bool ok = d2c_contents_read(path, &list, err);
	const char *text = (const char *)list.bytes.data;

	if (ok && list.bytes.size)
		ok = add_lines(&excused->base_names, text, text + list.bytes.size, err);
	d2c_contents_free(&list);
	return ok;
}

bool d2c_is_bitcode_file(const char *path)
{
	struct d2c_contents file = { 0 };
	struct d2c_error ignored;
	bool is_bitcode = d2c_contents_read(path, &file, &ignored) && file.bytes.size >= 4 &&
			  memcmp(file.bytes.data, "BC\xc0\xde", 4) == 0;

	d2c_contents_free(&file);
	return is_bitcode;
}

/* The base name of the C file that the symbol names, or NULL. */
static const char *c_source_at(const struct d2c_symtab *table, uint32_t index)
{
	struct d2c_symbol symbol = d2c_symtab_get(table, index);
	const char *extension = symbol.type == STT_FILE ? strrchr(symbol.name, '.') : NULL;

	return extension && strcmp(extension, ".c") == 0 ? d2c_base_name(symbol.name) : NULL;
}

bool d2c_has_c_source(const struct d2c_symtab *table)
{
	for (uint32_t index = 1; index < table->count; index++)
		if (c_source_at(table, index))
			return true;
	return false;
}

/* The compiler links these into every program, and they come without DWARF. */
static bool is_start_file(const char *name)
{
	static const char *const names[] = {
		"crtstuff.c", "crtbegin.c", "crtend.c",	  "crt1.c",	"crt1_c.c",
		"Scrt1.c",    "rcrt1.c",    "abi-note.c", "elf-init.c", "static-reloc.c",
	};

	for (size_t i = 0; i < D2C_COUNT_OF(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

const char *d2c_find_undescribed_source(const struct d2c_symtab *table,
					const struct d2c_names *described,
					const struct d2c_excused_sources *excused)
{
	for (uint32_t index = 1; !excused->all && index < table->count; index++) {
		const char *name = c_source_at(table, index);

		if (name && !is_start_file(name) &&
		    !d2c_names_find(&excused->base_names, name, strlen(name)) &&
		    !(described && d2c_names_find(described, name, strlen(name))))
			return name;
	}
	return NULL;
}
