#include "abi/fdpic/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* In ARM's struct elf_prstatus, the registers start at byte 72. */
enum {
	R9_IN_STATUS = 72 + 9 * 4
};

bool d2c_memory_add_bytes(struct d2c_memory *memory, uint32_t address, struct d2c_bytes bytes,
			  struct d2c_error *err)
{
	if (!d2c_in_bounds(address, bytes.size, UINT64_C(1) << 32))
		return d2c_fail(err, "%zu bytes do not fit at 0x%" PRIx32, bytes.size, address);
	return !bytes.size ||
	       D2C_PUSH(&memory->ranges, (struct d2c_memory_range){ address, bytes }) ||
	       d2c_fail_memory(err);
}

static void read_registers(struct d2c_memory *memory, struct d2c_bytes notes)
{
	struct d2c_note note;

	while (!memory->has_r9 && d2c_next_note(memory->core, &notes, 4, &note)) {
		memory->has_r9 = note.type == NT_PRSTATUS && strcmp(note.owner, "CORE") == 0 &&
				 note.value.size >= R9_IN_STATUS + sizeof(memory->r9);
		if (memory->has_r9)
			memory->r9 = d2c_load32(note.value.data + R9_IN_STATUS, memory->big_endian);
	}
}

/* What a segment does not store was left out of the dump, and is not known to be zero. */
bool d2c_memory_add_core(struct d2c_memory *memory, const char *path, struct d2c_error *err)
{
	const struct d2c_object *core;

	if (!d2c_object_open(path, &memory->core, err))
		return false;
	core = memory->core;
	if (core->type != ET_CORE || core->machine != EM_ARM || core->is_64_bit ||
	    core->big_endian != memory->big_endian)
		return d2c_fail(
			err, "not a core file of a 32-bit ARM process in the program's byte order");
	for (uint32_t i = 0; i < core->segment_count; i++) {
		const struct d2c_segment *segment = &core->segments[i];
		struct d2c_bytes bytes = d2c_segment_bytes(core, segment);

		if (segment->type == PT_NOTE)
			read_registers(memory, bytes);
		if (segment->type == PT_LOAD &&
		    !d2c_memory_add_bytes(memory, (uint32_t)segment->address, bytes, err))
			return false;
	}
	return true;
}

bool d2c_memory_add_dump(struct d2c_memory *memory, uint32_t address, const char *path,
			 struct d2c_error *err)
{
	struct d2c_contents dump;

	if (!d2c_contents_read(path, &dump, err))
		return false;
	if (!D2C_PUSH(&memory->dumps, dump)) {
		d2c_contents_free(&dump);
		return d2c_fail_memory(err);
	}
	return d2c_memory_add_bytes(memory, address, dump.bytes, err);
}

void d2c_memory_free(struct d2c_memory *memory)
{
	for (size_t i = 0; i < memory->dumps.count; i++)
		d2c_contents_free(&memory->dumps.at[i]);
	free(memory->dumps.at);
	free(memory->ranges.at);
	d2c_object_close(memory->core);
}

bool d2c_memory_read(const struct d2c_memory *memory, uint64_t address, uint8_t *out, size_t size)
{
	for (size_t i = 0; size && i < memory->ranges.count;) {
		const struct d2c_memory_range *range = &memory->ranges.at[i++];
		uint64_t offset = address - range->address;

		if (address < range->address || offset >= range->bytes.size)
			continue;

		size_t part = D2C_MIN(size, range->bytes.size - offset);

		memcpy(out, range->bytes.data + offset, part);
		out += part;
		address += part;
		size -= part;
		i = 0;
	}
	return !size;
}

bool d2c_memory_words(const struct d2c_memory *memory, uint64_t address, uint32_t *words,
		      size_t count)
{
	if (!d2c_memory_read(memory, address, (uint8_t *)words, count * sizeof(*words)))
		return false;
	for (size_t i = 0; i < count; i++)
		words[i] = d2c_load32((const uint8_t *)&words[i], memory->big_endian);
	return true;
}
