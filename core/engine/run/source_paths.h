/* Notice that a JSON or XML feed has changed: it has no header to check the job's paths against. */
#ifndef RS_ENGINE_RUN_SOURCE_PATHS_H
#define RS_ENGINE_RUN_SOURCE_PATHS_H

#include "engine/bind/context.h"

/* Before any write: RS_EJOB if no record has any of the job's paths; or if none has one path, an
 * unused one has a similar name, and the run would blank stored values or delete children. A pipe
 * cannot be read ahead, and passes. */
rs_status rs_source_paths_check(rs_context *context, rs_error *err);

/* Once the source is read: warn of paths that no record had, and of unused ones that came late. */
void rs_source_paths_warn(rs_context *context);

#endif
