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

/* Fill the columns that name the owner, with which a row begins. */
void rs_resume_name_owner(rs_value *row, const rs_resume_owner *owner);

typedef struct {
    unsigned writer, writers;
    uint64_t first, last; /* Positions in the source. Both are 0 if it says that <after> has run. */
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

/* Whether the job has records for the table, from any source. */
rs_status rs_resume_any(bool *out, rs_state *state, const char *job, const char *table,
                        rs_error *err);

/* Whether a journalled run has records. */
rs_status rs_resume_any_of_run(bool *out, rs_state *state, int64_t journal_run, rs_error *err);

/* A part of what <missing> saved with the record that ends at `last`. */
typedef struct {
    uint64_t last, number;
    int64_t journal_run;
    rs_text bytes;
} rs_resume_page;

typedef rs_status rs_resume_page_fn(void *context, const rs_resume_page *page, rs_error *err);

/* Visit the owner's pages in the order in which they were saved. */
rs_status rs_resume_scan_pages(rs_state *state, const rs_resume_owner *owner,
                               rs_resume_page_fn *visit, void *context, rs_error *err);

/* How many rows the owner has updated, where that was counted. */
rs_status rs_resume_updated(uint64_t *rows, rs_state *state, const rs_resume_owner *owner,
                            rs_error *err);

/* What rs_resume_clear() would delete, in `arena`, for the journal. */
rs_status rs_resume_as_deletes(rs_edits *deletes, rs_state *state, const rs_resume_owner *owner,
                               rs_arena *arena, rs_error *err);

/* Those below work in the open transaction. Adding a record needs RS_STATE_RESUME, and adding a
 * page RS_STATE_RESUME_MISSING. */

rs_status rs_resume_add_page(rs_state *state, const rs_resume_owner *owner,
                             const rs_resume_page *page, rs_error *err);

rs_status rs_resume_clear_pages(rs_state *state, const rs_resume_owner *owner, rs_error *err);

rs_status rs_resume_add(rs_state *state, const rs_resume_owner *owner,
                        const rs_resume_record *record, rs_error *err);

rs_status rs_resume_add_updated(rs_state *state, const rs_resume_owner *owner, uint64_t rows,
                                int64_t journal_run, rs_error *err);

/* Remove the records, and all that was saved with them. */
rs_status rs_resume_clear(rs_state *state, const rs_resume_owner *owner, rs_error *err);

/* Remove the records of a journalled run, whoever owns them. */
rs_status rs_resume_clear_run(rs_state *state, int64_t journal_run, rs_error *err);

#endif
