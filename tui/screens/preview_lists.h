/* Draws a preview's counts and lists. */
#ifndef SCREENS_PREVIEW_LISTS_H
#define SCREENS_PREVIEW_LISTS_H

#include "model/runner.h"

/* The usual outcomes are always listed, and the others when some row has them. */
bool outcome_is_listed(const rs_findings *findings, rs_outcome outcome);

/* Whether the preview is whole, partial, stopped or out of date. */
void preview_lists_draw_status(const struct app *app, struct pen pen, const struct pass *pass);

/* Counts that are not totals are marked. They take as many lines of `area` as they need. */
void preview_lists_draw_counts(rs_outcome current, struct area *area, const struct pass *pass);
int preview_lists_counts_height(const struct pass *pass, int width);

/* The field or the column at fault, or else the row. */
const char *cause_subject(const rs_cause *cause);

void preview_lists_draw_causes(const struct list *list, struct area area,
                               const rs_findings *findings);
void preview_lists_draw_rows(const struct list *list, struct area area,
                             const struct row_page *rows);

/* "salary 15, email 2". */
struct phrase preview_lists_by_column(const rs_findings *findings);

/* The updates that change no compared column, and are made only to store a checksum. */
uint64_t preview_lists_gaining_checksum(const struct app *app, const struct pass *pass);

#endif
