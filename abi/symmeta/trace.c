/* Finding, by their markers, what became of the subjects in an output of the linker. */
#include "abi/symmeta/link_state.h"
#include "support/hash.h"
#include "support/number.h"
#include "support/texts.h"

uint32_t d2c_link_marked_subject(const struct d2c_link *link, const struct d2c_symbol *symbol)
{
	const char *digits = d2c_after_prefix(symbol->name, D2C_MARKER_PREFIX);
	uint64_t number;

	if (!digits || !d2c_is_number(digits, UINT32_MAX, &number) ||
	    number >= link->subjects.count)
		return 0;
	return (uint32_t)number + 1;
}

static uint32_t hash_place(const char *name, uint64_t value)
{
	return d2c_hash_finish(
		d2c_hash_step(d2c_hash_bytes(name, d2c_unversioned_length(name)), value));
}

static bool index_places(const struct d2c_symtab *symbols, struct d2c_table *places)
{
	for (uint32_t i = 1; i < symbols->count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(symbols, i);

		if (symbol.section && *symbol.name &&
		    !d2c_table_add(places, hash_place(symbol.name, symbol.value), i))
			return false;
	}
	return true;
}

/* The symbol of that name where the marker is. A definition that was overridden has none. */
static uint32_t symbol_at(const struct d2c_symtab *symbols, const struct d2c_table *places,
			  const char *name, const struct d2c_symbol *marker)
{
	struct d2c_probe probe = d2c_table_probe(places, hash_place(name, marker->value));
	size_t length = d2c_unversioned_length(name);

	for (uint32_t index; (index = d2c_probe_next(&probe));) {
		struct d2c_symbol symbol = d2c_symtab_get(symbols, index);

		if (symbol.section == marker->section && symbol.value == marker->value &&
		    d2c_unversioned_length(symbol.name) == length &&
		    memcmp(symbol.name, name, length) == 0)
			return index;
	}
	return 0;
}

bool d2c_link_trace(struct d2c_link *link, struct d2c_meta_table *output, struct d2c_error *err)
{
	struct d2c_table places = { 0 };
	bool ok = index_places(&output->symbols, &places) || d2c_fail_memory(err);

	/* What lies in no section has no marker, and goes by its name. */
	for (size_t i = 0; ok && i < link->subjects.count; i++) {
		struct d2c_subject *subject = &link->subjects.at[i];

		subject->output_symbol = 0;
		if (!subject->symbol.section && !subject->allocate)
			ok = d2c_meta_find_symbol(output, subject->symbol.name,
						  &subject->output_symbol, err);
	}
	for (uint32_t i = 1; ok && i < output->symbols.count; i++) {
		struct d2c_symbol marker = d2c_symtab_get(&output->symbols, i);
		uint32_t number = d2c_link_marked_subject(link, &marker);

		if (number && marker.section) {
			struct d2c_subject *subject = &link->subjects.at[number - 1];

			subject->output_symbol =
				symbol_at(&output->symbols, &places, subject->symbol.name, &marker);
		}
	}
	d2c_table_free(&places);
	return ok;
}

static bool merge_member(const struct d2c_link *link, const struct d2c_member_entries *member,
			 struct d2c_meta_table *output, struct d2c_error *err)
{
	for (size_t i = 0; i < member->table.entries.count; i++) {
		struct d2c_meta_entry entry = member->table.entries.at[i];
		const struct d2c_subject *subject =
			&link->subjects.at[d2c_map_get(&member->subjects, entry.symbol) - 1];

		entry.symbol = subject->output_symbol;
		if (entry.symbol && !d2c_meta_add(output, entry, err))
			return d2c_fail_within(err, "%s", subject->file);
	}
	return true;
}

bool d2c_link_merge(const struct d2c_link *link, struct d2c_meta_table *output,
		    struct d2c_error *err)
{
	for (size_t i = 0; i < link->inputs.count; i++)
		for (size_t k = 0; k < link->inputs.at[i].member_count; k++)
			if (!merge_member(link, &link->inputs.at[i].members[k], output, err))
				return false;
	return true;
}
