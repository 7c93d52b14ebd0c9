#include "dwarf/build/builder.h"

#include "dwarf/build/annotations.h"
#include "dwarf/build/entries.h"
#include "dwarf/build/values.h"
#include "dwarf/unit/codes.h"
#include "dwarf/unit/languages.h"

#include <stdlib.h>

enum {
	/* Each name repeats its scope, so an unbounded one would cost quadratic memory. */
	MAX_SCOPE_LENGTH = 16 * 1024,
};

bool d2c_builder_init(struct d2c_builder *builder, const struct d2c_scan_options *options,
		      const struct d2c_keys *keys)
{
	*builder = (struct d2c_builder){ .options = options,
					 .keys = keys,
					 .annotations = d2c_annotations_new() };
	return builder->annotations != NULL;
}

void d2c_builder_free(struct d2c_builder *builder)
{
	d2c_annotations_free(builder->annotations);
	free(builder->outer.at);
	d2c_buffer_free(&builder->scope);
}

void d2c_builder_start(struct d2c_builder *builder, struct d2c_tree *tree, bool for_others,
		       struct d2c_error *err)
{
	builder->tree = tree;
	builder->err = err;
	builder->for_others = for_others;
	builder->stopped = builder->failed = builder->excluded = false;
	builder->depth = builder->open_functions = 0;
	builder->top = (struct d2c_frame){ .child_depth = UINT32_MAX };
	builder->outer.count = builder->scope.size = 0;
	d2c_annotations_reset(builder->annotations);
}

static bool is_function(const struct d2c_builder *builder, const struct d2c_frame *frame)
{
	return frame->owner.kind == D2C_OWNER_DECLARATION && !frame->owner.component &&
	       builder->tree->declarations.at[frame->owner.position].flags & D2C_DECLARES_FUNCTION;
}

void d2c_builder_open(struct d2c_builder *builder, struct d2c_owner owner,
		      enum d2c_item_class takes)
{
	if (!D2C_PUSH(&builder->outer, builder->top)) {
		builder->tree->failed = builder->stopped = true;
		return;
	}
	builder->top = (struct d2c_frame){ .child_depth = builder->depth,
					   .takes = takes,
					   .owner = owner,
					   .outer_scope_length = (uint32_t)builder->scope.size };
	builder->open_functions += is_function(builder, &builder->top);
}

void d2c_builder_close(struct d2c_builder *builder)
{
	struct d2c_frame closed = builder->top;

	builder->top = builder->outer.at[--builder->outer.count];
	builder->scope.size = closed.outer_scope_length;
	builder->open_functions -= is_function(builder, &closed);
	if (closed.shares_items)
		builder->top.spare_items = closed.spare_items;
	else if (closed.takes == D2C_DIMENSIONS)
		d2c_builder_finish_array(builder, closed.owner.position);
}

/* An owner's items lie together, so they move when a nested DIE's have come behind them. */
static bool join_items(struct d2c_builder *builder, uint32_t *first, uint32_t count, uint32_t added)
{
	struct d2c_tree *tree = builder->tree;
	size_t run = tree->items.count - added, total = (size_t)count + added;

	if (!count || (size_t)*first + count == run) {
		*first = (uint32_t)run - count;
		builder->top.spare_items = 0;
	} else if (added <= builder->top.spare_items) {
		memcpy(tree->items.at + *first + count, tree->items.at + run,
		       added * sizeof(*tree->items.at));
		builder->top.spare_items -= added;
		tree->items.count = run;
	} else {
		if (run + 2 * total > UINT32_MAX || !D2C_RESERVE(&tree->items, run + 2 * total))
			return false;
		memmove(tree->items.at + run + count, tree->items.at + run,
			added * sizeof(*tree->items.at));
		memcpy(tree->items.at + run, tree->items.at + *first,
		       count * sizeof(*tree->items.at));
		*first = (uint32_t)run;
		builder->top.spare_items = (uint32_t)total;
		tree->items.count = run + 2 * total;
	}
	return true;
}

struct d2c_owner d2c_builder_claim_items(struct d2c_builder *builder, uint32_t added)
{
	struct d2c_tree *tree = builder->tree;
	struct d2c_owner owner = builder->top.owner;
	uint32_t *first, *count;

	if (owner.kind == D2C_OWNER_NODE) {
		first = &tree->nodes.at[owner.position].type.first_item;
		count = &tree->nodes.at[owner.position].type.item_count;
	} else {
		first = &tree->declarations.at[owner.position].first_item;
		count = &tree->declarations.at[owner.position].item_count;
	}
	if (!join_items(builder, first, *count, added)) {
		tree->failed = true;
		return (struct d2c_owner){ 0 };
	}
	owner.component = *count += added;
	return owner;
}

struct d2c_owner d2c_builder_add_item(struct d2c_builder *builder, const struct d2c_item *item)
{
	struct d2c_tree *tree = builder->tree;

	if (tree->items.count < UINT32_MAX && D2C_PUSH(&tree->items, *item))
		return d2c_builder_claim_items(builder, 1);
	tree->failed = true;
	return (struct d2c_owner){ 0 };
}

static uint64_t base(const struct d2c_die *die, enum d2c_field field, uint64_t otherwise)
{
	return d2c_die_has(die, field) ? die->values[field].number : otherwise;
}

static void read_root(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_unit_facts *facts = &builder->tree->facts;
	const struct d2c_unit *unit = builder->tree->unit;
	/* A split unit states no bases: its tables start just behind their headers. */
	uint64_t length_size = unit->offset_size == 8 ? 12 : 4;
	uint64_t strings_header = unit->version >= 5 ? length_size + 4 : 0;
	uint64_t lists_header = length_size + 8;

	facts->tag = die->tag;
	facts->str_offsets_base =
		unit->str_offsets_start + base(die, D2C_FIELD_STR_OFFSETS_BASE, strings_header);
	facts->loclists_base =
		unit->locations_start + base(die, D2C_FIELD_LOCLISTS_BASE, lists_header);
	facts->rnglists_base =
		unit->ranges_start + base(die, D2C_FIELD_RNGLISTS_BASE, lists_header);
	facts->addr_base = base(die, D2C_FIELD_ADDR_BASE, facts->addr_base);
	facts->split_ranges_base = base(die, D2C_FIELD_GNU_RANGES_BASE, facts->split_ranges_base);
	facts->dwo_id = base(die, D2C_FIELD_DWO_ID, unit->signature);
	facts->language = (uint32_t)d2c_die_constant(die, D2C_FIELD_LANGUAGE);
	facts->name = d2c_field_key(builder, die, D2C_FIELD_NAME);
	if (builder->for_others)
		return;
	if (d2c_die_has(die, D2C_FIELD_LOW_PC))
		facts->low_pc = d2c_field_address(builder, die, D2C_FIELD_LOW_PC);
	if (d2c_die_has(die, D2C_FIELD_DWO_NAME) && unit->source->role == D2C_SOURCE_MAIN) {
		facts->dwo_name = d2c_field_key(builder, die, D2C_FIELD_DWO_NAME);
		facts->directory = d2c_field_key(builder, die, D2C_FIELD_COMP_DIR);
	}
	if (d2c_language_is_excluded(builder->options, facts->language))
		builder->excluded = builder->stopped = true;
}

static void want_imported_unit(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_unit *unit;
	uint32_t offset;

	if (builder->for_others || !d2c_die_has(die, D2C_FIELD_IMPORT))
		return;
	unit = d2c_value_target(builder, die, &die->values[D2C_FIELD_IMPORT], &offset);
	if (unit)
		atomic_store(&unit->wanted, true);
}

/* clang leaves the name off the stub of a class that has a type unit. */
static d2c_key name_of_scope(struct d2c_builder *builder, const struct d2c_type *type)
{
	const struct d2c_foreign *foreign = d2c_tree_foreign(builder->tree, type->ref);
	const struct d2c_tree *other = NULL;
	const struct d2c_node *node;

	if (!type->name && type->kind == D2C_NODE_ALIAS && foreign)
		other = builder->peek(builder, foreign->unit);
	node = other ? d2c_tree_node(other, foreign->there) : NULL;
	return node ? node->type.name : type->name;
}

/* Extends the scope by a namespace's name, or replaces it by a type's qualified one. */
static void enter_scope(struct d2c_builder *builder, const struct d2c_die *die,
			struct d2c_owner owner)
{
	struct d2c_pending_name scratch;
	const char *name = NULL;

	if (owner.kind == D2C_OWNER_NODE) {
		name = d2c_key_text(
			builder->keys,
			name_of_scope(builder, &builder->tree->nodes.at[owner.position].type),
			&scratch);
		if (name && builder->scope.size &&
		    strncmp(name, (const char *)builder->scope.data, builder->scope.size) == 0)
			name += builder->scope.size;
	} else if (d2c_die_has(die, D2C_FIELD_NAME)) {
		name = d2c_value_text(builder, die, &die->values[D2C_FIELD_NAME]);
	}
	if (!name || !*name || builder->scope.size > MAX_SCOPE_LENGTH)
		return;
	d2c_put_bytes(&builder->scope, name, strlen(name));
	d2c_put_bytes(&builder->scope, "::", 2);
}

static struct d2c_owner build(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_owner nothing = { 0 };

	switch (die->tag) {
	case DW_TAG_member:
	case DW_TAG_inheritance:
		return d2c_builder_takes(builder, D2C_MEMBERS) ? d2c_build_member(builder, die)
							       : nothing;
	case DW_TAG_variant_part:
		if (d2c_builder_takes(builder, D2C_MEMBERS))
			d2c_mark_partial(builder);
		return nothing;
	case DW_TAG_enumerator:
		return d2c_builder_takes(builder, D2C_ENUMERATORS)
			       ? d2c_build_enumerator(builder, die)
			       : nothing;
	case DW_TAG_formal_parameter:
	case DW_TAG_unspecified_parameters:
		return d2c_builder_takes(builder, D2C_PARAMETERS)
			       ? d2c_build_parameter(builder, die)
			       : nothing;
	case DW_TAG_subrange_type:
		return d2c_builder_takes(builder, D2C_DIMENSIONS)
			       ? d2c_build_dimension(builder, die)
			       : d2c_build_type(builder, die);
	case DW_TAG_subprogram:
		return d2c_build_function(builder, die);
	case DW_TAG_variable:
		return d2c_build_variable(builder, die);
	case DW_TAG_imported_unit:
		want_imported_unit(builder, die);
		return nothing;
	case D2C_TAG_LLVM_ANNOTATION:
	case D2C_TAG_GNU_ANNOTATION:
		d2c_annotations_add_entry(builder, die);
		return nothing;
	default:
		return d2c_build_type(builder, die);
	}
}

static void open_parameter_pack(struct d2c_builder *builder)
{
	struct d2c_frame enclosing = builder->top;

	d2c_builder_open(builder, enclosing.owner, D2C_PARAMETERS);
	builder->top.shares_items = true;
	builder->top.spare_items = enclosing.spare_items;
	builder->top.has_code = enclosing.has_code;
}

static void open_children(struct d2c_builder *builder, const struct d2c_die *die,
			  struct d2c_owner owner)
{
	const struct d2c_tree *tree = builder->tree;
	bool is_pack = die->tag == DW_TAG_GNU_formal_parameter_pack &&
		       d2c_builder_takes(builder, D2C_PARAMETERS);
	bool has_scopes = !d2c_language_is_c(tree->facts.language);
	enum d2c_item_class takes = D2C_NO_ITEMS;

	builder->depth++;
	if (is_pack) {
		open_parameter_pack(builder);
	} else if (has_scopes && (die->tag == DW_TAG_namespace || die->tag == DW_TAG_module)) {
		d2c_builder_open(builder, owner, takes);
		enter_scope(builder, die, owner);
	} else if (die->tag == DW_TAG_subprogram && owner.kind) {
		d2c_builder_open(builder, owner, D2C_PARAMETERS);
		builder->top.has_code =
			d2c_die_has(die, D2C_FIELD_LOW_PC) || d2c_die_has(die, D2C_FIELD_RANGES);
	} else if (owner.kind) {
		struct d2c_type_tag described = d2c_describe_type_tag(die->tag);

		/* A forward or a stub may have children too, but they are not its members. */
		if (described.kind && owner.kind == D2C_OWNER_NODE &&
		    tree->nodes.at[owner.position].type.kind == described.kind)
			takes = described.takes;
		d2c_builder_open(builder, owner, takes);
		if (d2c_is_aggregate(described.kind) && has_scopes)
			enter_scope(builder, die, owner);
	}
}

void d2c_builder_add(struct d2c_builder *builder, const struct d2c_die *die)
{
	struct d2c_owner owner = { 0 };

	if (die->offset == builder->tree->unit->header_size)
		read_root(builder, die);
	else
		owner = build(builder, die);
	if (die->annotation_count && die->tag != D2C_TAG_GNU_ANNOTATION)
		d2c_annotations_add_attributes(builder, die, owner);
	if (die->has_children)
		open_children(builder, die, owner);
	builder->stopped |= builder->tree->failed;
}

/* A reference into another unit is not enough: it may be a function's origin. */
static bool has_types(const struct d2c_tree *tree)
{
	if (tree->nodes.count || tree->items.count)
		return true;
	for (size_t i = 0; i < tree->declarations.count; i++)
		if (tree->declarations.at[i].type)
			return true;
	return false;
}

bool d2c_builder_finish(struct d2c_builder *builder)
{
	/* Some producers leave out the null entries at the end of a unit. */
	while (builder->outer.count)
		d2c_builder_close(builder);
	builder->tree->has_types = has_types(builder->tree);
	if (!builder->stopped)
		d2c_annotations_apply(builder);
	if (builder->failed)
		return false;
	return (!builder->tree->failed && !builder->scope.failed) || d2c_fail_memory(builder->err);
}
