/* What the engine itself may ask of a run, beyond the public API. */
#ifndef RS_ENGINE_RUN_RUN_H
#define RS_ENGINE_RUN_RUN_H

#include "engine/write/writer.h"

/* Takes a row, borrowed for the call. A failure stops the run. */
typedef rs_status rs_observe_fn(void *context, rs_writer *writer, const rs_row *row, rs_error *err);

typedef struct {
    uint64_t line;
    rs_observe_fn *before; /* Each row on that line, when just the rows before it are written. */
    rs_observe_fn *after;  /* Every row, once it is decided. */
    void *context;
} rs_observer;

/* Have a dry run observed. It then ends with the source, and treats no vanished rows. */
void rs_run_observe(rs_run *run, const rs_observer *observer);

/* How a run with these options, which may be NULL, opens its target. */
rs_access rs_run_access(const rs_run_options *options);

/* As rs_run_open(), in a sequence's transaction, which must outlive the run. RS_DONE then means
 * only that the job's writes are made. Closing the run rolls the transaction back. */
rs_status rs_run_open_within(rs_run **out, const rs_job *job, const rs_run_options *options,
                             const rs_outer_transaction *outer, rs_error *err);

/* The rest are for such a run once it is done. */

/* Its number in the journal, or 0; and whether it has written anything that is not committed. */
int64_t rs_run_journal(const rs_run *run);
bool rs_run_wrote(const rs_run *run);

/* Just before the commit: where that could succeed unheard, add the resume records that would keep
 * the job from being repeated. Clear them in a later transaction. */
rs_status rs_run_leave_record(rs_run *run, rs_error *err);
bool rs_run_has_record(const rs_run *run);
rs_status rs_run_clear_record(rs_run *run, rs_error *err);

/* Do not archive a file that an earlier job's run would have loaded, had it come in time. */
void rs_run_leave_files(rs_run *run, const rs_run *earlier);

/* Say how the transaction ended. After a commit the run's rows count, and its files are archived.
 */
rs_status rs_run_committed(rs_run *run, rs_error *err);
void rs_run_rolled_back(rs_run *run, const rs_error *why);

#endif
