/*
 * Opening an image, finding its sections, and what they and its notes tell about it.
 * libelf decodes the headers, once they are known to lie within the image.
 */
#include "object/object.h"

#include "object/contents.h"
#include "object/fields.h"
#include "object/state.h"
#include "support/array.h"
#include "support/cursor.h"
#include "support/os.h"

#include <ar.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
	FIRST_MADE_UP_ADDRESS = 0x10000,
	MADE_UP_ALIGNMENT = 16,
	/* The same, where the DWARF may have only 16 bits for an address. */
	FIRST_SHORT_ADDRESS = 0x100,
	SHORT_ALIGNMENT = 2,
	LAST_KNOWN_SECTION_TYPE = 19, /* of the generic ones */
};

static bool fail_truncated(const struct d2c_object *object, const char *what, struct d2c_error *err)
{
	return d2c_fail(err, "truncated or damaged: %s runs past the end, at %zu bytes", what,
			object->image.size);
}

static bool fail_libelf(struct d2c_error *err)
{
	return d2c_fail(err, "damaged ELF headers: %s", elf_errmsg(-1));
}

static bool identify(struct d2c_object *object, struct d2c_error *err)
{
	const uint8_t *ident = object->image.data;

	if (object->image.size >= SARMAG && memcmp(ident, ARMAG, SARMAG) == 0)
		return d2c_fail_as(err, D2C_ERROR_NOT_ELF,
				   "an archive, not an ELF file; extract a member with `ar x`");
	if (!d2c_is_elf(object->image))
		return d2c_fail_as(err, D2C_ERROR_NOT_ELF, "not an ELF file");
	if (object->image.size < EI_NIDENT)
		return fail_truncated(object, "the ELF header", err);
	if ((ident[EI_CLASS] != ELFCLASS32 && ident[EI_CLASS] != ELFCLASS64) ||
	    (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB) ||
	    ident[EI_VERSION] != EV_CURRENT)
		return d2c_fail(err, "damaged ELF header: class %u, byte order %u, version %u",
				ident[EI_CLASS], ident[EI_DATA], ident[EI_VERSION]);
	object->is_64_bit = ident[EI_CLASS] == ELFCLASS64;
	object->big_endian = ident[EI_DATA] == ELFDATA2MSB;
	object->osabi = ident[EI_OSABI];
	return object->image.size >= D2C_ELF_SIZE(object, Ehdr) ||
	       fail_truncated(object, "the ELF header", err);
}

static bool check_table(const struct d2c_object *object, const char *what, uint64_t offset,
			uint64_t count, size_t entry_size, struct d2c_error *err)
{
	if (count > INT32_MAX || !d2c_in_bounds(offset, count * entry_size, object->image.size))
		return fail_truncated(object, what, err);
	return true;
}

/* libelf takes a table that does not fit for an empty one, so the counts are read here. */
static bool locate_tables(struct d2c_object *object, struct d2c_error *err)
{
	const uint8_t *header = object->image.data;
	struct d2c_object_state *state = object->state;
	size_t section_size = D2C_ELF_SIZE(object, Shdr), segment_size = D2C_ELF_SIZE(object, Phdr);
	uint64_t sections = 0, segments = D2C_ELF_GET(object, header, Ehdr, e_phnum);

	state->section_table = D2C_ELF_GET(object, header, Ehdr, e_shoff);
	state->segment_table = D2C_ELF_GET(object, header, Ehdr, e_phoff);
	if (state->section_table) {
		const uint8_t *first;

		if (!check_table(object, "the section table", state->section_table, 1, section_size,
				 err))
			return false;
		first = header + state->section_table;
		sections = D2C_ELF_GET(object, header, Ehdr, e_shnum);
		state->names_index = (uint32_t)D2C_ELF_GET(object, header, Ehdr, e_shstrndx);
		if (!sections)
			sections = D2C_ELF_GET(object, first, Shdr, sh_size);
		if (state->names_index == SHN_XINDEX)
			state->names_index = (uint32_t)D2C_ELF_GET(object, first, Shdr, sh_link);
		if (segments == PN_XNUM)
			segments = D2C_ELF_GET(object, first, Shdr, sh_info);
	}
	if (!state->segment_table || !segments)
		state->segment_table = segments = 0;
	if ((sections && D2C_ELF_GET(object, header, Ehdr, e_shentsize) != section_size) ||
	    (segments && D2C_ELF_GET(object, header, Ehdr, e_phentsize) != segment_size))
		return d2c_fail(err, "damaged ELF header: a table's entries have the wrong size");
	object->section_count = (uint32_t)sections;
	object->segment_count = (uint32_t)segments;
	return check_table(object, "the section table", state->section_table, sections,
			   section_size, err) &&
	       check_table(object, "the program header table", state->segment_table, segments,
			   segment_size, err);
}

static bool read_header(struct d2c_object *object, Elf *elf, struct d2c_error *err)
{
	GElf_Ehdr header;

	if (!elf || !gelf_getehdr(elf, &header))
		return fail_libelf(err);
	object->type = header.e_type;
	object->machine = header.e_machine;
	object->flags = header.e_flags;
	object->entry = header.e_entry;
	return true;
}

static bool read_segments(struct d2c_object *object, Elf *elf, struct d2c_error *err)
{
	struct d2c_segment *segments =
		d2c_arena_alloc(&object->state->arena, object->segment_count * sizeof(*segments));

	if (!segments)
		return d2c_fail_memory(err);
	for (uint32_t i = 0; i < object->segment_count; i++) {
		GElf_Phdr header;

		if (!gelf_getphdr(elf, (int)i, &header))
			return fail_libelf(err);
		segments[i] = (struct d2c_segment){
			.type = header.p_type,
			.flags = header.p_flags,
			.offset = header.p_offset,
			.file_size = header.p_filesz,
			.address = header.p_vaddr,
			.physical_address = header.p_paddr,
			.memory_size = header.p_memsz,
			.alignment = header.p_align,
		};
	}
	object->segments = segments;
	return true;
}

static bool read_section(const struct d2c_object *object, Elf *elf, uint32_t index,
			 struct d2c_section *section, struct d2c_error *err)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, index), &header))
		return fail_libelf(err);
	*section = (struct d2c_section){
		.name = "",
		.index = index,
		.name_offset = header.sh_name,
		.type = index ? header.sh_type : SHT_NULL,
		.link = header.sh_link,
		.info = header.sh_info,
		.flags = header.sh_flags,
		.address = header.sh_addr,
		.raw_address = header.sh_addr,
		.offset = header.sh_offset,
		.size = header.sh_size,
		.alignment = header.sh_addralign,
		.entry_size = header.sh_entsize,
	};
	if (d2c_section_has_contents(section) && !section->size &&
	    section->offset > object->image.size)
		section->offset = object->image.size;
	if (d2c_section_has_contents(section) &&
	    !d2c_in_bounds(section->offset, section->size, object->image.size))
		return d2c_fail(err,
				"truncated or damaged: section %" PRIu32
				" runs past the end, at %zu bytes",
				index, object->image.size);
	return true;
}

/* The names are copied, so that the last one ends. */
static bool name_sections(struct d2c_object *object, struct d2c_section *sections,
			  struct d2c_error *err)
{
	const struct d2c_section *table = d2c_object_section_at(object, object->state->names_index);
	char *names;

	if (!object->state->names_index)
		return true;
	if (!table || !d2c_section_has_contents(table) ||
	    table->offset < D2C_ELF_SIZE(object, Ehdr))
		return d2c_fail(err, "damaged ELF header: section %" PRIu32 " holds no names",
				object->state->names_index);
	names = d2c_arena_copy_text(&object->state->arena,
				    (const char *)object->image.data + table->offset, table->size);
	if (!names)
		return d2c_fail_memory(err);
	for (uint32_t i = 1; i < object->section_count; i++) {
		if (sections[i].name_offset >= table->size)
			return d2c_fail(err,
					"damaged section table: section %" PRIu32
					" has its name outside the table of names",
					i);
		sections[i].name = names + sections[i].name_offset;
	}
	return true;
}

/* Only the order and sizes count, so a stripped object and its debug file get the same ones. */
static void make_up_addresses(struct d2c_object *object, struct d2c_section *sections)
{
	bool is_short = object->machine == EM_AVR || object->machine == EM_MSP430;
	uint64_t next = is_short ? FIRST_SHORT_ADDRESS : FIRST_MADE_UP_ADDRESS;
	uint64_t alignment = is_short ? SHORT_ALIGNMENT : MADE_UP_ALIGNMENT;

	for (uint32_t i = 1; i < object->section_count; i++) {
		sections[i].address = 0;
		if (sections[i].flags & SHF_ALLOC) {
			sections[i].address = next;
			next = d2c_align_up(next + sections[i].size + 1, alignment);
		}
	}
	object->state->commons_address = next;
}

/* A section of an unknown type counts too, so that the DWARF is never read without it. */
static bool relocates_another(const struct d2c_object *object, const struct d2c_section *section)
{
	const struct d2c_section *target = d2c_object_section_at(object, section->info);

	if (!target || !section->size)
		return false;
	return d2c_section_holds_relocations(section) ||
	       (d2c_section_is_dwarf(target) &&
		((section->flags & SHF_INFO_LINK) || section->type > LAST_KNOWN_SECTION_TYPE));
}

static void link_sections(struct d2c_object *object)
{
	struct d2c_section_state *states = object->state->sections;

	for (uint32_t i = object->section_count; i-- > 1;) {
		const struct d2c_section *section = &object->sections[i];

		if (relocates_another(object, section)) {
			states[i].next_relocations = states[section->info].relocations;
			states[section->info].relocations = i;
		} else if (section->type == SHT_SYMTAB_SHNDX &&
			   d2c_object_section_at(object, section->link)) {
			states[section->link].extended_indexes = i;
		}
	}
	if (object->machine == EM_PPC64)
		object->state->descriptors = d2c_object_section(object, ".opd");
}

static bool read_sections(struct d2c_object *object, Elf *elf, struct d2c_error *err)
{
	struct d2c_object_state *state = object->state;
	struct d2c_section *sections =
		d2c_arena_alloc(&state->arena, object->section_count * sizeof(*sections));

	state->sections = calloc(object->section_count + 1, sizeof(*state->sections));
	if (!sections || !state->sections)
		return d2c_fail_memory(err);
	object->sections = sections;
	for (uint32_t i = 0; i < object->section_count; i++)
		if (!read_section(object, elf, i, &sections[i], err))
			return false;
	if (!name_sections(object, sections, err))
		return false;
	if (object->type == ET_REL)
		make_up_addresses(object, sections);
	link_sections(object);
	return true;
}

static bool read_headers(struct d2c_object *object, struct d2c_error *err)
{
	Elf *elf;
	bool ok;

	if (!identify(object, err) || !locate_tables(object, err))
		return false;
	elf_version(EV_CURRENT);
	elf = elf_memory((char *)object->image.data, object->image.size);
	ok = read_header(object, elf, err) && read_segments(object, elf, err) &&
	     read_sections(object, elf, err);
	elf_end(elf);
	return ok;
}

static bool copy_names(struct d2c_object *object, const char *path, const char *member,
		       struct d2c_error *err)
{
	struct d2c_arena *arena = &object->state->arena;

	object->path = d2c_arena_copy_text(arena, path, strlen(path));
	object->member = member ? d2c_arena_copy_text(arena, member, strlen(member)) : NULL;
	return (object->path && (object->member || !member)) || d2c_fail_memory(err);
}

bool d2c_object_from_memory(struct d2c_bytes image, const char *path, const char *member,
			    struct d2c_object **out, struct d2c_error *err)
{
	struct {
		struct d2c_object object;
		struct d2c_object_state state;
	} *both = calloc(1, sizeof(*both));

	*out = NULL;
	if (!both)
		return d2c_fail_memory(err);
	both->object = (struct d2c_object){ .image = image, .fd = -1, .state = &both->state };
	both->state.relocating = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	if (!copy_names(&both->object, path, member, err) || !read_headers(&both->object, err)) {
		d2c_object_close(&both->object);
		return false;
	}
	*out = &both->object;
	return true;
}

bool d2c_object_open_else_read(const char *path, struct d2c_object **out,
			       struct d2c_contents *other, struct d2c_error *err)
{
	struct d2c_contents contents = { 0 };
	const struct d2c_codec *codec = NULL;

	*out = NULL;
	if (!d2c_contents_read(path, &contents, err) ||
	    !d2c_contents_decompress(path, &contents, &codec, err) ||
	    !d2c_object_from_memory(contents.bytes, path, NULL, out, err)) {
		if (other)
			*other = contents;
		else
			d2c_contents_free(&contents);
		return false;
	}
	(*out)->state->contents = contents;
	if (contents.mapped)
		(*out)->fd = contents.fd;
	return true;
}

bool d2c_object_open(const char *path, struct d2c_object **out, struct d2c_error *err)
{
	return d2c_object_open_else_read(path, out, NULL, err);
}

bool d2c_object_check(const struct d2c_object *object, struct d2c_error *err)
{
	return d2c_contents_check(&object->state->contents, err);
}

void d2c_object_close(struct d2c_object *object)
{
	struct d2c_object_state *state;

	if (!object)
		return;
	state = object->state;
	for (uint32_t i = 0; state->sections && i < object->section_count; i++) {
		free(state->sections[i].decompressed);
		free(state->sections[i].relocated);
		free(state->sections[i].relocation_spans);
		free(state->sections[i].symbol_addresses);
		free(state->sections[i].decoded);
	}
	free(state->parts);
	free(state->sections);
	pthread_mutex_destroy(&state->relocating);
	d2c_contents_free(&state->contents);
	d2c_arena_free(&state->arena);
	free(object);
}

const struct d2c_section *d2c_object_section(const struct d2c_object *object, const char *name)
{
	for (uint32_t i = 1; i < object->section_count; i++)
		if (strcmp(object->sections[i].name, name) == 0)
			return &object->sections[i];
	return NULL;
}

const struct d2c_section *d2c_object_section_of_type(const struct d2c_object *object, uint32_t type)
{
	for (uint32_t i = 1; i < object->section_count; i++)
		if (object->sections[i].type == type)
			return &object->sections[i];
	return NULL;
}

const struct d2c_section *d2c_object_section_at(const struct d2c_object *object, uint64_t index)
{
	return index && index < object->section_count ? &object->sections[index] : NULL;
}

const struct d2c_section *d2c_object_debug_section(const struct d2c_object *object,
						   const char *name,
						   const struct d2c_section *previous)
{
	for (uint32_t i = previous ? previous->index + 1 : 1; i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];

		if (!d2c_section_has_contents(section) || !section->size)
			continue;
		if (strcmp(section->name, name) == 0 ||
		    (d2c_section_has_prefix(section, ".zdebug") &&
		     strcmp(section->name + 2, name + 1) == 0))
			return section;
	}
	return NULL;
}

struct d2c_bytes d2c_section_stored_bytes(const struct d2c_object *object,
					  const struct d2c_section *section)
{
	if (!d2c_section_has_contents(section))
		return (struct d2c_bytes){ object->image.data, 0 };
	return (struct d2c_bytes){ object->image.data + section->offset, section->size };
}

struct d2c_bytes d2c_segment_bytes(const struct d2c_object *object,
				   const struct d2c_segment *segment)
{
	size_t start = D2C_MIN(segment->offset, object->image.size);

	return (struct d2c_bytes){ object->image.data + start,
				   D2C_MIN(segment->file_size, object->image.size - start) };
}

/* The flag alone does not say: lld leaves an empty, allocated .BTF, which is filled elsewhere. */
bool d2c_section_is_loaded(const struct d2c_object *object, const struct d2c_section *section)
{
	if (!(section->flags & SHF_ALLOC) || !d2c_section_stored_bytes(object, section).size)
		return false;
	for (uint32_t i = 0; i < object->segment_count; i++)
		if (section->offset >= object->segments[i].offset &&
		    section->offset - object->segments[i].offset < object->segments[i].file_size)
			return true;
	return false;
}

static void skip_padding(struct d2c_cursor *cursor, const uint8_t *start, uint64_t alignment)
{
	size_t used = (size_t)(cursor->at - start);

	d2c_take(cursor, D2C_MIN(d2c_align_up(used, alignment) - used, d2c_cursor_left(cursor)));
}

bool d2c_next_note(const struct d2c_object *object, struct d2c_bytes *rest, uint64_t alignment,
		   struct d2c_note *note)
{
	struct d2c_cursor cursor = d2c_cursor_at(*rest, 0, object->big_endian);
	const uint8_t *start = cursor.at;
	struct d2c_bytes owner = { .size = d2c_take32(&cursor) };

	alignment = alignment == 8 ? 8 : 4;
	note->value.size = d2c_take32(&cursor);
	note->type = d2c_take32(&cursor);
	owner.data = d2c_take(&cursor, owner.size);
	skip_padding(&cursor, start, alignment);
	note->value.data = d2c_take(&cursor, note->value.size);
	skip_padding(&cursor, start, alignment);
	if (cursor.overrun)
		return false;
	note->owner = d2c_string_at(owner, 0);
	if (!note->owner)
		note->owner = "";
	*rest = (struct d2c_bytes){ cursor.at, d2c_cursor_left(&cursor) };
	return true;
}

/* *budget is how many more bytes may be searched: notes that overlap must not be read forever. */
static bool find_build_id(const struct d2c_object *object, struct d2c_bytes notes,
			  uint64_t alignment, size_t *budget, struct d2c_bytes *id)
{
	struct d2c_note note;

	notes.size = D2C_MIN(notes.size, *budget);
	*budget -= notes.size;
	while (d2c_next_note(object, &notes, alignment, &note)) {
		if (note.type == NT_GNU_BUILD_ID && strcmp(note.owner, ELF_NOTE_GNU) == 0) {
			*id = note.value;
			return true;
		}
	}
	return false;
}

struct d2c_bytes d2c_object_build_id(const struct d2c_object *object)
{
	struct d2c_bytes id = { object->image.data, 0 };
	size_t budget = object->image.size;

	for (uint32_t i = 1; i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];

		if (section->type == SHT_NOTE &&
		    find_build_id(object, d2c_section_stored_bytes(object, section),
				  section->alignment, &budget, &id))
			return id;
	}
	for (uint32_t i = 0; i < object->segment_count; i++) {
		const struct d2c_segment *segment = &object->segments[i];

		if (segment->type == PT_NOTE &&
		    find_build_id(object, d2c_segment_bytes(object, segment), segment->alignment,
				  &budget, &id))
			return id;
	}
	return id;
}

bool d2c_object_has_dwarf(const struct d2c_object *object)
{
	return d2c_object_debug_section(object, ".debug_info", NULL) ||
	       d2c_object_debug_section(object, ".debug_info.dwo", NULL);
}

bool d2c_object_is_debug_file(const struct d2c_object *object)
{
	bool has_dwarf = false;

	for (uint32_t i = 1; i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];

		if ((section->flags & SHF_ALLOC) && d2c_section_has_contents(section) &&
		    section->type != SHT_NOTE)
			return false;
		has_dwarf = has_dwarf || d2c_section_is_dwarf(section);
	}
	return has_dwarf;
}

bool d2c_object_is_linux_module(const struct d2c_object *object)
{
	return object->type == ET_REL && d2c_object_section(object, ".gnu.linkonce.this_module");
}

/* Kernels of every architecture keep their start-up code and their tables under these names. */
static bool is_linux_kernel(const struct d2c_object *object)
{
	return d2c_object_section(object, ".init.text") &&
	       (d2c_object_section(object, "__param") || d2c_object_section(object, "__ksymtab") ||
		d2c_object_section(object, "__modver"));
}

bool d2c_object_is_linux(const struct d2c_object *object)
{
	return d2c_object_is_linux_module(object) || is_linux_kernel(object);
}

void d2c_object_release_pages(const struct d2c_object *object, struct d2c_bytes contents)
{
	if (object->fd >= 0 &&
	    (uintptr_t)contents.data - (uintptr_t)object->image.data < object->image.size)
		d2c_os_release_pages(contents.data, contents.size);
}
