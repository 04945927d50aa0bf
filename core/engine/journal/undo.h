/* Undo one run of a job, as a part of something larger. */
#ifndef RS_ENGINE_JOURNAL_UNDO_H
#define RS_ENGINE_JOURNAL_UNDO_H

#include "engine/bind/context.h"

#include <rowsmith/trust.h>

/* Either function may be NULL. */
typedef struct {
    rs_past_run_fn *on_run;
    rs_finding_fn *on_row;
    void *context;
} rs_undo_callbacks;

/* Take back the job's run `number` in the open transaction, unless it has been undone already.
 * RS_EDATA if the journal has dropped it, or if any row is a conflict. */
rs_status rs_undo_run(rs_context *context, int64_t number, const rs_undo_callbacks *callbacks,
                      rs_error *err);

#endif
