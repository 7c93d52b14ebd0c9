/* What the module, the BPF program and its loader agree on. */
#pragma once

enum {
	GRID_ROWS = 3,
	GRID_COLUMNS = 5
};

#define GRID_VALUE(row, column) (1000 + 10 * (row) + (column))

struct answers {
	int first_cpu;
	int tgid, parent_pid;
	int cell_2_3;
	char name_initial;
};
