/* A consumer thread for buffers of bytes, which works on one while the next is being filled. */
#include "base/consumer.h"

#include <pthread.h>

struct rs_consumer {
    rs_consumer_fn *work;
    void *context;
    pthread_t thread;
    bool has_thread;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    rs_buffer buffers[RS_CONSUMER_DEPTH];
    uint64_t passed, worked;
    bool finishing;
    rs_status status;
    rs_error error;
};

/* Called, and returns, with the lock held. */
static void work_one(rs_consumer *consumer)
{
    const rs_text bytes = rs_buffer_view(&consumer->buffers[consumer->worked % RS_CONSUMER_DEPTH]);
    pthread_mutex_unlock(&consumer->lock);
    const rs_status status = consumer->work(consumer->context, bytes, &consumer->error);
    pthread_mutex_lock(&consumer->lock);
    consumer->status = status;
    consumer->worked++;
    pthread_cond_signal(&consumer->changed);
}

static void *serve(void *context)
{
    rs_consumer *consumer = context;
    pthread_mutex_lock(&consumer->lock);
    while (consumer->status == RS_OK &&
           (consumer->worked < consumer->passed || !consumer->finishing)) {
        if (consumer->worked < consumer->passed)
            work_one(consumer);
        else
            pthread_cond_wait(&consumer->changed, &consumer->lock);
    }
    pthread_mutex_unlock(&consumer->lock);
    return NULL;
}

rs_consumer *rs_consumer_start(rs_consumer_fn *work, void *context)
{
    rs_consumer *consumer = rs_alloc(1, sizeof *consumer);
    consumer->work = work;
    consumer->context = context;
    pthread_mutex_init(&consumer->lock, NULL);
    pthread_cond_init(&consumer->changed, NULL);
    consumer->has_thread = pthread_create(&consumer->thread, NULL, serve, consumer) == 0;
    return consumer;
}

static rs_status outcome(const rs_consumer *consumer, rs_error *err)
{
    if (consumer->status != RS_OK && consumer->status != RS_DONE)
        *err = consumer->error;
    return consumer->status;
}

rs_status rs_consumer_send(rs_consumer *consumer, rs_buffer *buffer, rs_error *err)
{
    pthread_mutex_lock(&consumer->lock);
    while (consumer->status == RS_OK && consumer->passed - consumer->worked == RS_CONSUMER_DEPTH)
        pthread_cond_wait(&consumer->changed, &consumer->lock);
    if (consumer->status == RS_OK) {
        rs_buffer *slot = &consumer->buffers[consumer->passed++ % RS_CONSUMER_DEPTH];
        const rs_buffer spare = *slot;
        *slot = *buffer;
        *buffer = spare;
        if (consumer->has_thread)
            pthread_cond_signal(&consumer->changed);
        else
            work_one(consumer);
    }
    buffer->length = 0;
    const rs_status status = outcome(consumer, err);
    pthread_mutex_unlock(&consumer->lock);
    return status;
}

rs_status rs_consumer_finish(rs_consumer *consumer, rs_error *err)
{
    pthread_mutex_lock(&consumer->lock);
    consumer->finishing = true;
    pthread_cond_signal(&consumer->changed);
    pthread_mutex_unlock(&consumer->lock);
    if (consumer->has_thread)
        pthread_join(consumer->thread, NULL);

    const rs_status status = outcome(consumer, err);
    for (size_t i = 0; i < RS_CONSUMER_DEPTH; i++)
        rs_buffer_free(&consumer->buffers[i]);
    pthread_cond_destroy(&consumer->changed);
    pthread_mutex_destroy(&consumer->lock);
    free(consumer);
    return status;
}
