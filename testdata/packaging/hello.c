#include "greet.h"

int main(void)
{
	struct greeting quiet = { .text = "hello" };

	return greet(&quiet, 1);
}
