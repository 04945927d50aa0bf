/* The rows that a table had when a run began, and which of them no source row has named. */
#ifndef RS_ENGINE_MISSING_SEEN_ROWS_H
#define RS_ENGINE_MISSING_SEEN_ROWS_H

#include "engine/bind/row.h"
#include "engine/missing/missing_log.h"

typedef struct rs_seen_rows rs_seen_rows;

rs_seen_rows *rs_seen_rows_new(const rs_binding *root, size_t memory_bytes);

/* NULL is allowed. */
void rs_seen_rows_free(rs_seen_rows *seen_rows);

/* The columns that rs_seen_rows_add() takes of each row. */
rs_columns rs_seen_rows_columns(const rs_seen_rows *seen_rows);

/* Count a stored row. All are counted before any is named. */
rs_status rs_seen_rows_add(rs_seen_rows *seen_rows, const rs_value *stored, rs_error *err);

/* Add all that source rows name to `checkpoint`, and take no note of resumed rows: what they named
 * comes from rs_seen_rows_restore_name(). */
void rs_seen_rows_save_names(rs_seen_rows *seen_rows, rs_missing_log *missing_log);

/* Count a row as rs_seen_rows_last() gave it, or name one as the checkpoint has it. */
rs_status rs_seen_rows_restore_row(bool *sound, rs_seen_rows *seen_rows, rs_text entry,
                                   rs_error *err);
rs_status rs_seen_rows_restore_name(bool *sound, rs_seen_rows *seen_rows, rs_text entry,
                                    rs_error *err);

/* The row that was last counted, packed. */
rs_text rs_seen_rows_last(const rs_seen_rows *seen_rows);

/* What the packed rows and names are made of. It differs once the table's keys are altered. */
void rs_seen_rows_layout(rs_buffer *out, const rs_seen_rows *seen_rows);

uint64_t rs_seen_rows_size(const rs_seen_rows *seen_rows);

/* Take note of what decided source rows name. `store` is the one that they were written to. */
rs_status rs_seen_rows_mark(rs_seen_rows *seen_rows, rs_store *store, const rs_row *rows,
                            size_t count, rs_error *err);

/* The next row that nothing named, as rs_seen_rows_add() took it and borrowed until the next call;
 * its identity comes first. RS_DONE after the last. */
rs_status rs_seen_rows_next_unseen(const rs_value **out, rs_seen_rows *seen_rows, rs_error *err);

#endif
