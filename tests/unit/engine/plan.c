/* Which path a job gets, and how its qualification is split. */
#include "engine/access/grouping.h"

#include "fixture.h"

#define KEYED    "CREATE TABLE t (id INTEGER UNIQUE, v TEXT, row_checksum TEXT);"
#define TRIGGER  "CREATE TRIGGER a AFTER INSERT ON t BEGIN SELECT 1; END;"
#define LINES    "CREATE TABLE line (id INTEGER REFERENCES t (id), v TEXT"
#define LOOKUP   "<map to='v' formula='DBLOOKUP($id$, \"\", \"t\", \"id\", \"v\")'/>"
#define WITH(it) "<target table='t'>" BY_ID it "</target>"
#define DOCUMENT(mode)                                                                             \
    "<target table='t' mode='" mode "'>" BY_ID                                                     \
    "<child table='line'><link parent='id' to='id'/><map from='v' to='v'/></child></target>"

static void assert_reason(const char *reason, const char *words, size_t row)
{
    if (words ? !reason || !strstr(reason, words) : reason != NULL)
        fail_msg("case %zu: expected \"%s\", got \"%s\"", row, words ? words : "",
                 reason ? reason : "");
}

static void each_slow_path_has_its_reason(void **state)
{
    (void)state;
    static const struct {
        const char *schema, *job;
        const char *no_index, *no_row_groups, *no_checked_groups;
    } cases[] = {
        {TABLE, TARGET, NULL, NULL, NULL},
        {TABLE, "<target table='t' mode='append'>" MAPS "</target>", "nothing is", NULL, NULL},
        {TABLE, MATCHING("'id' = $id$ OR 'v' = $v$"), "not ANDed", "not ANDed", NULL},
        {TABLE, MATCHING("'id' = $v$"), "not written", "not written", NULL},
        {TABLE TRIGGER, TARGET, "triggers", "triggers", NULL},
        {TABLE, WITH(LOOKUP), NULL, "lookups", NULL},
        {TABLE, WITH("<map to='v' formula='XREFLOOKUPLOCK_AKEY(\"x\", $id$)'/>"), NULL, "lookups",
         "locks"},
        {KEYED LINES ");", DOCUMENT("delsert"), NULL, "document", NULL},
        {KEYED LINES " UNIQUE);", DOCUMENT("update"), NULL, "document", NULL},
        {KEYED LINES " UNIQUE);", DOCUMENT("delsert"), NULL, "document", "different parents"},
        {TABLE "CREATE TABLE line (id INTEGER, v TEXT);", DOCUMENT("update"), NULL, "document",
         "no unique index"},
        {KEYED LINES " REFERENCES t (id));", DOCUMENT("update"), NULL, "document", "related"},
        {KEYED LINES ");" TRIGGER, DOCUMENT("update"), "triggers", "document", "triggers"},
    };
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        fixture f = open_fixture(cases[i].schema, cases[i].job, false);
        assert_reason(f.plan.why_no_index, cases[i].no_index, i);
        assert_reason(f.plan.why_no_row_groups, cases[i].no_row_groups, i);
        assert_reason(rs_why_no_checked_groups(f.context), cases[i].no_checked_groups, i);
        assert_int_equal(f.plan.writers, 1);
        close_fixture(&f);
    }
}

static void the_plain_plan_takes_no_fast_path(void **state)
{
    (void)state;
    fixture f = open_fixture(TABLE, TARGET, true);
    assert_reason(f.plan.why_no_index, "plain", 0);
    assert_reason(f.plan.why_no_row_groups, "plain", 0);
    assert_reason(f.plan.why_no_read_ahead, "plain", 0);
    assert_false(rs_plan_wants_index(&f.plan, UINT32_MAX));
    close_fixture(&f);
}

static void a_qualification_splits_into_a_condition_and_operands(void **state)
{
    (void)state;
    static const struct {
        const char *job;
        rs_op top;
        size_t operands, keys;
        bool guarded, stable;
    } cases[] = {
        {MATCHING("'id' = $id$"), RS_OP_EQ, 1, 1, false, true},
        {MATCHING("$id$ = 'id' AND 'v' = $v$"), RS_OP_AND, 2, 2, false, true},
        {MATCHING("'id' = $id$ + 1 * 2"), RS_OP_EQ, 1, 1, false, false},
        {MATCHING("'id' = $id$ AND 'id' != $NULL$"), RS_OP_EQ, 1, 1, true, true},
        {MATCHING("'id' = $id$ AND 'id' = $v$"), RS_OP_AND, 2, 0, true, false},
        {MATCHING("'id' = $id$ OR 'v' = $v$"), RS_OP_OR, 2, 0, true, false},
        {MATCHING("'id' = $id$ AND $v$ = \"a\""), RS_OP_AND, 2, 0, true, false},
        {MATCHING("'v' LIKE $v$"), RS_OP_LIKE, 1, 0, true, false},
    };
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        fixture f = open_fixture(TABLE, cases[i].job, false);
        const rs_qualification *match = &f.context->root->match;
        if (match->condition->op != cases[i].top || match->operand_count != cases[i].operands ||
            match->keys.count != cases[i].keys || match->guarded != cases[i].guarded ||
            rs_root_keys_are_stable(f.context->root) != cases[i].stable)
            fail_msg("%s is split otherwise", cases[i].job);
        assert_false(rs_expr_uses(match->condition) & RS_USES_FIELD);
        close_fixture(&f);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(each_slow_path_has_its_reason),
        IN_FOLDER(the_plain_plan_takes_no_fast_path),
        IN_FOLDER(a_qualification_splits_into_a_condition_and_operands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
