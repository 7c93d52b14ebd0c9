#include "dwarf/intern/sizes.h"

#include "object/elf.h"

enum {
	/* A tree may have cycles until it is interned, and real chains are short. */
	MAX_ALIASES_FOLLOWED = 64,
};

/* The type under all aliases. `flags`, unless NULL, gathers theirs. */
static const struct d2c_type *bare_type(const struct d2c_tree *tree, d2c_handle handle,
					unsigned *flags)
{
	static const struct d2c_type unknown = { .kind = D2C_VOID };

	for (int i = 0; i < MAX_ALIASES_FOLLOWED; i++) {
		const struct d2c_node *node = d2c_tree_node(tree, handle);

		if (!node)
			break;
		if (!d2c_is_alias(node->type.kind) && node->type.kind != D2C_NODE_ALIAS)
			return &node->type;
		if (flags)
			*flags |= node->type.flags;
		handle = node->type.ref;
	}
	return &unknown;
}

/* The same, and under an enum or a packed struct the integer that it names. */
static const struct d2c_type *integer_of(const struct d2c_tree *tree, d2c_handle handle)
{
	const struct d2c_type *type = bare_type(tree, handle, NULL);

	return d2c_is_declarable(type->kind) && type->ref ? bare_type(tree, type->ref, NULL) : type;
}

static void place_in_storage_unit(const struct d2c_tree *tree, struct d2c_item *member)
{
	const struct d2c_node *unit = d2c_tree_node(tree, member->type);
	uint64_t size, offset;

	if (!unit || unit->type.kind != D2C_NODE_ALIAS ||
	    !(unit->type.flags & D2C_NODE_STORAGE_UNIT))
		return;
	size = bare_type(tree, member->type, NULL)->size;
	size = size ? size : integer_of(tree, member->type)->size;
	offset = d2c_member_offset(member) + 8 * size - unit->type.size;
	member->value =
		d2c_member_value(offset & (D2C_OFFSET_IN_BYTES - 1), d2c_member_width(member));
}

/* In Zig's packed struct each member is as wide as its integer's value. */
static void pack_member(const struct d2c_tree *tree, struct d2c_item *member)
{
	const struct d2c_type *type = bare_type(tree, member->type, NULL);
	const struct d2c_type *integer = integer_of(tree, member->type);
	uint64_t bits = D2C_BASE_BITS(integer->detail);

	if (integer->kind != D2C_NODE_BASE || d2c_member_width(member))
		return;
	bits = bits ? bits : 8 * integer->size;
	if (bits > D2C_MAX_MEMBER_WIDTH ||
	    (bits == 8 * integer->size &&
	     (member->value & D2C_OFFSET_IN_BYTES || member->value % 8 == 0)))
		return;
	member->value |= d2c_member_value(0, (uint32_t)bits);
	if (d2c_is_aggregate(type->kind))
		member->type = type->ref;
}

static void settle_members(const struct d2c_tree *tree, struct d2c_type *type)
{
	if (type->ref)
		type->size = bare_type(tree, type->ref, NULL)->size;
	for (uint32_t i = 0; i < type->item_count; i++) {
		place_in_storage_unit(tree, &tree->items.at[type->first_item + i]);
		if (type->ref)
			pack_member(tree, &tree->items.at[type->first_item + i]);
	}
}

/* Up to this size, clang pads an _Atomic struct to a power of two. */
static uint64_t widest_padded_atomic(const struct d2c_object *object)
{
	switch (object->machine) {
	case EM_AARCH64:
	case EM_PPC64:
	case EM_RISCV:
	case EM_S390:
	case EM_X86_64:
		return 16;
	case EM_386:
	case EM_ARM:
	case EM_BPF:
	case EM_LOONGARCH:
	case EM_QDSP6:
	case EM_SPARCV9:
		return 8;
	case EM_MIPS:
		return object->is_64_bit || object->flags & EF_MIPS_ABI2 ? 8 : 4;
	case EM_PPC:
	case EM_SPARC:
		return 4;
	default:
		return 0;
	}
}

/* Such elements become `struct { T value; }`, with the padding. */
static void pad_atomic_elements(const struct d2c_keys *keys, struct d2c_tree *tree, size_t array,
				uint64_t widest)
{
	struct d2c_item value = { .type = tree->nodes.at[array].type.ref };
	struct d2c_type padded = { D2C_STRUCT, .size = 1, .item_count = 1,
				   .first_item = (uint32_t)tree->items.count };
	unsigned flags = 0;
	const struct d2c_type *element = bare_type(tree, value.type, &flags);
	d2c_handle handle;

	if (!(flags & D2C_NODE_ATOMIC) || !d2c_is_aggregate(element->kind) ||
	    element->size > widest)
		return;
	while (padded.size < element->size)
		padded.size *= 2;
	if (padded.size == element->size)
		return;
	value.name = d2c_key_of_text(keys, "value", strlen("value"));
	tree->failed |= !D2C_PUSH(&tree->items, value);
	handle = d2c_tree_synthesise(tree, &padded);
	tree->nodes.at[array].type.ref = handle;
}

static bool is_void(const struct d2c_keys *keys, const struct d2c_node *node)
{
	struct d2c_pending_name scratch;
	const char *name;

	if (!node || node->type.kind != D2C_NODE_BASE || node->type.size)
		return false;
	name = d2c_key_text(keys, node->type.name, &scratch);
	return strcmp(name, "void") == 0 || strcmp(name, "anyopaque") == 0 ||
	       strcmp(name, "noreturn") == 0;
}

/* Zig's void is a base type of 0 bytes. It stays one where C has no void: in a member, say. */
static void recognise_void(const struct d2c_keys *keys, const struct d2c_tree *tree,
			   struct d2c_node *node)
{
	if (is_void(keys, node))
		node->marks |= D2C_MARK_ON_DEMAND;
	else if ((node->type.kind == D2C_POINTER || node->type.kind == D2C_PROTO ||
		  d2c_is_qualifier(node->type.kind)) &&
		 is_void(keys, d2c_tree_node(tree, node->type.ref)))
		node->type.ref = 0;
}

bool d2c_settle_sizes(const struct d2c_keys *keys, const struct d2c_object *object,
		      struct d2c_tree *tree)
{
	bool by_clang = tree->root.compiler == D2C_BY_CLANG;
	uint64_t widest_atomic = by_clang ? widest_padded_atomic(object) : 0;
	size_t count = tree->nodes.count;

	/* These two are spared the walk. */
	if (!tree->has_open_sizes && (by_clang || tree->root.compiler == D2C_BY_GCC))
		return true;
	for (size_t i = 0; i < count; i++) {
		struct d2c_node *node = &tree->nodes.at[i];

		if (d2c_is_aggregate(node->type.kind))
			settle_members(tree, &node->type);
		else if (node->type.kind == D2C_ARRAY && widest_atomic)
			pad_atomic_elements(keys, tree, i, widest_atomic);
		else
			recognise_void(keys, tree, node);
	}
	for (size_t i = 0; i < count; i++)
		if (d2c_is_aggregate(tree->nodes.at[i].type.kind))
			tree->nodes.at[i].type.ref = 0;
	return !tree->failed;
}
