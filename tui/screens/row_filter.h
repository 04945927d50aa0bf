/* Picks rows out of a pass's reports, to list or to export. */
#ifndef SCREENS_ROW_FILTER_H
#define SCREENS_ROW_FILTER_H

#include "model/runner.h"

struct row_filter {
    rs_outcome outcome;
    const rs_cause *cause; /* Or NULL. */
    const char *text;      /* Or NULL. */
};

/* Fill the pass's row page with the rows that pass the filter. The search runs in the
 * background, and again when the pass ends. */
void row_filter_list(struct app *app, struct pass *pass, struct row_filter filter);

/* Write the selected rows as CSV. */
void row_filter_export(struct app *app, const struct pass *pass, struct row_filter filter,
                       const char *path);

#endif
