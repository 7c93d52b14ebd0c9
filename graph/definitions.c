#include "graph/definitions.h"

#include <stdlib.h>

void d2c_definitions_free(struct d2c_definitions *definitions)
{
	free(definitions->functions.at);
	free(definitions->variables.at);
	free(definitions->tags.at);
	free(definitions->unit_names.at);
	*definitions = (struct d2c_definitions){ 0 };
}
