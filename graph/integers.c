#include "graph/integers.h"

#include "support/array.h"

#include <string.h>

const char *d2c_integer_name(uint64_t size, bool is_signed)
{
	static const char *const by_size[17][2] = {
		[1] = { "unsigned char", "signed char" },
		[2] = { "unsigned short", "short" },
		[4] = { "unsigned int", "int" },
		[8] = { "unsigned long long", "long long" },
		[16] = { "unsigned __int128", "__int128" },
	};

	return size < D2C_COUNT_OF(by_size) ? by_size[size][is_signed] : NULL;
}

enum keyword {
	WORD_SIGNED = 1 << 0,
	WORD_UNSIGNED = 1 << 1,
	WORD_INT = 1 << 2,
	WORD_CHAR = 1 << 3,
	WORD_SHORT = 1 << 4,
	WORD_INT128 = 1 << 5,
	WORD_LONG = 1 << 6,
	WORD_LONG_AGAIN = 1 << 7,
};

/* The set of keywords that make up the name; 0 if it has any other word. */
static unsigned keywords_of(const char *name)
{
	/* In the order of their bits. */
	static const char *const words[] = { "signed", "unsigned", "int",  "char",
					     "short",  "__int128", "long", "long" };
	unsigned found = 0;

	while (*name) {
		size_t length = strcspn(name, " ");
		unsigned i = 0;

		while (i < D2C_COUNT_OF(words) && (found & 1U << i || strlen(words[i]) != length ||
						   memcmp(words[i], name, length) != 0))
			i++;
		if (i == D2C_COUNT_OF(words))
			return 0;
		found |= 1U << i;
		name += length + (name[length] == ' ');
	}
	return found;
}

struct usual_integer {
	const char *name, *unsigned_name;
	unsigned keywords; /* other than "signed", "unsigned" and "int" */
	unsigned size;	   /* 0: that of a pointer, and at least 4 */
};

static const struct usual_integer *find_usual_integer(unsigned keywords)
{
	static const struct usual_integer integers[] = {
		{ "char", "unsigned char", WORD_CHAR, 1 },
		{ "short", "unsigned short", WORD_SHORT, 2 },
		{ "int", "unsigned int", 0, 4 },
		{ "long", "unsigned long", WORD_LONG, 0 },
		{ "long long", "unsigned long long", WORD_LONG | WORD_LONG_AGAIN, 8 },
		{ "__int128", "unsigned __int128", WORD_INT128, 16 },
	};

	for (size_t i = 0; keywords && i < D2C_COUNT_OF(integers); i++)
		if (integers[i].keywords == (keywords & ~(WORD_SIGNED | WORD_UNSIGNED | WORD_INT)))
			return &integers[i];
	return NULL;
}

const char *d2c_usual_integer_name(const char *name)
{
	unsigned keywords = keywords_of(name);
	const struct usual_integer *usual = find_usual_integer(keywords);

	if (!usual)
		return NULL;
	return keywords & WORD_UNSIGNED ? usual->unsigned_name : usual->name;
}

unsigned d2c_usual_integer_size(const char *name, unsigned pointer_size)
{
	const struct usual_integer *usual = find_usual_integer(keywords_of(name));

	if (!usual)
		return 0;
	if (!usual->keywords)
		return D2C_MIN(usual->size, pointer_size);
	return usual->size ? usual->size : D2C_MAX(pointer_size, 4);
}

unsigned d2c_pointer_size_beside(const char *name, uint64_t size, unsigned so_far)
{
	const struct usual_integer *usual = find_usual_integer(keywords_of(name));

	if (usual && !usual->keywords && size == 2 && so_far != 8)
		return 2;
	if (usual && usual->keywords == WORD_LONG && (size == 4 || size == 8) && !so_far)
		return (unsigned)size;
	return so_far;
}
