/*
 * The state of d2c_diff(), which has four steps:
 *
 * 1. diff_terms.c restates each side in the terms of the poorer format.
 * 2. diff_shapes.c interns both sides in one table, with every edge to a named type cut. Equal
 *    numbers then mean "spelled the same", and no difference reaches a type's users.
 * 3. diff.c pairs the definitions of each name whose shapes have no twin on the other side.
 * 4. diff_types.c and diff_members.c say how a pair differs, and diff_changes.c notes it.
 */
#pragma once

#include "graph/shapes.h"
#include "inspect/catalog.h"
#include "inspect/diff/diff.h"

/* An id of the shape table, with the qualifiers in the low bits. */
typedef uint32_t d2c_shape;
enum {
	D2C_QUALIFIER_BITS = 3
};

/* How much a record has to do with the file, which may be the child of a far larger parent. */
enum d2c_standing {
	D2C_INHERITED,
	D2C_REACHED,
	D2C_OWN,
};

struct d2c_compared {
	d2c_shape use;	      /* as the types that refer to it see it */
	d2c_shape definition; /* of a subject: its own record, body and all; else 0 */
	d2c_id next;	      /* among the unpaired definitions of its name */
	uint8_t standing;
	bool is_used, is_paired;
};

struct d2c_side {
	const struct d2c_loaded *loaded;
	const struct d2c_graph *graph; /* the loaded one, or the last of those restated */
	struct d2c_names names;
	struct d2c_graph as_btf, as_ctf;
	struct d2c_catalog catalog;
	struct d2c_compared *records; /* by id */
	d2c_name *common_names;	      /* by name; 0 until it is asked for */
};

struct d2c_twins {
	d2c_id ids[2]; /* on each side, the definition with the best standing */
	bool is_repeated;
};

struct d2c_comparison {
	const struct d2c_diff_options *options;
	struct d2c_side sides[2];
	bool has_ctf, flatten, compare_sections;
	bool compare_linkage[D2C_KIND_COUNT];

	struct d2c_names names;
	struct d2c_shapes shapes;
	D2C_ARRAY(struct d2c_twins) twins; /* by id of the shape table */

	struct d2c_changes *changes;
	struct d2c_change subject;
	struct d2c_buffer path, texts[2]; /* the member being compared; the next `from` and `to` */
	struct d2c_map opened;		  /* pairs of anonymous types, to the subject's number */
	uint32_t subject_number;
	uint64_t shifted_members, shifted_enumerators;
	unsigned depth;
	bool failed; /* for want of memory */
};

/* A record on each side. */
struct d2c_pair {
	d2c_id ids[2];
};

bool d2c_restate(struct d2c_comparison *c, unsigned s, struct d2c_error *err);
void d2c_side_free(struct d2c_side *side);

void d2c_intern_side(struct d2c_comparison *c, struct d2c_side *side);
d2c_name d2c_common_name(struct d2c_comparison *c, struct d2c_side *side, d2c_name name);
/* The shape of a member's type, as far as both formats keep it. */
d2c_shape d2c_member_shape(const struct d2c_comparison *c, const struct d2c_side *side,
			   const struct d2c_item *member);
/* An enumerator's value, cut to the size of its enum. */
uint64_t d2c_enumerator_bits(const struct d2c_type *type, const struct d2c_item *item);

/* Names the subject of the changes that follow; one id may be 0. False if no pattern takes it. */
bool d2c_begin_subject(struct d2c_comparison *c, struct d2c_pair pair);
/* Records a change, which takes the two texts. `part` is NULL for what `path` names. */
void d2c_note_change(struct d2c_comparison *c, const char *verb, const char *part,
		     const char *part_name);
/* The same, for a figure that went from one value to another; nothing if they are equal. */
void d2c_note_figures(struct d2c_comparison *c, const char *verb, uint64_t from, uint64_t to);
void d2c_note_words(struct d2c_comparison *c, const char *verb, const char *from, const char *to);
void d2c_note_only_in(struct d2c_comparison *c, unsigned side);
/* Ends a subject with what its changes, from position `first` on, did to its size and items. */
void d2c_note_effects(struct d2c_comparison *c, struct d2c_pair pair, size_t first);
void d2c_sort_changes(struct d2c_changes *changes);

void d2c_compare_definitions(struct d2c_comparison *c, struct d2c_pair pair);
void d2c_compare_uses(struct d2c_comparison *c, struct d2c_pair pair);
/* The declaration tags in a place on each side; see d2c_catalog_tag(). */
void d2c_compare_tags(struct d2c_comparison *c, struct d2c_pair pair, const uint32_t components[2]);
void d2c_compare_members(struct d2c_comparison *c, struct d2c_pair pair);
void d2c_compare_enumerators(struct d2c_comparison *c, struct d2c_pair pair);

static inline const struct d2c_type *d2c_paired_type(const struct d2c_comparison *c,
						     struct d2c_pair pair, unsigned side)
{
	return d2c_graph_type(c->sides[side].graph, pair.ids[side]);
}

static inline uint64_t d2c_pair_key(struct d2c_pair pair)
{
	return (uint64_t)pair.ids[0] << 32 | pair.ids[1];
}

static inline struct d2c_twins *d2c_twins_of(const struct d2c_comparison *c,
					     const struct d2c_side *side, d2c_id id)
{
	return &c->twins.at[side->records[id].definition >> D2C_QUALIFIER_BITS];
}
