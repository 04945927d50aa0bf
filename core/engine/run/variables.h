/* Variables from a query: find their values, and keep them until a run finishes. Asked again after
 * a run that stopped halfway, the query would skip the rows that the run had not reached. */
#ifndef RS_ENGINE_RUN_VARIABLES_H
#define RS_ENGINE_RUN_VARIABLES_H

#include "engine/write/writer.h"
#include "state/variables.h"

/* A zeroed one has none. Its memory is the context's. */
typedef struct {
    rs_kept_variable *values;
    size_t count;
    bool unsaved;        /* Some are not in the database. */
    int64_t journal_run; /* The run that keeps them; 0 until it has been asked to. */
} rs_query_values;

/* Give each variable its kept value, or else its query's, and bind the context to `job` anew with
 * them. The source must not be open yet. */
rs_status rs_query_values_bind(rs_query_values *values, rs_context *context, const rs_job *job,
                               rs_error *err);

/* Keep the values, in the writer's transaction. */
rs_status rs_query_values_save(rs_query_values *values, rs_writer *writer, int64_t journal_run,
                               rs_error *err);

/* Forget all that are kept for the job, in the writer's transaction. */
rs_status rs_query_values_clear(const rs_query_values *values, rs_writer *writer, rs_error *err);

#endif
