/* The checkpoints of records that lets an interrupted run go on, exactly once: checking an earlier
 * run's, skipping the rows that they cover, and leaving this run's own. */
#ifndef RS_ENGINE_RUN_RESUME_H
#define RS_ENGINE_RUN_RESUME_H

#include "engine/missing/missing_log.h"
#include "engine/read/unique.h"
#include "engine/report/outcome_log.h"
#include "engine/write/writer.h"
#include "state/resume.h"

typedef struct rs_checkpoints rs_checkpoints;

/* Whose records the run's are. Its `source` is NULL for a pipe. */
rs_resume_owner rs_checkpoints_owner(const rs_context *context);

/* Wait for any other run of the job on this source and shard to end, and keep others out. */
rs_status rs_checkpoints_lock(rs_context *context, const rs_plan *plan, rs_error *err);

/* Read the records that an earlier run left, and set the context's clock to that run's. */
rs_status rs_checkpoints_open(rs_checkpoints **out, rs_context *context, const rs_plan *plan,
                              rs_state *state, rs_error *err);

/* NULL is allowed. */
void rs_checkpoints_close(rs_checkpoints *checkpoints);

/* Whether the job is safe to repeat from its first row. */
bool rs_checkpoints_may_start_over(const rs_context *context);

/* Check the records against the job and the source. If they differ, a job that is safe to repeat
 * starts over, and any other is RS_EJOB. */
rs_status rs_checkpoints_verify(rs_checkpoints *checkpoints, rs_unique *unique,
                                rs_converter *converter, rs_error *err);

/* Records belong to a query's text, so an edited query finds none. If another has some, warn a job
 * that is not safe to repeat; or refuse it, if it `has_kept_values` and so surely reads the same
 * rows. */
rs_status rs_checkpoints_check_query(const rs_checkpoints *checkpoints, bool has_kept_values,
                                     rs_state *state, rs_error *err);

/* What the run being resumed did. All are zero if there is none. */
uint64_t rs_checkpoints_rows(const rs_checkpoints *checkpoints);
uint64_t rs_checkpoints_line(const rs_checkpoints *checkpoints);    /* Of its last committed row. */
uint64_t rs_checkpoints_updated(const rs_checkpoints *checkpoints); /* Only with max-updated. */
int64_t rs_checkpoints_journal_run(const rs_checkpoints *checkpoints);
rs_earlier_rejects rs_checkpoints_rejects(const rs_checkpoints *checkpoints);

/* Start the log of <missing>. `checkpoints` owns it, and saves it with each record. */
rs_missing_log *rs_checkpoints_start_missing_log(rs_checkpoints *checkpoints);

/* Take each of the shard's rows in order, once it is known whether it is superseded, and decide it
 * as resumed if it was committed before. */
void rs_checkpoints_pass(rs_checkpoints *checkpoints, rs_row *row);

/* The rows so far will commit with their files' records, so the next record need not cover them. */
void rs_checkpoints_next_file(rs_checkpoints *checkpoints);

/* Count a row's rejection towards its writer's next record. */
void rs_checkpoints_rejected(rs_checkpoints *checkpoints, const rs_row *row);

/* Add the writer's record to its open transaction, if it needs one. The outcome log has been
 * synced. */
rs_status rs_checkpoints_record(rs_checkpoints *checkpoints, rs_writer *writer,
                                const rs_outcome_log *outcome_log, int64_t journal_run,
                                rs_error *err);

/* Whether the run goes on from an interrupted one, and whether that had run <after>. */
bool rs_checkpoints_resume(const rs_checkpoints *checkpoints);
bool rs_checkpoints_ran_after(const rs_checkpoints *checkpoints);

/* Record, in the writer's open transaction, that <after> has run. */
rs_status rs_checkpoints_record_after(rs_checkpoints *checkpoints, rs_writer *writer,
                                      int64_t journal_run, rs_error *err);

/* Put the interrupted run's records in the writer's journal, as deleted. To undo a run that
 * finishes another then leaves that one interrupted again. */
rs_status rs_checkpoints_journal(const rs_checkpoints *checkpoints, rs_writer *writer,
                                 rs_error *err);

/* Whether the database has records, and whether they are void, to be cleared before any row. */
bool rs_checkpoints_is_left(const rs_checkpoints *checkpoints);
bool rs_checkpoints_is_void(const rs_checkpoints *checkpoints);

/* Remove the records, in the open transaction. */
rs_status rs_checkpoints_clear(rs_checkpoints *checkpoints, rs_state *state, rs_error *err);

#endif
