/* Carry out what was decided for rows: many in one call, or one row's several writes together. */
#ifndef RS_ENGINE_WRITE_DML_H
#define RS_ENGINE_WRITE_DML_H

#include "engine/write/writer.h"

/* Whether the row's outcome is a single write, which needs no savepoint. */
bool rs_row_takes_one_write(const rs_writer *writer, const rs_row *row);

/* Give each row its `writes` and `pairs`, in order. One that cannot be written whole leaves no
 * trace, and is decided as rejected. */
rs_status rs_rows_write(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err);

/* Delete a root row, fetched whole, with its children and cross references; count and journal it.
 * RS_EROW, with *refusal and no trace, if the database refuses. */
rs_status rs_writer_delete(const rs_reject_reason **refusal, rs_writer *writer,
                           const rs_value *stored, rs_error *err);

#endif
