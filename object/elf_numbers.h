/*
 * The ELF numbers in use that some <elf.h> lacks. NetBSD's has only its own processor's
 * relocations.
 *
 * They replace the system's, so that every build uses the same ones; the pragma allows that.
 */
#pragma once
#pragma GCC system_header

#include <elf.h>

#ifndef SHF_COMPRESSED
typedef struct {
	Elf32_Word ch_type, ch_size, ch_addralign;
} Elf32_Chdr;

typedef struct {
	Elf64_Word ch_type, ch_reserved;
	Elf64_Xword ch_size, ch_addralign;
} Elf64_Chdr;
#endif

#define EF_MIPS_ABI2 0x20
#define EF_ARM_PIC 0x20
#define EF_ARM_BE8 0x800000

#define ELF_NOTE_GNU "GNU"
#define ELFCOMPRESS_ZLIB 1
#define ELFCOMPRESS_ZSTD 2

#define EM_ARC_COMPACT 93
#define EM_ALTERA_NIOS2 113
#define EM_QDSP6 164
#define EM_STM8 186
#define EM_MICROBLAZE 189
#define EM_RL78 197
#define EM_BPF 247
#define EM_CSKY 252
#define EM_LOONGARCH 258

#define NT_PRSTATUS 0x1
#define NT_GNU_BUILD_ID 0x3
#define NT_ARM_TLS 0x401

#define SHF_COMPRESSED 0x800
#define SHF_GNU_RETAIN 0x200000
#define SHN_MIPS_SCOMMON 0xff03
#define SHT_CREL 0x40000014

#define R_386_NONE 0
#define R_386_32 1
#define R_386_PC32 2
#define R_386_GOTOFF 9
#define R_386_GOTPC 10
#define R_386_16 20
#define R_386_8 22
#define R_386_TLS_LDO_32 32
#define R_386_TLS_DTPOFF32 36

#define R_390_NONE 0
#define R_390_8 1
#define R_390_16 3
#define R_390_32 4
#define R_390_PC32 5
#define R_390_64 22
#define R_390_PC64 23
#define R_390_TLS_LDO32 52
#define R_390_TLS_LDO64 53

#define R_68K_NONE 0
#define R_68K_32 1
#define R_68K_16 2
#define R_68K_8 3
#define R_68K_PC32 4
#define R_68K_TLS_LDO32 31

#define R_AARCH64_NONE 0
#define R_AARCH64_P32_ABS32 1
#define R_AARCH64_ABS64 257
#define R_AARCH64_ABS32 258
#define R_AARCH64_ABS16 259
#define R_AARCH64_PREL64 260
#define R_AARCH64_PREL32 261
#define R_AARCH64_TLS_DTPREL 1029
#define R_AARCH64_TLSDESC 1031

#define R_ALPHA_NONE 0
#define R_ALPHA_REFLONG 1
#define R_ALPHA_REFQUAD 2
#define R_ALPHA_SREL32 10
#define R_ALPHA_SREL64 11
#define R_ALPHA_DTPREL64 33

#define R_ARM_NONE 0
#define R_ARM_PC24 1
#define R_ARM_ABS32 2
#define R_ARM_REL32 3
#define R_ARM_ABS16 5
#define R_ARM_ABS8 8
#define R_ARM_SBREL32 9
#define R_ARM_THM_PC22 10
#define R_ARM_TLS_DESC 13
#define R_ARM_TLS_DTPMOD32 17
#define R_ARM_TLS_DTPOFF32 18
#define R_ARM_TLS_TPOFF32 19
#define R_ARM_JUMP_SLOT 22
#define R_ARM_GOTOFF 24
#define R_ARM_GOTPC 25
#define R_ARM_CALL 28
#define R_ARM_JUMP24 29
#define R_ARM_THM_JUMP24 30
#define R_ARM_TARGET1 38
#define R_ARM_PREL31 42
#define R_ARM_MOVW_ABS_NC 43
#define R_ARM_MOVW_PREL_NC 45
#define R_ARM_THM_MOVW_ABS_NC 47
#define R_ARM_THM_MOVW_PREL_NC 49
#define R_ARM_REL32_NOI 56
#define R_ARM_GOT_PREL 96
#define R_ARM_GOTOFF12 98
#define R_ARM_TLS_GD32 104
#define R_ARM_TLS_LDM32 105
#define R_ARM_TLS_LDO32 106
#define R_ARM_TLS_IE32 107
#define R_ARM_TLS_LE32 108

#define R_BPF_NONE 0

#define R_CKCORE_NONE 0
#define R_CKCORE_ADDR32 1
#define R_CKCORE_PCREL32 5
#define R_CKCORE_TLS_LDO32 55
#define R_CKCORE_TLS_DTPOFF32 57

#define R_IA64_NONE 0
#define R_IA64_DIR32LSB 37
#define R_IA64_DIR64LSB 39
#define R_IA64_FPTR64LSB 71
#define R_IA64_PCREL32LSB 77
#define R_IA64_PCREL64LSB 79
#define R_IA64_SECREL32LSB 101
#define R_IA64_SECREL64LSB 103
#define R_IA64_DTPREL32LSB 181
#define R_IA64_DTPREL64LSB 183

#define R_MICROBLAZE_NONE 0
#define R_MICROBLAZE_32 1
#define R_MICROBLAZE_32_PCREL 2
#define R_MICROBLAZE_64_NONE 9
#define R_MICROBLAZE_32_SYM_OP_SYM 10
#define R_MICROBLAZE_TLSDTPREL32 26

#define R_MIPS_NONE 0
#define R_MIPS_32 2
#define R_MIPS_64 18
#define R_MIPS_TLS_DTPREL32 39
#define R_MIPS_TLS_DTPREL64 41

#define R_NIOS2_NONE 0
#define R_NIOS2_BFD_RELOC_32 12
#define R_NIOS2_BFD_RELOC_16 13
#define R_NIOS2_BFD_RELOC_8 14
#define R_NIOS2_TLS_DTPREL 34

#define R_OR1K_NONE 0
#define R_OR1K_32 1
#define R_OR1K_16 2
#define R_OR1K_8 3
#define R_OR1K_32_PCREL 9
#define R_OR1K_TLS_DTPOFF 33

#define R_PARISC_NONE 0
#define R_PARISC_DIR32 1
#define R_PARISC_SECREL32 41
#define R_PARISC_FPTR64 64
#define R_PARISC_PLABEL32 65
#define R_PARISC_DIR64 80
#define R_PARISC_SECREL64 104
#define R_PARISC_TLS_DTPOFF32 244
#define R_PARISC_TLS_DTPOFF64 245

#define R_PPC_NONE 0
#define R_PPC_ADDR32 1
#define R_PPC_UADDR32 24
#define R_PPC_REL32 26
#define R_PPC_DTPREL32 78

#define R_PPC64_NONE 0
#define R_PPC64_ADDR32 1
#define R_PPC64_UADDR32 24
#define R_PPC64_REL32 26
#define R_PPC64_ADDR64 38
#define R_PPC64_UADDR64 43
#define R_PPC64_REL64 44
#define R_PPC64_DTPREL64 78

#define R_RISCV_NONE 0
#define R_RISCV_32 1
#define R_RISCV_64 2
#define R_RISCV_TLS_DTPREL32 8
#define R_RISCV_TLS_DTPREL64 9
#define R_RISCV_ADD8 33
#define R_RISCV_ADD16 34
#define R_RISCV_ADD32 35
#define R_RISCV_ADD64 36
#define R_RISCV_SUB8 37
#define R_RISCV_SUB16 38
#define R_RISCV_SUB32 39
#define R_RISCV_SUB64 40
#define R_RISCV_RELAX 51
#define R_RISCV_SUB6 52
#define R_RISCV_SET6 53
#define R_RISCV_SET8 54
#define R_RISCV_SET16 55
#define R_RISCV_SET32 56
#define R_RISCV_32_PCREL 57

#define R_SH_NONE 0
#define R_SH_DIR32 1
#define R_SH_TLS_LDO_32 146
#define R_SH_TLS_DTPOFF32 150
#define R_SH_GOTOFF 166

#define R_SPARC_NONE 0
#define R_SPARC_32 3
#define R_SPARC_DISP32 6
#define R_SPARC_UA32 23
#define R_SPARC_64 32
#define R_SPARC_UA64 54
#define R_SPARC_TLS_DTPOFF32 76
#define R_SPARC_TLS_DTPOFF64 77

#define R_X86_64_NONE 0
#define R_X86_64_64 1
#define R_X86_64_PC32 2
#define R_X86_64_32 10
#define R_X86_64_32S 11
#define R_X86_64_16 12
#define R_X86_64_8 14
#define R_X86_64_DTPOFF64 17
#define R_X86_64_DTPOFF32 21
#define R_X86_64_PC64 24
#define R_X86_64_GOTOFF64 25
#define R_X86_64_GOTPC32 26
#define R_X86_64_GOTPC64 29
#define R_X86_64_TLSDESC 36
