/* The checks that only GNU CTF has: the orders that libctf relies on, and its symbol table. */
#include "inspect/verify/check.h"

static bool is_sorted(const struct d2c_gnu_dictionary *dictionary, enum d2c_gnu_part part)
{
	const char *previous = "";

	for (uint32_t i = 0; i < d2c_gnu_entry_count(dictionary, part); i++) {
		const char *name = d2c_gnu_entry_at(dictionary, part, i).name;

		if (!name || strcmp(previous, name) > 0)
			return false;
		previous = name;
	}
	return true;
}

static void check_part(struct d2c_check *check, const struct d2c_gnu_dictionary *dictionary,
		       enum d2c_gnu_part part, const char *entries)
{
	uint32_t count = d2c_gnu_entry_count(dictionary, part);

	if (d2c_gnu_is_positional(dictionary, part)) {
		if (count && check->source->input.object &&
		    !d2c_gnu_entry_at(dictionary, part, count - 1).name)
			d2c_report_finding(check, D2C_FAULT,
					   "it has more %s than the symbol table: the symbols have "
					   "changed, as by strip; convert the file again",
					   entries);
	} else if ((part == D2C_GNU_VARIABLES || dictionary->flags & D2C_GNU_SORTED) &&
		   !is_sorted(dictionary, part)) {
		d2c_report_finding(check, D2C_FAULT,
				   "its %s are not sorted by name, so libctf will miss some",
				   entries);
	}
}

bool d2c_check_gnu_ctf(struct d2c_check *check, struct d2c_error *err)
{
	const struct d2c_gnu_view *view = d2c_gnu_view_of(check->container);

	for (size_t i = 0; i < view->count; i++) {
		check_part(check, &view->dictionaries[i], D2C_GNU_OBJECTS, "objects");
		check_part(check, &view->dictionaries[i], D2C_GNU_FUNCTIONS, "functions");
		check_part(check, &view->dictionaries[i], D2C_GNU_VARIABLES, "variables");
	}
	d2c_end_step(check);
	return d2c_check_members_fit(check, err);
}
