/* One preview or run of a sequence, and what came of it. */
#ifndef MODEL_SEQUENCE_PASS_H
#define MODEL_SEQUENCE_PASS_H

#include "model/task.h"

struct sequence_job {
    char *name, *source, *table;
    uint64_t read, counts[RS_OUTCOME_COUNT];
    char *rejects_path;
    rs_preview *reports; /* Of a preview: all rows but the unchanged. Of a run: the rejected. */
};

struct sequence_pass {
    char *path;
    rs_sequence *sequence; /* NULL if the files cannot be read. */
    const struct workbench_options *options;
    enum { SEQUENCE_OPENED, SEQUENCE_PREVIEWED, SEQUENCE_RAN } stage;
    struct sequence_job *jobs;
    size_t count;
    size_t position; /* The job that stopped it, if `err` is set; else `count`. */
    bool in_doubt;
    rs_error err;
    struct lines notices;
    const rs_sequence_run *run; /* The worker's. */
};

/* Read the sequence file and its jobs. A failure is in `err`. */
struct sequence_pass *sequence_pass_new(const char *path, const struct workbench_options *options);

/* NULL is allowed. */
void sequence_pass_free(void *data);

/* A task's work: preview or run, as `stage` says. A failure is in the pass's `err`. */
rs_status sequence_pass_work(struct task *task, rs_error *err);

/* The counts of all jobs together, as in "3 rows, 2 inserted, 1 rejected". */
struct phrase sequence_pass_total(const struct sequence_pass *pass);

#endif
