/* How near a word is to the one that was perhaps meant. */
#pragma once

enum {
	D2C_MAX_COMPARED_LENGTH = 80,
};

/* Counts insertions, deletions, replacements and swaps. Neither word exceeds the length above. */
unsigned d2c_edit_distance(const char *a, const char *b);
