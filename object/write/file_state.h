/* What opening a file hands on to its commit. */
#pragma once

#include "object/packed.h"
#include "object/write/archive.h"
#include "object/write/edits.h"

#include <sys/stat.h>

struct d2c_image {
	struct d2c_edits edits;
	size_t member;		   /* in an archive */
	struct d2c_buffer changed; /* the whole new image, if it had to be put together */
};

struct d2c_file {
	char *path;
	char *output; /* NULL: in place */
	bool strip_signature;
	int fd;
	struct stat status;	      /* before it was read */
	struct d2c_contents contents; /* decompressed */
	enum d2c_codec codec;
	bool is_signed, is_archive;
	struct d2c_archive archive;
	D2C_ARRAY(struct d2c_image) images;
};
