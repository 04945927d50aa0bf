/* Describing tables, creating them, and reading them whole. */
#include "stores.h"

static const char *names_of(fixture *f, const rs_table *table, rs_columns columns)
{
    const char *text = "";
    for (size_t i = 0; i < columns.count; i++)
        text = rs_arena_format(&f->arena, "%s%s%s", text, i ? " " : "",
                               table->columns[columns.at[i]].name);
    return text;
}

static void a_table_is_found_in_any_case_or_its_neighbour_named(void **state)
{
    fixture *f = start(state);
    const char *const *names = NULL;
    const rs_table *table = NULL;
    size_t count = 0;
    sql(f, "CREATE TABLE \"Odd \"\"one\"\"\" (\"select\" text)");
    const rs_table *person = create(f, "person", "name text");
    create(f, "rowsmith_own", "v text");
    sql(f, "CREATE VIEW seen AS SELECT * FROM person");
    assert_ptr_equal(describe(f, "PERSON"), person);
    assert_true(describe(f, "seen")->is_view);
    assert_int_equal(rs_table_find(describe(f, "Odd \"one\""), "SELECT"), 0);
    assert_ok(f, rs_store_list(&names, &count, f->store, &f->err));
    assert_int_equal(count, 3);
    assert_int_equal(rs_store_need(&table, f->store, "persn", "job.xml:3", &f->err), RS_EJOB);
    assert_string_equal(f->err.hint, "did you mean \"person\"?");
}

static void every_table_has_an_identity_that_finds_its_row(void **state)
{
    static const char *const cases[][3] = {
        {"k integer PRIMARY KEY, v text", "k", "k"},
        {"k int, v text, PRIMARY KEY (v, k)", "rowid", "v k"},
        {"k int NOT NULL UNIQUE, v text", "rowid", "k"},
        {"k int UNIQUE, rowid text", "_rowid_", "tableoid ctid"},
    };
    fixture *f = start(state);
    begin(f);
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        const rs_table *t = create(f, rs_arena_format(&f->arena, "t%zu", i), cases[i][0]);
        assert_string_equal(names_of(f, t, t->identity), cases[i][1 + f->on_postgres]);
        rs_statement *insert =
            prepare(f, (rs_query){RS_INSERT, t, .writes = COLUMNS(0, 1), .returns = t->identity});
        call(f, insert, VALUES(INTEGER(1), TEXT("a")));
        const rs_value *identity = call(f, insert, VALUES(INTEGER(2), TEXT("b"))).rows;
        rs_statement *take =
            prepare(f, (rs_query){RS_DELETE, t, .keys = t->identity, .returns = COLUMNS(0)});
        const rs_call taken = call(f, take, identity);
        assert_int_equal(taken.row_count, 1);
        assert_int_equal(taken.rows->integer, 2);
    }
}

static void foreign_keys_are_known_from_both_ends(void **state)
{
    fixture *f = start(state);
    sql(f, "CREATE TABLE p (a int, b int, u int UNIQUE, PRIMARY KEY (a, b))");
    sql(f, "CREATE TABLE c (u int REFERENCES P (U) DEFERRABLE INITIALLY DEFERRED, x int, y int,"
           " FOREIGN KEY (x, y) REFERENCES p ON DELETE CASCADE)");
    for (const char *name = "pc"; *name; name++) {
        const rs_table *table = describe(f, (char[]){*name, '\0'});
        const rs_foreign_key *keys = table->foreign_keys;
        assert_int_equal(table->foreign_key_count, 2);
        assert_string_equal(keys[0].parent, "p");
        assert_string_equal(keys[0].parent_columns[0], "u");
        assert_true(keys[0].deferred && !keys[0].cascades_delete);
        assert_int_equal(keys[1].count, 2);
        assert_string_equal(keys[1].child_columns[1], "y");
        assert_string_equal(keys[1].parent_columns[1], "b");
        assert_true(!keys[1].deferred && keys[1].cascades_delete);
    }
}

static void only_an_index_that_compares_as_its_column_is_exact(void **state)
{
    fixture *f = start(state);
    sql(f, "CREATE TABLE t (v text)");
    sql(f, "CREATE UNIQUE INDEX a ON t (v)");
    sql(f, "CREATE INDEX b ON t (v) WHERE v > 'x'");
    sql(f, "CREATE INDEX c ON t (lower(v))");
    sql(f,
        pick(f, "CREATE INDEX d ON t (v COLLATE NOCASE)", "CREATE INDEX d ON t (v COLLATE \"C\")"));
    const rs_table *t = describe(f, "t");
    assert_int_equal(t->index_count, 4);
    for (size_t i = 0; i < t->index_count; i++) {
        assert_int_equal(t->indexes[i].exact, i == 0);
        assert_int_equal(t->indexes[i].unique, i == 0);
    }
    assert_int_equal(t->indexes[2].columns.at[0], RS_NO_COLUMN);
}

static void what_is_defined_comes_back_with_its_types(void **state)
{
    static const rs_new_column columns[] = {
        {"id", RS_TYPE_INTEGER, .automatic = true}, {"a \"b\"", RS_TYPE_TEXT, .not_null = true},
        {.name = "c", .type = RS_TYPE_REAL},        {.name = "d", .type = RS_TYPE_DECIMAL},
        {.name = "e", .type = RS_TYPE_DATE},        {.name = "f", .type = RS_TYPE_DATETIME},
        {.name = "g", .type = RS_TYPE_BOOLEAN},     {.name = "h", .type = RS_TYPE_ATTACH},
    };
    static const char *const key[] = {"a \"b\""};
    const size_t count = RS_COUNT(columns);
    const rs_definition definitions[] = {
        {RS_DEFINE_TABLE, "t", columns, .column_count = count - 1},
        {RS_DEFINE_COLUMN, "T", columns + count - 1, .column_count = 1},
        {RS_DEFINE_INDEX, "t", .key = key, .key_count = 1, .index = "t_key", .unique = true},
    };
    fixture *f = start(state);
    begin(f);
    for (size_t i = 0; i < 2 * RS_COUNT(definitions); i++)
        assert_ok(f, rs_store_define(f->store, &definitions[i / 2], &f->err));
    const rs_table *t = describe(f, "t");
    assert_int_equal(t->column_count, count);
    assert_int_equal(t->index_count, 2);
    assert_true(t->columns[0].automatic && !t->reuses_keys && t->columns[1].not_null);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(t->columns[i].type, columns[i].type);

    rs_store_rollback(f->store);
    assert_ok(f, rs_store_describe(&t, f->store, "t", &f->err));
    assert_null(t);
}

static void clauses_count_only_outside_strings_and_comments(void **state)
{
    fixture *f = start(state);
    assert_true(create(f, "a", "k UNIQUE on/**/Conflict\n REPLACE")->replaces);
    assert_false(
        create(f, "b", "k DEFAULT ' on conflict replace ' -- on conflict replace\n")->replaces);
    assert_true(create(f, "c", "k INTEGER PRIMARY KEY, [ autoincrement ]")->reuses_keys);
}

static void a_default_that_looks_like_a_name_is_text(void **state)
{
    fixture *f = start(state);
    const rs_table *t =
        create(f, "t", "a DEFAULT b, b DEFAULT \"a\", c DEFAULT (1 + 1), d DEFAULT true");
    begin(f);
    sql(f, "INSERT INTO t VALUES (7, 7, 7, 7)");
    call(f, prepare(f, (rs_query){RS_UPDATE, t, .resets = COLUMNS(0, 1, 2, 3)}), NULL);
    assert_string_equal(sql(f, "SELECT * FROM t"), "b|a|2|1");
}

static void schemas_and_partitions_are_tables_like_any(void **state)
{
    fixture *f = start(state);
    uint64_t rows = 0;
    sql(f, "CREATE SCHEMA hr; CREATE TABLE hr.person (n int, v text) PARTITION BY LIST (n);"
           " CREATE TABLE hr.one PARTITION OF hr.person FOR VALUES IN (1);"
           " CREATE TABLE hr.two PARTITION OF hr.person FOR VALUES IN (2)");
    const rs_table *t = describe(f, "HR.Person");
    assert_string_equal(t->name, "hr.person");
    rs_statement *insert =
        prepare(f, (rs_query){RS_INSERT, t, .writes = COLUMNS(0), .returns = t->identity});
    begin(f);
    const rs_value *place = call(f, insert, VALUES(INTEGER(1))).rows;
    call(f, insert, VALUES(INTEGER(2)));
    assert_non_null(call(f, insert, VALUES(INTEGER(3))).refusal);
    call(f, prepare(f, (rs_query){RS_DELETE, t, .keys = t->identity}), place);
    assert_string_equal(sql(f, "SELECT n FROM hr.person"), "2");
    assert_ok(f, rs_store_estimate(&rows, f->store, t, &f->err));
    assert_in_range(rows, 1, 1000);
}

static const rs_table *many_rows(fixture *f)
{
    const rs_table *t = create(f, "t", "n integer PRIMARY KEY");
    sql(f, "WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 5000)"
           " INSERT INTO t SELECT n FROM s");
    return t;
}

static rs_status stop_at_ten(void *context, const rs_value *row, rs_error *err)
{
    (void)row, (void)err;
    return ++*(int *)context == 10 ? RS_DONE : RS_OK;
}

static void a_scan_can_end_early_and_leave_the_transaction_whole(void **state)
{
    fixture *f = start(state);
    const rs_query query = {RS_SELECT, many_rows(f), .returns = COLUMNS(0)};
    int seen = 0;
    uint64_t rows = 0;
    begin(f);
    sql(f, "DELETE FROM t WHERE n = 1");
    assert_ok(f, rs_store_scan(f->store, &query, NULL, stop_at_ten, &seen, &f->err));
    assert_int_equal(seen, 10);
    commit(f);
    assert_string_equal(sql(f, "SELECT count(*) FROM t"), "4999");
    assert_ok(f, rs_store_estimate(&rows, f->store, query.table, &f->err));
    assert_in_range(rows, 1000, 25000);
}

static void a_cursor_streams_while_its_store_answers_lookups(void **state)
{
    fixture *f = start(state);
    rs_statement *find = prepare(f, (rs_query){RS_SELECT, many_rows(f), .keys = COLUMNS(0)});
    for (int by_query = 0; by_query < 2; by_query++) {
        rs_cursor *cursor = NULL;
        const rs_value *row = NULL;
        size_t width = 0;
        int64_t count = 0;
        assert_ok(f, rs_cursor_open(&cursor, f->store,
                                    by_query ? "SELECT n FROM t ORDER BY 1; " : NULL, "t", NULL,
                                    &f->err));
        assert_string_equal(rs_cursor_names(cursor, &width)[0], "n");
        while (rs_cursor_next(&row, cursor, &f->err) == RS_OK) {
            assert_int_equal(row->integer, ++count);
            if (count % 1000 == 0)
                assert_int_equal(call(f, find, row).row_count, 1);
        }
        assert_int_equal(count, 5000);
        assert_int_equal(rs_cursor_next(&row, cursor, &f->err), RS_DONE);
        rs_cursor_close(cursor);
    }
}

static void a_users_query_can_only_read(void **state)
{
    static const char *const queries[] = {"DELETE FROM t RETURNING n", "SELECT 1; DELETE FROM t",
                                          "SELECT \"nope\" FROM t", "COMMIT", ""};
    fixture *f = start(state);
    many_rows(f);
    for (size_t i = 0; i < RS_COUNT(queries); i++) {
        rs_cursor *cursor = NULL;
        assert_int_equal(rs_cursor_open(&cursor, f->store, queries[i], NULL, "job.xml:4", &f->err),
                         RS_EJOB);
        assert_string_equal(f->err.where, "job.xml:4");
    }
    assert_string_equal(sql(f, "SELECT count(*) FROM t"), "5000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH(a_table_is_found_in_any_case_or_its_neighbour_named),
        ON_EACH(every_table_has_an_identity_that_finds_its_row),
        ON_EACH(foreign_keys_are_known_from_both_ends),
        ON_EACH(only_an_index_that_compares_as_its_column_is_exact),
        ON_EACH(what_is_defined_comes_back_with_its_types),
        ON_EACH(a_scan_can_end_early_and_leave_the_transaction_whole),
        ON_EACH(a_cursor_streams_while_its_store_answers_lookups),
        ON_EACH(a_users_query_can_only_read),
        ON_SQLITE(clauses_count_only_outside_strings_and_comments),
        ON_SQLITE(a_default_that_looks_like_a_name_is_text),
        ON_POSTGRES(schemas_and_partitions_are_tables_like_any),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
