/* Load, edit and save a job. */
#ifndef ROWSMITH_JOB_H
#define ROWSMITH_JOB_H

#include <rowsmith/common.h>

typedef struct rs_job rs_job;

/* Read a job file. On failure *out is NULL. */
RS_API rs_status rs_job_load(rs_job **out, const char *path, rs_error *err);

/* NULL is allowed. */
RS_API void rs_job_free(rs_job *job);

/* These three hold for this process only, and are never saved. Paths start at the current
 * folder. */
RS_API void rs_job_define(rs_job *job, const char *variable, const char *value);
RS_API void rs_job_use_source(rs_job *job, const char *path);
RS_API void rs_job_use_database(rs_job *job, const char *path_or_url);

#endif
