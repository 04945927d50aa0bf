/* The rows that wrote in the open transaction, kept so that a lost one can be done again. */
#ifndef RS_ENGINE_WRITE_RETRY_H
#define RS_ENGINE_WRITE_RETRY_H

#include "engine/write/batch.h"
#include "scratch/spool.h"

typedef struct {
    rs_spool *kept; /* NULL if the target never loses a transaction. */
    rs_buffer packed;
    bool active;                        /* The kept rows are being applied again. */
    uint64_t changes[RS_OUTCOME_COUNT]; /* What the last retry added to the counts, modulo 2^64. */
} rs_retry;

void rs_retry_init(rs_retry *retry, bool keeps_rows);
void rs_retry_free(rs_retry *retry);

/* Keep a row that has written, unless it is itself being retried. */
rs_status rs_retry_keep(rs_retry *retry, const rs_row *row, const rs_shape *shape, rs_error *err);

/* The transaction is committed. */
void rs_retry_clear(rs_retry *retry);

/* Go to the first kept row, and take the last retry's changes out of the batch's counts. */
void rs_retry_start(rs_retry *retry, rs_batch *batch);

/* The next kept record, in `arena`, and the outcome that it first had. RS_DONE after the last. */
rs_status rs_retry_next(rs_record *record, rs_outcome *was, rs_retry *retry, const rs_shape *shape,
                        rs_arena *arena, rs_error *err);

/* Correct the batch's counts for a row that was applied again. */
void rs_retry_recount(rs_retry *retry, rs_batch *batch, rs_outcome was, rs_outcome is);

void rs_retry_finish(rs_retry *retry);

#endif
