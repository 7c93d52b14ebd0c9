/*
 * A layout as a picture: rows of eight bytes, with a box for each member and each hole. Many full
 * rows of one member are drawn as one tall box, and a member that overlaps starts a new row.
 */
#include "graph/declare.h"
#include "inspect/show/show.h"
#include "inspect/text.h"

#include <inttypes.h>

enum {
	ROW_BITS = 64,
	BIT_WIDTH = 11,
	ROW_WIDTH = ROW_BITS * BIT_WIDTH,
	ROW_HEIGHT = 26,
	BASELINE = 17,
	LETTER_WIDTH = 8,
	LEFT = 80,
	RIGHT = 120,
	MAX_DEPTH = 32,
	MAX_OPENED_MEMBERS = 1 << 12,
};

static const char style[] =
	"<style>text{font:13px monospace;fill:#222} .title{font-weight:bold}"
	" .offset{fill:#666;text-anchor:end} .label{text-anchor:middle} .cache{fill:#1c5fb0}"
	" rect{stroke:#555;stroke-width:.7} line{stroke:#1c5fb0;stroke-width:2;"
	"stroke-dasharray:6 4} .page{fill:#fff;stroke:none} .hole{fill:url(#hatch)}"
	" .number{fill:#cfe5f7} .pointer{fill:#d4edd0} .array{fill:#fdeec2} .nested{fill:#e4d8f3}"
	"</style>\n"
	"<pattern id='hatch' width='8' height='8' patternUnits='userSpaceOnUse'>"
	"<path d='M0 0h8v8h-8z' fill='#fff'/><path d='M0 8L8 0' stroke='#f0a0a0'/></pattern>\n";

struct painter {
	const struct d2c_catalog *catalog;
	const struct d2c_show_options *options;
	struct d2c_buffer svg, label;
	uint64_t y;	   /* the top of the row that is being filled */
	uint64_t position; /* in bits: where the last box ended */
	bool row_is_open;
	uint64_t opened_members;
};

struct box {
	uint64_t start, end; /* in bits */
	const char *class_name;
	const char *short_label; /* for where the painter's label does not fit */
};

/* Anything but printable ASCII becomes '?', so that the XML is valid whatever the names are. */
static void put_escaped(struct d2c_buffer *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("<>&", *text))
			d2c_put_format(out, "&#%d;", *text);
		else
			d2c_put_bytes(out, *text >= ' ' && *text <= '~' ? text : "?", 1);
	}
}

static void put_text(struct painter *p, const char *class_name, uint64_t x, uint64_t y,
		     const char *text)
{
	d2c_put_format(&p->svg, "<text class='%s' x='%" PRIu64 "' y='%" PRIu64 "'>", class_name, x,
		       y + BASELINE);
	put_escaped(&p->svg, text);
	d2c_put_text(&p->svg, "</text>\n");
}

static void open_row(struct painter *p)
{
	uint64_t offset = p->position / ROW_BITS * (ROW_BITS / 8);
	char text[48];

	snprintf(text, sizeof(text), p->options->hex ? "%#" PRIx64 : "%" PRIu64, offset);
	put_text(p, "offset", LEFT - LETTER_WIDTH, p->y, text);
	if (offset && offset % p->options->cache_line == 0) {
		d2c_put_format(&p->svg,
			       "<line x1='%d' x2='%d' y1='%" PRIu64 "' y2='%" PRIu64 "'/>\n",
			       LETTER_WIDTH, LEFT + ROW_WIDTH + RIGHT - LETTER_WIDTH, p->y, p->y);
		snprintf(text, sizeof(text), "line %" PRIu64, offset / p->options->cache_line);
		put_text(p, "cache", LEFT + ROW_WIDTH + LETTER_WIDTH, p->y, text);
	}
	p->row_is_open = true;
}

static void close_row(struct painter *p, uint64_t height)
{
	p->y += p->row_is_open ? height : 0;
	p->row_is_open = false;
}

/* Draws as much of the box as is one rectangle. */
static void draw_piece(struct painter *p, const struct box *box)
{
	uint64_t column = p->position % ROW_BITS, left = box->end - p->position;
	uint64_t bits = D2C_MIN(left, ROW_BITS - column), rows = column ? 0 : left / ROW_BITS;
	uint64_t x = LEFT + column * BIT_WIDTH, width = bits * BIT_WIDTH;
	uint64_t height = rows > 1 ? 2 * ROW_HEIGHT : ROW_HEIGHT;
	const char *label = d2c_buffer_text(&p->label);

	if (!p->row_is_open)
		open_row(p);
	d2c_put_format(&p->svg,
		       "<rect class='%s' x='%" PRIu64 "' y='%" PRIu64 "' width='%" PRIu64
		       "' height='%" PRIu64 "'><title>",
		       box->class_name, x, p->y, width, height);
	put_escaped(&p->svg, label);
	d2c_put_format(&p->svg, " (offset %" PRIu64 ")</title></rect>\n", box->start / 8);
	if (strlen(label) * LETTER_WIDTH > width)
		label = box->short_label;
	if (strlen(label) * LETTER_WIDTH <= width)
		put_text(p, "label", x + width / 2, p->y, label);
	if (rows > 1) {
		char text[32];

		snprintf(text, sizeof(text), "%" PRIu64 " bytes", (box->end - box->start) / 8);
		put_text(p, "label", x + width / 2, p->y + ROW_HEIGHT, text);
	}
	p->position += rows ? rows * ROW_BITS : bits;
	if (p->position % ROW_BITS == 0)
		close_row(p, height);
}

static void draw_box(struct painter *p, const struct box *box)
{
	if (box->start != p->position)
		close_row(p, ROW_HEIGHT);
	p->position = box->start;
	while (p->position < box->end)
		draw_piece(p, box);
	p->label.size = 0;
}

static void draw_gap(struct painter *p, uint64_t end, const char *what)
{
	uint64_t bits = end - p->position;

	if (end <= p->position)
		return;
	d2c_put_format(&p->label, "%" PRIu64 "-%s %s", bits % 8 ? bits : bits / 8,
		       bits % 8 ? "bit" : "byte", what);
	draw_box(p, &(struct box){ p->position, end, "hole", what });
}

static const char *class_of(unsigned kind)
{
	if (kind == D2C_POINTER || kind == D2C_ARRAY)
		return d2c_kind_name(kind);
	return d2c_is_aggregate(kind) ? "nested" : "number";
}

static void draw_members(struct painter *p, d2c_id id, uint64_t base, unsigned depth)
{
	const struct d2c_graph *graph = p->catalog->graph;
	const struct d2c_item *members = d2c_graph_items(graph, id);
	uint32_t count = d2c_graph_type(graph, id)->item_count;
	bool is_partial = d2c_graph_type(graph, id)->flags & D2C_PARTIAL;
	uint64_t reached = base;

	p->opened_members += count;
	for (const struct d2c_item *member = members; member < members + count; member++) {
		const struct d2c_type *bare = d2c_bare_type(p->catalog, member->type);
		uint64_t start = base + d2c_member_offset(member);
		struct box box = { start, start + d2c_member_bits(p->catalog, member),
				   class_of(bare->kind), d2c_graph_text(graph, member->name) };

		draw_gap(p, start, is_partial && member == members ? "unknown" : "hole");
		if (d2c_is_aggregate(bare->kind) && (!member->name || p->options->expand) &&
		    depth < MAX_DEPTH && p->opened_members < MAX_OPENED_MEMBERS) {
			draw_members(p, p->catalog->entries[member->type].bare, start, depth + 1);
		} else {
			d2c_put_declaration(&p->label, graph, member->type, box.short_label);
			if (d2c_member_width(member))
				d2c_put_format(&p->label, ":%u", d2c_member_width(member));
			draw_box(p, &box);
		}
		reached = D2C_MAX(reached, p->position);
	}
	/* What follows a union follows its longest member. */
	if (reached > p->position) {
		close_row(p, ROW_HEIGHT);
		p->position = reached;
	}
}

static void draw_layout(struct painter *p, d2c_id id)
{
	const struct d2c_graph *graph = p->catalog->graph;
	d2c_id layout = d2c_layout_behind(p->catalog, id);
	const struct d2c_type *type = d2c_graph_type(graph, layout);

	d2c_put_format(&p->label, "%s %s: %" PRIu64 " bytes",
		       d2c_kind_name(d2c_graph_type(graph, id)->kind), d2c_type_name(graph, id),
		       type->size);
	put_text(p, "title", LEFT, p->y, d2c_buffer_text(&p->label));
	p->label.size = p->position = p->opened_members = 0;
	p->y += ROW_HEIGHT;
	draw_members(p, layout, 0, 0);
	draw_gap(p, d2c_bits_of(type->size), type->flags & D2C_PARTIAL ? "unknown" : "padding");
	close_row(p, ROW_HEIGHT);
	p->y += ROW_HEIGHT / 2;
}

bool d2c_show_svg(const struct d2c_catalog *catalog, const d2c_id_list *records,
		  const struct d2c_show_options *options, FILE *out, struct d2c_error *err)
{
	struct painter p = { .catalog = catalog, .options = options, .y = ROW_HEIGHT / 4 };
	bool ok;

	for (size_t i = 0; i < records->count; i++)
		draw_layout(&p, records->at[i]);
	ok = !p.svg.failed && !p.label.failed;
	if (ok)
		fprintf(out,
			"<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%" PRIu64
			"'>\n%s<rect class='page' width='100%%' height='100%%'/>\n%s</svg>\n",
			LEFT + ROW_WIDTH + RIGHT, p.y, style, d2c_buffer_text(&p.svg));
	d2c_buffer_free(&p.svg);
	d2c_buffer_free(&p.label);
	return ok || d2c_fail_memory(err);
}
