/* Small ELF images for the tests, laid out field by field with none of the code under test. */
#pragma once

#include "object/object.h"
#include "support/array.h"
#include "support/buffer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
	MAX_SAMPLE_SECTIONS = 16
};

struct sample_section {
	const char *name;
	uint32_t type, link, info;
	uint64_t flags, address;
	struct d2c_buffer contents;
};

struct sample {
	bool is_64_bit, big_endian;
	uint16_t type, machine;
	uint32_t count; /* sections so far, without the null one */
	struct sample_section sections[MAX_SAMPLE_SECTIONS];
	struct d2c_buffer image;
};

/* Sections are numbered from 1. The result is valid until the sample is freed. */
struct sample_section *add_section(struct sample *sample, const char *name, uint32_t type,
				   uint64_t flags);
/* Adds .symtab, with the null symbol, and after it .strtab. */
struct sample_section *add_symtab(struct sample *sample);
void add_symbol(const struct sample *sample, struct sample_section *symtab, const char *name,
		uint8_t info, uint16_t section, uint64_t value);
void add_relocation(const struct sample *sample, struct sample_section *section, uint64_t offset,
		    uint32_t symbol, uint32_t type, int64_t addend);

/* Adds .shstrtab and lays the image out. */
struct d2c_bytes finish_sample(struct sample *sample);
struct d2c_object *open_sample(struct sample *sample);
void free_sample(struct sample *sample);

void assert_error_has(const struct d2c_error *err, const char *text);
/* Gives the contents of section 1 or, unless `error` is NULL, insists on failing with that text. */
struct d2c_bytes load_first_section(const struct d2c_object *object, const char *error);
