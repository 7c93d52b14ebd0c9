#include "object/relocations.h"

#include "object/derived.h"
#include "object/fields.h"
#include "support/cursor.h"

#include <inttypes.h>
#include <stdlib.h>

/*
 * CREL is a header and records of LEB128 numbers, each the difference from the record before. A
 * record starts with that of the offset, whose low bits say which other fields follow.
 */
enum {
	CREL_SCALE_MASK = 3, /* in the header: offsets are stored shifted right by this */
	CREL_HAS_ADDENDS = 4,
	CREL_COUNT_SHIFT = 3,

	CREL_NEW_SYMBOL = 1,
	CREL_NEW_TYPE = 2,
	CREL_NEW_ADDEND = 4, /* without addends, this bit is the offset's */
};

static void take_compact_record(struct d2c_cursor *in, uint64_t header,
				struct d2c_relocation *record)
{
	unsigned flag_bits = header & CREL_HAS_ADDENDS ? 3 : 2;
	uint8_t first = d2c_take8(in);
	uint64_t step = (first & 0x7fU) >> flag_bits;

	/* With its flags the number may pass 64 bits, so its first byte is taken apart. */
	if (first & 0x80)
		step |= d2c_take_uleb128(in) << (7 - flag_bits);
	record->offset += step << (header & CREL_SCALE_MASK);
	if (first & CREL_NEW_SYMBOL)
		record->symbol += (uint32_t)d2c_take_sleb128(in);
	if (first & CREL_NEW_TYPE)
		record->type += (uint32_t)d2c_take_sleb128(in);
	if ((first & CREL_NEW_ADDEND) && (header & CREL_HAS_ADDENDS))
		record->addend = (int64_t)((uint64_t)record->addend + d2c_take_leb128(in, true));
}

static bool decode_compact(const struct d2c_object *object, struct d2c_cursor *in, uint64_t header,
			   struct d2c_relocation *records)
{
	struct d2c_relocation record = { 0 };

	for (uint64_t i = 0; i < header >> CREL_COUNT_SHIFT; i++) {
		take_compact_record(in, header, &record);
		if (!object->is_64_bit) {
			record.offset = (uint32_t)record.offset;
			record.addend = (int32_t)record.addend;
		}
		records[i] = record;
	}
	return !in->overrun;
}

static bool fail_count(const struct d2c_section *section, struct d2c_error *err)
{
	return d2c_fail(err, "%s: damaged: it holds no whole number of relocations", section->name);
}

static bool open_compact(const struct d2c_object *object, const struct d2c_section *section,
			 struct d2c_relocations *out, struct d2c_error *err)
{
	_Atomic(struct d2c_derived *) *slot = &object->state->sections[section->index].decoded;
	struct d2c_cursor in = d2c_cursor_at(d2c_section_stored_bytes(object, section), 0, false);
	uint64_t header = d2c_take_uleb128(&in), count = header >> CREL_COUNT_SHIFT;
	const struct d2c_derived *records = *slot;

	if (count > d2c_cursor_left(&in))
		return fail_count(section, err);
	if (!records) {
		struct d2c_derived *made =
			d2c_derived_new(object, count * sizeof(*out->decoded), err);

		if (!made)
			return false;
		if (!decode_compact(object, &in, header, (struct d2c_relocation *)made->words)) {
			free(made);
			return fail_count(section, err);
		}
		records = d2c_derived_publish(slot, made);
	}
	*out = (struct d2c_relocations){
		.object = object,
		.decoded = (const struct d2c_relocation *)records->words,
		.count = records->size / sizeof(*out->decoded),
		.has_addends = header & CREL_HAS_ADDENDS,
	};
	return true;
}

static size_t record_size(const struct d2c_object *object, bool has_addends)
{
	return has_addends ? D2C_ELF_SIZE(object, Rela) : D2C_ELF_SIZE(object, Rel);
}

bool d2c_relocations_open(const struct d2c_object *object, const struct d2c_section *section,
			  struct d2c_relocations *out, struct d2c_error *err)
{
	bool has_addends = section->type == SHT_RELA;
	size_t entry_size = record_size(object, has_addends);

	if (!d2c_section_holds_relocations(section))
		return d2c_fail(err,
				"%s: unknown kind of relocations, of section type %#" PRIx32
				"; convert the linked file instead",
				section->name, section->type);
	if (section->flags & SHF_COMPRESSED)
		return d2c_fail(err, "%s: compressed relocations are not supported", section->name);
	if (section->type == SHT_CREL)
		return open_compact(object, section, out, err);
	if (section->size % entry_size)
		return fail_count(section, err);
	*out = (struct d2c_relocations){
		.object = object,
		.entries = object->image.data + section->offset,
		.count = section->size / entry_size,
		.has_addends = has_addends,
	};
	return true;
}

static struct d2c_relocation get_in_place(const struct d2c_relocations *table, size_t index)
{
	const struct d2c_object *object = table->object;
	const uint8_t *entry = table->entries + index * record_size(object, table->has_addends);
	uint64_t info = D2C_ELF_GET(object, entry, Rel, r_info);
	uint64_t addend = table->has_addends ? D2C_ELF_GET(object, entry, Rela, r_addend) : 0;
	uint64_t offset = D2C_ELF_GET(object, entry, Rel, r_offset);

	if (!object->is_64_bit)
		return (struct d2c_relocation){ offset, (int32_t)addend,
						(uint32_t)ELF32_R_SYM(info), ELF32_R_TYPE(info) };
	/* MIPS64 has a 32-bit symbol, then four single bytes, whatever the byte order. */
	if (object->machine == EM_MIPS && !object->big_endian)
		info = info << 32 | __builtin_bswap32((uint32_t)(info >> 32));
	return (struct d2c_relocation){ offset, (int64_t)addend, (uint32_t)ELF64_R_SYM(info),
					(uint32_t)ELF64_R_TYPE(info) };
}

struct d2c_relocation d2c_relocations_get(const struct d2c_relocations *table, size_t index)
{
	return table->decoded ? table->decoded[index] : get_in_place(table, index);
}
