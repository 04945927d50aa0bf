/* What we believe of columns and conditions must be what each database does. */
#include "stores.h"

#include "expr/eval.h"

typedef struct {
    const char *declared;
    rs_type type;
    const char *given;
    bool fits;
} fitting;

static const fitting sqlite_fittings[] = {
    {"INTEGER", RS_TYPE_TEXT, "007", false},
    {"INTEGER", RS_TYPE_TEXT, "7", true},
    {"INTEGER", RS_TYPE_TEXT, "abc", true},
    {"STRING", RS_TYPE_TEXT, "0E0", false},
    {"NUMERIC", RS_TYPE_TEXT, " 12 ", false},
    {"NUMERIC", RS_TYPE_DECIMAL, "12345678901234567891", false},
    {"DECIMAL(30,10)", RS_TYPE_DECIMAL, "1234567890123456.78", false},
    {"NUMERIC", RS_TYPE_DECIMAL, "47.9095993", true},
    {"DECIMAL TEXT", RS_TYPE_DECIMAL, "1234567890123456.78", true},
    {"REAL", RS_TYPE_INTEGER, "9007199254740993", false},
    {"REAL", RS_TYPE_INTEGER, "9007199254740992", true},
    {"TEXT", RS_TYPE_REAL, "0.30000000000000004", false},
    {"TEXT", RS_TYPE_REAL, "0.3", true},
    {"DATE", RS_TYPE_DATE, "2024-01-31", true},
    {"BLOB", RS_TYPE_ATTACH, "", true},
    {"", RS_TYPE_TEXT, "007", true},
    {0},
};

static const fitting postgres_fittings[] = {
    {"numeric(10,2)", RS_TYPE_DECIMAL, "1.005", false},
    {"numeric(10,2)", RS_TYPE_DECIMAL, "1.10", true},
    {"numeric(4,2)", RS_TYPE_DECIMAL, "100", false},
    {"numeric(4,2)", RS_TYPE_DECIMAL, "100e-2", true},
    {"numeric", RS_TYPE_TEXT, "NaN", false},
    {"cents", RS_TYPE_DECIMAL, "0.001", false},
    {"cents", RS_TYPE_INTEGER, "10", true},
    {"real", RS_TYPE_REAL, "16777217", false},
    {"real", RS_TYPE_REAL, "0.1", true},
    {"real", RS_TYPE_REAL, "1e300", false},
    {"float8", RS_TYPE_REAL, "0.30000000000000004", true},
    {"float8", RS_TYPE_INTEGER, "9007199254740993", false},
    {"smallint", RS_TYPE_INTEGER, "-32768", true},
    {"smallint", RS_TYPE_INTEGER, "32768", false},
    {"bigint", RS_TYPE_INTEGER, "-9223372036854775808", true},
    {"integer", RS_TYPE_TEXT, "007", false},
    {"integer", RS_TYPE_REAL, "3", true},
    {"integer", RS_TYPE_DECIMAL, "1.5", false},
    {"boolean", RS_TYPE_BOOLEAN, "yes", true},
    {"varchar(3)", RS_TYPE_TEXT, "abc ", false},
    {"varchar(3)", RS_TYPE_TEXT, "äöü", true},
    {"char(5)", RS_TYPE_TEXT, "AB", true},
    {"text", RS_TYPE_TEXT, "\\.\tC:\\temp\r\n\\N", true},
    {"text", RS_TYPE_REAL, "0.30000000000000004", true},
    {"date", RS_TYPE_TEXT, "today", false},
    {"date", RS_TYPE_DATETIME, "2024-01-31 09:30:00", false},
    {"timestamp(0)", RS_TYPE_DATETIME, "2024-01-31 09:30:00.25", false},
    {"timestamp", RS_TYPE_DATETIME, "2024-01-31 09:30:00.1234567", false},
    {"timestamp", RS_TYPE_TEXT, "2024-01-31 09:30:00+02:00", false},
    {"timestamptz", RS_TYPE_DATETIME, "2024-01-31T09:30:00.25+02:00", true},
    {"uuid", RS_TYPE_TEXT, "{A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11}", true},
    {"uuid", RS_TYPE_TEXT, "a0eebc99", false},
    {"json", RS_TYPE_TEXT, "{\"a\":1,  \"a\":2}", true},
    {"jsonb", RS_TYPE_TEXT, "{\"a\":1,\"\\u0061\":2}", false},
    {"jsonb", RS_TYPE_TEXT, "{\"bb\":[1e2,{},null],\"a\":\"\\u00e9\\/\\ud83d\\ude00\\n\"}", true},
    {"bytea", RS_TYPE_ATTACH, "\\x00", true},
    {"bytea", RS_TYPE_TEXT, "C:\\temp", true},
    {"mood", RS_TYPE_TEXT, "glad", true},
    {"temper", RS_TYPE_TEXT, "glad", true},
    {0},
};

static const char *packed(fixture *f,
                          void (*pack)(rs_buffer *, const rs_column *, const rs_value *),
                          const rs_column *column, const rs_value *value)
{
    rs_buffer bytes = {0}, hex = {0};
    pack(&bytes, column, value);
    for (size_t i = 0; i < bytes.length; i++)
        rs_buffer_format(&hex, "%02x", (unsigned char)bytes.bytes[i]);
    const char *text = rs_arena_strdup(&f->arena, rs_buffer_string(&hex));
    rs_buffer_free(&bytes);
    rs_buffer_free(&hex);
    return text;
}

typedef struct {
    fixture *f;
    const rs_column *column;
    const char *canonical;
    size_t count;
} expectation;

static rs_status expect_canonical(void *context, const rs_value *row, rs_error *err)
{
    (void)err;
    expectation *e = context;
    assert_string_equal(packed(e->f, rs_column_canonical, e->column, row), e->canonical);
    e->count++;
    return RS_OK;
}

/* Alone and in bulk on the way in; by call, scan and scan with a parameter on the way out. */
static void expect_round_trip(fixture *f, const rs_table *t, const rs_value *value)
{
    enum { BULK = 40 };
    expectation e = {f, t->columns, packed(f, rs_column_canonical, t->columns, value), 0};
    rs_call calls[BULK] = {{.statement = inserter(f, t, COLUMNS(0)), .parameters = value}};
    for (size_t i = 1; i < BULK; i++)
        calls[i] = calls[0];
    assert_ok(f, rs_store_call(f->store, calls, BULK, &f->arena, &f->err));
    rs_query query = {RS_INSERT, t, .writes = COLUMNS(0), .returns = COLUMNS(0)};
    const rs_call written = call(f, prepare(f, query), value);
    assert_string_equal(cause_of(written), "none");
    expect_canonical(&e, written.rows, NULL);

    query = (rs_query){RS_SELECT, t, .returns = COLUMNS(0)};
    assert_ok(f, rs_store_scan(f->store, &query, NULL, expect_canonical, &e, &f->err));
    query.keys = query.returns;
    assert_ok(f, rs_store_scan(f->store, &query, written.rows, expect_canonical, &e, &f->err));
    assert_int_equal(e.count, 1 + 2 * (BULK + 1));
}

static void a_value_fits_only_where_it_comes_back(void **state)
{
    fixture *f = start(state);
    if (f->on_postgres)
        sql(f, "CREATE DOMAIN cents AS numeric(8,2); CREATE TYPE mood AS ENUM ('sad', 'glad');"
               " CREATE DOMAIN temper AS mood");
    begin(f);
    const fitting *all = f->on_postgres ? postgres_fittings : sqlite_fittings;
    for (const fitting *one = all; one->declared; one++) {
        const rs_table *t = create(f, rs_arena_format(&f->arena, "t%td", one - all),
                                   rs_arena_format(&f->arena, "v %s", one->declared));
        rs_value value = one->type == RS_TYPE_ATTACH ? rs_value_blob(one->given, strlen(one->given))
                                                     : TEXT(one->given);
        rs_reject_reason reason = {0};
        assert_true(
            rs_convert(&value, &value, &(rs_conversion){.type = one->type}, &f->arena, &reason));
        if (rs_column_fits(t->columns, one->type, &value, &f->arena, &reason) != one->fits)
            fail_msg("%s in %s", one->given, one->declared);
        if (one->fits)
            expect_round_trip(f, t, &value);
        else
            assert_false(rs_column_takes_all(t->columns, one->type));
    }
}

static void a_nul_never_cuts_text_short(void **state)
{
    fixture *f = start(state);
    rs_statement *insert = inserter(f, create(f, "t", "v text"), COLUMNS(0));
    begin(f);
    assert_non_null(call(f, insert, VALUES(rs_value_text("a\0b", 3))).refusal);
}

static rs_value random_value(uint64_t *seed)
{
    static const char *const texts[] = {"",
                                        "a",
                                        "A",
                                        "a ",
                                        "ä",
                                        "Ä",
                                        "1",
                                        "01",
                                        " 1",
                                        "1 ",
                                        "1.0",
                                        "1e0",
                                        "+1",
                                        "1.5",
                                        "1.",
                                        ".5",
                                        "-0",
                                        "0x1",
                                        "1e",
                                        "inf",
                                        "-",
                                        "1e400",
                                        "2024-01-31",
                                        "0.5",
                                        "9007199254740993",
                                        "9223372036854775808",
                                        "1.0e+20"};
    static const int64_t integers[] = {0, 1, 9007199254740992, 9007199254740993, INT64_MIN};
    static const double reals[] = {0.0, -0.0, 1, 0.5, 1.5, 0x1p53, 0x1p63, -0x1p63, 1e20};
    switch (random_below(seed, 8)) {
    case 0:
        return INTEGER(integers[random_below(seed, RS_COUNT(integers))]);
    case 1:
        return rs_value_real(reals[random_below(seed, RS_COUNT(reals))]);
    case 2:
        return random_below(seed, 2) ? NOTHING : rs_value_blob("a", 1);
    default:
        return TEXT(texts[random_below(seed, RS_COUNT(texts))]);
    }
}

/* The key of a value must be that of just those stored rows which the database finds for it. */
static void expect_keys_agree(fixture *f, const rs_table *t, uint64_t *seed)
{
    enum { COUNT = 60 };
    const rs_column *column = t->columns;
    rs_statement *insert =
        prepare(f, (rs_query){RS_INSERT, t, .writes = COLUMNS(0), .returns = COLUMNS(0)});
    rs_statement *find = prepare(f, (rs_query){RS_SELECT, t, .keys = COLUMNS(0)});
    const char *keys[COUNT];
    rs_value values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        rs_reject_reason reason = {0};
        values[i] = random_value(seed);
        if (f->on_postgres &&
            !(rs_convert(&values[i], &values[i], &(rs_conversion){.type = column->type}, &f->arena,
                         &reason) &&
              rs_column_fits(column, column->type, &values[i], &f->arena, &reason)))
            values[i] = NOTHING;
        const rs_value *held = call(f, insert, &values[i]).rows;
        assert_string_equal(packed(f, rs_column_canonical, column, held),
                            packed(f, rs_column_canonical, column, &values[i]));
        keys[i] = packed(f, rs_column_key, column, held);
    }
    for (size_t i = 0; i < COUNT; i++) {
        size_t equal = 0;
        for (size_t j = 0; j < COUNT; j++)
            equal += strcmp(keys[j], packed(f, rs_column_key, column, &values[i])) == 0;
        assert_int_equal(call(f, find, &values[i]).row_count, equal);
    }
}

static void keys_agree_with_the_databases_equality(void **state)
{
    static const char *const declared[][2] = {
        {"", "text"},           {"TEXT", "char(3)"},    {"TEXT COLLATE NOCASE", "varchar(2)"},
        {"INTEGER", "integer"}, {"NUMERIC", "numeric"}, {"TEXT COLLATE RTRIM", "real"},
        {"REAL", "float8"},     {"BLOB", "bytea"},      {"NUMERIC COLLATE NOCASE", "boolean"},
    };
    fixture *f = start(state);
    uint64_t seed = 2;
    begin(f);
    for (size_t i = 0; i < 3 * RS_COUNT(declared); i++) {
        const char *type = declared[i % RS_COUNT(declared)][f->on_postgres];
        const rs_table *t = create(f, rs_arena_format(&f->arena, "t%zu", i),
                                   rs_arena_format(&f->arena, "v %s", type));
        assert_true(rs_column_key_is_exact(t->columns));
        expect_keys_agree(f, t, &seed);
    }
}

static void text_becomes_a_number_just_when_sqlite_would_make_it_one(void **state)
{
    fixture *f = start(state);
    const rs_table *t = create(f, "t", "v NUMERIC");
    rs_statement *take = prepare(f, (rs_query){RS_DELETE, t, .returns = COLUMNS(0)});
    uint64_t seed = 3;
    begin(f);
    for (int i = 0; i < 3000; i++) {
        char text[6] = {0};
        for (size_t at = random_below(&seed, sizeof text); at-- > 0;)
            text[at] = "0011..eE+- \t_x"[random_below(&seed, 14)];
        sql(f, rs_arena_format(&f->arena, "INSERT INTO t VALUES ('%s')", text));
        const rs_value held = *call(f, take, NULL).rows;
        rs_buffer canonical = {0};
        rs_value believed;
        rs_column_canonical(&canonical, t->columns, VALUES(TEXT(text)));
        rs_value_unpack(&believed, &(rs_text){canonical.bytes, canonical.length});
        if ((believed.kind == RS_TEXT) != (held.kind == RS_TEXT))
            fail_msg("\"%s\"", text);
        rs_buffer_free(&canonical);
    }
}

/* Conditions come from a grammar: C is a condition, T a text and N a number. */
static const char *const conditions[] = {"#T = #T",
                                         "#N = #N",
                                         "#T != #T",
                                         "#N != #N",
                                         "#T < #T",
                                         "#N >= #N",
                                         "#N > #N",
                                         "#T LIKE #P",
                                         "#T LIKE #T",
                                         "#T IN (#T, #T)",
                                         "#N IN (#N, #N, #N)",
                                         "NOT (#C)",
                                         "(#C) AND (#C)",
                                         "(#C) OR (#C)",
                                         "'digits' > #N",
                                         NULL};
static const char *const texts[] = {"'s'",
                                    "'s'",
                                    "'t'",
                                    "\"ab\"",
                                    "\"Éa\"",
                                    "\"\"",
                                    "$NULL$",
                                    "$absent$",
                                    "UPPER(#T)",
                                    "LOWER(#T)",
                                    "TRIM(#T)",
                                    "CONCAT(#T, #N)",
                                    "SUBSTR(#T, 2)",
                                    "SUBSTR(#T, -2, 1)",
                                    "REPLACE(#T, \"a\", #T)",
                                    "COALESCE(#T, #T)",
                                    "IF(#C, #T, #T)",
                                    NULL};
static const char *const numbers[] = {"'n'",
                                      "'n'",
                                      "'r'",
                                      "1",
                                      "2",
                                      "0.5",
                                      "$NULL$",
                                      "$absent$",
                                      "(#N + #N)",
                                      "(#N - #N)",
                                      "(#N * #N)",
                                      "(#N / 4)",
                                      "(#N % 2)",
                                      "(-#N)",
                                      "ABS(#N)",
                                      "ROUND(#N)",
                                      "ROUND(#N, 1)",
                                      "LENGTH(#T)",
                                      "PARTITION(#T, 3)",
                                      "COALESCE(#N, #N)",
                                      "('digits' + 0)",
                                      NULL};
static const char *const patterns[] = {
    "\"a%\"", "\"%B\"", "\"_b\"",     "\"[a-c]%\"", "\"[^a-c]_\"", "\"%[%]\"", "\"[]a]%\"",
    "\"a.\"", "\"[\"",  "\"%[\\]%\"", "\"\"",       "\"%\"",       "\"_a\"",   NULL};

static void generate(rs_buffer *out, char symbol, int depth, uint64_t *seed)
{
    enum { LEAVES = 8 };
    const char *const *choices = symbol == 'C'   ? conditions
                                 : symbol == 'T' ? texts
                                 : symbol == 'N' ? numbers
                                                 : patterns;
    size_t count = 0;
    while (choices[count] && (depth > 0 || count < LEAVES || symbol == 'P'))
        count++;
    for (const char *c = choices[random_below(seed, count)]; *c; c++) {
        if (*c == '#')
            generate(out, *++c, depth - 1, seed);
        else
            rs_buffer_byte(out, *c);
    }
}

typedef struct {
    const rs_table *table;
    rs_value operands[512];
    size_t count;
} binder;

static void bind_leaf(rs_expr *node, void *context)
{
    binder *b = context;
    if (node->op == RS_OP_COLUMN)
        node->slot = rs_table_find(b->table, node->name);
    if (node->op != RS_OP_CONSTANT && node->op != RS_OP_FIELD)
        return;
    b->operands[b->count] = node->op == RS_OP_FIELD ? ABSENT : node->value;
    *node = (rs_expr){.op = RS_OP_OPERAND, .slot = b->count++};
}

static rs_query query_for(fixture *f, binder *b, const char *text)
{
    static const size_t first = 0;
    rs_expr *condition = NULL;
    assert_ok(f, rs_expr_parse(&condition, NULL, text, &(rs_syntax){.columns = true}, &f->arena,
                               &f->err));
    b->count = 0;
    rs_expr_walk(condition, bind_leaf, b);
    return (rs_query){RS_SELECT, b->table, .condition = condition, .operand_count = b->count,
                      .returns = {&first, 1}};
}

static void conditions_agree_with_the_evaluator(void **state)
{
    enum { WIDTH = 6 };
    fixture *f = start(state);
    binder b = {.table = create(f, "t", "id int, s text, t text, n int, r float8, digits text")};
    sql(f,
        "INSERT INTO t VALUES (0, 'ab', 'ab', 1, 0.5, '10'), (1, 'aB', 'a_', 2, 2, '2'),"
        " (2, NULL, NULL, NULL, NULL, NULL), (3, 'éa', '%', -3, -1.25, '0.5'),"
        " (4, '', ' a\\%', 0, 1, '-1'), (5, '[', NULL, 1, NULL, '1'), (6, 'a.', '[', 7, 2.5, '3')");
    const rs_call all = call(
        f, prepare(f, (rs_query){RS_SELECT, b.table, .returns = COLUMNS(0, 1, 2, 3, 4, 5)}), NULL);
    uint64_t seed = 4;
    rs_buffer text = {0};
    for (int round = 0; round < 600; round++) {
        text.length = 0;
        generate(&text, 'C', round % 4, &seed);
        const rs_query query = query_for(f, &b, rs_buffer_string(&text));
        unsigned expected = 0, found = 0;
        for (size_t row = 0; row < all.row_count; row++) {
            rs_scope scope = {
                .columns = all.rows + row * WIDTH, .operands = b.operands, .arena = &f->arena};
            bool holds = false;
            assert_int_equal(rs_expr_test(&holds, query.condition, &scope), RS_OK);
            expected |= (unsigned)holds << scope.columns->integer;
        }
        const rs_call made = call(f, prepare(f, query), b.operands);
        for (size_t row = 0; row < made.row_count; row++)
            found |= 1U << made.rows[row].integer;
        if (found != expected || made.refusal)
            fail_msg("%s: %x, not %x; %s", text.bytes, found, expected, cause_of(made));
    }
    rs_buffer_free(&text);
}

static void a_condition_that_cannot_be_evaluated_refuses_only_its_call(void **state)
{
    fixture *f = start(state);
    binder b = {.table = create(f, "t", "n int")};
    rs_statement *find = prepare(f, query_for(f, &b, "'n' / 1 = 3"));
    rs_call calls[] = {{.statement = find, .parameters = VALUES(INTEGER(0), INTEGER(3))},
                       {.statement = find, .parameters = VALUES(INTEGER(2), INTEGER(3))}};
    sql(f, "INSERT INTO t VALUES (6)");
    for (int in_transaction = 0; in_transaction < 2; in_transaction++) {
        if (in_transaction)
            begin(f);
        assert_ok(f, rs_store_call(f->store, calls, 2, &f->arena, &f->err));
        assert_non_null(calls[0].refusal);
        assert_int_equal(calls[1].row_count, 1);
    }
}

static void equality_finds_its_index(void **state)
{
    static const char *const cases[][2] = {
        {"'a' = \"x\"", "by_a"},
        {"\"x\" = 'b' AND 'c' LIKE \"y%\"", "by_b"},
        {"'a' = \"x\" OR 'b' = \"y\"", "by_a"},
        {"'a' IN (\"x\", \"y\")", "by_a"},
        {"'a' = \"x\" OR 'c' = \"y\"", "none"},
        {"UPPER('a') = \"X\"", "none"},
    };
    fixture *f = start(state);
    sql(f, "CREATE TABLE t (id int, a text, b text, c text)");
    sql(f, "CREATE INDEX by_a ON t (a)");
    sql(f, "CREATE INDEX by_b ON t (b)");
    binder b = {.table = describe(f, "t")};
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        const rs_query query = query_for(f, &b, cases[i][0]);
        const char *name = NULL;
        assert_ok(f, rs_store_index_for(&name, f->store, &query, &f->err));
        assert_string_equal(name ? name : "none", cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH(a_value_fits_only_where_it_comes_back),
        ON_EACH(keys_agree_with_the_databases_equality),
        ON_EACH(conditions_agree_with_the_evaluator),
        ON_EACH(a_condition_that_cannot_be_evaluated_refuses_only_its_call),
        ON_EACH(equality_finds_its_index),
        ON_SQLITE(text_becomes_a_number_just_when_sqlite_would_make_it_one),
        ON_POSTGRES(a_nul_never_cuts_text_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
