#include "ctf/version.h"

#include "ctf/wire.h"

#include <inttypes.h>
#include <stdio.h>

static bool check_record_fits(const struct d2c_graph *graph, d2c_id id, unsigned version,
			      struct d2c_error *err)
{
	struct d2c_ctf_layout layout = d2c_ctf_layout(version);
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const struct d2c_item *items = d2c_graph_items(graph, id);
	const char *item_word = type->kind == D2C_ENUM ? "enumerators" : "members";

	if (type->item_count > layout.max_count && type->kind == D2C_PROTO)
		return d2c_fail(err,
				"a function with %" PRIu32
				" parameters, where version %u holds %" PRIu32,
				type->item_count, version, layout.max_count);
	if (type->item_count > layout.max_count)
		return d2c_fail(err,
				"%s '%.80s' with %" PRIu32 " %s, where version %u holds %" PRIu32,
				d2c_kind_name(type->kind), d2c_graph_text(graph, type->name),
				type->item_count, item_word, version, layout.max_count);
	if (!d2c_is_aggregate(type->kind) || type->size >= layout.long_members)
		return true;
	for (uint32_t i = 0; i < type->item_count; i++)
		if (items[i].value >> 8 * layout.word_size)
			return d2c_fail(err,
					"%s '%.80s' with a member further past its end than "
					"version %u can say",
					d2c_kind_name(type->kind),
					d2c_graph_text(graph, type->name), version);
	return true;
}

static bool check_fits(const struct d2c_graph *graph, uint32_t type_count, unsigned version,
		       struct d2c_error *err)
{
	/* A child's last id would look like the mark of a long size. */
	uint32_t limit = d2c_ctf_layout(version).child_bit - (graph->parent ? 2 : 1);

	if (type_count > limit)
		return d2c_fail(err, "%" PRIu32 " types, where version %u holds %" PRIu32,
				type_count, version, limit);
	for (d2c_id id = graph->first; id < d2c_graph_end(graph); id++)
		if (!check_record_fits(graph, id, version, err))
			return false;
	return true;
}

bool d2c_ctf_choose_version(const struct d2c_graph *graph, unsigned asked,
			    struct d2c_encoded *report, struct d2c_error *err)
{
	const char *advice = "";
	struct d2c_error misfit;

	report->version = asked ? asked : 2;
	if (check_fits(graph, report->type_count, report->version, &misfit))
		return true;
	if (!asked) {
		snprintf(report->why_newer, sizeof(report->why_newer), "%.*s",
			 (int)sizeof(report->why_newer) - 1, misfit.text);
		report->version = 3;
		if (check_fits(graph, report->type_count, 3, &misfit))
			return true;
	}
	if (report->version == 2)
		advice = graph->parent ? "; write the parent as version 3" : "; use version 3";
	return d2c_fail(err, "does not fit CTF version %u: %s%s", report->version, misfit.text,
			advice);
}
