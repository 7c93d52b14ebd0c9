/*
 * Writes records as bpftool does, either way: a line for each record and each item, with fields
 * as key=value; or one JSON object with a list of "types". Write errors stay in the stream.
 */
#pragma once

#include "support/json.h"

/* Set `json.out` and the two flags; zero the rest. */
struct d2c_listing {
	struct d2c_json json;
	bool as_json;
	bool on_terminal; /* control characters in names are then not written as they are */
	bool in_record, in_items, in_item, wants_space;
};

void d2c_listing_begin(struct d2c_listing *listing);
void d2c_listing_end(struct d2c_listing *listing);

/* Each record or item ends the one before. */
void d2c_list_record(struct d2c_listing *listing, uint32_t id, const char *kind, const char *name);
/* Writes the count of items; `key` names their list. */
void d2c_list_items(struct d2c_listing *listing, const char *key, uint32_t count);
/* `name` is NULL for an item of a kind that has none. */
void d2c_list_item(struct d2c_listing *listing, const char *name);

void d2c_list_number(struct d2c_listing *listing, const char *key, uint64_t value);
void d2c_list_integer(struct d2c_listing *listing, const char *key, uint64_t value, bool is_signed);
void d2c_list_word(struct d2c_listing *listing, const char *key, const char *word);
/* The lines have these in hexadecimal, and in quotes as a name is. */
void d2c_list_flags(struct d2c_listing *listing, const char *key, uint32_t flags);
void d2c_list_text(struct d2c_listing *listing, const char *key, const char *text);
void d2c_list_linkage(struct d2c_listing *listing, uint32_t linkage);
/* Text that only the lines have. */
void d2c_list_aside(struct d2c_listing *listing, const char *text);
/* The same for the record that a section's entry refers to: " (VAR 'name')". */
void d2c_list_target(struct d2c_listing *listing, const char *kind, const char *name);
