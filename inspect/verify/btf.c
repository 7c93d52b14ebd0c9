/* The checks that only BTF has: the kernel's rules, libbpf, and signs of a wrong base. */
#include "btf/distill.h"
#include "btf/rules.h"
#include "inspect/verify/formats.h"
#include "inspect/verify/libbpf.h"
#include "inspect/verify/members.h"

static void complain(void *context, enum d2c_btf_check rule, const char *text)
{
	struct d2c_check *check = context;

	if (rule == D2C_BTF_CHECK_STRICT)
		d2c_report_finding(check, D2C_WARNING, "BPF_BTF_LOAD would refuse %s", text);
	else if (d2c_is_bpf_object(check))
		d2c_report_finding(check, D2C_WARNING,
				   "until libbpf mends it, the kernel would refuse %s", text);
	else
		d2c_report_finding(check, D2C_FAULT, "the kernel would refuse %s", text);
}

static bool starts_a_string(const struct d2c_btf_view *view, uint32_t offset)
{
	const char *before = offset ? d2c_btf_string(view, offset - 1) : "";

	return before && !*before;
}

/*
 * Split BTF does not name its base. But its string offsets count on from the base's, so under
 * another base they point into the middle of names.
 */
static bool names_line_up(const struct d2c_btf_view *view)
{
	for (uint32_t id = view->first; id < d2c_btf_end(view); id++) {
		struct d2c_btf_record record = d2c_btf_record(view, id);
		bool has_members = record.kind == D2C_BTF_STRUCT || record.kind == D2C_BTF_UNION;

		if (!starts_a_string(view, record.name))
			return false;
		for (size_t i = 0; has_members && i < record.vlen; i++)
			if (!starts_a_string(view, d2c_btf_member(&record, i).name))
				return false;
	}
	return true;
}

/* A distilled base is there to fit other kernels than its own, so no more is asked of one. */
static bool check_relocation(const struct d2c_check *check, struct d2c_error *err)
{
	const struct d2c_container *kernel;
	struct d2c_graph relocated = { 0 };
	bool ok = d2c_source_parent(check->source, check->format, &kernel, err) &&
		  d2c_btf_relocate(check->container->graph, kernel->graph, &relocated, err);

	d2c_graph_free(&relocated);
	return ok || d2c_fail_within(err, "wrong parent");
}

bool d2c_check_btf(struct d2c_check *check, struct d2c_inferred_options *inferred,
		   struct d2c_error *err)
{
	const struct d2c_container *container = check->container;
	const struct d2c_btf_view *view = d2c_btf_view_of(container);
	const char *parent = check->source->parent_path;

	if (container->is_child && !names_line_up(view))
		return d2c_fail(err,
				"wrong parent: its names do not line up with the strings of %s",
				parent);
	if (container->is_distilled && parent && !check_relocation(check, err))
		return false;
	if (!d2c_btf_check_rules(view, container->graph->pointer_size, complain, check, err))
		return false;
	d2c_end_step(check);
	d2c_check_with_libbpf(check, view);
	if (container->input->object)
		*inferred = d2c_infer_btf_options(container->graph, container->input->object);
	return !container->is_child || d2c_check_members_fit(check, err);
}
