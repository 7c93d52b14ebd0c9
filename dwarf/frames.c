/*
 * A section holds an FDE for each function: a program that builds a table with a row for each
 * address. Of a row only the rule for the call frame's address matters here. An entry that we
 * cannot read resolves nothing, which leaves its arguments true, though less handy.
 */
#include "dwarf/frames.h"

#include "dwarf/unit/codes.h"
#include "support/cursor.h"
#include "support/sort.h"

#include <stdlib.h>

enum {
	MAX_REMEMBERED_RULES = 32,
};

struct frames {
	struct d2c_argument *arguments;
	D2C_ARRAY(struct d2c_keyed) wanted; /* their addresses and indexes, by address */

	const struct d2c_object *object;
	struct d2c_bytes bytes;
	uint64_t address; /* from which relative pointers count */
	bool is_eh_frame;
};

/* What a CIE says for its FDEs. */
struct common {
	uint64_t code_factor, data_factor;
	uint8_t word_size, encoding;
	bool has_augmentation_data;
	struct d2c_cursor program;
};

struct rule {
	uint64_t base, offset; /* D2C_FRAME_BASE if it is no register */
};

struct row {
	uint64_t address;
	struct rule rule, remembered[MAX_REMEMBERED_RULES];
	size_t depth;
};

struct entry {
	struct d2c_cursor body;
	bool is_common;
	uint64_t common_offset;
};

static struct entry take_entry(const struct frames *frames, struct d2c_cursor *in)
{
	uint64_t length = d2c_take32(in), place, id;
	size_t id_size = length == UINT32_MAX && !frames->is_eh_frame ? 8 : 4;
	struct entry entry = { .body = d2c_take_cursor(
				       in, length == UINT32_MAX ? d2c_take_uint(in, 8) : length) };

	place = (uint64_t)(entry.body.at - frames->bytes.data);
	id = d2c_take_uint(&entry.body, id_size);
	entry.is_common = id == (frames->is_eh_frame ? 0 : d2c_extend(UINT64_MAX, id_size, false));
	entry.common_offset = frames->is_eh_frame ? place - id : id;
	return entry;
}

static uint64_t take_encoded(struct d2c_cursor *in, uint8_t encoding, uint8_t word_size)
{
	unsigned format = encoding & DW_EH_PE_size_mask;
	size_t size = format == DW_EH_PE_absptr ? word_size : 1U << (format - 1);
	bool is_signed = encoding & DW_EH_PE_signed;

	if (format == DW_EH_PE_uleb128)
		return d2c_take_leb128(in, is_signed);
	if (size && size <= sizeof(uint64_t))
		return d2c_extend(d2c_take_uint(in, size), size, is_signed);
	d2c_cursor_exhaust(in);
	return 0;
}

static uint64_t take_pointer(const struct frames *frames, const struct common *common,
			     struct d2c_cursor *in)
{
	uint64_t place = frames->address + (uint64_t)(in->at - frames->bytes.data);
	uint64_t pointer = take_encoded(in, common->encoding, common->word_size);
	unsigned base = common->encoding & DW_EH_PE_base_mask;

	if (base && base != DW_EH_PE_pcrel)
		d2c_cursor_exhaust(in);
	return d2c_extend(pointer + (base ? place : 0), common->word_size, false);
}

/* The letters after a 'z' say what the data holds. Only that of an 'R' is needed. */
static bool read_augmentation(const char *letters, struct d2c_cursor data, struct common *common)
{
	for (; *letters && *letters != 'R'; letters++) {
		if (*letters == 'P')
			take_encoded(&data, d2c_take8(&data), common->word_size);
		else if (*letters == 'L')
			d2c_take8(&data);
		else if (*letters != 'S')
			return false;
	}
	if (*letters)
		common->encoding = d2c_take8(&data);
	return !data.overrun;
}

static bool read_common(const struct frames *frames, uint64_t offset, struct common *common)
{
	struct d2c_cursor section =
		d2c_cursor_at(frames->bytes, offset, frames->object->big_endian);
	struct entry entry = take_entry(frames, &section);
	struct d2c_cursor *in = &entry.body;
	uint8_t version = d2c_take8(in);
	const char *augmentation = d2c_take_string(in);

	*common = (struct common){ .word_size = d2c_object_word_size(frames->object),
				   .has_augmentation_data = *augmentation == 'z' };
	/* These are the sizes of an address and of a segment selector. */
	if (version >= 4 && (d2c_take8(in) != common->word_size || d2c_take8(in)))
		return false;
	common->code_factor = d2c_take_uleb128(in);
	common->data_factor = (uint64_t)d2c_take_sleb128(in);
	(void)(version == 1 ? d2c_take8(in) : d2c_take_uleb128(in)); /* the return address */
	if (*augmentation &&
	    !(common->has_augmentation_data &&
	      read_augmentation(augmentation + 1, d2c_take_cursor(in, d2c_take_uleb128(in)),
				common)))
		return false;
	common->program = *in;
	return entry.is_common && !in->overrun;
}

/* Passes over an instruction that concerns some other register. */
static void skip_operands(struct d2c_cursor *in, uint8_t operation)
{
	/* By DW_CFA_ code: 'n' is a number, and 'b' a block. */
	static const char *const operands[] = {
		[0x00] = "",   [0x05] = "nn", [0x06] = "n",  [0x07] = "n",  [0x08] = "n",
		[0x09] = "nn", [0x10] = "nb", [0x11] = "nn", [0x14] = "nn", [0x15] = "nn",
		[0x16] = "nb", [0x2d] = "",   [0x2e] = "n",  [0x2f] = "nn",
	};
	const char *next = operation < D2C_COUNT_OF(operands) ? operands[operation] : NULL;

	if (operation >= DW_CFA_offset)
		next = operation < DW_CFA_restore ? "n" : "";
	if (!next)
		d2c_cursor_exhaust(in);
	for (; next && *next; next++) {
		uint64_t number = d2c_take_uleb128(in);

		if (*next == 'b')
			d2c_take(in, number);
	}
}

/* An instruction that we do not know overruns the cursor. */
static void execute(const struct frames *frames, const struct common *common, struct d2c_cursor *in,
		    struct row *row)
{
	uint8_t operation = d2c_take8(in);

	if (operation >= DW_CFA_advance_loc && operation < DW_CFA_offset) {
		row->address += (operation - DW_CFA_advance_loc) * common->code_factor;
		return;
	}
	if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_sf ||
	    operation == DW_CFA_def_cfa_register)
		row->rule.base = d2c_take_uleb128(in);
	switch (operation) {
	case DW_CFA_set_loc:
		row->address = take_pointer(frames, common, in);
		break;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		row->address += d2c_take_uint(in, 1U << (operation - DW_CFA_advance_loc1)) *
				common->code_factor;
		break;
	case DW_CFA_def_cfa_register:
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_offset:
		row->rule.offset = d2c_take_uleb128(in);
		break;
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_offset_sf:
		row->rule.offset = (uint64_t)d2c_take_sleb128(in) * common->data_factor;
		break;
	case DW_CFA_def_cfa_expression:
		row->rule.base = D2C_FRAME_BASE;
		d2c_take(in, d2c_take_uleb128(in));
		break;
	case DW_CFA_remember_state:
		if (row->depth < MAX_REMEMBERED_RULES)
			row->remembered[row->depth++] = row->rule;
		else
			d2c_cursor_exhaust(in);
		break;
	case DW_CFA_restore_state:
		if (row->depth)
			row->rule = row->remembered[--row->depth];
		else
			d2c_cursor_exhaust(in);
		break;
	default:
		skip_operands(in, operation);
	}
}

static void resolve_in_function(const struct frames *frames, struct common *common,
				struct d2c_cursor in)
{
	struct row row = { take_pointer(frames, common, &in), .rule.base = D2C_FRAME_BASE };
	uint64_t start = row.address, size = take_encoded(&in, common->encoding, common->word_size);

	if (common->has_augmentation_data)
		d2c_take(&in, d2c_take_uleb128(&in));
	while (d2c_cursor_left(&common->program))
		execute(frames, common, &common->program, &row);
	/* A linker leaves address 0 to what it discards. */
	if (!start || common->program.overrun)
		return;
	for (size_t i = d2c_first_keyed_from(frames->wanted.at, frames->wanted.count, start);
	     i < frames->wanted.count && frames->wanted.at[i].key - start < size; i++) {
		struct d2c_argument *argument = &frames->arguments[frames->wanted.at[i].value];

		while (d2c_cursor_left(&in) && row.address <= frames->wanted.at[i].key)
			execute(frames, common, &in, &row);
		if (in.overrun)
			return;
		if (argument->base == D2C_FRAME_BASE && row.rule.base < D2C_CALL_FRAME) {
			argument->base = (uint32_t)row.rule.base;
			argument->number += row.rule.offset;
		}
	}
}

static bool resolve_by_section(struct frames *frames, const struct d2c_object *object,
			       bool is_eh_frame, struct d2c_error *err)
{
	const struct d2c_section *section =
		d2c_object_debug_section(object, is_eh_frame ? ".eh_frame" : ".debug_frame", NULL);
	struct d2c_cursor in;

	if (!section)
		return true;
	if (!d2c_object_section_bytes(object, section, &frames->bytes, err))
		return false;
	frames->object = object;
	frames->address = object->type == ET_REL ? 0 : section->address;
	frames->is_eh_frame = is_eh_frame;
	for (in = d2c_cursor_at(frames->bytes, 0, object->big_endian); d2c_cursor_left(&in);) {
		struct entry entry = take_entry(frames, &in);
		struct common common;

		if (!entry.is_common && read_common(frames, entry.common_offset, &common))
			resolve_in_function(frames, &common, entry.body);
	}
	return true;
}

static bool list_wanted(struct frames *frames, const struct d2c_definitions *definitions)
{
	for (size_t i = 0; i < definitions->sites.count; i++) {
		const struct d2c_found_site *site = &definitions->sites.at[i];
		uint32_t end = site->first_argument + d2c_argument_count(definitions, i);

		for (uint32_t at = site->first_argument; at < end; at++) {
			if (frames->arguments[at].base != D2C_CALL_FRAME)
				continue;
			frames->arguments[at].base = D2C_FRAME_BASE;
			if (!D2C_PUSH(&frames->wanted, (struct d2c_keyed){ site->address, at }))
				return false;
		}
	}
	return d2c_sort_keyed(frames->wanted.at, frames->wanted.count);
}

bool d2c_resolve_call_frames(const struct d2c_object *object, const struct d2c_object *debug_file,
			     struct d2c_definitions *definitions, struct d2c_error *err)
{
	struct frames frames = { .arguments = definitions->arguments.at };
	bool ok = list_wanted(&frames, definitions) || d2c_fail_memory(err);

	if (ok && frames.wanted.count)
		ok = resolve_by_section(&frames, debug_file ? debug_file : object, false, err) &&
		     resolve_by_section(&frames, object, true, err);
	free(frames.wanted.at);
	return ok;
}
