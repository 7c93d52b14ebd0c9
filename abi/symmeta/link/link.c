/*
 * The order of a link. A survey, which places nothing, shows which entries are in play and what
 * the program's layout is. From that come the printf variant and a script for the real link.
 */
#include "abi/symmeta/link.h"

#include "abi/symmeta/link/copy.h"
#include "abi/symmeta/link/copy_table.h"
#include "abi/symmeta/link/inputs.h"
#include "abi/symmeta/link/noinit.h"
#include "abi/symmeta/link/output.h"
#include "abi/symmeta/link/placement.h"
#include "abi/symmeta/link/script.h"
#include "abi/symmeta/rules.h"
#include "abi/symmeta/specifiers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIE_OPTIONS "-pie --pie --pic-executable"

enum pass {
	SURVEY,
	UNSTRIPPED, /* the real link, but with the symbols that the checks need */
	TRIAL,	    /* the same, but it may fail */
	REAL,
};

/* An output of the linker, with the entries of the subjects that are in it. */
struct linked_file {
	struct d2c_object *object;
	struct d2c_meta_table table;
};

static void close_linked(struct linked_file *linked)
{
	d2c_meta_free(&linked->table);
	d2c_object_close(linked->object);
	*linked = (struct linked_file){ 0 };
}

static bool open_linked(struct d2c_link *link, const char *path, struct linked_file *linked,
			struct d2c_error *err)
{
	close_linked(linked);
	if (!d2c_object_open(path, &linked->object, err))
		return d2c_fail_within(err, "the linker's output");
	if (d2c_meta_is_present(linked->object))
		return d2c_fail(err, "some entries reached the linker unseen: compile their files "
				     "with -fno-lto, and name their objects on the command line, "
				     "not in a linker script or thin archive");
	return d2c_meta_init(linked->object, &linked->table, err) &&
	       d2c_link_trace(link, &linked->table, err) &&
	       d2c_link_merge(link, &linked->table, err);
}

/* How many words at that position make an option that takes symbols from the output. */
static size_t stripping_words(const struct d2c_words *command, size_t position)
{
	const char *word = command->list.at[position];
	const char *next = position + 1 < command->list.count ? command->list.at[position + 1] : "";

	if (d2c_word_is(word, "--retain-symbols-file") ||
	    (d2c_word_is(word, "--oformat") && d2c_word_is(next, "binary ihex srec")))
		return 2;
	return d2c_word_is(word, "-s --strip-all -strip-all -x --discard-all -discard-all "
				 "--oformat=binary --oformat=ihex --oformat=srec") ||
	       strstr(word, "--retain-symbols-file=") == word;
}

static bool is_special_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static bool hides_symbols(const struct d2c_link *link)
{
	for (size_t i = 1; i < link->command.list.count; i++)
		if (stripping_words(&link->command, i))
			return true;
	return is_special_file(link->output);
}

/* The variant comes after the program, which refers to it, and before the C library. */
static void add_given_words(const struct d2c_link *link, enum pass pass,
			    const struct d2c_link_result *result, struct d2c_words *command)
{
	const char *variant =
		link->variants.list.count ? link->variants.list.at[result->variant] : NULL;

	for (size_t i = 0; i < link->command.list.count; i++) {
		const char *word = link->command.list.at[i];
		size_t skipped = pass == REAL ? 0 : stripping_words(&link->command, i);

		if (variant && d2c_word_is(word, D2C_C_LIBRARIES)) {
			d2c_words_add(command, variant);
			variant = NULL;
		}
		if (skipped)
			i += skipped - 1;
		else if (!result->dropped_pie || !d2c_word_is(word, PIE_OPTIONS))
			d2c_words_add(command, word);
	}
	if (variant)
		d2c_words_add(command, variant);
}

/*
 * GNU ld heeds SHF_GNU_RETAIN only under some OS ABIs, so it is told to keep the marker. lld would
 * pull a member out of an archive for that, so it gets the flag.
 */
static void add_roots(struct d2c_link *link, struct d2c_words *command)
{
	for (size_t i = 0; !link->is_lld && i < link->subjects.count; i++)
		if (link->subjects.at[i].retain)
			d2c_words_add(command,
				      d2c_scratch_text(&link->scratch,
						       "--undefined=" D2C_MARKER_PREFIX "%zu", i));
}

/* A pass before the real one is silent, unless it fails: then it is run again to say why. */
static bool run_pass(struct d2c_link *link, enum pass pass, const struct d2c_link_result *result,
		     struct linked_file *linked, struct d2c_error *err)
{
	const char *output =
		pass == REAL ? link->output : d2c_scratch_path(&link->scratch, "output");
	struct d2c_words command = { 0 };
	bool ok;

	add_given_words(link, pass, result, &command);
	add_roots(link, &command);
	if (pass != REAL) {
		d2c_words_add(&command, "-o");
		d2c_words_add(&command, output);
	}
	ok = d2c_link_write_copies(link, pass == SURVEY, err) &&
	     d2c_link_add_script(link, &command, err) &&
	     ((pass != REAL && d2c_words_run_long(&command, "/dev/null", &link->scratch, err)) ||
	      (pass != TRIAL && d2c_words_run_long(&command, NULL, &link->scratch, err)));
	link->wrote_output |= ok && pass == REAL;
	ok = ok && (!linked || open_linked(link, output, linked, err));
	d2c_words_free(&command);
	return ok;
}

static bool settle_pie(const struct d2c_link *link, const struct linked_file *survey,
		       struct d2c_link_result *result, struct d2c_error *err)
{
	for (size_t i = 0; survey->object->type == ET_DYN && i < link->subjects.count; i++) {
		const struct d2c_subject *subject = &link->subjects.at[i];

		if (!subject->locate || !subject->output_symbol)
			continue;
		if (!link->options->may_drop_pie || result->dropped_pie ||
		    !d2c_words_include(&link->command, PIE_OPTIONS))
			return d2c_fail(err,
					"%s: '%s' cannot be at 0x%" PRIx64 " in an output that is "
					"loaded at any address; link an executable, with -no-pie",
					subject->file, subject->symbol.name, subject->address);
		result->dropped_pie = true;
		break;
	}
	return true;
}

/* The bytes of code and data in an object, or in all the members of an archive. */
static bool measure(const char *path, uint64_t *size, struct d2c_error *err)
{
	struct d2c_file_options options = { .read_only = true };
	struct d2c_file *file;

	if (!d2c_file_open(path, &options, &file, err))
		return d2c_fail_within(err, "%s", path);
	*size = 0;
	for (size_t i = 0; i < d2c_file_image_count(file); i++) {
		const struct d2c_object *object = d2c_file_image(file, i);

		for (uint32_t k = 0; k < object->section_count; k++)
			if (object->sections[k].flags & SHF_ALLOC)
				*size += object->sections[k].size;
	}
	d2c_file_close(file);
	return true;
}

/* The smallest variant that has every specifier needed. *chosen stays if none is offered. */
static bool choose_printf(const struct d2c_link_options *options, const char *needed,
			  size_t *chosen, struct d2c_error *err)
{
	uint64_t smallest = UINT64_MAX;

	for (size_t i = 0; i < options->variant_count; i++) {
		const struct d2c_printf_variant *variant = &options->variants[i];
		struct d2c_buffer offered = { 0 };
		uint64_t size;
		bool ok = measure(variant->path, &size, err) &&
			  (!variant->specifiers ||
			   d2c_specifiers_add(&offered, variant->specifiers, err) ||
			   d2c_fail_within(err, "%s", variant->path));

		if (ok && size < smallest &&
		    (!offered.data || d2c_specifiers_cover((const char *)offered.data, needed))) {
			smallest = size;
			*chosen = i;
		}
		d2c_buffer_free(&offered);
		if (!ok)
			return false;
	}
	return !options->variant_count || smallest != UINT64_MAX ||
	       d2c_fail(err, "the program needs %s, which no printf variant supports in full",
			needed);
}

static bool add_printf_needs(const struct d2c_meta_table *survey, struct d2c_buffer *needed,
			     struct d2c_error *err)
{
	for (size_t i = 0; i < survey->entries.count; i++)
		if (survey->entries.at[i].text &&
		    !d2c_specifiers_add(needed, survey->entries.at[i].text, err))
			return false;
	return true;
}

/*
 * Surveys until the choices that a survey leads to are those that it was made with. What a variant
 * itself prints counts too, so needs are never forgotten from survey to survey.
 */
static bool plan(struct d2c_link *link, struct d2c_link_result *result, struct linked_file *survey,
		 struct d2c_error *err)
{
	struct d2c_buffer needed = { 0 };
	bool ok = d2c_specifiers_add(&needed, "", err) &&
		  choose_printf(link->options, "", &result->variant, err);

	for (bool settled = false; ok && !settled;) {
		struct d2c_link_result before = *result;

		ok = run_pass(link, SURVEY, result, survey, err) &&
		     settle_pie(link, survey, result, err) &&
		     add_printf_needs(&survey->table, &needed, err) &&
		     choose_printf(link->options, (const char *)needed.data, &result->variant, err);
		settled = before.variant == result->variant &&
			  before.dropped_pie == result->dropped_pie;
	}
	if (ok)
		snprintf(result->specifiers, sizeof(result->specifiers), "%s",
			 (const char *)needed.data);
	d2c_buffer_free(&needed);
	return ok && d2c_link_plan_locations(link, survey->object, err) &&
	       d2c_link_plan_noinit(link, &survey->table.symbols, err);
}

static bool needs_plan(const struct d2c_link *link)
{
	for (size_t i = 0; i < link->subjects.count; i++)
		if (link->subjects.at[i].locate || link->subjects.at[i].noinit)
			return true;
	return link->options->variant_count;
}

static bool verify(const struct d2c_link *link, const struct linked_file *linked,
		   struct d2c_error *err)
{
	for (size_t i = 0; i < link->subjects.count; i++) {
		const struct d2c_subject *subject = &link->subjects.at[i];

		if (((subject->retain && !subject->is_optional) || subject->placement) &&
		    !subject->output_symbol)
			return d2c_fail(err, "%s: the linker, or its script, has discarded '%s'",
					subject->file, subject->symbol.name);
	}
	return d2c_meta_validate(&linked->table, err) &&
	       d2c_link_verify_locations(link, linked->object, err) &&
	       d2c_link_verify_noinit(link, &linked->table.symbols, err);
}

static bool is_elf_file(const char *path)
{
	struct d2c_object *object = NULL;
	struct d2c_error ignored;
	bool is_elf = !is_special_file(path) && d2c_object_open(path, &object, &ignored);

	d2c_object_close(object);
	return is_elf;
}

static bool link_and_finish(struct d2c_link *link, struct d2c_link_result *result,
			    struct linked_file *linked, struct d2c_error *err)
{
	bool strips = hides_symbols(link);

	if (needs_plan(link) && !plan(link, result, linked, err))
		return false;
	/* If a script has MEMORY regions, lld wants every section in one; if not, it wants none. */
	link->declares_regions = link->is_lld && link->has_script && link->placements.count;
	link->declares_regions = link->declares_regions && run_pass(link, TRIAL, result, NULL, err);
	if (link->options->copy_table && link->placements.count && !d2c_is_hosted(linked->object) &&
	    !(run_pass(link, UNSTRIPPED, result, linked, err) &&
	      d2c_link_plan_copies(link, &linked->table.symbols, &result->warnings, err)))
		return false;
	if (!run_pass(link, strips ? UNSTRIPPED : REAL, result, linked, err) ||
	    !verify(link, linked, err))
		return false;

	size_t in_effect = linked->table.entries.count;

	d2c_link_warn_of_orphans(linked->object, &result->warnings);
	d2c_link_warn_of_heap(link, &linked->table.symbols, &result->warnings);
	close_linked(linked);
	if ((strips && !run_pass(link, REAL, result, NULL, err)) ||
	    (link->subjects.count && is_elf_file(link->output) &&
	     !d2c_link_finish(link, &result->entries, err)))
		return false;
	result->stripped_entries = in_effect - D2C_MIN(in_effect, result->entries);
	return d2c_findings_ok(&result->warnings, err);
}

static bool identify_linker(struct d2c_link *link, char *program, struct d2c_error *err)
{
	const char *version =
		d2c_ask((char *[]){ program, NULL }, "--version", &link->scratch, err);

	link->is_lld = version && strstr(version, "LLD");
	return version;
}

bool d2c_meta_link(char *const *command, const struct d2c_link_options *options,
		   struct d2c_link_result *result, struct d2c_error *err)
{
	struct d2c_link link = { .options = options };
	struct linked_file linked = { 0 };
	bool ok;

	*result = (struct d2c_link_result){ 0 };
	d2c_names_init(&link.allocated, NULL);
	ok = d2c_scratch_open(&link.scratch, err) &&
	     d2c_words_expand(&link.command, command, &link.scratch, err) &&
	     d2c_link_read_inputs(&link, err) &&
	     (!link.subjects.count || identify_linker(&link, command[0], err)) &&
	     link_and_finish(&link, result, &linked, err);
	/* Make must not take a bad output for a good one, but only what we wrote may go. */
	if (!ok && link.wrote_output && !is_special_file(link.output))
		unlink(link.output);
	close_linked(&linked);
	d2c_link_free_inputs(&link);
	free(link.placements.at);
	d2c_names_free(&link.allocated);
	d2c_words_free(&link.command);
	d2c_scratch_close(&link.scratch);
	return ok;
}
