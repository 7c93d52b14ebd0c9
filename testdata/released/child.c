#include "types.h"

struct sensor {
	enum state wanted;
	struct device device;
	double scale;
} sensor;

double sample(const struct sensor *from)
{
	return from->scale;
}
