/* Each inlined function is named for what it is given. */
#include "report.h"

struct record {
	long key;
	int values[8];
};

long global[4];

INLINE void registers(long wide, int narrow, char byte)
{
	REPORT(wide);
	REPORT(narrow);
	REPORT(byte);
}

INLINE void constants(int negative, unsigned char high, long wide, double real, _Bool flag)
{
	REPORT(negative);
	REPORT(high);
	REPORT(wide);
	REPORT(real);
	REPORT(flag);
}

INLINE void offsets(long before, const int *member)
{
	touch(0);
	REPORT(before);
	REPORT(member);
}

/* gcc says that the first of these is in its slot before it has stored it there. */
INLINE void spilled(long value)
{
	touch(0);
	REPORT(value);
	value = fresh();
	touch((void *)value);
}

/* The load that gives the argument sinks into the branch. */
INLINE void in_memory(int wanted, long value)
{
	if (wanted) {
		REPORT(wanted);
		REPORT(value);
	}
}

INLINE void in_frame(const struct record *local)
{
	touch(0);
	REPORT(local);
}

INLINE void address(const long *element)
{
	touch(0);
	REPORT(element);
}

INLINE void two_registers(struct pair both)
{
	REPORT(both);
}

INLINE void real(double number)
{
	REPORT(number);
}

INLINE void inner(long left, long right)
{
	REPORT(left);
	REPORT(right);
}

INLINE void outer(long left, long right)
{
	inner(right, left + 7);
	REPORT(left);
	REPORT(right);
}

/* The parameter lives in a slot that is filled after the site. */
INLINE void escaping(long value)
{
	touch(&value);
	REPORT(value);
}

/* The parameter changes before any instruction has run. */
INLINE void stepping(long value)
{
	value += 5;
	touch((void *)value);
	value -= 5;
	REPORT(value);
}

APART void pass_registers(long wide, int narrow, char byte)
{
	registers(wide, narrow, byte);
	constants(-3, 200, 0x123456789abc, 2.5, 1);
}

APART void pass_offsets(long number, struct record *record)
{
	offsets(number - 40, &record->values[3]);
	address(&global[2]);
}

APART void pass_from_stack(long a, long b, long c, long d, long e, long f, long g, long h)
{
	spilled(a), spilled(b), spilled(c), spilled(d);
	spilled(e), spilled(f), spilled(g), spilled(h);
	touch((void *)(a ^ b ^ c ^ d ^ e ^ f ^ g ^ h));
}

APART void pass_member(int wanted, const struct record *record)
{
	in_memory(wanted, record->key);
}

APART void pass_local(long key)
{
	struct record local = { key, { 0 } };

	touch(&local);
	in_frame(&local);
	touch(&local);
}

/* Its frame is found by another register. */
APART void pass_beside_array(int length)
{
	struct record local;
	char array[length];

	touch(array);
	in_frame(&local);
	touch(&local);
}

APART void pass_wide(struct pair both, double number)
{
	two_registers(both);
	real(number);
}

APART void pass_nested(long left, long right)
{
	outer(left, right);
	escaping(right);
}

APART void pass_stepping(long value)
{
	stepping(value);
}

__attribute__((section(".text.apart"))) APART void pass_elsewhere(long left)
{
	struct record local;

	inner(left, 9);
	in_frame(&local);
}

int main(void)
{
	struct record record;

	for (int round = 0; round < 2; round++) {
		pass_registers(fresh(), (int)fresh(), (char)fresh());
		pass_offsets(fresh(), &record + round);
		pass_from_stack(fresh(), fresh(), fresh(), fresh(), fresh(), fresh(), fresh(),
				fresh());
		record.key = fresh();
		pass_member((int)fresh() | 1, &record);
		pass_local(fresh());
		pass_beside_array((int)(fresh() & 63) + 1);
		pass_wide((struct pair){ fresh(), fresh() }, (double)fresh());
		pass_nested(fresh(), fresh());
		pass_stepping(fresh());
		pass_elsewhere(fresh());
	}
	return 0;
}
