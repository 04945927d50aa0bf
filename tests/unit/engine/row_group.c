/* Where a row group ends, and what becomes of a row once its matches are known. */
#include "engine/write/row_group.h"

#include "fixture.h"

enum { MOST_ROWS = 8 };

static void a_row_group_ends_before_a_key_repeats(void **state)
{
    (void)state;
    /* Each letter is a row's key; a dash is an empty one. */
    static const struct {
        const char *job, *keys;
        size_t limit, length;
    } cases[] = {
        {TARGET, "a", SIZE_MAX, 1},
        {TARGET, "abcd", SIZE_MAX, 4},
        {TARGET, "aa", SIZE_MAX, 1},
        {TARGET, "abcbd", SIZE_MAX, 3},
        {TARGET, "a--b-a", SIZE_MAX, 5},
        {TARGET, "abcd", 2, 2},
        {"<target table='t' mode='append'>" MAPS "</target>", "aaa", SIZE_MAX, 3},
        {MATCHING("'id' = $id$ OR 'v' = $v$"), "abc", SIZE_MAX, 1},
    };
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        fixture f = open_fixture(TABLE, cases[i].job, false);
        const rs_writer writer = {.context = f.context,
                                  .plan = &f.plan,
                                  .group_limit = cases[i].limit,
                                  .connection = {.store = f.context->store}};
        rs_row rows[MOST_ROWS], *list[MOST_ROWS];
        size_t count = 0;
        for (const char *key = cases[i].keys; *key; key++, count++) {
            rows[count] = (rs_row){.key_state = *key == '-' ? RS_KEY_EMPTY : RS_KEY_READ,
                                   .key = rs_key_of((rs_text){key, 1})};
            list[count] = &rows[count];
        }
        assert_int_equal(rs_row_group_length(&writer, list, count), cases[i].length);
        close_fixture(&f);
    }
}

static void the_outcome_follows_mode_flow_and_matches(void **state)
{
    (void)state;
    /* Each match is the same as the row (=) or differs (x). */
    static const struct {
        rs_mode mode;
        rs_flow flow;
        rs_multi_match multi;
        rs_outcome outcome;
        const char *matches;
        size_t used;
    } cases[] = {
        {RS_MODE_UPDATE, RS_FLOW_UPSERT, RS_MULTI_ERROR, RS_INSERTED, "", 0},
        {RS_MODE_UPDATE, RS_FLOW_UPSERT, RS_MULTI_ERROR, RS_UPDATED, "x", 1},
        {RS_MODE_UPDATE, RS_FLOW_UPSERT, RS_MULTI_ERROR, RS_UNCHANGED, "=", 1},
        {RS_MODE_UPDATE, RS_FLOW_UPSERT, RS_MULTI_ERROR, RS_REJECTED, "==", 0},
        {RS_MODE_UPDATE, RS_FLOW_UPSERT, RS_MULTI_SKIP, RS_SKIPPED, "xx", 0},
        {RS_MODE_UPDATE, RS_FLOW_UPSERT, RS_MULTI_FIRST, RS_UNCHANGED, "=x", 1},
        {RS_MODE_UPDATE, RS_FLOW_UPSERT, RS_MULTI_ALL, RS_UPDATED, "=x", 2},
        {RS_MODE_UPDATE, RS_FLOW_UPDATE, RS_MULTI_ERROR, RS_SKIPPED, "", 0},
        {RS_MODE_UPDATE, RS_FLOW_DELETE, RS_MULTI_ERROR, RS_SKIPPED, "", 0},
        {RS_MODE_UPDATE, RS_FLOW_DELETE, RS_MULTI_ERROR, RS_REJECTED, "xx", 0},
        {RS_MODE_UPDATE, RS_FLOW_DELETE, RS_MULTI_ALL, RS_DELETED, "==", 2},
        {RS_MODE_INSERT_ONLY, RS_FLOW_UPSERT, RS_MULTI_ERROR, RS_INSERTED, "", 0},
        {RS_MODE_INSERT_ONLY, RS_FLOW_UPSERT, RS_MULTI_ERROR, RS_SKIPPED, "x", 1},
        {RS_MODE_INSERT_ONLY, RS_FLOW_UPDATE, RS_MULTI_ERROR, RS_UPDATED, "x", 1},
        {RS_MODE_UPDATE_ONLY, RS_FLOW_UPSERT, RS_MULTI_ERROR, RS_SKIPPED, "", 0},
        {RS_MODE_UPDATE_ONLY, RS_FLOW_INSERT, RS_MULTI_ERROR, RS_INSERTED, "", 0},
    };
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        rs_matched_row matches[MOST_ROWS];
        rs_row row = {.flow = cases[i].flow, .matches = matches};
        for (const char *match = cases[i].matches; *match; match++)
            matches[row.match_count++] = (rs_matched_row){.same = *match == '='};
        rs_row_choose_outcome(&row,
                              &(rs_spec){.mode = cases[i].mode, .multi_match = cases[i].multi});
        if (row.outcome != cases[i].outcome || row.used_matches != cases[i].used)
            fail_msg("case %zu: outcome %d, using %zu matches", i, row.outcome, row.used_matches);
        assert_int_equal(row.reason != NULL,
                         row.outcome == RS_SKIPPED || row.outcome == RS_REJECTED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_row_group_ends_before_a_key_repeats),
        cmocka_unit_test(the_outcome_follows_mode_flow_and_matches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
