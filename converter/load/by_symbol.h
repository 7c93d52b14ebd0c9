/* The type of each symbol of a file. Unlike the records, this tells apart symbols of one name. */
#pragma once

#include "converter/load/types.h"

/*
 * By index in the object's d2c_object_symbol_section(); 0 where the type is not known. An undefined
 * function has one only from DWARF, with `scan.declared_functions`. The caller frees *by_symbol,
 * even on failure.
 */
bool d2c_types_by_symbol(const struct d2c_types *types, d2c_id **by_symbol, struct d2c_error *err);
