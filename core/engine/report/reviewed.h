/* --reviewed: hold each write of a run to the changes file of a preview. Order does not count. */
#ifndef RS_ENGINE_REPORT_REVIEWED_H
#define RS_ENGINE_REPORT_REVIEWED_H

#include "engine/bind/context.h"

typedef struct rs_review rs_review;

/* Read the file, before any of the jobs writes. `numbered` says that its lines name their job, as
 * a sequence's do. A file that is no such changes file is RS_EJOB. On failure *out is NULL. */
rs_status rs_review_open(rs_review **out, const char *path, rs_context *const *jobs, size_t count,
                         bool numbered, rs_error *err);

/* NULL is allowed. */
void rs_review_close(rs_review *review);

/* Take the run's own line for a row. RS_EDATA, with no place, if it is a write that the file lacks.
 */
rs_status rs_review_line(rs_review *review, rs_text line, rs_error *err);

/* RS_EDATA if the file has a write that the run has not made. */
rs_status rs_review_finish(rs_review *review, rs_error *err);

#endif
