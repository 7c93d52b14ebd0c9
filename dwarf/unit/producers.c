#include "dwarf/unit/producers.h"

#include "support/texts.h"

enum d2c_producer d2c_producer_of(const char *text)
{
	if (d2c_after_prefix(text, "GNU GIMPLE "))
		return D2C_BY_GCC_LINK;
	if (d2c_after_prefix(text, "GNU C"))
		return D2C_BY_GCC;
	if (!*text)
		return D2C_NO_PRODUCER;
	return strstr(text, "clang") ? D2C_BY_CLANG : D2C_BY_OTHER;
}

/* A stated level counts above a bare -g, since versions differ on what "-g1 -g" means. */
bool d2c_gcc_describes_types(const char *text)
{
	bool is_implied = false;
	char level = 0;

	while ((text = strstr(text, " -g"))) {
		const char *rest = d2c_after_prefix(text += strlen(" -g"), "gdb");
		size_t length = strcspn(rest ? rest : text, " ");

		if (!rest)
			rest = text;
		if (length == 1 && *rest >= '0' && *rest <= '3')
			level = *rest;
		is_implied |= !length || d2c_after_prefix(text, "dwarf");
	}
	return level ? level >= '2' : is_implied;
}
