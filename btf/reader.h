/* What reading a whole container and reading an excerpt share. Private to btf/. */
#pragma once

#include "btf/read.h"
#include "btf/string_map.h"

struct d2c_btf_reader {
	struct d2c_btf *btf;
	struct d2c_btf_string_map strings;
	bool is_excerpt;
	bool distilled;
	bool bad_name;
};

/* False without memory. */
bool d2c_btf_read_strings(struct d2c_btf_reader *reader);
d2c_name d2c_btf_name_by_text(struct d2c_btf_reader *reader, uint32_t offset);
/* `items` has room for the record's, and one more. */
void d2c_btf_read_record(struct d2c_btf_reader *reader, const struct d2c_btf_record *record,
			 struct d2c_type *type, struct d2c_item *items);

static inline d2c_name d2c_btf_name_at(struct d2c_btf_reader *reader, uint32_t offset)
{
	uint32_t number;

	if (d2c_btf_string_number(&reader->strings, offset - reader->btf->view.first_string,
				  &number))
		return reader->strings.names[number];
	return d2c_btf_name_by_text(reader, offset);
}

static inline bool d2c_btf_fail_at_name(uint32_t id, struct d2c_error *err)
{
	return d2c_fail(err, "BTF type %u has a name that is not among the strings", id);
}
