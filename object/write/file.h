/*
 * A file holds ELF images: one, perhaps compressed, or the members of an archive.
 * Open it, read and edit each image, then commit once.
 *
 * - Nothing is written before the commit, and an image always reads as it did when opened.
 * - Whenever the process dies or a write fails, the file reads as the old one or the new one.
 * - A file that is changed in place is locked from before it is read until it is closed.
 * - A file that one of our readers holds (contents.h) is not changed in place.
 * - Making the same edits to the result gives the same bytes.
 */
#pragma once

#include "object/write/edits.h"

struct d2c_file;

/* A zeroed struct means: change the file in place. */
struct d2c_file_options {
	const char *output; /* write a changed copy there instead */
	bool read_only;	    /* there will be no commit */
	bool strip_signature;
	bool compact; /* repack each changed image, unless data is appended to it */
};

/* Fails with D2C_ERROR_NOT_ELF on what is neither ELF nor an archive. On failure *out is NULL. */
bool d2c_file_open(const char *path, const struct d2c_file_options *options, struct d2c_file **out,
		   struct d2c_error *err);
/* Drops edits that were not committed. Accepts NULL. */
void d2c_file_close(struct d2c_file *file);

bool d2c_file_is_archive(const struct d2c_file *file);
/* 1, except in an archive, where members that are not ELF are kept but not counted. */
size_t d2c_file_image_count(const struct d2c_file *file);
/* Borrowed until the file is closed. */
struct d2c_object *d2c_file_image(const struct d2c_file *file, size_t image);
/* Borrowed too. Different images may be edited from different threads. */
struct d2c_edits *d2c_file_edits(struct d2c_file *file, size_t image);

/* Fails if another program has written to the file since it was opened. */
bool d2c_file_check(const struct d2c_file *file, struct d2c_error *err);
/*
 * Without edits, writes only a copy that was asked for. A signed module with edits is refused
 * unless `strip_signature` is set. Afterwards the file and its images may only be closed.
 */
bool d2c_file_commit(struct d2c_file *file, struct d2c_error *err);
