/* A shelf is two tapes: the entries end to end, and the offset at which each starts. */
#include "scratch/record_file.h"

#include "base/buffer.h"
#include "scratch/spool.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

enum { TAIL_BYTES = 256 * 1024 };

typedef struct {
    int fd;         /* -1 until the tail first fills. */
    uint64_t filed; /* Bytes in the file. The tail follows them. */
    rs_buffer tail;
} tape;

struct rs_shelf {
    pthread_mutex_t lock;
    tape bytes, offsets;
    uint64_t count;
};

static rs_status file_tail(tape *reel, rs_error *err)
{
    rs_status status = reel->fd < 0 ? rs_scratch_file(&reel->fd, err) : RS_OK;
    for (size_t done = 0; status == RS_OK && done < reel->tail.length;) {
        ssize_t wrote = write(reel->fd, reel->tail.bytes + done, reel->tail.length - done);
        if (wrote >= 0)
            done += (size_t)wrote;
        else if (errno != EINTR)
            status = rs_fail_errno(err, RS_EIO, NULL, "write a temporary file");
    }
    if (status == RS_OK) {
        reel->filed += reel->tail.length;
        reel->tail.length = 0;
    }
    return status;
}

static rs_status tape_add(tape *reel, const void *bytes, size_t length, rs_error *err)
{
    rs_buffer_add(&reel->tail, bytes, length);
    return reel->tail.length < TAIL_BYTES ? RS_OK : file_tail(reel, err);
}

static rs_status tape_read(void *out, const tape *reel, uint64_t at, size_t length, rs_error *err)
{
    size_t filed = at < reel->filed ? (size_t)rs_min(length, reel->filed - at) : 0;
    if (filed > 0 && pread(reel->fd, out, filed, (off_t)at) != (ssize_t)filed)
        return rs_fail_errno(err, RS_EIO, NULL, "read a temporary file");
    if (length > filed)
        memcpy((char *)out + filed, reel->tail.bytes + (at + filed - reel->filed), length - filed);
    return RS_OK;
}

static void tape_free(tape *reel)
{
    if (reel->fd >= 0)
        close(reel->fd);
    rs_buffer_free(&reel->tail);
}

rs_shelf *rs_shelf_new(void)
{
    rs_shelf *shelf = rs_alloc(1, sizeof *shelf);
    pthread_mutex_init(&shelf->lock, NULL);
    shelf->bytes.fd = shelf->offsets.fd = -1;
    rs_buffer_add(&shelf->offsets.tail, &(uint64_t){0}, sizeof(uint64_t));
    return shelf;
}

void rs_shelf_free(rs_shelf *shelf)
{
    if (!shelf)
        return;
    tape_free(&shelf->bytes);
    tape_free(&shelf->offsets);
    pthread_mutex_destroy(&shelf->lock);
    free(shelf);
}

rs_status rs_shelf_add(rs_shelf *shelf, rs_text entry, rs_error *err)
{
    pthread_mutex_lock(&shelf->lock);
    rs_status status = tape_add(&shelf->bytes, entry.bytes, entry.length, err);
    uint64_t end = shelf->bytes.filed + shelf->bytes.tail.length;
    if (status == RS_OK)
        status = tape_add(&shelf->offsets, &end, sizeof end, err);
    if (status == RS_OK)
        shelf->count++;
    pthread_mutex_unlock(&shelf->lock);
    return status;
}

uint64_t rs_shelf_count(rs_shelf *shelf)
{
    pthread_mutex_lock(&shelf->lock);
    uint64_t count = shelf->count;
    pthread_mutex_unlock(&shelf->lock);
    return count;
}

static rs_status read_entries(rs_text *entries, const rs_shelf *shelf, uint64_t first, size_t count,
                              rs_arena *arena, rs_error *err)
{
    uint64_t *at = rs_arena_array(arena, count + 1, sizeof *at);
    rs_status status =
        tape_read(at, &shelf->offsets, first * sizeof *at, (count + 1) * sizeof *at, err);
    if (status != RS_OK)
        return status;
    char *bytes = rs_arena_take(arena, at[count] - at[0]);
    for (size_t i = 0; i < count; i++)
        entries[i] = (rs_text){bytes + (at[i] - at[0]), at[i + 1] - at[i]};
    return tape_read(bytes, &shelf->bytes, at[0], at[count] - at[0], err);
}

rs_status rs_shelf_read(const rs_text **entries, rs_shelf *shelf, uint64_t first, size_t count,
                        rs_arena *arena, rs_error *err)
{
    rs_text *found = rs_arena_array(arena, count, sizeof *found);
    *entries = found;
    pthread_mutex_lock(&shelf->lock);
    rs_status status = read_entries(found, shelf, first, count, arena, err);
    pthread_mutex_unlock(&shelf->lock);
    return status;
}
