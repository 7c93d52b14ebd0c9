#include "object/relocations.h"

#include "object/fields.h"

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
		return d2c_fail(err, "%s holds no relocations", section->name);
	if (section->flags & SHF_COMPRESSED)
		return d2c_fail(err, "%s: compressed relocations are not supported", section->name);
	if (section->size % entry_size)
		return d2c_fail(err, "%s: damaged: it holds no whole number of relocations",
				section->name);
	*out = (struct d2c_relocations){
		.object = object,
		.entries = object->image.data + section->offset,
		.count = section->size / entry_size,
		.has_addends = has_addends,
	};
	return true;
}

struct d2c_relocation d2c_relocations_get(const struct d2c_relocations *table, size_t index)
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
