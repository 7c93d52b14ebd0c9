#include "inspect/dump/dump.h"

#include "converter/load/sources.h"
#include "inspect/header/header.h"
#include "inspect/operands.h"
#include "inspect/text.h"

#include <stdlib.h>

static bool (*const dumpers[D2C_FORMAT_COUNT])(struct d2c_dumper *, struct d2c_error *) = {
	[D2C_FORMAT_CTF] = d2c_dump_ctf,
	[D2C_FORMAT_BTF] = d2c_dump_btf,
	[D2C_FORMAT_GNU_CTF] = d2c_dump_gnu_ctf,
};

static bool dump_as_c(struct d2c_dumper *d, struct d2c_error *err)
{
	const d2c_id_list *roots = d->options->pattern_count ? &d->selected : NULL;
	struct d2c_buffer text = { 0 };

	return d2c_dumper_select(d, err) &&
	       d2c_dumper_write(d, &text,
				d2c_put_header(&d->catalog, roots, &d->source->input, &text, err));
}

/* One run, over a file or the members of an archive. */
struct run {
	const struct d2c_dump_options *options;
	struct d2c_json json;
	d2c_name_list operands;
	/* In an archive. */
	D2C_ARRAY(bool) is_found; /* by operand */
	D2C_ARRAY(char *) in_member;
	size_t dumped_members;
};

static bool open_records(struct d2c_dumper *d, struct d2c_error *err)
{
	const struct d2c_format *format = d2c_choose_format(d->source, &d->options->load);

	if (format == &d2c_dwarf_format)
		return d2c_dumper_load(d, err);
	/* Only its types show whether a child fits the parent. */
	return d2c_source_container(d->source, format, &d->container, err) &&
	       (!d->container->parent || d2c_dumper_load(d, err)) &&
	       d2c_container_index(d->container, err);
}

static bool may_be_regrouped(const struct d2c_dump_options *options)
{
	for (size_t i = 0; i < options->pattern_count; i++)
		if (d2c_may_be_regrouped(options->patterns[i]))
			return true;
	return false;
}

static bool keep_patterns_of_member(struct run *run, const struct d2c_graph *graph,
				    struct d2c_error *err)
{
	bool ok = D2C_EXTEND(&run->is_found, run->operands.count);

	run->in_member.count = 0;
	for (size_t i = 0; ok && i < run->operands.count; i++) {
		if (!d2c_chooses(d2c_pattern_parse(run->operands.at[i]), graph))
			continue;
		run->is_found.at[i] = true;
		ok = D2C_PUSH(&run->in_member, run->operands.at[i]);
	}
	return ok || d2c_fail_memory(err);
}

/* Makes patterns of the words as they were typed; for a member, only those that it answers. */
static bool settle_patterns(struct run *run, struct d2c_dumper *d, struct d2c_dump_options *options,
			    struct d2c_error *err)
{
	bool is_member = d2c_member_name(d->source);

	if (!options->pattern_count || !(is_member || may_be_regrouped(options)))
		return true;
	if (!d2c_dumper_load(d, err))
		return false;

	const struct d2c_graph *graphs[] = { d->types->graph, NULL };

	if (!run->operands.count && !d2c_operands_read(&run->operands, graphs, options->patterns,
						       options->pattern_count, err))
		return false;
	if (is_member && !keep_patterns_of_member(run, graphs[0], err))
		return false;
	options->patterns = is_member ? run->in_member.at : run->operands.at;
	options->pattern_count = is_member ? run->in_member.count : run->operands.count;
	return true;
}

/* In JSON this opens the object that the member's listing goes on with, and closes. */
static void introduce_member(struct run *run, const char *member)
{
	struct d2c_json *json = &run->json;

	if (run->options->format != D2C_DUMP_JSON) {
		fputs(run->dumped_members++ ? "\n" : "", json->out);
		d2c_print_text(json->out, member);
		fputs(":\n", json->out);
		return;
	}
	if (!run->dumped_members++) {
		d2c_json_open_object(json, NULL);
		d2c_json_open_array(json, "members");
	}
	d2c_json_open_object(json, NULL);
	d2c_json_string(json, "member", member);
}

static bool dump_records(struct run *run, struct d2c_dumper *d, struct d2c_error *err)
{
	bool ok;

	if (run->options->pattern_count && !d->options->pattern_count)
		return true;
	if (d2c_member_name(d->source))
		introduce_member(run, d2c_member_name(d->source));
	d->listing.json = run->json;
	ok = d->container ? dumpers[d2c_format_index(d->container->format)](d, err)
			  : d2c_dump_dwarf(d, err);
	run->json = d->listing.json;
	return ok;
}

static bool dump_source(struct run *run, struct d2c_source *source, struct d2c_error *err)
{
	struct d2c_dump_options options = *run->options;
	struct d2c_dumper d = {
		.options = &options,
		.listing = { .json = run->json,
			     .as_json = options.format == D2C_DUMP_JSON,
			     .on_terminal = options.on_terminal },
		.source = source,
	};
	bool ok;

	/* The records are walked for as long as a pager takes, and are not checked again. */
	source->input.copies_containers = true;
	if (options.format == D2C_DUMP_C)
		ok = settle_patterns(run, &d, &options, err) && dump_as_c(&d, err);
	else
		ok = open_records(&d, err) && settle_patterns(run, &d, &options, err) &&
		     dump_records(run, &d, err);
	free(d.selected.at);
	d2c_catalog_free(&d.catalog);
	d2c_types_free(d.types);
	return ok;
}

static bool dump_members(struct run *run, struct d2c_sources *sources, struct d2c_error *err)
{
	bool any_types = false;

	if (run->options->format == D2C_DUMP_C)
		return d2c_fail(err, "an archive makes no one header; join its types with "
				     "'dwarf2ctf merge' first");
	for (struct d2c_source *source = sources->at; source < sources->at + sources->count;
	     source++) {
		if (dump_source(run, source, err))
			any_types = true;
		else if (!d2c_lacks_types(err))
			return d2c_fail_in_source(source, err);
		if (!d2c_source_check(source, err))
			return false;
		d2c_sources_drop(source);
	}
	if (run->json.depth) {
		d2c_json_close_array(&run->json);
		d2c_json_close_object(&run->json);
	}
	for (size_t i = 0; i < run->is_found.count; i++)
		if (!run->is_found.at[i])
			return d2c_fail(err, "no member has a type or symbol named '%s'",
					run->operands.at[i]);
	return any_types || d2c_fail_within(err, "each member of the archive");
}

bool d2c_dump(const char *path, const struct d2c_dump_options *options, FILE *out,
	      struct d2c_error *err)
{
	struct run run = { options, .json = { .out = out, .indent = options->pretty ? 2 : 0 } };
	struct d2c_sources sources;
	bool ok = d2c_sources_open(&sources, path, &options->load, err) &&
		  (sources.is_archive ? dump_members(&run, &sources, err)
				      : dump_source(&run, sources.at, err)) &&
		  d2c_sources_check(&sources, err);

	d2c_name_list_free(&run.operands);
	free(run.is_found.at);
	free((void *)run.in_member.at);
	d2c_sources_close(&sources);
	return ok;
}
