/* One request to a server, over HTTP, HTTPS or SFTP. This folder alone calls libcurl. */
#ifndef RS_NET_REQUEST_H
#define RS_NET_REQUEST_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/monitor.h"

/* Only `url` must be set. Certificates and host keys are always verified, and no redirect is
 * followed. */
typedef struct {
    const char *url;
    const char *name;           /* The place that errors give. It holds no secret. */
    const char *method;         /* NULL for GET. */
    const char *const *headers; /* Each "Name: value", and then NULL. */
    rs_text body;
    const char *user, *password;        /* With a key file, the password is its passphrase. */
    const char *ca_file;                /* In place of the system's certificates. */
    const char *key_file, *known_hosts; /* For SFTP, which needs the second. */
    bool names_only;                    /* List an SFTP folder without the details of its files. */
    long timeout_s;                     /* For the whole request; 0 for no limit. */
    const int *fd;                      /* If set, the answer's body is written here. */
    rs_monitor *monitor;
} rs_request;

/* A zeroed one is ready, and it may be used for one request after another. */
typedef struct {
    long status;      /* HTTP's. */
    int64_t modified; /* The file's time, in seconds since 1970; 0 if the server gave none. */
    rs_buffer headers, body;
    rs_buffer redirect; /* The whole URL that a 3xx status points to, or empty. */
    bool has_known_end; /* Had the body been cut short, the request would have failed. */
    bool is_transient;  /* After a failure: the same request may work later. */
    bool was_sent;      /* After a failure: the server may have acted on it. */
} rs_response;

/* Keeps connections open between requests. One thread at a time may use it. */
typedef struct rs_client rs_client;

/* RS_EJOB at `where` in a build without libcurl. On failure *out is NULL. */
rs_status rs_client_open(rs_client **out, const char *where, rs_error *err);

/* RS_OK if a whole answer came, whatever its status; else RS_EIO or RS_ECANCELLED. A POST is sent
 * at most once. A body that is kept in memory may be up to RS_MAX_RECORD_BYTES long. */
rs_status rs_client_send(rs_response *response, rs_client *client, const rs_request *request,
                         rs_error *err);

/* NULL is allowed. */
void rs_client_close(rs_client *client);

/* The value of the first header of that name, in any letter case; else the NULL text. */
rs_text rs_response_header(const rs_response *response, const char *name);

void rs_response_free(rs_response *response);

/* Add `text` percent-encoded: all but letters, digits, "-._~" and the bytes in `kept`. */
void rs_percent_encode(rs_buffer *out, rs_text text, const char *kept);

/* NULL if a % is not followed by two hex digits, or by those of a NUL. */
const char *rs_percent_decode(rs_arena *arena, rs_text text);

#endif
