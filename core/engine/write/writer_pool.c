/* A run's writers, working in step: rows are partitioned by key, and all commit each batch. */
#include "engine/write/writer_pool.h"

#include "engine/access/match_index.h"
#include "engine/write/apply.h"
#include "engine/write/two_phase.h"

/* One writer's part in what all are doing. */
struct rs_worker {
    rs_writer_pool *pool;
    rs_writer *writer;
    rs_status (*task)(rs_writer_pool *, rs_writer *, rs_error *);
    rs_row **rows;
    size_t count, capacity;
    pthread_t thread;
    bool has_thread;
    rs_status status;
    rs_error error;
};

rs_status rs_writer_pool_open(rs_writer_pool **out, rs_context *context, const rs_plan *plan,
                              rs_error *err)
{
    rs_writer_pool *pool = rs_alloc(1, sizeof *pool);
    *pool = (rs_writer_pool){.context = context,
                             .plan = plan,
                             .writers = rs_alloc(plan->writers, sizeof(rs_writer *)),
                             .workers = rs_alloc(plan->writers, sizeof(struct rs_worker))};
    rs_status status = RS_OK;
    for (unsigned i = 0; status == RS_OK && i < plan->writers; i++) {
        status = rs_writer_open(&pool->writers[i], context, plan, i, err);
        pool->workers[i].pool = pool;
        pool->workers[i].writer = pool->writers[i];
    }
    if (plan->requests_at_once > 1)
        rs_store_use_writers(context->store, plan->requests_at_once);
    if (status == RS_OK && plan->two_phase)
        status = rs_two_phase_start(pool, err);
    *out = status == RS_OK ? pool : NULL;
    if (status != RS_OK)
        rs_writer_pool_close(pool);
    return status;
}

void rs_writer_pool_close(rs_writer_pool *pool)
{
    if (!pool)
        return;
    for (unsigned i = 0; i < pool->plan->writers; i++) {
        rs_writer_close(pool->writers[i]);
        free(pool->workers[i].rows);
    }
    free(pool->workers);
    free(pool->writers);
    free(pool);
}

static void *work(void *user_data)
{
    struct rs_worker *worker = user_data;
    worker->status = worker->task(worker->pool, worker->writer, &worker->error);
    return NULL;
}

rs_status rs_writer_pool_each(rs_writer_pool *pool,
                              rs_status (*task)(rs_writer_pool *, rs_writer *, rs_error *),
                              rs_error *err)
{
    for (unsigned i = 1; i < pool->plan->writers; i++) {
        struct rs_worker *worker = &pool->workers[i];
        worker->task = task;
        worker->has_thread = pthread_create(&worker->thread, NULL, work, worker) == 0;
    }
    rs_status status = task(pool, pool->writers[0], err);
    for (unsigned i = 1; i < pool->plan->writers; i++) {
        struct rs_worker *worker = &pool->workers[i];
        if (worker->has_thread)
            pthread_join(worker->thread, NULL);
        else
            work(worker);
        if (status == RS_OK && worker->status != RS_OK) {
            status = worker->status;
            *err = worker->error;
        }
    }
    return status;
}

/* An index that had to be dropped is loaded again only if the database has none of its own. */
static rs_status consider_index(rs_writer_pool *pool, uint64_t source_rows, rs_error *err)
{
    const rs_plan *plan = pool->plan;
    bool lacking = false;
    for (unsigned i = 0; i < plan->writers; i++) {
        /* The scan would not see what another writer has yet to commit. */
        if (i && pool->writers[i]->batch.wrote)
            return RS_OK;
        lacking |= !pool->writers[i]->index;
    }
    if (!lacking || (pool->tried_index && (plan->index_name || plan->has_costly_scan)) ||
        !rs_plan_wants_index(plan, source_rows))
        return RS_OK;
    pool->tried_index = true;
    for (unsigned i = 0; i < plan->writers; i++)
        rs_writer_drop_index(pool->writers[i]);
    rs_match_index **indexes = rs_alloc(plan->writers, sizeof *indexes);
    const rs_status status = rs_match_index_load(indexes, pool->context, plan, source_rows, err);
    for (unsigned i = 0; i < plan->writers; i++)
        pool->writers[i]->index = indexes[i];
    free(indexes);
    return status;
}

static rs_status apply_share(rs_writer_pool *pool, rs_writer *writer, rs_error *err)
{
    const struct rs_worker *worker = &pool->workers[writer->number];
    return rs_writer_apply(writer, worker->rows, worker->count, err);
}

rs_status rs_writer_pool_apply(rs_writer_pool *pool, rs_row *rows, size_t count,
                               uint64_t source_rows, rs_error *err)
{
    for (unsigned i = 0; i < pool->plan->writers; i++) {
        struct rs_worker *worker = &pool->workers[i];
        worker->rows = rs_grow(worker->rows, &worker->capacity, count, sizeof *worker->rows);
        worker->count = 0;
    }
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        struct rs_worker *worker = &pool->workers[rows[i].writer];
        if (!rows[i].decided && !rows[i].foreign) {
            worker->rows[worker->count++] = &rows[i];
            any = true;
        }
    }
    if (!any)
        return RS_OK;
    rs_status status = rs_writer_begin(pool->writers[0], err);
    if (status == RS_OK)
        status = consider_index(pool, source_rows, err);
    return status == RS_OK ? rs_writer_pool_each(pool, apply_share, err) : status;
}

void rs_writer_pool_release_rows(rs_writer_pool *pool)
{
    for (unsigned i = 0; i < pool->plan->writers; i++)
        rs_arena_reset(&pool->writers[i]->arena);
}

static rs_status commit_share(rs_writer_pool *pool, rs_writer *writer, rs_error *err)
{
    rs_status status = RS_OK;
    if (writer->batch.open && !pool->context->options.dry_run)
        status = rs_store_commit(writer->connection.store, err);
    if (status == RS_OK)
        rs_writer_committed(writer);
    return status;
}

rs_status rs_writer_pool_commit(rs_writer_pool *pool, rs_error *err)
{
    unsigned wrote = 0;
    for (unsigned i = 0; i < pool->plan->writers; i++) {
        const rs_status status = rs_writer_flush(pool->writers[i], err);
        if (status != RS_OK)
            return status;
        wrote += pool->writers[i]->batch.wrote;
    }
    if (pool->plan->two_phase && wrote > 1)
        return rs_two_phase_commit(pool, err);
    return rs_writer_pool_each(pool, commit_share, err);
}

void rs_writer_pool_rest(rs_writer_pool *pool, bool idle)
{
    /* The first connection holds the run's advisory lock, so it stays whatever the limit. */
    const size_t most = pool->context->spec->connections->max_idle;
    for (size_t i = rs_max(most, 1); (idle || !most) && i < pool->plan->writers; i++)
        rs_connection_close(&pool->writers[i]->connection);
    /* A server cannot always say whether others have written in the meantime. */
    for (unsigned i = 0; idle && i < pool->plan->writers; i++)
        if (!rs_store_about(pool->context->store)->one_writer)
            rs_writer_drop_index(pool->writers[i]);
}
