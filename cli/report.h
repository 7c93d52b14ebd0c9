/* The frame of a subcommand's report. `json` is NULL where the report is text. */
#pragma once

#include "abi/findings.h"
#include "support/json.h"

/* Opens the JSON object, which names the file. */
void d2c_begin_report(struct d2c_json *json, const char *file);
/* Findings that do not fail a check. */
void d2c_report_warnings(struct d2c_json *json, const char *file,
			 const struct d2c_findings *warnings);
/* Prints the findings, or that there are none, and ends the report. Gives the exit status. */
int d2c_end_check(struct d2c_json *json, const char *file, const struct d2c_findings *findings);
