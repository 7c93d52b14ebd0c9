/* Growable arrays of any element type. A zeroed array is empty; free(array.at) releases it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define D2C_COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))
#define D2C_MIN(a, b) ((a) < (b) ? (a) : (b))
#define D2C_MAX(a, b) ((a) > (b) ? (a) : (b))

#define D2C_ARRAY(element)              \
	struct {                        \
		element *at;            \
		size_t count, capacity; \
	}

/* Makes room for `wanted` elements in all. False, with the array unchanged, without memory. */
#define D2C_RESERVE(array, wanted)        \
	((wanted) <= (array)->capacity || \
	 d2c_array_grow((void *)&(array)->at, &(array)->capacity, wanted, sizeof(*(array)->at)))

/* Appends a value. False, with the array unchanged, without memory. */
#define D2C_PUSH(array, ...)                       \
	(D2C_RESERVE(array, (array)->count + 1) && \
	 ((array)->at[(array)->count] = (__VA_ARGS__), (array)->count++, true))

/* Grows the array to at least `wanted` elements, the new ones zeroed. */
#define D2C_EXTEND(array, wanted)                                                            \
	((wanted) <= (array)->count ||                                                       \
	 d2c_array_extend((void *)&(array)->at, &(array)->count, &(array)->capacity, wanted, \
			  sizeof(*(array)->at)))

/* `pointer` is the address of the array's element pointer. */
bool d2c_array_grow(void *pointer, size_t *capacity, size_t wanted, size_t element_size);
bool d2c_array_extend(void *pointer, size_t *count, size_t *capacity, size_t wanted,
		      size_t element_size);
