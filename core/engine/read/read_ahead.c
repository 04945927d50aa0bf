/* The source as loads of rows, in order: read and made ready ahead, on other threads.
 *
 * The loads are a queue. One thread at a time reads the next; it then makes that load's rows ready
 * while another reads. The consumer takes them in order, and lends a hand when it would wait. */
#include "engine/read/read_ahead.h"

#include "base/monitor.h"
#include "engine/run/resume.h"
#include "engine/transform/compare.h"

typedef struct slot {
    rs_load load;
    bool ready;
    rs_status status;
    struct slot *next; /* In the queue, or among the spare ones. */
} slot;

struct rs_feed {
    const rs_setup *setup;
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

static void make_ready(rs_load *load, uint64_t position, const rs_feed *feed,
                       rs_converter *converter)
{
    const rs_plan *plan = &feed->plan;
    load->count = load->block.count;
    load->rows = rs_arena_array(&load->block.arena, load->count, sizeof(rs_row));
    converter->scope.arena = &load->block.arena;
    for (size_t i = 0; i < load->count; i++) {
        rs_row *row = &load->rows[i];
        row->record = &load->block.records[i];
        row->position = ++position;
        if (plan->resumable)
            rs_row_fingerprint(row, &feed->setup->spec->shape);
        /* With no lookups neither of these can fail. */
        if (plan->converts_ahead)
            (void)rs_row_prepare(row, converter, plan->sums_ahead, NULL);
        else if (plan->screens_ahead)
            (void)rs_row_screen(row, converter, NULL);
    }
}

static bool may_read(const rs_feed *feed)
{
    return !feed->reading && !feed->ended && feed->spare;
}

/* Called, and returns, with the lock held. */
static void produce(rs_feed *feed, rs_converter *converter)
{
    slot *s = feed->spare;
    feed->spare = s->next;
    s->next = NULL;
    *feed->tail = s;
    feed->tail = &s->next;
    feed->reading = true;
    pthread_mutex_unlock(&feed->lock);
    const uint64_t position = feed->position;
    s->status =
        rs_source_next(feed->setup->source, &s->load.block, feed->plan.block_rows, &feed->error);
    feed->position += s->load.block.count;

    pthread_mutex_lock(&feed->lock);
    feed->reading = false;
    feed->ended |= s->status != RS_OK;
    pthread_cond_signal(&feed->can_read);
    pthread_mutex_unlock(&feed->lock);
    if (s->status == RS_OK)
        make_ready(&s->load, position, feed, converter);

    pthread_mutex_lock(&feed->lock);
    s->ready = true;
    pthread_cond_signal(&feed->is_ready);
}

static void *work(void *context)
{
    rs_feed *feed = context;
    rs_converter converter;
    rs_converter_init(&converter, feed->setup);
    pthread_mutex_lock(&feed->lock);
    while (!feed->ended) {
        if (may_read(feed))
            produce(feed, &converter);
        else
            pthread_cond_wait(&feed->can_read, &feed->lock);
    }
    pthread_mutex_unlock(&feed->lock);
    rs_converter_free(&converter);
    return NULL;
}

static void release(rs_feed *feed, slot *s)
{
    s->ready = false;
    s->next = feed->spare;
    feed->spare = s;
}

rs_feed *rs_feed_open(const rs_setup *setup, const rs_plan *plan)
{
    rs_feed *feed = rs_alloc(1, sizeof *feed);
    feed->setup = setup;
    feed->plan = *plan;
    feed->slots = rs_alloc(plan->blocks, sizeof *feed->slots);
    for (size_t i = 0; i < plan->blocks; i++)
        release(feed, &feed->slots[i]);
    feed->tail = &feed->queue;
    feed->threads = rs_alloc(plan->readers, sizeof *feed->threads);
    rs_converter_init(&feed->converter, setup);
    pthread_mutex_init(&feed->lock, NULL);
    pthread_cond_init(&feed->can_read, NULL);
    pthread_cond_init(&feed->is_ready, NULL);
    while (feed->thread_count < plan->readers &&
           pthread_create(&feed->threads[feed->thread_count], NULL, work, feed) == 0)
        feed->thread_count++;
    feed->lends_a_hand = !feed->thread_count || rs_source_describe(setup->source)->identity;
    return feed;
}

rs_status rs_feed_next(rs_load **out, rs_feed *feed, rs_error *err)
{
    pthread_mutex_lock(&feed->lock);
    if (feed->taken)
        release(feed, feed->taken);
    pthread_cond_signal(&feed->can_read);
    while (!feed->queue || !feed->queue->ready) {
        if (feed->lends_a_hand && may_read(feed))
            produce(feed, &feed->converter);
        else
            pthread_cond_wait(&feed->is_ready, &feed->lock);
    }
    slot *s = feed->taken = feed->queue;
    if (!(feed->queue = s->next))
        feed->tail = &feed->queue;
    pthread_mutex_unlock(&feed->lock);

    *out = &s->load;
    if (s->status != RS_OK && s->status != RS_DONE)
        *err = feed->error;
    return s->status;
}

void rs_feed_close(rs_feed *feed)
{
    if (!feed)
        return;
    pthread_mutex_lock(&feed->lock);
    feed->ended = true;
    pthread_cond_broadcast(&feed->can_read);
    pthread_mutex_unlock(&feed->lock);
    for (unsigned i = 0; i < feed->thread_count; i++)
        pthread_join(feed->threads[i], NULL);

    for (size_t i = 0; i < feed->plan.blocks; i++)
        rs_arena_free(&feed->slots[i].load.block.arena);
    pthread_cond_destroy(&feed->is_ready);
    pthread_cond_destroy(&feed->can_read);
    pthread_mutex_destroy(&feed->lock);
    rs_converter_free(&feed->converter);
    free(feed->threads);
    free(feed->slots);
    free(feed);
}

rs_status rs_feed_survey(const rs_setup *setup, const rs_plan *plan, rs_converter *converter,
                         const char *activity, rs_survey_fn *visit, void *context, rs_error *err)
{
    rs_monitor *monitor = setup->options.monitor;
    const char *was = rs_monitor_announce(monitor, activity);
    rs_plan lighter = *plan;
    lighter.converts_ahead = lighter.resumable = false;
    rs_feed *feed = rs_feed_open(setup, &lighter);
    rs_load *load = NULL;
    rs_status status = RS_OK;
    while (status == RS_OK && (status = rs_feed_next(&load, feed, err)) == RS_OK) {
        rs_arena_reset(converter->scope.arena);
        status = rs_monitor_check(monitor, err);
        for (size_t i = 0; status == RS_OK && i < load->count; i++) {
            status = rs_row_screen(&load->rows[i], converter, err);
            if (status == RS_OK)
                status = visit(context, &load->rows[i], err);
        }
    }
    rs_feed_close(feed);
    rs_monitor_announce(monitor, was);
    return status == RS_DONE ? rs_source_rewind(setup->source, err) : status;
}
