/* A stub for the client in a build without libcurl. */
#include "net/request.h"

static rs_status refuse(const char *where, rs_error *err)
{
    return rs_fail(err, RS_EJOB, where,
                   "install libcurl (libcurl4-openssl-dev) and build Rowsmith again",
                   "this Rowsmith was built without libcurl, so it cannot use HTTPS, SFTP or "
                   "AR System");
}

rs_status rs_client_open(rs_client **out, const char *where, rs_error *err)
{
    *out = NULL;
    return refuse(where, err);
}

rs_status rs_client_send(rs_response *response, rs_client *client, const rs_request *request,
                         rs_error *err)
{
    (void)response;
    (void)client;
    return refuse(request->name, err);
}

void rs_client_close(rs_client *client)
{
    (void)client;
}
