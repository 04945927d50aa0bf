/* A job bound to a SQLite table, for the tests of the engine's decisions. */
#ifndef TESTS_ENGINE_FIXTURE_H
#define TESTS_ENGINE_FIXTURE_H

#include "engine/access/plan.h"

#include "../jobs.h"

#include <sqlite3.h>

#define TABLE         "CREATE TABLE t (id INTEGER, v TEXT, row_checksum TEXT);"
#define MAPS          "<map from='id' to='id'/><map from='v' to='v'/>"
#define MATCHING(how) "<target table='t'><match>" how "</match>" MAPS "</target>"

typedef struct {
    rs_job *job;
    rs_context *context;
    rs_plan plan;
} fixture;

static inline void make_database(const char *schema)
{
    sqlite3 *db = NULL;
    remove("shop.db");
    assert_int_equal(sqlite3_open("shop.db", &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, schema, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static inline rs_job *job_with(const char *elements)
{
    rs_buffer body = {0};
    rs_buffer_format(&body, CONNECTION CSV "%s", elements);
    rs_job *job = job_at("job.xml", rs_buffer_string(&body));
    rs_buffer_free(&body);
    return job;
}

static inline fixture open_fixture(const char *schema, const char *elements, bool plain)
{
    make_database(schema);
    write_file("in.csv", "id,v\n");
    fixture f = {.job = job_with(elements)};
    rs_error err;
    const rs_run_options options = {.plain = plain};
    assert_ok(rs_context_open(&f.context, f.job, &options, RS_ACCESS_WRITE, &err), &err);
    assert_ok(rs_context_open_source(f.context, &err), &err);
    assert_ok(rs_plan_make(&f.plan, f.context, &err), &err);
    return f;
}

static inline void close_fixture(fixture *f)
{
    rs_context_close(f->context);
    rs_job_free(f->job);
}

#endif
