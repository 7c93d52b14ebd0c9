#include "dwarf/unit/window.h"

#include "object/compression.h"
#include "support/array.h"
#include "support/threads.h"
#include "support/threshold.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
	/* Far more than is read of any list. */
	REACH = D2C_THRESHOLD(128 * 1024, 32),
	LEAST_WINDOWED = 16 * REACH,
};

struct d2c_window {
	uint8_t *bytes;
	size_t size;
	atomic_size_t inflated;
	atomic_bool is_missed;
	pthread_mutex_t inflating;
	struct d2c_stream *stream;
};

struct d2c_window *d2c_window_open(const struct d2c_object *object,
				   const struct d2c_section *section)
{
	struct d2c_compressed compressed;
	struct d2c_window *window;

	if (!section || !d2c_section_has_stream(object, section, &compressed) ||
	    compressed.size < LEAST_WINDOWED || compressed.size > SIZE_MAX / 2)
		return NULL;
	window = malloc(sizeof(*window));
	if (!window)
		return NULL;
	*window = (struct d2c_window){ d2c_os_map_zeros(compressed.size, 1), compressed.size,
				       .inflating = PTHREAD_MUTEX_INITIALIZER,
				       .stream = d2c_stream_open(&compressed) };
	if (window->bytes && window->stream)
		return window;
	d2c_window_close(window);
	return NULL;
}

void d2c_window_close(struct d2c_window *window)
{
	if (!window)
		return;
	if (window->bytes)
		d2c_os_unmap(window->bytes, window->size);
	d2c_stream_close(window->stream);
	pthread_mutex_destroy(&window->inflating);
	free(window);
}

static size_t past(const struct d2c_window *window, uint64_t offset, size_t distance)
{
	return D2C_MIN(D2C_MIN(offset, window->size) + distance, window->size);
}

/* The caller holds the lock. */
static void inflate_up_to(struct d2c_window *window, size_t end)
{
	size_t start = window->inflated;
	struct d2c_error ignored;

	if (end <= start || window->is_missed)
		return;
	if (d2c_stream_read(window->stream, window->bytes + start, end - start, &ignored))
		window->inflated = end;
	else
		window->is_missed = true;
}

struct d2c_bytes d2c_window_reach(struct d2c_window *window, uint64_t offset)
{
	if (window->inflated < past(window, offset, REACH)) {
		pthread_mutex_lock(&window->inflating);
		if (window->inflated < past(window, offset, REACH))
			inflate_up_to(window, past(window, offset, 3 * (size_t)REACH));
		pthread_mutex_unlock(&window->inflating);
	}
	return (struct d2c_bytes){ window->bytes, window->inflated };
}

void d2c_window_release(struct d2c_window *window, uint64_t start, uint64_t end)
{
	end = D2C_MIN(end, window->inflated);
	if (start < end)
		d2c_os_release_pages(window->bytes + start, end - start);
}

void d2c_window_miss(struct d2c_window *window)
{
	window->is_missed = true;
}

bool d2c_window_is_missed(const struct d2c_window *window)
{
	return window->is_missed;
}

void d2c_window_finish(struct d2c_window *window)
{
	for (size_t start; (start = window->inflated) < window->size && !window->is_missed;)
		d2c_window_release(window, start, d2c_window_reach(window, start).size);
}
