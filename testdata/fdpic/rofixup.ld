/* The linker's script for plain ARM Linux does not define the bounds of the rofixups. */
SECTIONS {
	.rofixup : { __ROFIXUP_LIST__ = .; *(.rofixup) __ROFIXUP_END__ = .; }
} INSERT AFTER .rodata;
