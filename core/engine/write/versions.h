/* Write the rows of a job with <versions>: close a key's open version, and insert its next. */
#ifndef RS_ENGINE_WRITE_VERSIONS_H
#define RS_ENGINE_WRITE_VERSIONS_H

#include "engine/write/writer.h"

/* Carry out what was decided for rows whose matches have been fetched. A row that is out of order,
 * or that the database refuses, is rejected and leaves no trace. */
rs_status rs_versions_write(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err);

#endif
