struct queue {
	short length;
	long total;
} jobs;

/* One layout in both data models, but from different integers. */
typedef __UINT64_TYPE__ ticket;
struct receipt {
	ticket number;
	char note[8];
} receipt;
