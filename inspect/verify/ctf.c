/* The checks that only CTF has: its symbol table, and the name of its parent. */
#include "inspect/verify/check.h"
#include "support/texts.h"

bool d2c_check_ctf(struct d2c_check *check, struct d2c_error *err)
{
	const struct d2c_ctf_view *view = d2c_ctf_view_of(check->container);
	const char *parent = check->source->parent_path;
	struct d2c_error fault;

	if (!d2c_ctf_check_symbols(view, &fault))
		d2c_report_finding(check, D2C_FAULT, "%s", fault.text);
	/* DTrace and mdb go by this name alone, but a file may have been renamed. */
	if (view->is_child && *view->parent_name &&
	    strcmp(view->parent_name, d2c_base_name(parent)) != 0)
		d2c_report_finding(check, D2C_WARNING, "it names its parent '%s', not '%s'",
				   view->parent_name, d2c_base_name(parent));
	d2c_end_step(check);
	return d2c_check_members_fit(check, err);
}
