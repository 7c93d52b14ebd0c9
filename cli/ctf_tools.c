#include "cli/ctf_tools.h"

#include "cli/summary.h"
#include "inspect/text.h"
#include "object/write/file.h"
#include "support/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define FLAVOR_VARIABLE "DWARF2CTF_FLAVOR"
#define BSD_MISSING_LABEL "*** No Label Provided ***"
#define AT(field) offsetof(struct d2c_ctf_arguments, field)

const char d2c_flavor_notes[] =
	"DWARF2CTF_FLAVOR=illumos writes version 2, and is strict. freebsd writes version 3\n"
	"and netbsd 2; both remove the debug sections, and pass over files without types.\n"
	"Unset, it is as illumos, with version 3 where 2 is too small; but a FreeBSD object\n"
	"gets FreeBSD's version and leniency.\n";

bool d2c_read_flavor(enum d2c_flavor *flavor)
{
	const char *value = getenv(FLAVOR_VARIABLE);
	unsigned choice = D2C_FLAVOR_DEFAULT;
	struct d2c_error err;

	if (value && *value &&
	    !d2c_parse_choice("illumos|freebsd|netbsd", value, strlen(value), &choice, &err)) {
		d2c_value_error(NULL, FLAVOR_VARIABLE, &err);
		return false;
	}
	*flavor = choice;
	return true;
}

static bool answer_version(const struct d2c_setting *s)
{
	return d2c_end_call(s, d2c_print_version());
}

const struct d2c_option d2c_ctf_help_rows[] = {
	{ "help", .set = d2c_answer_help, .help = D2C_HELP_ON_HELP },
	{ "version", .set = answer_version, .help = "Print the version." },
	{ 0 },
};

bool d2c_ctf_arguments_init(struct d2c_ctf_arguments *arguments)
{
	static const unsigned versions[] = { [D2C_FLAVOR_ILLUMOS] = 2,
					     [D2C_FLAVOR_FREEBSD] = 3,
					     [D2C_FLAVOR_NETBSD] = 2,
					     [D2C_FLAVOR_DEFAULT] = 0 };
	struct d2c_convert_options *options = &arguments->options;

	*arguments = (struct d2c_ctf_arguments){ 0 };
	if (!d2c_read_flavor(&arguments->flavor))
		return false;
	options->formats.requests[D2C_FORMAT_CTF].named = true;
	options->formats.ctf.version = versions[arguments->flavor];
	arguments->lenient = d2c_is_bsd(arguments->flavor);
	options->strip_debug = d2c_is_bsd(arguments->flavor) && !getenv("STRIPSTABS_KEEP_STABS");
	return true;
}

/* A file that cannot be opened is reported by the work that follows. */
void d2c_infer_flavor(struct d2c_ctf_arguments *arguments, const char *path)
{
	struct d2c_format_options *formats = &arguments->options.formats;
	const struct d2c_file_options how = { .read_only = true };
	struct d2c_error ignored;
	struct d2c_file *file;

	if (arguments->flavor != D2C_FLAVOR_DEFAULT || d2c_is_stdin(path) ||
	    !d2c_file_open(path, &how, &file, &ignored))
		return;
	if (d2c_file_image_count(file) && d2c_file_image(file, 0)->osabi == ELFOSABI_FREEBSD) {
		arguments->lenient = true;
		formats->ctf.version = formats->requests[D2C_FORMAT_CTF].parent ? 0 : 3;
	}
	d2c_file_close(file);
}

static bool set_label(struct d2c_ctf_arguments *arguments, const char *label)
{
	if (!label || !*label)
		label = d2c_is_bsd(arguments->flavor) ? BSD_MISSING_LABEL : NULL;
	arguments->options.formats.ctf.label = label;
	return true;
}

static bool take_label(const struct d2c_setting *s)
{
	return set_label(s->options, s->value);
}

static bool take_label_from_variable(const struct d2c_setting *s)
{
	return set_label(s->options, getenv(s->value));
}

static bool clear_flag(const struct d2c_setting *s)
{
	*(bool *)s->field = false;
	return true;
}

const struct d2c_option d2c_ctf_tool_rows[] = {
	{ .letter = 'l', "LABEL", take_label, .help = "Label the CTF." },
	{ .letter = 'L',
	  "VARIABLE",
	  take_label_from_variable,
	  .help = "Take the label from that environment variable." },
	{ .letter = 'g',
	  .set = clear_flag,
	  AT(options.strip_debug),
	  "For the BSDs, keep the debug sections." },
	{ .letter = 'v',
	  .set = d2c_set_flag,
	  AT(verbose),
	  "Say what was written, and name each loss." },
	{ 0 },
};

void d2c_print_ctf_result(const struct d2c_ctf_arguments *arguments, const char *path,
			  const struct d2c_result *result)
{
	const struct d2c_format_result *ctf = &result->formats[D2C_FORMAT_CTF];
	struct d2c_loss_group group = { 0 };

	d2c_print_remarks(path, result);
	if (!arguments->verbose) {
		while (d2c_next_loss_group(&ctf->losses, &group))
			d2c_print_note(path, "%s: %zu; -v names each", group.reason, group.count);
		return;
	}
	for (size_t i = 0; i < ctf->losses.list.count; i++)
		d2c_print_note(path, "%s: %s", ctf->losses.list.at[i].reason,
			       ctf->losses.list.at[i].subject);
	if (!ctf->written) {
		d2c_print_note(path, "no CTF was written");
		return;
	}
	d2c_print_note(path,
		       "wrote %" PRIu64 " bytes of CTF version %u: %" PRIu64 " type%s, %" PRIu64
		       " function%s, %" PRIu64 " variable%s",
		       ctf->bytes, ctf->version, ctf->types, d2c_plural(ctf->types), ctf->functions,
		       d2c_plural(ctf->functions), ctf->variables, d2c_plural(ctf->variables));
}
