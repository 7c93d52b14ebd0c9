/*
 * Usage: client convert|list FILE [OPTION[=VALUE]]...
 * Prints all that the library's interface says about a conversion, or about a file's own types.
 */
#include <dwarf2ctf/dwarf2ctf.h>

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const kinds[] = {
	"void",	     "integer",	 "float",    "opaque",	 "pointer",  "array",	 "struct",
	"union",     "enum",	 "forward",  "typedef",	 "const",    "volatile", "restrict",
	"prototype", "type-tag", "decl-tag", "function", "variable", "section",
};

static void print_type(const struct dwarf2ctf_types *types, const char *label, dwarf2ctf_id id)
{
	char *text = dwarf2ctf_declaration(types, id, "");

	if (id)
		printf(" %s '%s'", label, text);
	free(text);
}

static void print_number(const char *label, int64_t number)
{
	if (number)
		printf(" %s %" PRId64, label, number);
}

static void print_record(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	enum dwarf2ctf_kind kind = dwarf2ctf_type_kind(types, id);
	const char *name = dwarf2ctf_type_name(types, id);
	dwarf2ctf_id underlying = dwarf2ctf_type_underlying(types, id);
	dwarf2ctf_id found = dwarf2ctf_find(types, kind, name);

	while (found && found != id)
		found = dwarf2ctf_find_next(types, found);
	assert(found == (*name ? id : 0));
	printf("%s %s:", kinds[kind], name);
	print_number("size", (int64_t)dwarf2ctf_type_size(types, id));
	print_number("signed", dwarf2ctf_type_is_signed(types, id));
	print_number("length", (int64_t)dwarf2ctf_array_length(types, id));
	print_number("item", dwarf2ctf_tagged_item(types, id) + 1);
	print_type(types, "target", dwarf2ctf_type_target(types, id));
	print_type(types, "underlying", underlying == id ? 0 : underlying);
	print_type(types, "symbol", dwarf2ctf_symbol_type(types, name));
	for (uint32_t i = 0; i < dwarf2ctf_item_count(types, id); i++) {
		printf("\n%s.%s:", name, dwarf2ctf_item_name(types, id, i));
		print_number("offset", (int64_t)dwarf2ctf_item_bit_offset(types, id, i));
		print_number("width", dwarf2ctf_item_bit_width(types, id, i));
		print_number("value", dwarf2ctf_item_value(types, id, i));
		print_type(types, "type", dwarf2ctf_item_type(types, id, i));
	}
	putchar('\n');
}

static void list(struct dwarf2ctf_types *types)
{
	dwarf2ctf_id last = dwarf2ctf_last_id(types);

	for (dwarf2ctf_id id = dwarf2ctf_first_own_id(types); id <= last; id++)
		print_record(types, id);
	assert(dwarf2ctf_type_kind(types, last + 1) == DWARF2CTF_VOID);
	assert(!dwarf2ctf_find_next(types, UINT32_MAX));
	assert(!*dwarf2ctf_item_name(types, last, UINT32_MAX));
	assert(!dwarf2ctf_symbol_type(types, "no such name"));
}

static void convert(struct dwarf2ctf_converter *converter, const char *path,
		    struct dwarf2ctf_error **error)
{
	struct dwarf2ctf_result *result = dwarf2ctf_convert(converter, path, error);
	const char *reason, *subject;

	if (!result)
		return;
	printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
	       dwarf2ctf_result_size(result, DWARF2CTF_CTF),
	       dwarf2ctf_result_size(result, DWARF2CTF_BTF),
	       dwarf2ctf_result_size(result, DWARF2CTF_GNU_CTF));
	for (size_t i = 0; dwarf2ctf_result_loss(result, DWARF2CTF_CTF, i, &reason, &subject); i++)
		printf("%s: %s\n", reason, subject);
	dwarf2ctf_result_free(result);
}

int main(int argc, char **argv)
{
	struct dwarf2ctf_options *options = dwarf2ctf_options_new();
	struct dwarf2ctf_converter *converter = NULL;
	struct dwarf2ctf_error *error = NULL;
	struct dwarf2ctf_types *types = NULL;

	for (int i = 3; i < argc && !error; i++) {
		char *value = strchr(argv[i], '=');

		if (value)
			*value++ = '\0';
		dwarf2ctf_options_set(options, argv[i], value, &error);
		if (value)
			*value = '\0'; /* the library has its own copy */
	}
	if (!error && strcmp(argv[1], "list") == 0)
		types = dwarf2ctf_types_open(argv[2], options, &error);
	else if (!error)
		converter = dwarf2ctf_converter_new(options, &error);
	dwarf2ctf_options_free(options);

	if (types)
		list(types);
	if (converter)
		convert(converter, argv[2], &error);
	if (error)
		printf("error %d: %s\n", dwarf2ctf_error_cause(error),
		       dwarf2ctf_error_message(error));
	dwarf2ctf_types_free(types);
	dwarf2ctf_converter_free(converter);
	dwarf2ctf_error_free(error);
	return 0;
}
