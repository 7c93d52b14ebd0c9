/* Firmware for rom.ld. It exits through semihosting, with a bit for each value that is right. */
#include <dwarf2ctf/sym_meta_info.h>

extern volatile char _sdata[], _edata[], _sidata[];
extern void (*const __init_array_start[])(void), (*const __init_array_end[])(void);

volatile int ordinary = 7;
volatile short __attribute__((SYM_META_LOCATION(0x20004000))) key = 0x1234;
volatile char name[] = "placed", zeroed[100];
volatile int left_alone;
const volatile int *const serial = &ordinary;
SYM_META_INFO(name, SMT_LOCATION, 0x20005000);
SYM_META_INFO(zeroed, SMT_LOCATION, 0x20006000);
SYM_META_INFO(left_alone, SMT_LOCATION, 0x20007000);
SYM_META_INFO(left_alone, SMT_NOINIT, 1);
SYM_META_INFO(serial, SMT_LOCATION, 0x3000);
SYM_META_INFO(serial, SMT_RETAIN, 1);

static void leave(int status)
{
	const int block[] = { 0x20026, status }; /* ADP_Stopped_ApplicationExit */
	register int call __asm__("r0") = 0x20;	 /* SYS_EXIT_EXTENDED */
	register const int *argument __asm__("r1") = block;

	__asm__ volatile("bkpt 0xab" : : "r"(call), "r"(argument) : "memory");
}

void reset(void)
{
	zeroed[99] = left_alone = 1; /* RAM holds anything at power-on */
	for (int i = 0; i < _edata - _sdata; i++)
		_sdata[i] = _sidata[i];
	for (int i = 0; i < __init_array_end - __init_array_start; i++)
		__init_array_start[i]();
	leave((key == 0x1234) | (name[5] == 'd') << 1 | !zeroed[99] << 2 | left_alone << 3 |
	      (**(int *volatile *)0x3000 == 7) << 4);
}

static const void *const vectors[]
	__attribute__((used, section(".vectors"))) = { (void *)0x20001000, reset };
