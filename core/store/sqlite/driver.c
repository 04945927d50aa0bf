/* SQLite as a store: its transactions, and the driver table. */
#include "store/sqlite/driver.h"

/* Longer than the naps of those who wait for the lock. */
enum { TURN_US = 6000 };

static rs_status begin(rs_store *store, rs_error *err)
{
    rs_lite *lite = rs_lite_of(store);
    if (store->options.access != RS_ACCESS_WRITE)
        return rs_lite_exec(lite, "BEGIN", err);

    /* SQLite keeps no queue: whoever has just committed would win the lock again every time. */
    if (rs_lite_others_queue(lite))
        rs_wait_nap(TURN_US);
    rs_lite_queue(lite, true);
    /* A deferred transaction that has read cannot wait for the write lock. */
    const rs_status status = rs_lite_exec(lite, "BEGIN IMMEDIATE", err);
    rs_lite_queue(lite, false);
    return status;
}

static rs_status end(rs_lite *lite, const char *sql, rs_error *err)
{
    lite->in_savepoint = false;
    lite->ending = true;
    const rs_status status = rs_lite_exec(lite, sql, err);
    lite->ending = false;
    return status;
}

static rs_status commit(rs_store *store, rs_error *err)
{
    rs_lite *lite = rs_lite_of(store);
    if (lite->copy)
        rs_lite_copy_spoil(lite->copy);
    return end(lite, "COMMIT", err);
}

static void rollback(rs_store *store)
{
    /* It fails if there is no transaction; otherwise the journal is left to finish the job. */
    rs_error ignored;
    end(rs_lite_of(store), "ROLLBACK", &ignored);
}

static rs_status changed_by_others(bool *out, rs_store *store, rs_error *err)
{
    rs_lite *lite = rs_lite_of(store);
    int64_t version = 0;
    const rs_status status = rs_lite_number(&version, lite, lite->db, "PRAGMA data_version", err);
    if (status != RS_OK)
        return status;
    *out = lite->version_known && !lite->copy && version != lite->data_version;
    lite->version_known = true;
    lite->data_version = version;
    return RS_OK;
}

static rs_status define(rs_store *store, const rs_definition *definition, const char *sql,
                        rs_error *err)
{
    (void)definition;
    return rs_lite_exec(rs_lite_of(store), sql, err);
}

static int deny_transactions(void *context, int action, const char *a, const char *b, const char *c,
                             const char *d)
{
    (void)context, (void)a, (void)b, (void)c, (void)d;
    return action == SQLITE_TRANSACTION ? SQLITE_DENY : SQLITE_OK;
}

static rs_status execute(rs_store *store, const char *sql, const char *where, rs_error *err)
{
    rs_lite *lite = rs_lite_of(store);
    sqlite3_set_authorizer(lite->db, deny_transactions, NULL);
    const int code = sqlite3_exec(lite->db, sql, NULL, NULL, NULL);
    const rs_status status =
        (code & 0xff) == SQLITE_CONSTRAINT
            ? rs_fail(err, RS_EDATA, where, NULL, "%s", sqlite3_errmsg(lite->db))
        : code == SQLITE_OK ? rs_lite_check(lite, lite->db, code, err)
                            : rs_lite_fail(lite, lite->db, code, where, err);
    sqlite3_set_authorizer(lite->db, NULL, NULL);
    return status;
}

static const rs_row_ops row_ops = {
    .list = rs_sql_list,
    .describe = rs_lite_describe,
    .call = rs_lite_call,
    .scan = rs_lite_scan,
};

static const rs_cursor_ops cursor_ops = {
    .cursor_size = sizeof(rs_lite_cursor),
    .open = rs_lite_cursor_open,
    .open_table = rs_sql_open_table,
    .next = rs_lite_cursor_next,
    .close = rs_lite_cursor_close,
};

static const rs_sql_ops sql_ops = {
    .dialect = &rs_lite_dialect,
    .ask = rs_lite_ask,
    .list_sql = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type <> 'shadow'"
                " AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'rowsmith_*'"
                " ORDER BY name COLLATE NOCASE",
    .estimate = rs_lite_estimate,
    .index_for = rs_lite_index_for,
    .define = define,
    .execute = execute,
    .unprepare = rs_lite_unprepare,
};

static const rs_transaction_ops transaction_ops = {
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .savepoint = rs_lite_savepoint,
    .end_savepoint = rs_lite_end_savepoint,
    .changed_by_others = changed_by_others,
};

static const rs_lock_ops lock_ops = {
    .try_lock = rs_lite_try_lock,
    .is_locked = rs_lite_is_locked,
};

const rs_driver rs_sqlite_driver = {
    .store_size = sizeof(rs_lite),
    .open = rs_lite_open,
    .close = rs_lite_close,
    .rows = &row_ops,
    .cursors = &cursor_ops,
    .sql = &sql_ops,
    .transactions = &transaction_ops,
    .locks = &lock_ops,
};
