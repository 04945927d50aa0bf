/* Preview, run and check a job. The caller owns the loop: open, step until done, close. */
#ifndef ROWSMITH_RUN_H
#define ROWSMITH_RUN_H

#include <rowsmith/job.h>
#include <rowsmith/monitor.h>

/* One mapped column of a reported row. */
typedef struct {
    const char *column;
    rs_text before; /* NULL for an inserted row. */
    rs_text after;  /* NULL for a deleted or vanished row. */
    bool differs;
    bool compared; /* False when the column is left out of the checksum. */
} rs_change;

/* Rows written to one table. */
typedef struct {
    const char *table;
    uint64_t inserted, updated, deleted;
} rs_table_count;

/* What became of one row. All of it is borrowed for the length of the callback. */
typedef struct {
    rs_outcome outcome;
    const char *file;         /* The source as messages name it. */
    uint64_t line;            /* 0 for a vanished row. */
    const char *key;          /* The key's values, joined for display; empty if it has none. */
    const char *reason;       /* Why it was rejected, skipped or superseded, in full; or NULL. */
    const char *cause;        /* The reason without this row's values, to group by; or NULL. */
    const char *field;        /* The source field at fault, or NULL. */
    const char *column;       /* The column whose mapping is at fault, or NULL. */
    rs_text record;           /* A rejected row as the source writes it. */
    const rs_change *changes; /* These two lists need `details` in the options. */
    size_t change_count;
    const rs_table_count *tables; /* For a document, what it wrote in each table. */
    size_t table_count;
} rs_report;

typedef enum {
    RS_NOTICE_PLAN,    /* How the job will be run, and why. */
    RS_NOTICE_WARNING, /* Something that the operator should know or fix. */
    RS_NOTICE_INFO     /* A run resumed or started over, a lock is waited for, and the like. */
} rs_notice;

/* A private copy of a SQLite database, kept so that previews need not each make their own. */
typedef struct rs_sandbox rs_sandbox;

RS_API rs_sandbox *rs_sandbox_new(void);

/* A sandbox for any database, which copies nothing: a dry run that is given it only reads the
 * target, and simulates the writes. Any number of runs may share it. Do not free it. */
RS_API rs_sandbox *rs_sandbox_read_only(void);

/* NULL is allowed. No run may be using it. */
RS_API void rs_sandbox_free(rs_sandbox *sandbox);

/* Zero this, then set what you need. */
typedef struct {
    bool dry_run;     /* Give the run's outcomes, and leave every table as it was. */
    bool in_place;    /* Dry run in the database itself, and roll back. */
    bool as_prepared; /* Dry run as if the missing file, table and checksum column were there. */
    bool restart;     /* Forget an interrupted run. */
    bool plain;       /* One row at a time, on no fast path. The result is the same. */
    bool details;     /* Fill each report's `changes`. */
    unsigned shard, shards;   /* Read only share `shard` (from 1) of `shards`. */
    size_t memory_bytes;      /* What outgrows this goes to disk. 0 means 512 MiB. */
    const char *rejects_path; /* Replaces the job's. A dry run writes rejects only here. */
    const char *changes_path; /* A JSON line for each row but the unchanged. */
    rs_sandbox *sandbox;
    rs_monitor *monitor;

    /* Callbacks come one at a time, and reports in source order, before their batch commits. */
    unsigned reported; /* The outcomes that on_report wants, each as 1u << outcome. */
    void (*on_report)(void *context, const rs_report *report);
    void (*on_notice)(void *context, rs_notice kind, const char *text);
    void *context;
} rs_run_options;

/* The rows that broke one of the job's rules. */
typedef struct {
    const char *name;
    uint64_t rows;
} rs_rule_count;

/* One file of the source. */
typedef struct {
    const char *path;
    uint64_t rows; /* Read from it: 0 if it was passed over. */
    bool loaded;   /* This run has committed its last row. */
} rs_file_count;

/* What a run has committed, or a dry run would have. */
typedef struct {
    uint64_t read;
    uint64_t counts[RS_OUTCOME_COUNT];
    uint64_t earlier_rejects; /* Rejected by the interrupted run that this one resumed. */
    uint64_t executions;      /* Batches committed. */
    uint64_t committed_line;
    double average_response_ms; /* To write and commit one batch. */
    double seconds;
    const char *rejects_path; /* NULL if there is no such file. */
    const rs_table_count *tables;
    size_t table_count;
    bool in_doubt; /* It stopped in a commit, which the server may have made all the same. */
    const rs_rule_count *rules; /* Each of the job's, in its order. */
    size_t rule_count;
    const rs_file_count *files; /* In the order of reading; then those that were passed over. */
    size_t file_count;
} rs_summary;

typedef struct rs_run rs_run;

/* Check the job against its source and target, and prepare a run. Nothing is written yet.
 * `job` is not needed afterwards; what `options` points to must outlive the run.
 * On failure *out is NULL. */
RS_API rs_status rs_run_open(rs_run **out, const rs_job *job, const rs_run_options *options,
                             rs_error *err);

/* Handle up to `max_rows` rows, and never more than the rest of a batch. RS_OK: more remain.
 * RS_DONE: all are handled and committed. After a failure the open batch is rolled back, and
 * only rs_run_summary() and rs_run_close() may be called. */
RS_API rs_status rs_run_step(rs_run *run, size_t max_rows, rs_error *err);

/* Whether a transaction is open. A caller that means to pause steps on until none is. */
RS_API bool rs_run_in_batch(const rs_run *run);

/* Borrowed until the next step or the close. */
RS_API const rs_summary *rs_run_summary(rs_run *run);

/* Roll back any unfinished batch and release the run. NULL is allowed. */
RS_API void rs_run_close(rs_run *run);

/* Validate the job against its source and target without writing. The plan and any warnings go
 * to `options->on_notice`. */
RS_API rs_status rs_job_check(const rs_job *job, const rs_run_options *options, rs_error *err);

/* Set *rows to the number of source rows that an interrupted run of the job has committed:
 * 0 if there is nothing to resume. Takes no write lock. */
RS_API rs_status rs_job_interrupted(uint64_t *rows, const rs_job *job,
                                    const rs_run_options *options, rs_error *err);

#endif
