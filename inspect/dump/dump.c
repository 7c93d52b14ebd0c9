#include "inspect/dump/dump.h"

#include "converter/stored.h"
#include "ctf/kinds.h"
#include "inspect/dump/ctf_dump.h"
#include "inspect/dump/list_records.h"
#include "inspect/header/header.h"
#include "inspect/text.h"

#include <stdlib.h>

struct dumper {
	const char *path;
	const struct d2c_dump_options *options;
	struct d2c_listing listing;

	struct d2c_input input;
	struct d2c_stored stored;
	struct d2c_names parent_names;
	struct d2c_parent parent;
	struct d2c_btf_view btf, distilled_base;

	/* Only where the records are needed as a graph. */
	struct d2c_loaded *loaded;
	struct d2c_catalog catalog;
	d2c_id_list selected;
};

static bool load_and_select(struct dumper *d, const struct d2c_load_options *load,
			    struct d2c_error *err)
{
	return d2c_load_types(d->path, load, &d->loaded, err) &&
	       d2c_catalog_init(&d->catalog, &d->loaded->graph, d->loaded->first_own, err) &&
	       d2c_select(&d->catalog, d->options->patterns, d->options->pattern_count,
			  d->options->format != D2C_DUMP_C, &d->selected, err);
}

static bool write_buffer(struct dumper *d, struct d2c_buffer *text, bool ok)
{
	if (ok)
		d2c_write_lines(d->listing.json.out, d2c_buffer_bytes(text),
				d->options->on_terminal);
	d2c_buffer_free(text);
	return ok;
}

static bool dump_as_c(struct dumper *d, struct d2c_error *err)
{
	struct d2c_buffer text = { 0 };

	return load_and_select(d, &d->options->load, err) &&
	       write_buffer(d, &text,
			    d2c_put_header(&d->catalog,
					   d->options->pattern_count ? &d->selected : NULL, d->path,
					   &text, err));
}

/* What was selected, or else all from `first` to `end`; of the view, or else of the graph. */
static void list_records(struct dumper *d, const struct d2c_btf_view *view, d2c_id first,
			 d2c_id end)
{
	size_t count = d->options->pattern_count ? d->selected.count : end - first;

	d2c_listing_begin(&d->listing);
	for (size_t i = 0; i < count; i++) {
		d2c_id id = d->options->pattern_count ? d->selected.at[i] : first + (d2c_id)i;

		if (view)
			d2c_list_btf_record(&d->listing, view, id);
		else
			d2c_list_graph_record(&d->listing, &d->loaded->graph, id);
	}
	d2c_listing_end(&d->listing);
}

static bool open_container(struct dumper *d, enum d2c_format format, struct d2c_error *err)
{
	const char *parent = d->options->load.parent;

	return d2c_stored_open(&d->stored, &d->input, format, err) &&
	       (!parent || !d->stored.is_child ||
		d2c_parent_read(&d->parent, parent, format, &d->parent_names, err));
}

static bool open_btf_view(struct dumper *d, struct d2c_error *err)
{
	const struct d2c_object *object = d->input.object;
	const struct d2c_btf_view *base =
		d->parent.stored.graph ? &d->parent.stored.btf.view : NULL;
	struct d2c_bytes bytes;

	if (d->stored.is_child && !base)
		return d2c_fail(err, "its BTF is a child: name the parent with --parent");
	if (d->stored.is_distilled) {
		base = &d->distilled_base;
		if (!d2c_object_section_bytes(object,
					      d2c_filled_section(object, D2C_BTF_BASE_SECTION),
					      &bytes, err) ||
		    !d2c_btf_view_open(&d->distilled_base, bytes, NULL, err))
			return false;
	}
	return d2c_btf_view_open(&d->btf, d->stored.bytes, base, err);
}

static bool dump_btf(struct dumper *d, struct d2c_error *err)
{
	struct d2c_load_options load = { .source = D2C_SOURCE_BTF };

	if (!open_container(d, D2C_FORMAT_BTF, err) || !open_btf_view(d, err))
		return false;
	/* The graph has the stored ids unless it is relocated from a distilled base to a parent. */
	load.parent = d->stored.is_child ? d->options->load.parent : NULL;
	if (d->options->pattern_count && !load_and_select(d, &load, err))
		return false;
	list_records(d, &d->btf, d->btf.first, d2c_btf_end(&d->btf));
	return true;
}

static bool ctf_type_matches(const struct d2c_ctf_view *view, uint32_t index, const char *pattern)
{
	struct d2c_ctf_type type = d2c_ctf_type_at(view, index);
	unsigned kind = d2c_ctf_kind_to_graph(type.kind);

	if (type.kind == D2C_CTF_FORWARD)
		kind = d2c_ctf_declared_kind(type.ref);
	for (uint32_t i = 0; i <= (type.kind == D2C_CTF_ENUM ? type.item_count : 0); i++) {
		const char *name = d2c_ctf_string(view, i ? d2c_ctf_item_at(view, &type, i - 1).name
							  : type.name);

		if (name && d2c_pattern_matches(pattern, kind, name))
			return true;
	}
	return false;
}

/* Raising renumbers CTF, so its records are matched where they lie. */
static bool choose_ctf_types(struct dumper *d, bool *chosen, struct d2c_error *err)
{
	const struct d2c_ctf_view *view = &d->stored.ctf;
	struct d2c_load_options load = { .source = D2C_SOURCE_CTF,
					 .parent = d->options->load.parent };

	for (size_t n = 0; n < d->options->pattern_count; n++) {
		const char *pattern = d->options->patterns[n];
		bool found = false;

		for (uint32_t i = 0; i < view->type_count; i++)
			if (ctf_type_matches(view, i, pattern))
				found = chosen[i] = true;
		/* The graph suggests near names, unless a symbol or the parent has this one. */
		if (!found)
			return load_and_select(d, &load, err) &&
			       d2c_fail(err, "'%s' is none of the CTF's own types; try 'show'",
					pattern);
	}
	return true;
}

static bool dump_ctf(struct dumper *d, struct d2c_error *err)
{
	const struct d2c_ctf_view *view = &d->stored.ctf;
	struct d2c_ctf_dump_options options = { 0 };
	struct d2c_buffer text = { 0 };
	bool *chosen = NULL, ok;

	if (!open_container(d, D2C_FORMAT_CTF, err))
		return false;
	options.parent = d->parent.stored.graph ? &d->parent.stored.ctf : NULL;
	ok = !options.parent || d2c_ctf_check_parent(view, options.parent, err);
	if (ok && d->options->pattern_count) {
		options.chosen = chosen = calloc(view->type_count + 1, sizeof(*chosen));
		ok = chosen ? choose_ctf_types(d, chosen, err) : d2c_fail_memory(err);
	}
	if (ok && d->listing.as_json)
		ok = d2c_list_ctf(&d->listing, view, chosen, err);
	else if (ok)
		ok = write_buffer(d, &text, d2c_ctf_dump(view, &options, &text, err));
	free(chosen);
	return ok;
}

static bool dump_records(struct dumper *d, struct d2c_error *err)
{
	enum d2c_source source = d->options->load.source;

	if (!d2c_input_open(&d->input, d->path, err))
		return false;
	if (!source)
		source = d2c_first_source(&d->input);
	if (source == D2C_SOURCE_BTF)
		return dump_btf(d, err);
	if (source == D2C_SOURCE_CTF)
		return dump_ctf(d, err);
	if (!load_and_select(d, &d->options->load, err))
		return false;
	list_records(d, NULL, 1, d2c_graph_end(&d->loaded->graph));
	return true;
}

bool d2c_dump(const char *path, const struct d2c_dump_options *options, FILE *out,
	      struct d2c_error *err)
{
	struct dumper d = {
		.path = path,
		.options = options,
		.listing = { .json = { .out = out, .indent = options->pretty ? 2 : 0 },
			     .as_json = options->format == D2C_DUMP_JSON,
			     .on_terminal = options->on_terminal },
	};
	bool ok;

	d2c_names_init(&d.parent_names, NULL);
	ok = options->format == D2C_DUMP_C ? dump_as_c(&d, err) : dump_records(&d, err);
	free(d.selected.at);
	d2c_catalog_free(&d.catalog);
	d2c_loaded_free(d.loaded);
	d2c_btf_view_close(&d.btf);
	d2c_btf_view_close(&d.distilled_base);
	d2c_stored_free(&d.stored);
	d2c_parent_free(&d.parent);
	d2c_names_free(&d.parent_names);
	d2c_input_close(&d.input);
	return ok;
}
