/* Calls, transactions and advisory locks, which must come out the same on every database. */
#include "stores.h"

#include "base/monitor.h"

#include <pthread.h>

static const char *serial(const fixture *f)
{
    if (f->on_mariadb)
        return "id int AUTO_INCREMENT PRIMARY KEY";
    return pick(f, "id INTEGER PRIMARY KEY", "id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY");
}

static void absent_values_leave_their_columns_alone(void **state)
{
    fixture *f = start(state);
    const rs_table *t =
        create(f, "t",
               rs_arena_format(&f->arena, "%s, a varchar(9) DEFAULT 'x', b varchar(9) DEFAULT 'y'",
                               serial(f)));
    rs_statement *insert =
        prepare(f, (rs_query){RS_INSERT, t, .writes = COLUMNS(0, 1, 2), .returns = t->identity});
    rs_statement *update =
        prepare(f, (rs_query){RS_UPDATE, t, .writes = COLUMNS(0, 1), .keys = t->identity});
    begin(f);
    assert_int_equal(call(f, insert, VALUES(NOTHING, ABSENT, ABSENT)).rows->integer, 1);
    assert_int_equal(call(f, insert, VALUES(INTEGER(7), NOTHING, TEXT(""))).rows->integer, 7);
    assert_int_equal(call(f, update, VALUES(ABSENT, ABSENT, INTEGER(7))).row_count, 1);
    assert_int_equal(call(f, update, VALUES(INTEGER(1), TEXT("z"), INTEGER(1))).row_count, 1);
    assert_string_equal(sql(f, "SELECT * FROM t ORDER BY id"), "1|z|y 7|NULL|");

    call(f, prepare(f, (rs_query){RS_UPDATE, t, .resets = COLUMNS(1, 2)}), NULL);
    assert_string_equal(sql(f, "SELECT * FROM t ORDER BY id"), "1|x|y 7|x|y");
}

static void every_pattern_of_absent_values_is_served(void **state)
{
    enum { WIDTH = 9, PATTERNS = 1 << WIDTH };
    fixture *f = start(state);
    const rs_table *t =
        create(f, "t", "a int, b int, c int, d int, e int, f int, g int, h int, i int");
    rs_statement *insert = inserter(f, t, COLUMNS(0, 1, 2, 3, 4, 5, 6, 7, 8));
    rs_call *calls = rs_arena_array(&f->arena, PATTERNS, sizeof *calls);
    for (size_t pattern = 0; pattern < PATTERNS; pattern++) {
        rs_value *row = rs_arena_array(&f->arena, WIDTH, sizeof *row);
        for (size_t i = 0; i < WIDTH; i++)
            row[i] = pattern >> i & 1 ? INTEGER((int64_t)i) : ABSENT;
        calls[pattern] = (rs_call){.statement = insert, .parameters = row};
    }
    begin(f);
    assert_ok(f, rs_store_call(f->store, calls, PATTERNS, &f->arena, &f->err));
    assert_string_equal(sql(f, "SELECT count(*), count(a), sum(b), sum(i) FROM t"),
                        "512|256|256|2048");
}

static void only_the_guilty_calls_of_a_batch_are_refused(void **state)
{
    enum { COUNT = 300, KEYS = 100000 };
    static const uint64_t percents_bad[] = {0, 1, 30, 100};
    fixture *f = start(state);
    const rs_table *t = create(f, "t", "k int PRIMARY KEY, v int NOT NULL CHECK (v > 0)");
    rs_statement *insert = inserter(f, t, COLUMNS(0, 1));
    uint64_t seed = 1;
    for (size_t round = 0; round < RS_COUNT(percents_bad); round++) {
        static const char *const causes[] = {"none", "must be unique", "must not be empty",
                                             "fails a check constraint"};
        rs_call calls[COUNT];
        rs_value rows[COUNT][2];
        size_t faults[COUNT], good = 1;
        for (size_t i = 0; i < COUNT; i++) {
            faults[i] =
                random_below(&seed, 100) < percents_bad[round] ? 1 + random_below(&seed, 3) : 0;
            good += !faults[i];
            rows[i][0] = INTEGER(faults[i] == 1 ? KEYS : (int64_t)i);
            rows[i][1] = faults[i] == 2 ? NOTHING : INTEGER(faults[i] != 3);
            calls[i] = (rs_call){.statement = insert, .parameters = rows[i]};
        }
        begin(f);
        call(f, insert, VALUES(INTEGER(KEYS), INTEGER(1)));
        assert_ok(f, rs_store_call(f->store, calls, COUNT, &f->arena, &f->err));
        for (size_t i = 0; i < COUNT; i++) {
            assert_string_equal(cause_of(calls[i]), causes[faults[i]]);
            assert_int_equal(calls[i].row_count, !faults[i]);
            if (faults[i] == 1 || faults[i] == 2)
                assert_string_equal(calls[i].refusal->column, faults[i] == 1 ? "k" : "v");
        }
        assert_int_equal(strtoul(sql(f, "SELECT count(*) FROM t"), NULL, 10), good);
        rs_store_rollback(f->store);
    }
}

static void a_row_cannot_refer_to_a_later_one(void **state)
{
    enum { COUNT = 100 };
    fixture *f = start(state);
    rs_statement *insert = inserter(
        f, create(f, "t", "k int PRIMARY KEY, boss int, FOREIGN KEY (boss) REFERENCES t (k)"),
        COLUMNS(0, 1));
    rs_call calls[COUNT];
    rs_value rows[COUNT][2];
    for (int i = 0; i < COUNT; i++) {
        rows[i][0] = INTEGER(i);
        rows[i][1] = i == 5 ? INTEGER(6) : NOTHING;
        calls[i] = (rs_call){.statement = insert, .parameters = rows[i]};
    }
    begin(f);
    assert_ok(f, rs_store_call(f->store, calls, COUNT, &f->arena, &f->err));
    assert_string_equal(cause_of(calls[5]), "breaks a foreign key");
    assert_string_equal(sql(f, "SELECT count(*) FROM t"), "99");
}

static void deferred_keys_are_checked_after_each_call_or_savepoint(void **state)
{
    fixture *f = start(state);
    rs_statement *parent = inserter(f, create(f, "p", "k int PRIMARY KEY"), COLUMNS(0));
    rs_statement *child =
        inserter(f, create(f, "c", "k int REFERENCES p DEFERRABLE INITIALLY DEFERRED"), COLUMNS(0));
    const rs_reject_reason *refusal = NULL;
    begin(f);
    assert_string_equal(cause_of(call(f, child, VALUES(INTEGER(1)))), "breaks a foreign key");
    for (int k = 2; k <= 4; k++) {
        assert_ok(f, rs_store_savepoint(f->store, &f->err));
        assert_null(call(f, child, VALUES(INTEGER(k))).refusal);
        call(f, parent, VALUES(INTEGER(k == 3 ? 30 : k)));
        assert_ok(f, rs_store_end_savepoint(&refusal, f->store, k != 4, &f->arena, &f->err));
        assert_int_equal(refusal != NULL, k == 3);
    }
    assert_non_null(call(f, child, VALUES(INTEGER(5))).refusal);
    commit(f);
    assert_string_equal(sql(f, "SELECT * FROM p, c"), "2|2");
}

static void a_trigger_may_refuse_or_ignore_a_row(void **state)
{
    fixture *f = start(state);
    sql(f, "CREATE TABLE t (v text)");
    sql(f, "CREATE TABLE log (v text)");
    sql(f, pick(f,
                "CREATE TRIGGER guard BEFORE INSERT ON t BEGIN INSERT INTO log VALUES (new.v);"
                " SELECT raise(FAIL, 'no thanks') WHERE new.v = 'bad';"
                " SELECT raise(IGNORE) WHERE new.v = 'dull'; END",
                "CREATE FUNCTION guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
                " IF new.v = 'dull' THEN RETURN NULL; END IF; INSERT INTO log VALUES (new.v);"
                " IF new.v = 'bad' THEN RAISE 'no thanks' USING errcode = 'ZZ001'; END IF;"
                " RETURN new; END $$;"
                " CREATE TRIGGER guard BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION guard()"));
    assert_true(describe(f, "t")->has_triggers);
    rs_statement *insert = inserter(f, describe(f, "t"), COLUMNS(0));
    begin(f);
    const rs_call bad = call(f, insert, VALUES(TEXT("bad")));
    assert_string_equal(cause_of(bad), "refused by a trigger");
    assert_string_equal(bad.refusal->detail, "no thanks");
    assert_int_equal(call(f, insert, VALUES(TEXT("dull"))).row_count, 0);
    assert_int_equal(call(f, insert, VALUES(TEXT("good"))).row_count, 1);
    assert_string_equal(sql(f, "SELECT * FROM t, log"), "good|good");
}

static void a_duplicate_can_be_skipped(void **state)
{
    fixture *f = start(state);
    const rs_table *t = create(f, "t", "k varchar(9) PRIMARY KEY");
    rs_statement *insert =
        prepare(f, (rs_query){RS_INSERT, t, .writes = COLUMNS(0), .skip_if_duplicate = true});
    begin(f);
    assert_int_equal(call(f, insert, VALUES(TEXT("a"))).row_count, 1);
    const rs_call again = call(f, insert, VALUES(TEXT("a")));
    assert_int_equal(again.row_count, 0);
    assert_null(again.refusal);
}

static void nothing_is_written_outside_a_transaction(void **state)
{
    fixture *f = start(state);
    rs_statement *insert = inserter(f, create(f, "t", "v text"), COLUMNS(0));
    assert_int_equal(rs_statement_run(NULL, insert, VALUES(TEXT("a")), &f->arena, &f->err),
                     RS_ELOST);
    assert_int_equal(rs_store_savepoint(f->store, &f->err), RS_ELOST);
    assert_string_equal(sql(f, "SELECT count(*) FROM t"), "0");
}

static void a_rolling_back_constraint_loses_the_batch(void **state)
{
    fixture *f = start(state);
    const rs_table *t = create(f, "t", "k UNIQUE ON CONFLICT ROLLBACK");
    assert_true(t->may_lose_batch);
    rs_statement *insert = inserter(f, t, COLUMNS(0));
    rs_call calls[] = {{.statement = insert, .parameters = VALUES(TEXT("a"))},
                       {.statement = insert, .parameters = VALUES(TEXT("a"))},
                       {.statement = insert, .parameters = VALUES(TEXT("b"))}};
    begin(f);
    assert_int_equal(rs_store_call(f->store, calls, 3, &f->arena, &f->err), RS_ELOST);
    assert_non_null(calls[1].refusal);
    assert_string_equal(sql(f, "SELECT count(*) FROM t"), "0");
}

static void a_full_disk_is_a_failure_and_no_refusal(void **state)
{
    fixture *f = start(state);
    rs_statement *insert = inserter(f, create(f, "t", "v"), COLUMNS(0));
    const rs_value large = rs_value_blob(rs_arena_array(&f->arena, RS_MIB, 1), RS_MIB);
    sql(f, "PRAGMA max_page_count = 5");
    begin(f);
    assert_int_equal(rs_statement_run(NULL, insert, &large, &f->arena, &f->err), RS_EIO);
    assert_non_null(strstr(f->err.message, "full"));
}

static void an_advisory_lock_has_one_holder_until_it_closes(void **state)
{
    fixture *f = start(state);
    rs_store *other = connect_with(f, (rs_store_options){0});
    bool answer = false;
    assert_string_equal(rs_store_about(other)->identity, rs_store_about(f->store)->identity);
    assert_ok(f, rs_store_advisory_lock(&answer, other, "job", 0, &f->err));
    assert_true(answer);
    assert_ok(f, rs_store_is_locked(&answer, f->store, "job", &f->err));
    assert_true(answer);
    assert_ok(f, rs_store_advisory_lock(&answer, f->store, "job", 50, &f->err));
    assert_false(answer);
    assert_ok(f, rs_store_advisory_lock(&answer, f->store, "another job", 0, &f->err));
    assert_true(answer);
    rs_store_close(other);
    assert_ok(f, rs_store_is_locked(&answer, f->store, "job", &f->err));
    assert_false(answer);
}

static void cancel(void *monitor)
{
    assert_string_equal(rs_monitor_read(monitor).activity, "waiting for a database lock");
    rs_monitor_cancel(monitor);
}

static void a_wait_for_a_lock_is_shown_and_can_be_cancelled(void **state)
{
    fixture *f = start(state);
    const rs_query query = {RS_INSERT, create(f, "t", "k int PRIMARY KEY"), .writes = COLUMNS(0)};
    rs_monitor *monitor = rs_monitor_new();
    rs_store *other = connect_with(
        f, (rs_store_options){.monitor = monitor, .on_wait = cancel, .context = monitor});
    rs_statement *insert = NULL;
    assert_ok(f, rs_store_prepare(&insert, other, &query, &f->err));
    begin(f);
    sql(f, "INSERT INTO t VALUES (1)");
    rs_status status = rs_store_begin(other, &f->err);
    if (status == RS_OK)
        status = rs_statement_run(NULL, insert, VALUES(INTEGER(1)), &f->arena, &f->err);
    assert_int_equal(status, RS_ECANCELLED);
    assert_null(rs_monitor_read(monitor).activity);
    rs_store_close(other);
    rs_monitor_free(monitor);
}

static bool is_changed_by_others(fixture *f)
{
    bool changed_by_others = false;
    assert_ok(f, rs_store_changed_by_others(&changed_by_others, f->store, &f->err));
    return changed_by_others;
}

static void another_writers_commit_is_noticed(void **state)
{
    fixture *f = start(state);
    rs_store *other = connect_with(f, (rs_store_options){0});
    create(f, "t", "v int");
    assert_false(is_changed_by_others(f));
    sql_on(f, other,
           f->on_mariadb
               ? "INSERT INTO t VALUES (sleep(0.05))"
               : pick(f, "INSERT INTO t VALUES (1)", "INSERT INTO t SELECT 1 FROM pg_sleep(0.05)"));
    assert_true(is_changed_by_others(f));
    rs_store_close(other);
}

static void another_clients_write_to_a_partition_is_noticed(void **state)
{
    fixture *f = start(state);
    rs_store *other = connect_with(f, (rs_store_options){0});
    sql(f, "CREATE TABLE t (v int) PARTITION BY LIST (v); CREATE TABLE p PARTITION OF t DEFAULT");
    describe(f, "t");
    assert_ok(f, rs_store_begin(other, &f->err));
    sql_on(f, other, "SET LOCAL application_name = stranger; DELETE FROM p");
    assert_false(is_changed_by_others(f));
    assert_true(is_changed_by_others(f));
    rs_store_close(other);
}

static void numbers_go_on_from_the_highest_used(void **state)
{
    fixture *f = start(state);
    const rs_table *t = create(f, "t", rs_arena_format(&f->arena, "%s, code text", serial(f)));
    rs_statement *insert = inserter(f, t, COLUMNS(0, 1));
    uint64_t highest = 0;
    begin(f);
    assert_ok(f, rs_store_number_past(f->store, t, 0, 50, &f->err));
    call(f, insert, VALUES(INTEGER(50), TEXT("INC0012")));
    assert_ok(f, rs_store_number_past(f->store, t, 0, 3, &f->err));
    call(f, insert, VALUES(INTEGER(3), TEXT("INC99x")));
    call(f, insert, VALUES(ABSENT, TEXT("inc77")));
    assert_ok(f, rs_store_highest(&highest, f->store, t, 0, "", &f->err));
    assert_int_equal(highest, 51);
    assert_ok(f, rs_store_highest(&highest, f->store, t, 1, "INC", &f->err));
    assert_int_equal(highest, 12);
}

static void a_prepared_transaction_is_listed_until_it_is_finished(void **state)
{
    fixture *f = start(state);
    const rs_prepared_transaction *prepared = NULL;
    size_t count = 0;
    create(f, "t", "v int");
    rs_store_name_transaction(f->store, "it's 1");
    begin(f);
    sql(f, "INSERT INTO t VALUES (1)");
    assert_ok(f, rs_store_prepare_transaction(f->store, "it's 1", &f->err));
    assert_ok(f, rs_store_list_prepared(&prepared, &count, f->store, "it's", &f->arena, &f->err));
    assert_int_equal(count, 1);
    assert_string_equal(sql(f, "SELECT count(*) FROM t"), "0");
    assert_ok(f, rs_store_finish_prepared(f->store, prepared->name, true, &f->err));
    assert_ok(f, rs_store_finish_prepared(f->store, prepared->name, false, &f->err));
    assert_string_equal(sql(f, "SELECT count(*) FROM t"), "1");
}

static void a_failed_transaction_does_not_pass_for_committed(void **state)
{
    fixture *f = start(state);
    rs_answer answer;
    begin(f);
    f->store->driver->sql->ask(&answer, f->store, "SELECT nonsense", NULL, &f->arena, &f->err);
    assert_int_equal(rs_store_commit(f->store, &f->err), RS_ELOST);
}

typedef struct {
    rs_store *store;
    rs_statement *insert;
    int64_t second_key;
    rs_status status;
} rival;

static void *insert_second(void *context)
{
    rival *r = context;
    rs_arena arena = {0};
    rs_error err;
    r->status = rs_statement_run(NULL, r->insert, VALUES(INTEGER(r->second_key)), &arena, &err);
    rs_arena_free(&arena);
    return NULL;
}

static void a_deadlock_loses_one_batch(void **state)
{
    fixture *f = start(state);
    const rs_query query = {RS_INSERT, create(f, "t", "k int PRIMARY KEY"), .writes = COLUMNS(0)};
    rival rivals[2] = {{f->store, .second_key = 1},
                       {connect_with(f, (rs_store_options){0}), .second_key = 0}};
    for (int i = 0; i < 2; i++) {
        assert_ok(f, rs_store_prepare(&rivals[i].insert, rivals[i].store, &query, &f->err));
        if (f->on_postgres)
            sql_on(f, rivals[i].store, "SET deadlock_timeout = '50ms'");
        assert_ok(f, rs_store_begin(rivals[i].store, &f->err));
        assert_ok(f,
                  rs_statement_run(NULL, rivals[i].insert, VALUES(INTEGER(i)), &f->arena, &f->err));
    }
    pthread_t thread;
    pthread_create(&thread, NULL, insert_second, &rivals[1]);
    insert_second(&rivals[0]);
    pthread_join(thread, NULL);
    assert_int_equal(rivals[0].status + rivals[1].status, RS_OK + RS_ELOST);
    rs_store_close(rivals[1].store);
}

static void a_lost_connection_is_a_failure_whatever_was_under_way(void **state)
{
    enum { COUNT = 100 };
    fixture *f = start(state);
    const rs_query query = {RS_INSERT, create(f, "t", "v int"), .writes = COLUMNS(0)};
    const rs_value one = INTEGER(1);
    for (size_t count = 1; count <= COUNT; count *= COUNT) {
        rs_store *doomed = connect_with(f, (rs_store_options){0});
        rs_call calls[COUNT] = {{.parameters = &one}};
        assert_ok(f, rs_store_prepare(&calls->statement, doomed, &query, &f->err));
        for (size_t i = 1; i < count; i++)
            calls[i] = calls[0];
        assert_ok(f, rs_store_begin(doomed, &f->err));
        if (f->on_mariadb)
            sql(f,
                rs_arena_format(&f->arena, "KILL %s", sql_on(f, doomed, "SELECT connection_id()")));
        else
            sql(f, rs_arena_format(&f->arena, "SELECT pg_terminate_backend(%s, 10000)",
                                   sql_on(f, doomed, "SELECT pg_backend_pid()")));
        assert_int_equal(rs_store_call(doomed, calls, count, &f->arena, &f->err), RS_EIO);
        assert_non_null(strstr(f->err.message, "the connection was lost"));
        assert_int_equal(rs_store_commit(doomed, &f->err), RS_EIO);
        rs_store_close(doomed);
    }
}

static void no_message_shows_a_password(void **state)
{
    static const char *const urls[] = {
        "postgresql://u:hunter2@/db?host=%s",
        "postgresql://u@/db?password=hunter2&host=%s",
        "postgresql://u:hunter2%zz@/db?host=%s",
        "postgresql://u:hunter2@/db?host=%s&nonsense=1",
        "postgresql://u:hunter2/x@nowhere/db?host=%s",
        "mysql://u:hunter2@/db?host=%s",
    };
    fixture *f = start(state);
    for (size_t i = 0; i < RS_COUNT(urls); i++) {
        const char *savepoint = strstr(urls[i], "%s");
        const rs_store_options options = {
            .url = rs_arena_format(&f->arena, "%.*s%s%s", (int)(savepoint - urls[i]), urls[i],
                                   f->folder, savepoint + 2)};
        rs_store *store = NULL;
        assert_int_not_equal(rs_store_open(&store, &options, &f->err), RS_OK);
        assert_null(memmem(&f->err, sizeof f->err, "hunter2", 7));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ALL(absent_values_leave_their_columns_alone),
        ON_ALL(every_pattern_of_absent_values_is_served),
        ON_ALL(only_the_guilty_calls_of_a_batch_are_refused),
        ON_ALL(a_row_cannot_refer_to_a_later_one),
        ON_EACH(deferred_keys_are_checked_after_each_call_or_savepoint),
        ON_EACH(a_trigger_may_refuse_or_ignore_a_row),
        ON_ALL(a_duplicate_can_be_skipped),
        ON_ALL(nothing_is_written_outside_a_transaction),
        ON_ALL(an_advisory_lock_has_one_holder_until_it_closes),
        ON_ALL(a_wait_for_a_lock_is_shown_and_can_be_cancelled),
        ON_ALL(another_writers_commit_is_noticed),
        ON_POSTGRES(another_clients_write_to_a_partition_is_noticed),
        ON_ALL(numbers_go_on_from_the_highest_used),
        ON_SQLITE(a_rolling_back_constraint_loses_the_batch),
        ON_SQLITE(a_full_disk_is_a_failure_and_no_refusal),
        ON_SQLITE(no_message_shows_a_password),
        ON_POSTGRES(a_prepared_transaction_is_listed_until_it_is_finished),
        ON_MARIADB(a_prepared_transaction_is_listed_until_it_is_finished),
        ON_POSTGRES(a_failed_transaction_does_not_pass_for_committed),
        ON_MARIADB(a_failed_transaction_does_not_pass_for_committed),
        ON_POSTGRES(a_deadlock_loses_one_batch),
        ON_MARIADB(a_deadlock_loses_one_batch),
        ON_POSTGRES(a_lost_connection_is_a_failure_whatever_was_under_way),
        ON_MARIADB(a_lost_connection_is_a_failure_whatever_was_under_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
