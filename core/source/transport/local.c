/* Files on this machine, and standard input. */
#include "source/transport/transport.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* A folder that exists is taken as it is written, even if its name looks like a pattern. */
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

static rs_status local_list(rs_file_list *out, const rs_source_spec *spec, rs_monitor *monitor,
                            rs_arena *arena, rs_error *err)
{
    (void)monitor, (void)err;
    const char *path = spec->path;
    struct stat about;
    const bool is_stdin = strcmp(path, "-") == 0;
    const bool exists = !is_stdin && stat(path, &about) == 0;
    const bool is_pipe = is_stdin || (exists && !S_ISREG(about.st_mode));
    out->identity = is_pipe ? NULL : absolute(path, arena);
    if (exists || !strpbrk(path + folder_length(path, arena), "*?[")) {
        rs_file_list_add(out, path, arena);
        return RS_OK;
    }
    glob_t found = {0};
    const int result = glob(pattern_of(path, arena), GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; result == 0 && i < found.gl_pathc; i++)
        if (is_wanted(found.gl_pathv[i], path))
            rs_file_list_add(out, rs_arena_strdup(arena, found.gl_pathv[i]), arena);
    globfree(&found);
    return RS_OK;
}

static rs_status local_open(int *fd, const char *path, const rs_source_spec *spec,
                            rs_monitor *monitor, rs_error *err)
{
    (void)spec, (void)monitor;
    const bool is_stdin = strcmp(path, "-") == 0;
    /* Without O_NONBLOCK, opening a FIFO is a wait that cannot be cancelled. */
    *fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                   : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return *fd < 0 ? rs_fail_errno(err, RS_EJOB, is_stdin ? "stdin" : path, "open the source")
                   : RS_OK;
}

const rs_transport rs_local_transport = {NULL, local_list, local_open};
