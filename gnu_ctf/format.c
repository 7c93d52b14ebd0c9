#include "gnu_ctf/format.h"

#include "format/container.h"
#include "format/ctf_family/raise.h"
#include "gnu_ctf/archive.h"
#include "gnu_ctf/encode.h"
#include "gnu_ctf/lower.h"
#include "gnu_ctf/read.h"
#include "graph/arrays.h"
#include "object/data_model.h"

#include <inttypes.h>

const struct d2c_option d2c_gnu_ctf_rows[] = {
	{ "gnu-ctf-arrays", .takes = "plain|flagged|reversed", d2c_set_choice,
	  offsetof(struct d2c_gnu_ctf_options, arrays),
	  "How arrays of arrays nest in GNU CTF. The default, 'plain', is as in C. 'flagged' also "
	  "says so in the header, which binutils 2.40 refuses. 'reversed' is the order of gcc 12. "
	  "A dictionary without the flag is read in this order too.",
	  .release = 1 },
	{ 0 },
};

struct state {
	struct d2c_gnu_view view;
	struct d2c_graph graph;
};

const struct d2c_gnu_view *d2c_gnu_view_of(const struct d2c_container *container)
{
	return &((const struct state *)container->state)->view;
}

static bool is_flagged(const struct d2c_container *container)
{
	return d2c_gnu_view_of(container)->dictionaries->flags & D2C_GNU_ARRAYS_AS_C;
}

/* gcc does not sort its indexes, and ld follows .dynsym. */
static bool is_foreign(struct d2c_bytes bytes)
{
	return d2c_is_gnu_archive(bytes) ||
	       (bytes.size > D2C_GNU_FLAGS_AT &&
		(bytes.data[D2C_GNU_FLAGS_AT] & (D2C_GNU_SORTED | D2C_GNU_DYNAMIC)) !=
			D2C_GNU_SORTED);
}

static bool open_container(struct d2c_container *container, struct d2c_error *err)
{
	struct d2c_gnu_view *view = &((struct state *)container->state)->view;

	if (!d2c_gnu_view_open(view, container->bytes, container->input->object, err))
		return false;
	container->big_endian = view->dictionaries->big_endian;
	container->is_child = view->dictionaries->parent_name != NULL;
	container->is_archive = view->count > 1;
	container->type_count = view->type_count;
	return true;
}

/* Opening has found the records, and a child stores nothing by which to know its parent. */
static bool index_container(struct d2c_container *container, struct d2c_error *err)
{
	(void)container, (void)err;
	return true;
}

static bool read_container(struct d2c_container *container, struct d2c_names *names,
			   struct d2c_symbol_types *symbols, struct d2c_error *err)
{
	const struct d2c_gnu_ctf_options *options = container->options;
	const struct d2c_container *parent = container->is_child ? container->parent : NULL;
	const struct d2c_object *object = container->input->object;
	struct state *state = container->state;
	struct d2c_graph *graph = &state->graph;

	(void)symbols;
	if (parent)
		d2c_graph_init_child(graph, names, parent->graph);
	else
		d2c_graph_init(graph, names, object ? d2c_object_pointer_size(object) : 0);
	container->graph = graph;
	container->reverses_arrays = options && options->arrays == D2C_GNU_REVERSED &&
				     !is_flagged(container) && !(parent && is_flagged(parent));
	if (!d2c_gnu_read(&state->view, parent ? parent->type_count : 0, graph, err))
		return false;
	if (!graph->pointer_size)
		graph->pointer_size = (uint8_t)d2c_graph_implied_pointer_size(graph);
	if (!graph->pointer_size)
		graph->pointer_size = state->view.is_ilp32 ? 4 : 8;
	return true;
}

static void account_for_part(const struct d2c_gnu_dictionary *dictionary, enum d2c_gnu_part part,
			     const char *noun, struct d2c_losses *losses)
{
	for (uint32_t i = 0; i < d2c_gnu_entry_count(dictionary, part); i++) {
		struct d2c_gnu_entry entry = d2c_gnu_entry_at(dictionary, part, i);

		if (entry.type && !entry.name)
			d2c_losses_add(losses, D2C_NAMELESS, "%s %" PRIu32, noun, i);
	}
}

static void account_for_nameless(const struct d2c_container *container, struct d2c_losses *losses)
{
	const struct d2c_gnu_view *view = d2c_gnu_view_of(container);

	for (size_t i = 0; i < view->count; i++) {
		account_for_part(&view->dictionaries[i], D2C_GNU_OBJECTS, "object", losses);
		account_for_part(&view->dictionaries[i], D2C_GNU_FUNCTIONS, "function", losses);
	}
}

static void close_container(struct d2c_container *container)
{
	struct state *state = container->state;

	d2c_graph_free(&state->graph);
	d2c_gnu_view_close(&state->view);
}

static bool lower(const struct d2c_target *target, unsigned way, const struct d2c_graph *neutral,
		  struct d2c_graph *lowered, struct d2c_losses *losses, struct d2c_error *err)
{
	const struct d2c_gnu_ctf_options *options = target->options;

	(void)way;
	return d2c_gnu_lower(neutral, lowered, losses, err) &&
	       (options->arrays != D2C_GNU_REVERSED || d2c_graph_reverse_arrays(lowered, err));
}

static bool encode(const struct d2c_target *target, struct d2c_graph *lowered,
		   struct d2c_encoded *out, struct d2c_error *err)
{
	const struct d2c_gnu_ctf_options *options = target->options;
	struct d2c_gnu_encoding how = {
		.big_endian = target->big_endian,
		.may_compress = !options->no_compress,
		.flags_arrays = options->arrays == D2C_GNU_FLAGGED ||
				(target->parent && is_flagged(target->parent)),
		.parent_name = target->parent ? d2c_base_name(target->parent->input->path) : NULL,
		.unit = target->member,
	};

	return d2c_gnu_encode(lowered, &how, out, err);
}

static bool check_parent(const void *given, const struct d2c_container *parent,
			 struct d2c_error *err)
{
	const struct d2c_gnu_ctf_options *options = given;

	return options->arrays != D2C_GNU_REVERSED || !is_flagged(parent) ||
	       d2c_fail(err, "parent %s nests arrays as C does, so its child cannot reverse them",
			parent->input->path);
}

const struct d2c_format d2c_gnu_ctf_format = {
	.name = "GNU CTF",
	.key = "gnu-ctf",
	.section = D2C_GNU_SECTION,
	.lists_some_symbols = true,
	.raising_renumbers = true,
	.state_size = sizeof(struct state),
	.has_magic = d2c_is_gnu_ctf,
	.open = open_container,
	.index = index_container,
	.read = read_container,
	.close = close_container,
	.raise = d2c_ctf_raise,
	.lower = lower,
	.encode = encode,
	.account_for_nameless = account_for_nameless,
	.is_foreign = is_foreign,
	.check_parent = check_parent,
	.archived_parent = "shared_ctf",
	.put_archive = d2c_gnu_put_archive,
};
