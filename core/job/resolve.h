/* Resolve a job as it is written into the values for one run. */
#ifndef RS_JOB_RESOLVE_H
#define RS_JOB_RESOLVE_H

#include "job/spec.h"
#include "job/tree.h"

/* Make a copy of `job` in which variables are replaced, paths start at the current folder,
 * expressions are parsed, and each setting is valid, applies, and is there if it is required.
 * With `partial`, what fails this outside the source and the connections is removed.
 * Release the copy with rs_job_free(), even after a failure. */
rs_status rs_job_resolve(rs_job **out, const rs_job *job, bool partial, rs_error *err);

/* The digest of all in a resolved job that affects what a row does. */
rs_digest rs_job_digest(const rs_job *resolved);

#endif
