/* Changing an image within its file, such that after every step it is the old or the new. */
#pragma once

#include "object/write/edits.h"

/* `fd` is the image's file, locked and open for writing. The edits are finished. */
bool d2c_write_in_place(int fd, const struct d2c_edits *edits, struct d2c_error *err);
