#include "inspect/dump/listing.h"

#include "inspect/text.h"

#include <inttypes.h>

void d2c_listing_begin(struct d2c_listing *listing)
{
	if (!listing->as_json)
		return;
	if (!listing->json.depth)
		d2c_json_open_object(&listing->json, NULL);
	d2c_json_open_array(&listing->json, "types");
}

static void end_item(struct d2c_listing *listing)
{
	if (listing->as_json && listing->in_item)
		d2c_json_close_object(&listing->json);
	listing->in_item = false;
}

static void end_record(struct d2c_listing *listing)
{
	end_item(listing);
	if (listing->as_json && listing->in_items)
		d2c_json_close_array(&listing->json);
	if (listing->as_json && listing->in_record)
		d2c_json_close_object(&listing->json);
	else if (listing->in_record)
		fputc('\n', listing->json.out);
	listing->in_record = listing->in_items = false;
}

void d2c_listing_end(struct d2c_listing *listing)
{
	end_record(listing);
	if (!listing->as_json)
		return;
	d2c_json_close_array(&listing->json);
	d2c_json_close_object(&listing->json);
}

static void write_name(struct d2c_listing *listing, const char *name)
{
	fputc('\'', listing->json.out);
	if (listing->on_terminal)
		d2c_print_text(listing->json.out, name);
	else
		fputs(name, listing->json.out);
	fputc('\'', listing->json.out);
}

void d2c_list_record(struct d2c_listing *listing, uint32_t id, const char *kind, const char *name)
{
	end_record(listing);
	listing->in_record = listing->wants_space = true;
	if (listing->as_json) {
		d2c_json_open_object(&listing->json, NULL);
		d2c_json_uint(&listing->json, "id", id);
		d2c_json_string(&listing->json, "kind", kind);
		d2c_json_string(&listing->json, "name", name);
	} else {
		fprintf(listing->json.out, "[%" PRIu32 "] %s ", id, kind);
		write_name(listing, name);
	}
}

void d2c_list_items(struct d2c_listing *listing, const char *key, uint32_t count)
{
	d2c_list_number(listing, "vlen", count);
	listing->in_items = true;
	if (listing->as_json)
		d2c_json_open_array(&listing->json, key);
}

void d2c_list_item(struct d2c_listing *listing, const char *name)
{
	end_item(listing);
	listing->in_item = true;
	listing->wants_space = name != NULL;
	if (listing->as_json)
		d2c_json_open_object(&listing->json, NULL);
	else
		fputs("\n\t", listing->json.out);
	if (name && listing->as_json)
		d2c_json_string(&listing->json, "name", name);
	else if (name)
		write_name(listing, name);
}

static void write_key(struct d2c_listing *listing, const char *key)
{
	fprintf(listing->json.out, "%s%s=", listing->wants_space ? " " : "", key);
	listing->wants_space = true;
}

void d2c_list_integer(struct d2c_listing *listing, const char *key, uint64_t value, bool is_signed)
{
	if (listing->as_json && is_signed) {
		d2c_json_int(&listing->json, key, (int64_t)value);
	} else if (listing->as_json) {
		d2c_json_uint(&listing->json, key, value);
	} else {
		write_key(listing, key);
		fprintf(listing->json.out, is_signed ? "%" PRId64 : "%" PRIu64, value);
	}
}

void d2c_list_number(struct d2c_listing *listing, const char *key, uint64_t value)
{
	d2c_list_integer(listing, key, value, false);
}

void d2c_list_word(struct d2c_listing *listing, const char *key, const char *word)
{
	if (listing->as_json) {
		d2c_json_string(&listing->json, key, word);
	} else {
		write_key(listing, key);
		fputs(word, listing->json.out);
	}
}

void d2c_list_flags(struct d2c_listing *listing, const char *key, uint32_t flags)
{
	if (listing->as_json) {
		d2c_json_uint(&listing->json, key, flags);
	} else {
		write_key(listing, key);
		fprintf(listing->json.out, "0x%" PRIx32, flags);
	}
}

void d2c_list_text(struct d2c_listing *listing, const char *key, const char *text)
{
	if (listing->as_json) {
		d2c_json_string(&listing->json, key, text);
	} else {
		write_key(listing, key);
		write_name(listing, text);
	}
}

void d2c_list_linkage(struct d2c_listing *listing, uint32_t linkage)
{
	d2c_list_word(listing, "linkage", d2c_linkage_name(linkage));
}

void d2c_list_aside(struct d2c_listing *listing, const char *text)
{
	if (!listing->as_json)
		fputs(text, listing->json.out);
}

void d2c_list_target(struct d2c_listing *listing, const char *kind, const char *name)
{
	if (listing->as_json)
		return;
	fprintf(listing->json.out, " (%s ", kind);
	write_name(listing, name);
	fputc(')', listing->json.out);
}
