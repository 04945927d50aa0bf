/* ODBC as a store that only reads: cursors for sources, and selects by key for lookups. */
#include "store/odbc/driver.h"

/* Many drivers allow a connection one open result, so lookups cannot share a cursor's. */
typedef struct {
    rs_cursor base;
    rs_odbc_connection connection;
    rs_odbc_result result;
    rs_arena row_arena;
} odbc_cursor;

/* Drivers ignore a read-only mode, so whatever a query writes is rolled back. But SQLite's driver
 * streams only outside a transaction. */
static rs_status forbid_writes(odbc_cursor *own, rs_error *err)
{
    SQLHDBC connection = own->connection.handle;
    char product[64] = "";
    SQLGetInfo(connection, SQL_DBMS_NAME, product, sizeof product, NULL);
    if (strcmp(product, "SQLite") != 0)
        return SQL_SUCCEEDED(SQLSetConnectAttr(connection, SQL_ATTR_AUTOCOMMIT,
                                               (SQLPOINTER)SQL_AUTOCOMMIT_OFF, 0))
                   ? RS_OK
                   : rs_odbc_fail(own->result.odbc, SQL_HANDLE_DBC, connection, NULL, err);
    SQLHSTMT statement = own->result.handle;
    if (!SQL_SUCCEEDED(SQLExecDirect(statement, (SQLCHAR *)"PRAGMA query_only = 1", SQL_NTS)))
        return rs_odbc_fail(own->result.odbc, SQL_HANDLE_STMT, statement, NULL, err);
    SQLFreeStmt(statement, SQL_CLOSE);
    return RS_OK;
}

static rs_status open_cursor(rs_cursor *cursor, const char *sql, bool users, rs_error *err)
{
    odbc_cursor *own = (odbc_cursor *)cursor;
    rs_odbc *odbc = rs_odbc_of(cursor->store);
    own->result = (rs_odbc_result){.odbc = odbc, .where = cursor->where};
    rs_bound_query query = {.sql = sql};
    rs_status status =
        users ? rs_parameters_extract(&query, sql, cursor->where, &cursor->arena, err) : RS_OK;
    if (status == RS_OK)
        status = rs_odbc_connect(&own->connection, odbc, err);
    if (status != RS_OK)
        return status;
    status = rs_odbc_result_open(&own->result, &own->connection, err);
    if (status == RS_OK)
        status = forbid_writes(own, err);
    if (status == RS_OK)
        status = rs_odbc_result_run(&own->result, &query, err);
    if (status != RS_OK)
        return status;
    rs_cursor_widen(cursor, own->result.width);
    for (size_t i = 0; i < cursor->width; i++) {
        cursor->names[i] = own->result.names[i];
        cursor->is_decimal[i] = own->result.types[i] == RS_TYPE_DECIMAL;
    }
    return RS_OK;
}

static rs_status next_row(rs_cursor *cursor, rs_error *err)
{
    odbc_cursor *own = (odbc_cursor *)cursor;
    rs_arena_reset(&own->row_arena);
    return rs_odbc_result_next(cursor->row, &own->result, &own->row_arena, err);
}

static void close_cursor(rs_cursor *cursor)
{
    odbc_cursor *own = (odbc_cursor *)cursor;
    rs_odbc_result_free(&own->result);
    rs_odbc_disconnect(&own->connection);
    rs_arena_free(&own->row_arena);
}

static const char *column_sql(const rs_query *query, rs_columns columns, size_t i)
{
    return query->table->columns[columns.at[i]].traits->value;
}

/* Databases write LIMIT in many ways, so the reader stops instead. */
static rs_bound_query write_select(const rs_query *query, const rs_value *keys, rs_arena *arena)
{
    assert(query->verb == RS_SELECT && !query->condition);
    rs_bound_query bound = {.parameters =
                                rs_arena_array(arena, query->keys.count, sizeof *bound.parameters)};
    rs_buffer sql = {0};
    rs_buffer_text(&sql, query->returns.count ? "SELECT " : "SELECT 1");
    for (size_t i = 0; i < query->returns.count; i++)
        rs_buffer_format(&sql, "%s%s", i ? ", " : "", column_sql(query, query->returns, i));
    rs_buffer_format(&sql, " FROM %s", query->table->traits->sql);
    for (size_t i = 0; i < query->keys.count; i++) {
        const bool is_null = keys[i].kind == RS_NULL;
        const rs_type type = query->table->columns[query->keys.at[i]].type;
        rs_buffer_format(&sql, " %s %s %s", i ? "AND" : "WHERE", column_sql(query, query->keys, i),
                         is_null ? "IS NULL" : "= ?");
        if (!is_null)
            bound.parameters[bound.count++] =
                (rs_parameter){keys[i], type == RS_TYPE_INTEGER || type == RS_TYPE_DECIMAL ||
                                            type == RS_TYPE_REAL};
    }
    for (size_t i = 0; i < query->order.count; i++)
        rs_buffer_format(&sql, "%s%s%s", i ? ", " : " ORDER BY ",
                         column_sql(query, query->order, i), query->descending ? " DESC" : "");
    bound.sql = rs_arena_copy(arena, sql.bytes, sql.length);
    rs_buffer_free(&sql);
    return bound;
}

static rs_status scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                      rs_scan_fn *visit, void *context, rs_error *err)
{
    rs_odbc_result result = {.odbc = rs_odbc_of(store)};
    const rs_bound_query select = write_select(query, parameters, &result.arena);
    rs_status status = rs_odbc_result_open(&result, &result.odbc->connection, err);
    if (status == RS_OK)
        status = rs_odbc_result_run(&result, &select, err);
    rs_value *row = rs_arena_array(&result.arena, result.width, sizeof *row);
    rs_arena row_arena = {0};
    for (size_t count = 0; status == RS_OK && (!query->limit || count < query->limit); count++) {
        rs_arena_reset(&row_arena);
        status = rs_odbc_result_next(row, &result, &row_arena, err);
        if (status == RS_OK)
            status = visit(context, row, err);
    }
    rs_arena_free(&row_arena);
    rs_odbc_result_free(&result);
    return status == RS_DONE ? RS_OK : status;
}

typedef struct {
    rs_call *call;
    rs_arena *arena;
    rs_value *values;
} collector;

static rs_status collect(void *context, const rs_value *row, rs_error *err)
{
    (void)err;
    collector *c = context;
    const size_t width = c->call->statement->query.returns.count;
    for (size_t i = 0, at = c->call->row_count * width; i < width; i++, at++) {
        c->values = rs_arena_append(c->arena, c->values, at, sizeof *c->values);
        c->values[at] = rs_value_copy(c->arena, &row[i]);
    }
    c->call->rows = c->values;
    c->call->row_count++;
    return RS_OK;
}

static rs_status call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena, rs_error *err)
{
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        calls[i] = (rs_call){.statement = calls[i].statement, .parameters = calls[i].parameters};
        status = scan(store, &calls[i].statement->query, calls[i].parameters, collect,
                      &(collector){.call = &calls[i], .arena = arena}, err);
    }
    return status;
}

static const rs_row_ops row_ops = {
    .list = rs_odbc_list, .describe = rs_odbc_describe, .call = call, .scan = scan};

static const rs_cursor_ops cursor_ops = {.cursor_size = sizeof(odbc_cursor),
                                         .open = open_cursor,
                                         .open_table = rs_sql_open_table,
                                         .next = next_row,
                                         .close = close_cursor};

const rs_driver rs_odbc_driver = {.store_size = sizeof(rs_odbc),
                                  .open = rs_odbc_open,
                                  .close = rs_odbc_close,
                                  .rows = &row_ops,
                                  .cursors = &cursor_ops};
