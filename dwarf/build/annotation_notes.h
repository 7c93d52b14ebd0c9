/* What is noted of annotations while a unit is read, to be applied when it ends. */
#pragma once

#include "dwarf/build/annotations.h"

enum meaning {
	IGNORED,
	TAGS_TYPE,
	TAGS_POINTEE,
	TAGS_DECLARATION,
	/* As a name says before the placement is known: "btf_type_tag". */
	TAGS_TYPE_OR_POINTEE,
	/* Stands for all that GCC's chain at `chain` says. */
	CHAIN,
};

struct annotation {
	struct d2c_owner owner;
	enum meaning meaning;
	d2c_key text;
	uint32_t offset;
	uint32_t chain; /* the offset of the next of GCC's annotation DIEs, or 0 */
};

struct d2c_annotations {
	D2C_ARRAY(struct annotation) owned; /* innermost first */
	/* Annotation DIEs that others may refer to, and where each lies in that list, from 1. */
	D2C_ARRAY(struct annotation) referable;
	struct d2c_map referable_by_offset;
	bool has_chained_declaration_tags;
	D2C_ARRAY(uint32_t) node_offsets; /* each node's handle before any tag took it over */
};

static inline struct d2c_node *owner_node(const struct d2c_builder *builder, struct d2c_owner owner)
{
	return owner.kind == D2C_OWNER_NODE ? &builder->tree->nodes.at[owner.position] : NULL;
}

static inline bool is_pointer(const struct d2c_builder *builder, struct d2c_owner owner)
{
	const struct d2c_node *node = owner_node(builder, owner);

	return node && node->type.kind == D2C_POINTER;
}

static inline void note(struct d2c_builder *builder, struct annotation annotation)
{
	if (annotation.meaning != IGNORED && annotation.owner.kind &&
	    !D2C_PUSH(&builder->annotations->owned, annotation))
		builder->tree->failed = true;
}
