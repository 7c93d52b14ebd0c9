/*
 * Converts an object's DWARF to a bare BTF file, and describes structs and symbols from that.
 *
 *	cc describe.c $(pkg-config --cflags --libs libdwarf2ctf) -o describe
 *	./describe OBJECT OUT.btf NAME...
 */
#include <dwarf2ctf/dwarf2ctf.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_losses(const struct dwarf2ctf_result *result)
{
	const char *reason, *subject;

	for (size_t i = 0; dwarf2ctf_result_loss(result, DWARF2CTF_BTF, i, &reason, &subject); i++)
		fprintf(stderr, "%s: %s\n", reason, subject);
}

static bool convert(const char *object, const char *out, struct dwarf2ctf_error **error)
{
	struct dwarf2ctf_options *options = dwarf2ctf_options_new();
	struct dwarf2ctf_converter *converter = NULL;
	struct dwarf2ctf_result *result = NULL;

	if (options && dwarf2ctf_options_set(options, "btf-file", out, error))
		converter = dwarf2ctf_converter_new(options, error);
	dwarf2ctf_options_free(options);
	if (converter)
		result = dwarf2ctf_convert(converter, object, error);
	dwarf2ctf_converter_free(converter);
	if (!result)
		return false;
	print_losses(result);
	dwarf2ctf_result_free(result);
	return true;
}

static void print_declaration(const struct dwarf2ctf_types *types, dwarf2ctf_id id,
			      const char *name)
{
	char *text = dwarf2ctf_declaration(types, id, name);

	puts(text ? text : name);
	free(text);
}

static void print_layout(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	printf("struct %s: %" PRIu64 " bytes\n", dwarf2ctf_type_name(types, id),
	       dwarf2ctf_type_size(types, id));
	for (uint32_t i = 0; i < dwarf2ctf_item_count(types, id); i++) {
		printf("%6" PRIu64 "  ", dwarf2ctf_item_bit_offset(types, id, i) / 8);
		print_declaration(types, dwarf2ctf_item_type(types, id, i),
				  dwarf2ctf_item_name(types, id, i));
	}
}

static void describe(const struct dwarf2ctf_types *types, const char *name)
{
	dwarf2ctf_id id = dwarf2ctf_symbol_type(types, name);

	if (id)
		print_declaration(types, id, name);
	/* Different source files may each have a struct of this name. */
	for (id = dwarf2ctf_find(types, DWARF2CTF_STRUCT, name); id;
	     id = dwarf2ctf_find_next(types, id))
		print_layout(types, id);
}

int main(int argc, char **argv)
{
	struct dwarf2ctf_error *error = NULL;
	struct dwarf2ctf_types *types = NULL;

	if (argc < 3) {
		fputs("Usage: describe OBJECT OUT.btf NAME...\n", stderr);
		return 2;
	}
	if (convert(argv[1], argv[2], &error))
		types = dwarf2ctf_types_open(argv[2], NULL, &error);
	if (!types) {
		fprintf(stderr, "%s\n", error ? dwarf2ctf_error_message(error) : "out of memory");
		dwarf2ctf_error_free(error);
		return 1;
	}
	for (int i = 3; i < argc; i++)
		describe(types, argv[i]);
	dwarf2ctf_types_free(types);
	return 0;
}
