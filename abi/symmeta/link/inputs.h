/* Reading a linker's command and its inputs: which have entries, and what those ask for. */
#pragma once

#include "abi/symmeta/link/state.h"

/* Points the command at the copies to be. The caller frees the inputs either way. */
bool d2c_link_read_inputs(struct d2c_link *link, struct d2c_error *err);
void d2c_link_free_inputs(struct d2c_link *link);

/* The section that holds the subject in the copy; for an allocated one, without name or index. */
struct d2c_section d2c_subject_section(const struct d2c_subject *subject);
/* How many bytes the section of a subject that is to be located takes in a survey. */
uint64_t d2c_subject_survey_size(const struct d2c_subject *subject);
