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

static void write_findings(struct d2c_json *json, const struct d2c_findings *findings)
{
	d2c_json_bool(json, "ok", !findings->list.count);
	d2c_json_open_array(json, "findings");
	for (size_t i = 0; i < findings->list.count; i++) {
		d2c_json_open_object(json, NULL);
		d2c_json_string(json, "rule", findings->list.at[i].rule);
		d2c_json_string(json, "message", findings->list.at[i].text);
		d2c_json_close_object(json);
	}
	d2c_json_close_array(json);
	d2c_json_close_object(json);
}

static void print_findings(const char *file, const struct d2c_findings *findings)
{
	if (!findings->list.count)
		printf("%s: ok\n", file);
	for (size_t i = 0; i < findings->list.count; i++) {
		printf("%s: %s: ", file, findings->list.at[i].rule);
		d2c_print_text(stdout, findings->list.at[i].text);
		putchar('\n');
	}
}

int d2c_end_check(struct d2c_json *json, const char *file, const struct d2c_findings *findings)
{
	if (json)
		write_findings(json, findings);
	else
		print_findings(file, findings);
	return findings->list.count ? D2C_EXIT_FAILED : D2C_EXIT_DONE;
}
