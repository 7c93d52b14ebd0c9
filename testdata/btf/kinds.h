/* Every kind of type that both pahole and dwarf2ctf can write. */
struct later;
union unknown;
enum promised;

enum positive { ZERO, LARGE = 0x80000000u };
enum negative { MINUS_ONE = -1 };
enum __attribute__((packed)) tiny { TINY = 200 };
enum wide { WIDE = 1ull << 63 };
enum deep { DEEP = -(1ll << 40) };

typedef char row_t[5];

struct everything {
	_Bool truth;
	char plain;
	signed char small;
	unsigned char byte;
	unsigned short half;
	__int128 huge;
	float single;
	long double extended;
	unsigned full : 32, few : 3;
	enum tiny kind : 8;
	enum positive positive;
	enum negative negative;
	enum wide wide;
	enum deep deep;
	const volatile long *restrict qualified;
	struct later *later;
	union unknown *unknown;
	enum promised *promised;
	struct {
	} empty;
	union {
		int (*variadic)(const char *, ...);
		void (*unprototyped)();
	};
	short cube[2][3][4];
	row_t rows[2];
	long tail[];
};
