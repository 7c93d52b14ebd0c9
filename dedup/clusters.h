/*
 * Joining rows that do not contradict each other. A zero is a wildcard, except in a row's first
 * cell: only rows that agree there are joined.
 *
 * Rows are taken with the fewest wildcards first, then by number. Each joins the first cluster that
 * it does not contradict, and fills that one's wildcards, or else leads a new one.
 */
#pragma once

#include "dedup/rows.h"

/*
 * All rows have `width` cells. Sets leaders[n] to the number of the row that leads the cluster
 * of row n. No row can be added afterwards. False without memory.
 */
bool d2c_cluster_rows(struct d2c_rows *rows, size_t width, uint32_t *leaders);
