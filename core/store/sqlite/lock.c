/* Claims, as locks on single bytes of the database's folder.
 *
 * Such a lock dies with its process and needs no file. The database itself would not do: closing
 * any descriptor of it drops all the locks that SQLite holds. A folder takes only shared locks, so
 * a claimant takes its own first and then looks for anyone else's. */
#include "store/sqlite/driver.h"

#include <fcntl.h>

enum { ATTEMPTS = 4, ATTEMPT_NAP_US = 2000 };

/* The byte that stands for a claim on this database, of all those in the folder. */
static struct flock byte_for(const rs_lite *lite, int64_t claim, short type)
{
    const int64_t at = claim ^ rs_claim_number("file", strrchr(lite->path, '/'));
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = at, .l_len = 1};
}

static bool set_lock(const rs_lite *lite, int64_t claim, short type)
{
    struct flock lock = byte_for(lite, claim, type);
    return fcntl(lite->folder, F_OFD_SETLK, &lock) == 0;
}

static bool others_hold(const rs_lite *lite, int64_t claim)
{
    struct flock lock = byte_for(lite, claim, F_WRLCK);
    return fcntl(lite->folder, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static bool we_hold(const rs_lite *lite, int64_t claim)
{
    for (size_t i = 0; i < lite->claim_count; i++)
        if (lite->claims[i] == claim)
            return true;
    return false;
}

rs_status rs_lite_try_claim(bool *held, rs_store *store, int64_t claim, rs_error *err)
{
    rs_lite *lite = rs_lite_of(store);
    /* Nobody else can reach a private copy. */
    *held = lite->copy || we_hold(lite, claim);
    /* Two who arrive together both step back, so each tries a few times. */
    for (int attempt = 0; !*held && attempt < ATTEMPTS; attempt++) {
        if (!set_lock(lite, claim, F_RDLCK))
            return rs_fail_errno(err, RS_EIO, store->facts.name, "lock the database's folder");
        *held = !others_hold(lite, claim);
        if (*held) {
            lite->claims = rs_arena_append(&store->arena, lite->claims, lite->claim_count,
                                           sizeof *lite->claims);
            lite->claims[lite->claim_count++] = claim;
        } else {
            set_lock(lite, claim, F_UNLCK);
            rs_wait_nap(ATTEMPT_NAP_US);
        }
    }
    return RS_OK;
}

rs_status rs_lite_is_claimed(bool *out, rs_store *store, int64_t claim, rs_error *err)
{
    (void)err;
    *out = we_hold(rs_lite_of(store), claim) || others_hold(rs_lite_of(store), claim);
    return RS_OK;
}

static int64_t queue_claim(void)
{
    return rs_claim_number("sqlite", "queue");
}

void rs_lite_queue(const rs_lite *lite, bool waiting)
{
    set_lock(lite, queue_claim(), waiting ? F_RDLCK : F_UNLCK);
}

bool rs_lite_others_queue(const rs_lite *lite)
{
    return others_hold(lite, queue_claim());
}
