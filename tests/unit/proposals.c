/* What is proposed for a job that does not use its source well. */
#include "unit.h"

#include "base/buffer.h"

#include <rowsmith.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define OK(call) assert_string_equal((call) == RS_OK ? "" : err.message, "")

static rs_error err;

typedef struct {
    char folder[40];
    rs_job *job;
    rs_profile *profile;
    rs_catalog *catalog;
    rs_proposals *proposals;
    rs_buffer listed;
} bench;

static int set_up(void **state)
{
    bench *b = *state = malloc(sizeof *b);
    *b = (bench){.folder = "/tmp/rowsmith-proposals-XXXXXX"};
    return mkdtemp(b->folder) ? chdir(b->folder) : -1;
}

static int tear_down(void **state)
{
    bench *b = *state;
    rs_buffer_free(&b->listed);
    rs_proposals_free(b->proposals);
    rs_catalog_free(b->catalog);
    rs_profile_free(b->profile);
    rs_job_free(b->job);
    const int failed = unlink("shop.db") || unlink("feed.csv") || unlink("job.xml") || chdir("/") ||
                       rmdir(b->folder);
    free(b);
    return failed;
}

/* The proposals for a job that loads the table t, as "column<field", with ? unless likely. */
static const char *propose(bench *b, const char *schema, const char *feed, const char *outside,
                           const char *inside)
{
    FILE *stream = fopen("feed.csv", "w");
    fputs(feed, stream);
    assert_int_equal(fclose(stream), 0);
    stream = fopen("job.xml", "w");
    fprintf(stream,
            "<transformation><connection url='sqlite:shop.db'/><source type='csv' path='feed.csv'/>"
            "%s<target table='t' mode='append'>%s</target></transformation>",
            outside, inside);
    assert_int_equal(fclose(stream), 0);
    sqlite3 *db = NULL;
    sqlite3_open("shop.db", &db);
    assert_int_equal(sqlite3_exec(db, schema, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);

    OK(rs_job_load(&b->job, "job.xml", &err));
    OK(rs_profile_read(&b->profile, b->job, RS_ALL_ROWS, false, NULL, &err));
    OK(rs_catalog_read(&b->catalog, b->job, NULL, NULL, NULL, &err));
    b->proposals =
        rs_propose(b->job, &(rs_draft_options){.profile = b->profile, .catalog = b->catalog});
    for (size_t i = 0; i < b->proposals->count; i++) {
        const rs_proposal *at = &b->proposals->items[i];
        rs_buffer_format(&b->listed, "%s%s<%s%s", i ? " " : "",
                         at->column ? at->column : at->missing, at->field ? at->field : "",
                         at->likely ? "" : "?");
    }
    return rs_buffer_string(&b->listed);
}

static void assert_accepting_gives(bench *b, const char *wanted)
{
    static const bool all[] = {true, true, true, true};
    assert_true(b->proposals->count <= RS_COUNT(all));
    rs_advice *advice = NULL;
    OK(rs_proposals_apply(&advice, b->job, b->proposals, all,
                          &(rs_draft_options){.profile = b->profile, .catalog = b->catalog}, &err));
    rs_advice_free(advice);
    char *text = rs_job_text(b->job);
    assert_string_equal(strstr(text, wanted) ? wanted : text, wanted);
    free(text);
}

static void names_and_stored_values_come_before_position(void **state)
{
    assert_string_equal(propose(*state,
                                "CREATE TABLE t (town TEXT, c TEXT, emp_no TEXT);"
                                "INSERT INTO t (town) VALUES ('Bath'), ('York'), ('Hull')",
                                "Employee No,ORT,X\n1,Bath,a\n2,York,b\n3,Hull,c\n", "", ""),
                        "town<ORT c<X emp_no<Employee No");
}

static void position_is_not_trusted_when_the_counts_differ(void **state)
{
    assert_string_equal(propose(*state, "CREATE TABLE t (a TEXT, b TEXT, c TEXT, z TEXT, d TEXT)",
                                "P,Q,z,R\nk,l,m,n\n", "", "<map from='z' to='z'/>"),
                        "a<P? b<Q? d<R");
}

static void a_field_is_not_proposed_for_a_column_that_cannot_take_it(void **state)
{
    assert_string_equal(propose(*state,
                                "CREATE TABLE t (id INTEGER PRIMARY KEY, n REAL, row_checksum)",
                                "P\nword\n", "", ""),
                        "");
}

static void a_rename_reaches_every_use_and_no_text(void **state)
{
    assert_string_equal(propose(*state, "CREATE TABLE t (a TEXT, b TEXT)", "a,DATE\n1,2\n",
                                "<variable name='V' default='1'/>"
                                "<filter>($old$)  != \"$old$\" AND $OLD$ > ${V}</filter>",
                                "<map from='a' to='a'/><map from='old' to='b'/>"),
                        "b<DATE");
    assert_accepting_gives(*state, "($date$)  != \"$old$\" AND $date$ > ${V}");
}

static void a_derived_field_is_not_missing_but_what_it_reads_may_be(void **state)
{
    assert_string_equal(propose(*state, "CREATE TABLE t (a TEXT)", "Full Name\nx\n",
                                "<derive name='d'>$full_name$ + $gone$</derive>",
                                "<map from='d' to='a'/>"),
                        "full_name<Full Name gone<?");
}

static void a_format_is_changed_only_when_most_dates_fail(void **state)
{
    assert_string_equal(
        propose(*state, "CREATE TABLE t (a DATE, b DATE)",
                "a,b\n31.01.2025,31/01/2025\n28.02.2025,soon\n30.03.2025,30/03/2025\n", "",
                "<map from='a' to='a' format='%d/%m/%Y'/>"
                "<map from='b' to='b' format='%d/%m/%Y'/>"),
        "a<a");
    assert_accepting_gives(*state, "to=\"a\" format=\"%d.%m.%Y\"");
}

static void words_for_an_integer_column_are_looked_up_in_the_shortest_table(void **state)
{
    assert_string_equal(propose(*state,
                                "CREATE TABLE t (s INTEGER);"
                                "CREATE TABLE log (id INTEGER PRIMARY KEY, s TEXT);"
                                "INSERT INTO log (s) VALUES ('on'), ('held'), ('on');"
                                "CREATE TABLE state (rank INTEGER, w TEXT, n INTEGER PRIMARY KEY);"
                                "INSERT INTO state (w) VALUES ('on'), ('held')",
                                "s\non\nheld\nlost\n", "", "<map from='s' to='s'/>"),
                        "s<s");
    assert_accepting_gives(*state, "state");
    const rs_lookup *lookup = &((bench *)*state)->proposals->items->lookup;
    assert_string_equal(lookup->search, "w");
    assert_string_equal(lookup->result, "n");
}

static void no_codes_are_invented_for_words_that_another_table_numbers(void **state)
{
    bench *b = *state;
    propose(b,
            "CREATE TABLE t (s INTEGER); CREATE TABLE state (w TEXT, n INTEGER);"
            "INSERT INTO state VALUES ('up', 40), ('held', 50)",
            "s\nup\nup\nheld\n", "", "<map from='s' to='s'/>");
    rs_element *target = rs_element_child(rs_job_root(b->job), "target");
    rs_advice *advice = NULL;
    OK(rs_draft_column(&advice, target, "s", "s",
                       &(rs_draft_options){.profile = b->profile, .catalog = b->catalog}, &err));
    rs_advice_free(advice);
    const rs_element *first = rs_element_child(rs_element_child(target, "map"), "option");
    assert_string_equal(rs_element_get(first, "value"), "40");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(names_and_stored_values_come_before_position),
        TEST(position_is_not_trusted_when_the_counts_differ),
        TEST(a_field_is_not_proposed_for_a_column_that_cannot_take_it),
        TEST(a_rename_reaches_every_use_and_no_text),
        TEST(a_derived_field_is_not_missing_but_what_it_reads_may_be),
        TEST(a_format_is_changed_only_when_most_dates_fail),
        TEST(words_for_an_integer_column_are_looked_up_in_the_shortest_table),
        TEST(no_codes_are_invented_for_words_that_another_table_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
