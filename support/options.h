/*
 * Options as rows of a table, from which come a command's parser and --help, the library's names,
 * the manual's OPTIONS and the completion.
 *
 * - A group's rows set the fields of one struct, so the folder that owns a struct can own its rows.
 * - An array of rows, or of groups, ends with a zeroed one.
 * - A setter's error does not name the option. With D2C_ERROR_BAD_VALUE it is a phrase that goes on
 *   from the name: "takes all|none, not 'some'".
 */
#pragma once

#include "support/error.h"

#include <stddef.h>

/* One use of an option. */
struct d2c_setting {
	const struct d2c_option *option;
	void *options;	   /* the struct of its group */
	void *field;	   /* in that struct */
	const char *value; /* NULL if none was given */
	void *context;	   /* of whoever reads the options */
	struct d2c_error *err;
};

typedef bool d2c_setter(const struct d2c_setting *setting);

struct d2c_option {
	const char *name;  /* without dashes; NULL if it has only a letter */
	char letter;	   /* 0 if it has only a name */
	const char *takes; /* "FILE" or "all|percpu|none"; NULL for a flag */
	d2c_setter *set;
	size_t offset; /* of its field */
	/* Sentences, with literal words in 'quotes'. NULL to share those of the next row. */
	const char *help;

	unsigned constant, lowest, highest; /* for the setter */
	bool is_optional, is_list;	    /* its value; a list has commas */
	bool is_hidden;			    /* from the help */
	/*
	 * How many releases lacked it. An abbreviation that fits several options means the one of
	 * the earliest release, if that has only one: so a new option spoils no abbreviation.
	 */
	unsigned release;
	const char *called; /* on a command line's errors, if not by its name */
	const char *noun;   /* for its value, if that is neither a choice nor "a path" */
};

struct d2c_option_group {
	const char *title; /* NULL to go on under the one before */
	const struct d2c_option *rows;
	size_t offset;	  /* of its struct, in that of the array which lists the group */
	const char *help; /* for its last row, if that has none */
	const struct d2c_option_group *groups; /* in place of rows */
	const char *without;		       /* options to leave out: "dynsym|label" */
};

enum {
	D2C_MAX_OPTIONS = 96
};

/* The rows of some groups, in order. */
struct d2c_option_list {
	size_t count;
	struct d2c_listed_option {
		const struct d2c_option *row;
		size_t offset;		  /* of its group's struct, in the outermost one */
		const char *title, *help; /* only the first under a title has it */
	} at[D2C_MAX_OPTIONS];
};

void d2c_list_options(const struct d2c_option_group *groups, struct d2c_option_list *list);
/* NULL if there is none of that name. */
const struct d2c_listed_option *d2c_find_option(const struct d2c_option_list *list,
						const char *name);
/* The option that the `length` characters at `prefix` abbreviate; NULL if there is not just one. */
const struct d2c_listed_option *d2c_find_abbreviated(const struct d2c_option_list *list,
						     const char *prefix, size_t length);
/* `options` is the outermost struct, and may borrow the value. */
bool d2c_set_option(const struct d2c_listed_option *option, void *options, const char *value,
		    void *context, struct d2c_error *err);

d2c_setter d2c_set_flag;     /* a bool */
d2c_setter d2c_set_text;     /* a const char * */
d2c_setter d2c_set_constant; /* an unsigned or an enum, to `constant` */
d2c_setter d2c_add_bits;     /* an unsigned gets those of `constant` */
d2c_setter d2c_set_choice;   /* an enum whose values are in the order of `takes` */
d2c_setter d2c_set_number;   /* an unsigned, from `lowest` to `highest`; kept without a value */
d2c_setter d2c_set_nothing;

/* Where the `length` characters at `word` stand in a list like "all|percpu|none". */
bool d2c_parse_choice(const char *choices, const char *word, size_t length, unsigned *position,
		      struct d2c_error *err);
bool d2c_parse_decimal(const char *text, unsigned lowest, unsigned highest, unsigned *number,
		       struct d2c_error *err);
