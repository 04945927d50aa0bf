/* A writer's connection to the target, with everything that is prepared on it. */
#ifndef RS_ENGINE_WRITE_CONNECTION_H
#define RS_ENGINE_WRITE_CONNECTION_H

#include "engine/access/plan.h"

/* All zero while it is closed. */
typedef struct {
    rs_store *store;
    bool owns_store;
    rs_arena arena; /* Holds the target and the matcher. */
    rs_target *target;
    struct rs_matcher *matcher;
    struct rs_lookups *lookups; /* NULL if the job has none. */
    struct rs_periods *periods; /* NULL until <versions> needs it. */
    rs_state *state;
} rs_connection;

/* Use the context's store, or with `separate` connect again. Lookups in `scope` are then answered
 * on this connection. Close it after a failure too. */
rs_status rs_connection_open(rs_connection *connection, rs_context *context, const rs_plan *plan,
                             bool separate, rs_scope *scope, rs_error *err);

void rs_connection_close(rs_connection *connection);

/* Roll back any open transaction. It may be closed. */
void rs_connection_rollback(rs_connection *connection);

#endif
