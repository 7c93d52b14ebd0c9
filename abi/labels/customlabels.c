/*
 * libcustomlabels. It is linked into other programs, so it uses nothing else of this project.
 *
 * A reader looks only while the thread is stopped, as a signal handler would. So each change is
 * prepared where no reader looks and then made visible by one store, and only the compiler has to
 * be kept from reordering.
 */
#include <customlabels.h>

#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
	custom_labels_label_t *storage;
	size_t count;
} tls_t;

const uint32_t custom_labels_abi_version = 0;
_Thread_local tls_t custom_labels_thread_local_data;

static _Thread_local size_t capacity;

static pthread_once_t exit_hook_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_hook;
static int exit_hook_error;

/* One store, which comes after all earlier ones and before all later ones. */
#define PUBLISH(place, value)                                        \
	do {                                                         \
		__atomic_signal_fence(__ATOMIC_SEQ_CST);             \
		__atomic_store_n(&(place), value, __ATOMIC_RELAXED); \
		__atomic_signal_fence(__ATOMIC_SEQ_CST);             \
	} while (0)

static void clear_at_exit(void *unused)
{
	(void)unused;
	custom_labels_clear();
}

static void create_exit_hook(void)
{
	exit_hook_error = pthread_key_create(&exit_hook, clear_at_exit);
}

static int arm_exit_hook(tls_t *set)
{
	pthread_once(&exit_hook_once, create_exit_hook);
	return exit_hook_error ? exit_hook_error : pthread_setspecific(exit_hook, set);
}

/* Not realloc(), which frees the array that a reader would still follow. */
static int grow(tls_t *set)
{
	size_t wanted = capacity ? 2 * capacity : 4;
	custom_labels_label_t *old = set->storage, *larger;

	if (!old && arm_exit_hook(set) != 0)
		return ENOMEM;
	larger = calloc(wanted, sizeof(*larger));
	if (!larger)
		return ENOMEM;
	if (old)
		memcpy(larger, old, set->count * sizeof(*old));
	PUBLISH(set->storage, larger);
	capacity = wanted;
	free(old);
	return 0;
}

/* The key's position, or the count. */
static size_t find(const tls_t *set, custom_labels_string_t key)
{
	if (!key.buf)
		return set->count;
	for (size_t i = 0; i < set->count; i++) {
		custom_labels_string_t other = set->storage[i].key;

		if (other.len == key.len && memcmp(other.buf, key.buf, key.len) == 0)
			return i;
	}
	return set->count;
}

/* The last label fills the hole. For a moment it is there twice, and a reader takes the first. */
static void remove_at(tls_t *set, size_t position)
{
	custom_labels_label_t *hole = &set->storage[position];
	custom_labels_label_t last = set->storage[set->count - 1];
	void *bytes = (void *)hole->key.buf;

	if (position != set->count - 1) {
		PUBLISH(hole->key.buf, NULL);
		hole->key.len = last.key.len;
		hole->value = last.value;
		PUBLISH(hole->key.buf, last.key.buf);
	}
	PUBLISH(set->count, set->count - 1);
	free(bytes);
}

/* A new value is appended behind the old one, which hides it until the old one is removed. */
int custom_labels_set(custom_labels_string_t key, custom_labels_string_t value)
{
	tls_t *set = &custom_labels_thread_local_data;
	size_t count = set->count, old, size;
	unsigned char *bytes;

	if (!key.buf || !value.buf)
		return EINVAL;
	if (__builtin_add_overflow(key.len, value.len, &size) || (count == capacity && grow(set)))
		return ENOMEM;
	bytes = malloc(size ? size : 1);
	if (!bytes)
		return ENOMEM;
	memcpy(bytes, key.buf, key.len);
	memcpy(bytes + key.len, value.buf, value.len);

	old = find(set, key);
	set->storage[count] =
		(custom_labels_label_t){ { key.len, bytes }, { value.len, bytes + key.len } };
	PUBLISH(set->count, count + 1);
	if (old < count)
		remove_at(set, old);
	return 0;
}

const custom_labels_label_t *custom_labels_get(custom_labels_string_t key)
{
	const tls_t *set = &custom_labels_thread_local_data;
	size_t position = find(set, key);

	return position < set->count ? &set->storage[position] : NULL;
}

void custom_labels_delete(custom_labels_string_t key)
{
	tls_t *set = &custom_labels_thread_local_data;
	size_t position = find(set, key);

	if (position < set->count)
		remove_at(set, position);
}

void custom_labels_clear(void)
{
	tls_t *set = &custom_labels_thread_local_data;
	tls_t old = *set;

	PUBLISH(set->count, 0);
	PUBLISH(set->storage, NULL);
	capacity = 0;
	for (size_t i = 0; i < old.count; i++)
		free((void *)old.storage[i].key.buf);
	free(old.storage);
}
