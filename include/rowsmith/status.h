/* What the run logs say about jobs. Nothing here connects to a job's source or target. */
#ifndef ROWSMITH_STATUS_H
#define ROWSMITH_STATUS_H

#include <rowsmith/job.h>
#include <rowsmith/run.h>

/* The worst comes first, and those before RS_JOB_RUNNING need attention. */
typedef enum {
    RS_JOB_FAILED,
    RS_JOB_INTERRUPTED, /* Stopped by a signal or by the operator, or killed. */
    RS_JOB_LATE,
    RS_JOB_REJECTS,
    RS_JOB_NEVER,
    RS_JOB_RUNNING,
    RS_JOB_OK,
    RS_JOB_UNLOGGED
} rs_job_state;

/* "failed", "interrupted" and so on. */
RS_API const char *rs_job_state_name(rs_job_state state);

/* Each list below is one text, with a newline after each item. */
typedef struct {
    rs_job_state state;  /* Failed, interrupted, rejects, running or ok. */
    const char *started; /* In UTC: "2024-01-31 09:30:00". */
    int64_t started_unix;
    double seconds;
    int exit_code;     /* That of `rowsmith run`; -1 if it is running or was interrupted. */
    const char *error; /* Or NULL. */
    uint64_t read, counts[RS_OUTCOME_COUNT];
    const rs_file_count *files; /* Those that it opened, or its table or query. */
    size_t file_count;
    const char *new_fields, *gone_fields; /* Lists. */
    const char *rejects_path;             /* Or NULL. */
    bool loaded_rejects;                  /* Its source was a rejects file. */
    uint32_t journal_id;                  /* The `id` of its rs_past_run, or 0. */
} rs_logged_run;

typedef struct {
    const char *name, *path;
    rs_job_state state;
    const char *error;                /* Why the job or its log cannot be read, or NULL. */
    const rs_logged_run *last;        /* The run that decides the state, or NULL. */
    const rs_logged_run *const *runs; /* The newest first. */
    size_t run_count;
} rs_job_status;

/* A list of jobs, each with its state at the time when it was added. */
typedef struct rs_overview rs_overview;

/* Up to `max_runs` runs will be listed for each job. */
RS_API rs_overview *rs_overview_new(size_t max_runs);

/* NULL is allowed. */
RS_API void rs_overview_free(rs_overview *overview);

/* Add a job file, each job of a sequence file, or each *.xml job directly in a folder, in name
 * order. A sequence in a folder is one entry, in the state of its worst job. A job that cannot be
 * read is added as failed. RS_EJOB if there is no such file or folder. */
RS_API rs_status rs_overview_add_path(rs_overview *overview, const char *path, rs_error *err);

RS_API void rs_overview_add_job(rs_overview *overview, const rs_job *job);

/* NULL after the last. It lasts as long as the overview. */
RS_API const rs_job_status *rs_overview_at(const rs_overview *overview, size_t index);

#endif
