/* A take_ function moves the cursor only if it finds what it is named after. */
#include "dwarf/build/expressions.h"

#include "dwarf/build/values.h"
#include "dwarf/unit/codes.h"

#define INEXPRESSIBLE ((struct d2c_argument){ .form = D2C_ARGUMENT_INEXPRESSIBLE })

static bool take_operation(struct d2c_cursor *in, uint8_t operation)
{
	return d2c_cursor_left(in) && *in->at == operation && d2c_take(in, 1);
}

static bool is_finished(const struct d2c_cursor *in)
{
	return !d2c_cursor_left(in) && !in->overrun;
}

/* One of the 32 operations from `first` on, or the one that has the number as its operand. */
static bool take_numbered(struct d2c_cursor *in, uint8_t first, uint8_t extended, uint64_t *number)
{
	if (take_operation(in, extended))
		*number = d2c_take_uleb128(in);
	else if (d2c_cursor_left(in) && (uint8_t)(*in->at - first) < 32)
		*number = d2c_take8(in) - first;
	else
		return false;
	return true;
}

static bool take_register(struct d2c_cursor *in, uint8_t first, uint8_t extended, uint32_t *number)
{
	uint64_t wide;

	if (!take_numbered(in, first, extended, &wide))
		return false;
	if (wide >= D2C_CALL_FRAME)
		d2c_cursor_exhaust(in);
	*number = (uint32_t)wide;
	return true;
}

bool d2c_take_constant(struct d2c_cursor *in, uint64_t *number)
{
	if (take_operation(in, DW_OP_consts)) {
		*number = (uint64_t)d2c_take_sleb128(in);
		return true;
	}
	if (d2c_cursor_left(in) && *in->at >= DW_OP_const1u && *in->at <= DW_OP_const8s) {
		/* These come in pairs, unsigned and signed, that double in size. */
		unsigned rank = d2c_take8(in) - DW_OP_const1u, size = 1U << rank / 2;

		*number = d2c_extend(d2c_take_uint(in, size), size, rank % 2);
		return true;
	}
	return take_numbered(in, DW_OP_lit0, DW_OP_constu, number);
}

static bool take_address(const struct d2c_tree *tree, struct d2c_cursor *in, uint64_t *address)
{
	if (take_operation(in, DW_OP_addr))
		*address = d2c_take_uint(in, tree->unit->address_size);
	else if (take_operation(in, DW_OP_addrx) || take_operation(in, DW_OP_GNU_addr_index))
		*address = d2c_take_indexed_address(tree, in);
	else
		return false;
	return true;
}

static bool take_sum(struct d2c_cursor *in, struct d2c_argument *sum)
{
	if (!take_register(in, DW_OP_breg0, DW_OP_bregx, &sum->base))
		return false;
	sum->number = (uint64_t)d2c_take_sleb128(in);
	return true;
}

struct d2c_argument d2c_reduce_frame_base(struct d2c_cursor in)
{
	struct d2c_argument base = { .form = D2C_ARGUMENT_SUM, .base = D2C_CALL_FRAME };

	if ((take_operation(&in, DW_OP_call_frame_cfa) || take_sum(&in, &base) ||
	     take_register(&in, DW_OP_reg0, DW_OP_regx, &base.base)) &&
	    is_finished(&in))
		return base;
	return (struct d2c_argument){ .form = D2C_ARGUMENT_SUM, .base = D2C_FRAME_BASE };
}

/* The same, but only for a parameter of that size. */
static struct d2c_argument of_size(struct d2c_argument argument, uint64_t size)
{
	if (size < argument.smallest || size > argument.largest)
		return INEXPRESSIBLE;
	argument.smallest = argument.largest = (uint8_t)size;
	return argument;
}

struct d2c_argument d2c_reduce_bytes(struct d2c_cursor in)
{
	size_t size = d2c_cursor_left(&in);
	uint64_t number = d2c_take_uint(&in, D2C_MIN(size, sizeof(number)));

	return of_size(d2c_constant_argument(number), size);
}

/* Folds in what follows: additions, shifts of a constant, and masks that keep some low bytes. */
static void take_arithmetic(struct d2c_cursor *in, struct d2c_argument *value)
{
	for (;;) {
		struct d2c_cursor rest = *in;
		uint64_t operand = 0;
		bool has_operand = d2c_take_constant(&rest, &operand);

		if (!has_operand && take_operation(&rest, DW_OP_plus_uconst))
			value->number += d2c_take_uleb128(&rest);
		else if (has_operand && take_operation(&rest, DW_OP_plus))
			value->number += operand;
		else if (has_operand && take_operation(&rest, DW_OP_minus))
			value->number -= operand;
		else if (has_operand && operand < 64 && value->form == D2C_ARGUMENT_CONSTANT &&
			 take_operation(&rest, DW_OP_shl))
			value->number <<= operand;
		else if (has_operand && ~operand && take_operation(&rest, DW_OP_and))
			value->largest = D2C_MIN(value->largest, __builtin_ctzll(~operand) / 8);
		else
			return;
		*in = rest;
	}
}

/* What follows a sum that is not itself the argument: nothing, or a load. */
static struct d2c_argument read_memory(struct d2c_cursor *in, struct d2c_argument sum,
				       uint8_t word_size)
{
	uint8_t loaded = word_size;

	if (sum.form != D2C_ARGUMENT_SUM || sum.largest != word_size)
		return INEXPRESSIBLE;
	sum.form = D2C_ARGUMENT_MEMORY;
	sum.largest = D2C_MAX_ARGUMENT_SIZE;
	if (take_operation(in, DW_OP_deref_size))
		loaded = d2c_take8(in);
	else if (!take_operation(in, DW_OP_deref))
		return sum;
	sum.largest = D2C_MIN(loaded, word_size);
	sum.smallest = in->big_endian ? loaded : 0;
	return take_operation(in, DW_OP_stack_value) ? sum : INEXPRESSIBLE;
}

/* Reads up to the end of one piece. */
static struct d2c_argument read_simple_location(const struct d2c_tree *tree,
						struct d2c_argument frame_base,
						struct d2c_cursor *in)
{
	uint8_t word_size = tree->unit->address_size;
	struct d2c_argument value = { .form = D2C_ARGUMENT_SUM, .largest = word_size };

	if (take_register(in, DW_OP_reg0, DW_OP_regx, &value.base)) {
		value.largest = D2C_MAX_ARGUMENT_SIZE;
		return value;
	}
	if (take_operation(in, DW_OP_implicit_value))
		return d2c_reduce_bytes(d2c_take_cursor(in, d2c_take_uleb128(in)));
	if (take_operation(in, DW_OP_fbreg)) {
		value.base = frame_base.base;
		value.number = frame_base.number + (uint64_t)d2c_take_sleb128(in);
	} else if (d2c_take_constant(in, &value.number)) {
		value = d2c_constant_argument(value.number);
	} else if (take_address(tree, in, &value.number)) {
		value.form = D2C_ARGUMENT_ADDRESS;
		value.smallest = word_size;
	} else if (!take_sum(in, &value)) {
		return INEXPRESSIBLE;
	}
	take_arithmetic(in, &value);
	return take_operation(in, DW_OP_stack_value) ? value : read_memory(in, value, word_size);
}

/* A pair does not say where it is divided, so its first register must be full. */
static bool take_pair(struct d2c_cursor *in, uint8_t word_size, struct d2c_argument *pair)
{
	struct d2c_cursor rest = *in;
	uint32_t first, second;
	uint64_t size;

	if (!take_register(&rest, DW_OP_reg0, DW_OP_regx, &first) ||
	    !take_operation(&rest, DW_OP_piece) || d2c_take_uleb128(&rest) != word_size ||
	    !take_register(&rest, DW_OP_reg0, DW_OP_regx, &second) ||
	    !take_operation(&rest, DW_OP_piece))
		return false;
	size = d2c_take_uleb128(&rest);
	*pair = (struct d2c_argument){ second, first, D2C_ARGUMENT_PAIR, .largest = 2 * word_size };
	*pair = of_size(*pair, word_size + D2C_MIN(size, UINT8_MAX));
	*in = rest;
	return true;
}

struct d2c_argument d2c_reduce_location(const struct d2c_tree *tree, struct d2c_argument frame_base,
					struct d2c_cursor in)
{
	struct d2c_argument argument;

	if (!d2c_cursor_left(&in))
		return (struct d2c_argument){ 0 };
	if (!take_pair(&in, tree->unit->address_size, &argument)) {
		argument = read_simple_location(tree, frame_base, &in);
		if (take_operation(&in, DW_OP_piece))
			argument = of_size(argument, d2c_take_uleb128(&in));
	}
	return is_finished(&in) ? argument : INEXPRESSIBLE;
}
