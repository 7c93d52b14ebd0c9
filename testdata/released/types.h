/* The types that the stored parents have, and that their children use. */
#define TYPE_TAG(text) __attribute__((btf_type_tag(text)))
#define DECL_TAG(text) __attribute__((btf_decl_tag(text)))

typedef unsigned int serial_t;

enum state { FAILED = -1, IDLE, BUSY = 7 };

struct driver;

union reading {
	float volts;
	unsigned char raw[4];
};

struct device {
	struct device *next;
	struct driver *driver;
	const char TYPE_TAG("user") *name;
	serial_t serial DECL_TAG("unique");
	enum state state;
	unsigned int powered : 1, retries : 5;
	volatile union reading last;
	char grid[2][3];
	int (*report)(const char *restrict, ...);
};

/* Large enough for the long form of CTF version 2's records. */
struct journal {
	char text[70000];
	_Bool is_full;
};
