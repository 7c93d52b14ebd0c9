/* One line on standard error, a terminal, that shows how far a long job has come. */
#pragma once

#include <stddef.h>

/* A zeroed one is not on the screen. */
struct d2c_progress_line {
	double shown_at;
};

/* Draws the line anew, unless it has just been drawn. `share` runs from 0 to 1. */
void d2c_draw_progress(struct d2c_progress_line *line, double share, size_t done, size_t count,
		       const char *subject);
void d2c_erase_progress(struct d2c_progress_line *line);
