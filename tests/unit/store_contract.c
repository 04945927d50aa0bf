/* What every driver must do. To test another, add a row to `drivers`. */
#include "stores.h"

/* Each gives a store with this table, which holds the row (1, "a", 10). */
enum { ID, NAME, QUANTITY };

static void create_item(fixture *f)
{
    const char *key = f->on_mariadb ? "int AUTO_INCREMENT PRIMARY KEY"
                                    : pick(f, "INTEGER PRIMARY KEY", "serial PRIMARY KEY");
    create(f, "item", rs_arena_format(&f->arena, "id %s, name text, quantity int DEFAULT 7", key));
    sql(f, "INSERT INTO item (name, quantity) VALUES ('a', 10)");
}

static void reopen(fixture *f, rs_access access)
{
    rs_store_close(f->store);
    f->store = connect_with(f, (rs_store_options){.access = access});
}

static void open_rows_only(fixture *f)
{
    create_item(f);
    f->url = rs_arena_format(&f->arena, "sqlite+rows:%s", strchr(f->url, ':') + 1);
    reopen(f, RS_ACCESS_WRITE);
}

static void open_simulated(fixture *f)
{
    create_item(f);
    reopen(f, RS_ACCESS_READ);
    assert_ok(f, rs_store_simulate(&f->store, f->store, &f->err));
}

static FILE *stand_in;

/* The stand-in starts with the form, prints its URL, and ends when its pipe is closed. */
static int set_up_ar_system(void **state)
{
    fixture *f = *state = rs_alloc(1, sizeof *f);
    char url[256];
    // NOLINTNEXTLINE(cert-env33-c)
    stand_in = getenv("ROWSMITH_TEST_AR") ? popen("\"$ROWSMITH_TEST_AR\"", "re") : NULL;
    if (stand_in && fgets(url, sizeof url, stand_in))
        f->url = rs_arena_copy(&f->arena, url, strcspn(url, "\n"));
    return stand_in && !f->url;
}

static int tear_down_ar_system(void **state)
{
    fixture *f = *state;
    rs_store_close(f->store);
    rs_arena_free(&f->arena);
    free(f);
    return stand_in ? pclose(stand_in) : 0;
}

static const struct driver {
    const char *name;
    CMFixtureFunction set_up;
    void (*open)(fixture *f); /* NULL if the table is there already. */
    CMFixtureFunction tear_down;
} drivers[] = {
    {"sqlite", set_up_sqlite, create_item, tear_down},
    {"postgres", set_up_postgres, create_item, tear_down},
    {"mariadb", set_up_mariadb, create_item, tear_down},
    {"sqlite, rows only", set_up_sqlite, open_rows_only, tear_down},
    {"ar system", set_up_ar_system, NULL, tear_down_ar_system},
    {"simulated sqlite", set_up_sqlite, open_simulated, tear_down},
    {"simulated postgres", set_up_postgres, open_simulated, tear_down},
    {"simulated mariadb", set_up_mariadb, open_simulated, tear_down},
};

static const struct driver *driver;

static fixture *start_driver(void **state, const rs_table **item)
{
    fixture *f = start(state);
    if (driver->open)
        driver->open(f);
    *item = describe(f, "item");
    begin(f);
    return f;
}

static rs_status show_row(void *context, const rs_value *row, rs_error *err)
{
    (void)err;
    rs_buffer_format(context, "%.*s%lld ", (int)row[0].length, row[0].bytes,
                     (long long)row[1].integer);
    return RS_OK;
}

static void assert_items(fixture *f, const rs_table *item, const char *expected)
{
    const rs_query query = {.verb = RS_SELECT,
                            .table = item,
                            .returns = COLUMNS(NAME, QUANTITY),
                            .order = COLUMNS(NAME)};
    rs_buffer text = {0};
    assert_ok(f, rs_store_scan(f->store, &query, NULL, show_row, &text, &f->err));
    assert_string_equal(rs_buffer_string(&text), expected);
    rs_buffer_free(&text);
}

static rs_statement *by_name(fixture *f, const rs_table *item, rs_verb verb, rs_columns writes)
{
    return prepare(f, (rs_query){.verb = verb,
                                 .table = item,
                                 .writes = writes,
                                 .keys = COLUMNS(NAME),
                                 .returns = COLUMNS(ID)});
}

static void tables_are_listed_and_described(void **state)
{
    const rs_table *item = NULL, *absent = NULL;
    fixture *f = start_driver(state, &item);
    const char *const *names = NULL;
    size_t count = 0;
    assert_ok(f, rs_store_list(&names, &count, f->store, &f->err));
    assert_int_equal(count, 1);
    assert_string_equal(names[0], "item");
    assert_int_equal(rs_table_find(item, "name"), NAME);
    assert_int_equal(item->identity.count, 1);
    assert_ok(f, rs_store_describe(&absent, f->store, "absent", &f->err));
    assert_null(absent);
}

/* A form's IDs are digits in text. */
static int64_t number_of(fixture *f, const rs_value *id)
{
    const bool is_text = describe(f, "item")->columns[ID].type == RS_TYPE_TEXT;
    return is_text ? strtoll(rs_value_copy(&f->arena, id).bytes, NULL, 10) : id->integer;
}

static void each_call_sees_those_before_it(void **state)
{
    const rs_table *item = NULL;
    fixture *f = start_driver(state, &item);
    rs_statement *find = by_name(f, item, RS_SELECT, (rs_columns){0});
    rs_call calls[] = {
        {inserter(f, item, COLUMNS(NAME, QUANTITY)), .parameters = VALUES(TEXT("b'\""), ABSENT)},
        {find, .parameters = VALUES(TEXT("b'\""))},
        {by_name(f, item, RS_UPDATE, COLUMNS(NAME, QUANTITY)),
         .parameters = VALUES(TEXT("c"), ABSENT, TEXT("a"))},
        {find, .parameters = VALUES(TEXT("c"))},
        {find, .parameters = VALUES(TEXT("a"))},
    };
    assert_ok(f, rs_store_call(f->store, calls, RS_COUNT(calls), &f->arena, &f->err));
    for (size_t i = 0; i < RS_COUNT(calls); i++)
        assert_int_equal(calls[i].row_count, i < 4);
    assert_int_equal(number_of(f, calls[1].rows), 2);
    assert_int_equal(number_of(f, calls[3].rows), 1);
    assert_items(f, item, "b'\"7 c10 ");
}

static void null_is_a_key_and_a_deleted_row_is_gone(void **state)
{
    const rs_table *item = NULL;
    fixture *f = start_driver(state, &item);
    rs_statement *drop = by_name(f, item, RS_DELETE, (rs_columns){0});
    call(f, inserter(f, item, COLUMNS(NAME)), VALUES(NOTHING));
    assert_int_equal(call(f, drop, VALUES(NOTHING)).row_count, 1);
    assert_int_equal(call(f, drop, VALUES(TEXT("a"))).row_count, 1);
    assert_int_equal(call(f, drop, VALUES(TEXT("a"))).row_count, 0);
    assert_items(f, item, "");
}

static void a_rollback_undoes_what_the_capabilities_say(void **state)
{
    const rs_table *item = NULL;
    fixture *f = start_driver(state, &item);
    const bool rolls_back = rs_store_capabilities(f->store, item) & RS_CAN_ROLL_BACK;
    rs_statement *add = inserter(f, item, COLUMNS(NAME));
    rs_statement *find = by_name(f, item, RS_SELECT, (rs_columns){0});
    call(f, add, VALUES(TEXT("A")));
    if (rolls_back) {
        assert_ok(f, rs_store_savepoint(f->store, &f->err));
        call(f, add, VALUES(TEXT("b")));
        assert_int_equal(call(f, find, VALUES(TEXT("b"))).row_count, 1);
        assert_ok(f, rs_store_end_savepoint(NULL, f->store, false, &f->arena, &f->err));
        assert_int_equal(call(f, find, VALUES(TEXT("b"))).row_count, 0);
    }
    assert_int_equal(call(f, find, VALUES(TEXT("A"))).row_count, 1);
    rs_store_rollback(f->store);
    assert_int_equal(call(f, find, VALUES(TEXT("A"))).row_count, !rolls_back);
}

int main(void)
{
    int failed = 0;
    for (driver = drivers; driver < drivers + RS_COUNT(drivers); driver++) {
#define TEST(test) cmocka_unit_test_setup_teardown(test, driver->set_up, driver->tear_down)
        const struct CMUnitTest tests[] = {
            TEST(tables_are_listed_and_described),
            TEST(each_call_sees_those_before_it),
            TEST(null_is_a_key_and_a_deleted_row_is_gone),
            TEST(a_rollback_undoes_what_the_capabilities_say),
        };
        failed += cmocka_run_group_tests_name(driver->name, tests, NULL, NULL);
    }
    return failed;
}
