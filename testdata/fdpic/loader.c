/*
 * Start-up code and a small dynamic loader, since Debian has no C library for FDPIC.
 *
 *	program together|apart exit|crash [LIBRARY]
 *
 * With "apart" the data segment is moved away from where the kernel put it. Nothing here uses a
 * variable or a function pointer, since there is no GOT yet.
 */
#include "loader.h"

enum {
	R_FUNCDESC = 163,
	R_FUNCDESC_VALUE
};

__asm__(".arm\n.global _start, call\n.hidden call\n.type _start, %function\n.type call, %function\n"
	"_start: mov r0, r7\n"
	"	add r1, sp, #4\n"
	"	adr r4, 1f\n"
	"	ldm r4, {r2, r3}\n"
	"	add r2, r2, r4\n"
	"	add r3, r3, r4\n"
	"	bl boot\n"
	"	ldr r9, [r0, #4]\n"
	"	add r1, sp, #4\n"
	"	bl run\n"
	"1:	.word __ROFIXUP_LIST__ - 1b, __ROFIXUP_END__ - 1b\n"
	"call:	push {r4, r5, r7}\n"
	"	add r7, sp, #12\n"
	"	ldm r7, {r4, r5, r7}\n"
	"	svc 0\n"
	"	pop {r4, r5, r7}\n"
	"	bx lr\n");

static void *allocate(word hint, word size)
{
	return (void *)call(hint, size, 7, 0x22, -1, 0, MMAP2);
}

static void copy(volatile char *to, const char *from, word size)
{
	while (size--)
		*to++ = *from++;
}

static void *moved(const struct link_map *link, word address)
{
	int i = address >= link->map->segments[1].file_address;

	return (char *)address - link->map->segments[i].file_address +
	       link->map->segments[i].address;
}

static word *tag(const struct link_map *link, Elf32_Sword wanted)
{
	for (Elf32_Dyn *entry = link->dynamic; entry && entry->d_tag; entry++)
		if (entry->d_tag == wanted)
			return &entry->d_un.d_val;
	return 0;
}

static void *table(const struct link_map *link, Elf32_Sword wanted)
{
	return tag(link, wanted) ? moved(link, *tag(link, wanted)) : 0;
}

static void find_dynamic(struct link_map *link)
{
	const Elf32_Ehdr *header = (void *)link->map->segments[0].address;
	const Elf32_Phdr *segments = (void *)((char *)header + header->e_phoff);

	for (int i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_DYNAMIC)
			link->dynamic = moved(link, segments[i].p_vaddr);
}

static void load_library(struct heap *heap, const char *path)
{
	Elf32_Ehdr *header = allocate(0, 1 << 16);
	struct link_map *link = &heap->links[1];

	call(call((word)path, 0, 0, 0, 0, 0, OPEN), (word)header, 1 << 16, 0, 0, 0, READ);
	for (int i = 0; i < 2; i++) {
		const Elf32_Phdr *segment = (Elf32_Phdr *)((char *)header + header->e_phoff) + i;
		char *place = allocate(i ? 0x28000000 : 0x50000000, segment->p_memsz);

		copy(place, (char *)header + segment->p_offset, segment->p_filesz);
		heap->library_map.segments[i].address = (word)place;
		heap->library_map.segments[i].file_address = segment->p_vaddr;
		heap->library_map.segments[i].size = segment->p_memsz;
	}
	for (volatile char *to = heap->name; *path;)
		*to++ = *path++;
	heap->library_map.count = 2;
	link->map = &heap->library_map;
	link->name = heap->name;
	link->previous = heap->links;
	heap->links->next = link;
	find_dynamic(link);
	link->got = table(link, DT_PLTGOT);
	heap->r_debug[0] = 1;
	heap->r_debug[1] = (word)heap->links;
	heap->r_debug[2] = (word)heap->descriptors;
	heap->r_debug[4] = (word)heap->links->got;
	*tag(heap->links, DT_DEBUG) = (word)heap->r_debug;
	heap->links->got[2] = (word)heap->links;
	link->got[2] = (word)link;
}

static int same(const char *a, const char *b)
{
	while (*a && *a == *b)
		a++, b++;
	return *a == *b;
}

/* Gives the symbol's address, and changes *link to the module that defines it. */
static word look_up(struct heap *heap, const struct link_map **link, const Elf32_Sym *symbol)
{
	const char *name = (char *)table(*link, DT_STRTAB) + symbol->st_name;

	if (symbol->st_shndx)
		return (word)moved(*link, symbol->st_value);
	for (*link = heap->links;; *link = (*link)->next) {
		const Elf32_Sym *symbols = table(*link, DT_SYMTAB);

		for (word i = 1; i < ((word *)table(*link, DT_HASH))[1]; i++)
			if (symbols[i].st_shndx &&
			    same(name, (char *)table(*link, DT_STRTAB) + symbols[i].st_name))
				return (word)moved(*link, symbols[i].st_value);
	}
}

/* A function whose name starts with "never" is left to be bound at its first call. */
static void relocate(struct heap *heap, const struct link_map *link, Elf32_Sword records,
		     Elf32_Sword size)
{
	const Elf32_Rel *record = table(link, records);

	for (word left = record ? *tag(link, size) / sizeof(*record) : 0; left--; record++) {
		const Elf32_Sym *symbol =
			(Elf32_Sym *)table(link, DT_SYMTAB) + ELF32_R_SYM(record->r_info);
		const char *name = (char *)table(link, DT_STRTAB) + symbol->st_name;
		word *place = moved(link, record->r_offset), type = ELF32_R_TYPE(record->r_info);
		const struct link_map *home = link;

		if (type == R_ARM_RELATIVE) {
			*place = (word)moved(link, *place);
		} else if (type == R_FUNCDESC) {
			word *descriptor = heap->descriptors[heap->descriptor_count++];

			descriptor[0] = look_up(heap, &home, symbol);
			descriptor[1] = (word)home->got;
			*place = (word)descriptor;
		} else if (records == DT_JMPREL) {
			place[0] = name[0] == 'n' ? (word)moved(link, *place)
						  : look_up(heap, &home, symbol);
			place[1] = (word)home->got;
		} else if (type != R_ARM_NONE) {
			*place += look_up(heap, &home, symbol);
			if (type == R_FUNCDESC_VALUE)
				place[1] = (word)home->got;
		}
	}
}

__attribute__((used)) static struct heap *boot(struct load_map *map, char **argv, const word *fixup,
					       const word *end)
{
	struct heap *heap = allocate(0x20000000, sizeof(*heap));
	struct link_map *program = heap->links;

	if (argv[1][0] == 'a') {
		char *data = allocate(0x30000000, map->segments[1].size + 0x128);

		copy(data + 0x128, (char *)map->segments[1].address, map->segments[1].size);
		map->segments[1].address = (word)data + 0x128;
	}
	program->map = map;
	program->got = moved(program, end[-1]);
	find_dynamic(program);
	for (; fixup < end - 1; fixup++)
		*(word *)moved(program, *fixup) =
			(word)moved(program, *(word *)moved(program, *fixup));
	if (argv[3])
		load_library(heap, argv[3]);
	for (struct link_map *link = program; link; link = link->next) {
		relocate(heap, link, DT_REL, DT_RELSZ);
		relocate(heap, link, DT_JMPREL, DT_PLTRELSZ);
	}
	return heap;
}
