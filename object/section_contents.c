/* A section's final contents: decompressed, joined and relocated as by a linker, and made once. */
#include "object/derived.h"
#include "object/machines.h"
#include "object/parts.h"
#include "object/relocations.h"
#include "object/symtab.h"
#include "support/array.h"
#include "support/cursor.h"
#include "support/os.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	BATCH = 2048, /* records read at a time: few enough to be in the cache when applied */
	LONGEST_ULEB128 = 16
};

struct target {
	const struct d2c_section *section;
	const struct d2c_machine *machine;
	const struct d2c_part *parts;
	uint8_t *contents;
	size_t size;
	const uint64_t *addresses; /* by symbol */
	size_t symbol_count;
	uint64_t held; /* what D2C_RELOCATE_HOLD left for the next record */
};

static bool load_addresses(const struct d2c_object *object, const struct d2c_section *relocations,
			   struct target *target, struct d2c_error *err)
{
	const struct d2c_section *section = d2c_object_section_at(object, relocations->link);
	_Atomic(struct d2c_derived *) *slot;
	const struct d2c_derived *addresses;

	if (!section)
		return d2c_fail(err, "%s: damaged: it links to no symbol table", relocations->name);
	slot = &object->state->sections[section->index].symbol_addresses;
	addresses = *slot;
	if (!addresses) {
		struct d2c_derived *made;
		struct d2c_symtab symbols;

		if (!d2c_symtab_open(object, section, &symbols, err))
			return false;
		made = d2c_derived_new(object, symbols.count * sizeof(uint64_t), err);
		if (!made)
			return false;
		for (uint32_t i = 0; i < symbols.count; i++) {
			struct d2c_symbol symbol = d2c_symtab_get(&symbols, i);

			made->words[i] = symbol.address;
			if (symbol.section)
				made->words[i] += target->parts[symbol.section->index].start;
		}
		addresses = d2c_derived_publish(slot, made);
	}
	target->addresses = addresses->words;
	target->symbol_count = addresses->size / sizeof(uint64_t);
	return true;
}

/* How many bytes the place has; 0 if they do not all lie in the section. */
static size_t size_of_place(const struct target *target, uint64_t offset, unsigned bits)
{
	size_t size = (bits + 7) / 8;

	if (bits != D2C_ULEB128_BITS)
		return d2c_in_bounds(offset, size, target->size) ? size : 0;
	for (size = 1; size <= LONGEST_ULEB128 && d2c_in_bounds(offset, size, target->size); size++)
		if (target->contents[offset + size - 1] < 0x80)
			return size;
	return 0;
}

static uint64_t load_place(const uint8_t *place, size_t size, unsigned bits, bool big_endian)
{
	struct d2c_cursor cursor = d2c_cursor_at((struct d2c_bytes){ place, size }, 0, big_endian);

	return bits == D2C_ULEB128_BITS ? d2c_take_uleb128(&cursor) : d2c_take_uint(&cursor, size);
}

static void store_place(uint8_t *place, size_t size, unsigned bits, uint64_t value, bool big_endian)
{
	if (bits == D2C_ULEB128_BITS)
		for (size_t i = 0; i < size; i++, value >>= 7)
			place[i] = (uint8_t)((place[i] & 0x80) | (value & 0x7f));
	else if (bits == 6)
		*place = (uint8_t)((*place & 0xc0) | (value & 0x3f));
	else
		d2c_store(place, size, value, big_endian);
}

static uint64_t combine(const struct target *target, enum d2c_relocation_action action,
			uint64_t offset, uint64_t old, uint64_t value)
{
	switch (action) {
	case D2C_RELOCATE_SET_RELATIVE:
		return value - target->parts[target->section->index].start - offset;
	case D2C_RELOCATE_SET_TLS:
		return value - target->machine->tls_bias;
	case D2C_RELOCATE_ADD:
		return old + value;
	case D2C_RELOCATE_SUBTRACT:
		return old - value;
	default:
		return value;
	}
}

static bool apply(struct target *target, const struct d2c_relocations *records, size_t index,
		  struct d2c_error *err)
{
	struct d2c_relocation record = d2c_relocations_get(records, index);
	const struct d2c_relocation_rule *rule = d2c_relocation_rule(target->machine, record.type);
	bool big_endian = records->object->big_endian;
	const char *name = target->section->name;
	uint64_t old, value;
	size_t size;

	if (!rule)
		return d2c_fail_at(err, name, record.offset,
				   "unknown %s relocation type %" PRIu32
				   "; convert the linked file instead",
				   target->machine->name, record.type);
	if (rule->action == D2C_RELOCATE_NOTHING)
		return true;
	if (record.symbol >= target->symbol_count)
		return d2c_fail_at(err, name, record.offset,
				   "a relocation refers to symbol %" PRIu32 " of %zu",
				   record.symbol, target->symbol_count);
	if (rule->action == D2C_RELOCATE_HOLD) {
		target->held = target->addresses[record.symbol] +
			       (rule->bits == D2C_ULEB128_BITS ? (uint64_t)record.addend : 0);
		return true;
	}
	size = size_of_place(target, record.offset, rule->bits);
	if (!size)
		return d2c_fail_at(err, name, record.offset,
				   "a relocation lies outside the section");
	old = load_place(target->contents + record.offset, size, rule->bits, big_endian);
	value = target->addresses[record.symbol] - target->held +
		(records->has_addends ? (uint64_t)record.addend : old);
	target->held = 0;
	/* Cut short, a made-up address could be that of another symbol. */
	if (rule->action == D2C_RELOCATE_SET_SHORT && (int64_t)value > UINT16_MAX)
		return d2c_fail_at(
			err, name, record.offset,
			"the object is larger than the 64 KiB that its DWARF can address; "
			"convert the linked file instead");
	store_place(target->contents + record.offset, size, rule->bits,
		    combine(target, rule->action, record.offset, old, value), big_endian);
	return true;
}

/*
 * Nearly all of a module's relocations store a plain 32 or 64 bits. Applies such records, in the
 * host's byte order, from `first` on; returns the index of the first that needs more care.
 */
static size_t apply_plain(const struct target *target, const Elf64_Rela *records, size_t first,
			  size_t count)
{
	const uint32_t set32 = target->machine->rules[0].type;
	const uint32_t set64 = target->machine->rules[1].type;
	const uint64_t *addresses = target->addresses;
	const size_t symbol_count = target->symbol_count;
	const size_t limit = target->size - D2C_MIN(target->size, sizeof(uint64_t));
	uint8_t *contents = target->contents;

	for (size_t i = first; i < count; i++) {
		uint64_t offset = records[i].r_offset, info = records[i].r_info, value;

		if (offset >= limit || ELF64_R_SYM(info) >= symbol_count)
			return i;
		value = addresses[ELF64_R_SYM(info)] + (uint64_t)records[i].r_addend;
		if (__builtin_expect(ELF64_R_TYPE(info) == set32, 1))
			d2c_store32(contents + offset, (uint32_t)value, D2C_HOST_BIG_ENDIAN);
		else if (ELF64_R_TYPE(info) == set64)
			d2c_store64(contents + offset, value, D2C_HOST_BIG_ENDIAN);
		else
			return i;
	}
	return count;
}

static bool has_native_records(const struct target *target, const struct d2c_relocations *records)
{
	const struct d2c_object *object = records->object;

	return object->is_64_bit && object->big_endian == D2C_HOST_BIG_ENDIAN && records->entries &&
	       records->has_addends && object->machine != EM_MIPS &&
	       target->machine->rules[1].bits == 64;
}

static bool apply_native(struct target *target, const struct d2c_relocations *records,
			 uint64_t offset, struct d2c_error *err)
{
	Elf64_Rela entries[BATCH];
	struct d2c_relocations batch = *records;

	batch.entries = (const uint8_t *)entries;
	for (size_t done = 0; done < records->count; done += batch.count) {
		batch.count = D2C_MIN(records->count - done, (size_t)BATCH);
		if (!d2c_object_copy(records->object, offset + done * sizeof(*entries),
				     batch.count * sizeof(*entries), entries, err))
			return false;
		for (size_t i = 0; (i = apply_plain(target, entries, i, batch.count)) < batch.count;
		     i++)
			if (!apply(target, &batch, i, err))
				return false;
	}
	return true;
}

static bool apply_section(const struct d2c_object *object, const struct d2c_section *relocations,
			  struct target *target, struct d2c_error *err)
{
	struct d2c_relocations records;

	if (!d2c_relocations_open(object, relocations, &records, err) ||
	    !d2c_object_charge(object, relocations->size, err))
		return false;
	if (!records.count)
		return true;
	if (!target->machine)
		return d2c_fail(err,
				"%s: unknown relocation type %" PRIu32
				" of ELF machine %u; convert the linked file instead",
				target->section->name, d2c_relocations_get(&records, 0).type,
				object->machine);
	if (!load_addresses(object, relocations, target, err))
		return false;
	if (has_native_records(target, &records))
		return apply_native(target, &records, relocations->offset, err);
	for (size_t i = 0; i < records.count; i++)
		if (!apply(target, &records, i, err))
			return false;
	return true;
}

static bool load_part(const struct d2c_object *object, struct target *target, struct d2c_error *err)
{
	const struct d2c_section_state *states = object->state->sections;

	if (!d2c_section_copy(object, target->section, target->contents, target->size, err))
		return false;
	for (uint32_t i = states[target->section->index].relocations; i;
	     i = states[i].next_relocations)
		if (!apply_section(object, &object->sections[i], target, err))
			return false;
	return true;
}

/* The section, and the parts behind it. NULL on failure. */
static struct d2c_derived *link_parts(const struct d2c_object *object, const struct d2c_part *parts,
				      uint32_t first, struct d2c_error *err)
{
	struct d2c_derived *whole;
	uint32_t last = first;
	uint64_t end = 0;

	while (parts[last].next)
		last = parts[last].next;
	if (!d2c_section_size(object, &object->sections[last], &end, err))
		return NULL;
	end += parts[last].start;
	whole = d2c_derived_new(object, end - parts[first].start, err);
	for (uint32_t i = first; whole && i; i = parts[i].next) {
		struct target target = {
			.section = &object->sections[i],
			.machine = d2c_machine(object),
			.parts = parts,
			.contents = (uint8_t *)whole->words + (parts[i].start - parts[first].start),
			.size = (i == last ? end : parts[parts[i].next].start) - parts[i].start,
		};

		if (!load_part(object, &target, err)) {
			free(whole);
			return NULL;
		}
	}
	return whole;
}

bool d2c_object_section_bytes(const struct d2c_object *object, const struct d2c_section *section,
			      struct d2c_bytes *out, struct d2c_error *err)
{
	struct d2c_section_state *state = &object->state->sections[section->index];
	const struct d2c_part *parts;

	if (object->type != ET_REL || !d2c_section_has_contents(section) ||
	    !(d2c_section_is_dwarf(section) || strcmp(section->name, ".eh_frame") == 0))
		return d2c_section_decompress(object, section, out, err);
	parts = d2c_object_parts(object, err);
	if (!parts)
		return false;
	if (!state->relocations && !parts[section->index].next)
		return d2c_section_decompress(object, section, out, err);
	if (!state->relocated) {
		struct d2c_derived *made = link_parts(object, parts, section->index, err);

		if (!made)
			return false;
		d2c_derived_publish(&state->relocated, made);
	}
	*out = d2c_derived_bytes(state->relocated);
	return true;
}

const uint8_t *d2c_section_read(const struct d2c_object *object, const struct d2c_section *section,
				uint64_t offset, size_t size, uint8_t *buffer)
{
	const struct d2c_section_state *state = &object->state->sections[section->index];
	const struct d2c_derived *loaded =
		state->relocated ? state->relocated : state->decompressed;

	if (loaded)
		return d2c_derived_bytes(loaded).data + offset;
	offset += section->offset;
	if (buffer && object->fd >= 0 &&
	    pread(object->fd, buffer, size, (off_t)offset) == (ssize_t)size)
		return buffer;
	return object->image.data + offset;
}

void d2c_object_release_pages(const struct d2c_object *object, struct d2c_bytes contents)
{
	if (object->fd >= 0 &&
	    (uintptr_t)contents.data - (uintptr_t)object->image.data < object->image.size)
		d2c_os_release_pages(contents.data, contents.size);
}
