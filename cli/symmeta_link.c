/* symmeta link, around a linker or around the compiler driver that will run one. */
#include "abi/symmeta/driver.h"
#include "abi/symmeta/link.h"
#include "cli/symmeta.h"

#include <limits.h>
#include <stdlib.h>

static void report_link(const struct d2c_invocation *call, const struct d2c_link_options *options,
			const struct d2c_link_result *result)
{
	const char *variant =
		options->variant_count ? options->variants[result->variant].path : NULL;
	struct d2c_json *json = call->json;

	if (json) {
		d2c_json_open_object(json, NULL);
		d2c_json_uint(json, "entries", result->entries);
		d2c_json_uint(json, "stripped_entries", result->stripped_entries);
		d2c_json_bool(json, "dropped_pie", result->dropped_pie);
		d2c_json_string(json, "printf_variant", variant);
		d2c_json_string(json, "printf_specifiers", variant ? result->specifiers : NULL);
		d2c_json_close_object(json);
	}
	for (size_t i = 0; i < result->warnings.list.count; i++)
		d2c_print_warning(NULL, "%s", result->warnings.list.at[i].text);
	if (!d2c_option_value(call, "verbose"))
		return;
	if (result->dropped_pie)
		d2c_print_note(NULL, "linked without -pie, since a symbol has a fixed address");
	if (variant)
		d2c_print_note(NULL, "linked %s for the specifiers \"%s\"", variant,
			       result->specifiers);
	d2c_print_note(NULL, "entries in the output: %zu; stripped with their symbols: %zu",
		       result->entries, result->stripped_entries);
}

/* A list of specifiers has no '=', but a path may. */
static struct d2c_printf_variant parse_variant(char *text)
{
	char *equals = strrchr(text, '=');

	if (!equals || (equals[1] && equals[1] != '%'))
		return (struct d2c_printf_variant){ text, NULL };
	*equals = '\0';
	return (struct d2c_printf_variant){ text, equals + 1 };
}

static bool run_linker(const struct d2c_invocation *call, struct d2c_error *err)
{
	struct d2c_printf_variant *variants = calloc(call->options.count + 1, sizeof(*variants));
	struct d2c_link_options options = { variants,
					    .may_drop_pie = d2c_option_value(call, "drop-pie") };
	struct d2c_link_result result;
	bool ok;

	if (!variants)
		return d2c_fail_memory(err);
	for (size_t i = 0; i < call->options.count; i++)
		if (d2c_is_option(&call->options.at[i], "printf"))
			variants[options.variant_count++] =
				parse_variant((char *)call->options.at[i].value);
	ok = d2c_meta_link(call->operands, &options, &result, err);
	if (ok)
		report_link(call, &options, &result);
	d2c_findings_free(&result.warnings);
	free(variants);
	return ok;
}

/* The driver's linker is this program again, with the same options. */
static bool run_driver(const struct d2c_invocation *call, struct d2c_error *err)
{
	struct d2c_words self = { 0 };
	char program[PATH_MAX];
	bool ok;

	if (!realpath("/proc/self/exe", program))
		return d2c_fail_errno(err, "cannot find this program through /proc/self/exe");
	d2c_words_add(&self, program);
	d2c_words_add(&self, "symmeta");
	d2c_words_add(&self, "link");
	d2c_words_add(&self, "--linker");
	if (call->json)
		d2c_words_add(&self, "--json");
	if (d2c_option_value(call, "verbose"))
		d2c_words_add(&self, "-v");
	for (size_t i = 0; i < call->options.count; i++) {
		if (d2c_is_option(&call->options.at[i], "printf")) {
			d2c_words_add(&self, "--printf");
			d2c_words_add(&self, call->options.at[i].value);
		}
	}
	ok = d2c_run_driver(call->operands, &self, "--drop-pie", err);
	d2c_words_free(&self);
	return ok;
}

int d2c_symmeta_run_link(const struct d2c_invocation *call)
{
	bool is_linker = d2c_option_value(call, "linker") || d2c_is_linker_name(call->operands[0]);
	struct d2c_error err;

	return (is_linker ? run_linker : run_driver)(call, &err) ? D2C_EXIT_DONE
								 : d2c_print_error(NULL, &err);
}
