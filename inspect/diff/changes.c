#include "inspect/diff/changes.h"

#include "inspect/catalog.h"
#include "inspect/text.h"
#include "support/json.h"

#include <stdlib.h>

/* More than so many subjects with the same change are summed up in a line, with a few names. */
enum {
	MAX_LISTED = 10,
	EXAMPLES = 3,
};

static const char *const verbs[] = {
	[D2C_VERB_ADDED] = "added",
	[D2C_VERB_REMOVED] = "removed",
	[D2C_VERB_RENAMED] = "renamed",
	[D2C_VERB_MOVED] = "moved",
	[D2C_VERB_CHANGED_KIND] = "changed kind",
	[D2C_VERB_CHANGED_TYPE] = "changed type",
	[D2C_VERB_CHANGED_SIZE] = "changed size",
	[D2C_VERB_CHANGED_WIDTH] = "changed width",
	[D2C_VERB_CHANGED_SIGN] = "changed sign",
	[D2C_VERB_CHANGED_VALUE] = "changed value",
	[D2C_VERB_CHANGED_LINKAGE] = "changed linkage",
	[D2C_VERB_CHANGED_SECTION] = "changed section",
	[D2C_VERB_CHANGED_STORAGE] = "changed storage",
	[D2C_VERB_CHANGED_MACHINE] = "changed machine",
	[D2C_VERB_CHANGED_SONAME] = "changed soname",
	[D2C_VERB_CHANGED_WITHIN] = "changed with a type that it embeds",
	[D2C_VERB_GAINED_TAG] = "gained a tag",
	[D2C_VERB_LOST_TAG] = "lost a tag",
};

static const struct {
	const char *key, *noun, *rest;
} blind_spots[] = {
	[D2C_UNSEEN_SYMBOLS] = { "untyped_symbols", "symbol", "without a type" },
	[D2C_UNSEEN_VIRTUAL_TABLES] = { "virtual_tables", "virtual table", "of C++" },
	[D2C_UNSEEN_DEFINITIONS] = { "declared_types", "type",
				     "that the second file only declares" },
	[D2C_UNSEEN_PARTS] = { "partial_types", "type", "known only in part" },
};

static const char *noun_of(const struct d2c_change *change)
{
	if (change->kind == D2C_SUBJECT_FILE)
		return "file";
	return change->kind == D2C_SUBJECT_SYMBOL ? "symbol" : d2c_kind_name(change->kind);
}

const char *d2c_changes_keep(struct d2c_changes *changes, const char *text)
{
	return d2c_arena_copy_text(&changes->texts, text, strlen(text));
}

static int compare_changes(const void *left, const void *right)
{
	const struct d2c_change *a = left, *b = right;
	int by_name;

	if (a->is_compatible != b->is_compatible)
		return a->is_compatible ? 1 : -1;
	if (a->only_in != b->only_in)
		return a->only_in < b->only_in ? -1 : 1;
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	by_name = strcmp(a->name, b->name);
	return by_name ? by_name : (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

void d2c_changes_sort(struct d2c_changes *changes, size_t first)
{
	if (changes->list.count > first)
		qsort(changes->list.at + first, changes->list.count - first,
		      sizeof(*changes->list.at), compare_changes);
}

void d2c_changes_free(struct d2c_changes *changes)
{
	for (size_t i = 0; i < D2C_BLIND_SPOT_COUNT; i++)
		free((void *)changes->unseen[i].at);
	free(changes->list.at);
	d2c_arena_free(&changes->texts);
	*changes = (struct d2c_changes){ 0 };
}

/* All that is said of the subject. */
static void put_description(struct d2c_buffer *out, const struct d2c_change *change,
			    const char *const files[2])
{
	if (change->only_in)
		d2c_put_format(out, "only in %s", files[change->only_in - D2C_IN_FIRST]);
	else
		d2c_put_format(out, "%s%s%s", change->part ? change->part : "",
			       change->part ? " " : "", verbs[change->verb]);
	/* A member or enumerator is called by its old name already; a parameter has a number. */
	if (change->from && change->to && change->verb == D2C_VERB_RENAMED &&
	    change->kind != D2C_FUNC)
		d2c_put_format(out, " to %s", change->to);
	else if (change->from && change->to)
		d2c_put_format(out, " from %s to %s", change->from, change->to);
	else if (change->from || change->to)
		d2c_put_format(out, " (%s)", change->from ? change->from : change->to);
	if (change->effect)
		d2c_put_format(out, "; %s", change->effect);
}

void d2c_put_change(struct d2c_buffer *out, const struct d2c_change *change,
		    const char *const files[2])
{
	d2c_put_format(out, "%s%s%s: ", noun_of(change), *change->name ? " " : "", change->name);
	put_description(out, change, files);
}

static void put_names(struct d2c_buffer *out, const char *const *names, size_t listed, size_t count)
{
	for (size_t i = 0; i < listed; i++)
		d2c_put_format(out, "%s%s", i ? ", " : "", names[i]);
	if (count > listed)
		d2c_put_format(out, " and %zu more", count - listed);
}

static void put_lead(struct d2c_buffer *out, const struct d2c_change *change,
		     const struct d2c_report_options *options)
{
	if (change->file)
		d2c_put_format(out, "%s: ", change->file);
	if (options->abi)
		d2c_put_text(out, change->is_compatible ? "compatible: " : "break: ");
}

static void put_line(struct d2c_buffer *out, const struct d2c_change *change,
		     const struct d2c_report_options *options)
{
	const struct d2c_reach *reach = change->reach;

	put_lead(out, change, options);
	d2c_put_change(out, change, options->files);
	/* That a symbol reaches itself goes without saying. */
	if (!reach || (reach->listed == 1 && (!change->kind || d2c_is_symbol(change->kind)) &&
		       strcmp(reach->names[0], change->name) == 0))
		return;
	d2c_put_text(out, "; reached by ");
	put_names(out, reach->names,
		  options->all ? reach->listed : D2C_MIN(reach->listed, D2C_FEW_NAMES),
		  reach->count);
}

static void write_line(FILE *out, enum d2c_colour colour, struct d2c_buffer *line)
{
	const char *text = d2c_buffer_text(line);

	d2c_write_text(out, colour, text, strlen(text));
	fputc('\n', out);
}

static void report_unseen(const struct d2c_changes *changes,
			  const struct d2c_report_options *options, struct d2c_buffer *line,
			  FILE *out)
{
	for (size_t i = 0; i < D2C_BLIND_SPOT_COUNT; i++) {
		size_t count = changes->unseen[i].count;

		if (!count)
			continue;
		line->size = 0;
		d2c_put_text(line, "not compared: ");
		d2c_put_count(line, count, blind_spots[i].noun);
		d2c_put_format(line, " %s: ", blind_spots[i].rest);
		put_names(line, changes->unseen[i].at,
			  options->all ? count : D2C_MIN(count, D2C_FEW_NAMES), count);
		write_line(out, options->colour ? D2C_YELLOW : D2C_PLAIN, line);
	}
}

/* The changes that say the same of subjects of one kind. */
struct group {
	size_t count;
	const char *examples[EXAMPLES];
	bool is_reported;
};

struct groups {
	struct d2c_names keys;
	D2C_ARRAY(struct group) by_key;
	struct d2c_buffer scratch;
};

/* NULL for a break or a change to a type, which have lines of their own, and without memory. */
static struct group *group_of(struct groups *groups, const struct d2c_change *change,
			      const struct d2c_report_options *options)
{
	static const char *const sides[] = { "1", "2" };
	d2c_name key;

	if ((!change->only_in && !d2c_is_symbol(change->kind)) ||
	    (options->abi && !change->is_compatible))
		return NULL;
	groups->scratch.size = 0;
	put_lead(&groups->scratch, change, options);
	d2c_put_text(&groups->scratch, noun_of(change));
	put_description(&groups->scratch, change, sides);
	key = d2c_names_add(&groups->keys, d2c_buffer_text(&groups->scratch));
	return key && D2C_EXTEND(&groups->by_key, key + 1) ? &groups->by_key.at[key] : NULL;
}

static void put_group(struct d2c_buffer *out, const struct group *group,
		      const struct d2c_change *change, const char *const files[2])
{
	d2c_put_format(out, "%zu %ss: ", group->count, noun_of(change));
	put_description(out, change, files);
	for (size_t i = 0; i < EXAMPLES; i++)
		d2c_put_format(out, "%s %s", i ? "," : ":", group->examples[i]);
	d2c_put_text(out, ", ...");
}

bool d2c_report_changes(const struct d2c_changes *changes, const struct d2c_report_options *options,
			FILE *out, struct d2c_error *err)
{
	static const enum d2c_colour colours[] = { D2C_PLAIN, D2C_RED, D2C_GREEN };
	struct d2c_buffer line = { 0 };
	struct groups groups = { 0 };
	bool failed;

	d2c_names_init(&groups.keys, NULL);
	for (size_t i = 0; !options->all && i < changes->list.count; i++) {
		struct group *group = group_of(&groups, &changes->list.at[i], options);

		if (group && group->count++ < EXAMPLES)
			group->examples[group->count - 1] = changes->list.at[i].name;
	}
	for (size_t i = 0; i < changes->list.count; i++) {
		const struct d2c_change *change = &changes->list.at[i];
		struct group *group = group_of(&groups, change, options);
		enum d2c_colour colour =
			options->abi && !change->is_compatible ? D2C_RED : colours[change->only_in];

		line.size = 0;
		if (!group || group->count <= MAX_LISTED) {
			put_line(&line, change, options);
		} else if (!group->is_reported) {
			put_lead(&line, change, options);
			put_group(&line, group, change, options->files);
			group->is_reported = true;
		} else {
			continue;
		}
		write_line(out, options->colour ? colour : D2C_PLAIN, &line);
	}
	report_unseen(changes, options, &line, out);
	failed = line.failed;
	d2c_buffer_free(&line);
	d2c_buffer_free(&groups.scratch);
	d2c_names_free(&groups.keys);
	free(groups.by_key.at);
	return !failed || d2c_fail_memory(err);
}

static void write_names(struct d2c_json *json, const char *key, const char *const *names,
			size_t count)
{
	d2c_json_open_array(json, key);
	for (size_t i = 0; i < count; i++)
		d2c_json_string(json, NULL, names[i]);
	d2c_json_close_array(json);
}

static void write_unseen(struct d2c_json *json, const struct d2c_changes *changes)
{
	d2c_json_open_object(json, "not_compared");
	for (size_t i = 0; i < D2C_BLIND_SPOT_COUNT; i++) {
		d2c_json_open_object(json, blind_spots[i].key);
		d2c_json_uint(json, "count", changes->unseen[i].count);
		write_names(json, "names", changes->unseen[i].at, changes->unseen[i].count);
		d2c_json_close_object(json);
	}
	d2c_json_close_object(json);
}

bool d2c_report_changes_as_json(const struct d2c_changes *changes,
				const struct d2c_report_options *options, FILE *out,
				struct d2c_error *err)
{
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
		put_line(&line, change, options);
		d2c_json_open_object(&json, NULL);
		if (change->file)
			d2c_json_string(&json, "file", change->file);
		d2c_json_string(&json, "kind", noun_of(change));
		d2c_json_string(&json, "name", change->name);
		d2c_json_string(&json, "part", change->part);
		d2c_json_string(&json, "change", verbs[change->verb]);
		d2c_json_string(&json, "from", change->from);
		d2c_json_string(&json, "to", change->to);
		d2c_json_string(&json, "effect", change->effect);
		d2c_json_string(&json, "text", d2c_buffer_text(&line));
		if (options->abi) {
			struct d2c_reach reach =
				change->reach ? *change->reach : (struct d2c_reach){ 0 };

			d2c_json_bool(&json, "breaks", !change->is_compatible);
			write_names(&json, "reached_by", reach.names, reach.listed);
		}
		d2c_json_close_object(&json);
	}
	d2c_json_close_array(&json);
	if (options->abi)
		write_unseen(&json, changes);
	d2c_json_close_object(&json);
	failed = line.failed;
	d2c_buffer_free(&line);
	return !failed || d2c_fail_memory(err);
}
