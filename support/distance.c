#include "support/distance.h"

#include "support/array.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

unsigned d2c_edit_distance(const char *a, const char *b)
{
	uint8_t costs[D2C_MAX_COMPARED_LENGTH + 1][D2C_MAX_COMPARED_LENGTH + 1];
	size_t rows = strlen(a), columns = strlen(b);

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			size_t cost = i + j;

			if (i && j)
				cost = D2C_MIN(D2C_MIN(costs[i - 1][j], costs[i][j - 1]) + 1,
					       costs[i - 1][j - 1] +
						       !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost = D2C_MIN(cost, costs[i - 2][j - 2] + 1u);
			costs[i][j] = (uint8_t)cost;
		}
	}
	return costs[rows][columns];
}
