/* What the remote transports share: retries, and one download of each file for a whole run. */
#include "source/transport/download.h"

#include "scratch/spool.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_PAUSE_S = 60, CANCEL_CHECK_MS = 50 };

struct rs_download {
    const char *path;
    int fd;
    struct rs_download *next;
};

rs_request rs_remote_request(const char *path, const rs_source_spec *spec, rs_monitor *monitor)
{
    return (rs_request){.name = path,
                        .user = spec->remote.user,
                        .password = spec->remote.password,
                        .timeout_s = (long)spec->remote.timeout_s,
                        .monitor = monitor};
}

rs_status rs_remote_send(rs_response *response, rs_client *client, rs_request request,
                         rs_error *err)
{
    if (request.fd && (ftruncate(*request.fd, 0) != 0 || lseek(*request.fd, 0, SEEK_SET) != 0))
        return rs_fail_errno(err, RS_EIO, request.name, "keep the source in a temporary file");
    return rs_client_send(response, client, &request, err);
}

static rs_status pause_for(size_t seconds, rs_monitor *monitor, rs_error *err)
{
    const double end = rs_clock_seconds() + (double)seconds;
    rs_monitor_announce(monitor, "waiting to try the server again");
    while (rs_clock_seconds() < end && !rs_monitor_cancelled(monitor))
        poll(NULL, 0, CANCEL_CHECK_MS);
    return rs_monitor_check(monitor, err);
}

/* One client serves all the source's files, so that it logs in once. */
static void close_client(void *client)
{
    rs_client_close(client);
}

static rs_status open_client(rs_downloads *downloads, const char *where, rs_error *err)
{
    if (downloads->client)
        return RS_OK;
    const rs_status status = rs_client_open(&downloads->client, where, err);
    rs_arena_defer(&downloads->arena, close_client, downloads->client);
    return status;
}

rs_status rs_remote_fetch(rs_response *response, rs_attempt *attempt, rs_request request,
                          const rs_source_spec *spec, rs_error *err)
{
    const char *activity = rs_monitor_announce(request.monitor, NULL);
    rs_status status = open_client(spec->downloads, request.name, err);
    for (size_t tries = 1, pause_s = 1; status == RS_OK; tries++) {
        rs_monitor_announce(request.monitor, "downloading the source");
        status = attempt(response, spec->downloads->client, request, err);
        if (status != RS_EIO || !response->is_transient)
            break;
        if (tries > spec->remote.retries) {
            if (tries > 1)
                rs_error_set(err, status, err->where, err->hint, "%s; tried %zu times",
                             err->message, tries);
            break;
        }
        status = pause_for(pause_s, request.monitor, err);
        pause_s = rs_min(2 * pause_s, LONGEST_PAUSE_S);
    }
    rs_monitor_announce(request.monitor, activity);
    return status;
}

static void close_download(void *download)
{
    close(((struct rs_download *)download)->fd);
}

static rs_status add_download(rs_attempt *attempt, rs_request request, const rs_source_spec *spec,
                              rs_error *err)
{
    int fd;
    rs_status status = rs_scratch_file(&fd, err);
    if (status != RS_OK)
        return status;
    rs_response response = {0};
    request.fd = &fd;
    status = rs_remote_fetch(&response, attempt, request, spec, err);
    futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = response.modified}});
    rs_response_free(&response);
    if (status != RS_OK) {
        close(fd);
        return status;
    }
    rs_arena *arena = &spec->downloads->arena;
    struct rs_download *download = rs_arena_take(arena, sizeof *download);
    *download =
        (struct rs_download){rs_arena_strdup(arena, request.name), fd, spec->downloads->newest};
    spec->downloads->newest = download;
    rs_arena_defer(arena, close_download, download);
    return RS_OK;
}

rs_status rs_download(int *fd, rs_attempt *attempt, rs_request request, const rs_source_spec *spec,
                      rs_error *err)
{
    assert(spec->downloads);
    const struct rs_download *download = spec->downloads->newest;
    while (download && strcmp(download->path, request.name) != 0)
        download = download->next;
    if (!download) {
        const rs_status status = add_download(attempt, request, spec, err);
        if (status != RS_OK)
            return status;
        download = spec->downloads->newest;
    }
    lseek(download->fd, 0, SEEK_SET);
    *fd = fcntl(download->fd, F_DUPFD_CLOEXEC, 0);
    return *fd < 0 ? rs_fail_errno(err, RS_EIO, request.name, "open the source") : RS_OK;
}
