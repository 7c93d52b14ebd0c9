#include "inspect/diff/abi.h"

#include "graph/chains.h"
#include "inspect/diff/reach.h"
#include "inspect/text.h"

#include <stdlib.h>

/* Older linkers export these from every library. */
#define LINKER_SYMBOLS "__bss_start _edata _end _fini _init"

enum {
	MAX_STEPS = 128, /* along one declarator */
	MAX_NESTED_PROTOTYPES = 64,
	MAX_PATH = 1024,
};

/* A root, or two types in the same place: typedefs, prototypes, structs, unions or enums. */
struct node {
	struct d2c_diff_pair pair;
	const struct d2c_export *exports[2]; /* of a root that is a symbol */
	/* The subject of its changes. An anonymous type's is that of its first user. */
	unsigned kind;
	const char *name, *path;
	size_t changes_end;
	bool is_unfit; /* of prototypes, which are told of by their users */
};

struct walk {
	struct d2c_comparer comparer; /* first, so that its hook finds the rest */
	D2C_ARRAY(struct node) nodes;
	struct d2c_map numbers; /* by pair: its node's, plus 1 */
	struct d2c_links links;
	uint32_t subject; /* the node being compared */
	uint32_t user;	  /* the same, or a prototype in it */
	unsigned depth;
	struct d2c_buffer text;
};

static bool are_compatible(struct walk *w, struct d2c_diff_pair pair);

static const struct d2c_type *type_at(const struct walk *w, struct d2c_diff_pair pair, unsigned s)
{
	return d2c_graph_type(w->comparer.sides[s].graph, pair.ids[s]);
}

static const char *name_at(const struct walk *w, struct d2c_diff_pair pair, unsigned s)
{
	return d2c_type_name(w->comparer.sides[s].graph, pair.ids[s]);
}

static bool have_one_name(const struct walk *w, struct d2c_diff_pair pair)
{
	return strcmp(name_at(w, pair, 0), name_at(w, pair, 1)) == 0;
}

/* A copy that lasts as long as the changes; "" without memory. */
static const char *keep(struct walk *w, const char *text)
{
	const char *kept = d2c_changes_keep(w->comparer.changes, text);

	w->comparer.failed |= !kept;
	return kept ? kept : "";
}

static void note_unseen(struct walk *w, enum d2c_blind_spot spot, const char *name)
{
	w->comparer.failed |= !D2C_PUSH(&w->comparer.changes->unseen[spot], keep(w, name));
}

/* Whether the pair is met for the first time. Either way, the current user leads to its node. */
static bool link_to(struct walk *w, struct d2c_diff_pair pair, uint32_t *number)
{
	uint32_t *slot = d2c_map_slot(&w->numbers, d2c_pair_key(pair));
	bool is_new = slot && !*slot && D2C_PUSH(&w->nodes, (struct node){ .pair = pair });

	if (is_new)
		*slot = (uint32_t)w->nodes.count;
	*number = slot && *slot ? *slot - 1 : w->user;
	w->comparer.failed |=
		!slot || !*slot || !D2C_PUSH(&w->links.list, (struct d2c_link){ w->user, *number });
	return is_new;
}

/* Leaves two definitions to be compared in their turn. */
static void follow(struct walk *w, struct d2c_diff_pair pair)
{
	const struct d2c_type *type = type_at(w, pair, 0);
	struct node *node;
	uint32_t number;

	if (!link_to(w, pair, &number))
		return;
	node = &w->nodes.at[number];
	node->kind = type->name ? type->kind : w->nodes.at[w->subject].kind;
	node->name = type->name ? name_at(w, pair, 0) : w->nodes.at[w->subject].name;
	if (!type->name && w->comparer.path.size < MAX_PATH)
		node->path = keep(w, d2c_buffer_text(&w->comparer.path));
}

static bool give_up(struct walk *w)
{
	note_unseen(w, D2C_UNSEEN_PARTS, w->nodes.at[w->subject].name);
	return true;
}

static bool prototypes_are_compatible(struct walk *w, struct d2c_diff_pair pair)
{
	const struct d2c_type *a = type_at(w, pair, 0), *b = type_at(w, pair, 1);
	const struct d2c_item *a_items = d2c_graph_items(w->comparer.sides[0].graph, pair.ids[0]);
	const struct d2c_item *b_items = d2c_graph_items(w->comparer.sides[1].graph, pair.ids[1]);
	uint32_t user = w->user, number;
	bool fits = a->item_count == b->item_count;

	if (w->depth == MAX_NESTED_PROTOTYPES)
		return give_up(w);
	if (!link_to(w, pair, &number))
		return !w->nodes.at[number].is_unfit;
	w->user = number;
	w->depth++;
	for (uint32_t i = 0; i < a->item_count && a->item_count == b->item_count; i++)
		fits &= are_compatible(
			w, (struct d2c_diff_pair){ { a_items[i].type, b_items[i].type } });
	fits &= are_compatible(w, (struct d2c_diff_pair){ { a->ref, b->ref } });
	w->depth--;
	w->user = user;
	w->nodes.at[number].is_unfit = !fits;
	return fits;
}

static bool is_tagged(const struct d2c_type *type)
{
	return d2c_is_declarable(type->kind) || type->kind == D2C_FORWARD;
}

/* A user of a forward knows its name and no more. */
static bool tagged_are_compatible(struct walk *w, struct d2c_diff_pair pair)
{
	const struct d2c_type *a = type_at(w, pair, 0), *b = type_at(w, pair, 1);
	uint32_t number;

	if (a->kind != D2C_FORWARD && b->kind != D2C_FORWARD) {
		if ((a->kind == D2C_ENUM) != (b->kind == D2C_ENUM))
			return false;
		follow(w, pair);
		return true;
	}
	if (!have_one_name(w, pair))
		return false;
	if (a->kind != D2C_FORWARD && link_to(w, pair, &number))
		note_unseen(w, D2C_UNSEEN_DEFINITIONS, name_at(w, pair, 0));
	return true;
}

static bool scalars_are_compatible(const struct walk *w, struct d2c_diff_pair pair)
{
	const struct d2c_type *a = type_at(w, pair, 0), *b = type_at(w, pair, 1);

	if (a->size != b->size)
		return false;
	if (a->kind != b->kind)
		return (a->kind == D2C_ENUM && b->kind == D2C_INT) ||
		       (a->kind == D2C_INT && b->kind == D2C_ENUM);
	if (a->kind == D2C_INT)
		return a->detail == b->detail && !((a->flags ^ b->flags) & (D2C_SIGNED | D2C_BOOL));
	/* Floats of one size may have several encodings: long double and _Float128. */
	return a->detail == b->detail &&
	       (a->kind != D2C_FLOAT || have_one_name(w, pair) || a->size == 4 || a->size == 8);
}

/* Steps down to the elements, and gives how many there are. */
static uint64_t enter_array(const struct walk *w, struct d2c_diff_pair *pair, unsigned s)
{
	uint64_t length = 1;
	unsigned steps = 0;

	do {
		length *= type_at(w, *pair, s)->size;
		pair->ids[s] = type_at(w, *pair, s)->ref;
	} while (w->comparer.comparison->flatten && ++steps < MAX_STEPS &&
		 type_at(w, *pair, s)->kind == D2C_ARRAY);
	return length;
}

static struct d2c_diff_pair unaliased(const struct walk *w, struct d2c_diff_pair pair)
{
	for (unsigned s = 0; s < 2; s++)
		pair.ids[s] = w->comparer.sides[s].catalog.entries[pair.ids[s]].bare;
	return pair;
}

/* Whether two declarators agree, down to the definitions that have nodes of their own. */
static bool are_compatible(struct walk *w, struct d2c_diff_pair pair)
{
	for (unsigned steps = 0; steps < MAX_STEPS; steps++) {
		const struct d2c_type *a = type_at(w, pair, 0), *b = type_at(w, pair, 1);

		if (d2c_is_alias(a->kind) && a->kind != D2C_TYPEDEF) {
			pair.ids[0] = a->ref;
		} else if (d2c_is_alias(b->kind) && b->kind != D2C_TYPEDEF) {
			pair.ids[1] = b->ref;
		} else if (a->kind == D2C_TYPEDEF && b->kind == a->kind && have_one_name(w, pair)) {
			follow(w, pair);
			return true;
		} else if (a->kind == D2C_TYPEDEF || b->kind == D2C_TYPEDEF) {
			pair = unaliased(w, pair);
		} else if (a->kind == D2C_POINTER && b->kind == a->kind) {
			pair = (struct d2c_diff_pair){ { a->ref, b->ref } };
			/* Whatever the users passed as a `void *`, they still may. */
			if (!unaliased(w, pair).ids[0] || !unaliased(w, pair).ids[1])
				return true;
		} else if (a->kind == D2C_ARRAY && b->kind == a->kind) {
			if (enter_array(w, &pair, 0) != enter_array(w, &pair, 1))
				return false;
		} else if (a->kind == D2C_PROTO && b->kind == a->kind) {
			return prototypes_are_compatible(w, pair);
		} else {
			return is_tagged(a) && is_tagged(b) ? tagged_are_compatible(w, pair)
							    : scalars_are_compatible(w, pair);
		}
	}
	return give_up(w);
}

static bool hook(struct d2c_comparer *comparer, struct d2c_diff_pair pair)
{
	return are_compatible((struct walk *)comparer, pair);
}

static bool has_virtual_table(const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);

	return type->kind == D2C_STRUCT && type->item_count &&
	       d2c_is_vtable_pointer(graph, d2c_graph_items(graph, id));
}

static void compare_definitions(struct walk *w, const struct node *node)
{
	struct d2c_diff_pair pair = node->pair;

	if (type_at(w, pair, 0)->kind == D2C_TYPEDEF) {
		pair = (struct d2c_diff_pair){ { type_at(w, pair, 0)->ref,
						 type_at(w, pair, 1)->ref } };
		/* Two typedefs may name one anonymous type, and each is to be told of. */
		if (!d2c_is_anonymous(type_at(w, pair, 0)) ||
		    !d2c_is_anonymous(type_at(w, pair, 1))) {
			d2c_compare_uses(&w->comparer, pair);
			return;
		}
	}
	d2c_compare_layouts(&w->comparer, pair);
	if (has_virtual_table(w->comparer.sides[0].graph, pair.ids[0]))
		note_unseen(w, D2C_UNSEEN_VIRTUAL_TABLES, node->name);
	if ((type_at(w, pair, 0)->flags | type_at(w, pair, 1)->flags) & D2C_PARTIAL)
		note_unseen(w, D2C_UNSEEN_PARTS, node->name);
}

/* Symbols. */

static const struct d2c_interface *interface_of(const struct walk *w, unsigned s)
{
	return &w->comparer.sides[s].interface;
}

static struct d2c_symbol symbol_of(const struct walk *w, unsigned s,
				   const struct d2c_export *export)
{
	return export->index ? d2c_symtab_get(&interface_of(w, s)->exports.table, export->index)
			     : (struct d2c_symbol){ .type = STT_NOTYPE };
}

static d2c_id type_of_export(const struct walk *w, unsigned s, const struct d2c_export *export)
{
	return export ? interface_of(w, s)->types[export - interface_of(w, s)->exports.list.at] : 0;
}

/* D2C_FUNC, D2C_VAR, or D2C_VOID if nothing tells. */
static unsigned kind_of_export(const struct walk *w, unsigned s, const struct d2c_export *export)
{
	unsigned type = symbol_of(w, s, export).type;
	d2c_id id = type_of_export(w, s, export);

	if (type != STT_NOTYPE)
		return type == STT_FUNC || type == STT_GNU_IFUNC ? D2C_FUNC : D2C_VAR;
	if (!id)
		return D2C_VOID;
	return d2c_graph_type(w->comparer.sides[s].graph, id)->kind == D2C_PROTO ? D2C_FUNC
										 : D2C_VAR;
}

static bool is_constant(const struct walk *w, struct d2c_diff_pair pair, unsigned s)
{
	for (unsigned steps = 0; steps < MAX_STEPS && d2c_is_link(type_at(w, pair, s)->kind);
	     steps++, pair.ids[s] = type_at(w, pair, s)->ref)
		if (type_at(w, pair, s)->kind == D2C_CONST)
			return true;
	return false;
}

static void compare_symbols(struct walk *w, const struct node *root)
{
	struct d2c_comparer *c = &w->comparer;
	struct d2c_symbol a = symbol_of(w, 0, root->exports[0]),
			  b = symbol_of(w, 1, root->exports[1]);
	unsigned kind = kind_of_export(w, 1, root->exports[1]);
	size_t before = c->changes->list.count;

	if (root->kind && kind && root->kind != kind) {
		d2c_note_words(c, D2C_VERB_CHANGED_KIND, d2c_kind_name(root->kind),
			       d2c_kind_name(kind));
		return;
	}
	if (root->pair.ids[0] && root->pair.ids[1])
		d2c_compare_uses(c, root->pair);
	else
		note_unseen(w, D2C_UNSEEN_SYMBOLS, root->name);
	if (root->kind != D2C_VAR)
		return;
	/* An assembler gives no size unless it is told one. */
	if (c->changes->list.count == before && a.size && b.size)
		d2c_note_figures(c, D2C_VERB_CHANGED_SIZE, a.size, b.size);
	d2c_note_words(c, D2C_VERB_CHANGED_STORAGE, a.type == STT_TLS ? "thread-local" : "static",
		       b.type == STT_TLS ? "thread-local" : "static");
	if (root->pair.ids[0] && !is_constant(w, root->pair, 0) && is_constant(w, root->pair, 1))
		d2c_note_words(c, D2C_VERB_CHANGED_STORAGE, "writable", "read-only");
}

/*
 * As glibc binds: a version needs that version. A user that knows none gets the symbol without
 * one, else that of the file's first version, else the default.
 */
static const struct d2c_export *find_binding(const struct d2c_exports *exports,
					     const struct d2c_export *wanted)
{
	const struct d2c_export *at = d2c_exports_find(exports, wanted->name), *best = NULL;

	for (; at && at < exports->list.at + exports->list.count &&
	       strcmp(at->name, wanted->name) == 0;
	     at++) {
		if (strcmp(at->version, wanted->version) == 0)
			return at;
		if (at->version_number == VER_NDX_GLOBAL + 1 || (!best && !at->is_old_version))
			best = at;
	}
	return *wanted->version ? NULL : best;
}

static bool is_wanted(const struct walk *w, unsigned s, const struct d2c_export *export)
{
	const struct d2c_diff_options *options = w->comparer.comparison->options;

	/* A program's copy of a library's variable has that library's version. */
	if (export->version_number > VER_NDX_GLOBAL && !*export->version)
		return false;
	if (d2c_find_choice(LINKER_SYMBOLS, ' ', export->name, strlen(export->name)) >= 0)
		return false;
	return !options->patterns || d2c_patterns_take(options->patterns, options->is_matched,
						       kind_of_export(w, s, export), export->name);
}

static const char *label_of(struct walk *w, const struct d2c_export *export)
{
	w->text.size = 0;
	d2c_put_format(&w->text, "%s%s%s", export->name, *export->version ? "@" : "",
		       export->version);
	return keep(w, d2c_buffer_text(&w->text));
}

static void add_root(struct walk *w, struct node root)
{
	w->comparer.failed |= !D2C_PUSH(&w->nodes, root) || !D2C_PUSH(&w->links.roots, root.name);
}

/* Gives the first file's exports a root each, and notes those that only the second has. */
static void pair_exports(struct walk *w)
{
	const struct d2c_exports *first = &interface_of(w, 0)->exports;
	const struct d2c_exports *second = &interface_of(w, 1)->exports;
	bool *is_bound = calloc(second->list.count + 1, sizeof(*is_bound));

	w->comparer.failed |= !is_bound;
	for (size_t i = 0; is_bound && i < first->list.count; i++) {
		const struct d2c_export *a = &first->list.at[i], *b = find_binding(second, a);

		if (b)
			is_bound[b - second->list.at] = true;
		if (is_wanted(w, 0, a))
			add_root(w, (struct node){ { { type_of_export(w, 0, a),
						       type_of_export(w, 1, b) } },
						   { a, b },
						   .kind = kind_of_export(w, 0, a),
						   .name = label_of(w, a) });
	}
	for (size_t i = 0; is_bound && i < second->list.count; i++) {
		const struct d2c_export *b = &second->list.at[i];

		if (!is_bound[i] && is_wanted(w, 1, b)) {
			d2c_begin_subject(&w->comparer, kind_of_export(w, 1, b), label_of(w, b),
					  "");
			d2c_note_absence(&w->comparer, 1);
		}
	}
	free(is_bound);
}

static void add_named_type(struct walk *w, struct d2c_diff_pair pair)
{
	const struct d2c_graph *graph = w->comparer.sides[0].graph;
	const struct d2c_type *type = type_at(w, pair, 0);
	d2c_name name = type->name ? type->name : d2c_graph_items(graph, pair.ids[0])->name;

	add_root(w, (struct node){ pair, .kind = type->kind,
				   .name = keep(w, d2c_graph_text(graph, name)) });
}

/* A loader would not take the one file for the other. */
static void compare_files(struct walk *w)
{
	const struct d2c_object *a = w->comparer.sides[0].types->object;
	const struct d2c_object *b = w->comparer.sides[1].types->object;

	d2c_compare_pointer_sizes(&w->comparer);
	if (!a || !b)
		return;
	d2c_begin_subject(&w->comparer, D2C_SUBJECT_FILE, "", "");
	d2c_note_figures(&w->comparer, D2C_VERB_CHANGED_MACHINE, a->machine, b->machine);
	if (d2c_object_soname(a) && d2c_object_soname(b))
		d2c_note_words(&w->comparer, D2C_VERB_CHANGED_SONAME, d2c_object_soname(a),
			       d2c_object_soname(b));
}

static void compare_node(struct walk *w, uint32_t number)
{
	struct node node = w->nodes.at[number];

	/* A prototype, or a definition beside a forward. */
	if (!node.name)
		return;
	w->subject = w->user = number;
	d2c_begin_subject(&w->comparer, node.kind, node.name, node.path ? node.path : "");
	if (number >= w->links.roots.count)
		compare_definitions(w, &node);
	else if (!node.exports[0])
		d2c_compare_uses(&w->comparer, node.pair);
	else if (node.exports[1])
		compare_symbols(w, &node);
	else
		d2c_note_absence(&w->comparer, 0);
}

/* The nodes' changes lie in their order, from position `first` on. */
static bool add_reaches(struct walk *w, size_t first)
{
	struct d2c_changes *changes = w->comparer.changes;
	uint32_t *targets = calloc(w->nodes.count + 1, sizeof(*targets));
	struct d2c_reach *reaches;
	size_t count = 0;
	bool ok;

	for (uint32_t i = 0; targets && i < w->nodes.count; i++)
		if (w->nodes.at[i].changes_end > (i ? w->nodes.at[i - 1].changes_end : first))
			targets[count++] = i;
	reaches = d2c_arena_alloc(&changes->texts, (count + 1) * sizeof(*reaches));
	w->links.node_count = (uint32_t)w->nodes.count;
	ok = targets && reaches &&
	     d2c_find_reaches(&w->links, targets, count,
			      w->comparer.comparison->options->most_users, reaches,
			      &changes->texts);
	for (size_t i = 0; ok && i < count; i++)
		while (first < w->nodes.at[targets[i]].changes_end)
			changes->list.at[first++].reach = &reaches[i];
	free(targets);
	return ok;
}

void d2c_compare_interfaces(struct d2c_comparison *c, const d2c_diff_pair_list *named,
			    struct d2c_changes *changes)
{
	struct walk w = { .comparer = { .comparison = c,
					.sides = c->sides,
					.changes = changes,
					.are_compatible = hook } };
	size_t first;

	pair_exports(&w);
	for (size_t i = 0; i < named->count; i++)
		add_named_type(&w, named->at[i]);
	if (w.nodes.count)
		compare_files(&w);
	changes->root_count += w.nodes.count;
	first = changes->list.count;
	for (uint32_t i = 0; i < w.nodes.count && !w.comparer.failed; i++) {
		compare_node(&w, i);
		w.nodes.at[i].changes_end = changes->list.count;
	}
	c->failed |= w.comparer.failed || w.text.failed || !add_reaches(&w, first);
	c->failed |= !d2c_comparer_finish(&w.comparer);
	free(w.nodes.at);
	free(w.links.list.at);
	free((void *)w.links.roots.at);
	d2c_map_free(&w.numbers);
	d2c_buffer_free(&w.text);
}
