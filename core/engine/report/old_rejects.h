/* The rejects that an earlier run left in the named file. They are moved to a dated name before the
 * file is replaced, and that is removed if this run accounts for every one of them. */
#ifndef RS_ENGINE_REPORT_OLD_REJECTS_H
#define RS_ENGINE_REPORT_OLD_REJECTS_H

#include "engine/transform/convert.h"

typedef struct rs_old_rejects rs_old_rejects;

/* Read the file at `path`, which is borrowed. NULL unless it is a regular file with something in
 * it. One that cannot be read as this job's rejects is never accounted for. */
rs_old_rejects *rs_old_rejects_read(rs_context *context, const char *path, rs_converter *converter);

/* NULL is allowed, here and below. */
void rs_old_rejects_free(rs_old_rejects *old);

/* Account for the old rejects that decided rows repeat: by key, or with no key by content. */
rs_status rs_old_rejects_see(rs_old_rejects *old, const rs_row *rows, size_t count, rs_error *err);

/* The rows seen so far are committed. */
void rs_old_rejects_committed(rs_old_rejects *old);

/* Move the file to its dated name, unless that has been done. */
rs_status rs_old_rejects_move(rs_old_rejects *old, rs_error *err);

/* The run is over and its own rejects are on disk: remove the dated file, or say where it is. */
void rs_old_rejects_conclude(rs_old_rejects *old);

#endif
