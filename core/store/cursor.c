/* Stream the rows of a user's own query, or of a whole table. */
#include "store/driver.h"

/* In the order of its identity, so that a row's position is the same from run to run. */
rs_status rs_sql_open_table(rs_cursor *cursor, const char *name, rs_error *err)
{
    const rs_table *table = NULL;
    rs_status status = rs_store_need(&table, cursor->store, name, cursor->where, err);
    if (status != RS_OK)
        return status;
    rs_buffer sql = {0};
    rs_buffer_format(&sql, "SELECT * FROM %s", table->traits->sql);
    for (size_t i = 0; !table->identity_moves && i < table->identity.count; i++)
        rs_buffer_format(&sql, "%s%s", i ? ", " : " ORDER BY ",
                         table->columns[table->identity.at[i]].traits->value);
    status = RS_OPS(cursor->store, cursors)->open(cursor, rs_buffer_string(&sql), false, err);
    rs_buffer_free(&sql);
    return status;
}

static rs_cursor *new_cursor(rs_store *store, const char *where)
{
    if (store->properties.is_simulated)
        store = store->inner;
    rs_cursor *cursor = rs_alloc(1, RS_OPS(store, cursors)->cursor_size);
    cursor->store = store;
    cursor->where = rs_arena_strdup(&cursor->arena, where);
    return cursor;
}

rs_status rs_cursor_open(rs_cursor **out, rs_store *store, const char *query, const char *table,
                         const char *where, rs_error *err)
{
    *out = NULL;
    if (!store->driver->cursors)
        return rs_fail(err, RS_EJOB, where, "read the rows from a file or another database",
                       "%s cannot be a source", store->properties.name);
    rs_cursor *cursor = new_cursor(store, where);
    const rs_status status = query ? RS_OPS(store, cursors)->open(cursor, query, true, err)
                                   : RS_OPS(store, cursors)->open_table(cursor, table, err);
    *out = status == RS_OK ? cursor : NULL;
    if (status != RS_OK)
        rs_cursor_close(cursor);
    return status;
}

rs_status rs_cursor_open_qualified(rs_cursor **out, rs_store *store, const char *table,
                                   const rs_expr *qualification, const char *where, rs_error *err)
{
    *out = NULL;
    const rs_cursor_ops *ops = store->driver->cursors;
    if (!table || !ops || !ops->open_qualified)
        return rs_fail(err, RS_EJOB, where, "write a query with a WHERE instead",
                       "only an AR System form that `table` names takes a qualification");
    rs_cursor *cursor = new_cursor(store, where);
    const rs_status status = ops->open_qualified(cursor, table, qualification, err);
    *out = status == RS_OK ? cursor : NULL;
    if (status != RS_OK)
        rs_cursor_close(cursor);
    return status;
}

void rs_cursor_widen(rs_cursor *cursor, size_t width)
{
    cursor->width = width;
    cursor->names = rs_arena_array(&cursor->arena, width, sizeof *cursor->names);
    cursor->row = rs_arena_array(&cursor->arena, width, sizeof *cursor->row);
    cursor->is_decimal = rs_arena_array(&cursor->arena, width, sizeof *cursor->is_decimal);
}

bool rs_cursor_is_decimal(const rs_cursor *cursor, size_t column)
{
    return cursor->is_decimal[column];
}

const char *const *rs_cursor_names(const rs_cursor *cursor, size_t *count)
{
    *count = cursor->width;
    return cursor->names;
}

rs_status rs_cursor_next(const rs_value **row, rs_cursor *cursor, rs_error *err)
{
    *row = cursor->row;
    return RS_OPS(cursor->store, cursors)->next(cursor, err);
}

void rs_cursor_close(rs_cursor *cursor)
{
    if (!cursor)
        return;
    RS_OPS(cursor->store, cursors)->close(cursor);
    rs_arena_free(&cursor->arena);
    free(cursor);
}
