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
