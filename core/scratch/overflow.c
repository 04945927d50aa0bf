/* The part of a keymap that is on disk. It is ordered by key and not by hash, so that a sorted
 * feed touches each page once. */
#include "scratch/overflow.h"

static rs_status open_database(rs_overflow *overflow, rs_error *err)
{
    rs_status status = rs_scratch_open(
        &overflow->scratch, "CREATE TABLE map (key BLOB PRIMARY KEY, value BLOB) WITHOUT ROWID",
        overflow->cache_bytes, err);
    if (status == RS_OK)
        status = rs_scratch_prepare(&overflow->get, overflow->scratch,
                                    "SELECT value FROM map WHERE key = ?", err);
    if (status == RS_OK)
        status = rs_scratch_prepare(&overflow->put, overflow->scratch,
                                    "REPLACE INTO map VALUES (?, ?)", err);
    return status;
}

/* Empty bytes may have no pointer, which SQLite would take for NULL. */
static void bind_bytes(sqlite3_stmt *statement, int place, rs_text bytes)
{
    rs_scratch_bind(statement, place, bytes.length ? bytes : (rs_text){"", 0});
}

rs_status rs_overflow_get(rs_text *value, rs_overflow *overflow, rs_text key, rs_error *err)
{
    *value = (rs_text){0};
    if (!overflow->get)
        return RS_OK;
    bind_bytes(overflow->get, 1, key);
    const rs_status status = rs_scratch_step(overflow->get, err);
    if (status != RS_OK)
        return status == RS_DONE ? RS_OK : status;
    const rs_text found = rs_scratch_column(overflow->get, 0);
    overflow->found.length = 0;
    rs_buffer_add(&overflow->found, found.bytes, found.length);
    sqlite3_reset(overflow->get);
    *value = rs_buffer_view(&overflow->found);
    return RS_OK;
}

rs_status rs_overflow_put(rs_overflow *overflow, rs_text key, rs_text value, rs_error *err)
{
    rs_status status = overflow->scratch ? RS_OK : open_database(overflow, err);
    if (status != RS_OK)
        return status;
    bind_bytes(overflow->put, 1, key);
    bind_bytes(overflow->put, 2, value);
    status = rs_scratch_step(overflow->put, err);
    return status == RS_DONE ? RS_OK : status;
}

void rs_overflow_free(rs_overflow *overflow)
{
    rs_scratch_close(overflow->scratch);
    rs_buffer_free(&overflow->found);
    *overflow = (rs_overflow){0};
}
