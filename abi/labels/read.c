#include "abi/labels/read.h"

#include "support/hash.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

/* The ABI's structs, with the other process's pointers as numbers. */
struct remote_string {
	uint64_t length, bytes;
};

struct remote_label {
	struct remote_string key, value;
};

struct remote_set {
	uint64_t storage, count;
};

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

bool d2c_peek(pid_t id, uint64_t address, void *out, size_t size)
{
	struct iovec local = { out, size }, remote = { (void *)(uintptr_t)address, size };

	return !size || process_vm_readv(id, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

static bool copy_string(pid_t thread, const char *role, struct remote_string string,
			struct d2c_label_set *set, struct d2c_bytes *out, struct d2c_error *err)
{
	uint8_t *copy;

	if (!string.bytes)
		return d2c_fail(err, "its %s is a null pointer", role);
	if (!d2c_in_bounds(set->copied, string.length, D2C_MOST_LABEL_BYTES))
		return d2c_fail(err,
				"its %s of %" PRIu64 " bytes takes the set over the limit of %d",
				role, string.length, D2C_MOST_LABEL_BYTES);
	set->copied += string.length;
	copy = d2c_arena_alloc(&set->copies, string.length + 1);
	if (!copy)
		return d2c_fail_memory(err);
	*out = (struct d2c_bytes){ copy, string.length };
	return d2c_peek(thread, string.bytes, copy, string.length) ||
	       d2c_fail(err, "its %s of %" PRIu64 " bytes at %#" PRIx64 " cannot be read", role,
			string.length, string.bytes);
}

static bool has_key(const struct d2c_label_set *set, struct d2c_bytes key, uint32_t hash)
{
	struct d2c_probe probe = d2c_table_probe(&set->keys, hash);

	for (uint32_t id; (id = d2c_probe_next(&probe));)
		if (d2c_same_bytes(set->labels.at[id - 1].key, key))
			return true;
	return false;
}

/* The value of a label that is ignored may be anything, so it is not looked at. */
static bool copy_label(pid_t thread, const struct remote_label *remote, struct d2c_label_set *set,
		       struct d2c_error *err)
{
	struct d2c_label label;
	uint32_t hash;

	if (!remote->key.bytes)
		return true;
	if (!copy_string(thread, "key", remote->key, set, &label.key, err))
		return false;
	hash = d2c_hash_bytes(label.key.data, label.key.size);
	if (has_key(set, label.key, hash))
		return true;
	if (!copy_string(thread, "value", remote->value, set, &label.value, err))
		return false;
	return (D2C_PUSH(&set->labels, label) &&
		d2c_table_add(&set->keys, hash, (uint32_t)set->labels.count)) ||
	       d2c_fail_memory(err);
}

static bool copy_set(pid_t thread, uint64_t thread_pointer, struct d2c_labels_slot slot,
		     struct d2c_label_set *set, struct d2c_error *err)
{
	uint64_t place = thread_pointer + (uint64_t)slot.thread_offset, address = place;
	struct remote_label *storage;
	struct remote_set remote;

	if (slot.is_pointer && !d2c_peek(thread, place, &address, sizeof(address)))
		return d2c_fail_errno(err, "cannot read its pointer to a set at %#" PRIx64, place);
	if (!address)
		return true;
	if (!d2c_peek(thread, address, &remote, sizeof(remote)))
		return d2c_fail_errno(err, "cannot read its set at %#" PRIx64, address);
	if (remote.count > D2C_MOST_LABELS)
		return d2c_fail(err, "its count of %" PRIu64 " labels is over the limit of %d",
				remote.count, D2C_MOST_LABELS);
	storage = d2c_arena_alloc(&set->copies, (remote.count + 1) * sizeof(*storage));
	if (!storage)
		return d2c_fail_memory(err);
	if (!d2c_peek(thread, remote.storage, storage, remote.count * sizeof(*storage)))
		return d2c_fail(err,
				"its storage of %" PRIu64 " labels at %#" PRIx64 " cannot be read",
				remote.count, remote.storage);
	for (size_t i = 0; i < remote.count; i++)
		if (!copy_label(thread, &storage[i], set, err))
			return d2c_fail_within(err, "label %zu", i);
	return true;
}

static bool read_thread_pointer(pid_t thread, uint64_t *pointer, struct d2c_error *err)
{
#ifdef __x86_64__
	struct user_regs_struct registers;

	if (ptrace(PTRACE_GETREGS, thread, NULL, &registers) == 0) {
		*pointer = registers.fs_base;
		return true;
	}
#else
	struct iovec into = { pointer, sizeof(*pointer) };

	if (ptrace(PTRACE_GETREGSET, thread, (long)NT_ARM_TLS, &into) == 0)
		return true;
#endif
	return d2c_fail_errno(err, "cannot read its thread pointer");
}

static bool stop_and_copy(pid_t thread, struct d2c_labels_slot slot, struct d2c_label_set *set,
			  struct d2c_error *err)
{
	uint64_t pointer = 0;
	pid_t waited;
	int status;
	bool ok;

	/* Without TRACEEXIT, the wait for a main thread that exits lasts until all others do. */
	if (ptrace(PTRACE_SEIZE, thread, NULL, (long)PTRACE_O_TRACEEXIT) != 0) {
		set->is_gone = errno == ESRCH;
		return d2c_fail(err,
				"cannot stop it: %s; either a debugger has it, or this needs "
				"CAP_SYS_PTRACE or a lower kernel.yama.ptrace_scope",
				strerror(errno));
	}
	ptrace(PTRACE_INTERRUPT, thread, NULL, NULL);
	do
		waited = waitpid(thread, &status, __WALL);
	while (waited < 0 && errno == EINTR);
	set->is_gone = waited < 0 || !WIFSTOPPED(status);
	if (set->is_gone)
		return true;

	long pending_signal = status >> 16 == 0 ? WSTOPSIG(status) : 0;

	/* A program that is only just starting has no thread pointer, and so no labels. */
	ok = read_thread_pointer(thread, &pointer, err) &&
	     (!pointer || copy_set(thread, pointer, slot, set, err));
	ptrace(PTRACE_DETACH, thread, NULL, pending_signal);
	return ok;
}

bool d2c_labels_read(pid_t thread, struct d2c_labels_slot slot, struct d2c_label_set *set,
		     struct d2c_error *err)
{
	size_t length;
	bool ok;

	*set = (struct d2c_label_set){ 0 };
	ok = stop_and_copy(thread, slot, set, err);
	set->is_gone = set->is_gone || (!ok && d2c_thread_is_gone(thread));
	length = read_about(thread, "comm", set->thread_name, sizeof(set->thread_name));
	if (length && set->thread_name[length - 1] == '\n')
		set->thread_name[length - 1] = '\0';
	return ok || set->is_gone;
}

void d2c_label_set_free(struct d2c_label_set *set)
{
	free(set->labels.at);
	d2c_table_free(&set->keys);
	d2c_arena_free(&set->copies);
}
