#include "abi/symmeta/link/script.h"

#include "abi/symmeta/link/copy_table.h"

#include <inttypes.h>

static void put_regions(const struct d2c_link *link, struct d2c_buffer *script)
{
	d2c_put_text(script, "MEMORY {\n");
	for (size_t i = 0; i < link->placements.count; i++)
		d2c_put_format(script,
			       "location_%zu : ORIGIN = 0x%" PRIx64 ", LENGTH = %" PRIu64 "\n",
			       i + 1, link->placements.at[i].start, link->placements.at[i].size);
	if (link->copy_table_size)
		d2c_put_format(script,
			       "location_table : ORIGIN = 0x%" PRIx64 ", LENGTH = %" PRIu64 "\n",
			       link->copy_table, link->copy_table_size);
	d2c_put_text(script, "}\n");
}

static void put_locations(const struct d2c_link *link, struct d2c_buffer *script)
{
	d2c_put_text(script, "SECTIONS {\n");
	if (link->copy_table_size) {
		d2c_put_format(script,
			       D2C_PLACEMENT_PREFIX "table 0x%" PRIx64 " : AT(0x%" PRIx64 ") { ",
			       link->copy_table, link->copy_table);
		d2c_link_put_copy_table(link, script);
		d2c_put_text(script, link->declares_regions ? " } > location_table\n" : " }\n");
	}
	for (size_t i = 0; i < link->placements.count; i++) {
		uint64_t start = link->placements.at[i].start;

		/* AT() also makes lld begin a new segment, where it would span the gap. */
		d2c_put_format(script,
			       D2C_PLACEMENT_PREFIX "%zu 0x%" PRIx64 " : AT(0x%" PRIx64
						    ") { KEEP(*(" D2C_PLACEMENT_PREFIX "%zu)) }",
			       i + 1, start, link->placements.at[i].load_address, i + 1);
		if (link->declares_regions)
			d2c_put_format(script, " > location_%zu", i + 1);
		d2c_put_text(script, "\n");
	}
	/* After all that is loaded, so that nothing follows them to their addresses. */
	d2c_put_text(script, link->has_script ? "}\n" : "} INSERT AFTER .comment;\n");
}

/* Below the data is the one place that is neither initialised nor taken for the heap. */
static void put_noinit(const struct d2c_link *link, struct d2c_buffer *script)
{
	d2c_put_format(script,
		       "SECTIONS {\n"
		       ".noinit : { *(.noinit) }\n"
		       ".persistent : { *(.persistent) }\n"
		       "} INSERT BEFORE %s;\n",
		       link->noinit_anchor);
}

/* lld puts a section that no script names behind one like it, unless that has --section-start. */
static void add_options(struct d2c_link *link, const char *path, struct d2c_words *command)
{
	d2c_words_add(command, "-T");
	d2c_words_add(command, path);
	for (size_t i = 0; link->has_script && link->is_lld && i < link->placements.count; i++)
		d2c_words_add(command, d2c_scratch_text(&link->scratch,
							"--section-start=" D2C_PLACEMENT_PREFIX
							"%zu=0x%" PRIx64,
							i + 1, link->placements.at[i].start));
	if (link->has_script && link->is_lld && link->copy_table_size)
		d2c_words_add(command, d2c_scratch_text(&link->scratch,
							"--section-start=" D2C_PLACEMENT_PREFIX
							"table=0x%" PRIx64,
							link->copy_table));
}

bool d2c_link_add_script(struct d2c_link *link, struct d2c_words *command, struct d2c_error *err)
{
	const char *path = d2c_scratch_path(&link->scratch, "symmeta.ld");
	struct d2c_buffer script = { 0 };

	if (!link->placements.count && !link->noinit_anchor)
		return true;
	if (link->noinit_anchor)
		put_noinit(link, &script);
	if (link->declares_regions)
		put_regions(link, &script);
	if (link->placements.count)
		put_locations(link, &script);
	add_options(link, path, command);
	return d2c_scratch_write(&link->scratch, path, &script, err);
}
