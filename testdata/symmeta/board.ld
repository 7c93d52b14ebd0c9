/* A microcontroller: data is stored in flash, and start-up code copies it to RAM. */
MEMORY {
	FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 16K
	RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4K
}
ENTRY(reset)
SECTIONS {
	.text : { *(.text*) *(.rodata*) } > FLASH
	.data : { _sdata = .; *(.data*) _edata = .; } > RAM AT > FLASH
	.bss : { _sbss = .; *(.bss*) *(COMMON) _ebss = .; } > RAM
	_end = .;
	/DISCARD/ : { *(.ARM.exidx*) }
}
