#include "symbols/sites.h"

#include "graph/record.h"
#include "support/buffer.h"
#include "support/sort.h"
#include "symbols/abi_check.h"
#include "symbols/kfuncs.h"

#include <stdlib.h>

/* In place of a FUNC's id: Linux looks for a function of that name, and we have written none. */
#define RESERVED UINT32_MAX

struct writer {
	const struct d2c_object *object;
	const struct d2c_definitions *definitions;
	enum d2c_symbol_rules rules;
	struct d2c_graph *graph;
	struct d2c_losses *losses;

	struct d2c_table records; /* those that were added here, each once */
	d2c_id *function_by_name; /* the FUNC of a symbol, or RESERVED */
	d2c_id *function_ids;	  /* by inlined function, once it has a site */
	/* The addresses that can be written. There may be none. */
	uint64_t image_base, image_end;
};

static d2c_id add_once(struct writer *writer, const struct d2c_type *record,
		       const struct d2c_item *items)
{
	struct d2c_graph *graph = writer->graph;
	uint32_t hash = d2c_record_hash(record, items);
	struct d2c_probe probe = d2c_table_probe(&writer->records, hash);
	d2c_id id;

	while ((id = d2c_probe_next(&probe)))
		if (d2c_records_equal(record, items, d2c_graph_type(graph, id),
				      d2c_graph_items(graph, id)))
			return id;
	id = d2c_graph_add(graph, record, items);
	graph->failed |= id && !d2c_table_add(&writer->records, hash, id);
	return id;
}

/* The function of a site. */

static d2c_name name_of(const struct d2c_definition *function)
{
	return function->linkage_name ? function->linkage_name : function->name;
}

static void reserve_names(struct writer *writer, const struct d2c_symtab *table)
{
	for (uint32_t i = 1; i < table->count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(table, i);
		struct d2c_kfunc named = d2c_marked_function(symbol.name);

		if (symbol.type == STT_FUNC && symbol.section)
			named = (struct d2c_kfunc){ symbol.name, strlen(symbol.name), 0 };
		if (named.name)
			writer->function_by_name[d2c_names_find(writer->graph->names, named.name,
								named.length)] = RESERVED;
	}
}

static void list_written_functions(struct writer *writer)
{
	for (d2c_id id = 1; id < d2c_graph_end(writer->graph); id++) {
		const struct d2c_type *type = d2c_graph_type(writer->graph, id);

		if (type->kind == D2C_FUNC)
			writer->function_by_name[type->name] = id;
	}
}

/*
 * Linux takes any FUNC with a symbol's name for that symbol's, even one that only sites use. So
 * there a site may neither bring back a function that was left out, nor add a second of one name.
 * Gives 0 if that rules it out.
 */
static d2c_id add_function(struct writer *writer, const struct d2c_definition *function)
{
	const struct d2c_type record = { D2C_FUNC, .name = name_of(function),
					 .ref = function->type };
	d2c_id written = writer->function_by_name[record.name];
	d2c_id prototype = written == RESERVED ? 0 : d2c_graph_type(writer->graph, written)->ref;

	if (written && writer->rules == D2C_RULES_KERNEL)
		return prototype && d2c_types_agree(writer->graph, prototype, record.ref) ? written
											  : 0;
	return prototype == record.ref ? written : add_once(writer, &record, NULL);
}

/* Its arguments. */

static bool is_signed(const struct d2c_type *type)
{
	return (type->kind == D2C_INT || type->kind == D2C_ENUM) && type->flags & D2C_SIGNED;
}

static void put_word(struct d2c_type *location, struct d2c_item *words, uint64_t word)
{
	words[location->item_count++] = (struct d2c_item){ .value = (uint32_t)word };
}

static void put_number(struct d2c_type *location, struct d2c_item *words, uint64_t number,
		       bool is_wide)
{
	put_word(location, words, number);
	if (is_wide)
		put_word(location, words, number >> 32);
}

/* 0 if no record can say where the argument is. */
static d2c_id add_location(struct writer *writer, const struct d2c_argument *argument, d2c_id type)
{
	struct d2c_type location = { D2C_LOCATION, .size = d2c_graph_size_of(writer->graph, type) };
	uint64_t number = argument->number, size = location.size;
	struct d2c_item words[3];
	bool has_sign;

	if (!size || size < argument->smallest || size > argument->largest)
		return 0;
	switch (argument->form) {
	case D2C_ARGUMENT_CONSTANT:
		has_sign = is_signed(
			d2c_graph_type(writer->graph, d2c_graph_unalias(writer->graph, type)));
		location.detail = D2C_LOCATION_CONSTANT | (has_sign ? D2C_LOCATION_SIGNED : 0);
		put_number(&location, words, d2c_extend(number, size, has_sign), size > 4);
		break;
	case D2C_ARGUMENT_ADDRESS:
		/* An undefined or discarded symbol has address 0, wherever the image lies. */
		if (!number || number < writer->image_base || number >= writer->image_end)
			return 0;
		location.detail = D2C_LOCATION_CONSTANT | D2C_LOCATION_ADDRESS;
		put_number(&location, words, number - writer->image_base, size > 4);
		break;
	case D2C_ARGUMENT_PAIR:
		location.detail = D2C_LOCATION_REGISTER;
		put_word(&location, words, argument->base);
		put_word(&location, words, number);
		break;
	default:
		location.detail = D2C_LOCATION_REGISTER |
				  (argument->form == D2C_ARGUMENT_MEMORY ? D2C_LOCATION_MEMORY : 0);
		put_word(&location, words, argument->base);
		if (!number)
			break;
		location.detail |= D2C_LOCATION_OFFSET | D2C_LOCATION_SIGNED;
		put_number(&location, words, number, number != d2c_extend(number, 4, true));
	}
	return add_once(writer, &location, words);
}

static const char *why_unwritten(const struct d2c_argument *argument)
{
	return argument->form == D2C_ARGUMENT_DOUBTFUL
		       ? "inlined arguments left out because their slot may be filled only later"
		       : "inlined arguments left out because their location cannot be expressed";
}

static d2c_id add_arguments(struct writer *writer, size_t index,
			    const struct d2c_definition *function)
{
	const struct d2c_definitions *all = writer->definitions;
	struct d2c_graph *graph = writer->graph;
	struct d2c_type record = { D2C_ARGUMENTS, .item_count = d2c_argument_count(all, index) };
	struct d2c_item locations[D2C_MAX_SITE_ARGUMENTS];

	for (uint32_t i = 0; i < record.item_count; i++) {
		const struct d2c_argument *argument =
			&all->arguments.at[all->sites.at[index].first_argument + i];
		struct d2c_item parameter = d2c_graph_items(graph, function->type)[i];

		locations[i] =
			(struct d2c_item){ .type = add_location(writer, argument, parameter.type) };
		if (argument->form && !locations[i].type)
			d2c_losses_add(writer->losses, why_unwritten(argument), "%s: %s",
				       d2c_graph_text(graph, name_of(function)),
				       d2c_graph_text(graph, parameter.name));
	}
	return add_once(writer, &record, locations);
}

/*
 * A kernel is first linked without its BTF, and all but its code moves when that is added. The
 * sections of a relocatable object are placed one by one, so it has no base.
 */
static void find_image(struct writer *writer)
{
	const struct d2c_object *object = writer->object;
	const struct d2c_section *text = d2c_object_section(object, ".text");
	const struct d2c_section *stored = d2c_object_section(object, ".BTF");
	uint64_t base = UINT64_MAX, end = 0;

	for (uint32_t i = 0; i < object->segment_count; i++) {
		const struct d2c_segment *segment = &object->segments[i];

		if (segment->type == PT_LOAD) {
			base = D2C_MIN(base, segment->address);
			end = D2C_MAX(end, segment->address + segment->memory_size);
		}
	}
	if (end && text && d2c_object_is_linux(object)) {
		base = text->address;
		end = stored && stored->size && stored->flags & SHF_ALLOC ? end : base + text->size;
	}
	writer->image_base = base;
	writer->image_end = end;
}

/* The sites. */

static const struct d2c_definition *function_at(const struct writer *writer, size_t index)
{
	return &writer->definitions->inlined.at[writer->definitions->sites.at[index].function];
}

static void leave_out(const struct writer *writer, size_t index, const char *reason)
{
	d2c_name name = name_of(function_at(writer, index));

	d2c_losses_add(writer->losses, reason, "%s",
		       name ? d2c_graph_text(writer->graph, name) : "(anonymous)");
}

/* Its function is 0 if it is left out. */
static struct d2c_site make_site(struct writer *writer, size_t index, uint32_t offset)
{
	const struct d2c_definition *function = function_at(writer, index);
	d2c_id *id = &writer->function_ids[function - writer->definitions->inlined.at];

	if (!function->name || function->flags & D2C_UNTYPED ||
	    d2c_graph_type(writer->graph, function->type)->item_count !=
		    d2c_argument_count(writer->definitions, index))
		leave_out(writer, index, "inline sites left out for want of a name or a prototype");
	else if (*id || (*id = add_function(writer, function)))
		return (struct d2c_site){ *id, add_arguments(writer, index, function), offset };
	else
		leave_out(writer, index,
			  "inline sites left out because Linux would mistake their function");
	return (struct d2c_site){ 0 };
}

static d2c_name name_of_sites(struct writer *writer, const struct d2c_section *section)
{
	struct d2c_buffer text = { 0 };
	d2c_name name;

	d2c_put_bytes(&text, D2C_SITES_PREFIX, strlen(D2C_SITES_PREFIX));
	d2c_put_bytes(&text, section->name, strlen(section->name));
	name = d2c_names_add_bytes(writer->graph->names, (const char *)text.data, text.size);
	writer->graph->failed |= text.failed;
	d2c_buffer_free(&text);
	return name;
}

/* The sites are in order of address. */
static bool add_section(struct writer *writer, const struct d2c_section *section,
			const struct d2c_keyed *sites, size_t count)
{
	struct d2c_site *made = malloc(count * sizeof(*made));
	struct d2c_type record = { .kind = D2C_SITES };
	size_t kept = 0, first_there = 0;
	d2c_id id = 0;

	if (!made)
		return false;
	for (size_t i = 0; i < count; i++) {
		if (sites[i].key != sites[first_there].key)
			first_there = i;
		/* The linker keeps the first copy of some code, but all units may point to it. */
		if (function_at(writer, sites[i].value)->address !=
		    function_at(writer, sites[first_there].value)->address)
			continue;
		made[kept] = make_site(writer, sites[i].value,
				       (uint32_t)(sites[i].key - section->address));
		kept += made[kept].function != 0;
	}
	if (kept) {
		record.name = name_of_sites(writer, section);
		record.item_count = (uint32_t)kept * D2C_ITEMS_PER_SITE;
		id = d2c_graph_add(writer->graph, &record, NULL);
	}
	for (size_t i = 0; id && i < kept; i++)
		d2c_site_put(writer->graph->items.at +
				     d2c_graph_type(writer->graph, id)->first_item,
			     i, made[i]);
	free(made);
	return true;
}

static bool add_sections(struct writer *writer, struct d2c_keyed *sites, struct d2c_keyed *code)
{
	const struct d2c_object *object = writer->object;
	size_t count = writer->definitions->sites.count, code_count = 0, next = 0;
	bool ok;

	for (uint32_t i = 0; i < count; i++)
		sites[i] = (struct d2c_keyed){ writer->definitions->sites.at[i].address, i };
	for (uint32_t i = 0; i < object->section_count; i++)
		if (object->sections[i].flags & SHF_EXECINSTR)
			code[code_count++] = (struct d2c_keyed){ object->sections[i].address, i };
	ok = d2c_sort_keyed(sites, count) && d2c_sort_keyed(code, code_count);
	for (size_t i = 0; ok && i <= code_count; i++) {
		const struct d2c_section *section =
			i < code_count ? &object->sections[code[i].value] : NULL;
		size_t first;

		for (; next < count && (!section || sites[next].key < section->address); next++)
			leave_out(writer, sites[next].value,
				  "inline sites left out because their code is not in the file");
		for (first = next; next < count && sites[next].key - section->address <
							   D2C_MIN(section->size, UINT32_MAX);)
			next++;
		ok = next == first || add_section(writer, section, sites + first, next - first);
	}
	return ok;
}

bool d2c_add_site_records(const struct d2c_symbols *symbols, enum d2c_symbol_rules rules,
			  struct d2c_graph *graph, struct d2c_losses *losses)
{
	const struct d2c_definitions *definitions = symbols->definitions;
	struct writer writer = {
		symbols->object,
		definitions,
		rules,
		graph,
		losses,
		.function_by_name = calloc(d2c_names_end(graph->names), sizeof(d2c_id)),
		.function_ids = calloc(definitions->inlined.count, sizeof(d2c_id)),
	};
	struct d2c_keyed *sites = malloc(definitions->sites.count * sizeof(*sites));
	struct d2c_keyed *code = malloc(symbols->object->section_count * sizeof(*code));
	bool ok = writer.function_by_name && writer.function_ids && sites && code;

	if (ok) {
		if (rules == D2C_RULES_KERNEL)
			reserve_names(&writer, &symbols->table);
		list_written_functions(&writer);
		find_image(&writer);
		/* Few sites have a function or arguments of their own. */
		d2c_graph_reserve(graph, definitions->sites.count / 3,
				  definitions->sites.count * D2C_ITEMS_PER_SITE +
					  definitions->arguments.count / 2);
		ok = add_sections(&writer, sites, code);
	}
	free(sites);
	free(code);
	free(writer.function_by_name);
	free(writer.function_ids);
	d2c_table_free(&writer.records);
	return ok;
}
