/* The target's rows as they were at a point in the journal. The point starts at the present, and
 * moves back one write at a time. */
#ifndef RS_ENGINE_JOURNAL_PAST_ROWS_H
#define RS_ENGINE_JOURNAL_PAST_ROWS_H

#include "state/page.h"

typedef struct rs_past_rows rs_past_rows;

/* `store` is borrowed, and only read. */
rs_past_rows *rs_past_rows_new(rs_store *store, size_t memory_bytes);
void rs_past_rows_free(rs_past_rows *rows);

/* Move the point to just before `write`. */
rs_status rs_past_rows_step_back(rs_past_rows *rows, const rs_past_write *write, rs_error *err);

/* Set out[i] to the row that writes[i] left, as the database has it at present, or to NULL. */
rs_status rs_past_rows_fetch(const rs_value **out, rs_past_rows *rows, const rs_past_write *writes,
                             size_t count, rs_arena *arena, rs_error *err);

/* *out is the row that `write` left, as the next write found it; with no next write, `current`,
 * which was fetched for it. NULL if the row was gone by then. It goes by the write's layout. */
rs_status rs_past_rows_next(const rs_value **out, rs_past_rows *rows, const rs_past_write *write,
                            const rs_value *current, rs_arena *arena, rs_error *err);

/* Whether each column holds numbers, for a layout that has been fetched. */
const bool *rs_past_rows_numeric(rs_past_rows *rows, const rs_past_table *past);

#endif
