/* How C spells its integer types. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* C's name for an integer of that many bytes on any target; NULL if it has none. */
const char *d2c_integer_name(uint64_t size, bool is_signed);
/* "unsigned long" for "long unsigned int"; NULL unless the name is made of C's integer keywords. */
const char *d2c_usual_integer_name(const char *name);
/* The size that such a name has on Unix; 0 for any other name. */
unsigned d2c_usual_integer_size(const char *name, unsigned pointer_size);
