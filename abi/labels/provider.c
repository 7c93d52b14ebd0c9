#include "abi/labels/provider.h"

#include "abi/image.h"
#include "object/relocations.h"
#include "support/texts.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

enum {
	VERSION_SIZE = 4,
	POINTER_SIZE = 8,
	SET_SIZE = 16,
	DESCRIPTOR_SIZE = 16,
	/* On aarch64 the thread pointer points at this many bytes, which come before any data. */
	CONTROL_BLOCK_SIZE = 16,
};

struct examination {
	const struct d2c_object *object;
	struct d2c_symtab exported;
	struct d2c_labels_provider *provider;
	struct d2c_findings *findings;
};

static const struct d2c_labels_abi versions[] = {
	{ "custom_labels_thread_local_data",
	  false,
	  { "libcustomlabels*.so" },
	  "libcustomlabels.*\\.so" },
	{ "custom_labels_current_set",
	  true,
	  { "*libcustomlabels*.so", "*customlabels.node" },
	  "libcustomlabels.*\\.so$|customlabels\\.node$" },
};

static bool allows_name(const struct d2c_labels_abi *abi, const char *path)
{
	for (size_t i = 0; i < D2C_COUNT_OF(abi->library_names) && abi->library_names[i]; i++)
		if (fnmatch(abi->library_names[i], d2c_base_name(path), 0) == 0)
			return true;
	return false;
}

/* Version 1 allows every name that version 0 does. */
bool d2c_labels_is_library_name(const char *path)
{
	return allows_name(&versions[1], path);
}

bool d2c_labels_check_name(const char *path, const struct d2c_labels_provider *provider,
			   struct d2c_findings *findings, struct d2c_error *err)
{
	char resolved[PATH_MAX];

	if (!provider->is_library || !provider->abi)
		return true;
	if (!realpath(path, resolved))
		return d2c_fail_errno(err, "cannot resolve the path");
	if (!allows_name(provider->abi, resolved))
		d2c_findings_add(findings, "file-name", "the library's name '%s' does not match %s",
				 d2c_base_name(resolved), provider->abi->library_rule);
	return d2c_findings_ok(findings, err);
}

static bool is_supported(const struct d2c_object *object)
{
	return object->is_64_bit && (object->machine == EM_X86_64 || object->machine == EM_AARCH64);
}

/* The symbol's index, or 0 after a finding. */
static uint32_t find_exported(const struct examination *exam, const char *rule, const char *name,
			      uint64_t size)
{
	uint32_t index = d2c_symtab_find(&exam->exported, name);
	struct d2c_symbol symbol;

	if (!index || (symbol = d2c_symtab_get(&exam->exported, index)).binding == STB_LOCAL) {
		d2c_findings_add(exam->findings, rule,
				 "%s is not a dynamic symbol that the file defines%s", name,
				 exam->provider->is_library
					 ? ""
					 : "; an executable exports it with "
					   "-Wl,--export-dynamic-symbol='custom_labels_*'");
		return 0;
	}
	if (symbol.size != size)
		d2c_findings_add(exam->findings, rule, "%s has %" PRIu64 " bytes, not %" PRIu64,
				 name, symbol.size, size);
	return index;
}

static void examine_version(const struct examination *exam)
{
	uint32_t index =
		find_exported(exam, "version-symbol", D2C_LABELS_VERSION_SYMBOL, VERSION_SIZE);
	struct d2c_labels_provider *provider = exam->provider;
	struct d2c_symbol symbol;

	if (!index || (symbol = d2c_symtab_get(&exam->exported, index)).size != VERSION_SIZE)
		return;
	provider->has_version = symbol.section && symbol.type != STT_TLS &&
				d2c_image_word(exam->object, symbol.value, &provider->version);
	if (!provider->has_version)
		d2c_findings_add(exam->findings, "version-symbol",
				 D2C_LABELS_VERSION_SYMBOL
				 " is not a constant in a loaded segment");
	else if (provider->version >= D2C_COUNT_OF(versions))
		d2c_findings_add(exam->findings, "version",
				 "the file has ABI version %" PRIu32 "; only 0 and 1 are known",
				 provider->version);
}

/* The block is padded until it is aligned as the segment is in the file. */
static int64_t block_offset(const struct d2c_object *object, const struct d2c_segment *tls)
{
	uint64_t mask = tls->alignment ? tls->alignment - 1 : 0;

	if (object->machine == EM_AARCH64)
		return (int64_t)(CONTROL_BLOCK_SIZE + ((tls->address - CONTROL_BLOCK_SIZE) & mask));
	return (int64_t)-(tls->memory_size + (-(tls->address + tls->memory_size) & mask));
}

/* A linker that binds the symbol within the library names none, and gives its offset. */
static bool is_descriptor_of(const struct examination *exam, struct d2c_relocation relocation,
			     uint32_t symbol)
{
	uint32_t type = exam->object->machine == EM_X86_64 ? R_X86_64_TLSDESC : R_AARCH64_TLSDESC;

	if (relocation.type != type)
		return false;
	if (relocation.symbol)
		return relocation.symbol == symbol && relocation.addend == 0;
	return (uint64_t)relocation.addend == exam->provider->tls_offset;
}

static bool find_descriptor(const struct examination *exam, uint32_t symbol, struct d2c_error *err)
{
	const struct d2c_object *object = exam->object;

	for (uint32_t i = 0; i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];
		struct d2c_relocations table;

		if (section->type != SHT_RELA || !(section->flags & SHF_ALLOC))
			continue;
		if (!d2c_relocations_open(object, section, &table, err))
			return false;
		for (size_t k = 0; k < table.count; k++) {
			struct d2c_relocation relocation = d2c_relocations_get(&table, k);

			if (is_descriptor_of(exam, relocation, symbol) &&
			    d2c_segment_at(object, relocation.offset, DESCRIPTOR_SIZE)) {
				exam->provider->access = D2C_LABELS_TLSDESC;
				exam->provider->descriptor = relocation.offset;
				return true;
			}
		}
	}
	d2c_findings_add(exam->findings, "tlsdesc",
			 "no TLSDESC relocation refers to %s; compile with "
			 "-ftls-model=global-dynamic -mtls-dialect=%s",
			 exam->provider->abi->data_symbol,
			 object->machine == EM_X86_64 ? "gnu2" : "desc");
	return true;
}

static bool examine_data(const struct examination *exam, struct d2c_error *err)
{
	const struct d2c_labels_abi *abi = exam->provider->abi;
	uint32_t index = find_exported(exam, "data-symbol", abi->data_symbol,
				       abi->is_pointer ? POINTER_SIZE : SET_SIZE);
	const struct d2c_segment *tls = d2c_segment_of_type(exam->object, PT_TLS);
	struct d2c_labels_provider *provider = exam->provider;
	struct d2c_symbol symbol;

	if (!index)
		return true;
	symbol = d2c_symtab_get(&exam->exported, index);
	provider->has_data = true;
	provider->tls_offset = symbol.value;
	if (symbol.type != STT_TLS || !tls ||
	    !d2c_in_bounds(symbol.value, symbol.size, tls->memory_size)) {
		d2c_findings_add(exam->findings, "data-symbol",
				 "%s is not in thread-local storage; define it with __thread",
				 abi->data_symbol);
		return true;
	}
	if (provider->is_library)
		return find_descriptor(exam, index, err);
	provider->access = D2C_LABELS_STATIC_TLS;
	provider->thread_offset =
		(int64_t)((uint64_t)block_offset(exam->object, tls) + symbol.value);
	return true;
}

bool d2c_labels_examine(const struct d2c_object *object, struct d2c_labels_provider *provider,
			struct d2c_findings *findings, struct d2c_error *err)
{
	struct examination exam = { object, .provider = provider, .findings = findings };

	*provider = (struct d2c_labels_provider){ .is_library = d2c_is_library(object) };
	if (object->type != ET_EXEC && object->type != ET_DYN)
		return d2c_fail(err, "neither an executable nor a shared library; link it first");
	if (!is_supported(object)) {
		d2c_findings_add(findings, "platform",
				 "the file is for neither 64-bit x86-64 nor aarch64");
		return d2c_findings_ok(findings, err);
	}
	if (!object->section_count)
		return d2c_fail(err,
				"the section headers, which lead to the symbols, are stripped");
	if (!d2c_symtab_open(object, d2c_object_section_of_type(object, SHT_DYNSYM), &exam.exported,
			     err))
		return false;
	examine_version(&exam);
	if (provider->version < D2C_COUNT_OF(versions))
		provider->abi = &versions[provider->version];
	return (!provider->abi || examine_data(&exam, err)) && d2c_findings_ok(findings, err);
}
