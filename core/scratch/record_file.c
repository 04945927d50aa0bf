/* A record file is two byte streams: the entries end to end, and the offset at which each starts.
 */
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

struct rs_record_file {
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

rs_record_file *rs_record_file_new(void)
{
    rs_record_file *record_file = rs_alloc(1, sizeof *record_file);
    pthread_mutex_init(&record_file->lock, NULL);
    record_file->bytes.fd = record_file->offsets.fd = -1;
    rs_buffer_add(&record_file->offsets.tail, &(uint64_t){0}, sizeof(uint64_t));
    return record_file;
}

void rs_record_file_free(rs_record_file *record_file)
{
    if (!record_file)
        return;
    tape_free(&record_file->bytes);
    tape_free(&record_file->offsets);
    pthread_mutex_destroy(&record_file->lock);
    free(record_file);
}

rs_status rs_record_file_add(rs_record_file *record_file, rs_text entry, rs_error *err)
{
    pthread_mutex_lock(&record_file->lock);
    rs_status status = tape_add(&record_file->bytes, entry.bytes, entry.length, err);
    uint64_t end = record_file->bytes.filed + record_file->bytes.tail.length;
    if (status == RS_OK)
        status = tape_add(&record_file->offsets, &end, sizeof end, err);
    if (status == RS_OK)
        record_file->count++;
    pthread_mutex_unlock(&record_file->lock);
    return status;
}

uint64_t rs_record_file_count(rs_record_file *record_file)
{
    pthread_mutex_lock(&record_file->lock);
    uint64_t count = record_file->count;
    pthread_mutex_unlock(&record_file->lock);
    return count;
}

static rs_status read_entries(rs_text *entries, const rs_record_file *record_file, uint64_t first,
                              size_t count, rs_arena *arena, rs_error *err)
{
    uint64_t *at = rs_arena_array(arena, count + 1, sizeof *at);
    rs_status status =
        tape_read(at, &record_file->offsets, first * sizeof *at, (count + 1) * sizeof *at, err);
    if (status != RS_OK)
        return status;
    char *bytes = rs_arena_take(arena, at[count] - at[0]);
    for (size_t i = 0; i < count; i++)
        entries[i] = (rs_text){bytes + (at[i] - at[0]), at[i + 1] - at[i]};
    return tape_read(bytes, &record_file->bytes, at[0], at[count] - at[0], err);
}

rs_status rs_record_file_read(const rs_text **entries, rs_record_file *record_file, uint64_t first,
                              size_t count, rs_arena *arena, rs_error *err)
{
    rs_text *found = rs_arena_array(arena, count, sizeof *found);
    *entries = found;
    pthread_mutex_lock(&record_file->lock);
    rs_status status = read_entries(found, record_file, first, count, arena, err);
    pthread_mutex_unlock(&record_file->lock);
    return status;
}
