/* The structs here are laid out wrongly on purpose: only CO-RE relocation gives right answers. */
#include "grid.h"

#define SECTION(name) __attribute__((section(name), used))
#define RELOCATED __attribute__((preserve_access_index))

struct task_struct {
	char comm[16];
	struct task_struct *real_parent;
	int tgid, pid;
} RELOCATED;

/* As in the header of a kernel that pahole 1.32 built, or else an older one. */
struct grid {
#if KEEPS_DIMENSIONS
	int cells[GRID_ROWS][GRID_COLUMNS];
#define CELL(row, column) cells[row][column]
#else
	int cells[GRID_ROWS * GRID_COLUMNS];
#define CELL(row, column) cells[(row) * GRID_COLUMNS + (column)]
#endif
} RELOCATED;

struct cpumask {
	unsigned long bits[1];
} RELOCATED;

struct bpf_cpumask {
	struct cpumask cpumask;
} RELOCATED;

/* The kernel's kfuncs, then the module's. */
extern struct bpf_cpumask *bpf_cpumask_create(void) SECTION(".ksyms");
extern void bpf_cpumask_setall(struct bpf_cpumask *mask) SECTION(".ksyms");
extern unsigned bpf_cpumask_first(const struct cpumask *mask) SECTION(".ksyms");
extern void bpf_cpumask_release(struct bpf_cpumask *mask) SECTION(".ksyms");
extern struct task_struct *grid_caller(void) SECTION(".ksyms");
extern struct grid *grid_get(void) SECTION(".ksyms");

char licence[] SECTION("license") = "Dual MIT/GPL";

SECTION("syscall") int probe(struct answers *answers)
{
	struct task_struct *task = grid_caller();
	struct bpf_cpumask *mask = bpf_cpumask_create();

	if (!mask)
		return 1;
	bpf_cpumask_setall(mask);
	answers->first_cpu = bpf_cpumask_first(&mask->cpumask);
	bpf_cpumask_release(mask);
	answers->tgid = task->tgid;
	answers->parent_pid = task->real_parent->pid;
	answers->name_initial = task->comm[0];
	answers->cell_2_3 = grid_get()->CELL(2, 3);
	return 0;
}
