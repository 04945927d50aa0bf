/* Reading expressions, pointing at their mistakes, and writing them back. */
#include "base/bounds.h"
#include "base/text.h"
#include "expr/expr.h"
#include "unit.h"

static rs_status variable(const char **value, void *context, const char *name, rs_error *err)
{
    static const char *const known[][2] = {
        {"N", "-12.5"}, {"CODE", "007"}, {"SLY", "x\" OR \"1\" = \"${N}"}, {"YEAR", "2024"}};
    (void)context;
    for (size_t i = 0; i < RS_COUNT(known); i++) {
        *value = known[i][1];
        if (strcmp(name, known[i][0]) == 0)
            return RS_OK;
    }
    return rs_fail(err, RS_EJOB, "job.xml:7", NULL, "no variable %s", name);
}

static const rs_syntax syntax = {.where = "job.xml:7", .columns = true, .variable = variable};

static int open_arena(void **state)
{
    *state = rs_alloc(1, sizeof(rs_arena));
    return 0;
}

static int close_arena(void **state)
{
    rs_arena_free(*state);
    free(*state);
    return 0;
}

static rs_expr *parse(rs_arena *arena, const char *text)
{
    rs_expr *expr;
    rs_error err;
    if (rs_expr_parse(&expr, NULL, text, &syntax, arena, &err) != RS_OK)
        fail_msg("%s", err.message);
    return expr;
}

static const char *keep(rs_arena *arena, rs_buffer *buffer)
{
    const char *text = rs_arena_copy(arena, buffer->bytes, buffer->length);
    rs_buffer_free(buffer);
    return text;
}

static const char *to_text(rs_arena *arena, const rs_expr *expr, const rs_value *fields)
{
    rs_buffer buffer = {0};
    rs_expr_to_text(&buffer, expr, fields);
    return keep(arena, &buffer);
}

static void assert_reads_as(rs_arena *arena, const char *text, const char *expected)
{
    assert_string_equal(to_text(arena, parse(arena, text), NULL), expected);
}

static rs_error mistake_in(rs_arena *arena, const char *text, size_t *offset)
{
    rs_expr *expr;
    rs_error err;
    assert_int_equal(rs_expr_parse(&expr, offset, text, &syntax, arena, &err), RS_EJOB);
    assert_null(expr);
    assert_string_equal(err.where, "job.xml:7");
    return err;
}

/* `count` times `before`, then 1, then `count` times `after`. */
static const char *repeat(rs_arena *arena, const char *before, const char *after, size_t count)
{
    rs_buffer buffer = {0};
    for (size_t i = 0; i <= 2 * count; i++)
        rs_buffer_text(&buffer, i < count ? before : i == count ? "1" : after);
    return keep(arena, &buffer);
}

static void operators_bind_from_or_to_minus(void **state)
{
    static const char *const same[][2] = {
        {"1 or 2 And not 3 = 4 + 5 * -$a$", "1 || (2 && (!(3 = (4 + (5 * (-$a$))))))"},
        {"1 - 2 - 3 / 4 % 5", "(1 - 2) - ((3 / 4) % 5)"},
        {"NOT $a$ like \"x\" AND 1", "(NOT ($a$ LIKE \"x\")) AND 1"},
        {"$a$ not in (1, 2)", "NOT ($a$ IN (1, 2))"},
        {"upper ( $a$ )\n", "UPPER($A$)"},
    };
    for (size_t i = 0; i < RS_COUNT(same); i++)
        assert_true(rs_expr_same(parse(*state, same[i][0]), parse(*state, same[i][1])));
    assert_false(rs_expr_same(parse(*state, "1 - 2 - 3"), parse(*state, "1 - (2 - 3)")));
    assert_false(rs_expr_same(parse(*state, "'a'"), parse(*state, "$a$")));
    assert_false(rs_expr_same(parse(*state, "1"), parse(*state, "\"1\"")));
}

static void quotes_are_doubled_and_keywords_are_capitals(void **state)
{
    assert_string_equal(parse(*state, "\"say \"\"hi\"\"\"")->value.bytes, "say \"hi\"");
    assert_string_equal(parse(*state, "'it''s'")->name, "it's");
    assert_string_equal(parse(*state, "$Price ($$)$")->name, "Price ($)");
    assert_string_equal(parse(*state, "${odd}$")->name, "{odd}");
    assert_int_equal(parse(*state, "$DATE$")->op, RS_OP_DATE);
    assert_int_equal(parse(*state, "$Date$")->op, RS_OP_FIELD);
    assert_int_equal(parse(*state, "$NULL$")->value.kind, RS_NULL);
}

static void a_number_keeps_all_its_digits(void **state)
{
    assert_reads_as(*state, "-9223372036854775808", "-9223372036854775808");
    assert_reads_as(*state, "- -12345678901234567890.123", "12345678901234567890.123");
    assert_reads_as(*state, "1.50e+2 + .10", "150 + 0.1");
    assert_int_equal(parse(*state, "-9223372036854775808")->value.kind, RS_INTEGER);
    assert_int_equal(rs_expr_yields(parse(*state, "0.12345678901234567")), RS_YIELDS_NUMBER);
}

static void a_variable_is_a_value_and_never_syntax(void **state)
{
    assert_reads_as(*state, "${N} + ${CODE}", "-12.5 + \"007\"");
    assert_reads_as(*state, "\"${N} costs $5, $${N}\"", "\"-12.5 costs $5, $${N}\"");
    assert_string_equal(parse(*state, "${SLY}")->value.bytes, "x\" OR \"1\" = \"${N}");
    assert_string_equal(parse(*state, "\"${SLY}\"")->value.bytes, "x\" OR \"1\" = \"${N}");
    assert_reads_as(*state, "XREFLOOKUPINTERNAL(${YEAR}, 1)", "XREFLOOKUPINTERNAL(\"2024\", 1)");
}

static void each_mistake_is_named_at_its_place(void **state)
{
    static const struct {
        const char *text;
        size_t offset;
        const char *words;
    } cases[] = {
        {"", 0, "expected a value but found the end"},
        {"1 +\n  ", 3, "the end"},
        {"(1", 2, "or )"},
        {"1 2", 2, "expected an operator but found 2"},
        {"1 = \"a", 4, "no closing \""},
        {"'a", 0, "no closing '"},
        {"1 + $a", 4, "no closing $"},
        {"$$", 0, "no name"},
        {"12abc", 0, "not a number"},
        {"1e999", 0, "300 digits"},
        {"1 <> 2", 2, "write !="},
        {"$a$ = NULL", 6, "write $NULL$"},
        {"$a$ IS NULL", 4, "= $NULL$"},
        {"$a$ = open", 6, "\"text\""},
        {"$a$ = “x”", 6, "straight quotes"},
        {"1 < 2 < 3", 6, "AND"},
        {"1 IN ()", 6, "a value"},
        {"1 NOT 2", 6, "LIKE or IN"},
        {"1 + UPER($a$)", 4, "did you mean UPPER?"},
        {"IF(1, 2)", 0, "IF(condition, then, else)"},
        {"TRIM(1, 2)", 8, "too many"},
        {"CONCAT(1,)", 9, "a value"},
        {"DBLOOKUP(1, \"\", $t$, \"a\", \"b\")", 16, "double quotes"},
        {"DBLOOKUP(1, \"\", \"t\", \"a\", \"b\", 2)", 31, "a column after each further value"},
        {"DBLOOKUP(1, \"\", \"t\", \"a\", \"b\", \"c\", $c$)", 36, "double quotes"},
        {"1 + ${GONE}", 4, "no variable GONE"},
        {"\"${N\"", 0, "no closing }"},
    };
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        size_t offset;
        const rs_error err = mistake_in(*state, cases[i].text, &offset);
        if (!strstr(err.message, cases[i].words) && !strstr(err.hint, cases[i].words))
            fail_msg("%s\n%s", err.message, err.hint);
        assert_int_equal(offset, cases[i].offset);
    }
}

static void a_caret_stands_under_the_mistake(void **state)
{
    rs_error err = mistake_in(*state, "1 AND\n\t$é$ = = 2\nOR 3", NULL);
    assert_string_equal(err.message, "expected a value but found =, at column 8:\n"
                                     "   $é$ = = 2\n"
                                     "         ^");
    err = mistake_in(*state, repeat(*state, "1 + ", "?", 500), NULL);
    const char *line = strchr(err.message, '\n'), *caret = strrchr(err.message, '\n');
    assert_true(caret - line < 120);
    assert_memory_equal(line + strlen(caret) - 2, "1?", 2);
}

static void columns_are_refused_where_there_are_none(void **state)
{
    rs_expr *expr;
    rs_error err;
    assert_int_equal(rs_expr_parse(&expr, NULL, "$a$ = 'x'", &(rs_syntax){0}, *state, &err),
                     RS_EJOB);
    assert_non_null(strstr(err.hint, "\"text\""));
}

static void nesting_stops_at_the_limit_but_lists_do_not(void **state)
{
    static const char *const nests[][2] = {
        {"(", ")"}, {"ABS(", ")"}, {"NOT ", ""}, {"- ", ""}, {"1 IN (", ")"}};
    for (size_t i = 0; i < RS_COUNT(nests); i++) {
        parse(*state, repeat(*state, nests[i][0], nests[i][1], RS_MAX_DEPTH));
        const char *deep = repeat(*state, nests[i][0], nests[i][1], RS_MAX_DEPTH + 1);
        const rs_error err = mistake_in(*state, deep, NULL);
        assert_non_null(strstr(err.message, "limit of 200"));
    }
    assert_int_equal(parse(*state, repeat(*state, "1 OR ", "", 50000))->arg_count, 50001);
    assert_int_equal(parse(*state, repeat(*state, "1 + ", "", 1999))->op, RS_OP_ADD);
    const rs_error err = mistake_in(*state, repeat(*state, "1 + ", "", 50000), NULL);
    assert_non_null(strstr(err.message, "limit of 2,000"));
}

static void a_tree_reports_what_it_uses_and_yields(void **state)
{
    assert_int_equal(rs_expr_uses(parse(*state, "CONCAT(UUID(), $USER$)")),
                     RS_USES_UUID | RS_USES_CLOCK);
    assert_int_equal(rs_expr_uses(parse(*state, "'id' = XREFLOOKUPLOCK_BKEY(\"C\", $id$)")),
                     RS_USES_COLUMN | RS_USES_LOOKUP | RS_USES_FIELD);
    assert_int_equal(rs_expr_yields(parse(*state, "IF($a$, $NULL$, 2)")), RS_YIELDS_NUMBER);
    assert_int_equal(rs_expr_yields(parse(*state, "COALESCE(\"a\", 2)")), RS_YIELDS_ANY);
    assert_int_equal(rs_expr_yields(parse(*state, "$a$ LIKE \"x\"")), RS_YIELDS_TRUTH);
}

static void fields_can_be_written_as_their_values(void **state)
{
    const rs_value field = rs_value_string("5\" nail");
    assert_string_equal(to_text(*state, parse(*state, "'a'=$b$"), &field), "'a' = \"5\"\" nail\"");
}

static void add_random(rs_buffer *out, uint64_t *seed, int depth)
{
    static const char *const shapes[] = {
        "1",      "-2.5",    "$a$$b$", "'c'''", "\"\"\"$$${\"", "$NULL$",     "$DATE$",
        "# OR #", "# AND #", "NOT #",  "# = #", "# LIKE #",     "# IN (#,#)", "# + #",
        "# - #",  "# * #",   "# % #",  "-#",    "IF(#,#,#)",    "UUID()"};
    const char *shape = shapes[random_below(seed, depth ? RS_COUNT(shapes) : 7)];
    rs_buffer_byte(out, '(');
    for (; *shape; shape++) {
        if (*shape == '#')
            add_random(out, seed, depth - 1);
        else
            rs_buffer_byte(out, *shape);
    }
    rs_buffer_byte(out, ')');
}

static void a_trees_text_parses_back_to_the_tree(void **state)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        rs_buffer text = {0};
        add_random(&text, &seed, 4);
        const rs_expr *expr = parse(*state, keep(*state, &text));
        assert_true(rs_expr_same(expr, parse(*state, to_text(*state, expr, NULL))));
        rs_arena_reset(*state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_from_or_to_minus),
        cmocka_unit_test(quotes_are_doubled_and_keywords_are_capitals),
        cmocka_unit_test(a_number_keeps_all_its_digits),
        cmocka_unit_test(a_variable_is_a_value_and_never_syntax),
        cmocka_unit_test(each_mistake_is_named_at_its_place),
        cmocka_unit_test(a_caret_stands_under_the_mistake),
        cmocka_unit_test(columns_are_refused_where_there_are_none),
        cmocka_unit_test(nesting_stops_at_the_limit_but_lists_do_not),
        cmocka_unit_test(a_tree_reports_what_it_uses_and_yields),
        cmocka_unit_test(fields_can_be_written_as_their_values),
        cmocka_unit_test(a_trees_text_parses_back_to_the_tree),
    };
    return cmocka_run_group_tests(tests, open_arena, close_arena);
}
