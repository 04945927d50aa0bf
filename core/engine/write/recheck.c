/* A trigger can change anything. So each select that a row was decided by is sent again
 * among the writes, just where it would be if rows were handled one at a time. That costs no
 * round trip, and if all give the same answers as before, the result is the same too. */
#include "engine/write/recheck.h"

#include "engine/access/matcher.h"
#include "engine/write/dml.h"

/* What a repeated select must give. */
typedef struct {
    size_t row_count, width;
    const rs_value *rows;  /* NULL if only their number matters. */
    const rs_row *written; /* Or instead: it must include what this row's write left. */
} expectation;

typedef struct {
    rs_writer *writer;
    rs_call *calls;
    expectation *expected;
    size_t count;
} recheck;

static bool needs_after_image(const rs_writer *writer, const rs_row *row)
{
    return !row->decided && row->outcome != RS_DELETED && writer->plan->images.after;
}

size_t rs_recheckable_members(const rs_writer *writer, const rs_group_member *members, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const rs_row *row = members[i].row;
        if ((!row->decided && !rs_row_takes_one_write(writer, row)) ||
            (needs_after_image(writer, row) && !members[i].was_matched))
            return rs_max(i, 1);
    }
    return count;
}

static void expect(recheck *r, rs_statement *statement, const rs_value *parameters,
                   expectation expected)
{
    rs_arena *arena = &r->writer->arena;
    r->calls = rs_arena_append(arena, r->calls, r->count, sizeof *r->calls);
    r->expected = rs_arena_append(arena, r->expected, r->count, sizeof *r->expected);
    r->calls[r->count] = (rs_call){.statement = statement, .parameters = parameters};
    r->expected[r->count++] = expected;
}

static rs_status repeat_reads(recheck *r, const rs_group_member *member, rs_error *err)
{
    const rs_connection *connection = &r->writer->connection;
    const rs_row *row = member->row;
    for (const rs_lookup_use *use = member->lookups; use; use = use->next)
        if (use->source->table)
            expect(r, use->source->statement, use->key,
                   (expectation){use->found, 1, use->found == 1 ? &use->answer : NULL, NULL});
    if (!member->was_matched)
        return RS_OK;

    expectation matches = {.row_count = row->match_count};
    rs_statement *statement = rs_matcher_statement(&matches.width, connection->matcher);
    matches.rows = row->used_matches ? row->matches->identity : NULL;
    expect(r, statement, row->entry.operands, matches);
    if (row->decided || !row->used_matches || !row->matches->stored)
        return RS_OK;

    const rs_table *table = r->writer->context->root->table;
    const rs_status status = rs_target_fetcher(&statement, connection->target, table, err);
    expect(r, statement, row->matches->identity,
           (expectation){1, table->column_count, row->matches->stored, NULL});
    return status;
}

/* The written rows are read back after the last write, when a later one may have changed them. */
static rs_status read_after_write(recheck *r, const rs_row *row, rs_error *err)
{
    rs_statement *statement = NULL;
    const rs_status status = rs_target_matcher(&statement, r->writer->connection.target, err);
    expect(r, statement, row->entry.operands,
           (expectation){.width = r->writer->context->root->whole.count, .written = row});
    return status;
}

static bool are_identical(const rs_value *a, const rs_value *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!rs_value_identical(&a[i], &b[i]))
            return false;
    return true;
}

static bool is_as_expected(const rs_call *call, const expectation *expected)
{
    if (!expected->written)
        return call->row_count == expected->row_count &&
               (!expected->rows ||
                are_identical(call->rows, expected->rows, call->row_count * expected->width));
    const rs_write *write = expected->written->writes;
    for (size_t i = 0; write && write->after && i < call->row_count; i++)
        if (are_identical(call->rows + i * expected->width, write->after, expected->width))
            return true;
    return !write;
}

/* List the selects, and give each writing row those that come just before its write. *last is
 * those after the last write. */
static rs_status list_reads(rs_calls *last, recheck *r, const rs_group_member *members,
                            size_t count, rs_error *err)
{
    rs_calls *reads = rs_arena_array(&r->writer->arena, count, sizeof *reads);
    size_t writes = 0, given = 0;
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++) {
        rs_row *row = members[i].row;
        status = writes ? repeat_reads(r, &members[i], err) : RS_OK;
        if (status != RS_OK || row->decided)
            continue;
        row->reads = &reads[writes++];
        row->reads->count = r->count - given;
        given = r->count;
        if (i + 1 < count && needs_after_image(r->writer, row))
            status = read_after_write(r, row, err);
    }
    *last = (rs_calls){r->calls, r->count};
    for (size_t i = 0; r->count && i < writes; i++) {
        reads[i].at = last->at;
        *last = (rs_calls){last->at + reads[i].count, last->count - reads[i].count};
    }
    return status;
}

rs_status rs_recheck_write(bool *stale, rs_writer *writer, const rs_group_member *members,
                           size_t count, rs_row *const *busy, size_t busy_count, rs_error *err)
{
    rs_store *store = writer->connection.store;
    recheck r = {.writer = writer};
    rs_calls last;
    *stale = false;
    rs_status status = list_reads(&last, &r, members, count, err);
    if (status != RS_OK || !r.count)
        return status == RS_OK ? rs_rows_write(writer, busy, busy_count, err) : status;

    status = rs_store_immediate_savepoint(store, err);
    if (status == RS_OK)
        status = rs_rows_write(writer, busy, busy_count, err);
    if (status == RS_OK)
        status = rs_store_call(store, last.at, last.count, &writer->arena, err);
    if (status != RS_OK)
        return status;
    for (size_t i = 0; i < r.count && !*stale; i++)
        *stale = !is_as_expected(&r.calls[i], &r.expected[i]);
    const rs_reject_reason *refusal = NULL;
    status = rs_store_end_savepoint(&refusal, store, !*stale, &writer->arena, err);
    *stale |= refusal != NULL;
    return status;
}
