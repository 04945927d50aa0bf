/* A private SQLite database for what outgrows memory. */
#include "scratch/database.h"

#include "base/buffer.h"

struct rs_scratch {
    sqlite3 *db;
};

static rs_status fail(sqlite3 *db, rs_error *err)
{
    return rs_fail(err, RS_EIO, NULL, "free some space under $TMPDIR, or raise --memory",
                   "cannot use temporary space: %s", sqlite3_errmsg(db));
}

rs_status rs_scratch_open(rs_scratch **out, const char *schema, size_t cache_bytes, rs_error *err)
{
    rs_buffer context = {0};
    rs_buffer_format(&context,
                     "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                     "PRAGMA secure_delete = OFF; PRAGMA cache_size = -%zu; BEGIN; %s",
                     rs_max(cache_bytes >> 10, 256), schema);
    rs_scratch *scratch = rs_alloc(1, sizeof *scratch);
    rs_status status = RS_OK;
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2("", &scratch->db, flags, NULL) != SQLITE_OK ||
        sqlite3_exec(scratch->db, rs_buffer_string(&context), NULL, NULL, NULL) != SQLITE_OK) {
        status = fail(scratch->db, err);
        rs_scratch_close(scratch);
        scratch = NULL;
    }
    rs_buffer_free(&context);
    *out = scratch;
    return status;
}

void rs_scratch_close(rs_scratch *scratch)
{
    if (!scratch)
        return;
    sqlite3_stmt *statement = NULL;
    while (scratch->db && (statement = sqlite3_next_stmt(scratch->db, NULL)))
        sqlite3_finalize(statement);
    sqlite3_close(scratch->db);
    free(scratch);
}

rs_status rs_scratch_prepare(sqlite3_stmt **out, rs_scratch *scratch, const char *sql,
                             rs_error *err)
{
    if (sqlite3_prepare_v2(scratch->db, sql, -1, out, NULL) != SQLITE_OK)
        return fail(scratch->db, err);
    return RS_OK;
}

void rs_scratch_bind(sqlite3_stmt *statement, int place, rs_text bytes)
{
    sqlite3_reset(statement);
    sqlite3_bind_blob64(statement, place, bytes.bytes, bytes.length, SQLITE_STATIC);
}

rs_status rs_scratch_step(sqlite3_stmt *statement, rs_error *err)
{
    const int code = sqlite3_step(statement);
    if (code == SQLITE_ROW)
        return RS_OK;
    const rs_status status =
        code == SQLITE_DONE ? RS_DONE : fail(sqlite3_db_handle(statement), err);
    sqlite3_reset(statement);
    return status;
}

rs_text rs_scratch_column(sqlite3_stmt *statement, int column)
{
    if (sqlite3_column_type(statement, column) == SQLITE_NULL)
        return (rs_text){0};
    const char *bytes = sqlite3_column_blob(statement, column);
    return (rs_text){bytes ? bytes : "", (size_t)sqlite3_column_bytes(statement, column)};
}
