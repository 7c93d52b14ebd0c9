#include "inspect/verify/verify.h"

static d2c_format_check *const format_checks[D2C_FORMAT_COUNT] = {
	[D2C_FORMAT_CTF] = d2c_check_ctf,
	[D2C_FORMAT_BTF] = d2c_check_btf,
	[D2C_FORMAT_GNU_CTF] = d2c_check_gnu_ctf,
};

static bool read_container(struct d2c_check *check, struct d2c_error *err)
{
	if (!d2c_source_container(check->source, check->format, &check->container, err) ||
	    !d2c_types_of_container(check->container, &check->source->names, &check->types, err))
		return false;
	check->verdict->types = check->container->type_count;
	return true;
}

static void verify_container(struct d2c_check *check)
{
	d2c_format_check *check_format = format_checks[d2c_format_index(check->format)];
	struct d2c_error err;

	check->verdict->is_present = true;
	if (!read_container(check, &err) || !check_format(check, &err) ||
	    !d2c_check_against_dwarf(check, &err)) {
		d2c_end_step(check);
		d2c_report_finding(check, D2C_FAULT, "%s", err.text);
	}
	d2c_types_free(check->types);
}

/* Beside containers of ours, what a compiler left is checked only on request. */
static bool is_bystander(const struct d2c_input *input, const struct d2c_format *format)
{
	const struct d2c_section *section = d2c_filled_section(input->object, format->section);

	return section && format->is_foreign &&
	       format->is_foreign(d2c_section_stored_bytes(input->object, section));
}

bool d2c_verify(struct d2c_source *source, const struct d2c_verify_options *options,
		struct d2c_verdict verdicts[D2C_FORMAT_COUNT], struct d2c_error *err)
{
	const struct d2c_format *only = options->load.format;
	struct d2c_dwarf_reading dwarf = { 0 };
	bool any = false, ok;

	source->options = &options->load.formats;
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++) {
		struct d2c_check check = { options, source, d2c_formats[i], .dwarf = &dwarf,
					   .verdict = &verdicts[i] };
		bool is_meant = only ? only == check.format
				     : options->named & 1U << i || !any ||
						!is_bystander(&source->input, check.format);

		verdicts[i] = (struct d2c_verdict){ 0 };
		if (is_meant && d2c_input_holds(&source->input, check.format))
			verify_container(&check);
		any |= verdicts[i].is_present;
	}
	ok = d2c_source_check(source, err);
	d2c_dwarf_types_free(&dwarf.types);
	return ok && (any || d2c_fail_as(err, D2C_ERROR_NO_CONTAINER,
					 "holds no %s to verify; convert it first",
					 only ? only->name : D2C_FORMAT_NAMES));
}
