/*
 * A fresh page costs more than the work that is done in it. So freed memory is kept for the next
 * stage and the next file, and comes in huge pages where the kernel has them.
 */
#pragma once

/* To be called once, before any thread starts. */
void d2c_tune_heap(void);
