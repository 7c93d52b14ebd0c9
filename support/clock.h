/* Timing for reports. */
#pragma once

#include <time.h>

/* Seconds since some fixed moment. */
static inline double d2c_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Adds the time since *start to *total, and starts the next lap. */
static inline void d2c_lap(double *start, double *total)
{
	double now = d2c_now();

	*total += now - *start;
	*start = now;
}
