/* How a source's files are reached. The transports are listed in table.c. */
#ifndef RS_SOURCE_TRANSPORT_TRANSPORT_H
#define RS_SOURCE_TRANSPORT_TRANSPORT_H

#include "base/monitor.h"
#include "job/spec.h"

typedef struct {
    const char **paths; /* In the order in which they are read. */
    size_t count;
    const char *identity; /* The absolute path, glob or URL; NULL for a pipe. */
} rs_file_list;

typedef struct {
    const char *scheme; /* What its paths start with, before "://"; NULL for local files. */

    /* Add to the zeroed list, in any order, the files that the spec's path names, if any. */
    rs_status (*list)(rs_file_list *out, const rs_source_spec *spec, rs_monitor *monitor,
                      rs_arena *arena, rs_error *err);

    /* A new descriptor from which one of those can be read. A remote file is downloaded whole. */
    rs_status (*open)(int *fd, const char *path, const rs_source_spec *spec, rs_monitor *monitor,
                      rs_error *err);
} rs_transport;

extern const rs_transport rs_local_transport, rs_https_transport, rs_sftp_transport;

/* A URL of no known scheme is RS_EJOB. */
rs_status rs_transport_find(const rs_transport **out, const char *path, rs_error *err);

/* `path` is borrowed. */
void rs_file_list_add(rs_file_list *list, const char *path, rs_arena *arena);

#endif
