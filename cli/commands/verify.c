/* dwarf2ctf verify: checks stored containers. */
#include "inspect/verify/verify.h"
#include "cli/commands/commands.h"
#include "cli/progress.h"
#include "cli/source_options.h"
#include "converter/load/sources.h"
#include "inspect/text.h"

#include <inttypes.h>

static const char usage[] =
	"Usage: dwarf2ctf verify [OPTION]... FILE...\n"
	"Check stored CTF and BTF: that it is well formed, that libbpf and the kernel\n"
	"take the BTF, that it fits its symbol table and its parent, and that it agrees\n"
	"with the DWARF as libdwarf reads it.\n"
	"Exit status: 0 if all is well or there are only warnings, else 1.\n";

struct run {
	struct d2c_source_arguments source;
	char path[2 * PATH_MAX]; /* for messages; a member's is ARCHIVE(MEMBER) */
	bool quiet, needs_dwarf, subset;
	struct d2c_progress_line line;
};

#define AT(field) offsetof(struct run, field)

static const struct d2c_option rows[] = {
	{ "quiet", 'q', .set = d2c_set_flag, AT(quiet), "Print only faults." },
	{ "dwarf", .set = d2c_set_flag, AT(needs_dwarf),
	  "Count it as a fault if there is no DWARF to compare with." },
	{ "subset", .set = d2c_set_flag, AT(subset),
	  "Let a container lack types and symbols of the DWARF, as it does after --keep.",
	  .release = 1 },
	{ 0 },
};

static const struct d2c_option_group groups[] = {
	{ "Options", .rows = rows },
	{ .rows = d2c_container_rows,
	  AT(source),
	  "Check only that container, which must be there." },
	{ .groups = d2c_load_groups, .offset = AT(source) },
	{ 0 },
};

static void print_finding(void *context, enum d2c_severity severity, const char *text)
{
	const struct run *run = context;

	if (severity == D2C_FAULT)
		d2c_print_failure(run->path, "%s", text);
	else if (!run->quiet)
		d2c_print_warning(run->path, "%s", text);
}

static void show_progress(void *line, size_t done, size_t count)
{
	if (done < count)
		d2c_draw_progress(line, (double)done / (double)count, done, count,
				  "reading the DWARF");
	else
		d2c_erase_progress(line);
}

static void print_verdict(const char *path, size_t format, const struct d2c_verdict *verdict)
{
	d2c_print_text(stdout, path);
	printf(": %s ok: %" PRIu64 " type%s, %s", d2c_formats[format]->name, verdict->types,
	       d2c_plural(verdict->types),
	       verdict->has_dwarf ? "in agreement with the DWARF" : "no DWARF to compare with");
	if (verdict->warnings)
		printf("; %" PRIu64 " warning%s", verdict->warnings, d2c_plural(verdict->warnings));
	putchar('\n');
}

static bool print_verdicts(const struct run *run, const struct d2c_verdict *verdicts)
{
	bool ok = true;

	for (size_t format = 0; format < D2C_FORMAT_COUNT; format++) {
		const struct d2c_verdict *verdict = &verdicts[format];
		const char *lack = NULL;

		if (!verdict->is_present)
			lack = run->source.named & 1U << format ? "the file holds none" : NULL;
		else if (run->needs_dwarf && !verdict->has_dwarf && !verdict->faults)
			lack = "no DWARF to compare with; name it with --debug-file";
		else if (!verdict->faults && !run->quiet)
			print_verdict(run->path, format, verdict);
		if (lack)
			d2c_print_failure(run->path, "%s: %s", d2c_formats[format]->name, lack);
		ok &= !lack && !verdict->faults;
	}
	return ok;
}

/* A member without DWARF gets no container, so only an archive without any is at fault. */
static bool verify_file(struct run *run, const char *path)
{
	struct d2c_verify_options options = { run->source.load, print_finding, run,
					      run->source.named, run->subset };
	struct d2c_sources sources;
	struct d2c_error err;
	bool is_open = d2c_sources_open(&sources, path, &options.load, &err), ok = true,
	     any = false;

	for (size_t i = 0; is_open && i < sources.count; i++) {
		struct d2c_source *source = &sources.at[i];
		struct d2c_verdict verdicts[D2C_FORMAT_COUNT];

		if (sources.is_archive)
			snprintf(run->path, sizeof(run->path), "%s(%s)", path,
				 d2c_member_name(source));
		else
			snprintf(run->path, sizeof(run->path), "%s", path);
		if (d2c_verify(source, &options, verdicts, &err)) {
			ok &= print_verdicts(run, verdicts);
			any = true;
		} else if (!sources.is_archive || d2c_object_has_dwarf(source->input.object) ||
			   !d2c_lacks_types(&err)) {
			d2c_print_error(run->path, &err);
			ok = false;
		}
		d2c_sources_drop(source);
	}
	if (!is_open || !d2c_sources_check(&sources, &err) || (ok && !any)) {
		d2c_print_error(path, &err);
		ok = false;
	}
	d2c_sources_close(&sources);
	return ok;
}

static int verify_files(struct d2c_call *call)
{
	struct run run = { .source.allows_several = true };
	struct d2c_load_options *load = &run.source.load;
	bool ok = true;

	load->scan.reader = D2C_HAVE_LIBDWARF ? D2C_READER_LIBDWARF : D2C_READER_NATIVE;
	if (!d2c_read_options(call, &run))
		return call->status;
	if (!call->operand_count)
		return d2c_usage_error("verify", "no file to verify");
	if (run.source.named & (run.source.named - 1))
		load->format = NULL;
	if (load->scan.reader == D2C_READER_LIBDWARF && !run.quiet && d2c_is_terminal(stderr)) {
		load->scan.progress = show_progress;
		load->scan.progress_context = &run.line;
	}
	for (int i = 0; i < call->operand_count; i++)
		ok &= verify_file(&run, call->operands[i]);
	return ok ? D2C_EXIT_DONE : D2C_EXIT_FAILED;
}

const struct d2c_command d2c_verify_command = { "verify",
						"check stored CTF and BTF, also against the DWARF",
						usage, groups, .run = verify_files };
