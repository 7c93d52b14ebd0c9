#include <cstddef>
#include <cstdio>

namespace left {
struct Item {
	char tag;
};
} // namespace left

namespace right {
struct Item {
	double weight;
	struct Part;
	Part *part;
};

struct Item::Part {
	short serial;
};
} // namespace right

struct Named {
	const char *name;
	static int instances;
};

struct Counted {
	int count;
};

struct Crate : Named, Counted {
	left::Item &label;
	int Counted::*field;
	int (Crate::*method)(int);
	decltype(nullptr) nothing;
	enum class Side : unsigned char { top = 200 } side;
	right::Item content;

	int weigh(int scale);
};

struct Shared : virtual Counted {
	long own;
};

int Named::instances;
Shared shared;
right::Item::Part part;

int Crate::weigh(int scale)
{
	return count * scale;
}

template <typename... Rest> int first_of(int first, Rest... rest)
{
	return first + static_cast<int>(sizeof...(rest));
}

extern "C" int crate_count(const Crate &crate)
{
	return first_of(crate.count, 'a', 2.0);
}

#define AT(member, type) std::printf("member Crate." #member " at %zu type " type "\n", 8 * offsetof(Crate, member))

/* Prints what the compiler says of the layouts. */
int main()
{
	std::printf("struct Crate size %zu\n", sizeof(Crate));
	std::printf("struct Shared size %zu\n", sizeof(Shared));
	std::printf("member Crate._base2 at %zu type struct Counted\n", 8 * offsetof(Crate, count));
	std::printf("member Shared.own at %zu type long\n", 8 * offsetof(Shared, own));
	AT(label, "ptr struct left::Item");
	AT(nothing, "ptr void");
	AT(content, "struct right::Item");
}
