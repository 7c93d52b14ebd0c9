/* QEMU's lm3s6965evb: a Cortex-M3, which starts from the vectors at 0. */
MEMORY {
	FLASH (rx) : ORIGIN = 0, LENGTH = 256K
	RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4K
}
ENTRY(reset)
SECTIONS {
	.text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
	.init_array : {
		__init_array_start = .;
		KEEP(*(SORT(.init_array.*))) KEEP(*(.init_array))
		__init_array_end = .;
	} > FLASH
	.data : { _sdata = .; *(.data*) _edata = .; } > RAM AT > FLASH
	_sidata = LOADADDR(.data);
	/DISCARD/ : { *(.ARM.exidx*) }
}
