/*
 * libdwarf2ctf: converts DWARF to CTF, BTF and GNU CTF, and reads the types of all four.
 *
 * - A function that can fail gives NULL or false. It then stores an error in *error, unless `error`
 *   is NULL, and the caller frees that. On success *error is left alone.
 * - The library never prints and never exits. Any number of threads may use a handle at once
 *   through functions that take it as const.
 * - It has no global state of its own. But with libdwarf 0.12 or later, the option "reader" set to
 *   "libdwarf" makes libdwarf accept repeated attributes in the whole process.
 * - Every function named *_free accepts NULL. No handle borrows from another, or from an argument.
 * - Later versions only add functions, options and enumerators.
 */
#ifndef DWARF2CTF_H
#define DWARF2CTF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As "1.2.3". */
const char *dwarf2ctf_version(void);

/* Errors */

struct dwarf2ctf_error;

enum dwarf2ctf_cause {
	DWARF2CTF_ERROR_OTHER,
	DWARF2CTF_ERROR_NOT_ELF, /* nor an archive or a bare container, where those will do */
	DWARF2CTF_ERROR_NO_DWARF,
	DWARF2CTF_ERROR_NO_CONTAINER,
};

enum dwarf2ctf_cause dwarf2ctf_error_cause(const struct dwarf2ctf_error *error);
/* The file, the place and the cause, without a newline. Valid until the error is freed. */
const char *dwarf2ctf_error_message(const struct dwarf2ctf_error *error);
void dwarf2ctf_error_free(struct dwarf2ctf_error *error);

/* Options. Wherever they are asked for, NULL gives the defaults. */

struct dwarf2ctf_options;

/* NULL without memory. */
struct dwarf2ctf_options *dwarf2ctf_options_new(void);
/*
 * `name` is a long option of dwarf2ctf(1) without its dashes, such as "parent" or "ctf-version".
 * `value` is NULL for an option that takes none.
 */
bool dwarf2ctf_options_set(struct dwarf2ctf_options *options, const char *name, const char *value,
			   struct dwarf2ctf_error **error);
void dwarf2ctf_options_free(struct dwarf2ctf_options *options);

/* Converting */

struct dwarf2ctf_converter;
struct dwarf2ctf_result;

enum dwarf2ctf_format {
	DWARF2CTF_CTF,
	DWARF2CTF_BTF,
	DWARF2CTF_GNU_CTF,
};

/* Loads the parent, if there is one, for all files that are converted with it. */
struct dwarf2ctf_converter *dwarf2ctf_converter_new(const struct dwarf2ctf_options *options,
						    struct dwarf2ctf_error **error);
void dwarf2ctf_converter_free(struct dwarf2ctf_converter *converter);

/* Converts an object, a compressed module or an archive. After a failure it is unchanged. */
struct dwarf2ctf_result *dwarf2ctf_convert(const struct dwarf2ctf_converter *converter,
					   const char *path, struct dwarf2ctf_error **error);
/* The size of the container in bytes; 0 if that format was not written. */
uint64_t dwarf2ctf_result_size(const struct dwarf2ctf_result *result, enum dwarf2ctf_format format);
/*
 * What the format could not say, one thing for each `index` from 0 on; false past the last.
 * Both texts are valid until the result is freed.
 */
bool dwarf2ctf_result_loss(const struct dwarf2ctf_result *result, enum dwarf2ctf_format format,
			   size_t index, const char **reason, const char **subject);
void dwarf2ctf_result_free(struct dwarf2ctf_result *result);

/* Reading types */

struct dwarf2ctf_types;

/*
 * A type within one handle; not the id that the container stores. 0 is void, and also stands for
 * "none". An id or index that is out of range gives 0 or "". Texts live as long as the handle.
 */
typedef uint32_t dwarf2ctf_id;

enum dwarf2ctf_kind {
	DWARF2CTF_VOID,
	DWARF2CTF_INTEGER,
	DWARF2CTF_FLOAT,
	DWARF2CTF_OPAQUE, /* only its size is known */
	DWARF2CTF_POINTER,
	DWARF2CTF_ARRAY,
	DWARF2CTF_STRUCT,
	DWARF2CTF_UNION,
	DWARF2CTF_ENUM,
	DWARF2CTF_FORWARD,
	DWARF2CTF_TYPEDEF,
	DWARF2CTF_CONST,
	DWARF2CTF_VOLATILE,
	DWARF2CTF_RESTRICT,
	DWARF2CTF_PROTOTYPE,
	DWARF2CTF_TYPE_TAG, /* the name of a tag is its text */
	DWARF2CTF_DECL_TAG,
	DWARF2CTF_FUNCTION,
	DWARF2CTF_VARIABLE,
	DWARF2CTF_SECTION,
	DWARF2CTF_INLINE_INFO, /* no type: a record about inline sites */
};

/*
 * Reads an object or a bare container: the first that it holds of BTF, CTF, DWARF and GNU CTF,
 * unless the option "btf", "ctf", "dwarf" or "gnu-ctf" chooses. A child needs "parent", and has its
 * parent's types too.
 */
struct dwarf2ctf_types *dwarf2ctf_types_open(const char *path,
					     const struct dwarf2ctf_options *options,
					     struct dwarf2ctf_error **error);
void dwarf2ctf_types_free(struct dwarf2ctf_types *types);

/* The ids run from 1 to this. */
dwarf2ctf_id dwarf2ctf_last_id(const struct dwarf2ctf_types *types);
/* The ids below this are the parent's. */
dwarf2ctf_id dwarf2ctf_first_own_id(const struct dwarf2ctf_types *types);

/* The first type of that kind and name, a child's before its parent's; 0 if there is none. */
dwarf2ctf_id dwarf2ctf_find(const struct dwarf2ctf_types *types, enum dwarf2ctf_kind kind,
			    const char *name);
/* The next type with the same kind and name; 0 after the last. */
dwarf2ctf_id dwarf2ctf_find_next(const struct dwarf2ctf_types *types, dwarf2ctf_id id);
/* The prototype of the function, or the type of the variable, of that name; else 0. */
dwarf2ctf_id dwarf2ctf_symbol_type(const struct dwarf2ctf_types *types, const char *name);

enum dwarf2ctf_kind dwarf2ctf_type_kind(const struct dwarf2ctf_types *types, dwarf2ctf_id id);
/* "" if it has none. A struct's name is without the word "struct". */
const char *dwarf2ctf_type_name(const struct dwarf2ctf_types *types, dwarf2ctf_id id);
/* As sizeof; 0 for void, a forward or a function. */
uint64_t dwarf2ctf_type_size(const struct dwarf2ctf_types *types, dwarf2ctf_id id);
/* What it points to, names, qualifies, tags, returns or is an array of; a symbol's type. */
dwarf2ctf_id dwarf2ctf_type_target(const struct dwarf2ctf_types *types, dwarf2ctf_id id);
/* The type under all typedefs, qualifiers and type tags. */
dwarf2ctf_id dwarf2ctf_type_underlying(const struct dwarf2ctf_types *types, dwarf2ctf_id id);
/* For an integer or an enum. */
bool dwarf2ctf_type_is_signed(const struct dwarf2ctf_types *types, dwarf2ctf_id id);
uint64_t dwarf2ctf_array_length(const struct dwarf2ctf_types *types, dwarf2ctf_id id);
/* The index of the member or parameter that a declaration tag is on; -1 for the whole. */
int64_t dwarf2ctf_tagged_item(const struct dwarf2ctf_types *types, dwarf2ctf_id id);
/* C text that declares `name`, or with "" spells the type. For free(); NULL without memory. */
char *dwarf2ctf_declaration(const struct dwarf2ctf_types *types, dwarf2ctf_id id, const char *name);

/* Items are members, enumerators, parameters ("..." has type 0) or a section's variables. */
uint32_t dwarf2ctf_item_count(const struct dwarf2ctf_types *types, dwarf2ctf_id id);
const char *dwarf2ctf_item_name(const struct dwarf2ctf_types *types, dwarf2ctf_id id,
				uint32_t index);
dwarf2ctf_id dwarf2ctf_item_type(const struct dwarf2ctf_types *types, dwarf2ctf_id id,
				 uint32_t index);
/* For a member or a section's variable. */
uint64_t dwarf2ctf_item_bit_offset(const struct dwarf2ctf_types *types, dwarf2ctf_id id,
				   uint32_t index);
/* 0 unless it is a bit-field. */
uint32_t dwarf2ctf_item_bit_width(const struct dwarf2ctf_types *types, dwarf2ctf_id id,
				  uint32_t index);
/* An enumerator's value. Cast it to uint64_t unless the enum is signed. */
int64_t dwarf2ctf_item_value(const struct dwarf2ctf_types *types, dwarf2ctf_id id, uint32_t index);

#ifdef __cplusplus
}
#endif

#endif
