/*
 * A program for x86-64 Linux with start-up code like a microcontroller's, which it runs twice.
 * It exits with a bit for each variable that kept its value over the second time.
 */
#include <dwarf2ctf/sym_meta_info.h>

extern volatile char __bss_start[], BSS_END[];

volatile int cleared, left_alone, boots = 5, step = 1;
static volatile int private_state __attribute__((used));
SYM_META_INFO(left_alone, SMT_NOINIT, 1);
SYM_META_INFO(private_state, SMT_NOINIT, 1);
SYM_META_INFO(boots, SMT_NOINIT, 1);
SYM_META_INFO(cleared, SMT_NOINIT, 2);

static void start_up(void)
{
	for (volatile char *at = __bss_start; at < BSS_END; at++)
		*at = 0;
}

void _start(void)
{
	start_up();
	cleared = left_alone = private_state = 1;
	boots += step;
	start_up();
	__asm__ volatile("syscall"
			 :
			 : "a"(60),
			   "D"(cleared | left_alone << 1 | private_state << 2 | (boots == 6) << 3));
}
