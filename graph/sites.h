/*
 * Inline sites in the graph: where a function was inlined, and where its arguments are there.
 *
 * - Only a D2C_SITES record refers to D2C_ARGUMENTS, and only that to D2C_LOCATION.
 * - A site's arguments are as many as its function's parameters.
 * - A location holds when control is at the site, before the instruction there has run.
 */
#pragma once

#include "graph/graph.h"

/* The name of a D2C_SITES record is this, and then that of the ELF section: "inline.text". */
#define D2C_SITES_PREFIX "inline"
/* In place of a register's DWARF number: the frame base of the function that holds the site. */
#define D2C_FRAME_BASE UINT32_MAX
#define D2C_MAX_ARGUMENT_SIZE 16

/* A location's `detail`. Each item's value is one word of 32 bits; a wide number starts low. */
enum d2c_location_flag {
	D2C_LOCATION_SIGNED = 1 << 0,	/* said of the constant or the offset */
	D2C_LOCATION_CONSTANT = 1 << 1, /* the words are the argument */
	D2C_LOCATION_ADDRESS = 1 << 2,	/* the constant counts from the image's base */
	D2C_LOCATION_REGISTER = 1 << 3, /* the first word; without an offset there may be a pair */
	D2C_LOCATION_MEMORY = 1 << 4,	/* the argument lies at that address */
	D2C_LOCATION_OFFSET = 1 << 5,	/* the other words are added to the register */
};

/* A site takes two items, and no other thing does. */
enum {
	D2C_ITEMS_PER_SITE = 2,
};

struct d2c_site {
	d2c_id function;  /* a D2C_FUNC */
	d2c_id arguments; /* a D2C_ARGUMENTS */
	uint32_t offset;  /* in the ELF section */
};

static inline uint32_t d2c_site_count(const struct d2c_type *sites)
{
	return sites->item_count / D2C_ITEMS_PER_SITE;
}

static inline struct d2c_site d2c_site_at(const struct d2c_item *items, size_t index)
{
	items += index * D2C_ITEMS_PER_SITE;
	return (struct d2c_site){ items[0].type, items[1].type, (uint32_t)items[0].value };
}

static inline void d2c_site_put(struct d2c_item *items, size_t index, struct d2c_site site)
{
	items += index * D2C_ITEMS_PER_SITE;
	items[0] = (struct d2c_item){ .type = site.function, .value = site.offset };
	items[1] = (struct d2c_item){ .type = site.arguments };
}

/* Whether each of its arguments has a location. */
static inline bool d2c_site_is_complete(const struct d2c_graph *graph, struct d2c_site site)
{
	for (uint32_t i = 0; i < d2c_graph_type(graph, site.arguments)->item_count; i++)
		if (!d2c_graph_items(graph, site.arguments)[i].type)
			return false;
	return true;
}

enum {
	D2C_LOCATION_WORDS_SHOWN = 8,
	D2C_LOCATION_TEXT_SIZE = 128,
};

/*
 * As bpftool spells a location: "reg1", "*(fbreg - 0x10)", "const 0x5". Of one that makes no sense
 * it gives the first words, and reads no others.
 */
void d2c_location_text(const struct d2c_type *location, const struct d2c_item *words,
		       char text[D2C_LOCATION_TEXT_SIZE]);
