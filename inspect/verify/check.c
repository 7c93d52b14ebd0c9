#include "inspect/verify/check.h"

#include "inspect/catalog.h"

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

static void check_aggregate(struct d2c_check *check, const struct d2c_catalog *catalog, d2c_id id)
{
	const struct d2c_graph *graph = catalog->graph;
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const struct d2c_item *members = d2c_graph_items(graph, id);

	for (uint32_t i = 0; i < type->item_count; i++)
		if (d2c_member_offset(&members[i]) + d2c_member_bits(catalog, &members[i]) >
		    d2c_bits_of(type->size))
			d2c_report_finding(check, D2C_FAULT,
					   "%s %s: member %s is too large for its place%s",
					   d2c_kind_name(type->kind),
					   type->name ? d2c_type_name(graph, id) : "{...}",
					   d2c_graph_text(graph, members[i].name),
					   check->container->is_child ? ": wrong parent?" : "");
}

bool d2c_check_members_fit(struct d2c_check *check, struct d2c_error *err)
{
	const struct d2c_graph *graph = check->types->graph;
	struct d2c_catalog catalog;
	bool ok = d2c_catalog_init(&catalog, graph, check->types->first_own, err);

	for (d2c_id id = catalog.first_own; ok && id < d2c_graph_end(graph); id++)
		if (d2c_is_aggregate(d2c_graph_type(graph, id)->kind))
			check_aggregate(check, &catalog, id);
	d2c_catalog_free(&catalog);
	d2c_end_step(check);
	return ok;
}
