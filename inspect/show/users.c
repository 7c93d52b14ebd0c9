#include "inspect/show/users.h"

#include <stdlib.h>

enum {
	/* As far as a declarator is spelled out. */
	MAX_CHAIN = 128,
};

enum use {
	EMBEDS,
	POINTS_TO,
	TAKES,
	RETURNS,
	USE_COUNT,
};

static const char *const use_names[] = { "embeds", "points to", "takes", "returns" };

enum {
	KNOWN = 1 << USE_COUNT,
	/* It is made of an anonymous struct or union, whose members are told as their owner's. */
	OPENS = KNOWN << 1,
};

struct candidate {
	d2c_id id;
	unsigned uses; /* of what it declares, or of all its members */
};

struct survey {
	struct d2c_report *report;
	const struct d2c_graph *graph;
	d2c_id target;
	uint8_t *uses; /* by id: a bit for each way in which it uses the target */
	D2C_ARRAY(struct candidate) candidates;
	struct d2c_buffer path;
	d2c_id user;
	uint64_t opened_members;
};

/* A forward counts as each definition of its name. */
static bool is_target(const struct survey *s, d2c_id id, const struct d2c_type *type)
{
	const struct d2c_type *target;

	if (type->kind != D2C_FORWARD)
		return id == s->target;
	target = d2c_graph_type(s->graph, s->target);
	return type->name == target->name && type->detail == d2c_declared_kind(target);
}

static unsigned find_uses(struct survey *s, d2c_id id, unsigned depth);

static inline unsigned uses_of(struct survey *s, d2c_id id, unsigned depth)
{
	return s->uses[id] || depth > MAX_CHAIN ? s->uses[id] : find_uses(s, id, depth);
}

static unsigned find_uses(struct survey *s, d2c_id id, unsigned depth)
{
	const unsigned direct = 1 << EMBEDS | 1 << POINTS_TO;
	const struct d2c_type *type = d2c_graph_type(s->graph, id);
	unsigned uses = 0;

	s->uses[id] = KNOWN;
	if (is_target(s, id, type))
		uses = 1 << EMBEDS;
	else if (d2c_has_ref(type->kind))
		uses = uses_of(s, type->ref, depth + 1);
	else if (d2c_is_aggregate(type->kind) && !type->name)
		uses = OPENS;
	if (type->kind == D2C_TYPEDEF || type->kind == D2C_POINTER)
		uses &= ~OPENS;
	if (type->kind == D2C_POINTER && uses & 1 << EMBEDS && id != s->target)
		uses ^= direct;
	if (type->kind == D2C_PROTO && id != s->target) {
		const struct d2c_item *items = d2c_graph_items(s->graph, id);

		uses = uses & direct ? 1 << RETURNS : 0;
		for (uint32_t i = 0; i < type->item_count; i++)
			uses |= uses_of(s, items[i].type, depth + 1) & direct ? 1 << TAKES : 0;
	}
	return s->uses[id] = (uint8_t)(uses | KNOWN);
}

static void print_use(struct survey *s, enum use use, d2c_id type)
{
	struct d2c_report *report = s->report;
	const char *kind = d2c_kind_name(d2c_graph_type(s->graph, s->user)->kind);
	const char *name = d2c_type_name(s->graph, s->user), *path = d2c_buffer_text(&s->path);
	const char *spelling = d2c_spell_type(report, type);

	if (!report->json) {
		static const char indent[] = "           "; /* as wide as the first column */
		const char *const words[] = { use_names[use], &indent[strlen(use_names[use])],
					      kind,	      " ",
					      name,	      path,
					      ": ",	      spelling };

		d2c_print_words(report, words, D2C_COUNT_OF(words));
		return;
	}
	d2c_json_open_object(report->json, NULL);
	d2c_json_string(report->json, "use", use_names[use]);
	d2c_json_string(report->json, "kind", kind);
	d2c_json_string(report->json, "name", name);
	d2c_json_string(report->json, "member", *path ? path + 1 : NULL);
	d2c_json_string(report->json, "type", spelling);
	d2c_json_close_object(report->json);
}

static void visit_members(struct survey *s, enum use use, d2c_id owner, unsigned depth)
{
	const struct d2c_item *members = d2c_graph_items(s->graph, owner);
	uint32_t count = d2c_graph_type(s->graph, owner)->item_count;
	size_t length = s->path.size;

	s->opened_members += depth ? count : 0;
	for (const struct d2c_item *member = members; member < members + count; member++) {
		unsigned uses = s->uses[member->type];

		if (!(uses & (1 << use | OPENS)))
			continue;
		if (member->name) {
			d2c_put_text(&s->path, ".");
			d2c_put_text(&s->path, d2c_graph_text(s->graph, member->name));
		}
		if (!(uses & OPENS))
			print_use(s, use, member->type);
		else if (depth < D2C_MAX_OPENED_DEPTH && s->opened_members < D2C_MAX_OPENED_MEMBERS)
			visit_members(s, use, s->report->catalog->entries[member->type].core,
				      depth + 1);
		s->path.size = length;
	}
}

static bool declares(const struct d2c_type *type)
{
	return d2c_is_symbol(type->kind) || type->kind == D2C_TYPEDEF;
}

static void visit(struct survey *s, enum use use, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(s->graph, id);

	s->user = id;
	s->opened_members = 0;
	if (d2c_is_aggregate(type->kind) && type->name)
		visit_members(s, use, id, 0);
	else if (declares(type) && s->uses[type->ref] & OPENS)
		visit_members(s, use, s->report->catalog->entries[type->ref].core, 0);
	else if (declares(type) && s->uses[type->ref] & 1 << use)
		print_use(s, use, type->ref);
}

static bool list_candidates(struct survey *s)
{
	for (d2c_id id = 1; id < d2c_graph_end(s->graph); id++) {
		const struct d2c_type *type = d2c_graph_type(s->graph, id);
		unsigned uses = 0;

		/* In the order of ids, few chains are too long. Nothing is made of a symbol. */
		if (!d2c_is_symbol(type->kind))
			uses_of(s, id, 0);
		if (declares(type)) {
			uses = uses_of(s, type->ref, 1);
		} else if (d2c_is_aggregate(type->kind)) {
			const struct d2c_item *members = d2c_graph_items(s->graph, id);

			for (uint32_t i = 0; i < type->item_count; i++)
				uses |= uses_of(s, members[i].type, 0);
		}
		if (uses & ~KNOWN && !D2C_PUSH(&s->candidates, (struct candidate){ id, uses }))
			return false;
	}
	return true;
}

bool d2c_show_users(struct d2c_report *report, d2c_id id, struct d2c_error *err)
{
	const struct d2c_graph *graph = report->catalog->graph;
	struct survey s = { report, graph, id, .uses = calloc(d2c_graph_end(graph), 1) };
	bool ok = s.uses && list_candidates(&s);

	d2c_print_line(report, D2C_FAINT, "/* users of %s */", d2c_spell_type(report, id));
	if (report->json) {
		d2c_open_answer(report, "users", id);
		d2c_json_open_array(report->json, "users");
	}
	for (enum use use = 0; use < USE_COUNT; use++)
		for (size_t i = 0; ok && i < s.candidates.count; i++)
			if (s.candidates.at[i].uses & (1 << use | OPENS))
				visit(&s, use, s.candidates.at[i].id);
	if (report->json) {
		d2c_json_close_array(report->json);
		d2c_json_close_object(report->json);
	}
	ok = (ok && !s.path.failed) || d2c_fail_memory(err);
	d2c_buffer_free(&s.path);
	free(s.candidates.at);
	free(s.uses);
	return ok;
}
