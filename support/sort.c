#include "support/sort.h"

#include <stdlib.h>
#include <string.h>

static void sort_by_byte(const struct d2c_keyed *from, struct d2c_keyed *to, size_t count,
			 unsigned shift)
{
	size_t next[257] = { 0 };

	for (size_t i = 0; i < count; i++)
		next[(from[i].key >> shift & 0xff) + 1]++;
	for (size_t byte = 1; byte < 256; byte++)
		next[byte] += next[byte - 1];
	for (size_t i = 0; i < count; i++)
		to[next[from[i].key >> shift & 0xff]++] = from[i];
}

bool d2c_sort_keyed(struct d2c_keyed *list, size_t count)
{
	struct d2c_keyed *sorted = list, *spare;
	uint64_t varying = 0;
	bool is_in_order = true;

	for (size_t i = 1; i < count; i++) {
		varying |= list[i].key ^ list[0].key;
		is_in_order &= list[i - 1].key <= list[i].key;
	}
	if (is_in_order)
		return true;
	spare = calloc(count, sizeof(*spare));
	if (!spare)
		return false;
	for (unsigned shift = 0; shift < 64; shift += 8) {
		struct d2c_keyed *other = sorted == list ? spare : list;

		if (!(varying >> shift & 0xff))
			continue;
		sort_by_byte(sorted, other, count, shift);
		sorted = other;
	}
	if (sorted != list)
		memcpy(list, sorted, count * sizeof(*list));
	free(spare);
	return true;
}

size_t d2c_first_keyed_from(const struct d2c_keyed *list, size_t count, uint64_t key)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (list[middle].key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
