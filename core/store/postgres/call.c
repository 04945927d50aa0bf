/* Carry out calls many at a time, and find which ones failed when the server refuses.
 *
 * Calls are tried in runs, each under one savepoint. A run that fails is undone. Where refusals are
 * frequent each call gets a savepoint of its own, so that those before a refusal stand, and it
 * costs one round trip. Runs shrink where calls fail and double where they do not, so the work
 * stays in proportion to the calls. */
#include "base/monitor.h"
#include "store/postgres/driver.h"

/* Fewer inserts than this are not worth the extra round trips of a COPY. */
enum { FEWEST_COPIED = 32 };

/* With this many good calls between them, refusals are not frequent. */
enum { LONG_RUN = 256 };

static const char *const keep_run[] = {RS_PG_KEEP_CALLS, NULL};
static const char *const undo_run[] = {RS_PG_UNDO_CALLS, RS_PG_KEEP_CALLS, NULL};
static const char *const undo_last_call[] = {RS_PG_UNDO_CALL, RS_PG_KEEP_CALLS, NULL};

typedef struct {
    rs_pg *pg;
    rs_call *calls; /* Those still to be made. */
    size_t count;
    size_t run;    /* How many to try at once. */
    bool may_copy; /* A COPY that fails does not say for which row, so it is tried only once. */
    bool isolates;
    const char *const *ending; /* Commands that end the last run, and travel with the next. */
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

static void end_run(batch *b, const char *const *commands)
{
    b->ending = rs_pg_in_transaction(b->pg) ? commands : NULL;
}

static rs_status send_ending(batch *b, rs_error *err)
{
    const char *const *commands = b->ending;
    b->ending = NULL;
    if (!commands)
        return RS_OK;
    const char *second = commands[1] ? commands[1] : "";
    return rs_pg_exec(b->pg, rs_arena_format(&b->pg->scratch, "%s; %s", commands[0], second), err);
}

static void undo(batch *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        b->calls[i].row_count = 0;
    b->may_copy = false;
    end_run(b, undo_run);
}

static rs_status try_copy(batch *b, rs_error *err)
{
    rs_status status = send_ending(b, err);
    if (status != RS_OK)
        return status;
    const size_t count = rs_pg_copyable(b->calls, b->count);
    PGresult *failure = rs_pg_copy(b->pg, b->calls, count);
    if (!failure) {
        pass(b, count);
        return RS_OK;
    }
    b->isolates = rs_pg_refusal(failure, NULL, &b->pg->scratch) != NULL;
    if (b->isolates)
        b->run = LONG_RUN;
    /* A foreign table's wrapper may have no COPY. */
    if (b->isolates || rs_pg_state_is(failure, "0A") || rs_pg_succeeded(failure))
        undo(b, count);
    else
        status = rs_pg_check(b->pg, failure, NULL, err);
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

/* The first call leaves no trace: it was refused, or with no `refusal` ignored. `gap` is how many
 * calls went well just before it. */
static void skip_call(batch *b, const rs_reject_reason *refusal, size_t gap)
{
    b->calls->row_count = 0;
    b->calls->refusal = refusal;
    b->may_copy = false;
    b->isolates = refusal != NULL;
    b->run = rs_max(4 * (gap + 1), rs_min(b->run / 2, LONG_RUN));
    pass(b, 1);
}

/* Undo a run, and go on up to the `culprit`, which was refused or with no `refusal` ignored. */
static void back_off(batch *b, size_t count, size_t culprit, const rs_reject_reason *refusal)
{
    undo(b, count);
    if (culprit == 0) {
        skip_call(b, refusal, 0);
        return;
    }
    b->isolates = refusal && culprit < LONG_RUN;
    b->run = b->isolates ? 2 * culprit : culprit;
}

static rs_status take_failure(batch *b, size_t count, size_t culprit, const PGresult *failure,
                              rs_error *err)
{
    const rs_reject_reason *refusal = NULL;
    if (culprit < count)
        refusal = rs_pg_refusal(failure, b->calls[culprit].statement->query.table, b->arena);
    if (!refusal)
        return rs_pg_check(b->pg, failure, NULL, err);
    const size_t ignored = first_triggering(b->calls, culprit, true);
    if (ignored < culprit) {
        back_off(b, count, ignored, NULL);
    } else if (!b->isolates) {
        back_off(b, count, culprit, refusal);
    } else {
        end_run(b, undo_last_call);
        pass(b, culprit);
        skip_call(b, refusal, culprit);
    }
    return RS_OK;
}

static rs_status try_pipeline(batch *b, size_t count, rs_error *err)
{
    const rs_pg_run run = {.first = b->ending,
                           .calls = b->calls,
                           .count = count,
                           .holds = first_triggering(b->calls, count, false) < count,
                           .isolates = b->isolates};
    b->ending = NULL;
    size_t culprit = count;
    PGresult *failure = rs_pg_pipeline(&culprit, b->pg, &run, b->arena);
    if (failure) {
        const rs_status status = take_failure(b, count, culprit, failure, err);
        PQclear(failure);
        return status;
    }
    culprit = first_triggering(b->calls, count, true);
    if (culprit < count) {
        back_off(b, count, culprit, NULL);
        return RS_OK;
    }
    pass(b, count);
    b->run = rs_max(b->run, count * 2);
    b->isolates &= count < LONG_RUN;
    end_run(b, run.holds ? keep_run : NULL);
    return RS_OK;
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
    const rs_status ended = send_ending(&b, status == RS_OK ? err : &(rs_error){0});
    status = status == RS_OK ? ended : status;
    /* A deadlock is no row's fault, and the caller would blame the last refusal for it. */
    for (size_t i = 0; status == RS_ELOST && i < count; i++)
        calls[i].refusal = NULL;
    return status;
}
