/* With clang -target bpf, this gives BTF that has every kind of record. */
#define TYPE_TAG(text) __attribute__((btf_type_tag(text)))
#define DECL_TAG(text) __attribute__((btf_decl_tag(text)))

enum sign { NEGATIVE = -1, ZERO } sign;
enum plain { LARGEST = 0x7fffffff } plain;
enum wide { WIDE_LOW = -5, WIDE_HIGH = 1LL << 40 } wide;
enum vast { VAST = ~0ULL } vast;

union hidden;

typedef struct record {
	int flag : 3 DECL_TAG("member");
	int TYPE_TAG("user") *pointer;
	union {
		float real;
		_Bool truth;
	};
	union hidden *hidden;
	const volatile char grid[2][3];
	int *restrict alone;
} DECL_TAG("record") record_t;

record_t record;
static int calls;
extern int outside(int);

int call(int number DECL_TAG("parameter"), int (*print)(const char *, ...))
{
	return outside(number) + calls++;
}
