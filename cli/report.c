#include "cli/report.h"

#include "cli/cli.h"
#include "inspect/text.h"

void d2c_begin_report(struct d2c_json *json, const char *file)
{
	if (!json)
		return;
	d2c_json_open_object(json, NULL);
	d2c_json_string(json, "file", file);
}

static void report_list(struct d2c_json *json, const char *key, const char *file,
			const char *prefix, const struct d2c_findings *findings)
{
	if (json)
		d2c_json_open_array(json, key);
	for (size_t i = 0; i < findings->list.count; i++) {
		const struct d2c_finding *finding = &findings->list.at[i];

		if (json) {
			d2c_json_open_object(json, NULL);
			d2c_json_string(json, "rule", finding->rule);
			d2c_json_string(json, "message", finding->text);
			d2c_json_close_object(json);
		} else {
			printf("%s: %s%s: ", file, prefix, finding->rule);
			d2c_print_text(stdout, finding->text);
			putchar('\n');
		}
	}
	if (json)
		d2c_json_close_array(json);
}

void d2c_report_warnings(struct d2c_json *json, const char *file,
			 const struct d2c_findings *warnings)
{
	report_list(json, "warnings", file, "warning: ", warnings);
}

int d2c_end_check(struct d2c_json *json, const char *file, const struct d2c_findings *findings)
{
	if (json)
		d2c_json_bool(json, "ok", !findings->list.count);
	report_list(json, "findings", file, "", findings);
	if (json)
		d2c_json_close_object(json);
	else if (!findings->list.count)
		printf("%s: ok\n", file);
	return findings->list.count ? D2C_EXIT_FAILED : D2C_EXIT_DONE;
}
