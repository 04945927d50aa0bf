/* Notice that a JSON or XML feed has changed: it has no header to check the job's paths against. */
#ifndef RS_ENGINE_RUN_SOURCE_PATHS_H
#define RS_ENGINE_RUN_SOURCE_PATHS_H

#include "engine/bind/context.h"
#include "engine/bind/row.h"

/* Inserted rows whose records have no value at any of the job's paths. */
typedef struct {
    uint64_t count;
    rs_row_place first;
} rs_blank_rows;

/* Before any write: RS_EJOB if no record has any of the job's paths; or if none has one path, an
 * unused one has a similar name, and the run would blank stored values or delete children. A pipe
 * cannot be read ahead, and passes. */
rs_status rs_source_paths_check(rs_context *context, rs_error *err);

/* Count a decided row if it is blank. */
void rs_blank_rows_see(rs_blank_rows *blank, const rs_row *row, const rs_shape *shape);

/* Once the source is read: warn of paths that no record had, of unused ones that came late, and of
 * blank rows. */
void rs_source_paths_warn(rs_context *context, const rs_blank_rows *blank);

#endif
