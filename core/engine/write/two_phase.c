/* Two-phase commit: every writer prepares, the decision is committed, and then so are they.
 *
 * A prepared transaction is named rowsmith:JOB:RUN:BATCH:WRITER. Up to BATCH that is the name of
 * its decision, and up to RUN that of an advisory lock that its owner holds for as long as it
 * lives. */
#include "engine/write/two_phase.h"

#include "base/text.h"
#include "state/decision.h"

#include <inttypes.h>
#include <openssl/rand.h>
#include <stdio.h>

#define PREFIX "rowsmith:"

enum { NAME_BYTES = 128 };

static const char *job_prefix(const rs_context *context, rs_arena *arena)
{
    return rs_arena_format(arena, PREFIX "%016" PRIx64 ":",
                           rs_hash(rs_text_of(context->spec->name), 0));
}

static rs_status name_run(rs_writer_pool *pool, rs_error *err)
{
    rs_arena *arena = &pool->context->arena;
    uint64_t token = 0;
    if (RAND_bytes((unsigned char *)&token, sizeof token) != 1)
        return rs_fail(err, RS_EIO, NULL, NULL, "cannot get random bytes to name the transactions");
    pool->transaction_name =
        rs_arena_format(arena, "%s%016" PRIx64, job_prefix(pool->context, arena), token);
    bool held = false;
    return rs_store_advisory_lock(&held, pool->context->store, pool->transaction_name, 0, err);
}

static const char *decision_name(char *name, const rs_writer_pool *pool)
{
    snprintf(name, NAME_BYTES, "%s:%" PRIu64, pool->transaction_name, pool->prepared_count);
    return name;
}

static void name_next_batch(rs_writer_pool *pool)
{
    pool->prepared_count++;
    for (unsigned i = 0; i < pool->plan->writers; i++) {
        rs_writer *writer = pool->writers[i];
        snprintf(writer->transaction_name, sizeof writer->transaction_name, "%s:%" PRIu64 ":%u",
                 pool->transaction_name, pool->prepared_count, writer->number);
    }
}

rs_status rs_two_phase_start(rs_writer_pool *pool, rs_error *err)
{
    const rs_status status = name_run(pool, err);
    if (status == RS_OK)
        name_next_batch(pool);
    return status;
}

static rs_status prepare(rs_writer_pool *pool, rs_writer *writer, rs_error *err)
{
    (void)pool;
    return writer->batch.open ? rs_store_prepare_transaction(writer->connection.store,
                                                             writer->transaction_name, err)
                              : RS_OK;
}

/* Any connection can finish any of them, so one that was lost does not matter. */
static rs_status finish_all(rs_writer_pool *pool, bool commit, rs_error *err)
{
    rs_status status = RS_OK;
    for (unsigned i = 0; status == RS_OK && i < pool->plan->writers; i++)
        if (pool->writers[i]->batch.open)
            status = rs_store_finish_prepared(pool->context->store,
                                              pool->writers[i]->transaction_name, commit, err);
    return status;
}

/* A later run rolls back what has waited past its timeout; after that there can be no commit. */
static rs_status check_still_prepared(rs_writer_pool *pool, rs_error *err)
{
    char name[NAME_BYTES];
    rs_writer *first = pool->writers[0];
    const rs_prepared_transaction *prepared = NULL;
    size_t count = 0;
    const rs_status status = rs_store_list_prepared(
        &prepared, &count, first->connection.store,
        rs_arena_format(&first->arena, "%s:", decision_name(name, pool)), &first->arena, err);
    for (unsigned i = 0; i < pool->plan->writers; i++)
        count -= pool->writers[i]->batch.open;
    if (status != RS_OK || !count)
        return status;
    return rs_fail(err, RS_EDATA, NULL, "run the job again",
                   "a prepared transaction was rolled back by someone else");
}

/* Record the decision, in a transaction that keeps any later run from finishing the batch. */
static rs_status decide(rs_writer_pool *pool, const char *decision, rs_error *err)
{
    const rs_writer *first = pool->writers[0];
    rs_status status = rs_store_begin(first->connection.store, err);
    if (status == RS_OK)
        status = rs_store_transaction_lock(first->connection.store, decision, err);
    if (status == RS_OK)
        status = check_still_prepared(pool, err);
    return status == RS_OK ? rs_decision_record(first->connection.state, decision, err) : status;
}

static rs_status forget(rs_store *store, rs_state *state, const char *decision, rs_error *err)
{
    rs_status status = rs_store_begin(store, err);
    if (status == RS_OK)
        status = rs_decision_forget(state, decision, err);
    return status == RS_OK ? rs_store_commit(store, err) : status;
}

static rs_status commit_batch(rs_writer_pool *pool, rs_error *err)
{
    char decision[NAME_BYTES];
    rs_writer *first = pool->writers[0];
    rs_status status = rs_writer_pool_each(pool, prepare, err);
    if (status == RS_OK)
        status = decide(pool, decision_name(decision, pool), err);
    if (status != RS_OK) {
        rs_store_rollback(first->connection.store);
        (void)finish_all(pool, false, &(rs_error){0});
        return status;
    }

    /* From here on a failure leaves them prepared, and the next run goes by the decision. */
    status = rs_store_commit(first->connection.store, err);
    if (status != RS_OK)
        return status;
    status = finish_all(pool, true, err);
    for (unsigned i = 0; i < pool->plan->writers; i++)
        rs_writer_committed(pool->writers[i]);
    return status == RS_OK ? forget(first->connection.store, first->connection.state, decision, err)
                           : status;
}

rs_status rs_two_phase_commit(rs_writer_pool *pool, rs_error *err)
{
    const rs_status status = commit_batch(pool, err);
    name_next_batch(pool);
    return status;
}

/* The name without its last part. */
static const char *stem(const char *name, rs_arena *arena)
{
    return rs_arena_copy(arena, name, (size_t)(strrchr(name, ':') - name));
}

/* *decision is set if the transaction was committed, and its owner is gone. */
static rs_status recover(const char **decision, rs_context *context, rs_state *state,
                         const rs_prepared_transaction *prepared, rs_arena *arena, rs_error *err)
{
    const char *batch = stem(prepared->name, arena);
    if (!strchr(batch, ':'))
        return RS_OK;
    const char *ours = job_prefix(context, arena);
    const bool overdue = strncmp(prepared->name, ours, strlen(ours)) == 0 &&
                         prepared->age_seconds >= 60.0 * context->spec->commit.timeout_minutes;
    /* In this order: an owner that is gone, or shut out, can no longer decide. */
    bool alive = true;
    rs_status status = rs_store_is_locked(&alive, context->store, stem(batch, arena), err);
    bool may_finish = !alive;
    if (status == RS_OK && alive && overdue)
        status = rs_store_advisory_lock(&may_finish, context->store, batch, 0, err);
    bool decided = false;
    if (status == RS_OK && may_finish)
        status = rs_decision_find(&decided, state, batch, err);
    if (status != RS_OK || !may_finish)
        return status;
    rs_context_notice(context, RS_NOTICE_INFO,
                      "%s the prepared transaction %s, which an earlier run left",
                      decided ? "committing" : "rolling back", prepared->name);
    *decision = decided && !alive ? batch : NULL;
    return rs_store_finish_prepared(context->store, prepared->name, decided, err);
}

rs_status rs_two_phase_recover(rs_context *context, rs_state *state, rs_error *err)
{
    if (!rs_store_about(context->store)->two_phase)
        return RS_OK;
    rs_arena arena = {0};
    const rs_prepared_transaction *prepared = NULL;
    size_t count = 0;
    rs_status status =
        rs_store_list_prepared(&prepared, &count, context->store, PREFIX, &arena, err);
    const char **decisions = rs_arena_array(&arena, count, sizeof *decisions);
    for (size_t i = 0; status == RS_OK && i < count; i++)
        status = recover(&decisions[i], context, state, &prepared[i], &arena, err);
    for (size_t i = 0; status == RS_OK && i < count; i++)
        if (decisions[i])
            status = forget(context->store, state, decisions[i], err);
    rs_arena_free(&arena);
    return status;
}
