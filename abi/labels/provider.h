/* What an executable or library tells a reader of custom labels, and the rules for it. */
#pragma once

#include "abi/findings.h"
#include "object/object.h"

#define D2C_LABELS_VERSION_SYMBOL "custom_labels_abi_version"

/* What differs between the versions of the ABI. */
struct d2c_labels_abi {
	const char *data_symbol;
	bool is_pointer; /* the data points to the set, or is null; else it is the set */
	const char *library_names[2]; /* for fnmatch() */
	const char *library_rule;     /* the same, in the ABI's words */
};

enum d2c_labels_access {
	D2C_LABELS_UNREACHABLE,
	D2C_LABELS_STATIC_TLS,
	D2C_LABELS_TLSDESC,
};

struct d2c_labels_provider {
	bool is_library;
	bool has_version; /* the symbol is exported, and its value could be read */
	uint32_t version;
	const struct d2c_labels_abi *abi; /* NULL for a version or platform that is not known */
	bool has_data;			  /* the symbol is exported */
	uint64_t tls_offset;		  /* of the data, in the file's own TLS block */
	enum d2c_labels_access access;
	int64_t thread_offset; /* static TLS: from the thread pointer to the data */
	uint64_t descriptor;   /* TLSDESC: the address of its two words in the GOT */
};

/* Checks all but the file's name and types. An unknown version is all that is reported. */
bool d2c_labels_examine(const struct d2c_object *object, struct d2c_labels_provider *provider,
			struct d2c_findings *findings, struct d2c_error *err);

/* A library's name counts with links resolved, since that is how a process shows it. */
bool d2c_labels_check_name(const char *path, const struct d2c_labels_provider *provider,
			   struct d2c_findings *findings, struct d2c_error *err);
/* Whether the last part of the path is one that a library of any version may have. */
bool d2c_labels_is_library_name(const char *path);
