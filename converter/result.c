#include "converter/result.h"

#include <string.h>

static void add_seconds(double *total, const double *part)
{
	for (int stage = 0; stage < D2C_STAGE_COUNT; stage++)
		total[stage] += part[stage];
}

static bool add_format(struct d2c_format_result *total, const struct d2c_format_result *part,
		       const char *origin)
{
	total->written |= part->written;
	total->kept |= part->kept;
	total->version = D2C_MAX(total->version, part->version);
	if (!*total->why_newer)
		memcpy(total->why_newer, part->why_newer, sizeof(total->why_newer));
	if (!*total->unshared_base_type)
		memcpy(total->unshared_base_type, part->unshared_base_type,
		       sizeof(total->unshared_base_type));
	if (!*total->warning)
		memcpy(total->warning, part->warning, sizeof(total->warning));
	total->types += part->types;
	total->bytes += part->bytes;
	total->functions += part->functions;
	total->variables += part->variables;
	total->untyped.count += part->untyped.count;
	total->sites += part->sites;
	total->complete_sites += part->complete_sites;
	add_seconds(total->seconds, part->seconds);
	return d2c_losses_append(&total->losses, &part->losses, origin) &&
	       d2c_losses_append(&total->untyped.list, &part->untyped.list, origin);
}

bool d2c_result_add(struct d2c_result *total, const struct d2c_result *part, const char *origin,
		    struct d2c_error *err)
{
	total->objects += part->objects;
	total->objects_without_dwarf += part->objects_without_dwarf;
	total->scan.units += part->scan.units;
	total->scan.excluded_units += part->scan.excluded_units;
	total->scan.dwarf_bytes += part->scan.dwarf_bytes;
	total->scan.locked_seconds += part->scan.locked_seconds;
	total->scan.ambiguous_pointer_tags |= part->scan.ambiguous_pointer_tags;
	total->stored_types += part->stored_types;
	total->shapes += part->shapes;
	total->types += part->types;
	add_seconds(total->seconds, part->seconds);
	for (int format = 0; format < D2C_FORMAT_COUNT; format++)
		if (!add_format(&total->formats[format], &part->formats[format], origin))
			return d2c_fail_memory(err);
	return true;
}

void d2c_result_free(struct d2c_result *result)
{
	for (int format = 0; format < D2C_FORMAT_COUNT; format++) {
		d2c_losses_free(&result->formats[format].losses);
		d2c_losses_free(&result->formats[format].untyped.list);
	}
	*result = (struct d2c_result){ 0 };
}
