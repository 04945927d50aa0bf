/* The files that a source's path names, by whatever transport. */
#include "source/files.h"

#include <libgen.h>

const char *rs_folder_of(rs_arena *arena, const char *path)
{
    return dirname(rs_arena_strdup(arena, path));
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

rs_status rs_files_find(rs_file_list *out, const rs_source_spec *spec, rs_monitor *monitor,
                        rs_arena *arena, rs_error *err)
{
    *out = (rs_file_list){0};
    if (!spec->path)
        return rs_fail(err, RS_EJOB, spec->where, "give it one", "the source has no path");
    const rs_transport *transport;
    rs_status status = rs_transport_find(&transport, spec->path, err);
    if (status == RS_OK)
        status = transport->list(out, spec, monitor, arena, err);
    if (status != RS_OK)
        return status;
    if (spec->chosen) {
        out->paths = spec->chosen;
        out->count = spec->chosen_count;
    }
    if (!out->count && spec->once)
        return rs_fail(err, RS_EJOB, spec->path, NULL, "nothing new: no file is waiting here");
    if (!out->count)
        return rs_fail(err, RS_EJOB, spec->path, "check the source's path", "no file matches");
    if (spec->chosen)
        return RS_OK;
    qsort(out->paths, out->count, sizeof *out->paths, by_bytes);
    if (spec->files == RS_FILES_LAST) {
        out->paths += out->count - 1;
        out->count = 1;
    }
    return RS_OK;
}

rs_status rs_file_open(int *fd, const char *path, const rs_source_spec *spec, rs_monitor *monitor,
                       rs_error *err)
{
    const rs_transport *transport;
    const rs_status status = rs_transport_find(&transport, path, err);
    return status == RS_OK ? transport->open(fd, path, spec, monitor, err) : status;
}

bool rs_file_is_unchanged(const struct stat *was, const struct stat *now)
{
    return was->st_dev == now->st_dev && was->st_ino == now->st_ino &&
           was->st_size == now->st_size && was->st_mtim.tv_sec == now->st_mtim.tv_sec &&
           was->st_mtim.tv_nsec == now->st_mtim.tv_nsec;
}
