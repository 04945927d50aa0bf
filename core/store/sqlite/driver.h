/* What the files of the SQLite driver share. rs_driver gives the contracts of its members. */
#ifndef RS_STORE_SQLITE_DRIVER_H
#define RS_STORE_SQLITE_DRIVER_H

#include "store/driver.h"

#include <sqlite3.h>

typedef enum {
    RS_AFFINITY_NONE,
    RS_AFFINITY_TEXT,
    RS_AFFINITY_NUMERIC, /* This and those after it turn text that looks like a number into one. */
    RS_AFFINITY_INTEGER,
    RS_AFFINITY_REAL
} rs_affinity;

typedef enum { RS_COLLATE_BINARY, RS_COLLATE_NOCASE, RS_COLLATE_RTRIM } rs_collation;

typedef struct {
    rs_column_traits base;
    rs_affinity affinity;
    rs_collation collation;
    const char *collation_name;
} rs_lite_column;

typedef struct {
    rs_table_traits base;
    bool needs_savepoint; /* A refused write could otherwise leave something behind. */
    bool takes_bulk;      /* Each row of one insert is judged as it would be alone. */
} rs_lite_table;

typedef enum {
    RS_SAVE_CALL,
    RS_UNDO_CALL,
    RS_RELEASE_CALL,
    RS_SAVEPOINT,
    RS_ROLLBACK_TO_SAVEPOINT,
    RS_RELEASE_SAVEPOINT,
    RS_SAVEPOINT_STEPS
} rs_savepoint_step;

typedef struct rs_lite_copy rs_lite_copy;

typedef struct {
    rs_store base;
    sqlite3 *db;
    const char *path;
    rs_lite_copy *copy; /* For RS_ACCESS_PRIVATE. */
    sqlite3_stmt *savepoints[RS_SAVEPOINT_STEPS];
    bool in_savepoint;
    bool ending;  /* A commit or rollback is under way, which must not be interrupted. */
    bool gave_up; /* The busy handler has. */
    bool version_known;
    int64_t data_version;

    int folder; /* Advisory locks are locks on it; -1 if it cannot be opened. */
    int64_t *locks;
    size_t lock_count;

    /* The statement that is being stepped, for rowsmith_test(). */
    const rs_statement_variant *variant;
    const rs_value *parameters;
    struct rs_lite_visitor *visitor; /* For rowsmith_visit(), if it is a scan. */
    rs_arena scratch;
    rs_reject_reason reason; /* Has a cause if the evaluator stopped the statement. */

    sqlite3_stmt *bulk; /* Inserts many rows of one variant. */
    const rs_statement_variant *bulk_variant;

    rs_value *rows; /* Gathers a call's. */
    size_t row_capacity;
} rs_lite;

static inline rs_lite *rs_lite_of(rs_store *store)
{
    return (rs_lite *)store;
}

static inline const rs_lite_column *rs_lite_column_of(const rs_column *column)
{
    return (const rs_lite_column *)column->traits;
}

/* connection.c */

/* Open the store's file, as a connection that waits for locks and can be cancelled. *out is to be
 * closed even after a failure. */
rs_status rs_lite_connect(sqlite3 **out, rs_lite *lite, bool to_write, rs_error *err);

/* Describe the failure `code` of the connection `db`. SQL that is wrong is RS_EJOB at `where`. */
rs_status rs_lite_fail(rs_lite *lite, sqlite3 *db, int code, const char *where, rs_error *err);

/* End any wait, and turn the result of a call on `db` into a status. */
rs_status rs_lite_check(rs_lite *lite, sqlite3 *db, int code, rs_error *err);

rs_status rs_lite_exec(rs_lite *lite, const char *sql, rs_error *err);

/* The first column of the first row, or 0. */
rs_status rs_lite_number(int64_t *out, rs_lite *lite, sqlite3 *db, const char *sql, rs_error *err);

/* Give the page cache the size that the options ask for, or this much if that is less. */
rs_status rs_lite_limit_cache(rs_lite *lite, size_t most_bytes, rs_error *err);

rs_status rs_lite_open(rs_store *store, rs_error *err);
void rs_lite_close(rs_store *store);
rs_status rs_lite_ask(rs_answer *out, rs_store *store, const char *sql, const char *argument,
                      rs_arena *arena, rs_error *err);

/* catalog.c */

rs_status rs_lite_describe(const rs_table **out, rs_store *store, const char *name, rs_error *err);
rs_status rs_lite_estimate(uint64_t *rows, rs_store *store, const rs_table *table, rs_error *err);

/* column.c */

/* Give a column, which has its `declared` type, its `type` and traits for that and `collation`. */
void rs_lite_classify(rs_column *column, rs_lite_column *traits, const char *collation,
                      bool strict);

/* The value, or the number that a numeric affinity would make of it. */
rs_value rs_lite_numeric(const rs_value *value);

/* What a column of numeric affinity holds for the value. */
rs_value rs_lite_held_number(const rs_value *value, rs_affinity affinity);

/* dialect.c */

extern const rs_dialect rs_lite_dialect;

/* The SQL function rowsmith_test(), whose user data is the store. */
void rs_lite_test(sqlite3_context *context, int count, sqlite3_value **arguments);

/* bulk.c */

enum { RS_BULK_ROWS = 32 };

/* Make the first *done of RS_BULK_ROWS calls with one statement: none, unless they are all like
 * inserts that return nothing, and none from the first that is refused. */
rs_status rs_lite_insert_bulk(size_t *done, rs_lite *lite, rs_call *calls, rs_error *err);

/* call.c */

/* Bind the variant's placeholders, which in `statement` come after `skipped` others. */
rs_status rs_lite_bind(rs_lite *lite, sqlite3_stmt *statement, size_t skipped,
                       const rs_statement_variant *variant, const rs_value *parameters,
                       rs_error *err);

/* Prepare the variant if it is not yet, and bind it, ready to be stepped. */
rs_status rs_lite_start(rs_lite *lite, rs_statement_variant *variant, const rs_value *parameters,
                        rs_error *err);

/* The value borrows from SQLite. */
rs_value rs_lite_value(sqlite3_value *value);

rs_status rs_lite_call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena,
                       rs_error *err);
void rs_lite_unprepare(rs_statement_variant *variant);
rs_status rs_lite_savepoint(rs_store *store, rs_error *err);
rs_status rs_lite_end_savepoint(const rs_reject_reason **refusal, rs_store *store, bool keep,
                                rs_arena *arena, rs_error *err);

/* scan.c */

typedef struct {
    rs_cursor base;
    sqlite3_stmt *statement;
    bool finished;
} rs_lite_cursor;

/* Define the SQL function rowsmith_visit(). */
void rs_lite_enable_scans(rs_lite *lite);

rs_status rs_lite_scan(rs_store *store, const rs_query *query, const rs_value *parameters,
                       rs_scan_fn *visit, void *context, rs_error *err);
rs_status rs_lite_index_for(const char **name, rs_store *store, const rs_query *query,
                            rs_error *err);
rs_status rs_lite_cursor_open(rs_cursor *cursor, const char *sql, bool users, rs_error *err);
rs_status rs_lite_cursor_next(rs_cursor *cursor, rs_error *err);
void rs_lite_cursor_close(rs_cursor *cursor);

/* lock.c */

rs_status rs_lite_try_lock(bool *held, rs_store *store, int64_t lock_number, rs_error *err);
rs_status rs_lite_is_locked(bool *out, rs_store *store, int64_t lock_number, rs_error *err);

/* Show other Rowsmiths that this one wants the write lock, or no longer does. */
void rs_lite_queue(const rs_lite *lite, bool waiting);
bool rs_lite_others_queue(const rs_lite *lite);

/* copy.c */

/* Set the store's `copy`, and its `db` to a connection to that. */
rs_status rs_lite_copy_open(rs_lite *lite, bool exists, rs_error *err);

/* After `db` has been closed. */
void rs_lite_copy_close(rs_lite *lite);

/* The copy no longer equals its original. */
void rs_lite_copy_spoil(rs_lite_copy *copy);

#endif
