/* A kernel in miniature: one thing for each of pahole's features. */

#ifndef ID
#define ID 0 /* as before resolve_btfids has run */
#endif
#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

struct shared {
	int cells[2][3];
	double ratio;
} ordinary;

enum wide {
	WIDE = 1ULL << 40
};

struct request {
	char __attribute__((btf_type_tag("user"))) * buffer;
	enum wide flags __attribute__((btf_decl_tag("guarded")));
};

__attribute__((section(".data..percpu"))) struct request per_cpu = { 0 };

void plain__kfunc(void)
{
}

int fast_kfunc(int value)
{
	return value;
}

void *arena_kfunc(char *name, int *cell)
{
	return *name ? cell : 0;
}

void *not_a_kfunc(char *name, int *cell)
{
	return *name ? 0 : cell;
}

/* The layout that include/linux/btf_ids.h gives a set. */
#define SET(name, flags, members)                                          \
	__asm__(".pushsection .BTF_ids, \"a\"\n"                           \
		"__BTF_ID__set8__" #name ": .long 0, " #flags "\n" members \
		".size __BTF_ID__set8__" #name ", . - __BTF_ID__set8__" #name "\n.popsection")
#define MEMBER(name, flags) "__BTF_ID__func__" #name "__123: .long " TEXT(ID) ", " #flags "\n"

SET(kfuncs, 1,
    MEMBER(plain__kfunc, 3) MEMBER(fast_kfunc, 0x1000) MEMBER(arena_kfunc, 0xa000)
	    MEMBER(configured_out, 0));
SET(others, 0, MEMBER(not_a_kfunc, 0x1000));
