/* Progress and cancellation, shared between a worker and whoever watches it. */
#include "base/monitor.h"

#include "base/error.h"
#include "base/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

struct rs_monitor {
    atomic_bool cancelled;
    bool traces;
    _Atomic(const char *) activity;
    pthread_mutex_t lock;
    rs_progress progress;
};

const char *rs_outcome_name(rs_outcome outcome)
{
    static const char *const names[RS_OUTCOME_COUNT] = {
        [RS_INSERTED] = "inserted", [RS_UPDATED] = "updated", [RS_UNCHANGED] = "unchanged",
        [RS_DELETED] = "deleted",   [RS_SKIPPED] = "skipped", [RS_SUPERSEDED] = "superseded",
        [RS_REJECTED] = "rejected", [RS_RESUMED] = "resumed", [RS_VANISHED] = "vanished",
    };
    return names[outcome];
}

rs_monitor *rs_monitor_new(void)
{
    rs_monitor *monitor = rs_alloc(1, sizeof *monitor);
    pthread_mutex_init(&monitor->lock, NULL);
    monitor->progress.fraction = -1;
    return monitor;
}

void rs_monitor_free(rs_monitor *monitor)
{
    if (!monitor)
        return;
    pthread_mutex_destroy(&monitor->lock);
    free(monitor);
}

void rs_monitor_cancel(rs_monitor *monitor)
{
    atomic_store(&monitor->cancelled, true);
}

void rs_monitor_trace(rs_monitor *monitor)
{
    monitor->traces = true;
}

bool rs_monitor_traces(const rs_monitor *monitor)
{
    return monitor && monitor->traces;
}

bool rs_monitor_cancelled(const rs_monitor *monitor)
{
    return monitor && atomic_load(&monitor->cancelled);
}

rs_status rs_monitor_check(const rs_monitor *monitor, rs_error *err)
{
    if (rs_monitor_cancelled(monitor))
        return rs_fail(err, RS_ECANCELLED, NULL, NULL, "interrupted");
    return RS_OK;
}

const char *rs_monitor_announce(rs_monitor *monitor, const char *activity)
{
    return monitor ? atomic_exchange(&monitor->activity, activity) : NULL;
}

void rs_monitor_publish(rs_monitor *monitor, const rs_progress *progress)
{
    if (!monitor)
        return;
    pthread_mutex_lock(&monitor->lock);
    monitor->progress = *progress;
    pthread_mutex_unlock(&monitor->lock);
}

rs_progress rs_monitor_read(rs_monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
    rs_progress progress = monitor->progress;
    pthread_mutex_unlock(&monitor->lock);
    progress.activity = atomic_load(&monitor->activity);
    return progress;
}

double rs_clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
