/* Saying how two definitions of one name differ. */
#pragma once

#include "inspect/diff/changes.h"
#include "inspect/diff/shapes.h"

/* A record on each side. */
struct d2c_diff_pair {
	d2c_id ids[2];
};

typedef D2C_ARRAY(struct d2c_diff_pair) d2c_diff_pair_list;

static inline uint64_t d2c_pair_key(struct d2c_diff_pair pair)
{
	return (uint64_t)pair.ids[0] << 32 | pair.ids[1];
}

static inline bool d2c_is_anonymous(const struct d2c_type *type)
{
	return d2c_is_declarable(type->kind) && !type->name;
}

struct d2c_comparer {
	struct d2c_comparison *comparison;
	struct d2c_diff_side *sides; /* the comparison's */
	struct d2c_changes *changes;
	/* Between interfaces: says whether two uses of types agree, in place of their spelling. */
	bool (*are_compatible)(struct d2c_comparer *c, struct d2c_diff_pair pair);

	/* Zero at first. */
	struct d2c_buffer path; /* the member being compared */
	bool failed;		/* for want of memory */

	/* Private, and zero at first. */
	struct d2c_change subject;
	struct d2c_buffer texts[2]; /* the next `from` and `to` */
	struct d2c_map opened;	    /* pairs of anonymous types, to their bodies' numbers */
	D2C_ARRAY(struct d2c_diff_body *) bodies;
	uint64_t visit, visit_count; /* each comparison of a body's items has a number */
	uint64_t bodies_reached;     /* counts a body once for each visit that leads to it */
	uint64_t retold;
	uint32_t subject_number;
	uint64_t shifted_members, shifted_enumerators;
	unsigned depth;
};

/* These add to the changes, for the subjects that the patterns take. */
void d2c_compare_pointer_sizes(struct d2c_comparer *c);
void d2c_compare_definitions(struct d2c_comparer *c, struct d2c_diff_pair pair);
/* For a definition of side `s` without a partner, although the other side may have its name. */
void d2c_note_only_in(struct d2c_comparer *c, unsigned s, d2c_id id, bool has_namesake);

/* For a caller that pairs types itself: names the subject of what follows, and the part of it. */
void d2c_begin_subject(struct d2c_comparer *c, unsigned kind, const char *name, const char *path);
void d2c_compare_uses(struct d2c_comparer *c, struct d2c_diff_pair pair);
/* Of two structs, unions or enums. */
void d2c_compare_layouts(struct d2c_comparer *c, struct d2c_diff_pair pair);
/* Only side `s` has the subject. */
void d2c_note_absence(struct d2c_comparer *c, unsigned s);
/* These two note nothing if the values are equal. */
void d2c_note_figures(struct d2c_comparer *c, enum d2c_verb verb, uint64_t from, uint64_t to);
void d2c_note_words(struct d2c_comparer *c, enum d2c_verb verb, const char *from, const char *to);

/* Frees the private fields. False if memory ran out. */
bool d2c_comparer_finish(struct d2c_comparer *c);
