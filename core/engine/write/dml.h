/* Carry out what was decided for rows: many in one call, or one row's several writes together. */
#ifndef RS_ENGINE_WRITE_DML_H
#define RS_ENGINE_WRITE_DML_H

#include "engine/write/writer.h"

/* Give each row its `writes` and `pairs`, in order. One that cannot be written whole leaves no
 * trace, and is decided as rejected. */
rs_status rs_rows_write(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err);

#endif
