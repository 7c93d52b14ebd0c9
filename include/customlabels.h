/*
 * Labels on the calling thread, which a profiler reads from outside the process: version 0 of the
 * custom label ABI.
 *
 * - Keys and values are arbitrary bytes, and are copied.
 * - A reader that stops the thread at any instruction of a call sees the set as it was before the
 *   call, or as it is afterwards.
 * - A new thread has no labels, and a thread's labels are freed when it exits.
 * - No function here is async-signal-safe.
 */
#ifndef CUSTOMLABELS_H
#define CUSTOMLABELS_H

#include <stddef.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
	size_t len;
	const unsigned char *buf;
} custom_labels_string_t;

typedef struct {
	custom_labels_string_t key;
	custom_labels_string_t value;
} custom_labels_label_t;

/*
 * Adds or replaces a label. Gives 0, ENOMEM, or EINVAL for a null `buf`; a failure changes
 * nothing.
 */
int custom_labels_set(custom_labels_string_t key, custom_labels_string_t value);
/* The label, valid until this thread next changes its set; NULL if there is none. */
const custom_labels_label_t *custom_labels_get(custom_labels_string_t key);
/* A key that is not there is no error. */
void custom_labels_delete(custom_labels_string_t key);
void custom_labels_clear(void);

/* The bytes of a C string, without its NUL. */
static inline custom_labels_string_t custom_labels_text(const char *text)
{
	custom_labels_string_t string = { strlen(text), (const unsigned char *)text };

	return string;
}

#ifdef __cplusplus
}
#endif

#endif
