/* The source as blocks of rows, in order: read and made ready ahead, on other threads.
 *
 * The blocks are a queue. One thread at a time reads the next; it then makes that block's rows
 * ready while another reads. The consumer takes them in order, and lends a hand when it would wait.
 */
#include "engine/read/read_ahead.h"

#include "base/monitor.h"
#include "engine/transform/compare.h"

typedef struct slot {
    rs_row_block row_block;
    bool ready;
    rs_status status;
    struct slot *next; /* In the queue, or among the spare ones. */
} slot;

struct rs_read_ahead {
    const rs_context *context;
    rs_plan plan;
    rs_converter converter; /* The consumer's. */
    bool lends_a_hand;      /* Not on a pipe, where a read may wait while rows are ready. */
    pthread_t *threads;
    unsigned thread_count;

    pthread_mutex_t lock;
    pthread_cond_t can_read, is_ready;
    slot *slots;
    slot *queue, **tail;
    slot *taken; /* The consumer's. */
    slot *spare; /* The last one released comes first, while its memory is still in the cache. */
    bool reading, ended;
    uint64_t position; /* Of the last row read; the reading thread's. */
    rs_error error;    /* Why the source ended, likewise. */
};

static void make_ready(rs_row_block *row_block, uint64_t position, const rs_read_ahead *read_ahead,
                       rs_converter *converter)
{
    const rs_plan *plan = &read_ahead->plan;
    rs_source_parse(read_ahead->context->source, &row_block->block);
    row_block->count = row_block->block.count;
    row_block->rows = rs_arena_array(&row_block->block.arena, row_block->count, sizeof(rs_row));
    converter->scope.arena = &row_block->block.arena;
    for (size_t i = 0; i < row_block->count; i++) {
        rs_row *row = &row_block->rows[i];
        row->record = &row_block->block.records[i];
        row->position = ++position;
        if (plan->resumable)
            rs_row_fingerprint(row, &read_ahead->context->spec->shape);
        /* With no lookups neither of these can fail. */
        if (plan->converts_ahead)
            (void)rs_row_prepare(row, converter, plan->checksums_ahead, NULL);
        else if (plan->filters_ahead)
            (void)rs_row_apply_filter(row, converter, NULL);
    }
}

static bool may_read(const rs_read_ahead *read_ahead)
{
    return !read_ahead->reading && !read_ahead->ended && read_ahead->spare;
}

/* Called, and returns, with the lock held. */
static void produce(rs_read_ahead *read_ahead, rs_converter *converter)
{
    slot *s = read_ahead->spare;
    read_ahead->spare = s->next;
    s->next = NULL;
    *read_ahead->tail = s;
    read_ahead->tail = &s->next;
    read_ahead->reading = true;
    pthread_mutex_unlock(&read_ahead->lock);
    const uint64_t position = read_ahead->position;
    s->status = (read_ahead->plan.readers ? rs_source_read : rs_source_next)(
        read_ahead->context->source, &s->row_block.block, read_ahead->plan.block_rows,
        &read_ahead->error);
    read_ahead->position += s->row_block.block.count;

    pthread_mutex_lock(&read_ahead->lock);
    read_ahead->reading = false;
    read_ahead->ended |= s->status != RS_OK;
    pthread_cond_signal(&read_ahead->can_read);
    pthread_mutex_unlock(&read_ahead->lock);
    if (s->status == RS_OK)
        make_ready(&s->row_block, position, read_ahead, converter);

    pthread_mutex_lock(&read_ahead->lock);
    s->ready = true;
    pthread_cond_signal(&read_ahead->is_ready);
}

static void *work(void *user_data)
{
    rs_read_ahead *read_ahead = user_data;
    rs_converter converter;
    rs_converter_init(&converter, read_ahead->context);
    pthread_mutex_lock(&read_ahead->lock);
    while (!read_ahead->ended) {
        if (may_read(read_ahead))
            produce(read_ahead, &converter);
        else
            pthread_cond_wait(&read_ahead->can_read, &read_ahead->lock);
    }
    pthread_mutex_unlock(&read_ahead->lock);
    rs_converter_free(&converter);
    return NULL;
}

static void release(rs_read_ahead *read_ahead, slot *s)
{
    s->ready = false;
    s->next = read_ahead->spare;
    read_ahead->spare = s;
}

rs_read_ahead *rs_read_ahead_open(const rs_context *context, const rs_plan *plan)
{
    rs_read_ahead *read_ahead = rs_alloc(1, sizeof *read_ahead);
    read_ahead->context = context;
    read_ahead->plan = *plan;
    read_ahead->position = context->rows_before;
    read_ahead->slots = rs_alloc(plan->blocks, sizeof *read_ahead->slots);
    for (size_t i = 0; i < plan->blocks; i++)
        release(read_ahead, &read_ahead->slots[i]);
    read_ahead->tail = &read_ahead->queue;
    read_ahead->threads = rs_alloc(plan->readers, sizeof *read_ahead->threads);
    rs_converter_init(&read_ahead->converter, context);
    pthread_mutex_init(&read_ahead->lock, NULL);
    pthread_cond_init(&read_ahead->can_read, NULL);
    pthread_cond_init(&read_ahead->is_ready, NULL);
    while (read_ahead->thread_count < plan->readers &&
           pthread_create(&read_ahead->threads[read_ahead->thread_count], NULL, work, read_ahead) ==
               0)
        read_ahead->thread_count++;
    read_ahead->lends_a_hand =
        !read_ahead->thread_count || rs_source_describe(context->source)->identity;
    return read_ahead;
}

rs_status rs_read_ahead_next(rs_row_block **out, rs_read_ahead *read_ahead, rs_error *err)
{
    pthread_mutex_lock(&read_ahead->lock);
    if (read_ahead->taken)
        release(read_ahead, read_ahead->taken);
    pthread_cond_signal(&read_ahead->can_read);
    while (!read_ahead->queue || !read_ahead->queue->ready) {
        if (read_ahead->lends_a_hand && may_read(read_ahead))
            produce(read_ahead, &read_ahead->converter);
        else
            pthread_cond_wait(&read_ahead->is_ready, &read_ahead->lock);
    }
    slot *s = read_ahead->taken = read_ahead->queue;
    if (!(read_ahead->queue = s->next))
        read_ahead->tail = &read_ahead->queue;
    pthread_mutex_unlock(&read_ahead->lock);

    *out = &s->row_block;
    rs_source_accept(read_ahead->context->source, &s->row_block.block);
    if (s->status != RS_OK)
        s->row_block.count = 0; /* The slot may have held an earlier block. */
    if (s->status != RS_OK && s->status != RS_DONE)
        *err = read_ahead->error;
    return s->status;
}

void rs_read_ahead_close(rs_read_ahead *read_ahead)
{
    if (!read_ahead)
        return;
    pthread_mutex_lock(&read_ahead->lock);
    read_ahead->ended = true;
    pthread_cond_broadcast(&read_ahead->can_read);
    pthread_mutex_unlock(&read_ahead->lock);
    for (unsigned i = 0; i < read_ahead->thread_count; i++)
        pthread_join(read_ahead->threads[i], NULL);

    for (size_t i = 0; i < read_ahead->plan.blocks; i++)
        rs_arena_free(&read_ahead->slots[i].row_block.block.arena);
    pthread_cond_destroy(&read_ahead->is_ready);
    pthread_cond_destroy(&read_ahead->can_read);
    pthread_mutex_destroy(&read_ahead->lock);
    rs_converter_free(&read_ahead->converter);
    free(read_ahead->threads);
    free(read_ahead->slots);
    free(read_ahead);
}

rs_status rs_read_ahead_survey(const rs_context *context, const rs_plan *plan,
                               rs_converter *converter, const char *activity, rs_survey_fn *visit,
                               void *user_data, rs_error *err)
{
    rs_monitor *monitor = context->options.monitor;
    const char *was = rs_monitor_announce(monitor, activity);
    rs_plan lighter = *plan;
    lighter.converts_ahead = lighter.resumable = false;
    rs_read_ahead *read_ahead = rs_read_ahead_open(context, &lighter);
    rs_row_block *row_block = NULL;
    rs_status status = RS_OK;
    while (status == RS_OK && (status = rs_read_ahead_next(&row_block, read_ahead, err)) == RS_OK) {
        rs_arena_reset(converter->scope.arena);
        status = rs_monitor_check(monitor, err);
        for (size_t i = 0; status == RS_OK && i < row_block->count; i++) {
            status = rs_row_apply_filter(&row_block->rows[i], converter, err);
            if (status == RS_OK)
                status = visit(user_data, &row_block->rows[i], err);
        }
    }
    rs_read_ahead_close(read_ahead);
    rs_monitor_announce(monitor, was);
    return status == RS_DONE ? rs_source_rewind(context->source, err) : status;
}
