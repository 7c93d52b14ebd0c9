#include "symbols/abi_check.h"

enum {
	MAX_MEMBERS_SEARCHED = 256,
	RED_ZONE_GRANULE = 32,
	TAG_GRANULE = 16,
};

/* The DWARF numbers of the registers that take the first integer arguments. */
struct convention {
	uint16_t machine;
	uint8_t count;
	uint8_t registers[D2C_TRACKED_PARAMETERS];
};

static const struct convention *convention_of(uint16_t machine)
{
	static const struct convention conventions[] = {
		{ EM_X86_64, 6, { 5, 4, 1, 2, 8, 9 } },
		{ EM_AARCH64, 8, { 0, 1, 2, 3, 4, 5, 6, 7 } },
		{ EM_ARM, 4, { 0, 1, 2, 3 } },
		{ EM_BPF, 5, { 1, 2, 3, 4, 5 } },
		{ EM_LOONGARCH, 8, { 4, 5, 6, 7, 8, 9, 10, 11 } },
		{ EM_MIPS, 4, { 4, 5, 6, 7 } },
		{ EM_PPC, 8, { 3, 4, 5, 6, 7, 8, 9, 10 } },
		{ EM_PPC64, 8, { 3, 4, 5, 6, 7, 8, 9, 10 } },
		{ EM_RISCV, 8, { 10, 11, 12, 13, 14, 15, 16, 17 } },
		{ EM_S390, 5, { 2, 3, 4, 5, 6 } },
	};

	for (size_t i = 0; i < D2C_COUNT_OF(conventions); i++)
		if (conventions[i].machine == machine)
			return &conventions[i];
	return NULL;
}

static const struct d2c_type *unaliased(const struct d2c_graph *graph, d2c_id id)
{
	return d2c_graph_type(graph, d2c_graph_unalias(graph, id));
}

static bool takes_one_register(const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type = unaliased(graph, id);

	if (type->kind == D2C_INT || type->kind == D2C_ENUM)
		return type->size <= graph->pointer_size;
	return type->kind == D2C_POINTER;
}

enum arrival {
	AS_EXPECTED,
	UNCERTAIN, /* some parameter that a register should bring is not said to be in one */
	ELSEWHERE,
};

/*
 * Follows the parameters only as far as each takes one integer register: past a float or a
 * struct, the ABIs part ways.
 */
static enum arrival check_registers(const struct d2c_symbols *symbols,
				    const struct d2c_definition *function)
{
	const struct d2c_graph *graph = symbols->graph;
	const struct d2c_type *prototype = d2c_graph_type(graph, function->type);
	const struct d2c_item *parameters = d2c_graph_items(graph, function->type);
	const struct convention *convention = convention_of(symbols->object->machine);
	enum arrival arrival = AS_EXPECTED;

	if (!convention)
		return prototype->item_count ? UNCERTAIN : AS_EXPECTED;
	for (uint32_t i = 0; i < D2C_MIN(prototype->item_count, convention->count); i++) {
		if (function->registers[i] == convention->registers[i] || !parameters[i].type)
			continue;
		if (function->registers[i] == D2C_NO_REGISTER) {
			arrival = UNCERTAIN;
			continue;
		}
		for (uint32_t earlier = 0; earlier <= i; earlier++)
			if (!takes_one_register(graph, parameters[earlier].type))
				return arrival;
		/* A large result takes the first register for its address. */
		return !prototype->ref || takes_one_register(graph, prototype->ref) ? ELSEWHERE
										    : arrival;
	}
	return arrival;
}

/* For code that the compiler was free to call in its own way. */
static const char *check_optimised_call(const struct d2c_symbols *symbols,
					const struct d2c_definition *function,
					enum d2c_symbol_rules rules)
{
	if ((function->flags & (D2C_DEAD_PARAMETER | D2C_REORDERED_PARAMETERS)) ||
	    check_registers(symbols, function) != AS_EXPECTED)
		return "functions left out because the compiler changed their parameters";
	/* Then what it dropped was most likely a result that no caller uses. DWARF does not say. */
	if (rules == D2C_RULES_EXACT && d2c_graph_type(symbols->graph, function->type)->ref)
		return "functions left out because the compiler may have dropped their result";
	return NULL;
}

static bool is_scalar(const struct d2c_graph *graph, d2c_id id)
{
	return !id || takes_one_register(graph, id) || unaliased(graph, id)->kind == D2C_FLOAT;
}

/* Whether C, calling by the prototype, would pass what the code expects. */
static bool is_called_as_declared(const struct d2c_graph *graph,
				  const struct d2c_definition *function)
{
	const struct d2c_type *prototype = d2c_graph_type(graph, function->type);
	const struct d2c_item *parameters = d2c_graph_items(graph, function->type);
	bool is_rust = function->flags & D2C_RUST_CALL;

	if (function->flags & D2C_FOREIGN_CALL)
		return false;
	for (uint32_t i = 0; i < prototype->item_count; i++) {
		const struct d2c_type *type = unaliased(graph, parameters[i].type);

		/* Without a prototype a float arrives as a double; integers read the same. */
		if (is_rust ? !is_scalar(graph, parameters[i].type)
			    : type->kind == D2C_FLOAT && type->size < 8)
			return false;
	}
	return !is_rust || is_scalar(graph, prototype->ref);
}

/* The alignment that a type has if nothing is packed. `steps` bounds the search. */
static uint64_t natural_alignment(const struct d2c_graph *graph, d2c_id id, unsigned *steps)
{
	const struct d2c_type *type = unaliased(graph, id);
	const struct d2c_item *members = d2c_graph_items(graph, d2c_graph_unalias(graph, id));
	uint64_t alignment = 1, size = d2c_graph_size_of(graph, id);

	if (!*steps)
		return 1;
	--*steps;
	if (type->kind == D2C_ARRAY)
		return natural_alignment(graph, type->ref, steps);
	if (!d2c_is_aggregate(type->kind)) {
		size /= type->kind == D2C_FLOAT && type->detail == D2C_FLOAT_COMPLEX ? 2 : 1;
		return D2C_MAX(D2C_MIN(size, graph->pointer_size), 1);
	}
	for (uint32_t i = 0; i < type->item_count && *steps; i++) {
		uint64_t own = natural_alignment(graph, members[i].type, steps);

		alignment = D2C_MAX(alignment, own);
	}
	return alignment;
}

/* DWARF does not say so either, but the layout may show it. */
static bool is_packed_struct(const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type = unaliased(graph, id);
	const struct d2c_item *members = d2c_graph_items(graph, d2c_graph_unalias(graph, id));
	unsigned steps = MAX_MEMBERS_SEARCHED;

	for (uint32_t i = 0; type->kind == D2C_STRUCT && i < type->item_count && steps; i++) {
		uint64_t alignment = natural_alignment(graph, members[i].type, &steps);

		if (type->size % alignment || (!d2c_member_width(&members[i]) &&
					       d2c_member_offset(&members[i]) % (8 * alignment)))
			return true;
	}
	return false;
}

/* BTF states no alignment, so a BPF trampoline could not tell where such an argument lies. */
static bool has_packed_struct_on_stack(const struct d2c_symbols *symbols, d2c_id prototype)
{
	const struct convention *convention = convention_of(symbols->object->machine);
	const struct d2c_item *parameters = d2c_graph_items(symbols->graph, prototype);
	uint32_t count = d2c_graph_type(symbols->graph, prototype)->item_count;

	for (uint32_t i = convention ? convention->count : 0; i < count; i++)
		if (is_packed_struct(symbols->graph, parameters[i].type))
			return true;
	return false;
}

const char *d2c_check_prototype(const struct d2c_symbols *symbols,
				const struct d2c_definition *function,
				const struct d2c_symbol_entry *entry, enum d2c_symbol_rules rules)
{
	if (entry && entry->is_disputed)
		return "functions left out because their definitions disagree";
	if ((function->flags & D2C_UNTYPED) ||
	    ((function->flags & D2C_ASSEMBLY) && rules == D2C_RULES_EXACT))
		return "functions left out because their DWARF states no prototype";
	if ((function->flags & (D2C_FOREIGN_CALL | D2C_RUST_CALL | D2C_OLD_STYLE)) &&
	    !is_called_as_declared(symbols->graph, function))
		return "functions left out because their arguments are not passed as declared";
	if (rules == D2C_RULES_KERNEL && has_packed_struct_on_stack(symbols, function->type))
		return "functions left out because they take a packed struct on the stack";
	if ((function->flags & D2C_NO_CALL) || (entry && entry->role == D2C_ROLE_CLONE))
		return check_optimised_call(symbols, function, rules);
	/*
	 * Other units may call an external function, so it keeps to the ABI. The registers of a
	 * definition that matched by name alone are those of other code.
	 */
	if ((function->flags & D2C_EXTERNAL) || (entry && entry->evidence == D2C_BY_NAME))
		return NULL;
	if (check_registers(symbols, function) == ELSEWHERE)
		return "functions left out because a parameter arrives in an unexpected register";
	return NULL;
}

/* Whether an initialiser can make a variable larger than its type. `steps` bounds the search. */
static bool has_flexible_end(const struct d2c_graph *graph, d2c_id id, unsigned *steps)
{
	const struct d2c_type *type = unaliased(graph, id);
	const struct d2c_item *members = d2c_graph_items(graph, d2c_graph_unalias(graph, id));

	if (type->kind == D2C_ARRAY)
		return !type->size;
	for (uint32_t i = type->item_count; d2c_is_aggregate(type->kind) && i-- > 0 && *steps;) {
		--*steps;
		if (has_flexible_end(graph, members[i].type, steps))
			return true;
		if (type->kind == D2C_STRUCT)
			break;
	}
	return false;
}

/* clang's sanitizers count what they put behind a variable into the size of its symbol. */
static bool is_padded(const struct d2c_symbols *symbols, const struct d2c_symbol *symbol,
		      uint64_t type_size)
{
	const struct d2c_object *object = symbols->object;
	bool may_be_tagged = object->machine == EM_AARCH64 ||
			     (symbol->section && symbol->value >> 56 != symbol->address >> 56);

	if (symbols->has_red_zones && symbol->size % RED_ZONE_GRANULE == 0)
		return true;
	return may_be_tagged && symbol->size % TAG_GRANULE == 0 &&
	       symbol->size - type_size < TAG_GRANULE;
}

const char *d2c_check_variable(const struct d2c_symbols *symbols,
			       const struct d2c_definition *variable,
			       const struct d2c_symbol_entry *entry,
			       const struct d2c_symbol *symbol, uint64_t type_size)
{
	bool is_smaller = symbol->size && symbol->size < type_size;
	unsigned steps = MAX_MEMBERS_SEARCHED;

	if (entry->is_disputed)
		return "variables left out because their definitions disagree";
	/* clang splits a static struct into its members, and keeps a flag in one byte. */
	if (variable->flags & D2C_COMPUTED || (is_smaller && !(variable->flags & D2C_EXTERNAL)))
		return "variables left out because the compiler shrank them";
	/* A weak variable's DWARF has the address of whichever definition wins. */
	if (is_smaller)
		return "variables left out because their symbol is smaller than their type";
	if (!type_size || symbol->size <= type_size)
		return NULL;
	/* clang describes a whole vtable as one pointer. */
	if (variable->flags & D2C_ARTIFICIAL ||
	    !(has_flexible_end(symbols->graph, variable->type, &steps) ||
	      is_padded(symbols, symbol, type_size)))
		return "variables left out because their symbol is larger than their type";
	return NULL;
}

static d2c_id unqualified(const struct d2c_graph *graph, d2c_id id)
{
	while (d2c_is_qualifier(d2c_graph_type(graph, id)->kind))
		id = d2c_graph_type(graph, id)->ref;
	return id;
}

/* Units may see one struct differently, as opaque or not, so named types go by their names. */
static bool spelled_alike(const struct d2c_graph *graph, d2c_id a, d2c_id b)
{
	while (a != b) {
		const struct d2c_type *left = d2c_graph_type(graph, a);
		const struct d2c_type *right = d2c_graph_type(graph, b);

		if (left->kind != right->kind || left->name != right->name ||
		    left->size != right->size)
			return false;
		if (left->name && left->kind != D2C_TYPE_TAG)
			return d2c_graph_size_of(graph, a) == d2c_graph_size_of(graph, b);
		if (left->kind == D2C_PROTO || d2c_is_declarable(left->kind))
			return false;
		a = left->ref;
		b = right->ref;
	}
	return true;
}

bool d2c_types_agree(const struct d2c_graph *graph, d2c_id a, d2c_id b)
{
	const struct d2c_type *a_type = d2c_graph_type(graph, a);
	const struct d2c_type *b_type = d2c_graph_type(graph, b);
	const struct d2c_item *a_items = d2c_graph_items(graph, a);
	const struct d2c_item *b_items = d2c_graph_items(graph, b);

	if (a_type->kind != D2C_PROTO || b_type->kind != D2C_PROTO)
		return spelled_alike(graph, unqualified(graph, a), unqualified(graph, b));
	if (a_type->item_count != b_type->item_count ||
	    !spelled_alike(graph, a_type->ref, b_type->ref))
		return false;
	for (uint32_t i = 0; i < a_type->item_count; i++)
		if (!spelled_alike(graph, unqualified(graph, a_items[i].type),
				   unqualified(graph, b_items[i].type)))
			return false;
	return true;
}
