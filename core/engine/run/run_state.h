/* A run's state, shared by its loop in run.c and its transactions in commit.c. */
#ifndef RS_ENGINE_RUN_RUN_STATE_H
#define RS_ENGINE_RUN_RUN_STATE_H

#include "engine/missing/missing.h"
#include "engine/run/inputs.h"
#include "engine/run/resume.h"
#include "engine/run/run.h"
#include "engine/run/source_paths.h"
#include "engine/transform/validate.h"
#include "engine/write/writer_pool.h"
#include "state/run_log.h"

struct rs_run {
    rs_context *context;
    rs_inputs inputs;
    rs_plan plan;
    rs_writer_pool *pool;
    rs_writer *first; /* The pool's first writer, which does whatever is done once. */
    rs_checkpoints *checkpoints;
    rs_unique *unique;
    rs_missing *missing;
    rs_outcome_log *outcome_log;
    rs_run_log *log; /* Or NULL. */
    int64_t journal_run;
    rs_observer observer; /* Zeroed if there is none. */

    rs_read_ahead *read_ahead; /* NULL before the first step and after the last. */
    rs_row_block *row_block;
    size_t next;         /* The block's first row that has not been handled. */
    uint64_t batch_rows; /* In the open batch. */
    uint64_t line;       /* Of the last row handled. */
    uint64_t position;   /* Of the last row that was counted. */
    const rs_row *sent;  /* Without transactions, the row whose fate is not yet known. */
    bool ran_after;      /* In a sequence: <after> has run, and is yet to be recorded. */
    bool done;

    rs_summary summary;
    rs_table_count *tables; /* The summary's. */
    rs_rule_counts broken;
    rs_blank_rows blank;
    uint64_t resumed;
    double opened_at, writing_seconds;
    double ended_at; /* In a sequence, when its own work was done; else 0. */
};

/* The rows so far by outcome: those that are committed, or also those of the open batch. */
void rs_run_add_up(rs_run *run, uint64_t *read, uint64_t counts[RS_OUTCOME_COUNT], bool committed);

/* Give the monitor the latest figures. */
void rs_run_publish(rs_run *run);

/* Commit what must be in place before any row: Rowsmith's tables, and no void records. */
rs_status rs_run_lay_groundwork(rs_run *run, rs_error *err);

/* Commit the open batch, with or without its resume records. */
rs_status rs_run_commit(rs_run *run, bool with_records, rs_error *err);

/* End the last transaction; in a sequence, only make it ready to be committed. */
rs_status rs_run_commit_last(rs_run *run, rs_error *err);

/* The last transaction is committed: archive, and log the result. */
rs_status rs_run_conclude(rs_run *run, rs_error *err);

#endif
