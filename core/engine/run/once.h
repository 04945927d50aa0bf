/* once="yes": separate the source's new files from those that the job has loaded. */
#ifndef RS_ENGINE_RUN_ONCE_H
#define RS_ENGINE_RUN_ONCE_H

#include "engine/bind/context.h"
#include "state/files.h"

#include <sys/stat.h>

typedef enum {
    RS_FILE_NEW,
    RS_FILE_LOADED, /* Its content is recorded, or will be by this run under another name. */
    RS_FILE_COPY,   /* The same, under a name that the job needs to learn. */
    RS_FILE_STALE   /* With files="last": it comes before the last one loaded and archived. */
} rs_file_standing;

typedef struct {
    const char *path;      /* From the current folder. */
    struct stat about;     /* When it was hashed. */
    rs_loaded_file record; /* What is recorded once it is loaded. */
    rs_file_standing standing;
    bool is_awaited; /* By another job, so it is not archived yet. */
} rs_found_file;

/* Its memory is the context's. */
typedef struct {
    rs_resume_owner owner;
    rs_found_file *found; /* In name order. */
    size_t found_count;
    rs_found_file **chosen; /* The new ones, in the order in which they are read. */
    size_t chosen_count;
    const rs_loaded_file *last_loaded; /* Or NULL. */
} rs_once;

/* Hash the source's files, and have the context read only the new ones. Those that an interrupted
 * run had yet to finish come first, so that its resume records hold whatever has arrived since. */
rs_status rs_once_choose(rs_once *out, rs_context *context, rs_error *err);

/* Whether the file is still the one that was hashed. */
bool rs_found_file_is_intact(const rs_found_file *file);

#endif
