/* Types whose layout or spelling a C header easily gets wrong. */
enum __attribute__((packed)) tiny { TINY_LOW, TINY_HIGH = 200 };
enum __attribute__((packed)) small { SMALL_LOW = -1, SMALL_HIGH = 200 };
enum __attribute__((mode(HI))) roomy { ROOMY };
enum __attribute__((mode(DI))) spacious { SPACIOUS = 1 };
enum extreme { LOWEST = -9223372036854775807LL - 1, HIGHEST = 9223372036854775807LL };
enum vast { VAST = 18446744073709551615ULL };
enum { LONELY = 7 };
typedef enum { OFF, ON } toggle;

struct enums {
	enum tiny tiny;
	enum small small;
	char after;
	enum roomy roomy;
	enum spacious spacious;
	enum { IDLE, BUSY } state, previous;
	toggle toggle : 1;
};

struct __attribute__((packed)) wire {
	char kind;
	int length;
	unsigned long long straddles : 60;
	unsigned tail : 7;
};

#pragma pack(push, 2)
struct half_packed {
	char kind;
	long long value;
};
#pragma pack(pop)

struct __attribute__((packed)) short_tail {
	int first;
	char last;
};

struct gaps {
	char first;
	int : 0;
	char : 3;
	char bits : 2;
	long long : 0;
	char line __attribute__((aligned(64)));
	char page __attribute__((aligned(4096)));
};

union padded {
	char byte;
} __attribute__((aligned(32)));

typedef int vector __attribute__((vector_size(16)));
typedef struct {
	int count;
} counter, *counter_pointer;

struct later;
typedef void callback(struct later *, union padded);

struct later {
	struct later *next;
	callback *notify;
	int (*(*table[2])(int, ...))[3];
	int (*old_style)();
	const char *const names[2][2];
	counter counter;
	counter_pointer shared;
	vector vector;
	long double extended;
	__builtin_va_list arguments;
	struct {
	} empty;
	union {
		struct {
			short low, high;
		};
		long long both;
	};
	struct {
		char inside;
	} *pointed;
	struct wire wires[3];
	int flexible[];
};

#undef linux
struct systems {
	int linux;
};

int first_scope(void)
{
	struct clash {
		char narrow;
	} local = { 0 };
	enum { SAME = 1 } value = SAME;

	return local.narrow + value;
}

int second_scope(void)
{
	union clash {
		long long wide;
	} local = { 0 };
	typedef short SAME;
	SAME value = 0;

	return (int)local.wide + value;
}
