/* What the files of the ODBC driver share. It only reads: as a source, and for lookups. */
#ifndef RS_STORE_ODBC_DRIVER_H
#define RS_STORE_ODBC_DRIVER_H

#include "job/parameters.h"
#include "store/driver.h"

#include <sql.h>
#include <sqlext.h>

typedef struct {
    SQLHENV environment;
    SQLHDBC handle;
} rs_odbc_connection;

typedef struct {
    rs_store base;
    rs_odbc_connection connection; /* For the catalog and lookups. A cursor has its own. */
    char quote;                    /* Around a name. */
} rs_odbc;

/* A statement and its result. Set the first two, and zero the rest. */
typedef struct {
    rs_odbc *odbc;
    const char *where; /* For errors; or NULL. */
    SQLHSTMT handle;
    size_t width;
    const char **names;
    rs_type *types;
    SQLSMALLINT *c_types; /* What each column is fetched as. */
    rs_arena arena;       /* Lives as long as the result. */
    rs_buffer piece;      /* The value that is being read. */
} rs_odbc_result;

static inline rs_odbc *rs_odbc_of(rs_store *store)
{
    return (rs_odbc *)store;
}

/* connection.c */

rs_status rs_odbc_open(rs_store *store, rs_error *err);
void rs_odbc_close(rs_store *store);

/* Disconnect even if this fails. */
rs_status rs_odbc_connect(rs_odbc_connection *out, rs_odbc *odbc, rs_error *err);

/* Roll back and disconnect. */
void rs_odbc_disconnect(rs_odbc_connection *connection);

/* Fail with what the driver says of the last call on `handle`, less any password. */
rs_status rs_odbc_fail(const rs_odbc *odbc, SQLSMALLINT handle_type, SQLHANDLE handle,
                       const char *where, rs_error *err);

/* result.c */

/* Give the result a statement handle. Free the result even if this fails. */
rs_status rs_odbc_result_open(rs_odbc_result *result, const rs_odbc_connection *connection,
                              rs_error *err);

/* Bind the parameters, run the query and describe its columns. */
rs_status rs_odbc_result_run(rs_odbc_result *result, const rs_bound_query *query, rs_error *err);

/* Describe the columns that a call on the handle has made, given what that call `returned`. */
rs_status rs_odbc_result_describe(rs_odbc_result *result, SQLRETURN returned, rs_error *err);

/* Read `width` values into `row`, with their bytes in `arena`. RS_DONE at the end. */
rs_status rs_odbc_result_next(rs_value *row, rs_odbc_result *result, rs_arena *arena,
                              rs_error *err);
void rs_odbc_result_free(rs_odbc_result *result);

/* codec.c */

/* The type of a column that the driver declares as `sql_type`. */
rs_type rs_odbc_type(SQLSMALLINT sql_type);

/* The C type in which such a column arrives whole. */
SQLSMALLINT rs_odbc_c_type(SQLSMALLINT sql_type);

/* The value of a column of `type` that was fetched as `c_type`, with its bytes in `arena`. */
rs_value rs_odbc_decode(rs_text bytes, SQLSMALLINT c_type, rs_type type, rs_arena *arena);

/* `arena` must last until the statement has run. */
SQLRETURN rs_odbc_bind(SQLHSTMT statement, size_t index, const rs_parameter *parameter,
                       rs_arena *arena);

/* catalog.c */

rs_status rs_odbc_list(const char *const **names, size_t *count, rs_store *store, rs_error *err);
rs_status rs_odbc_describe(const rs_table **out, rs_store *store, const char *name, rs_error *err);

#endif
