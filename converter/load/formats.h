/* The table of formats. A new one gets a line in each list here and in formats.c. */
#pragma once

#include "btf/format.h"
#include "ctf/format.h"
#include "gnu_ctf/format.h"
#include "symbols/symbols.h"

/* In the order in which they are written and reported. */
enum {
	D2C_FORMAT_CTF,
	D2C_FORMAT_BTF,
	D2C_FORMAT_GNU_CTF,
	D2C_FORMAT_COUNT,
};

/* For the options that exist once for each format: its key, index and `release`. */
#define D2C_ROW_FOR_EACH_FORMAT(ROW)                                  \
	ROW("ctf", D2C_FORMAT_CTF, 0), ROW("btf", D2C_FORMAT_BTF, 0), \
		ROW("gnu-ctf", D2C_FORMAT_GNU_CTF, 1)

#define D2C_FORMAT_KEYS "--ctf and --btf, or else --gnu-ctf"
#define D2C_FORMAT_FILE_KEYS "--ctf-file or --btf-file, or with --gnu-ctf-file"
#define D2C_SOURCE_KEYS "dwarf|btf|ctf|gnu-ctf"
#define D2C_FORMAT_NAMES "CTF or BTF"
#define D2C_FORMAT_NAMES_AS_PREFERRED "BTF or CTF"
#define D2C_DEFAULT_SOURCE "the first that the file holds of BTF, CTF, DWARF and GNU CTF"

extern const struct d2c_format *const d2c_formats[D2C_FORMAT_COUNT];
/* Stands for DWARF where types are said to come from some format. It has a name, and no hooks. */
extern const struct d2c_format d2c_dwarf_format;
/* The formats and DWARF, in the order in which a file's types and parents are looked for. */
extern const struct d2c_format *const d2c_preferred_formats[D2C_FORMAT_COUNT + 1];

/* A zeroed struct gives the defaults. */
struct d2c_format_options {
	struct d2c_request requests[D2C_FORMAT_COUNT];
	struct d2c_ctf_options ctf;
	struct d2c_btf_options btf;
	struct d2c_gnu_ctf_options gnu_ctf;
	struct d2c_record_options records; /* for the formats that have records for symbols */
};

/* For that struct, but for its requests. */
extern const struct d2c_option_group d2c_format_groups[];
/* Those of them that bear on reading, and the rows that ask for an archive. */
extern const struct d2c_option_group d2c_reading_groups[];
extern const struct d2c_option d2c_archive_rows[];

/* The format's place in d2c_formats. */
size_t d2c_format_index(const struct d2c_format *format);
/* What the format's hooks take as their options. */
const void *d2c_options_of(const struct d2c_format_options *options,
			   const struct d2c_format *format);
