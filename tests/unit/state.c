/* Rowsmith's own tables, on each database. */
#include "state/decision.h"
#include "state/journal.h"
#include "state/page.h"
#include "state/resume.h"
#include "state/xref.h"
#include "store/define.h"
#include "unit.h"

#include <unistd.h>

/* A store in a transaction, which is never committed, with a table `customer (id)`. */
typedef struct {
    rs_arena arena;
    char path[32];
    rs_store *store;
    rs_state *state;
    const rs_table *customer;
    rs_error err;
} fixture;

static int open_fixture(void **state, fixture *f, const char *url)
{
    static const rs_new_column id = {.name = "id", .type = RS_TYPE_INTEGER};
    const rs_definition customer = {RS_DEFINE_TABLE, "customer",    &id, 1,
                                    .key = &id.name, .key_count = 1};
    *state = f;
    if (!url)
        return 0;
    assert_int_equal(rs_store_open(&f->store, &(rs_store_options){.url = url}, &f->err), RS_OK);
    assert_int_equal(rs_store_begin(f->store, &f->err), RS_OK);
    assert_int_equal(rs_store_define(f->store, &customer, &f->err), RS_OK);
    assert_int_equal(rs_store_need(&f->customer, f->store, "customer", NULL, &f->err), RS_OK);
    f->state = rs_state_new(f->store);
    return 0;
}

static int on_sqlite(void **state)
{
    fixture *f = rs_alloc(1, sizeof *f);
    *f = (fixture){.path = "/tmp/rowsmith-state-XXXXXX"};
    assert_int_equal(close(mkstemp(f->path)), 0);
    return open_fixture(state, f, rs_arena_format(&f->arena, "sqlite:%s", f->path));
}

static int on_postgres(void **state)
{
    return open_fixture(state, rs_alloc(1, sizeof(fixture)), getenv("ROWSMITH_TEST_POSTGRES"));
}

static int close_fixture(void **state)
{
    fixture *f = *state;
    rs_state_free(f->state);
    rs_store_close(f->store);
    if (*f->path)
        unlink(f->path);
    rs_arena_free(&f->arena);
    free(f);
    return 0;
}

static fixture *with_parts(void **state, unsigned parts)
{
    fixture *f = *state;
    if (!f->store)
        skip();
    assert_int_equal(rs_state_make(f->state, parts, &f->err), RS_OK);
    return f;
}

static void run_query(fixture *f, const rs_query *query, rs_value parameter)
{
    rs_statement *statement = NULL;
    assert_int_equal(rs_store_prepare(&statement, f->store, query, &f->err), RS_OK);
    assert_int_equal(rs_statement_run(NULL, statement, &parameter, &f->arena, &f->err), RS_OK);
}

static void add_customer(fixture *f, int64_t id)
{
    run_query(f, &(rs_query){RS_INSERT, f->customer, .writes = f->customer->primary_key},
              rs_value_integer(id));
}

/* Gives how many rows that wrote, or -1 if it was refused. */
static int pair(fixture *f, rs_side side, const char *source_key, int64_t id)
{
    const rs_pair wanted = {
        "C", side, rs_value_string(source_key), f->customer, rs_value_integer(id), false};
    rs_edits edits = {0};
    rs_reject_reason reason;
    const rs_status status = rs_xref_store(&edits, &reason, f->state, &wanted, &f->arena, &f->err);
    assert_true(status == RS_OK || (status == RS_EROW && !edits.count));
    return status == RS_OK ? (int)edits.count : -1;
}

static const char *partner(fixture *f, rs_side side, rs_value key)
{
    rs_value other;
    size_t found = 0;
    assert_int_equal(rs_xref_find(&other, &found, f->state, "C", side, &key, &f->arena, &f->err),
                     RS_OK);
    return found ? rs_arena_copy(&f->arena, other.bytes, other.length) : "none";
}

static size_t count_records(fixture *f, const rs_resume_owner *owner)
{
    const rs_resume_record *records = NULL;
    size_t count = 0;
    assert_int_equal(rs_resume_load(&records, &count, f->state, owner, &f->arena, &f->err), RS_OK);
    return count;
}

static const rs_resume_owner nightly = {"nightly", "customer", "/feeds/a.csv", 1, 2};

static void reading_makes_no_table(void **state)
{
    fixture *f = with_parts(state, 0);
    bool decided = true;
    assert_int_equal(count_records(f, &nightly), 0);
    assert_int_equal(rs_resume_clear(f->state, &nightly, &f->err), RS_OK);
    assert_string_equal(partner(f, RS_SIDE_A, rs_value_integer(1)), "none");
    assert_int_equal(rs_decision_find(&decided, f->state, "d", &f->err), RS_OK);
    assert_false(decided);
    const rs_table *format = NULL;
    assert_int_equal(rs_store_describe(&format, f->store, "rowsmith_format", &f->err), RS_OK);
    assert_null(format);
}

static void a_table_lost_in_a_rollback_is_made_again(void **state)
{
    fixture *f = with_parts(state, RS_STATE_DECISIONS);
    bool decided = false;
    rs_store_rollback(f->store);
    rs_state_forget(f->state);
    assert_int_equal(rs_store_begin(f->store, &f->err), RS_OK);
    with_parts(state, RS_STATE_DECISIONS);
    assert_int_equal(rs_decision_record(f->state, "d", &f->err), RS_OK);
    assert_int_equal(rs_decision_find(&decided, f->state, "d", &f->err), RS_OK);
    assert_true(decided);
    assert_int_equal(rs_decision_forget(f->state, "d", &f->err), RS_OK);
    assert_int_equal(rs_decision_find(&decided, f->state, "d", &f->err), RS_OK);
    assert_false(decided);
}

static void a_newer_format_is_refused(void **state)
{
    fixture *f = with_parts(state, RS_STATE_RESUME);
    rs_query raise = {.verb = RS_UPDATE, .writes = {(const size_t[]){1}, 1}};
    assert_int_equal(rs_store_need(&raise.table, f->store, "rowsmith_format", NULL, &f->err),
                     RS_OK);
    run_query(f, &raise, rs_value_integer(2));
    rs_state_forget(f->state);
    assert_int_equal(rs_resume_clear(f->state, &nightly, &f->err), RS_EJOB);
    assert_non_null(strstr(f->err.message, "version 2"));
}

static void resume_records_come_back_to_their_owner_in_order(void **state)
{
    fixture *f = with_parts(state, RS_STATE_RESUME);
    rs_resume_owner other = nightly;
    other.shard = 2;
    rs_resume_record record = {1, 2, 11,      20, {{1}},    {{2}}, "2024-01-31 09:30:00",
                               5, 3, "r.csv", 99, INT64_MAX};
    assert_int_equal(rs_resume_add(f->state, &nightly, &record, &f->err), RS_OK);
    const rs_resume_record earlier = {.last = 10, .timestamp = ""};
    assert_int_equal(rs_resume_add(f->state, &nightly, &earlier, &f->err), RS_OK);
    assert_int_equal(rs_resume_add(f->state, &other, &earlier, &f->err), RS_OK);

    const rs_resume_record *got = NULL;
    size_t count = 0;
    assert_int_equal(rs_resume_load(&got, &count, f->state, &nightly, &f->arena, &f->err), RS_OK);
    assert_int_equal(count, 2);
    assert_null(got[0].rejects_path);
    assert_string_equal(got[1].timestamp, record.timestamp);
    assert_string_equal(got[1].rejects_path, record.rejects_path);
    record.timestamp = got[1].timestamp;
    record.rejects_path = got[1].rejects_path;
    assert_memory_equal(&got[1], &record, sizeof record);

    assert_int_equal(rs_resume_clear_run(f->state, INT64_MAX, &f->err), RS_OK);
    assert_int_equal(count_records(f, &nightly), 1);
    assert_int_equal(rs_resume_clear(f->state, &nightly, &f->err), RS_OK);
    assert_int_equal(count_records(f, &nightly), 0);
    assert_int_equal(count_records(f, &other), 1);
}

static void only_a_pair_whose_row_is_gone_is_replaced(void **state)
{
    fixture *f = with_parts(state, RS_STATE_ONE_WAY | RS_STATE_TWO_WAY);
    add_customer(f, 2);
    add_customer(f, 3);
    for (rs_side side = RS_SIDE_ONE_WAY; side <= RS_SIDE_A; side++) {
        assert_int_equal(pair(f, side, "ada", 1), 1);
        assert_int_equal(pair(f, side, "ada", 2), 2);
        assert_int_equal(pair(f, side, "ada", 2), 0);
        assert_int_equal(pair(f, side, "ada", 3), -1);
        assert_int_equal(pair(f, side, "bob", 2), side == RS_SIDE_A ? -1 : 1);
        assert_string_equal(partner(f, side, rs_value_string("ada")), "2");
    }
    assert_string_equal(partner(f, RS_SIDE_B, rs_value_integer(2)), "ada");
}

static void a_deleted_row_takes_its_pairs_from_both_tables(void **state)
{
    fixture *f = with_parts(state, RS_STATE_ONE_WAY | RS_STATE_TWO_WAY | RS_STATE_LOCKS);
    const rs_value id = rs_value_integer(7);
    bool mentioned = false;
    rs_edits edits = {0};
    assert_int_equal(rs_xref_lock(f->state, "C", RS_SIDE_A, &id, &f->err), RS_OK);
    assert_int_equal(pair(f, RS_SIDE_ONE_WAY, "ada", 7) + pair(f, RS_SIDE_B, "ada", 7), 2);
    assert_int_equal(rs_xref_mentions(&mentioned, f->state, f->customer, &f->err), RS_OK);
    assert_true(mentioned);
    assert_int_equal(rs_xref_remove(&edits, f->state, f->customer, &id, &f->arena, &f->err), RS_OK);
    assert_int_equal(edits.count, 2);
    assert_int_equal(rs_xref_mentions(&mentioned, f->state, f->customer, &f->err), RS_OK);
    assert_false(mentioned);
}

static rs_status join_page(void *joined, rs_text page, rs_error *err)
{
    (void)err;
    rs_buffer_add(joined, page.bytes, page.length);
    return RS_OK;
}

static void the_run_that_wrote_last_is_the_newest(void **state)
{
    fixture *f = with_parts(state, RS_STATE_JOURNAL);
    const rs_journal_run runs[] = {{"job", "customer", 5, "a.csv", "then"},
                                   {"job", "customer", 9, "b.csv", "now"}};
    const rs_table_count one = {.inserted = 1};
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(rs_journal_add(f->state, &runs[i % 2], RS_JOURNAL_WRITES, &one,
                                        (rs_text){&"xyz"[i], 1}, &f->err),
                         RS_OK);
    assert_int_equal(
        rs_journal_add(f->state, &runs[1], RS_JOURNAL_FINISHED, NULL, (rs_text){0}, &f->err),
        RS_OK);

    const rs_journal_summary *got = NULL;
    size_t count = 0;
    assert_int_equal(rs_journal_runs(&got, &count, f->state, "job", "customer", &f->arena, &f->err),
                     RS_OK);
    assert_int_equal(count, 2);
    assert_string_equal(got[0].run.source, "a.csv");
    assert_int_equal(got[0].counts.inserted, 2);
    assert_true(!got[0].finished && got[1].finished);
    rs_buffer pages = {0};
    assert_int_equal(rs_journal_read(f->state, runs, RS_JOURNAL_WRITES, join_page, &pages, &f->err),
                     RS_OK);
    assert_string_equal(rs_buffer_string(&pages), "zx");
    rs_buffer_free(&pages);
}

static void a_damaged_page_is_never_read_past_its_end(void **state)
{
    fixture *f = with_parts(state, 0);
    const rs_value before[] = {rs_value_integer(1), rs_value_integer(1)},
                   after[] = {rs_value_integer(2), rs_value_integer(2)};
    rs_page page = {0};
    rs_page_add(&page, &(rs_edit){f->customer, before, after}, f->customer->primary_key);
    const rs_past_write *writes = NULL;
    size_t count = 0;
    assert_true(rs_page_read(&writes, &count, rs_buffer_view(&page.bytes), &f->arena));
    assert_true(count == 1 && writes->before->integer == 1 && writes->after->integer == 2);
    assert_int_equal(writes->fingerprint, rs_page_fingerprint(after, 1, &page.scratch));

    uint64_t seed = 1;
    for (size_t length = 1; length < page.bytes.length; length++) {
        char *cut = memcpy(rs_alloc(length, 1), page.bytes.bytes, length);
        assert_true(!rs_page_read(&writes, &count, (rs_text){cut, length}, &f->arena) || !count);
        for (int round = 0; round < 50; round++) {
            cut[random_below(&seed, length)] = (char)random_below(&seed, 256);
            assert_true(!rs_page_read(&writes, &count, (rs_text){cut, length}, &f->arena) ||
                        count < length);
        }
        free(cut);
    }
    rs_page_free(&page);
}

#define ON_EACH(test)                                                                              \
    {#test, test, on_sqlite, close_fixture, NULL},                                                 \
    {                                                                                              \
#test "_on_postgres", test, on_postgres, close_fixture, NULL                               \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH(reading_makes_no_table),
        ON_EACH(a_table_lost_in_a_rollback_is_made_again),
        ON_EACH(a_newer_format_is_refused),
        ON_EACH(resume_records_come_back_to_their_owner_in_order),
        ON_EACH(only_a_pair_whose_row_is_gone_is_replaced),
        ON_EACH(a_deleted_row_takes_its_pairs_from_both_tables),
        ON_EACH(the_run_that_wrote_last_is_the_newest),
        ON_EACH(a_damaged_page_is_never_read_past_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
