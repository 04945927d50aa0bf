/* Open a store with the driver that its URL names, and hand transactions on to it. */
#include "config.h"

#include "store/driver.h"

#include <assert.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool names_postgres(const char *url)
{
    return starts_with(url, "postgresql://") || starts_with(url, "postgres://");
}

const rs_driver *rs_driver_for(const char *url)
{
#ifdef HAVE_LIBPQ
    if (names_postgres(url))
        return &rs_postgres_driver;
#endif
    return starts_with(url, "sqlite:") ? &rs_sqlite_driver : NULL;
}

/* The URL itself is not shown, as there is no telling where a password might be in it. */
static rs_status refuse_url(const rs_store_options *options, rs_error *err)
{
    if (names_postgres(options->url))
        return rs_fail(err, RS_EJOB, options->where, "install libpq-dev and build Rowsmith again",
                       "this Rowsmith was built without libpq, which PostgreSQL needs");
    return rs_fail(err, RS_EJOB, options->where,
                   "write sqlite:PATH or postgresql://USER@HOST/DATABASE",
                   "the connection's URL names no database that Rowsmith knows");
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
    store->driver->close(store);
    rs_wait_end(store);
    rs_arena_free(&store->arena);
    free(store);
}

const rs_store_facts *rs_store_about(const rs_store *store)
{
    return &store->facts;
}

rs_status rs_store_begin(rs_store *store, rs_error *err)
{
    return store->driver->begin(store, err);
}

rs_status rs_store_commit(rs_store *store, rs_error *err)
{
    const rs_status status = store->driver->commit(store, err);
    if (status == RS_OK)
        store->defined = false;
    else
        rs_store_rollback(store);
    return status;
}

void rs_store_rollback(rs_store *store)
{
    store->driver->rollback(store);
    if (store->defined)
        store->table_count = 0;
    store->defined = false;
}

rs_status rs_store_fail_lost(const rs_store *store, const rs_flaw *refusal, rs_error *err)
{
    const char *words = refusal ? refusal->detail : NULL;
    return rs_fail(err, RS_ELOST, store->facts.name, NULL,
                   "the database rolled the transaction back%s%s", words ? ": " : "",
                   words ? words : "");
}

rs_status rs_store_mark(rs_store *store, rs_error *err)
{
    return store->driver->mark(store, err);
}

rs_status rs_store_unmark(const rs_flaw **refusal, rs_store *store, bool keep, rs_arena *arena,
                          rs_error *err)
{
    const rs_flaw *flaw = NULL;
    const rs_status status = store->driver->unmark(&flaw, store, keep, arena, err);
    if (refusal)
        *refusal = flaw;
    return status;
}

rs_status rs_store_disturbed(bool *out, rs_store *store, rs_error *err)
{
    *out = false;
    return store->driver->disturbed(out, store, err);
}

rs_status rs_store_promise(rs_store *store, const char *name, rs_error *err)
{
    assert(store->driver->promise);
    const rs_status status = store->driver->promise(store, name, err);
    if (status != RS_OK)
        rs_store_rollback(store);
    return status;
}

rs_status rs_store_settle(rs_store *store, const char *name, bool commit, rs_error *err)
{
    assert(store->driver->settle);
    return store->driver->settle(store, name, commit, err);
}

rs_status rs_store_promises(const rs_promise **out, size_t *count, rs_store *store,
                            const char *prefix, rs_arena *arena, rs_error *err)
{
    rs_answer answer = {0};
    const char *sql = store->driver->promises_sql;
    const rs_status status =
        sql ? store->driver->ask(&answer, store, sql, prefix, arena, err) : RS_OK;
    *count = status == RS_OK ? answer.count : 0;
    rs_promise *promises = rs_arena_array(arena, *count, sizeof *promises);
    for (size_t i = 0; i < *count; i++) {
        const char *const *row = rs_answer_row(&answer, i);
        promises[i] = (rs_promise){row[0], (double)strtoll(row[1], NULL, 10) / 1000};
    }
    *out = promises;
    return status;
}
