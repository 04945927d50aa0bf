/* The private copy that a preview runs on, and the sandbox that keeps one.
 *
 * Copying a large database would cost more than many a run, so a copy starts as an overlay on the
 * original, which a read transaction holds still. That can keep other writers from committing.
 * So once it has lasted some times longer than copying would, a thread copies the rest after all.
 */
#include "base/monitor.h"
#include "store/sqlite/driver.h"
#include "store/sqlite/overlay.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <time.h>

enum { PAGES_A_STEP = 512, QUIET_SECONDS = 1, WATCH_NAP_US = 4000 };

static const int64_t copied_at_once_bytes = 8 << 20;
static const double held_bytes_a_second = 100e6;

/* What any commit changes, in the database file or in its WAL. */
typedef struct {
    struct {
        int64_t device, inode, size, seconds, nanoseconds;
    } files[2];
} fingerprint;

struct rs_lite_copy {
    rs_overlay *overlay;
    sqlite3 *original; /* In a read transaction, or NULL once the copy is whole. */
    double let_go_at;
    pthread_t watcher; /* While it runs, `original` is its alone. */
    bool watched;
    atomic_bool closing;
    fingerprint made_from;
    bool reusable;
};

struct rs_sandbox {
    rs_lite_copy *copy;
};

static void free_copy(rs_lite_copy *copy)
{
    if (!copy)
        return;
    rs_overlay_free(copy->overlay);
    sqlite3_close(copy->original);
    free(copy);
}

rs_sandbox *rs_sandbox_new(void)
{
    return rs_alloc(1, sizeof(rs_sandbox));
}

rs_sandbox *rs_sandbox_read_only(void)
{
    static rs_sandbox marker; /* Only its address is used: no store is given it. */
    return &marker;
}

void rs_sandbox_free(rs_sandbox *sandbox)
{
    if (!sandbox)
        return;
    free_copy(sandbox->copy);
    free(sandbox);
}

static fingerprint take_fingerprint(rs_lite *lite)
{
    const char *paths[] = {lite->path, rs_arena_format(&lite->base.arena, "%s-wal", lite->path)};
    fingerprint stamp = {0};
    for (size_t i = 0; i < RS_COUNT(paths); i++) {
        struct stat about;
        if (stat(paths[i], &about) != 0 || about.st_size == 0)
            continue;
        stamp.files[i].device = (int64_t)about.st_dev;
        stamp.files[i].inode = (int64_t)about.st_ino;
        stamp.files[i].size = about.st_size;
        stamp.files[i].seconds = about.st_ctim.tv_sec;
        stamp.files[i].nanoseconds = about.st_ctim.tv_nsec;
    }
    return stamp;
}

/* Files' times are coarse: one that has only just changed might do so again and not show it. */
static bool is_quiet(const fingerprint *stamp)
{
    const int64_t limit = time(NULL) - QUIET_SECONDS;
    return stamp->files[0].seconds < limit && stamp->files[1].seconds < limit;
}

static rs_status check(const rs_lite *lite, int code, rs_error *err)
{
    if (code == SQLITE_OK || code == SQLITE_DONE)
        return rs_monitor_check(lite->base.options.monitor, err);
    return rs_fail(err, RS_EIO, lite->base.properties.name,
                   "set TMPDIR to a folder with room for it",
                   "cannot make a private copy of the database: %s", sqlite3_errstr(code));
}

static void let_go(rs_lite_copy *copy)
{
    sqlite3_close(copy->original);
    copy->original = NULL;
}

/* Copy what the overlay lacks, through `backup` unless that is NULL, and let the original go. */
static rs_status complete(rs_lite *lite, sqlite3_backup *backup, rs_error *err)
{
    rs_monitor *monitor = lite->base.options.monitor;
    rs_lite_copy *copy = lite->copy;
    const char *earlier = rs_monitor_announce(monitor, "copying the database");
    int code = SQLITE_OK;
    while (code == SQLITE_OK && !rs_monitor_cancelled(monitor))
        code = backup ? sqlite3_backup_step(backup, PAGES_A_STEP)
                      : rs_overlay_absorb(copy->overlay, PAGES_A_STEP);
    sqlite3_backup_finish(backup);
    rs_monitor_announce(monitor, earlier);
    if (code == SQLITE_DONE)
        let_go(copy);
    return check(lite, code, err);
}

/* If this fails, the overlay goes on showing the original, which is still right. */
static void *complete_in_time(void *context)
{
    rs_lite_copy *copy = context;
    int code = SQLITE_OK;
    while (code == SQLITE_OK && !atomic_load(&copy->closing)) {
        if (rs_clock_seconds() < copy->let_go_at)
            rs_wait_nap(WATCH_NAP_US);
        else
            code = rs_overlay_absorb(copy->overlay, PAGES_A_STEP);
    }
    if (code == SQLITE_DONE)
        let_go(copy);
    return NULL;
}

static rs_status start_overlay(rs_lite *lite, sqlite3_file *original, int page_size, rs_error *err)
{
    int code = rs_overlay_new(&lite->copy->overlay, original, page_size);
    if (code == SQLITE_OK)
        code = rs_overlay_connect(&lite->db, lite->copy->overlay);
    return check(lite, code, err);
}

/* Some pages are in the WAL, where only SQLite can find them. */
static rs_status copy_with_wal(rs_lite *lite, rs_error *err)
{
    rs_status status = start_overlay(lite, NULL, 0, err);
    if (status != RS_OK)
        return status;
    sqlite3_backup *backup = sqlite3_backup_init(lite->db, "main", lite->copy->original, "main");
    status = backup ? complete(lite, backup, err) : check(lite, sqlite3_errcode(lite->db), err);
    if (status != RS_OK)
        return status;
    /* This connection has cached a header that would send it looking for a WAL of its own. */
    sqlite3_close(lite->db);
    return check(lite, rs_overlay_connect(&lite->db, lite->copy->overlay), err);
}

static rs_status make_copy(rs_lite *lite, rs_error *err)
{
    rs_lite_copy *copy = lite->copy;
    int64_t page_size = 0;
    rs_status status = rs_lite_connect(&copy->original, lite, false, err);
    if (status == RS_OK) {
        const int code = sqlite3_exec(copy->original, "BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1",
                                      NULL, NULL, NULL);
        status = rs_lite_check(lite, copy->original, code, err);
    }
    if (status == RS_OK)
        status = rs_lite_number(&page_size, lite, copy->original, "PRAGMA page_size", err);
    if (status != RS_OK)
        return status;

    /* A reader that began with an empty WAL keeps checkpoints out of the database file. */
    const fingerprint now = take_fingerprint(lite);
    if (now.files[1].size)
        return copy_with_wal(lite, err);
    sqlite3_file *file = NULL;
    sqlite3_file_control(copy->original, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    status = start_overlay(lite, file, (int)page_size, err);
    copy->let_go_at = rs_clock_seconds() + (double)now.files[0].size / held_bytes_a_second;
    if (status == RS_OK && now.files[0].size > copied_at_once_bytes)
        copy->watched = pthread_create(&copy->watcher, NULL, complete_in_time, copy) == 0;
    return status == RS_OK && !copy->watched ? complete(lite, NULL, err) : status;
}

rs_status rs_lite_copy_open(rs_lite *lite, bool exists, rs_error *err)
{
    rs_sandbox *sandbox = lite->base.options.sandbox;
    const fingerprint now = take_fingerprint(lite);
    rs_lite_copy *kept = sandbox ? sandbox->copy : NULL;
    if (sandbox)
        sandbox->copy = NULL;
    if (kept && memcmp(&kept->made_from, &now, sizeof now) == 0) {
        lite->copy = kept;
        return check(lite, rs_overlay_connect(&lite->db, kept->overlay), err);
    }
    free_copy(kept);

    lite->copy = rs_alloc(1, sizeof *lite->copy);
    lite->copy->made_from = now;
    const bool quiet = is_quiet(&now);
    const rs_status status = exists ? make_copy(lite, err) : start_overlay(lite, NULL, 0, err);
    lite->copy->reusable = status == RS_OK && quiet;
    return status;
}

void rs_lite_copy_spoil(rs_lite_copy *copy)
{
    copy->reusable = false;
}

void rs_lite_copy_close(rs_lite *lite)
{
    rs_sandbox *sandbox = lite->base.options.sandbox;
    rs_lite_copy *copy = lite->copy;
    if (copy && copy->watched) {
        atomic_store(&copy->closing, true);
        pthread_join(copy->watcher, NULL);
        copy->watched = false;
    }
    /* One that is not whole would hold its original, and cost nothing to make. */
    if (copy && sandbox && copy->reusable && !copy->original) {
        free_copy(sandbox->copy);
        sandbox->copy = copy;
    } else {
        free_copy(copy);
    }
}
