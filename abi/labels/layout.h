/* Compares the type of custom_labels_thread_local_data with the ABI's tls_t. */
#pragma once

#include "abi/findings.h"

enum {
	D2C_LABELS_TYPE_SOURCES = 3
};

/* Those of "DWARF", "CTF" and "BTF" that describe the data. */
struct d2c_labels_sources {
	const char *names[D2C_LABELS_TYPE_SOURCES];
	size_t count;
};

/* Checks each description that the file has. Having none is no fault. */
bool d2c_labels_check_layout(const char *path, struct d2c_labels_sources *checked,
			     struct d2c_findings *findings, struct d2c_error *err);
