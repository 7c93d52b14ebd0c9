#include "dwarf/options.h"

#include "dwarf/scan.h"

#define AT(field) offsetof(struct d2c_scan_options, field)

bool d2c_add_languages(const struct d2c_setting *s)
{
	return d2c_languages_add(s->field, s->value, s->err);
}

const struct d2c_option d2c_scan_rows[] = {
	D2C_SEARCH_ROWS(d2c_set_text, AT),
	{ "lang", .takes = D2C_LANGUAGE_CHOICES, d2c_add_languages, AT(only_languages),
	  .is_list = true, .noun = "a list of languages" },
	{ "lang-exclude", .takes = D2C_LANGUAGE_CHOICES, d2c_add_languages, AT(excluded_languages),
	  "Read only, or leave out, the units in these languages.", .is_list = true,
	  .noun = "a list of languages" },
	{ "pointer-tags", .takes = "pointee|self", d2c_set_choice, AT(pointer_tags),
	  "What a btf_type_tag annotation under a pointer applies to. The default is 'pointee', as "
	  "clang means it." },
	{ "reader", .takes = "native|libdwarf", d2c_set_choice, AT(reader),
	  "The DWARF reader. Both give the same bytes; 'libdwarf' is far slower, and serves as a "
	  "check." },
	{ 0 },
};
