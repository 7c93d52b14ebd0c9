#include "abi/fdpic/module.h"

#include "object/fields.h"
#include "object/relocations.h"
#include "support/map.h"

#include <inttypes.h>
#include <stdlib.h>

const char *d2c_fdpic_relocation_name(uint32_t type)
{
	static const char *const names[] = {
		[R_ARM_TLS_DESC] = "R_ARM_TLS_DESC",
		[R_ARM_TLS_DTPMOD32] = "R_ARM_TLS_DTPMOD32",
		[R_ARM_TLS_DTPOFF32] = "R_ARM_TLS_DTPOFF32",
		[R_ARM_TLS_TPOFF32] = "R_ARM_TLS_TPOFF32",
		[R_ARM_TLS_GD32] = "R_ARM_TLS_GD32",
		[R_ARM_TLS_LDM32] = "R_ARM_TLS_LDM32",
		[R_ARM_TLS_LDO32] = "R_ARM_TLS_LDO32",
		[R_ARM_TLS_IE32] = "R_ARM_TLS_IE32",
		[R_ARM_TLS_LE32] = "R_ARM_TLS_LE32",
		[D2C_R_GOTFUNCDESC] = "R_ARM_GOTFUNCDESC",
		[D2C_R_GOTOFFFUNCDESC] = "R_ARM_GOTOFFFUNCDESC",
		[D2C_R_FUNCDESC] = "R_ARM_FUNCDESC",
		[D2C_R_FUNCDESC_VALUE] = "R_ARM_FUNCDESC_VALUE",
		[D2C_R_TLS_GD32_FDPIC] = "R_ARM_TLS_GD32_FDPIC",
		[D2C_R_TLS_LDM32_FDPIC] = "R_ARM_TLS_LDM32_FDPIC",
		[D2C_R_TLS_IE32_FDPIC] = "R_ARM_TLS_IE32_FDPIC",
	};

	return type < D2C_COUNT_OF(names) ? names[type] : NULL;
}

const char *d2c_descriptor_kind_name(enum d2c_descriptor_kind kind)
{
	static const char *const names[] = { "local", "rofixup", "bound", "lazy", "official" };

	return names[kind];
}

bool d2c_fdpic_value_of(const struct d2c_fdpic_module *module, const char *name, uint32_t *value)
{
	uint32_t index = d2c_symtab_find(&module->symbols.table, name);

	if (index)
		*value = (uint32_t)d2c_symtab_get(&module->symbols.table, index).value;
	return index;
}

static bool read_fixups(struct d2c_fdpic_module *module, struct d2c_error *err)
{
	const struct d2c_object *object = module->object;
	const struct d2c_section *section = d2c_object_section(object, ".rofixup");
	struct d2c_bytes bytes;
	uint32_t end;

	if (section) {
		module->fixups_address = (uint32_t)section->raw_address;
		module->fixups_size = (uint32_t)section->size;
		bytes = d2c_section_stored_bytes(object, section);
	} else if (d2c_fdpic_value_of(module, "__ROFIXUP_LIST__", &module->fixups_address) &&
		   d2c_fdpic_value_of(module, "__ROFIXUP_END__", &end)) {
		module->fixups_size = end - module->fixups_address;
		bytes = d2c_image_bytes(object, module->fixups_address);
	} else {
		return true;
	}
	module->has_fixups = true;
	for (size_t i = 0; i < D2C_MIN(bytes.size, module->fixups_size) / D2C_FDPIC_WORD; i++)
		if (!D2C_PUSH(&module->fixups,
			      d2c_load32(bytes.data + i * D2C_FDPIC_WORD, object->big_endian)))
			return d2c_fail_memory(err);
	return true;
}

static void find_got(struct d2c_fdpic_module *module)
{
	module->has_got = d2c_fdpic_value_of(module, "_GLOBAL_OFFSET_TABLE_", &module->got) ||
			  d2c_dynamic_word(module->object, DT_PLTGOT, &module->got);
	if (!module->has_got && module->fixups.count && module->object->type != ET_REL) {
		module->has_got = true;
		module->got = module->fixups.at[module->fixups.count - 1];
	}
}

static struct d2c_bytes dynamic_table(const struct d2c_object *object, uint64_t tag)
{
	uint32_t address;

	return d2c_dynamic_word(object, tag, &address) ? d2c_image_bytes(object, address)
						       : (struct d2c_bytes){ 0 };
}

static struct d2c_symbol dynamic_symbol(const struct d2c_object *object, const uint8_t *at,
					struct d2c_bytes strings)
{
	const char *name = d2c_string_at(strings, D2C_ELF_GET(object, at, Sym, st_name));
	uint64_t info = D2C_ELF_GET(object, at, Sym, st_info);
	struct d2c_symbol symbol = {
		.name = name ? name : "",
		.value = D2C_ELF_GET(object, at, Sym, st_value),
		.raw_section = (uint16_t)D2C_ELF_GET(object, at, Sym, st_shndx),
		.type = ELF32_ST_TYPE(info),
		.binding = ELF32_ST_BIND(info),
	};
	const struct d2c_section *section = d2c_object_section_at(object, symbol.raw_section);

	symbol.address = symbol.value;
	if (symbol.type == STT_SECTION && section)
		symbol.name = section->name;
	return symbol;
}

/* DT_RELSZ may take in the PLT's relocations, which are then read only as such. */
static bool read_dynamic(struct d2c_fdpic_module *module, bool is_plt, struct d2c_error *err)
{
	const struct d2c_object *object = module->object;
	const char *name = is_plt ? "DT_JMPREL" : "DT_REL";
	struct d2c_bytes records = dynamic_table(object, is_plt ? DT_JMPREL : DT_REL);
	struct d2c_bytes symbols = dynamic_table(object, DT_SYMTAB);
	struct d2c_bytes strings = dynamic_table(object, DT_STRTAB);
	const uint8_t *plt = is_plt ? NULL : dynamic_table(object, DT_JMPREL).data;
	uint32_t size = 0;

	d2c_dynamic_word(object, is_plt ? DT_PLTRELSZ : DT_RELSZ, &size);
	if (size > records.size)
		return d2c_fail(err, "the %" PRIu32 " bytes at %s are not in the file", size, name);
	for (size_t at = 0; at + sizeof(Elf32_Rel) <= size && records.data + at != plt;
	     at += sizeof(Elf32_Rel)) {
		uint64_t info = D2C_ELF_GET(object, records.data + at, Rel, r_info);
		uint64_t symbol = ELF32_R_SYM(info) * sizeof(Elf32_Sym);
		struct d2c_fdpic_relocation relocation = {
			.offset = (uint32_t)D2C_ELF_GET(object, records.data + at, Rel, r_offset),
			.type = ELF32_R_TYPE(info),
			.symbol.name = "",
			.is_plt = is_plt,
		};

		if (symbol && !d2c_in_bounds(symbol, sizeof(Elf32_Sym), symbols.size))
			return d2c_fail_at(err, name, at, "its symbol is not in the file");
		if (symbol)
			relocation.symbol = dynamic_symbol(object, symbols.data + symbol, strings);
		if (relocation.type != R_ARM_NONE && !D2C_PUSH(&module->relocations, relocation))
			return d2c_fail_memory(err);
	}
	return true;
}

/* Those for the linker: of an object file, or what --emit-relocs leaves. */
static bool read_static(struct d2c_fdpic_module *module, const struct d2c_section *section,
			struct d2c_error *err)
{
	const struct d2c_section *target = d2c_object_section_at(module->object, section->info);
	const struct d2c_symtab *symbols = &module->symbols.table;
	struct d2c_relocations records;

	if (!d2c_section_holds_relocations(section) || (section->flags & SHF_ALLOC) || !target ||
	    !(target->flags & SHF_ALLOC))
		return true;
	if (!d2c_relocations_open(module->object, section, &records, err))
		return false;
	if (module->relocations.count + records.count > module->object->image.size)
		return d2c_fail(err, "damaged section table: its relocations overlap");
	for (size_t i = 0; i < records.count; i++) {
		struct d2c_relocation record = d2c_relocations_get(&records, i);
		struct d2c_fdpic_relocation relocation = { (uint32_t)record.offset, record.type,
							   .target = target };

		if (record.symbol >= symbols->count)
			return d2c_fail(err, "%s: relocation %zu has a symbol that does not exist",
					section->name, i);
		relocation.symbol = d2c_symtab_get(symbols, record.symbol);
		if (relocation.symbol.type == STT_SECTION && relocation.symbol.section)
			relocation.symbol.name = relocation.symbol.section->name;
		if (!D2C_PUSH(&module->relocations, relocation))
			return d2c_fail_memory(err);
	}
	return true;
}

static struct d2c_descriptor relocated_descriptor(const struct d2c_fdpic_module *module,
						  const struct d2c_fdpic_relocation *relocation)
{
	const struct d2c_symbol *symbol = &relocation->symbol;
	struct d2c_descriptor descriptor = { D2C_DESCRIPTOR_BOUND, relocation->offset, symbol->name,
					     .has_entry = symbol->raw_section != SHN_UNDEF,
					     .entry = (uint32_t)symbol->value };
	uint32_t stored = 0;

	d2c_image_word(module->object, relocation->offset, &stored);
	if (relocation->type == D2C_R_FUNCDESC) {
		descriptor.kind = D2C_DESCRIPTOR_OFFICIAL;
	} else if (relocation->is_plt) {
		descriptor.kind = D2C_DESCRIPTOR_LAZY;
		descriptor.stub = stored;
	} else if (symbol->binding == STB_LOCAL) {
		descriptor.kind = D2C_DESCRIPTOR_LOCAL;
		descriptor.has_entry = true;
	}
	if (symbol->binding == STB_LOCAL && descriptor.kind != D2C_DESCRIPTOR_LAZY) {
		descriptor.symbol = NULL;
		descriptor.entry += stored;
	}
	return descriptor;
}

/* Nothing marks these, but they are two fixed-up words of which the second points at the GOT. */
static bool find_fixup_descriptors(struct d2c_fdpic_module *module)
{
	const struct d2c_object *object = module->object;
	struct d2c_map fixed = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i + 1 < module->fixups.count; i++)
		ok = d2c_map_set(&fixed, module->fixups.at[i], 1);
	for (size_t i = 0; ok && i < fixed.entries.count; i++) {
		struct d2c_descriptor descriptor = { D2C_DESCRIPTOR_FIXUP,
						     (uint32_t)fixed.entries.at[i].key,
						     .has_entry = true };
		uint64_t second = (uint64_t)descriptor.address + D2C_FDPIC_WORD;
		const struct d2c_segment *code;
		uint32_t got;

		if (d2c_map_get(&fixed, second) && d2c_image_word(object, second, &got) &&
		    got == module->got &&
		    d2c_image_word(object, descriptor.address, &descriptor.entry) &&
		    (code = d2c_segment_at(object, descriptor.entry, 1)) && (code->flags & PF_X))
			ok = D2C_PUSH(&module->descriptors, descriptor);
	}
	d2c_map_free(&fixed);
	return ok;
}

static int compare_descriptors(const void *left, const void *right)
{
	const struct d2c_descriptor *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static bool find_descriptors(struct d2c_fdpic_module *module)
{
	for (size_t i = 0; i < module->relocations.count; i++) {
		const struct d2c_fdpic_relocation *relocation = &module->relocations.at[i];

		if (!relocation->target &&
		    (relocation->type == D2C_R_FUNCDESC ||
		     relocation->type == D2C_R_FUNCDESC_VALUE) &&
		    !D2C_PUSH(&module->descriptors, relocated_descriptor(module, relocation)))
			return false;
	}
	if (!find_fixup_descriptors(module))
		return false;
	if (module->descriptors.count)
		qsort(module->descriptors.at, module->descriptors.count,
		      sizeof(*module->descriptors.at), compare_descriptors);
	return true;
}

const struct d2c_descriptor *d2c_fdpic_descriptor_at(const struct d2c_fdpic_module *module,
						     uint32_t address)
{
	const struct d2c_descriptor key = { .address = address }, *found = NULL;

	if (module->descriptors.count)
		found = bsearch(&key, module->descriptors.at, module->descriptors.count,
				sizeof(key), compare_descriptors);
	return found && found->kind != D2C_DESCRIPTOR_OFFICIAL ? found : NULL;
}

static bool check_marks(const struct d2c_object *object, struct d2c_error *err)
{
	if (object->machine != EM_ARM || object->is_64_bit)
		return d2c_fail_as(err, D2C_ERROR_OTHER_ABI,
				   "not ARM FDPIC: the file is not for 32-bit ARM");
	if (object->osabi != D2C_OSABI_ARM_FDPIC)
		return d2c_fail_as(
			err, D2C_ERROR_OTHER_ABI,
			"not ARM FDPIC: EI_OSABI is %u, not %d; compile with -mfdpic -Wa,--fdpic",
			object->osabi, D2C_OSABI_ARM_FDPIC);
	return true;
}

static bool read_module(struct d2c_fdpic_module *module, struct d2c_error *err)
{
	const struct d2c_object *object = module->object;

	if (!d2c_fdpic_symbols_open(object, &module->symbols, err) || !read_fixups(module, err) ||
	    !read_dynamic(module, false, err) || !read_dynamic(module, true, err))
		return false;
	for (uint32_t i = 1; i < object->section_count; i++)
		if (!read_static(module, &object->sections[i], err))
			return false;
	find_got(module);
	return find_descriptors(module) || d2c_fail_memory(err);
}

bool d2c_fdpic_open(const char *path, struct d2c_fdpic_module **out, struct d2c_error *err)
{
	struct d2c_fdpic_module *module = calloc(1, sizeof(*module));

	*out = NULL;
	if (!module)
		return d2c_fail_memory(err);
	if (d2c_object_open(path, &module->object, err) && check_marks(module->object, err) &&
	    read_module(module, err))
		*out = module;
	else
		d2c_fdpic_close(module);
	return *out != NULL;
}

void d2c_fdpic_close(struct d2c_fdpic_module *module)
{
	if (!module)
		return;
	free(module->fixups.at);
	free(module->relocations.at);
	free(module->descriptors.at);
	d2c_fdpic_symbols_free(&module->symbols);
	d2c_object_close(module->object);
	free(module);
}
