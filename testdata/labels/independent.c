/*
 * The ABI as its specification gives it, without libcustomlabels. VERSION chooses which;
 * other macros break single rules.
 * publish() stores a set with every oddity that is allowed, or one that is damaged.
 */
#include <stddef.h>
#include <string.h>

#ifndef VERSION
#define VERSION 0
#endif
#ifndef VERSION_TYPE
#define VERSION_TYPE int
#endif
#ifndef STORAGE
#define STORAGE __thread
#endif

typedef struct {
#ifdef SWAPPED_STRING
	const unsigned char *buf;
	size_t len;
#else
	size_t len;
	const unsigned char *buf;
#endif
} custom_labels_string_t;

typedef struct {
#ifdef SWAPPED_LABEL
	custom_labels_string_t value, key;
#else
	custom_labels_string_t key, value;
#endif
} custom_labels_label_t;

typedef struct {
	custom_labels_label_t *storage;
#ifdef NARROW_COUNT
	unsigned count;
#else
	size_t count;
#endif
#if defined(CAPACITY) != (VERSION == 1)
	size_t capacity;
#endif
} tls_t;

const VERSION_TYPE custom_labels_abi_version = VERSION;
#if VERSION == 1
STORAGE tls_t *custom_labels_current_set;
#else
STORAGE tls_t custom_labels_thread_local_data;
#endif

#define TEXT(text) { .len = sizeof(text) - 1, .buf = (const unsigned char *)(text) }
#define WILD { .len = 4, .buf = (const unsigned char *)16 }

static custom_labels_label_t labels[] = {
	{ .key = TEXT("first"), .value = TEXT("wins") },
	{ .key = { .len = 99 }, .value = WILD },
	{ .key = TEXT("first"), .value = WILD },
	{ .key = TEXT("a=b\0c"), .value = TEXT("x=\n\xff\\\x1b\xc2\x9b") },
	{ .key = TEXT(""), .value = TEXT("") },
	{ .key = TEXT(""), .value = TEXT("loses") },
	{ .key = TEXT("caf\xc3\xa9"), .value = TEXT("\xe2\x82\xac") },
};

void *publish(const char *damage)
{
#if VERSION == 1
	static tls_t own;
	tls_t *set = &own;
	void *data = &custom_labels_current_set;

	if (strcmp(damage, "unset") != 0)
		custom_labels_current_set = strcmp(damage, "set") ? set : (tls_t *)16;
#ifndef CAPACITY
	set->capacity = 1000;
#endif
#else
	tls_t *set = &custom_labels_thread_local_data;
	void *data = set;
#endif

	set->storage = strcmp(damage, "storage") ? labels : (custom_labels_label_t *)16;
	set->count = strcmp(damage, "count") ? sizeof(labels) / sizeof(*labels) : -1U;
	if (strcmp(damage, "key") == 0)
		labels[0].key = labels[1].value;
	if (strcmp(damage, "length") == 0)
		labels[0].value.len = -1;
	if (strcmp(damage, "value") == 0)
		labels[0].value.buf = NULL;
	return data;
}
