#include "converter/ctftools/ctfconvert.h"

#include "converter/emit.h"
#include "converter/file.h"
#include "object/data_model.h"
#include "object/write/output.h"
#include "support/texts.h"

#include <string.h>

static bool open_symtab(const struct d2c_object *object, struct d2c_symtab *table,
			struct d2c_error *err)
{
	return d2c_symtab_open(object, d2c_object_symbol_section(object), table, err);
}

static bool check_sources(const struct d2c_object *object, const struct d2c_names *described,
			  const struct d2c_ctfconvert_rules *rules, struct d2c_error *err)
{
	struct d2c_symtab table;
	const char *missing;

	if (!open_symtab(object, &table, err))
		return false;
	missing = d2c_find_undescribed_source(&table, described, &rules->excused);
	/* illumos's tests look for either of the two phrases, depending on their version. */
	return !missing ||
	       d2c_fail(err,
			"conversion failed due to missing debug data: %s is missing debug info; "
			"compile it with -g, or allow that with -m or -M",
			missing);
}

static bool check_units(const struct d2c_dwarf_types *dwarf,
			const struct d2c_ctfconvert_rules *rules, struct d2c_error *err)
{
	struct d2c_names described;
	bool ok;

	d2c_names_init(&described, NULL);
	for (size_t i = 0; i < dwarf->definitions.unit_names.count; i++)
		d2c_names_add(&described,
			      d2c_base_name(d2c_graph_text(&dwarf->graph,
							   dwarf->definitions.unit_names.at[i])));
	ok = described.failed ? d2c_fail_memory(err)
			      : check_sources(dwarf->object, &described, rules, err);
	d2c_names_free(&described);
	return ok;
}

static void truncate_enums(struct d2c_graph *graph, struct d2c_losses *losses)
{
	uint32_t limit = d2c_ctf_layout(2).max_count;

	for (size_t i = 0; i < graph->types.count; i++) {
		struct d2c_type *type = &graph->types.at[i];

		if (type->kind != D2C_ENUM || type->item_count <= limit)
			continue;
		d2c_losses_add(losses, "enums cut to 1023 enumerators", "enum %s",
			       d2c_graph_text(graph, type->name));
		type->item_count = limit;
	}
}

static bool is_named(const struct d2c_graph *graph, d2c_name name, const char *text)
{
	return strcmp(d2c_graph_text(graph, name), text) == 0;
}

static bool has_member(const struct d2c_graph *graph, d2c_id id, const char *name)
{
	for (uint32_t i = 0; i < d2c_graph_type(graph, id)->item_count; i++)
		if (is_named(graph, d2c_graph_items(graph, id)[i].name, name))
			return true;
	return false;
}

static bool is_cpu_without_machine_part(const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);

	return type->kind == D2C_STRUCT && is_named(graph, type->name, "cpu") &&
	       type->size <= D2C_MAX_MEMBER_OFFSET / 8 && has_member(graph, id, "cpu_cyclic") &&
	       !has_member(graph, id, "cpu_m") &&
	       is_named(graph, d2c_graph_items(graph, id)[type->item_count - 1].name, "cpu_m_pad");
}

/* Minimising turns the forward into the definition, if the object has one. */
static void add_machine_part(struct d2c_graph *graph, d2c_id id)
{
	struct d2c_type forward = { .kind = D2C_FORWARD,
				    .name = d2c_names_add(graph->names, "machcpu"),
				    .detail = D2C_STRUCT };
	struct d2c_item member = { d2c_names_add(graph->names, "cpu_m"),
				   d2c_graph_add(graph, &forward, NULL), 0 };
	struct d2c_type *cpu;

	if (!d2c_graph_reserve(graph, 0, d2c_graph_type(graph, id)->item_count + 1))
		return;
	cpu = &graph->types.at[id - graph->first];
	member.value = d2c_member_value(8 * cpu->size, 0);
	memcpy(graph->items.at + graph->items.count, graph->items.at + cpu->first_item,
	       cpu->item_count * sizeof(member));
	cpu->first_item = (uint32_t)graph->items.count;
	graph->items.count += ++cpu->item_count;
	graph->items.at[graph->items.count - 1] = member;
}

static bool fix_up(const void *context, struct d2c_dwarf_types *dwarf, struct d2c_result *result,
		   struct d2c_error *err)
{
	const struct d2c_ctfconvert_rules *rules = context;
	struct d2c_graph *graph = &dwarf->graph;

	if (!rules->lenient && !check_units(dwarf, rules, err))
		return false;
	if (rules->truncate_enums)
		truncate_enums(graph, &result->formats[D2C_FORMAT_CTF].losses);
	for (d2c_id id = graph->first; rules->fix_struct_cpu && id < d2c_graph_end(graph); id++)
		if (is_cpu_without_machine_part(graph, id))
			add_machine_part(graph, id);
	return d2c_graph_ok(graph, err);
}

/* An image without DWARF of its own never comes to fix_up(), so it is checked here. */
static bool survey_sources(const struct d2c_file *file, const struct d2c_ctfconvert_rules *rules,
			   bool *has_c, struct d2c_error *err)
{
	*has_c = false;
	for (size_t i = 0; i < d2c_file_image_count(file); i++) {
		const struct d2c_object *object = d2c_file_image(file, i);
		struct d2c_symtab table;

		if (!open_symtab(object, &table, err))
			return false;
		*has_c |= d2c_has_c_source(&table);
		if (!rules->lenient && !d2c_object_has_dwarf(object) &&
		    !check_sources(object, NULL, rules, err))
			return false;
	}
	return true;
}

static bool add_empty_container(const struct d2c_file_job *job, size_t image,
				struct d2c_result *result, struct d2c_error *err)
{
	const struct d2c_object *object = d2c_file_image(job->file, image);
	struct d2c_emission emission;
	struct d2c_names names;
	struct d2c_graph graph;
	bool ok;

	d2c_names_init(&names, &job->converter->names);
	d2c_graph_init(&graph, &names, d2c_object_pointer_size(object));
	ok = d2c_emission_init(&emission, job->converter, D2C_FORMAT_CTF, object, result, err) &&
	     d2c_symbol_types_list(&emission.target.symbols, err) &&
	     d2c_emit(&emission, &graph, err) &&
	     d2c_emission_deliver(&emission, job->file, image, err);
	d2c_emission_free(&emission);
	d2c_graph_free(&graph);
	d2c_names_free(&names);
	return ok;
}

/* `ctfmerge -t` wants CTF in each C object. One that was converted before keeps what it has. */
static bool do_without_dwarf(const struct d2c_file_job *job, struct d2c_result *result,
			     const char **warning, struct d2c_error *err)
{
	const struct d2c_ctfconvert_rules *rules = job->fix_up.context;

	for (size_t i = 0; i < d2c_file_image_count(job->file); i++) {
		const struct d2c_object *object = d2c_file_image(job->file, i);
		struct d2c_symtab table;

		if (!open_symtab(object, &table, err))
			return false;
		if (d2c_filled_section(object, D2C_CTF_SECTION) ||
		    !d2c_find_undescribed_source(&table, NULL, &rules->excused))
			continue;
		*warning = "no DWARF, so it gets no types";
		if (object->type == ET_REL && !add_empty_container(job, i, result, err))
			return false;
	}
	return d2c_file_commit(job->file, err);
}

static bool convert(const struct d2c_converter *converter, const struct d2c_ctfconvert_rules *rules,
		    struct d2c_file *file, struct d2c_result *result, const char **warning,
		    struct d2c_error *err)
{
	const struct d2c_file_job job = { converter, file, converter->options.threads,
					  .fix_up = { fix_up, rules } };
	bool has_c;

	if (!survey_sources(file, rules, &has_c, err))
		return false;
	if (!has_c && rules->foreign == D2C_FOREIGN_REFUSED && !rules->lenient)
		return d2c_fail(err, "No C source to convert from: it names no C source file; give "
				     "-i to skip it, or -f to convert it anyway");
	if (!has_c && rules->foreign == D2C_FOREIGN_SKIPPED)
		return !rules->lenient || d2c_file_commit(file, err);
	if (d2c_convert_open_file(&job, result, err))
		return true;
	if (err->code != D2C_ERROR_NO_DWARF)
		return false;
	if (rules->lenient)
		return do_without_dwarf(&job, result, warning, err);
	/* Any C source that is left was excused. */
	return has_c || rules->excused.all;
}

static bool copy_file(const char *path, const char *output, struct d2c_error *err)
{
	struct d2c_contents contents = { 0 };
	bool ok = d2c_contents_read(path, &contents, err) &&
		  d2c_write_bare_file(output, contents.bytes, err);

	d2c_contents_free(&contents);
	return ok;
}

bool d2c_ctfconvert(const struct d2c_convert_options *options,
		    const struct d2c_ctfconvert_rules *rules, const char *path,
		    struct d2c_result *result, const char **warning, struct d2c_error *err)
{
	struct d2c_converter *converter;
	struct d2c_file *file = NULL;
	bool ok;

	*result = (struct d2c_result){ 0 };
	*warning = NULL;
	ok = d2c_converter_new(options, &converter, err) &&
	     d2c_open_for_conversion(converter, path, &file, err) &&
	     convert(converter, rules, file, result, warning, err);
	d2c_file_close(file);
	d2c_converter_free(converter);
	if (ok || !rules->lenient || err->code != D2C_ERROR_NOT_ELF || !d2c_is_bitcode_file(path))
		return ok;
	*warning = "LLVM bitcode has no DWARF yet, so it gets no types";
	return !options->output || copy_file(path, options->output, err);
}
