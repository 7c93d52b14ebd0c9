#include "btf/format.h"

#include "btf/distill.h"
#include "btf/embedded.h"
#include "btf/encode.h"
#include "btf/join.h"
#include "btf/raise.h"
#include "format/container.h"
#include "object/data_model.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define AT(field) offsetof(struct d2c_btf_options, field)

const struct d2c_option d2c_btf_rows[] = {
	{ "replace-btf", .set = d2c_set_flag, AT(replace),
	  "Replace a .BTF that is in use: one in a Linux kernel or module, or beside a .BTF.ext. "
	  "Other sections and files hold its type ids, so by default it is kept, and --btf is an "
	  "error. That of a linked vmlinux can never be replaced." },
	{ "distill-base", .set = d2c_set_flag, AT(distill_base),
	  "With --parent, also write .BTF.base, so that an out-of-tree module loads on a later "
	  "build of its kernel." },
	{ "flatten-arrays", .set = d2c_set_constant, AT(flattening),
	  .constant = D2C_FLATTEN_ALWAYS },
	{ "no-flatten-arrays", .set = d2c_set_constant, AT(flattening),
	  "Whether to write [2][3] as [6], as pahole did before 1.32. By default a child follows "
	  "its parent, and a Linux kernel the BTF that it holds. Any other kernel or module is "
	  "flattened, unless it gets a layout section or inline sites.",
	  .constant = D2C_FLATTEN_NEVER },
	{ "btf-layout", .set = d2c_set_flag, AT(layout),
	  "Write the layout section, by which a reader steps over kinds that it does not know. "
	  "Linux refuses it before 7.1.",
	  .release = 1 },
	{ 0 },
};

struct state {
	struct d2c_btf btf, distilled_base;
	struct d2c_btf_survey survey; /* of a parent that is read by excerpts */
	struct d2c_graph relocated;
	struct d2c_buffer joined;
	_Atomic(struct d2c_btf_checked_names *) checked_names; /* of a parent that was read whole */
	bool nests_arrays; /* known only for one that may be a parent */
};

static const struct state *state_of(const struct d2c_container *container)
{
	return container->state;
}

const struct d2c_btf_view *d2c_btf_view_of(const struct d2c_container *container)
{
	return &state_of(container)->btf.view;
}

/* What the container is split from; NULL if nothing. */
static const struct d2c_btf *base_of(const struct d2c_container *container)
{
	if (container->is_distilled)
		return &state_of(container)->distilled_base;
	return container->parent ? &state_of(container->parent)->btf : NULL;
}

/* 0 for a bare container, whose reader then works it out. */
static unsigned known_pointer_size(const struct d2c_container *container)
{
	return container->input->object ? d2c_object_pointer_size(container->input->object) : 0;
}

static bool open_container(struct d2c_container *container, struct d2c_error *err)
{
	struct state *state = container->state;

	if (!d2c_btf_has_magic(container->bytes))
		return d2c_fail_at(err, D2C_BTF_SECTION, 0, "not BTF: wrong magic number");
	container->big_endian = container->bytes.data[0] == D2C_BTF_MAGIC >> 8;
	container->is_distilled =
		d2c_filled_section(container->input->object, D2C_BTF_BASE_SECTION);
	container->is_child = !container->is_distilled && d2c_btf_is_split(container->bytes);
	container->is_joined = d2c_btf_later_parts(container->bytes).size;
	if (!container->is_joined)
		return true;
	state->joined.big_endian = container->big_endian;
	if (!d2c_btf_join(container->bytes, &state->joined, err))
		return false;
	container->bytes = d2c_buffer_bytes(&state->joined);
	return true;
}

static bool index_distilled_base(struct d2c_container *container, struct d2c_error *err)
{
	const struct d2c_object *object = container->input->object;
	struct state *state = container->state;
	struct d2c_bytes bytes;

	return d2c_object_section_bytes(object, d2c_filled_section(object, D2C_BTF_BASE_SECTION),
					&bytes, err) &&
	       (d2c_btf_view_open(&state->distilled_base.view, bytes, NULL, err) ||
		d2c_fail_within(err, D2C_BTF_BASE_SECTION));
}

static bool index_container(struct d2c_container *container, struct d2c_error *err)
{
	const struct d2c_btf *base = base_of(container);
	struct state *state = container->state;

	if (!d2c_check_has_parent(container, err) ||
	    (container->is_distilled && !index_distilled_base(container, err)) ||
	    !d2c_btf_view_open(&state->btf.view, container->bytes, base ? &base->view : NULL, err))
		return false;
	if (container->is_child && !d2c_btf_names_line_up(&state->btf.view))
		return d2c_fail_as(err, D2C_ERROR_WRONG_PARENT,
				   "wrong parent: its names do not line up with the strings of %s",
				   container->parent->input->path);
	container->type_count = state->btf.view.count;
	state->nests_arrays = !base && d2c_btf_nests_arrays(&state->btf.view);
	return true;
}

static bool read_container(struct d2c_container *container, struct d2c_names *names,
			   struct d2c_symbol_types *symbols, struct d2c_error *err)
{
	unsigned pointer_size = known_pointer_size(container);
	struct state *state = container->state;

	(void)symbols;
	if ((container->is_distilled &&
	     !d2c_btf_read_distilled(&state->distilled_base, names, pointer_size, err)) ||
	    !d2c_btf_read(&state->btf, base_of(container), names, pointer_size, err))
		return false;
	container->graph = &state->btf.graph;
	if (!container->is_distilled || !container->parent)
		return true;
	container->graph = &state->relocated;
	return d2c_btf_relocate(&state->btf.graph, container->parent->graph, &state->relocated,
				err);
}

static struct d2c_graph *raise_in_place(struct d2c_container *container, struct d2c_error *err)
{
	struct state *state = container->state;

	return d2c_btf_raise_in_place(&state->btf.graph, err) ? &state->btf.graph : NULL;
}

bool d2c_btf_check_relocation(const struct d2c_container *module,
			      const struct d2c_container *kernel, struct d2c_error *err)
{
	struct d2c_graph relocated;
	bool ok = d2c_btf_relocate(module->graph, kernel->graph, &relocated, err);

	d2c_graph_free(&relocated);
	return ok;
}

static bool survey(struct d2c_container *parent, struct d2c_error *err)
{
	struct state *state = parent->state;

	return d2c_btf_survey(&state->survey, &state->btf.view) || d2c_fail_memory(err);
}

static bool read_excerpt(const struct d2c_container *parent, const struct d2c_graph *child,
			 struct d2c_container *excerpt, struct d2c_error *err)
{
	struct state *state = excerpt->state;

	excerpt->graph = &state->btf.graph;
	return d2c_btf_read_excerpt(&state->btf, d2c_btf_view_of(parent), &state_of(parent)->survey,
				    child, known_pointer_size(parent), err);
}

static void close_container(struct d2c_container *container)
{
	struct state *state = container->state;

	free(state->checked_names);
	d2c_graph_free(&state->relocated);
	d2c_btf_free(&state->btf);
	d2c_btf_free(&state->distilled_base);
	d2c_btf_survey_free(&state->survey);
	d2c_buffer_free(&state->joined);
}

/*
 * pahole flattened a kernel's arrays until 1.32, and CO-RE matches neither form with the other.
 * BTF does not record which it has, but only the newer pahole nests arrays or writes a layout.
 */

static bool is_for_linux(const struct d2c_target *target)
{
	const struct d2c_btf_options *options = target->options;

	return options->for_linux || (target->object && d2c_object_is_linux(target->object));
}

static bool child_flattens(const struct d2c_target *target)
{
	const struct state *parent = state_of(target->parent);

	return is_for_linux(target) && !parent->nests_arrays && !parent->btf.view.layout.size;
}

/* Changes *flattens to suit the BTF that the object holds, if that can be read by itself. */
static bool follow_stored(const struct d2c_object *object, bool *flattens, struct d2c_error *err)
{
	const struct d2c_section *section = d2c_filled_section(object, D2C_BTF_SECTION);
	struct d2c_btf_view view;
	struct d2c_bytes bytes;
	bool ok = true;

	if (!section)
		return true;
	if (!d2c_object_section_bytes(object, section, &bytes, err))
		return false;
	if (d2c_btf_view_open(&view, bytes, NULL, err))
		*flattens = !d2c_btf_nests_arrays(&view);
	else
		ok = err->code != D2C_ERROR_NO_MEMORY;
	d2c_btf_view_close(&view);
	return ok;
}

static bool choose_flattening(const struct d2c_target *target, bool *flattens,
			      struct d2c_error *err)
{
	const struct d2c_btf_options *options = target->options;

	if (options->flattening != D2C_FLATTEN_AUTO) {
		*flattens = options->flattening == D2C_FLATTEN_ALWAYS;
	} else if (target->parent) {
		*flattens = child_flattens(target);
	} else if (is_for_linux(target)) {
		*flattens = !options->layout && !target->has_sites;
		return follow_stored(target->object, flattens, err);
	} else {
		*flattens = false;
	}
	return true;
}

/*
 * A child shares a struct with its parent only if both treat arrays alike, so where the parent
 * leaves a doubt both ways are tried. Even a flattened kernel may nest an array that a compiler
 * described so.
 */
static bool has_second_way(const struct d2c_target *target, const struct d2c_graph *neutral)
{
	const struct d2c_btf_options *options = target->options;
	const struct state *parent;
	bool is_certain;

	if (options->flattening != D2C_FLATTEN_AUTO || !target->parent)
		return false;
	parent = state_of(target->parent);
	is_certain = parent->nests_arrays ? parent->btf.view.layout.size || !is_for_linux(target)
					  : child_flattens(target);
	return !is_certain && d2c_graph_nests_arrays(neutral, 1);
}

/* Most of a child's names are its parent's, so the first child checks those for all. */
static const struct d2c_btf_checked_names *checked_names_of(const struct d2c_container *parent)
{
	struct d2c_btf_checked_names *made, *earlier = NULL;
	struct state *state;

	if (!parent || !parent->graph)
		return NULL;
	state = parent->state;
	if (!state->checked_names) {
		made = d2c_btf_check_names(parent->graph->names);
		if (!atomic_compare_exchange_strong(&state->checked_names, &earlier, made))
			free(made);
	}
	return state->checked_names;
}

static bool lower(const struct d2c_target *target, unsigned way, const struct d2c_graph *neutral,
		  struct d2c_graph *lowered, struct d2c_losses *losses, struct d2c_error *err)
{
	struct d2c_btf_options options = *(const struct d2c_btf_options *)target->options;
	bool flattens;

	if (!choose_flattening(target, &flattens, err))
		return false;
	options.flattening = flattens == !way ? D2C_FLATTEN_ALWAYS : D2C_FLATTEN_NEVER;
	return d2c_btf_lower(neutral, &options, checked_names_of(target->parent), lowered, losses,
			     err);
}

/* libbpf and bpftool read such BTF, so it is written all the same. The counts include a base's. */
static void warn_of_limits(uint64_t types, uint64_t string_size, struct d2c_encoded *out)
{
	bool many_types = types > D2C_BTF_MAX_TYPE;
	bool many_names = string_size - 1 > D2C_BTF_MAX_NAME_OFFSET;

	if (many_types || many_names)
		snprintf(out->warning, sizeof(out->warning),
			 "the kernel would refuse this BTF, which is past its limit of %s%s%s",
			 many_types ? "1,048,575 types" : "",
			 many_types && many_names ? " and " : "",
			 many_names ? "16 MiB of names" : "");
}

static bool encode(const struct d2c_target *target, struct d2c_graph *lowered,
		   struct d2c_encoded *out, struct d2c_error *err)
{
	const struct d2c_btf_options *options = target->options;
	const struct d2c_btf *base = target->parent ? &state_of(target->parent)->btf : NULL;
	bool ok;

	out->version = D2C_BTF_VERSION;
	out->type_count = (uint32_t)lowered->types.count;
	out->container.big_endian = out->companion.big_endian = target->big_endian;
	if (options->distill_base) {
		ok = d2c_btf_distill(lowered, &out->companion, &out->container, err);
	} else {
		if (base && base->base_ids.count)
			d2c_btf_rebase(base, lowered);
		ok = d2c_btf_encode(lowered, base ? &base->strings : NULL, &out->container, err);
	}
	if (!ok)
		return false;
	warn_of_limits(d2c_graph_end(lowered) - 1,
		       (base ? base->strings.size : 0ULL) + d2c_btf_string_size(&out->container),
		       out);
	return !options->layout ||
	       d2c_btf_add_layout(&out->container,
				  target->has_sites ? D2C_BTF_LOCSEC : D2C_BTF_ENUM64, err);
}

static const char *find_conflict(const void *given, const struct d2c_request *request,
				 bool is_written)
{
	const struct d2c_btf_options *options = given;

	if (options->distill_base && !request->parent)
		return "--distill-base needs --parent";
	if (options->distill_base && (!is_written || request->file))
		return "--distill-base needs BTF that is written into the object";
	return NULL;
}

/* Other sections and other files hold the ids of a .BTF that is in use. */
static bool check_replacing(const void *given, const struct d2c_request *request,
			    const struct d2c_object *object, bool *keep, struct d2c_error *err)
{
	const struct d2c_btf_options *options = given;
	bool is_fixed = d2c_section_is_loaded(object, d2c_object_section(object, D2C_BTF_SECTION));
	bool in_use = d2c_object_is_linux(object) || d2c_object_section(object, ".BTF.ext");

	if (!is_fixed && (options->replace || !in_use))
		return true;
	*keep = !request->named && !options->replace && !options->distill_base;
	if (*keep)
		return true;
	if (is_fixed)
		return d2c_fail(err, "its .BTF is in use and allocated, so not even --replace-btf "
				     "can replace it; write a bare one with --btf-file");
	return d2c_fail(err, "its .BTF is in use; write a bare one with --btf-file, or replace it "
			     "with --replace-btf");
}

const struct d2c_format d2c_btf_format = {
	.name = "BTF",
	.key = "btf",
	.section = D2C_BTF_SECTION,
	.companion_section = D2C_BTF_BASE_SECTION,
	.by_default = true,
	.may_flatten_arrays = true,
	.has_grandchildren = true,
	.state_size = sizeof(struct state),
	.find_embedded = d2c_btf_find_embedded,
	.has_magic = d2c_btf_has_magic,
	.open = open_container,
	.index = index_container,
	.read = read_container,
	.close = close_container,
	.raise = d2c_btf_raise,
	.raise_in_place = raise_in_place,
	.lower = lower,
	.encode = encode,
	.find_conflict = find_conflict,
	.check_replacing = check_replacing,
	.has_second_way = has_second_way,
	.survey = survey,
	.read_excerpt = read_excerpt,
};
