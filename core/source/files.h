/* The files that a source's path names, by whatever transport. */
#ifndef RS_SOURCE_FILES_H
#define RS_SOURCE_FILES_H

#include "source/transport/transport.h"

#include <sys/stat.h>

/* Everything is put in `arena`. Finding no file is RS_EJOB, with the list's identity set. */
rs_status rs_files_find(rs_file_list *out, const rs_source_spec *spec, rs_monitor *monitor,
                        rs_arena *arena, rs_error *err);

/* A new descriptor of one of them. A remote file is downloaded once for as long as the spec lives,
 * and its descriptors share one offset, which this puts at the start. */
rs_status rs_file_open(int *fd, const char *path, const rs_source_spec *spec, rs_monitor *monitor,
                       rs_error *err);

/* Whether it is the same file, and has not been written to. */
bool rs_file_is_unchanged(const struct stat *was, const struct stat *now);

const char *rs_folder_of(rs_arena *arena, const char *path);

#endif
