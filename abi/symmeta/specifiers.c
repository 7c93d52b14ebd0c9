#include "abi/symmeta/specifiers.h"

#include "support/array.h"
#include "support/texts.h"

#include <ctype.h>

/* The length modifier and the conversion; the conversion specification ends where they do. */
struct specifier {
	const char *text;
	size_t length;
};

/* `percent` points at a '%'. A length of 0 says that no conversion follows. */
static struct specifier parse(const char *percent)
{
	static const char *const modifiers[] = { "hh",	"ll",  "h",   "l",    "j",    "z",
						 "t",	"L",   "q",   "Z",    "w8",   "w16",
						 "w32", "w64", "wf8", "wf16", "wf32", "wf64" };
	const char *text = percent + 1 + strspn(percent + 1, "0123456789$*.#-+ 'I");
	size_t length = 0;

	for (size_t i = 0; !length && i < D2C_COUNT_OF(modifiers); i++)
		if (d2c_after_prefix(text, modifiers[i]))
			length = strlen(modifiers[i]);
	if (isalpha((unsigned char)text[length]) || (!length && *text == '%'))
		return (struct specifier){ text, length + 1 };
	return (struct specifier){ text, 0 };
}

/* Whether the list has these bytes as all that stands between a '%' and the next. */
static bool has(const char *list, const char *text, size_t length)
{
	for (const char *at = list; (at = strchr(at, '%'));) {
		at++;
		if (strcspn(at, "%") == length && memcmp(at, text, length) == 0)
			return true;
	}
	return false;
}

bool d2c_specifiers_add(struct d2c_buffer *list, const char *format, struct d2c_error *err)
{
	d2c_put_text(list, "");
	for (const char *at = format; !list->failed && (at = strchr(at, '%'));) {
		struct specifier found = parse(at);

		if (!found.length)
			return d2c_fail(err, "the format has no conversion at '%.12s'", at);
		if (*found.text != '%' && !has((const char *)list->data, found.text, found.length))
			d2c_put_format(list, "%%%.*s", (int)found.length, found.text);
		at = found.text + found.length;
	}
	return !list->failed || d2c_fail_memory(err);
}

bool d2c_specifiers_cover(const char *offered, const char *needed)
{
	for (const char *at = needed; (at = strchr(at, '%'));) {
		at++;
		if (!has(offered, at, strcspn(at, "%")))
			return false;
	}
	return true;
}

bool d2c_specifiers_are_distinct(const char *text)
{
	/* Far more than any function uses; it bounds the search for repeats. */
	enum {
		LONGEST = 4096
	};

	if (strnlen(text, LONGEST) == LONGEST)
		return false;
	while (*text == '%') {
		struct specifier found = parse(text);
		const char *next = found.text + found.length;

		if (!found.length || has(next, text + 1, (size_t)(next - text - 1)))
			return false;
		text = next;
	}
	return !*text;
}
