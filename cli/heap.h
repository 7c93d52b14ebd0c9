/*
 * A fresh page costs more than the work that is done in it. So freed memory is kept for the next
 * stage and the next file, and comes in huge pages where the kernel has them.
 */
#pragma once

#include <stddef.h>

/* To be called once, before any thread starts. */
void d2c_tune_heap(void);
/*
 * Takes the faults of the next `bytes` of the heap now, shared among the threads. Later each would
 * stall the others behind malloc's lock, for milliseconds if a virtual machine's host must find
 * the page.
 */
void d2c_warm_heap(size_t bytes, unsigned threads);
