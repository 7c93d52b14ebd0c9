#include "inspect/verify/findings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
	MAX_REPORTED = 10
};

static void report(const struct d2c_check *check, enum d2c_severity severity, const char *text)
{
	const struct d2c_verify_options *options = check->options;
	char line[1024];

	snprintf(line, sizeof(line), "%s: %s", check->format->name, text);
	options->report(options->context, severity, line);
}

void d2c_report_finding(struct d2c_check *check, enum d2c_severity severity, const char *format,
			...)
{
	va_list arguments;
	char text[1000];

	++*(severity == D2C_FAULT ? &check->verdict->faults : &check->verdict->warnings);
	if (++check->reported[severity] > MAX_REPORTED)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	report(check, severity, text);
}

void d2c_end_step(struct d2c_check *check)
{
	for (enum d2c_severity severity = D2C_FAULT; severity <= D2C_WARNING; severity++) {
		char text[48];

		if (check->reported[severity] > MAX_REPORTED) {
			snprintf(text, sizeof(text), "and %" PRIu64 " more like these",
				 check->reported[severity] - MAX_REPORTED);
			report(check, severity, text);
		}
		check->reported[severity] = 0;
	}
}
