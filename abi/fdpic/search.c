#include "abi/fdpic/search.h"

#include "support/texts.h"

#include <limits.h>
#include <stdio.h>

static struct d2c_fdpic_module *try_file(const char *directory, size_t length, const char *name,
					 const struct d2c_load_map *map)
{
	struct d2c_fdpic_module *file;
	struct d2c_error ignored;
	char path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%.*s%s%s", (int)length, directory,
		 length && *name != '/' && directory[length - 1] != '/' ? "/" : "", name);
	if (!d2c_fdpic_open(path, &file, &ignored) || !map || d2c_load_map_fits(map, file->object))
		return file;
	d2c_fdpic_close(file);
	return NULL;
}

struct d2c_fdpic_module *d2c_find_module_file(const struct d2c_module_search *search,
					      const char *program, const char *name,
					      const struct d2c_load_map *map)
{
	static const char *const directories[] = { "/lib", "/usr/lib" };
	const char *sysroot = search->sysroot ? search->sysroot : "";
	struct d2c_fdpic_module *file = NULL;

	for (size_t i = 0; !file && i < search->libraries.count; i++)
		if (strcmp(d2c_base_name(search->libraries.at[i]), d2c_base_name(name)) == 0)
			file = try_file("", 0, search->libraries.at[i], map);
	if (!file && strchr(name, '/'))
		file = try_file(sysroot, strlen(sysroot), name, map);
	for (size_t i = 0; !file && *sysroot && i < D2C_COUNT_OF(directories); i++) {
		char path[PATH_MAX + 16];

		snprintf(path, sizeof(path), "%s/%s", directories[i], d2c_base_name(name));
		file = try_file(sysroot, strlen(sysroot), path, map);
	}
	if (!file)
		file = try_file(program, (size_t)(d2c_base_name(program) - program),
				d2c_base_name(name), map);
	/* A library that was given under another name is known by its segments. */
	for (size_t i = 0; !file && map && i < search->libraries.count; i++)
		file = try_file("", 0, search->libraries.at[i], map);
	return file;
}
