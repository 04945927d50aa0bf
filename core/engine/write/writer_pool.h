/* A run's writers, working in step: rows are partitioned by key, and all commit each batch. */
#ifndef RS_ENGINE_WRITE_WRITER_POOL_H
#define RS_ENGINE_WRITE_WRITER_POOL_H

#include "engine/write/writer.h"

typedef struct {
    rs_context *context;
    const rs_plan *plan;
    rs_writer **writers; /* As many as the plan says. */
    struct rs_worker *workers;
    bool tried_index;
    /* Under two-phase commit: what this run's transactions are called, and how many batches. */
    const char *transaction_name;
    uint64_t prepared_count;
} rs_writer_pool;

/* On failure *out is NULL. */
rs_status rs_writer_pool_open(rs_writer_pool **out, rs_context *context, const rs_plan *plan,
                              rs_error *err);

/* Roll back and release. NULL is allowed. */
void rs_writer_pool_close(rs_writer_pool *pool);

/* Give an outcome to each of the rows that is undecided and the shard's, through its `writer`.
 * `source_rows` is about how many the source has in all. */
rs_status rs_writer_pool_apply(rs_writer_pool *pool, rs_row *rows, size_t count,
                               uint64_t source_rows, rs_error *err);

/* Release what the rows applied so far point to. */
void rs_writer_pool_release_rows(rs_writer_pool *pool);

/* Commit every open transaction. After a failure some may have committed, as their counts say. */
rs_status rs_writer_pool_commit(rs_writer_pool *pool, rs_error *err);

/* Between batches: close the connections that may not be kept. `idle` if the source is silent. */
void rs_writer_pool_rest(rs_writer_pool *pool, bool idle);

/* Have each writer do `task` at once. The failure, if any, is the first writer's that failed. */
rs_status rs_writer_pool_each(rs_writer_pool *pool,
                              rs_status (*task)(rs_writer_pool *, rs_writer *, rs_error *),
                              rs_error *err);

#endif
