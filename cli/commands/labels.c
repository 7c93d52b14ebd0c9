/* dwarf2ctf labels: checks a file for custom labels, and reads those of a process. */
#include "abi/labels/layout.h"
#include "abi/labels/locate.h"
#include "abi/labels/provider.h"
#include "abi/labels/read.h"
#include "cli/commands/commands.h"
#include "cli/report.h"
#include "inspect/text.h"
#include "support/utf8.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
	"Usage: dwarf2ctf labels check [--json] FILE\n"
	"       dwarf2ctf labels read [--json] PID\n"
	"\n"
	"Custom labels are keys and values that a thread shows to a profiler.\n"
	"\n"
	"  check   check an executable or library against version 0 or 1 of the ABI, and\n"
	"          print where a profiler finds its labels; exits 1 if a rule is broken\n"
	"  read    print each thread's labels, stopping one thread at a time for a moment\n";

/* How many bytes at `at` make one printable character. */
static size_t printable_length(const uint8_t *at, size_t left)
{
	size_t length = d2c_utf8_length(at, left);

	if (d2c_is_control(at, length))
		return 0;
	return *at < 0x80 ? 1 : length;
}

/* Gives text from which the bytes can be recovered, valid until the buffer is next used. */
static const char *escape(struct d2c_buffer *out, struct d2c_bytes bytes, bool escape_equals)
{
	out->size = 0;
	for (size_t at = 0, length; at < bytes.size; at += length ? length : 1) {
		uint8_t byte = bytes.data[at];

		length = printable_length(bytes.data + at, bytes.size - at);
		if (byte == '\\')
			d2c_put_bytes(out, "\\\\", 2);
		else if (!length || (escape_equals && byte == '='))
			d2c_put_format(out, "\\x%02x", byte);
		else
			d2c_put_bytes(out, bytes.data + at, length);
	}
	return d2c_buffer_text(out);
}

static void print_thread(pid_t id, struct d2c_bytes name, const struct d2c_label_set *set,
			 struct d2c_buffer *text)
{
	printf("thread %d (%s):\n", id, escape(text, name, true));
	for (size_t i = 0; i < set->labels.count; i++) {
		printf("%s=", escape(text, set->labels.at[i].key, true));
		puts(escape(text, set->labels.at[i].value, false));
	}
}

/* `failure` is NULL if the set could be read. */
static void write_thread(struct d2c_json *json, pid_t id, struct d2c_bytes name,
			 const struct d2c_label_set *set, const char *failure,
			 struct d2c_buffer *text)
{
	d2c_json_open_object(json, NULL);
	d2c_json_int(json, "tid", id);
	d2c_json_string(json, "name", escape(text, name, false));
	if (failure) {
		d2c_json_string(json, "error", failure);
	} else {
		d2c_json_open_array(json, "labels");
		for (size_t i = 0; i < set->labels.count; i++) {
			const struct d2c_label *label = &set->labels.at[i];

			d2c_json_open_object(json, NULL);
			d2c_json_string(json, "key", escape(text, label->key, false));
			d2c_json_string(json, "value", escape(text, label->value, false));
			d2c_json_close_object(json);
		}
		d2c_json_close_array(json);
	}
	d2c_json_close_object(json);
}

/* The thread runs again before anything is printed, since output may block. */
static bool report_thread(struct d2c_json *json, pid_t id, struct d2c_labels_slot slot,
			  struct d2c_error *err)
{
	struct d2c_buffer text = { 0 };
	struct d2c_label_set set;
	bool ok = d2c_labels_read(id, slot, &set, err);
	struct d2c_bytes name = { (const uint8_t *)set.thread_name, strlen(set.thread_name) };

	if (json && !set.is_gone)
		write_thread(json, id, name, &set, ok ? NULL : err->text, &text);
	else if (ok && !set.is_gone)
		print_thread(id, name, &set, &text);
	ok = ok && (!text.failed || d2c_fail_memory(err));
	d2c_buffer_free(&text);
	d2c_label_set_free(&set);
	return ok || d2c_fail_within(err, "thread %d", id);
}

static int report_threads(struct d2c_json *json, const char *process,
			  const struct d2c_labels_location *location)
{
	int status = D2C_EXIT_DONE;
	struct d2c_error err;

	d2c_begin_report(json, location->file);
	if (json)
		d2c_json_open_array(json, "threads");
	for (size_t i = 0; i < location->threads.count; i++)
		if (!report_thread(json, location->threads.at[i], location->slot, &err))
			status = d2c_print_error(process, &err);
	if (json) {
		d2c_json_close_array(json);
		d2c_json_close_object(json);
	}
	return status;
}

static int run_read(const struct d2c_call *call)
{
	struct d2c_labels_location location = { 0 };
	struct d2c_error err;
	char process[32];
	unsigned id;
	int status;

	if (!d2c_parse_decimal(call->operands[0], 1, INT_MAX, &id, &err))
		return d2c_value_error("labels", "PID", &err);
	snprintf(process, sizeof(process), "process %u", id);
	if (d2c_labels_locate((pid_t)id, &location, &err))
		status = report_threads(call->json, process, &location);
	else
		status = d2c_print_error(process, &err);
	free(location.threads.at);
	return status;
}

static void print_provider(const struct d2c_labels_provider *provider,
			   const struct d2c_labels_sources *sources)
{
	printf("form: %s\n", provider->is_library ? "library" : "executable");
	if (provider->has_version)
		printf("ABI version: %" PRIu32 "\n", provider->version);
	if (provider->access == D2C_LABELS_STATIC_TLS)
		printf("offset from the thread pointer: %" PRId64 "\n", provider->thread_offset);
	if (provider->access == D2C_LABELS_TLSDESC)
		printf("TLSDESC GOT slot: %#" PRIx64 "\n", provider->descriptor);
	if (!provider->has_data)
		return;
	fputs(sources->count ? "layout checked against:"
			     : "layout not checked: no DWARF, CTF or BTF describes it",
	      stdout);
	for (size_t i = 0; i < sources->count; i++)
		printf(" %s", sources->names[i]);
	putchar('\n');
}

static void write_provider(struct d2c_json *json, const struct d2c_labels_provider *provider,
			   const struct d2c_labels_sources *sources)
{
	d2c_json_string(json, "form", provider->is_library ? "library" : "executable");
	if (provider->has_version)
		d2c_json_uint(json, "abi_version", provider->version);
	if (provider->access == D2C_LABELS_STATIC_TLS)
		d2c_json_int(json, "thread_pointer_offset", provider->thread_offset);
	if (provider->access == D2C_LABELS_TLSDESC)
		d2c_json_uint(json, "tlsdesc_got_slot", provider->descriptor);
	d2c_json_open_array(json, "layout_checked_against");
	for (size_t i = 0; i < sources->count; i++)
		d2c_json_string(json, NULL, sources->names[i]);
	d2c_json_close_array(json);
}

static int run_check(const struct d2c_call *call)
{
	const char *path = call->operands[0];
	struct d2c_labels_sources sources = { 0 };
	struct d2c_findings findings = { 0 };
	struct d2c_labels_provider provider;
	struct d2c_object *object;
	struct d2c_error err;
	int status;

	if (d2c_object_open(path, &object, &err) &&
	    d2c_labels_examine(object, &provider, &findings, &err) &&
	    d2c_labels_check_name(path, &provider, &findings, &err) &&
	    (!provider.has_data ||
	     d2c_labels_check_layout(object, provider.abi, &sources, &findings, &err))) {
		d2c_begin_report(call->json, path);
		if (call->json)
			write_provider(call->json, &provider, &sources);
		else
			print_provider(&provider, &sources);
		status = d2c_end_check(call->json, path, &findings);
	} else {
		status = d2c_print_error(path, &err);
	}
	d2c_findings_free(&findings);
	d2c_object_close(object);
	return status;
}

static const struct d2c_option_group groups[] = {
	{ "Options", .rows = d2c_subcommand_rows },
	{ 0 },
};

static int run(struct d2c_call *call)
{
	static const struct d2c_subcommand subcommands[] = {
		{ "check", run_check, "one FILE", 1, 1, "json" },
		{ "read", run_read, "one PID", 1, 1, "json" },
		{ 0 },
	};
	char no_arguments;

	return d2c_run_subcommand(call, subcommands, &no_arguments);
}

const struct d2c_command d2c_labels_command = {
	"labels", "check for custom labels, and read those of a process", usage, groups, .run = run
};
