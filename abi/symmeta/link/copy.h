/* The copy of an input that the linker gets: no table, but markers, and sections it can place. */
#pragma once

#include "abi/symmeta/link/state.h"

bool d2c_link_write_copies(struct d2c_link *link, bool is_survey, struct d2c_error *err);
