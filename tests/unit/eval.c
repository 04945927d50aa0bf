/* What expressions come to. */
#include "expr/eval.h"
#include "base/text.h"
#include "unit.h"

#include <fnmatch.h>
#include <stdio.h>

static const char *const names[] = {"null", "word", "ten", "real", "fault", "absent"};
static const rs_value fields[] = {
    {.kind = RS_NULL},
    {.kind = RS_TEXT, .length = 4, .bytes = "many"},
    {.kind = RS_TEXT, .length = 5, .bytes = " 10.0"},
    {.kind = RS_REAL, .real = 0.1},
    {.kind = RS_FAULT, .length = 4, .bytes = "#N/A"},
    {.kind = RS_ABSENT},
};

static void bind_field(rs_expr *node, void *context)
{
    (void)context;
    for (size_t i = 0; node->op == RS_OP_FIELD && i < RS_COUNT(names); i++)
        node->slot = strcmp(node->name, names[i]) == 0 ? i : node->slot;
}

/* Knows only the key 1, and fails on 2. */
static rs_status look_up(rs_value *out, rs_scope *scope, const rs_expr *call, const rs_value *key)
{
    if (key->integer == 2)
        return rs_fail(scope->err, RS_EIO, NULL, NULL, "the connection is lost");
    *out =
        key->integer == 1 ? rs_value_string(call->function->name) : (rs_value){.kind = RS_ABSENT};
    return RS_OK;
}

/* The shown result, or "!" and why the row is rejected. */
static const char *outcome_in(rs_scope *scope, const char *text)
{
    rs_expr *expr;
    rs_value value;
    assert_int_equal(rs_expr_parse(&expr, NULL, text, &(rs_syntax){0}, scope->arena, scope->err),
                     RS_OK);
    rs_expr_walk(expr, bind_field, NULL);
    const rs_status status = rs_expr_eval(&value, expr, scope);
    const rs_reject_reason *reason = &scope->reason;
    if (status == RS_EROW)
        return rs_arena_format(scope->arena, "!%s: %s; %s", reason->field ? reason->field : "",
                               reason->cause, reason->detail ? reason->detail : "");
    if (status != RS_OK)
        return scope->err->message;
    const rs_text shown = rs_value_show(scope->arena, &value);
    return shown.bytes ? rs_arena_copy(scope->arena, shown.bytes, shown.length) : "NULL";
}

/* An outcome that starts with "!" need only give some words of the rejection. */
static void check_in(rs_scope *scope, const char *text, const char *outcome)
{
    rs_arena arena = {0};
    rs_error err;
    *scope = (rs_scope){.fields = fields,
                        .date = rs_value_string("2024-01-31"),
                        .lookup = look_up,
                        .must_find = scope->must_find,
                        .arena = &arena,
                        .err = &err};
    const char *got = outcome_in(scope, text);
    if (outcome[0] == '!' ? got[0] != '!' || !strstr(got, outcome + 1) : strcmp(got, outcome) != 0)
        fail_msg("%.200s gave %s, not %s", text, got, outcome);
    rs_arena_free(&arena);
    scope->arena = NULL;
    scope->err = NULL;
}

static void check(const char *text, const char *outcome)
{
    check_in(&(rs_scope){0}, text, outcome);
}

static void only_equality_treats_null_as_a_value(void **state)
{
    (void)state;
    check("$null$ = $NULL$ AND $word$ != $null$ AND $null$ IN (1, $NULL$)", "1");
    check("$null$ != $NULL$ OR $null$ = \"\" OR $null$ = 0 OR $word$ IN ($NULL$)", "0");
    check("$null$ < 1 OR $null$ >= 1 OR $null$ <= $null$ OR $null$ LIKE \"%\"", "0");
    check("NOT $null$ < 1 AND NOT $null$", "1");
}

static void every_comparison_with_an_absent_value_is_false(void **state)
{
    (void)state;
    check("$absent$ = $NULL$ OR $absent$ != 1 OR 1 != $absent$ OR $null$ IN ($absent$)", "0");
    check("$absent$", "NULL");
}

static void text_beside_a_number_is_read_as_one(void **state)
{
    (void)state;
    check("$ten$ = 10 AND 9 < $ten$ AND $ten$ IN (9, 1e1) AND $real$ = \"0.10\"", "1");
    check("\"10\" < \"9\" AND \"B\" < \"a\" AND \"a\" < \"ab\" AND \"z\" < \"é\"", "1");
    check("$word$ > 1", "!word: not a number");
    check("\"1,5\" * 2", "!REPLACE()");
    check("TRIM($word$) * 2", "!word: not a number");
}

static void comparisons_lose_no_digit(void **state)
{
    (void)state;
    check("\"9007199254740993\" > 9007199254740992", "1");
    check("\"12345678901234567890.10\" = 12345678901234567890.1", "1");
    check("\"12345678901234567890.2\" > IF(1, 12345678901234567890.1, 0)", "1");
    check("\"0.10000000000000000001\" > 0.1", "1");
    check("CONCAT(0.12345678901234567890)", "0.1234567890123456789");
}

static void what_is_not_needed_is_not_evaluated(void **state)
{
    (void)state;
    check("1 OR $fault$", "1");
    check("0 AND $fault$", "0");
    check("IF($null$, $fault$, COALESCE($null$, 7, 1 / 0))", "7");
    check("1 IN (1, $word$)", "1");
    check("0 OR $fault$", "!fault: #N/A");
}

static void a_text_is_a_condition_only_if_it_is_a_boolean(void **state)
{
    (void)state;
    check("\"Yes\" AND NOT \"f\" AND $ten$ AND $real$ AND NOT \"0.0\"", "1");
    check("IF($word$, 1, 2)", "!word: neither true nor false");
}

static void whole_numbers_are_exact_or_overflow(void **state)
{
    (void)state;
    check("9007199254740993 * $ten$ + 1", "90071992547409931");
    check("9223372036854775806 / 2", "4611686018427387903");
    check("-7 % 3", "-1");
    check("-9223372036854775808 % -1", "0");
    check("9223372036854775807 + 1", "!overflow");
    check("-9223372036854775808 - 1", "!overflow");
    check("4294967296 * 4294967296", "!overflow");
    check("-9223372036854775808 / -1", "!overflow");
    check("ABS(-9223372036854775808)", "!overflow");
    check("ROUND(9223372036854775807, -1)", "!overflow");
}

static void other_numbers_behave_as_in_a_spreadsheet(void **state)
{
    (void)state;
    check("7 / 2", "3.5");
    check("2 / 3", "0.666666666666667");
    check("10 / 3 * 3", "10");
    check("1.15 * 100", "115");
    check("$real$ + 0.2 = 0.3", "1");
    check("$real$ + 0.2 - 0.3", "0");
    check("1 - 0.999999999999999 > 0", "1");
    check("5.5 % 2", "1.5");
    check("0.3 % 0.1 + 1.1 % 0.1", "0");
    check("1 / 8000000", "0.000000125");
    check("-$real$ + ABS(-0.25)", "0.15");
    check("1e200 * 1e200", "!overflow");
    check("$ten$ / 0.0", "!division by zero");
    check("1 % ($ten$ - 10)", "!ten: division by zero");
    check("-$null$ / 0", "NULL");
}

static void round_goes_half_away_from_zero(void **state)
{
    (void)state;
    check("CONCAT(ROUND(2.5), ROUND(-2.5), ROUND(-0.4), ROUND(0.5))", "3-301");
    check("ROUND(1.005, 2)", "1.01");
    check("ROUND(\"99.995\", 2)", "100");
    check("ROUND(1250, -2)", "1300");
    check("ROUND(0.04, 9223372036854775807) + ROUND(5, -9223372036854775808)", "0.04");
    check("ROUND(1, 0.5)", "!whole");
}

static void cents_add_up_without_error(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        char text[128];
        const int a = (int)random_below(&seed, 10000000), b = (int)random_below(&seed, 10000000);
        const int count = (int)random_below(&seed, 100), total = a * count + b;
        snprintf(text, sizeof text, "%de-2 * %d + %de-2 = %de-2", a, count, b, total);
        check(text, "1");
        snprintf(text, sizeof text, "ROUND(%de-2 / 10, 2) = %de-2", a, (a + 5) / 10);
        check(text, "1");
    }
}

static void text_functions_count_characters(void **state)
{
    (void)state;
    check("CONCAT(UPPER(\"çà\"), $null$, LOWER(\"ÉÑ\"), 1.50, $DATE$)", "ÇÀéñ1.52024-01-31");
    check("LENGTH(\"日本語\") + LENGTH(\"\") + LENGTH(12.5)", "7");
    check("TRIM(\" \ta b\n\")", "a b");
    check("SUBSTR(\"añob\", 2, 2)", "ño");
    check("SUBSTR(\"añob\", -3)", "ñob");
    check("CONCAT(SUBSTR(\"ab\", 9), SUBSTR(\"ab\", 1, 0), SUBSTR(\"ab\", 2, 99))", "b");
    check("SUBSTR(\"ab\", 0)", "!start at 0");
    check("SUBSTR(\"ab\", 1, -1)", "!negative");
    check("REPLACE(\"aaa-a\", \"aa\", \"<aa>\")", "<aa>a-a");
    check("REPLACE(\"ab\", \"\", \"x\")", "ab");
    check("COALESCE(UPPER($null$), SUBSTR(\"a\", $null$), LENGTH($null$), ABS($null$))", "NULL");
}

static void a_result_cannot_outgrow_a_record(void **state)
{
    (void)state;
    char text[20100];
    snprintf(text, sizeof text, "REPLACE(\"%010000d\", \"0\", \"%010000d\")", 0, 0);
    check(text, "!too long");
}

static void the_longest_chain_fits_the_stack(void **state)
{
    (void)state;
    rs_buffer text = {0};
    for (int i = 0; i < 2000; i++)
        rs_buffer_text(&text, i ? " + 0.5" : "0.5");
    check(rs_buffer_string(&text), "1000");
    rs_buffer_free(&text);
}

static void partitions_come_from_the_hash_and_uuids_are_random(void **state)
{
    (void)state;
    /* The SHA-256 of "abc" starts with ba7816bf. */
    check("PARTITION(\"abc\", 4294967296)", "3128432319");
    check("PARTITION(\"abc\", 16)", "15");
    check("PARTITION(12, 97) = PARTITION(\"12\", 97)", "1");
    check("PARTITION(1, 0)", "!one part or more");
    check("UUID() LIKE \"[0-9a-f]_______-____-4___-[89ab]___-___________[0-9a-f]\"", "1");
    check("UUID() = UUID()", "0");
}

static void a_lookup_that_finds_nothing_is_null_or_rejects(void **state)
{
    (void)state;
    rs_scope scope = {.must_find = true};
    check_in(&scope, "XREFLOOKUPLOCK_AKEY(\"C\", 1)", "XREFLOOKUPLOCK_AKEY");
    assert_false(scope.missed);
    check_in(&scope, "XREFLOOKUPINTERNAL(\"C\", 3)", "NULL");
    assert_true(scope.missed);
    check_in(&scope, "DBLOOKUP($null$, \"\", \"t\", \"a\", \"b\")", "NULL");
    assert_true(scope.missed);
    check_in(&scope, "XREFLOOKUP($ten$ + 0, \"\", \"t\", \"a\", \"b\")", "!ten: the lookup found");
    check_in(&scope, "DBLOOKUP(1, \"\", \"t\", \"a\", \"b\", $null$, \"c\")", "NULL");
    check_in(&scope, "DBLOOKUP(3, \"\", \"t\", \"a\", \"b\", 1, \"c\")", "!has it in \"a\", \"c\"");
    check("DBLOOKUP(3, \"\", \"t\", \"a\", \"b\")", "NULL");
    check("1 + DBLOOKUP(2, \"\", \"t\", \"a\", \"b\")", "the connection is lost");
}

static void like_has_wildcards_and_sets(void **state)
{
    (void)state;
    check("\"né5%\" LIKE \"_[à-ÿ][^a-z][%]\" AND 125 LIKE \"1%\" AND \"\" LIKE \"%%\"", "1");
    check("\"a[b\" LIKE \"a[b\" AND \"]-\" LIKE \"[]][a-]\" AND \"[]\" LIKE \"[]\"", "1");
    check("\"Ab\" LIKE \"ab\" OR \"ab\" LIKE \"a\" OR \"\" LIKE \"_\" OR \"a\" LIKE \"[%]\"", "0");
    char text[4100];
    snprintf(text, sizeof text, "\"%04000d\" LIKE \"%s\"", 0, "%0%0%0%0%0%0%0%0%0%0%0%0%1");
    check(text, "0");
}

static void like_agrees_with_the_shell_s_patterns(void **state)
{
    (void)state;
    static const char *const pieces[][2] = {{"a", "a"},         {"b", "b"},      {"%", "*"},
                                            {"_", "?"},         {"[%]", "%"},    {"[]a]", "[]a]"},
                                            {"[a-b]", "[a-b]"}, {"[^b]", "[!b]"}};
    uint64_t seed = 2;
    for (int round = 0; round < 20000; round++) {
        rs_buffer like = {0}, glob = {0};
        char text[8] = "";
        for (size_t i = random_below(&seed, sizeof text); i-- > 0;)
            text[i] = "aabb%]"[random_below(&seed, 6)];
        for (size_t i = random_below(&seed, 6); i > 0; i--) {
            const size_t piece = random_below(&seed, RS_COUNT(pieces));
            rs_buffer_text(&like, pieces[piece][0]);
            rs_buffer_text(&glob, pieces[piece][1]);
        }
        assert_int_equal(rs_like(rs_text_of(text), rs_buffer_view(&like)),
                         fnmatch(rs_buffer_string(&glob), text, 0) == 0);
        rs_buffer_free(&like);
        rs_buffer_free(&glob);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_equality_treats_null_as_a_value),
        cmocka_unit_test(every_comparison_with_an_absent_value_is_false),
        cmocka_unit_test(text_beside_a_number_is_read_as_one),
        cmocka_unit_test(comparisons_lose_no_digit),
        cmocka_unit_test(what_is_not_needed_is_not_evaluated),
        cmocka_unit_test(a_text_is_a_condition_only_if_it_is_a_boolean),
        cmocka_unit_test(whole_numbers_are_exact_or_overflow),
        cmocka_unit_test(other_numbers_behave_as_in_a_spreadsheet),
        cmocka_unit_test(round_goes_half_away_from_zero),
        cmocka_unit_test(cents_add_up_without_error),
        cmocka_unit_test(text_functions_count_characters),
        cmocka_unit_test(a_result_cannot_outgrow_a_record),
        cmocka_unit_test(the_longest_chain_fits_the_stack),
        cmocka_unit_test(partitions_come_from_the_hash_and_uuids_are_random),
        cmocka_unit_test(a_lookup_that_finds_nothing_is_null_or_rejects),
        cmocka_unit_test(like_has_wildcards_and_sets),
        cmocka_unit_test(like_agrees_with_the_shell_s_patterns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
