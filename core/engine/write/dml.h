/* Carry out what was decided for rows: many in one call, or one row's several writes together. */
#ifndef RS_ENGINE_WRITE_DML_H
#define RS_ENGINE_WRITE_DML_H

#include "engine/write/writer.h"

/* Whether the row's outcome is a single write, which needs no savepoint. */
bool rs_row_takes_one_write(const rs_writer *writer, const rs_row *row);

/* The key that a row's match must still have when it is written, or NULL if that is certain. */
const rs_value *rs_row_guard(const rs_row *row, const rs_writer *writer);

/* Reject a row that the database has refused, naming the field at fault, and drop its writes. */
void rs_row_refuse(rs_row *row, const rs_reject_reason *refusal, const rs_binding *root,
                   rs_arena *arena);

/* Give each row its `writes` and `pairs`, in order. One that cannot be written whole leaves no
 * trace, and is decided as rejected. */
rs_status rs_rows_write(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err);

/* What came of deleting or marking a stored row. */
typedef struct {
    const rs_reject_reason *refusal; /* Or NULL. */
    const rs_write *writes;          /* Of a delete, with its children's; in the writer's arena. */
} rs_removal;

/* Delete root rows, fetched whole, with their children and cross references; count and journal
 * them. Each gets its place in `out`. One that the database refuses leaves no trace. */
rs_status rs_writer_delete(rs_removal *out, rs_writer *writer, const rs_value *const *stored,
                           size_t count, rs_error *err);

#endif
