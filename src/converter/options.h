/* The options of a conversion by name, as the command and the library both take them. */
#pragma once

#include "converter/converter.h"

enum d2c_option_kind {
	D2C_OPTION_FLAG,
	D2C_OPTION_TEXT, /* the options borrow its value */
	D2C_OPTION_PARSED,
};

struct d2c_setting;

struct d2c_option {
	const char *name; /* without dashes */
	enum d2c_option_kind kind;
	const char *takes; /* what its value is; NULL for a flag */
	size_t offset;
	bool (*set)(const struct d2c_setting *setting);
};

#define D2C_OPTION_COUNT 27

extern const struct d2c_option d2c_options[D2C_OPTION_COUNT];

/* NULL if there is none of that name. */
const struct d2c_option *d2c_find_option(const char *name);
/* `value` is NULL for a flag. The error does not name the option. */
bool d2c_set_option(struct d2c_convert_options *options, const struct d2c_option *option,
		    const char *value, struct d2c_error *err);
/* The value of a D2C_OPTION_TEXT, or NULL. */
const char *d2c_option_text(const struct d2c_convert_options *options,
			    const struct d2c_option *option);
