#include "support/error.h"

#include "support/os.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(struct d2c_error *err, const char *text)
{
	size_t used = strlen(err->text);
	size_t length = strnlen(text, sizeof(err->text) - used - 1);

	memcpy(err->text + used, text, length);
	err->text[used + length] = '\0';
}

void d2c_error_set(struct d2c_error *err, enum d2c_error_code code, const char *format, ...)
{
	va_list arguments;

	err->code = code;
	va_start(arguments, format);
	vsnprintf(err->text, sizeof(err->text), format, arguments);
	va_end(arguments);
}

void d2c_error_set_at(struct d2c_error *err, const char *section, uint64_t offset,
		      const char *format, ...)
{
	va_list arguments;

	err->code = D2C_ERROR_OTHER;
	va_start(arguments, format);
	vsnprintf(err->text, sizeof(err->text), format, arguments);
	va_end(arguments);
	d2c_error_prefix(err, "%s+0x%" PRIx64, section, offset);
}

void d2c_error_set_errno(struct d2c_error *err, const char *format, ...)
{
	char scratch[128];
	const char *cause = d2c_os_error_text(errno, scratch, sizeof(scratch));
	va_list arguments;

	err->code = D2C_ERROR_OTHER;
	va_start(arguments, format);
	vsnprintf(err->text, sizeof(err->text), format, arguments);
	va_end(arguments);
	append(err, ": ");
	append(err, cause);
}

void d2c_error_prefix(struct d2c_error *err, const char *format, ...)
{
	struct d2c_error inner = *err;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(err->text, sizeof(err->text), format, arguments);
	va_end(arguments);
	append(err, ": ");
	append(err, inner.text);
}
