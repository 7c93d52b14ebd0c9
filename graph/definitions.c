#include "graph/definitions.h"

#include <stdlib.h>
#include <string.h>

void d2c_definitions_drop_sites(struct d2c_definitions *definitions)
{
	free(definitions->inlined.at);
	free(definitions->sites.at);
	free(definitions->arguments.at);
	memset(&definitions->inlined, 0, sizeof(definitions->inlined));
	memset(&definitions->sites, 0, sizeof(definitions->sites));
	memset(&definitions->arguments, 0, sizeof(definitions->arguments));
}

void d2c_definitions_free(struct d2c_definitions *definitions)
{
	free(definitions->functions.at);
	free(definitions->variables.at);
	free(definitions->tags.at);
	free(definitions->unit_names.at);
	d2c_definitions_drop_sites(definitions);
	*definitions = (struct d2c_definitions){ 0 };
}
