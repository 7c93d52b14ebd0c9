/* How large a file's pointers are, which neither CTF nor BTF states. It needs no DWARF. */
#pragma once

#include "object/object.h"

/* 2, 4 or 8 bytes. A 16-bit machine's files are ELF32, so this may be below the word size. */
unsigned d2c_object_pointer_size(const struct d2c_object *object);
