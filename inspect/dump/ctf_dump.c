#include "inspect/dump/ctf_dump.h"

#include "format/ctf_family/kinds.h"
#include "graph/graph.h"
#include "inspect/dump/ctf_statistics.h"
#include "inspect/text.h"
#include "support/arena.h"

#include <inttypes.h>
#include <stdlib.h>

/* Records may share one long name, so a small container could otherwise fill the memory. */
#define TEXT_PER_STORED_BYTE 256

struct dump {
	const struct d2c_ctf_view *view;
	const struct d2c_ctf_dump_options *options;
	struct d2c_buffer *out;
	bool freebsd;
	d2c_slots slots;
	struct d2c_arena copies; /* of names that were made harmless */
	uint64_t limit;		 /* on the size of `out` */
};

/* Far more than any real declaration has; a cycle ends here too. */
#define MAX_LINKS 64

/* The pointers, arrays, functions and qualifiers that lead to a named type, outermost first. */
struct chain {
	struct {
		unsigned kind; /* the graph's */
		uint32_t element_count;
	} links[MAX_LINKS];
	size_t count;
	const char *keyword, *name;
};

const char *d2c_ctf_kind_name(enum d2c_ctf_kind kind)
{
	static const char *const names[D2C_CTF_SLICE + 1] = {
		"UNKNOWN", "INTEGER", "FLOAT",	 "POINTER",  "ARRAY", "FUNCTION", "STRUCT", "UNION",
		"ENUM",	   "FORWARD", "TYPEDEF", "VOLATILE", "CONST", "RESTRICT", "SLICE",
	};

	return names[kind];
}

/* A name as it may be printed. Once in the text, its line ends could not be told from ours. */
static const char *shown(struct dump *d, const char *name)
{
	char *copy;

	if (!d->options->on_terminal || !strpbrk(name, "\t\n"))
		return name;
	copy = d2c_arena_copy_text(&d->copies, name, strlen(name));
	if (!copy) {
		d->out->failed = true;
		return "";
	}
	d2c_make_harmless(copy);
	return copy;
}

/* The string, or a remark in its place if the reference leads nowhere. */
static const char *printable(const struct d2c_ctf_view *view, uint32_t reference)
{
	const char *text = d2c_ctf_string(view, reference);

	return text ? text : "<< name outside the strings >>";
}

static bool holds(const struct d2c_ctf_view *view, uint32_t id)
{
	return view && id >= view->first_id && id - view->first_id < view->type_count;
}

static bool is_derived(unsigned kind)
{
	return kind == D2C_POINTER || kind == D2C_ARRAY || kind == D2C_PROTO ||
	       d2c_is_qualifier(kind);
}

static bool follow(const struct d2c_ctf_view *view, const struct d2c_ctf_view *parent, uint32_t id,
		   struct chain *chain)
{
	for (chain->count = 0; chain->count < MAX_LINKS; chain->count++) {
		const struct d2c_ctf_view *owner = holds(view, id) ? view : parent;
		struct d2c_ctf_type type;
		unsigned kind;

		if (!holds(owner, id))
			return false;
		type = d2c_ctf_type_at(owner, id - owner->first_id);
		kind = d2c_ctf_kind_to_graph(type.kind);
		if (!is_derived(kind)) {
			kind = kind == D2C_FORWARD ? d2c_ctf_declared_kind(type.ref) : kind;
			chain->keyword = d2c_is_declarable(kind) ? d2c_kind_name(kind) : "";
			chain->name = printable(owner, type.name);
			return true;
		}
		chain->links[chain->count].kind = kind;
		chain->links[chain->count].element_count = type.element_count;
		id = type.ref;
	}
	return false;
}

/* Whether link `at` is a pointer that needs parentheses, as one to an array or function does. */
static bool is_enclosed(const struct chain *chain, size_t at)
{
	if (chain->links[at].kind != D2C_POINTER)
		return false;
	while (++at < chain->count && d2c_is_qualifier(chain->links[at].kind))
		continue;
	return at < chain->count && chain->links[at].kind != D2C_POINTER;
}

static void put_chain(struct d2c_buffer *out, const struct chain *chain)
{
	size_t past_pointers = chain->count;
	const char *gap = " ";

	while (past_pointers && chain->links[past_pointers - 1].kind != D2C_POINTER)
		past_pointers--;
	for (size_t i = past_pointers; i < chain->count; i++)
		if (d2c_is_qualifier(chain->links[i].kind))
			d2c_put_format(out, "%s ", d2c_kind_name(chain->links[i].kind));
	d2c_put_format(out, "%s%s%s", chain->keyword, *chain->keyword ? " " : "", chain->name);
	for (size_t i = past_pointers; i-- > 0;) {
		if (chain->links[i].kind == D2C_POINTER) {
			d2c_put_format(out, "%s%s*", gap, is_enclosed(chain, i) ? "(" : "");
			gap = "";
		} else if (d2c_is_qualifier(chain->links[i].kind)) {
			d2c_put_format(out, "%s%s", gap, d2c_kind_name(chain->links[i].kind));
			gap = " ";
		}
	}
	for (size_t i = 0; i < chain->count; i++) {
		if (is_enclosed(chain, i))
			d2c_put_format(out, ")");
		else if (chain->links[i].kind == D2C_ARRAY)
			d2c_put_format(out, "%s[%" PRIu32 "]", gap, chain->links[i].element_count);
		else if (chain->links[i].kind == D2C_PROTO)
			d2c_put_format(out, "%s()", gap);
		else
			continue;
		gap = "";
	}
}

/*
 * Appends the name of the view's `index`th type as illumos gives it: `char [8]`, `int (*)()`. Where
 * that needs a type that is not at hand, as without a parent, it is "(unknown pointer)" or so.
 */
static void put_declarator(struct dump *d, uint32_t index)
{
	const struct d2c_ctf_view *view = d->view;
	unsigned kind = d2c_ctf_kind_to_graph(d2c_ctf_type_at(view, index).kind);
	struct chain chain;

	if (follow(view, view->is_child ? d->options->parent : NULL, view->first_id + index,
		   &chain)) {
		chain.name = shown(d, chain.name);
		put_chain(d->out, &chain);
	} else {
		d2c_put_format(d->out, "(unknown %s)",
			       kind == D2C_PROTO ? "function" : d2c_kind_name(kind));
	}
}

bool d2c_list_matching_slots(const struct d2c_ctf_view *view, d2c_slots *slots,
			     struct d2c_error *err)
{
	struct d2c_error stale;

	return !d2c_ctf_check_symbols(view, &stale) || d2c_list_slots(&view->symtab, slots, err);
}

uint32_t d2c_next_ctf_symbol(const d2c_slots *slots, size_t *position, bool is_function)
{
	while (*position < slots->count) {
		struct d2c_slot slot = slots->at[(*position)++];

		if (slot.is_function == is_function)
			return slot.symbol;
	}
	return 0;
}

static bool has_room(const struct dump *d)
{
	return d->out->size <= d->limit && !d->out->failed;
}

static const char *or_anon(struct dump *d, const char *text)
{
	return *text ? shown(d, text) : "(anon)";
}

static const char *name_of(struct dump *d, uint32_t reference)
{
	const char *text = printable(d->view, reference);

	return d->freebsd ? or_anon(d, text) : shown(d, text);
}

static void put_header(struct dump *d)
{
	const struct d2c_ctf_header *header = &d->view->header;

	d2c_put_format(d->out,
		       "  cth_magic    = 0x%04x\n"
		       "  cth_version  = %u\n"
		       "  cth_flags    = 0x%02x\n"
		       "  cth_parlabel = %s\n"
		       "  cth_parname  = %s\n"
		       "  cth_lbloff   = %" PRIu32 "\n"
		       "  cth_objtoff  = %" PRIu32 "\n"
		       "  cth_funcoff  = %" PRIu32 "\n"
		       "  cth_typeoff  = %" PRIu32 "\n"
		       "  cth_stroff   = %" PRIu32 "\n"
		       "  cth_strlen   = %" PRIu32 "\n",
		       D2C_CTF_MAGIC, header->version, header->flags,
		       or_anon(d, d->view->parent_label), or_anon(d, d->view->parent_name),
		       header->labels, header->objects, header->functions, header->types,
		       header->strings, header->strings_size);
}

static void put_labels(struct dump *d)
{
	for (uint32_t i = 0; i < d->view->label_count && has_room(d); i++) {
		struct d2c_ctf_label label = d2c_ctf_label_at(d->view, i);

		d2c_put_format(d->out, "  %5" PRIu32 " %s\n", label.last_id,
			       or_anon(d, label.name));
	}
}

static const char *symbol_name(struct dump *d, uint32_t symbol)
{
	return shown(d, d2c_symtab_get(&d->view->symtab, symbol).name);
}

static void put_objects(struct dump *d)
{
	enum {
		NAME_COLUMN = 15
	};
	size_t position = 0;

	for (uint32_t i = 0; i < d->view->object_count && has_room(d); i++) {
		uint32_t symbol = d2c_next_ctf_symbol(&d->slots, &position, false);
		size_t start = d->out->size;
		int gap;

		d2c_put_format(d->out, "  [%" PRIu32 "] %" PRIu32, i,
			       d2c_ctf_object_at(d->view, i));
		gap = NAME_COLUMN + !d->freebsd - (int)(d->out->size - start);
		if (symbol)
			d2c_put_format(d->out, "%*s%s (%" PRIu32 ")", D2C_MAX(gap, 1), "",
				       symbol_name(d, symbol), symbol);
		d2c_put_format(d->out, "\n");
	}
}

static void put_signature(struct dump *d, const struct d2c_ctf_type *function)
{
	bool ellipsis = !d->freebsd && d2c_ctf_is_variadic(d->view, function);

	d2c_put_format(d->out, "returns: %" PRIu32 " args: (", function->ref);
	for (uint32_t i = 0; i < function->item_count; i++) {
		if (ellipsis && i + 1 == function->item_count)
			d2c_put_format(d->out, "%s...", i ? ", " : "");
		else
			d2c_put_format(d->out, "%s%" PRIu32, i ? ", " : "",
				       d2c_ctf_item_at(d->view, function, i).type);
	}
	d2c_put_format(d->out, ")");
}

static void put_functions(struct dump *d)
{
	size_t position = 0;
	uint32_t listed = 0;

	for (uint32_t i = 0; i < d->view->function_count && has_room(d); i++) {
		struct d2c_ctf_type function = d2c_ctf_function_at(d->view, i);
		uint32_t symbol = d2c_next_ctf_symbol(&d->slots, &position, true);

		if (function.kind != D2C_CTF_FUNCTION)
			continue;
		d2c_put_format(d->out, "  [%" PRIu32 "] %s", d->freebsd ? i : listed++,
			       d->freebsd ? "FUNC " : "");
		if (symbol && d->freebsd)
			d2c_put_format(d->out, "(%s) ", symbol_name(d, symbol));
		else if (symbol)
			d2c_put_format(d->out, "%s (%" PRIu32 ") ", symbol_name(d, symbol), symbol);
		put_signature(d, &function);
		d2c_put_format(d->out, "\n");
	}
}

static void put_integer_encoding(struct dump *d, uint32_t encoding)
{
	static const char *const flags[] = { "SIGNED", "CHAR", "BOOL", "VARARGS" };

	if (!encoding || encoding >> D2C_COUNT_OF(flags)) {
		d2c_put_format(d->out, "0x%" PRIx32, encoding);
		return;
	}
	for (unsigned bit = 0; bit < D2C_COUNT_OF(flags); bit++)
		if (encoding >> bit & 1)
			d2c_put_format(d->out, "%s%s", flags[bit],
				       encoding >> (bit + 1) ? " " : "");
}

static void put_encoding(struct dump *d, const struct d2c_ctf_type *type)
{
	static const char *const floats[] = {
		"SINGLE",   "DOUBLE",	 "COMPLEX",    "DCOMPLEX",  "LDCOMPLEX",  "LDOUBLE",
		"INTERVAL", "DINTERVAL", "LDINTERVAL", "IMAGINARY", "DIMAGINARY", "LDIMAGINARY",
	};

	d2c_put_format(d->out, " encoding=");
	if (type->kind == D2C_CTF_INTEGER)
		put_integer_encoding(d, type->encoding);
	else if (type->encoding && type->encoding <= D2C_COUNT_OF(floats))
		d2c_put_format(d->out, "%s", floats[type->encoding - 1]);
	else
		d2c_put_format(d->out, "%" PRIu32, type->encoding);
	d2c_put_format(d->out, " offset=%" PRIu32 " bits=%" PRIu32, type->bit_offset, type->bits);
}

static void put_body(struct dump *d, const struct d2c_ctf_type *type)
{
	bool is_enum = type->kind == D2C_CTF_ENUM;

	if (!is_enum || (!d->freebsd && type->size != 4))
		d2c_put_format(d->out, " (%" PRIu64 " bytes)", type->size);
	d2c_put_format(d->out, "\n");
	for (uint32_t i = 0; i < type->item_count && has_room(d); i++) {
		struct d2c_ctf_item item = d2c_ctf_item_at(d->view, type, i);

		if (is_enum)
			d2c_put_format(d->out, "\t%s = %" PRId64 "\n", name_of(d, item.name),
				       (int64_t)item.value);
		else
			d2c_put_format(d->out, "\t%s type=%" PRIu32 " off=%" PRIu64 "\n",
				       name_of(d, item.name), item.type, item.value);
	}
}

static void put_type_name(struct dump *d, const struct d2c_ctf_type *type, uint32_t index)
{
	if (type->kind == D2C_CTF_UNKNOWN)
		return;
	if (d->freebsd) {
		d2c_put_format(d->out, "%s %s", d2c_ctf_kind_name(type->kind),
			       name_of(d, type->name));
		return;
	}
	if (type->kind == D2C_CTF_FORWARD || type->kind == D2C_CTF_TYPEDEF)
		d2c_put_format(d->out, "%s ",
			       type->kind == D2C_CTF_FORWARD ? "forward" : "typedef");
	put_declarator(d, index);
}

static void put_type(struct dump *d, uint32_t index)
{
	struct d2c_ctf_type type = d2c_ctf_type_at(d->view, index);

	d2c_put_format(d->out, type.is_root ? "  <%" PRIu32 "> " : "  [%" PRIu32 "] ",
		       d->view->first_id + index);
	put_type_name(d, &type, index);
	switch (type.kind) {
	case D2C_CTF_UNKNOWN:
		break;
	case D2C_CTF_INTEGER:
	case D2C_CTF_FLOAT:
		put_encoding(d, &type);
		break;
	case D2C_CTF_ARRAY:
		if (d->freebsd)
			d2c_put_format(d->out,
				       " content: %" PRIu32 " index: %" PRIu32 " nelems: %" PRIu32
				       "\n",
				       type.ref, type.index_type, type.element_count);
		else
			d2c_put_format(d->out, " contents: %" PRIu32 ", index: %" PRIu32, type.ref,
				       type.index_type);
		break;
	case D2C_CTF_FUNCTION:
		d2c_put_format(d->out, " ");
		put_signature(d, &type);
		break;
	case D2C_CTF_STRUCT:
	case D2C_CTF_UNION:
	case D2C_CTF_ENUM:
		put_body(d, &type);
		break;
	case D2C_CTF_FORWARD:
		d2c_put_format(d->out, "%s", d->freebsd ? "" : "\n");
		break;
	default:
		d2c_put_format(d->out, " refers to %" PRIu32, type.ref);
	}
	d2c_put_format(d->out, "\n");
}

static void put_types(struct dump *d)
{
	for (uint32_t i = 0; i < d->view->type_count && has_room(d); i++)
		if (!d->options->chosen || d->options->chosen[i])
			put_type(d, i);
}

static void put_strings(struct dump *d)
{
	const char *strings = (const char *)d->view->strings.data;

	for (size_t at = 0; at < d->view->strings.size; at += strlen(strings + at) + 1)
		d2c_put_format(d->out, "  [%zu] %s\n", at,
			       strings[at] ? shown(d, strings + at) : "\\0");
}

static void put_statistics(struct dump *d)
{
	d2c_put_ctf_statistics(d->out, d->view, d->freebsd);
}

static void put_title(struct dump *d, const char *title)
{
	size_t width = d->freebsd ? 78 : 81;

	d2c_put_format(d->out, "\n- %s ", title);
	for (size_t column = strlen(title) + 3; column < width; column++)
		d2c_put_bytes(d->out, "-", 1);
	d2c_put_format(d->out, "\n\n");
}

static void put_parts(struct dump *d)
{
	/* In the order of their bits. */
	static const struct {
		const char *title;
		void (*put)(struct dump *);
	} parts[] = {
		{ "CTF Header", put_header },
		{ "Label Table", put_labels },
		{ "Data Objects", put_objects },
		{ "Functions", put_functions },
		{ "Types", put_types },
		{ "String Table", put_strings },
		{ "CTF Statistics", put_statistics },
	};

	for (unsigned i = 0; i < D2C_COUNT_OF(parts); i++) {
		if (d->options->parts && !(d->options->parts >> i & 1))
			continue;
		put_title(d, parts[i].title);
		parts[i].put(d);
	}
}

static uint64_t stored_size(const struct d2c_ctf_view *view)
{
	return view ? (uint64_t)D2C_CTF_HEADER_SIZE + view->body.size + view->symtab.strings.size
		    : 0;
}

bool d2c_ctf_dump(const struct d2c_ctf_view *view, const struct d2c_ctf_dump_options *options,
		  struct d2c_buffer *out, struct d2c_error *err)
{
	struct dump d = {
		.view = view,
		.options = options,
		.out = out,
		.freebsd = options->flavor == D2C_CTF_FREEBSD,
		.limit = out->size +
			 TEXT_PER_STORED_BYTE * (stored_size(view) + stored_size(options->parent)),
	};
	bool ok = d2c_list_matching_slots(view, &d.slots, err);

	if (ok && options->chosen)
		put_types(&d);
	else if (ok)
		put_parts(&d);
	free(d.slots.at);
	d2c_arena_free(&d.copies);
	if (ok && out->failed)
		return d2c_fail_memory(err);
	return ok && (has_room(&d) ||
		      d2c_fail(err, "the dump would be over %d times as large as the container",
			       TEXT_PER_STORED_BYTE));
}
