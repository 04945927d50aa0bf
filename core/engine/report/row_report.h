/* Report a row's outcome: to the caller, and as a line of the changes file. */
#ifndef RS_ENGINE_REPORT_ROW_REPORT_H
#define RS_ENGINE_REPORT_ROW_REPORT_H

#include "engine/bind/context.h"
#include "engine/bind/row.h"

/* A named value: a part of a key, or a column's old and new. */
typedef struct {
    const char *name;
    rs_value before, after;
    bool numeric; /* A text in it is a number's. */
    bool differs, compared;
} rs_named_value;

typedef struct {
    rs_outcome outcome;
    const rs_row *row; /* NULL for a vanished one. */
    const rs_write *writes;
    const char *reason;
    rs_named_value *key, *columns;
    size_t key_count, column_count;
} rs_row_report;

/* Both borrow from their row, and take the rest from `arena`. Columns need `details`. */
rs_row_report rs_row_report_of_row(const rs_row *row, const rs_context *context, bool details,
                                   rs_arena *arena);
rs_row_report rs_row_report_of_vanished(const rs_value *stored, const rs_write *writes,
                                        const rs_context *context, rs_arena *arena);

rs_report rs_row_report_to_public(const rs_row_report *row_report, const rs_context *context,
                                  rs_arena *arena);

/* Add one line of JSON. */
void rs_row_report_json(rs_buffer *out, const rs_row_report *row_report, const rs_context *context,
                        rs_arena *arena);

/* Add just the outcome, key, changes and reason of such a line. */
void rs_row_report_json_members(rs_buffer *out, const rs_row_report *row_report, rs_arena *arena);

#endif
