/* The pipeline for one ELF image. */
#include "converter/analysis.h"
#include "converter/emit.h"
#include "converter/internal.h"
#include "object/write/output.h"
#include "support/clock.h"
#include "support/threads.h"

struct conversion {
	const struct d2c_converter *converter;
	struct d2c_object *object;
	struct d2c_result *result;
	bool wanted[D2C_FORMAT_COUNT];
	struct d2c_analysis analysis;
	struct d2c_symtab ctf_symtab;
	struct d2c_emission emissions[D2C_FORMAT_COUNT];
};

/* Other sections and other files hold the ids of a .BTF that is in use. */
static bool settle_btf_in_use(struct conversion *conversion, struct d2c_error *err)
{
	const struct d2c_convert_options *options = &conversion->converter->options;
	const struct d2c_object *object = conversion->object;
	const struct d2c_section *btf = d2c_filled_section(object, D2C_BTF_SECTION);

	if (!btf || !conversion->wanted[D2C_FORMAT_BTF] || options->formats[D2C_FORMAT_BTF].file)
		return true;

	bool is_fixed = d2c_section_is_loaded(object, btf);
	bool in_use = d2c_object_is_linux(object) || d2c_object_section(object, ".BTF.ext");

	if (!is_fixed && (options->replace_btf || !in_use))
		return true;
	if (!d2c_asks_for(options, D2C_FORMAT_BTF) && !options->replace_btf &&
	    !options->distill_base) {
		conversion->wanted[D2C_FORMAT_BTF] = false;
		conversion->result->kept_btf = true;
		return true;
	}
	if (is_fixed)
		return d2c_fail(err, "its .BTF is in use and allocated, so not even --replace-btf "
				     "can replace it; write a bare one with --btf-file");
	return d2c_fail(err, "its .BTF is in use; write a bare one with --btf-file, or replace it "
			     "with --replace-btf");
}

static bool prepare(struct conversion *conversion, struct d2c_error *err)
{
	const struct d2c_converter *converter = conversion->converter;
	const struct d2c_convert_options *options = &converter->options;
	struct d2c_object *object = conversion->object;

	for (int format = 0; format < D2C_FORMAT_COUNT; format++) {
		conversion->wanted[format] = d2c_wants(options, format);
		conversion->emissions[format] = (struct d2c_emission){
			.converter = converter,
			.object = object,
			.neutral = &conversion->analysis.graph,
		};
	}
	if (!d2c_analysis_open(&conversion->analysis, object, options->debug_file, &options->scan,
			       err) ||
	    !settle_btf_in_use(conversion, err))
		return false;
	return !conversion->wanted[D2C_FORMAT_CTF] ||
	       d2c_open_ctf_symtab(object, options->dynsym, &conversion->ctf_symtab, err);
}

static bool complete_graph(struct conversion *conversion, struct d2c_error *err)
{
	const struct d2c_convert_options *options = &conversion->converter->options;
	struct d2c_format_result *btf = &conversion->emissions[D2C_FORMAT_BTF].result;
	struct d2c_analysis *analysis = &conversion->analysis;
	double start = d2c_now();

	if (options->amend &&
	    !options->amend(options->amend_context, analysis,
			    &conversion->emissions[D2C_FORMAT_CTF].result.losses, err))
		return false;
	if (conversion->wanted[D2C_FORMAT_BTF] &&
	    !d2c_symbols_add_records(analysis->symbols, &options->records, &analysis->graph,
				     &btf->losses, err))
		return false;
	d2c_lap(&start, &btf->seconds[D2C_STAGE_SYMBOLS]);
	return true;
}

static bool emit_ctf(struct conversion *conversion, struct d2c_error *err)
{
	struct d2c_emission *emission = &conversion->emissions[D2C_FORMAT_CTF];
	struct d2c_ctf_symbols symbols = { 0 };
	double start = d2c_now();
	size_t count;
	bool ok = d2c_list_ctf_slots(&conversion->ctf_symtab, &symbols.slots, err) &&
		  d2c_symbols_slot_types(conversion->analysis.symbols, &conversion->ctf_symtab,
					 &symbols.roots, &count, err);

	d2c_lap(&start, &emission->result.seconds[D2C_STAGE_SYMBOLS]);
	ok = ok && d2c_emit_ctf(emission, &symbols, err);
	d2c_ctf_symbols_free(&symbols);
	return ok;
}

static bool emit_format(void *context, unsigned worker, size_t format, struct d2c_error *err)
{
	struct conversion *conversion = context;

	(void)worker;
	if (!conversion->wanted[format])
		return true;
	return format == D2C_FORMAT_CTF ? emit_ctf(conversion, err)
					: d2c_emit_btf(&conversion->emissions[format], err);
}

static bool deliver(struct conversion *conversion, enum d2c_format format, struct d2c_file *file,
		    size_t image, struct d2c_error *err)
{
	const struct d2c_emission *emission = &conversion->emissions[format];
	const char *bare = conversion->converter->options.formats[format].file;

	if (!conversion->wanted[format])
		return true;
	if (bare)
		return d2c_write_bare_file(bare, d2c_buffer_bytes(&emission->container), err);
	return format == D2C_FORMAT_CTF
		       ? d2c_put_ctf(file, image, emission, &conversion->ctf_symtab, err)
		       : d2c_put_btf(file, image, emission, err);
}

static bool convert(struct conversion *conversion, struct d2c_file *file, size_t image,
		    unsigned threads, struct d2c_error *err)
{
	const struct d2c_converter *converter = conversion->converter;
	struct d2c_scan_options scan = converter->options.scan;
	struct d2c_result *result = conversion->result;
	double start = d2c_now();

	if (!prepare(conversion, err))
		return false;
	d2c_lap(&start, &result->seconds[D2C_STAGE_OPEN]);

	bool both = conversion->wanted[D2C_FORMAT_CTF] && conversion->wanted[D2C_FORMAT_BTF];

	scan.threads = threads;
	if (!d2c_analysis_run(&conversion->analysis, &scan, &converter->names, result, err) ||
	    !complete_graph(conversion, err) ||
	    !d2c_run_jobs(both ? threads : 1, D2C_FORMAT_COUNT, emit_format, conversion, err))
		return false;

	start = d2c_now();
	if (!deliver(conversion, D2C_FORMAT_CTF, file, image, err) ||
	    !deliver(conversion, D2C_FORMAT_BTF, file, image, err) ||
	    (converter->options.strip_debug && !d2c_file_remove_debug_sections(file, image, err)))
		return false;
	d2c_lap(&start, &result->seconds[D2C_STAGE_WRITE]);
	result->objects = 1;
	return true;
}

bool d2c_convert_image(const struct d2c_converter *converter, struct d2c_file *file, size_t image,
		       unsigned threads, struct d2c_result *result, struct d2c_error *err)
{
	struct conversion conversion = { .converter = converter,
					 .object = d2c_file_image(file, image),
					 .result = result };
	bool ok = convert(&conversion, file, image, threads, err);

	for (int format = 0; format < D2C_FORMAT_COUNT; format++) {
		struct d2c_emission *emission = &conversion.emissions[format];

		result->formats[format] = emission->result;
		emission->result = (struct d2c_format_result){ 0 };
		d2c_emission_free(emission);
	}
	d2c_analysis_free(&conversion.analysis);
	return ok;
}
