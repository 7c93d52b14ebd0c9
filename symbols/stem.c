/* Reading what compilers and linkers append to a name. */
#include "support/hash.h"
#include "support/texts.h"
#include "symbols/index.h"

#include <string.h>

struct d2c_stem d2c_stem_of(const char *name, bool is_function)
{
	size_t length = strcspn(name, ".@");

	return (struct d2c_stem){ name, length, d2c_hash_bytes(name, length) + is_function,
				  is_function };
}

static enum d2c_symbol_form form_of_suffix(const char *suffix, size_t length)
{
	static const struct {
		const char *suffix;
		enum d2c_symbol_form form;
	} known[] = {
		{ "__part", D2C_FORM_PIECE },	    { "__uniq", D2C_FORM_RENAMED },
		{ "_omp_cpyfn", D2C_FORM_PIECE },   { "_omp_fn", D2C_FORM_PIECE },
		{ "cfi", D2C_FORM_RENAMED },	    { "cfi_jt", D2C_FORM_PIECE },
		{ "cold", D2C_FORM_PIECE },	    { "llvm", D2C_FORM_RENAMED },
		{ "localalias", D2C_FORM_RENAMED }, { "lto_priv", D2C_FORM_RENAMED },
		{ "part", D2C_FORM_PIECE },	    { "resolver", D2C_FORM_PIECE },
	};

	if (strspn(suffix, "0123456789") >= length)
		return D2C_FORM_RENAMED;
	for (size_t i = 0; i < D2C_COUNT_OF(known); i++)
		if (d2c_spells(suffix, length, known[i].suffix))
			return known[i].form;
	/* isra, constprop, specialized, and whatever comes next. */
	return D2C_FORM_CLONE;
}

enum d2c_symbol_form d2c_symbol_form(const struct d2c_stem *stem)
{
	const char *rest = stem->text + stem->length;
	enum d2c_symbol_form form = D2C_FORM_RENAMED;

	/* "@@" marks the version that the bare name means. */
	if (!rest[0] || (rest[0] == '@' && rest[1] == '@'))
		return D2C_FORM_PLAIN;
	while (stem->is_function && *rest == '.') {
		size_t length = strcspn(++rest, ".@");
		enum d2c_symbol_form next = form_of_suffix(rest, length);

		form = D2C_MAX(form, next);
		rest += length;
	}
	return form;
}
