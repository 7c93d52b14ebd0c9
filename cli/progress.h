/* One line on a terminal that shows how far a batch has come. */
#pragma once

#include "converter/batch.h"

#include <stdio.h>

/* Set `out`, and zero the rest. */
struct d2c_progress_line {
	FILE *out;
	bool shown;
	double shown_at;
};

/* Its context is a d2c_progress_line. */
d2c_progress_handler d2c_show_progress;
void d2c_clear_progress(struct d2c_progress_line *line);
