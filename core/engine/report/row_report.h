/* Tell what became of a row: as a report for the caller, and as a line of the changes file. */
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
} rs_fact;

typedef struct {
    rs_outcome outcome;
    const rs_row *row; /* NULL for a vanished one. */
    const char *reason;
    rs_fact *key, *columns;
    size_t key_count, column_count;
} rs_story;

/* Both borrow from their row, and take the rest from `arena`. Columns need `details`. */
rs_story rs_story_of_row(const rs_row *row, const rs_setup *setup, bool details, rs_arena *arena);
rs_story rs_story_of_vanished(const rs_value *stored, const rs_setup *setup, rs_arena *arena);

rs_report rs_story_report(const rs_story *story, const rs_setup *setup, rs_arena *arena);

/* Add one line of JSON. */
void rs_story_json(rs_buffer *out, const rs_story *story, const rs_setup *setup, rs_arena *arena);

#endif
