/* What a format could not say, so that nothing is lost in silence. A zeroed list is empty. */
#pragma once

#include "support/arena.h"
#include "support/array.h"
#include "support/error.h"

struct d2c_loss {
	/* A string constant that reads well after a count: "enumerators cut to 32 bits". */
	const char *reason;
	/* What it happened to: "enum wide: WIDE_ALL". NULL if it was only counted. */
	const char *subject;
};

struct d2c_losses {
	D2C_ARRAY(struct d2c_loss) list;
	struct d2c_arena subjects;
	bool only_counts; /* set by the owner, to spare the subjects' time and memory */
	bool failed;	  /* a loss could not be recorded, for want of memory */
};

/* `losses` may be NULL, for a caller that does not ask. */
void d2c_losses_add(struct d2c_losses *losses, const char *reason, const char *subject_format, ...)
	D2C_PRINTF(3);
/* Each subject gets `origin`, unless NULL, in front. False if either list has failed. */
bool d2c_losses_append(struct d2c_losses *losses, const struct d2c_losses *more,
		       const char *origin);
void d2c_losses_free(struct d2c_losses *losses);
