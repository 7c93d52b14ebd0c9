/* An inlined function reports each of its arguments, bit for bit. */
#define INLINE static inline __attribute__((always_inline))
#define APART __attribute__((noinline, used))
#define REPORT(parameter)                                     \
	do {                                                  \
		__auto_type copy = parameter;                 \
		unsigned __int128 bits = 0;                   \
		__builtin_memcpy(&bits, &copy, sizeof(copy)); \
		report(__func__, #parameter, bits);           \
	} while (0)

struct pair {
	long first, second;
};

/* These lie in another unit, so the compiler knows nothing of them. */
void report(const char *function, const char *parameter, unsigned __int128 bits);
void touch(const void *memory);
long fresh(void);
