/* Advisory locks, as locks on single bytes of the database's folder.
 *
 * Such a lock dies with its process and needs no file. The database itself would not do: closing
 * any descriptor of it drops all the locks that SQLite holds. A folder takes only shared locks, so
 * a process takes its own first and then looks for anyone else's. */
#include "store/sqlite/driver.h"

#include <fcntl.h>

enum { ATTEMPTS = 4, ATTEMPT_NAP_US = 2000 };

/* The byte that stands for an advisory lock on this database, of all those in the folder. */
static struct flock byte_for(const rs_lite *lite, int64_t lock_number, short type)
{
    const int64_t at = lock_number ^ rs_advisory_lock_number("file", strrchr(lite->path, '/'));
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = at, .l_len = 1};
}

static bool set_lock(const rs_lite *lite, int64_t lock_number, short type)
{
    struct flock lock = byte_for(lite, lock_number, type);
    return fcntl(lite->folder, F_OFD_SETLK, &lock) == 0;
}

static bool others_hold(const rs_lite *lite, int64_t lock_number)
{
    struct flock lock = byte_for(lite, lock_number, F_WRLCK);
    return fcntl(lite->folder, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static bool we_hold(const rs_lite *lite, int64_t lock_number)
{
    for (size_t i = 0; i < lite->lock_count; i++)
        if (lite->locks[i] == lock_number)
            return true;
    return false;
}

rs_status rs_lite_try_lock(bool *held, rs_store *store, int64_t lock_number, rs_error *err)
{
    rs_lite *lite = rs_lite_of(store);
    /* Nobody else can reach a private copy. */
    *held = lite->copy || we_hold(lite, lock_number);
    /* Two who arrive together both step back, so each tries a few times. */
    for (int attempt = 0; !*held && attempt < ATTEMPTS; attempt++) {
        if (!set_lock(lite, lock_number, F_RDLCK))
            return rs_fail_errno(err, RS_EIO, store->properties.name, "lock the database's folder");
        *held = !others_hold(lite, lock_number);
        if (*held) {
            lite->locks =
                rs_arena_append(&store->arena, lite->locks, lite->lock_count, sizeof *lite->locks);
            lite->locks[lite->lock_count++] = lock_number;
        } else {
            set_lock(lite, lock_number, F_UNLCK);
            rs_wait_nap(ATTEMPT_NAP_US);
        }
    }
    return RS_OK;
}

rs_status rs_lite_is_locked(bool *out, rs_store *store, int64_t lock_number, rs_error *err)
{
    (void)err;
    *out = we_hold(rs_lite_of(store), lock_number) || others_hold(rs_lite_of(store), lock_number);
    return RS_OK;
}

static int64_t queue_lock(void)
{
    return rs_advisory_lock_number("sqlite", "queue");
}

void rs_lite_queue(const rs_lite *lite, bool waiting)
{
    set_lock(lite, queue_lock(), waiting ? F_RDLCK : F_UNLCK);
}

bool rs_lite_others_queue(const rs_lite *lite)
{
    return others_hold(lite, queue_lock());
}
