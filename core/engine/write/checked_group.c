/* All the rows are converted, matched and decided as if none depended on another. The group then
 * ends before the first that might, and the rest are put back to start the next. The size of a
 * group follows that of the last, so the wasted work stays in proportion to the rows. */
#include "engine/write/checked_group.h"

#include "engine/transform/compare.h"
#include "engine/transform/derive.h"
#include "engine/write/dml.h"
#include "engine/write/recheck.h"
#include "engine/write/row_group.h"

/* Lookups that need the answers of others take a round each. Any beyond this are asked singly. */
enum { MOST_LOOKUP_ROUNDS = 6 };

typedef struct {
    rs_writer *writer;
    rs_group_member *members;
    rs_row *originals;
    size_t count;
} group;

static void put_back(const group *g, size_t first, size_t end)
{
    const rs_context *context = g->writer->context;
    for (size_t i = first; i < end; i++) {
        rs_row *row = g->members[i].row;
        *row = g->originals[i];
        if (row->decided || !g->writer->connection.lookups)
            continue;
        rs_row_forget_lookups(row, context->spec);
        if (row->entry.operands)
            row->entry.operands =
                rs_values_join(row->entry.operands, context->root->match.operand_count, NULL, 0,
                               &g->writer->arena);
    }
}

/* Convert the rows whose lookups all have answers; the others' keys are left queued. */
static rs_status convert_round(const group *g, bool queue, rs_error *err)
{
    rs_lookups *lookups = g->writer->connection.lookups;
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < g->count; i++) {
        rs_group_member *member = &g->members[i];
        if (member->row->converted || member->row->decided)
            continue;
        rs_lookups_start_row(lookups, queue);
        status = rs_row_prepare(member->row, &g->writer->converter, false, err);
        if (!rs_lookups_end_row(&member->lookups, lookups))
            put_back(g, i, i + 1);
    }
    return status;
}

static rs_status convert(const group *g, rs_error *err)
{
    rs_lookups *lookups = g->writer->connection.lookups;
    rs_status status = RS_OK;
    put_back(g, 0, g->count);
    for (unsigned round = 0; status == RS_OK; round++) {
        status = convert_round(g, round < MOST_LOOKUP_ROUNDS, err);
        if (status == RS_OK)
            status = lookups ? rs_lookups_send(lookups, err) : RS_DONE;
    }
    for (size_t i = 0; i < g->count; i++)
        g->members[i].was_matched = rs_row_needs_match(g->members[i].row);
    return status == RS_DONE ? RS_OK : status;
}

static void keep_independent(group *g)
{
    rs_writer *writer = g->writer;
    size_t count = rs_independent_members(writer, g->members, g->count);
    if (writer->plan->rechecks)
        count = rs_recheckable_members(writer, g->members, count);
    put_back(g, count, g->count);
    if (count < g->count)
        writer->group_limit = 2 * count;
    else if (writer->group_limit > 1)
        writer->group_limit = rs_max(writer->group_limit, 2 * count);
    g->count = count;
}

/* What a trigger has done once it will do again, and each undone group uses up sequence values. */
static void stop_grouping(group *g)
{
    rs_context_notice(g->writer->context, RS_NOTICE_PLAN,
                      "writes one row at a time from here on: a trigger or a foreign key has "
                      "changed what a later row reads");
    put_back(g, 0, g->count);
    rs_request_ids_forget(&g->writer->request_ids);
    g->writer->group_limit = 1;
    g->count = 0;
}

static rs_status write_group(group *g, rs_row **busy, rs_error *err)
{
    rs_writer *writer = g->writer;
    size_t count = 0;
    for (size_t i = 0; i < g->count; i++)
        if (!g->members[i].row->decided)
            busy[count++] = g->members[i].row;
    bool stale = false;
    const rs_status status = writer->plan->rechecks ? rs_recheck_write(&stale, writer, g->members,
                                                                       g->count, busy, count, err)
                                                    : rs_rows_write(writer, busy, count, err);
    if (status != RS_OK) {
        put_back(g, 0, g->count);
        return status;
    }
    if (!stale)
        return rs_row_group_finish(writer, busy, count, err);
    stop_grouping(g);
    return RS_OK;
}

rs_status rs_checked_group_apply(rs_writer *writer, rs_row *const *rows, size_t *count,
                                 rs_error *err)
{
    assert(writer->plan->checks_rows && *count > 0);
    rs_arena *arena = &writer->arena;
    group g = {.writer = writer,
               .members = rs_arena_take(arena, *count * sizeof *g.members),
               .originals = rs_arena_take(arena, *count * sizeof *g.originals),
               .count = *count};
    for (size_t i = 0; i < g.count; i++) {
        g.members[i] = (rs_group_member){.row = rows[i]};
        g.originals[i] = *rows[i];
    }
    rs_row **busy = rs_arena_take(arena, g.count * sizeof *busy);
    size_t busy_count = 0;
    rs_status status = convert(&g, err);
    if (status == RS_OK)
        status = rs_row_group_decide(busy, &busy_count, writer, rows, g.count, err);
    if (status != RS_OK) {
        put_back(&g, 0, g.count);
        return status;
    }
    keep_independent(&g);
    status = write_group(&g, busy, err);
    *count = g.count;
    return status;
}
