/* The specification's example, at an address that Linux will map. Nothing refers to the key. */
#include <dwarf2ctf/sym_meta_info.h>

#include <stdint.h>
#include <stdio.h>

#define KEY_ADDRESS 0x10000000

uint16_t core0_key = 0x1234;
SYM_META_INFO(core0_key, SMT_RETAIN, 1);
SYM_META_INFO(core0_key, SMT_LOCATION, KEY_ADDRESS);

uint16_t collected = 0x5678;

int main(void)
{
	printf("%#x\n", *(volatile uint16_t *)KEY_ADDRESS);
	return 0;
}
