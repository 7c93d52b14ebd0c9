/* Comparing a container with the DWARF, as the container's writer would have read it. */
#include "inspect/text.h"
#include "inspect/verify/check.h"

#include <inttypes.h>
#include <string.h>

static bool read_alike(const struct d2c_scan_options *a, const struct d2c_scan_options *b)
{
	size_t size = sizeof(struct d2c_languages);

	return a->pointer_tags == b->pointer_tags && a->inline_sites == b->inline_sites &&
	       memcmp(&a->excluded_languages, &b->excluded_languages, size) == 0 &&
	       memcmp(&a->only_languages, &b->only_languages, size) == 0;
}

static bool read_dwarf(struct d2c_check *check, const struct d2c_scan_options *scan,
		       struct d2c_error *err)
{
	struct d2c_dwarf_reading *dwarf = check->dwarf;

	if (dwarf->is_read && read_alike(scan, &dwarf->options))
		return true;
	d2c_dwarf_types_free(&dwarf->types);
	dwarf->options = *scan;
	dwarf->is_read = d2c_dwarf_types_open(&dwarf->types, check->source->input.object,
					      check->options->load.debug_file, scan, err) &&
			 d2c_dwarf_types_read(&dwarf->types, *scan, NULL, err);
	return dwarf->is_read;
}

/* Gives the DWARF's graph the records that the container's symbols should have. */
static bool add_symbols(struct d2c_check *check, const struct d2c_record_options *options,
			struct d2c_error *err)
{
	const struct d2c_container *container = check->container;
	struct d2c_dwarf_types *dwarf = &check->dwarf->types;
	struct d2c_symbol_types symbols = { .table = container->symtab };
	bool ok;

	if (!container->format->symbols_by_slot)
		return d2c_symbols_add_records(dwarf->symbols, options, &dwarf->graph,
					       D2C_NO_ACCOUNTS, err);
	ok = !symbols.table.count ||
	     (d2c_dwarf_types_of_slots(dwarf, &symbols, D2C_NO_ACCOUNTS, err) &&
	      d2c_symbol_types_add_records(&symbols, &dwarf->graph, err));
	d2c_symbol_types_free(&symbols);
	return ok;
}

static bool compare_sites(struct d2c_check *check, struct d2c_error *err)
{
	struct d2c_site_differences found, *best = &check->sites;

	if (!check->inferred.compare_sites)
		return true;
	if (!check->inferred.compare_sites(&check->dwarf->types.graph, check->types->graph,
					   check->types->first_own, &found, err))
		return false;
	if (!check->has_compared_sites ||
	    found.missing + found.unfounded < best->missing + best->unfounded)
		*best = found;
	check->has_compared_sites = true;
	return true;
}

/* The DWARF is the first side. Its symbol records are taken off again, for the next comparison. */
static bool compare(struct d2c_check *check, const struct d2c_diff_options *options,
		    struct d2c_changes *changes, struct d2c_error *err)
{
	struct d2c_graph *graph = &check->dwarf->types.graph;
	const struct d2c_types dwarf = { &d2c_dwarf_format, check->dwarf->types.object, graph,
					 .first_own = 1 };
	size_t types = graph->types.count, items = graph->items.count;
	bool ok = add_symbols(check, &options->formats.records, err) &&
		  d2c_diff(&dwarf, check->types, options, changes, err) &&
		  compare_sites(check, err);

	graph->types.count = types;
	graph->items.count = items;
	return ok;
}

enum weight {
	EXPECTED,
	DOUBTFUL,
	WRONG,
};

static enum weight weigh(const struct d2c_check *check, const struct d2c_change *change)
{
	bool like_pahole = check->inferred.diff.formats.records.rules == D2C_RULES_KERNEL;

	/* pahole may take the names of parameters from a weak definition that lost. */
	if (!change->only_in)
		return like_pahole && change->kind == D2C_FUNC && change->verb == D2C_VERB_RENAMED
			       ? DOUBTFUL
			       : WRONG;
	/* A compiler's BTF has only what is used, and a distilled base hides most of a parent. */
	if (change->only_in == D2C_IN_FIRST &&
	    (check->options->subset || d2c_is_bpf_object(check) ||
	     (check->container->is_distilled && change->kind != D2C_VAR)))
		return EXPECTED;
	if (!d2c_is_symbol(change->kind))
		return WRONG;
	/* Which symbols deserve a record is a judgement, and pahole's need not be ours. */
	if (check->format->symbols_by_slot || check->format->lists_some_symbols ||
	    d2c_is_bpf_object(check))
		return EXPECTED;
	return like_pahole ? DOUBTFUL : WRONG;
}

/* The weight of the worst change to what is present in that way. */
static enum weight worst_in(const struct d2c_check *check, const struct d2c_changes *changes,
			    enum d2c_presence presence)
{
	enum weight found = EXPECTED;

	for (size_t i = 0; i < changes->list.count; i++)
		if (changes->list.at[i].only_in == presence)
			found = D2C_MAX(found, weigh(check, &changes->list.at[i]));
	return found;
}

static enum weight worst(const struct d2c_check *check, const struct d2c_changes *changes)
{
	enum weight found = EXPECTED;

	for (size_t i = 0; i < changes->list.count; i++)
		found = D2C_MAX(found, weigh(check, &changes->list.at[i]));
	return found;
}

/* Frees one of the two lists, and leaves the other in `changes`. */
static void take_if(bool wanted, struct d2c_changes *others, struct d2c_changes *changes)
{
	d2c_changes_free(wanted ? changes : others);
	if (wanted)
		*changes = *others;
}

/* The same options, with the other setting for each of `ambiguities`. */
static struct d2c_diff_options other_settings(struct d2c_diff_options options, unsigned ambiguities)
{
	struct d2c_record_options *records = &options.formats.records;

	if (ambiguities & D2C_AMBIGUOUS_RULES)
		records->rules =
			records->rules == D2C_RULES_EXACT ? D2C_RULES_KERNEL : D2C_RULES_EXACT;
	if (ambiguities & D2C_AMBIGUOUS_VARIABLES)
		records->variables = D2C_VARIABLES_ALL;
	if (ambiguities & D2C_AMBIGUOUS_KFUNC_ATTRIBUTES)
		records->kfunc_attributes = true;
	return options;
}

/*
 * Compares by the likely options, then by each combination of the ambiguous ones. Those count only
 * if they explain everything, since the kernel's rules would make a mere warning of a stale symbol.
 */
static bool compare_by_best_fit(struct d2c_check *check, struct d2c_changes *changes,
				struct d2c_error *err)
{
	bool ok = compare(check, &check->inferred.diff, changes, err);

	for (unsigned ambiguities = check->inferred.ambiguities;
	     ok && ambiguities && worst(check, changes) != EXPECTED;
	     ambiguities = (ambiguities - 1) & check->inferred.ambiguities) {
		struct d2c_diff_options other = other_settings(check->inferred.diff, ambiguities);
		struct d2c_changes others = { 0 };

		ok = compare(check, &other, &others, err);
		take_if(ok && worst(check, &others) == EXPECTED, &others, changes);
	}
	return ok;
}

/* Whether reading the DWARF in another way leaves nothing wrong; `changes` are then that way's. */
static bool agrees_if(struct d2c_check *check, const struct d2c_scan_options *scan,
		      struct d2c_changes *changes)
{
	struct d2c_changes others = { 0 };
	struct d2c_error ignored;
	bool agrees = read_dwarf(check, scan, &ignored) &&
		      compare_by_best_fit(check, &others, &ignored) &&
		      worst(check, &others) != WRONG;

	take_if(agrees, &others, changes);
	return agrees;
}

/* Two options change how the DWARF is read, and leave no mark but the differences themselves. */
static void try_other_readings(struct d2c_check *check, struct d2c_scan_options scan,
			       struct d2c_changes *changes)
{
	struct d2c_error ignored;

	if (worst_in(check, changes, D2C_IN_BOTH) == WRONG) {
		if (!check->inferred.has_type_tags)
			return;
		scan.pointer_tags = D2C_TAGS_ON_SELF;
		if (agrees_if(check, &scan, changes))
			return;
	}
	if (worst_in(check, changes, D2C_IN_FIRST) == WRONG &&
	    d2c_languages_add(&scan.excluded_languages, "rust", &ignored) &&
	    !agrees_if(check, &scan, changes) &&
	    d2c_languages_add(&scan.only_languages, "c,asm", &ignored))
		agrees_if(check, &scan, changes);
}

static void report_cause(struct d2c_check *check, const struct d2c_changes *changes)
{
	if (check->container->is_child)
		d2c_report_finding(
			check, D2C_FAULT,
			"it does not agree with the DWARF: %s is the wrong parent, or the "
			"container is stale and the file must be converted again",
			check->source->parent_path);
	else
		d2c_report_finding(
			check, D2C_FAULT,
			"it does not agree with the DWARF: the container is stale or damaged; "
			"convert the file again");
	if (worst_in(check, changes, D2C_IN_FIRST) == WRONG &&
	    worst_in(check, changes, D2C_IN_BOTH) != WRONG &&
	    worst_in(check, changes, D2C_IN_SECOND) != WRONG)
		d2c_report_finding(check, D2C_WARNING,
				   "it only lacks things: if --keep wrote it, pass --subset");
}

/* pahole takes a site's address and arguments by other rules than ours. */
static void report_sites(struct d2c_check *check)
{
	const struct d2c_site_differences *sites = &check->sites;
	bool like_pahole = check->inferred.diff.formats.records.rules == D2C_RULES_KERNEL;

	if ((sites->missing && !check->options->subset) || sites->unfounded)
		d2c_report_finding(check, like_pahole ? D2C_WARNING : D2C_FAULT,
				   "inline sites differ: %" PRIu64 " only in the DWARF and %" PRIu64
				   " only in the container, first %s",
				   sites->missing, sites->unfounded, sites->first);
}

static bool report_changes(struct d2c_check *check, const struct d2c_changes *changes,
			   struct d2c_error *err)
{
	const char *const sides[] = { "the DWARF", "the container" };
	uint64_t faults = check->verdict->faults;
	struct d2c_buffer line = { 0 };
	bool failed;

	for (size_t i = 0; i < changes->list.count; i++) {
		const struct d2c_change *change = &changes->list.at[i];
		enum weight weight = weigh(check, change);

		if (weight == EXPECTED)
			continue;
		line.size = 0;
		if (!change->only_in)
			d2c_put_format(&line, "from DWARF to %s, ", check->format->name);
		d2c_put_change(&line, change, sides);
		d2c_report_finding(check, weight == WRONG ? D2C_FAULT : D2C_WARNING, "%s",
				   d2c_buffer_text(&line));
	}
	d2c_end_step(check);
	report_sites(check);
	d2c_end_step(check);
	if (check->verdict->faults > faults)
		report_cause(check, changes);
	failed = line.failed;
	d2c_buffer_free(&line);
	return !failed || d2c_fail_memory(err);
}

bool d2c_check_against_dwarf(struct d2c_check *check, struct d2c_error *err)
{
	const struct d2c_load_options *load = &check->options->load;
	struct d2c_scan_options scan = load->scan;
	struct d2c_changes changes = { 0 };
	bool ok;

	if (!check->source->input.object)
		return true;
	scan.inline_sites = check->inferred.compare_sites;
	if (!read_dwarf(check, &scan, err))
		return (err->code == D2C_ERROR_NO_DWARF && !load->debug_file) ||
		       d2c_fail_within(err, "cannot compare it with the DWARF");
	check->verdict->has_dwarf = true;
	ok = compare_by_best_fit(check, &changes, err);
	if (ok)
		try_other_readings(check, scan, &changes);
	ok = ok && report_changes(check, &changes, err);
	d2c_changes_free(&changes);
	return ok;
}
