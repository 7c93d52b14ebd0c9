#include "btf/identifiers.h"

#include "support/bytes.h"
#include "support/hash.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	ESCAPE_LENGTH = 3,
	DIGEST_LENGTH = 17,
};

#define IS_ALLOWED(c) \
	(((c) | 0x20) - 'a' + 0U < 26 || (c) - '0' + 0U < 10 || (c) == '_' || (c) == '.')
#define HEX_DIGIT(n) ((n) < 10 ? '0' + (n) : 'A' - 10 + (n))
#define SPELLING(c)                                                                       \
	{ { IS_ALLOWED(c) ? (c) & 0x7f : '_', HEX_DIGIT((c) / 16), HEX_DIGIT((c) % 16) }, \
	  IS_ALLOWED(c) || (c) == ':' || (c) == ' ' ? 1 : ESCAPE_LENGTH }
#define SPELLINGS_4(c) SPELLING(c), SPELLING((c) + 1), SPELLING((c) + 2), SPELLING((c) + 3)
#define SPELLINGS_16(c) \
	SPELLINGS_4(c), SPELLINGS_4((c) + 4), SPELLINGS_4((c) + 8), SPELLINGS_4((c) + 12)
#define SPELLINGS_64(c) \
	SPELLINGS_16(c), SPELLINGS_16((c) + 16), SPELLINGS_16((c) + 32), SPELLINGS_16((c) + 48)

/* How each byte is written. C++ has megabytes of names, which would mislead any branch. */
static const struct spelling {
	char text[ESCAPE_LENGTH];
	uint8_t length;
} spellings[256] = { SPELLINGS_64(0), SPELLINGS_64(64), SPELLINGS_64(128), SPELLINGS_64(192) };

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Tests the eight bytes at `first` and the eight at `second` in one step. */
static bool are_allowed(const char *first, const char *second)
{
	typedef uint8_t bytes __attribute__((vector_size(16)));
	typedef uint64_t halves __attribute__((vector_size(16)));
	bytes text = (bytes)(halves){ d2c_load64((const uint8_t *)first, D2C_HOST_BIG_ENDIAN),
				      d2c_load64((const uint8_t *)second, D2C_HOST_BIG_ENDIAN) };
	halves good = (halves)(((text | 0x20) - 'a' < 26) | (text - '0' < 10) | (text == '_') |
			       (text == '.'));

	return (good[0] & good[1]) == UINT64_MAX;
}

bool d2c_btf_is_identifier(const char *text, size_t length)
{
	bool ok = true;

	if (!length || length > D2C_BTF_MAX_NAME_LENGTH || is_digit(text[0]))
		return false;
	if (length < 8) {
		for (size_t i = 0; i < length; i++)
			ok &= spellings[(uint8_t)text[i]].text[0] == text[i];
		return ok;
	}
	/* From both ends towards the middle, where the reads may overlap. */
	for (size_t i = 0; 2 * i < length; i += 8)
		ok &= are_allowed(text + i, text + length - 8 - i);
	return ok;
}

bool d2c_btf_is_section_name(const char *text, size_t length)
{
	if (!length || length > D2C_BTF_MAX_NAME_LENGTH)
		return false;
	for (size_t i = 0; i < length; i++)
		if (text[i] < ' ' || text[i] > '~')
			return false;
	return true;
}

size_t d2c_btf_spell_identifier(const char *text, size_t length,
				char identifier[D2C_BTF_IDENTIFIER_ROOM])
{
	size_t used = 0, i = 0;

	if (length && is_digit(text[0]))
		used = (size_t)snprintf(identifier, D2C_BTF_IDENTIFIER_ROOM, "_%02X", text[i++]);
	for (; i < length && used <= D2C_BTF_MAX_NAME_LENGTH; i++) {
		const struct spelling *spelling = &spellings[(uint8_t)text[i]];

		memcpy(identifier + used, spelling, sizeof(*spelling));
		used += spelling->length;
	}
	if (used > D2C_BTF_MAX_NAME_LENGTH) {
		used = D2C_BTF_MAX_NAME_LENGTH;
		snprintf(identifier + used - DIGEST_LENGTH, DIGEST_LENGTH + 1, "_%016" PRIx64,
			 (uint64_t)XXH3_64bits(text, length));
	}
	return used;
}

d2c_name d2c_btf_add_identifier(struct d2c_names *names, const char *text, size_t length)
{
	char identifier[D2C_BTF_IDENTIFIER_ROOM];

	return d2c_names_add_bytes(names, identifier,
				   d2c_btf_spell_identifier(text, length, identifier));
}
