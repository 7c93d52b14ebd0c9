#include "ctf/format.h"

#include "ctf/encode.h"
#include "ctf/read.h"
#include "format/container.h"
#include "format/ctf_family/lower.h"
#include "format/ctf_family/raise.h"
#include "support/texts.h"

#include <inttypes.h>
#include <stdio.h>

#define DEFAULT_LABEL "dwarf2ctf"

#define AT(field) offsetof(struct d2c_ctf_options, field)

static bool set_version(const struct d2c_setting *s)
{
	static const unsigned versions[] = { 0, 2, 3 };
	unsigned *version = s->field;

	if (!d2c_set_choice(s))
		return false;
	*version = versions[*version];
	return true;
}

const struct d2c_option d2c_ctf_rows[] = {
	{ "label", .takes = "LABEL", d2c_set_text, AT(label),
	  "The default is the parent's label, or 'dwarf2ctf'.", .noun = "a text" },
	{ "ctf-version", .takes = "auto|2|3", set_version, AT(version),
	  "The default, 'auto', takes the parent's version; without a parent it is 2 where all "
	  "fits, else 3." },
	{ "dynsym", .set = d2c_set_flag, AT(dynsym),
	  "Follow .dynsym rather than .symtab. This is automatic in a file without .symtab." },
	{ 0 },
};

struct state {
	struct d2c_ctf_view view;
	struct d2c_graph graph;
};

const struct d2c_ctf_view *d2c_ctf_view_of(const struct d2c_container *container)
{
	return &((const struct state *)container->state)->view;
}

static bool open_container(struct d2c_container *container, struct d2c_error *err)
{
	struct state *state = container->state;

	if (!d2c_ctf_view_open(&state->view, container->bytes, container->input->object, err))
		return false;
	container->big_endian = state->view.big_endian;
	container->is_child = state->view.is_child;
	container->symtab = state->view.symtab;
	container->type_count = state->view.type_count;
	return true;
}

/* Opening has found the records, since CTF's layout does not depend on the parent. */
static bool index_container(struct d2c_container *container, struct d2c_error *err)
{
	return !container->parent || d2c_ctf_check_parent(d2c_ctf_view_of(container),
							  d2c_ctf_view_of(container->parent), err);
}

static bool read_container(struct d2c_container *container, struct d2c_names *names,
			   struct d2c_symbol_types *symbols, struct d2c_error *err)
{
	struct state *state = container->state;

	if (container->parent)
		d2c_graph_init_child(&state->graph, names, container->parent->graph);
	else
		d2c_graph_init(&state->graph, names, d2c_ctf_pointer_size(&state->view));
	container->graph = &state->graph;
	return d2c_ctf_read(&state->view, &state->graph, symbols, err);
}

static void close_container(struct d2c_container *container)
{
	struct state *state = container->state;

	d2c_graph_free(&state->graph);
	d2c_ctf_view_close(&state->view);
}

static bool lower(const struct d2c_target *target, unsigned way, const struct d2c_graph *neutral,
		  struct d2c_graph *lowered, struct d2c_losses *losses, struct d2c_error *err)
{
	(void)way;
	return d2c_ctf_lower(D2C_CTF_OF_SUN, neutral, target->symbols.types, lowered, losses, err);
}

static bool encode(const struct d2c_target *target, struct d2c_graph *lowered,
		   struct d2c_encoded *out, struct d2c_error *err)
{
	const struct d2c_ctf_options *options = target->options;
	struct d2c_ctf_encoding how = {
		.version = options->version,
		.big_endian = target->big_endian,
		.compress = !options->no_compress,
		.label = DEFAULT_LABEL,
		.slots = target->symbols.slots.at,
		.roots = target->symbols.types.at,
		.slot_count = target->symbols.slots.count,
	};

	if (target->parent) {
		const struct d2c_ctf_view *parent = d2c_ctf_view_of(target->parent);

		how.version = parent->header.version;
		how.parent_name = d2c_base_name(target->parent->input->path);
		how.parent_label = parent->label;
		if (*parent->label)
			how.label = parent->label;
	}
	if (options->label)
		how.label = options->label;
	return d2c_ctf_encode(lowered, &how, out, err);
}

static bool choose_symtab(const struct d2c_target *target, struct d2c_symtab *table,
			  struct d2c_error *err)
{
	const struct d2c_ctf_options *options = target->options;
	const struct d2c_section *section =
		options->dynsym ? d2c_object_section_of_type(target->object, SHT_DYNSYM)
				: d2c_object_symbol_section(target->object);

	if (options->dynsym && !section)
		return d2c_fail(err, "there is no .dynsym to index CTF by; leave out --dynsym");
	return d2c_symtab_open(target->object, section, table, err);
}

/* After `strip` the types still hold, but the entries would name the wrong symbols. */
static bool fits_symtab(const struct d2c_container *container)
{
	const struct d2c_ctf_view *view = d2c_ctf_view_of(container);
	struct d2c_error stale;

	return view->symtab.count && d2c_ctf_check_symbols(view, &stale);
}

static void account_for_nameless(const struct d2c_container *container, struct d2c_losses *losses)
{
	const struct d2c_ctf_view *view = d2c_ctf_view_of(container);

	if (fits_symtab(container))
		return;
	for (uint32_t i = 0; i < view->object_count; i++)
		if (d2c_ctf_object_at(view, i))
			d2c_losses_add(losses, D2C_NAMELESS, "object %" PRIu32, i);
	for (uint32_t i = 0; i < view->function_count; i++)
		if (d2c_ctf_function_at(view, i).kind != D2C_CTF_UNKNOWN)
			d2c_losses_add(losses, D2C_NAMELESS, "function %" PRIu32, i);
}

static const char *find_conflict(const void *given, const struct d2c_request *request,
				 bool is_written)
{
	const struct d2c_ctf_options *options = given;

	(void)request, (void)is_written;
	return options->label && !*options->label ? "--label cannot be empty" : NULL;
}

static bool check_parent(const void *given, const struct d2c_container *parent,
			 struct d2c_error *err)
{
	const struct d2c_ctf_options *options = given;
	unsigned version = d2c_ctf_view_of(parent)->header.version;

	return !options->version || options->version == version ||
	       d2c_fail(err, "parent %s has CTF version %u, so its child cannot have %u",
			parent->input->path, version, options->version);
}

const struct d2c_format d2c_ctf_format = {
	.name = "CTF",
	.key = "ctf",
	.section = D2C_CTF_SECTION,
	.by_default = true,
	.has_versions = true,
	.symbols_by_slot = true,
	.widths_in_types = true,
	.respells_integers = true,
	.raising_renumbers = true,
	.state_size = sizeof(struct state),
	.has_magic = d2c_is_ctf,
	.open = open_container,
	.index = index_container,
	.read = read_container,
	.close = close_container,
	.raise = d2c_ctf_raise,
	.lower = lower,
	.encode = encode,
	.choose_symtab = choose_symtab,
	.fits_symtab = fits_symtab,
	.account_for_nameless = account_for_nameless,
	.find_conflict = find_conflict,
	.check_parent = check_parent,
};
