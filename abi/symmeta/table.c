/*
 * A table in memory, and its stored forms: .symtab_meta with .strtab_meta, the same entries by
 * name, and what the installed header leaves in an object.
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
	MSP430_SECTION_TYPE = 0x6ffffff8,
	TI_SECTION_TYPES = 0x6fff4c00, /* the low byte varies by release */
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
	const char *bare = strncasecmp(text, "SMT_", 4) == 0 || strncasecmp(text, "SMK_", 4) == 0
				   ? text + 4
				   : text;
	uint64_t number;

	for (*kind = D2C_SMT_RETAIN; *kind < D2C_COUNT_OF(kind_names); ++*kind)
		if (strcasecmp(bare, kind_names[*kind] + strlen("SMT_")) == 0)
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

const char *d2c_meta_ordinary_prefix(const struct d2c_section *section)
{
	if (!d2c_section_has_prefix(section, D2C_META_LOCATION))
		return NULL;
	if (section->flags & SHF_EXECINSTR)
		return ".text";
	return section->flags & SHF_WRITE ? ".data" : ".rodata";
}

static bool has_directives(const struct d2c_object *object)
{
	for (uint32_t i = 1; i < object->section_count; i++)
		if (d2c_section_has_prefix(&object->sections[i], D2C_META_LOCATION))
			return true;
	return staging_section(object);
}

bool d2c_meta_is_present(const struct d2c_object *object)
{
	return d2c_object_section(object, D2C_META_TABLE) || has_directives(object);
}

static enum d2c_meta_form form_of(const struct d2c_section *section)
{
	if (section->type == MSP430_SECTION_TYPE)
		return D2C_META_MSP430;
	return section->type >> 8 == TI_SECTION_TYPES >> 8 ? D2C_META_TI : D2C_META_PROPOSAL;
}

static bool has_hash(enum d2c_meta_form form, unsigned version)
{
	return form == D2C_META_MSP430 || version >= FIRST_HASHED_VERSION;
}

/* False if the contents cannot be made sense of. */
static bool read_header(struct d2c_meta_table *table, const struct d2c_section *section,
			struct d2c_cursor *in, struct d2c_findings *findings)
{
	const struct d2c_object *object = table->object;
	enum d2c_meta_form form = table->form = form_of(section);
	unsigned version = form ? d2c_take8(in) : section->info & ((1U << VERSION_BITS) - 1);

	for (uint32_t i = section->index + 1; i < object->section_count; i++)
		if (strcmp(object->sections[i].name, D2C_META_TABLE) == 0)
			d2c_findings_add(findings, "one-table",
					 "section %" PRIu32 " is a second " D2C_META_TABLE, i);
	if ((!form && section->type != SECTION_TYPE) || section->flags)
		d2c_findings_add(findings, "section",
				 D2C_META_TABLE " has type %" PRIu32 " and flags 0x%" PRIx64
						", not type %d and no flags",
				 section->type, section->flags, SECTION_TYPE);
	if (!table->symbols.section ||
	    (form != D2C_META_MSP430 && section->link != table->symbols.section->index))
		d2c_findings_add(findings, "link",
				 "the sh_link of " D2C_META_TABLE " is not the index of a .symtab; "
				 "a tool such as strip has rewritten the file");
	if (version < 1 || version > (form == D2C_META_TI ? 1 : D2C_META_NEWEST_VERSION)) {
		d2c_findings_add(findings, "version", D2C_META_TABLE " has version %u, not %s",
				 version, form == D2C_META_TI ? "1" : "1 or 2");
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

static bool add_stored(struct d2c_meta_table *table, size_t index, struct d2c_meta_entry entry,
		       struct d2c_findings *findings, struct d2c_error *err)
{
	if (entry.symbol && entry.symbol < table->symbols.count)
		return append(table, entry, err);
	d2c_findings_add(findings, "symbol",
			 "entry %zu is for symbol %" PRIu32 ", which does not exist", index,
			 entry.symbol);
	return true;
}

/* A kind, a string or a number, and a symbol. With no lengths, an unknown kind ends the reading. */
static bool read_ti_entries(struct d2c_meta_table *table, struct d2c_cursor *in,
			    struct d2c_findings *findings, struct d2c_error *err)
{
	for (size_t index = 0; d2c_cursor_left(in); index++) {
		struct d2c_meta_entry entry = { .kind = d2c_take8(in) };

		if (entry.kind == D2C_SMT_NONE || entry.kind > D2C_TI_FORWARD) {
			d2c_findings_add(findings, "kind",
					 "entry %zu has TI's kind %" PRIu32
					 ", whose length is not known; the rest is not read",
					 index, entry.kind);
			break;
		}
		if (entry.kind >= D2C_SMT_PRINTF_FMT)
			entry.text = d2c_take_string(in);
		else
			entry.value = d2c_take_uleb128(in);

		uint64_t symbol = d2c_take_uleb128(in);

		entry.symbol = (uint32_t)D2C_MIN(symbol, UINT32_MAX);
		if (!in->overrun && !add_stored(table, index, entry, findings, err))
			return false;
	}
	return true;
}

static bool read_entries(struct d2c_meta_table *table, const struct d2c_section *section,
			 struct d2c_cursor *in, struct d2c_findings *findings,
			 struct d2c_error *err)
{
	size_t word = d2c_object_word_size(table->object);

	if (has_hash(table->form, table->version)) {
		const uint8_t *stored = d2c_take(in, SHA1_DIGEST_LENGTH);
		uint8_t actual[SHA1_DIGEST_LENGTH];

		hash_symbols(table, actual);
		if (stored && memcmp(stored, actual, sizeof(actual)) != 0)
			d2c_findings_add(findings, "hash",
					 ".symtab has changed since " D2C_META_TABLE
					 " was written: its SHA-1 differs");
	}
	for (size_t index = 0; d2c_cursor_left(in); index++) {
		uint64_t info = d2c_take_uint(in, word);
		struct d2c_meta_entry entry = {
			.symbol = (uint32_t)(info >> kind_bits(table)),
			.kind = (uint32_t)(info & ((UINT64_C(1) << kind_bits(table)) - 1)),
			.value = d2c_take_uint(in, word),
		};

		if (in->overrun)
			break;
		if (entry.kind == D2C_SMT_PRINTF_FMT)
			entry.text = read_text(table, section, index, entry.value, findings);
		if (!add_stored(table, index, entry, findings, err))
			return false;
	}
	return true;
}

static struct d2c_cursor cursor_of(const struct d2c_meta_table *table,
				   const struct d2c_section *section)
{
	return d2c_cursor_at(d2c_section_stored_bytes(table->object, section), 0,
			     table->object->big_endian);
}

static bool read_table(struct d2c_meta_table *table, const struct d2c_section *section,
		       struct d2c_findings *findings, struct d2c_error *err)
{
	struct d2c_cursor in = cursor_of(table, section);
	bool ok;

	if (!read_header(table, section, &in, findings))
		return true;
	ok = table->form == D2C_META_TI ? read_ti_entries(table, &in, findings, err)
					: read_entries(table, section, &in, findings, err);
	if (in.overrun)
		d2c_findings_add(findings, "size",
				 D2C_META_TABLE " of %" PRIu64 " bytes does not end with an entry",
				 section->size);
	return ok;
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

static bool read_location(struct d2c_meta_table *table, uint32_t index, struct d2c_error *err)
{
	struct d2c_symbol symbol = d2c_symtab_get(&table->symbols, index);
	const char *address = symbol.section
				      ? d2c_after_prefix(symbol.section->name, D2C_META_LOCATION)
				      : NULL,
		   *suffix;
	struct d2c_meta_entry entry = { index, .kind = D2C_SMT_LOCATION };

	if (!address ||
	    (symbol.type != STT_FUNC && symbol.type != STT_OBJECT && symbol.type != STT_TLS))
		return true;
	suffix = d2c_scan_number(address, &entry.value);
	if (!suffix || suffix[strspn(suffix, "uUlL")])
		return d2c_fail(err, "'%s' needs a number as its address, not '%s'", symbol.name,
				address);
	return d2c_meta_add(table, entry, err);
}

static bool read_directives(struct d2c_meta_table *table, struct d2c_findings *findings,
			    struct d2c_error *err)
{
	const struct d2c_section *staged = staging_section(table->object);
	struct d2c_cursor in = staged ? cursor_of(table, staged) : (struct d2c_cursor){ 0 };
	struct d2c_buffer strings = { 0 };
	struct d2c_error fault;

	if (!has_directives(table->object))
		return d2c_findings_ok(findings, err);
	if (table->object->type != ET_REL) {
		d2c_findings_add(findings, "directive",
				 "the file holds " D2C_META_STAGING
				 " directives that had no effect; "
				 "link it with 'dwarf2ctf symmeta link'");
		return d2c_findings_ok(findings, err);
	}
	while (d2c_cursor_left(&in))
		if (!read_directive(table, &in, &fault))
			d2c_findings_add(findings, "directive", D2C_META_STAGING ": %s",
					 fault.text);
	for (uint32_t i = 1; i < table->symbols.count; i++)
		if (!read_location(table, i, &fault))
			d2c_findings_add(findings, "directive", "SYM_META_LOCATION: %s",
					 fault.text);
	/* Only for the offsets, which are the values that the entries will have once written. */
	put_strings(table, &strings);
	findings->failed |= strings.failed;
	d2c_buffer_free(&strings);
	return d2c_findings_ok(findings, err);
}

bool d2c_meta_read(const struct d2c_object *object, struct d2c_meta_table *table,
		   struct d2c_findings *findings, struct d2c_error *err)
{
	const struct d2c_section *section = d2c_object_section(object, D2C_META_TABLE);

	return d2c_meta_init(object, table, err) &&
	       (!section || read_table(table, section, findings, err)) &&
	       read_directives(table, findings, err);
}

bool d2c_meta_read_sound(const struct d2c_object *object, struct d2c_meta_table *table,
			 struct d2c_error *err)
{
	struct d2c_findings findings = { 0 };
	bool ok = d2c_meta_read(object, table, &findings, err) && d2c_findings_none(&findings, err);

	d2c_findings_free(&findings);
	return ok;
}

/*
 * The entries by name: the table's version in a byte, then for each entry a key, a kind of 4 bytes,
 * a value of 8 and a text. The key is what strip leaves as it is of a symbol.
 */

static void put_key(const struct d2c_meta_table *table, uint32_t index, struct d2c_buffer *out)
{
	struct d2c_symbol symbol = d2c_symtab_get(&table->symbols, index);

	d2c_put_format(out, "%s %s %" PRIx64 "%c", symbol.name,
		       symbol.section ? symbol.section->name : "", symbol.value, '\0');
}

static bool write_names(const struct d2c_meta_table *table, unsigned version,
			struct d2c_edits *edits, struct d2c_error *err)
{
	struct d2c_new_section section = { D2C_META_NAMES, SHT_PROGBITS, .alignment = 1 };
	struct d2c_buffer out = { .big_endian = table->object->big_endian };
	bool ok;

	d2c_put_uint(&out, 1, version);
	for (size_t i = 0; i < table->entries.count; i++) {
		const struct d2c_meta_entry *entry = &table->entries.at[i];

		put_key(table, entry->symbol, &out);
		d2c_put_uint(&out, 4, entry->kind);
		d2c_put_uint(&out, 8, entry->value);
		d2c_put_format(&out, "%s%c", entry->text ? entry->text : "", '\0');
	}
	section.contents = d2c_buffer_bytes(&out);
	ok = out.failed ? d2c_fail_memory(err) : d2c_edits_put(edits, &section, NULL, err);
	d2c_buffer_free(&out);
	return ok;
}

/* `symbols` leads from a key to its symbol, or to UINT32_MAX if several have it. */
static bool index_keys(const struct d2c_meta_table *table, struct d2c_names *keys,
		       struct d2c_map *symbols)
{
	struct d2c_buffer key = { 0 };
	bool ok = true;

	for (uint32_t i = 1; ok && i < table->symbols.count; i++) {
		key.size = 0;
		put_key(table, i, &key);

		d2c_name name = key.failed ? 0 : d2c_names_add(keys, (const char *)key.data);

		ok = name &&
		     d2c_map_set(symbols, name, d2c_map_get(symbols, name) ? UINT32_MAX : i);
	}
	d2c_buffer_free(&key);
	return ok;
}

static bool read_names(struct d2c_meta_table *table, struct d2c_cursor in, size_t *lost,
		       struct d2c_error *err)
{
	struct d2c_map symbols = { 0 };
	struct d2c_names keys;
	bool ok;

	d2c_names_init(&keys, NULL);
	table->version = d2c_take8(&in);
	ok = index_keys(table, &keys, &symbols) || d2c_fail_memory(err);
	while (ok && d2c_cursor_left(&in)) {
		const char *key = d2c_take_string(&in);
		struct d2c_meta_entry entry = { .kind = d2c_take32(&in) };

		entry.value = d2c_take_uint(&in, 8);
		entry.text = d2c_take_string(&in);
		if (in.overrun)
			break;
		if (entry.kind != D2C_SMT_PRINTF_FMT)
			entry.text = NULL;
		entry.symbol = d2c_map_get(&symbols, d2c_names_find(&keys, key, strlen(key)));
		if (entry.symbol == UINT32_MAX)
			ok = d2c_fail(err, "several symbols fit the entry for '%s'", key);
		else if (entry.symbol)
			ok = append(table, entry, err);
		else
			++*lost;
	}
	d2c_names_free(&keys);
	d2c_map_free(&symbols);
	return ok &&
	       ((!in.overrun && table->version && table->version <= D2C_META_NEWEST_VERSION) ||
		d2c_fail(err, D2C_META_NAMES " is damaged"));
}

bool d2c_meta_read_by_name(const struct d2c_object *object, struct d2c_meta_table *table,
			   size_t *lost, struct d2c_error *err)
{
	const struct d2c_section *names = d2c_object_section(object, D2C_META_NAMES);
	struct d2c_findings findings = { 0 };
	bool ok;

	if (!names)
		return d2c_meta_read_sound(object, table, err) ||
		       d2c_fail_within(err, "there is no " D2C_META_NAMES " to repair it from");
	ok = d2c_meta_init(object, table, err) &&
	     read_names(table, cursor_of(table, names), lost, err) &&
	     read_directives(table, &findings, err) && d2c_findings_none(&findings, err);
	d2c_findings_free(&findings);
	return ok;
}

bool d2c_meta_suits_msp430(const struct d2c_meta_table *table)
{
	for (size_t i = 0; i < table->entries.count; i++)
		if (table->entries.at[i].kind > D2C_SMT_LOCATION)
			return false;
	return true;
}

static bool put_entries(const struct d2c_meta_table *table, unsigned version,
			struct d2c_buffer *out, struct d2c_error *err)
{
	if (table->form == D2C_META_TI)
		return d2c_fail(err,
				"the layout of TI's table is only inferred, so it is not written");
	if (table->form == D2C_META_MSP430) {
		if (!d2c_meta_suits_msp430(table))
			return d2c_fail(err,
					"MSP430's table holds only SMT_RETAIN and SMT_LOCATION");
		d2c_put_uint(out, 1, version);
	}
	if (has_hash(table->form, version)) {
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
static bool write_sections(struct d2c_meta_table *table, struct d2c_edits *edits,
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

		ok = d2c_edits_put(edits, &section, &strings_index, err);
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

	/* MSP430's tools keep their table right, and would carry the names along unchanged. */
	if (table->form == D2C_META_MSP430)
		section = (struct d2c_new_section){ D2C_META_TABLE, MSP430_SECTION_TYPE,
						    .alignment = 4, .contents = section.contents };
	ok = ok && d2c_edits_put(edits, &section, NULL, err) &&
	     (table->form == D2C_META_MSP430 || write_names(table, version, edits, err));
	d2c_buffer_free(&strings);
	d2c_buffer_free(&entries);
	return ok;
}

/* What the header left is in the table now, and must not be read again. */
static bool retire_directives(const struct d2c_object *object, struct d2c_edits *edits,
			      struct d2c_error *err)
{
	static const struct d2c_new_section emptied = { D2C_META_STAGING, SHT_PROGBITS,
							.alignment = 1 };

	for (uint32_t i = 1; object->type == ET_REL && i < object->section_count; i++) {
		struct d2c_section section = object->sections[i];
		const char *prefix = d2c_meta_ordinary_prefix(&section);
		char name[80];

		if (!prefix)
			continue;
		snprintf(name, sizeof(name), "%s%s", prefix, section.name);
		section.name = name;
		if (!d2c_edits_amend(edits, &section, (struct d2c_bytes){ 0 }, err))
			return false;
	}
	return !staging_section(object) || d2c_edits_put(edits, &emptied, NULL, err);
}

bool d2c_meta_remove_table(struct d2c_edits *edits, struct d2c_error *err)
{
	return d2c_edits_remove(edits, D2C_META_TABLE, err) &&
	       d2c_edits_remove(edits, D2C_META_STRINGS, err) &&
	       d2c_edits_remove(edits, D2C_META_NAMES, err);
}

bool d2c_meta_write(struct d2c_meta_table *table, struct d2c_file *file, size_t image,
		    struct d2c_error *err)
{
	struct d2c_edits *edits = d2c_file_edits(file, image);

	return retire_directives(table->object, edits, err) &&
	       (table->entries.count ? write_sections(table, edits, err)
				     : d2c_meta_remove_table(edits, err));
}
