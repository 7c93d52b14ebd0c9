#include "dwarf/intern/passing.h"

enum {
	MAX_STEPS = 512,
	/* On most machines C too returns a larger struct by way of a pointer. */
	MAX_SIZE_IN_REGISTERS = 16,
};

/* Damaged DWARF may have cycles, so a search takes a bounded number of steps. */
struct search {
	struct d2c_reader *reader;
	struct d2c_error *err;
	unsigned steps;
	bool failed;
};

/* Copies the node under all aliases and, if asked, arrays. `*tree` becomes the node's. */
static void resolve(struct search *search, const struct d2c_tree **tree, d2c_handle handle,
		    bool through_arrays, struct d2c_node *node)
{
	while (handle && !search->failed && search->steps++ < MAX_STEPS) {
		const struct d2c_foreign *foreign = d2c_tree_foreign(*tree, handle);

		if (foreign) {
			handle = foreign->there;
			*tree = d2c_shared_tree(search->reader, foreign->unit, search->err);
			search->failed = !*tree;
			continue;
		}
		d2c_tree_copy_node(*tree, handle, node);
		if (!d2c_is_alias(node->type.kind) && node->type.kind != D2C_NODE_ALIAS &&
		    !(through_arrays && node->type.kind == D2C_ARRAY))
			return;
		handle = node->type.ref;
	}
	*node = (struct d2c_node){ 0 };
}

/* Whether the class or one of its bases and members has a destructor or virtual functions. */
static bool has_nontrivial_part(struct search *search, const struct d2c_tree *tree,
				const struct d2c_node *node)
{
	if (!d2c_is_aggregate(node->type.kind))
		return false;
	if (node->marks & D2C_MARK_NONTRIVIAL)
		return true;
	for (uint32_t i = 0; i < node->type.item_count && search->steps < MAX_STEPS; i++) {
		const struct d2c_tree *holder = tree;
		struct d2c_node member;

		resolve(search, &holder, tree->items.at[node->type.first_item + i].type, true,
			&member);
		if (has_nontrivial_part(search, holder, &member))
			return true;
	}
	return false;
}

/* Whether C's own convention passes a pointer to a copy of such a struct. */
static bool is_indirect_in_c(const struct d2c_tree *tree, const struct d2c_node *node)
{
	const struct d2c_object *object = tree->unit->file->object;

	return node->type.size > 2 * (uint64_t)d2c_object_word_size(object) &&
	       (object->machine == EM_AARCH64 || object->machine == EM_RISCV ||
		object->machine == EM_LOONGARCH || object->machine == EM_S390);
}

static enum d2c_passing verdict(const struct search *search, bool is_hidden)
{
	if (search->failed)
		return D2C_PASSING_FAILED;
	return is_hidden ? D2C_BY_HIDDEN_POINTER : D2C_AS_IN_C;
}

enum d2c_passing d2c_passing_of_parameter(struct d2c_reader *reader, struct d2c_passed parameter,
					  bool is_indirect, struct d2c_error *err)
{
	struct search search = { reader, .err = err };
	struct d2c_node node;

	resolve(&search, &parameter.tree, parameter.type, false, &node);
	if (node.type.kind == D2C_FORWARD)
		return verdict(&search, is_indirect && node.type.detail != D2C_ENUM);
	if (!d2c_is_aggregate(node.type.kind))
		return verdict(&search, false);
	if (parameter.producer == D2C_BY_CLANG)
		return verdict(&search, node.marks & D2C_MARK_NONTRIVIAL);
	return verdict(&search, (is_indirect && !is_indirect_in_c(parameter.tree, &node)) ||
					has_nontrivial_part(&search, parameter.tree, &node));
}

enum d2c_passing d2c_passing_of_result(struct d2c_reader *reader, struct d2c_passed result,
				       struct d2c_error *err)
{
	struct search search = { reader, .err = err };
	struct d2c_node node;

	resolve(&search, &result.tree, result.type, false, &node);
	if (node.type.size > MAX_SIZE_IN_REGISTERS)
		return verdict(&search, false);
	if (result.producer == D2C_BY_CLANG)
		return verdict(&search, node.marks & D2C_MARK_NONTRIVIAL);
	return verdict(&search, has_nontrivial_part(&search, result.tree, &node));
}
