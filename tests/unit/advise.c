/* Surveys, drafts and trials, as the workbench uses them. */
#include "unit.h"

#include "base/text.h"

#include <rowsmith.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define OK(call) assert_string_equal((call) == RS_OK ? "" : err.message, "")

static rs_error err;

typedef struct {
    char folder[32];
    const char *file;
    rs_job *job;
    rs_profile *profile;
    rs_catalog *catalog;
    rs_advice *advice;
    rs_trial *trial;
} bench;

static int set_up(void **state)
{
    bench *b = *state = malloc(sizeof *b);
    *b = (bench){.folder = "/tmp/rowsmith-advise-XXXXXX", .job = rs_job_new()};
    return mkdtemp(b->folder) ? chdir(b->folder) : -1;
}

static int tear_down(void **state)
{
    bench *b = *state;
    rs_trial_free(b->trial);
    rs_advice_free(b->advice);
    rs_catalog_free(b->catalog);
    rs_profile_free(b->profile);
    rs_job_free(b->job);
    unlink("shop.db");
    const int failed = unlink(b->file) || chdir("/") || rmdir(b->folder);
    free(b);
    return failed;
}

/* With `schema` NULL there is no database. */
static void survey(bench *b, const char *file, const char *content, const char *schema)
{
    FILE *stream = fopen(b->file = file, "w");
    fputs(content, stream);
    assert_int_equal(fclose(stream), 0);
    if (schema) {
        sqlite3 *db = NULL;
        sqlite3_open("shop.db", &db);
        assert_int_equal(sqlite3_exec(db, schema, NULL, NULL, NULL), SQLITE_OK);
        sqlite3_close(db);
    }
    OK(rs_draft_source(b->job, file, NULL, &err));
    OK(rs_draft_database(b->job, "shop.db", &err));
    OK(rs_profile_read(&b->profile, b->job, RS_ALL_ROWS, true, NULL, &err));
    OK(rs_catalog_read(&b->catalog, b->job, NULL, NULL, NULL, &err));
}

static rs_draft_options options_for(bench *b, const char *table)
{
    rs_advice_free(b->advice);
    return (rs_draft_options){.profile = b->profile, .catalog = b->catalog, .table = table};
}

static rs_element *draft(bench *b, const char *table)
{
    const rs_draft_options options = options_for(b, table);
    OK(rs_draft_target(&b->advice, b->job, &options, &err));
    return rs_element_child(rs_job_root(b->job), "target");
}

static const rs_trial *try_job(bench *b, uint64_t max_rows)
{
    rs_trial_free(b->trial);
    OK(rs_trial_run(&b->trial, b->job, max_rows, NULL, &err));
    return b->trial;
}

static const char *match_of(const rs_element *table)
{
    return rs_element_get(rs_element_child(table, "match"), RS_CONTENT);
}

static void assert_text(rs_text text, const char *expected)
{
    assert_true(rs_text_equal(text, rs_text_of(expected)));
}

static void a_profile_counts_values_and_lists_malformed_rows(void **state)
{
    bench *b = *state;
    survey(b, "feed.csv", "k,colour\n1,red\n2,blue\n3,blue\n4,a,b\n5,\n", NULL);
    const rs_field_info *colour = &b->profile->fields[1];
    assert_true(b->profile->complete);
    assert_int_equal(b->profile->rows, 5);
    assert_int_equal(colour->empty, 1);
    assert_text(colour->values[0].value, "blue");
    assert_int_equal(colour->values[0].rows, 2);
    assert_false(b->catalog->exists);

    rs_rows *rows = NULL;
    const rs_listed *page = NULL;
    size_t count = 0;
    OK(rs_profile_rows(&rows, b->profile, true, NULL, NULL, &err));
    OK(rs_rows_fetch(&page, &count, rows, 0, 10, &err));
    assert_int_equal(count, 1);
    assert_int_equal(page->position, 3);
    assert_int_equal(page->report.line, 5);
    assert_text(page->report.record, "4,a,b");
    rs_rows_free(rows);
}

static void a_sample_knows_whether_it_is_the_whole(void **state)
{
    bench *b = *state;
    survey(b, "feed.csv", "k\n1\n2\n3\n", NULL);
    for (uint64_t rows = 2; rows <= 3; rows++) {
        rs_profile_free(b->profile);
        OK(rs_profile_read(&b->profile, b->job, rows, false, NULL, &err));
        assert_int_equal(b->profile->rows, rows);
        assert_int_equal(b->profile->complete, rows == 3);
    }
}

static void the_table_that_takes_most_fields_ranks_first(void **state)
{
    bench *b = *state;
    survey(b, "feed.csv", "Item No,Price\n1,2\n",
           "CREATE TABLE a (price); CREATE TABLE b (item_number, price);"
           "CREATE VIEW c AS SELECT * FROM b; INSERT INTO b VALUES (1, NULL)");
    rs_rank ranks[3];
    assert_int_equal(rs_draft_rank(ranks, b->profile, b->catalog), 2);
    assert_string_equal(ranks[0].table->name, "b");
    assert_int_equal(ranks[0].matched, 2);
    assert_int_equal(ranks[0].table->rows, 1);
    assert_null(ranks[0].table->sample[1].bytes);
}

static void keys_toggle_unless_the_qualification_is_more_than_keys(void **state)
{
    bench *b = *state;
    survey(b, "feed.csv", "code,site\n1,a\n2,a\n", NULL);
    rs_element *target = draft(b, "item");
    assert_string_equal(match_of(target), "'code' = $code$");
    OK(rs_draft_key(target, "site", true, &err));
    assert_string_equal(match_of(target), "'code' = $code$ AND 'site' = $site$");
    OK(rs_draft_key(target, "code", false, &err));
    assert_string_equal(match_of(target), "'site' = $site$");
    assert_false(rs_draft_is_key(target, "code"));
    assert_null(rs_element_get(rs_element_child(target, "map"), "checksum"));

    const char *own = "'code' = $code$ OR 'site' = $site$";
    OK(rs_element_set(rs_element_child(target, "match"), RS_CONTENT, own, &err));
    assert_true(rs_draft_is_key(target, "code"));
    assert_int_equal(rs_draft_key(target, "code", false, &err), RS_EJOB);
    assert_string_equal(match_of(target), own);
}

static void a_key_follows_its_column_to_another_field(void **state)
{
    bench *b = *state;
    survey(b, "feed.csv", "day,other\n2024-01-31,25/12/2023\n",
           "CREATE TABLE item (day DATE UNIQUE)");
    rs_element *target = draft(b, "item");
    const rs_draft_options options = options_for(b, NULL);
    OK(rs_draft_column(&b->advice, target, "day", "other", &options, &err));
    assert_string_equal(rs_element_get(rs_element_child(target, "map"), "format"), "%d/%m/%Y");
    assert_string_equal(match_of(target), "'day' = $other$");
}

static void a_child_is_linked_by_its_foreign_key(void **state)
{
    bench *b = *state;
    survey(b, "feed.json", "{\"no\": 1, \"lines\": [{\"sku\": \"a\"}, {\"sku\": \"b\"}]}\n",
           "CREATE TABLE sale (id INTEGER PRIMARY KEY, no INT UNIQUE);"
           "CREATE TABLE line (owner INT REFERENCES sale, sku TEXT)");
    assert_int_equal(b->profile->part_count, 1);
    rs_element *target = draft(b, "sale");
    const rs_draft_options options = options_for(b, "line");
    OK(rs_draft_child(&b->advice, target, b->profile->parts[0], &options, &err));
    const rs_element *link = rs_element_child(rs_element_child(target, "child"), "link");
    assert_string_equal(rs_element_get(link, "parent"), "id");
    assert_string_equal(rs_element_get(link, "to"), "owner");
    OK(rs_job_validate(b->job, &err));
    const rs_map_trial *sku = &try_job(b, RS_ALL_ROWS)->maps[1];
    assert_int_equal(sku->place, 1);
    assert_int_equal(sku->converted, 2);
}

static void a_trial_shows_what_each_value_becomes(void **state)
{
    bench *b = *state;
    survey(b, "feed.csv", "k,due\n1,25/12/2023\n2,31/02/2024\n3,25/12/2023\n",
           "CREATE TABLE item (k INT UNIQUE, due DATE)");
    draft(b, "item");
    const rs_map_trial *due = &try_job(b, RS_ALL_ROWS)->maps[1];
    assert_int_equal(due->converted, 2);
    assert_int_equal(due->failed, 1);
    assert_int_equal(due->failures.items[0].line, 3);
    assert_non_null(due->failures.items[0].reason);
    assert_text(due->values.items[0].after, "2023-12-25");
    assert_int_equal(due->values.items[0].rows, 2);
}

static void a_wrong_map_does_not_stop_the_trial_of_a_table_yet_to_be_made(void **state)
{
    bench *b = *state;
    survey(b, "feed.csv", "a,b,c\n1,2,3\n", NULL);
    rs_element *second = rs_element_next(rs_element_child(draft(b, "item"), "map"), "map");
    OK(rs_element_set(second, "from", "gone", &err));
    OK(rs_element_set(rs_element_next(second, "map"), "from", NULL, &err));
    OK(rs_element_set(rs_element_next(second, "map"), "formula", "1 +", &err));
    const rs_trial *trial = try_job(b, RS_ALL_ROWS);
    assert_int_equal(trial->maps[0].converted, 1);
    assert_non_null(strstr(trial->maps[1].problem, "gone"));
    assert_non_null(trial->maps[2].problem);
    assert_int_equal(trial->match->none, 1);
    assert_int_not_equal(access("shop.db", F_OK), 0);
}

static void the_account_is_the_same_by_scanning_and_by_asking(void **state)
{
    bench *b = *state;
    survey(b, "feed.csv", "k,v\n1,a\n2,a\n3,a\n03,a\n,a\n",
           "CREATE TABLE item (k INT, v TEXT); INSERT INTO item (k) VALUES (1), (2), (2)");
    rs_element *match = rs_element_add(draft(b, "item"), "match");
    const char *const qualifications[] = {"'k' = $k$", "'k' >= $k$ AND 'k' <= $k$"};
    for (size_t i = 0; i < 2; i++) {
        OK(rs_element_set(match, RS_CONTENT, qualifications[i], &err));
        const rs_match_trial *found = try_job(b, RS_ALL_ROWS)->match;
        assert_null(found->problem);
        assert_null(found->index);
        assert_true(found->none == 1 && found->one == 1 && found->several == 1);
        assert_true(found->keyless == 1 && found->repeated == 1);
    }
    OK(rs_element_set(match, RS_CONTENT, "'kk' = $k$", &err));
    assert_non_null(strstr(try_job(b, RS_ALL_ROWS)->match->problem, "kk"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_profile_counts_values_and_lists_malformed_rows),
        TEST(a_sample_knows_whether_it_is_the_whole),
        TEST(the_table_that_takes_most_fields_ranks_first),
        TEST(keys_toggle_unless_the_qualification_is_more_than_keys),
        TEST(a_key_follows_its_column_to_another_field),
        TEST(a_child_is_linked_by_its_foreign_key),
        TEST(a_trial_shows_what_each_value_becomes),
        TEST(a_wrong_map_does_not_stop_the_trial_of_a_table_yet_to_be_made),
        TEST(the_account_is_the_same_by_scanning_and_by_asking),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
