/* dwarf2ctf-ctfdump takes the arguments of illumos's and FreeBSD's ctfdump. */
#include "cli/ctf_tools.h"
#include "converter/load/types.h"
#include "inspect/dump/ctf_dump.h"
#include "inspect/dump/dump.h"
#include "inspect/text.h"
#include "object/write/output.h"
#include "support/files.h"

#include <unistd.h>

static const char usage[] =
	"Usage: dwarf2ctf-ctfdump [OPTION]... FILE\n"
	"Print the CTF of an object or bare file, as the ctfdump of illumos or FreeBSD does.\n";

static const char notes[] =
	"Without -u or a part, all parts are printed. The layout is that of illumos,\n"
	"unless DWARF2CTF_FLAVOR is freebsd or netbsd.\n";

struct request {
	const char *path, *parent, *uncompressed;
	bool as_c;
	struct d2c_ctf_dump_options options;
};

#define AT(field) offsetof(struct request, field)
#define PART(bit, text) .set = d2c_add_bits, AT(options.parts), text, bit

static const struct d2c_option rows[] = {
	{ .letter = 'h', PART(D2C_CTF_DUMP_HEADER, "Print the header.") },
	{ .letter = 'l', PART(D2C_CTF_DUMP_LABELS, "Print the labels.") },
	{ .letter = 'd', PART(D2C_CTF_DUMP_OBJECTS, "Print the data objects.") },
	{ .letter = 'f', PART(D2C_CTF_DUMP_FUNCTIONS, "Print the functions.") },
	{ .letter = 't', PART(D2C_CTF_DUMP_TYPES, "Print the types.") },
	{ .letter = 's', PART(D2C_CTF_DUMP_STRINGS, "Print the strings.") },
	{ .letter = 'S', PART(D2C_CTF_DUMP_STATISTICS, "Print statistics.") },
	{ .letter = 'c',
	  .set = d2c_set_flag,
	  AT(as_c),
	  "Print the types as a C header, in place of the parts." },
	{ .letter = 'p',
	  "PARENT",
	  d2c_set_text,
	  AT(parent),
	  "Take the names that a child needs from PARENT." },
	{ .letter = 'u',
	  "OUT",
	  d2c_set_text,
	  AT(uncompressed),
	  "Write the container to OUT, uncompressed." },
	{ 0 },
};

static const struct d2c_option_group groups[] = {
	{ "Options", .rows = rows },
	{ .rows = d2c_ctf_help_rows },
	{ 0 },
};

static bool print_parts(const struct request *request, const struct d2c_ctf_view *view,
			struct d2c_error *err)
{
	unsigned parts = request->options.parts ? request->options.parts : ~0U;
	struct d2c_buffer text = { 0 };
	bool ok;

	if (view->is_child && !request->parent && parts & D2C_CTF_DUMP_TYPES &&
	    request->options.flavor == D2C_CTF_ILLUMOS)
		d2c_print_warning(request->path,
				  "some names need its parent, %s; give that with -p",
				  view->parent_name);
	if (parts & (D2C_CTF_DUMP_OBJECTS | D2C_CTF_DUMP_FUNCTIONS) &&
	    !d2c_ctf_check_symbols(view, err))
		d2c_print_warning(request->path, "%s", err->text);
	ok = d2c_ctf_dump(view, &request->options, &text, err);
	if (ok)
		d2c_write_lines(stdout, d2c_buffer_bytes(&text), request->options.on_terminal);
	d2c_buffer_free(&text);
	return ok;
}

static bool write_uncompressed(const struct request *request, const struct d2c_ctf_view *view,
			       struct d2c_error *err)
{
	struct d2c_buffer container = { 0 };
	bool ok;

	if (d2c_would_overwrite(request->uncompressed, request->parent) ||
	    (view->symtab.object && d2c_would_overwrite(request->uncompressed, request->path)))
		return d2c_fail(err, "%s is an input; write to another file",
				request->uncompressed);
	fflush(stdout);
	d2c_ctf_put_uncompressed(view, &container);
	ok = container.failed ? d2c_fail_memory(err)
			      : d2c_write_bare_file(request->uncompressed,
						    d2c_buffer_bytes(&container), err);
	d2c_buffer_free(&container);
	return ok;
}

/* Only a child's types show whether it fits the parent. */
static bool check_parent(struct d2c_source *source, struct d2c_container *child,
			 struct d2c_error *err)
{
	struct d2c_types *types;
	bool ok = d2c_types_of_container(child, &source->names, &types, err);

	d2c_types_free(types);
	return ok;
}

static bool dump(struct request *request, struct d2c_source *source, struct d2c_error *err)
{
	struct d2c_container *container;
	const struct d2c_ctf_view *view;

	if (!d2c_source_open(source, request->path, request->parent, NULL, err) ||
	    !d2c_source_container(source, &d2c_ctf_format, &container, err) ||
	    (container->parent && !check_parent(source, container, err)))
		return false;
	view = d2c_ctf_view_of(container);
	if (container->parent)
		request->options.parent = d2c_ctf_view_of(container->parent);
	if ((request->options.parts || !request->uncompressed) && !print_parts(request, view, err))
		return false;
	return !request->uncompressed || write_uncompressed(request, view, err);
}

static bool dump_as_c(const struct request *request, struct d2c_error *err)
{
	const struct d2c_dump_options options = {
		.load = { .format = &d2c_ctf_format, .parent = request->parent },
		.format = D2C_DUMP_C,
		.on_terminal = isatty(STDOUT_FILENO),
	};

	return d2c_dump(request->path, &options, stdout, err);
}

static int run(struct d2c_call *call)
{
	struct d2c_source source = { 0 };
	struct request request = { .options.on_terminal = isatty(STDOUT_FILENO) };
	enum d2c_flavor flavor;
	struct d2c_error err;

	if (!d2c_read_flavor(&flavor))
		return D2C_EXIT_USAGE;
	request.options.flavor = d2c_is_bsd(flavor) ? D2C_CTF_FREEBSD : D2C_CTF_ILLUMOS;
	if (!d2c_read_options(call, &request))
		return call->status;
	if (call->operand_count != 1)
		return d2c_usage_error(NULL, "name one file to dump");
	if (request.as_c && (request.options.parts || request.uncompressed))
		return d2c_usage_error(NULL, "-c goes with no other option than -p");
	request.path = call->operands[0];

	bool ok = request.as_c ? dump_as_c(&request, &err) : dump(&request, &source, &err);

	d2c_source_close(&source);
	return ok ? D2C_EXIT_DONE : d2c_print_error(request.path, &err);
}

int main(int argc, char **argv)
{
	static const struct d2c_command command = { .usage = usage, groups, notes, run };

	return d2c_main((struct d2c_call){ &command, argc, .argv = argv });
}
