/* Describes the outcome of one row. */
#ifndef SCREENS_ROW_DETAIL_H
#define SCREENS_ROW_DETAIL_H

#include "model/app.h"

/* On one line: what changes, or why nothing does. */
struct phrase row_detail_summary(const rs_report *report);

/* In full: each column before and after, or the record with what is wrong with it. */
void row_detail_describe(struct lines *lines, const rs_report *report);

/* Only the columns, those that change first. */
void row_detail_columns(struct lines *lines, const rs_report *report);

/* Explain one of the rows of `reports` in a dialog. */
void row_detail_explain(struct app *app, rs_preview *reports, const rs_listed *row);

#endif
