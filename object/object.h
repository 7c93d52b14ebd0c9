/*
 * One ELF image, of either class and byte order, open for reading.
 *
 * - All that an object gives out is borrowed until it is closed.
 * - Every section but an SHT_NOBITS or SHT_NULL one lies within the image, and no name is NULL.
 * - A relocatable object has no addresses, so it is given some: each SHF_ALLOC section and each
 *   common symbol lies at its own, never at 0. Symbols and relocated DWARF agree on them.
 * - Any function but d2c_object_close may be called from several threads at once.
 */
#pragma once

#include "object/contents.h"
#include "object/elf.h"
#include "support/buffer.h"
#include "support/error.h"
#include "support/texts.h"

struct d2c_section {
	const char *name;
	uint32_t index;
	uint32_t name_offset;
	uint32_t type;
	uint32_t link, info;
	uint64_t flags;
	uint64_t address;      /* made up, in a relocatable object; see above */
	uint64_t raw_address;  /* sh_addr */
	uint64_t offset, size; /* in the image, so before decompression */
	uint64_t alignment, entry_size;
};

struct d2c_segment {
	uint32_t type, flags;
	uint64_t offset, file_size; /* not checked against the image: see d2c_segment_bytes */
	uint64_t address, physical_address, memory_size;
	uint64_t alignment;
};

struct d2c_object {
	const char *path;	   /* of the file that holds the image */
	const char *member;	   /* its name in an archive, or NULL */
	const char *stripped_path; /* in a debug file, that of the object it serves; else NULL */
	struct d2c_bytes image;
	int fd; /* -1, unless the image lies at the start of this open file */

	bool is_64_bit, big_endian;
	uint8_t osabi;
	uint16_t type, machine;
	uint32_t flags;
	uint64_t entry;

	const struct d2c_section *sections; /* by index; a core file may have none */
	uint32_t section_count;
	const struct d2c_segment *segments;
	uint32_t segment_count;

	struct d2c_object_state *state; /* private */
};

/* Of an address, in bytes. */
static inline unsigned d2c_object_word_size(const struct d2c_object *object)
{
	return object->is_64_bit ? 8 : 4;
}

static inline bool d2c_section_has_contents(const struct d2c_section *section)
{
	return section->type != SHT_NOBITS && section->type != SHT_NULL;
}

static inline bool d2c_section_holds_relocations(const struct d2c_section *section)
{
	return section->type == SHT_REL || section->type == SHT_RELA || section->type == SHT_CREL;
}

static inline bool d2c_section_has_prefix(const struct d2c_section *section, const char *prefix)
{
	return d2c_after_prefix(section->name, prefix) != NULL;
}

static inline bool d2c_section_is_dwarf(const struct d2c_section *section)
{
	return d2c_section_has_prefix(section, ".debug") ||
	       d2c_section_has_prefix(section, ".zdebug") ||
	       d2c_section_has_prefix(section, ".gnu.debuglto_");
}

/*
 * Opens an ELF file, or one compressed with xz, zstd, gzip or LZ4. Anything else that can be read
 * fails with D2C_ERROR_NOT_ELF; d2c_file_open() opens archives. On failure *out is NULL.
 */
bool d2c_object_open(const char *path, struct d2c_object **out, struct d2c_error *err);
/* The same, but after a failure `other` may hold the file, for the caller to use and free. */
bool d2c_object_open_else_read(const char *path, struct d2c_object **out,
			       struct d2c_contents *other, struct d2c_error *err);
/* The image must outlive the object, and need not be aligned. `member` may be NULL. */
bool d2c_object_from_memory(struct d2c_bytes image, const char *path, const char *member,
			    struct d2c_object **out, struct d2c_error *err);
/* Fails if another program has written to the file since the object opened it. */
bool d2c_object_check(const struct d2c_object *object, struct d2c_error *err);
/* Accepts NULL. */
void d2c_object_close(struct d2c_object *object);

/* The first section of that name or type, or NULL. */
const struct d2c_section *d2c_object_section(const struct d2c_object *object, const char *name);
const struct d2c_section *d2c_object_section_of_type(const struct d2c_object *object,
						     uint32_t type);
/* NULL for index 0 and for one out of range, so that any sh_link may be passed. */
const struct d2c_section *d2c_object_section_at(const struct d2c_object *object, uint64_t index);

/*
 * The next section with contents, after `previous` or from the start if that is NULL, that is
 * called `name` (".debug_info") or by its zlib-gnu name (".zdebug_info"). Groups repeat names.
 */
const struct d2c_section *d2c_object_debug_section(const struct d2c_object *object,
						   const char *name,
						   const struct d2c_section *previous);

/*
 * The contents, decompressed and, for a debug section or .eh_frame of a relocatable object,
 * relocated. There the later sections of its name are joined on behind it, and a symbol of a
 * section that is not SHF_ALLOC stands for its offset in the joined whole. Empty for SHT_NOBITS.
 * The work is done once; different sections load in parallel.
 */
bool d2c_object_section_bytes(const struct d2c_object *object, const struct d2c_section *section,
			      struct d2c_bytes *out, struct d2c_error *err);
/*
 * The same contents of a debug section, a part at a time. Preparing is optional, and lets each part
 * be relocated as it is read. Opening gives the size, and loads the whole only if it has to.
 */
bool d2c_section_prepare(const struct d2c_object *object, const struct d2c_section *section,
			 unsigned threads, struct d2c_error *err);
bool d2c_section_open(const struct d2c_object *object, const struct d2c_section *section,
		      size_t *size, struct d2c_error *err);
/*
 * The part must lie within the open section, and not be empty. It is given in place, or read into
 * the spare room of an empty buffer, which costs less than mapping its pages and keeps them out of
 * the resident set. NULL on failure.
 */
const uint8_t *d2c_section_read(const struct d2c_object *object, const struct d2c_section *section,
				uint64_t offset, size_t size, struct d2c_buffer *room,
				struct d2c_error *err);
/* Whether the section is compressed, under a sound header; *out then has its stream. */
bool d2c_section_has_stream(const struct d2c_object *object, const struct d2c_section *section,
			    struct d2c_compressed *out);
/* The contents as the image stores them. */
struct d2c_bytes d2c_section_stored_bytes(const struct d2c_object *object,
					  const struct d2c_section *section);
/* Whether a program has some of the section's bytes in a segment, so that they cannot change. */
bool d2c_section_is_loaded(const struct d2c_object *object, const struct d2c_section *section);
/* Takes contents that are part of the mapped file out of the resident set. They stay readable. */
void d2c_object_release_pages(const struct d2c_object *object, struct d2c_bytes contents);
/* Frees the DWARF that was decompressed. Nothing may still point into it, or use the object. */
void d2c_object_drop_dwarf(struct d2c_object *object);
/* As much of the segment's contents as the image holds. */
struct d2c_bytes d2c_segment_bytes(const struct d2c_object *object,
				   const struct d2c_segment *segment);

/* Empty if the object has none. */
struct d2c_bytes d2c_object_build_id(const struct d2c_object *object);
/* Whether it has a .debug_info or .debug_info.dwo with contents. */
bool d2c_object_has_dwarf(const struct d2c_object *object);
/* Whether it is what `objcopy --only-keep-debug`, dwz or -gsplit-dwarf sets aside. */
bool d2c_object_is_debug_file(const struct d2c_object *object);
bool d2c_object_is_linux_module(const struct d2c_object *object);
/* Whether it is a Linux kernel or module. */
bool d2c_object_is_linux(const struct d2c_object *object);

/* The notes in the contents of an SHT_NOTE section or a PT_NOTE segment. */
struct d2c_note {
	const char *owner;
	uint32_t type;
	struct d2c_bytes value;
};

/* Takes the next note off the front of `rest`. False at the end, and at a damaged note. */
bool d2c_next_note(const struct d2c_object *object, struct d2c_bytes *rest, uint64_t alignment,
		   struct d2c_note *note);
