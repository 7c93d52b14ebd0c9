/* Sorting by a number, in linear time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct d2c_keyed {
	uint64_t key;
	uint32_t value;
};

/* Ascending; equal keys keep their order. False, with the list unchanged, without memory. */
bool d2c_sort_keyed(struct d2c_keyed *list, size_t count);
/* In a sorted list, the position of the first key that is not below this one; else `count`. */
size_t d2c_first_keyed_from(const struct d2c_keyed *list, size_t count, uint64_t key);
