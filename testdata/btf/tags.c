#define TYPE_TAG(text) __attribute__((btf_type_tag(text)))
#define DECL_TAG(text) __attribute__((btf_decl_tag(text)))
#define A TYPE_TAG("a")
#define B TYPE_TAG("b")
#define C TYPE_TAG("c")

struct node {
	int value DECL_TAG("one") DECL_TAG("two");
	struct node TYPE_TAG("rcu") *next;
	unsigned flag : 1 DECL_TAG("bit");
	union {
		int A *inner DECL_TAG("nested");
		long other;
	};
} DECL_TAG("on_struct");

enum colour { RED };
typedef int count_t DECL_TAG("on_typedef");
typedef int A *tagged_pointer_t;

struct node list DECL_TAG("on_variable");
void A *to_void;
int A B C *several;
const int A *before_const;
int A const B volatile *among_qualifiers;
int A *B *two_levels;
int *A *B h;
enum colour A *to_enum;
count_t A *to_typedef;
tagged_pointer_t B *to_tagged_typedef;
int A *pointers[2];
int A *(*hook)(void B *);

DECL_TAG("on_function")
void A *copy(const void TYPE_TAG("user") *from, count_t size DECL_TAG("on_parameter"))
{
	return size ? (void A *)from : 0;
}
