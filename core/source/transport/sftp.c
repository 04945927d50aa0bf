/* Files on an SFTP server. A path is written as it is there, with no percent-encoding. */
#include "base/text.h"
#include "source/transport/download.h"

#include <fnmatch.h>
#include <unistd.h>

/* Where the path on the server starts. */
static const char *after_server(const char *url)
{
    return strchrnul(url + strlen("sftp://"), '/');
}

static rs_request request_for(const char *path, const rs_source_spec *spec, rs_monitor *monitor,
                              rs_arena *arena)
{
    const char *remote_path = after_server(path), *home = getenv("HOME");
    rs_buffer url = {0};
    rs_buffer_add(&url, path, (size_t)(remote_path - path));
    rs_percent_encode(&url, rs_text_of(remote_path), "/");
    rs_request request = rs_remote_request(path, spec, monitor);
    request.url = rs_arena_copy(arena, url.bytes, url.length);
    request.key_file = spec->remote.key_file;
    request.known_hosts = spec->remote.known_hosts;
    if (!request.known_hosts)
        request.known_hosts = rs_arena_format(arena, "%s/.ssh/known_hosts", home ? home : "");
    rs_buffer_free(&url);
    return request;
}

/* Whether a line of the long listing, which ends in the name as `ls -l` does, is a folder's. */
static bool is_folder(const char *details, const char *name)
{
    const size_t length = strlen(name);
    for (const char *line = details, *end; (end = strchr(line, '\n')); line = end + 1)
        if (*line == 'd' && (size_t)(end - line) > length && end[-(ptrdiff_t)length - 1] == ' ' &&
            memcmp(end - length, name, length) == 0)
            return true;
    return false;
}

static rs_status sftp_list(rs_file_list *out, const rs_source_spec *spec, rs_monitor *monitor,
                           rs_arena *arena, rs_error *err)
{
    const char *path = spec->path, *slash = strrchr(after_server(path), '/');
    if (!slash || !slash[1])
        return rs_fail(err, RS_EJOB, path, "name a file, or several as FOLDER/*.csv",
                       "the source is a folder");
    /* libcurl would say that the server refused the login. */
    if (spec->remote.key_file && access(spec->remote.key_file, R_OK) != 0)
        return rs_fail_errno(err, RS_EJOB, spec->remote.key_file, "read the SSH key");
    const char *pattern = slash + 1;
    if (!strpbrk(pattern, "*?[")) {
        out->identity = path;
        rs_file_list_add(out, path, arena);
        return RS_OK;
    }
    const char *folder = rs_arena_copy(arena, path, (size_t)(pattern - path));
    rs_request request = request_for(folder, spec, monitor, arena);
    rs_response names = {0}, details = {0};
    rs_status status = rs_remote_fetch(&details, rs_remote_send, request, spec, err);
    request.names_only = true;
    if (status == RS_OK)
        status = rs_remote_fetch(&names, rs_remote_send, request, spec, err);
    char *rest = status == RS_OK ? rs_arena_strdup(arena, rs_buffer_string(&names.body)) : NULL;
    for (const char *name; (name = strsep(&rest, "\n"));)
        if (*name && !strchr(name, '/') && fnmatch(pattern, name, FNM_PERIOD) == 0 &&
            !is_folder(rs_buffer_string(&details.body), name))
            rs_file_list_add(out, rs_arena_format(arena, "%s%s", folder, name), arena);
    out->identity = status == RS_OK ? path : NULL;
    rs_response_free(&names);
    rs_response_free(&details);
    return status;
}

static rs_status sftp_open(int *fd, const char *path, const rs_source_spec *spec,
                           rs_monitor *monitor, rs_error *err)
{
    rs_arena arena = {0};
    const rs_status status =
        rs_download(fd, rs_remote_send, request_for(path, spec, monitor, &arena), spec, err);
    rs_arena_free(&arena);
    return status;
}

const rs_transport rs_sftp_transport = {"sftp", sftp_list, sftp_open};
