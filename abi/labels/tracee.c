#include "abi/labels/tracee.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

static int compare_ids(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

bool d2c_list_threads(pid_t process, d2c_thread_ids *ids, struct d2c_error *err)
{
	const struct dirent *entry;
	bool ok = true;
	char path[64];
	DIR *tasks;

	snprintf(path, sizeof(path), "/proc/%d/task", process);
	tasks = opendir(path);
	if (!tasks)
		return errno == ENOENT ? d2c_fail(err, "no such process")
				       : d2c_fail_errno(err, "cannot read %s", path);
	while (ok && (entry = readdir(tasks))) {
		pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

		ok = id <= 0 || D2C_PUSH(ids, id);
	}
	closedir(tasks);
	if (ids->count)
		qsort(ids->at, ids->count, sizeof(*ids->at), compare_ids);
	return ok || d2c_fail_memory(err);
}

/* The start of one of the thread's files in /proc, with a NUL; empty if it cannot be read. */
static size_t read_about(pid_t id, const char *file, char *text, size_t size)
{
	size_t length = 0;
	char path[64];
	FILE *in;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", id, id, file);
	in = fopen(path, "re");
	if (in) {
		length = fread(text, 1, size - 1, in);
		fclose(in);
	}
	text[length] = '\0';
	return length;
}

/* A thread gives up its memory early in its exit, and a kernel thread never has any. */
bool d2c_thread_is_gone(pid_t id)
{
	char pages[4];

	return !read_about(id, "statm", pages, sizeof(pages)) || pages[0] == '0';
}

void d2c_thread_name(pid_t id, char *name, size_t size)
{
	size_t length = read_about(id, "comm", name, size);

	if (length && name[length - 1] == '\n')
		name[length - 1] = '\0';
}

static bool fail_to_attach(struct d2c_tracee *tracee, struct d2c_error *err)
{
	int cause = errno;

	tracee->is_gone = cause == ESRCH || d2c_thread_is_gone(tracee->id);
	return tracee->is_gone ||
	       d2c_fail(err,
			"cannot stop it: %s; either a debugger has it, or this needs "
			"CAP_SYS_PTRACE or a lower kernel.yama.ptrace_scope",
			strerror(cause));
}

bool d2c_tracee_stop(pid_t id, struct d2c_tracee *tracee, struct d2c_error *err)
{
	int status;

	*tracee = (struct d2c_tracee){ .id = id };
	/* Without TRACEEXIT, the wait for a main thread that exits lasts until all others do. */
	if (ptrace(PTRACE_SEIZE, id, NULL, (long)PTRACE_O_TRACEEXIT) != 0)
		return fail_to_attach(tracee, err);
	ptrace(PTRACE_INTERRUPT, id, NULL, NULL);
	while (waitpid(id, &status, __WALL) < 0) {
		if (errno == EINTR)
			continue;
		tracee->is_gone = true;
		return true;
	}
	tracee->is_gone = !WIFSTOPPED(status);
	if (!tracee->is_gone && status >> 16 == 0)
		tracee->pending_signal = WSTOPSIG(status);
	return true;
}

bool d2c_tracee_thread_pointer(const struct d2c_tracee *tracee, uint64_t *pointer,
			       struct d2c_error *err)
{
#ifdef __x86_64__
	struct user_regs_struct registers;

	if (ptrace(PTRACE_GETREGS, tracee->id, NULL, &registers) == 0) {
		*pointer = registers.fs_base;
		return true;
	}
#else
	struct iovec into = { pointer, sizeof(*pointer) };

	if (ptrace(PTRACE_GETREGSET, tracee->id, (long)NT_ARM_TLS, &into) == 0)
		return true;
#endif
	return d2c_fail_errno(err, "cannot read its thread pointer");
}

void d2c_tracee_release(const struct d2c_tracee *tracee)
{
	ptrace(PTRACE_DETACH, tracee->id, NULL, (long)tracee->pending_signal);
}

bool d2c_peek(pid_t id, uint64_t address, void *out, size_t size)
{
	struct iovec local = { out, size }, remote = { (void *)(uintptr_t)address, size };

	return !size || process_vm_readv(id, &local, 1, &remote, 1, 0) == (ssize_t)size;
}
