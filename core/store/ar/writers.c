/* Send many writes over several connections at once. */
#include "store/ar/driver.h"

#include <stdatomic.h>

typedef struct {
    rs_ar_store *store;
    rs_ar_exchange *exchanges;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
} queue;

typedef struct {
    queue *queue;
    rs_client *client;
    pthread_t thread;
    bool has_thread;
    rs_status status;
    rs_error error;
} writer;

static void *work(void *context)
{
    writer *w = context;
    queue *q = w->queue;
    for (size_t i; !q->failed && (i = q->next++) < q->count;) {
        if (!q->exchanges[i].method)
            continue;
        /* A write that is alone is sent even so, since its caller would take it to be in doubt. */
        w->status = i ? rs_monitor_check(q->store->base.options.monitor, &w->error) : RS_OK;
        if (w->status == RS_OK)
            w->status = rs_ar_send(&q->exchanges[i], q->store, w->client, &w->error);
        q->exchanges[i].answered = w->status == RS_OK;
        if (w->status != RS_OK)
            q->failed = true;
    }
    return NULL;
}

static rs_status open_spare_clients(rs_ar_store *store, size_t count, rs_error *err)
{
    rs_status status = RS_OK;
    while (status == RS_OK && store->spare_count < count) {
        store->spare_clients = rs_arena_append(&store->base.arena, store->spare_clients,
                                               store->spare_count, sizeof(rs_client *));
        status = rs_client_open(&store->spare_clients[store->spare_count], NULL, err);
        store->spare_count += status == RS_OK;
    }
    return status;
}

rs_status rs_ar_send_all(rs_ar_exchange *exchanges, size_t count, rs_ar_store *store, rs_error *err)
{
    const size_t writer_count = rs_max(rs_min(store->base.writers, count), 1);
    rs_status status = open_spare_clients(store, writer_count - 1, err);
    if (status != RS_OK)
        return status;
    queue q = {.store = store, .exchanges = exchanges, .count = count};
    writer *writers = rs_alloc(writer_count, sizeof *writers);
    for (size_t i = 0; i < writer_count; i++) {
        writer *w = &writers[i];
        w->queue = &q;
        w->client = i ? store->spare_clients[i - 1] : store->client;
        w->has_thread = i && pthread_create(&w->thread, NULL, work, w) == 0;
    }
    work(writers);
    for (size_t i = 0; i < writer_count; i++) {
        if (writers[i].has_thread)
            pthread_join(writers[i].thread, NULL);
        if (status == RS_OK && writers[i].status != RS_OK) {
            status = writers[i].status;
            *err = writers[i].error;
        }
    }
    free(writers);
    return status;
}
