#include "abi/labels/locate.h"

#include "abi/labels/provider.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __x86_64__
#define HOST_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define HOST_MACHINE EM_AARCH64
#else
#define HOST_MACHINE EM_NONE
#endif

/* A line of /proc/PID/maps. */
struct mapping {
	uint64_t start, end, offset;
	bool is_deleted;
};

/* `findings` gets what keeps a reader from the file's labels. */
static bool examine(const char *path, struct d2c_object **object,
		    struct d2c_labels_provider *provider, struct d2c_findings *findings,
		    struct d2c_error *err)
{
	if (!d2c_object_open(path, object, err))
		return false;
	if ((*object)->machine != HOST_MACHINE || !(*object)->is_64_bit)
		return d2c_fail(err, "labels are read only on x86-64 and aarch64, and only from a "
				     "process of the same kind");
	return d2c_labels_examine(*object, provider, findings, err);
}

/* Finds the code of a library with the ABI's name, which a file mapped as data does not have. */
static bool parse_mapping(char *line, struct mapping *mapping, char *file)
{
	static const char deleted[] = " (deleted)";
	char *path = strchr(line, '/'), *rest;

	mapping->start = strtoull(line, &rest, 16);
	mapping->end = strtoull(rest + 1, &rest, 16);
	if (!path || rest[3] != 'x')
		return false;
	mapping->offset = strtoull(rest + 5, NULL, 16);
	path[strcspn(path, "\n")] = '\0';
	mapping->is_deleted = d2c_has_suffix(path, deleted);
	if (mapping->is_deleted)
		path[strlen(path) - strlen(deleted)] = '\0';
	if (!d2c_labels_is_library_name(path))
		return false;
	snprintf(file, PATH_MAX, "%s", path);
	return true;
}

/* map_files has the very file that is mapped, but only for the privileged. */
static bool path_of_mapping(pid_t thread, const struct mapping *mapping, const char *file,
			    char *path, size_t size, struct d2c_error *err)
{
	FILE *probe;

	snprintf(path, size, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, thread, mapping->start,
		 mapping->end);
	probe = fopen(path, "re");
	if (probe) {
		fclose(probe);
		return true;
	}
	snprintf(path, size, "/proc/%d/root%s", thread, file);
	return !mapping->is_deleted ||
	       d2c_fail(err,
			"deleted or replaced since it was loaded; only root can still read it");
}

static bool find_bias(const struct d2c_object *library, const struct mapping *code, uint64_t *bias,
		      struct d2c_error *err)
{
	for (uint32_t i = 0; i < library->segment_count; i++) {
		const struct d2c_segment *segment = &library->segments[i];

		if (segment->type == PT_LOAD && (segment->flags & PF_X) &&
		    code->offset < segment->offset + segment->file_size) {
			*bias = code->start - code->offset - (segment->address - segment->offset);
			return true;
		}
	}
	return d2c_fail(err, "the file does not match what the process has mapped");
}

/*
 * For a library in static TLS the descriptor's second word is the offset from the thread pointer.
 * For any other, glibc and musl make it point to the module's number and the symbol's offset.
 */
static bool read_descriptor(pid_t thread, uint64_t address, uint64_t tls_offset, int64_t *offset,
			    struct d2c_error *err)
{
	enum {
		MOST_MODULES = 1 << 20
	};
	uint64_t descriptor[2], index[2];

	if (!d2c_peek(thread, address, descriptor, sizeof(descriptor)))
		return d2c_fail_errno(err, "cannot read its TLS descriptor at %#" PRIx64, address);
	*offset = (int64_t)descriptor[1];
	if (d2c_peek(thread, descriptor[1], index, sizeof(index)) && index[0] &&
	    index[0] < MOST_MODULES && index[1] == tls_offset)
		return d2c_fail(err, "its data is not in static TLS; the ABI needs the library "
				     "to be loaded at start-up, not by dlopen()");
	if (HOST_MACHINE == EM_X86_64 ? *offset >= 0 : *offset <= 0)
		return d2c_fail(err, "the loader has not set up its TLS descriptor yet");
	return true;
}

static bool locate_in_library(pid_t thread, const struct mapping *code,
			      struct d2c_labels_location *location, struct d2c_error *err)
{
	struct d2c_findings findings = { 0 };
	struct d2c_labels_provider provider;
	struct d2c_object *library = NULL;
	char path[PATH_MAX + 64];
	uint64_t bias = 0;
	bool ok = path_of_mapping(thread, code, location->file, path, sizeof(path), err) &&
		  examine(path, &library, &provider, &findings, err) &&
		  d2c_findings_none(&findings, err) &&
		  (provider.is_library || d2c_fail(err, "not a library")) &&
		  find_bias(library, code, &bias, err) &&
		  read_descriptor(thread, bias + provider.descriptor, provider.tls_offset,
				  &location->slot.thread_offset, err);

	location->slot.is_pointer = ok && provider.abi->is_pointer;
	d2c_findings_free(&findings);
	d2c_object_close(library);
	return ok || d2c_fail_within(err, "%s", location->file);
}

/* Tries each library that has the name. With none, `err` is left as it is. */
static bool locate_in_libraries(pid_t thread, struct d2c_labels_location *location,
				struct d2c_error *err)
{
	char path[64], *line = NULL;
	struct mapping code;
	bool found = false;
	size_t size = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", thread);
	maps = fopen(path, "re");
	if (!maps)
		return d2c_fail_errno(err, "cannot read %s", path);
	while (!found && getline(&line, &size, maps) > 0)
		found = parse_mapping(line, &code, location->file) &&
			locate_in_library(thread, &code, location, err);
	free(line);
	fclose(maps);
	return found;
}

/* The executable comes first, as it does when the loader looks for the symbol. */
static bool locate_through(pid_t thread, struct d2c_labels_location *location,
			   struct d2c_error *err)
{
	struct d2c_labels_provider provider = { 0 };
	struct d2c_findings findings = { 0 };
	struct d2c_object *executable = NULL;
	char path[64];
	bool found;

	memset(location->file, 0, sizeof(location->file));
	snprintf(path, sizeof(path), "/proc/%d/exe", thread);
	if (readlink(path, location->file, sizeof(location->file) - 1) < 0)
		return d2c_fail_errno(err, "cannot read %s", path);
	found = examine(path, &executable, &provider, &findings, err) &&
		d2c_findings_none(&findings, err);
	location->slot = (struct d2c_labels_slot){ provider.thread_offset,
						   found && provider.abi->is_pointer };
	if (findings.list.count && !provider.has_data && !provider.has_version)
		d2c_fail(err, "does not export " D2C_LABELS_VERSION_SYMBOL
			      ", and the process has no library called libcustomlabels*.so");
	if (!found)
		d2c_fail_within(err, "%s", location->file);
	d2c_findings_free(&findings);
	d2c_object_close(executable);
	return found || (!provider.has_data && locate_in_libraries(thread, location, err));
}

static int compare_ids(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

static bool list_threads(pid_t process, struct d2c_labels_location *location, struct d2c_error *err)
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

		ok = id <= 0 || D2C_PUSH(&location->threads, id);
	}
	closedir(tasks);
	if (location->threads.count)
		qsort(location->threads.at, location->threads.count, sizeof(pid_t), compare_ids);
	return ok || d2c_fail_memory(err);
}

/* A thread that has exited, as the main one may have, no longer shows the process's files. */
bool d2c_labels_locate(pid_t process, struct d2c_labels_location *location, struct d2c_error *err)
{
	if (!list_threads(process, location, err))
		return false;
	for (size_t i = 0; i < location->threads.count; i++) {
		if (locate_through(location->threads.at[i], location, err))
			return true;
		if (!d2c_thread_is_gone(location->threads.at[i]))
			return false;
	}
	return d2c_fail(err, "it has exited, or is part of the kernel");
}
