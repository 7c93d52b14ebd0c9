/* A container's records as text, in the layout of ctfdump. */
#pragma once

#include "ctf/view.h"

enum d2c_ctf_flavor {
	D2C_CTF_ILLUMOS,
	D2C_CTF_FREEBSD,
};

/* In the order of the output. */
enum d2c_ctf_dump_part {
	D2C_CTF_DUMP_HEADER = 1 << 0,
	D2C_CTF_DUMP_LABELS = 1 << 1,
	D2C_CTF_DUMP_OBJECTS = 1 << 2,
	D2C_CTF_DUMP_FUNCTIONS = 1 << 3,
	D2C_CTF_DUMP_TYPES = 1 << 4,
	D2C_CTF_DUMP_STRINGS = 1 << 5,
	D2C_CTF_DUMP_STATISTICS = 1 << 6,
};

/* A zeroed struct gives all parts, as illumos prints them. */
struct d2c_ctf_dump_options {
	enum d2c_ctf_flavor flavor;
	unsigned parts;
	bool on_terminal; /* control characters in names are then not written as they are */
	/* May be NULL: names that need the parent then read "(unknown pointer)" and so on. */
	const struct d2c_ctf_view *parent;
	/* Unless NULL, by position: the types to list, with no other part. */
	const bool *chosen;
};

/* Appends the text to `out`. Damaged names and ids are shown. */
bool d2c_ctf_dump(const struct d2c_ctf_view *view, const struct d2c_ctf_dump_options *options,
		  struct d2c_buffer *out, struct d2c_error *err);

/* "INTEGER", "TYPEDEF". */
const char *d2c_ctf_kind_name(enum d2c_ctf_kind kind);

/* The slots that name the entries: none if the symbols have changed. The caller frees slots->at. */
bool d2c_list_matching_slots(const struct d2c_ctf_view *view, d2c_slots *slots,
			     struct d2c_error *err);
/* The index of the next function or object symbol from slot *position on; 0 if none is left. */
uint32_t d2c_next_ctf_symbol(const d2c_slots *slots, size_t *position, bool is_function);
