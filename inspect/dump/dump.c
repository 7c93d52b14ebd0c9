#include "inspect/dump/dump.h"

#include "inspect/header/header.h"

#include <stdlib.h>

static bool (*const dumpers[D2C_FORMAT_COUNT])(struct d2c_dumper *, struct d2c_error *) = {
	[D2C_FORMAT_CTF] = d2c_dump_ctf,
	[D2C_FORMAT_BTF] = d2c_dump_btf,
};

static bool dump_as_c(struct d2c_dumper *d, struct d2c_error *err)
{
	const d2c_id_list *roots = d->options->pattern_count ? &d->selected : NULL;
	struct d2c_buffer text = { 0 };

	return d2c_dumper_select(d, err) &&
	       d2c_dumper_write(d, &text,
				d2c_put_header(&d->catalog, roots, &d->source.input, &text, err));
}

static bool dump_records(struct d2c_dumper *d, struct d2c_error *err)
{
	const struct d2c_format *format = d->options->load.format;

	if (!format)
		format = d2c_source_default_format(&d->source);
	if (format == &d2c_dwarf_format)
		return d2c_dump_dwarf(d, err);
	/* Only its types show whether a child fits the parent. */
	return d2c_source_container(&d->source, format, &d->container, err) &&
	       (!d->container->parent || d2c_dumper_load(d, err)) &&
	       d2c_container_index(d->container, err) && dumpers[d2c_format_index(format)](d, err);
}

bool d2c_dump(const char *path, const struct d2c_dump_options *options, FILE *out,
	      struct d2c_error *err)
{
	struct d2c_dumper d = {
		.options = options,
		.listing = { .json = { .out = out, .indent = options->pretty ? 2 : 0 },
			     .as_json = options->format == D2C_DUMP_JSON,
			     .on_terminal = options->on_terminal },
	};
	bool ok = d2c_source_open(&d.source, path, options->load.parent, options->load.grandparent,
				  err);

	/* The records are walked for as long as a pager takes, and are not checked again. */
	d.source.input.copies_containers = true;
	ok = ok && (options->format == D2C_DUMP_C ? dump_as_c(&d, err) : dump_records(&d, err)) &&
	     d2c_source_check(&d.source, err);
	free(d.selected.at);
	d2c_catalog_free(&d.catalog);
	d2c_types_free(d.types);
	d2c_source_close(&d.source);
	return ok;
}
