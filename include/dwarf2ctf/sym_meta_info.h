/*
 * Symbol meta-information for stock GCC and clang. Link with `dwarf2ctf symmeta link`.
 *
 * In assembly that is preprocessed (.S), and in __asm__ at file scope:
 *
 *	.sym_meta_info core0_key, SMT_LOCATION, 0x1000
 *	.sym_meta_info report, SMT_PRINTF_FMT, "%d of %d: %f\n"
 *
 * In C and C++, at file scope:
 *
 *	SYM_META_INFO(core0_key, SMT_LOCATION, 0x1000);
 *	SYM_META_PRINTF(report, "%d of %" PRIu64 "\n");
 *
 * And on a definition, where the attribute `location` would be:
 *
 *	uint16_t __attribute__((SYM_META_LOCATION(0x1000))) core0_key = 0x1234;
 *
 * The symbol is spelled as in the symbol table, and must be defined in the same file. A static one
 * needs __attribute__((used)). In the directive, gas needs \073 for ';' and \042 for '"'.
 *
 * Each directive appends a record to the section .sym_meta_info: the symbol's name, the kind's
 * name, a value of 8 bytes and a format. The three strings end with a NUL.
 */
#ifndef DWARF2CTF_SYM_META_INFO_H
#define DWARF2CTF_SYM_META_INFO_H

/* The macros are written twice, since the preprocessor cannot quote their backslashes. */
/* clang-format off */
#ifdef __ASSEMBLER__

.macro .sym_meta_begin symbol, kind, value
	.pushsection .sym_meta_info, "", %progbits
	.asciz "\symbol", "\kind"
	.8byte \value
.endm
.macro .sym_meta_end
	.byte 0
	.popsection
.endm
.macro .sym_meta_info symbol:req, kind:req, value:req
	.ifc \kind,SMT_PRINTF_FMT
		.sym_meta_begin \symbol, \kind, 0
		.ascii "\value"
	.else
		.sym_meta_begin \symbol, \kind, "\value"
	.endif
	.sym_meta_end
.endm

#else

/* Link-time optimisation joins the assembly of several files, hence the guard. */
__asm__(".ifndef .Lsym_meta_info\n"
	".set .Lsym_meta_info, 1\n"
	".macro .sym_meta_begin symbol, kind, value\n"
		".pushsection .sym_meta_info, \"\", %progbits\n"
		".asciz \"\\symbol\", \"\\kind\"\n"
		".8byte \\value\n"
	".endm\n"
	".macro .sym_meta_end\n"
		".byte 0\n"
		".popsection\n"
	".endm\n"
	".macro .sym_meta_info symbol:req, kind:req, value:req\n"
		".ifc \\kind,SMT_PRINTF_FMT\n"
			".sym_meta_begin \\symbol, \\kind, 0\n"
			".ascii \"\\value\"\n"
		".else\n"
			".sym_meta_begin \\symbol, \\kind, \"\\value\"\n"
		".endif\n"
		".sym_meta_end\n"
	".endm\n"
	".endif");

#define SYM_META_TEXT_(...) #__VA_ARGS__

/* For the kinds that take a number. The assembler evaluates `value`, by its own precedences. */
#define SYM_META_INFO(symbol, kind, value) \
	__asm__(".sym_meta_info " SYM_META_TEXT_(symbol, kind) ", \"" SYM_META_TEXT_(value) "\"")

/* An attribute. `address` is an integer literal, or a macro for one. */
#define SYM_META_LOCATION(address) __section__(".sym_meta_location." SYM_META_TEXT_(address))

/* `format` is one or more string literals. A function may have several of these. */
#define SYM_META_PRINTF(function, format)                                           \
	__asm__(".sym_meta_begin " SYM_META_TEXT_(function) ", SMT_PRINTF_FMT, 0\n" \
		".ascii " SYM_META_TEXT_(format) "\n"                               \
		".sym_meta_end")

#endif
/* clang-format on */

#endif
