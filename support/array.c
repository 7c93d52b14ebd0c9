#include "support/array.h"

#include <stdlib.h>
#include <string.h>

bool d2c_array_grow(void *pointer, size_t *capacity, size_t wanted, size_t element_size)
{
	size_t grown = D2C_MAX(wanted, *capacity * 2 + 16);
	void *elements;

	memcpy((void *)&elements, pointer, sizeof(elements));
	elements = reallocarray(elements, grown, element_size);
	if (!elements)
		return false;
	memcpy(pointer, (void *)&elements, sizeof(elements));
	*capacity = grown;
	return true;
}

bool d2c_array_extend(void *pointer, size_t *count, size_t *capacity, size_t wanted,
		      size_t element_size)
{
	char *elements;

	if (wanted > *capacity && !d2c_array_grow(pointer, capacity, wanted, element_size))
		return false;
	memcpy((void *)&elements, pointer, sizeof(elements));
	memset(elements + *count * element_size, 0, (wanted - *count) * element_size);
	*count = wanted;
	return true;
}
