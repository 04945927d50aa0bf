/* Stored previews: lists, findings and export. */
#include "unit.h"

#include "base/text.h"
#include "scratch/record_file.h"

#include <rowsmith.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static rs_error err;

static void add_update(rs_preview *preview, uint64_t line, bool stamp_differs, const char *price)
{
    const rs_change changes[] = {
        {"stamp", rs_text_of("old"), rs_text_of(stamp_differs ? "new" : "old"), stamp_differs,
         true},
        {"price", rs_text_of("1"), rs_text_of(price), !price || strcmp(price, "1") != 0, true},
    };
    rs_preview_add(preview, &(rs_report){.outcome = RS_UPDATED,
                                         .file = "feed.csv",
                                         .line = line,
                                         .key = "k",
                                         .changes = changes,
                                         .change_count = 2});
}

static void add_reject(rs_preview *preview, uint64_t line, const char *cause, const char *field)
{
    rs_preview_add(
        preview,
        &(rs_report){
            .outcome = RS_REJECTED, .line = line, .reason = cause, .cause = cause, .field = field});
}

static const rs_listed *fetch(rs_rows *rows, uint64_t at)
{
    const rs_listed *page = NULL;
    size_t count = 0;
    assert_int_equal(rs_rows_fetch(&page, &count, rows, at, 1, &err), RS_OK);
    assert_int_equal(count, at < rs_rows_count(rows));
    return page;
}

static void a_record_file_gives_back_any_run_of_entries(void **state)
{
    (void)state;
    enum { ENTRIES = 40000 };
    char bytes[64];
    uint64_t seed = 1;
    rs_arena arena = {0};
    rs_record_file *record_file = rs_record_file_new();
    for (size_t i = 0; i < ENTRIES; i++) {
        memset(bytes, (int)(i % 251), sizeof bytes);
        assert_int_equal(rs_record_file_add(record_file, (rs_text){bytes, i % sizeof bytes}, &err),
                         RS_OK);
    }
    for (size_t round = 0; round < 50; round++) {
        const size_t first = random_below(&seed, ENTRIES);
        const size_t count = random_below(&seed, ENTRIES - first + 1);
        const rs_text *entries = NULL;
        assert_int_equal(rs_record_file_read(&entries, record_file, first, count, &arena, &err),
                         RS_OK);
        for (size_t i = first; i < first + count; i++) {
            memset(bytes, (int)(i % 251), sizeof bytes);
            assert_true(rs_text_equal(entries[i - first], (rs_text){bytes, i % sizeof bytes}));
        }
        rs_arena_reset(&arena);
    }
    rs_arena_free(&arena);
    rs_record_file_free(record_file);
}

static void rows_come_back_by_position_and_by_text(void **state)
{
    (void)state;
    rs_preview *preview = rs_preview_new();
    for (uint64_t line = 2; line < 10002; line++)
        add_update(preview, line, true, line == 9000 ? "Needle" : NULL);
    rs_rows *rows = NULL;
    assert_int_equal(rs_preview_rows(&rows, preview, RS_UPDATED, NULL, NULL, NULL, &err), RS_OK);
    const rs_report *report = &fetch(rows, 5000)->report;
    assert_int_equal(report->line, 5002);
    assert_string_equal(report->changes[1].column, "price");
    assert_null(report->changes[1].after.bytes);
    fetch(rows, 10000);
    rs_rows_free(rows);

    assert_int_equal(rs_preview_rows(&rows, preview, RS_UPDATED, NULL, "EEDL", NULL, &err), RS_OK);
    assert_int_equal(rs_rows_count(rows), 1);
    assert_int_equal(fetch(rows, 0)->position, 8998);
    rs_rows_free(rows);

    rs_monitor *monitor = rs_monitor_new();
    rs_monitor_cancel(monitor);
    assert_int_equal(rs_preview_rows(&rows, preview, RS_UPDATED, NULL, "x", monitor, &err),
                     RS_ECANCELLED);
    assert_null(rows);
    rs_monitor_free(monitor);
    rs_preview_free(preview);
}

static void rejects_are_grouped_by_cause_and_field(void **state)
{
    (void)state;
    rs_preview *preview = rs_preview_new();
    add_reject(preview, 2, "not a number", "a");
    add_reject(preview, 3, "not a number", "b");
    add_reject(preview, 4, "too many cells", NULL);
    add_reject(preview, 5, "not a number", "b");
    const rs_findings *findings = rs_preview_findings(preview);
    assert_int_equal(findings->cause_count, 3);
    assert_int_equal(findings->causes[1].rows, 2);
    assert_int_equal(findings->causes[1].first_line, 3);
    rs_rows *rows = NULL;
    assert_int_equal(
        rs_preview_rows(&rows, preview, RS_REJECTED, &findings->causes[1], NULL, NULL, &err),
        RS_OK);
    assert_int_equal(fetch(rows, 1)->report.line, 5);
    rs_rows_free(rows);
    rs_preview_free(preview);
}

static void a_column_is_noise_only_if_it_differs_in_most_rows(void **state)
{
    (void)state;
    rs_preview *preview = rs_preview_new();
    for (uint64_t line = 0; line < 8; line++)
        add_update(preview, line, true, "1");
    add_update(preview, 8, true, "2");
    add_update(preview, 9, false, "1");
    const rs_findings *findings = rs_preview_findings(preview);
    assert_string_equal(findings->noisy->column, "stamp");
    assert_int_equal(findings->noisy->rows, 9);
    assert_int_equal(findings->noisy->alone, 8);
    assert_int_equal(findings->checksum_only, 1);

    for (size_t i = 0; i < 100; i++)
        rs_preview_add(preview, &(rs_report){.outcome = RS_UNCHANGED});
    assert_null(rs_preview_findings(preview)->noisy);
    rs_preview_free(preview);
}

static void an_export_holds_no_formula(void **state)
{
    (void)state;
    char path[] = "/tmp/rowsmith-export-XXXXXX", text[256] = "";
    const int fd = mkstemp(path);
    rs_preview *preview = rs_preview_new();
    add_update(preview, 2, true, "=1+1");
    rs_rows *rows = NULL;
    assert_int_equal(rs_preview_rows(&rows, preview, RS_UPDATED, NULL, NULL, NULL, &err), RS_OK);
    assert_int_equal(rs_rows_export(rows, path, NULL, &err), RS_OK);
    assert_true(read(fd, text, sizeof text - 1) > 0);
    assert_string_equal(strchr(text, '\n'),
                        "\n2,updated,k,stamp,old,new,\n2,updated,k,price,1,'=1+1,\n");
    close(fd);
    unlink(path);
    rs_rows_free(rows);
    rs_preview_free(preview);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_file_gives_back_any_run_of_entries),
        cmocka_unit_test(rows_come_back_by_position_and_by_text),
        cmocka_unit_test(rejects_are_grouped_by_cause_and_field),
        cmocka_unit_test(a_column_is_noise_only_if_it_differs_in_most_rows),
        cmocka_unit_test(an_export_holds_no_formula),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
