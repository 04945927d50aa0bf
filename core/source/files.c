/* The files that a source's path names. */
#include "source/files.h"

#include <glob.h>
#include <libgen.h>
#include <sys/stat.h>

const char *rs_folder_of(rs_arena *arena, const char *path)
{
    return dirname(rs_arena_strdup(arena, path));
}

bool rs_file_is_unchanged(const struct stat *was, const struct stat *now)
{
    return was->st_dev == now->st_dev && was->st_ino == now->st_ino &&
           was->st_size == now->st_size && was->st_mtim.tv_sec == now->st_mtim.tv_sec &&
           was->st_mtim.tv_nsec == now->st_mtim.tv_nsec;
}

/* The length of the longest start of `path` that names a folder, with its last slash. */
static size_t folder_length(const char *path, rs_arena *arena)
{
    struct stat about;
    for (size_t length = strlen(path); length > 0; length--)
        if (path[length - 1] == '/' && stat(rs_arena_copy(arena, path, length), &about) == 0)
            return length;
    return 0;
}

static const char *absolute(const char *path, rs_arena *arena)
{
    const size_t length = folder_length(path, arena);
    char *folder = realpath(length ? rs_arena_copy(arena, path, length) : ".", NULL);
    if (!folder)
        return path;
    const char *whole = rs_arena_format(arena, "%s/%s", folder[1] ? folder : "", path + length);
    free(folder);
    return whole;
}

/* A folder that exists is taken as it is spelt, even if its name looks like a pattern. */
static const char *pattern_of(const char *path, rs_arena *arena)
{
    const size_t length = folder_length(path, arena);
    char *escaped = rs_arena_array(arena, 2 * length + 1, 1);
    for (size_t from = 0, to = 0; from < length; from++) {
        if (strchr("*?[\\", path[from]))
            escaped[to++] = '\\';
        escaped[to++] = path[from];
    }
    return rs_arena_format(arena, "%s%s", escaped, path + length);
}

/* A job's rejects are left beside it, where "*.csv" would pick them up on the next run. */
static bool is_wanted(const char *path, const char *pattern)
{
    struct stat about;
    if (strstr(path, ".rejects-") && !strstr(pattern, "rejects"))
        return false;
    return stat(path, &about) != 0 || S_ISREG(about.st_mode);
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static rs_status expand(rs_file_list *out, const char *path, rs_arena *arena, rs_error *err)
{
    glob_t found = {0};
    const int result = glob(pattern_of(path, arena), GLOB_NOSORT, NULL, &found);
    out->paths = rs_arena_array(arena, found.gl_pathc, sizeof *out->paths);
    for (size_t i = 0; result == 0 && i < found.gl_pathc; i++)
        if (is_wanted(found.gl_pathv[i], path))
            out->paths[out->count++] = rs_arena_strdup(arena, found.gl_pathv[i]);
    globfree(&found);
    if (!out->count)
        return rs_fail(err, RS_EJOB, path, "check the source's path", "no file matches");
    qsort(out->paths, out->count, sizeof *out->paths, by_bytes);
    return RS_OK;
}

rs_status rs_files_find(rs_file_list *out, const rs_source_spec *spec, rs_arena *arena,
                        rs_error *err)
{
    const char *path = spec->path;
    if (!path)
        return rs_fail(err, RS_EJOB, spec->where, "give it one", "the source has no path");
    struct stat about;
    const bool is_stdin = strcmp(path, "-") == 0;
    const bool exists = !is_stdin && stat(path, &about) == 0;
    const bool is_pipe = is_stdin || (exists && !S_ISREG(about.st_mode));
    *out = (rs_file_list){.identity = is_pipe ? NULL : absolute(path, arena)};
    if (spec->chosen) {
        out->paths = spec->chosen;
        out->count = spec->chosen_count;
        return RS_OK;
    }
    if (exists || !strpbrk(path + folder_length(path, arena), "*?[")) {
        out->paths = rs_arena_array(arena, 1, sizeof *out->paths);
        out->paths[out->count++] = path;
        return RS_OK;
    }
    const rs_status status = expand(out, path, arena, err);
    if (status == RS_OK && spec->files == RS_FILES_LAST) {
        out->paths += out->count - 1;
        out->count = 1;
    }
    return status;
}
