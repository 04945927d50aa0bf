/* What the remote transports share: retries, and one download of each file for a whole run. */
#ifndef RS_SOURCE_TRANSPORT_DOWNLOAD_H
#define RS_SOURCE_TRANSPORT_DOWNLOAD_H

#include "net/request.h"
#include "source/transport/transport.h"

/* One try at a request. After a failure, the response says whether another may work. */
typedef rs_status rs_attempt(rs_response *response, rs_client *client, rs_request request,
                             rs_error *err);

/* A request for `path` with the spec's credentials and limits, but no URL yet. */
rs_request rs_remote_request(const char *path, const rs_source_spec *spec, rs_monitor *monitor);

/* Try until it works, fails permanently, or has been retried as often as the spec allows. */
rs_status rs_remote_fetch(rs_response *response, rs_attempt *attempt, rs_request request,
                          const rs_source_spec *spec, rs_error *err);

/* A new descriptor of the scratch file that holds the answer, fetched unless the spec has it. */
rs_status rs_download(int *fd, rs_attempt *attempt, rs_request request, const rs_source_spec *spec,
                      rs_error *err);

/* Empty the request's file, if it has one, and send the request. */
rs_status rs_remote_send(rs_response *response, rs_client *client, rs_request request,
                         rs_error *err);

#endif
