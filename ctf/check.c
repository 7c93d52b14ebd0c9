/* Whether a container belongs with its symbol table and with its parent. */
#include "ctf/view.h"

#include <inttypes.h>
#include <stdlib.h>

static bool ends_in_padding(const struct d2c_ctf_view *view)
{
	return view->layout.word_size == 2 && view->function_count &&
	       d2c_ctf_function_at(view, view->function_count - 1).kind == D2C_CTF_UNKNOWN;
}

static uint32_t count_functions(const d2c_ctf_slots *slots)
{
	uint32_t functions = 0;

	for (size_t i = 0; i < slots->count; i++)
		functions += slots->at[i].is_function;
	return functions;
}

bool d2c_ctf_has_spare_entries(const struct d2c_ctf_view *view, const d2c_ctf_slots *slots)
{
	uint32_t functions = count_functions(slots);

	return view->object_count > slots->count - functions ||
	       view->function_count > functions + ends_in_padding(view);
}

bool d2c_ctf_check_symbols(const struct d2c_ctf_view *view, struct d2c_error *err)
{
	d2c_ctf_slots slots = { 0 };
	uint32_t functions, objects;
	bool matches;

	if (!view->symtab.object || (!view->object_count && !view->function_count))
		return true;
	if (!d2c_list_ctf_slots(&view->symtab, &slots, err))
		return false;
	functions = count_functions(&slots);
	objects = (uint32_t)slots.count - functions;
	matches = view->object_count >= objects && view->function_count >= functions &&
		  !d2c_ctf_has_spare_entries(view, &slots);
	free(slots.at);
	if (matches)
		return true;
	return d2c_fail(err,
			"the CTF describes %" PRIu32 " objects and %" PRIu32
			" functions, but %s has %" PRIu32 " and %" PRIu32
			": the symbols have changed, as by strip; convert the file again",
			view->object_count, view->function_count,
			view->symtab.section ? view->symtab.section->name : "the file", objects,
			functions);
}

static bool has_label(const struct d2c_ctf_view *view, const char *name)
{
	for (uint32_t i = 0; i < view->label_count; i++)
		if (strcmp(d2c_ctf_label_at(view, i).name, name) == 0)
			return true;
	return false;
}

bool d2c_ctf_check_parent(const struct d2c_ctf_view *child, const struct d2c_ctf_view *parent,
			  struct d2c_error *err)
{
	const struct d2c_object *ours = child->symtab.object, *theirs = parent->symtab.object;

	if (parent->is_child)
		return d2c_fail(err, "the parent's CTF is itself a child, of '%s'",
				parent->parent_name);
	if (parent->big_endian != child->big_endian)
		return d2c_fail(err, "the parent's CTF has another byte order");
	if (ours && theirs && ours->is_64_bit != theirs->is_64_bit)
		return d2c_fail(err, "the parent has another word size");
	if (parent->header.version != child->header.version)
		return d2c_fail(err, "the CTF is version %u, but the parent's is version %u",
				child->header.version, parent->header.version);
	if (*child->parent_label && !has_label(parent, child->parent_label))
		return d2c_fail(err,
				"wrong parent: the CTF wants '%s' with label '%s', but this one's "
				"label is '%s'",
				child->parent_name, child->parent_label, parent->label);
	return true;
}
