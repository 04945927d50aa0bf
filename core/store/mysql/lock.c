/* Advisory locks, as the server's named locks.
 *
 * Those have one holder. So each store that shares a lock takes one of its numbered slots, and the
 * lock is free only when they all are. */
#include "base/monitor.h"
#include "store/mysql/driver.h"

#include <inttypes.h>

enum { SLOTS = 128 };

/* As SQL. Names are the whole server's, so the database's goes into each. Slot 0 is the lock. */
static const char *name_of(rs_my *my, int64_t lock_number, unsigned slot)
{
    return rs_arena_format(&my->scratch, "'rowsmith:%" PRIx64 ":%u'",
                           (uint64_t)(lock_number ^ rs_advisory_lock_number("", my->database)),
                           slot);
}

static void add_is_shared(rs_buffer *sql, rs_my *my, int64_t lock_number)
{
    for (unsigned slot = 1; slot <= SLOTS; slot++)
        rs_buffer_format(sql, "%sIS_USED_LOCK(%s)", slot > 1 ? ", " : "coalesce(",
                         name_of(my, lock_number, slot));
    rs_buffer_text(sql, ") IS NOT NULL");
}

/* Takes `sql`, which gives one number. */
static rs_status ask_number(unsigned *out, rs_my *my, rs_buffer *sql, rs_error *err)
{
    rs_answer answer;
    const rs_status status =
        rs_my_ask(&answer, &my->base, rs_buffer_string(sql), NULL, &my->scratch, err);
    *out = status == RS_OK && answer.cells[0] ? (unsigned)strtoul(answer.cells[0], NULL, 10) : 0;
    rs_buffer_free(sql);
    return status;
}

static rs_status try_lock(bool *held, rs_store *store, int64_t lock_number, rs_error *err)
{
    rs_my *my = rs_my_of(store);
    rs_arena_reset(&my->scratch);
    const char *name = name_of(my, lock_number, 0);
    rs_buffer sql = {0};
    rs_buffer_format(&sql, "SELECT CASE WHEN GET_LOCK(%s, 0) IS NOT TRUE THEN 0 WHEN ", name);
    add_is_shared(&sql, my, lock_number);
    rs_buffer_format(&sql, " THEN 0 * RELEASE_LOCK(%s) ELSE 1 END", name);
    unsigned taken = 0;
    const rs_status status = ask_number(&taken, my, &sql, err);
    *held = taken;
    my->has_locks |= *held;
    return status;
}

static rs_status is_locked(bool *out, rs_store *store, int64_t lock_number, rs_error *err)
{
    rs_my *my = rs_my_of(store);
    rs_buffer sql = {0};
    rs_buffer_format(&sql, "SELECT IS_USED_LOCK(%s) IS NOT NULL OR ", name_of(my, lock_number, 0));
    add_is_shared(&sql, my, lock_number);
    unsigned locked = 0;
    const rs_status status = ask_number(&locked, my, &sql, err);
    *out = locked;
    return status;
}

static rs_status share_lock(rs_store *store, int64_t lock_number, bool holder, rs_error *err)
{
    if (holder)
        return RS_OK;
    rs_my *my = rs_my_of(store);
    rs_buffer sql = {0};
    rs_buffer_text(&sql, "SELECT CASE");
    for (unsigned slot = 1; slot <= SLOTS; slot++)
        rs_buffer_format(&sql, " WHEN GET_LOCK(%s, 0) THEN %u", name_of(my, lock_number, slot),
                         slot);
    rs_buffer_text(&sql, " END");
    my->has_locks = true;
    unsigned slot = 0;
    const rs_status status = ask_number(&slot, my, &sql, err);
    if (status == RS_OK && !slot)
        return rs_fail(err, RS_EJOB, store->options.where, "use fewer threads",
                       "a run can have at most %d writers on this database", SLOTS);
    return status;
}

static rs_status transaction_lock(rs_store *store, const char *name, rs_error *err)
{
    rs_my *my = rs_my_of(store);
    const char *lock = name_of(my, rs_advisory_lock_number("rowsmith", name), 0);
    rs_buffer sql = {0};
    rs_buffer_format(&sql, "SELECT GET_LOCK(%s, %d)", lock, RS_LOCK_PATIENCE_SECONDS);
    unsigned taken = 0;
    rs_status status = ask_number(&taken, my, &sql, err);
    if (taken)
        rs_buffer_format(&my->unlocks, "DO RELEASE_LOCK(%s);", lock);
    if (status == RS_OK)
        status = rs_monitor_check(store->options.monitor, err);
    return status != RS_OK || taken ? status : rs_wait_fail(store, err);
}

const rs_lock_ops rs_my_lock_ops = {
    .try_lock = try_lock,
    .is_locked = is_locked,
    .share_lock = share_lock,
    .transaction_lock = transaction_lock,
};
