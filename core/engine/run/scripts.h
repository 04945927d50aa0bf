/* <before> and <after>: the job's own SQL, in the run's first and last transactions. */
#ifndef RS_ENGINE_RUN_SCRIPTS_H
#define RS_ENGINE_RUN_SCRIPTS_H

#include "engine/write/writer.h"

/* Run <before> ahead of any source query or variable query, which must see what it does, unless an
 * interrupted run of the job has run it and this one is not known to start `afresh`. Its
 * transaction is left open for the first writer. */
rs_status rs_scripts_before(rs_context *context, bool afresh, rs_error *err);

/* For a run that turns out not to resume: whether its queries have run without <before>. */
bool rs_scripts_are_late(const rs_context *context);

/* Take that back if the source, now open, turns out to be a rejects file. */
rs_status rs_scripts_see_source(rs_context *context, rs_error *err);

/* Have the writer's first transaction hold <before>, unless the run `resumes` another. */
rs_status rs_scripts_start(rs_writer *writer, bool resumes, rs_error *err);

/* Whether the run has an <after>. A rejects file is loaded without one. */
bool rs_scripts_have_after(const rs_context *context);

/* Run <after> in the writer's transaction. */
rs_status rs_scripts_after(rs_writer *writer, rs_error *err);

#endif
