/* BTF records, byte for byte as bpftool prints them. */
#include "graph/sites.h"
#include "inspect/dump/dumper.h"
#include "inspect/text.h"

static const char *name_at(const struct d2c_btf_view *view, uint32_t offset)
{
	const char *name = offset ? d2c_btf_string(view, offset) : "(anon)";

	return name ? name : "(invalid)";
}

static void list_integer(struct d2c_listing *listing, uint32_t word)
{
	static const char *const encodings[16] = {
		[0] = "(none)",
		[D2C_BTF_SIGNED] = "SIGNED",
		[D2C_BTF_CHAR] = "CHAR",
		[D2C_BTF_BOOL] = "BOOL",
	};
	const char *encoding = encodings[D2C_BTF_INT_ENCODING(word)];

	d2c_list_number(listing, "bits_offset", D2C_BTF_INT_OFFSET(word));
	d2c_list_number(listing, "nr_bits", D2C_BTF_INT_BITS(word));
	d2c_list_word(listing, "encoding", encoding ? encoding : "UNKN");
}

static void list_members(struct d2c_listing *listing, const struct d2c_btf_view *view,
			 const struct d2c_btf_record *record)
{
	d2c_list_items(listing, "members", record->vlen);
	for (size_t i = 0; i < record->vlen; i++) {
		struct d2c_btf_member member = d2c_btf_member(record, i);

		d2c_list_item(listing, name_at(view, member.name));
		d2c_list_number(listing, "type_id", member.type);
		d2c_list_number(listing, "bits_offset", member.offset);
		if (member.width)
			d2c_list_number(listing, "bitfield_size", member.width);
	}
}

static void list_enumerators(struct d2c_listing *listing, const struct d2c_btf_view *view,
			     const struct d2c_btf_record *record)
{
	d2c_list_word(listing, "encoding", record->kind_flag ? "SIGNED" : "UNSIGNED");
	d2c_list_number(listing, "size", record->size_or_type);
	d2c_list_items(listing, "values", record->vlen);
	for (size_t i = 0; i < record->vlen; i++) {
		struct d2c_btf_enumerator enumerator = d2c_btf_enumerator(record, i);

		d2c_list_item(listing, name_at(view, enumerator.name));
		d2c_list_integer(listing, "val", enumerator.value, record->kind_flag);
		if (record->kind == D2C_BTF_ENUM64)
			d2c_list_aside(listing, record->kind_flag ? "LL" : "ULL");
	}
}

static void list_parameters(struct d2c_listing *listing, const struct d2c_btf_view *view,
			    const struct d2c_btf_record *record)
{
	d2c_list_number(listing, "ret_type_id", record->size_or_type);
	d2c_list_items(listing, "params", record->vlen);
	for (size_t i = 0; i < record->vlen; i++) {
		struct d2c_btf_parameter parameter = d2c_btf_parameter(record, i);

		d2c_list_item(listing, name_at(view, parameter.name));
		d2c_list_number(listing, "type_id", parameter.type);
	}
}

static void list_entries(struct d2c_listing *listing, const struct d2c_btf_view *view,
			 const struct d2c_btf_record *record)
{
	d2c_list_items(listing, "vars", record->vlen);
	for (size_t i = 0; i < record->vlen; i++) {
		struct d2c_btf_entry entry = d2c_btf_entry(record, i);

		d2c_list_item(listing, NULL);
		d2c_list_number(listing, "type_id", entry.type);
		d2c_list_number(listing, "offset", entry.offset);
		d2c_list_number(listing, "size", entry.size);
		if (entry.type < d2c_btf_end(view)) {
			struct d2c_btf_record target = d2c_btf_record(view, entry.type);

			d2c_list_target(listing, d2c_btf_kind_name(target.kind),
					name_at(view, target.name));
		}
	}
}

/* An id that leads nowhere leads to void. */
static struct d2c_btf_record record_at(const struct d2c_btf_view *view, uint32_t id)
{
	return d2c_btf_record(view, id < d2c_btf_end(view) ? id : 0);
}

static const char *location_at(const struct d2c_btf_view *view, uint32_t id,
			       char text[D2C_LOCATION_TEXT_SIZE])
{
	struct d2c_btf_record record = record_at(view, id);
	struct d2c_type location = { .size = record.size_or_type, .item_count = record.vlen };
	struct d2c_item words[D2C_LOCATION_WORDS_SHOWN] = { 0 };

	if (record.kind != D2C_BTF_LOC_PARAM)
		return id ? "<invalid>" : "<unavailable>";
	location.detail = d2c_btf_word(&record, 0);
	for (size_t i = 0; i < D2C_MIN(record.vlen, D2C_COUNT_OF(words)); i++)
		words[i].value = d2c_btf_word(&record, 1 + i);
	d2c_location_text(&location, words, text);
	return text;
}

static void list_location(struct d2c_listing *listing, const struct d2c_btf_view *view, uint32_t id)
{
	struct d2c_btf_record record = d2c_btf_record(view, id);
	char text[D2C_LOCATION_TEXT_SIZE];

	d2c_list_number(listing, "size", record.size_or_type);
	d2c_list_flags(listing, "flags", d2c_btf_word(&record, 0));
	d2c_list_number(listing, "vlen", record.vlen);
	d2c_list_text(listing, "values", location_at(view, id, text));
}

static void list_arguments(struct d2c_listing *listing, const struct d2c_btf_view *view,
			   const struct d2c_btf_record *record)
{
	char text[D2C_LOCATION_TEXT_SIZE];

	d2c_list_items(listing, "params", record->vlen);
	for (size_t i = 0; i < record->vlen; i++) {
		d2c_list_item(listing, NULL);
		d2c_list_number(listing, "type_id", d2c_btf_word(record, i));
		d2c_list_text(listing, "value", location_at(view, d2c_btf_word(record, i), text));
	}
}

/* "add(a [reg5], b [const 0x1])" */
static void put_call(struct d2c_buffer *out, const struct d2c_btf_view *view,
		     struct d2c_btf_site site)
{
	struct d2c_btf_record function = record_at(view, site.func);
	struct d2c_btf_record prototype = record_at(view, function.size_or_type);
	struct d2c_btf_record arguments = record_at(view, site.loc_proto);
	char text[D2C_LOCATION_TEXT_SIZE];

	if (function.kind != D2C_BTF_FUNC || prototype.kind != D2C_BTF_FUNC_PROTO ||
	    arguments.kind != D2C_BTF_LOC_PROTO || arguments.vlen != prototype.vlen) {
		d2c_put_text(out, "<invalid>");
		return;
	}
	d2c_put_format(out, "%s(", name_at(view, function.name));
	for (size_t i = 0; i < prototype.vlen; i++) {
		struct d2c_btf_parameter parameter = d2c_btf_parameter(&prototype, i);

		d2c_put_text(out, i ? ", " : "");
		if (parameter.type)
			d2c_put_format(out, "%s [%s]", name_at(view, parameter.name),
				       location_at(view, d2c_btf_word(&arguments, i), text));
		else
			d2c_put_text(out, "...");
	}
	d2c_put_text(out, ")");
}

static void list_sites(struct d2c_dumper *d, const struct d2c_btf_view *view,
		       const struct d2c_btf_record *record)
{
	struct d2c_listing *listing = &d->listing;

	d2c_list_items(listing, "locs", record->vlen);
	for (size_t i = 0; i < record->vlen; i++) {
		struct d2c_btf_site site = d2c_btf_site(record, i);
		struct d2c_btf_record function = record_at(view, site.func);

		d->field.size = 0;
		put_call(&d->field, view, site);
		d2c_list_item(listing, NULL);
		if (listing->as_json) {
			d2c_list_number(listing, "func_type_id", site.func);
			d2c_list_text(listing, "name",
				      function.kind == D2C_BTF_FUNC ? name_at(view, function.name)
								    : "<invalid>");
		}
		d2c_list_text(listing, "func", d2c_buffer_text(&d->field));
		if (!listing->as_json)
			d2c_list_number(listing, "func_type_id", site.func);
		d2c_list_number(listing, "loc_proto_type_id", site.loc_proto);
		d2c_list_number(listing, "offset", site.offset);
	}
}

/* The kinds whose third word is a type. */
static void list_reference(struct d2c_listing *listing, const struct d2c_btf_record *record)
{
	d2c_list_number(listing, "type_id", record->size_or_type);
	if (record->kind == D2C_BTF_FUNC) {
		d2c_list_linkage(listing, record->vlen);
	} else if (record->kind == D2C_BTF_VAR) {
		d2c_list_aside(listing, ",");
		d2c_list_linkage(listing, d2c_btf_word(record, 0));
	} else if (record->kind == D2C_BTF_DECL_TAG) {
		d2c_list_integer(listing, "component_idx",
				 (uint64_t)(int32_t)d2c_btf_word(record, 0), true);
	}
}

static void list_record(struct d2c_dumper *d, d2c_id id)
{
	const struct d2c_btf_view *view = d2c_btf_view_of(d->container);
	struct d2c_listing *listing = &d->listing;
	struct d2c_btf_record record = d2c_btf_record(view, id);

	d2c_list_record(listing, id, d2c_btf_kind_name(record.kind), name_at(view, record.name));
	switch (record.kind) {
	case D2C_BTF_INT:
		d2c_list_number(listing, "size", record.size_or_type);
		list_integer(listing, d2c_btf_word(&record, 0));
		break;
	case D2C_BTF_FLOAT:
		d2c_list_number(listing, "size", record.size_or_type);
		break;
	case D2C_BTF_STRUCT:
	case D2C_BTF_UNION:
		d2c_list_number(listing, "size", record.size_or_type);
		list_members(listing, view, &record);
		break;
	case D2C_BTF_DATASEC:
		d2c_list_number(listing, "size", record.size_or_type);
		list_entries(listing, view, &record);
		break;
	case D2C_BTF_ARRAY:
		d2c_list_number(listing, "type_id", d2c_btf_array(&record).type);
		d2c_list_number(listing, "index_type_id", d2c_btf_array(&record).index_type);
		d2c_list_number(listing, "nr_elems", d2c_btf_array(&record).length);
		break;
	case D2C_BTF_ENUM:
	case D2C_BTF_ENUM64:
		list_enumerators(listing, view, &record);
		break;
	case D2C_BTF_FWD:
		d2c_list_word(listing, "fwd_kind", record.kind_flag ? "union" : "struct");
		break;
	case D2C_BTF_FUNC_PROTO:
		list_parameters(listing, view, &record);
		break;
	case D2C_BTF_LOC_PARAM:
		list_location(listing, view, id);
		break;
	case D2C_BTF_LOC_PROTO:
		list_arguments(listing, view, &record);
		break;
	case D2C_BTF_LOCSEC:
		list_sites(d, view, &record);
		break;
	default:
		if (record.kind < D2C_BTF_KIND_COUNT)
			list_reference(listing, &record);
	}
}

bool d2c_dump_btf(struct d2c_dumper *d, struct d2c_error *err)
{
	const struct d2c_btf_view *view = d2c_btf_view_of(d->container);
	bool has_kernel = d->container->is_distilled && d->source->parent_path, failed;
	const struct d2c_container *kernel;

	/* The graph has the stored ids, since a distilled base is not relocated here. */
	if (d->options->pattern_count && !d2c_dumper_select(d, err))
		return false;
	if (has_kernel && !(d2c_dumper_load(d, err) &&
			    d2c_source_parent(d->source, &d2c_btf_format, &kernel, err) &&
			    d2c_btf_check_relocation(d->container, kernel, err)))
		return false;
	d2c_dumper_list(d, view->first, d2c_btf_end(view), list_record);
	failed = d->field.failed;
	d2c_buffer_free(&d->field);
	return !failed || d2c_fail_memory(err);
}
