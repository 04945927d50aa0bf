/* Run a query and read its rows. Each value is fetched piece by piece to its end, since a buffer
 * of the declared size would cut one that is longer than declared. */
#include "base/bounds.h"
#include "base/monitor.h"
#include "store/odbc/driver.h"

enum { FIRST_PIECE_BYTES = 8192 };

static rs_status fail(const rs_odbc_result *result, const char *where, rs_error *err)
{
    return rs_odbc_fail(result->odbc, SQL_HANDLE_STMT, result->handle, where, err);
}

rs_status rs_odbc_result_open(rs_odbc_result *result, const rs_odbc_connection *connection,
                              rs_error *err)
{
    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_STMT, connection->handle, &result->handle)))
        return rs_odbc_fail(result->odbc, SQL_HANDLE_DBC, connection->handle, NULL, err);
    return RS_OK;
}

rs_status rs_odbc_result_describe(rs_odbc_result *result, SQLRETURN returned, rs_error *err)
{
    SQLSMALLINT width = 0;
    if (!SQL_SUCCEEDED(returned) || !SQL_SUCCEEDED(SQLNumResultCols(result->handle, &width)))
        return fail(result, result->where, err);
    if (width <= 0)
        return rs_fail(err, RS_EJOB, result->where, "write one SELECT",
                       "a query must be one statement that only reads");
    result->width = (size_t)width;
    result->names = rs_arena_array(&result->arena, result->width, sizeof *result->names);
    result->types = rs_arena_array(&result->arena, result->width, sizeof *result->types);
    result->c_types = rs_arena_array(&result->arena, result->width, sizeof *result->c_types);
    for (size_t i = 0; i < result->width; i++) {
        char name[1024] = "";
        SQLSMALLINT type = 0, unused = 0;
        if (!SQL_SUCCEEDED(SQLDescribeCol(result->handle, (SQLUSMALLINT)(i + 1), (SQLCHAR *)name,
                                          sizeof name, &unused, &type, &(SQLULEN){0}, &unused,
                                          &unused)))
            return fail(result, result->where, err);
        result->names[i] = rs_arena_strdup(&result->arena, name);
        result->types[i] = rs_odbc_type(type);
        result->c_types[i] = rs_odbc_c_type(type);
    }
    return RS_OK;
}

rs_status rs_odbc_result_run(rs_odbc_result *result, const rs_bound_query *query, rs_error *err)
{
    SQLRETURN returned = SQLPrepare(result->handle, (SQLCHAR *)query->sql, SQL_NTS);
    for (size_t i = 0; SQL_SUCCEEDED(returned) && i < query->count; i++)
        returned = rs_odbc_bind(result->handle, i, &query->parameters[i], &result->arena);
    if (SQL_SUCCEEDED(returned))
        returned = SQLExecute(result->handle);
    return rs_odbc_result_describe(result, returned, err);
}

/* Leave the value in `piece`. RS_DONE if it is NULL. */
static rs_status read_pieces(rs_odbc_result *result, size_t column, rs_error *err)
{
    const SQLSMALLINT c_type = result->c_types[column];
    const size_t unit = c_type == SQL_C_WCHAR ? sizeof(SQLWCHAR) : 1;
    const size_t terminator = c_type == SQL_C_WCHAR || c_type == SQL_C_CHAR ? unit : 0;
    rs_buffer *piece = &result->piece;
    for (piece->length = 0; piece->length <= RS_MAX_RECORD_BYTES * unit;) {
        const size_t room = rs_max(piece->length, FIRST_PIECE_BYTES);
        SQLLEN left = 0; /* Before this piece. */
        const SQLRETURN returned = SQLGetData(result->handle, (SQLUSMALLINT)(column + 1), c_type,
                                              rs_buffer_room(piece, room + terminator),
                                              (SQLLEN)(room + terminator), &left);
        if (returned == SQL_NO_DATA)
            return RS_OK;
        if (!SQL_SUCCEEDED(returned))
            return fail(result, NULL, err);
        if (left == SQL_NULL_DATA)
            return RS_DONE;
        const bool is_last = left >= 0 && (size_t)left <= room;
        piece->length += is_last ? (size_t)left : room;
        if (is_last)
            return RS_OK;
    }
    return rs_fail(err, RS_EDATA, result->odbc->base.properties.name, "leave the column out",
                   "a value of \"%s\" is longer than the limit of 64 MiB", result->names[column]);
}

rs_status rs_odbc_result_next(rs_value *row, rs_odbc_result *result, rs_arena *arena, rs_error *err)
{
    rs_status status = rs_monitor_check(result->odbc->base.options.monitor, err);
    if (status != RS_OK)
        return status;
    const SQLRETURN returned = SQLFetch(result->handle);
    if (!SQL_SUCCEEDED(returned))
        return returned == SQL_NO_DATA ? RS_DONE : fail(result, NULL, err);
    for (size_t i = 0; i < result->width; i++) {
        status = read_pieces(result, i, err);
        const rs_text bytes = rs_buffer_view(&result->piece);
        if (status == RS_DONE)
            row[i] = (rs_value){.kind = RS_NULL};
        else if (status != RS_OK)
            return status;
        else
            row[i] = rs_odbc_decode(bytes, result->c_types[i], result->types[i], arena);
    }
    return RS_OK;
}

void rs_odbc_result_free(rs_odbc_result *result)
{
    if (result->handle)
        SQLFreeHandle(SQL_HANDLE_STMT, result->handle);
    rs_buffer_free(&result->piece);
    rs_arena_free(&result->arena);
}
