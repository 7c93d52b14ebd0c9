#include "graph/losses.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void d2c_losses_add(struct d2c_losses *losses, const char *reason, const char *subject_format, ...)
{
	struct d2c_loss loss = { .reason = reason };
	va_list arguments;
	char subject[256];

	if (!losses)
		return;
	if (losses->only_counts) {
		losses->failed |= !D2C_PUSH(&losses->list, loss);
		return;
	}
	va_start(arguments, subject_format);
	vsnprintf(subject, sizeof(subject), subject_format, arguments);
	va_end(arguments);
	loss.subject = d2c_arena_copy_text(&losses->subjects, subject, strlen(subject));
	if (!loss.subject || !D2C_PUSH(&losses->list, loss))
		losses->failed = true;
}

bool d2c_losses_append(struct d2c_losses *losses, const struct d2c_losses *more, const char *origin)
{
	for (size_t i = 0; i < more->list.count; i++) {
		struct d2c_loss loss = more->list.at[i];

		if (loss.subject)
			d2c_losses_add(losses, loss.reason, "%s%s%s", origin ? origin : "",
				       origin ? ": " : "", loss.subject);
		else
			losses->failed |= !D2C_PUSH(&losses->list, loss);
	}
	return !losses->failed && !more->failed;
}

void d2c_losses_free(struct d2c_losses *losses)
{
	free(losses->list.at);
	d2c_arena_free(&losses->subjects);
	*losses = (struct d2c_losses){ 0 };
}
