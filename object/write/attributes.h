/* Keeping a file's owner, mode and extended attributes across a write. */
#pragma once

#include "support/error.h"

#include <sys/types.h>

/*
 * Gives `to` the attributes of `from`. If `exact`, one that cannot be set is an error; if not, it
 * is left out, and the set-id bits go with an owner that cannot be kept, as with `cp -p`.
 */
bool d2c_copy_attributes(int from, int to, bool exact, struct d2c_error *err);

/* What the kernel takes from a file that is written to. */
struct d2c_privileges {
	mode_t mode;
	ssize_t capability_size; /* negative: none */
	char capability[64];
};

/* Fails if this process could not restore them. */
bool d2c_save_privileges(int fd, struct d2c_privileges *out, struct d2c_error *err);
bool d2c_restore_privileges(int fd, const struct d2c_privileges *privileges, struct d2c_error *err);
