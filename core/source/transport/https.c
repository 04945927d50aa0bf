/* One file on an HTTPS server. */
#include "base/text.h"
#include "source/transport/download.h"

enum { MOST_REDIRECTS = 10 };

static const char scheme[] = "https://";

static rs_status https_list(rs_file_list *out, const rs_source_spec *spec, rs_monitor *monitor,
                            rs_arena *arena, rs_error *err)
{
    (void)monitor;
    if (strchr(spec->path, '*'))
        return rs_fail(err, RS_EJOB, spec->path, "name one file; write a real * as %2A",
                       "an HTTPS server cannot list its files, so the path cannot be a glob");
    out->identity = spec->path;
    rs_file_list_add(out, spec->path, arena);
    return RS_OK;
}

/* The host and port of an https:// URL. */
static rs_text server_of(const char *url)
{
    const char *start = url + strlen(scheme), *end = start + strcspn(start, "/?#");
    const char *at = memrchr(start, '@', (size_t)(end - start));
    start = at ? at + 1 : start;
    return (rs_text){start, (size_t)(end - start)};
}

/* Point the request at the redirect's target. Credentials never go to another server. */
static rs_status follow(rs_request *request, rs_response *response, rs_arena *arena, rs_error *err)
{
    const char *url = rs_arena_strdup(arena, rs_buffer_string(&response->redirect));
    if (strncmp(url, scheme, strlen(scheme)) != 0)
        return rs_fail(err, RS_EIO, request->name, "ask its owner for an https:// address",
                       "the server redirects from HTTPS to %.*s, which is not followed",
                       (int)strcspn(url, ":"), url);
    if (!rs_text_alike(server_of(url), server_of(request->url))) {
        request->user = request->password = NULL;
        request->headers = NULL;
    }
    request->url = url;
    return RS_OK;
}

static rs_status judge_answer(rs_response *response, const char *name, rs_error *err)
{
    const long status = response->status;
    if (status == 200 && response->has_known_end)
        return RS_OK;
    if (status == 200)
        return rs_fail(err, RS_EIO, name,
                       "have the server send Content-Length, or fetch the file first",
                       "the server does not say how long the file is, so it may be cut short");
    response->is_transient = status == 408 || status == 429 || (status >= 500 && status != 501);
    const char *hint = status == 401 || status == 403 ? "check the user, password or token"
                       : response->is_transient       ? "try again later"
                                                      : "check the URL";
    return rs_fail(err, RS_EIO, name, hint, "the server answered with status %ld", status);
}

static rs_status get(rs_response *response, rs_client *client, rs_request request, rs_error *err)
{
    rs_arena arena = {0};
    rs_status status = rs_remote_send(response, client, request, err);
    for (int redirects = 0; status == RS_OK && response->redirect.length; redirects++) {
        status = redirects < MOST_REDIRECTS
                     ? follow(&request, response, &arena, err)
                     : rs_fail(err, RS_EIO, request.name, "check the URL",
                               "the server redirects more than %d times", MOST_REDIRECTS);
        if (status == RS_OK)
            status = rs_remote_send(response, client, request, err);
    }
    rs_arena_free(&arena);
    return status == RS_OK ? judge_answer(response, request.name, err) : status;
}

static rs_status https_open(int *fd, const char *path, const rs_source_spec *spec,
                            rs_monitor *monitor, rs_error *err)
{
    const rs_remote_spec *remote = &spec->remote;
    rs_arena arena = {0};
    const char *headers[2] = {0};
    if (remote->token && remote->token_header)
        headers[0] = rs_arena_format(&arena, "%s: %s", remote->token_header, remote->token);
    else if (remote->token)
        headers[0] = rs_arena_format(&arena, "Authorization: Bearer %s", remote->token);
    rs_request request = rs_remote_request(path, spec, monitor);
    request.url = rs_arena_format(&arena, "%s%s", path, remote->query);
    request.headers = headers;
    request.ca_file = remote->ca_file;
    const rs_status status = rs_download(fd, get, request, spec, err);
    rs_arena_free(&arena);
    return status;
}

const rs_transport rs_https_transport = {"https", https_list, https_open};
