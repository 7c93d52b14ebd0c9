#include "dwarf/split.h"

#include "dwarf/unit/codes.h"
#include "object/debug_file.h"
#include "support/buffer.h"
#include "support/cursor.h"
#include "support/texts.h"

#include <unistd.h>

/* The columns of a package's index. Its version 2 has no range lists, and macros in their place. */
enum column {
	COLUMN_INFO = 1,
	COLUMN_TYPES = 2,
	COLUMN_ABBREV = 3,
	COLUMN_LOCATIONS = 5,
	COLUMN_STR_OFFSETS = 6,
	COLUMN_RANGES = 8,
	COLUMN_COUNT,
};

struct package_index {
	struct d2c_dwarf_file *package;
	const char *name;
	uint32_t columns, rows, slots;
	const uint8_t *signatures, *row_numbers, *offsets; /* the first row of offsets names them */
	bool big_endian;
};

static bool open_split_file(const char *path, struct d2c_dwarf_file *file, struct d2c_error *err)
{
	struct d2c_object *object;

	if (!d2c_object_open(path, &object, err)) {
		err->code = D2C_ERROR_OTHER;
		return d2c_fail_within(err, "%s", path);
	}
	return d2c_dwarf_file_open(file, object, D2C_DWARF_SPLIT, 1, err) ||
	       d2c_fail_within(err, "%s", path);
}

static bool place_unit(const struct package_index *index, uint64_t signature, uint32_t row,
		       struct d2c_error *err)
{
	struct d2c_dwarf_file *package = index->package;
	const char *section = ".debug_info.dwo";
	uint32_t starts[COLUMN_COUNT] = { 0 };
	struct d2c_unit *unit;

	for (size_t i = 0; i < index->columns; i++) {
		uint32_t column = d2c_load32(index->offsets + 4 * i, index->big_endian);

		if (column == COLUMN_TYPES) {
			section = ".debug_types.dwo";
			column = COLUMN_INFO;
		}
		if (column < COLUMN_COUNT)
			starts[column] =
				d2c_load32(index->offsets + 4 * ((size_t)row * index->columns + i),
					   index->big_endian);
	}
	unit = d2c_unit_at(package, d2c_object_debug_section(package->object, section, NULL),
			   starts[COLUMN_INFO]);
	if (!unit)
		return d2c_fail(err, "%s: row %u names no unit", index->name, row);
	unit->abbrev_start += starts[COLUMN_ABBREV];
	unit->str_offsets_start = starts[COLUMN_STR_OFFSETS];
	unit->locations_start = starts[COLUMN_LOCATIONS];
	unit->ranges_start = unit->version >= 5 ? starts[COLUMN_RANGES] : 0;
	return unit->type == DW_UT_type ||
	       d2c_map_set(&package->split_units, signature,
			   (uint32_t)(unit - package->units.at) + 1) ||
	       d2c_fail_memory(err);
}

static bool read_index(struct d2c_dwarf_file *package, enum d2c_debug_section section,
		       struct d2c_error *err)
{
	struct package_index index = { .package = package,
				       .name = d2c_debug_section_name(section, package),
				       .big_endian = package->object->big_endian };
	struct d2c_cursor in = d2c_cursor_at(package->sections[section], 4, index.big_endian);

	if (!package->sections[section].size)
		return true;
	index.columns = d2c_take32(&in);
	index.rows = d2c_take32(&in);
	index.slots = d2c_take32(&in);
	index.signatures = d2c_take(&in, 8 * (uint64_t)index.slots);
	index.row_numbers = d2c_take(&in, 4 * (uint64_t)index.slots);
	index.offsets = d2c_take(&in, 4 * (index.rows + UINT64_C(1)) * index.columns);
	if (!index.signatures || !index.row_numbers || !index.offsets ||
	    index.columns > COLUMN_COUNT)
		return d2c_fail(err, "%s is damaged", index.name);
	for (size_t slot = 0; slot < index.slots; slot++) {
		uint32_t row = d2c_load32(index.row_numbers + 4 * slot, index.big_endian);
		uint64_t signature = d2c_load64(index.signatures + 8 * slot, index.big_endian);

		if (row > index.rows)
			return d2c_fail(err, "%s has no row %u", index.name, row);
		if (row && !place_unit(&index, signature, row, err))
			return false;
	}
	return true;
}

/* Tells each unit of a .dwp file where its parts of the sections are. */
static bool read_package_indexes(struct d2c_dwarf_file *file, struct d2c_error *err)
{
	return read_index(file, D2C_DEBUG_CU_INDEX, err) &&
	       read_index(file, D2C_DEBUG_TU_INDEX, err);
}

/* Opens PATH.dwp beside the object or its stripped file. With none, leaves the file zeroed. */
static bool open_package(const struct d2c_object *object, struct d2c_dwarf_file *package,
			 struct d2c_error *err)
{
	struct d2c_buffer path = { 0 };
	bool ok;

	d2c_put_format(&path, "%s.dwp", object->path);
	if (!path.failed && object->stripped_path && access((const char *)path.data, F_OK) != 0) {
		path.size = 0;
		d2c_put_format(&path, "%s.dwp", object->stripped_path);
	}
	if (path.failed)
		return d2c_fail_memory(err);
	ok = access((const char *)path.data, F_OK) != 0 ||
	     (open_split_file((const char *)path.data, package, err) &&
	      (read_package_indexes(package, err) ||
	       d2c_fail_within(err, "%s", (const char *)path.data)));
	d2c_buffer_free(&path);
	return ok;
}

/* Leaves the path in `path`, and says whether a file is there. */
static bool exists(struct d2c_buffer *path, const char *root, const char *directory,
		   size_t directory_length, const char *name)
{
	path->size = 0;
	if (name[0] == '/' || !directory_length)
		d2c_put_format(path, "%s%s", root, name);
	else
		d2c_put_format(path, "%s%.*s/%s", root, (int)directory_length, directory, name);
	return !path->failed && access((const char *)path->data, F_OK) == 0;
}

bool d2c_open_dwo(const struct d2c_object *object, const char *root, const char *directory,
		  const char *name, struct d2c_dwarf_file *dwo, struct d2c_error *err)
{
	const char *last_slash = strrchr(object->path, '/');
	size_t beside = last_slash ? D2C_MAX((size_t)(last_slash - object->path), 1) : 0;
	struct d2c_buffer path = { 0 };
	bool ok;

	if ((root && exists(&path, root, directory, strlen(directory), name)) ||
	    exists(&path, "", directory, strlen(directory), name) ||
	    exists(&path, "", object->path, beside, name) ||
	    exists(&path, "", object->path, beside, d2c_base_name(name)))
		ok = open_split_file((const char *)path.data, dwo, err);
	else
		ok = d2c_fail(err,
			      "its split DWARF is missing: %s is not in %s; put it, or a .dwp "
			      "package, beside the file",
			      name, *directory ? directory : ".");
	d2c_buffer_free(&path);
	return ok;
}

bool d2c_open_dwarf_files(struct d2c_object *object, const struct d2c_scan_options *options,
			  unsigned threads, struct d2c_dwarf_file *main,
			  struct d2c_dwarf_file *shared, struct d2c_dwarf_file *package,
			  struct d2c_error *err)
{
	struct d2c_object *set_aside;

	if (!d2c_dwarf_file_open(main, object, D2C_DWARF_MAIN, threads, err))
		return false;
	if (!main->units.count && !main->is_streamed)
		return d2c_fail_without_dwarf(err);
	if (main->has_split_names)
		return read_package_indexes(main, err);
	if (!d2c_open_shared_debug_file(object, options->root, options->debug_dir, &set_aside, err))
		return false;
	main->shared = set_aside ? shared : NULL;
	if (set_aside && !d2c_dwarf_file_open(shared, set_aside, D2C_DWARF_SHARED, threads, err))
		return d2c_fail_within(err, "%s", set_aside->path);
	/* A skeleton keeps its addresses in the main file, so only then can there be a package. */
	return !main->sections[D2C_DEBUG_ADDR].size || open_package(object, package, err);
}
