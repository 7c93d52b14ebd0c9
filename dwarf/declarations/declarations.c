#include "dwarf/declarations/declarations.h"

#include "dwarf/declarations/strings.h"
#include "dwarf/split.h"
#include "dwarf/unit/codes.h"
#include "dwarf/unit/forms.h"
#include "support/threads.h"

#include <stdlib.h>

enum {
	MAX_DEPTH = 4096,
	MAX_SCOPE_LENGTH = 16 * 1024,
};

enum field {
	OTHER,
	NAME,
	LINKAGE_NAME,
	SPECIFICATION,
	DECLARATION,
	BYTE_SIZE,
	ALIGNMENT,
	VIRTUALITY,
	DECL_FILE,
	DECL_LINE,
	STMT_LIST,
	COMP_DIR,
	STR_OFFSETS_BASE,
	DWO_NAME,
	DWO_ID,
	FIELD_COUNT,
};

struct attribute {
	uint64_t implicit;
	struct d2c_form form;
	uint8_t field;
};

struct abbreviation {
	uint64_t tag;
	bool has_children;
	size_t first, end; /* of its attributes */
};

struct entry {
	uint64_t tag;
	uint32_t offset, present;
	bool has_children;
	struct d2c_value values[FIELD_COUNT];
};

/* What a definition takes over from the declaration that it completes. */
struct identity {
	size_t name; /* in `names` */
	const char *plain_name;
	uint64_t file, line;
};

struct pass {
	const struct d2c_scan_options *options;
	d2c_declaration_visitor *visit;
	void *context;
	struct d2c_error *err;
	struct d2c_dwarf_file main, shared, package;

	/* Of the unit. A split one keeps the files and directory of its skeleton. */
	const struct d2c_unit *unit;
	struct d2c_cursor in;
	struct entry entry; /* the last that was read */
	D2C_ARRAY(struct abbreviation) abbreviations;
	D2C_ARRAY(struct attribute) attributes;
	struct d2c_map by_code, by_offset;
	D2C_ARRAY(struct identity) identities;
	struct d2c_buffer names, scope;
	D2C_ARRAY(struct d2c_declared_item) items; /* of all the types that are open */
	uint64_t index_base;
	d2c_file_names files;
	const char *directory;
};

static enum field field_of(uint64_t attribute)
{
	static const uint16_t fields[][2] = {
		{ DW_AT_name, NAME },
		{ DW_AT_linkage_name, LINKAGE_NAME },
		{ DW_AT_MIPS_linkage_name, LINKAGE_NAME },
		{ DW_AT_specification, SPECIFICATION },
		{ DW_AT_declaration, DECLARATION },
		{ DW_AT_byte_size, BYTE_SIZE },
		{ DW_AT_alignment, ALIGNMENT },
		{ DW_AT_virtuality, VIRTUALITY },
		{ DW_AT_decl_file, DECL_FILE },
		{ DW_AT_decl_line, DECL_LINE },
		{ DW_AT_stmt_list, STMT_LIST },
		{ DW_AT_comp_dir, COMP_DIR },
		{ DW_AT_str_offsets_base, STR_OFFSETS_BASE },
		{ DW_AT_dwo_name, DWO_NAME },
		{ DW_AT_GNU_dwo_name, DWO_NAME },
		{ DW_AT_GNU_dwo_id, DWO_ID },
	};

	for (size_t i = 0; i < D2C_COUNT_OF(fields); i++)
		if (fields[i][0] == attribute)
			return fields[i][1];
	return OTHER;
}

static unsigned kind_of(uint64_t tag)
{
	switch (tag) {
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
		return D2C_STRUCT;
	case DW_TAG_union_type:
		return D2C_UNION;
	case DW_TAG_enumeration_type:
		return D2C_ENUM;
	case DW_TAG_typedef:
		return D2C_TYPEDEF;
	case DW_TAG_subprogram:
		return D2C_FUNC;
	case DW_TAG_variable:
		return D2C_VAR;
	default:
		return D2C_VOID;
	}
}

static bool read_abbreviations(struct pass *p)
{
	struct d2c_cursor in = d2c_cursor_at(p->unit->file->sections[D2C_DEBUG_ABBREV],
					     p->unit->abbrev_start, false);

	for (uint64_t code; (code = d2c_take_uleb128(&in));) {
		struct abbreviation abbreviation = { .tag = d2c_take_uleb128(&in) };

		abbreviation.has_children = d2c_take8(&in);
		abbreviation.first = p->attributes.count;
		for (;;) {
			uint64_t name = d2c_take_uleb128(&in), form = d2c_take_uleb128(&in);
			struct attribute attribute = { 1, d2c_describe_form(form, p->unit),
						       (uint8_t)field_of(name) };

			if (!name && !form)
				break;
			if (form == DW_FORM_implicit_const)
				attribute.implicit = (uint64_t)d2c_take_sleb128(&in);
			if (!D2C_PUSH(&p->attributes, attribute))
				return false;
		}
		abbreviation.end = p->attributes.count;
		if (!D2C_PUSH(&p->abbreviations, abbreviation) ||
		    !d2c_map_set(&p->by_code, code, (uint32_t)p->abbreviations.count))
			return false;
	}
	return true;
}

/* The end of a list of children has the tag 0, and so has the end of the unit. */
static bool read_entry(struct pass *p)
{
	struct entry *entry = &p->entry;
	const struct abbreviation *abbreviation;
	uint64_t code;
	uint32_t position;

	entry->offset = p->unit->size - (uint32_t)d2c_cursor_left(&p->in);
	entry->tag = entry->present = entry->has_children = 0;
	if (!d2c_cursor_left(&p->in) || !(code = d2c_take_uleb128(&p->in)))
		return true;
	position = d2c_map_get(&p->by_code, code);
	if (!position)
		return d2c_fail_in_unit(p->err, p->unit, entry->offset, "unknown abbreviation");
	abbreviation = &p->abbreviations.at[position - 1];
	entry->tag = abbreviation->tag;
	entry->has_children = abbreviation->has_children;
	for (size_t i = abbreviation->first; i < abbreviation->end; i++) {
		const struct attribute *attribute = &p->attributes.at[i];

		entry->present |= 1U << attribute->field;
		if (!d2c_read_value(&p->in, attribute->form, attribute->implicit, p->unit,
				    &entry->values[attribute->field]))
			return d2c_fail_in_unit(p->err, p->unit, entry->offset, "unknown form");
	}
	return !p->in.overrun ||
	       d2c_fail_in_unit(p->err, p->unit, entry->offset, "the entry is cut short");
}

static bool has(const struct pass *p, enum field field)
{
	return p->entry.present & 1U << field;
}

static uint64_t number_or(const struct pass *p, enum field field, uint64_t otherwise)
{
	return has(p, field) ? p->entry.values[field].number : otherwise;
}

static const char *text_of(const struct pass *p, enum field field)
{
	return has(p, field) ? d2c_text_in_unit(p->unit, p->index_base, &p->entry.values[field])
			     : "";
}

static const char *name_at(const struct pass *p, size_t name)
{
	return (const char *)p->names.data + name;
}

/* Only what is merely declared is kept for later entries. False without memory. */
static bool identify(struct pass *p, bool is_type, struct identity *identity)
{
	const struct d2c_value *specification = &p->entry.values[SPECIFICATION];
	uint32_t declared =
		has(p, SPECIFICATION) && specification->class == D2C_VALUE_UNIT_REFERENCE
			? d2c_map_get(&p->by_offset, specification->number)
			: 0;
	const char *name = text_of(p, has(p, LINKAGE_NAME) && !is_type ? LINKAGE_NAME : NAME);

	*identity = declared ? p->identities.at[declared - 1]
			     : (struct identity){ p->names.size, text_of(p, NAME), UINT64_MAX, 0 };
	if (!declared || (*name && !is_type)) {
		identity->name = p->names.size;
		if (is_type && *name && p->scope.size)
			d2c_put_bytes(&p->names, p->scope.data, p->scope.size);
		d2c_put_bytes(&p->names, name, strlen(name) + 1);
	}
	identity->file = number_or(p, DECL_FILE, identity->file);
	identity->line = number_or(p, DECL_LINE, identity->line);
	return !p->names.failed &&
	       (!has(p, DECLARATION) ||
		(D2C_PUSH(&p->identities, *identity) &&
		 d2c_map_set(&p->by_offset, p->entry.offset, (uint32_t)p->identities.count)));
}

/* False without memory. */
static bool add_item(struct pass *p, struct d2c_declared_entry *owner)
{
	struct d2c_declared_item item = { text_of(p, NAME), number_or(p, ALIGNMENT, 0) };
	struct identity static_member;

	if (has(p, DECLARATION))
		return identify(p, false, &static_member);
	if (p->entry.tag == DW_TAG_inheritance && number_or(p, VIRTUALITY, 0))
		return owner->has_virtual_base = true;
	if (p->entry.tag == DW_TAG_inheritance)
		item.name = "_base";
	return D2C_PUSH(&p->items, item);
}

static void extend_scope(struct pass *p, const char *name)
{
	if (!*name || p->scope.size + strlen(name) > MAX_SCOPE_LENGTH)
		return;
	d2c_put_text(&p->scope, name);
	d2c_put_text(&p->scope, "::");
}

static bool walk_children(struct pass *p, struct d2c_declared_entry *owner, unsigned depth);

/* Takes the entry that was just read, with its children. */
static bool walk_entry(struct pass *p, struct d2c_declared_entry *owner, unsigned depth)
{
	uint64_t tag = p->entry.tag;
	struct d2c_declared_entry found = { kind_of(tag), .size = number_or(p, BYTE_SIZE, 0),
					    .alignment = number_or(p, ALIGNMENT, 0) };
	bool is_item =
		tag == DW_TAG_member || tag == DW_TAG_inheritance || tag == DW_TAG_enumerator;
	bool is_definition = !has(p, DECLARATION), ok = true;
	size_t scope_size = p->scope.size, first_item;
	struct identity identity;

	if (found.kind == D2C_VAR && owner->kind == D2C_FUNC)
		found.kind = D2C_VOID;
	if (found.kind ? !identify(p, !d2c_is_symbol(found.kind), &identity)
		       : is_item && d2c_is_declarable(owner->kind) && !add_item(p, owner))
		return d2c_fail_memory(p->err);
	first_item = p->items.count;
	if (tag == DW_TAG_namespace || d2c_is_aggregate(found.kind))
		extend_scope(p, found.kind ? identity.plain_name : text_of(p, NAME));
	if (p->entry.has_children)
		ok = walk_children(p, found.kind || owner->kind != D2C_FUNC ? &found : owner,
				   depth + 1);
	p->scope.size = scope_size;
	if (ok && found.kind && is_definition) {
		found.name = name_at(p, identity.name);
		found.plain_name = identity.plain_name;
		found.item_count = p->items.count - first_item;
		found.items = found.item_count ? p->items.at + first_item : NULL;
		found.compilation_directory = p->directory;
		found.file = identity.file < p->files.count ? p->files.at[identity.file]
							    : (struct d2c_file_name){ "", "" };
		found.line = identity.line;
		ok = (!p->scope.failed && p->visit(p->context, &found)) || d2c_fail_memory(p->err);
	}
	p->items.count = first_item;
	return ok;
}

static bool walk_children(struct pass *p, struct d2c_declared_entry *owner, unsigned depth)
{
	if (depth > MAX_DEPTH)
		return d2c_fail_in_unit(p->err, p->unit, p->entry.offset,
					"entries nest past the limit of %d", MAX_DEPTH);
	while (read_entry(p)) {
		if (!p->entry.tag)
			return true;
		if (!walk_entry(p, owner, depth))
			return false;
	}
	return false;
}

static void forget_unit(struct pass *p)
{
	d2c_map_free(&p->by_code);
	d2c_map_free(&p->by_offset);
	p->abbreviations.count = p->attributes.count = p->identities.count = p->names.size = 0;
}

/* Reads as far as the root entry. */
static bool start_unit(struct pass *p, const struct d2c_unit *unit)
{
	uint64_t table_header = unit->version >= 5 ? 2 * unit->offset_size : 0;
	struct d2c_bytes bytes;

	/* In place, since texts in it outlast the unit. */
	if (!d2c_object_section_bytes(unit->file->object, unit->section, &bytes, p->err))
		return false;
	bytes = (struct d2c_bytes){ bytes.data + unit->offset, unit->size };
	forget_unit(p);
	p->unit = unit;
	p->in = d2c_cursor_at(bytes, unit->header_size, unit->big_endian);
	if (!read_abbreviations(p))
		return d2c_fail_memory(p->err);
	if (!read_entry(p))
		return false;
	p->index_base = unit->str_offsets_start + number_or(p, STR_OFFSETS_BASE, table_header);
	if (unit->file->role != D2C_DWARF_SPLIT) {
		p->directory = text_of(p, COMP_DIR);
		p->files.count = 0;
	}
	/* A package does not say here where each unit's line table lies. */
	return (!has(p, STMT_LIST) || unit->file == &p->package ||
		d2c_read_file_names(unit, number_or(p, STMT_LIST, 0), p->index_base, &p->files,
				    p->err));
}

static bool walk_below_root(struct pass *p)
{
	return !p->entry.has_children || walk_children(p, &(struct d2c_declared_entry){ 0 }, 0);
}

/* The compilation unit comes first, since it goes by the files of its skeleton. */
static bool walk_split_units(struct pass *p, const struct d2c_dwarf_file *file, bool type_units)
{
	for (size_t i = 0; i < file->units.count; i++) {
		if ((file->units.at[i].type == DW_UT_type) != type_units)
			continue;
		p->files.count = type_units ? 0 : p->files.count;
		if (!start_unit(p, &file->units.at[i]) || !walk_below_root(p))
			return d2c_fail_within(p->err, "%s", file->object->path);
	}
	return true;
}

static bool walk_whole_unit(struct pass *p, const struct d2c_unit *unit)
{
	struct d2c_dwarf_file dwo = { 0 };
	const char *dwo_name;
	uint64_t id;
	bool ok;

	if (!start_unit(p, unit))
		return false;
	dwo_name = unit->file->has_split_names ? "" : text_of(p, DWO_NAME);
	id = number_or(p, DWO_ID, unit->signature);
	if (!*dwo_name)
		return walk_below_root(p);
	unit = d2c_unit_by_signature(&p->package, &p->package.split_units, id);
	if (unit)
		return start_unit(p, unit) && walk_below_root(p);
	ok = d2c_open_dwo(p->main.object, p->options->root, p->directory, dwo_name, &dwo, p->err) &&
	     walk_split_units(p, &dwo, false) && walk_split_units(p, &dwo, true);
	d2c_dwarf_file_close(&dwo);
	return ok;
}

static bool walk_file(struct pass *p, const struct d2c_dwarf_file *file)
{
	for (size_t i = 0; i < file->units.count; i++)
		if (!walk_whole_unit(p, &file->units.at[i]))
			return false;
	return true;
}

bool d2c_visit_declarations(struct d2c_object *object, const struct d2c_scan_options *options,
			    d2c_declaration_visitor *visit, void *context, struct d2c_error *err)
{
	struct pass p = { .options = options, visit, context, err };
	bool ok = d2c_open_dwarf_files(object, options, d2c_cpu_count(), &p.main, &p.shared,
				       &p.package, err) &&
		  walk_file(&p, &p.main) && walk_file(&p, &p.shared) &&
		  walk_split_units(&p, &p.package, true);

	forget_unit(&p);
	free(p.abbreviations.at);
	free(p.attributes.at);
	free(p.identities.at);
	free(p.items.at);
	free(p.files.at);
	d2c_buffer_free(&p.names);
	d2c_buffer_free(&p.scope);
	d2c_dwarf_file_close(&p.main);
	d2c_dwarf_file_close(&p.shared);
	d2c_dwarf_file_close(&p.package);
	return ok;
}
