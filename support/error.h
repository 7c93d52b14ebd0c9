/*
 * An error is a value that says where and why. Only a command prints it, adding the file's name.
 *
 * Every function here returns false, so that a failing path is one statement, and none allocates.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define D2C_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* The failures that a caller may want to pass over; all others are D2C_ERROR_OTHER. */
enum d2c_error_code {
	D2C_ERROR_OTHER,
	D2C_ERROR_NOT_ELF,
	D2C_ERROR_NO_DWARF,
	D2C_ERROR_NO_CONTAINER,
	D2C_ERROR_BAD_VALUE, /* of an option; see options.h */
	D2C_ERROR_WRONG_PARENT,
	D2C_ERROR_OTHER_ABI,
	D2C_ERROR_NO_MEMORY, /* says nothing of the input */
};

struct d2c_error {
	enum d2c_error_code code;
	char text[508];
};

void d2c_error_set(struct d2c_error *err, enum d2c_error_code code, const char *format, ...)
	D2C_PRINTF(3);
void d2c_error_set_at(struct d2c_error *err, const char *section, uint64_t offset,
		      const char *format, ...) D2C_PRINTF(4);
void d2c_error_set_errno(struct d2c_error *err, const char *format, ...) D2C_PRINTF(2);
void d2c_error_prefix(struct d2c_error *err, const char *format, ...) D2C_PRINTF(2);

/* A function rather than a constant, so that a caller may ignore the result. */
static inline bool d2c_failed(void)
{
	return false;
}

/* Macros, so that the compiler and the analyser see that the result is false. */
#define d2c_fail(err, ...) (d2c_error_set(err, D2C_ERROR_OTHER, __VA_ARGS__), d2c_failed())
#define d2c_fail_as(err, code, ...) (d2c_error_set(err, code, __VA_ARGS__), d2c_failed())
/* (err, section, offset, format, ...) gives "SECTION+0xOFFSET: MESSAGE". */
#define d2c_fail_at(...) (d2c_error_set_at(__VA_ARGS__), d2c_failed())
/* (err, format, ...) gives "MESSAGE: what errno means". */
#define d2c_fail_errno(...) (d2c_error_set_errno(__VA_ARGS__), d2c_failed())
/* (err, format, ...) puts "CONTEXT: " before the error that err already holds. */
#define d2c_fail_within(...) (d2c_error_prefix(__VA_ARGS__), d2c_failed())
#define d2c_fail_memory(err) d2c_fail_as(err, D2C_ERROR_NO_MEMORY, "out of memory")
