/* The first half of the pipeline: from an object's DWARF to a neutral graph and typed symbols. */
#pragma once

#include "dwarf/scan.h"
#include "format/symbol_types.h"
#include "symbols/symbols.h"

/* A zeroed one may be freed. Once it is read, it must not move. */
struct d2c_dwarf_types {
	struct d2c_object *object;
	struct d2c_object *debug_file; /* NULL if the object has its own DWARF */
	struct d2c_stock *stock;       /* may be NULL; else `names` extends its pool */
	struct d2c_names names;
	struct d2c_definitions definitions;
	struct d2c_graph graph; /* as yet without records for the symbols */
	struct d2c_symbols *symbols;

	struct d2c_scan_report report;
	size_t shape_count, type_count; /* before and after deduplication */
	double scan_seconds, dedup_seconds, match_seconds;
};

/*
 * Finds the object's DWARF: in `debug_file` unless that is NULL, else in the object, else by a
 * search. Fails without an object. The caller frees the result, even on failure.
 */
bool d2c_dwarf_types_open(struct d2c_dwarf_types *dwarf, struct d2c_object *object,
			  const char *debug_file, const struct d2c_scan_options *options,
			  struct d2c_error *err);
/* The graph's pool extends `base_names`, unless NULL. Without `threads`, one for each CPU. */
bool d2c_dwarf_types_read(struct d2c_dwarf_types *dwarf, struct d2c_scan_options options,
			  const struct d2c_names *base_names, struct d2c_error *err);
/* Fills `symbols`, of which only the table is set: any symbol table of the object. */
bool d2c_dwarf_types_of_slots(const struct d2c_dwarf_types *dwarf, struct d2c_symbol_types *symbols,
			      struct d2c_accounts accounts, struct d2c_error *err);
/* Frees the symbols and definitions, whose memory the later stages can use. */
void d2c_dwarf_types_drop_symbols(struct d2c_dwarf_types *dwarf);
void d2c_dwarf_types_free(struct d2c_dwarf_types *dwarf);
