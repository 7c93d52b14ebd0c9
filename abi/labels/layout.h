/* Compares the type of the thread-local data with the one that the ABI gives it. */
#pragma once

#include "abi/labels/provider.h"
#include "converter/load/formats.h"

/* The names of the formats, DWARF among them, that describe the data. */
struct d2c_labels_sources {
	const char *names[D2C_FORMAT_COUNT + 1];
	size_t count;
};

/* Checks each description that the file has. Having none is no fault. */
bool d2c_labels_check_layout(struct d2c_object *object, const struct d2c_labels_abi *abi,
			     struct d2c_labels_sources *checked, struct d2c_findings *findings,
			     struct d2c_error *err);
