#include "types.h"

struct device first_device;
struct journal *journal;

int attach(struct device *device, serial_t serial)
{
	return device->serial == serial;
}
