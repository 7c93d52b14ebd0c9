#include "btf/format.h"

#include "btf/distill.h"
#include "btf/embedded.h"
#include "btf/encode.h"
#include "btf/raise.h"
#include "format/container.h"
#include "object/data_model.h"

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
	  "Whether to write [2][3] as [6], as BPF programs expect of a kernel. The default "
	  "flattens only in a Linux kernel or module.",
	  .constant = D2C_FLATTEN_NEVER },
	{ 0 },
};

struct state {
	struct d2c_btf btf, distilled_base;
	struct d2c_graph relocated;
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
	if (!d2c_btf_has_magic(container->bytes))
		return d2c_fail_at(err, D2C_BTF_SECTION, 0, "not BTF: wrong magic number");
	container->big_endian = container->bytes.data[0] == D2C_BTF_MAGIC >> 8;
	container->is_distilled =
		d2c_filled_section(container->input->object, D2C_BTF_BASE_SECTION);
	container->is_child = !container->is_distilled && d2c_btf_is_split(container->bytes);
	return true;
}

static bool index_distilled_base(struct d2c_container *container, struct d2c_error *err)
{
	const struct d2c_object *object = container->input->object;
	struct state *state = container->state;
	struct d2c_bytes bytes;

	return d2c_object_section_bytes(object, d2c_filled_section(object, D2C_BTF_BASE_SECTION),
					&bytes, err) &&
	       d2c_btf_view_open(&state->distilled_base.view, bytes, NULL, err);
}

static bool index_container(struct d2c_container *container, struct d2c_error *err)
{
	const struct d2c_btf *base = base_of(container);
	struct state *state = container->state;

	if (!d2c_check_has_parent(container, err) ||
	    (container->is_distilled && !index_distilled_base(container, err)) ||
	    !d2c_btf_view_open(&state->btf.view, container->bytes, base ? &base->view : NULL, err))
		return false;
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
	if (!d2c_container_index(container, err)) /* in the base, if the view was never begun */
		return container->is_distilled && !state->btf.view.bytes.data &&
		       d2c_fail_within(err, D2C_BTF_BASE_SECTION);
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

static bool read_excerpt(const struct d2c_container *parent, struct d2c_names *names,
			 struct d2c_container *excerpt, struct d2c_error *err)
{
	struct state *state = excerpt->state;

	excerpt->graph = &state->btf.graph;
	return d2c_btf_read_excerpt(&state->btf, d2c_btf_view_of(parent), names,
				    known_pointer_size(parent), err);
}

static void close_container(struct d2c_container *container)
{
	struct state *state = container->state;

	d2c_graph_free(&state->relocated);
	d2c_btf_free(&state->btf);
	d2c_btf_free(&state->distilled_base);
}

static bool flattens_by_default(const struct d2c_target *target)
{
	const struct d2c_btf_options *options = target->options;

	if (options->flattening == D2C_FLATTEN_AUTO)
		return target->object && d2c_object_is_linux(target->object);
	return options->flattening == D2C_FLATTEN_ALWAYS;
}

/*
 * A child shares a struct with its parent only if both treat arrays alike, and BTF does not record
 * how a parent did. Where it seems to differ from the child's default, both ways are tried.
 */
static bool has_second_way(const struct d2c_target *target, const struct d2c_graph *neutral)
{
	const struct d2c_btf_options *options = target->options;

	return options->flattening == D2C_FLATTEN_AUTO && target->parent &&
	       state_of(target->parent)->nests_arrays == flattens_by_default(target) &&
	       d2c_graph_nests_arrays(neutral, 1);
}

static bool lower(const struct d2c_target *target, unsigned way, const struct d2c_graph *neutral,
		  struct d2c_graph *lowered, struct d2c_losses *losses, struct d2c_error *err)
{
	struct d2c_btf_options options = *(const struct d2c_btf_options *)target->options;

	options.flattening =
		flattens_by_default(target) == !way ? D2C_FLATTEN_ALWAYS : D2C_FLATTEN_NEVER;
	return d2c_btf_lower(neutral, &options, lowered, losses, err);
}

static bool encode(const struct d2c_target *target, struct d2c_graph *lowered,
		   struct d2c_encoded *out, struct d2c_error *err)
{
	const struct d2c_btf_options *options = target->options;
	const struct d2c_btf *base = target->parent ? &state_of(target->parent)->btf : NULL;

	out->version = D2C_BTF_VERSION;
	out->type_count = (uint32_t)lowered->types.count;
	out->container.big_endian = out->companion.big_endian = target->object->big_endian;
	if (options->distill_base)
		return d2c_btf_distill(lowered, &out->companion, &out->container, err);
	if (base && base->base_ids.count)
		d2c_btf_rebase(base, lowered);
	return d2c_btf_encode(lowered, base ? &base->strings : NULL, &out->container, err);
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
	.state_size = sizeof(struct state),
	.find_embedded = d2c_btf_find_embedded,
	.has_magic = d2c_btf_has_magic,
	.open = open_container,
	.index = index_container,
	.read = read_container,
	.close = close_container,
	.raise = d2c_btf_raise,
	.lower = lower,
	.encode = encode,
	.find_conflict = find_conflict,
	.check_replacing = check_replacing,
	.has_second_way = has_second_way,
	.read_excerpt = read_excerpt,
};
