/* Apply rows through a writer, and retry the batch if the database rolls it back. */
#ifndef RS_ENGINE_WRITE_APPLY_H
#define RS_ENGINE_WRITE_APPLY_H

#include "engine/write/writer.h"

/* Give each of the undecided `rows` its outcome, as if one at a time. What they then point to
 * lasts until the writer's arena is reset. */
rs_status rs_writer_apply(rs_writer *writer, rs_row *const *rows, size_t count, rs_error *err);

#endif
