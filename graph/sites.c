#include "graph/sites.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	WORD_TEXT_SIZE = 16,
};

static const char *register_name(const struct d2c_item *word, char text[WORD_TEXT_SIZE])
{
	if (word->value == D2C_FRAME_BASE)
		return "fbreg";
	snprintf(text, WORD_TEXT_SIZE, "reg%" PRIu32, (uint32_t)word->value);
	return text;
}

static void spell_raw(const struct d2c_item *words, uint32_t count, char *text)
{
	size_t used = (size_t)snprintf(text, D2C_LOCATION_TEXT_SIZE, "raw=[");

	for (uint32_t i = 0; i < count && i < D2C_LOCATION_WORDS_SHOWN; i++)
		used += (size_t)snprintf(text + used, D2C_LOCATION_TEXT_SIZE - used,
					 "%s0x%08" PRIx64, i ? ", " : "", words[i].value);
	snprintf(text + used, D2C_LOCATION_TEXT_SIZE - used, "%s]",
		 count > D2C_LOCATION_WORDS_SHOWN ? ", ..." : "");
}

/* Leaves the magnitude of a signed number of that many bytes, and says whether it was negative. */
static bool take_sign(uint64_t *value, uint64_t size)
{
	uint64_t sign, mask;

	if (!size || size > sizeof(*value))
		return false;
	sign = UINT64_C(1) << (8 * size - 1);
	mask = sign | (sign - 1);
	sign &= *value;
	*value = (sign ? -*value : *value) & mask;
	return sign;
}

/* A constant, or a register and an offset. */
static void spell_number(const struct d2c_type *location, const struct d2c_item *words, char *text)
{
	uint32_t flags = location->detail, first = flags & D2C_LOCATION_REGISTER ? 1 : 0;
	uint64_t count = location->item_count - first;
	uint64_t value = words[first].value | (count == 2 ? words[first + 1].value << 32 : 0);
	bool is_negative =
		flags & D2C_LOCATION_SIGNED &&
		take_sign(&value, flags & D2C_LOCATION_OFFSET ? 4 * count : location->size);
	bool in_memory = flags & D2C_LOCATION_MEMORY;
	char name[WORD_TEXT_SIZE];

	if (first)
		snprintf(text, D2C_LOCATION_TEXT_SIZE, "%s%s %c 0x%" PRIx64 "%s",
			 in_memory ? "*(" : "", register_name(words, name), is_negative ? '-' : '+',
			 value, in_memory ? ")" : "");
	else
		snprintf(text, D2C_LOCATION_TEXT_SIZE, "%s %s0x%" PRIx64,
			 flags & D2C_LOCATION_ADDRESS ? "address" : "const", is_negative ? "-" : "",
			 value);
}

void d2c_location_text(const struct d2c_type *location, const struct d2c_item *words,
		       char text[D2C_LOCATION_TEXT_SIZE])
{
	uint32_t flags = location->detail & ~(uint32_t)D2C_LOCATION_SIGNED;
	uint32_t count = location->item_count;
	bool is_constant = (flags & ~(uint32_t)D2C_LOCATION_ADDRESS) == D2C_LOCATION_CONSTANT;
	bool has_offset = (flags & ~(uint32_t)D2C_LOCATION_MEMORY) ==
			  (D2C_LOCATION_REGISTER | D2C_LOCATION_OFFSET);
	char names[2][WORD_TEXT_SIZE];

	if ((is_constant && (count == 1 || count == 2)) ||
	    (has_offset && (count == 2 || count == 3)))
		spell_number(location, words, text);
	else if (flags == D2C_LOCATION_REGISTER && count == 1)
		snprintf(text, D2C_LOCATION_TEXT_SIZE, "%s", register_name(words, names[0]));
	else if (flags == D2C_LOCATION_REGISTER && count == 2)
		snprintf(text, D2C_LOCATION_TEXT_SIZE, "%s, %s", register_name(words, names[0]),
			 register_name(words + 1, names[1]));
	else if (flags == (D2C_LOCATION_REGISTER | D2C_LOCATION_MEMORY) && count == 1)
		snprintf(text, D2C_LOCATION_TEXT_SIZE, "*(%s)", register_name(words, names[0]));
	else
		spell_raw(words, count, text);
}
