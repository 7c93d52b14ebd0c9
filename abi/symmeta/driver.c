#include "abi/symmeta/driver.h"

#include "support/texts.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

struct driver {
	char *const *given;
	struct d2c_words expanded; /* the same, with its response files read */
	const struct d2c_words *wrapper;
	const char *unasked_pie; /* NULL if it was asked for */
	const char *source;	 /* the path of one more file to compile, or NULL */
	struct d2c_scratch scratch;
	const char *linker_option; /* clang's --ld-path, where one must be overridden */
};

bool d2c_is_linker_name(const char *program)
{
	static const char *const patterns[] = { "ld", "ld.*", "*-ld", "*-ld.*" };

	for (size_t i = 0; i < D2C_COUNT_OF(patterns); i++)
		if (fnmatch(patterns[i], d2c_base_name(program), 0) == 0)
			return true;
	return false;
}

/* What follows the prefix in the last word that has it, or NULL. */
static const char *last_value(const struct d2c_words *words, const char *prefix)
{
	const char *value = NULL;

	for (size_t i = words->list.count; !value && i-- > 1;)
		value = d2c_after_prefix(words->list.at[i], prefix);
	return value;
}

static bool write_wrapper(struct driver *driver, const char *name, const char *linker,
			  struct d2c_error *err)
{
	const char *path = d2c_scratch_path(&driver->scratch, name);
	struct d2c_buffer script = { .failed = driver->wrapper->failed };

	d2c_put_text(&script, "#!/bin/sh\n: >");
	d2c_put_shell_word(&script, d2c_scratch_path(&driver->scratch, "linked"));
	d2c_put_text(&script, "\nexec");
	for (size_t i = 0; i < driver->wrapper->list.count; i++)
		d2c_put_shell_word(&script, driver->wrapper->list.at[i]);
	if (driver->unasked_pie)
		d2c_put_shell_word(&script, driver->unasked_pie);
	d2c_put_shell_word(&script, "--");
	d2c_put_shell_word(&script, linker);
	d2c_put_text(&script, " \"$@\"\n");
	if (!d2c_scratch_write(&driver->scratch, path, &script, err))
		return false;
	if (chmod(path, S_IRWXU) != 0 || access(path, X_OK) != 0)
		return d2c_fail_errno(err, "set TMPDIR to where programs may run, unlike %s", path);
	return true;
}

/* Wraps the linker that the driver would find under that name. */
static bool intercept(struct driver *driver, const char *name, struct d2c_error *err)
{
	const char *question = d2c_scratch_text(&driver->scratch, "-print-prog-name=%s", name);
	const char *linker = d2c_ask(driver->given, question, &driver->scratch, err);

	return linker ? write_wrapper(driver, name, linker, err)
		      : d2c_fail_within(err, "asking the compiler for its linker");
}

static bool intercept_all(struct driver *driver, struct d2c_error *err)
{
	const char *path = last_value(&driver->expanded, "--ld-path=");
	const char *flavour = last_value(&driver->expanded, "-fuse-ld=");
	struct d2c_scratch *scratch = &driver->scratch;

	if (!path && flavour && strchr(flavour, '/'))
		path = flavour;
	if (path) {
		/* clang goes by the name to know what the linker can do. */
		driver->linker_option = d2c_scratch_text(
			scratch, "--ld-path=%s", d2c_scratch_path(scratch, d2c_base_name(path)));
		return strchr(path, '/') ? write_wrapper(driver, d2c_base_name(path), path, err)
					 : intercept(driver, path, err);
	}
	if (flavour && *flavour && strcmp(flavour, "ld") != 0)
		return intercept(driver, d2c_scratch_text(scratch, "ld.%s", flavour), err);
	/* For some targets clang uses lld without being told. */
	return intercept(driver, "ld", err) && intercept(driver, "ld.lld", err);
}

/* Where it only assembles, clang complains of options for the compiler. */
static bool compiles(const struct d2c_words *command)
{
	for (size_t i = 1; i < command->list.count; i++) {
		const char *suffix = strrchr(command->list.at[i], '.');

		if (suffix && d2c_word_is(suffix, ".c .i .C .cc .cpp .cxx .c++ .ii"))
			return true;
	}
	return d2c_words_include(command, "c c++ -xc -xc++");
}

/*
 * Our options go before the user's, which may override them, but after the compiler's name, which
 * may follow that of a launcher. A symbol in a section of its own can be placed alone.
 */
static bool run(struct driver *driver, bool links, struct d2c_error *err)
{
	struct d2c_words command = { 0 };
	char *const *word = driver->given;
	bool ok;

	do
		d2c_words_add(&command, *word++);
	while (*word && **word != '-' && **word != '@');
	if (compiles(&driver->expanded)) {
		d2c_words_add(&command, "-ffunction-sections");
		d2c_words_add(&command, "-fdata-sections");
	}
	if (links)
		d2c_words_add(&command, d2c_scratch_text(&driver->scratch, "-B%s/",
							 driver->scratch.directory));
	for (; *word; word++)
		d2c_words_add(&command, *word);
	if (driver->source) {
		d2c_words_add(&command, "-xnone");
		d2c_words_add(&command, driver->source);
	}
	if (driver->linker_option)
		d2c_words_add(&command, driver->linker_option);
	command.failed |= driver->scratch.failed;
	ok = d2c_words_run(&command, NULL, err);
	d2c_words_free(&command);
	if (ok && links && access(d2c_scratch_path(&driver->scratch, "linked"), F_OK) != 0)
		return d2c_fail(err,
				"%s ran no linker that could be intercepted, so no entry took "
				"effect; give the linker's own command instead",
				driver->given[0]);
	return ok;
}

/* A driver for C++ complains of a file of C. */
static bool write_source(struct driver *driver, const char *source, struct d2c_error *err)
{
	struct d2c_buffer text = { 0 };
	bool is_cxx = false;

	for (char *const *word = driver->given; *word && **word != '-'; word++)
		is_cxx |= strstr(d2c_base_name(*word), "++") != NULL;
	driver->source = d2c_scratch_path(&driver->scratch, is_cxx ? "symmeta.cc" : "symmeta.c");
	d2c_put_text(&text, source);
	return d2c_scratch_write(&driver->scratch, driver->source, &text, err);
}

bool d2c_run_driver(char *const *command, const struct d2c_words *wrapper, const char *unasked_pie,
		    const char *source, struct d2c_error *err)
{
	struct driver driver = { command, .wrapper = wrapper };
	bool ok = d2c_scratch_open(&driver.scratch, err) &&
		  d2c_words_expand(&driver.expanded, command, &driver.scratch, err);
	bool links = !d2c_words_include(&driver.expanded,
					"-c -S -E -M -MM -fsyntax-only -### --version --help");

	if (!d2c_words_include(&driver.expanded, "-pie --pie -static-pie -Wl,-pie -Wl,--pie"))
		driver.unasked_pie = unasked_pie;
	ok = ok && (!links || intercept_all(&driver, err)) &&
	     (!links || !source || write_source(&driver, source, err)) && run(&driver, links, err);
	d2c_words_free(&driver.expanded);
	d2c_scratch_close(&driver.scratch);
	return ok;
}
