/* The rows that a table had when a run began, and which of them no source row has named. */
#ifndef RS_ENGINE_RUN_SEEN_ROWS_H
#define RS_ENGINE_RUN_SEEN_ROWS_H

#include "engine/bind/row.h"
#include "engine/run/missing_log.h"

typedef struct rs_census rs_census;

rs_census *rs_census_new(const rs_binding *root, size_t memory_bytes);

/* NULL is allowed. */
void rs_census_free(rs_census *census);

/* The columns that rs_census_count() takes of each row. */
rs_columns rs_census_columns(const rs_census *census);

/* Count a stored row. All are counted before any is named. */
rs_status rs_census_count(rs_census *census, const rs_value *stored, rs_error *err);

/* Add all that source rows name to `checkpoint`, and take no note of resumed rows: what they named
 * comes from rs_census_restore_name(). */
void rs_census_save_names(rs_census *census, rs_checkpoint *checkpoint);

/* Count a row as rs_census_last() gave it, or name one as the checkpoint has it. */
rs_status rs_census_restore_row(bool *sound, rs_census *census, rs_text entry, rs_error *err);
rs_status rs_census_restore_name(bool *sound, rs_census *census, rs_text entry, rs_error *err);

/* The row that was last counted, packed. */
rs_text rs_census_last(const rs_census *census);

/* What the packed rows and names are made of. It differs once the table's keys are altered. */
void rs_census_layout(rs_buffer *out, const rs_census *census);

uint64_t rs_census_size(const rs_census *census);

/* Take note of what decided source rows name. `store` is the one that they were written to. */
rs_status rs_census_name(rs_census *census, rs_store *store, const rs_row *rows, size_t count,
                         rs_error *err);

/* The next row that nothing named, as rs_census_count() took it and borrowed until the next call;
 * its identity comes first. RS_DONE after the last. */
rs_status rs_census_next_unnamed(const rs_value **out, rs_census *census, rs_error *err);

#endif
