/* The changes as lines of text, and as JSON. */
#include "inspect/diff.h"
#include "inspect/text.h"
#include "support/json.h"

#include <stdlib.h>

/* More things of one kind that only one file has are summed up in a line, with so many names. */
enum {
	MAX_LISTED = 10,
	EXAMPLES = 5,
};

void d2c_changes_free(struct d2c_changes *changes)
{
	free(changes->list.at);
	d2c_arena_free(&changes->texts);
	*changes = (struct d2c_changes){ 0 };
}

void d2c_put_change(struct d2c_buffer *out, const struct d2c_change *change,
		    const char *const files[2])
{
	d2c_put_format(out, "%s%s%s: ", d2c_kind_name(change->kind), *change->name ? " " : "",
		       change->name);
	if (change->only_in)
		d2c_put_format(out, "only in %s", files[change->only_in - 1]);
	else
		d2c_put_format(out, "%s%s%s", change->part ? change->part : "",
			       change->part ? " " : "", change->verb);
	if (change->from && change->to && strcmp(change->verb, "renamed") == 0)
		d2c_put_format(out, " to %s", change->to);
	else if (change->from && change->to)
		d2c_put_format(out, " from %s to %s", change->from, change->to);
	else if (change->from || change->to)
		d2c_put_format(out, " (%s)", change->from ? change->from : change->to);
	if (change->effect)
		d2c_put_format(out, "; %s", change->effect);
}

/* How many things from this one on are of its kind, and only in its file. */
static size_t count_alike(const struct d2c_change *first, const struct d2c_change *end)
{
	const struct d2c_change *at = first;

	while (at < end && at->only_in && at->only_in == first->only_in && at->kind == first->kind)
		at++;
	return (size_t)(at - first);
}

static void put_summary(struct d2c_buffer *out, const struct d2c_change *first, size_t count,
			const char *const files[2])
{
	d2c_put_format(out, "%zu %ss only in %s: ", count, d2c_kind_name(first->kind),
		       files[first->only_in - 1]);
	for (size_t i = 0; i < EXAMPLES; i++)
		d2c_put_format(out, "%s, ", first[i].name);
	d2c_put_text(out, "... (--all lists them)");
}

bool d2c_report_changes(const struct d2c_changes *changes, const struct d2c_report_options *options,
			FILE *out, struct d2c_error *err)
{
	static const enum d2c_colour colours[] = { D2C_PLAIN, D2C_RED, D2C_GREEN };
	struct d2c_buffer line = { 0 };
	bool failed;

	for (size_t i = 0; i < changes->list.count;) {
		const struct d2c_change *change = &changes->list.at[i];
		size_t count =
			options->all ? 1
				     : count_alike(change, changes->list.at + changes->list.count);
		const char *text;

		line.size = 0;
		if (count > MAX_LISTED)
			put_summary(&line, change, count, options->files);
		else
			d2c_put_change(&line, change, options->files);
		i += count > MAX_LISTED ? count : 1;
		text = d2c_buffer_text(&line);
		d2c_write_text(out, options->colour ? colours[change->only_in] : D2C_PLAIN, text,
			       strlen(text));
		fputc('\n', out);
	}
	failed = line.failed;
	d2c_buffer_free(&line);
	return !failed || d2c_fail_memory(err);
}

bool d2c_report_changes_as_json(const struct d2c_changes *changes,
				const struct d2c_report_options *options, FILE *out,
				struct d2c_error *err)
{
	static const char *const presences[] = { NULL, "removed", "added" };
	struct d2c_json json = { .out = out, .indent = 2 };
	struct d2c_buffer line = { 0 };
	bool failed;

	d2c_json_open_object(&json, NULL);
	d2c_json_string(&json, "first", options->files[0]);
	d2c_json_string(&json, "second", options->files[1]);
	d2c_json_open_array(&json, "changes");
	for (size_t i = 0; i < changes->list.count; i++) {
		const struct d2c_change *change = &changes->list.at[i];

		line.size = 0;
		d2c_put_change(&line, change, options->files);
		d2c_json_open_object(&json, NULL);
		d2c_json_string(&json, "kind", d2c_kind_name(change->kind));
		d2c_json_string(&json, "name", change->name);
		d2c_json_string(&json, "part", change->part);
		d2c_json_string(&json, "change",
				change->only_in ? presences[change->only_in] : change->verb);
		d2c_json_string(&json, "from", change->from);
		d2c_json_string(&json, "to", change->to);
		d2c_json_string(&json, "effect", change->effect);
		d2c_json_string(&json, "text", d2c_buffer_text(&line));
		d2c_json_close_object(&json);
	}
	d2c_json_close_array(&json);
	d2c_json_close_object(&json);
	failed = line.failed;
	d2c_buffer_free(&line);
	return !failed || d2c_fail_memory(err);
}
