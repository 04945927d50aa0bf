/* A run's writers, working in step: rows are shared out by key, and all commit each batch. */
#include "engine/write/writer_pool.h"

#include "engine/access/match_index.h"
#include "engine/write/two_phase.h"

/* One writer's part in what all are doing. */
struct rs_shift {
    rs_crew *crew;
    rs_writer *writer;
    rs_status (*task)(rs_crew *, rs_writer *, rs_error *);
    rs_row **rows;
    size_t count, capacity;
    pthread_t thread;
    bool has_thread;
    rs_status status;
    rs_error error;
};

rs_status rs_crew_open(rs_crew **out, rs_setup *setup, const rs_plan *plan, rs_error *err)
{
    rs_crew *crew = rs_alloc(1, sizeof *crew);
    *crew = (rs_crew){.setup = setup,
                      .plan = plan,
                      .writers = rs_alloc(plan->writers, sizeof(rs_writer *)),
                      .shifts = rs_alloc(plan->writers, sizeof(struct rs_shift))};
    rs_status status = RS_OK;
    for (unsigned i = 0; status == RS_OK && i < plan->writers; i++) {
        status = rs_writer_open(&crew->writers[i], setup, plan, i, err);
        crew->shifts[i].crew = crew;
        crew->shifts[i].writer = crew->writers[i];
    }
    *out = status == RS_OK ? crew : NULL;
    if (status != RS_OK)
        rs_crew_close(crew);
    return status;
}

void rs_crew_close(rs_crew *crew)
{
    if (!crew)
        return;
    for (unsigned i = 0; i < crew->plan->writers; i++) {
        rs_writer_close(crew->writers[i]);
        free(crew->shifts[i].rows);
    }
    free(crew->shifts);
    free(crew->writers);
    free(crew);
}

static void *work(void *context)
{
    struct rs_shift *shift = context;
    shift->status = shift->task(shift->crew, shift->writer, &shift->error);
    return NULL;
}

rs_status rs_crew_each(rs_crew *crew, rs_status (*task)(rs_crew *, rs_writer *, rs_error *),
                       rs_error *err)
{
    for (unsigned i = 1; i < crew->plan->writers; i++) {
        struct rs_shift *shift = &crew->shifts[i];
        shift->task = task;
        shift->has_thread = pthread_create(&shift->thread, NULL, work, shift) == 0;
    }
    rs_status status = task(crew, crew->writers[0], err);
    for (unsigned i = 1; i < crew->plan->writers; i++) {
        struct rs_shift *shift = &crew->shifts[i];
        if (shift->has_thread)
            pthread_join(shift->thread, NULL);
        else
            work(shift);
        if (status == RS_OK && shift->status != RS_OK) {
            status = shift->status;
            *err = shift->error;
        }
    }
    return status;
}

/* An index that had to be dropped is loaded again only if the database has none of its own. */
static rs_status consider_index(rs_crew *crew, uint64_t source_rows, rs_error *err)
{
    const rs_plan *plan = crew->plan;
    bool lacking = false;
    for (unsigned i = 0; i < plan->writers; i++) {
        /* The scan would not see what another writer has yet to commit. */
        if (i && crew->writers[i]->wrote)
            return RS_OK;
        lacking |= !crew->writers[i]->index;
    }
    if (!lacking || (crew->tried_index && plan->index_name) ||
        !rs_plan_wants_index(plan, source_rows))
        return RS_OK;
    crew->tried_index = true;
    for (unsigned i = 0; i < plan->writers; i++)
        rs_writer_drop_index(crew->writers[i]);
    rs_match_index **indexes = rs_alloc(plan->writers, sizeof *indexes);
    const rs_status status = rs_match_index_load(indexes, crew->setup, plan, source_rows, err);
    for (unsigned i = 0; i < plan->writers; i++)
        crew->writers[i]->index = indexes[i];
    free(indexes);
    return status;
}

static rs_status apply_share(rs_crew *crew, rs_writer *writer, rs_error *err)
{
    const struct rs_shift *shift = &crew->shifts[writer->number];
    return rs_writer_apply(writer, shift->rows, shift->count, err);
}

rs_status rs_crew_apply(rs_crew *crew, rs_row *rows, size_t count, uint64_t source_rows,
                        rs_error *err)
{
    for (unsigned i = 0; i < crew->plan->writers; i++) {
        struct rs_shift *shift = &crew->shifts[i];
        shift->rows = rs_grow(shift->rows, &shift->capacity, count, sizeof *shift->rows);
        shift->count = 0;
    }
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        struct rs_shift *shift = &crew->shifts[rows[i].writer];
        if (!rows[i].decided && !rows[i].foreign) {
            shift->rows[shift->count++] = &rows[i];
            any = true;
        }
    }
    if (!any)
        return RS_OK;
    rs_status status = rs_writer_begin(crew->writers[0], err);
    if (status == RS_OK)
        status = consider_index(crew, source_rows, err);
    return status == RS_OK ? rs_crew_each(crew, apply_share, err) : status;
}

void rs_crew_release_rows(rs_crew *crew)
{
    for (unsigned i = 0; i < crew->plan->writers; i++)
        rs_arena_reset(&crew->writers[i]->arena);
}

static rs_status commit_share(rs_crew *crew, rs_writer *writer, rs_error *err)
{
    rs_status status = RS_OK;
    if (writer->in_batch && !crew->setup->options.dry_run)
        status = rs_store_commit(writer->store, err);
    if (status == RS_OK)
        rs_writer_committed(writer);
    return status;
}

rs_status rs_crew_commit(rs_crew *crew, rs_error *err)
{
    unsigned wrote = 0;
    for (unsigned i = 0; i < crew->plan->writers; i++) {
        const rs_status status = rs_writer_flush(crew->writers[i], err);
        if (status != RS_OK)
            return status;
        wrote += crew->writers[i]->wrote;
    }
    if (crew->plan->two_phase && wrote > 1)
        return rs_two_phase_commit(crew, err);
    return rs_crew_each(crew, commit_share, err);
}

void rs_crew_rest(rs_crew *crew, bool idle)
{
    /* The first connection holds the run's claim, so it stays whatever the limit. */
    const size_t most = crew->setup->spec->connections->max_idle;
    for (size_t i = rs_max(most, 1); (idle || !most) && i < crew->plan->writers; i++)
        rs_writer_disconnect(crew->writers[i]);
    /* A server cannot always say whether others have written in the meantime. */
    for (unsigned i = 0; idle && i < crew->plan->writers; i++)
        if (!rs_store_about(crew->setup->store)->one_writer)
            rs_writer_drop_index(crew->writers[i]);
}
