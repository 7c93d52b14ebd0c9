#include "abi/symmeta/command/scratch.h"

#include "object/contents.h"
#include "object/write/output.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *d2c_scratch_text(struct d2c_scratch *scratch, const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vsnprintf(NULL, 0, format, arguments);
	va_end(arguments);
	text = length < 0 ? NULL : d2c_arena_alloc(&scratch->texts, (size_t)length + 1);
	if (!text) {
		scratch->failed = true;
		return "";
	}
	va_start(arguments, format);
	vsnprintf(text, (size_t)length + 1, format, arguments);
	va_end(arguments);
	return text;
}

const char *d2c_scratch_path(struct d2c_scratch *scratch, const char *name)
{
	return d2c_scratch_text(scratch, "%s/%s", scratch->directory, name);
}

bool d2c_scratch_open(struct d2c_scratch *scratch, struct d2c_error *err)
{
	const char *parent = getenv("TMPDIR"), *pattern;

	*scratch = (struct d2c_scratch){ 0 };
	parent = parent && *parent ? parent : "/tmp";
	pattern = d2c_scratch_text(scratch, "%s/symmeta-XXXXXX", parent);
	if (scratch->failed)
		return d2c_fail_memory(err);
	scratch->directory = mkdtemp((char *)pattern);
	return scratch->directory || d2c_fail_errno(err, "cannot make a directory in %s", parent);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	remove(path);
	return 0;
}

void d2c_scratch_close(struct d2c_scratch *scratch)
{
	if (scratch->directory)
		nftw(scratch->directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	d2c_arena_free(&scratch->texts);
}

char *d2c_scratch_read(struct d2c_scratch *scratch, const char *path, struct d2c_error *err)
{
	struct d2c_contents contents;
	char *text;

	if (!d2c_contents_read(path, &contents, err))
		return NULL;
	text = d2c_arena_copy_text(&scratch->texts,
				   contents.bytes.size ? (const char *)contents.bytes.data : "",
				   contents.bytes.size);
	if (!text) {
		d2c_fail_memory(err);
	} else if (strlen(text) != contents.bytes.size) {
		d2c_fail(err, "it holds NUL bytes; save it as UTF-8");
		text = NULL;
	}
	d2c_contents_free(&contents);
	return text;
}

bool d2c_scratch_write(const struct d2c_scratch *scratch, const char *path, struct d2c_buffer *text,
		       struct d2c_error *err)
{
	bool ok = text->failed || scratch->failed
			  ? d2c_fail_memory(err)
			  : d2c_write_bare_file(path, d2c_buffer_bytes(text), err);

	d2c_buffer_free(text);
	return ok;
}
