#include "inspect/dump/dumper.h"

#include "inspect/text.h"

bool d2c_dumper_load(struct d2c_dumper *d, struct d2c_error *err)
{
	if (d->types)
		return true;
	return d->container
		       ? d2c_types_of_container(d->container, &d->source->names, &d->types, err)
		       : d2c_types_of_source(d->source, &d->options->load, &d->types, err);
}

bool d2c_dumper_select(struct d2c_dumper *d, struct d2c_error *err)
{
	const struct d2c_dump_options *options = d->options;

	return d2c_dumper_load(d, err) &&
	       (d->catalog.graph ||
		d2c_catalog_init(&d->catalog, d->types->graph, d->types->first_own, err)) &&
	       d2c_select(&d->catalog, options->patterns, options->pattern_count,
			  options->format != D2C_DUMP_C, &d->selected, err);
}

bool d2c_dumper_refuse(struct d2c_dumper *d, const char *pattern, struct d2c_error *err)
{
	/* The graph suggests near names, unless a symbol or the parent has this one. */
	return d2c_dumper_select(d, err) &&
	       d2c_fail(err, "'%s' is none of the %s's own types; try 'show'", pattern,
			d->container->format->name);
}

bool d2c_dumper_write(struct d2c_dumper *d, struct d2c_buffer *text, bool ok)
{
	if (ok)
		d2c_write_lines(d->listing.json.out, d2c_buffer_bytes(text),
				d->options->on_terminal);
	d2c_buffer_free(text);
	return ok;
}

void d2c_dumper_list(struct d2c_dumper *d, d2c_id first, d2c_id end,
		     void (*list)(struct d2c_dumper *d, d2c_id id))
{
	size_t count = d->options->pattern_count ? d->selected.count : end - first;

	d2c_listing_begin(&d->listing);
	for (size_t i = 0; i < count; i++)
		list(d, d->options->pattern_count ? d->selected.at[i] : first + (d2c_id)i);
	d2c_listing_end(&d->listing);
}
