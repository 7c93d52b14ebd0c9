#include "ctf/view.h"

#include "ctf/kinds.h"
#include "ctf/records.h"
#include "object/compression.h"
#include "support/cursor.h"

#include <stdlib.h>

#define GNU_CTF_MAGIC 0xdff2

static bool has_magic(struct d2c_bytes bytes, uint16_t magic)
{
	return bytes.size >= 2 &&
	       (d2c_load16(bytes.data, false) == magic || d2c_load16(bytes.data, true) == magic);
}

bool d2c_is_ctf(struct d2c_bytes bytes)
{
	return has_magic(bytes, D2C_CTF_MAGIC);
}

static bool check_offsets(const struct d2c_ctf_header *header, unsigned word_size,
			  struct d2c_error *err)
{
	if (header->labels > header->objects || header->objects > header->functions ||
	    header->functions > header->types || header->types > header->strings)
		return d2c_fail(err, "the CTF header's offsets are out of order");
	if (header->labels % 4 || header->types % 4 || header->functions % word_size ||
	    (header->objects - header->labels) % D2C_CTF_LABEL_SIZE)
		return d2c_fail(err, "the CTF header's offsets are misaligned");
	if ((uint64_t)header->strings + header->strings_size > D2C_CTF_MAX_SIZE)
		return d2c_fail(err, "the CTF header claims more than the limit of 1 GiB");
	return true;
}

static bool read_header(struct d2c_ctf_view *view, struct d2c_bytes bytes, struct d2c_error *err)
{
	struct d2c_ctf_header *header = &view->header;
	uint32_t *const words[] = { &header->parent_label, &header->parent_name, &header->labels,
				    &header->objects,	   &header->functions,	 &header->types,
				    &header->strings,	   &header->strings_size };
	struct d2c_cursor cursor;

	if (has_magic(bytes, GNU_CTF_MAGIC))
		return d2c_fail(err, "this is GNU's CTF, another format; objdump --ctf reads it");
	if (!d2c_is_ctf(bytes))
		return d2c_fail(err, "not CTF: the magic number is missing");
	view->big_endian = d2c_load16(bytes.data, true) == D2C_CTF_MAGIC;
	cursor = d2c_cursor_at(bytes, 2, view->big_endian);
	header->version = d2c_take8(&cursor);
	header->flags = d2c_take8(&cursor);
	for (size_t i = 0; i < D2C_COUNT_OF(words); i++)
		*words[i] = d2c_take32(&cursor);
	if (cursor.overrun)
		return d2c_fail(err, "the CTF header is truncated");
	if (header->version != 2 && header->version != 3)
		return d2c_fail(err, "CTF version %u is not supported, only 2 and 3",
				header->version);
	view->stored_header = bytes.data;
	view->layout = d2c_ctf_layout(header->version);
	view->is_child = header->parent_name || header->parent_label;
	view->first_id = 1 + (view->is_child ? view->layout.child_bit : 0);
	return check_offsets(header, view->layout.word_size, err);
}

static bool inflate_body(struct d2c_ctf_view *view, struct d2c_bytes stored, size_t *used,
			 struct d2c_error *err)
{
	if (!d2c_check_expansion(stored.size, view->body.size, err))
		return false;
	view->body.data = view->inflated = malloc(view->body.size + 1);
	if (!view->inflated)
		return d2c_fail_memory(err);
	return d2c_inflate(stored, view->inflated, view->body.size, used, err);
}

/* Reading only the first of several would give its types to the wrong symbols. */
static bool check_alone(struct d2c_bytes stored, size_t used, struct d2c_error *err)
{
	while (used < stored.size && !stored.data[used])
		used++;
	return !d2c_is_ctf((struct d2c_bytes){ stored.data + used, stored.size - used }) ||
	       d2c_fail(err, "a linker has joined several CTF containers; convert the linked file, "
			     "or merge its objects with dwarf2ctf-ctfmerge");
}

static bool find_body(struct d2c_ctf_view *view, struct d2c_bytes bytes, struct d2c_error *err)
{
	struct d2c_bytes stored = { bytes.data + D2C_CTF_HEADER_SIZE,
				    bytes.size - D2C_CTF_HEADER_SIZE };
	size_t used = (size_t)view->header.strings + view->header.strings_size;

	view->body = (struct d2c_bytes){ stored.data, used };
	if (view->header.flags & D2C_CTF_COMPRESSED) {
		if (!inflate_body(view, stored, &used, err))
			return d2c_fail_within(err, D2C_CTF_BODY);
	} else if (used > stored.size) {
		return d2c_fail(err,
				"the CTF is truncated: its header states %zu bytes, and %zu follow",
				used, stored.size);
	}
	view->strings = (struct d2c_bytes){ view->body.data + view->header.strings,
					    view->header.strings_size };
	if (view->strings.size &&
	    (view->strings.data[0] || view->strings.data[view->strings.size - 1]))
		return d2c_fail(err, "the CTF strings do not start and end with a NUL");
	return check_alone(stored, used, err);
}

static bool read_labels(struct d2c_ctf_view *view, struct d2c_error *err)
{
	view->parent_name = d2c_ctf_string(view, view->header.parent_name);
	view->parent_label = d2c_ctf_string(view, view->header.parent_label);
	if (!view->parent_name || !view->parent_label)
		return d2c_fail(err,
				"the name or label of the CTF's parent lies outside the strings");
	view->label = "";
	view->label_count = (view->header.objects - view->header.labels) / D2C_CTF_LABEL_SIZE;
	for (uint32_t i = 0; i < view->label_count; i++) {
		view->label = d2c_ctf_label_at(view, i).name;
		if (!view->label)
			return d2c_fail(err, "the name of a CTF label lies outside the strings");
	}
	return true;
}

static bool open_container(struct d2c_ctf_view *view, struct d2c_bytes bytes, struct d2c_error *err)
{
	if (!read_header(view, bytes, err) || !find_body(view, bytes, err))
		return false;
	view->object_count =
		(view->header.functions - view->header.objects) / view->layout.word_size;
	return read_labels(view, err) && d2c_ctf_index_records(view, err);
}

bool d2c_ctf_view_open(struct d2c_ctf_view *view, struct d2c_bytes bytes, struct d2c_error *err)
{
	*view = (struct d2c_ctf_view){ 0 };
	return open_container(view, bytes, err);
}

bool d2c_ctf_view_open_object(struct d2c_ctf_view *view, const struct d2c_object *object,
			      struct d2c_error *err)
{
	const struct d2c_section *section = d2c_object_section(object, D2C_CTF_SECTION);
	const struct d2c_section *table;
	struct d2c_bytes bytes;

	*view = (struct d2c_ctf_view){ 0 };
	if (!section || section->type == SHT_NOBITS || !section->size)
		return d2c_fail_as(err, D2C_ERROR_NO_CONTAINER, "has no CTF (" D2C_CTF_SECTION ")");
	table = d2c_object_section_at(object, section->link);
	if (!table || (table->type != SHT_SYMTAB && table->type != SHT_DYNSYM))
		table = d2c_object_symbol_section(object);
	return d2c_symtab_open(object, table, &view->symtab, err) &&
	       d2c_object_section_bytes(object, section, &bytes, err) &&
	       open_container(view, bytes, err);
}

void d2c_ctf_view_close(struct d2c_ctf_view *view)
{
	free(view->function_offsets.at);
	free(view->type_offsets.at);
	free(view->inflated);
	*view = (struct d2c_ctf_view){ 0 };
}

const char *d2c_ctf_string(const struct d2c_ctf_view *view, uint32_t reference)
{
	if (reference & D2C_CTF_EXTERNAL_STRING)
		return d2c_string_at(view->symtab.strings, reference & ~D2C_CTF_EXTERNAL_STRING);
	return reference ? d2c_string_at(view->strings, reference) : "";
}

/* Some producers keep the compiler's spelling, "long unsigned int". */
static bool is_long(const char *name)
{
	const char *usual = name ? d2c_ctf_usual_integer_name(name) : NULL;

	return usual && (strcmp(usual, "long") == 0 || strcmp(usual, "unsigned long") == 0);
}

unsigned d2c_ctf_pointer_size(const struct d2c_ctf_view *view)
{
	if (view->symtab.object)
		return d2c_object_word_size(view->symtab.object);
	for (uint32_t i = 0; i < view->type_count; i++) {
		struct d2c_ctf_type type = d2c_ctf_type_at(view, i);

		if (type.kind == D2C_CTF_INTEGER && type.bits == 8 * type.size &&
		    (type.size == 4 || type.size == 8) && is_long(d2c_ctf_string(view, type.name)))
			return (unsigned)type.size;
	}
	return 8;
}

void d2c_ctf_put_uncompressed(const struct d2c_ctf_view *view, struct d2c_buffer *out)
{
	size_t start = out->size;

	d2c_put_bytes(out, view->stored_header, D2C_CTF_HEADER_SIZE);
	d2c_put_bytes(out, view->body.data, view->body.size);
	if (!out->failed)
		out->data[start + D2C_CTF_FLAGS_AT] &= ~D2C_CTF_COMPRESSED;
}
