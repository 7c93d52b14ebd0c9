/* Where each loaded segment of a file lies in a process: struct elf32_fdpic_loadmap. */
#pragma once

#include "abi/fdpic/memory.h"

enum {
	D2C_MOST_SEGMENTS = 64
};

struct d2c_loaded_segment {
	uint32_t address, file_address, size;
};

struct d2c_load_map {
	uint32_t count;
	struct d2c_loaded_segment segments[D2C_MOST_SEGMENTS];
};

bool d2c_load_map_read(const struct d2c_memory *memory, uint32_t address, struct d2c_load_map *map,
		       struct d2c_error *err);
/* From a file that starts with the struct. */
bool d2c_load_map_read_file(const char *path, bool big_endian, struct d2c_load_map *map,
			    struct d2c_error *err);
/* From a list with an address for each PT_LOAD segment: "0x10000,0x2000f78". */
bool d2c_load_map_parse(const char *list, const struct d2c_object *object, struct d2c_load_map *map,
			struct d2c_error *err);
/* Searches the memory for the object's map. Without one, map->count is 0; two that differ fail. */
bool d2c_load_map_search(const struct d2c_memory *memory, const struct d2c_object *object,
			 struct d2c_load_map *map, struct d2c_error *err);

/*
 * Whether the map has exactly the object's segments. Linux with an MMU joins neighbours into one
 * entry; a map that fits is split again, so that the gaps belong to nothing.
 */
bool d2c_load_map_fit(struct d2c_load_map *map, const struct d2c_object *object);
bool d2c_load_maps_equal(const struct d2c_load_map *a, const struct d2c_load_map *b);
/* Between the addresses of the process and of the file. False if no segment holds the address. */
bool d2c_load_map_to_file(const struct d2c_load_map *map, uint32_t address, uint32_t *file_address);
bool d2c_load_map_to_process(const struct d2c_load_map *map, uint32_t file_address,
			     uint32_t *address);
