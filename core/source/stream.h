/* The bytes of a file, a FIFO or standard input, inflated if its name ends in ".gz". */
#ifndef RS_SOURCE_STREAM_H
#define RS_SOURCE_STREAM_H

#include "base/error.h"
#include "base/monitor.h"

#include <sys/stat.h>

enum { RS_WAIT_FOREVER = -1 };

typedef struct rs_stream rs_stream;

/* Takes over `fd`, even on failure. `name`, which errors give, is borrowed. With `keep`,
 * what a pipe says is saved so that it can be rewound. On failure *out is NULL. */
rs_status rs_stream_open(rs_stream **out, int fd, const char *name, bool keep, rs_monitor *monitor,
                         rs_error *err);

/* Read at least one byte. RS_DONE at the end; RS_EBUSY, with `err` untouched, if a pipe had
 * nothing to say for `wait_ms`. */
rs_status rs_stream_read(size_t *got, rs_stream *stream, char *into, size_t room, int wait_ms,
                         rs_error *err);

/* The regular file that is being read, as it is now. False for anything else. */
bool rs_stream_stat(struct stat *out, const rs_stream *stream);

rs_status rs_stream_rewind(rs_stream *stream, rs_error *err);

/* A new descriptor of a seekable file that holds the whole stream, which is left anywhere. */
rs_status rs_stream_as_file(int *fd, rs_stream *stream, rs_error *err);

/* How much has been read, less the `unused` bytes that the caller holds; negative for a pipe. */
double rs_stream_fraction(const rs_stream *stream, size_t unused);

/* NULL is allowed. */
void rs_stream_close(rs_stream *stream);

/* False, with errno set, if not all of `text` could be written. */
bool rs_write_all(int fd, rs_text text);

#endif
