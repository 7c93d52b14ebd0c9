#include "abi/fdpic/code.h"

#include "support/cursor.h"

#include <inttypes.h>

/*
 * References across segments: one relative to the PC that leaves its own segment, or one relative
 * to the FDPIC register that leaves the GOT's.
 *
 * Relocations show them all, but a linked file has those only after --emit-relocs. Otherwise the
 * code is searched for the ABI's sequences: load a literal, then add the PC or R9 to it.
 */

enum base {
	NO_BASE,
	PC_BASE,
	GOT_BASE,
};

enum {
	FDPIC_REGISTER = 9,
	PC = 15,
	/* How far a compiler may move the addition from the load, in instructions. */
	WINDOW = 8,
};

static const char *const base_names[] = { [PC_BASE] = "the PC", [GOT_BASE] = "the GOT" };

/* Some are relative to the PC and lead to the GOT, whatever their symbol. */
static enum base base_of(uint32_t type, bool *leads_to_got)
{
	*leads_to_got = type == R_ARM_GOTPC || type == R_ARM_GOT_PREL || type == R_ARM_TLS_GD32 ||
			type == R_ARM_TLS_LDM32 || type == R_ARM_TLS_IE32;
	switch (type) {
	case R_ARM_GOTOFF:
	case R_ARM_GOTOFF12:
		return GOT_BASE;
	case R_ARM_REL32:
	case R_ARM_REL32_NOI:
	case R_ARM_PREL31:
	case R_ARM_PC24:
	case R_ARM_CALL:
	case R_ARM_JUMP24:
	case R_ARM_THM_PC22:
	case R_ARM_THM_JUMP24:
	case R_ARM_MOVW_PREL_NC:
	case R_ARM_THM_MOVW_PREL_NC:
		return PC_BASE;
	default:
		return *leads_to_got ? PC_BASE : NO_BASE;
	}
}

/* Before the link, the segments to be are known only as the writable one and the other. */
static bool crosses_in_object(const struct d2c_fdpic_relocation *relocation, enum base base,
			      bool leads_to_got)
{
	const struct d2c_symbol *symbol = &relocation->symbol;
	bool from_data = base == GOT_BASE || (relocation->target->flags & SHF_WRITE);

	if (leads_to_got || symbol->raw_section == SHN_COMMON)
		return !from_data;
	return symbol->section && from_data != !!(symbol->section->flags & SHF_WRITE);
}

static bool crosses(const struct d2c_fdpic_module *module, uint32_t from, uint32_t to)
{
	const struct d2c_segment *target = d2c_segment_at(module->object, to, 1);

	return target && target != d2c_segment_at(module->object, from, 1);
}

static void check_crossing_relocation(const struct d2c_fdpic_module *module,
				      const struct d2c_fdpic_relocation *relocation,
				      struct d2c_findings *findings)
{
	const struct d2c_symbol *symbol = &relocation->symbol;
	bool leads_to_got, is_crossing;
	enum base base = base_of(relocation->type, &leads_to_got);

	if (!base || (!leads_to_got && symbol->raw_section == SHN_UNDEF))
		return;
	if (module->object->type == ET_REL)
		is_crossing =
			relocation->target && crosses_in_object(relocation, base, leads_to_got);
	else
		is_crossing = crosses(module, base == PC_BASE ? relocation->offset : module->got,
				      leads_to_got ? module->got : (uint32_t)symbol->address);
	if (is_crossing)
		d2c_findings_add(findings, "inter-segment",
				 "the relocation at 0x%" PRIx32
				 " reaches '%s' in another segment relative to %s",
				 relocation->offset, symbol->name, base_names[base]);
}

struct code {
	const struct d2c_fdpic_module *module;
	struct d2c_bytes bytes;
	uint32_t address;
	bool big_endian;
	struct d2c_findings *findings;
};

/* The literal is added to `base` at `place`, where the PC reads as `pc`. */
static void check_sum(const struct code *code, uint32_t literal_address, enum base base,
		      uint32_t place, uint32_t pc)
{
	const struct d2c_fdpic_module *module = code->module;
	uint32_t from = base == PC_BASE ? place : module->got, literal, target;

	if (!d2c_image_word(module->object, literal_address, &literal) ||
	    (base == GOT_BASE && !module->has_got))
		return;
	target = literal + (base == PC_BASE ? pc : module->got);
	if (crosses(module, from, target))
		d2c_findings_add(code->findings, "inter-segment",
				 "the code at 0x%" PRIx32 " reaches 0x%" PRIx32
				 " in another segment relative to %s",
				 place, target, base_names[base]);
}

static enum base base_in(uint32_t other_register)
{
	return other_register == PC		  ? PC_BASE
	       : other_register == FDPIC_REGISTER ? GOT_BASE
						  : NO_BASE;
}

/* After `ldr rN, [pc, #offset]`, finds `add rD, BASE, rN` unless rN may be changed first. */
static void follow_arm_load(const struct code *code, size_t at)
{
	uint32_t load = d2c_load32(code->bytes.data + at, code->big_endian);
	uint32_t loaded = load >> 12 & 15, offset = load & 0xfff;
	uint32_t literal = code->address + (uint32_t)at + 8 + (load & 1 << 23 ? offset : -offset);

	if ((load & 0xff7f0000) != 0xe51f0000)
		return;
	for (size_t next = at + 4; next <= at + 4 * WINDOW && next + 4 <= code->bytes.size;
	     next += 4) {
		uint32_t word = d2c_load32(code->bytes.data + next, code->big_endian);
		uint32_t first = word >> 16 & 15, result = word >> 12 & 15, second = word & 15;
		uint32_t place = code->address + (uint32_t)next;
		/* An addition, or a load or store whose address is one. */
		bool adds = (word & 0x0fe00ff0) == 0x00800000 || (word & 0x0fa00ff0) == 0x07800000;
		enum base base = first == loaded ? base_in(second) : base_in(first);
		bool may_leave = (word >> 25 & 7) >= 4 || result == PC;
		/* Only arithmetic other than multiplication is sure not to write to `first`. */
		bool is_arithmetic = !(word & 0x0c000000) && (word & 0x02000090) != 0x90;

		if (adds && base && (first == loaded || second == loaded))
			check_sum(code, literal, base, place, place + 8);
		if (may_leave || result == loaded || (first == loaded && !is_arithmetic))
			return;
	}
}

/* The same for the 16-bit `ldr rN, [pc, #offset]` and `add rN, BASE`. */
static void follow_thumb_load(const struct code *code, size_t at)
{
	uint32_t load = d2c_load16(code->bytes.data + at, code->big_endian), loaded = load >> 8 & 7;
	uint32_t literal = ((code->address + (uint32_t)at + 4) & ~3U) + 4 * (load & 0xff);

	if ((load & 0xf800) != 0x4800)
		return;
	for (size_t next = at + 2; next <= at + 2 * WINDOW && next + 2 <= code->bytes.size;
	     next += 2) {
		uint32_t half = d2c_load16(code->bytes.data + next, code->big_endian);
		uint32_t place = code->address + (uint32_t)next;
		bool is_load = (half & 0xf800) == 0x4800;
		bool may_leave = half >= 0xbc00 || (half & 0xff00) == 0x4700;

		if ((half & 0xff87) == (0x4400 | loaded) && base_in(half >> 3 & 15))
			check_sum(code, literal, base_in(half >> 3 & 15), place, place + 4);
		if (may_leave || (half >> 8 & 7) == loaded || (!is_load && (half & 7) == loaded))
			return;
	}
}

/* It is read as both ARM and Thumb: a chance match would also have to point into a segment. */
static void follow_load(const struct code *code, size_t at)
{
	follow_thumb_load(code, at);
	if ((code->address + at) % 4 == 0)
		follow_arm_load(code, at);
}

/* Visits each halfword of code at which at least a word is left. */
static void search_code(const struct d2c_fdpic_module *module,
			void (*visit)(const struct code *code, size_t at),
			struct d2c_findings *findings)
{
	const struct d2c_object *object = module->object;

	for (uint32_t i = 0; i < object->segment_count; i++) {
		const struct d2c_segment *segment = &object->segments[i];
		struct code code = { module, d2c_segment_bytes(object, segment),
				     (uint32_t)segment->address,
				     object->big_endian && !(object->flags & EF_ARM_BE8),
				     findings };

		if (segment->type == PT_LOAD && (segment->flags & PF_X))
			for (size_t at = 0; at + 4 <= code.bytes.size; at += 2)
				visit(&code, at);
	}
}

void d2c_fdpic_check_crossings(const struct d2c_fdpic_module *module, struct d2c_findings *findings)
{
	bool has_all = false;

	for (size_t i = 0; i < module->relocations.count; i++) {
		check_crossing_relocation(module, &module->relocations.at[i], findings);
		has_all |= module->relocations.at[i].target != NULL;
	}
	if (!has_all)
		search_code(module, follow_load, findings);
}

/*
 * PLT entries, as the ABI shows them and GNU ld writes them: a call through a descriptor, whose
 * offset from the GOT follows. A lazy one goes on with its relocation's offset, and the code that
 * hands that to the resolver. The ABI allows other code, which is passed over.
 */

enum {
	PLT_DESCRIPTOR_AT = 16,
	PLT_RELOCATION_AT = 20,
	PLT_STUB_AT = 24,
};

/* Four instructions, in ARM and in Thumb. */
typedef uint32_t sequence[2][4];

static const sequence plt_call = { { 0xe59fc008, 0xe08cc009, 0xe59c9004, 0xe59cf000 },
				   { 0xc00cf8df, 0x0c09eb0c, 0x9004f8dc, 0xf000f8dc } };
static const sequence plt_stub = { { 0xe51fc00c, 0xe92d1000, 0xe599c004, 0xe599f000 },
				   { 0xc008f85f, 0xcd04f84d, 0xc004f8d9, 0xf000f8d9 } };

static bool has_sequence(const struct code *code, size_t at, const sequence wanted)
{
	struct d2c_cursor in = d2c_cursor_at(code->bytes, at, code->big_endian);
	uint32_t words[4];

	for (size_t i = 0; i < D2C_COUNT_OF(words); i++)
		words[i] = d2c_take32(&in);
	return memcmp(words, wanted[0], sizeof(words)) == 0 ||
	       memcmp(words, wanted[1], sizeof(words)) == 0;
}

/* Whether the relocation at that offset in DT_JMPREL is the one for the address. */
static bool relocates(const struct d2c_object *object, uint32_t offset, uint32_t address)
{
	uint32_t table, size, place;

	return d2c_dynamic_word(object, DT_JMPREL, &table) &&
	       d2c_dynamic_word(object, DT_PLTRELSZ, &size) && offset < size &&
	       offset % sizeof(Elf32_Rel) == 0 &&
	       d2c_image_word(object, (uint64_t)table + offset, &place) && place == address;
}

static void check_plt_entry(const struct code *code, size_t at)
{
	const struct d2c_fdpic_module *module = code->module;
	uint32_t entry = code->address + (uint32_t)at, offset, relocation;
	const struct d2c_descriptor *descriptor;
	const char *fault = NULL;

	if (!has_sequence(code, at, plt_call) ||
	    !d2c_image_word(module->object, entry + PLT_DESCRIPTOR_AT, &offset))
		return;
	descriptor = d2c_fdpic_descriptor_at(module, module->got + offset);
	if (!descriptor)
		fault = "where there is no descriptor";
	else if (descriptor->kind != D2C_DESCRIPTOR_LAZY ||
		 !has_sequence(code, at + PLT_STUB_AT, plt_stub))
		return;
	else if ((descriptor->stub & ~1U) != entry + PLT_STUB_AT)
		fault = "which does not lead back to its lazy code";
	else if (!d2c_image_word(module->object, entry + PLT_RELOCATION_AT, &relocation) ||
		 !relocates(module->object, relocation, descriptor->address))
		fault = "but does not give the resolver that descriptor's relocation";
	if (fault)
		d2c_findings_add(code->findings, "plt",
				 "the PLT entry at 0x%" PRIx32 " calls through 0x%" PRIx32 ", %s",
				 entry, module->got + offset, fault);
}

void d2c_fdpic_check_plt(const struct d2c_fdpic_module *module, struct d2c_findings *findings)
{
	if (module->has_got)
		search_code(module, check_plt_entry, findings);
}
