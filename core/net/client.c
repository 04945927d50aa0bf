/* Requests by libcurl. */
#include "base/bounds.h"
#include "base/text.h"
#include "net/known_hosts.h"
#include "net/request.h"

#include <curl/curl.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { CONNECT_TIMEOUT_S = 30 };

struct rs_client {
    CURL *curl;
};

typedef struct {
    const rs_request *request;
    rs_response *response;
    int write_errno;
    enum curl_khmatch host_key;
    char detail[CURL_ERROR_SIZE];
} transfer;

static void start_libcurl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

rs_status rs_client_open(rs_client **out, const char *where, rs_error *err)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_libcurl);
    *out = NULL;
    CURL *curl = curl_easy_init();
    if (!curl)
        return rs_fail(err, RS_EIO, where, NULL, "libcurl could not be started");
    *out = rs_alloc(1, sizeof **out);
    (*out)->curl = curl;
    return RS_OK;
}

void rs_client_close(rs_client *client)
{
    if (client)
        curl_easy_cleanup(client->curl);
    free(client);
}

static size_t keep(transfer *t, rs_buffer *buffer, const char *bytes, size_t length)
{
    if (buffer->length + length > RS_MAX_RECORD_BYTES) {
        t->write_errno = EFBIG;
        return 0;
    }
    rs_buffer_add(buffer, bytes, length);
    return length;
}

static size_t take_header(char *bytes, size_t size, size_t count, void *context)
{
    transfer *t = context;
    return keep(t, &t->response->headers, bytes, size * count);
}

static size_t take_body(char *bytes, size_t size, size_t count, void *context)
{
    transfer *t = context;
    const size_t length = size * count;
    if (!t->request->fd)
        return keep(t, &t->response->body, bytes, length);
    for (size_t done = 0; done < length;) {
        const ssize_t written =
            TEMP_FAILURE_RETRY(write(*t->request->fd, bytes + done, length - done));
        if (written < 0) {
            t->write_errno = errno;
            return 0;
        }
        done += (size_t)written;
    }
    return length;
}

static int watch(void *context, curl_off_t total, curl_off_t done, curl_off_t to_send,
                 curl_off_t sent)
{
    (void)to_send;
    (void)sent;
    const rs_request *request = ((const transfer *)context)->request;
    if (request->fd && request->monitor && total > 0) {
        rs_progress progress = rs_monitor_read(request->monitor);
        progress.fraction = (double)done / (double)total;
        rs_monitor_publish(request->monitor, &progress);
    }
    return rs_monitor_cancelled(request->monitor);
}

/* libcurl gives one code for an unknown key and a changed one, so the difference is noted here. */
static int judge_host_key(CURL *curl, const struct curl_khkey *known,
                          const struct curl_khkey *found, enum curl_khmatch match, void *context)
{
    (void)curl;
    (void)known;
    (void)found;
    ((transfer *)context)->host_key = match;
    return match == CURLKHMATCH_OK ? CURLKHSTAT_FINE : CURLKHSTAT_REJECT;
}

static void set_callbacks(CURL *curl, transfer *t)
{
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, t->detail);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, t);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, t);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, t);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_SSH_KEYFUNCTION, judge_host_key);
    curl_easy_setopt(curl, CURLOPT_SSH_KEYDATA, t);
}

static void set_credentials(CURL *curl, const rs_request *request)
{
    if (request->user)
        curl_easy_setopt(curl, CURLOPT_USERNAME, request->user);
    if (request->password)
        curl_easy_setopt(curl, request->key_file ? CURLOPT_KEYPASSWD : CURLOPT_PASSWORD,
                         request->password);
    if (request->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, request->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    curl_easy_setopt(curl, CURLOPT_SSH_KNOWNHOSTS, request->known_hosts);
    curl_easy_setopt(curl, CURLOPT_SSH_PRIVATE_KEYFILE, request->key_file);
    if (request->key_file)
        curl_easy_setopt(curl, CURLOPT_SSH_AUTH_TYPES, (long)CURLSSH_AUTH_PUBLICKEY);
    else if (request->password)
        curl_easy_setopt(curl, CURLOPT_SSH_AUTH_TYPES,
                         (long)(CURLSSH_AUTH_PASSWORD | CURLSSH_AUTH_KEYBOARD));
}

static void set_request(CURL *curl, const rs_request *request)
{
    const bool is_post = request->method && strcmp(request->method, "POST") == 0;
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR,
                     request->known_hosts ? "http,https,sftp" : "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "rowsmith");
    curl_easy_setopt(curl, CURLOPT_FILETIME, (long)(request->fd != NULL));
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, request->timeout_s);
    curl_easy_setopt(curl, CURLOPT_DIRLISTONLY, (long)request->names_only);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    if (is_post || request->body.bytes) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.length);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.bytes ? request->body.bytes : "");
    }
    /* If a connection that was used before dies, libcurl sends the request again unasked. */
    curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, (long)is_post);
}

static const struct {
    CURLcode code;
    bool is_transient;
    const char *what, *hint;
} failures[] = {
    {CURLE_COULDNT_RESOLVE_HOST, true, "the server's name is not known", "check the URL"},
    {CURLE_COULDNT_CONNECT, true, "cannot connect to the server", "check the URL and its port"},
    {CURLE_OPERATION_TIMEDOUT, true, "the time limit has passed",
     "try again later, or set a longer timeout"},
    {CURLE_PARTIAL_FILE, true, "the server's answer was cut short", "try again later"},
    {CURLE_GOT_NOTHING, true, "the server closed the connection", "try again later"},
    {CURLE_RECV_ERROR, true, "the connection was lost", "try again later"},
    {CURLE_SEND_ERROR, true, "the connection was lost", "try again later"},
    {CURLE_HTTP2_STREAM, true, "the connection was lost", "try again later"},
    {CURLE_SSH, true, "the SSH connection failed", "try the same address with `sftp`"},
    {CURLE_FAILED_INIT, true, "no SSH session could be made",
     "check the port; if only the server's RSA key is known, add its others from `ssh-keyscan`"},
    {CURLE_SSL_CONNECT_ERROR, true, "no TLS connection could be made", "check the URL's port"},
    {CURLE_PEER_FAILED_VERIFICATION, false, "the server's identity cannot be verified",
     "if a private authority signed its certificate, name that authority's file in ca-file"},
    {CURLE_SSL_CACERT_BADFILE, false, "the CA file cannot be read",
     "give ca-file a file in PEM format; without ca-file, install the package ca-certificates"},
    {CURLE_LOGIN_DENIED, false, "the server refused the login",
     "check the user, and the password or key"},
    {CURLE_REMOTE_FILE_NOT_FOUND, false, "the server has no such file", "check the path"},
    {CURLE_REMOTE_ACCESS_DENIED, false, "the server denies access", "check the user's rights"},
    {CURLE_URL_MALFORMAT, false, "the URL is not valid", "write a space as %20"},
};

static rs_status fail_host_key(const transfer *t, rs_error *err)
{
    const rs_request *request = t->request;
    if (t->host_key == CURLKHMATCH_MISMATCH)
        return rs_fail(err, RS_EIO, request->name,
                       "ask the server's owner whether it was replaced, before you trust it",
                       "the server's host key has changed from the one in %s",
                       request->known_hosts);
    return rs_fail(err, RS_EIO, request->name,
                   "get the key with `ssh-keyscan`, confirm it with the server's owner, and add it",
                   "the server's host key is unknown: it is not in %s", request->known_hosts);
}

static rs_status fail(const transfer *t, CURLcode code, rs_error *err)
{
    const char *name = t->request->name;
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return rs_monitor_check(t->request->monitor, err);
    if (t->write_errno) {
        errno = t->write_errno;
        return rs_fail_errno(err, RS_EIO, name, "keep the server's answer");
    }
    if (t->host_key != CURLKHMATCH_OK)
        return fail_host_key(t, err);
    const char *detail = *t->detail ? t->detail : curl_easy_strerror(code);
    for (size_t i = 0; i < RS_COUNT(failures); i++) {
        if (failures[i].code != code)
            continue;
        t->response->is_transient = failures[i].is_transient;
        return rs_fail(err, RS_EIO, name, failures[i].hint, "%s (%s)", failures[i].what, detail);
    }
    return rs_fail(err, RS_EIO, name, NULL, "the request failed: %s", detail);
}

static void describe_answer(rs_response *response, CURL *curl)
{
    long version = 0, sent = 0;
    curl_off_t length = -1, modified = -1;
    char *redirect = NULL;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response->status);
    curl_easy_getinfo(curl, CURLINFO_HTTP_VERSION, &version);
    curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &sent);
    curl_easy_getinfo(curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &redirect);
    rs_buffer_text(&response->redirect, redirect ? redirect : "");
    curl_easy_getinfo(curl, CURLINFO_FILETIME_T, &modified);
    response->modified = modified > 0 ? modified : 0;
    response->was_sent = sent > 0;
    response->has_known_end =
        length >= 0 || (version != CURL_HTTP_VERSION_1_0 && version != CURL_HTTP_VERSION_1_1) ||
        rs_text_alike(rs_response_header(response, "Transfer-Encoding"), rs_text_of("chunked"));
}

/* Try each type of known key until the server shows one. No login is sent before that. */
static CURLcode perform(CURL *curl, transfer *t)
{
    const char *known_hosts = t->request->known_hosts;
    CURLcode code = CURLE_OK;
    bool is_unknown = false;
    for (size_t type = 0; known_hosts && type < RS_HOST_KEY_TYPES; type++) {
        const int fd = rs_known_hosts_of_type(known_hosts, type);
        if (fd < 0)
            continue;
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        curl_easy_setopt(curl, CURLOPT_SSH_KNOWNHOSTS, path);
        t->host_key = CURLKHMATCH_OK;
        code = curl_easy_perform(curl);
        close(fd);
        if (t->host_key != CURLKHMATCH_MISSING && code != CURLE_FAILED_INIT)
            return code;
        is_unknown |= t->host_key == CURLKHMATCH_MISSING;
    }
    if (is_unknown)
        t->host_key = CURLKHMATCH_MISSING;
    return code == CURLE_OK ? curl_easy_perform(curl) : code;
}

rs_status rs_client_send(rs_response *response, rs_client *client, const rs_request *request,
                         rs_error *err)
{
    response->headers.length = response->body.length = response->redirect.length = 0;
    response->is_transient = response->was_sent = false;
    response->status = 0;
    for (const char *const *header = request->headers; header && *header; header++)
        if (strpbrk(*header, "\r\n"))
            return rs_fail(err, RS_EIO, request->name, "remove it from the variable's value",
                           "a header of the request holds a line break");
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
    for (const char *const *header = request->headers; header && *header; header++)
        headers = curl_slist_append(headers, *header);

    transfer t = {.request = request, .response = response, .host_key = CURLKHMATCH_OK};
    set_callbacks(client->curl, &t);
    set_credentials(client->curl, request);
    set_request(client->curl, request);
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, headers);
    const CURLcode code = perform(client->curl, &t);
    describe_answer(response, client->curl);
    curl_easy_reset(client->curl);
    curl_slist_free_all(headers);
    return code == CURLE_OK ? RS_OK : fail(&t, code, err);
}
