/* One of each kind of type, in the forms that CTF's readers look up. */

char plain_char;
signed char signed_char;
unsigned char unsigned_char;
short signed_short;
unsigned short unsigned_short;
int signed_int;
unsigned unsigned_int;
long signed_long;
unsigned long unsigned_long;
long long signed_long_long;
unsigned long long unsigned_long_long;
_Bool truth;

float real_single;
double real_double;
long double real_long;
_Complex float complex_single;
_Complex double complex_double;
_Complex long double complex_long;

int seven[1][2][3][4][5][6][7];
int counted[] = { 3, 1, 4 };
int nothing[0];

enum extremes { LOWEST = -2147483647 - 1, MINUS = -2, HALF = 0x8000, HIGHEST = 2147483647 } extremes;
enum __attribute__((packed)) small { SMALL = 200 } small;
enum __attribute__((packed)) medium { MEDIUM = 40000 } medium;
enum large { LARGE = 0x500000007 } large;
enum colour { RED, GREEN };

struct undefined_struct *to_struct;
union undefined_union *to_union;
enum undefined_enum *to_enum;

typedef int (*handler)(const char *, ...);
handler on_event;
int (*unprototyped)();
void *anything;

typedef const volatile int *port;
const port *volatile chain;
const int table[2][3] = { { 1 } };
const volatile short registers[2] = { 1 };
const char *const names[2] = { "" };
char *restrict cursor;

typedef unsigned long word;

struct node {
	struct node *next;
	const word two : 2;
	int twenty : 20;
	enum colour shade : 4;
	_Bool flag : 1;
	unsigned whole : 32;
	union {
		int number;
		char letter;
	};
	char rest[];
} *head;

struct __attribute__((packed)) tight {
	char lead;
	long long value;
} tight;

/* Version 2 gives these long member offsets and a long size. */
struct wide {
	char gap[8188];
	int last;
} *wide;

struct huge {
	char gap[70000];
	int last;
} *huge;

void idle(void)
{
}

int report(int level, const char *format, ...)
{
	return level + *format;
}

double mix(char a, struct node *b, handler c)
{
	return a + !b + !c;
}

extern int weak_int __attribute__((weak, alias("signed_int")));
void weak_idle(void) __attribute__((weak, alias("idle")));
