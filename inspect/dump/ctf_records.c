#include "inspect/dump/ctf_records.h"

#include "format/ctf_family/kinds.h"
#include "inspect/dump/ctf_dump.h"

static const char *name_at(const struct d2c_ctf_records *records, uint32_t reference)
{
	const char *name = records->string(records->view, reference);

	if (!name)
		return "(invalid)";
	return *name ? name : "(anon)";
}

static void list_items(struct d2c_listing *listing, const struct d2c_ctf_records *records,
		       const struct d2c_ctf_type *type, const char *key)
{
	d2c_list_items(listing, key, type->item_count);
	for (uint32_t i = 0; i < type->item_count; i++) {
		struct d2c_ctf_item item = records->item(records->view, type, i);

		d2c_list_item(listing,
			      type->kind == D2C_CTF_FUNCTION ? NULL : name_at(records, item.name));
		if (type->kind == D2C_CTF_ENUM)
			d2c_list_integer(listing, "val", item.value, true);
		else
			d2c_list_number(listing, "type_id", item.type);
		if (type->kind == D2C_CTF_STRUCT || type->kind == D2C_CTF_UNION)
			d2c_list_number(listing, "bits_offset", item.value);
	}
}

void d2c_list_ctf_type(struct d2c_listing *listing, const struct d2c_ctf_records *records,
		       uint32_t id, struct d2c_ctf_type type)
{
	d2c_list_record(listing, id, d2c_ctf_kind_name(type.kind), name_at(records, type.name));
	if (listing->as_json)
		d2c_json_bool(&listing->json, "root", type.is_root);
	else if (!type.is_root)
		d2c_list_aside(listing, " (hidden)");
	switch (type.kind) {
	case D2C_CTF_UNKNOWN:
		break;
	case D2C_CTF_INTEGER:
	case D2C_CTF_FLOAT:
		d2c_list_number(listing, "size", type.size);
		d2c_list_number(listing, "bits_offset", type.bit_offset);
		d2c_list_number(listing, "nr_bits", type.bits);
		d2c_list_number(listing, "encoding", type.encoding);
		break;
	case D2C_CTF_SLICE:
		d2c_list_number(listing, "type_id", type.ref);
		d2c_list_number(listing, "bits_offset", type.bit_offset);
		d2c_list_number(listing, "nr_bits", type.bits);
		break;
	case D2C_CTF_ARRAY:
		d2c_list_number(listing, "type_id", type.ref);
		d2c_list_number(listing, "index_type_id", type.index_type);
		d2c_list_number(listing, "nr_elems", type.element_count);
		break;
	case D2C_CTF_FUNCTION:
		d2c_list_number(listing, "ret_type_id", type.ref);
		list_items(listing, records, &type, "params");
		break;
	case D2C_CTF_STRUCT:
	case D2C_CTF_UNION:
	case D2C_CTF_ENUM:
		d2c_list_number(listing, "size", type.size);
		list_items(listing, records, &type,
			   type.kind == D2C_CTF_ENUM ? "values" : "members");
		break;
	case D2C_CTF_FORWARD:
		d2c_list_word(listing, "fwd_kind", d2c_kind_name(d2c_ctf_declared_kind(type.ref)));
		break;
	default:
		d2c_list_number(listing, "type_id", type.ref);
	}
}

bool d2c_ctf_type_matches(const struct d2c_ctf_records *records, struct d2c_ctf_type type,
			  const struct d2c_pattern *pattern)
{
	unsigned kind = d2c_ctf_fields_to_graph(&type).kind;

	if (type.kind == D2C_CTF_FORWARD)
		kind = d2c_ctf_declared_kind(type.ref);
	for (uint32_t i = 0; i <= (type.kind == D2C_CTF_ENUM ? type.item_count : 0); i++) {
		const char *name = records->string(
			records->view,
			i ? records->item(records->view, &type, i - 1).name : type.name);

		if (name && d2c_pattern_takes(pattern, kind, name))
			return true;
	}
	return false;
}
