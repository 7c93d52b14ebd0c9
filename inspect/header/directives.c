#include "inspect/header/directives.h"

#include "support/texts.h"

#include <ctype.h>

#define FOR_CO_RE \
	"#if defined(__bpf__) && defined(__clang__) && !defined(BPF_NO_PRESERVE_ACCESS_INDEX)\n"
/* Older compilers take -std=gnu2x, but lack its keywords. */
#define FOR_C23                                                               \
	"#if defined(__STDC_VERSION__) && __STDC_VERSION__ > 201710L && \\\n" \
	"\t(defined(__clang__) ? __clang_major__ >= 15 : __GNUC__ >= 13)\n"

static const char *const predefined[] = { "i386", "linux", "mips", "sparc", "sun", "unix" };

static const char *const c23_keywords[] = {
	"alignas", "alignof",	    "bool",	    "constexpr", "false",
	"nullptr", "static_assert", "thread_local", "true",	 "typeof_unqual",
};

static bool has_name(const struct d2c_names *names, const char *text)
{
	return d2c_names_find(names, text, strlen(text)) != 0;
}

/*
 * Names that C23 has since taken, as a kernel's own `bool`, are renamed there for the length of the
 * header. Older C sees them as they are, and `typedef int bool` keeps its size in both.
 */
static void put_c23_renaming(struct d2c_buffer *out, const struct d2c_names *names, bool begin)
{
	bool any = false;

	for (size_t i = 0; i < D2C_COUNT_OF(c23_keywords); i++) {
		const char *word = c23_keywords[i];

		if (!has_name(names, word))
			continue;
		d2c_put_format(out, "%s#pragma %s_macro(\"%s\")\n", any ? "" : FOR_C23,
			       begin ? "push" : "pop", word);
		if (begin)
			d2c_put_format(out, "#undef %s\n#define %s %s___c23\n", word, word, word);
		any = true;
	}
	d2c_put_text(out, any ? "#endif\n" : "");
}

static void put_guard(struct d2c_buffer *out, const char *directive, const char *file_name)
{
	d2c_put_format(out, "%s __", directive);
	for (const char *at = d2c_base_name(file_name); isalnum((unsigned char)*at) || *at == '_';
	     at++)
		d2c_put_format(out, "%c", toupper((unsigned char)*at));
	d2c_put_text(out, "_H__\n");
}

void d2c_put_prologue(struct d2c_buffer *out, const struct d2c_names *names, const char *file_name)
{
	put_guard(out, "#ifndef", file_name);
	put_guard(out, "#define", file_name);
	for (size_t i = 0; i < D2C_COUNT_OF(predefined); i++)
		if (has_name(names, predefined[i]))
			d2c_put_format(out, "#undef %s\n", predefined[i]);
	put_c23_renaming(out, names, true);
	d2c_put_text(out, "\n#pragma GCC diagnostic push\n"
			  "#pragma GCC diagnostic ignored \"-Wattributes\"\n" FOR_CO_RE
			  "#pragma clang attribute push (__attribute__((preserve_access_index)), "
			  "apply_to = record)\n#endif\n\n");
}

static void put_default(struct d2c_buffer *out, const char *macro, const char *value)
{
	d2c_put_format(out, "#ifndef %s\n#define %s%s%s\n#endif\n", macro, macro, *value ? " " : "",
		       value);
}

/* libbpf's headers define the same without asking, so these are spelled as theirs are. */
void d2c_put_kernel_macros(struct d2c_buffer *out, bool is_linux)
{
	if (is_linux)
		put_default(out, "__VMLINUX_H__", "");
	put_default(out, "__ksym", "__attribute__((section(\".ksyms\")))");
	put_default(out, "__weak", "__attribute__((weak))");
	d2c_put_text(out, "#if __has_attribute(bpf_fastcall)\n");
	put_default(out, "__bpf_fastcall", "__attribute__((bpf_fastcall))");
	d2c_put_text(out, "#endif\n");
	put_default(out, "__bpf_fastcall", "");
	d2c_put_text(out, "\n");
}

void d2c_put_epilogue(struct d2c_buffer *out, const struct d2c_names *names)
{
	d2c_put_text(out, FOR_CO_RE "#pragma clang attribute pop\n#endif\n"
				    "#pragma GCC diagnostic pop\n");
	put_c23_renaming(out, names, false);
	d2c_put_text(out, "\n#endif\n");
}
