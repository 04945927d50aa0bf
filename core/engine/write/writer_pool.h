/* A run's writers, working in step: rows are shared out by key, and all commit each batch. */
#ifndef RS_ENGINE_WRITE_WRITER_POOL_H
#define RS_ENGINE_WRITE_WRITER_POOL_H

#include "engine/write/writer.h"

typedef struct {
    rs_setup *setup;
    const rs_plan *plan;
    rs_writer **writers; /* As many as the plan says. */
    struct rs_shift *shifts;
    bool tried_index;
    const char *promise_name; /* Under two-phase commit: what this run's transactions are called. */
    uint64_t promises;
} rs_crew;

/* On failure *out is NULL. */
rs_status rs_crew_open(rs_crew **out, rs_setup *setup, const rs_plan *plan, rs_error *err);

/* Roll back and release. NULL is allowed. */
void rs_crew_close(rs_crew *crew);

/* Give an outcome to each of the rows that is undecided and the shard's, through its `writer`.
 * `source_rows` is about how many the source has in all. */
rs_status rs_crew_apply(rs_crew *crew, rs_row *rows, size_t count, uint64_t source_rows,
                        rs_error *err);

/* Release what the rows applied so far point to. */
void rs_crew_release_rows(rs_crew *crew);

/* Commit every open transaction. After a failure some may have committed, as their tallies say. */
rs_status rs_crew_commit(rs_crew *crew, rs_error *err);

/* Between batches: close the connections that may not be kept. `idle` if the source is silent. */
void rs_crew_rest(rs_crew *crew, bool idle);

/* Have each writer do `task` at once. The failure, if any, is the first writer's that failed. */
rs_status rs_crew_each(rs_crew *crew, rs_status (*task)(rs_crew *, rs_writer *, rs_error *),
                       rs_error *err);

#endif
