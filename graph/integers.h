/* How C spells its integer types. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* C's name for an integer of that many bytes on any target; NULL if it has none. */
const char *d2c_integer_name(uint64_t size, bool is_signed);
/* "unsigned long" for "long unsigned int"; NULL unless the name is made of C's integer keywords. */
const char *d2c_usual_integer_name(const char *name);
/* The size that such a name has beside such pointers; 0 for any other name. */
unsigned d2c_usual_integer_size(const char *name, unsigned pointer_size);
/*
 * The reverse: a pointer has the size of `long`, or of a 16-bit `int`. `so_far` is what earlier
 * integers gave, or 0. Once it is 8, it stays.
 */
unsigned d2c_pointer_size_beside(const char *name, uint64_t size, unsigned so_far);
