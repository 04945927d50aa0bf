/* Connect on another thread. The libraries' own non-blocking calls would still wait for the name
 * lookup, and libpq's would not try the next host after a timeout. */
#include "base/connecting.h"

#include "base/memory.h"
#include "base/monitor.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

enum { ANNOUNCE_AFTER_MS = 200, LONGEST_NAP_MS = 20 };

typedef struct {
    void (*connect)(void *attempt), (*discard)(void *attempt);
    void *attempt;
    atomic_bool finished; /* Set by the first to finish: the thread, or a caller who gives up. */
} connecting;

static void *work(void *argument)
{
    connecting *self = argument;
    self->connect(self->attempt);
    if (atomic_exchange(&self->finished, true)) {
        self->discard(self->attempt);
        free(self);
    }
    return NULL;
}

static void await(const connecting *self, rs_monitor *monitor)
{
    const char *earlier = rs_monitor_read(monitor).activity;
    for (int waited_ms = 0; !atomic_load(&self->finished);) {
        if (waited_ms >= ANNOUNCE_AFTER_MS && rs_monitor_cancelled(monitor))
            break;
        if (waited_ms >= ANNOUNCE_AFTER_MS)
            rs_monitor_announce(monitor, RS_ACTIVITY_CONNECTING);
        const int nap_ms = waited_ms < ANNOUNCE_AFTER_MS ? 1 : LONGEST_NAP_MS;
        poll(NULL, 0, nap_ms);
        waited_ms += nap_ms;
    }
    rs_monitor_announce(monitor, earlier);
}

bool rs_connect_watched(void (*connect)(void *attempt), void (*discard)(void *attempt),
                        void *attempt, rs_monitor *monitor)
{
    connecting *self = rs_alloc(1, sizeof *self);
    *self = (connecting){.connect = connect, .discard = discard, .attempt = attempt};
    pthread_t thread;
    if (monitor && pthread_create(&thread, NULL, work, self) == 0) {
        await(self, monitor);
        if (!atomic_exchange(&self->finished, true)) {
            pthread_detach(thread);
            return false;
        }
        pthread_join(thread, NULL);
    } else {
        connect(attempt);
    }
    free(self);
    return true;
}
