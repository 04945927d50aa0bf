/* Convert a Kettle (.ktr) or Hop (.hpl) pipeline into jobs, or a Kettle workflow (.kjb) into a
 * sequence. */
#ifndef ROWSMITH_IMPORT_H
#define ROWSMITH_IMPORT_H

#include <rowsmith/job.h>

/* Zero this, then set what you need. */
typedef struct {
    const char *database; /* A path or URL, in place of the pipeline's target connection. */
    /* Called with each way in which the job will differ from the pipeline, and each thing that is
     * left to fill in. The job has the same words in its comments. */
    void (*on_note)(void *context, const char *text);
    void *context;
} rs_import_options;

/* Whether the file's name is that of a pipeline or a workflow. */
RS_API bool rs_import_takes(const char *path);

/* Make a job that has no path yet, and no password. If any step cannot be converted, the result is
 * RS_EJOB, with a line of the message for each such step; those that do not fit go to `on_note`.
 * A file that becomes several is RS_EJOB too. On failure *out is NULL. */
RS_API rs_status rs_job_import(rs_job **out, const char *path, const rs_import_options *options,
                               rs_error *err);

/* Each may be NULL, and is given the options' context. */
typedef struct {
    void (*on_saved)(void *context, const char *path);
    void (*on_refused)(void *context, const char *step_type); /* Once for each such step. */
} rs_import_listener;

/* Convert as rs_job_import() does, make the folder of `output`, and save. If `output` is NAME.xml,
 * a pipeline's further chains go to NAME.2.xml and so on. A workflow's sequence goes to `output`,
 * and its jobs to NAME.1.xml and so on. If any step cannot be converted, nothing is written.
 * No file is replaced: if one of them exists with other content, the result is RS_EJOB, and none
 * is written. To replace the file of a pipeline of one chain, as `rowsmith import -o` does, use
 * rs_job_import() and rs_job_save(). */
RS_API rs_status rs_import_save(const char *path, const char *output,
                                const rs_import_options *options,
                                const rs_import_listener *listener, rs_error *err);

#endif
