// SPDX-License-Identifier: MIT
/* A module built outside the tree, whose kfuncs hand out a task and a two-dimensional array. */
#include "grid.h"

#include <linux/bpf.h>
#include <linux/btf.h>
#include <linux/btf_ids.h>
#include <linux/module.h>
#include <linux/sched.h>

struct grid {
	struct list_head link; /* a type of the kernel's, which loading has to relocate */
	int cells[GRID_ROWS][GRID_COLUMNS];
};

static struct grid grid;

__bpf_kfunc_start_defs();

__bpf_kfunc struct grid *grid_get(void)
{
	return &grid;
}

__bpf_kfunc struct task_struct *grid_caller(void)
{
	return current;
}

__bpf_kfunc_end_defs();

BTF_KFUNCS_START(grid_kfuncs)
BTF_ID_FLAGS(func, grid_get)
BTF_ID_FLAGS(func, grid_caller)
BTF_KFUNCS_END(grid_kfuncs)

static const struct btf_kfunc_id_set grid_kfunc_set = { .owner = THIS_MODULE, .set = &grid_kfuncs };

static int __init grid_init(void)
{
	for (int row = 0; row < GRID_ROWS; row++)
		for (int column = 0; column < GRID_COLUMNS; column++)
			grid.cells[row][column] = GRID_VALUE(row, column);
	return register_btf_kfunc_id_set(BPF_PROG_TYPE_SYSCALL, &grid_kfunc_set);
}
module_init(grid_init);

MODULE_DESCRIPTION("A kfunc for dwarf2ctf's kernel check");
MODULE_LICENSE("Dual MIT/GPL");
