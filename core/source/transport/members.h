/* A source's files in reading order, with each zip file replaced by the members that are read. */
#ifndef RS_SOURCE_TRANSPORT_MEMBERS_H
#define RS_SOURCE_TRANSPORT_MEMBERS_H

#include "source/transport/transport.h"

#include <sys/stat.h>

typedef struct {
    const char *path;      /* Of the file, or of the zip file that holds it. */
    const char *member;    /* Or NULL. */
    size_t index;          /* The member's, in its zip file. */
    struct stat as_opened; /* Of `path`; zeroed until it is opened, and for a pipe. */
} rs_source_file;

/* Set the first two, and zero the rest. */
typedef struct {
    const rs_source_spec *spec;
    rs_monitor *monitor;
    rs_source_file *at;
    size_t count;
    struct rs_zip *zip; /* The last that was used. */
    const char *zip_path;
    struct stat zip_about;
} rs_source_files;

/* Add the file at `path`, or if it is a zip file the members that the spec asks for. */
rs_status rs_source_files_add(rs_source_files *files, const char *path, rs_arena *arena,
                              rs_error *err);

/* A new descriptor from which one of them can be read. */
rs_status rs_source_files_open(int *fd, rs_source_files *files, size_t index, rs_error *err);

void rs_source_files_close(rs_source_files *files);

#endif
