#include "cli/progress.h"

#include "support/clock.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define SECONDS_BETWEEN_UPDATES 0.1
#define ERASE_LINE "\r\033[K"

enum {
	BAR_WIDTH = 24,
	USUAL_COLUMNS = 80,
};

static int count_columns(void)
{
	struct winsize size;

	return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
									   : USUAL_COLUMNS;
}

void d2c_draw_progress(struct d2c_progress_line *line, double share, size_t done, size_t count,
		       const char *subject)
{
	char bar[BAR_WIDTH + 1] = "", text[256];
	double now = d2c_now();

	if (line->shown_at > 0 && now - line->shown_at < SECONDS_BETWEEN_UPDATES)
		return;
	memset(bar, '#', (size_t)(share * BAR_WIDTH));
	snprintf(text, sizeof(text), "[%-*s] %3.0f%%  %zu/%zu  %s", BAR_WIDTH, bar, 100 * share,
		 done, count, subject);
	for (char *at = text; *at; at++)
		if (!isprint((unsigned char)*at))
			*at = '?';
	/* A line that wrapped could not be erased. */
	fprintf(stderr, ERASE_LINE "%.*s", count_columns() - 1, text);
	line->shown_at = now;
}

void d2c_erase_progress(struct d2c_progress_line *line)
{
	if (line->shown_at > 0)
		fputs(ERASE_LINE, stderr);
	line->shown_at = 0;
}
