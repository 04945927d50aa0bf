/* One fixture for the store's tests, which run on each database. */
#ifndef TESTS_STORES_H
#define TESTS_STORES_H

#include "unit.h"

#include "store/driver.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    bool on_postgres, on_mariadb;
    char folder[256];
    const char *url; /* NULL where there is no server to test on. */
    rs_store *store;
    rs_arena arena;
    rs_error err;
} fixture;

#define assert_ok(f, call) assert_string_equal((call) == RS_OK ? "ok" : (f)->err.message, "ok")

#define NOTHING ((rs_value){.kind = RS_NULL})
#define ABSENT  ((rs_value){.kind = RS_ABSENT})
#define TEXT    rs_value_string
#define INTEGER rs_value_integer

#define VALUES(...) ((const rs_value[]){__VA_ARGS__})
#define COLUMNS(...)                                                                               \
    ((rs_columns){(const size_t[]){__VA_ARGS__}, RS_COUNT(((const size_t[]){__VA_ARGS__}))})

/* A test for each database, or for only one. */
#define ON_SQLITE(test)                                                                            \
    {                                                                                              \
        "sqlite: " #test, test, set_up_sqlite, tear_down, NULL                                     \
    }
#define ON_POSTGRES(test)                                                                          \
    {                                                                                              \
        "postgres: " #test, test, set_up_postgres, tear_down, NULL                                 \
    }
#define ON_MARIADB(test)                                                                           \
    {                                                                                              \
        "mariadb: " #test, test, set_up_mariadb, tear_down, NULL                                   \
    }
#define ON_ALL(test)  ON_EACH(test), ON_MARIADB(test)
#define ON_EACH(test) ON_SQLITE(test), ON_POSTGRES(test)

static inline const char *pick(const fixture *f, const char *sqlite, const char *postgres)
{
    return f->on_postgres ? postgres : sqlite;
}

static inline rs_store *connect_with(fixture *f, rs_store_options options)
{
    rs_store *store = NULL;
    options.url = f->url;
    assert_ok(f, rs_store_open(&store, &options, &f->err));
    return store;
}

/* Run one statement, and give its rows as "a|b c|d". */
static inline const char *sql_on(fixture *f, rs_store *store, const char *statement)
{
    rs_answer answer = {0};
    assert_ok(f, store->driver->sql->ask(&answer, store, statement, NULL, &f->arena, &f->err));
    const char *text = "";
    for (size_t i = 0; i < answer.count * answer.width; i++) {
        const char *separator = i % answer.width ? "|" : " ";
        text = rs_arena_format(&f->arena, "%s%s%s", text, i ? separator : "",
                               answer.cells[i] ? answer.cells[i] : "NULL");
    }
    return text;
}

static inline const char *sql(fixture *f, const char *statement)
{
    return sql_on(f, f->store, statement);
}

static inline const rs_table *describe(fixture *f, const char *name)
{
    const rs_table *table = NULL;
    assert_ok(f, rs_store_need(&table, f->store, name, NULL, &f->err));
    return table;
}

static inline const rs_table *create(fixture *f, const char *name, const char *columns)
{
    sql(f, rs_arena_format(&f->arena, "CREATE TABLE %s (%s)", name, columns));
    return describe(f, name);
}

static inline rs_statement *prepare(fixture *f, rs_query query)
{
    rs_statement *statement = NULL;
    assert_ok(f, rs_store_prepare(&statement, f->store, &query, &f->err));
    return statement;
}

static inline rs_statement *inserter(fixture *f, const rs_table *table, rs_columns writes)
{
    return prepare(f, (rs_query){.verb = RS_INSERT, .table = table, .writes = writes});
}

static inline rs_call call(fixture *f, rs_statement *statement, const rs_value *parameters)
{
    rs_call one = {.statement = statement, .parameters = parameters};
    assert_ok(f, rs_store_call(f->store, &one, 1, &f->arena, &f->err));
    return one;
}

static inline const char *cause_of(rs_call made)
{
    return made.refusal ? made.refusal->cause : "none";
}

static inline void begin(fixture *f)
{
    assert_ok(f, rs_store_begin(f->store, &f->err));
}

static inline void commit(fixture *f)
{
    assert_ok(f, rs_store_commit(f->store, &f->err));
}

/* The test's fixture, connected to an empty database. */
static inline fixture *start(void **state)
{
    fixture *f = *state;
    if (!f->url || !rs_driver_for(f->url))
        skip();
    f->store = connect_with(f, (rs_store_options){.create = true});
    if (f->on_postgres)
        sql(f, "DROP SCHEMA IF EXISTS public, hr CASCADE; CREATE SCHEMA public");
    if (f->on_mariadb) {
        const char *name = sql(f, "SELECT database()");
        sql(f, rs_arena_format(&f->arena,
                               "DROP DATABASE %s; CREATE DATABASE %s COLLATE utf8mb4_bin; USE %s",
                               name, name, name));
    }
    return f;
}

static inline int set_up_sqlite(void **state)
{
    fixture *f = *state = rs_alloc(1, sizeof *f);
    snprintf(f->folder, sizeof f->folder, "%s/rowsmith-store-XXXXXX",
             getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    f->url = rs_arena_format(&f->arena, "sqlite:%s/t.db", mkdtemp(f->folder));
    return 0;
}

static inline int set_up_postgres(void **state)
{
    fixture *f = *state = rs_alloc(1, sizeof *f);
    f->on_postgres = true;
    f->url = getenv("ROWSMITH_TEST_POSTGRES");
    return 0;
}

static inline int set_up_mariadb(void **state)
{
    fixture *f = *state = rs_alloc(1, sizeof *f);
    f->on_mariadb = true;
    f->url = getenv("ROWSMITH_TEST_MARIADB");
    return 0;
}

/* Fails if a test has left anything beside its database. */
static inline int tear_down(void **state)
{
    fixture *f = *state;
    int result = 0;
    rs_store_close(f->store);
    if (*f->folder) {
        unlink(strchr(f->url, ':') + 1);
        result = rmdir(f->folder);
    }
    rs_arena_free(&f->arena);
    free(f);
    return result;
}

#endif
