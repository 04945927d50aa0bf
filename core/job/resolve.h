/* The steps from a job as it is written to a spec. */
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

/* Check that the parts of a spec agree with each other: first its source and connections, which
 * even a partial spec needs, and then the rest. */
rs_status rs_spec_check_inputs(const rs_spec *spec, rs_error *err);
rs_status rs_spec_check_target(const rs_spec *spec, const rs_job *resolved, rs_error *err);

/* List the variables that have a query, once the spec has its connections. */
rs_status rs_spec_build_variables(rs_spec *spec, rs_job *resolved, rs_error *err);

/* Refuse a job that reads only what is new, and would take the rest as gone. */
rs_status rs_spec_check_incremental(const rs_spec *spec, const rs_job *resolved, rs_error *err);

/* Fail at `where` because no connection is called `name`. */
rs_status rs_spec_no_connection(const rs_spec *spec, const char *name, const char *where,
                                rs_error *err);

#endif
