/* Carry out calls many at a time, and find the guilty ones when the server refuses.
 *
 * Calls are tried in runs, each under one savepoint. A run that fails is undone and tried again up
 * to the call that failed, which is refused once it fails at the head of a run. Runs shrink where
 * calls fail and double where they do not, so the work stays in proportion to the calls. */
#include "base/monitor.h"
#include "store/postgres/driver.h"

/* Fewer inserts than this are not worth the extra round trips of a COPY. */
enum { FEWEST_COPIED = 32, SHORTEST_RUN = 4 };

typedef struct {
    rs_pg *pg;
    rs_call *calls; /* Those still to be made. */
    size_t count;
    size_t run;    /* How many to try at once. */
    bool may_copy; /* A COPY that fails does not tell for which row, so it is tried only once. */
    rs_arena *arena;
} batch;

static void pass(batch *b, size_t count)
{
    b->calls += count;
    b->count -= count;
}

/* How many calls come before the next stretch that is worth a COPY. */
static size_t before_copy(const batch *b)
{
    size_t at = 0;
    while (at < b->count) {
        const size_t stretch = rs_pg_copyable(b->calls + at, rs_min(b->count - at, FEWEST_COPIED));
        if (stretch == FEWEST_COPIED)
            break;
        at += rs_max(stretch, 1);
    }
    return at;
}

static rs_status undo(const batch *b, size_t count, rs_error *err)
{
    for (size_t i = 0; i < count; i++)
        b->calls[i].row_count = 0;
    return rs_pg_in_transaction(b->pg) ? rs_pg_exec(b->pg, RS_PG_UNDO_CALLS, err) : RS_OK;
}

static rs_status try_copy(batch *b, rs_error *err)
{
    const size_t count = rs_pg_copyable(b->calls, b->count);
    PGresult *failure = rs_pg_copy(b->pg, b->calls, count);
    if (!failure) {
        pass(b, count);
        return RS_OK;
    }
    b->may_copy = false;
    /* A foreign table's wrapper may have no COPY. */
    const bool worth_retrying = rs_pg_state_is(failure, "0A") || rs_pg_succeeded(failure) ||
                                rs_pg_refusal(failure, NULL, &b->pg->scratch);
    const rs_status status =
        worth_retrying ? undo(b, count, err) : rs_pg_check(b->pg, failure, NULL, err);
    PQclear(failure);
    return status;
}

/* The place of the first write that fires triggers and, if `ignored`, changed nothing; else
 * `count`. A trigger may have written elsewhere before it had the row ignored. */
static size_t first_triggering(const rs_call *calls, size_t count, bool ignored)
{
    for (size_t i = 0; i < count; i++) {
        const rs_query *query = &calls[i].statement->query;
        if (query->verb != RS_SELECT && query->table->has_triggers &&
            (!ignored || calls[i].row_count == 0))
            return i;
    }
    return count;
}

/* Undo a run in which `culprit` was refused, or with no `refusal` ignored. */
static rs_status back_off(batch *b, size_t count, size_t culprit, const rs_reject_reason *refusal,
                          rs_error *err)
{
    const rs_status status = undo(b, count, err);
    b->may_copy = false;
    b->run = culprit ? culprit : rs_max(count / 2, SHORTEST_RUN);
    if (status == RS_OK && culprit == 0) {
        b->calls->refusal = refusal;
        pass(b, 1);
    }
    return status;
}

static rs_status try_pipeline(batch *b, size_t count, rs_error *err)
{
    const bool holds = first_triggering(b->calls, count, false) < count;
    size_t culprit = count;
    PGresult *failure = rs_pg_pipeline(&culprit, b->pg, b->calls, count, holds, b->arena);
    if (!failure) {
        culprit = first_triggering(b->calls, count, true);
        if (culprit < count)
            return back_off(b, count, culprit, NULL, err);
        pass(b, count);
        b->run = rs_max(b->run, count * 2);
        return holds ? rs_pg_exec(b->pg, RS_PG_KEEP_CALLS, err) : RS_OK;
    }
    const rs_reject_reason *refusal = NULL;
    if (culprit < count)
        refusal = rs_pg_refusal(failure, b->calls[culprit].statement->query.table, b->arena);
    const rs_status status = refusal ? back_off(b, count, culprit, refusal, err)
                                     : rs_pg_check(b->pg, failure, NULL, err);
    PQclear(failure);
    return status;
}

static bool writes_any(const rs_call *calls, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (calls[i].statement->query.verb != RS_SELECT)
            return true;
    return false;
}

rs_status rs_pg_call(rs_store *store, rs_call *calls, size_t count, rs_arena *arena, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    const bool writes = writes_any(calls, count);
    if (writes && !rs_pg_in_transaction(pg))
        return rs_store_fail_lost(store, NULL, err);
    rs_status status = writes ? rs_pg_advance_sequence(pg, err) : RS_OK;

    batch b = {pg, calls, count, .run = count, .may_copy = writes, .arena = arena};
    while (status == RS_OK && b.count) {
        rs_arena_reset(&pg->scratch);
        const size_t piped = rs_min(b.may_copy ? before_copy(&b) : b.count, b.run);
        status = rs_monitor_check(store->options.monitor, err);
        if (status == RS_OK)
            status = piped ? try_pipeline(&b, piped, err) : try_copy(&b, err);
    }
    /* A deadlock is no row's fault, and the caller would blame the last refusal for it. */
    for (size_t i = 0; status == RS_ELOST && i < count; i++)
        calls[i].refusal = NULL;
    return status;
}
