/* A writer's connection to the target, with everything that is prepared on it. */
#include "engine/write/connection.h"

#include "engine/access/matcher.h"
#include "engine/transform/lookup.h"

rs_status rs_connection_open(rs_connection *connection, rs_context *context, const rs_plan *plan,
                             bool separate, rs_scope *scope, rs_error *err)
{
    assert(!connection->store);
    *connection = (rs_connection){.store = context->store, .owns_store = separate};
    rs_status status = separate ? rs_context_connect(&connection->store, context, err) : RS_OK;
    if (status != RS_OK)
        return status;
    rs_store *store = connection->store;
    connection->state = rs_state_new(store);
    status = rs_lookups_open(&connection->lookups, context, connection->state, err);
    if (status != RS_OK)
        return status;
    rs_lookups_serve(connection->lookups, scope);

    rs_images images = plan->images;
    if (connection->lookups && rs_lookups_read_back(connection->lookups))
        images.before = images.after = true;
    connection->target = rs_target_new(context->root, store, images, &connection->arena);
    return rs_matcher_new(&connection->matcher, context, store, &connection->arena, err);
}

void rs_connection_close(rs_connection *connection)
{
    rs_lookups_close(connection->lookups);
    rs_state_free(connection->state);
    if (connection->owns_store)
        rs_store_close(connection->store);
    rs_arena_free(&connection->arena);
    *connection = (rs_connection){0};
}

void rs_connection_rollback(rs_connection *connection)
{
    if (connection->store)
        rs_store_rollback(connection->store);
    if (connection->state)
        rs_state_forget(connection->state);
}
