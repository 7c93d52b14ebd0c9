/* Notes the annotations of every placement in one form. */
#include "dwarf/build/annotation_notes.h"
#include "dwarf/build/values.h"
#include "dwarf/unit/codes.h"
#include "support/texts.h"

#include <stdlib.h>

#define WHITE_SPACE " \t\n\v\f\r"

struct d2c_annotations *d2c_annotations_new(void)
{
	return calloc(1, sizeof(struct d2c_annotations));
}

void d2c_annotations_free(struct d2c_annotations *annotations)
{
	if (!annotations)
		return;
	d2c_annotations_reset(annotations);
	free(annotations->owned.at);
	free(annotations->referable.at);
	free(annotations->node_offsets.at);
	free(annotations);
}

void d2c_annotations_reset(struct d2c_annotations *annotations)
{
	annotations->owned.count = annotations->referable.count = 0;
	annotations->has_chained_declaration_tags = false;
	d2c_map_free(&annotations->referable_by_offset);
}

static enum meaning meaning_of(const char *name, size_t length)
{
	static const struct {
		const char *name;
		enum meaning meaning;
	} known[] = {
		{ "btf_type_tag", TAGS_TYPE_OR_POINTEE },
		{ "btf:type_tag", TAGS_TYPE },
		{ "btf_decl_tag", TAGS_DECLARATION },
		{ "btf:decl_tag", TAGS_DECLARATION },
	};

	for (size_t i = 0; i < D2C_COUNT_OF(known); i++)
		if (d2c_spells(name, length, known[i].name))
			return known[i].meaning;
	return IGNORED;
}

static void note_referable(struct d2c_builder *builder, struct annotation annotation)
{
	struct d2c_annotations *annotations = builder->annotations;

	if (!D2C_PUSH(&annotations->referable, annotation) ||
	    !d2c_map_set(&annotations->referable_by_offset, annotation.offset,
			 (uint32_t)annotations->referable.count))
		builder->tree->failed = true;
}

static uint32_t chain_start(struct d2c_builder *builder, const struct d2c_die *die,
			    const struct d2c_value *value)
{
	uint32_t offset;

	if (d2c_value_target(builder, die, value, &offset) == builder->tree->unit)
		return offset;
	d2c_builder_fail(builder, die->offset, "the entry's annotation lies in another unit");
	return 0;
}

/* Solution 1: the DIE is a link in a chain of types. */
static void add_type_link(struct d2c_builder *builder, const struct d2c_die *die,
			  struct annotation annotation, bool on_demand)
{
	struct d2c_type link = { .kind = D2C_NODE_ALIAS };
	struct d2c_node *node;

	link.ref = d2c_field_handle(builder, die, D2C_FIELD_TYPE);
	if (annotation.meaning == TAGS_TYPE || annotation.meaning == TAGS_TYPE_OR_POINTEE) {
		link.kind = D2C_TYPE_TAG;
		link.name = annotation.text;
	} else if (annotation.meaning == TAGS_DECLARATION && !on_demand) {
		builder->annotations->has_chained_declaration_tags = true;
		note_referable(builder, annotation);
	}
	node = d2c_tree_add_node(builder->tree, die->offset, &link);
	if (node)
		node->marks = on_demand || annotation.meaning == IGNORED ? D2C_MARK_ON_DEMAND : 0;
}

/* clang's placement and Solution 2: the DIE says something of its parent. */
static void add_child(struct d2c_builder *builder, struct annotation annotation)
{
	if (annotation.meaning == TAGS_TYPE_OR_POINTEE) {
		bool ambiguous = is_pointer(builder, annotation.owner);
		bool as_clang = builder->options->pointer_tags == D2C_TAGS_ON_POINTEE;

		builder->placements_seen |=
			ambiguous ? D2C_SEEN_UNDER_POINTER : D2C_SEEN_UNDER_OTHER_TYPE;
		annotation.meaning = ambiguous && as_clang ? TAGS_POINTEE : TAGS_TYPE;
	}
	note(builder, annotation);
}

void d2c_annotations_add_entry(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct annotation annotation = { .offset = die->offset };
	bool is_child;

	if (d2c_die_has(die, D2C_FIELD_NAME)) {
		const char *name = d2c_value_text(builder, die, &die->values[D2C_FIELD_NAME]);

		annotation.meaning = meaning_of(name, strlen(name));
	}
	if (annotation.meaning != IGNORED) {
		if (!d2c_die_has(die, D2C_FIELD_CONST_VALUE))
			d2c_builder_fail(builder, die->offset, "the annotation has no value");
		annotation.text = d2c_field_key(builder, die, D2C_FIELD_CONST_VALUE);
	}
	if (die->tag == D2C_TAG_GNU_ANNOTATION) {
		if (die->annotation_count && die->annotations[0].field == D2C_FIELD_GNU_ANNOTATION)
			annotation.chain = chain_start(builder, die, &die->annotations[0].value);
		note_referable(builder, annotation);
		return;
	}
	if (builder->depth == builder->top.child_depth)
		annotation.owner = builder->top.owner;
	/* A function's child that tags void is a type declared in the function. */
	is_child =
		annotation.owner.kind && !d2c_die_has(die, D2C_FIELD_TYPE) &&
		(annotation.meaning == TAGS_DECLARATION || builder->top.takes != D2C_PARAMETERS ||
		 annotation.owner.kind == D2C_OWNER_NODE);
	add_type_link(builder, die, annotation, is_child);
	if (is_child)
		add_child(builder, annotation);
}

/* Solutions 3a and 3b. */
static void add_attribute(struct d2c_builder *builder, struct annotation annotation,
			  const char *name, size_t name_length, const char *value)
{
	annotation.meaning = meaning_of(name, name_length);
	if (annotation.meaning == TAGS_TYPE_OR_POINTEE)
		annotation.meaning = TAGS_TYPE;
	if (annotation.meaning != IGNORED)
		annotation.text = d2c_key_of_text(builder->keys, value, strlen(value));
	note(builder, annotation);
}

static void add_joined_attribute(struct d2c_builder *builder, struct annotation annotation,
				 const char *joined)
{
	size_t length = strcspn(joined, WHITE_SPACE);

	if (!joined[length] || !joined[length + 1])
		d2c_builder_fail(
			builder, annotation.offset,
			"DW_AT_annotation \"%.64s\" has no value; it must be \"name value\"",
			joined);
	else
		add_attribute(builder, annotation, joined, length, joined + length + 1);
}

void d2c_annotations_add_attributes(struct d2c_builder *builder, const struct d2c_die *die,
				    struct d2c_owner owner)
{
	struct annotation annotation = { .owner = owner, .offset = die->offset };
	const char *name = NULL, *value = NULL;
	bool unpaired = false;

	if (die->annotation_count > D2C_MAX_ANNOTATION_ATTRIBUTES) {
		d2c_builder_fail(builder, die->offset,
				 "the entry has over %d annotation attributes",
				 D2C_MAX_ANNOTATION_ATTRIBUTES);
		return;
	}
	for (uint32_t i = 0; i < die->annotation_count && !unpaired; i++) {
		const struct d2c_value *attribute = &die->annotations[i].value;
		enum d2c_field field = die->annotations[i].field;
		const char **half = field == D2C_FIELD_ANNOTATION_TAG ? &name : &value;

		if (field == D2C_FIELD_GNU_ANNOTATION) {
			note(builder, (struct annotation){ owner, CHAIN, 0, die->offset,
							   chain_start(builder, die, attribute) });
		} else if (field == D2C_FIELD_ANNOTATION) {
			add_joined_attribute(builder, annotation,
					     d2c_value_text(builder, die, attribute));
		} else {
			unpaired = *half != NULL;
			*half = d2c_value_text(builder, die, attribute);
		}
		if (name && value) {
			add_attribute(builder, annotation, name, strlen(name), value);
			name = value = NULL;
		}
	}
	if (name || value)
		d2c_builder_fail(builder, die->offset,
				 "the entry has DW_AT_annotation_%s without %s",
				 name ? "tag" : "value",
				 name ? "DW_AT_annotation_value" : "DW_AT_annotation_tag");
}
