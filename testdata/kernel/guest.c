/*
 * Runs in the guest, and exits with 0 if the kernel does as it should.
 *
 *	guest load FILE		hands raw BTF to the BPF_BTF_LOAD system call
 *	guest run FILE		runs probe.bpf.c and checks its answers
 *	guest insert FILE	hands a compressed module to the kernel as it is
 */
#include "grid.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <fcntl.h>
#include <linux/module.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void load_btf(const char *path)
{
	static char data[16 << 20], log[16 << 20];
	LIBBPF_OPTS(bpf_btf_load_opts, options, .log_buf = log, .log_size = sizeof(log) - 1);
	FILE *file = fopen(path, "rb");
	size_t length;

	if (!file)
		err(1, "%s", path);
	if (bpf_btf_load(data, fread(data, 1, sizeof(data), file), &options) >= 0)
		return;
	length = strlen(log);
	err(1, "%s\n%s", log + (length > 400 ? length - 400 : 0), path);
}

static void expect(const char *what, int found, int wanted)
{
	if (found != wanted)
		errx(1, "%s is %d, not %d", what, found, wanted);
}

static void run_probe(const char *path)
{
	struct answers answers = { .first_cpu = -1 };
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &answers, .ctx_size_in = sizeof(answers));
	struct bpf_object *object = bpf_object__open_file(path, NULL);

	if (!object || bpf_object__load(object) != 0)
		err(1, "cannot load %s", path);
	if (bpf_prog_test_run_opts(bpf_program__fd(bpf_object__next_program(object, NULL)), &run))
		err(1, "cannot run %s", path);
	expect("the result", (int)run.retval, 0);
	expect("the first CPU of a full mask", answers.first_cpu, 0);
	expect("task->tgid", answers.tgid, getpid());
	expect("task->real_parent->pid", answers.parent_pid, getppid());
	expect("task->comm[0]", answers.name_initial, 'g');
	expect("grid->cells[2][3]", answers.cell_2_3, GRID_VALUE(2, 3));
}

static void insert_compressed(const char *path)
{
	if (syscall(SYS_finit_module, open(path, O_RDONLY), "", MODULE_INIT_COMPRESSED_FILE) != 0)
		err(1, "cannot insert %s", path);
}

int main(int argc, char **argv)
{
	if (argc == 3 && strcmp(argv[1], "load") == 0)
		load_btf(argv[2]);
	else if (argc == 3 && strcmp(argv[1], "run") == 0)
		run_probe(argv[2]);
	else if (argc == 3 && strcmp(argv[1], "insert") == 0)
		insert_compressed(argv[2]);
	else
		errx(2, "usage: guest load|run|insert FILE");
	return 0;
}
