#include "btf/join.h"

#include "btf/encode.h"

static d2c_id shifted(const void *context, d2c_id id)
{
	return id ? id + *(const d2c_id *)context : 0;
}

static bool append(struct d2c_graph *part, struct d2c_graph *whole, struct d2c_error *err)
{
	d2c_id earlier = d2c_graph_end(whole) - 1;

	d2c_graph_map_edges(part, shifted, &earlier);
	for (d2c_id id = 1; id < d2c_graph_end(part); id++) {
		if (d2c_graph_type(part, id)->kind == D2C_OPAQUE)
			return d2c_fail(err, "BTF type %u is of an unknown kind", id);
		d2c_graph_add(whole, d2c_graph_type(part, id), d2c_graph_items(part, id));
	}
	return d2c_graph_ok(whole, err);
}

/* Takes the first of `parts` off. */
static bool add_part(struct d2c_bytes *parts, struct d2c_graph *whole, struct d2c_error *err)
{
	struct d2c_btf part = { 0 };
	bool ok;

	if (d2c_btf_is_split(*parts))
		return d2c_fail(err, "it is split from a base");
	ok = d2c_btf_view_open(&part.view, *parts, NULL, err) &&
	     d2c_btf_read(&part, NULL, whole->names, 0, err) && append(&part.graph, whole, err);
	*parts = d2c_btf_later_parts(*parts);
	d2c_btf_free(&part);
	return ok;
}

bool d2c_btf_join(struct d2c_bytes parts, struct d2c_buffer *out, struct d2c_error *err)
{
	struct d2c_names names;
	struct d2c_graph whole;
	bool ok = true;

	d2c_names_init(&names, NULL);
	d2c_graph_init(&whole, &names, 0);
	for (unsigned number = 1; ok && parts.size; number++)
		ok = add_part(&parts, &whole, err) ||
		     d2c_fail_within(err, "cannot read part %u of the BTF, which a linker joined",
				     number);
	ok = ok && d2c_btf_encode(&whole, NULL, out, err);
	d2c_graph_free(&whole);
	d2c_names_free(&names);
	return ok;
}
