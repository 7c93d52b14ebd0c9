/*
 * The constants of BTF version 1. They are not taken from <linux/btf.h>, whose sizes and masks
 * change with the kernel: the bytes that we write must not depend on the build host.
 */
#pragma once

#include <stdint.h>

#define D2C_BTF_SECTION ".BTF"
#define D2C_BTF_BASE_SECTION ".BTF.base"

enum {
	D2C_BTF_MAGIC = 0xeb9f,
	D2C_BTF_VERSION = 1,
	D2C_BTF_HEADER_SIZE = 24,	  /* the least */
	D2C_BTF_LAYOUT_HEADER_SIZE = 32,  /* of one that places a layout section */
	D2C_BTF_LAYOUT_ENTRY_SIZE = 4,	  /* bytes after the head, bytes for each item, and flags */
	D2C_BTF_HEAD_SIZE = 12,		  /* a record's name, info word, and size or type */
	D2C_BTF_MAX_VLEN = 0xffff,	  /* that every reader follows */
	D2C_BTF_MAX_WIDE_VLEN = 0xffffff, /* since Linux 7.2; we write it only for sites */
	/* The kernel's limits. */
	D2C_BTF_MAX_TYPE = 0xfffff,
	D2C_BTF_MAX_NAME_OFFSET = 0xffffff,
};

enum d2c_btf_kind {
	D2C_BTF_UNKNOWN,
	D2C_BTF_INT,
	D2C_BTF_PTR,
	D2C_BTF_ARRAY,
	D2C_BTF_STRUCT,
	D2C_BTF_UNION,
	D2C_BTF_ENUM,
	D2C_BTF_FWD,
	D2C_BTF_TYPEDEF,
	D2C_BTF_VOLATILE,
	D2C_BTF_CONST,
	D2C_BTF_RESTRICT,
	D2C_BTF_FUNC,
	D2C_BTF_FUNC_PROTO,
	D2C_BTF_VAR,
	D2C_BTF_DATASEC,
	D2C_BTF_FLOAT,
	D2C_BTF_DECL_TAG,
	D2C_BTF_TYPE_TAG,
	D2C_BTF_ENUM64,
	D2C_BTF_LOC_PARAM,
	D2C_BTF_LOC_PROTO,
	D2C_BTF_LOCSEC,
	D2C_BTF_KIND_COUNT,
};

enum d2c_btf_integer_encoding {
	D2C_BTF_SIGNED = 1 << 0,
	D2C_BTF_CHAR = 1 << 1,
	D2C_BTF_BOOL = 1 << 2,
};

enum d2c_btf_linkage {
	D2C_BTF_STATIC,
	D2C_BTF_GLOBAL,
	D2C_BTF_EXTERN,
};

/* The parts of a record's info word. */
#define D2C_BTF_INFO_VLEN(info) ((info) & D2C_BTF_MAX_WIDE_VLEN)
#define D2C_BTF_INFO_KIND(info) ((info) >> 24 & 0x7f)
#define D2C_BTF_INFO_KIND_FLAG(info) ((info) >> 31)

/* The parts of an integer's word. */
#define D2C_BTF_INT_BITS(word) ((word) & 0xff)
#define D2C_BTF_INT_OFFSET(word) ((word) >> 16 & 0xff)
#define D2C_BTF_INT_ENCODING(word) ((word) >> 24 & 0xf)

/* With kind_flag, a member's offset shares its word with the width. */
#define D2C_BTF_MAX_FLAGGED_OFFSET 0xffffff
