/* Open a store with the driver that its URL names, and dispatch transactions to it. */
#include "config.h"

#include "job/url.h"
#include "store/driver.h"

#include <stdio.h>

/* A database whose library was left out of the build has no row. */
static const rs_driver *const drivers[RS_DATABASE_COUNT] = {
    [RS_DATABASE_SQLITE] = &rs_sqlite_driver,
    [RS_DATABASE_SQLITE_ROWS] = &rs_sqlite_rows_driver,
    [RS_DATABASE_AR_SYSTEM] = &rs_ar_driver,
#ifdef HAVE_LIBMARIADB
    [RS_DATABASE_MYSQL] = &rs_mysql_driver,
#endif
#ifdef HAVE_ODBC
    [RS_DATABASE_ODBC] = &rs_odbc_driver,
#endif
#ifdef HAVE_LIBPQ
    [RS_DATABASE_POSTGRES] = &rs_postgres_driver,
#endif
};

const rs_driver *rs_driver_for(const char *url)
{
    const rs_url_scheme *scheme = rs_url_scheme_of(url);
    return scheme ? drivers[scheme->database] : NULL;
}

/* The URL itself is not shown, as there is no telling where a password might be in it. */
static rs_status refuse_url(const rs_store_options *options, rs_error *err)
{
    const rs_url_scheme *scheme = rs_url_scheme_of(options->url);
    if (!scheme)
        return rs_fail(err, RS_EJOB, options->where,
                       "write sqlite:PATH, postgresql://USER@HOST/DATABASE or "
                       "mariadb://USER@HOST/DATABASE",
                       "the connection's URL names no database that Rowsmith knows");
    char hint[128];
    snprintf(hint, sizeof hint, "install %s and build Rowsmith again", scheme->package);
    return rs_fail(err, RS_EJOB, options->where, hint,
                   "this Rowsmith was built without %s, which %s needs", scheme->library,
                   scheme->title);
}

rs_status rs_store_open(rs_store **out, const rs_store_options *options, rs_error *err)
{
    *out = NULL;
    const rs_driver *driver = rs_driver_for(options->url);
    if (!driver)
        return refuse_url(options, err);

    rs_store *store = rs_alloc(1, driver->store_size);
    store->driver = driver;
    store->options = *options;
    store->options.url = rs_arena_strdup(&store->arena, options->url);
    store->options.where = rs_arena_strdup(&store->arena, options->where);
    const rs_status status = driver->open(store, err);
    if (status == RS_OK)
        *out = store;
    else
        rs_store_close(store);
    return status;
}

void rs_store_close(rs_store *store)
{
    if (!store)
        return;
    rs_store_forget_statements(store);
    if (store->driver->close)
        store->driver->close(store);
    rs_store_close(store->local_state);
    rs_store_close(store->inner);
    rs_wait_end(store);
    rs_arena_free(&store->arena);
    free(store);
}

bool rs_store_has_function(const rs_store *store, const char *name)
{
    const rs_dialect *dialect = store->driver->sql ? store->driver->sql->dialect : NULL;
    return !dialect || !dialect->functions || rs_sql_function_find(dialect->functions, name);
}

bool rs_store_has_column_patterns(const rs_store *store)
{
    return !store->driver->sql || !store->driver->sql->dialect->fixed_patterns;
}

const rs_store_properties *rs_store_about(const rs_store *store)
{
    return &store->properties;
}

unsigned rs_store_capabilities(const rs_store *store, const rs_table *table)
{
    const rs_driver *driver = store->driver;
    const bool rolls_back = driver->transactions && !(table && table->never_rolls_back);
    unsigned can = driver->rows ? RS_CAN_BE_TARGET : 0U;
    if (driver->cursors)
        can |= RS_CAN_BE_SOURCE;
    if (driver->sql)
        can |= RS_CAN_RUN_SQL;
    if (rolls_back)
        can |= RS_CAN_ROLL_BACK;
    if (rolls_back && driver->sql && !store->properties.ddl_commits)
        can |= RS_CAN_ROLL_BACK_DDL;
    if (driver->transactions && driver->sql && driver->locks)
        can |= RS_CAN_HOLD_STATE;
    return can;
}

const rs_store_options *rs_store_options_of(const rs_store *store)
{
    return &store->options;
}

void rs_store_attach_state(rs_store *store, rs_store *local)
{
    assert(!store->local_state && (rs_store_capabilities(local, NULL) & RS_CAN_HOLD_STATE));
    store->local_state = local;
}

rs_store *rs_store_for_state(rs_store *store)
{
    return store->local_state ? store->local_state : store;
}

rs_status rs_store_begin(rs_store *store, rs_error *err)
{
    const rs_transaction_ops *ops = store->driver->transactions;
    const rs_status status = store->local_state ? rs_store_begin(store->local_state, err) : RS_OK;
    return status == RS_OK && ops ? ops->begin(store, err) : status;
}

rs_status rs_store_commit(rs_store *store, rs_error *err)
{
    const rs_transaction_ops *ops = store->driver->transactions;
    rs_status status = ops ? ops->commit(store, err) : RS_OK;
    if (status == RS_OK && store->local_state)
        status = rs_store_commit(store->local_state, err);
    if (status == RS_OK)
        store->defined = false;
    else
        rs_store_rollback(store);
    return status;
}

void rs_store_rollback(rs_store *store)
{
    store->savepoint = RS_NO_SAVEPOINT;
    if (store->driver->transactions)
        store->driver->transactions->rollback(store);
    if (store->local_state)
        rs_store_rollback(store->local_state);
    if (store->defined)
        store->table_count = 0;
    store->defined = false;
}

rs_status rs_store_fail_lost(const rs_store *store, const rs_reject_reason *refusal, rs_error *err)
{
    const char *words = refusal ? refusal->detail : NULL;
    return rs_fail(err, RS_ELOST, store->properties.name, NULL,
                   "the database rolled the transaction back%s%s", words ? ": " : "",
                   words ? words : "");
}

rs_status rs_store_savepoint(rs_store *store, rs_error *err)
{
    assert(store->savepoint == RS_NO_SAVEPOINT);
    store->savepoint = RS_SAVEPOINT_DEFERS;
    return RS_OPS(store, transactions)->savepoint(store, err);
}

rs_status rs_store_immediate_savepoint(rs_store *store, rs_error *err)
{
    assert(store->savepoint == RS_NO_SAVEPOINT);
    store->savepoint = RS_SAVEPOINT_IMMEDIATE;
    return RS_OPS(store, transactions)->savepoint(store, err);
}

rs_status rs_store_end_savepoint(const rs_reject_reason **refusal, rs_store *store, bool keep,
                                 rs_arena *arena, rs_error *err)
{
    const rs_reject_reason *reason = NULL;
    const rs_status status =
        RS_OPS(store, transactions)->end_savepoint(&reason, store, keep, arena, err);
    store->savepoint = RS_NO_SAVEPOINT;
    if (refusal)
        *refusal = reason;
    return status;
}

rs_status rs_store_changed_by_others(bool *out, rs_store *store, rs_error *err)
{
    *out = false;
    if (!store->driver->transactions)
        return RS_OK;
    return store->driver->transactions->changed_by_others(out, store, err);
}

void rs_store_name_transaction(rs_store *store, const char *name)
{
    assert(strlen(name) < sizeof store->transaction_name);
    snprintf(store->transaction_name, sizeof store->transaction_name, "%s", name);
}

rs_status rs_store_prepare_transaction(rs_store *store, const char *name, rs_error *err)
{
    const rs_status status = RS_OPS(store, two_phase)->prepare_transaction(store, name, err);
    *store->transaction_name = '\0';
    if (status != RS_OK)
        rs_store_rollback(store);
    return status;
}

rs_status rs_store_finish_prepared(rs_store *store, const char *name, bool commit, rs_error *err)
{
    return RS_OPS(store, two_phase)->finish_prepared(store, name, commit, err);
}

rs_status rs_store_list_prepared(const rs_prepared_transaction **out, size_t *count,
                                 rs_store *store, const char *prefix, rs_arena *arena,
                                 rs_error *err)
{
    rs_answer answer = {0};
    const rs_two_phase_ops *ops = store->driver->two_phase;
    const rs_status status = ops ? ops->list(&answer, store, prefix, arena, err) : RS_OK;
    *count = status == RS_OK ? answer.count : 0;
    rs_prepared_transaction *prepared = rs_arena_array(arena, *count, sizeof *prepared);
    for (size_t i = 0; i < *count; i++) {
        const char *const *row = rs_answer_row(&answer, i);
        prepared[i] = (rs_prepared_transaction){row[0], (double)strtoll(row[1], NULL, 10) / 1000};
    }
    *out = prepared;
    return status;
}

void rs_store_allow_execute(rs_store *store)
{
    store->options.executes = true;
}

rs_status rs_store_execute(rs_store *store, const char *sql, const char *where, rs_error *err)
{
    const rs_sql_ops *ops = store->driver->sql;
    if (!ops || !ops->execute)
        return rs_fail(err, RS_EJOB, where, "remove it, or preview without --read-only",
                       "the job's own SQL cannot be run on this connection");
    return ops->execute(store, sql, where, err);
}
