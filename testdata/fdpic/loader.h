/* The ABI's run-time structures, and what the test program needs of an operating system. */
#include <elf.h>

typedef Elf32_Word word;

struct load_map {
	Elf32_Half version, count;
	struct {
		word address, file_address, size;
	} segments[2];
};

struct link_map {
	struct load_map *map;
	word *got;
	const char *name;
	Elf32_Dyn *dynamic;
	struct link_map *next, *previous;
};

/* All that the loader allocates. */
struct heap {
	struct link_map links[2];
	struct load_map library_map;
	word r_debug[5];
	word descriptors[32][2], descriptor_count;
	char name[256];
};

enum {
	EXIT = 1,
	READ = 3,
	WRITE = 4,
	OPEN = 5,
	MMAP2 = 192
};

__attribute__((visibility("hidden"))) word call(word a, word b, word c, word d, word e, word f,
						word number);
