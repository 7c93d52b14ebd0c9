#include "dwarf/reader.h"

bool d2c_reader_init(struct d2c_reader *reader, const struct d2c_scan_options *options,
		     const struct d2c_keys *keys)
{
	*reader = (struct d2c_reader){ 0 };
	return d2c_builder_init(&reader->builder, options, keys);
}

void d2c_reader_free(struct d2c_reader *reader)
{
	d2c_reader_forget(reader);
	d2c_builder_free(&reader->builder);
	d2c_plans_free(&reader->plans);
	d2c_buffer_free(&reader->unit_copy);
}

void d2c_reader_forget(struct d2c_reader *reader)
{
	d2c_plans_forget(&reader->plans);
	for (size_t role = 0; role < D2C_SOURCE_ROLES; role++) {
		d2c_libdwarf_free(reader->libdwarf[role]);
		reader->libdwarf[role] = NULL;
	}
}

bool d2c_read_unit(struct d2c_reader *reader, struct d2c_tree *tree, bool for_others,
		   struct d2c_error *err)
{
	d2c_builder_start(&reader->builder, tree, for_others, err);
	if (reader->builder.options->reader == D2C_READER_LIBDWARF)
		d2c_read_with_libdwarf(reader);
	else
		d2c_read_natively(reader);
	return d2c_builder_finish(&reader->builder);
}
