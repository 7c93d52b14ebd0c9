/* Notes annotations of every placement in one form, and applies them when their unit ends. */
#include "dwarf/build/annotations.h"

#include "dwarf/build/values.h"
#include "dwarf/unit/codes.h"
#include "support/texts.h"

#define WHITE_SPACE " \t\n\v\f\r"

enum {
	MAX_CHAIN_LENGTH = 256,
};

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

struct d2c_annotation {
	struct d2c_owner owner;
	enum meaning meaning;
	d2c_key text;
	uint32_t offset;
	uint32_t chain; /* the offset of the next of GCC's annotation DIEs, or 0 */
};

static struct d2c_node *owner_node(const struct d2c_builder *builder, struct d2c_owner owner)
{
	return owner.kind == D2C_OWNER_NODE ? &builder->tree->nodes.at[owner.position] : NULL;
}

static bool is_pointer(const struct d2c_builder *builder, struct d2c_owner owner)
{
	const struct d2c_node *node = owner_node(builder, owner);

	return node && node->type.kind == D2C_POINTER;
}

static void note(struct d2c_builder *builder, struct d2c_annotation annotation)
{
	if (annotation.meaning != IGNORED && annotation.owner.kind &&
	    !D2C_PUSH(&builder->annotations.owned, annotation))
		builder->tree->failed = true;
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

static void note_referable(struct d2c_builder *builder, struct d2c_annotation annotation)
{
	struct d2c_annotations *annotations = &builder->annotations;

	if (!D2C_PUSH(&annotations->referable, annotation) ||
	    !d2c_map_set(&annotations->referable_by_offset, annotation.offset,
			 (uint32_t)annotations->referable.count))
		builder->tree->failed = true;
}

static uint32_t chain_start(struct d2c_builder *builder, const struct d2c_die *die,
			    const struct d2c_value *value)
{
	uint32_t offset;

	if (d2c_value_target(builder, die->offset, value, &offset) == builder->tree->unit)
		return offset;
	d2c_builder_fail(builder, die->offset, "the entry's annotation lies in another unit");
	return 0;
}

/* Solution 1: the DIE is a link in a chain of types. */
static void add_type_link(struct d2c_builder *builder, const struct d2c_die *die,
			  struct d2c_annotation annotation, bool on_demand)
{
	struct d2c_type link = { .kind = D2C_NODE_ALIAS };
	struct d2c_node *node;

	link.ref = d2c_field_handle(builder, die, D2C_FIELD_TYPE);
	if (annotation.meaning == TAGS_TYPE || annotation.meaning == TAGS_TYPE_OR_POINTEE) {
		link.kind = D2C_TYPE_TAG;
		link.name = annotation.text;
	} else if (annotation.meaning == TAGS_DECLARATION && !on_demand) {
		builder->annotations.has_chained_declaration_tags = true;
		note_referable(builder, annotation);
	}
	node = d2c_tree_add_node(builder->tree, die->offset, &link);
	if (node)
		node->marks = on_demand || annotation.meaning == IGNORED ? D2C_MARK_ON_DEMAND : 0;
}

/* clang's placement and Solution 2: the DIE says something of its parent. */
static void add_child(struct d2c_builder *builder, struct d2c_annotation annotation)
{
	if (annotation.meaning == TAGS_TYPE_OR_POINTEE) {
		const struct d2c_node *node = owner_node(builder, annotation.owner);
		bool ambiguous = is_pointer(builder, annotation.owner);
		bool as_clang = builder->options->pointer_tags == D2C_TAGS_ON_POINTEE;

		/* clang tags typedefs too, so those tell nothing. */
		if (!node || node->type.kind != D2C_TYPEDEF)
			builder->placements_seen |=
				ambiguous ? D2C_SEEN_UNDER_POINTER : D2C_SEEN_UNDER_OTHER_TYPE;
		annotation.meaning = ambiguous && as_clang ? TAGS_POINTEE : TAGS_TYPE;
	}
	note(builder, annotation);
}

void d2c_annotations_add_entry(struct d2c_builder *builder, const struct d2c_die *die)
{
	const char *name = d2c_die_name(builder, die);
	struct d2c_annotation annotation = { .meaning = meaning_of(name, strlen(name)),
					     .offset = die->offset };
	bool is_child;

	if (annotation.meaning != IGNORED) {
		if (!d2c_die_has(die, D2C_FIELD_CONST_VALUE))
			d2c_builder_fail(builder, die->offset, "the annotation has no value");
		annotation.text = d2c_field_key(builder, die, D2C_FIELD_CONST_VALUE);
	}
	if (die->tag == DW_TAG_GNU_annotation) {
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
static void add_attribute(struct d2c_builder *builder, struct d2c_annotation annotation,
			  const char *name, size_t name_length, const char *value)
{
	annotation.meaning = meaning_of(name, name_length);
	if (annotation.meaning == TAGS_TYPE_OR_POINTEE)
		annotation.meaning = TAGS_TYPE;
	if (annotation.meaning != IGNORED)
		annotation.text = d2c_key_of_text(builder->keys, value, strlen(value));
	note(builder, annotation);
}

static void add_joined_attribute(struct d2c_builder *builder, struct d2c_annotation annotation,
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
	struct d2c_annotation annotation = { .owner = owner, .offset = die->offset };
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
			note(builder,
			     (struct d2c_annotation){ owner, CHAIN, 0, die->offset,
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

/* The unit has ended: from here on, the notes change its tree. */

static const struct d2c_annotation *referable_at(const struct d2c_builder *builder, uint32_t offset)
{
	const struct d2c_annotations *annotations = &builder->annotations;
	uint32_t position = d2c_map_get(&annotations->referable_by_offset, offset);

	return position ? &annotations->referable.at[position - 1] : NULL;
}

/* The edge from the owner, or from its item, to its type. Adding a node may move it. */
static d2c_handle *type_edge(const struct d2c_builder *builder, struct d2c_owner owner)
{
	const struct d2c_tree *tree = builder->tree;
	struct d2c_node *node = owner_node(builder, owner);
	struct d2c_declaration *declaration = node ? NULL : &tree->declarations.at[owner.position];
	uint32_t first_item = node ? node->type.first_item : declaration->first_item;

	if (owner.component)
		return &tree->items.at[first_item + owner.component - 1].type;
	return node ? &node->type.ref : &declaration->type;
}

static void tag_edge(struct d2c_builder *builder, struct d2c_owner owner, d2c_key text)
{
	struct d2c_type tag = { D2C_TYPE_TAG, .name = text, .ref = *type_edge(builder, owner) };
	d2c_handle tagged = d2c_tree_synthesise(builder->tree, &tag);

	*type_edge(builder, owner) = tagged;
}

/* The tag takes over the DIE's handle, so all that refers to the DIE now reaches the tag first. */
static void tag_whole_type(struct d2c_builder *builder, uint32_t offset, d2c_key text)
{
	struct d2c_tree *tree = builder->tree;
	struct d2c_type tag = { D2C_TYPE_TAG, .name = text, .ref = d2c_tree_new_handle(tree) };

	if (!tag.ref)
		return;
	d2c_tree_node(tree, offset)->handle = tag.ref;
	tree->index.at[tag.ref] = tree->index.at[offset];
	tree->index.at[offset] = 0;
	d2c_tree_add_node(tree, offset, &tag);
}

static void tag_declaration(struct d2c_builder *builder, struct d2c_owner owner, d2c_key text)
{
	struct d2c_tree *tree = builder->tree;
	const struct d2c_node *node = owner_node(builder, owner);

	if (!node) {
		uint32_t *first_tag = &tree->declarations.at[owner.position].first_tag;
		struct d2c_declaration_tag tag = { text, owner.component, *first_tag };

		if (D2C_PUSH(&tree->tags, tag))
			*first_tag = (uint32_t)tree->tags.count;
		else
			tree->failed = true;
	} else if (d2c_is_aggregate(node->type.kind) || node->type.kind == D2C_TYPEDEF) {
		struct d2c_type tag = { D2C_DECL_TAG, .name = text, .ref = node->handle,
					.detail = owner.component };

		d2c_tree_synthesise(tree, &tag);
	}
}

/* One pass applies the type tags and another the rest, which must see the final handles. */
static void apply(struct d2c_builder *builder, const struct d2c_annotation *annotation,
		  bool type_tags)
{
	struct d2c_owner owner = annotation->owner;

	if (annotation->meaning == IGNORED || builder->tree->failed ||
	    type_tags == (annotation->meaning == TAGS_DECLARATION))
		return;
	if (annotation->meaning == TAGS_DECLARATION)
		tag_declaration(builder, owner, annotation->text);
	else if (annotation->meaning == TAGS_POINTEE || owner.kind != D2C_OWNER_NODE ||
		 owner.component)
		tag_edge(builder, owner, annotation->text);
	else
		tag_whole_type(builder, builder->annotations.node_offsets.at[owner.position],
			       annotation->text);
}

/* GCC's chain starts with the outermost tag, so it is applied from its end. */
static void apply_chain(struct d2c_builder *builder, const struct d2c_annotation *head,
			bool type_tags)
{
	const struct d2c_annotation *links[MAX_CHAIN_LENGTH];
	size_t length = 0;

	for (uint32_t next = head->chain; next; next = links[length++]->chain) {
		if (length == MAX_CHAIN_LENGTH || !referable_at(builder, next)) {
			d2c_builder_fail(builder, head->offset,
					 "the entry's chain of annotations is broken or endless");
			return;
		}
		links[length] = referable_at(builder, next);
	}
	while (length > 0) {
		struct d2c_annotation link = *links[--length];

		link.owner = head->owner;
		if (link.meaning == TAGS_TYPE_OR_POINTEE)
			link.meaning = is_pointer(builder, link.owner) ? TAGS_POINTEE : TAGS_TYPE;
		apply(builder, &link, type_tags);
	}
}

/* What the Solution 1 links from `handle` on lead to, if that can carry a declaration tag. */
static struct d2c_owner taggable_target(const struct d2c_builder *builder, d2c_handle handle)
{
	const struct d2c_tree *tree = builder->tree;
	const struct d2c_declaration *declaration;
	const struct d2c_node *node;

	for (int i = 0; i < MAX_CHAIN_LENGTH && referable_at(builder, handle); i++) {
		node = d2c_tree_node(tree, handle);
		handle = node ? node->type.ref : 0;
	}
	node = d2c_tree_node(tree, handle);
	if (node && (d2c_is_aggregate(node->type.kind) || node->type.kind == D2C_TYPEDEF))
		return (struct d2c_owner){ D2C_OWNER_NODE, (uint32_t)(node - tree->nodes.at), 0 };
	declaration = d2c_tree_declaration(tree, handle);
	if (declaration)
		return (struct d2c_owner){ D2C_OWNER_DECLARATION,
					   (uint32_t)(declaration - tree->declarations.at), 0 };
	return (struct d2c_owner){ 0 };
}

/* A link to what cannot carry a declaration tag, such as int, tags whoever refers to the link. */
static void note_links_from(struct d2c_builder *builder, struct d2c_owner owner)
{
	d2c_handle handle = *type_edge(builder, owner);
	const struct d2c_annotation *link;

	if (!referable_at(builder, handle) || taggable_target(builder, handle).kind)
		return;
	for (int i = 0; i < MAX_CHAIN_LENGTH && (link = referable_at(builder, handle)); i++) {
		const struct d2c_node *node = d2c_tree_node(builder->tree, handle);

		if (!node)
			return;
		note(builder,
		     (struct d2c_annotation){ owner, link->meaning, link->text, link->offset, 0 });
		handle = node->type.ref;
	}
}

/* Solution 1 for declaration tags. */
static void note_chained_declaration_tags(struct d2c_builder *builder)
{
	const struct d2c_annotations *annotations = &builder->annotations;
	const struct d2c_tree *tree = builder->tree;

	for (uint32_t i = 0; i < tree->nodes.count; i++)
		for (uint32_t item = 0; item <= tree->nodes.at[i].type.item_count; item++)
			note_links_from(builder, (struct d2c_owner){ D2C_OWNER_NODE, i, item });
	for (uint32_t i = 0; i < tree->declarations.count; i++)
		for (uint32_t item = 0; item <= tree->declarations.at[i].item_count; item++)
			note_links_from(builder,
					(struct d2c_owner){ D2C_OWNER_DECLARATION, i, item });
	for (size_t i = 0; i < annotations->referable.count; i++) {
		struct d2c_annotation link = annotations->referable.at[i];
		struct d2c_node *node = d2c_tree_node(tree, link.offset);

		if (!node)
			continue;
		node->marks = D2C_MARK_ON_DEMAND;
		link.owner = taggable_target(builder, link.offset);
		note(builder, link);
	}
}

void d2c_annotations_apply(struct d2c_builder *builder)
{
	struct d2c_annotations *annotations = &builder->annotations;
	struct d2c_tree *tree = builder->tree;

	if (annotations->has_chained_declaration_tags)
		note_chained_declaration_tags(builder);
	if (!annotations->owned.count)
		return;
	if (!D2C_RESERVE(&annotations->node_offsets, tree->nodes.count)) {
		tree->failed = true;
		return;
	}
	for (size_t i = 0; i < tree->nodes.count; i++)
		annotations->node_offsets.at[i] = tree->nodes.at[i].handle;
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < annotations->owned.count; i++) {
			const struct d2c_annotation *annotation = &annotations->owned.at[i];

			if (annotation->meaning == CHAIN)
				apply_chain(builder, annotation, pass == 0);
			else
				apply(builder, annotation, pass == 0);
		}
	}
}
