#include "abi/labels/layout.h"

#include "converter/load/types.h"

#include <inttypes.h>
#include <stdio.h>

/* Every struct of the ABI has members of equal size. */
struct shape {
	enum d2c_kind kind;
	uint64_t size;
	const char *names[3];
	const struct shape *parts[3]; /* the members, or what a pointer points to */
};

static const struct shape byte = { .kind = D2C_INT, .size = 1 };
static const struct shape length = { .kind = D2C_INT, .size = 8 };
static const struct shape bytes = { D2C_POINTER, 8, .parts = { &byte } };
static const struct shape string = { D2C_STRUCT, 16, { "len", "buf" }, { &length, &bytes } };
static const struct shape label = { D2C_STRUCT, 32, { "key", "value" }, { &string, &string } };
static const struct shape labels = { D2C_POINTER, 8, .parts = { &label } };
static const struct shape set = { D2C_STRUCT, 16, { "storage", "count" }, { &labels, &length } };
static const struct shape growing_set = {
	D2C_STRUCT, 24, { "storage", "count", "capacity" }, { &labels, &length, &length }
};
static const struct shape current_set = { D2C_POINTER, 8, .parts = { &growing_set } };

struct comparison {
	const struct d2c_graph *graph;
	const char *source;
	struct d2c_findings *findings;
};

static void compare(const struct comparison *with, const char *place, d2c_id id,
		    const struct shape *shape);

static size_t member_count(const struct shape *shape)
{
	return shape->names[2] ? 3 : 2;
}

/* Members may have any names, except each other's: that is a swap which no size shows. */
static bool is_swapped(const struct shape *shape, size_t member, const char *name)
{
	for (size_t i = 0; i < member_count(shape); i++)
		if (i != member && strcmp(name, shape->names[i]) == 0)
			return true;
	return false;
}

static void compare_members(const struct comparison *with, const char *place, d2c_id id,
			    const struct shape *shape)
{
	const struct d2c_item *members = d2c_graph_items(with->graph, id);
	uint32_t count = d2c_graph_type(with->graph, id)->item_count;

	if (count != member_count(shape)) {
		d2c_findings_add(with->findings, "layout",
				 "%s: %s does not have just the %zu members from '%s' to '%s'",
				 with->source, place, member_count(shape), shape->names[0],
				 shape->names[member_count(shape) - 1]);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		const char *name = d2c_graph_text(with->graph, members[i].name);
		uint64_t offset = i * shape->size / count;
		char inner[96];

		snprintf(inner, sizeof(inner), "%s.%s", place, shape->names[i]);
		if (members[i].value != d2c_member_value(8 * offset, 0) ||
		    is_swapped(shape, i, name))
			d2c_findings_add(with->findings, "layout",
					 "%s: %s must fill the %" PRIu64 " bytes at offset %" PRIu64
					 ", but its place has '%s' at bit %" PRIu64,
					 with->source, inner, shape->size / count, offset, name,
					 d2c_member_offset(&members[i]));
		else
			compare(with, inner, members[i].type, shape->parts[i]);
	}
}

/* The type under aliases, and under the wrappers that C++ and Rust put around an atomic or cell. */
static d2c_id unwrap(const struct d2c_graph *graph, d2c_id id)
{
	enum {
		MOST_WRAPPERS = 8
	};

	id = d2c_graph_unalias(graph, id);
	for (int i = 0; i < MOST_WRAPPERS; i++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);
		const struct d2c_item *only = d2c_graph_items(graph, id);

		if (type->kind != D2C_STRUCT || type->item_count != 1 || only->value ||
		    d2c_graph_size_of(graph, only->type) != type->size)
			break;
		id = d2c_graph_unalias(graph, only->type);
	}
	return id;
}

static void compare(const struct comparison *with, const char *place, d2c_id id,
		    const struct shape *shape)
{
	id = unwrap(with->graph, id);

	const struct d2c_type *type = d2c_graph_type(with->graph, id);
	uint64_t size = d2c_graph_size_of(with->graph, id);
	bool is_vague = type->kind == D2C_OPAQUE ||
			(type->kind == D2C_STRUCT && (type->flags & D2C_PARTIAL));

	if (type->kind == D2C_VOID || type->kind == D2C_FORWARD ||
	    (is_vague && size == shape->size))
		return;
	if (type->kind != shape->kind || size != shape->size)
		d2c_findings_add(with->findings, "layout",
				 "%s: %s is of kind %s and size %" PRIu64 ", not %s and %" PRIu64,
				 with->source, place, d2c_kind_name(type->kind), size,
				 d2c_kind_name(shape->kind), shape->size);
	else if (shape->kind == D2C_STRUCT)
		compare_members(with, place, id, shape);
	else if (shape->kind == D2C_POINTER) {
		char inner[96];

		snprintf(inner, sizeof(inner), "%s[0]", place);
		compare(with, inner, type->ref, shape->parts[0]);
	}
}

/* The type of the only record of that kind and name, or 0. */
static d2c_id find_only(const struct d2c_graph *graph, enum d2c_kind kind, const char *text)
{
	d2c_name name = d2c_names_find(graph->names, text, strlen(text));
	d2c_id found = 0;

	for (d2c_id id = 1; name && id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if (type->kind != kind || type->name != name)
			continue;
		if (found)
			return 0;
		found = type->ref;
	}
	return found;
}

bool d2c_labels_check_layout(struct d2c_object *object, const struct d2c_labels_abi *abi,
			     struct d2c_labels_sources *checked, struct d2c_findings *findings,
			     struct d2c_error *err)
{
	checked->count = 0;
	for (size_t i = 0; i < D2C_COUNT_OF(checked->names); i++) {
		struct d2c_load_options options = { .format = i ? d2c_formats[i - 1]
								: &d2c_dwarf_format };
		struct d2c_types *types;

		if (i && !options.format->by_default)
			continue;
		if (!d2c_types_of_object(object, &options, &types, err)) {
			if (d2c_lacks_types(err))
				continue;
			return false;
		}

		struct comparison with = { types->graph, types->format->name, findings };
		d2c_id id = find_only(with.graph, D2C_VAR, abi->data_symbol);

		/* A thread-local symbol has no slot. */
		if (!id && !abi->is_pointer)
			id = find_only(with.graph, D2C_TYPEDEF, "tls_t");
		if (id) {
			checked->names[checked->count++] = with.source;
			compare(&with, abi->is_pointer ? abi->data_symbol : "tls_t", id,
				abi->is_pointer ? &current_set : &set);
		}
		d2c_types_free(types);
	}
	return d2c_findings_ok(findings, err);
}
