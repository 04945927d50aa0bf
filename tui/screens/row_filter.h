/* Picks rows out of a pass's reports, to list or to export. */
#ifndef SCREENS_ROW_FILTER_H
#define SCREENS_ROW_FILTER_H

#include "model/runner.h"

struct selection {
    rs_outcome outcome;
    const rs_cause *cause; /* Or NULL. */
    const char *text;      /* Or NULL. */
};

/* Keep the pass's listing that of the selection. A search of the rows is done in the background,
 * and again when the pass ends. */
void selection_list(struct bench *bench, struct pass *pass, struct selection selection);

/* Write the selected rows as CSV. */
void selection_export(struct bench *bench, const struct pass *pass, struct selection selection,
                      const char *path);

#endif
