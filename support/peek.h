/*
 * Arrays and tables that one thread at a time adds to, under a lock, while others peek without it.
 *
 * - A writer fills a record, then publishes the id that leads to it. Who peeks that id sees both.
 * - Growing copies, and leaves the old block readable. A reader of that one only misses the news.
 */
#pragma once

#include "support/array.h"

#define D2C_PEEK(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define D2C_PUBLISH(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

/* Blocks that were replaced while threads could be reading them. NULL stands for no readers. */
typedef D2C_ARRAY(void *) d2c_outgrown_list;

/* As D2C_RESERVE, for an array whose `at` is peeked. */
#define D2C_RESERVE_PEEKED(array, wanted, outgrown)                                        \
	((wanted) <= (array)->capacity ||                                                  \
	 d2c_grow_peeked((void *)&(array)->at, (array)->count, &(array)->capacity, wanted, \
			 sizeof(*(array)->at), outgrown))

bool d2c_grow_peeked(void *pointer, size_t count, size_t *capacity, size_t wanted,
		     size_t element_size, d2c_outgrown_list *outgrown);
/* Once no thread peeks any more. */
void d2c_outgrown_free(d2c_outgrown_list *outgrown);
