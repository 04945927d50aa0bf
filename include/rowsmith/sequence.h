/* Several jobs as one transaction in one database: with one preview, one commit and one undo. */
#ifndef ROWSMITH_SEQUENCE_H
#define ROWSMITH_SEQUENCE_H

#include <rowsmith/trust.h>

typedef struct rs_sequence rs_sequence;

/* Whether `path` is a file whose outermost element is <sequence>. Only its start is read. */
RS_API bool rs_sequence_takes(const char *path);

/* Read a sequence file and its jobs. Each of `defines`, which ends with NULL, is NAME=VALUE and
 * comes before a <define>. `database` replaces each job's. Either may be NULL. On failure *out is
 * NULL. */
RS_API rs_status rs_sequence_load(rs_sequence **out, const char *path, const char *const *defines,
                                  const char *database, rs_error *err);

/* A sequence of just a copy of `job`, to run that as one transaction. */
RS_API rs_sequence *rs_sequence_of_job(const rs_job *job);

/* NULL is allowed. */
RS_API void rs_sequence_free(rs_sequence *sequence);

/* Whether the sequence's file or one of its jobs has ${name}. */
RS_API bool rs_sequence_uses_variable(const rs_sequence *sequence, const char *name);

/* The name of the job at `index`, from 0; NULL after the last. */
RS_API const char *rs_sequence_job_name(const rs_sequence *sequence, size_t index);
RS_API const rs_job *rs_sequence_job(const rs_sequence *sequence, size_t index);

/* As rs_job_check() for each job, and that they have one database. */
RS_API rs_status rs_sequence_check(const rs_sequence *sequence, const rs_run_options *options,
                                   rs_error *err);

/* As rs_job_undo(), for what the sequence's newest run wrote. `on_run` is called for each job's
 * part, the last first. Every job must have a <journal>. */
RS_API rs_status rs_sequence_undo(const rs_sequence *sequence, const rs_run_options *options,
                                  rs_past_run_fn *on_run, rs_finding_fn *on_row, rs_error *err);

/* These follow rs_run_open() and the functions after it in run.h. Nothing is committed before the
 * last step.
 */
typedef struct rs_sequence_run rs_sequence_run;

/* Check each job against the target. `sequence` must outlive the run. With `reviewed_path`, a
 * preview's changes file, any write that differs from that file stops the run with RS_EDATA. */
RS_API rs_status rs_sequence_run_open(rs_sequence_run **out, const rs_sequence *sequence,
                                      const rs_run_options *options, const char *reviewed_path,
                                      rs_error *err);

RS_API rs_status rs_sequence_run_step(rs_sequence_run *run, size_t max_rows, rs_error *err);

/* The index of the job that is running or that failed; the number of jobs once all have ended. */
RS_API size_t rs_sequence_run_position(const rs_sequence_run *run);

/* Of all jobs together, and of one. */
RS_API const rs_summary *rs_sequence_run_summary(rs_sequence_run *run);
RS_API const rs_summary *rs_sequence_run_job_summary(rs_sequence_run *run, size_t index);

RS_API void rs_sequence_run_close(rs_sequence_run *run);

#endif
