#include "support/peek.h"

#include <stdlib.h>
#include <string.h>

bool d2c_grow_peeked(void *pointer, size_t count, size_t *capacity, size_t wanted,
		     size_t element_size, d2c_outgrown_list *outgrown)
{
	size_t grown = D2C_MAX(wanted, *capacity * 2 + 16);
	void *old, *elements;

	if (!outgrown)
		return d2c_array_grow(pointer, capacity, wanted, element_size);
	memcpy((void *)&old, pointer, sizeof(old));
	elements = reallocarray(NULL, grown, element_size);
	if (!elements || !D2C_PUSH(outgrown, old)) {
		free(elements);
		return false;
	}
	if (count)
		memcpy(elements, old, count * element_size);
	D2C_PUBLISH(*(void **)pointer, elements);
	*capacity = grown;
	return true;
}

void d2c_outgrown_free(d2c_outgrown_list *outgrown)
{
	while (outgrown->count)
		free(outgrown->at[--outgrown->count]);
	free((void *)outgrown->at);
	*outgrown = (d2c_outgrown_list){ 0 };
}
