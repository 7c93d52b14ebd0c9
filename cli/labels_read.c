/* labels read, which prints the labels of each thread of a process. */
#include "abi/labels/locate.h"
#include "abi/labels/read.h"
#include "cli/labels.h"
#include "cli/report.h"
#include "inspect/text.h"
#include "support/utf8.h"

#include <limits.h>
#include <stdlib.h>

/* How many bytes at `at` make one printable character. */
static size_t printable_length(const uint8_t *at, size_t left)
{
	bool is_c1_control = at[0] == 0xc2 && left > 1 && at[1] < 0xa0;

	if (*at >= 0x80)
		return is_c1_control ? 0 : d2c_utf8_length(at, left);
	return *at >= ' ' && *at != 0x7f;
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
static bool report_thread(struct d2c_json *json, pid_t id, int64_t thread_offset,
			  struct d2c_error *err)
{
	struct d2c_buffer text = { 0 };
	struct d2c_label_set set;
	bool ok = d2c_labels_read(id, thread_offset, &set, err);
	char name[64];

	d2c_thread_name(id, name, sizeof(name));

	struct d2c_bytes name_bytes = { (const uint8_t *)name, strlen(name) };

	if (json && !set.is_gone)
		write_thread(json, id, name_bytes, &set, ok ? NULL : err->text, &text);
	else if (ok && !set.is_gone)
		print_thread(id, name_bytes, &set, &text);
	ok = ok && (!text.failed || d2c_fail_memory(err));
	d2c_buffer_free(&text);
	d2c_label_set_free(&set);
	return ok || d2c_fail_within(err, "thread %d", id);
}

static int report_threads(struct d2c_json *json, const char *process, const d2c_thread_ids *threads,
			  const struct d2c_labels_location *location)
{
	int status = D2C_EXIT_DONE;
	struct d2c_error err;

	d2c_begin_report(json, location->file);
	if (json)
		d2c_json_open_array(json, "threads");
	for (size_t i = 0; i < threads->count; i++)
		if (!report_thread(json, threads->at[i], location->thread_offset, &err))
			status = d2c_print_error(process, &err);
	if (json) {
		d2c_json_close_array(json);
		d2c_json_close_object(json);
	}
	return status;
}

int d2c_labels_run_read(const struct d2c_invocation *call)
{
	struct d2c_labels_location location;
	d2c_thread_ids threads = { 0 };
	struct d2c_error err;
	char process[32];
	unsigned id;
	int status;

	if (!d2c_parse_number("labels", "PID", call->operands[0], 1, INT_MAX, &id))
		return D2C_EXIT_USAGE;
	snprintf(process, sizeof(process), "process %u", id);
	if (d2c_list_threads((pid_t)id, &threads, &err) &&
	    d2c_labels_locate(&threads, &location, &err))
		status = report_threads(call->json, process, &threads, &location);
	else
		status = d2c_print_error(process, &err);
	free(threads.at);
	return status;
}
