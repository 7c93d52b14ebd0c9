#include "support/table.h"

#include "support/array.h"

#include <stdlib.h>
#include <string.h>

enum {
	SMALL_TABLE = 4096, /* slots */
};

static void place(struct d2c_table *table, struct d2c_bucket slot)
{
	uint32_t position = slot.hash & table->mask;

	while (table->slots[position].id)
		position = (position + 1) & table->mask;
	table->slots[position].hash = slot.hash;
	D2C_PUBLISH(table->slots[position].id, slot.id);
	table->count++;
}

bool d2c_table_grow(struct d2c_table *table, size_t wanted, d2c_outgrown_list *outgrown)
{
	struct d2c_table grown = { 0 };
	/* While memory is no concern, larger steps move each id less often. */
	size_t size = D2C_MIN(D2C_MAX(4 * ((size_t)table->mask + 1), 64), SMALL_TABLE);

	if (wanted > UINT32_MAX / 4)
		return false;
	while (size / 8 * 5 < wanted)
		size *= 2;
	grown.slots = calloc(size, sizeof(*grown.slots));
	if (!grown.slots || (outgrown && !D2C_PUSH(outgrown, table->slots))) {
		free(grown.slots);
		return false;
	}
	grown.mask = (uint32_t)(size - 1);
	for (size_t i = 0; table->slots && i <= table->mask; i++)
		if (table->slots[i].id)
			place(&grown, table->slots[i]);
	if (!outgrown)
		free(table->slots);
	D2C_PUBLISH(table->slots, grown.slots);
	D2C_PUBLISH(table->mask, grown.mask);
	table->limit = (uint32_t)(size / 8 * 5);
	return true;
}

bool d2c_table_add(struct d2c_table *table, uint32_t hash, uint32_t id)
{
	if (!d2c_table_reserve(table, (size_t)table->count + 1))
		return false;
	place(table, (struct d2c_bucket){ hash, id });
	return true;
}

void d2c_table_clear(struct d2c_table *table)
{
	/* Clearing costs the table's size, so one that was large for an earlier use is let go. */
	if (table->count < table->limit / 8 && table->limit > SMALL_TABLE)
		d2c_table_free(table);
	else if (table->count)
		memset(table->slots, 0, ((size_t)table->mask + 1) * sizeof(*table->slots));
	table->count = 0;
}

void d2c_table_free(struct d2c_table *table)
{
	free(table->slots);
	*table = (struct d2c_table){ 0 };
}
