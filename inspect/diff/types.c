/* Saying how two definitions of one name differ, and how two uses of a type do. */
#include "graph/declare.h"
#include "graph/record.h"
#include "inspect/diff/comparison.h"
#include "inspect/text.h"

#include <inttypes.h>

enum {
	MAX_DEPTH = 32,
	MAX_STEPS = 128,
	MAX_COMPARED_TAGS = 64,
};

static bool has_tag(const struct d2c_catalog *catalog, d2c_id tag, const char *text)
{
	for (unsigned n = 0; tag && n < MAX_COMPARED_TAGS; tag = catalog->entries[tag].next, n++)
		if (strcmp(d2c_type_name(catalog->graph, tag), text) == 0)
			return true;
	return false;
}

void d2c_compare_tags(struct d2c_comparison *c, struct d2c_pair pair, const uint32_t components[2])
{
	for (unsigned s = 0; s < 2 && !c->options->ignore_declaration_tags; s++) {
		const struct d2c_catalog *own = &c->sides[s].catalog,
					 *other = &c->sides[!s].catalog;
		d2c_id others = d2c_catalog_tag(other, pair.ids[!s], components[!s]);
		d2c_id tag = d2c_catalog_tag(own, pair.ids[s], components[s]);

		for (unsigned n = 0; tag && n < MAX_COMPARED_TAGS;
		     tag = own->entries[tag].next, n++) {
			if (has_tag(other, others, d2c_type_name(own->graph, tag)))
				continue;
			d2c_put_text(&c->texts[s], d2c_type_name(own->graph, tag));
			d2c_note_change(c, s ? "gained a tag" : "lost a tag", NULL, NULL);
		}
	}
}

static void compare_bodies(struct d2c_comparison *c, struct d2c_pair pair)
{
	const struct d2c_type *a = d2c_paired_type(c, pair, 0), *b = d2c_paired_type(c, pair, 1);
	bool is_outline = false;

	/* A distilled base gives only the size. */
	for (unsigned s = 0; s < 2; s++)
		is_outline |= c->sides[s].records[pair.ids[s]].standing != D2C_OWN &&
			      (d2c_paired_type(c, pair, s)->flags & D2C_PARTIAL) &&
			      !d2c_paired_type(c, pair, s)->item_count;
	if (a->kind != b->kind)
		d2c_note_words(c, "changed kind", d2c_kind_name(a->kind), d2c_kind_name(b->kind));
	else if (is_outline)
		d2c_note_figures(c, "changed size", a->size, b->size);
	else if (a->kind == D2C_ENUM)
		d2c_compare_enumerators(c, pair);
	else
		d2c_compare_members(c, pair);
	if (!is_outline)
		d2c_compare_tags(c, pair, (const uint32_t[2]){ 0, 0 });
}

/* Whether two shapes are the same declarator around two anonymous types. */
static bool differ_only_in_body(const struct d2c_comparison *c, d2c_shape a, d2c_shape b)
{
	const struct d2c_graph *shapes = &c->shapes.graph;

	for (unsigned n = 0; n < MAX_STEPS && !((a ^ b) % (1u << D2C_QUALIFIER_BITS)); n++) {
		d2c_id ids[] = { a >> D2C_QUALIFIER_BITS, b >> D2C_QUALIFIER_BITS };
		struct d2c_type left = *d2c_graph_type(shapes, ids[0]);
		struct d2c_type right = *d2c_graph_type(shapes, ids[1]);

		/* Void is also where a cycle of anonymous types was closed. */
		if ((!ids[0] || d2c_is_declarable(left.kind)) &&
		    (!ids[1] || d2c_is_declarable(right.kind)))
			return true;
		a = left.ref;
		b = right.ref;
		left.ref = right.ref = 0;
		if (!d2c_records_equal(&left, d2c_graph_items(shapes, ids[0]), &right,
				       d2c_graph_items(shapes, ids[1])))
			break;
	}
	return false;
}

/* The same spelling may mean another type, where several have one name. */
static void compare_namesakes(struct d2c_comparison *c, struct d2c_pair leaves)
{
	const struct d2c_twins *a = d2c_twins_of(c, &c->sides[0], leaves.ids[0]);
	const struct d2c_twins *b = d2c_twins_of(c, &c->sides[1], leaves.ids[1]);

	if (a == b || !a->ids[1] || !b->ids[0])
		return;
	for (unsigned s = 0; s < 2; s++) {
		d2c_put_text(&c->texts[s], s ? "another " : "one ");
		d2c_put_specifier(&c->texts[s], c->sides[s].graph, leaves.ids[s]);
		d2c_put_format(&c->texts[s], " of %" PRIu64 " bytes",
			       c->sides[s].catalog.entries[leaves.ids[s]].size);
	}
	d2c_note_change(c, "changed type", NULL, NULL);
}

static bool is_anonymous(const struct d2c_type *type)
{
	return d2c_is_declarable(type->kind) && !type->name;
}

static void open_anonymous(struct d2c_comparison *c, struct d2c_pair pair)
{
	uint32_t *opened = d2c_map_slot(&c->opened, d2c_pair_key(pair));

	c->failed |= !opened;
	if (!opened || *opened == c->subject_number)
		return;
	*opened = c->subject_number;
	c->depth++;
	compare_bodies(c, pair);
	c->depth--;
}

void d2c_compare_uses(struct d2c_comparison *c, struct d2c_pair pair)
{
	d2c_shape a = c->sides[0].records[pair.ids[0]].use,
		  b = c->sides[1].records[pair.ids[1]].use;
	struct d2c_pair leaves = { { c->sides[0].catalog.entries[pair.ids[0]].leaf,
				     c->sides[1].catalog.entries[pair.ids[1]].leaf } };

	if (a == b) {
		compare_namesakes(c, leaves);
	} else if (c->depth < MAX_DEPTH && is_anonymous(d2c_paired_type(c, leaves, 0)) &&
		   is_anonymous(d2c_paired_type(c, leaves, 1)) && differ_only_in_body(c, a, b)) {
		open_anonymous(c, leaves);
	} else {
		for (unsigned s = 0; s < 2; s++)
			d2c_declare(
				&(struct d2c_declarer){ .graph = c->sides[s].graph,
							.out = &c->texts[s],
							.flags = D2C_DECLARE_NO_PARAMETER_NAMES },
				pair.ids[s], "");
		d2c_note_change(c, "changed type", NULL, NULL);
	}
}

static void compare_parameters(struct d2c_comparison *c, struct d2c_pair functions,
			       struct d2c_pair prototypes)
{
	const struct d2c_graph *first = c->sides[0].graph, *second = c->sides[1].graph;
	const struct d2c_item *a = d2c_graph_items(first, prototypes.ids[0]);
	const struct d2c_item *b = d2c_graph_items(second, prototypes.ids[1]);
	uint32_t count = d2c_graph_type(first, prototypes.ids[0])->item_count;

	if (c->sides[0].records[prototypes.ids[0]].use !=
	    c->sides[1].records[prototypes.ids[1]].use)
		return;
	for (uint32_t i = 0; i < count; i++) {
		d2c_put_format(&c->path, "parameter %u", i + 1);
		if (a[i].name && b[i].name)
			d2c_note_words(c, "renamed", d2c_graph_text(first, a[i].name),
				       d2c_graph_text(second, b[i].name));
		d2c_compare_uses(c, (struct d2c_pair){ { a[i].type, b[i].type } });
		d2c_compare_tags(c, functions, (const uint32_t[2]){ i + 1, i + 1 });
		c->path.size = 0;
	}
}

static void compare_places(struct d2c_comparison *c, struct d2c_pair pair)
{
	struct d2c_variable_place a = d2c_catalog_place(&c->sides[0].catalog, pair.ids[0]);
	struct d2c_variable_place b = d2c_catalog_place(&c->sides[1].catalog, pair.ids[1]);

	if (!a.section || !b.section)
		return;
	d2c_note_words(c, "changed section", d2c_type_name(c->sides[0].graph, a.section),
		       d2c_type_name(c->sides[1].graph, b.section));
	if (c->options->compare_variable_offsets)
		d2c_note_figures(c, "moved", a.offset, b.offset);
}

/* A typedef, function or variable. */
static void compare_declarations(struct d2c_comparison *c, struct d2c_pair pair)
{
	const struct d2c_type *a = d2c_paired_type(c, pair, 0), *b = d2c_paired_type(c, pair, 1);
	struct d2c_pair types = { { a->ref, b->ref } };

	d2c_compare_uses(c, types);
	d2c_compare_tags(c, pair, (const uint32_t[2]){ 0, 0 });
	if (c->compare_linkage[a->kind])
		d2c_note_words(c, "changed linkage", d2c_linkage_name(a->detail),
			       d2c_linkage_name(b->detail));
	if (a->kind == D2C_FUNC && d2c_paired_type(c, types, 0)->kind == D2C_PROTO &&
	    d2c_paired_type(c, types, 1)->kind == D2C_PROTO)
		compare_parameters(c, pair, types);
	compare_places(c, pair);
}

/* One that nothing uses is an array's index type, which each producer makes up in its own way. */
static void compare_bases(struct d2c_comparison *c, struct d2c_pair pair)
{
	const struct d2c_type *a = d2c_paired_type(c, pair, 0), *b = d2c_paired_type(c, pair, 1);

	if (!c->sides[0].records[pair.ids[0]].is_used && !c->sides[1].records[pair.ids[1]].is_used)
		return;
	d2c_note_figures(c, "changed size", a->size, b->size);
	if (a->size == b->size && a->kind == D2C_INT && b->kind == D2C_INT)
		d2c_note_figures(c, "changed width", D2C_INT_BITS(a->detail),
				 D2C_INT_BITS(b->detail));
	d2c_note_words(c, "changed sign", a->flags & D2C_SIGNED ? "signed" : "unsigned",
		       b->flags & D2C_SIGNED ? "signed" : "unsigned");
}

void d2c_compare_definitions(struct d2c_comparison *c, struct d2c_pair pair)
{
	unsigned kind = d2c_paired_type(c, pair, 0)->kind;
	size_t first = c->changes->list.count;

	if (d2c_is_declarable(kind))
		compare_bodies(c, pair);
	else if (kind == D2C_TYPEDEF || d2c_is_symbol(kind))
		compare_declarations(c, pair);
	else
		compare_bases(c, pair);
	d2c_note_effects(c, pair, first);
}
