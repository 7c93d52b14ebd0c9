/*
 * The rules that a check found broken. A zeroed list is empty.
 *
 * An addition without memory is dropped and sets `failed`: add all, then ask d2c_findings_ok().
 */
#pragma once

#include "support/array.h"
#include "support/error.h"

struct d2c_finding {
	const char *rule; /* its name in the manual */
	char *text;
};

struct d2c_findings {
	D2C_ARRAY(struct d2c_finding) list;
	const char *place; /* unless NULL, it goes before the text of each addition */
	bool failed;
};

/* `rule` must outlive the list. */
void d2c_findings_add(struct d2c_findings *findings, const char *rule, const char *format, ...)
	D2C_PRINTF(3);
bool d2c_findings_ok(const struct d2c_findings *findings, struct d2c_error *err);
/* For work that needs a sound file: fails with the first finding, if there is one. */
bool d2c_findings_none(const struct d2c_findings *findings, struct d2c_error *err);
void d2c_findings_free(struct d2c_findings *findings);
