#include "abi/fdpic/load_map.h"

#include "support/number.h"

#include <inttypes.h>

enum {
	HEADER_SIZE = 4,
	SEGMENT_SIZE = 12,
};

bool d2c_load_map_read(const struct d2c_memory *memory, uint32_t address, struct d2c_load_map *map,
		       struct d2c_error *err)
{
	uint8_t header[HEADER_SIZE];
	unsigned version, count;

	map->count = 0;
	if (!d2c_memory_read(memory, address, header, sizeof(header)))
		return d2c_fail(err, "the load map at 0x%" PRIx32 " is not in the memory given",
				address);
	version = d2c_load16(header, memory->big_endian);
	count = d2c_load16(header + 2, memory->big_endian);
	if (version != 0 || count < 1 || count > D2C_MOST_SEGMENTS)
		return d2c_fail(err,
				"the load map at 0x%" PRIx32 " has version %u and %u segments, not "
				"version 0 and 1 to %d",
				address, version, count, D2C_MOST_SEGMENTS);
	for (unsigned i = 0; i < count; i++) {
		uint32_t words[3];

		if (!d2c_memory_words(memory, (uint64_t)address + HEADER_SIZE + i * SEGMENT_SIZE,
				      words, D2C_COUNT_OF(words)))
			return d2c_fail(err, "the load map at 0x%" PRIx32 " is cut short", address);
		map->segments[i] = (struct d2c_loaded_segment){ words[0], words[1], words[2] };
	}
	map->count = count;
	return true;
}

bool d2c_load_map_read_file(const char *path, bool big_endian, struct d2c_load_map *map,
			    struct d2c_error *err)
{
	struct d2c_memory file = { .big_endian = big_endian };
	bool ok = d2c_memory_add_dump(&file, 0, path, err) && d2c_load_map_read(&file, 0, map, err);

	d2c_memory_free(&file);
	return ok || d2c_fail_within(err, "%s", path);
}

/* The map of the object, loaded where it was linked. False with no segments or too many. */
static bool unmoved_map(const struct d2c_object *object, struct d2c_load_map *map)
{
	map->count = 0;
	for (uint32_t i = 0; i < object->segment_count; i++) {
		const struct d2c_segment *segment = &object->segments[i];

		if (segment->type != PT_LOAD)
			continue;
		if (map->count == D2C_MOST_SEGMENTS)
			return false;
		map->segments[map->count++] =
			(struct d2c_loaded_segment){ (uint32_t)segment->address,
						     (uint32_t)segment->address,
						     (uint32_t)segment->memory_size };
	}
	return map->count;
}

bool d2c_load_map_parse(const char *list, const struct d2c_object *object, struct d2c_load_map *map,
			struct d2c_error *err)
{
	const char *at = list;

	if (!unmoved_map(object, map))
		return d2c_fail(err, "the file does not have 1 to %d segments", D2C_MOST_SEGMENTS);
	for (uint32_t i = 0; i < map->count; i++) {
		uint64_t address;

		at = d2c_scan_number(at + strspn(at, " "), &address);
		if (!at || *at++ != (i + 1 < map->count ? ',' : '\0') ||
		    !d2c_in_bounds(address, map->segments[i].size, UINT64_C(1) << 32))
			return d2c_fail(
				err,
				"'%s' is not a 32-bit address for each of the file's %" PRIu32
				" loaded segments, with commas between",
				list, map->count);
		map->segments[i].address = (uint32_t)address;
	}
	return true;
}

/* From the start of one segment to the end of another. */
static uint32_t span(const struct d2c_loaded_segment *first, const struct d2c_loaded_segment *last)
{
	return last->file_address + last->size - first->file_address;
}

bool d2c_load_map_fit(struct d2c_load_map *map, const struct d2c_object *object)
{
	struct d2c_load_map own;
	uint32_t next = 0;

	if (!unmoved_map(object, &own))
		return false;
	for (uint32_t i = 0; i < map->count; i++) {
		const struct d2c_loaded_segment *entry = &map->segments[i];

		if (next == own.count || own.segments[next].file_address != entry->file_address)
			return false;
		do {
			if (next == own.count)
				return false;
			own.segments[next].address += entry->address - entry->file_address;
		} while (span(entry, &own.segments[next++]) != entry->size);
	}
	if (next == own.count)
		*map = own;
	return next == own.count;
}

bool d2c_load_maps_equal(const struct d2c_load_map *a, const struct d2c_load_map *b)
{
	return a->count == b->count &&
	       memcmp(a->segments, b->segments, a->count * sizeof(*a->segments)) == 0;
}

/* A map repeats the file's addresses and sizes, which nothing else in memory does in that order. */
static bool search(const struct d2c_memory *memory, const struct d2c_object *object,
		   struct d2c_loaded_segment first, struct d2c_load_map *map, uint32_t *first_place,
		   struct d2c_error *err)
{
	struct d2c_load_map found;
	uint8_t start[2 * sizeof(uint32_t)];

	d2c_store32(start, first.file_address, memory->big_endian);
	d2c_store32(start + sizeof(uint32_t), first.size, memory->big_endian);
	for (size_t i = 0; i < memory->ranges.count; i++) {
		const struct d2c_memory_range *range = &memory->ranges.at[i];
		const uint8_t *end = range->bytes.data + range->bytes.size;

		for (const uint8_t *at = range->bytes.data;
		     (at = memmem(at, (size_t)(end - at), start, sizeof(start))); at++) {
			uint32_t place = range->address + (uint32_t)(at - range->bytes.data) -
					 HEADER_SIZE - (uint32_t)sizeof(uint32_t);

			if (!d2c_load_map_read(memory, place, &found, err) ||
			    !d2c_load_map_fit(&found, object))
				continue;
			if (map->count && !d2c_load_maps_equal(map, &found))
				return d2c_fail(
					err,
					"the memory has different load maps for it, at 0x%" PRIx32
					" and 0x%" PRIx32 "; choose one with --load-map",
					*first_place, place);
			*first_place = place;
			*map = found;
		}
	}
	return true;
}

bool d2c_load_map_search(const struct d2c_memory *memory, const struct d2c_object *object,
			 struct d2c_load_map *map, struct d2c_error *err)
{
	struct d2c_load_map own;
	uint32_t place = 0;

	map->count = 0;
	if (!unmoved_map(object, &own))
		return true;
	/* The first entry may reach to the end of any segment. */
	for (uint32_t last = 0; last < own.count; last++) {
		struct d2c_loaded_segment first = own.segments[0];

		first.size = span(&first, &own.segments[last]);
		if (!search(memory, object, first, map, &place, err))
			return false;
	}
	return true;
}

static bool translate(const struct d2c_load_map *map, bool to_file, uint32_t address, uint32_t *out)
{
	for (uint32_t i = 0; i < map->count; i++) {
		const struct d2c_loaded_segment *segment = &map->segments[i];
		uint32_t offset = address - (to_file ? segment->address : segment->file_address);

		if (offset < segment->size) {
			*out = offset + (to_file ? segment->file_address : segment->address);
			return true;
		}
	}
	return false;
}

bool d2c_load_map_to_file(const struct d2c_load_map *map, uint32_t address, uint32_t *file_address)
{
	return translate(map, true, address, file_address);
}

bool d2c_load_map_to_process(const struct d2c_load_map *map, uint32_t file_address,
			     uint32_t *address)
{
	return translate(map, false, file_address, address);
}
