/* A spool is one stream of entries, each led by its length: the older part in a file, if there is
 * one, and the rest in memory. No entry straddles the two. */
#include "scratch/spool.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { CHUNK_BYTES = 256 << 10, LONGEST_VARINT = 10 };

struct rs_spool {
    size_t memory_bytes;
    int fd;         /* -1 until it is needed. */
    uint64_t filed; /* Bytes of the stream that are in the file. */
    rs_buffer tail;
    uint64_t next; /* Where in the stream the next read starts. */
    rs_buffer window;
    uint64_t window_start;
};

const char *rs_scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static rs_status fail(const char *verb, rs_error *err)
{
    return rs_fail(err, RS_EIO, rs_scratch_folder(), "point TMPDIR at a folder with free space",
                   "cannot %s a temporary file: %s", verb, strerror(errno));
}

rs_status rs_scratch_file(int *fd, rs_error *err)
{
    rs_buffer path = {0};
    rs_buffer_format(&path, "%s/rowsmith-XXXXXX", rs_scratch_folder());
    rs_buffer_string(&path);
    *fd = mkostemp(path.bytes, O_CLOEXEC);
    const rs_status status = *fd < 0 ? fail("make", err) : RS_OK;
    if (status == RS_OK)
        unlink(path.bytes);
    rs_buffer_free(&path);
    return status;
}

rs_spool *rs_spool_new(size_t memory_bytes)
{
    rs_spool *spool = rs_alloc(1, sizeof *spool);
    spool->memory_bytes = memory_bytes;
    spool->fd = -1;
    return spool;
}

void rs_spool_clear(rs_spool *spool)
{
    if (spool->fd >= 0)
        close(spool->fd);
    spool->fd = -1;
    spool->filed = spool->next = spool->window_start = 0;
    spool->tail.length = spool->window.length = 0;
}

void rs_spool_free(rs_spool *spool)
{
    if (!spool)
        return;
    rs_spool_clear(spool);
    rs_buffer_free(&spool->tail);
    rs_buffer_free(&spool->window);
    free(spool);
}

static rs_status file_tail(rs_spool *spool, rs_error *err)
{
    const bool first = spool->fd < 0;
    const rs_status status = first ? rs_scratch_file(&spool->fd, err) : RS_OK;
    if (status != RS_OK)
        return status;
    for (size_t done = 0; done < spool->tail.length;) {
        const ssize_t count = pwrite(spool->fd, spool->tail.bytes + done, spool->tail.length - done,
                                     (off_t)(spool->filed + done));
        if (count < 0)
            return fail("write", err);
        done += (size_t)count;
    }
    spool->filed += spool->tail.length;
    spool->tail.length = 0;
    if (first)
        rs_buffer_free(&spool->tail); /* From now on it holds only a chunk. */
    return RS_OK;
}

rs_status rs_spool_add(rs_spool *spool, rs_text entry, rs_error *err)
{
    rs_buffer_varint(&spool->tail, entry.length);
    rs_buffer_add(&spool->tail, entry.bytes, entry.length);
    const size_t limit = spool->fd < 0 ? spool->memory_bytes : CHUNK_BYTES;
    return spool->tail.length > limit ? file_tail(spool, err) : RS_OK;
}

void rs_spool_rewind(rs_spool *spool)
{
    spool->next = spool->window_start = 0;
    spool->window.length = 0;
}

/* The stream from `next` on: at least `needed` bytes, unless the file or the tail ends sooner. */
static rs_status peek(rs_text *out, rs_spool *spool, size_t needed, rs_error *err)
{
    if (spool->next >= spool->filed) {
        const size_t skip = (size_t)(spool->next - spool->filed);
        *out = (rs_text){spool->tail.bytes + skip, spool->tail.length - skip};
        return RS_OK;
    }
    rs_buffer *window = &spool->window;
    if (spool->next + needed > spool->window_start + window->length) {
        const size_t wanted = rs_max(needed, CHUNK_BYTES);
        window->length = 0;
        spool->window_start = spool->next;
        const ssize_t count =
            pread(spool->fd, rs_buffer_room(window, wanted), wanted, (off_t)spool->next);
        if (count < 0)
            return fail("read", err);
        window->length = (size_t)count;
    }
    const size_t skip = (size_t)(spool->next - spool->window_start);
    *out = (rs_text){window->bytes + skip, window->length - skip};
    return RS_OK;
}

rs_status rs_spool_next(rs_text *entry, rs_spool *spool, rs_error *err)
{
    if (spool->next == spool->filed + spool->tail.length)
        return RS_DONE;
    rs_text ahead = {0};
    rs_status status = peek(&ahead, spool, LONGEST_VARINT, err);
    if (status != RS_OK)
        return status;
    uint64_t length = 0;
    rs_text body = ahead;
    const bool whole = rs_text_varint(&length, &body);
    const size_t lead = ahead.length - body.length, size = lead + (size_t)length;
    if (size > ahead.length)
        status = peek(&ahead, spool, size, err);
    if (status != RS_OK)
        return status;
    if (!whole || size > ahead.length) {
        errno = EIO;
        return fail("read", err);
    }
    *entry = (rs_text){ahead.bytes + lead, (size_t)length};
    spool->next += size;
    return RS_OK;
}
