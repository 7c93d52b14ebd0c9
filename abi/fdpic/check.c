#include "abi/fdpic/check.h"

#include "abi/fdpic/code.h"
#include "support/map.h"

#include <inttypes.h>

static bool lies_in(const struct d2c_fdpic_module *module, uint32_t address, uint32_t size,
		    uint32_t permission)
{
	const struct d2c_segment *segment = d2c_segment_at(module->object, address, size);

	return segment && (segment->flags & permission);
}

static void check_got(const struct d2c_fdpic_module *module, struct d2c_findings *findings)
{
	uint32_t dynamic;

	/* A stripped library without a PLT need not say where it is. */
	if (!module->has_got)
		return;
	if (d2c_dynamic_word(module->object, DT_PLTGOT, &dynamic) && dynamic != module->got)
		d2c_findings_add(findings, "got",
				 "DT_PLTGOT is 0x%" PRIx32
				 ", but _GLOBAL_OFFSET_TABLE_ is 0x%" PRIx32,
				 dynamic, module->got);
	if (module->got % D2C_FDPIC_WORD ||
	    !lies_in(module, module->got, D2C_GOT_RESERVED_WORDS * D2C_FDPIC_WORD, PF_W))
		d2c_findings_add(findings, "got",
				 "the GOT's reserved words, at 0x%" PRIx32
				 ", are not aligned words of a writable segment",
				 module->got);
}

/* `what` changes the word at the address. */
static void check_place(const struct d2c_fdpic_module *module, const char *what, uint32_t address,
			struct d2c_findings *findings)
{
	if (!d2c_segment_at(module->object, address, D2C_FDPIC_WORD))
		d2c_findings_add(findings, "relocation",
				 "%s changes 0x%" PRIx32 ", which is in no segment", what, address);
	else if (!lies_in(module, address, D2C_FDPIC_WORD, PF_W))
		d2c_findings_add(findings, "text-relocation",
				 "%s changes 0x%" PRIx32 ", in the read-only text segment", what,
				 address);
	else if (module->has_got && address - module->got < D2C_GOT_RESERVED_WORDS * D2C_FDPIC_WORD)
		d2c_findings_add(findings, "got",
				 "%s changes 0x%" PRIx32
				 ", which is reserved for the dynamic linker",
				 what, address);
}

static void check_fixup_table(const struct d2c_fdpic_module *module, struct d2c_findings *findings)
{
	const struct d2c_segment *segment =
		d2c_segment_at(module->object, module->fixups_address, module->fixups_size);
	uint32_t last = module->fixups.count ? module->fixups.at[module->fixups.count - 1] : 0;
	uint32_t start = module->fixups_address, end = start + module->fixups_size;

	if (!module->fixups.count || module->fixups_size != module->fixups.count * D2C_FDPIC_WORD)
		d2c_findings_add(findings, "rofixup",
				 ".rofixup has %" PRIu32 " bytes; it needs whole words, the GOT's "
				 "address at least",
				 module->fixups_size);
	else if (last != module->got)
		d2c_findings_add(findings, "last-rofixup",
				 "the last rofixup is 0x%" PRIx32
				 ", not the GOT's address 0x%" PRIx32,
				 last, module->got);
	if (!segment || (segment->flags & (PF_W | PF_X)) == PF_W)
		d2c_findings_add(findings, "rofixup",
				 ".rofixup is not in the text segment, where start-up code looks");
	d2c_fdpic_value_of(module, "__ROFIXUP_LIST__", &start);
	d2c_fdpic_value_of(module, "__ROFIXUP_END__", &end);
	if (start != module->fixups_address || end - start != module->fixups_size)
		d2c_findings_add(
			findings, "rofixup",
			"__ROFIXUP_LIST__ and __ROFIXUP_END__ are not the bounds of .rofixup");
}

static void check_fixups(const struct d2c_fdpic_module *module, struct d2c_findings *findings)
{
	struct d2c_map seen = { 0 };

	if (module->has_fixups)
		check_fixup_table(module, findings);
	else if (module->object->section_count && !d2c_is_library(module->object))
		d2c_findings_add(findings, "rofixup",
				 "there is no .rofixup, from which an executable learns its GOT");
	for (size_t i = 0; i + 1 < module->fixups.count; i++) {
		uint32_t address = module->fixups.at[i], *count = d2c_map_slot(&seen, address);

		findings->failed |= !count;
		if (count && ++*count > 1)
			d2c_findings_add(findings, "rofixup",
					 "0x%" PRIx32
					 " is listed again, and so would be moved twice",
					 address);
		else
			check_place(module, "a rofixup", address, findings);
	}
	d2c_map_free(&seen);
}

static void check_function_symbol(const struct d2c_fdpic_relocation *relocation,
				  struct d2c_findings *findings)
{
	const struct d2c_symbol *symbol = &relocation->symbol;

	if (relocation->type >= D2C_R_GOTFUNCDESC && relocation->type <= D2C_R_FUNCDESC_VALUE &&
	    (symbol->type == STT_OBJECT || symbol->type == STT_TLS || symbol->type == STT_COMMON))
		d2c_findings_add(findings, "descriptor",
				 "%s at 0x%" PRIx32 " refers to '%s', which is not a function",
				 d2c_fdpic_relocation_name(relocation->type), relocation->offset,
				 symbol->name);
}

static void check_dynamic_relocation(const struct d2c_fdpic_module *module,
				     const struct d2c_fdpic_relocation *relocation,
				     struct d2c_findings *findings)
{
	uint32_t type = relocation->type;

	check_place(module, "a dynamic relocation", relocation->offset, findings);
	if (type >= D2C_R_GOTFUNCDESC && type <= D2C_R_TLS_IE32_FDPIC && type != D2C_R_FUNCDESC &&
	    type != D2C_R_FUNCDESC_VALUE)
		d2c_findings_add(findings, "relocation",
				 "%s at 0x%" PRIx32 " is for the linker, not the loader",
				 d2c_fdpic_relocation_name(type), relocation->offset);
	else if ((relocation->is_plt || type == R_ARM_JUMP_SLOT) && type != D2C_R_FUNCDESC_VALUE)
		d2c_findings_add(findings, "plt",
				 "the PLT relocation at 0x%" PRIx32 " has type %" PRIu32
				 ", not R_ARM_FUNCDESC_VALUE",
				 relocation->offset, type);
}

/* In an object file, what the linker could only turn into a relocation of the text. */
static void check_object_relocation(const struct d2c_fdpic_relocation *relocation,
				    struct d2c_findings *findings)
{
	switch (relocation->type) {
	case R_ARM_ABS32:
	case R_ARM_MOVW_ABS_NC:
	case R_ARM_THM_MOVW_ABS_NC:
	case D2C_R_FUNCDESC:
		if (!(relocation->target->flags & SHF_WRITE) &&
		    relocation->symbol.raw_section != SHN_ABS)
			d2c_findings_add(findings, "text-relocation",
					 "%s+0x%" PRIx32
					 " holds the address of '%s', but is read-only",
					 relocation->target->name, relocation->offset,
					 relocation->symbol.name);
	}
}

static void check_relocations(const struct d2c_fdpic_module *module, struct d2c_findings *findings)
{
	for (size_t i = 0; i < module->relocations.count; i++) {
		const struct d2c_fdpic_relocation *relocation = &module->relocations.at[i];

		check_function_symbol(relocation, findings);
		if (!relocation->target)
			check_dynamic_relocation(module, relocation, findings);
		else if (module->object->type == ET_REL)
			check_object_relocation(relocation, findings);
	}
}

static void check_dynamic_tags(const struct d2c_object *object, struct d2c_findings *findings)
{
	uint32_t value, format = 0, flags = 0;

	d2c_dynamic_word(object, DT_FLAGS, &flags);
	d2c_dynamic_word(object, DT_PLTREL, &format);
	if (d2c_dynamic_word(object, DT_TEXTREL, &value) || (flags & DF_TEXTREL))
		d2c_findings_add(findings, "text-relocation", "the file is marked DT_TEXTREL");
	if (d2c_dynamic_word(object, DT_JMPREL, &value) && format != DT_REL)
		d2c_findings_add(findings, "plt", "DT_PLTREL is %" PRIu32 ", not DT_REL", format);
	if (d2c_dynamic_word(object, DT_RELA, &value))
		d2c_findings_add(findings, "relocation", "the file has DT_RELA; ARM uses DT_REL");
}

static void check_descriptor(const struct d2c_fdpic_module *module,
			     const struct d2c_descriptor *descriptor, struct d2c_findings *findings)
{
	bool is_lazy = descriptor->kind == D2C_DESCRIPTOR_LAZY;
	uint32_t address = descriptor->address, segment = 0;
	uint32_t code = is_lazy ? descriptor->stub : descriptor->entry;

	if (descriptor->kind == D2C_DESCRIPTOR_OFFICIAL)
		return;
	if (address % D2C_FDPIC_WORD || !lies_in(module, address, D2C_DESCRIPTOR_SIZE, PF_W))
		d2c_findings_add(findings, "descriptor",
				 "the descriptor at 0x%" PRIx32
				 " is not two aligned words of a writable segment",
				 address);
	else if (descriptor->kind != D2C_DESCRIPTOR_BOUND && !lies_in(module, code, 1, PF_X))
		d2c_findings_add(findings, "descriptor",
				 "the descriptor at 0x%" PRIx32 " leads to 0x%" PRIx32
				 ", which is not code",
				 address, code);
	else if ((is_lazy || descriptor->kind == D2C_DESCRIPTOR_LOCAL) &&
		 d2c_image_word(module->object, address + D2C_FDPIC_WORD, &segment) &&
		 segment != UINT32_MAX && segment >= module->object->segment_count)
		d2c_findings_add(findings, "descriptor",
				 "the second word of the descriptor at 0x%" PRIx32 " is 0x%" PRIx32
				 ", not a segment's index or -1",
				 address, segment);
}

/* GNU ld writes the tag only with a PLT. The loader and a program without one use .rofixup. */
static void check_got_tag(const struct d2c_fdpic_module *module, struct d2c_findings *warnings)
{
	const struct d2c_object *object = module->object;
	uint32_t value;

	if ((d2c_is_library(object) || d2c_segment_of_type(object, PT_INTERP)) &&
	    !d2c_dynamic_word(object, DT_PLTGOT, &value) &&
	    !d2c_fdpic_value_of(module, D2C_DEBUG_POINTER, &value))
		d2c_findings_add(
			warnings, "got",
			"there is no DT_PLTGOT, so uClibc-ng calls its functions with R9 = 0; "
			"GNU ld writes one if any call goes through the PLT");
}

static void check_start_up(const struct d2c_fdpic_module *module, struct d2c_findings *findings)
{
	const struct d2c_segment *stack = d2c_segment_of_type(module->object, PT_GNU_STACK);
	uint32_t size;

	if (!stack || !stack->memory_size)
		d2c_findings_add(findings, "stack", "no PT_GNU_STACK gives the size of the stack");
	else if (d2c_fdpic_value_of(module, "__stacksize", &size) && size != stack->memory_size)
		d2c_findings_add(findings, "stack",
				 "PT_GNU_STACK gives %" PRIu64
				 " bytes, but __stacksize is %" PRIu32,
				 stack->memory_size, size);
	if (!lies_in(module, (uint32_t)module->object->entry, 1, PF_X))
		d2c_findings_add(findings, "entry", "the entry point 0x%" PRIx64 " is not code",
				 module->object->entry);
}

static void check_module(const struct d2c_fdpic_module *module, struct d2c_findings *findings,
			 struct d2c_findings *warnings)
{
	const struct d2c_object *object = module->object;

	check_relocations(module, findings);
	/* Without the flag the ABI keeps the segments together, but real loaders do not. */
	d2c_fdpic_check_crossings(module, object->flags & EF_ARM_PIC ? findings : warnings);
	if (object->type == ET_REL) {
		if (module->has_fixups)
			d2c_findings_add(
				findings, "rofixup",
				"an object file has .rofixup, which only the linker makes");
		return;
	}
	check_dynamic_tags(object, findings);
	check_got(module, findings);
	check_got_tag(module, warnings);
	d2c_fdpic_check_plt(module, findings);
	check_fixups(module, findings);
	for (size_t i = 0; i < module->descriptors.count; i++)
		check_descriptor(module, &module->descriptors.at[i], findings);
	if (d2c_is_library(object))
		return;
	check_start_up(module, findings);
	if (object->flags & EF_ARM_PIC)
		d2c_findings_add(warnings, "pic-flag",
				 "Linux takes EF_ARM_PIC to mean that the segments move together, "
				 "so without an MMU it does not share the text");
}

bool d2c_fdpic_check(const char *path, struct d2c_findings *findings, struct d2c_findings *warnings,
		     struct d2c_error *err)
{
	struct d2c_fdpic_module *module;

	if (d2c_fdpic_open(path, &module, err))
		check_module(module, findings, warnings);
	else if (err->code == D2C_ERROR_OTHER_ABI)
		d2c_findings_add(findings, "abi", "%s", err->text);
	else
		return false;
	d2c_fdpic_close(module);
	return d2c_findings_ok(findings, err) && d2c_findings_ok(warnings, err);
}
