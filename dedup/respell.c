#include "dedup/respell.h"

#include "graph/integers.h"
#include "support/buffer.h"
#include "support/map.h"

#include <inttypes.h>
#include <stdlib.h>

/* A base type, under two keys that do not depend on its spelling. */
struct base_type {
	d2c_id id;
	d2c_name c_type;  /* "unsigned long", "int:3" */
	d2c_name encoded; /* the same, with its size and encoding */
};

typedef D2C_ARRAY(struct base_type) base_list;

struct respelling {
	struct d2c_graph *whole;
	const struct d2c_graph *parent;
	struct d2c_names keys;
	struct d2c_buffer text;
	base_list own, parents;
	struct d2c_map in_parent; /* from `encoded`, alone and with a name, to the first id */
	struct d2c_map taken;	  /* from `encoded` to the parent's id that the child has taken */
	struct d2c_map unmatched; /* the `c_type` of those that took none */
};

static d2c_name key_of_text(struct respelling *r)
{
	return r->text.failed ? 0 : d2c_names_add(&r->keys, (const char *)r->text.data);
}

static struct base_type describe(struct respelling *r, const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const char *name = d2c_graph_text(graph, type->name);
	d2c_name stem = d2c_names_add_bytes(&r->keys, name, strcspn(name, ":"));
	const char *usual = d2c_usual_integer_name(d2c_names_text(&r->keys, stem));
	bool is_void = type->kind == D2C_INT && !type->detail;
	struct base_type base = { .id = id };

	r->text.size = 0;
	d2c_put_text(&r->text, usual ? usual : name);
	if (usual && (strchr(name, ':') || D2C_INT_BITS(type->detail) != 8 * type->size))
		d2c_put_format(&r->text, ":%u", D2C_INT_BITS(type->detail));
	base.c_type = key_of_text(r);
	if (!is_void)
		d2c_put_format(&r->text, " %u %u %u %" PRIu64, type->kind,
			       type->flags & ~D2C_FORMAT_FLAG, type->detail, type->size);
	base.encoded = key_of_text(r);
	return base;
}

static bool list_base_types(struct respelling *r, const struct d2c_graph *graph, base_list *list)
{
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if ((type->kind == D2C_INT || type->kind == D2C_FLOAT) && type->name &&
		    !D2C_PUSH(list, describe(r, graph, id)))
			return false;
	}
	return !r->keys.failed && !r->text.failed;
}

static uint64_t with_name(struct base_type base, const struct d2c_type *type)
{
	return (uint64_t)type->name << 32 | base.encoded;
}

static bool index_parent(struct respelling *r)
{
	for (size_t i = r->parents.count; i-- > 0;) {
		struct base_type base = r->parents.at[i];

		if (!d2c_map_set(&r->in_parent, base.encoded, base.id) ||
		    !d2c_map_set(&r->in_parent, with_name(base, d2c_graph_type(r->parent, base.id)),
				 base.id))
			return false;
	}
	return true;
}

/* Where `char` is signed the two are encoded alike, but C still takes them for two types. */
static bool is_signed_char(const struct d2c_graph *graph, d2c_id id)
{
	const char *name = d2c_graph_text(graph, d2c_graph_type(graph, id)->name);

	return strncmp(name, "signed char", strlen("signed char")) == 0;
}

static bool respell(struct respelling *r, struct base_type base)
{
	struct d2c_type *type = &r->whole->types.at[base.id - r->whole->first];
	d2c_id match = d2c_map_get(&r->in_parent, with_name(base, type));

	if (!match)
		match = d2c_map_get(&r->in_parent, base.encoded);
	if (!match || is_signed_char(r->whole, base.id) != is_signed_char(r->parent, match))
		return d2c_map_set(&r->unmatched, base.c_type, true);
	*type = *d2c_graph_type(r->parent, match);
	type->flags &= ~D2C_FORMAT_FLAG;
	type->first_item = 0;
	return d2c_map_set(&r->taken, base.encoded, match);
}

/* One with another encoding than the child's, or a second spelling of what the child has taken. */
static d2c_name find_unshared(const struct respelling *r)
{
	for (size_t i = 0; i < r->parents.count; i++) {
		struct base_type base = r->parents.at[i];
		d2c_name name = d2c_graph_type(r->parent, base.id)->name;
		d2c_id taken = d2c_map_get(&r->taken, base.encoded);

		if (taken ? d2c_graph_type(r->parent, taken)->name != name
			  : d2c_map_get(&r->unmatched, base.c_type))
			return name;
	}
	return 0;
}

bool d2c_respell_base_types(struct d2c_graph *whole, const struct d2c_graph *parent,
			    d2c_name *unshared, struct d2c_error *err)
{
	struct respelling r = { .whole = whole, .parent = parent };
	bool ok;

	d2c_names_init(&r.keys, NULL);
	ok = list_base_types(&r, whole, &r.own) && list_base_types(&r, parent, &r.parents) &&
	     index_parent(&r);
	for (size_t i = 0; ok && i < r.own.count; i++)
		ok = respell(&r, r.own.at[i]);
	*unshared = ok ? find_unshared(&r) : 0;
	d2c_names_free(&r.keys);
	d2c_buffer_free(&r.text);
	free(r.own.at);
	free(r.parents.at);
	d2c_map_free(&r.in_parent);
	d2c_map_free(&r.taken);
	d2c_map_free(&r.unmatched);
	return ok || d2c_fail_memory(err);
}
