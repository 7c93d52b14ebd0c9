#include "inspect/show/printer.h"

#include <inttypes.h>

void d2c_printer_part(struct d2c_printer *p, enum d2c_colour colour, const char *text,
		      size_t length)
{
	if (p->out)
		d2c_write_text(p->out, p->options->colour ? colour : D2C_PLAIN, text, length);
	p->column += length;
}

void d2c_printer_scratch(struct d2c_printer *p, enum d2c_colour colour)
{
	d2c_printer_word(p, colour, d2c_buffer_text(&p->scratch));
	p->scratch.size = 0;
}

void d2c_printer_word(struct d2c_printer *p, enum d2c_colour colour, const char *text)
{
	d2c_printer_part(p, colour, text, strlen(text));
}

void d2c_printer_control(const struct d2c_printer *p, char control)
{
	if (p->out)
		fputc(control, p->out);
}

void d2c_printer_indent(struct d2c_printer *p)
{
	if (p->wants_blank_line)
		d2c_printer_control(p, '\n');
	p->wants_blank_line = false;
	for (unsigned i = 0; i < p->depth; i++)
		d2c_printer_control(p, '\t');
	p->column = (size_t)p->depth * D2C_TAB_WIDTH;
}

void d2c_printer_spaces_to(struct d2c_printer *p, size_t column)
{
	do
		d2c_printer_word(p, D2C_PLAIN, " ");
	while (p->column < column);
}

void d2c_printer_remark(struct d2c_printer *p, enum d2c_colour colour)
{
	d2c_printer_indent(p);
	d2c_printer_word(p, colour, "/* ");
	d2c_printer_scratch(p, colour);
	d2c_printer_word(p, colour, " */");
	d2c_printer_control(p, '\n');
}

void d2c_printer_gap(struct d2c_printer *p, struct d2c_gap gap, const char *what)
{
	const uint64_t counts[] = { gap.bits, gap.bytes };

	p->wants_blank_line |= gap.bits || gap.bytes;
	for (size_t i = 0; i < D2C_COUNT_OF(counts); i++) {
		if (!counts[i])
			continue;
		d2c_put_text(&p->scratch, "XXX ");
		d2c_put_count(&p->scratch, counts[i], i ? "byte" : "bit");
		d2c_put_text(&p->scratch, what);
		d2c_printer_remark(p, D2C_RED);
	}
	p->wants_blank_line |= gap.bits || gap.bytes;
}

void d2c_printer_cache_line(struct d2c_printer *p, uint64_t offset)
{
	uint64_t line = offset / p->options->cache_line, past = offset % p->options->cache_line;

	if (line <= p->cache_line)
		return;
	p->cache_line = line;
	d2c_put_format(&p->scratch, "--- cacheline %" PRIu64 " boundary (%" PRIu64 " bytes) ", line,
		       offset - past);
	if (past) {
		d2c_put_text(&p->scratch, "was ");
		d2c_put_count(&p->scratch, past, "byte");
		d2c_put_text(&p->scratch, " ago ");
	}
	d2c_put_text(&p->scratch, "---");
	d2c_printer_remark(p, D2C_BLUE);
}

void d2c_printer_add_figure(struct d2c_printer *p, const char *label, uint64_t value,
			    const char *unit)
{
	if (value)
		d2c_put_format(&p->scratch, "%s%s: %" PRIu64 "%s", p->scratch.size ? ", " : "",
			       label, value, unit);
}

void d2c_printer_figures(struct d2c_printer *p)
{
	if (p->scratch.size)
		d2c_printer_remark(p, D2C_FAINT);
}

void d2c_printer_summary(struct d2c_printer *p, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(p->graph, id);
	struct d2c_usage usage = d2c_usage_of(p->catalog, id);
	uint64_t last_line = type->size % p->options->cache_line;

	p->wants_blank_line = type->item_count != 0;
	d2c_put_format(&p->scratch, "size: %" PRIu64 ", cachelines: %" PRIu64 ", members: %u",
		       type->size, type->size / p->options->cache_line + (last_line != 0),
		       type->item_count);
	d2c_printer_figures(p);
	if (usage.holes || usage.bit_holes) {
		d2c_printer_add_figure(p, "sum members", usage.member_bytes, "");
		d2c_printer_add_figure(p, "holes", usage.holes, "");
		d2c_printer_add_figure(p, "sum holes", usage.in_holes.bytes, "");
		d2c_printer_figures(p);
		d2c_printer_add_figure(p, "sum bitfield members", usage.bit_field_bits, " bits");
		d2c_printer_add_figure(p, "bit holes", usage.bit_holes, "");
		d2c_printer_add_figure(p, "sum bit holes", usage.in_holes.bits, " bits");
		d2c_printer_figures(p);
	}
	d2c_printer_add_figure(p, "padding", usage.padding.bytes, "");
	d2c_printer_figures(p);
	d2c_printer_add_figure(p, "bit_padding", usage.padding.bits, " bits");
	d2c_printer_figures(p);
	d2c_printer_add_figure(p, "last cacheline", last_line, " bytes");
	d2c_printer_figures(p);
}
