/* The errors, warnings and notes of a conversion. */
#include "cli/cli.h"
#include "cli/summary.h"
#include "inspect/text.h"

static void print_warnings(const char *path, const struct d2c_result *result)
{
	if (result->scan.ambiguous_pointer_tags)
		d2c_print_warning(path,
				  "a btf_type_tag under a pointer was taken to tag the pointee, "
				  "as clang means it; give --pointer-tags self if it tags the "
				  "pointer");
}

void d2c_print_remarks(const char *path, const struct d2c_result *result)
{
	const char *why_not_ctf2 = result->formats[D2C_FORMAT_CTF].why_not_ctf2;

	print_warnings(path, result);
	if (result->kept_btf)
		d2c_print_note(path,
			       "kept its .BTF, which is in use; see --btf-file and --replace-btf");
	if (*why_not_ctf2)
		d2c_print_note(path, "wrote CTF version 3: %s", why_not_ctf2);
}

void d2c_print_messages(const struct d2c_summary *summary, bool quiet)
{
	bool notes_by_file = summary->converted == 1 || summary->verbose;
	size_t kept_btf = 0, outgrew_ctf2 = 0;

	for (size_t i = 0; i < summary->batch->files.count; i++) {
		const struct d2c_batch_file *file = &summary->batch->files.at[i];

		if (file->error)
			d2c_print_error(file->path, file->error);
		if (!file->result || quiet)
			continue;
		if (notes_by_file) {
			d2c_print_remarks(file->path, file->result);
			continue;
		}
		print_warnings(file->path, file->result);
		kept_btf += file->result->kept_btf;
		outgrew_ctf2 += *file->result->formats[D2C_FORMAT_CTF].why_not_ctf2 != '\0';
	}
	if (kept_btf)
		d2c_print_note(NULL,
			       "kept the .BTF of %zu file%s, as it is in use; see --replace-btf",
			       kept_btf, d2c_plural(kept_btf));
	if (outgrew_ctf2)
		d2c_print_note(NULL, "wrote CTF version 3 for %zu file%s too large for version 2",
			       outgrew_ctf2, d2c_plural(outgrew_ctf2));
}
