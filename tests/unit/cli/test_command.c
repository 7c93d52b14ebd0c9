#include "cli/command.h"
#include "support/array.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static bool note_use(const struct d2c_setting *s)
{
	char *uses = s->options;

	sprintf(uses + strlen(uses), "%s=%s ", s->option->name, s->value ? s->value : "");
	return true;
}

static const struct d2c_option rows[] = {
	{ "from", .takes = "FILE", note_use, .release = 1 },
	{ "flatten", .set = note_use },
	{ "root", .takes = "DIR", note_use },
	{ "reader", .takes = "NAME", note_use },
	{ "reorder", .set = note_use, .release = 1 },
	{ "keep-file", .takes = "FILE", note_use, .release = 1 },
	{ "keep", .takes = "NAME", note_use, .release = 2 },
	{ 0 },
};

static void an_abbreviation_keeps_its_meaning(void **state)
{
	static const struct d2c_option_group groups[] = { { .rows = rows }, { 0 } };
	static const struct d2c_command command = { .groups = groups };
	static const struct {
		const char *name, *words[6], *meaning; /* NULL: refused */
	} cases[] = {
		{ "unique in the first release", { "--f" }, "flatten= " },
		{ "only a later option fits", { "--fr", "x" }, "from=x " },
		{ "never unique", { "--r", "x" }, NULL },
		{ "with a value", { "--re", "x", "--re=y" }, "reader=x reader=y " },
		{ "without its value", { "--re" }, NULL },
		{ "with a value too many", { "--f=x" }, NULL },
		{ "unique in the second release", { "--k", "x" }, "keep-file=x " },
		{ "a whole name", { "--keep", "x" }, "keep=x " },
		{ "among operands",
		  { "a", "--f", "b", "--re", "x", "c" },
		  "flatten= reader=x abc" },
		{ "nothing fits", { "--z" }, NULL },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(cases); i++) {
		char *argv[8] = { "test" }, uses[64] = "";
		struct d2c_call call = { &command, 1, .argv = argv };

		memcpy((void *)&argv[1], (const void *)cases[i].words, sizeof(cases[i].words));
		while (argv[call.argc])
			call.argc++;

		bool ok = d2c_read_options(&call, uses);

		for (int operand = 0; ok && operand < call.operand_count; operand++)
			strcat(uses, call.operands[operand]);
		if (cases[i].meaning ? !ok || strcmp(uses, cases[i].meaning) != 0
				     : ok || call.status != D2C_EXIT_USAGE)
			fail_msg("%s: read as '%s', status %d", cases[i].name, uses, call.status);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_abbreviation_keeps_its_meaning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
