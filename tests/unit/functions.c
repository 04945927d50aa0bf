/* What each function gives, and which constant arguments the parser refuses. */
#include "base/text.h"
#include "expr/eval.h"
#include "unit.h"
#include "value/numeral.h"

#include <math.h>
#include <stdio.h>

/* An outcome is the result as it is shown, "NULL", "!" and some words of the row's rejection, or
 * "?" and some words of the parser's refusal. */
typedef struct {
    const char *formula, *outcome;
} example;

static const char *outcome_of(const char *formula, rs_arena *arena)
{
    rs_error err;
    rs_expr *expr;
    rs_value value;
    rs_scope scope = {.file = "März.csv", .line = 7, .arena = arena, .err = &err};
    if (rs_expr_parse(&expr, NULL, formula, &(rs_syntax){0}, arena, &err) != RS_OK)
        return rs_arena_format(arena, "?%s", err.message);
    if (rs_expr_eval(&value, expr, &scope) != RS_OK)
        return rs_arena_format(arena, "!%s", scope.reason.cause);
    const rs_text shown = rs_value_show(arena, &value);
    return shown.bytes ? rs_arena_copy(arena, shown.bytes, shown.length) : "NULL";
}

/* `examples` ends with a zeroed one. */
static void check(const example *examples)
{
    rs_arena arena = {0};
    for (const example *e = examples; e->formula; e++) {
        const char *got = outcome_of(e->formula, &arena);
        const bool is_failure = e->outcome[0] == '!' || e->outcome[0] == '?';
        if (is_failure ? got[0] != e->outcome[0] || !strstr(got, e->outcome + 1)
                       : strcmp(got, e->outcome) != 0)
            fail_msg("%s gave %s, not %s", e->formula, got, e->outcome);
        rs_arena_reset(&arena);
    }
    rs_arena_free(&arena);
}

static void text_is_counted_in_characters(void **state)
{
    (void)state;
    check((const example[]){
        {"SPLIT(\"a→b→ç\", \"→\", 2)", "b"},
        {"SPLIT(\"a--b--ç\", \"--\", -1)", "ç"},
        {"SPLIT(\"a-b\", \"-\", -2)", "a"},
        {"SPLIT(\"a-b\", \"-\", -3)", "NULL"},
        {"SPLIT(\"a-b\", \"-\", 3)", "NULL"},
        {"SPLIT(\"a-\", \"-\", 2)", ""},
        {"SPLIT(\"a\", \"-\", 0)", "!no part 0"},
        {"SPLIT(\"a\", \"\", 1)", "!empty separator"},
        {"INSTR(\"ééb\", \"b\")", "3"},
        {"INSTR(\"é\", \"b\")", "0"},
        {"LEFT(\"Zoë M\", 3)", "Zoë"},
        {"LEFT(\"Zoë\", 9)", "Zoë"},
        {"LEFT(\"Zoë\", -1)", "!negative"},
        {"RIGHT(\"Zoë\", 2)", "oë"},
        {"RIGHT(\"Zoë\", 0)", ""},
        {"RIGHT(\"Zoë\", 1.5)", "!not a whole number"},
        {"LPAD(7, 3, 0)", "007"},
        {"LPAD(\"é\", 4, \"äb\")", "äbäé"},
        {"RPAD(\"é\", 3, \"·\")", "é··"},
        {"RPAD(\"1234\", 3, \"0\")", "1234"},
        {"RPAD(\"a\", 3, \"\")", "a"},
        {"LPAD(\"a\", 9000000000000000000, \"0\")", "!too long"},
        {"LTRIM(\"  é \")", "é "},
        {"LTRIM(\"äöéä\", \"öä\")", "éä"},
        {"RTRIM(\" é  \")", " é"},
        {"RTRIM(\"äéöä\", \"öä\")", "äé"},
        {"RTRIM(\"ää\", \"ä\")", ""},
        {0},
    });
}

static void patterns_know_unicode_and_are_limited(void **state)
{
    (void)state;
    check((const example[]){
        {"MATCHES(\"Zoë\", \"^\\w{3}$\")", "1"},
        {"MATCHES(\"ÉA\", \"(?i)^éa\")", "1"},
        {"MATCHES(\"a\", \"b\")", "0"},
        {"MATCHES(RPAD(\"\", 60, \"a\"), \"^(a+)+$\")", "1"},
        {"MATCHES(LPAD(\"b\", 60, \"a\"), \"^(a+)+$\")", "!too many steps"},
        {"MATCHES(RPAD(\"\", 20000, \"ab\"), \"^(a|b)*$\")", "1"},
        {"MATCHES(\"a\", \"(\")", "?bad pattern"},
        {"MATCHES(\"a\", CONCAT(\"(\"))", "!not a valid pattern"},
        {"MATCHES(\"é\", CONCAT(\"^.\", \"$\"))", "1"},
        {"REGEXEXTRACT(\"net 12 kg\", \"(\\d+) kg\")", "12"},
        {"REGEXEXTRACT(\"1 Müller\", \"\\pL+\")", "Müller"},
        {"REGEXEXTRACT(\"b\", \"(a)?b\")", "NULL"},
        {"REGEXEXTRACT(\"b\", \"a\")", "NULL"},
        {"REGEXREPLACE(\"Zoë Müller\", \"(\\w+) (\\w+)\", \"$2 $1\")", "Müller Zoë"},
        {"REGEXREPLACE(\"aaaa\", \"a\", \"$$é\")", "$é$é$é$é"},
        {"REGEXREPLACE(\"b\", \"a\", \"c\")", "b"},
        {"REGEXREPLACE(\"a\", \"(a)\", \"$2\")", "?no group 2"},
        {0},
    });
}

static void choices_compare_as_the_operators_do(void **state)
{
    (void)state;
    check((const example[]){
        {"NULLIF(\"é\", \"é\")", "NULL"},
        {"NULLIF(\"1.0\", 1)", "NULL"},
        {"NULLIF(\"é\", $NULL$)", "é"},
        {"CASE(\"ß\", \"a\", 1, \"ß\", 2, 3)", "2"},
        {"CASE(\"x\", \"a\", 1, 3)", "3"},
        {"CASE(\"x\", \"a\", 1)", "NULL"},
        {"CASE($NULL$, \"a\", 1, $NULL$, 2)", "2"},
        {"CASE(1, 1, \"one\", 1 / 0)", "one"},
        {"LEAST(\"10\", \"9\")", "10"},
        {"LEAST(\"10\", \"9\", 11)", "9"},
        {"GREATEST($NULL$, \"é\", \"z\")", "é"},
        {"GREATEST($NULL$)", "NULL"},
        {"GREATEST(\"many\", 1)", "!not a number"},
        {"FLOOR(-1.5)", "-2"},
        {"CEIL(\"1.2\")", "2"},
        {"CEIL(-0.5)", "0"},
        {"FLOOR(9223372036854775807)", "9223372036854775807"},
        {0},
    });
}

static void dates_are_canonical(void **state)
{
    (void)state;
    check((const example[]){
        {"PARSEDATE(\"29 Feb 2024\")", "2024-02-29"},
        {"PARSEDATE(\"2024-01-01T00:30:00.50+01:00\")", "2023-12-31 23:30:00.5"},
        {"PARSEDATE(\"2024年3月1日\", \"%Y年%m月%d日\")", "2024-03-01"},
        {"PARSEDATE(\"25/12/2024\", \"%m/%d/%Y\", \"%d/%m/%Y\")", "2024-12-25"},
        {"PARSEDATE(\"01/02/2024\", \"%m/%d/%Y\", \"%d/%m/%Y\")", "!two formats"},
        {"PARSEDATE(\"soon\", \"%m/%d/%Y\", \"%d/%m/%Y\")", "!not a date"},
        {"PARSEDATE(\"2023-02-29\")", "!no such date"},
        {"PARSEDATE(\"1\", \"%d\")", "?has no year"},
        {"PARSEDATE(\"1\", CONCAT(\"%Q\"))", "!not a date format"},
        {"FORMATDATE(\"0099-03-01\", \"%Y年 %-d %b %%\")", "0099年 1 Mar %"},
        {"FORMATDATE(\"1970-01-02 00:00:01.25\", \"%s %f %A %Z\")", "86401 250000 Friday UTC"},
        {"FORMATDATE(\"2024-03-01\", \"%Q\")", "?unknown directive"},
        {"FORMATDATE(\"2024-03-01\", \"50%\")", "?unknown directive"},
        {"DATEADD(\"2024-01-31\", 1, \"month\")", "2024-02-29"},
        {"DATEADD(\"2024-02-29\", -1, \"YEAR\")", "2023-02-28"},
        {"DATEADD(\"2024-01-31\", 25, \"hour\")", "2024-02-01 01:00:00"},
        {"DATEADD(\"9999-12-31\", 1, \"day\")", "!out of range"},
        {"DATEADD(\"2024-01-31\", 9223372036854775807, \"second\")", "!out of range"},
        {"DATEADD(\"2024-01-31\", 1, \"week\")", "?no unit"},
        {"DATEDIFF(\"2000-03-02\", \"2024-03-01\", \"year\")", "23"},
        {"DATEDIFF(\"2024-01-31\", \"2024-02-29\", \"month\")", "1"},
        {"DATEDIFF(\"2024-01-02\", \"2024-01-01 00:00:00.5\", \"day\")", "0"},
        {"DATEDIFF(\"été\", \"2024-01-01\", \"day\")", "!not a date"},
        {0},
    });
}

static void hashes_and_places_are_given(void **state)
{
    (void)state;
    check((const example[]){
        {"SHA256(\"é\")", "4a99557e4033c3539de2eb65472017cad5f9557f7a0625a09f1c3f6e2ba69c4c"},
        {"MD5(\"é\")", "66ddcd97cfdeabb2f6fb8a999b4bc76f"},
        {"FILENAME()", "März.csv"},
        {"LINE()", "7"},
        {0},
    });
}

static void a_sorted_list_finds_what_a_short_one_does(void **state)
{
    (void)state;
    check((const example[]){
        {"\"08\" IN (9, 8, 7, 6, 5, 4, 3, 2)", "1"},
        {"2.5 IN (9, 8, 7, 6, 5, 4, 3, 2)", "0"},
        {"\"x\" IN (9, 8, 7, 6, 5, 4, 3, 2)", "!not a number"},
        {"$NULL$ IN (9, 8, 7, 6, 5, 4, 3, 2)", "0"},
        {"$NULL$ IN (9, 8, 7, 6, 5, 4, 3, $NULL$)", "1"},
        {"\"é\" IN (\"é\", \"g\", \"f\", \"e\", \"d\", \"c\", \"b\", \"a\")", "1"},
        {"\"h\" IN (\"é\", \"g\", \"f\", \"e\", \"d\", \"c\", \"b\", \"a\")", "0"},
        {"8 IN (\"1\", \"2\", \"3\", \"4\", \"5\", \"6\", \"7\", \"08\")", "1"},
        {0},
    });
}

static void a_null_argument_gives_null(void **state)
{
    (void)state;
    rs_buffer formula = {0};
    for (size_t i = 0; rs_function_at(i); i++) {
        const rs_function *function = rs_function_at(i);
        for (size_t null = 0; function->takes && null < function->least; null++) {
            formula.length = 0;
            rs_buffer_format(&formula, "%s(", function->name);
            for (size_t at = 0; at < function->least; at++)
                rs_buffer_format(&formula, "%s%s", at ? ", " : "", at == null ? "$NULL$" : "1 + 0");
            rs_buffer_byte(&formula, ')');
            check((const example[]){{rs_buffer_string(&formula), "NULL"}, {0}});
        }
    }
    rs_buffer_free(&formula);
}

static void the_quick_ways_with_numbers_agree_with_libc(void **state)
{
    (void)state;
    unsigned short seed[3] = {15, 15, 15};
    for (int i = 0; i < 100000; i++) {
        char text[64];
        const double real = (erand48(seed) - 0.5) * pow(10, i % 30 - 12);
        rs_numeral quick, printed;
        rs_numeral_of_real(&quick, real, RS_SURE_DIGITS);
        snprintf(text, sizeof text, "%.14e", real);
        assert_true(rs_numeral_parse(&printed, rs_text_of(text), ".", NULL));
        assert_int_equal(rs_numeral_compare(&quick, &printed), 0);
        double sure;
        assert_true(!rs_real_to_sure_digits(&sure, real) || sure == strtod(text, NULL));

        snprintf(text, sizeof text, "%.*f", i % 7, fmod(fabs(real), 1e12));
        rs_value number = rs_value_string(text);
        assert_true(rs_expr_number(&number, &number, &(rs_reject_reason){0}));
        assert_true((number.kind == RS_REAL ? number.real : (double)number.integer) ==
                    strtod(text, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_counted_in_characters),
        cmocka_unit_test(patterns_know_unicode_and_are_limited),
        cmocka_unit_test(choices_compare_as_the_operators_do),
        cmocka_unit_test(dates_are_canonical),
        cmocka_unit_test(hashes_and_places_are_given),
        cmocka_unit_test(a_sorted_list_finds_what_a_short_one_does),
        cmocka_unit_test(the_quick_ways_with_numbers_agree_with_libc),
        cmocka_unit_test(a_null_argument_gives_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
