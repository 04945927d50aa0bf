/* The file of rejected rows. Its format says what is written; this keeps it whole on disk. */
#include "source/rejects.h"

#include "source/format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FLUSH_BYTES = 256 << 10 };

struct rs_rejects {
    const rs_source *source;
    const rs_rejects_format *rejects_format;
    char *path;
    int fd;           /* -1 until there is something to write. */
    uint64_t written; /* What the file holds that is to be kept, less its tail. */
    bool unsynced;
    rs_buffer pending, tail;
    rs_arena scratch;
};

static const rs_rejects_format *rejects_format_of(const rs_source *source)
{
    return rs_source_describe(source)->origin->layout->format->rejects;
}

const char *rs_rejects_extension(const rs_source *source)
{
    return rejects_format_of(source)->extension;
}

const char *rs_path_extension(const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

static bool is_taken(const char *path)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno == EEXIST;
    close(fd);
    return false;
}

const char *rs_rejects_reserve(const char *stem, time_t when, const char *extension,
                               rs_arena *arena)
{
    struct tm utc;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&when, &utc));
    const char *path = rs_arena_format(arena, "%s.rejects-%s%s", stem, stamp, extension);
    for (unsigned again = 2; is_taken(path); again++)
        path = rs_arena_format(arena, "%s.rejects-%s-%u%s", stem, stamp, again, extension);
    return path;
}

void rs_rejects_content(rs_buffer *out, const rs_source *source, const rs_record *record,
                        rs_arena *scratch)
{
    rs_record unplaced = *record;
    unplaced.line = 0;
    rejects_format_of(source)->entry(out, source, &unplaced, "", scratch);
}

static uint64_t without_tail(const rs_rejects *rejects, uint64_t bytes)
{
    return bytes > rejects->tail.length ? bytes - rejects->tail.length : 0;
}

rs_rejects *rs_rejects_new(const rs_source *source, const char *path, uint64_t kept_bytes)
{
    rs_rejects *rejects = rs_alloc(1, sizeof *rejects);
    *rejects = (rs_rejects){.source = source,
                            .rejects_format = rejects_format_of(source),
                            .path = rs_strdup(path),
                            .fd = -1};
    if (rejects->rejects_format->tail)
        rejects->rejects_format->tail(&rejects->tail, source);
    /* Someone may have removed or shortened the file since. */
    struct stat about;
    if (kept_bytes && stat(path, &about) == 0) {
        const uint64_t size = (uint64_t)about.st_size;
        rejects->written = without_tail(rejects, size < kept_bytes ? size : kept_bytes);
        rejects->unsynced = rejects->written && size > kept_bytes;
    }
    return rejects;
}

static rs_status fail(const rs_rejects *rejects, rs_error *err)
{
    return rs_fail_errno(err, RS_EIO, rejects->path, "write the rejects file");
}

/* Write after what is kept. A device or a pipe, such as /dev/stderr, has no places. */
static rs_status put(rs_rejects *rejects, rs_text text, rs_error *err)
{
    if (rejects->fd < 0)
        rejects->fd = open(rejects->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (rejects->fd < 0)
        return fail(rejects, err);
    if (lseek(rejects->fd, (off_t)rejects->written, SEEK_SET) < 0 && errno != ESPIPE)
        return fail(rejects, err);
    return rs_write_all(rejects->fd, text) ? RS_OK : fail(rejects, err);
}

static rs_status flush(rs_rejects *rejects, rs_error *err)
{
    const rs_status status = put(rejects, rs_buffer_view(&rejects->pending), err);
    if (status == RS_OK) {
        rejects->written += rejects->pending.length;
        rejects->pending.length = 0;
    }
    return status;
}

rs_status rs_rejects_add(rs_rejects *rejects, const rs_record *record, const char *reason,
                         rs_error *err)
{
    if (!rejects->written && !rejects->pending.length && rejects->rejects_format->head)
        rejects->rejects_format->head(&rejects->pending, rejects->source);
    rs_arena_reset(&rejects->scratch);
    rejects->rejects_format->entry(&rejects->pending, rejects->source, record, reason,
                                   &rejects->scratch);
    rejects->unsynced = true;
    return rejects->pending.length < FLUSH_BYTES ? RS_OK : flush(rejects, err);
}

static rs_status complete(rs_rejects *rejects, rs_error *err)
{
    rs_status status = flush(rejects, err);
    if (status == RS_OK)
        status = put(rejects, rs_buffer_view(&rejects->tail), err);
    if (status != RS_OK)
        return status;
    const off_t size = (off_t)(rejects->written + rejects->tail.length);
    if ((ftruncate(rejects->fd, size) != 0 || fdatasync(rejects->fd) != 0) && errno != EINVAL)
        return fail(rejects, err);
    rejects->unsynced = false;
    return RS_OK;
}

rs_status rs_rejects_sync(rs_rejects *rejects, uint64_t *bytes, rs_error *err)
{
    const rs_status status = rejects->unsynced ? complete(rejects, err) : RS_OK;
    *bytes = rejects->written ? rejects->written + rejects->tail.length : 0;
    return status;
}

rs_status rs_rejects_truncate(rs_rejects *rejects, uint64_t bytes, rs_error *err)
{
    rejects->pending.length = 0;
    if (without_tail(rejects, bytes) < rejects->written)
        rejects->written = without_tail(rejects, bytes);
    if (rejects->written)
        return complete(rejects, err);
    rejects->unsynced = false;
    if (rejects->fd >= 0)
        close(rejects->fd);
    rejects->fd = -1;
    struct stat about;
    if (lstat(rejects->path, &about) == 0 && S_ISREG(about.st_mode) && unlink(rejects->path) != 0)
        return rs_fail_errno(err, RS_EIO, rejects->path, "remove the old rejects file");
    return RS_OK;
}

void rs_rejects_free(rs_rejects *rejects)
{
    if (!rejects)
        return;
    if (rejects->fd >= 0)
        close(rejects->fd);
    rs_buffer_free(&rejects->pending);
    rs_buffer_free(&rejects->tail);
    rs_arena_free(&rejects->scratch);
    free(rejects->path);
    free(rejects);
}
