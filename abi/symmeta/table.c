/*
 * A table in memory, and its stored forms: .symtab_meta with .strtab_meta, and the staging section.
 *
 * The specification gave .symtab_meta the type that has since become SHT_RELR, so the section is
 * known by its name. sh_info has 32 bits in both classes, and is packed as for ELF32 in both.
 */
#include "abi/symmeta/table.h"

#include "abi/symmeta/specifiers.h"
#include "support/buffer.h"
#include "support/cursor.h"
#include "support/number.h"

#include <inttypes.h>
#include <sha1.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum {
	SECTION_TYPE = 19,
	VERSION_BITS = 8,
	FIRST_HASHED_VERSION = 2,
	MOST_ELF32_SYMBOLS = 1 << 24,
};

static const char *const kind_names[] = { "SMT_NONE", "SMT_RETAIN", "SMT_LOCATION", "SMT_NOINIT",
					  "SMT_PRINTF_FMT" };

const char *d2c_meta_kind_name(uint32_t kind, char room[static 16])
{
	if (kind < D2C_COUNT_OF(kind_names))
		return kind_names[kind];
	snprintf(room, 16, "%#" PRIx32, kind);
	return room;
}

bool d2c_meta_parse_kind(const char *text, uint32_t *kind, struct d2c_error *err)
{
	uint64_t number;

	for (*kind = D2C_SMT_RETAIN; *kind < D2C_COUNT_OF(kind_names); ++*kind)
		if (strcasecmp(text, kind_names[*kind]) == 0 ||
		    strcasecmp(text, kind_names[*kind] + strlen("SMT_")) == 0)
			return true;
	if (!d2c_is_number(text, D2C_SMT_HIUSER, &number) || number < D2C_SMT_LOPROC)
		return d2c_fail(
			err,
			"the kind '%s' is none of SMT_RETAIN, SMT_LOCATION, SMT_NOINIT, "
			"SMT_PRINTF_FMT, 0xc0 to 0xdf (processor) and 0xe0 to 0xff (vendor)",
			text);
	*kind = (uint32_t)number;
	return true;
}

bool d2c_meta_init(const struct d2c_object *object, struct d2c_meta_table *table,
		   struct d2c_error *err)
{
	*table = (struct d2c_meta_table){ .object = object };
	d2c_names_init(&table->names, NULL);
	return d2c_symtab_open(object, d2c_object_section_of_type(object, SHT_SYMTAB),
			       &table->symbols, err);
}

void d2c_meta_free(struct d2c_meta_table *table)
{
	free(table->entries.at);
	free(table->by_name.at);
	d2c_map_free(&table->positions);
	d2c_names_free(&table->names);
	d2c_arena_free(&table->texts);
}

static bool index_names(struct d2c_meta_table *table)
{
	for (uint32_t i = 1; i < table->symbols.count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(&table->symbols, i);
		uint32_t rank = symbol.raw_section == SHN_UNDEF ? 1
				: symbol.binding == STB_LOCAL	? 2
								: 3;

		if (symbol.type == STT_FILE || symbol.type == STT_SECTION)
			continue;

		d2c_name name = d2c_names_add(&table->names, symbol.name);

		if (table->names.failed || !D2C_EXTEND(&table->by_name, (size_t)name + 1))
			return false;
		if (rank > table->by_name.at[name].rank)
			table->by_name.at[name] = (struct d2c_meta_name){ i, rank, 0 };
		else if (rank == table->by_name.at[name].rank)
			table->by_name.at[name].rivals++;
	}
	return true;
}

bool d2c_meta_find_symbol(struct d2c_meta_table *table, const char *name, uint32_t *symbol,
			  struct d2c_error *err)
{
	if (!table->by_name.count && !index_names(table))
		return d2c_fail_memory(err);

	d2c_name id = d2c_names_find(&table->names, name, strlen(name));

	*symbol = id ? table->by_name.at[id].symbol : 0;
	if (id && table->by_name.at[id].rivals)
		return d2c_fail(err,
				"%" PRIu32 " symbols are called '%s'; name one by its index in "
				".symtab, which for the first is %" PRIu32,
				table->by_name.at[id].rivals + 1, name, *symbol);
	return true;
}

static uint64_t key_of(uint32_t symbol, uint32_t kind)
{
	return (uint64_t)symbol << 32 | kind;
}

struct d2c_meta_entry *d2c_meta_find(const struct d2c_meta_table *table, uint32_t symbol,
				     uint32_t kind)
{
	uint32_t position = d2c_map_get(&table->positions, key_of(symbol, kind));

	return position ? &table->entries.at[position - 1] : NULL;
}

static bool append(struct d2c_meta_table *table, struct d2c_meta_entry entry, struct d2c_error *err)
{
	uint32_t *position = d2c_map_slot(&table->positions, key_of(entry.symbol, entry.kind));

	if (!position || !D2C_PUSH(&table->entries, entry))
		return d2c_fail_memory(err);
	if (!*position)
		*position = (uint32_t)table->entries.count;
	return true;
}

/* Replaces *list with a list that also has the format's specifiers. */
static bool unite(struct d2c_meta_table *table, const char **list, const char *format,
		  struct d2c_error *err)
{
	struct d2c_buffer united = { 0 };
	bool ok =
		d2c_specifiers_add(&united, *list, err) && d2c_specifiers_add(&united, format, err);
	const char *copy =
		ok ? d2c_arena_copy_text(&table->texts, (const char *)united.data, united.size)
		   : NULL;

	d2c_buffer_free(&united);
	if (copy)
		*list = copy;
	return copy || (ok && d2c_fail_memory(err));
}

bool d2c_meta_add(struct d2c_meta_table *table, struct d2c_meta_entry entry, struct d2c_error *err)
{
	struct d2c_meta_entry *old = d2c_meta_find(table, entry.symbol, entry.kind);
	const char *name = d2c_symtab_get(&table->symbols, entry.symbol).name;
	const char *format = entry.text;
	char room[16];

	if (entry.kind == D2C_SMT_PRINTF_FMT) {
		entry.text = "";
		if (!unite(table, old ? &old->text : &entry.text, format, err))
			return d2c_fail_within(err, "SMT_PRINTF_FMT of '%s'", name);
	} else if (old && old->value != entry.value) {
		return d2c_fail(
			err, "'%s' has %s 0x%" PRIx64 " already, and cannot have 0x%" PRIx64 " too",
			name, d2c_meta_kind_name(entry.kind, room), old->value, entry.value);
	} else if (!table->object->is_64_bit && entry.value > UINT32_MAX) {
		return d2c_fail(err, "the value 0x%" PRIx64 " for '%s' does not fit in ELF32",
				entry.value, name);
	}
	return old || append(table, entry, err);
}

/* How many low bits of smi_info hold the kind. */
static unsigned kind_bits(const struct d2c_meta_table *table)
{
	return table->object->is_64_bit ? 32 : 8;
}

static void hash_symbols(const struct d2c_meta_table *table, uint8_t hash[SHA1_DIGEST_LENGTH])
{
	struct d2c_bytes bytes = d2c_section_stored_bytes(table->object, table->symbols.section);
	SHA1_CTX context;

	SHA1Init(&context);
	SHA1Update(&context, bytes.data, bytes.size);
	SHA1Final(hash, &context);
}

/* Gives each text its offset. */
static void put_strings(struct d2c_meta_table *table, struct d2c_buffer *strings)
{
	d2c_put_zeros(strings, 1);
	for (size_t i = 0; i < table->entries.count; i++) {
		struct d2c_meta_entry *entry = &table->entries.at[i];

		if (!entry->text)
			continue;
		entry->value = strings->size;
		d2c_put_bytes(strings, entry->text, strlen(entry->text) + 1);
	}
}

static const struct d2c_section *staging_section(const struct d2c_object *object)
{
	const struct d2c_section *section = d2c_object_section(object, D2C_META_STAGING);

	return section && section->size ? section : NULL;
}

bool d2c_meta_is_present(const struct d2c_object *object)
{
	return d2c_object_section(object, D2C_META_TABLE) || staging_section(object);
}

/* False if the contents cannot be made sense of. */
static bool check_header(struct d2c_meta_table *table, const struct d2c_section *section,
			 struct d2c_findings *findings)
{
	const struct d2c_object *object = table->object;
	unsigned version = section->info & ((1U << VERSION_BITS) - 1);

	for (uint32_t i = section->index + 1; i < object->section_count; i++)
		if (strcmp(object->sections[i].name, D2C_META_TABLE) == 0)
			d2c_findings_add(findings, "one-table",
					 "section %" PRIu32 " is a second " D2C_META_TABLE, i);
	if (section->type != SECTION_TYPE || section->flags)
		d2c_findings_add(findings, "section",
				 D2C_META_TABLE " has type %" PRIu32 " and flags 0x%" PRIx64
						", not type %d and no flags",
				 section->type, section->flags, SECTION_TYPE);
	if (!table->symbols.section || section->link != table->symbols.section->index)
		d2c_findings_add(findings, "link",
				 "the sh_link of " D2C_META_TABLE " is not the index of a .symtab; "
				 "a tool such as strip has rewritten the file");
	if (version < 1 || version > D2C_META_NEWEST_VERSION) {
		d2c_findings_add(findings, "version", D2C_META_TABLE " has version %u, not 1 or 2",
				 version);
		return false;
	}
	table->version = version;
	return table->symbols.section;
}

static const char *read_text(const struct d2c_meta_table *table, const struct d2c_section *section,
			     size_t index, uint64_t offset, struct d2c_findings *findings)
{
	const struct d2c_section *strings =
		d2c_object_section_at(table->object, section->info >> VERSION_BITS);
	const char *text = NULL;

	if (!strings || strings->type != SHT_STRTAB || strcmp(strings->name, D2C_META_STRINGS) != 0)
		d2c_findings_add(
			findings, "strings",
			"entry %zu has a string, but sh_info leads to no " D2C_META_STRINGS, index);
	else if (!(text = d2c_string_at(d2c_section_stored_bytes(table->object, strings), offset)))
		d2c_findings_add(findings, "strings",
				 "entry %zu: " D2C_META_STRINGS " has no string at 0x%" PRIx64,
				 index, offset);
	return text ? text : "";
}

static bool read_table(struct d2c_meta_table *table, const struct d2c_section *section,
		       struct d2c_findings *findings, struct d2c_error *err)
{
	struct d2c_cursor in = d2c_cursor_at(d2c_section_stored_bytes(table->object, section), 0,
					     table->object->big_endian);
	size_t word = d2c_object_word_size(table->object);

	if (table->version >= FIRST_HASHED_VERSION) {
		const uint8_t *stored = d2c_take(&in, SHA1_DIGEST_LENGTH);
		uint8_t actual[SHA1_DIGEST_LENGTH];

		hash_symbols(table, actual);
		if (stored && memcmp(stored, actual, sizeof(actual)) != 0)
			d2c_findings_add(findings, "hash",
					 ".symtab has changed since " D2C_META_TABLE
					 " was written: its SHA-1 differs");
	}
	if (in.overrun || d2c_cursor_left(&in) % (2 * word))
		d2c_findings_add(findings, "size",
				 D2C_META_TABLE " of %" PRIu64 " bytes does not end with an entry",
				 section->size);
	for (size_t index = 0; d2c_cursor_left(&in) >= 2 * word; index++) {
		uint64_t info = d2c_take_uint(&in, word);
		struct d2c_meta_entry entry = {
			.symbol = (uint32_t)(info >> kind_bits(table)),
			.kind = (uint32_t)(info & ((UINT64_C(1) << kind_bits(table)) - 1)),
			.value = d2c_take_uint(&in, word),
		};

		if (entry.kind == D2C_SMT_PRINTF_FMT)
			entry.text = read_text(table, section, index, entry.value, findings);
		if (!entry.symbol || entry.symbol >= table->symbols.count)
			d2c_findings_add(findings, "symbol",
					 "entry %zu is for symbol %" PRIu32
					 ", which does not exist",
					 index, entry.symbol);
		else if (!append(table, entry, err))
			return false;
	}
	return true;
}

static bool read_directive(struct d2c_meta_table *table, struct d2c_cursor *in,
			   struct d2c_error *err)
{
	const char *name = d2c_take_string(in), *kind = d2c_take_string(in);
	struct d2c_meta_entry entry = { .value = d2c_take_uint(in, 8) };
	const char *format = d2c_take_string(in);

	if (in->overrun)
		return d2c_fail(err, "the last record is cut short");
	if (!d2c_meta_parse_kind(kind, &entry.kind, err) ||
	    !d2c_meta_find_symbol(table, name, &entry.symbol, err))
		return false;
	if (!entry.symbol)
		return d2c_fail(err,
				"the file has no symbol '%s'; a static one needs "
				"__attribute__((used)), and -flto hides all",
				name);
	if (entry.kind == D2C_SMT_PRINTF_FMT)
		entry.text = format;
	return d2c_meta_add(table, entry, err);
}

static bool read_staged(struct d2c_meta_table *table, const struct d2c_section *section,
			struct d2c_findings *findings)
{
	struct d2c_cursor in = d2c_cursor_at(d2c_section_stored_bytes(table->object, section), 0,
					     table->object->big_endian);
	struct d2c_buffer strings = { 0 };
	struct d2c_error fault;
	bool ok;

	if (table->object->type != ET_REL) {
		d2c_findings_add(findings, "directive",
				 "the file holds " D2C_META_STAGING
				 " directives that had no effect; "
				 "link it with 'dwarf2ctf symmeta link'");
		return true;
	}
	while (d2c_cursor_left(&in))
		if (!read_directive(table, &in, &fault))
			d2c_findings_add(findings, "directive", D2C_META_STAGING ": %s",
					 fault.text);
	/* Only for the offsets, which are the values that the entries will have once written. */
	put_strings(table, &strings);
	ok = !strings.failed;
	d2c_buffer_free(&strings);
	return ok;
}

bool d2c_meta_read(const struct d2c_object *object, struct d2c_meta_table *table,
		   struct d2c_findings *findings, struct d2c_error *err)
{
	const struct d2c_section *section = d2c_object_section(object, D2C_META_TABLE);
	const struct d2c_section *staged = staging_section(object);

	if (!d2c_meta_init(object, table, err))
		return false;
	if (section && check_header(table, section, findings) &&
	    !read_table(table, section, findings, err))
		return false;
	if (staged && !read_staged(table, staged, findings))
		return d2c_fail_memory(err);
	return d2c_findings_ok(findings, err);
}

bool d2c_meta_read_sound(const struct d2c_object *object, struct d2c_meta_table *table,
			 struct d2c_error *err)
{
	struct d2c_findings findings = { 0 };
	bool ok = d2c_meta_read(object, table, &findings, err) && d2c_findings_none(&findings, err);

	d2c_findings_free(&findings);
	return ok;
}

static bool put_entries(const struct d2c_meta_table *table, unsigned version,
			struct d2c_buffer *out, struct d2c_error *err)
{
	if (version >= FIRST_HASHED_VERSION) {
		uint8_t hash[SHA1_DIGEST_LENGTH];

		hash_symbols(table, hash);
		d2c_put_bytes(out, hash, sizeof(hash));
	}
	for (size_t i = 0; i < table->entries.count; i++) {
		const struct d2c_meta_entry *entry = &table->entries.at[i];

		if (!table->object->is_64_bit && entry->symbol >= MOST_ELF32_SYMBOLS)
			return d2c_fail(err, "ELF32 has no room for symbol index %" PRIu32,
					entry->symbol);
		d2c_put_uint(out, d2c_object_word_size(table->object),
			     (uint64_t)entry->symbol << kind_bits(table) | entry->kind);
		d2c_put_uint(out, d2c_object_word_size(table->object), entry->value);
	}
	return !out->failed || d2c_fail_memory(err);
}

/* No section is removed here: that would renumber those in .symtab, and so spoil the hash. */
static bool write_sections(struct d2c_meta_table *table, struct d2c_file *file, size_t image,
			   struct d2c_error *err)
{
	unsigned version = table->version ? table->version : D2C_META_NEWEST_VERSION;
	struct d2c_buffer strings = { 0 }, entries = { .big_endian = table->object->big_endian };
	uint32_t strings_index = 0;
	bool ok;

	put_strings(table, &strings);
	ok = (!strings.failed || d2c_fail_memory(err)) &&
	     put_entries(table, version, &entries, err);
	if (ok && (strings.size > 1 || d2c_object_section(table->object, D2C_META_STRINGS))) {
		struct d2c_new_section section = { D2C_META_STRINGS, SHT_STRTAB, .alignment = 1,
						   .contents = d2c_buffer_bytes(&strings) };

		ok = d2c_edits_put(d2c_file_edits(file, image), &section, &strings_index, err);
	}

	/* BFD takes the section for SHT_RELR, and refuses the file at any other entry size. */
	struct d2c_new_section section = {
		.name = D2C_META_TABLE,
		.type = SECTION_TYPE,
		.link = table->symbols.section->index,
		.info = strings_index << VERSION_BITS | version,
		.alignment = 4,
		.entry_size = d2c_object_word_size(table->object),
		.contents = d2c_buffer_bytes(&entries),
	};

	ok = ok && d2c_edits_put(d2c_file_edits(file, image), &section, NULL, err);
	d2c_buffer_free(&strings);
	d2c_buffer_free(&entries);
	return ok;
}

bool d2c_meta_write(struct d2c_meta_table *table, struct d2c_file *file, size_t image,
		    struct d2c_error *err)
{
	static const struct d2c_new_section emptied = { D2C_META_STAGING, SHT_PROGBITS,
							.alignment = 1 };

	if (staging_section(table->object) &&
	    !d2c_edits_put(d2c_file_edits(file, image), &emptied, NULL, err))
		return false;
	if (table->entries.count)
		return write_sections(table, file, image, err);
	return d2c_edits_remove(d2c_file_edits(file, image), D2C_META_TABLE, err) &&
	       d2c_edits_remove(d2c_file_edits(file, image), D2C_META_STRINGS, err);
}
