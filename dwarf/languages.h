/* What the source language of a unit means for reading it. */
#pragma once

#include "dwarf/scan.h"

/* A unit that states no language, such as dwz's partial ones, is never excluded. */
bool d2c_language_is_excluded(const struct d2c_scan_options *options, uint32_t language);
/* Whether a type declared inside a struct keeps its plain name, as in C. */
bool d2c_language_is_c(uint32_t language);
/* Whether a parameter arrives as its type would in C. An unknown language is taken to. */
bool d2c_language_calls_like_c(uint32_t language);
bool d2c_language_is_assembly(uint32_t language);
/* Where an array starts if its DIE does not say. */
uint64_t d2c_language_lower_bound(uint32_t language);
