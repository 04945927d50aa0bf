/* Conversions to each type of mapping. */
#include "value/convert.h"
#include "base/bounds.h"
#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* An outcome is the shown result, or "!" and some words of the rejection. */
static void check(rs_conversion conversion, rs_value in, const char *outcome)
{
    rs_arena arena = {0};
    rs_error err;
    rs_value out;
    rs_reject_reason reason;
    assert_int_equal(rs_conversion_check(&conversion, NULL, &err), RS_OK);
    const bool fits = rs_convert(&out, &in, &conversion, &arena, &reason);
    const rs_text shown = rs_value_show(&arena, fits ? &out : &in);
    const char *got =
        fits ? rs_arena_copy(&arena, shown.bytes, shown.length)
             : rs_arena_format(&arena, "!%s; %s", reason.cause, reason.detail ? reason.detail : "");
    if (outcome[0] != '!' || fits || !strstr(got, outcome + 1))
        assert_string_equal(got, outcome);
    assert_true(fits || in.kind == RS_FAULT || rs_value_identical(&reason.value, &in));
    rs_arena_free(&arena);
}

/* `pairs` holds texts, each followed by its outcome, and then NULL. */
static void check_texts(rs_conversion conversion, const char *const *pairs)
{
    for (; *pairs; pairs += 2)
        check(conversion, rs_value_string(pairs[0]), pairs[1]);
}

#define CHECK(conversion, ...) check_texts(conversion, (const char *const[]){__VA_ARGS__, NULL})
#define AS(name, ...)          ((rs_conversion){.type = RS_TYPE_##name, __VA_ARGS__})

static void null_passes_and_a_fault_rejects_whatever_the_type(void **state)
{
    (void)state;
    for (rs_type type = RS_TYPE_TEXT; rs_type_name(type); type++) {
        const rs_conversion conversion = {.type = type};
        rs_value value = {.kind = RS_NULL};
        assert_true(rs_convert(&value, &value, &conversion, NULL, NULL));
        assert_int_equal(value.kind, RS_NULL);
        check(conversion, (rs_value){.kind = RS_FAULT, .length = 7, .bytes = "#DIV/0!"},
              "!#DIV/0!");
    }
}

static void text_takes_anything_that_is_text(void **state)
{
    (void)state;
    CHECK(AS(TEXT, ), " 007 ", " 007 ", "", "");
    check(AS(TEXT, ), rs_value_integer(-4), "-4");
    check(AS(TEXT, ), rs_value_real(19.99), "19.99");
    check(AS(TEXT, ), rs_value_blob("é", 2), "é");
    check(AS(TEXT, ), rs_value_blob("\xe9", 1), "!not text");
    check(AS(TEXT, ), rs_value_text("a\0b", 3), "!NUL");
}

static void integers_are_whole_and_in_range(void **state)
{
    (void)state;
    CHECK(AS(INTEGER, ), " +042 ", "42", "-0", "0", "7.000", "7", "2.5e1", "25", "1500E-2", "15");
    CHECK(AS(INTEGER, ), "0e99999999999999999999", "0", "1e99999999999999999999", "!out of range");
    CHECK(AS(INTEGER, ), "9223372036854775807", "9223372036854775807", "9223372036854775808",
          "!64");
    CHECK(AS(INTEGER, ), "-9223372036854775808", "-9223372036854775808");
    CHECK(AS(INTEGER, ), "-9223372036854775809", "!range", "18446744073709551617", "!range");
    CHECK(AS(INTEGER, ), "1.5", "!whole", "1.00000000000000000001", "!whole", "", "!empty");
    CHECK(AS(ULONG, ), "4294967295", "4294967295", "4294967296", "!range", "-1", "!range");
    check(AS(INTEGER, ), rs_value_real(0x1p62), "4611686018427387904");
    check(AS(INTEGER, ), rs_value_real(0x1p63), "!out of range");
    check(AS(INTEGER, ), rs_value_real(nextafter(3, 4)), "!whole");
}

static void no_numeric_type_takes_what_is_not_a_number(void **state)
{
    (void)state;
    static const char *const texts[] = {"-",   ".",   "1e",  "e5",   "1e+", "--1", "+-1",
                                        "1 2", "0x1", "12a", "1..2", "NaN", "inf", "1.2.3"};
    for (rs_type type = RS_TYPE_INTEGER; type <= RS_TYPE_DECIMAL; type++) {
        for (size_t i = 0; i < RS_COUNT(texts); i++)
            CHECK((rs_conversion){.type = type}, texts[i], "!not a number");
        check((rs_conversion){.type = type}, rs_value_real(INFINITY), "!finite");
    }
}

static void reals_are_finite_and_never_vanish(void **state)
{
    (void)state;
    CHECK(AS(REAL, ), "47.9095993", "47.9095993", ".5", "0.5", "-0.0", "0", "1e-3", "0.001");
    CHECK(AS(REAL, ), "9007199254740993", "9007199254740992", "1e309", "!range", "1e-400",
          "!range");
}

static void decimals_keep_every_digit_and_no_spare_zero(void **state)
{
    (void)state;
    CHECK(AS(DECIMAL, ), "12.50", "12.5", "100", "100", "100.00", "100", "-0.00", "0", "5.", "5");
    CHECK(AS(DECIMAL, ), "-.050", "-0.05", "007", "7", "1.25E+3", "1250", "-0.10", "-0.1");
    CHECK(AS(DECIMAL, ), "1234567890123456789012.34", "1234567890123456789012.34");
    CHECK(AS(DECIMAL, ), "1e63",
          "1000000000000000000000000000000000000000000000000000000000000000");
    CHECK(AS(DECIMAL, ), "1e64", "!at most 64", "1e-65", "!at most 64", "1e999999999", "!digits");
}

static void a_stored_real_reads_back_as_its_decimal(void **state)
{
    (void)state;
    check(AS(DECIMAL, ), rs_value_real(19.99), "19.99");
    check(AS(DECIMAL, ), rs_value_real(nextafter(47.9095993, 0)), "47.9095993");
    check(AS(DECIMAL, ), rs_value_real(0.1234567890123456), "0.1234567890123456");
    check(AS(DECIMAL, ), rs_value_real(0x1p53), "9007199254740992");
    check(AS(DECIMAL, .decimal = ","), rs_value_real(1.5), "1.5");
}

static void quick_and_general_paths_read_numbers_alike(void **state)
{
    (void)state;
    uint64_t seed = 1;
    rs_arena arena = {0};
    for (int round = 0; round < 20000; round++) {
        /* The space in front is forgiven, but only by the general path. */
        char text[8] = " ";
        const size_t length = 1 + random_below(&seed, sizeof text - 1);
        for (size_t i = 1; i <= length; i++)
            text[i] = "000019.-"[random_below(&seed, 8)];
        const rs_conversion conversion = round % 2 ? AS(DECIMAL, ) : AS(INTEGER, );
        rs_value quick = rs_value_text(text + 1, length), general = rs_value_text(text, length + 1);
        rs_reject_reason reason;
        const bool fits = rs_convert(&quick, &quick, &conversion, &arena, &reason);
        assert_int_equal(fits, rs_convert(&general, &general, &conversion, &arena, &reason));
        assert_true(!fits || rs_value_identical(&quick, &general));
        rs_arena_reset(&arena);
    }
    rs_arena_free(&arena);
}

static void marks_are_stated_and_never_guessed(void **state)
{
    (void)state;
    const rs_conversion english = AS(DECIMAL, .grouping = ",");
    const rs_conversion german = AS(DECIMAL, .decimal = ",", .grouping = ".");
    const rs_conversion french = AS(REAL, .decimal = ",", .grouping = "\u00a0");
    CHECK(english, "-1,234,567.50", "-1234567.5", "1234567", "1234567", "1,23", "!not a number");
    CHECK(english, "1234,567", "!", ",123", "!", "1,", "!", "1,2345", "!", "0,123", "!");
    CHECK(english, "1.234,567", "!decimal=\",\"", "12,34,567", "!");
    CHECK(german, "1.234,5", "1234.5", "1.234", "1234", "1.5", "!point");
    CHECK(french, "1\u00a0234,5", "1234.5", "1 234,5", "!grouping=\" \"");
    CHECK(AS(INTEGER, ), "1,234", "!grouping=\",\"", "1,234", "!decimal=\",\"");
}

static void dates_without_a_format_are_unambiguous(void **state)
{
    (void)state;
    CHECK(AS(DATE, ), " 2020-02-29 ", "2020-02-29", "2024/1/5", "2024-01-05");
    CHECK(AS(DATE, ), "5 MARCH 1999", "1999-03-05", "05-mar-1999", "1999-03-05");
    CHECK(AS(DATE, ), "03/04/2024", "!\"%d/%m/%Y\"", "3.4.2024", "!\"%d.%m.%Y\"", "24-01-05", "!");
    CHECK(AS(DATE, ), "20240105", "!format", "5 Mar 99", "!", "today", "!", "2024-01-05x", "!");
}

static void the_calendar_judges_every_date(void **state)
{
    (void)state;
    CHECK(AS(DATE, ), "2021-02-29", "!February 2021 has 28 days", "1900-02-29", "!28 days");
    CHECK(AS(DATE, ), "2000-02-29", "2000-02-29", "2024-13-01", "!no month 13");
    CHECK(AS(DATE, ), "2024-01-00", "!no day 0", "0000-01-01", "!no year 0", "20x4-01-01", "!");
    CHECK(AS(DATE, .format = "%d/%m/%Y"), "31/04/2024", "!April 2024 has 30 days");
    CHECK(AS(DATE, .format = "%Y-%j"), "2024-366", "2024-12-31", "2023-366", "!no such date");
    CHECK(AS(DATE, .format = "%a %F"), "Sun 2024-01-07", "2024-01-07", "Mon 2024-01-07", "!Sunday");
    CHECK(AS(DATETIME, ), "2024-01-05 24:00:00", "!no such time", "2024-01-05 23:59:60", "!time");
}

static void a_time_is_never_cut_off(void **state)
{
    (void)state;
    CHECK(AS(DATE, ), "2024-01-05T00:00:00.000", "2024-01-05", "2024-01-05 00:00:01", "!datetime");
    CHECK(AS(DATE, ), "2024-01-05 00:00:00.5", "!time", "2024-01-05 00:00+02:00", "2024-01-05");
    CHECK(AS(DATE, .format = "%F %R"), "2024-01-05 09:30", "!cannot hold a time");
    CHECK(AS(DATETIME, ), "2024-01-05 09:30:00.1234567890", "2024-01-05 09:30:00.123456789");
    CHECK(AS(DATETIME, ), "2024-01-05 09:3", "!", "2024-01-05 09:30:0", "!", "2024-01-05 09", "!");
}

static void offsets_are_turned_into_utc(void **state)
{
    (void)state;
    CHECK(AS(DATETIME, ), "2024-01-01T00:30:00,50+01:00", "2023-12-31 23:30:00.5");
    CHECK(AS(DATETIME, ), "2024-02-28 22:00-0330", "2024-02-29 01:30:00");
    CHECK(AS(DATETIME, ), "2024-01-05 09:30:00+00", "2024-01-05 09:30:00");
    CHECK(AS(DATETIME, ), "5 Jan 2024 9:30 UTC", "2024-01-05 09:30:00");
    CHECK(AS(DATETIME, ), "2024-01-05", "2024-01-05 00:00:00", "2024-01-05 09:30 CET", "!");
    CHECK(AS(DATETIME, ), "9999-12-31 23:00-02:00", "!9999", "0001-01-01 00:00+01", "!range");
}

static void a_format_must_fit_the_whole_text(void **state)
{
    (void)state;
    CHECK(AS(DATE, .format = "%m/%d/%y"), "1/2/68", "2068-01-02", "1/2/69", "1969-01-02");
    CHECK(AS(DATE, .format = "%d/%m/%Y"), "1/2/24", "!%d/%m/%Y", "1/2/2024 x", "!", "1/2/20245",
          "!");
    CHECK(AS(DATE, .format = "%Y%m%d"), "20241105", "2024-11-05", "2024115", "!");
    CHECK(AS(DATE, .format = "%B %Y"), "june 2024", "2024-06-01");
    CHECK(AS(DATE, .format = "%G-W%V"), "2025-W01", "2024-12-30", "2020-W53", "2020-12-28",
          "2024-W53", "!week", "2024-W00", "!week");
    CHECK(AS(DATE, .format = "%Y %U"), "2025 00", "2025-01-01", "2025 1", "2025-01-05", "2023 00",
          "!week");
    CHECK(AS(DATE, .format = "%Y %W %a"), "2025 00 Mon", "!week", "2025 52 Thu", "!week");
    CHECK(AS(DATE, .format = "%F %W"), "2025-01-06 01", "2025-01-06", "2025-01-06 02", "!week");
    CHECK(AS(DATE, .format = "%Y年%-m月%-d日 %%"), "2024年1月5日 %", "2024-01-05");
    CHECK(AS(DATETIME, .format = "%F %I:%M %p"), "2024-01-05 12:05 am", "2024-01-05 00:05:00");
    CHECK(AS(DATETIME, .format = "%F %r"), "2024-01-05 1:05:09 PM", "2024-01-05 13:05:09");
    CHECK(AS(DATETIME, .format = "%F %T.%f%z"), "2024-01-05 10:00:01.20+0100",
          "2024-01-05 09:00:01.2");
    CHECK(AS(DATETIME, .format = "%F %T"), "2024-01-05 10:00:01.20", "2024-01-05 10:00:01.2");
    CHECK(AS(DATETIME, .format = "%s"), "86400.5", "1970-01-02 00:00:00.5", "-1",
          "1969-12-31 23:59:59");
    check(AS(DATE, .format = "%Y%m%d"), rs_value_integer(20240105), "2024-01-05");
}

static void whatever_libc_prints_reads_back_in_any_zone(void **state)
{
    (void)state;
    static const char *const formats[] = {
        "%c",           "%A %e %B %Y %r", "%Y%j%H%M%S",  "%d.%m.%Y %T %z",   "%u %FT%X",
        "%G-W%V-%u %T", "%C%y %U %a %T",  "%Y %W %w %T", "%F %G %V %U %W %T"};
    uint64_t seed = 2;
    setenv("TZ", "EST5EDT", 1);
    tzset();
    for (size_t round = 0; round < 3000; round++) {
        const time_t second = (time_t)random_below(&seed, 280000000000) - 30000000000;
        const long offset = ((long)random_below(&seed, 105) - 48) * 900;
        const char *format = formats[round % RS_COUNT(formats)];
        const time_t shifted = second + (strstr(format, "%z") ? offset : 0);
        struct tm utc, local;
        char text[80], canonical[32];
        gmtime_r(&shifted, &local)->tm_gmtoff = offset;
        size_t (*fingerprint)(char *, size_t, const char *, const struct tm *) = strftime;
        fingerprint(text, sizeof text, format, &local);
        strftime(canonical, sizeof canonical, "%F %T", gmtime_r(&second, &utc));
        CHECK(AS(DATETIME, .format = format), text, canonical);
        CHECK(AS(DATETIME, ), canonical, canonical);
    }
}

static void booleans_and_labels_take_any_case(void **state)
{
    (void)state;
    static const rs_option options[] = {{"Yes", "0"}, {"No", "1"}, {"Fermé", "7"}, {"7", "9"}};
    const rs_conversion status = AS(ENUM, .options = options, .option_count = RS_COUNT(options));
    CHECK(AS(BOOLEAN, ), " TRUE ", "1", "n", "0", "Y", "1", "0", "0", "2", "!", "on", "!yes/no");
    check(AS(BOOLEAN, ), rs_value_real(1), "1");
    CHECK(status, " FERMÉ ", "7", "True", "0", "false", "1", "1", "1", "7", "9");
    CHECK(status, "Open", "!the labels are Yes, No, Fermé, 7", "y", "!unknown label");
    check(status, rs_value_integer(9), "9");
    check(AS(ENUM, ), rs_value_integer(3), "3");
}

static void encoded_attachments_are_decoded_strictly(void **state)
{
    (void)state;
    const rs_conversion base64 = AS(ATTACH, .format = "base64"), hex = AS(ATTACH, .format = "hex");
    CHECK(base64, "AP8Q\r\nAA==", "x'00ff1000'", "AP8=", "x'00ff'", "", "x''");
    CHECK(base64, "AP8", "!cut short", "A===", "!", "AA==AA==", "!", "AP-_", "!");
    CHECK(hex, "00fF 10", "x'00ff10'", "\\x0a", "x'0a'", "0a1", "!pairs", "0g", "!");
    CHECK(AS(ATTACH, ), "00", "!set format");
    check(hex, rs_value_blob("00", 2), "x'3030'");
}

static void make_file(const char *path, size_t size)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(ftruncate(fileno(file), (off_t)size), 0);
    assert_int_equal(fclose(file), 0);
}

static void an_attached_file_stays_under_its_folder(void **state)
{
    (void)state;
    static const char *const made[] = {"feed/a",    "feed/huge", "feed/in", "feed/out",
                                       "feed/pipe", "feed",      "feedback"};
    char root[] = "/tmp/rowsmith-attach-XXXXXX";
    assert_int_equal(chdir(mkdtemp(root)), 0);
    assert_int_equal(mkdir("feed", 0700) | mkfifo("feed/pipe", 0600), 0);
    assert_int_equal(symlink("a", "feed/in") | symlink("../feedback", "feed/out"), 0);
    make_file("feed/a", 2);
    make_file("feed/huge", RS_MAX_RECORD_BYTES + 1);
    make_file("feedback", 1);
    const rs_conversion file = AS(ATTACH, .format = "file", .folder = "feed");
    CHECK(file, "a", "x'0000'", "in", "x'0000'", "../feed/a", "x'0000'", "b", "!No such file");
    CHECK(file, "../feedback", "!outside", "out", "!outside", root, "!outside");
    CHECK(file, "huge", "!64 MiB", "pipe", "!ordinary file", ".", "!ordinary file");
    for (size_t i = 0; i < RS_COUNT(made); i++)
        assert_int_equal(remove(made[i]), 0);
    assert_int_equal(chdir("/") | rmdir(root), 0);
}

static void a_setting_that_cannot_work_is_refused(void **state)
{
    (void)state;
    static const rs_option twice[] = {{"Open", "0"}, {"Open", "1"}};
    const struct {
        rs_conversion conversion;
        const char *words;
    } cases[] = {
        {AS(TEXT, .format = "%F"), "format means nothing to type text"},
        {AS(DATE, .grouping = ","), "grouping means nothing"},
        {AS(INTEGER, .options = twice, .option_count = 1), "<option> means nothing"},
        {AS(ENUM, .options = twice, .option_count = 2), "stands for both"},
        {AS(REAL, .decimal = "comma"), "cannot be the decimal mark"},
        {AS(AUTO, .grouping = "0"), "cannot be the grouping mark"},
        {AS(DECIMAL, .grouping = "."), "both the decimal and the grouping"},
        {AS(ATTACH, .format = "zip"), "no format \"zip\""},
        {AS(DATE, .format = "dd/MM/yyyy"), "no year"},
        {AS(DATE, .format = "%d/%M/%Y"), "no month"},
        {AS(DATE, .format = "%Y-%q"), "unknown directive %q"},
        {AS(DATE, .format = "%Y-W%V"), "half of an ISO week"},
        {AS(DATE, .format = "%G-W%V %j"), "no year"},
        {AS(DATE, .format = "%C %F"), "no year within it"},
        {AS(DATE, .format = "%F%"), "unknown directive %"},
        {AS(DATETIME, .format = "%F %H:%m"), "twice, at %m"},
        {AS(DATETIME, .format = "%F %I:%M"), "no AM or PM"},
    };
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        rs_error err;
        assert_int_equal(rs_conversion_check(&cases[i].conversion, "job.xml:3", &err), RS_EJOB);
        assert_string_equal(err.where, "job.xml:3");
        assert_non_null(strstr(err.message, cases[i].words));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_passes_and_a_fault_rejects_whatever_the_type),
        cmocka_unit_test(text_takes_anything_that_is_text),
        cmocka_unit_test(integers_are_whole_and_in_range),
        cmocka_unit_test(no_numeric_type_takes_what_is_not_a_number),
        cmocka_unit_test(reals_are_finite_and_never_vanish),
        cmocka_unit_test(decimals_keep_every_digit_and_no_spare_zero),
        cmocka_unit_test(a_stored_real_reads_back_as_its_decimal),
        cmocka_unit_test(quick_and_general_paths_read_numbers_alike),
        cmocka_unit_test(marks_are_stated_and_never_guessed),
        cmocka_unit_test(dates_without_a_format_are_unambiguous),
        cmocka_unit_test(the_calendar_judges_every_date),
        cmocka_unit_test(a_time_is_never_cut_off),
        cmocka_unit_test(offsets_are_turned_into_utc),
        cmocka_unit_test(a_format_must_fit_the_whole_text),
        cmocka_unit_test(whatever_libc_prints_reads_back_in_any_zone),
        cmocka_unit_test(booleans_and_labels_take_any_case),
        cmocka_unit_test(encoded_attachments_are_decoded_strictly),
        cmocka_unit_test(an_attached_file_stays_under_its_folder),
        cmocka_unit_test(a_setting_that_cannot_work_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
