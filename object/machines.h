/* The relocations that compilers put in debug sections, machine by machine. */
#pragma once

#include "object/object.h"

/* What becomes of the place, given V, the symbol's address plus the addend. */
enum d2c_relocation_action {
	D2C_RELOCATE_NOTHING,
	D2C_RELOCATE_SET,
	D2C_RELOCATE_SET_SHORT,	   /* an address that has to fit in 16 bits */
	D2C_RELOCATE_SET_RELATIVE, /* V less the place's offset */
	D2C_RELOCATE_SET_TLS,	   /* V less the machine's `tls_bias` */
	D2C_RELOCATE_ADD,
	D2C_RELOCATE_SUBTRACT,
	/* The next record's V is less by the symbol's address, or for a ULEB128 number by V. */
	D2C_RELOCATE_HOLD,
};

/* The `bits` of a place that holds a ULEB128 number, which keeps its length. */
enum {
	D2C_ULEB128_BITS = 0xff
};

struct d2c_relocation_rule {
	uint16_t type;
	uint8_t action;
	uint8_t bits; /* 6 stands for the low bits of one byte */
};

struct d2c_machine {
	uint16_t number;
	uint16_t tls_bias;
	const char *name;
	/* If the second has 64 bits, it sets them, and the first sets 32. */
	const struct d2c_relocation_rule *rules;
	size_t rule_count;
};

/* NULL for a machine or a type that is not known. */
const struct d2c_machine *d2c_machine(const struct d2c_object *object);
const struct d2c_relocation_rule *d2c_relocation_rule(const struct d2c_machine *machine,
						      uint32_t type);
