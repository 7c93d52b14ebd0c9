/*
 * A compressed section of location lists, of which only the part in use is in memory.
 *
 * - It is inflated a little further than it has been read, and released from its start on.
 * - That serves lists of modest length, in the order of their units. A reader that it fails
 *   calls d2c_window_miss(), and the scan is then void.
 * - Threads may reach, release and miss at once.
 */
#pragma once

#include "object/object.h"

struct d2c_window;

/* NULL if the section is to be loaded whole, for whatever reason. */
struct d2c_window *d2c_window_open(const struct d2c_object *object,
				   const struct d2c_section *section);
/* Accepts NULL. */
void d2c_window_close(struct d2c_window *window);

/* The section from its start to some way past the offset. What was released may read as zeros. */
struct d2c_bytes d2c_window_reach(struct d2c_window *window, uint64_t offset);
void d2c_window_release(struct d2c_window *window, uint64_t start, uint64_t end);
void d2c_window_miss(struct d2c_window *window);
bool d2c_window_is_missed(const struct d2c_window *window);
/* Inflates the rest, for the checksum. Damage counts as a miss. */
void d2c_window_finish(struct d2c_window *window);
