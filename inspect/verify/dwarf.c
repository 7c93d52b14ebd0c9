/* Comparing a container with the DWARF, as the container's writer would have read it. */
#include "ctf/raise.h"
#include "inspect/catalog.h"
#include "inspect/text.h"
#include "inspect/verify/infer_options.h"
#include "inspect/verify/verifier.h"
#include "support/threads.h"

#include <string.h>

static bool read_alike(const struct d2c_scan_options *a, const struct d2c_scan_options *b)
{
	size_t size = sizeof(struct d2c_languages);

	return a->pointer_tags == b->pointer_tags &&
	       memcmp(&a->excluded_languages, &b->excluded_languages, size) == 0 &&
	       memcmp(&a->only_languages, &b->only_languages, size) == 0;
}

static bool read_dwarf(struct d2c_verifier *verifier, const struct d2c_scan_options *scan,
		       struct d2c_error *err)
{
	struct d2c_result counts = { 0 };

	if (verifier->has_analysis && read_alike(scan, &verifier->scanned))
		return true;
	d2c_analysis_free(&verifier->analysis);
	verifier->scanned = *scan;
	verifier->has_analysis = d2c_analysis_open(&verifier->analysis, verifier->input.object,
						   verifier->options->load.debug_file, scan, err) &&
				 d2c_analysis_run(&verifier->analysis, scan, NULL, &counts, err);
	return verifier->has_analysis;
}

/* A record for each symbol that has a slot, just as the stored entries were given one. */
static bool add_ctf_symbols(const struct d2c_check *check, struct d2c_error *err)
{
	struct d2c_analysis *analysis = &check->verifier->analysis;
	const struct d2c_symtab *table = &check->stored.ctf.symtab;
	struct d2c_ctf_symbols symbols = { 0 };
	size_t count;
	bool ok = !table->count ||
		  (d2c_list_ctf_slots(table, &symbols.slots, err) &&
		   d2c_symbols_slot_types(analysis->symbols, table, &symbols.roots, &count, err) &&
		   d2c_ctf_add_symbol_records(&analysis->graph, &symbols, table, err));

	d2c_ctf_symbols_free(&symbols);
	return ok;
}

/* The DWARF is the first side. Its symbol records are taken off again, for the next comparison. */
static bool compare(const struct d2c_check *check, const struct d2c_habits *habits,
		    struct d2c_changes *changes, struct d2c_error *err)
{
	struct d2c_analysis *analysis = &check->verifier->analysis;
	struct d2c_graph *graph = &analysis->graph;
	size_t types = graph->types.count, items = graph->items.count;
	bool ok = check->stored.format == D2C_FORMAT_CTF
			  ? add_ctf_symbols(check, err)
			  : d2c_symbols_add_records(analysis->symbols, &habits->records, graph,
						    NULL, err);
	struct d2c_loaded dwarf = { D2C_SOURCE_DWARF, *graph, 1, .object = analysis->object };

	ok = ok && d2c_diff(&dwarf, check->loaded, &habits->diff, changes, err);
	graph->types.count = types;
	graph->items.count = items;
	return ok;
}

enum weight {
	EXPECTED,
	DOUBTFUL,
	WRONG,
};

static enum weight weigh(const struct d2c_check *check, const struct d2c_habits *habits,
			 const struct d2c_change *change)
{
	bool like_pahole = habits->records.rules == D2C_RULES_KERNEL;

	/* pahole may take the names of parameters from a weak definition that lost. */
	if (!change->only_in)
		return like_pahole && change->kind == D2C_FUNC && change->verb == D2C_VERB_RENAMED
			       ? DOUBTFUL
			       : WRONG;
	/* A compiler's BTF has only what is used, and a distilled base hides most of a parent. */
	if (change->only_in == D2C_IN_FIRST &&
	    (d2c_is_bpf_object(check) || (check->stored.is_distilled && change->kind != D2C_VAR)))
		return EXPECTED;
	if (!d2c_is_symbol(change->kind))
		return WRONG;
	/* Which symbols deserve a record is a judgement, and pahole's need not be ours. */
	if (check->stored.format == D2C_FORMAT_CTF || d2c_is_bpf_object(check))
		return EXPECTED;
	return like_pahole ? DOUBTFUL : WRONG;
}

/* The weight of the worst change to what is present in that way. */
static enum weight worst_in(const struct d2c_check *check, const struct d2c_habits *habits,
			    const struct d2c_changes *changes, enum d2c_presence presence)
{
	enum weight found = EXPECTED;

	for (size_t i = 0; i < changes->list.count; i++)
		if (changes->list.at[i].only_in == presence)
			found = D2C_MAX(found, weigh(check, habits, &changes->list.at[i]));
	return found;
}

static enum weight worst(const struct d2c_check *check, const struct d2c_habits *habits,
			 const struct d2c_changes *changes)
{
	enum weight found = EXPECTED;

	for (size_t i = 0; i < changes->list.count; i++)
		found = D2C_MAX(found, weigh(check, habits, &changes->list.at[i]));
	return found;
}

/* Frees one of the two lists, and leaves the other in `changes`. */
static void take_if(bool wanted, struct d2c_changes *others, struct d2c_changes *changes)
{
	d2c_changes_free(wanted ? changes : others);
	if (wanted)
		*changes = *others;
}

/*
 * Compares by the likely habits, then by each combination of the doubtful ones. Those count only
 * if they explain everything, since the kernel's rules would make a mere warning of a stale symbol.
 */
static bool compare_by_best_fit(const struct d2c_check *check, const struct d2c_habits *habits,
				struct d2c_changes *changes, struct d2c_error *err)
{
	bool ok = compare(check, habits, changes, err);

	for (unsigned doubts = habits->doubts;
	     ok && doubts && worst(check, habits, changes) != EXPECTED;
	     doubts = (doubts - 1) & habits->doubts) {
		struct d2c_habits other = d2c_other_habits(*habits, doubts);
		struct d2c_changes others = { 0 };

		ok = compare(check, &other, &others, err);
		take_if(ok && worst(check, &other, &others) == EXPECTED, &others, changes);
	}
	return ok;
}

/* Whether reading the DWARF in another way leaves nothing wrong; `changes` are then that way's. */
static bool agrees_if(struct d2c_check *check, const struct d2c_habits *habits,
		      const struct d2c_scan_options *scan, struct d2c_changes *changes)
{
	struct d2c_changes others = { 0 };
	struct d2c_error ignored;
	bool agrees = read_dwarf(check->verifier, scan, &ignored) &&
		      compare_by_best_fit(check, habits, &others, &ignored) &&
		      worst(check, habits, &others) != WRONG;

	take_if(agrees, &others, changes);
	return agrees;
}

/* Two options change how the DWARF is read, and leave no mark but the differences themselves. */
static void try_other_readings(struct d2c_check *check, const struct d2c_habits *habits,
			       struct d2c_scan_options scan, struct d2c_changes *changes)
{
	struct d2c_error ignored;

	if (worst_in(check, habits, changes, D2C_IN_BOTH) == WRONG) {
		if (check->stored.format != D2C_FORMAT_BTF || habits->diff.ignore_type_tags)
			return;
		scan.pointer_tags = D2C_TAGS_ON_SELF;
		if (agrees_if(check, habits, &scan, changes))
			return;
	}
	if (worst_in(check, habits, changes, D2C_IN_FIRST) == WRONG &&
	    d2c_languages_add(&scan.excluded_languages, "rust", &ignored) &&
	    !agrees_if(check, habits, &scan, changes) &&
	    d2c_languages_add(&scan.only_languages, "c,asm", &ignored))
		agrees_if(check, habits, &scan, changes);
}

static void report_cause(struct d2c_check *check)
{
	const struct d2c_stored *stored = &check->stored;

	if (stored->is_child)
		d2c_find(check, D2C_FAULT,
			 "it does not agree with the DWARF: %s is the wrong parent, or the "
			 "container is stale and the file must be converted again",
			 check->parent.input.path);
	else
		d2c_find(check, D2C_FAULT,
			 "it does not agree with the DWARF: the container is stale or damaged; "
			 "convert the file again");
}

static bool report_changes(struct d2c_check *check, const struct d2c_habits *habits,
			   const struct d2c_changes *changes, struct d2c_error *err)
{
	const char *format = d2c_format_name(check->stored.format);
	const char *const sides[] = { "the DWARF", "the container" };
	uint64_t faults = check->verdict->faults;
	struct d2c_buffer line = { 0 };
	bool failed;

	for (size_t i = 0; i < changes->list.count; i++) {
		const struct d2c_change *change = &changes->list.at[i];
		enum weight weight = weigh(check, habits, change);

		if (weight == EXPECTED)
			continue;
		line.size = 0;
		if (!change->only_in)
			d2c_put_format(&line, "from DWARF to %s, ", format);
		d2c_put_change(&line, change, sides);
		d2c_find(check, weight == WRONG ? D2C_FAULT : D2C_WARNING, "%s",
			 d2c_buffer_text(&line));
	}
	d2c_end_step(check);
	if (check->verdict->faults > faults)
		report_cause(check);
	failed = line.failed;
	d2c_buffer_free(&line);
	return !failed || d2c_fail_memory(err);
}

bool d2c_check_against_dwarf(struct d2c_check *check, struct d2c_error *err)
{
	const struct d2c_load_options *load = &check->verifier->options->load;
	struct d2c_scan_options scan = load->scan;
	struct d2c_changes changes = { 0 };
	struct d2c_habits habits = { 0 };
	bool ok;

	if (!check->verifier->input.object)
		return true;
	if (!scan.threads)
		scan.threads = d2c_cpu_count();
	if (!read_dwarf(check->verifier, &scan, err))
		return (err->code == D2C_ERROR_NO_DWARF && !load->debug_file) ||
		       d2c_fail_within(err, "cannot compare it with the DWARF");
	check->verdict->has_dwarf = true;
	if (check->stored.format == D2C_FORMAT_BTF) {
		habits = d2c_btf_habits(check->stored.graph, check->verifier->input.object);
		habits.diff.compare_variable_offsets = !d2c_is_bpf_object(check);
	}
	ok = compare_by_best_fit(check, &habits, &changes, err);
	if (ok)
		try_other_readings(check, &habits, scan, &changes);
	ok = ok && report_changes(check, &habits, &changes, err);
	d2c_changes_free(&changes);
	return ok;
}
