/* Read a file that the settings table describes: a job, or a sequence. */
#ifndef RS_JOB_LOAD_H
#define RS_JOB_LOAD_H

#include "job/tree.h"

/* As rs_job_load(), for a file whose outermost element is called `root`. */
rs_status rs_job_load_as(rs_job **out, const char *path, const char *root, rs_error *err);

/* Whether `path` is a regular file that starts with the element `root`. An XML file may be a source
 * of any size, so only its start is read. */
bool rs_file_has_root(const char *path, const char *root);

#endif
