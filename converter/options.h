/* The options of a conversion by name, as the command and the library both take them. */
#pragma once

#include "converter/converter.h"

struct d2c_setting;

struct d2c_option {
	const char *name;  /* without dashes */
	const char *takes; /* what its value is; NULL for a flag */
	size_t offset;	   /* of its field in struct d2c_convert_options */
	bool (*set)(const struct d2c_setting *setting);
};

#define D2C_OPTION_COUNT 27

extern const struct d2c_option d2c_options[D2C_OPTION_COUNT];

/* NULL if there is none of that name. */
const struct d2c_option *d2c_find_option(const char *name);
/* `value` is NULL for a flag. The error does not name the option. */
bool d2c_set_option(struct d2c_convert_options *options, const struct d2c_option *option,
		    const char *value, struct d2c_error *err);
/* The value that `options` borrows for this option; NULL if it borrows none. */
const char *d2c_option_text(const struct d2c_convert_options *options,
			    const struct d2c_option *option);
