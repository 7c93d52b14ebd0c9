/* The table of layouts: by size, by waste, or by what another order would save. */
#pragma once

#include "inspect/show/reorder.h"
#include "inspect/show/report.h"

/* Takes records with a layout behind them. Only the order by saving needs `reordering`. */
bool d2c_show_sizes(struct d2c_report *report, const d2c_id_list *records,
		    struct d2c_reordering *reordering, struct d2c_error *err);
