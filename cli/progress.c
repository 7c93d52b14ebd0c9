#include "cli/progress.h"

#include "support/clock.h"
#include "support/texts.h"

#include <ctype.h>
#include <string.h>
#include <sys/ioctl.h>

#define SECONDS_BETWEEN_UPDATES 0.1
#define ERASE_LINE "\r\033[K"

enum {
	BAR_WIDTH = 24,
	USUAL_COLUMNS = 80,
};

static int count_columns(FILE *out)
{
	struct winsize size;

	return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
									 : USUAL_COLUMNS;
}

void d2c_show_progress(void *context, const struct d2c_progress *progress)
{
	struct d2c_progress_line *line = context;
	double now = d2c_now();

	if (progress->files_done == progress->files ||
	    (line->shown && now - line->shown_at < SECONDS_BETWEEN_UPDATES))
		return;

	double share = progress->bytes ? (double)progress->bytes_done / (double)progress->bytes : 0;
	char bar[BAR_WIDTH + 1] = "", text[256];

	memset(bar, '#', (size_t)(share * BAR_WIDTH));
	snprintf(text, sizeof(text), "[%-*s] %3.0f%%  %zu/%zu  %s", BAR_WIDTH, bar, 100 * share,
		 progress->files_done, progress->files, d2c_base_name(progress->last_path));
	for (char *at = text; *at; at++)
		if (!isprint((unsigned char)*at))
			*at = '?';
	/* A line that wrapped could not be erased. */
	fprintf(line->out, ERASE_LINE "%.*s", count_columns(line->out) - 1, text);
	line->shown = true;
	line->shown_at = now;
}

void d2c_clear_progress(struct d2c_progress_line *line)
{
	if (line->shown)
		fputs(ERASE_LINE, line->out);
	line->shown = false;
}
