/* The files that a source's path names. */
#ifndef RS_SOURCE_FILES_H
#define RS_SOURCE_FILES_H

#include "job/spec.h"

#include <sys/stat.h>

typedef struct {
    const char **paths; /* In the order in which they are read. */
    size_t count;
    const char *identity; /* The absolute path or glob; NULL for a pipe. */
} rs_file_list;

/* Everything is put in `arena`. Finding no file is RS_EJOB. */
rs_status rs_files_find(rs_file_list *out, const rs_source_spec *spec, rs_arena *arena,
                        rs_error *err);

/* Whether it is the same file, and has not been written to. */
bool rs_file_is_unchanged(const struct stat *was, const struct stat *now);

const char *rs_folder_of(rs_arena *arena, const char *path);

#endif
