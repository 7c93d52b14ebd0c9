/* What the source language of a unit means for reading it. */
#pragma once

#include "support/error.h"

/* A set of DW_AT_language codes. A zeroed one is empty. */
struct d2c_languages {
	uint64_t codes[2];
};

/* Adds a comma-separated list of names, such as "rust,c++". Fails on a name it does not know. */
bool d2c_languages_add(struct d2c_languages *set, const char *list, struct d2c_error *err);
/* An empty `only` stands for all. A unit that states no language, as dwz's, is always allowed. */
bool d2c_languages_allow(const struct d2c_languages *only, const struct d2c_languages *excluded,
			 uint32_t language);

/* Whether a type declared inside a struct keeps its plain name, as in C. */
bool d2c_language_is_c(uint32_t language);
/* Whether a parameter arrives as its type would in C. An unknown language is taken to. */
bool d2c_language_calls_like_c(uint32_t language);
bool d2c_language_has_templates(uint32_t language);
bool d2c_language_is_assembly(uint32_t language);
/* Where an array starts if its DIE does not say. */
uint64_t d2c_language_lower_bound(uint32_t language);
