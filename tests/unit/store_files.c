/* SQLite's files: the private copies that previews run on, and sharing one among writers. */
#include "stores.h"

#include <pthread.h>
#include <sys/stat.h>
#include <time.h>

enum { SMALL = 100, LARGE = 9000 }; /* Rows of a kilobyte: copied at once, or overlaid. */

static const char totals[] = "SELECT count(*), sum(n), sum(length(v)) FROM t";

static void fill(fixture *f, int rows, const char *journal_mode)
{
    sql(f, rs_arena_format(&f->arena, "PRAGMA journal_mode = %s", journal_mode));
    sql(f, "PRAGMA synchronous = OFF");
    sql(f, "DROP TABLE IF EXISTS t");
    sql(f, rs_arena_format(&f->arena,
                           "CREATE TABLE t AS WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL"
                           " SELECT n + 1 FROM s WHERE n < %d) SELECT n, zeroblob(1000) v FROM s",
                           rows));
}

static rs_store *private_copy(fixture *f, rs_sandbox *sandbox)
{
    return connect_with(f, (rs_store_options){.access = RS_ACCESS_PRIVATE,
                                              .sandbox = sandbox,
                                              .cache_bytes = 64 << 10});
}

static void expect_private(fixture *f)
{
    const char *before = sql(f, totals);
    begin(f);
    rs_store *copy = private_copy(f, NULL);
    assert_string_equal(sql_on(f, copy, totals), before);
    assert_ok(f, rs_store_begin(copy, &f->err));
    sql_on(f, copy, "UPDATE t SET v = zeroblob(3000) WHERE n % 7 = 0");
    sql_on(f, copy, "DELETE FROM t WHERE n % 5 = 0");
    assert_string_not_equal(sql_on(f, copy, totals), before);
    assert_string_equal(sql_on(f, copy, "PRAGMA integrity_check"), "ok");
    rs_store_rollback(copy);
    assert_string_equal(sql_on(f, copy, totals), before);
    rs_store_close(copy);
    commit(f);
    assert_string_equal(sql(f, totals), before);
}

static void a_copy_is_private_while_another_holds_the_write_lock(void **state)
{
    fixture *f = start(state);
    for (int rows = SMALL; rows <= LARGE; rows += LARGE - SMALL) {
        fill(f, rows, "DELETE");
        expect_private(f);
        fill(f, rows, "WAL");
        expect_private(f);
        sql(f, "PRAGMA wal_checkpoint(TRUNCATE)");
        expect_private(f);
    }
}

static void an_overlay_does_not_see_later_commits(void **state)
{
    fixture *f = start(state);
    fill(f, LARGE, "WAL");
    const char *before = sql(f, totals);
    sql(f, "PRAGMA wal_checkpoint(TRUNCATE)");
    rs_store *copy = private_copy(f, NULL);
    sql(f, "DELETE FROM t WHERE n % 2");
    sql(f, "PRAGMA wal_checkpoint(PASSIVE)");
    assert_string_equal(sql_on(f, copy, totals), before);
    rs_store_close(copy);
}

static void an_overlay_lets_go_of_its_original_in_time(void **state)
{
    fixture *f = start(state);
    fill(f, LARGE, "DELETE");
    rs_store *copy = private_copy(f, NULL);
    assert_ok(f, rs_store_begin(copy, &f->err));
    sql_on(f, copy, "DELETE FROM t WHERE n <= 1000");
    const char *before = sql_on(f, copy, totals);
    sql(f, "DELETE FROM t");
    assert_string_equal(sql_on(f, copy, totals), before);
    rs_store_close(copy);
}

static void preview_in(fixture *f, rs_sandbox *sandbox, const char *expected)
{
    rs_store *copy = private_copy(f, sandbox);
    assert_string_equal(sql_on(f, copy, totals), expected);
    assert_ok(f, rs_store_begin(copy, &f->err));
    sql_on(f, copy, "DELETE FROM t");
    rs_store_close(copy);
}

static void a_sandbox_keeps_its_copy_until_the_original_changes(void **state)
{
    fixture *f = start(state);
    rs_sandbox *sandbox = rs_sandbox_new();
    fill(f, SMALL, "DELETE");
    const char *before = sql(f, totals);
    /* A copy of a file that has only just changed is not kept. */
    struct stat file;
    assert_int_equal(stat(strchr(f->url, ':') + 1, &file), 0);
    while (time(NULL) < file.st_ctime + 2)
        rs_wait_nap(50000);
    preview_in(f, sandbox, before);

    sql(f, "BEGIN EXCLUSIVE"); /* Now no new copy could be made. */
    preview_in(f, sandbox, before);
    sql(f, "UPDATE t SET n = n + 1");
    commit(f);
    preview_in(f, sandbox, sql(f, totals));
    rs_sandbox_free(sandbox);
}

static void a_copy_needs_no_right_to_write(void **state)
{
    enum { NOBODY = 65534 };
    fixture *f = start(state);
    const uid_t user = geteuid();
    fill(f, SMALL, "WAL");
    const char *before = sql(f, totals);
    rs_store_close(f->store);
    f->store = NULL;
    chmod(strchr(f->url, ':') + 1, 0444);
    chmod(f->folder, 0555);
    /* Permissions do not bind root. */
    assert_int_equal(seteuid(user == 0 ? NOBODY : user), 0);
    const rs_store_options options = {.url = f->url, .access = RS_ACCESS_PRIVATE};
    const rs_status status = rs_store_open(&f->store, &options, &f->err);
    assert_int_equal(seteuid(user), 0);
    chmod(f->folder, 0700);
    assert_ok(f, status);
    assert_string_equal(sql(f, totals), before);
}

static void a_missing_file_is_made_only_for_a_writer_that_asks(void **state)
{
    fixture *f = *state;
    const char *path = strchr(f->url, ':') + 1;
    assert_int_equal(rs_store_open(&f->store, &(rs_store_options){.url = f->url}, &f->err),
                     RS_EJOB);
    f->store = connect_with(f, (rs_store_options){.access = RS_ACCESS_PRIVATE, .create = true});
    create(f, "t", "v");
    assert_int_not_equal(access(path, F_OK), 0);
}

static void another_kind_of_file_is_named_as_such(void **state)
{
    fixture *f = *state;
    FILE *file = fopen(strchr(f->url, ':') + 1, "w");
    fprintf(file, "%4096s\n", "id,name");
    fclose(file);
    for (rs_access access = RS_ACCESS_WRITE; access <= RS_ACCESS_PRIVATE; access++) {
        const rs_store_options options = {.url = f->url, .access = access};
        assert_int_equal(rs_store_open(&f->store, &options, &f->err), RS_EJOB);
        assert_non_null(strstr(f->err.message, "not a SQLite database"));
    }
}

static void *commit_many(void *store)
{
    rs_arena arena = {0};
    rs_answer answer;
    rs_error err;
    rs_status status = RS_OK;
    for (int i = 0; status == RS_OK && i < 20; i++) {
        status = rs_store_begin(store, &err);
        if (status == RS_OK)
            status = ((rs_store *)store)
                         ->driver->sql->ask(&answer, store, "UPDATE t SET n = n + 1", NULL, &arena,
                                            &err);
        if (status == RS_OK)
            status = rs_store_commit(store, &err);
    }
    rs_arena_free(&arena);
    return NULL;
}

static void eight_writers_all_get_through(void **state)
{
    fixture *f = start(state);
    pthread_t threads[8];
    rs_store *stores[RS_COUNT(threads)];
    fill(f, 1, "DELETE");
    for (size_t i = 0; i < RS_COUNT(threads); i++) {
        stores[i] = connect_with(f, (rs_store_options){0});
        sql_on(f, stores[i], "PRAGMA synchronous = OFF");
        pthread_create(&threads[i], NULL, commit_many, stores[i]);
    }
    for (size_t i = 0; i < RS_COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
        rs_store_close(stores[i]);
    }
    assert_string_equal(sql(f, "SELECT n FROM t"), "161");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_SQLITE(a_copy_is_private_while_another_holds_the_write_lock),
        ON_SQLITE(an_overlay_does_not_see_later_commits),
        ON_SQLITE(an_overlay_lets_go_of_its_original_in_time),
        ON_SQLITE(a_sandbox_keeps_its_copy_until_the_original_changes),
        ON_SQLITE(a_copy_needs_no_right_to_write),
        ON_SQLITE(a_missing_file_is_made_only_for_a_writer_that_asks),
        ON_SQLITE(another_kind_of_file_is_named_as_such),
        ON_SQLITE(eight_writers_all_get_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
