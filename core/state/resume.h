/* The records that let an interrupted run go on from its last committed batch. */
#ifndef RS_STATE_RESUME_H
#define RS_STATE_RESUME_H

#include "state/state.h"
#include "value/checksum.h"

/* Whose records they are. */
typedef struct {
    const char *job, *table;
    const char *source; /* Its absolute path, or whatever else identifies it. */
    unsigned shard, shards;
} rs_resume_owner;

typedef struct {
    unsigned writer, writers;
    uint64_t first, last; /* Positions in the source. */
    rs_digest rows_digest, job_digest;
    const char *timestamp; /* The first run's. */
    uint64_t rows, rejected;
    const char *rejects_path; /* Or NULL. */
    uint64_t rejects_bytes;
    int64_t journal_run; /* 0 without a journal. */
} rs_resume_record;

/* The owner's records, in `arena`, in order of `last`. */
rs_status rs_resume_load(const rs_resume_record **out, size_t *count, rs_state *state,
                         const rs_resume_owner *owner, rs_arena *arena, rs_error *err);

/* The three below work in the open transaction. Adding needs RS_STATE_RESUME. */

rs_status rs_resume_add(rs_state *state, const rs_resume_owner *owner,
                        const rs_resume_record *record, rs_error *err);

rs_status rs_resume_clear(rs_state *state, const rs_resume_owner *owner, rs_error *err);

/* Remove the records of a journalled run, whoever owns them. */
rs_status rs_resume_clear_run(rs_state *state, int64_t journal_run, rs_error *err);

#endif
