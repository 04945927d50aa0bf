/* Two-phase commit: every writer prepares, the decision is committed, and then so are they.
 *
 * A prepared transaction is named rowsmith:JOB:RUN:BATCH:WRITER. Up to BATCH that is the name of
 * its decision, and up to RUN that of a claim which its owner holds for as long as it lives. */
#include "engine/write/two_phase.h"

#include "base/text.h"
#include "state/decision.h"

#include <inttypes.h>
#include <openssl/rand.h>
#include <stdio.h>

#define PREFIX "rowsmith:"

enum { NAME_BYTES = 128 };

static const char *job_prefix(const rs_setup *setup, rs_arena *arena)
{
    return rs_arena_format(arena, PREFIX "%016" PRIx64 ":",
                           rs_hash(rs_text_of(setup->spec->name), 0));
}

static rs_status name_run(rs_crew *crew, rs_error *err)
{
    rs_arena *arena = &crew->setup->arena;
    uint64_t token = 0;
    if (RAND_bytes((unsigned char *)&token, sizeof token) != 1)
        return rs_fail(err, RS_EIO, NULL, NULL, "cannot get random bytes to name the transactions");
    crew->promise_name =
        rs_arena_format(arena, "%s%016" PRIx64, job_prefix(crew->setup, arena), token);
    bool held = false;
    return rs_store_claim(&held, crew->setup->store, crew->promise_name, 0, err);
}

static const char *decision_name(char *name, const rs_crew *crew)
{
    snprintf(name, NAME_BYTES, "%s:%" PRIu64, crew->promise_name, crew->promises);
    return name;
}

static const char *promise_name(char *name, const rs_crew *crew, const rs_writer *writer)
{
    snprintf(name, NAME_BYTES, "%s:%" PRIu64 ":%u", crew->promise_name, crew->promises,
             writer->number);
    return name;
}

static rs_status prepare(rs_crew *crew, rs_writer *writer, rs_error *err)
{
    char name[NAME_BYTES];
    return writer->in_batch ? rs_store_promise(writer->store, promise_name(name, crew, writer), err)
                            : RS_OK;
}

/* Any connection can settle any of them, so one that was lost does not matter. */
static rs_status settle_all(rs_crew *crew, bool commit, rs_error *err)
{
    char name[NAME_BYTES];
    rs_status status = RS_OK;
    for (unsigned i = 0; status == RS_OK && i < crew->plan->writers; i++)
        if (crew->writers[i]->in_batch)
            status = rs_store_settle(crew->setup->store, promise_name(name, crew, crew->writers[i]),
                                     commit, err);
    return status;
}

/* A later run rolls back what has waited past its timeout; after that there can be no commit. */
static rs_status check_promises(rs_crew *crew, rs_error *err)
{
    char name[NAME_BYTES];
    rs_writer *first = crew->writers[0];
    const rs_promise *promises = NULL;
    size_t count = 0;
    const rs_status status = rs_store_promises(
        &promises, &count, first->store,
        rs_arena_format(&first->arena, "%s:", decision_name(name, crew)), &first->arena, err);
    for (unsigned i = 0; i < crew->plan->writers; i++)
        count -= crew->writers[i]->in_batch;
    if (status != RS_OK || !count)
        return status;
    return rs_fail(err, RS_EDATA, NULL, "run the job again",
                   "a prepared transaction was rolled back by someone else");
}

/* Record the decision, in a transaction that keeps any later run from settling the batch. */
static rs_status decide(rs_crew *crew, const char *decision, rs_error *err)
{
    const rs_writer *first = crew->writers[0];
    rs_status status = rs_store_begin(first->store, err);
    if (status == RS_OK)
        status = rs_store_take_turn(first->store, decision, err);
    if (status == RS_OK)
        status = check_promises(crew, err);
    return status == RS_OK ? rs_decision_record(first->state, decision, err) : status;
}

static rs_status forget(rs_store *store, rs_state *state, const char *decision, rs_error *err)
{
    rs_status status = rs_store_begin(store, err);
    if (status == RS_OK)
        status = rs_decision_forget(state, decision, err);
    return status == RS_OK ? rs_store_commit(store, err) : status;
}

rs_status rs_two_phase_commit(rs_crew *crew, rs_error *err)
{
    char decision[NAME_BYTES];
    rs_writer *first = crew->writers[0];
    rs_status status = crew->promise_name ? RS_OK : name_run(crew, err);
    if (status != RS_OK)
        return status;
    crew->promises++;
    status = rs_crew_each(crew, prepare, err);
    if (status == RS_OK)
        status = decide(crew, decision_name(decision, crew), err);
    if (status != RS_OK) {
        rs_store_rollback(first->store);
        (void)settle_all(crew, false, &(rs_error){0});
        return status;
    }

    /* From here on a failure leaves them prepared, and the next run goes by the decision. */
    status = rs_store_commit(first->store, err);
    if (status != RS_OK)
        return status;
    status = settle_all(crew, true, err);
    for (unsigned i = 0; i < crew->plan->writers; i++)
        rs_writer_committed(crew->writers[i]);
    return status == RS_OK ? forget(first->store, first->state, decision, err) : status;
}

/* The name without its last part. */
static const char *stem(const char *name, rs_arena *arena)
{
    return rs_arena_copy(arena, name, (size_t)(strrchr(name, ':') - name));
}

/* *decision is set if the transaction was committed, and its owner is gone. */
static rs_status recover(const char **decision, rs_setup *setup, rs_state *state,
                         const rs_promise *promise, rs_arena *arena, rs_error *err)
{
    const char *batch = stem(promise->name, arena);
    if (!strchr(batch, ':'))
        return RS_OK;
    const char *ours = job_prefix(setup, arena);
    const bool overdue = strncmp(promise->name, ours, strlen(ours)) == 0 &&
                         promise->age_seconds >= 60.0 * setup->spec->commit.timeout_minutes;
    /* In this order: an owner that is gone, or shut out, can no longer decide. */
    bool alive = true;
    rs_status status = rs_store_is_claimed(&alive, setup->store, stem(batch, arena), err);
    bool may_settle = !alive;
    if (status == RS_OK && alive && overdue)
        status = rs_store_claim(&may_settle, setup->store, batch, 0, err);
    bool decided = false;
    if (status == RS_OK && may_settle)
        status = rs_decision_find(&decided, state, batch, err);
    if (status != RS_OK || !may_settle)
        return status;
    rs_setup_notice(setup, RS_NOTICE_INFO,
                    "%s the prepared transaction %s, which an earlier run left",
                    decided ? "committing" : "rolling back", promise->name);
    *decision = decided && !alive ? batch : NULL;
    return rs_store_settle(setup->store, promise->name, decided, err);
}

rs_status rs_two_phase_recover(rs_setup *setup, rs_state *state, rs_error *err)
{
    if (!rs_store_about(setup->store)->two_phase)
        return RS_OK;
    rs_arena arena = {0};
    const rs_promise *promises = NULL;
    size_t count = 0;
    rs_status status = rs_store_promises(&promises, &count, setup->store, PREFIX, &arena, err);
    const char **decisions = rs_arena_array(&arena, count, sizeof *decisions);
    for (size_t i = 0; status == RS_OK && i < count; i++)
        status = recover(&decisions[i], setup, state, &promises[i], &arena, err);
    for (size_t i = 0; status == RS_OK && i < count; i++)
        if (decisions[i])
            status = forget(setup->store, state, decisions[i], err);
    rs_arena_free(&arena);
    return status;
}
