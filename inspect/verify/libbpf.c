#include "inspect/verify/libbpf.h"

#if D2C_HAVE_LIBBPF

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* NULL, with errno set, on failure. */
static struct btf *load_split(struct d2c_bytes bytes, struct btf *base)
{
#if D2C_HAVE_BTF_NEW_SPLIT
	return btf__new_split(bytes.data, (uint32_t)bytes.size, base);
#else
	/* Before 1.4, libbpf reads split BTF only from a file. */
	int fd = memfd_create("btf", MFD_CLOEXEC), cause;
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

void d2c_check_with_libbpf(struct d2c_check *check, const struct d2c_btf_view *view)
{
	libbpf_print_fn_t print = libbpf_set_print(NULL);
	struct d2c_bytes bytes = view->base ? view->base->bytes : view->bytes;
	struct btf *base = btf__new(bytes.data, (uint32_t)bytes.size);
	struct btf *split = base && view->base ? load_split(view->bytes, base) : NULL;

	/* libbpf calls all bad input invalid or unsupported; anything else is this machine's. */
	if (!base || (view->base && !split))
		d2c_report_finding(check,
				   errno == EINVAL || errno == ENOTSUP ? D2C_FAULT : D2C_WARNING,
				   "libbpf does not load it: %s", strerror(errno));
	btf__free(split);
	btf__free(base);
	libbpf_set_print(print);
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
