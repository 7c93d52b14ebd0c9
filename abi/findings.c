#include "abi/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void d2c_findings_add(struct d2c_findings *findings, const char *rule, const char *format, ...)
{
	va_list arguments;
	char message[1024], *text;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	if (asprintf(&text, "%s%s%s", findings->place ? findings->place : "",
		     findings->place ? ": " : "", message) < 0)
		text = NULL;
	if (!text || !D2C_PUSH(&findings->list, (struct d2c_finding){ rule, text })) {
		free(text);
		findings->failed = true;
	}
}

bool d2c_findings_ok(const struct d2c_findings *findings, struct d2c_error *err)
{
	return !findings->failed || d2c_fail_memory(err);
}

bool d2c_findings_none(const struct d2c_findings *findings, struct d2c_error *err)
{
	if (findings->list.count)
		return d2c_fail(err, "%s", findings->list.at[0].text);
	return d2c_findings_ok(findings, err);
}

void d2c_findings_free(struct d2c_findings *findings)
{
	for (size_t i = 0; i < findings->list.count; i++)
		free(findings->list.at[i].text);
	free(findings->list.at);
	*findings = (struct d2c_findings){ 0 };
}
