#include "abi/symmeta/edit.h"

#include "abi/symmeta/rules.h"
#include "support/number.h"

typedef bool change(struct d2c_meta_table *table, uint32_t symbol, const struct d2c_meta_edit *edit,
		    struct d2c_error *err);

/* A member of an archive counts only if it defines the symbol. */
static bool find_in_image(const struct d2c_object *object, const char *name, uint32_t *symbol,
			  struct d2c_error *err)
{
	struct d2c_meta_table table;
	uint64_t index;
	bool ok = d2c_meta_init(object, &table, err);

	if (ok && d2c_is_number(name, UINT32_MAX, &index))
		*symbol = index < table.symbols.count ? (uint32_t)index : 0;
	else
		ok = ok && d2c_meta_find_symbol(&table, name, symbol, err);
	if (ok && *symbol && object->member &&
	    d2c_symtab_get(&table.symbols, *symbol).raw_section == SHN_UNDEF)
		*symbol = 0;
	d2c_meta_free(&table);
	return ok;
}

static bool find_in_file(const struct d2c_file *file, const char *name, size_t *image,
			 uint32_t *symbol, struct d2c_error *err)
{
	*symbol = 0;
	for (size_t i = 0; i < d2c_file_image_count(file); i++) {
		uint32_t found;

		if (!find_in_image(d2c_file_image(file, i), name, &found, err))
			return false;
		if (!found)
			continue;
		if (*symbol)
			return d2c_fail(err, "both %s and %s have '%s'; change the member alone",
					d2c_file_image(file, *image)->member,
					d2c_file_image(file, i)->member, name);
		*image = i;
		*symbol = found;
	}
	return *symbol || d2c_fail(err, "there is no symbol '%s' in .symtab", name);
}

static bool change_file(const struct d2c_meta_edit *edit, change *apply, struct d2c_error *err)
{
	struct d2c_file_options options = { .output = edit->output };
	struct d2c_meta_table table = { 0 };
	struct d2c_file *file;
	size_t image = 0;
	uint32_t symbol;
	bool ok =
		d2c_file_open(edit->path, &options, &file, err) &&
		find_in_file(file, edit->symbol, &image, &symbol, err) &&
		(d2c_meta_read_sound(d2c_file_image(file, image), &table, err) ||
		 d2c_fail_within(
			 err, "only 'symmeta repair' or 'remove --all' changes a damaged table")) &&
		apply(&table, symbol, edit, err) && d2c_meta_write(&table, file, image, err) &&
		d2c_file_commit(file, err);

	d2c_meta_free(&table);
	d2c_file_close(file);
	return ok;
}

static bool add_entry(struct d2c_meta_table *table, uint32_t symbol,
		      const struct d2c_meta_edit *edit, struct d2c_error *err)
{
	struct d2c_meta_entry entry = { symbol, edit->kind, edit->value, edit->format };
	struct d2c_findings findings = { 0 };
	bool ok;

	if (!d2c_meta_add(table, entry, err))
		return false;
	if (edit->version)
		table->version = edit->version;
	d2c_meta_check_entry(table, d2c_meta_find(table, symbol, edit->kind), &findings);
	ok = d2c_findings_none(&findings, err);
	d2c_findings_free(&findings);
	return ok;
}

bool d2c_meta_add_to_file(const struct d2c_meta_edit *edit, struct d2c_error *err)
{
	return change_file(edit, add_entry, err);
}

/* Leaves the table fit only to be written. */
static bool remove_entries(struct d2c_meta_table *table, uint32_t symbol,
			   const struct d2c_meta_edit *edit, struct d2c_error *err)
{
	size_t kept = 0;

	for (size_t i = 0; i < table->entries.count; i++) {
		struct d2c_meta_entry entry = table->entries.at[i];

		if (entry.symbol != symbol || (edit->kind && entry.kind != edit->kind))
			table->entries.at[kept++] = entry;
	}
	if (kept == table->entries.count)
		return d2c_fail(err, "'%s' has no %sentry", edit->symbol,
				edit->kind ? "such " : "");
	table->entries.count = kept;
	return true;
}

/* Without `lost`, the tables are removed. */
static bool rewrite_tables(const struct d2c_meta_edit *edit, size_t *lost, struct d2c_error *err)
{
	struct d2c_file_options options = { .output = edit->output };
	struct d2c_file *file;
	bool ok = d2c_file_open(edit->path, &options, &file, err);

	for (size_t i = 0; ok && i < d2c_file_image_count(file); i++) {
		struct d2c_meta_table table = { .object = d2c_file_image(file, i) };

		/* A sound table of another producer has no names, and stays as it is. */
		ok = (!lost || d2c_meta_read_by_name(table.object, &table, lost, err)) &&
		     (table.form || d2c_meta_write(&table, file, i, err));
		d2c_meta_free(&table);
	}
	ok = ok && d2c_file_commit(file, err);
	d2c_file_close(file);
	return ok;
}

bool d2c_meta_remove_from_file(const struct d2c_meta_edit *edit, struct d2c_error *err)
{
	return edit->symbol ? change_file(edit, remove_entries, err)
			    : rewrite_tables(edit, NULL, err);
}

bool d2c_meta_repair_file(const struct d2c_meta_edit *edit, size_t *lost, struct d2c_error *err)
{
	*lost = 0;
	return rewrite_tables(edit, lost, err);
}
