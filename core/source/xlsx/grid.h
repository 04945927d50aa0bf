/* Parse a sheet's cells into rows of packed values. */
#ifndef RS_SOURCE_XLSX_GRID_H
#define RS_SOURCE_XLSX_GRID_H

#include "source/backlog.h"
#include "source/xlsx/workbook.h"

/* Set `workbook` and `name`, and zero the rest. */
typedef struct {
    rs_workbook *workbook;
    const char *name;
    rs_backlog rows; /* Those that are not blank. */
    uint64_t line;   /* Of the latest row. */
    size_t stated_width;
    size_t padded_column; /* The first, from 1, with a number that is shown padded; or 0. */

    bool in_data, in_row, is_blank;
    bool has_results; /* Some formula has had a saved result other than 0. */
    size_t column;    /* Of the latest cell, from 1. */
    size_t packed;    /* How many cells of the row have been added. */
    struct {
        char type; /* 's' shared, 't' other text, 'n' number, 'b' truth, 'e' error, 'd' ISO date. */
        rs_shows shows;
        bool has_formula, has_value, has_inline;
    } cell;
    rs_string_gatherer gatherer;
    rs_arena scratch;
} rs_grid;

/* Their context is the grid. */
extern const rs_sax_handlers rs_grid_handlers;

void rs_grid_free(rs_grid *grid);

#endif
