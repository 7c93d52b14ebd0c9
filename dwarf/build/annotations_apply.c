/* Changes a tree as its unit's annotations say. */
#include "dwarf/build/annotation_notes.h"

enum {
	MAX_CHAIN_LENGTH = 256,
};

static const struct annotation *referable_at(const struct d2c_builder *builder, uint32_t offset)
{
	const struct d2c_annotations *annotations = builder->annotations;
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
static void apply(struct d2c_builder *builder, const struct annotation *annotation, bool type_tags)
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
		tag_whole_type(builder, builder->annotations->node_offsets.at[owner.position],
			       annotation->text);
}

/* GCC's chain starts with the outermost tag, so it is applied from its end. */
static void apply_chain(struct d2c_builder *builder, const struct annotation *head, bool type_tags)
{
	const struct annotation *links[MAX_CHAIN_LENGTH];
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
		struct annotation link = *links[--length];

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
	const struct annotation *link;

	if (!referable_at(builder, handle) || taggable_target(builder, handle).kind)
		return;
	for (int i = 0; i < MAX_CHAIN_LENGTH && (link = referable_at(builder, handle)); i++) {
		const struct d2c_node *node = d2c_tree_node(builder->tree, handle);

		if (!node)
			return;
		note(builder,
		     (struct annotation){ owner, link->meaning, link->text, link->offset, 0 });
		handle = node->type.ref;
	}
}

/* Solution 1 for declaration tags. */
static void note_chained_declaration_tags(struct d2c_builder *builder)
{
	const struct d2c_annotations *annotations = builder->annotations;
	const struct d2c_tree *tree = builder->tree;

	for (uint32_t i = 0; i < tree->nodes.count; i++)
		for (uint32_t item = 0; item <= tree->nodes.at[i].type.item_count; item++)
			note_links_from(builder, (struct d2c_owner){ D2C_OWNER_NODE, i, item });
	for (uint32_t i = 0; i < tree->declarations.count; i++)
		for (uint32_t item = 0; item <= tree->declarations.at[i].item_count; item++)
			note_links_from(builder,
					(struct d2c_owner){ D2C_OWNER_DECLARATION, i, item });
	for (size_t i = 0; i < annotations->referable.count; i++) {
		struct annotation link = annotations->referable.at[i];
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
	struct d2c_annotations *annotations = builder->annotations;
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
			const struct annotation *annotation = &annotations->owned.at[i];

			if (annotation->meaning == CHAIN)
				apply_chain(builder, annotation, pass == 0);
			else
				apply(builder, annotation, pass == 0);
		}
	}
}
