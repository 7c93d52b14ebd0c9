/* The names that the kernel accepts: letters, digits, '_' and '.', with no digit first. */
#pragma once

#include "graph/names.h"

#define D2C_BTF_MAX_NAME_LENGTH 512
#define D2C_BTF_IDENTIFIER_ROOM (D2C_BTF_MAX_NAME_LENGTH + 4) /* with a last byte's spelling */

bool d2c_btf_is_identifier(const char *text, size_t length);
/* A section's name may be any printable text. */
bool d2c_btf_is_section_name(const char *text, size_t length);

/*
 * The identifier that stands for a text. ':' and ' ' become '_', and any other byte that is not
 * allowed becomes '_' and two hex digits, so that different names stay different and no forward
 * meets the wrong definition. One that is too long ends in a digest of the text instead.
 * Gives its length; it has no NUL.
 */
size_t d2c_btf_spell_identifier(const char *text, size_t length,
				char identifier[D2C_BTF_IDENTIFIER_ROOM]);
d2c_name d2c_btf_add_identifier(struct d2c_names *names, const char *text, size_t length);
