#include "inspect/verify/libbpf.h"

#if D2C_HAVE_LIBBPF

#include "support/os.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* NULL, with errno set, on failure. */
static struct btf *load_split(struct d2c_bytes bytes, struct btf *base)
{
#if D2C_HAVE_BTF_NEW_SPLIT
	return btf__new_split(bytes.data, (uint32_t)bytes.size, base);
#else
	/* Before 1.4, libbpf reads split BTF only from a file. */
	int fd = d2c_os_open_scratch("btf"), cause;
	struct btf *split = NULL;
	char path[32];

	if (fd < 0)
		return NULL;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (write(fd, bytes.data, bytes.size) == (ssize_t)bytes.size)
		split = btf__parse_raw_split(path, base);
	cause = errno;
	close(fd);
	errno = cause;
	return split;
#endif
}

/* Gives 0, or the errno with which libbpf refuses the view or a base of it. */
static int load(const struct d2c_btf_view *view, const struct d2c_btf_view *base_view,
		struct btf *base)
{
	const struct d2c_btf_view *next = view;
	struct btf *btf;
	int cause;

	while (next->base != base_view)
		next = next->base;
	btf = base ? load_split(next->bytes, base)
		   : btf__new(next->bytes.data, (uint32_t)next->bytes.size);
	if (!btf)
		return errno;
	cause = next == view ? 0 : load(view, next, btf);
	btf__free(btf);
	return cause;
}

/* Whether it has what libbpf 1.7 and earlier cannot read. */
static bool is_recent(const struct d2c_btf_view *view)
{
	for (uint32_t id = 1; id < d2c_btf_end(view); id++) {
		struct d2c_btf_record record = d2c_btf_record(view, id);

		if (record.kind > D2C_BTF_ENUM64 || record.vlen > D2C_BTF_MAX_VLEN)
			return true;
	}
	return view->layout.size;
}

void d2c_check_with_libbpf(struct d2c_check *check, const struct d2c_btf_view *view)
{
	libbpf_print_fn_t print = libbpf_set_print(NULL);
	int cause = load(view, NULL, NULL);

	libbpf_set_print(print);
	if (cause && is_recent(view))
		d2c_report_finding(check, D2C_WARNING,
				   "libbpf %s does not load it, but may be too old for it",
				   libbpf_version_string());
	else if (cause) /* bad input is invalid or unsupported; other causes lie with the host */
		d2c_report_finding(check,
				   cause == EINVAL || cause == ENOTSUP ? D2C_FAULT : D2C_WARNING,
				   "libbpf does not load it: %s", strerror(cause));
}

#else

void d2c_check_with_libbpf(struct d2c_check *check, const struct d2c_btf_view *view)
{
	(void)view;
	d2c_report_finding(
		check, D2C_WARNING,
		"not loaded with libbpf, which this build lacks; build with -Dlibbpf=enabled");
}

#endif
