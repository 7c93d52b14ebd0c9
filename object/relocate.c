#include "object/relocate.h"

#include "object/derived.h"
#include "object/machines.h"
#include "object/relocations.h"
#include "object/symtab.h"
#include "support/array.h"
#include "support/cursor.h"
#include "support/prefetch.h"
#include "support/threads.h"
#include "support/threshold.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
	/* Records read at a time: few enough to be in the cache when applied. */
	BATCH = D2C_THRESHOLD(2048, 8),
	RUN = D2C_THRESHOLD(128, 4), /* records that share an entry of the index */
	MOST_OVERLAPPING_RUNS = 16,
	RECORDS_PER_JOB = D2C_THRESHOLD(64, 4) * BATCH,
	PREFETCH_BYTES = 2048,
	LONGEST_ULEB128 = 16
};

struct target {
	const struct d2c_section *section;
	const struct d2c_machine *machine;
	const struct d2c_part *parts;
	uint8_t *contents;
	uint64_t start; /* of the contents in the section; 0 but for a range */
	size_t size;
	const uint64_t *addresses; /* by symbol */
	size_t symbol_count;
	uint64_t held; /* what D2C_RELOCATE_HOLD left for the next record */
};

static bool load_addresses(const struct d2c_object *object, const struct d2c_section *relocations,
			   struct target *target, struct d2c_error *err)
{
	const struct d2c_section *section = d2c_object_section_at(object, relocations->link);
	_Atomic(struct d2c_derived *) *slot;
	const struct d2c_derived *addresses;

	if (!section)
		return d2c_fail(err, "%s: damaged: it links to no symbol table", relocations->name);
	slot = &object->state->sections[section->index].symbol_addresses;
	addresses = *slot;
	if (!addresses) {
		struct d2c_derived *made;
		struct d2c_symtab symbols;

		if (!d2c_symtab_open(object, section, &symbols, err))
			return false;
		made = d2c_derived_new(object, symbols.count * sizeof(uint64_t), err);
		if (!made)
			return false;
		for (uint32_t i = 0; i < symbols.count; i++) {
			struct d2c_symbol symbol = d2c_symtab_get(&symbols, i);

			made->words[i] = symbol.address;
			if (symbol.section)
				made->words[i] += target->parts[symbol.section->index].start;
		}
		addresses = d2c_derived_publish(slot, made);
	}
	target->addresses = addresses->words;
	target->symbol_count = addresses->size / sizeof(uint64_t);
	return true;
}

/* How many bytes the place has; 0 if they do not all lie in the section. */
static size_t size_of_place(const struct target *target, uint64_t offset, unsigned bits)
{
	size_t size = (bits + 7) / 8;

	if (bits != D2C_ULEB128_BITS)
		return d2c_in_bounds(offset, size, target->size) ? size : 0;
	for (size = 1; size <= LONGEST_ULEB128 && d2c_in_bounds(offset, size, target->size); size++)
		if (target->contents[offset + size - 1] < 0x80)
			return size;
	return 0;
}

static uint64_t load_place(const uint8_t *place, size_t size, unsigned bits, bool big_endian)
{
	struct d2c_cursor cursor = d2c_cursor_at((struct d2c_bytes){ place, size }, 0, big_endian);

	return bits == D2C_ULEB128_BITS ? d2c_take_uleb128(&cursor) : d2c_take_uint(&cursor, size);
}

static void store_place(uint8_t *place, size_t size, unsigned bits, uint64_t value, bool big_endian)
{
	if (bits == D2C_ULEB128_BITS)
		for (size_t i = 0; i < size; i++, value >>= 7)
			place[i] = (uint8_t)((place[i] & 0x80) | (value & 0x7f));
	else if (bits == 6)
		*place = (uint8_t)((*place & 0xc0) | (value & 0x3f));
	else
		d2c_store(place, size, value, big_endian);
}

static uint64_t combine(const struct target *target, enum d2c_relocation_action action,
			uint64_t offset, uint64_t old, uint64_t value)
{
	switch (action) {
	case D2C_RELOCATE_SET_RELATIVE:
		return value - target->parts[target->section->index].start - offset;
	case D2C_RELOCATE_SET_TLS:
		return value - target->machine->tls_bias;
	case D2C_RELOCATE_ADD:
		return old + value;
	case D2C_RELOCATE_SUBTRACT:
		return old - value;
	default:
		return value;
	}
}

static bool apply(struct target *target, const struct d2c_relocations *records, size_t index,
		  struct d2c_error *err)
{
	struct d2c_relocation record = d2c_relocations_get(records, index);
	const struct d2c_relocation_rule *rule = d2c_relocation_rule(target->machine, record.type);
	bool big_endian = records->object->big_endian;
	const char *name = target->section->name;
	uint64_t old, value;
	size_t size;

	if (!rule)
		return d2c_fail_at(err, name, record.offset,
				   "unknown %s relocation type %" PRIu32
				   "; convert the linked file instead",
				   target->machine->name, record.type);
	if (rule->action == D2C_RELOCATE_NOTHING)
		return true;
	if (record.symbol >= target->symbol_count)
		return d2c_fail_at(err, name, record.offset,
				   "a relocation refers to symbol %" PRIu32 " of %zu",
				   record.symbol, target->symbol_count);
	if (rule->action == D2C_RELOCATE_HOLD) {
		target->held = target->addresses[record.symbol] +
			       (rule->bits == D2C_ULEB128_BITS ? (uint64_t)record.addend : 0);
		return true;
	}
	size = size_of_place(target, record.offset, rule->bits);
	if (!size)
		return d2c_fail_at(err, name, record.offset,
				   "a relocation lies outside the section");
	old = load_place(target->contents + record.offset, size, rule->bits, big_endian);
	value = target->addresses[record.symbol] - target->held +
		(records->has_addends ? (uint64_t)record.addend : old);
	target->held = 0;
	/* Cut short, a made-up address could be that of another symbol. */
	if (rule->action == D2C_RELOCATE_SET_SHORT && (int64_t)value > UINT16_MAX)
		return d2c_fail_at(
			err, name, record.offset,
			"the object is larger than the 64 KiB that its DWARF can address; "
			"convert the linked file instead");
	store_place(target->contents + record.offset, size, rule->bits,
		    combine(target, rule->action, record.offset, old, value), big_endian);
	return true;
}

/*
 * Nearly all of a module's relocations store a plain 32 or 64 bits. Applies such records, in the
 * host's byte order, from `first` on; returns the index of the first that needs more care.
 */
static size_t apply_plain(const struct target *target, const Elf64_Rela *records, size_t first,
			  size_t count)
{
	const uint32_t set32 = target->machine->rules[0].type;
	const uint32_t set64 = target->machine->rules[1].type;
	const uint64_t *addresses = target->addresses;
	const size_t symbol_count = target->symbol_count;
	const size_t limit = target->size - D2C_MIN(target->size, sizeof(uint64_t));
	const uint64_t start = target->start;
	uint8_t *contents = target->contents;

	for (size_t i = first; i < count; i++) {
		uint64_t offset = records[i].r_offset - start, info = records[i].r_info, value;

		if (offset >= limit || ELF64_R_SYM(info) >= symbol_count)
			return i;
		value = addresses[ELF64_R_SYM(info)] + (uint64_t)records[i].r_addend;
		if (__builtin_expect(ELF64_R_TYPE(info) == set32, 1))
			d2c_store32(contents + offset, (uint32_t)value, D2C_HOST_BIG_ENDIAN);
		else if (ELF64_R_TYPE(info) == set64)
			d2c_store64(contents + offset, value, D2C_HOST_BIG_ENDIAN);
		else
			return i;
	}
	return count;
}

static bool has_native_records(const struct target *target, const struct d2c_relocations *records)
{
	const struct d2c_object *object = records->object;

	return object->is_64_bit && object->big_endian == D2C_HOST_BIG_ENDIAN && records->entries &&
	       records->has_addends && object->machine != EM_MIPS &&
	       target->machine->rules[1].bits == 64;
}

static bool read_batch(const struct d2c_object *object, const struct d2c_section *relocations,
		       size_t first, size_t count, Elf64_Rela *batch, struct d2c_error *err)
{
	return d2c_object_copy(object, relocations->offset + first * sizeof(*batch),
			       count * sizeof(*batch), batch, err);
}

static bool apply_native(struct target *target, const struct d2c_relocations *records,
			 const struct d2c_section *relocations, struct d2c_error *err)
{
	Elf64_Rela entries[BATCH];
	struct d2c_relocations batch = *records;

	batch.entries = (const uint8_t *)entries;
	for (size_t done = 0; done < records->count; done += batch.count) {
		batch.count = D2C_MIN(records->count - done, (size_t)BATCH);
		if (!read_batch(records->object, relocations, done, batch.count, entries, err))
			return false;
		for (size_t i = 0; (i = apply_plain(target, entries, i, batch.count)) < batch.count;
		     i++)
			if (!apply(target, &batch, i, err))
				return false;
	}
	return true;
}

static bool apply_section(const struct d2c_object *object, const struct d2c_section *relocations,
			  struct target *target, struct d2c_error *err)
{
	struct d2c_relocations records;

	if (!d2c_relocations_open(object, relocations, &records, err) ||
	    !d2c_object_charge(object, relocations->size, err))
		return false;
	if (!records.count)
		return true;
	if (!target->machine)
		return d2c_fail(err,
				"%s: unknown relocation type %" PRIu32
				" of ELF machine %u; convert the linked file instead",
				target->section->name, d2c_relocations_get(&records, 0).type,
				object->machine);
	if (!load_addresses(object, relocations, target, err))
		return false;
	if (has_native_records(target, &records))
		return apply_native(target, &records, relocations, err);
	for (size_t i = 0; i < records.count; i++)
		if (!apply(target, &records, i, err))
			return false;
	return true;
}

bool d2c_relocate(const struct d2c_object *object, const struct d2c_section *section,
		  const struct d2c_part *parts, uint8_t *contents, size_t size,
		  struct d2c_error *err)
{
	const struct d2c_section_state *states = object->state->sections;
	struct target target = { section, d2c_machine(object), parts, .size = size };

	target.contents = contents;
	for (uint32_t i = states[section->index].relocations; i; i = states[i].next_relocations)
		if (!apply_section(object, &object->sections[i], &target, err))
			return false;
	return true;
}

/* Where a run of records applies. In the index, `start` holds for later runs, `end` for earlier. */
struct span {
	uint64_t start, end;
};

struct indexing {
	const struct d2c_object *object;
	struct target target;
	const Elf64_Rela *records;
	size_t count;
	struct span *spans;
	atomic_bool is_plain;
};

/* 4 or 8; 0 if the record is not plain, or has no symbol. */
static unsigned plain_size(const struct target *target, uint64_t info)
{
	if (ELF64_R_SYM(info) >= target->symbol_count)
		return 0;
	if (__builtin_expect(ELF64_R_TYPE(info) == target->machine->rules[0].type, 1))
		return 4;
	return ELF64_R_TYPE(info) == target->machine->rules[1].type ? 8 : 0;
}

/* False if a record is not plain, or not sound. */
static bool measure_run(const struct target *target, const Elf64_Rela *records, size_t count,
			struct span *out)
{
	struct span span = { UINT64_MAX, 0 };

	for (size_t i = 0; i < count; i++) {
		unsigned size = plain_size(target, records[i].r_info);

		d2c_prefetch((const char *)&records[i] + PREFETCH_BYTES);
		if (!size || records[i].r_offset >= target->size)
			return false;
		span.start = D2C_MIN(span.start, records[i].r_offset);
		span.end = D2C_MAX(span.end, records[i].r_offset + size);
	}
	*out = span;
	return span.end <= target->size;
}

/* In place: with so little to do for each record, a copy would cost more than the mapping. */
static bool measure_runs(void *context, unsigned worker, size_t job, struct d2c_error *err)
{
	struct indexing *indexing = context;
	const Elf64_Rela *records = indexing->records + job * RECORDS_PER_JOB;
	size_t count = D2C_MIN(indexing->count - job * RECORDS_PER_JOB, (size_t)RECORDS_PER_JOB);
	struct span *span = indexing->spans + job * (RECORDS_PER_JOB / RUN);

	(void)worker;
	(void)err;
	for (size_t i = 0; i < count && indexing->is_plain; i += RUN)
		if (!measure_run(&indexing->target, records + i, D2C_MIN(count - i, (size_t)RUN),
				 span++))
			indexing->is_plain = false;
	d2c_object_release_pages(indexing->object, (struct d2c_bytes){ (const uint8_t *)records,
								       count * sizeof(*records) });
	return true;
}

/* Widens the spans until they ascend. False if each range would then need many others' records. */
static bool order_spans(struct span *spans, size_t count)
{
	for (size_t i = 1; i < count; i++)
		spans[i].end = D2C_MAX(spans[i].end, spans[i - 1].end);
	for (size_t i = count; i-- > 1;)
		spans[i - 1].start = D2C_MIN(spans[i - 1].start, spans[i].start);
	for (size_t i = MOST_OVERLAPPING_RUNS; i < count; i++)
		if (spans[i].start < spans[i - MOST_OVERLAPPING_RUNS].end)
			return false;
	return true;
}

bool d2c_index_relocations(const struct d2c_object *object, const struct d2c_section *section,
			   const struct d2c_part *parts, unsigned threads, struct d2c_error *err)
{
	struct d2c_section_state *state = &object->state->sections[section->index];
	const struct d2c_section *relocations = &object->sections[state->relocations];
	struct indexing indexing = {
		.object = object,
		.target = { section, d2c_machine(object), parts, .size = section->size },
		.is_plain = true,
	};
	struct d2c_relocations records;
	struct d2c_derived *made;
	size_t runs;
	bool ok;

	if (!state->relocations || object->state->sections[state->relocations].next_relocations ||
	    !indexing.target.machine || state->relocation_spans)
		return true;
	if (!d2c_relocations_open(object, relocations, &records, err))
		return false;
	/* A small section stays in the cache, where one pass costs less than two. */
	if (records.count <= RECORDS_PER_JOB || !has_native_records(&indexing.target, &records) ||
	    (uintptr_t)records.entries % _Alignof(Elf64_Rela))
		return true;
	if (!load_addresses(object, relocations, &indexing.target, err))
		return false;
	runs = (records.count + RUN - 1) / RUN;
	made = d2c_derived_new(object, runs * sizeof(struct span), err);
	if (!made)
		return false;
	indexing.spans = (struct span *)made->words;
	indexing.records = (const void *)records.entries;
	indexing.count = records.count;
	ok = d2c_run_jobs(threads, (records.count + RECORDS_PER_JOB - 1) / RECORDS_PER_JOB,
			  measure_runs, &indexing, err);
	if (ok && indexing.is_plain && order_spans(indexing.spans, runs))
		d2c_derived_publish(&state->relocation_spans, made);
	else
		free(made);
	return ok;
}

/* How many spans have the bound, their start or their end, at or below the offset. */
static size_t count_spans_up_to(const struct d2c_derived *index, bool by_end, uint64_t offset)
{
	const struct span *spans = (const struct span *)index->words;
	size_t low = 0, high = index->size / sizeof(*spans);

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if ((by_end ? spans[middle].end : spans[middle].start) <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Stores those bytes of a plain record's value that fall into the range. */
static void apply_clipped(const struct target *target, const Elf64_Rela *record)
{
	uint64_t place = record->r_offset - target->start;
	uint8_t bytes[sizeof(uint64_t)];
	unsigned size;

	/* A place before the range has wrapped around. */
	if (place + sizeof(bytes) >= target->size + sizeof(bytes))
		return;
	size = plain_size(target, record->r_info);
	if (!size)
		return;
	d2c_store(bytes, size,
		  target->addresses[ELF64_R_SYM(record->r_info)] + (uint64_t)record->r_addend,
		  D2C_HOST_BIG_ENDIAN);
	for (unsigned i = 0; i < size; i++)
		if (place + i < target->size)
			target->contents[place + i] = bytes[i];
}

bool d2c_relocate_range(const struct d2c_object *object, const struct d2c_section *section,
			uint64_t offset, uint8_t *contents, size_t size, struct d2c_error *err)
{
	const struct d2c_section_state *state = &object->state->sections[section->index];
	const struct d2c_section *relocations = &object->sections[state->relocations];
	struct target target = { section, d2c_machine(object), .start = offset, .size = size };
	size_t first = RUN * count_spans_up_to(state->relocation_spans, true, offset);
	size_t end = RUN * count_spans_up_to(state->relocation_spans, false, offset + size - 1);
	Elf64_Rela batch[BATCH];

	target.contents = contents;
	if (!load_addresses(object, relocations, &target, err))
		return false;
	for (end = D2C_MIN(end, relocations->size / sizeof(*batch)); first < end; first += BATCH) {
		size_t count = D2C_MIN(end - first, (size_t)BATCH);

		if (!read_batch(object, relocations, first, count, batch, err))
			return false;
		for (size_t i = 0; (i = apply_plain(&target, batch, i, count)) < count; i++)
			apply_clipped(&target, &batch[i]);
	}
	return true;
}
