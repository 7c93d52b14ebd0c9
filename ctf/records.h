/* The records in a view's body. records.c also has the functions of view.h that decode one. */
#pragma once

#include "ctf/view.h"

/* Errors count their offsets from the end of the header, as the header itself does. */
#define D2C_CTF_BODY "CTF body"

/* Finds, counts and checks the functions and types of a view that has its header and body. */
bool d2c_ctf_index_records(struct d2c_ctf_view *view, struct d2c_error *err);
