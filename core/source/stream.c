/* The bytes of a file, a FIFO or standard input, inflated if its name ends in ".gz". */
#include "source/stream.h"

#include "base/memory.h"
#include "scratch/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { PIECE_BYTES = 64 << 10, CANCEL_CHECK_MS = 50, GZIP_WINDOW = 16 + MAX_WBITS };

typedef struct {
    z_stream z;
    bool at_boundary; /* A member has just ended, so the file may. */
    char deflated[PIECE_BYTES];
} gzip;

struct rs_stream {
    const char *name;
    rs_monitor *monitor;
    int pipe_fd; /* -1 unless there is a pipe that has not ended. */
    int file_fd; /* The file, or what is kept of the pipe, or -1. */
    bool is_regular;
    off_t start, offset, size;
    gzip *gzip;
};

static rs_status await_pipe(rs_stream *stream, int wait_ms, rs_error *err)
{
    const double deadline = rs_clock_seconds() + wait_ms / 1000.0;
    struct pollfd wanted = {.fd = stream->pipe_fd, .events = POLLIN};
    while (poll(&wanted, 1, wait_ms == 0 ? 0 : CANCEL_CHECK_MS) <= 0) {
        if (rs_monitor_cancelled(stream->monitor))
            return rs_monitor_check(stream->monitor, err);
        if (wait_ms != RS_WAIT_FOREVER && rs_clock_seconds() >= deadline)
            return RS_EBUSY;
    }
    return RS_OK;
}

bool rs_write_all(int fd, rs_text text)
{
    while (text.length) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(fd, text.bytes, text.length));
        if (written < 0)
            return false;
        text.bytes += written;
        text.length -= (size_t)written;
    }
    return true;
}

static rs_status save(int fd, const char *bytes, size_t length, rs_error *err)
{
    if (rs_write_all(fd, (rs_text){bytes, length}))
        return RS_OK;
    return rs_fail_errno(err, RS_EIO, NULL, "keep the source in a temporary file");
}

static rs_status read_pipe(size_t *got, rs_stream *stream, char *into, size_t room, int wait_ms,
                           rs_error *err)
{
    ssize_t count;
    do {
        const rs_status status = await_pipe(stream, wait_ms, err);
        if (status != RS_OK)
            return status;
        count = read(stream->pipe_fd, into, room);
    } while (count < 0 && (errno == EINTR || errno == EAGAIN));
    if (count < 0)
        return rs_fail_errno(err, RS_EIO, stream->name, "read the source");
    if (count == 0) {
        close(stream->pipe_fd);
        stream->pipe_fd = -1;
        return RS_DONE;
    }
    *got = (size_t)count;
    if (stream->file_fd < 0)
        return RS_OK;
    stream->offset = stream->size += count;
    return save(stream->file_fd, into, *got, err);
}

static rs_status read_plain(size_t *got, rs_stream *stream, char *into, size_t room, int wait_ms,
                            rs_error *err)
{
    if (rs_monitor_cancelled(stream->monitor))
        return rs_monitor_check(stream->monitor, err);
    if (stream->pipe_fd >= 0 && stream->offset == stream->size)
        return read_pipe(got, stream, into, room, wait_ms, err);
    if (stream->file_fd < 0)
        return RS_DONE;
    const ssize_t count = TEMP_FAILURE_RETRY(pread(stream->file_fd, into, room, stream->offset));
    if (count < 0)
        return rs_fail_errno(err, RS_EIO, stream->name, "read the source");
    if (count == 0 && stream->offset < stream->size)
        return rs_fail(err, RS_EDATA, stream->name, "run the job again once the file is complete",
                       "the file was cut short while it was being read");
    stream->offset += count;
    *got = (size_t)count;
    return count ? RS_OK : RS_DONE;
}

static rs_status fail_gzip(const rs_stream *stream, const char *cause, rs_error *err)
{
    return rs_fail(err, RS_EDATA, stream->name, "fetch the file again; `gzip -t` tests it",
                   "the gzip file is damaged: %s", cause);
}

/* Give zlib something to inflate, unless it still has some. */
static rs_status feed_gzip(rs_stream *stream, int wait_ms, rs_error *err)
{
    gzip *gz = stream->gzip;
    if (gz->z.avail_in)
        return RS_OK;
    size_t got = 0;
    const rs_status status = read_plain(&got, stream, gz->deflated, PIECE_BYTES, wait_ms, err);
    if (status == RS_DONE && !gz->at_boundary)
        return fail_gzip(stream, "it is cut short", err);
    gz->z.next_in = (Bytef *)gz->deflated;
    gz->z.avail_in = (uInt)got;
    return status;
}

/* A file may be several members, one after another. zlib repeats an error when asked again, so
 * what came before one can be handed over first. */
static rs_status read_gzip(size_t *got, rs_stream *stream, char *into, size_t room, int wait_ms,
                           rs_error *err)
{
    gzip *gz = stream->gzip;
    gz->z.next_out = (Bytef *)into;
    gz->z.avail_out = (uInt)room;
    for (;;) {
        /* Tapes and some transfers pad a file with zeros. */
        for (; gz->at_boundary && gz->z.avail_in && !*gz->z.next_in; gz->z.avail_in--)
            gz->z.next_in++;
        if (gz->at_boundary && gz->z.avail_in) {
            inflateReset(&gz->z);
            gz->at_boundary = false;
        }
        const int result = gz->at_boundary ? Z_STREAM_END : inflate(&gz->z, Z_NO_FLUSH);
        gz->at_boundary = result == Z_STREAM_END;
        *got = room - gz->z.avail_out;
        if (*got)
            return RS_OK;
        if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
            return fail_gzip(stream, gz->z.msg ? gz->z.msg : zError(result), err);
        const rs_status status = feed_gzip(stream, wait_ms, err);
        if (status != RS_OK)
            return status;
    }
}

rs_status rs_stream_read(size_t *got, rs_stream *stream, char *into, size_t room, int wait_ms,
                         rs_error *err)
{
    *got = 0;
    return (stream->gzip ? read_gzip : read_plain)(got, stream, into, room, wait_ms, err);
}

static rs_status attach(rs_stream *stream, int fd, bool keep, rs_error *err)
{
    struct stat about;
    stream->pipe_fd = fd;
    if (fstat(fd, &about) != 0)
        return rs_fail_errno(err, RS_EJOB, stream->name, "open the source");
    if (S_ISDIR(about.st_mode))
        return rs_fail(err, RS_EJOB, stream->name, "name a file, or several as FOLDER/*.csv",
                       "the source is a folder");
    if (!S_ISREG(about.st_mode))
        return keep ? rs_scratch_file(&stream->file_fd, err) : RS_OK;
    stream->pipe_fd = -1;
    stream->file_fd = fd;
    stream->is_regular = true;
    stream->start = stream->offset = lseek(fd, 0, SEEK_CUR);
    stream->size = about.st_size;
    return RS_OK;
}

rs_status rs_stream_open(rs_stream **out, int fd, const char *name, bool keep, rs_monitor *monitor,
                         rs_error *err)
{
    rs_stream *stream = rs_alloc(1, sizeof *stream);
    *stream = (rs_stream){.name = name, .monitor = monitor, .pipe_fd = -1, .file_fd = -1};
    if (fnmatch("*.gz", name, FNM_CASEFOLD) == 0) {
        stream->gzip = rs_alloc(1, sizeof *stream->gzip);
        if (inflateInit2(&stream->gzip->z, GZIP_WINDOW) != Z_OK)
            abort();
    }
    const rs_status status = attach(stream, fd, keep, err);
    if (status != RS_OK) {
        rs_stream_close(stream);
        stream = NULL;
    }
    *out = stream;
    return status;
}

bool rs_stream_stat(struct stat *out, const rs_stream *stream)
{
    return stream && stream->is_regular && fstat(stream->file_fd, out) == 0;
}

rs_status rs_stream_rewind(rs_stream *stream, rs_error *err)
{
    if (stream->file_fd < 0)
        return rs_fail(err, RS_EIO, stream->name, "save it to a file first",
                       "a pipe cannot be read twice");
    stream->offset = stream->start;
    if (stream->gzip) {
        inflateReset(&stream->gzip->z);
        stream->gzip->z.avail_in = 0;
        stream->gzip->at_boundary = false;
    }
    return RS_OK;
}

static rs_status copy_to(int fd, rs_stream *stream, rs_error *err)
{
    char *piece = rs_alloc(PIECE_BYTES, 1);
    rs_status status = rs_stream_rewind(stream, err);
    while (status == RS_OK) {
        size_t got;
        status = rs_stream_read(&got, stream, piece, PIECE_BYTES, RS_WAIT_FOREVER, err);
        if (status == RS_OK)
            status = save(fd, piece, got, err);
    }
    free(piece);
    return status == RS_DONE ? RS_OK : status;
}

rs_status rs_stream_as_file(int *fd, rs_stream *stream, rs_error *err)
{
    if (!stream->gzip && stream->pipe_fd < 0) {
        *fd = fcntl(stream->file_fd, F_DUPFD_CLOEXEC, 0);
        return *fd < 0 ? rs_fail_errno(err, RS_EIO, stream->name, "open the source") : RS_OK;
    }
    rs_status status = rs_scratch_file(fd, err);
    if (status != RS_OK)
        return status;
    status = copy_to(*fd, stream, err);
    if (status != RS_OK)
        close(*fd);
    return status;
}

double rs_stream_fraction(const rs_stream *stream, size_t unused)
{
    if (stream->pipe_fd >= 0 || stream->file_fd < 0)
        return -1;
    const off_t done = stream->offset - (off_t)(stream->gzip ? 0 : unused);
    if (done >= stream->size)
        return 1;
    return done > 0 ? (double)done / (double)stream->size : 0;
}

void rs_stream_close(rs_stream *stream)
{
    if (!stream)
        return;
    if (stream->gzip)
        inflateEnd(&stream->gzip->z);
    if (stream->pipe_fd >= 0)
        close(stream->pipe_fd);
    if (stream->file_fd >= 0)
        close(stream->file_fd);
    free(stream->gzip);
    free(stream);
}
