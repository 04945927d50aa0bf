/* The trail of records that lets an interrupted run go on, exactly once: checking an earlier run's,
 * skipping the rows that they cover, and leaving this run's own. */
#ifndef RS_ENGINE_RUN_RESUME_H
#define RS_ENGINE_RUN_RESUME_H

#include "engine/read/unique.h"
#include "engine/report/outcome_log.h"
#include "engine/run/missing_log.h"
#include "engine/write/writer.h"

typedef struct rs_trail rs_trail;

/* The hash of the row's fields that fingerprints are made of. It is worked out once. */
uint64_t rs_row_fingerprint(rs_row *row, const rs_shape *shape);

/* Wait for any other run of the job on this source and shard to end, and keep others out. */
rs_status rs_trail_claim(rs_setup *setup, const rs_plan *plan, rs_error *err);

/* Read the records that an earlier run left, and set the setup's clock to that run's. */
rs_status rs_trail_open(rs_trail **out, rs_setup *setup, const rs_plan *plan, rs_state *state,
                        rs_error *err);

/* NULL is allowed. */
void rs_trail_close(rs_trail *trail);

/* Check the records against the job and the source. If they differ, a job that is safe to repeat
 * starts over, and any other is RS_EJOB. */
rs_status rs_trail_verify(rs_trail *trail, rs_unique *unique, rs_converter *converter,
                          rs_error *err);

/* What the run being resumed did. All are zero if there is none. */
uint64_t rs_trail_rows(const rs_trail *trail);
uint64_t rs_trail_line(const rs_trail *trail); /* Of its last committed row. */
int64_t rs_trail_journal_run(const rs_trail *trail);
rs_earlier_rejects rs_trail_rejects(const rs_trail *trail);

/* Start a checkpoint, which the trail owns, and saves with each record. */
rs_checkpoint *rs_trail_checkpoint(rs_trail *trail);

/* Take each of the shard's rows in order, once it is known whether it is superseded, and decide it
 * as resumed if it was committed before. */
void rs_trail_pass(rs_trail *trail, rs_row *row);

/* Count a row's rejection towards its writer's next record. */
void rs_trail_rejected(rs_trail *trail, const rs_row *row);

/* Add the writer's record to its open transaction, if it needs one. The ledger has been synced. */
rs_status rs_trail_record(rs_trail *trail, rs_writer *writer, const rs_ledger *ledger,
                          int64_t journal_run, rs_error *err);

/* Whether the database has records, and whether they are void, to be cleared before any row. */
bool rs_trail_is_left(const rs_trail *trail);
bool rs_trail_is_void(const rs_trail *trail);

/* Remove the records, in the open transaction. */
rs_status rs_trail_clear(rs_trail *trail, rs_state *state, rs_error *err);

#endif
