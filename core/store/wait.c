/* Wait for locks where the operator can see it and cut it short. */
#include "base/monitor.h"
#include "store/driver.h"

#include <time.h>

enum { LOCK_NAP_US = 40000 };

static const double announce_after_seconds = 0.2, report_after_seconds = 1;

double rs_wait_continue(rs_store *store)
{
    const double now = rs_clock_seconds();
    if (store->wait.since == 0)
        store->wait.since = now;
    const double waited = now - store->wait.since;
    if (waited >= announce_after_seconds && !store->wait.announced) {
        store->wait.announced = true;
        store->wait.earlier_activity =
            rs_monitor_announce(store->options.monitor, "waiting for a database lock");
    }
    if (waited >= report_after_seconds && !store->wait.reported) {
        store->wait.reported = true;
        if (store->options.on_wait)
            store->options.on_wait(store->options.context);
    }
    return waited;
}

void rs_wait_end(rs_store *store)
{
    if (store->wait.announced)
        rs_monitor_announce(store->options.monitor, store->wait.earlier_activity);
    memset(&store->wait, 0, sizeof store->wait);
}

rs_status rs_wait_fail(const rs_store *store, rs_error *err)
{
    return rs_fail(err, RS_EBUSY, store->properties.name,
                   "let the other program finish its transaction, and try again",
                   "the database is locked by another connection, and stayed so for %d s",
                   RS_LOCK_PATIENCE_SECONDS);
}

void rs_wait_nap(unsigned longest_us)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const long half = longest_us / 2;
    const struct timespec nap = {.tv_nsec = (half + now.tv_nsec % (half + 1)) * 1000};
    nanosleep(&nap, NULL);
}

/* FNV-1a. The closing NUL goes in too, to keep one text apart from the next. */
static uint64_t mix(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    while (*text++);
    return hash;
}

int64_t rs_advisory_lock_number(const char *scope, const char *name)
{
    return (int64_t)(mix(mix(0xcbf29ce484222325U, scope), name) >> 2);
}

rs_status rs_store_advisory_lock(bool *held, rs_store *store, const char *name, unsigned wait_ms,
                                 rs_error *err)
{
    store = rs_store_for_state(store);
    rs_monitor *monitor = store->options.monitor;
    const int64_t lock_number = rs_advisory_lock_number("rowsmith", name);
    const double deadline = rs_clock_seconds() + wait_ms / 1000.0;
    *held = false;
    rs_status status = RS_OPS(store, locks)->try_lock(held, store, lock_number, err);
    if (status != RS_OK || *held)
        return status;

    const char *earlier = rs_monitor_announce(monitor, "waiting for another run");
    while (status == RS_OK && !*held && rs_clock_seconds() < deadline) {
        rs_wait_nap(LOCK_NAP_US);
        status = rs_monitor_check(monitor, err);
        if (status == RS_OK)
            status = RS_OPS(store, locks)->try_lock(held, store, lock_number, err);
    }
    rs_monitor_announce(monitor, earlier);
    return status;
}

rs_status rs_store_share_advisory_lock(rs_store *store, const char *name, bool holder,
                                       rs_error *err)
{
    return RS_OPS(store, locks)
        ->share_lock(store, rs_advisory_lock_number("rowsmith", name), holder, err);
}

rs_status rs_store_transaction_lock(rs_store *store, const char *name, rs_error *err)
{
    store = rs_store_for_state(store);
    return RS_OPS(store, locks)->transaction_lock
               ? RS_OPS(store, locks)->transaction_lock(store, name, err)
               : RS_OK;
}

rs_status rs_store_is_locked(bool *out, rs_store *store, const char *name, rs_error *err)
{
    store = rs_store_for_state(store);
    *out = false;
    return RS_OPS(store, locks)
        ->is_locked(out, store, rs_advisory_lock_number("rowsmith", name), err);
}
