/* Hand buffers of bytes to another thread, which works on one while the next is being filled. */
#include "base/relay.h"

#include <pthread.h>

enum { DEPTH = 4 };

struct rs_relay {
    rs_relay_fn *work;
    void *context;
    pthread_t thread;
    bool has_thread;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    rs_buffer buffers[DEPTH];
    uint64_t passed, worked;
    bool finishing;
    rs_status status;
    rs_error error;
};

/* Called, and returns, with the lock held. */
static void work_one(rs_relay *relay)
{
    const rs_text bytes = rs_buffer_view(&relay->buffers[relay->worked % DEPTH]);
    pthread_mutex_unlock(&relay->lock);
    const rs_status status = relay->work(relay->context, bytes, &relay->error);
    pthread_mutex_lock(&relay->lock);
    relay->status = status;
    relay->worked++;
    pthread_cond_signal(&relay->changed);
}

static void *serve(void *context)
{
    rs_relay *relay = context;
    pthread_mutex_lock(&relay->lock);
    while (relay->status == RS_OK && (relay->worked < relay->passed || !relay->finishing)) {
        if (relay->worked < relay->passed)
            work_one(relay);
        else
            pthread_cond_wait(&relay->changed, &relay->lock);
    }
    pthread_mutex_unlock(&relay->lock);
    return NULL;
}

rs_relay *rs_relay_start(rs_relay_fn *work, void *context)
{
    rs_relay *relay = rs_alloc(1, sizeof *relay);
    relay->work = work;
    relay->context = context;
    pthread_mutex_init(&relay->lock, NULL);
    pthread_cond_init(&relay->changed, NULL);
    relay->has_thread = pthread_create(&relay->thread, NULL, serve, relay) == 0;
    return relay;
}

static rs_status outcome(const rs_relay *relay, rs_error *err)
{
    if (relay->status != RS_OK && relay->status != RS_DONE)
        *err = relay->error;
    return relay->status;
}

rs_status rs_relay_pass(rs_relay *relay, rs_buffer *buffer, rs_error *err)
{
    pthread_mutex_lock(&relay->lock);
    while (relay->status == RS_OK && relay->passed - relay->worked == DEPTH)
        pthread_cond_wait(&relay->changed, &relay->lock);
    if (relay->status == RS_OK) {
        rs_buffer *slot = &relay->buffers[relay->passed++ % DEPTH];
        const rs_buffer spare = *slot;
        *slot = *buffer;
        *buffer = spare;
        if (relay->has_thread)
            pthread_cond_signal(&relay->changed);
        else
            work_one(relay);
    }
    buffer->length = 0;
    const rs_status status = outcome(relay, err);
    pthread_mutex_unlock(&relay->lock);
    return status;
}

rs_status rs_relay_finish(rs_relay *relay, rs_error *err)
{
    pthread_mutex_lock(&relay->lock);
    relay->finishing = true;
    pthread_cond_signal(&relay->changed);
    pthread_mutex_unlock(&relay->lock);
    if (relay->has_thread)
        pthread_join(relay->thread, NULL);

    const rs_status status = outcome(relay, err);
    for (size_t i = 0; i < DEPTH; i++)
        rs_buffer_free(&relay->buffers[i]);
    pthread_cond_destroy(&relay->changed);
    pthread_mutex_destroy(&relay->lock);
    free(relay);
    return status;
}
