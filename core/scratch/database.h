/* A private SQLite database for what outgrows memory. Nothing in it outlives the connection. */
#ifndef RS_SCRATCH_DATABASE_H
#define RS_SCRATCH_DATABASE_H

#include "base/error.h"

#include <sqlite3.h>

typedef struct rs_scratch rs_scratch;

/* Open one and run `schema` in it. It stays in memory up to `cache_bytes`, and then overflows into
 * a nameless file under $TMPDIR. It is always in a transaction, which cannot be rolled back. One
 * thread at a time may use it. On failure *out is NULL. */
rs_status rs_scratch_open(rs_scratch **out, const char *schema, size_t cache_bytes, rs_error *err);

/* Release it with its statements. NULL is allowed. */
void rs_scratch_close(rs_scratch *scratch);

/* The database owns the statement, unless the caller finalizes it first. */
rs_status rs_scratch_prepare(sqlite3_stmt **out, rs_scratch *scratch, const char *sql,
                             rs_error *err);

/* Reset the statement and bind `bytes`, as a blob that is not copied, to parameter `place`. */
void rs_scratch_bind(sqlite3_stmt *statement, int place, rs_text bytes);

/* RS_OK with a row, or RS_DONE, after which the statement has been reset. */
rs_status rs_scratch_step(sqlite3_stmt *statement, rs_error *err);

/* A column of the current row, borrowed until the statement moves. NULL gives the NULL text. */
rs_text rs_scratch_column(sqlite3_stmt *statement, int column);

#endif
