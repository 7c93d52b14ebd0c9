/* How each format, and DWARF, is dumped. Each has the file of its name. */
#pragma once

#include "inspect/dump/dumper.h"

bool d2c_dump_ctf(struct d2c_dumper *d, struct d2c_error *err);
bool d2c_dump_btf(struct d2c_dumper *d, struct d2c_error *err);
bool d2c_dump_dwarf(struct d2c_dumper *d, struct d2c_error *err);
