/* The public interface <dwarf2ctf/dwarf2ctf.h>: errors, options, converting, and reading types. */
#include "converter/file.h"
#include "converter/load/types.h"
#include "graph/declare.h"

#include <dwarf2ctf/dwarf2ctf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct dwarf2ctf_error {
	enum dwarf2ctf_cause cause;
	char *message;
};

/* A zeroed struct gives the defaults. */
struct dwarf2ctf_options {
	struct d2c_convert_options convert;
	bool dwarf;		/* read types from the DWARF */
	struct d2c_arena texts; /* that `convert` borrows */
};

struct dwarf2ctf_converter {
	struct dwarf2ctf_options options;
	struct d2c_converter *converter;
};

struct dwarf2ctf_result {
	struct d2c_result result;
};

static const struct dwarf2ctf_error no_memory = { DWARF2CTF_ERROR_OTHER, "out of memory" };

const char *dwarf2ctf_version(void)
{
	return D2C_VERSION;
}

static enum dwarf2ctf_cause cause_of(enum d2c_error_code code)
{
	switch (code) {
	case D2C_ERROR_NOT_ELF:
		return DWARF2CTF_ERROR_NOT_ELF;
	case D2C_ERROR_NO_DWARF:
		return DWARF2CTF_ERROR_NO_DWARF;
	case D2C_ERROR_NO_CONTAINER:
		return DWARF2CTF_ERROR_NO_CONTAINER;
	default:
		return DWARF2CTF_ERROR_OTHER;
	}
}

/* Hands an error to the library's caller. `subject`, a file or an option, may be NULL. */
static void export_error(struct dwarf2ctf_error **error, const char *subject,
			 const struct d2c_error *err)
{
	struct dwarf2ctf_error *made;

	if (!error)
		return;
	made = malloc(sizeof(*made));
	if (!made || asprintf(&made->message, "%s%s%s", subject ? subject : "", subject ? ": " : "",
			      err->text) < 0) {
		free(made);
		*error = (struct dwarf2ctf_error *)&no_memory;
		return;
	}
	made->cause = cause_of(err->code);
	*error = made;
}

enum dwarf2ctf_cause dwarf2ctf_error_cause(const struct dwarf2ctf_error *error)
{
	return error->cause;
}

const char *dwarf2ctf_error_message(const struct dwarf2ctf_error *error)
{
	return error->message;
}

void dwarf2ctf_error_free(struct dwarf2ctf_error *error)
{
	if (!error || error == &no_memory)
		return;
	free(error->message);
	free(error);
}

static bool set_to_copy(struct dwarf2ctf_options *options, const struct d2c_listed_option *option,
			const char *value, struct d2c_error *err)
{
	const char *copy =
		value ? d2c_arena_copy_text(&options->texts, value, strlen(value)) : NULL;

	return value && !copy ? d2c_fail_memory(err)
			      : d2c_set_option(option, &options->convert, copy, NULL, err);
}

static bool set_option(struct dwarf2ctf_options *options, const char *name, const char *value,
		       struct d2c_error *err)
{
	const struct d2c_listed_option *option;
	struct d2c_option_list list;

	d2c_list_options(d2c_convert_groups, &list);
	option = d2c_find_option(&list, name);
	if (option)
		return set_to_copy(options, option, value, err);
	if (strcmp(name, "dwarf") != 0)
		return d2c_fail(err, "no such option");
	if (value)
		return d2c_fail(err, "takes no value");
	options->dwarf = true;
	return true;
}

bool dwarf2ctf_options_set(struct dwarf2ctf_options *options, const char *name, const char *value,
			   struct dwarf2ctf_error **error)
{
	struct d2c_error err;

	if (set_option(options, name, value, &err))
		return true;
	export_error(error, name, &err);
	return false;
}

/* `from` may be NULL, and `to` is zeroed. The caller releases it, even on failure. */
static bool copy_options(struct dwarf2ctf_options *to, const struct dwarf2ctf_options *from,
			 struct d2c_error *err)
{
	struct d2c_option_list list;

	if (!from)
		return true;

	const struct d2c_keep_options *keep = &from->convert.keep;

	*to = (struct dwarf2ctf_options){ .convert = from->convert, .dwarf = from->dwarf };
	to->convert.keep = (struct d2c_keep_options){ .exported = keep->exported };
	if (!d2c_name_list_append(&to->convert.keep.names, &keep->names, err) ||
	    !d2c_name_list_append(&to->convert.keep.lists, &keep->lists, err))
		return false;
	d2c_list_options(d2c_convert_groups, &list);
	for (size_t i = 0; i < list.count; i++) {
		const char *text = d2c_option_text(&from->convert, &list.at[i]);

		if (text && !set_to_copy(to, &list.at[i], text, err))
			return false;
	}
	return true;
}

static void release_options(struct dwarf2ctf_options *options)
{
	d2c_convert_options_free(&options->convert);
	d2c_arena_free(&options->texts);
}

struct dwarf2ctf_options *dwarf2ctf_options_new(void)
{
	return calloc(1, sizeof(struct dwarf2ctf_options));
}

void dwarf2ctf_options_free(struct dwarf2ctf_options *options)
{
	if (options)
		release_options(options);
	free(options);
}

struct dwarf2ctf_converter *dwarf2ctf_converter_new(const struct dwarf2ctf_options *options,
						    struct dwarf2ctf_error **error)
{
	struct dwarf2ctf_converter *converter = calloc(1, sizeof(*converter));
	struct d2c_error err;

	if (converter ? copy_options(&converter->options, options, &err) &&
				d2c_converter_new(&converter->options.convert,
						  &converter->converter, &err)
		      : d2c_fail_memory(&err))
		return converter;
	dwarf2ctf_converter_free(converter);
	export_error(error, NULL, &err);
	return NULL;
}

void dwarf2ctf_converter_free(struct dwarf2ctf_converter *converter)
{
	if (!converter)
		return;
	d2c_converter_free(converter->converter);
	release_options(&converter->options);
	free(converter);
}

struct dwarf2ctf_result *dwarf2ctf_convert(const struct dwarf2ctf_converter *converter,
					   const char *path, struct dwarf2ctf_error **error)
{
	struct dwarf2ctf_result *result = calloc(1, sizeof(*result));
	struct d2c_error err;

	if (result ? d2c_convert_file(converter->converter, path, &result->result, &err)
		   : d2c_fail_memory(&err))
		return result;
	dwarf2ctf_result_free(result);
	export_error(error, path, &err);
	return NULL;
}

static const struct d2c_format_result *part_of(const struct dwarf2ctf_result *result,
					       enum dwarf2ctf_format format)
{
	if (format == DWARF2CTF_GNU_CTF)
		return &result->result.formats[D2C_FORMAT_GNU_CTF];
	return &result->result.formats[format == DWARF2CTF_CTF ? D2C_FORMAT_CTF : D2C_FORMAT_BTF];
}

uint64_t dwarf2ctf_result_size(const struct dwarf2ctf_result *result, enum dwarf2ctf_format format)
{
	return part_of(result, format)->bytes;
}

bool dwarf2ctf_result_loss(const struct dwarf2ctf_result *result, enum dwarf2ctf_format format,
			   size_t index, const char **reason, const char **subject)
{
	const struct d2c_losses *losses = &part_of(result, format)->losses;

	if (index >= losses->list.count)
		return false;
	*reason = losses->list.at[index].reason;
	*subject = losses->list.at[index].subject;
	return true;
}

void dwarf2ctf_result_free(struct dwarf2ctf_result *result)
{
	if (result)
		d2c_result_free(&result->result);
	free(result);
}

struct dwarf2ctf_types {
	struct dwarf2ctf_options options;
	struct d2c_types *loaded;
	const struct d2c_graph *graph;
	/* Lists of the types that share a name, with a child's before its parent's. */
	d2c_id *first_named; /* by name */
	d2c_id *next_named;  /* by id */
};

/* The public numbers are fixed, whatever becomes of ours. */
static const enum dwarf2ctf_kind public_kinds[D2C_KIND_COUNT] = {
	[D2C_VOID] = DWARF2CTF_VOID,
	[D2C_INT] = DWARF2CTF_INTEGER,
	[D2C_FLOAT] = DWARF2CTF_FLOAT,
	[D2C_OPAQUE] = DWARF2CTF_OPAQUE,
	[D2C_POINTER] = DWARF2CTF_POINTER,
	[D2C_ARRAY] = DWARF2CTF_ARRAY,
	[D2C_STRUCT] = DWARF2CTF_STRUCT,
	[D2C_UNION] = DWARF2CTF_UNION,
	[D2C_ENUM] = DWARF2CTF_ENUM,
	[D2C_FORWARD] = DWARF2CTF_FORWARD,
	[D2C_TYPEDEF] = DWARF2CTF_TYPEDEF,
	[D2C_CONST] = DWARF2CTF_CONST,
	[D2C_VOLATILE] = DWARF2CTF_VOLATILE,
	[D2C_RESTRICT] = DWARF2CTF_RESTRICT,
	[D2C_PROTO] = DWARF2CTF_PROTOTYPE,
	[D2C_TYPE_TAG] = DWARF2CTF_TYPE_TAG,
	[D2C_DECL_TAG] = DWARF2CTF_DECL_TAG,
	[D2C_FUNC] = DWARF2CTF_FUNCTION,
	[D2C_VAR] = DWARF2CTF_VARIABLE,
	[D2C_SECTION] = DWARF2CTF_SECTION,
	[D2C_LOCATION] = DWARF2CTF_INLINE_INFO,
	[D2C_ARGUMENTS] = DWARF2CTF_INLINE_INFO,
	[D2C_SITES] = DWARF2CTF_INLINE_INFO,
};

static bool choose_format(const struct dwarf2ctf_options *given, struct d2c_load_options *options,
			  struct d2c_error *err)
{
	options->format = given->dwarf ? &d2c_dwarf_format : NULL;
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++) {
		if (!given->convert.formats.requests[i].named)
			continue;
		if (options->format)
			return d2c_fail(
				err,
				"set only one of the options dwarf, ctf and btf, or else gnu-ctf");
		options->format = d2c_formats[i];
	}
	if (!options->format)
		options->format = given->convert.from;
	return true;
}

static void prepend_to_lists(struct dwarf2ctf_types *types, d2c_id first, d2c_id end)
{
	for (d2c_id id = end; id-- > first;) {
		d2c_name name = d2c_graph_type(types->graph, id)->name;

		if (!name)
			continue;
		types->next_named[id] = types->first_named[name];
		types->first_named[name] = id;
	}
}

static bool index_names(struct dwarf2ctf_types *types, struct d2c_error *err)
{
	types->graph = types->loaded->graph;
	types->first_named = calloc(d2c_names_end(types->graph->names), sizeof(d2c_id));
	types->next_named = calloc(d2c_graph_end(types->graph), sizeof(d2c_id));
	if (!types->first_named || !types->next_named)
		return d2c_fail_memory(err);
	prepend_to_lists(types, 1, types->loaded->first_own);
	prepend_to_lists(types, types->loaded->first_own, d2c_graph_end(types->graph));
	return true;
}

static bool load(struct dwarf2ctf_types *types, const char *path, struct d2c_error *err)
{
	const struct d2c_convert_options *given = &types->options.convert;
	struct d2c_load_options options = { .parent = given->formats.requests[0].parent,
					    .formats = given->formats,
					    .scan = given->scan,
					    .debug_file = given->debug_file,
					    .records = given->formats.records };

	/* The types borrow the path, and may outlive the caller's. */
	const char *kept_path = d2c_arena_copy_text(&types->options.texts, path, strlen(path));

	options.scan.threads = given->threads;
	return (kept_path || d2c_fail_memory(err)) &&
	       choose_format(&types->options, &options, err) &&
	       d2c_types_of_file(kept_path, &options, &types->loaded, err) &&
	       index_names(types, err);
}

struct dwarf2ctf_types *dwarf2ctf_types_open(const char *path,
					     const struct dwarf2ctf_options *options,
					     struct dwarf2ctf_error **error)
{
	struct dwarf2ctf_types *types = calloc(1, sizeof(*types));
	struct d2c_error err;

	if (types ? copy_options(&types->options, options, &err) && load(types, path, &err)
		  : d2c_fail_memory(&err))
		return types;
	dwarf2ctf_types_free(types);
	export_error(error, path, &err);
	return NULL;
}

void dwarf2ctf_types_free(struct dwarf2ctf_types *types)
{
	if (!types)
		return;
	free(types->first_named);
	free(types->next_named);
	d2c_types_free(types->loaded);
	release_options(&types->options);
	free(types);
}

dwarf2ctf_id dwarf2ctf_last_id(const struct dwarf2ctf_types *types)
{
	return d2c_graph_end(types->graph) - 1;
}

dwarf2ctf_id dwarf2ctf_first_own_id(const struct dwarf2ctf_types *types)
{
	return types->loaded->first_own;
}

static d2c_id valid_or_void(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	return id < d2c_graph_end(types->graph) ? id : 0;
}

static const struct d2c_type *type_of(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	return d2c_graph_type(types->graph, valid_or_void(types, id));
}

static d2c_id first_named(const struct dwarf2ctf_types *types, const char *name)
{
	return types->first_named[d2c_names_find(types->graph->names, name, strlen(name))];
}

static d2c_id skip_to_kind(const struct dwarf2ctf_types *types, d2c_id id, enum dwarf2ctf_kind kind)
{
	while (id && dwarf2ctf_type_kind(types, id) != kind)
		id = types->next_named[id];
	return id;
}

dwarf2ctf_id dwarf2ctf_find(const struct dwarf2ctf_types *types, enum dwarf2ctf_kind kind,
			    const char *name)
{
	return skip_to_kind(types, first_named(types, name), kind);
}

dwarf2ctf_id dwarf2ctf_find_next(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	return skip_to_kind(types, types->next_named[valid_or_void(types, id)],
			    dwarf2ctf_type_kind(types, id));
}

dwarf2ctf_id dwarf2ctf_symbol_type(const struct dwarf2ctf_types *types, const char *name)
{
	for (d2c_id id = first_named(types, name); id; id = types->next_named[id])
		if (d2c_is_symbol(type_of(types, id)->kind))
			return type_of(types, id)->ref;
	return 0;
}

enum dwarf2ctf_kind dwarf2ctf_type_kind(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	return public_kinds[type_of(types, id)->kind];
}

const char *dwarf2ctf_type_name(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	return d2c_graph_text(types->graph, type_of(types, id)->name);
}

uint64_t dwarf2ctf_type_size(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	return d2c_graph_size_of(types->graph, valid_or_void(types, id));
}

dwarf2ctf_id dwarf2ctf_type_target(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	return type_of(types, id)->ref;
}

dwarf2ctf_id dwarf2ctf_type_underlying(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	return d2c_graph_unalias(types->graph, valid_or_void(types, id));
}

bool dwarf2ctf_type_is_signed(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	return type_of(types, id)->flags & D2C_SIGNED;
}

uint64_t dwarf2ctf_array_length(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	return type_of(types, id)->kind == D2C_ARRAY ? type_of(types, id)->size : 0;
}

int64_t dwarf2ctf_tagged_item(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	const struct d2c_type *type = type_of(types, id);

	return type->kind == D2C_DECL_TAG ? (int64_t)type->detail - 1 : -1;
}

char *dwarf2ctf_declaration(const struct dwarf2ctf_types *types, dwarf2ctf_id id, const char *name)
{
	struct d2c_buffer text = { 0 };

	d2c_put_declaration(&text, types->graph, valid_or_void(types, id), name);
	d2c_put_zeros(&text, 1);
	if (text.failed)
		d2c_buffer_free(&text);
	return (char *)text.data;
}

uint32_t dwarf2ctf_item_count(const struct dwarf2ctf_types *types, dwarf2ctf_id id)
{
	return type_of(types, id)->item_count;
}

static const struct d2c_item *item_of(const struct dwarf2ctf_types *types, dwarf2ctf_id id,
				      uint32_t index)
{
	static const struct d2c_item none;

	if (index >= dwarf2ctf_item_count(types, id))
		return &none;
	return &d2c_graph_items(types->graph, id)[index];
}

const char *dwarf2ctf_item_name(const struct dwarf2ctf_types *types, dwarf2ctf_id id,
				uint32_t index)
{
	return d2c_graph_text(types->graph, item_of(types, id, index)->name);
}

dwarf2ctf_id dwarf2ctf_item_type(const struct dwarf2ctf_types *types, dwarf2ctf_id id,
				 uint32_t index)
{
	return item_of(types, id, index)->type;
}

uint64_t dwarf2ctf_item_bit_offset(const struct dwarf2ctf_types *types, dwarf2ctf_id id,
				   uint32_t index)
{
	unsigned kind = type_of(types, id)->kind;

	if (kind == D2C_SECTION)
		return (uint64_t)d2c_entry_offset(item_of(types, id, index)) * 8;
	return d2c_is_aggregate(kind) ? d2c_member_offset(item_of(types, id, index)) : 0;
}

uint32_t dwarf2ctf_item_bit_width(const struct dwarf2ctf_types *types, dwarf2ctf_id id,
				  uint32_t index)
{
	if (!d2c_is_aggregate(type_of(types, id)->kind))
		return 0;
	return d2c_member_width(item_of(types, id, index));
}

int64_t dwarf2ctf_item_value(const struct dwarf2ctf_types *types, dwarf2ctf_id id, uint32_t index)
{
	return type_of(types, id)->kind == D2C_ENUM ? (int64_t)item_of(types, id, index)->value : 0;
}
